//! Reads a user's files and inputs once, and describes them as an experiment.

use super::{
    CompileError, data,
    generate::OwnInput,
    manifest::UserCrate,
    signature::{self, Loops, Parameter},
};
use crate::{Toolchain, artifacts::create_temporary_directory, cargo::BuildLock};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::diagnostic::Diagnostic;
use lanebench_model::{
    Build, DataSource, Digest, Element, ExperimentInfo, InputDistribution, Reference, Size,
    SizeRange,
};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};
use tempfile::TempDir;

/// The first leaves a remainder at every vector width. At the second, the loop dominates the time.
const DEFAULT_SIZES: [Size; 2] = [Size::Count(127), Size::Count(10_000)];

/// The configuration of one build: Main, PR, or the only one.
#[derive(Clone)]
pub struct BuildConfig {
    pub name: Build,
    pub file: PathBuf,
    pub toolchain: Toolchain,
    pub edition: String,
    pub flags: Vec<String>,
    /// The manifest of the crate that the file may call.
    pub manifest: Option<PathBuf>,
}

pub struct Project {
    /// At least one. The last is the working tree's.
    pub builds: Vec<BuildConfig>,
    pub inputs: Vec<data::InputFile>,
    pub data: Option<InputDistribution>,
    /// Holds the compiled harness between runs.
    pub cache_directory: Option<PathBuf>,
}

/// What one build compiles.
pub struct BuildSource<'a> {
    pub(super) config: &'a BuildConfig,
    pub text: String,
    pub(super) loops: Loops,
    pub(super) user_crate: Option<UserCrate>,
}

/// The one copy of the user's code and data that builds, lessons, links and exports all use.
pub struct SourceSnapshot<'a> {
    pub(super) builds: Vec<BuildSource<'a>>,
    pub(super) inputs: Vec<OwnInput>,
    input_files: &'a [data::InputFile],
    pub(super) directory: TempDir,
    pub(super) cache_directory: PathBuf,
    pub(super) lock: Option<Arc<BuildLock>>,
    /// Each file's digest at the first compilation. Later compilations must match it.
    pub(super) file_digests: Mutex<HashMap<PathBuf, Digest>>,
    pub experiment: ExperimentInfo,
    /// For each input, a sentence that describes what was read.
    pub input_summaries: Vec<String>,
}

impl BuildConfig {
    pub fn new(name: Build, file: PathBuf, toolchain: Toolchain, flags: &str) -> Self {
        // Cargo passes `--edition` itself, and rustc rejects a duplicate.
        let flags = flags.replace("--edition ", "--edition=");
        let (editions, flags): (Vec<_>, Vec<_>) =
            flags.split_whitespace().partition(|flag| flag.starts_with("--edition="));
        let edition = editions.last().and_then(|flag| flag.split('=').nth(1)).unwrap_or("2024");
        let flags = flags.into_iter().map(String::from).collect();
        Self { name, file, toolchain, edition: edition.to_owned(), flags, manifest: None }
    }

    fn read_source(&self, temporary_directory: &Path) -> Result<BuildSource<'_>> {
        let file = self.file.display();
        let bytes = fs::read(&self.file).with_context(|| format!("cannot read {file}"))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let loops = match syn::parse_file(&text) {
            Ok(parsed) => signature::parse_loops(&parsed).with_context(|| file.to_string())?,
            Err(error) => {
                let diagnostics = self.check_syntax(temporary_directory)?;
                for text in diagnostics.iter().flat_map(|diagnostic| &diagnostic.rendered) {
                    eprint!("{text}");
                }
                let summary = format!("{file} is not valid Rust: {error}");
                bail!(CompileError::new(summary, &diagnostics, &self.file))
            }
        };
        let read_crate = |manifest: &PathBuf| {
            UserCrate::read(manifest, &self.toolchain)
                .with_context(|| format!("cannot use {}", manifest.display()))
        };
        let user_crate = self.manifest.as_ref().map(read_crate).transpose()?;
        Ok(BuildSource { config: self, text, loops, user_crate })
    }

    /// rustc explains a syntax error better than `syn` does.
    fn check_syntax(&self, temporary_directory: &Path) -> Result<Vec<Diagnostic>> {
        let mut rustc = self.toolchain.create_command("rustc");
        rustc.args([
            "--crate-type=lib",
            "--crate-name=loops",
            "--emit=metadata",
            "--error-format=json",
        ]);
        rustc
            .args(["--edition", &self.edition, "--out-dir"])
            .args([temporary_directory, &self.file]);
        let stderr = rustc.current_dir(".").output().context("cannot start rustc")?.stderr;
        Ok(serde_json::Deserializer::from_slice(&stderr)
            .into_iter()
            .map_while(Result::ok)
            .collect())
    }
}

