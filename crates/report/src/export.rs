//! A view as runs again: whole for a file, or as its figures for a link.

use crate::{Analysis, View, analysis::quiet_limit};
use lanebench_model::{Group, Outcome, Run, Runtime, Summary, link};

/// One JSON value: a run, or a list of several.
pub fn json(view: &View) -> String {
    match &runs(view, export_group)[..] {
        [run] => run.to_json(),
        several => serde_json::to_string(several).expect("runs are plain data") + "\n",
    }
}

/// The value of a link's `r`.
pub fn link(view: &View) -> String {
    link::pack(runs(view, summarised))
}

/// They carry their names and the baseline, so that they open as this same view.
fn runs(view: &View, group: impl Fn(&Analysis) -> Group) -> Vec<Run> {
    let run = |(index, set): (usize, &crate::Set)| {
        let mut run = set.run.without_results();
        if set.name != set.run.name() {
            run.label.clone_from(&set.name);
        }
        run.settings.baseline = view.baseline_of(index).cloned();
        run
    };
    let mut runs: Vec<_> = view.sets.iter().enumerate().map(run).collect();
    for analyses in view.runtimes() {
        let Analysis { set, runtime, .. } = analyses[0];
        // What was quiet is judged over a whole run, and this may be only a part of one.
        let is_part = analyses.len() < runtime.groups.len();
        let limit = Some(quiet_limit(runtime)).filter(|limit| is_part && limit.is_finite());
        runs[set].runtimes.push(Runtime {
            groups: analyses.iter().map(&group).collect(),
            contention_limit: limit.or(runtime.contention_limit),
            ..runtime.without_results()
        });
    }
    runs.retain(|run| !run.runtimes.is_empty());
    runs
}

/// A variant's failure goes with each of its cases, as the export may omit the case that failed.
fn export_group(analysis: &Analysis) -> Group {
    let mut group = analysis.group.clone();
    for (case, row) in group.cases.iter_mut().zip(&analysis.rows) {
        if row.timing.is_none() {
            case.outcome = row.get_outcome().clone();
        }
    }
    group
}

fn summarised(analysis: &Analysis) -> Group {
    let mut group = export_group(analysis);
    for (index, (case, row)) in group.cases.iter_mut().zip(&analysis.rows).enumerate() {
        let (Outcome::Timed(_), Some(timing)) = (&case.outcome, &row.timing) else { continue };
        let (ratio_against, relative) = row.anchor.unzip();
        let relative = relative.filter(|_| ratio_against != Some(index));
        case.outcome = Outcome::Summary(Summary {
            ratio_against,
            ratio: relative.and_then(|it| it.bounds.map(|(low, high)| [low, it.ratio, high])),
            ratio_when_contended: relative.and_then(|relative| relative.when_busy),
            ..timing.columns.clone()
        });
    }
    group
}
