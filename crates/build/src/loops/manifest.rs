//! The manifest of the package that becomes a module.
//!
//! With `--manifest-path` it is a copy of the user's manifest with another library target, so that
//! cargo resolves the same dependencies, features, patches and profile without modifying the user's
//! files.

use crate::cargo::{PROFILE, Toolchain, change_paths, get_section, read_table};
use anyhow::{Context, Result};
use cargo_metadata::TargetKind;
use std::{
    fs,
    path::{Path, PathBuf},
};
use toml::{Table, toml};

pub const PACKAGE: &str = "lanebench-module";

const PACKAGE_SECTIONS: [&str; 5] =
    ["dependencies", "build-dependencies", "dev-dependencies", "target", "features"];
const WORKSPACE_SECTIONS: [&str; 3] = ["patch", "replace", "profile"];

/// The package that a file of loops may call.
pub struct UserCrate {
    /// The sections that are copied from its package and workspace manifests.
    tables: Table,
    pub manifest: PathBuf,
    pub workspace: PathBuf,
    pub lock_file: PathBuf,
    pub target_directory: PathBuf,
}

impl UserCrate {
    pub fn read(manifest: &Path, toolchain: &Toolchain) -> Result<Self> {
        let manifest = std::path::absolute(manifest)?;
        let metadata = toolchain.query_metadata(Some(&manifest))?;
        let canonical_path = fs::canonicalize(&manifest)?;
        let package = (metadata.packages.iter())
            .find(|package| {
                fs::canonicalize(&package.manifest_path).is_ok_and(|path| path == canonical_path)
            })
            .context("it is a workspace: give the manifest of one package")?;
        let manifest = PathBuf::from(&package.manifest_path);

        let mut tables = read_with_absolute_paths(&manifest)?;
        let mut root =
            read_with_absolute_paths(metadata.workspace_root.join("Cargo.toml").as_ref())?;
        tables.retain(|key, _| PACKAGE_SECTIONS.contains(&key));
        let inherited = get_section(&mut root, "workspace").remove("dependencies");
        get_section(&mut tables, "workspace")
            .extend(inherited.map(|section| ("dependencies".to_owned(), section)));
        tables
            .extend(root.into_iter().filter(|(key, _)| WORKSPACE_SECTIONS.contains(&key.as_str())));

        let is_linkable = |kind| matches!(kind, &TargetKind::Lib | &TargetKind::RLib);
        if package.targets.iter().flat_map(|target| &target.kind).any(is_linkable) {
            let directory = package.manifest_path.with_file_name("").to_string();
            get_section(&mut tables, "dependencies")
                .insert(package.name.to_string(), toml!(path = directory).into());
        }
        Ok(Self {
            tables,
            manifest,
            lock_file: toolchain.find_lock_file(metadata.workspace_root.as_ref()),
            workspace: metadata.workspace_root.into(),
            target_directory: metadata.target_directory.into(),
        })
    }
}

pub fn generate_manifest(user_crate: Option<&UserCrate>, edition: &str) -> String {
    let mut manifest = user_crate.map(|user_crate| user_crate.tables.clone()).unwrap_or_default();
    // An empty `[workspace]` stops cargo from searching parent directories.
    get_section(&mut manifest, "workspace");
    manifest.extend(toml! {
        [package]
        name = PACKAGE
        version = "0.0.0"
        edition = edition
        [lib]
        path = "lib.rs"
        crate-type = ["cdylib"]
    });
    // A panic aborts or traps, and the supervisor attributes the failure to the variant.
    let mut profile = toml! {
        inherits = "release"
        panic = "abort"
        debug = "line-tables-only"
        strip = false
    };
    let overrides = toml! {
        opt-level = 3
        codegen-units = 1
    };
    get_section(&mut profile, "package").insert(PACKAGE.to_owned(), overrides.into());
    get_section(&mut manifest, "profile").insert(PROFILE.to_owned(), profile.into());
    manifest.to_string()
}

fn read_with_absolute_paths(manifest: &Path) -> Result<Table> {
    let mut table = read_table(manifest)?;
    change_paths(&mut table, &|path| manifest.with_file_name("").join(path));
    Ok(table)
}
