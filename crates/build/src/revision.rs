//! Exports a git revision's files without modifying the working tree or the index.

use crate::Toolchain;
use anyhow::{Context, Result, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub(crate) const CARGO_CONFIG_FILES: [&str; 2] = [".cargo/config", ".cargo/config.toml"];
pub(crate) const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

pub struct Revision {
    /// The requested name and the abbreviated hash.
    pub name: String,
    /// The root of the working tree.
    pub root: PathBuf,
    commit: String,
}

fn run_git(directory: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    // A hook or `run_git bisect run` may have set these for another directory.
    command.current_dir(directory).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let output = command
        .args(["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"])
        .args(arguments)
        .output();
    let output = output.context("cannot start git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

impl Revision {
    pub fn find(directory: &Path, name: &str) -> Result<Self> {
        let root = run_git(directory, None, &["rev-parse", "--show-toplevel"])
            .context("--against needs a git repository")?;
        let specifier = format!("{name}^{{commit}}");
        let commit = run_git(
            directory,
            None,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &specifier],
        );
        let commit = commit.ok().with_context(|| {
            format!("git has no revision {name:?}; in a shallow clone, fetch it first")
        })?;
        let name = match &commit[..7] {
            short if commit.starts_with(name) => short.to_owned(),
            short => format!("{name} ({short})"),
        };
        Ok(Self { name, root: fs::canonicalize(root)?, commit })
    }

    /// Maps `file` of the working tree to its path in an export to `directory`.
    pub fn get_exported_path(&self, directory: &Path, file: &Path) -> Result<PathBuf> {
        let canonical_path =
            fs::canonicalize(file).with_context(|| format!("cannot read {}", file.display()))?;
        let relative_path = canonical_path
            .strip_prefix(&self.root)
            .ok()
            .with_context(|| format!("{} is outside the repository", file.display()))?;
        Ok(directory.join(relative_path))
    }

    /// The toolchain and cargo configuration that `current` would be in a checkout of this revision.
    /// `export` holds its files. cargo and rustup search parent directories, so cargo is run from
    /// outside the repository, where it finds only what both sides share.
    pub fn get_toolchain(&self, export: &Path, current: &Toolchain) -> Result<Toolchain> {
        let current_directory =
            fs::canonicalize(current.working_directory.as_deref().unwrap_or(Path::new(".")))?;
        let relative_directory = current_directory
            .strip_prefix(&self.root)
            .context("the crate is outside the repository")?;
        let parent_directory = self.root.parent().map_or_else(std::env::temp_dir, Path::to_owned);
        // An ignored file is a setting of this machine, and so applies to both sides.
        let find_file = |path: PathBuf| {
            let is_ignored =
                || run_git(&self.root, None, &["check-ignore", &path.to_string_lossy()]).is_ok();
            let ignored_file =
                Some(self.root.join(&path)).filter(|file| file.is_file() && is_ignored());
            Some(export.join(&path)).filter(|file| file.is_file()).or(ignored_file)
        };
        let find_files = |names: [&str; 2]| -> Vec<_> {
            let find_in_directory =
                |directory: &Path| names.iter().find_map(|name| find_file(directory.join(name)));
            relative_directory.ancestors().filter_map(find_in_directory).collect()
        };
        let has_toolchain_file = |directory: &Path| {
            TOOLCHAIN_FILES.iter().any(|name| self.root.join(directory).join(name).exists())
        };
        let rustup_directory = match find_files(TOOLCHAIN_FILES).first() {
            Some(file) => file.with_file_name(""),
            None if relative_directory.ancestors().any(has_toolchain_file) => {
                parent_directory.clone()
            }
            // This keeps a `rustup override`.
            None => current_directory.clone(),
        };
        let sysroot = Toolchain { working_directory: Some(rustup_directory), ..current.clone() }
            .query_sysroot()?;
        Ok(Toolchain {
            name: current.name.clone(),
            working_directory: Some(parent_directory),
            config_files: find_files(CARGO_CONFIG_FILES).into_iter().rev().collect(),
            bin_directory: Some(sysroot.join("bin")),
        })
    }

    /// Skips the export if `directory` already holds this commit, so that cargo does not rebuild
    /// it.
    pub fn export(&self, directory: &Path) -> Result<()> {
        let commit_file = directory.with_extension("commit");
        if !directory.exists()
            || !fs::read_to_string(&commit_file).is_ok_and(|commit| commit == self.commit)
        {
            fs::create_dir_all(directory)?;
            fs::write(&commit_file, "")?;
            fs::remove_dir_all(directory)?;
            export_tree(&self.root, &self.commit, directory)
                .with_context(|| format!("cannot read {}", self.name))?;
            fs::write(commit_file, &self.commit)?;
        }
        Ok(())
    }
}

/// Recurses into each submodule that is checked out in the working tree.
fn export_tree(repository: &Path, commit: &str, directory: &Path) -> Result<()> {
    let temporary_directory = tempfile::tempdir()?;
    let index = temporary_directory.path().join("index");
    let run_with_index = |arguments: &[&str]| run_git(repository, Some(&index), arguments);
    run_with_index(&["read-tree", commit])?;
    run_with_index(&["checkout-index", "--all", &format!("--prefix={}/", directory.display())])?;
    for entry in run_with_index(&["ls-files", "--stage", "-z"])?.split('\0') {
        if let Some((commit, path)) =
            entry.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"))
            && repository.join(path).join(".git").exists()
        {
            export_tree(&repository.join(path), commit, &directory.join(path))?;
        }
    }
    Ok(())
}
