//! The Rust that a question is about.

use super::listing::rust;
use crate::widgets::{group, paragraph, use_asset};
use lanebench_model::Architecture;
use lanebench_site::catalogue::{Experiment, Lesson, Sources};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub lesson: Lesson,
    pub experiment: Experiment,
}

#[function_component]
pub fn Loops(Props { lesson, experiment }: &Props) -> Html {
    let sources = match use_asset::<Sources>(lesson.source_path()) {
        Some(Ok(sources)) => sources,
        Some(Err(problem)) => return paragraph("warning", &problem.to_string()),
        None => return group("loops", []),
    };
    let Some((finding, variants)) = lesson.findings.first().zip(lesson.contrast()) else {
        return group(
            "loops",
            sources.files.first().map(|file| group("loop", [rust(&file.text, |_| "")])),
        );
    };
    let architecture = if experiment.in_browser { Architecture::Wasm } else { Architecture::X64 };
    let texts = variants.map(|variant| {
        sources.get_variant_text(&experiment.name, variant, architecture).unwrap_or_default()
    });
    let pane = |(side, name): (usize, &str)| {
        let (variant, text) = (variants[side], differing(texts[side], texts[1 - side]));
        // A function's own comment says how it does, which is what the reader is to predict.
        let lines: Vec<_> = text.lines().filter(|it| !it.trim_start().starts_with("///")).collect();
        let caption =
            if name.is_empty() { format!("`{variant}`") } else { format!("`{variant}`: {name}") };
        group("loop", [paragraph("faint small", &caption), rust(lines.join("\n").trim(), |_| "")])
    };
    let is_one = variants[0] == variants[1];
    let names = if is_one || lesson.loops.is_some() {
        ["", ""]
    } else {
        [&*finding.slow.1, &finding.fast.1]
    };
    group("loops", names.into_iter().enumerate().skip(is_one.into()).map(pane))
}

/// The functions of `own` that `other` lacks, or all of them if there are none.
fn differing(own: &str, other: &str) -> String {
    let rest: String =
        own.split_inclusive("\n}\n").filter(|it| !other.contains(it.trim())).collect();
    if rest.is_empty() { own.to_owned() } else { rest }
}
