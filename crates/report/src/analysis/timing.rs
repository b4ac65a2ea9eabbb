//! A case's time. Tables, charts, links, `compare` and `history` all take it from here.

use super::statistics::summarise;
use lanebench_measure::{
    order::median_time,
    paired::{self, ALPHA, MIN_UNCONTENDED_BLOCKS},
};
use lanebench_model::{
    Block, Case, Group, Outcome, Runtime, RuntimeKind, Samples, Summary, Time,
    link::{on_grid, spread_on_grid},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// The one time to show: the median, or the mean if that is what another tool goes by.
    pub time: Time,
    /// Where that lies.
    pub bounds: Option<(Time, Time)>,
    /// BenchmarkDotNet's columns.
    pub columns: Summary,
    /// One clock cycle while it ran.
    pub cycle: Option<Time>,
    /// There were too few quiet blocks, so it is from all of them.
    pub was_busy: bool,
}

/// The highest load that counts as quiet in a run, or NaN if it holds no state.
pub fn quiet_limit(runtime: &Runtime) -> f64 {
    let blocks = runtime.groups.iter().flat_map(|group| &group.blocks);
    runtime.contention_limit.unwrap_or_else(|| paired::compute_contention_limit(blocks))
}

impl Timing {
    pub fn of(runtime: &Runtime, group: &Group, case: &Case, quiet_limit: f64) -> Option<Self> {
        let summary = match &case.outcome {
            Outcome::Timed(samples) => return Self::measured(samples, &group.blocks, quiet_limit),
            Outcome::Summary(summary) => summary,
            _ => return None,
        };
        let (time, bounds) = if runtime.kind == RuntimeKind::Imported {
            let (time, spread) =
                (summary.mean.or(summary.median)?, summary.error.or(summary.stddev));
            (time, spread.map(|spread| ((time - spread).max(Time::ZERO), time + spread)))
        } else {
            (summary.median?, summary.confidence_interval)
        };
        Some(Self { time, bounds, columns: summary.clone(), cycle: None, was_busy: false })
    }

    fn measured(samples: &Samples, blocks: &[Block], quiet_limit: f64) -> Option<Self> {
        let quiet = blocks.iter().filter(|block| block.is_uncontended(quiet_limit)).count();
        let was_busy = quiet < MIN_UNCONTENDED_BLOCKS.min(blocks.len());
        let all = blocks.iter().zip(samples.blocks.iter().map(|time| time.as_nanos()));
        let counted: Vec<_> =
            all.filter(|(block, _)| was_busy || block.is_uncontended(quiet_limit)).collect();
        let columns = match blocks {
            [] => summarise(samples.blocks.iter().copied()),
            _ => summarise(counted.iter().map(|&(_, time)| Time::nanos(time))),
        };
        // Rounded as a link rounds them, so that a link gives the very same figures.
        let rounded = |time: Time, round| Time::nanos(on_grid(time.as_nanos(), round));
        let time = rounded(columns.median?, f64::round);
        let bounds = paired::interval(&paired::compute_replicate_medians(&counted), ALPHA).map(
            |(low, high)| {
                let [low, high] = [low, high].map(Time::nanos);
                (rounded(low, f64::floor).min(time), rounded(high, f64::ceil).max(time))
            },
        );
        let columns = Summary {
            median: Some(time),
            confidence_interval: bounds,
            mean: columns.mean.map(|mean| rounded(mean, f64::round)),
            error: columns.error.map(spread_on_grid),
            stddev: columns.stddev.map(spread_on_grid),
            ..columns
        };
        let cycle = (!blocks.is_empty()).then(|| median_time(counted.iter().map(|it| it.0.cycle)));
        Some(Self { time, bounds, columns, cycle, was_busy })
    }

    pub fn cycles(&self) -> Option<f64> {
        Some(self.time / self.cycle?)
    }
}
