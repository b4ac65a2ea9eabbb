//! Compiles each benchmark target for each side and target.

use super::{Bench, Workspace, mirror, overlay::Overlay};
use crate::{
    Artifacts, Revision, Toolchain,
    cargo::{BuildLock, CargoBuild, CargoOutput, get_feature_flags, query_rustflags},
    revision::{CARGO_CONFIG_FILES, TOOLCHAIN_FILES},
};
use anyhow::{Context, Result, ensure};
use lanebench_criterion::runner::protocol::EXPORT;
use lanebench_model::{Build, Digest, Target};
use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

pub const WASI: &str = "wasm32-wasip1";

pub struct FailedBuild {
    pub bench_index: usize,
    pub build: Build,
    pub target: Target,
    pub diagnostics: String,
}

pub struct BuiltBenches {
    pub artifacts: Artifacts,
    /// For each artifact, the index of its benchmark target in the workspace.
    pub bench_indices: Vec<usize>,
    pub failed_builds: Vec<FailedBuild>,
    /// The local files that went into the working tree's build.
    pub sources: Vec<PathBuf>,
    /// The benchmark targets that only the revision has.
    pub removed_benches: Vec<String>,
    /// The revision's own build of each bench target whose source has changed, by index, or `None` if it
    /// does not build. It shows which benchmarks were removed.
    pub revision_executables: Vec<(usize, Option<PathBuf>)>,
    /// The cargo configuration and toolchain files that differ between the sides.
    pub changed_settings: Vec<PathBuf>,
    /// Local packages outside the repository. Both sides use their current sources.
    pub shared_packages: Vec<String>,
    /// Whether the two sides differ in any source file, locked dependency or configuration file.
    pub sides_differ: bool,
    /// Covers the sources of both sides.
    pub digest: Digest,
}

/// The working tree, or the revision.
struct Side<'a> {
    build: Build,
    overlay: Overlay<'a>,
    directory: PathBuf,
    toolchain: Toolchain,
}

impl Side<'_> {
    fn get_mirror_root(&self) -> PathBuf {
        self.directory.join("mirror")
    }

    fn update_mirror(&self) -> Result<()> {
        let replacements = self.overlay.create_replacements()?;
        mirror::sync_directory(
            self.overlay.original,
            &self.get_mirror_root(),
            Path::new(""),
            &replacements,
        )
    }

    /// `None` leaves the flags to cargo.
    fn get_rustflags(&self, target: Target, triple: &str) -> Result<Option<Vec<String>>> {
        let features = get_feature_flags(target);
        if features.is_empty() {
            return Ok(None);
        }
        let configured = query_rustflags(&self.toolchain, triple, &self.directory.join("probe"))?;
        Ok(Some([configured, features].concat()))
    }

    fn compile(
        &self,
        bench: &Bench,
        target: Target,
        triple: &str,
        rustflags: Option<Vec<String>>,
    ) -> Result<CargoOutput> {
        let workspace = self.overlay.workspace;
        let options = &workspace.options;
        // The revision may have another version of the package.
        let package = match self.build {
            Build::Main => bench.get_package_name().to_owned(),
            _ => format!("{}@{}", bench.package.name, bench.package.version),
        };
        let features = options.list_package_features(&bench.package).join(",");
        let mut selection =
            vec!["--package", &package, "--bench", bench.get_name(), "--features", &features];
        if options.all_features {
            selection.push("--all-features");
        }
        if options.no_default_features {
            selection.push("--no-default-features");
        }
        let mut rustc_arguments = vec!["--cap-lints=allow".to_owned()];
        if target.is_wasm() {
            // Copies of the code share one memory, so the host must keep their stacks apart.
            rustc_arguments.extend(
                [EXPORT, "__stack_pointer"].map(|name| format!("-Clink-arg=--export={name}")),
            );
            rustc_arguments.push("-Clink-arg=-zstack-size=8388608".to_owned());
        }
        let build = CargoBuild {
            toolchain: &self.toolchain,
            workspace: &self
                .get_mirror_root()
                .join(self.overlay.get_relative_path(workspace.get_root())),
            target_directory: &self.directory.join(target.name()),
            triple,
            name: bench.get_name(),
            selection: selection.into_iter().map(String::from).collect(),
            rustflags,
            rustc_arguments,
        };
        build.run()
    }

    /// It must precede the timed build, whose object files a relink reads.
    fn compile_own_benches(
        &mut self,
        target: Target,
        output_directory: &Path,
    ) -> Result<Vec<(usize, Option<PathBuf>)>> {
        let Overlay { workspace, original, .. } = self.overlay;
        let mut executables = Vec::new();
        for (index, bench) in workspace.benches.iter().enumerate() {
            let read_original =
                |file: &Path| fs::read(original.join(self.overlay.get_relative_path(file))).ok();
            let is_changed =
                bench.files.iter().any(|file| read_original(file) != fs::read(file).ok());
            if !is_changed || read_original(bench.target.src_path.as_ref()).is_none() {
                continue;
            }
            // The old source may name dev-dependencies that today's does not.
            (self.overlay.keeps_own_benches, self.overlay.prunes_dev_dependencies) = (true, false);
            self.update_mirror()?;
            let triple = self.toolchain.query_compiler()?.host;
            let binary =
                self.compile(bench, target, &triple, self.get_rustflags(target, &triple)?)?.binary;
            let copy =
                output_directory.join(format!("revision-{index}{}", env::consts::EXE_SUFFIX));
            executables
                .push((index, binary.map(|path| fs::copy(path, &copy).map(|_| copy)).transpose()?));
        }
        (self.overlay.keeps_own_benches, self.overlay.prunes_dev_dependencies) = (false, true);
        Ok(executables)
    }
}

