//! Compiles the guest crate once for each compiler, target and set of flags.

use crate::{Toolchain, cargo::Compiler};
use anyhow::{Context, Result, ensure};
use lanebench_explain::HARNESS_DIRECTORY;
use lanebench_model::Digest;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Returns the library's path. Its name is a digest of all that went into it, so it is never replaced
/// by other content, and needs no lock.
pub fn build_harness(
    (toolchain, compiler): (&Toolchain, &Compiler),
    triple: &str,
    flags: &[String],
    cache_directory: &Path,
) -> Result<PathBuf> {
    let key =
        format!("{} {triple} {flags:?} {:?}", compiler.verbose_version, lanebench_guest::SOURCES);
    let library = cache_directory.join(format!("liblanebench_guest-{}.rlib", Digest::of(key)));
    if library.exists() {
        return Ok(library);
    }
    let scratch = tempfile::tempdir_in(cache_directory)?;
    let (sources, output) =
        (scratch.path().join(HARNESS_DIRECTORY), scratch.path().join("out.rlib"));
    fs::create_dir_all(sources.join("functions"))?;
    for (name, text) in lanebench_guest::SOURCES {
        fs::write(sources.join(name), text)?;
    }
    let mut rustc = toolchain.create_command("rustc");
    rustc
        .args([
            "--crate-name=lanebench_guest",
            "--crate-type=rlib",
            "--edition=2021",
            "--cap-lints=allow",
        ])
        .args([
            "-Copt-level=3",
            "-Cpanic=abort",
            "-Cdebuginfo=line-tables-only",
            "--target",
            triple,
        ])
        .args(flags)
        .arg(format!("--remap-path-prefix={}=", scratch.path().display()))
        .arg(sources.join("lib.rs"))
        .arg("-o")
        .arg(&output);
    let result = rustc.output().context("cannot start rustc")?;
    ensure!(
        result.status.success(),
        "rustc failed: {}",
        String::from_utf8_lossy(&result.stderr).trim()
    );
    fs::rename(output, &library)?;
    Ok(library)
}
