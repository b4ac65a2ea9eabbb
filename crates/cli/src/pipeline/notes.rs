//! The notes that `try` and `bench` both print after their tables.

use anyhow::Result;
use lanebench_build::Artifact;
use lanebench_explain::wasm::holds_simd128;
use lanebench_model::{Build, Run, Runtime, Target};
use lanebench_report::{View, document::Part, tables};
use std::fs;

/// States whether the intervals cover the placement of code.
pub fn describe_layouts(run: &Run, is_relinked: bool) -> Vec<Part> {
    let native_groups = run
        .runtimes
        .iter()
        .filter(|runtime| !runtime.is_browser())
        .flat_map(|runtime| &runtime.groups);
    let replicate_counts =
        native_groups.map(|group| group.blocks.chunk_by(|a, b| a.replicate == b.replicate).count());
    let native = replicate_counts.filter(|&count| count > 0).min().map(|count| match is_relinked {
        true => format!("Natively, each case was timed in {count} or more layouts of its code."),
        false => "This linker cannot vary the layout of the code, so placement alone may set cases apart. LLD 20 on Linux can.".to_owned(),
    });
    let browser = "A browser's engine picks one layout of the code, so there placement alone may set cases apart.";
    let browser = run.runtimes.iter().any(Runtime::is_browser).then(|| browser.to_owned());
    vec![Part::Notes(native.into_iter().chain(browser).collect())]
}

/// Whether it was built as plain `wasm` and holds simd128 instructions.
pub fn is_mislabelled(artifact: &Artifact) -> bool {
    artifact.target == Target::Wasm
        && fs::read(&artifact.path).is_ok_and(|bytes| holds_simd128(&bytes))
}

pub fn describe_mislabelled(name: &str) -> String {
    format!(
        "Built as plain wasm, {name} still holds simd128 instructions, as some of its code turns them on itself. So it needs simd128 either way, and there is no build without it to compare."
    )
}

pub fn advise_on_simd128(view: &View, artifacts: &[Artifact]) -> Result<Vec<Part>> {
    let sum_bytes = |target| {
        let newest = artifacts
            .iter()
            .filter(|artifact| artifact.target == target && artifact.build != Build::Main);
        newest.map(|artifact| Ok(artifact.read_stripped()?.len() as u64)).sum::<Result<u64>>()
    };
    Ok(tables::worth_shipping(view, sum_bytes(Target::Wasm)?, sum_bytes(Target::WasmSimd128)?))
}
