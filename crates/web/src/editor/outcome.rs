//! The results of the code on show, and of no other.

use super::rust::Built;
use crate::{
    app::App,
    assembler::VARIANT,
    lesson::{Glossary, Panes, SLIDE_CHART_WIDTH},
    results,
    state::Set,
    widgets::{folded, group, paragraph, section},
};
use lanebench_model::link::CodeBundle;
use lanebench_report::{Analysis, Verdict, units};
use yew::prelude::*;

/// `is_race` says that it was timed against the built-in variants.
pub fn outcome(
    app: &App,
    sets: &[&Set],
    is_race: bool,
    code: Option<(&Built, &Glossary)>,
) -> Option<Html> {
    let max_width = if app.is_presenting() { SLIDE_CHART_WIDTH } else { f64::INFINITY };
    let app = &App { chart_width: app.chart_width.min(max_width), ..app.clone() };
    let experiment = &sets.first()?.run.groups().next()?.experiment;
    let view = app.analyse_for_chart(sets, experiment);
    let is_final = is_race && sets[0].origin.is_own() && !sets[0].run.partial;
    let standing =
        view.analyses.first().filter(|_| is_final).and_then(standing).unwrap_or_default();
    let results = section("Results", [standing, results::panel(app, &view, sets, None)]);
    let code = code.map(|(Built { variants, sources, listings, .. }, glossary)| {
        let panes = Panes {
            app,
            experiment: CodeBundle::NAME,
            variants,
            contrast: None,
            listings,
            sources,
            glossary,
            sets,
            view: Some(&view),
        };
        folded(app, &["source"], "The machine code", || panes.view())
    });
    Some(group("", [results, code.unwrap_or_default()]))
}

/// How the editor's function did against the best built-in one. With a time, it was right.
fn standing(analysis: &Analysis) -> Option<Html> {
    let own = analysis.fastest(|case| case.variant == VARIANT)?;
    let best = analysis.fastest(|case| case.variant != VARIANT)?;
    let (relative, rival) = (analysis.relate(own, best)?, analysis.rows[best].case);
    let result = match relative.verdict {
        Verdict::Faster | Verdict::Slower => format!("{} than", units::difference(relative.ratio)),
        Verdict::Same => "as fast as".to_owned(),
        _ => "too close to call against".to_owned(),
    };
    Some(paragraph(
        "lead",
        &format!("Your answer is right, and {result} the best built-in variant, `{rival}`."),
    ))
}
