//! The steps that `Trunk.toml` adds to every trunk build.

use crate::{build::build_native, home_paths, shell::WASM};
use anyhow::Result;
use std::thread;
use xshell::{Shell, cmd};

/// Compiles both kernel modules and the site generator, while trunk compiles the page.
pub fn build_kernels(shell: &Shell) -> Result<()> {
    let remap_flags = home_paths::get_remap_flags(shell)?;
    let build_modules = |shell: Shell| {
        for (target, feature) in [("wasm", "-simd128"), ("wasm-simd128", "+simd128")] {
            // Builds with different flags would replace each other in one target directory.
            cmd!(shell, "cargo rustc --locked --package lanebench-kernels --crate-type cdylib --profile kernels --target {WASM} --target-dir target/{target}")
                // This variable takes precedence over every other source of flags.
                .env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-feature={feature}{remap_flags}"))
                .quiet()
                .run()?;
            let module = format!("target/{target}/{WASM}/kernels/lanebench_kernels.wasm");
            let module = shell.read_binary_file(module)?;
            shell.write_file(format!("target/compiled/kernels-{target}.wasm"), module)?;
        }
        anyhow::Ok(())
    };
    // The kernels are one codegen unit, so they leave the other cores idle.
    thread::scope(|scope| {
        let kernel_shell = shell.clone();
        let modules = scope.spawn(|| build_modules(kernel_shell));
        build_native(shell, "site").and(modules.join().expect("it does not panic"))
    })
}

pub fn finish_site(shell: &Shell) -> Result<()> {
    home_paths::mask_in_modules(shell, shell.var("TRUNK_STAGING_DIR")?.as_ref())?;
    let site = build_native(shell, "site")?;
    Ok(cmd!(shell, "{site} finish").quiet().run()?)
}
