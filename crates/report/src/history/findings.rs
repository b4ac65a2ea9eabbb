//! What each series did, as a flat list for JSON, CSV and the report's overview.

use super::{History, Key, Kind, Series};
use crate::{cells, document::Table};
use lanebench_model::Time;
use serde::Serialize;

/// A fault, a step, a spike or flipping, or that there is none.
#[derive(Serialize)]
pub struct Finding<'a> {
    #[serde(flatten)]
    key: &'a Key,
    pub(super) verdict: Kind,
    baseline_ns: Option<Time>,
    test_ns: Option<Time>,
    pub(super) ratio: Option<f64>,
    noise: f64,
    last_before: &'a str,
    pub(super) first_after: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    cpu: &'a str,
}

impl History {
    pub fn findings(&self) -> Vec<Finding<'_>> {
        self.series.iter().flat_map(|series| self.findings_of(series)).collect()
    }

    pub(super) fn findings_of<'a>(&'a self, series: &'a Series) -> Vec<Finding<'a>> {
        let label =
            |point: Option<usize>| point.map_or("", |point| self.label(&series.points[point]));
        let finding = |verdict, times: Option<(Time, Time)>, at: Option<usize>| Finding {
            key: &series.key,
            verdict,
            baseline_ns: times.map(|(old, _)| old),
            test_ns: times.map(|(_, new)| new),
            ratio: times.map(|(old, new)| new / old),
            noise: series.shape.noise,
            last_before: label(at.and_then(|at| at.checked_sub(1))),
            first_after: label(at),
            cpu: &series.cpu,
        };
        let steps = series.shape.steps.iter().map(|step| {
            let verdict = match (step.stayed, step.new > step.old) {
                (false, _) => Kind::Undone,
                (true, true) => Kind::Slower,
                (true, false) => Kind::Faster,
            };
            finding(verdict, Some((step.old, step.new)), Some(step.after.start))
        });
        let spikes = series.shape.spikes.iter().map(|&at| finding(Kind::Spike, None, Some(at)));
        let flips = series.shape.modes.map(|modes| finding(Kind::Flips, Some(modes), None));
        let broken = series.broken.map(|broken| Finding {
            last_before: broken.last_right.map_or("", |run| self.run_label(run)),
            first_after: self.run_label(broken.since),
            ..finding(broken.fault, None, None)
        });
        let recent = series.shape.recent.as_ref().map(|step| {
            let verdict = if step.new > step.old { Kind::NewlySlower } else { Kind::NewlyFaster };
            finding(verdict, Some((step.old, step.new)), Some(step.after.start))
        });
        let found: Vec<_> =
            broken.into_iter().chain(steps).chain(recent).chain(spikes).chain(flips).collect();
        let nothing = if series.is_too_short() { Kind::TooFewRuns } else { Kind::Steady };
        if found.is_empty() { vec![finding(nothing, None, None)] } else { found }
    }

    pub fn records(&self) -> Table {
        let header = "experiment,size,variant,target,runtime,verdict,#baseline_ns,#test_ns,#ratio,#noise,last_before,first_after,cpu";
        let create_record = |found: Finding| {
            let Key { experiment, size, variant, target, runtime } = found.key;
            let Finding { verdict, ratio, noise, last_before, first_after, cpu, .. } = found;
            let [old, new] =
                [found.baseline_ns, found.test_ns].map(|time| time.map(Time::as_nanos));
            let names = cells![experiment, size, variant, target, runtime, verdict.name()];
            [names, cells![old, new, ratio, noise, last_before, first_after, cpu]].concat()
        };
        Table::new(header, self.findings().into_iter().map(create_record))
    }
}
