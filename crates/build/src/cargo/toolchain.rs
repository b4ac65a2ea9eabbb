//! The user's own compiler, and the cargo configuration that goes with it.

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, MetadataCommand};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(Clone, Default)]
pub struct Toolchain {
    /// As rustup knows it, or its directory. `None` for the default.
    pub name: Option<String>,
    /// Decides which `rust-toolchain.toml` and cargo configuration apply.
    pub(crate) working_directory: Option<PathBuf>,
    /// More cargo configuration files. A later one takes precedence.
    pub(crate) config_files: Vec<PathBuf>,
    /// The directory of its `rustc`, if that is not left to `PATH`.
    pub(crate) bin_directory: Option<PathBuf>,
}

/// What a toolchain's rustc reports of itself.
pub(crate) struct Compiler {
    pub name: String,
    pub host: String,
    pub verbose_version: String,
}

impl Toolchain {
    pub fn new(name: Option<String>, working_directory: Option<PathBuf>) -> Self {
        let rustc = name.as_ref().and_then(|name| {
            // The first `rustc` on `PATH` may not be rustup's, and then takes no `+name`.
            which::which(std::path::absolute(name).ok()?.join("bin/rustc")).ok().or_else(|| {
                let mut rustup = Command::new("rustup");
                read_output(rustup.args(["which", "--toolchain", name, "rustc"]))
                    .ok()
                    .map(Into::into)
            })
        });
        let bin_directory = rustc.map(|rustc| rustc.with_file_name(""));
        Self { name, working_directory, config_files: Vec::new(), bin_directory }
    }

    /// `program` is `rustc` or `cargo`.
    pub(crate) fn create_command(&self, program: &str) -> Command {
        let find = |program: &str| which::which(self.bin_directory.as_ref()?.join(program)).ok();
        let from_environment =
            env::var_os("RUSTC").filter(|_| self.name.is_none() && program == "rustc");
        let mut command = Command::new(
            from_environment.or(find(program).map(Into::into)).unwrap_or(program.into()),
        );
        match (find("rustc"), &self.name) {
            (Some(_), None) if env::var_os("RUSTC").is_some() => &mut command,
            (Some(rustc), _) => command.env("RUSTC", rustc),
            (None, Some(name)) => command.arg(format!("+{name}")).env_remove("RUSTC"),
            (None, None) => &mut command,
        };
        for file in self.config_files.iter().filter(|_| program == "cargo") {
            command.arg("--config").arg(file);
        }
        command.current_dir(self.working_directory.as_deref().unwrap_or(Path::new(".")));
        command
    }

    pub(crate) fn query_compiler(&self) -> Result<Compiler> {
        let version = read_output(self.create_command("rustc").arg("-vV"))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        Ok(Compiler {
            name: version.split_whitespace().take(2).collect::<Vec<_>>().join(" "),
            host: host.context("rustc does not name its host")?.to_owned(),
            verbose_version: version,
        })
    }

    pub(crate) fn query_sysroot(&self) -> Result<PathBuf> {
        Ok(read_output(self.create_command("rustc").args(["--print", "sysroot"]))?.into())
    }

    /// The directories of the standard library's and the registries' sources.
    pub(crate) fn list_source_directories(&self) -> Result<Vec<PathBuf>> {
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let cargo_home = cargo_home.or(env::home_dir().map(|home| home.join(".cargo")));
        let registries = cargo_home.iter().flat_map(|home| fs::read_dir(home.join("registry/src")));
        let registries: Vec<_> = registries.flatten().flatten().map(|entry| entry.path()).collect();
        Ok(registries.into_iter().chain(cargo_home).chain([self.query_sysroot()?]).collect())
    }

    pub(crate) fn query_metadata(&self, manifest: Option<&Path>) -> Result<Metadata> {
        let mut command = self.create_command("cargo");
        command.args(["metadata", "--no-deps", "--format-version=1"]);
        command.args(manifest.map(|path| format!("--manifest-path={}", path.display())));
        Ok(MetadataCommand::parse(read_output(&mut command)?)?)
    }

    /// A workspace's lock file, which `resolver.lockfile-path` may move. No stable command prints that.
    pub(crate) fn find_lock_file(&self, workspace: &Path) -> PathBuf {
        let mut command = self.create_command("cargo");
        command.env("RUSTC_BOOTSTRAP", "1").args(["-Zunstable-options", "config", "get"]);
        let setting = read_output(command.args(["resolver.lockfile-path", "--show-origin"])).ok();
        let resolve = |setting: String| {
            let table: toml::Table = setting.parse().ok()?;
            let path = table.get("resolver")?.get("lockfile-path")?.as_str()?;
            // A path is relative to the parent of its file's `.cargo`, or else to the working directory.
            let origin =
                Some(Path::new(setting.rsplit_once(" # ")?.1)).filter(|file| file.is_file());
            let base = origin
                .and_then(|file| file.ancestors().nth(2))
                .or(self.working_directory.as_deref());
            std::path::absolute(base.unwrap_or(Path::new(".")).join(path)).ok()
        };
        setting.and_then(resolve).unwrap_or_else(|| workspace.join("Cargo.lock"))
    }

    /// The command that adds `triple`, if it is missing.
    pub fn check_target(&self, triple: &str) -> Result<Option<String>> {
        let mut rustc = self.create_command("rustc");
        let libraries = read_output(rustc.args(["--print", "target-libdir", "--target", triple]))?;
        let option =
            self.name.as_ref().map(|name| format!(" --toolchain {name}")).unwrap_or_default();
        Ok((!Path::new(&libraries).exists()).then(|| format!("rustup target add {triple}{option}")))
    }
}

fn read_output(command: &mut Command) -> Result<String> {
    let program =
        Path::new(command.get_program()).file_stem().unwrap_or_default().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot start {program}: install Rust from rustup.rs"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        stderr.lines().find(|line| line.contains("error")).unwrap_or(stderr.trim())
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
