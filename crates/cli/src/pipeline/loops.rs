//! Prepares a compiled file of loops for measuring, or for a link.

use super::measurement::UserCode;
use crate::{
    runtimes::{
        Workload,
        native::{self, Libraries, LibraryKind},
    },
    site::Site,
};
use anyhow::Result;
use lanebench_build::{
    Artifact,
    loops::{Compiled, SourceSnapshot},
};
use lanebench_explain::Callees;
use lanebench_model::{Build, CaseInfo, Target, link::CodeBundle};
use std::path::PathBuf;

pub struct NativeBuilds {
    pub cases: Vec<CaseInfo>,
    /// One build's own loops are aligned alike. What they call lies wherever the linker put it.
    pub needs_layouts: bool,
    pub is_relinked: bool,
}

impl NativeBuilds {
    pub fn inspect(Compiled { artifacts, .. }: &Compiled) -> Result<Self> {
        let (cases, listings): (Vec<_>, Vec<_>) =
            native::inspect_libraries(artifacts)?.into_iter().unzip();
        let needs_layouts = cases.iter().any(|case| case.build != Build::Only)
            || listings.iter().any(|listing| listing.kernel().callees != Callees::default());
        Ok(Self {
            cases,
            needs_layouts,
            is_relinked: needs_layouts && artifacts.link_layout(Some(0)).is_ok(),
        })
    }

    pub fn to_user_code<'a>(
        &self,
        Compiled { artifacts, digest, .. }: &'a Compiled,
        site: Site,
    ) -> UserCode<'a> {
        let kinds = artifacts
            .iter_native()
            .map(|artifact| LibraryKind::Loops(artifact.remarks.clone()))
            .collect();
        let libraries = Some(Libraries { artifacts, kinds, is_relinked: self.is_relinked });
        UserCode { artifacts, digest: *digest, workload: Workload { site, libraries } }
    }
}

pub fn get_harness_cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("lanebench/harness"))
}

/// Compiles both wasm builds of a snapshot's one file, without its name or directory.
pub fn compile_bundle(
    snapshot: &SourceSnapshot,
    unchecked: bool,
) -> Result<(CodeBundle, Compiled)> {
    let compiled =
        snapshot.compile(&[Target::Wasm, Target::WasmSimd128], Some(CodeBundle::NAME))?;
    let modules = compiled.artifacts.iter().map(Artifact::read_stripped).collect::<Result<_>>()?;
    Ok((
        CodeBundle { source: snapshot.get_newest().text.replace('\r', ""), unchecked, modules },
        compiled,
    ))
}
