//! The environment that every command runs in.

use anyhow::{Context, Result};
use std::{
    env,
    path::{Path, PathBuf},
};
use xshell::Shell;

pub const WASM: &str = "wasm32-unknown-unknown";
pub const ARM64: &str = "aarch64-unknown-linux-gnu";

/// arm64 code is built and run under emulation only from x64 Linux.
pub const CAN_EMULATE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this is crates/xtask")
}

pub fn log_step(step: &str) {
    eprintln!("==> {step}");
}

pub fn get_cache_directory() -> Result<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").or(env::var_os("LOCALAPPDATA"));
    let base = configured.map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cache")));
    Ok(base.context("there is no home directory")?.join("lanebench"))
}

pub fn create_shell() -> Result<Shell> {
    env::set_current_dir(workspace())?;
    let shell = Shell::new()?;
    shell.set_var("CARGO_TARGET_DIR", workspace().join("target"));
    if CAN_EMULATE {
        shell.set_var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
        shell.set_var(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
            "qemu-aarch64 -L /usr/aarch64-linux-gnu",
        );
    }
    Ok(shell)
}
