//! The experiments, their lessons and their source.

use crate::{
    files::{files_in, workspace, write_json},
    sources,
};
use anyhow::{Context, Result, ensure};
use lanebench_model::{Architecture, Description};
use lanebench_site::catalogue::{Catalogue, Example, Experiment, Lesson};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub fn add_lessons(
    catalogue: &mut Catalogue,
    native: &Description,
    wasm: &[Description],
) -> Result<()> {
    let bodies = lanebench_kernels::bodies();
    for (index, info) in native.experiments.iter().enumerate().filter(|(_, info)| !info.hidden) {
        let folder = bodies
            .iter()
            .find(|it| it.experiment == info.name)
            .context("it has no variant")?
            .folder;
        let id = folder.replace('_', "-");
        if catalogue.lesson(&id).is_none() {
            let mut lesson = read_lesson(folder, &id, &info.name)
                .with_context(|| format!("in experiments/{folder}/lesson.toml"))?;
            for finding in &mut lesson.findings {
                finding.size = finding.size.or(info.default_sizes.last().copied());
            }
            catalogue.lessons.push(lesson);
        }
        let lesson = catalogue.lesson(&id).context("it has no lesson")?;
        let named = lesson.findings.iter().flat_map(|finding| [&finding.slow.0, &finding.fast.0]);
        let steps = lesson.steps.iter().map(|step| &step.variant);
        for variant in named.chain(steps).chain(lesson.loops.iter().flatten()) {
            ensure!(
                variant.is_empty() || info.variants.contains(variant),
                "the lesson of {} names no variant {variant:?}",
                info.name
            );
        }
        let in_wasm = || wasm.iter().map(|description| &description.experiments[index]);
        catalogue.experiments.push(Experiment {
            name: info.name.clone(),
            summary: info.summary.clone(),
            lesson: id,
            default_sizes: info.default_sizes.clone(),
            sizes: info.sizes,
            variants: info.variants.clone(),
            in_browser: in_wasm().any(|info| !info.cases.is_empty()),
            absent: in_wasm().flat_map(|info| info.absent.clone()).collect(),
        });
    }
    Ok(())
}

/// Also writes the source that goes with it.
fn read_lesson(folder: &str, id: &str, experiment: &str) -> Result<Lesson> {
    let path = workspace().join(format!("crates/kernels/src/experiments/{folder}/lesson.toml"));
    let lesson = Lesson { id: id.to_owned(), ..toml::from_str(&fs::read_to_string(path)?)? };
    ensure!(!lesson.findings.is_empty(), "a lesson needs a finding");
    let sources = sources::of(folder, &lesson.also_read)?;
    let [first, second] = lesson
        .contrast()
        .unwrap_or_default()
        .map(|variant| sources.get_variant_text(experiment, variant, Architecture::X64));
    ensure!(
        first.is_some() && (first != second || lesson.findings[0].fast_size.is_some()),
        "its question needs two loops whose source differs"
    );
    write_json(&lesson.source_path(), &sources)?;
    Ok(lesson)
}

/// Wasm text starts with a comment of `experiment: title`. Each lesson has a file of Rust.
pub fn examples(catalogue: &Catalogue) -> Result<Vec<Example>> {
    let read = |path: &Path| {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::Ok(text.replace('\r', ""))
    };
    let wasm = |path: &PathBuf| {
        let text = read(path)?;
        let title = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix(";; "))
            .unwrap_or_default()
            .to_owned();
        let experiment =
            title.split_once(": ").with_context(|| format!("{} has no heading", path.display()))?.0;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Example { name, experiment: Some(experiment.to_owned()), title, text })
    };
    let rust = |Lesson { id, title, .. }: &Lesson| {
        let text = read(&workspace().join(format!("www/loops/{id}.rs")))?;
        Ok(Example { name: id.clone(), title: format!("Rust: {title}"), experiment: None, text })
    };
    catalogue.lessons.iter().map(rust).chain(files_in("www/examples")?.iter().map(wasm)).collect()
}
