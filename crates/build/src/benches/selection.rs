//! Selects the benchmark targets of a workspace to build.

use super::shim::REPLACED_PACKAGES;
use crate::cargo::{Toolchain, read_table};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Dependency, Metadata, Package, Target};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

/// The options that are forwarded to cargo.
pub struct CargoOptions {
    pub manifest: Option<PathBuf>,
    pub packages: Vec<String>,
    pub benches: Vec<String>,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
}

pub struct Bench {
    pub(super) package: Package,
    pub(super) target: Target,
    pub(super) criterion: Dependency,
    /// The target's root file, and the Rust files under its directory that are no target's root.
    pub(super) files: Vec<PathBuf>,
    /// Every identifier-like token in `files`.
    pub(super) identifiers: BTreeSet<String>,
}

pub struct Workspace {
    pub(super) metadata: Metadata,
    pub(super) options: CargoOptions,
    pub toolchain: Toolchain,
    pub benches: Vec<Bench>,
    pub skipped: Vec<SkippedTarget>,
}

/// A benchmark target that cannot be built against the shim.
#[derive(Debug, thiserror::Error)]
#[error("`{name}` {reason}")]
pub struct SkippedTarget {
    name: String,
    reason: SkipReason,
}

#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("uses libtest's `#[bench]` and not criterion")]
    LibtestHarness,
    #[error("uses another harness than criterion")]
    OtherHarness,
    #[error("lacks `harness = false` in Cargo.toml")]
    DefaultHarnessEnabled,
    #[error("needs --features {}", features.join(","))]
    MissingFeatures { features: Vec<String> },
}

impl Bench {
    pub fn get_name(&self) -> &str {
        &self.target.name
    }

    pub fn get_package_name(&self) -> &str {
        &self.package.name
    }

    /// The working directory under `cargo bench`.
    pub fn get_directory(&self) -> &Path {
        self.package.manifest_path.parent().expect("a manifest path has a parent").as_std_path()
    }

    /// The variables that cargo sets for a benchmark at run time.
    pub fn get_variables(&self) -> Vec<(String, String)> {
        let Package { name, version, manifest_path, .. } = &self.package;
        let variables = [
            ("CARGO_MANIFEST_DIR", self.get_directory().display().to_string()),
            ("CARGO_MANIFEST_PATH", manifest_path.to_string()),
            ("CARGO_PKG_NAME", name.to_string()),
            ("CARGO_PKG_VERSION", version.to_string()),
        ];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }

    fn inspect(
        package: &Package,
        manifest: &Table,
        target: &Target,
        options: &CargoOptions,
    ) -> Result<Self, SkipReason> {
        let declarations = manifest.get("bench").and_then(Value::as_array).into_iter().flatten();
        let has_custom_main = declarations
            .filter(|declaration| declaration.get("name") == Some(&target.name.as_str().into()))
            .any(|declaration| declaration.get("harness") == Some(&false.into()));
        let files = list_source_files(package, target);
        let text: String = files.iter().flat_map(fs::read_to_string).collect();
        let is_delimiter = |character: char| !character.is_alphanumeric() && character != '_';
        let identifiers: BTreeSet<_> = text.split(is_delimiter).map(String::from).collect();
        let criterion = package.dependencies.iter().find(|dependency| {
            REPLACED_PACKAGES.contains(&&*dependency.name)
                && identifiers.contains(&get_crate_name(dependency))
        });
        let enabled = options.resolve_enabled_features(package);
        let mut missing = target.required_features.clone();
        missing.retain(|feature| !enabled.contains(feature) && !feature.contains('/'));
        match criterion.cloned() {
            None if !has_custom_main => Err(SkipReason::LibtestHarness),
            None => Err(SkipReason::OtherHarness),
            Some(_) if !has_custom_main => Err(SkipReason::DefaultHarnessEnabled),
            Some(_) if !missing.is_empty() => {
                Err(SkipReason::MissingFeatures { features: missing })
            }
            Some(criterion) => Ok(Self {
                package: package.clone(),
                target: target.clone(),
                criterion,
                files,
                identifiers,
            }),
        }
    }
}

/// The name under which Rust code refers to `dependency`.
pub(super) fn get_crate_name(dependency: &Dependency) -> String {
    dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_")
}

