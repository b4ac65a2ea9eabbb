//! The binaries that a build produces. Each is a copy, so no later build changes it.

use crate::cargo::{BuildLock, CargoOutput, LinkCommand};
use anyhow::{Context, Result};
use lanebench_model::{Build, Target};
use rayon::prelude::*;
use std::{
    env, fs,
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
};
use tempfile::TempDir;

pub struct Artifact {
    pub build: Build,
    pub target: Target,
    pub path: PathBuf,
    pub compiler: String,
    /// For a file of loops, in the order of its cases.
    pub variants: Vec<String>,
    pub remarks: Vec<lanebench_explain::Remark>,
    link_command: Option<LinkCommand>,
}

impl Artifact {
    /// Returns a wasm module in the stripped form that is served to a browser.
    pub fn read_stripped(&self) -> Result<Vec<u8>> {
        Ok(lanebench_explain::wasm::stripped(&fs::read(&self.path)?))
    }
}

pub struct Artifacts {
    files: Vec<Artifact>,
    directory: TempDir,
    /// Random, so that layouts differ between runs.
    seed: u32,
    _lock: Option<Arc<BuildLock>>,
}

impl Deref for Artifacts {
    type Target = [Artifact];

    fn deref(&self) -> &[Artifact] {
        &self.files
    }
}

pub fn create_temporary_directory() -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("lanebench-")
        .tempdir()
        .context("cannot create a temporary directory")
}

impl Artifacts {
    pub(crate) fn new(lock: Option<Arc<BuildLock>>) -> Result<Self> {
        let directory = create_temporary_directory()?;
        Ok(Self { files: Vec::new(), directory, seed: fastrand::u32(..), _lock: lock })
    }

    pub(crate) fn get_directory(&self) -> &Path {
        self.directory.path()
    }

    /// Copies the binary of a build that succeeded.
    pub(crate) fn add(
        &mut self,
        build: &Build,
        target: Target,
        compiler: &str,
        output: CargoOutput,
    ) -> Result<&mut Artifact> {
        let path =
            self.get_directory().join(format!("{}{}", self.files.len(), env::consts::EXE_SUFFIX));
        fs::copy(output.binary.context("cargo reported no binary")?, &path)?;
        Ok(self.files.push_mut(Artifact {
            build: build.clone(),
            target,
            path,
            compiler: compiler.to_owned(),
            variants: Vec::new(),
            remarks: output.remarks,
            link_command: output.link_command,
        }))
    }

    pub fn iter_native(&self) -> impl Iterator<Item = &Artifact> {
        self.iter().filter(|artifact| !artifact.target.is_wasm())
    }

    /// Returns the native artifacts relinked in layout number `layout`, or with `None` as rustc
    /// linked them. Fails if the linker cannot vary the layout.
    pub fn link_layout(&self, layout: Option<usize>) -> Result<Vec<PathBuf>> {
        let link = |(index, artifact): (usize, &Artifact)| {
            let Some(layout) = layout else { return Ok(artifact.path.clone()) };
            let path = self.get_directory().join(format!("{index}-layout-{layout}"));
            let seed = self.seed.wrapping_add((layout * self.len() + index) as u32);
            let command =
                artifact.link_command.as_ref().context("the linker's command is not known")?;
            if path.exists() { Ok(path) } else { command.relink(path, seed, layout == 0) }
        };
        self.iter_native().enumerate().collect::<Vec<_>>().into_par_iter().map(link).collect()
    }
}
