//! `cargo xtask install` and `cargo xtask dist`.

use crate::{build, shell::log_step, tools::require_target};
use anyhow::{Context, Result};
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use xshell::{Shell, cmd};

const NOTICES: [&str; 4] = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"];

/// `cargo install` would build it all again, with other features.
pub fn install_cli(shell: &Shell, root: Option<&str>) -> Result<()> {
    let root = root.map(PathBuf::from).or(env::var_os("CARGO_INSTALL_ROOT").map(PathBuf::from));
    let directory = root.map_or_else(home::cargo_home, Ok)?.join("bin");
    let binary = build::build_cli(shell)?;
    let path = directory.join(binary.file_name().unwrap_or_default());
    // The installed binary may be running, so it is replaced by a rename.
    let temporary_path = path.with_extension("new");
    fs::create_dir_all(directory)
        .and_then(|()| fs::copy(binary, &temporary_path))
        .and_then(|_| fs::rename(&temporary_path, &path))
        .with_context(|| format!("cannot write {}", path.display()))?;
    log_step(&format!("Installed {}", path.display()));
    Ok(())
}

pub fn write_archives(shell: &Shell, target: Option<&str>) -> Result<()> {
    let host = cmd!(shell, "rustc --print host-tuple").read()?;
    let target = target.unwrap_or(&host);
    let binary = if target == host {
        build::build_cli(shell)?
    } else {
        require_target(shell, target)?;
        build::build_site(shell)?;
        cmd!(shell, "cargo build --release --locked --package lanebench --target {target}")
            .run()?;
        let suffix = if target.contains("windows") { ".exe" } else { "" };
        format!("target/{target}/release/lanebench{suffix}").into()
    };

    let version = env!("CARGO_PKG_VERSION");
    let name = format!("lanebench-{version}-{target}");
    let contents = shell.create_dir(format!("target/archives/{name}"))?;
    for file in NOTICES.iter().map(Path::new).chain([binary.as_path()]) {
        shell.copy_file(file, &contents)?;
    }
    cmd!(shell, "tar -czf target/archives/{name}.tar.gz -C target/archives {name}").run()?;
    shell.remove_path(contents)?;
    Ok(cmd!(shell, "tar -czf target/archives/lanebench-{version}-site.tar.gz -C dist .").run()?)
}