fn list_source_files(package: &Package, target: &Target) -> Vec<PathBuf> {
    let directory = target.src_path.with_file_name("");
    let is_shared_directory = package.manifest_path.starts_with(&directory)
        || package.targets.iter().any(|other| {
            other.name != target.name
                && !other.is_bench()
                && other.src_path.starts_with(&directory)
                && other.src_path.ends_with("lib.rs")
        });
    let is_module = |file: &PathBuf| {
        file.extension().is_some_and(|extension| extension == "rs")
            && package.targets.iter().all(|other| other.src_path != *file)
    };
    let mut files = vec![target.src_path.clone().into()];
    if !is_shared_directory {
        let entries = walkdir::WalkDir::new(&directory).into_iter().flatten();
        files.extend(entries.map(walkdir::DirEntry::into_path).filter(is_module));
    }
    files
}

impl CargoOptions {
    fn iter_requested_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty())
    }

    /// The requested features that apply to `package`.
    pub(super) fn list_package_features(&self, package: &Package) -> Vec<String> {
        let prefix = format!("{}/", package.name);
        let is_applicable = |feature: &&str| match feature.split_once('/') {
            Some((name, _)) => package
                .dependencies
                .iter()
                .any(|dependency| dependency.rename.as_ref().unwrap_or(&dependency.name) == name),
            None => package.features.contains_key(*feature),
        };
        let features =
            self.iter_requested_features().map(|name| name.strip_prefix(&prefix).unwrap_or(name));
        features.filter(is_applicable).map(String::from).collect()
    }

    fn resolve_enabled_features(&self, package: &Package) -> BTreeSet<String> {
        let mut pending = if self.all_features {
            package.features.keys().cloned().collect()
        } else {
            self.list_package_features(package)
        };
        if !self.no_default_features {
            pending.push("default".to_owned());
        }
        let mut enabled = BTreeSet::new();
        while let Some(feature) = pending.pop() {
            let implied = package.features.get(&feature).into_iter().flatten();
            if enabled.insert(feature) {
                pending.extend(implied.cloned());
            }
        }
        enabled
    }
}

impl Workspace {
    pub fn read(mut options: CargoOptions) -> Result<Self> {
        options.manifest = options.manifest.map(std::path::absolute).transpose()?;
        let working_directory = options
            .manifest
            .as_ref()
            .map(|path| path.with_file_name(""))
            .filter(|path| path.is_dir());
        let toolchain = Toolchain::new(None, working_directory);
        let metadata = toolchain.query_metadata(options.manifest.as_deref())?;
        let find_package = |name: &String| {
            let mut members = metadata.workspace_packages().into_iter();
            members
                .find(|package| *package.name == *name)
                .with_context(|| format!("this workspace has no package {name:?}"))
        };
        let has_benches = |package: &&Package| package.targets.iter().any(Target::is_bench);
        let packages = match &options.packages[..] {
            [] if metadata.workspace_default_members.is_available()
                && metadata.workspace_default_packages().iter().any(has_benches) =>
            {
                metadata.workspace_default_packages()
            }
            [] => metadata.workspace_packages(),
            names => names.iter().map(find_package).collect::<Result<_>>()?,
        };
        for feature in options.iter_requested_features() {
            let is_known = feature.contains('/')
                || packages.iter().any(|package| package.features.contains_key(feature));
            ensure!(is_known, "there is no feature {feature:?}");
        }
        let (mut benches, mut skipped, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for package in packages.into_iter().filter(has_benches) {
            let manifest = read_table(package.manifest_path.as_ref())?;
            for target in package.targets.iter().filter(|target| target.is_bench()) {
                names.push(target.name.clone());
                if options.benches.is_empty() || options.benches.contains(&target.name) {
                    match Bench::inspect(package, &manifest, target, &options) {
                        Ok(bench) => benches.push(bench),
                        Err(reason) => {
                            skipped.push(SkippedTarget { name: target.name.clone(), reason });
                        }
                    }
                }
            }
        }
        if let Some(name) = options.benches.iter().find(|name| !names.contains(name)) {
            bail!("there is no benchmark target {name:?}; there are: {}", names.join(", "));
        }
        Ok(Self { metadata, options, toolchain, benches, skipped })
    }

    pub fn get_root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }
}
