//! `cargo xtask test`.

use crate::{
    build,
    setup::{self, TESTS_THE_PAGE},
    shell::{ARM64, CAN_EMULATE, WASM, log_step},
    tools::{add_target, require_target},
};
use anyhow::Result;
use xshell::{Shell, cmd};

/// What can be done for other systems with no linker of theirs. For arm64 Windows that is a build,
/// as its assembler refuses directives that no check looks at.
const OTHER_SYSTEMS: [(&str, &str); 3] = [
    ("aarch64-apple-darwin", LINT_NATIVE),
    ("x86_64-pc-windows-msvc", LINT_NATIVE),
    ("aarch64-pc-windows-msvc", "build --locked --package lanebench-kernels"),
];
const LINT_NATIVE: &str = "clippy --locked --all-targets --workspace --features xtask/site --exclude lanebench-web -- --deny warnings";

const ARM64_KERNELS: [&str; 5] =
    ["--package", "lanebench-kernels", "--no-default-features", "--target", ARM64];

pub fn run_all(shell: &Shell) -> Result<()> {
    setup::install_test_tools(shell)?;
    require_target(shell, WASM)?;
    run_lints(shell)?;
    build::build_cli(shell)?;
    run_tests(shell)
}

fn run_lints(shell: &Shell) -> Result<()> {
    log_step("Checking the format");
    cmd!(shell, "cargo fmt --all --check").run()?;
    // rustfmt does not follow the modules that a macro declares, or that another target selects.
    let kernels: Vec<_> = glob::glob("crates/kernels/src/experiments/*/*.rs")?
        .chain(glob::glob("www/loops/*.rs")?)
        .collect::<Result<_, _>>()?;
    cmd!(shell, "rustfmt --check --edition 2024 {kernels...}").quiet().run()?;

    log_step("Running clippy");
    let clippy = |arguments: &[&str]| {
        cmd!(shell, "cargo clippy --locked --all-targets {arguments...} -- --deny warnings")
    };
    clippy(&["--workspace", "--features=xtask/site"]).run()?;
    clippy(&["--package=lanebench-web", "--target", WASM]).run()?;
    clippy(&["--package=lanebench-kernels", "--target", WASM]).run()?;
    clippy(&["--package=lanebench-kernels", "--target", WASM, "--target-dir=target/wasm-simd128"])
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .run()?;
    if CAN_EMULATE {
        clippy(&[&ARM64_KERNELS[..], &["--package=lanebench"]].concat()).run()?;
    }
    for (target, check) in OTHER_SYSTEMS {
        if add_target(shell, target)? {
            log_step(&format!("Checking for {target}"));
            cmd!(shell, "cargo").args(check.split(' ')).env("CARGO_BUILD_TARGET", target).run()?;
        } else {
            log_step(&format!("Skipped the check for {target}, which rustup cannot supply"));
        }
    }
    Ok(())
}

fn run_tests(shell: &Shell) -> Result<()> {
    log_step("Running the tests");
    if !TESTS_THE_PAGE {
        log_step("Skipped the tests of the page and of WebKit, which need Linux");
    }
    let mut filter = Vec::new();
    if !add_target(shell, "wasm32-wasip1")? {
        log_step("Skipped the test of a WASI module, as rustup cannot supply wasm32-wasip1");
        filter.extend(["--skip", "wasi_module"]);
    }
    // Release builds, since the tests read the kernels' code and time real runs.
    cmd!(shell, "cargo test --release --locked --workspace --features xtask/site --no-fail-fast -- {filter...}").run()?;
    run_miri(shell)?;
    if CAN_EMULATE {
        log_step("Running the kernels' tests as arm64, under qemu");
        cmd!(shell, "cargo test --release --locked --tests {ARM64_KERNELS...}").run()?;
    } else {
        log_step("Skipped the arm64 tests, which need x64 Linux");
    }
    Ok(())
}

/// Miri needs a nightly toolchain, which is used only if it is already installed.
fn run_miri(shell: &Shell) -> Result<()> {
    let toolchains = cmd!(shell, "rustup toolchain list").quiet().read().unwrap_or_default();
    let add_miri = cmd!(shell, "rustup component add miri rust-src --toolchain nightly");
    if !toolchains.contains("nightly-") || add_miri.quiet().output().is_err() {
        log_step("Skipped Miri, which needs rustup's nightly toolchain");
        return Ok(());
    }
    log_step("Running the guest's tests under Miri");
    let miri = cmd!(
        shell,
        "rustup run nightly cargo miri test --locked --package lanebench-guest --ignore-rust-version"
    );
    Ok(miri.env("MIRIFLAGS", "-Zmiri-permissive-provenance").env_remove("RUSTC").run()?)
}

pub fn measure_performance(shell: &Shell) -> Result<()> {
    let (cli, python) = (build::build_cli(shell)?, setup::install_python_peers(shell)?);
    let performance = build::build_native(shell, "performance")?;
    log_step("Measuring, for about five minutes: leave the machine alone");
    Ok(cmd!(shell, "{performance} {cli} {python}").run()?)
}
