//! Two runs, or many, over time.

use crate::{
    app::App,
    state::Set,
    widgets::{CopyButton, figure, group, heading, paragraph, parts, select},
};
use lanebench_model::Run;
use lanebench_report::{
    chart,
    compare::{Comparison, DEFAULT_THRESHOLD},
    document::{Document, Part},
    history::Entries,
};
use yew::prelude::*;

/// Charts in a history. Its table has every case.
const MOST_CHARTS: usize = 12;

pub fn compare(app: &App, own: &[&Set]) -> Html {
    let [.., _, newest] = own[..] else {
        return paragraph(
            "faint",
            "This needs two result sets. Open two run files, or show an earlier run below.",
        );
    };
    let chosen = |setting| {
        app.route.get(setting).and_then(|id| own.iter().find(|set| set.id == id)).copied()
    };
    let new = chosen("new").unwrap_or(newest);
    let others = || own.iter().rev().filter(|set| set.id != new.id).copied();
    let old = chosen("old")
        .or(others().find(|set| set.origin == new.origin))
        .or(others().next())
        .unwrap_or(new);
    let describe = |set: &Set| format!("{} {}", set.for_view().shown_name(), set.run.recorded);
    let options = || own.iter().map(|set| (&set.id, describe(set)));
    let pickers = group(
        "actions",
        [
            select("Old", options(), &old.id, app.setter("old")),
            select("New", options(), &new.id, app.setter("new")),
        ],
    );
    let document =
        Comparison::with_other_runs(&old.run, &new.run, &list_failed_runs(own), DEFAULT_THRESHOLD)
            .document();
    group("", [pickers, render_report("Copy as Markdown", "Markdown", document)])
}

/// The runs whose failures can apply to another run.
pub fn list_failed_runs<'a>(sets: &[&'a Set]) -> Vec<&'a Run> {
    sets.iter()
        .map(|set| &*set.run)
        .filter(|run| run.code_digest.is_some() && run.has_faults())
        .collect()
}

fn render_report(label: &'static str, what: &'static str, document: Document) -> Html {
    html! { <><CopyButton {label} {what} text={document.markdown()}/>{parts(document.0)}</> }
}

pub fn history(app: &App, own: &[&Set]) -> Html {
    let mut entries = Entries::default();
    let other_runs = list_failed_runs(own);
    for set in own {
        entries.add_with_other_runs(&set.run, &set.for_view().shown_name(), &other_runs);
    }
    let order = entries.sort_by_time();
    let history = entries.analyse(DEFAULT_THRESHOLD);
    if history.series.iter().all(|series| series.points.len() < 2 && !series.is_bad()) {
        return paragraph(
            "faint",
            "This needs a series of runs of the same cases. Open their files all at once.",
        );
    }
    let series = history.to_chart();
    let charts = series.iter().take(MOST_CHARTS).map(|series| {
        let chart = figure(chart::history(&history, series, app.chart_width), "history");
        group("", [heading("h3", &series.title()), chart])
    });
    let mut document = history.document();
    document.0.extend((!order.is_empty()).then_some(Part::Notes(order)));
    let report = render_report("Copy the report as Markdown", "report", document);
    group("", [report].into_iter().chain(charts))
}