impl Workspace {
    /// Returns the workspace root, or with a `revision` the repository root.
    fn get_mirrored_directory(&self, revision: Option<&Revision>) -> Result<&Path> {
        let Some(revision) = revision else { return Ok(self.get_root()) };
        let is_root =
            |path: &&Path| fs::canonicalize(path).is_ok_and(|canonical| canonical == revision.root);
        self.get_root().ancestors().find(is_root).context("the workspace is outside the repository")
    }

    fn acquire_lock(&self, is_interrupted: fn() -> bool) -> Result<BuildLock> {
        let target_directory = self.metadata.target_directory.as_std_path();
        // Several checkouts may share one target directory.
        let name = match target_directory.starts_with(self.get_root()) {
            true => "bench".to_owned(),
            false => {
                format!("bench.{}", Digest::of(self.get_root().as_os_str().as_encoded_bytes()))
            }
        };
        BuildLock::acquire(target_directory, &name, is_interrupted)
    }

    /// The first of `targets` is native. `log_step` is called before each build.
    pub fn compile(
        &self,
        targets: &[Target],
        revision: Option<&Revision>,
        is_interrupted: fn() -> bool,
        log_step: &dyn Fn(&Bench, &Build, Target),
    ) -> Result<BuiltBenches> {
        let lock = Arc::new(self.acquire_lock(is_interrupted)?);
        let (cache, working_tree) = (&*lock.directory, self.get_mirrored_directory(revision)?);
        let (export, lock_file) =
            (cache.join("revision"), self.toolchain.find_lock_file(self.get_root()));
        let create_side = |build, original, name, toolchain, side_lock_file| Side {
            build,
            overlay: Overlay {
                workspace: self,
                working_tree,
                original,
                cache,
                lock_files: [side_lock_file, lock_file.clone()],
                prunes_dev_dependencies: true,
                keeps_own_benches: false,
            },
            directory: cache.join::<&str>(name),
            toolchain,
        };
        let build = if revision.is_some() { Build::Pr } else { Build::Only };
        let mut sides = vec![create_side(
            build,
            working_tree,
            "today",
            self.toolchain.clone(),
            lock_file.clone(),
        )];
        let mut removed_benches = Vec::new();
        if let Some(revision) = revision {
            revision.export(&export)?;
            let root = export.join(sides[0].overlay.get_relative_path(self.get_root()));
            let toolchain = revision.get_toolchain(&export, &self.toolchain)?;
            removed_benches = self.list_removed_benches(&toolchain, &root);
            let side_lock_file = toolchain.find_lock_file(&root);
            sides.push(create_side(Build::Main, &export, "against", toolchain, side_lock_file));
        }

        let mut artifacts = Artifacts::new(Some(Arc::clone(&lock)))?;
        let revision_executables = match sides.get_mut(1) {
            Some(side) => side.compile_own_benches(targets[0], artifacts.get_directory())?,
            None => Vec::new(),
        };
        let (mut bench_indices, mut failed_builds, mut sources) =
            (Vec::new(), Vec::<FailedBuild>::new(), BTreeSet::new());
        for side in &mut sides {
            let (compiler, mirror) = (side.toolchain.query_compiler()?, side.get_mirror_root());
            side.update_mirror()?;
            for &target in targets {
                let triple = if target.is_wasm() { WASI } else { &compiler.host };
                let rustflags = side.get_rustflags(target, triple)?;
                for (index, bench) in self.benches.iter().enumerate() {
                    let failed_natively = |failed: &FailedBuild| {
                        failed.bench_index == index && failed.target == targets[0]
                    };
                    if failed_builds.iter().any(failed_natively) {
                        continue;
                    }
                    ensure!(!is_interrupted(), "the build was interrupted");
                    log_step(bench, &side.build, target);
                    let mut output = side.compile(bench, target, triple, rustflags.clone())?;
                    // A benchmark may use a dev-dependency without naming it.
                    if output.binary.is_none()
                        && target == targets[0]
                        && std::mem::take(&mut side.overlay.prunes_dev_dependencies)
                    {
                        side.update_mirror()?;
                        output = side.compile(bench, target, triple, rustflags.clone())?;
                        side.overlay.prunes_dev_dependencies = output.binary.is_none();
                        side.update_mirror()?;
                    }
                    if output.binary.is_none() {
                        failed_builds.push(FailedBuild {
                            bench_index: index,
                            build: side.build.clone(),
                            target,
                            diagnostics: output.rendered,
                        });
                        continue;
                    }
                    let relocate = |path: &PathBuf| match path.strip_prefix(&mirror) {
                        Ok(relative) => Some(relative.to_owned()),
                        Err(_) => (!path.starts_with(cache)).then(|| path.clone()),
                    };
                    sources.extend(output.sources.iter().filter_map(relocate));
                    artifacts.add(&side.build, target, &compiler.name, output)?;
                    bench_indices.push(index);
                }
            }
        }

        sources.extend(self.list_configuration_files(&sides[0].overlay));
        let read_file =
            |side: &Side, file: &PathBuf| fs::read(side.get_mirror_root().join(file)).ok();
        let is_changed = |file: &&PathBuf| {
            sides[1..].iter().any(|side| read_file(side, file) != read_file(&sides[0], file))
        };
        let changed_files: Vec<_> = sources.iter().filter(is_changed).cloned().collect();
        let is_setting = |file: &PathBuf| {
            CARGO_CONFIG_FILES.iter().chain(&TOOLCHAIN_FILES).any(|name| file.ends_with(name))
        };
        let dependencies = self.benches.iter().flat_map(|bench| &bench.package.dependencies);
        let shared_packages: BTreeSet<_> = dependencies
            .filter(|dependency| {
                revision.is_some()
                    && dependency.path.as_ref().is_some_and(|path| !path.starts_with(working_tree))
            })
            .map(|dependency| dependency.name.clone())
            .collect();
        let mut digest = Digest::default();
        for side in &sides {
            for bytes in sources.iter().filter_map(|file| read_file(side, file)) {
                digest.add(&bytes);
            }
        }
        let source_paths = sources.iter().map(|file| working_tree.join(file));
        Ok(BuiltBenches {
            digest,
            sides_differ: !changed_files.is_empty(),
            changed_settings: changed_files.into_iter().filter(is_setting).collect(),
            revision_executables,
            sources: source_paths.chain([lock_file.clone()]).collect(),
            shared_packages: Vec::from_iter(shared_packages),
            artifacts,
            bench_indices,
            failed_builds,
            removed_benches,
        })
    }