impl BuildSource<'_> {
    pub(super) fn is_unchanged(&self) -> bool {
        fs::read(&self.config.file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes) == self.text)
    }
}

impl Project {
    /// Waits for any other run that builds in the same crate's target directory.
    pub fn take_snapshot(&self, is_interrupted: fn() -> bool) -> Result<SourceSnapshot<'_>> {
        let directory = create_temporary_directory()?;
        let builds = self.builds.iter().map(|config| config.read_source(directory.path()));
        let builds = builds.collect::<Result<Vec<_>>>()?;
        let loops: Vec<_> = builds.iter().map(|build| &build.loops).collect();
        let is_supplied = loops[0].input.is_some();
        ensure!(
            loops.iter().all(|loops| loops.input.is_some() == is_supplied),
            "both files need a `pub fn input`, or neither"
        );
        let source = match (is_supplied, self.inputs.is_empty(), self.data) {
            (true, true, None) => DataSource::Supplied,
            (false, false, None) => DataSource::Files,
            (false, true, requested) => DataSource::Generated(requested),
            _ => {
                bail!("the arguments can come from only one of `pub fn input`, --input and --data")
            }
        };
        let first = &loops[0].variants[0];
        let input_parameters = first.list_input_parameters(self.inputs.len());
        ensure!(
            [0, input_parameters.len()].contains(&self.inputs.len()),
            "`{}` needs --input once for each text or slice of numbers that it reads, of which it has {}",
            first.name(),
            input_parameters.len()
        );
        let (mut inputs, mut lengths, mut input_summaries) = (Vec::new(), Vec::new(), Vec::new());
        for (input_file, (sequence, may_be_changed)) in self.inputs.iter().zip(input_parameters) {
            let values = input_file.read(sequence)?;
            let path = directory.path().join(format!("input-{}", inputs.len()));
            fs::write(&path, values.bytes)?;
            inputs.push(OwnInput { path, element: sequence.to_string(), may_be_changed });
            lengths.push(values.count);
            input_summaries.push(values.summary);
        }
        ensure!(
            lengths.iter().all(|length| *length == lengths[0]),
            "the inputs must be as long as each other, and hold {lengths:?} values"
        );
        let name = self.builds[0].file.with_extension("rs");
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let limits = SizeRange::Count {
            min: 1,
            max: lengths.first().copied().unwrap_or(data::MAX_ELEMENTS),
        };
        let mut experiment = ExperimentInfo {
            reference: Reference::FirstCase,
            data: Some(source),
            ..ExperimentInfo::new(&name, limits, Element::Integer)
        };
        let variants = || loops.iter().flat_map(|loops| &loops.variants);
        let is_scalar = !is_supplied
            && variants().flat_map(|variant| &variant.parameters).all(Parameter::is_scalar);
        experiment.default_sizes = match lengths.first() {
            Some(&length) => vec![Size::Count(length)],
            None if is_scalar => vec![Size::Count(1)],
            None => DEFAULT_SIZES.to_vec(),
        };
        for name in variants().map(|variant| variant.name().to_owned()) {
            if !experiment.variants.contains(&name) {
                experiment.variants.push(name);
            }
        }
        let lock = builds.last().and_then(|build| build.user_crate.as_ref()).map(|user_crate| {
            BuildLock::acquire(&user_crate.target_directory, "try", is_interrupted).map(Arc::new)
        });
        let is_writable = |path: &PathBuf| {
            fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)).is_ok()
        };
        let cache_directory = self.cache_directory.clone().filter(is_writable);
        Ok(SourceSnapshot {
            cache_directory: cache_directory.unwrap_or(directory.path().to_owned()),
            lock: lock.transpose()?,
            file_digests: Mutex::default(),
            input_files: &self.inputs,
            builds,
            inputs,
            directory,
            experiment,
            input_summaries,
        })
    }
}

impl SourceSnapshot<'_> {
    /// Returns the working tree's build.
    pub fn get_newest(&self) -> &BuildSource<'_> {
        self.builds.last().expect("a project has a build")
    }

    /// The files that are read and that no compiler lists.
    pub(super) fn list_manifests_and_files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.input_files.iter().map(|input| input.path.clone()).collect();
        for BuildSource { config, user_crate, .. } in &self.builds {
            files.push(config.file.clone());
            if let Some(UserCrate { manifest, workspace, lock_file, .. }) = user_crate {
                files.extend([manifest.clone(), workspace.join("Cargo.toml"), lock_file.clone()]);
            }
        }
        files
    }
}
