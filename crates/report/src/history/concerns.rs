//! What needs attention, with the cases that one change hit gathered into one.

use super::{Broken, History, Series, Step};
use indexmap::IndexMap;
use lanebench_model::{CompactSort, Time};
use std::ops::Range;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Trouble {
    Broken,
    Regression,
    /// Slower within drift in the newest runs, which are too few to tell a step from a spike.
    Recent,
}

/// One variant of an experiment, at every size, target, runtime and CPU where it changed at once.
pub(super) struct Concern<'a> {
    pub trouble: Trouble,
    /// The worst first.
    pub cases: Vec<Affected<'a>>,
}

pub(super) struct Affected<'a> {
    pub series: &'a Series,
    pub change: Change<'a>,
    /// The runs of which one was the first to have the change.
    pub suspects: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Broken(Broken),
    Slower(&'a Step),
}

impl<'a> Affected<'a> {
    fn broken(series: &'a Series, broken: Broken) -> Self {
        let suspects = broken.last_right.map_or(0, |run| run + 1)..broken.since + 1;
        Self { series, change: Change::Broken(broken), suspects }
    }

    fn slower(series: &'a Series, step: &'a Step) -> Self {
        let points = &series.points;
        // Where noise could have put the run on either side on the wrong one, it is a suspect too.
        let doubtful = |index: usize, other: Time| {
            let distance = (points[index].time / other).ln().abs();
            usize::from(distance < 3.0 * series.shape.noise)
        };
        let (good, bad) = (step.before.end - 1, step.after.start);
        let first = good.saturating_sub(doubtful(good, step.new));
        let last = (bad + doubtful(bad, step.old)).min(points.len() - 1);
        let suspects = points[first].run + 1..points[last].run + 1;
        Self { series, change: Change::Slower(step), suspects }
    }

    fn severity(&self) -> f64 {
        match self.change {
            Change::Broken(_) => f64::INFINITY,
            Change::Slower(step) => step.new / step.old,
        }
    }
}

impl History {
    /// The worst first.
    pub(super) fn concerns(&self) -> Vec<Concern<'_>> {
        let mut variants = IndexMap::<_, Vec<_>>::new();
        for series in &self.series {
            let mut add = |trouble, case| {
                let key = (trouble, &series.key.experiment, &series.key.variant);
                variants.entry(key).or_default().push(case);
            };
            if let Some(broken) = series.broken {
                add(Trouble::Broken, Affected::broken(series, broken));
            }
            for step in series.regressions() {
                add(Trouble::Regression, Affected::slower(series, step));
            }
            if let Some(step) = series.shape.recent.as_ref().filter(|step| step.new > step.old) {
                let is_regression = series.shape.is_recent_regression;
                let trouble = if is_regression { Trouble::Regression } else { Trouble::Recent };
                add(trouble, Affected::slower(series, step));
            }
        }
        let mut concerns = Vec::new();
        for ((trouble, ..), mut rest) in variants {
            // Those that share a suspect with the earliest go together.
            while let Some(end) = rest.iter().map(|case| case.suspects.end).min() {
                let mut cases: Vec<_> = rest
                    .extract_if(.., |case| case.suspects.start < end || case.suspects.end == end)
                    .collect();
                cases.order_by(|a, b| b.severity().total_cmp(&a.severity()));
                concerns.push(Concern { trouble, cases });
            }
        }
        concerns.order_by(|a, b| {
            a.trouble.cmp(&b.trouble).then(b.cases[0].severity().total_cmp(&a.cases[0].severity()))
        });
        concerns
    }
}
