use super::{
    entries::{Entries, HistoryEntry, RuntimeEntry},
    series::{self, Point, Results, Series},
};
use crate::{compare::MAX_CONTENTION_RATIO, gate::RegressionRule};
use lanebench_measure::order::{quantile, sorted};
use lanebench_model::CompactSort;
use std::collections::HashMap;

pub struct History {
    pub entries: Vec<HistoryEntry>,
    pub series: Vec<Series>,
    /// Runs that were contended throughout, or ran unoptimised code.
    pub(super) left_out: Vec<usize>,
    pub(super) threshold: f64,
    pub(super) rule: RegressionRule,
    pub(super) tags: indexmap::IndexSet<String>,
}

impl Entries {
    pub fn analyse(self, threshold: f64) -> History {
        // Each CPU and engine has a load of its own when it is quiet.
        let kind = |entry: &HistoryEntry, runtime: &RuntimeEntry| {
            [entry.machine.cpu.clone(), runtime.name.clone(), runtime.compiler.clone()]
        };
        let mut loads: HashMap<_, Vec<f64>> = HashMap::new();
        for entry in &self.entries {
            for runtime in &entry.runtimes {
                let load = Some(runtime.quiet_limit).filter(|load| load.is_finite());
                loads.entry(kind(entry, runtime)).or_default().extend(load);
            }
        }
        let best: HashMap<_, f64> =
            loads.into_iter().map(|(kind, loads)| (kind, quantile(&sorted(loads), 0.1))).collect();

        let (mut results, mut left_out) = (vec![Results::default(); self.keys.len()], Vec::new());
        for (entry, run) in self.entries.iter().zip(0..) {
            for (index, runtime) in entry.runtimes.iter().enumerate() {
                let is_contended =
                    runtime.quiet_limit > MAX_CONTENTION_RATIO * best[&kind(entry, runtime)];
                if is_contended || !runtime.sound {
                    left_out.push(run as usize);
                }
                // An output is right or wrong however busy the machine was.
                for &(key, fault) in &runtime.untimed {
                    results[key as usize].untimed.push((run, fault));
                }
                for &(key, time, code) in &runtime.cases {
                    let own = &mut results[key as usize];
                    if runtime.sound {
                        let runtime = index as u16;
                        own.points.push(Point { run, time, runtime, code, is_contended });
                    } else {
                        own.untimed.push((run, None));
                        own.last_unoptimised_run = Some(run);
                    }
                }
            }
        }
        left_out.dedup();
        let rule = RegressionRule::for_separate_runs(threshold, self.keys.len());
        let mut series: Vec<_> = (self.keys.iter().zip(results))
            .flat_map(|(key, results)| results.into_series(key, &self.entries, rule))
            .collect();
        series::forget_removed(&mut series, &self.entries);
        series.retain(|series| {
            !series.points.is_empty() || series.broken.is_some() || series.is_unoptimised
        });
        History { series, entries: self.entries, left_out, threshold, rule, tags: self.tags }
    }
}

impl History {
    /// The series that have times, those that most need a look first.
    pub fn to_chart(&self) -> Vec<&Series> {
        let mut all: Vec<_> = self.series.iter().filter(|it| !it.points.is_empty()).collect();
        all.order_by_key(|it| (!it.is_bad(), it.shape.recent.is_none(), it.shape.steps.is_empty()));
        all
    }

    pub fn label(&self, point: &Point) -> &str {
        self.run_label(point.run)
    }

    pub(super) fn run_label(&self, run: u32) -> &str {
        &self.entries[run as usize].label
    }
}
