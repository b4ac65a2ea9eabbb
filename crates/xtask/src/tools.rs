//! Provides a program from `PATH`, else from the cache, else from conda-forge, else from source.

use crate::shell::{get_cache_directory, log_step};
use anyhow::{Context, Result, ensure};
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use xshell::{Shell, cmd};

type Version = [u32; 3];

pub struct Tool {
    program: &'static str,
    version: Version,
    /// Otherwise `version` is a minimum.
    is_exact: bool,
    conda_package: Option<&'static str>,
    cargo_package: Option<&'static str>,
}

pub const TRUNK: Tool = Tool::new("trunk", [0, 21, 14]);
pub const GECKODRIVER: Tool = Tool::new("geckodriver", [0, 36, 0]);
pub const NODE: Tool =
    Tool { conda_package: Some("nodejs"), cargo_package: None, ..Tool::new("node", [26, 0, 0]) };

/// The first `major.minor.patch` in `text`.
fn parse_version(text: &str) -> Option<Version> {
    text.split(|letter: char| letter != '.' && !letter.is_ascii_digit()).find_map(|word| {
        let numbers: Option<Vec<u32>> = word.split('.').map(|part| part.parse().ok()).collect();
        numbers?.try_into().ok()
    })
}

impl Tool {
    const fn new(program: &'static str, version: Version) -> Self {
        let package = Some(program);
        Self { program, version, is_exact: false, conda_package: package, cargo_package: package }
    }

    /// The program must have the version of the library that the page links.
    pub fn for_locked_wasm_bindgen() -> Result<Self> {
        let lock_file = fs::read_to_string("Cargo.lock")?;
        let version = lock_file
            .split_once("name = \"wasm-bindgen\"")
            .and_then(|(_, entry)| parse_version(entry))
            .context("Cargo.lock has no wasm-bindgen version")?;
        Ok(Self {
            is_exact: true,
            conda_package: None,
            cargo_package: Some("wasm-bindgen-cli"),
            ..Self::new("wasm-bindgen", version)
        })
    }

    fn accepts_version(&self, version: Version) -> bool {
        version == self.version || !self.is_exact && version > self.version
    }

    fn format_requirement(&self) -> String {
        let [major, minor, patch] = self.version;
        format!("{}{major}.{minor}.{patch}", if self.is_exact { "=" } else { ">=" })
    }

    fn get_conda_prefix(&self) -> Result<PathBuf> {
        Ok(get_cache_directory()?.join("conda").join(self.program))
    }

    /// Returns the path of an acceptable version, and makes it the first on the `PATH` of `shell`.
    pub fn find_installed(&self, shell: &Shell) -> Result<Option<PathBuf>> {
        let (path, conda) = (shell.var_os("PATH").unwrap_or_default(), self.get_conda_prefix()?);
        let cached = [
            get_cache_directory()?.join("tools/bin"),
            conda.join("bin"),
            conda.join("Library/bin"),
        ];
        for directory in [None].into_iter().chain(cached.map(Some)) {
            let path = env::join_paths(directory.into_iter().chain(env::split_paths(&path)))?;
            let Ok(program) = which::which_in(self.program, Some(&path), ".") else { continue };
            let output = cmd!(shell, "{program} --version").read().unwrap_or_default();
            if let Some(version @ [major, minor, patch]) = parse_version(&output)
                && self.accepts_version(version)
            {
                let (name, location) = (self.program, program.display());
                log_step(&format!("Using {name} {major}.{minor}.{patch} at {location}"));
                shell.set_var("PATH", path);
                return Ok(Some(program));
            }
        }
        Ok(None)
    }

    pub fn find_or_install(&self, shell: &Shell) -> Result<PathBuf> {
        if let Some(program) = self.find_installed(shell)? {
            return Ok(program);
        }
        let (name, requirement) = (self.program, self.format_requirement());
        if let Some(package) = self.conda_package
            && which::which("micromamba").is_ok()
        {
            log_step(&format!("Installing a ready-built {name} from conda-forge"));
            let prefix = self.get_conda_prefix()?;
            shell.remove_path(&prefix)?;
            let install = cmd!(
                shell,
                "micromamba create -q -y --override-channels -c conda-forge -p {prefix} {package}{requirement}"
            );
            if install.run().is_ok()
                && let Some(program) = self.find_installed(shell)?
            {
                return Ok(program);
            }
        }
        let package = self
            .cargo_package
            .with_context(|| format!("{name} {requirement} is required: install it on PATH"))?;
        log_step(&format!("Compiling {name}, as there is no ready-built copy. This takes minutes"));
        let root = get_cache_directory()?.join("tools");
        cmd!(
            shell,
            "cargo install --locked --debug --force --root {root} {package} --version {requirement}"
        )
        .env_remove("CARGO_TARGET_DIR")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .run()?;
        self.find_installed(shell)?.with_context(|| format!("the compiled {name} does not start"))
    }
}

/// Returns whether the compiler has `target`, after asking rustup for it if necessary.
pub fn add_target(shell: &Shell, target: &str) -> Result<bool> {
    let directory = cmd!(shell, "rustc --print target-libdir --target {target}").read()?;
    Ok(Path::new(&directory).exists() || cmd!(shell, "rustup target add {target}").run().is_ok())
}

pub fn require_target(shell: &Shell, target: &str) -> Result<()> {
    ensure!(
        add_target(shell, target)?,
        "Rust's {target} target is missing, and rustup cannot add it"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_from_each_programs_output() {
        for (output, expected) in [
            ("trunk 0.21.14", Some([0, 21, 14])),
            ("v26.15.1", Some([26, 15, 1])),
            ("geckodriver 0.36.0 (a3d508507022 2025-02-24 15:57 +0000)", Some([0, 36, 0])),
            ("error 1.2", None),
        ] {
            assert_eq!(parse_version(output), expected, "{output}");
        }
    }

    #[test]
    fn a_minimum_accepts_later_versions_and_an_exact_requirement_does_not() {
        let versions = [[0, 21, 9], [0, 21, 14], [0, 22, 1]];
        let exact = Tool { is_exact: true, ..TRUNK };
        assert_eq!(versions.map(|version| TRUNK.accepts_version(version)), [false, true, true]);
        assert_eq!(versions.map(|version| exact.accepts_version(version)), [false, true, false]);
    }
}