    /// The files that affect a build and that no compiler lists, relative to the mirror.
    fn list_configuration_files(&self, overlay: &Overlay) -> Vec<PathBuf> {
        let packages = self.metadata.packages.iter();
        let mut files: Vec<_> =
            packages.map(|package| overlay.get_relative_path(&package.manifest_path)).collect();
        let root = overlay.get_relative_path(self.get_root());
        files.extend(["Cargo.toml", "Cargo.lock"].map(|name| root.join(name)));
        for directory in root.ancestors() {
            let names = CARGO_CONFIG_FILES.iter().chain(&TOOLCHAIN_FILES);
            files.extend(names.map(|name| directory.join(name)));
        }
        files
    }

    /// `root` is the revision's workspace.
    fn list_removed_benches(&self, toolchain: &Toolchain, root: &Path) -> Vec<String> {
        let list_names = |metadata: &cargo_metadata::Metadata| {
            let is_selected =
                |name: &str| self.benches.iter().any(|bench| bench.get_package_name() == name);
            let packages = metadata.packages.iter().filter(|package| is_selected(&package.name));
            let targets = packages.flat_map(|package| &package.targets);
            let benches =
                targets.filter(|target| target.is_bench() && self.options.benches.is_empty());
            benches.map(|target| target.name.clone()).collect::<BTreeSet<_>>()
        };
        let old_metadata = toolchain.query_metadata(Some(&root.join("Cargo.toml")));
        let old_names = old_metadata.map(|metadata| list_names(&metadata)).unwrap_or_default();
        old_names.difference(&list_names(&self.metadata)).cloned().collect()
    }
}
