//! Classifies one case's ratio of new time to old time.

use lanebench_measure::paired::ALPHA;
use lanebench_model::Time;

/// For separate runs.
pub const DEFAULT_THRESHOLD: f64 = 0.05;
/// The largest factor by which contention on a shared machine changes a time.
pub const DRIFT: f64 = 1.8;
/// Drift that the reference loops do not detect, so that no interval covers it.
pub const RESIDUAL_DRIFT: f64 = 1.03;
/// About one cycle. Separate runs cannot resolve a smaller difference.
pub const MIN_CHANGE: Time = Time::nanos(0.3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Classification {
    /// A regression.
    Slower,
    /// Past the threshold by its own interval, but not after the correction for the case count.
    Unconfirmed,
    Faster,
    Unsure,
    Same,
}

#[derive(Clone, Copy)]
pub struct RegressionRule {
    /// The largest ratio that is not a regression.
    pub max_ratio: f64,
    /// The error probability for one case, such that the total over all cases is `ALPHA`.
    pub corrected_alpha: f64,
    min_change: Time,
}

impl RegressionRule {
    pub fn for_paired_builds(threshold: f64, case_count: usize) -> Self {
        let corrected_alpha = ALPHA / case_count.max(1) as f64;
        Self { max_ratio: 1.0 + threshold, corrected_alpha, min_change: Time::ZERO }
    }

    pub fn for_separate_runs(threshold: f64, case_count: usize) -> Self {
        Self { min_change: MIN_CHANGE, ..Self::for_paired_builds(threshold, case_count) }
    }

    /// `get_bounds` returns the interval of `ratio` for an error probability, if the evidence
    /// supports one. Without an interval, only a change beyond [`DRIFT`] is significant.
    pub fn classify_change(
        self,
        ratio: f64,
        difference: Time,
        get_bounds: impl Fn(f64) -> Option<(f64, f64)>,
    ) -> Classification {
        let (low, high) = get_bounds(ALPHA).unwrap_or((ratio / DRIFT, ratio * DRIFT));
        let is_confirmed = || {
            ratio / DRIFT > self.max_ratio
                || get_bounds(self.corrected_alpha).is_some_and(|(low, _)| low > self.max_ratio)
        };
        // A small threshold must not make `Same` unreachable.
        let same_margin = self.max_ratio.max(1.0 + DEFAULT_THRESHOLD);
        if low > self.max_ratio || high < 1.0 / self.max_ratio {
            if difference.abs() < self.min_change {
                Classification::Same
            } else if ratio < 1.0 {
                Classification::Faster
            } else if is_confirmed() {
                Classification::Slower
            } else {
                Classification::Unconfirmed
            }
        } else if low >= 1.0 / same_margin && high <= same_margin {
            Classification::Same
        } else {
            Classification::Unsure
        }
    }

    /// Whether `new` is a regression from `old` even if drift accounts for a factor of `allowance`.
    pub fn is_slower(self, old: Time, new: Time, allowance: f64) -> bool {
        let ratio = new / old;
        let bounds = (ratio / allowance, ratio * allowance);
        self.classify_change(ratio, new - old, |_| Some(bounds)) == Classification::Slower
    }
}

#[cfg(test)]
mod tests {
    use super::{Classification::*, *};

    const DIFFERENCE: Time = Time::nanos(100.0);

    #[test]
    fn without_an_interval_only_a_change_beyond_drift_is_significant() {
        let rule = RegressionRule::for_separate_runs(DEFAULT_THRESHOLD, 1);
        let actual = [1.9, 1.88, 1.0, 0.54, 0.52]
            .map(|ratio| rule.classify_change(ratio, DIFFERENCE, |_| None));
        assert_eq!(actual, [Slower, Unsure, Unsure, Unsure, Faster]);
    }

    #[test]
    fn the_case_count_can_leave_a_change_unconfirmed_unless_it_is_beyond_drift() {
        let classify = |ratio: f64, case_count| {
            let get_bounds = |alpha| (alpha >= ALPHA).then_some((ratio - 0.1, ratio + 0.1));
            RegressionRule::for_paired_builds(0.01, case_count)
                .classify_change(ratio, DIFFERENCE, get_bounds)
        };
        assert_eq!(
            [classify(1.5, 1), classify(1.5, 2), classify(2.0, 2)],
            [Slower, Unconfirmed, Slower]
        );
    }

    #[test]
    fn only_separate_runs_ignore_a_change_under_one_cycle() {
        let (old, new) = (Time::nanos(1.0), Time::nanos(1.25));
        assert!(RegressionRule::for_paired_builds(0.05, 1).is_slower(old, new, 1.0));
        assert!(!RegressionRule::for_separate_runs(0.05, 1).is_slower(old, new, 1.0));
    }
}
