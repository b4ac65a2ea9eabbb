//! Compiles a snapshot once for each build and target.

use super::{
    CompileError, SourceSnapshot, generate,
    harness::build_harness,
    manifest::{self, PACKAGE},
    snapshot::BuildSource,
};
use crate::{
    Artifacts,
    cargo::{CargoBuild, CargoOutput, Compiler, get_feature_flags},
};
use anyhow::{Result, bail, ensure};
use lanebench_model::{Architecture, Digest, ExperimentInfo, Target};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    thread,
};

pub const WASM: &str = "wasm32-unknown-unknown";

pub struct Compiled {
    pub experiment: ExperimentInfo,
    pub artifacts: Artifacts,
    /// Every file of the user's that was read.
    pub sources: Vec<PathBuf>,
    /// Of what those files hold, and of the user's flags.
    pub digest: Digest,
}

/// The compiler reads the user's files where they are, so that `mod` and `include!` work. This is the
/// error if it may have read other text than the snapshot's.
#[derive(Debug, thiserror::Error)]
#[error("the source changed while it was being compiled")]
pub struct SourceChanged;

/// The flags that define a target, and keep the linker's placement out of the result.
fn get_target_flags(target: Target) -> Vec<String> {
    let mut flags = Vec::new();
    if !target.is_wasm() {
        flags.push("-Cllvm-args=-align-all-functions=6");
    }
    if target.architecture() == Architecture::X64 {
        flags.push("-Cllvm-args=-x86-experimental-pref-innermost-loop-alignment=6");
    }
    if !target.is_wasm() && target.vector_bits() == 0 {
        flags.extend(["-Cno-vectorize-loops", "-Cno-vectorize-slp"]);
    }
    get_feature_flags(target).into_iter().chain(flags.into_iter().map(String::from)).collect()
}

/// Panic messages hold source paths, and a wasm module may be published. These flags cut from each
/// path all that it shares with any of `directories`.
fn get_hiding_flags(directories: &[PathBuf]) -> Vec<String> {
    // rustc uses the last match, and a directory sorts before those inside it.
    let prefixes: BTreeSet<_> = directories.iter().flat_map(|path| path.ancestors()).collect();
    prefixes.iter().map(|prefix| format!("--remap-path-prefix={}=", prefix.display())).collect()
}

/// One call of cargo.
struct Unit<'a> {
    snapshot: &'a SourceSnapshot<'a>,
    source: &'a BuildSource<'a>,
    compiler: &'a Compiler,
    experiment: &'a ExperimentInfo,
    target: Target,
    /// No other native target has more CPU features.
    is_highest: bool,
    alias: Option<&'a str>,
    directory: PathBuf,
}

impl SourceSnapshot<'_> {
    /// Prints rustc's diagnostics. `alias` replaces the file's name in the experiment and in its wasm.
    pub fn compile(&self, targets: &[Target], alias: Option<&str>) -> Result<Compiled> {
        let mut experiment = self.experiment.clone();
        experiment.name = alias.map_or(experiment.name, String::from);
        let mut artifacts = Artifacts::new(self.lock.clone())?;
        let (mut sources, mut digest) = (self.list_manifests_and_files(), Digest::default());
        let highest = targets.iter().copied().filter(|target| !target.is_wasm()).max();
        for source in &self.builds {
            let BuildSource { config, loops, .. } = source;
            let compiler = config.toolchain.query_compiler()?;
            digest.add(format!("{:?}", config.flags).as_bytes());
            // Only the working tree's dependencies are worth keeping for another run.
            let lock =
                self.lock.as_ref().filter(|_| config.manifest == self.get_newest().config.manifest);
            let parent = lock.map_or(artifacts.get_directory(), |lock| &lock.directory).to_owned();
            let create_unit = |target| Unit {
                snapshot: self,
                source,
                compiler: &compiler,
                experiment: &experiment,
                target,
                is_highest: highest == Some(target),
                alias,
                directory: parent.join(format!("{}{target}", config.name.name())),
            };
            // All at once, as a last one by itself would leave the other cores idle.
            let outputs = thread::scope(|scope| {
                let threads: Vec<_> = targets
                    .iter()
                    .map(|&target| scope.spawn(move || create_unit(target).compile()))
                    .collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().expect("it does not panic"))
                    .collect::<Result<Vec<_>>>()
            })?;
            ensure!(source.is_unchanged(), SourceChanged);
            report_errors(source, targets, &outputs)?;
            for (&target, mut output) in targets.iter().zip(outputs) {
                let is_generated = |path: &PathBuf| {
                    path.starts_with(&parent) || path.starts_with(self.directory.path())
                };
                sources.extend(output.sources.drain(..).filter(|path| !is_generated(path)));
                artifacts.add(&config.name, target, &compiler.name, output)?.variants =
                    loops.variants.iter().map(|variant| variant.name().to_owned()).collect();
            }
        }
        // By content alone, as some of the paths are temporary.
        let files: BTreeSet<_> =
            sources.iter().chain(self.inputs.iter().map(|input| &input.path)).collect();
        let mut contents = BTreeSet::new();
        for path in files {
            let Ok(content) = fs::read(path).map(Digest::of) else { continue };
            ensure!(
                *self
                    .file_digests
                    .lock()
                    .expect("no holder panics")
                    .entry(path.clone())
                    .or_insert(content)
                    == content,
                SourceChanged
            );
            contents.insert(content.to_string());
        }
        contents.iter().for_each(|content| digest.add(content.as_bytes()));
        Ok(Compiled { experiment, artifacts, sources, digest })
    }
}

