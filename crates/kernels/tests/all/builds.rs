use lanebench_measure::module::Listed;

pub fn native() -> Listed {
    // SAFETY: it is the entry point that `export_module!` made.
    unsafe { Listed::native(lanebench_kernels::lanebench_dispatch) }.unwrap()
}

#[cfg(feature = "test-wasm")]
pub fn wasm_file(name: &str) -> Vec<u8> {
    let path = format!("{}/../../target/compiled/kernels-{name}.wasm", env!("CARGO_MANIFEST_DIR"));
    std::fs::read(path).expect("`cargo xtask build` builds it")
}

/// The two wasm builds, in an interpreter.
#[cfg(feature = "test-wasm")]
pub fn wasm() -> [Listed; 2] {
    ["wasm", "wasm-simd128"].map(|target| Listed::interpreted(&wasm_file(target)).unwrap())
}

pub fn all() -> Vec<Listed> {
    let mut builds = Vec::new();
    #[cfg(feature = "test-wasm")]
    builds.extend(wasm());
    builds.extend([native()]);
    builds
}
