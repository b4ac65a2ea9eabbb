//! The gate's verdict for each series.

use super::{History, LASTING, Point, Series};
use crate::gate::{CaseVerdict, GateInput, RESIDUAL_DRIFT};
use lanebench_measure::order::median_time;

impl History {
    pub fn get_gate_input(&self) -> GateInput {
        GateInput {
            cases: (self.series.iter())
                .filter_map(|series| Some((series.title(), self.judge_series(series)?)))
                .collect(),
            is_partial: self.entries.last().is_some_and(|entry| entry.is_partial),
        }
    }

    /// `None` for a series without a regression that is not in the newest run.
    fn judge_series(&self, series: &Series) -> Option<CaseVerdict> {
        if series.is_bad() {
            return Some(CaseVerdict::Regressed);
        } else if series.last_run as usize + 1 < self.entries.len() {
            return None;
        } else if series.is_unoptimised {
            return Some(CaseVerdict::Unoptimised);
        }
        let newest = series.newest_point.filter(|point| point.run == series.last_run)?;
        let earlier =
            &series.points[..series.points.partition_point(|point| point.run < newest.run)];
        if earlier.is_empty() {
            return Some(CaseVerdict::Added);
        }
        let is_undecided = match &series.shape.recent {
            Some(step) if step.new > step.old => {
                !self.is_noise(&series.points[step.before.end - 1], &newest)
            }
            _ if newest.is_contended => {
                let level = median_time(earlier.iter().rev().take(LASTING).map(|point| point.time));
                self.rule.is_slower(level, newest.time, RESIDUAL_DRIFT)
            }
            _ => false,
        };
        Some(if is_undecided { CaseVerdict::Undecided } else { CaseVerdict::Passed })
    }

    /// Whether identical code ran in runs that are known to be uncontended.
    fn is_noise(&self, old: &Point, new: &Point) -> bool {
        let is_uncontended = |point: &Point| {
            let runtime = &self.entries[point.run as usize].runtimes[usize::from(point.runtime)];
            runtime.quiet_limit.is_finite() && !point.is_contended
        };
        let (_, is_complete, _) = new.code;
        is_complete && old.code == new.code && is_uncontended(old) && is_uncontended(new)
    }
}
