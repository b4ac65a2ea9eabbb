//! Builds the site, through trunk, and the CLI that embeds it.

use crate::{
    freshness,
    shell::{ARM64, log_step, workspace},
    tools::{TRUNK, Tool},
};
use anyhow::{Result, ensure};
use std::{env, path::PathBuf};
use xshell::{Shell, cmd};

/// Builds a native binary of `xtask` or `lanebench`, and returns its path. Naming both packages
/// unifies their dependencies' features, so that each is compiled once.
pub fn build_native(shell: &Shell, binary: &str) -> Result<PathBuf> {
    cmd!(shell, "cargo build --release --locked --package xtask --package lanebench --features xtask/site --bin {binary}")
        .quiet()
        .run()?;
    Ok(workspace().join(format!("target/release/{binary}{}", env::consts::EXE_SUFFIX)))
}

pub fn build_cli(shell: &Shell) -> Result<PathBuf> {
    build_site(shell)?;
    log_step("Building the CLI");
    build_native(shell, "lanebench")
}

pub fn build_site(shell: &Shell) -> Result<()> {
    freshness::build_if_stale(shell, || {
        let (trunk, wasm_bindgen) =
            (TRUNK.find_or_install(shell)?, Tool::for_locked_wasm_bindgen()?);
        let is_installed = wasm_bindgen.find_installed(shell)?.is_some();
        if !is_installed {
            log_step("Using trunk's download of wasm-bindgen");
        }
        log_step("Building the kernels and the page");
        let run_trunk = || {
            // Not the directory of Trunk.toml, which `trunk serve` may be serving.
            let mut command = cmd!(shell, "{trunk} --skip-version-check build --dist target/trunk");
            // The host's flags move to a setting that `.cargo/config.toml` overrides for wasm.
            if let Some(flags) = env::var_os("RUSTFLAGS") {
                command = command.env_remove("RUSTFLAGS").env("CARGO_BUILD_RUSTFLAGS", flags);
            }
            // trunk rejects the conventional NO_COLOR=1.
            let mut command = std::process::Command::from(command.env_remove("NO_COLOR"));
            let output = command.stderr(std::io::stderr()).output()?;
            anyhow::Ok((output.status, String::from_utf8_lossy(&output.stdout).into_owned()))
        };
        let (mut status, mut log) = run_trunk()?;
        if !status.success() && !is_installed && log.contains("running wasm-bindgen") {
            log_step("trunk could not download or run wasm-bindgen");
            wasm_bindgen.find_or_install(shell)?;
            (status, log) = run_trunk()?;
        }
        ensure!(status.success(), "`trunk build` failed:\n{log}");
        Ok(())
    })
}

/// Records the listings that a plain build cannot make, from an emulator and from browsers.
pub fn record_listings(shell: &Shell) -> Result<()> {
    let site = build_native(shell, "site")?;
    log_step("Recording the arm64 listings");
    let listings = cmd!(shell, "cargo run --release --locked --package xtask --features listing --bin list-native --target {ARM64}").read()?;
    cmd!(shell, "{site} arm64").stdin(listings).run()?;
    let cli = build_cli(shell)?;
    log_step("Recording the engines' listings");
    let listings = cmd!(shell, "{cli} asm * --browser chromium,webkit --format json").read()?;
    Ok(cmd!(shell, "{site} engines").stdin(listings).run()?)
}
