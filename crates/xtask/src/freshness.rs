//! Skips trunk when nothing has changed, as it runs cargo and wasm-bindgen for each binary anyway.

use anyhow::Result;
use std::{env, fmt::Write, fs};
use xshell::{Shell, cmd};

const INPUTS: [&str; 7] = [
    "*.toml",
    "Cargo.lock",
    "index.html",
    ".cargo/*",
    "www/**/*",
    "crates/*/*",
    "crates/*/src/**/*",
];
const OUTPUTS: [&str; 2] = ["dist/**/*", "target/compiled/*"];
const RECORD: &str = "target/site-files.txt";

/// The path, modification time and length of each file that matches `patterns`.
fn describe_files(patterns: &[&str]) -> Result<String> {
    let mut description = String::new();
    for pattern in patterns {
        for path in glob::glob(pattern)? {
            let path = path?;
            // The site does not depend on the CLI.
            if path.is_file() && !path.starts_with("crates/cli") {
                let metadata = path.metadata()?;
                writeln!(description, "{path:?} {:?} {}", metadata.modified()?, metadata.len())?;
            }
        }
    }
    Ok(description)
}

pub fn build_if_stale(shell: &Shell, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let (compiler, flags) = (cmd!(shell, "rustc -vV").read()?, env::var_os("RUSTFLAGS"));
    let inputs = format!("{compiler}\n{flags:?}\n{}", describe_files(&INPUTS)?);
    let describe_all = || anyhow::Ok(inputs.clone() + &describe_files(&OUTPUTS)?);
    if fs::read_to_string(RECORD).ok() != Some(describe_all()?) {
        build()?;
        fs::write(RECORD, describe_all()?)?;
    }
    Ok(())
}