/// If the first error is an unmet bound or a type mismatch in the generated root: its line there.
fn find_unmet_bound(output: &CargoOutput) -> Option<usize> {
    let error = output.errors.first()?;
    ["E0277", "E0308", "E0609"].contains(&&*error.code.as_ref()?.code).then_some(())?;
    Some(error.spans.iter().find(|span| span.is_primary && span.file_name == "lib.rs")?.line_start)
}

/// Most targets have the same diagnostics, so only one's are printed.
fn report_errors(source: &BuildSource, targets: &[Target], outputs: &[CargoOutput]) -> Result<()> {
    let (file, loops) = (&source.config.file, &source.loops);
    let Some((target, failed)) =
        targets.iter().zip(outputs).find(|(_, output)| output.binary.is_none())
    else {
        eprint!("{}", outputs.first().map_or("", |output| &output.rendered));
        return Ok(());
    };
    match find_unmet_bound(failed).and_then(|line| generate::Root::variant_at(loops, line)) {
        Some(variant) if loops.input.is_none() => {
            eprintln!("{}\n", variant.format_input_template());
            bail!(
                "`{}` has an argument that cannot be generated. Add the `input` above to {}, and finish it; or if it is only a helper, remove its `pub`",
                variant.name(),
                file.display()
            )
        }
        Some(variant) => bail!(
            "`{}` does not take what `input` returns. Each variant takes those values in order, by value, `&` or `&mut`",
            variant.name()
        ),
        None => {
            eprint!("{}", failed.rendered);
            bail!(CompileError::new(
                format!("{} does not compile for {target}", file.display()),
                &failed.errors,
                file
            ))
        }
    }
}

impl Unit<'_> {
    fn compile(&self) -> Result<CargoOutput> {
        let output = self.run_cargo(!self.source.loops.has_allocator)?;
        // A dependency may have a global allocator of its own, and there can be only one.
        let may_conflict = output.binary.is_none()
            && find_unmet_bound(&output).is_none()
            && self.source.user_crate.is_some();
        if may_conflict { self.run_cargo(false) } else { Ok(output) }
    }

    fn run_cargo(&self, counts_allocations: bool) -> Result<CargoOutput> {
        let (
            &Self { snapshot, compiler, target, .. },
            BuildSource { config, loops, user_crate, .. },
        ) = (self, self.source);
        let (file, package) = (std::path::absolute(&config.file)?, self.directory.join("package"));
        let root = generate::Root {
            file: &file,
            loops,
            experiment: self.experiment,
            inputs: &snapshot.inputs,
            target,
            is_highest: self.is_highest,
            counts_allocations,
            build: &config.name,
            compiler: &compiler.name,
        };
        fs::create_dir_all(&package)?;
        fs::write(package.join("lib.rs"), root.text())?;
        fs::write(
            package.join("Cargo.toml"),
            manifest::generate_manifest(user_crate.as_ref(), &config.edition),
        )?;
        let lock_file =
            user_crate.as_ref().and_then(|user_crate| fs::read(&user_crate.lock_file).ok());
        fs::write(package.join("Cargo.lock"), lock_file.unwrap_or_default())?;

        let triple = if target.is_wasm() { WASM } else { &compiler.host };
        let mut directories =
            if target.is_wasm() { config.toolchain.list_source_directories()? } else { Vec::new() };
        let harness_flags =
            [get_target_flags(target), get_hiding_flags(&directories), config.flags.clone()]
                .concat();
        let harness = build_harness(
            (&config.toolchain, compiler),
            triple,
            &harness_flags,
            &snapshot.cache_directory,
        )?;
        let mut rustc_arguments = vec![format!("--extern=lanebench_guest={}", harness.display())];
        let remap = |from: &Path, to: &Path| {
            format!("--remap-path-prefix={}={}", from.display(), to.display())
        };
        let path_flags = if target.is_wasm() {
            // The page takes only modules whose memory has a limit.
            rustc_arguments.push("-Clink-arg=--max-memory=1073741824".to_owned());
            directories.extend([self.directory.clone(), file.with_file_name("")]);
            directories.extend(user_crate.as_ref().map(|user_crate| user_crate.workspace.clone()));
            let alias_flag = self.alias.map(|alias| remap(&file, alias.as_ref()));
            get_hiding_flags(&directories).into_iter().chain(alias_flag).collect()
        } else {
            // The path of the user's file is relative, and debug information resolves it from here.
            rustc_arguments.push(remap(&package, ".".as_ref()));
            rustc_arguments
                .extend((target.vector_bits() > 0).then(|| "-Cremark=loop-vectorize".to_owned()));
            // A native module stays here, so its errors and panics name the file as the user did.
            vec![remap(&file.with_file_name(""), config.file.parent().unwrap_or(Path::new("")))]
        };
        let build = CargoBuild {
            toolchain: &config.toolchain,
            workspace: &package,
            target_directory: &self.directory,
            triple,
            name: PACKAGE,
            selection: vec!["--lib".to_owned()],
            // Configured flags could add to a target's features.
            rustflags: Some([get_target_flags(target), path_flags, config.flags.clone()].concat()),
            rustc_arguments,
        };
        build.run()
    }
}
