//! The files in which a mirror differs from its original.

use super::{
    Bench, Workspace,
    mirror::{Replacement, Replacements},
    selection::get_crate_name,
    shim::{self, REPLACED_PACKAGES},
};
use crate::cargo::{PROFILE, change_paths, get_section, read_table};
use anyhow::Result;
use cargo_metadata::DependencyKind;
use regex_lite::{Captures, Regex};
use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};
use toml::{Table, Value, toml};

const DEV_DEPENDENCIES: &str = "dev-dependencies";

pub struct Overlay<'a> {
    pub workspace: &'a Workspace,
    /// The directory of the working tree that is mirrored.
    pub working_tree: &'a Path,
    /// The same directory for this side: `working_tree` itself, or the exported revision.
    pub original: &'a Path,
    pub cache: &'a Path,
    /// This side's lock file, then the working tree's as a fallback.
    pub lock_files: [PathBuf; 2],
    /// Omit the dev-dependencies that no benchmark names: they are slow to build, and may not build
    /// for wasm.
    pub prunes_dev_dependencies: bool,
    /// Otherwise the benchmarks are the working tree's.
    pub keeps_own_benches: bool,
}

/// Removes `.` and `..` lexically, as cargo does for a dependency's path.
fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normalized.pop();
        } else {
            normalized.push(component);
        }
    }
    normalized
}

