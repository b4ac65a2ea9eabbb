//! A report as one HTML file that loads nothing and runs no script.

use super::{STYLE, Scene, bars, histograms, offset_sweep, size_sweep};
use crate::{
    View,
    document::{Document, Part, escape_html},
    history::History,
};
use std::collections::{HashMap, HashSet};

/// With no script to lay a chart out again, each is there for a wide screen and for a phone.
const WIDTHS: [(&str, f64); 2] = [("wide", 880.0), ("narrow", 330.0)];
/// Charts are most of a report, so only this many cases get them. A full run with three browsers fits.
const MOST_CHARTED: usize = 2_500;

/// Shared with the page.
const DOCUMENT_STYLE: &str = include_str!("../../../../www/document.css");
const REPORT_STYLE: &str = "main { max-width: 80rem; margin: 0 auto; padding: 1rem } \
    figure { max-width: 880px; margin: 1rem 0; padding: 1rem; background: var(--card); border-radius: 10px } \
    figcaption { font-weight: 600 } h2 { margin-top: 2.5rem } th, td { padding-inline: 0.35rem } \
    .narrow { display: none } @media (width < 640px) { .wide { display: none } .narrow { display: block } }";

/// `around` puts any charts before or after a part's own HTML.
pub fn page(title: &str, document: &Document, around: impl FnMut(&Part) -> String) -> String {
    let title = escape_html(title);
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>{DOCUMENT_STYLE}{STYLE}{REPORT_STYLE}</style></head>\n\
         <body><main><h1>{title}</h1>\n"
    );
    page.extend(document.0.iter().map(around));
    page + "</main></body></html>\n"
}

fn figure(caption: &str, draw: impl Fn(f64) -> Option<Scene>) -> Option<String> {
    let sized =
        |(class, width)| Some(format!("<div class=\"{class}\">{}</div>", draw(width)?.inline()));
    let charts = WIDTHS.into_iter().map(sized).collect::<Option<String>>()?;
    Some(format!("<figure><figcaption>{}</figcaption>{charts}</figure>\n", escape_html(caption)))
}

fn describe_truncation(charted: usize, total: usize, noun: &str) -> Option<String> {
    let text = format!(
        "This report is large, so only the first {charted} of its {total} {noun} have charts."
    );
    (charted < total).then(|| Part::Warning(text).html())
}

/// `document` is the view's, with anything else that a command has to say.
pub fn results(view: &View, document: &Document) -> String {
    // By the heading of the group that they go before, and after.
    let [mut sweeps, mut charts]: [HashMap<String, String>; 2] = Default::default();
    let (mut groups, mut cases) = (view.groups(), 0);
    let all = groups.len();
    groups.retain(|group| {
        cases += group.iter().map(|it| it.rows.len()).sum::<usize>();
        cases <= MOST_CHARTED
    });
    let mut note = describe_truncation(groups.len(), all, "groups");
    let charted: HashSet<_> = groups.iter().map(|group| group[0].heading()).collect();
    let experiments =
        view.runtimes().flat_map(|it| it.chunk_by(|a, b| a.group.experiment == b.group.experiment));
    for sizes in experiments
        .filter(|sizes| sizes.len() > 2 && sizes.iter().all(|it| charted.contains(&it.heading())))
    {
        if let Some(sweep) = figure(&sizes[0].title, |width| size_sweep(sizes, width)) {
            let heading =
                || Part::Heading(format!("{}, by size", sizes[0].group.experiment)).html();
            *sweeps.entry(sizes[0].heading()).or_insert_with(heading) += &sweep;
        }
    }
    for group in groups {
        let title = group[0].heading();
        let histograms = figure("", |width| histograms(&title, &group, width));
        let figures = [
            figure("", |width| Some(bars(&title, &group, width))),
            figure("By offset", |width| offset_sweep(&title, &group, width)),
            histograms.map(|it| format!("<details><summary>Histograms</summary>{it}</details>")),
        ];
        charts.insert(title, figures.into_iter().flatten().collect());
    }
    page("lanebench results", document, |part| match part {
        Part::Heading(heading) => {
            let parts =
                [note.take(), sweeps.remove(heading), Some(part.html()), charts.remove(heading)];
            parts.into_iter().flatten().collect()
        }
        _ => part.html(),
    })
}

pub fn history(history: &History) -> String {
    let document = history.document();
    let series = history.to_chart();
    let note = describe_truncation(MOST_CHARTED, series.len(), "cases");
    let charts: String = series
        .iter()
        .take(MOST_CHARTED)
        .filter_map(|series| {
            figure(&series.title(), |width| Some(super::history(history, series, width)))
        })
        .chain(note)
        .collect();
    let mut left = document.0.len();
    page("lanebench history", &document, |part| {
        left -= 1;
        part.html() + if left == 0 { &charts } else { "" }
    })
}
