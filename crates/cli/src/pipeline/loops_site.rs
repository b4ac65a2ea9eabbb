//! A file of loops as a lesson.

use super::listings::UserListings;
use crate::site::{Site, UserSite};
use anyhow::Result;
use lanebench_build::loops::{Compiled, source::parse_definitions};
use lanebench_model::{Architecture, Run};
use lanebench_site::catalogue::{ModuleFile, Source, Sources, VariantSource};

/// `text` is the file's. `run` is shown beside each visitor's own results.
pub fn create_site(
    text: &str,
    compiled: &Compiled,
    listings: &UserListings,
    run: Option<&Run>,
) -> Result<Site> {
    let (info, text) = (&compiled.experiment, text.replace('\r', ""));
    let mut site = parse_lesson(&info.name, &text);
    site.code_digest = compiled.digest;
    site.sources = parse_sources(&info.name, text)?;
    for (index, artifact) in
        compiled.artifacts.iter().enumerate().filter(|(_, artifact)| artifact.target.is_wasm())
    {
        let summaries = listings
            .iter_largest()
            .filter(|entry| entry.artifact_index == index)
            .map(|entry| entry.listing.summary());
        let name = [artifact.build.name(), artifact.target.name()].join("-");
        let file = ModuleFile {
            path: format!("modules/{}.wasm", name.trim_start_matches('-')),
            target: artifact.target,
            experiments: vec![(info.name.clone(), summaries.collect())],
            benchmarks: None,
        };
        site.add_module(index, file, artifact.read_stripped()?);
    }
    site.add_experiment(info, &listings.get_newest(&info.name))?;
    site.into_site(run)
}

pub fn parse_sources(name: &str, text: String) -> Result<Sources> {
    let mut variants = Vec::new();
    for function in
        parse_definitions(&text)?.into_iter().filter(|function| function.module.is_none())
    {
        variants.extend([Architecture::Wasm, Architecture::X64, Architecture::Arm64].map(
            |architecture| {
                let (variant, text) = (function.name.clone(), function.text.clone());
                VariantSource { experiment: name.to_owned(), variant, architecture, text }
            },
        ));
    }
    Ok(Sources { files: vec![Source { name: name.to_owned(), text }], variants })
}

/// The file's `//!` comment is the lesson: a paragraph of question, and then the explanation.
fn parse_lesson(name: &str, text: &str) -> UserSite {
    let comment: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("//!")).map(str::trim).collect();
    let mut paragraphs = comment
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join(" "));
    UserSite {
        title: name.to_owned(),
        question: paragraphs.next().unwrap_or_else(|| {
            "Which of these functions is the fastest on your device?".to_owned()
        }),
        explanation: paragraphs.collect::<Vec<_>>().join("\n\n"),
        ..UserSite::default()
    }
}