/// Points a benchmark's data paths at the working tree, so that both sides read the same input.
fn redirect_data_paths(text: &str, file: &Path, package: &Path) -> String {
    let include_pattern =
        Regex::new(r#"(include_(?:bytes|str)!\s*\(\s*)"([^"\\]*)""#).expect("the pattern is valid");
    let directory_pattern =
        Regex::new(r#"(?:(?:::)?(?:std|core)::)?\benv!\s*\(\s*"CARGO_MANIFEST_DIR"\s*\)"#)
            .expect("the pattern is valid");
    let text = include_pattern.replace_all(text, |captures: &Captures| {
        format!("{}{:?}", &captures[1], file.with_file_name("").join(&captures[2]))
    });
    directory_pattern.replace_all(&text, |_: &Captures| format!("{package:?}")).into_owned()
}

/// A patch replaces only the registry's criterion, so a git or path dependency is rewritten to a
/// registry one.
fn use_registry_criterion(table: &mut Table) {
    for (key, value) in table.iter_mut().filter(|(key, _)| *key != "patch") {
        let Value::Table(entry) = value else { continue };
        let package = entry.get("package").and_then(Value::as_str).unwrap_or(key);
        if !REPLACED_PACKAGES.contains(&package) {
            use_registry_criterion(entry);
        } else if !entry.contains_key("workspace") {
            entry.retain(|key, _| {
                !["git", "branch", "tag", "rev", "path", "registry"].contains(&key)
            });
            entry.entry("version").or_insert("*".into());
        }
    }
}

/// Declares exactly `benches`, which belong to one package, as its benchmark targets.
fn declare_targets(manifest: &mut Table, benches: &[&Bench]) {
    let declare_target = |target: &cargo_metadata::Target| {
        let path = &target.src_path;
        let path = path.strip_prefix(benches[0].get_directory()).unwrap_or(path).to_string();
        let (name, edition) = (target.name.clone(), target.edition.as_str());
        toml! { name = name path = path edition = edition harness = false }
    };
    let declarations: Vec<_> = benches.iter().map(|bench| declare_target(&bench.target)).collect();
    manifest.insert("bench".into(), declarations.into());
    get_section(manifest, "package").extend(toml! { autobenches = false });
    // Cargo builds every binary for a benchmark, and one may be slow or not build for wasm.
    if !benches
        .iter()
        .flat_map(|bench| &bench.identifiers)
        .any(|word| word.starts_with("CARGO_BIN_EXE"))
    {
        let targets = benches[0].package.targets.iter().filter(|target| target.is_bin());
        let mut binaries: Vec<_> = targets.map(declare_target).collect();
        for binary in &mut binaries {
            binary.extend(toml! { required-features = ["lanebench-never"] });
        }
        manifest.insert("bin".into(), binaries.into());
        get_section(manifest, "package").extend(toml! { autobins = false });
    }
}

impl Overlay<'_> {
    pub fn get_relative_path(&self, path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().strip_prefix(self.working_tree).unwrap_or(path.as_ref()).to_owned()
    }

    /// Reads the manifest at `path` from the tree at `root`. Dependency paths that lead out of the
    /// mirror become absolute.
    fn read_manifest(&self, root: &Path, path: &Path) -> Result<Table> {
        let mut manifest = read_table(&root.join(self.get_relative_path(path)))?;
        change_paths(&mut manifest, &|dependency| {
            let absolute = normalize_path(&path.with_file_name("").join(dependency));
            if absolute.starts_with(self.working_tree) { dependency.into() } else { absolute }
        });
        Ok(manifest)
    }

    pub fn create_replacements(&self) -> Result<Replacements> {
        let (mut files, root) = (Replacements::new(), self.workspace.get_root().join("Cargo.toml"));
        let packages = self.workspace.metadata.packages.iter();
        // A revision may lack a package.
        let mut manifests: BTreeMap<_, _> = packages
            .map(|package| package.manifest_path.as_std_path())
            .chain([&*root])
            .filter_map(|path| Some((path, self.read_manifest(self.original, path).ok()?)))
            .collect();
        for (path, manifest) in &mut manifests {
            let is_in_package = |bench: &&Bench| bench.package.manifest_path == *path;
            let benches: Vec<_> = self.workspace.benches.iter().filter(is_in_package).collect();
            if !benches.is_empty() {
                self.copy_dev_dependencies(manifest, &benches)?;
                declare_targets(manifest, &benches);
                for bench in benches.iter().filter(|_| !self.keeps_own_benches) {
                    self.add_sources(&mut files, bench)?;
                }
            }
        }
        if let Some(manifest) = manifests.get_mut(&*root) {
            self.patch_root_manifest(manifest, &root)?;
        }
        for (path, mut manifest) in manifests {
            use_registry_criterion(&mut manifest);
            files.insert(
                self.get_relative_path(path),
                Replacement::Bytes(manifest.to_string().into()),
            );
        }
        files.insert(self.get_relative_path(root.with_extension("lock")), self.create_lock_file());
        Ok(files)
    }

    /// Both sides run the working tree's benchmarks, so both need its dev-dependencies.
    fn copy_dev_dependencies(&self, manifest: &mut Table, benches: &[&Bench]) -> Result<()> {
        let package = &benches[0].package;
        let mut current = self.read_manifest(self.working_tree, package.manifest_path.as_ref())?;
        let features = current.get("features").map(ToString::to_string).unwrap_or_default();
        let is_needed = |name: &str| {
            let identifier = name.replace('-', "_");
            !self.prunes_dev_dependencies
            || features.contains(name)
            || benches.iter().any(|bench| bench.identifiers.contains(&identifier))
            // Such a dev-dependency may exist only to enable a feature.
            || package.dependencies.iter().any(|dependency| {
                get_crate_name(dependency) == identifier
                    && (dependency.kind == DependencyKind::Normal || dependency.path.is_some())
            })
        };
        let copy_section = |source: &mut Table, destination: &mut Table| {
            let mut dependencies = get_section(source, DEV_DEPENDENCIES).clone();
            dependencies.retain(|name, _| is_needed(name));
            destination.remove("dev_dependencies");
            *get_section(destination, DEV_DEPENDENCIES) = dependencies;
        };
        copy_section(&mut current, manifest);
        let [source, destination] =
            [&mut current, manifest].map(|table| get_section(table, "target"));
        let platforms: Vec<_> = source.keys().chain(destination.keys()).cloned().collect();
        for platform in &platforms {
            copy_section(get_section(source, platform), get_section(destination, platform));
        }
        Ok(())
    }

    fn add_sources(&self, files: &mut Replacements, bench: &Bench) -> Result<()> {
        // Data files next to the benchmarks also come from the working tree.
        for file in
            bench.files.iter().filter(|file| file.iter().any(|component| component == "benches"))
        {
            for other in fs::read_dir(file.with_file_name(""))?.flatten().map(|entry| entry.path())
            {
                if bench.files.iter().all(|source| !source.starts_with(&other)) {
                    files
                        .entry(self.get_relative_path(&other))
                        .or_insert(Replacement::LinkTo(other));
                }
            }
        }
        for file in &bench.files {
            let text = redirect_data_paths(&fs::read_to_string(file)?, file, bench.get_directory());
            files.retain(|path, replacement| {
                !matches!(replacement, Replacement::LinkTo(_))
                    || !self.get_relative_path(file).starts_with(path)
            });
            files.insert(self.get_relative_path(file), Replacement::Bytes(text.into()));
        }
        Ok(())
    }

    fn patch_root_manifest(&self, manifest: &mut Table, path: &Path) -> Result<()> {
        let mut current = self.read_manifest(self.working_tree, path)?;
        if current.contains_key("workspace") {
            let [source, destination] = [&mut current, manifest]
                .map(|table| get_section(get_section(table, "workspace"), "dependencies"));
            for (name, entry) in source.clone() {
                if REPLACED_PACKAGES.contains(&&*name) || !destination.contains_key(&name) {
                    destination.insert(name, entry);
                }
            }
        } else if !manifest.contains_key("workspace") {
            // Without this section cargo searches for a workspace above the mirror. Packages in
            // subdirectories are excluded, so that they do not become members.
            let subdirectories: Vec<_> = fs::read_dir(path.with_file_name(""))?
                .flatten()
                .filter(|entry| entry.path().is_dir())
                .map(|entry| entry.file_name().to_string_lossy().into_owned())
                .collect();
            get_section(manifest, "workspace").insert("exclude".into(), subdirectories.into());
        }
        for Bench { criterion, .. } in &self.workspace.benches {
            let directory = shim::write_package(self.cache, criterion)?;
            let key = directory.file_name().unwrap_or_default().to_string_lossy().replace('.', "_");
            let package = &*criterion.name;
            let path = directory.to_string_lossy().into_owned();
            let patches = get_section(get_section(manifest, "patch"), "crates-io");
            patches.remove(package);
            patches.insert(key, toml! { package = package path = path }.into());
        }
        // `cargo bench` also forces unwinding. Symbols and line tables do not change the code.
        get_section(manifest, "profile").insert(
            PROFILE.into(),
            toml! { inherits = "bench" panic = "unwind" debug = 1 strip = false }.into(),
        );
        Ok(())
    }

    /// Omits criterion, because cargo prefers a locked version to a patch.
    fn create_lock_file(&self) -> Replacement {
        let Some(mut lock) = self.lock_files.iter().find_map(|path| read_table(path).ok()) else {
            return Replacement::WrittenByCargo;
        };
        if let Some(Value::Array(packages)) = lock.get_mut("package") {
            packages.retain(|package| {
                !package
                    .get("name")
                    .and_then(Value::as_str)
                    .is_some_and(|name| REPLACED_PACKAGES.contains(&name))
            });
        }
        Replacement::Bytes(lock.to_string().into())
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn data_paths_are_redirected_and_code_paths_are_not() {
        let text = r#"include_str!( "a.txt"); include!("b.rs"); std::env!("CARGO_MANIFEST_DIR"); option_env!("CARGO_MANIFEST_DIR")"#;
        assert_eq!(
            redirect_data_paths(text, Path::new("/c/benches/x.rs"), Path::new("/c")),
            r#"include_str!( "/c/benches/a.txt"); include!("b.rs"); "/c"; option_env!("CARGO_MANIFEST_DIR")"#
        );
    }
}
