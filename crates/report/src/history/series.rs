//! One case through the runs, kept apart by CPU where CPUs take turns.

use super::{HistoryEntry, Key, Kind, LASTING, Shape, Step, shape::shape};
use crate::gate::{DRIFT, RegressionRule};
use lanebench_measure::order::median_time;
use lanebench_model::{CompactSort, Time};
use std::collections::HashMap;

pub struct Series {
    pub key: Key,
    /// Empty unless the case has other series, on other CPUs.
    pub cpu: String,
    pub points: Vec<Point>,
    /// In terms of the points.
    pub shape: Shape,
    pub broken: Option<Broken>,
    /// The newest run that has the case.
    pub(super) last_run: u32,
    /// Its newest time, even if contention keeps that out of `points`.
    pub(super) newest_point: Option<Point>,
    /// It ran emulated or unoptimised in `last_run`.
    pub(super) is_unoptimised: bool,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub run: u32,
    pub time: Time,
    pub(super) runtime: u16,
    pub(super) code: super::entries::Code,
    pub(super) is_contended: bool,
}

/// The case has had no right output since some run.
#[derive(Clone, Copy)]
pub struct Broken {
    /// `Wrong` or `Failed`, in the newest run.
    pub fault: Kind,
    pub last_right: Option<u32>,
    pub since: u32,
}

/// A case's results, in the order of the runs.
#[derive(Clone, Default)]
pub(super) struct Results {
    pub points: Vec<Point>,
    /// The runs that have the case but no time to use.
    pub untimed: Vec<(u32, Option<Kind>)>,
    pub last_unoptimised_run: Option<u32>,
}

impl Results {
    fn runs(&self) -> Vec<(u32, Option<Kind>)> {
        let mut runs = self.untimed.clone();
        runs.extend(self.points.iter().map(|point| (point.run, None)));
        runs.order_by_key(|&(run, _)| run);
        runs
    }

    pub fn into_series(
        self,
        key: &Key,
        entries: &[HistoryEntry],
        rule: RegressionRule,
    ) -> Vec<Series> {
        let cpu = |run: u32| entries[run as usize].machine.cpu.as_str();
        let runs = self.runs();
        let lines = successions(runs.iter().map(|&(run, _)| (run, cpu(run))));
        let series = |cpus: &Vec<&str>| {
            let is_own = |run: u32| lines.len() == 1 || cpus.contains(&cpu(run));
            let runs: Vec<_> = runs.iter().copied().filter(|&(run, _)| is_own(run)).collect();
            let mut points = self.points.clone();
            points.retain(|point| is_own(point.run));
            let (newest_point, last_run) = (points.last().copied(), runs[runs.len() - 1].0);
            let points = select_points(points, rule);
            let times: Vec<_> = points.iter().map(|point| point.time).collect();
            let names = cpus.iter().map(|&cpu| if cpu.is_empty() { "an unknown CPU" } else { cpu });
            Series {
                key: key.clone(),
                cpu: names.filter(|_| lines.len() > 1).collect::<Vec<_>>().join(", then "),
                points,
                shape: shape(&times, rule),
                broken: broken(&runs),
                last_run,
                newest_point,
                is_unoptimised: self.last_unoptimised_run == Some(last_run),
            }
        };
        lines.iter().map(series).collect()
    }
}

/// Keeps a contended point only if it is on one side of a slowdown beyond drift.
fn select_points(mut points: Vec<Point>, rule: RegressionRule) -> Vec<Point> {
    let mut references: Vec<_> =
        points.iter().filter(|point| !point.is_contended).copied().collect();
    if references.is_empty() {
        references.extend(points.first());
    }
    let get_level = |neighbours: &[Point]| {
        (!neighbours.is_empty()).then(|| median_time(neighbours.iter().map(|point| point.time)))
    };
    points.retain(|point| {
        let Err(index) = references.binary_search_by_key(&point.run, |reference| reference.run)
        else {
            return true;
        };
        let earlier = get_level(&references[index.saturating_sub(LASTING)..index]);
        let later = get_level(&references[index..references.len().min(index + LASTING)]);
        earlier.is_some_and(|level| rule.is_slower(level, point.time, DRIFT))
            || later.is_some_and(|level| rule.is_slower(point.time, level, DRIFT))
    });
    points.shrink_to_fit();
    points
}

/// The CPUs of each series. One that starts after another has ended takes over its series, so that
/// a move shows as a step. Those whose runs overlap never share one.
fn successions<'a>(runs: impl Iterator<Item = (u32, &'a str)>) -> Vec<Vec<&'a str>> {
    let mut spans = HashMap::new();
    runs.for_each(|(run, cpu)| spans.entry(cpu).or_insert((run, run)).1 = run);
    let mut spans: Vec<_> = spans.into_iter().collect();
    spans.order_by_key(|&(_, span)| span);
    let mut lines: Vec<(u32, Vec<&str>)> = Vec::new();
    for (cpu, (first, last)) in spans {
        match lines.iter_mut().filter(|(end, _)| *end < first).max_by_key(|(end, _)| *end) {
            Some((end, cpus)) => {
                *end = last;
                cpus.push(cpu);
            }
            None => lines.push((last, vec![cpu])),
        }
    }
    lines.into_iter().map(|(_, cpus)| cpus).collect()
}

fn broken(runs: &[(u32, Option<Kind>)]) -> Option<Broken> {
    let fault = runs.last()?.1?;
    let right = runs.iter().rposition(|(_, fault)| fault.is_none());
    Some(Broken {
        fault,
        last_right: right.map(|index| runs[index].0),
        since: runs[right.map_or(0, |index| index + 1)].0,
    })
}

/// A broken case that later runs of its group no longer have was removed, and is broken no more.
pub(super) fn forget_removed(all: &mut [Series], entries: &[HistoryEntry]) {
    let group = |series: &Series| {
        let Key { experiment, size, runtime, .. } = &series.key;
        [experiment.as_str(), size, runtime, &entries[series.last_run as usize].machine.cpu]
            .map(str::to_owned)
    };
    let mut newest = HashMap::new();
    for series in &*all {
        let run = newest.entry(group(series)).or_insert(0);
        *run = series.last_run.max(*run);
    }
    for series in all {
        if series.last_run < newest[&group(series)] {
            series.broken = None;
        }
    }
}

impl Series {
    pub fn regressions(&self) -> impl Iterator<Item = &Step> {
        self.shape.steps.iter().filter(|step| step.stayed && step.new > step.old)
    }

    /// Whether it is broken, lastingly slower, or newly slower beyond drift.
    pub fn is_bad(&self) -> bool {
        self.broken.is_some()
            || self.regressions().next().is_some()
            || self.shape.is_recent_regression
    }

    pub(super) fn is_too_short(&self) -> bool {
        self.points.len() < 2 * LASTING
    }

    pub fn title(&self) -> String {
        let Key { experiment, size, variant, target, runtime } = &self.key;
        let case = format!("{variant}@{target}");
        let case = case.trim_end_matches('@');
        let on = if self.cpu.is_empty() { "" } else { " on " };
        format!("{experiment} {size} {case}, {runtime}{on}{}", self.cpu)
    }
}
