//! The ratio of two cases that were timed in the same rounds.

use crate::order::{compute_median_interval, median, quantile, sorted};
use lanebench_model::{Block, Time};

/// The probability that a confidence interval excludes the true ratio.
pub const ALPHA: f64 = 0.01;
/// The minimum number of independent samples whose range is a confidence interval at `ALPHA`.
pub const REPLICATES: usize = 8;

/// The smallest factor that is reported as a difference. Within one process, a branch predictor can
/// settle differently for two copies of a short loop, and keep them 0.7% apart indefinitely. Fresh
/// processes average out most of that, and an uncontended machine nearly all.
pub fn margin(precision_across_processes: Option<f64>) -> f64 {
    precision_across_processes
        .map_or(1.0075, |precision| 1.0 + (2.0 * precision).clamp(0.002, 0.005))
}

/// A block is uncontended if its contention is within this factor of its run's lowest decile.
const MAX_CONTENTION_FACTOR: f64 = 1.1;

/// With fewer uncontended blocks, their interval is too wide to be used alone.
pub const MIN_UNCONTENDED_BLOCKS: usize = 20;

/// Uncontended and contended ratios are reported separately if they differ by this factor.
const MIN_CONTENTION_EFFECT: f64 = 1.03;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    /// `None` when there are too few blocks for an interval.
    pub confidence_interval: Option<(f64, f64)>,
    /// The ratio in contended blocks, if that differs.
    pub when_contended: Option<f64>,
}

/// The highest contention that counts as uncontended among `blocks`, or NaN if none has a value.
pub fn compute_contention_limit<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> f64 {
    MAX_CONTENTION_FACTOR
        * quantile(&sorted(blocks.into_iter().filter_map(|block| block.contention)), 0.1)
}

/// The median of `case / baseline` over the replicates, with a confidence interval at level `1 - alpha`.
pub fn ratio(
    case: &[Time],
    baseline: &[Time],
    blocks: &[Block],
    contention_limit: f64,
    alpha: f64,
) -> Ratio {
    let all: Vec<(&Block, f64)> = blocks
        .iter()
        .zip(case.iter().zip(baseline).map(|(&case, &baseline)| case / baseline))
        .collect();
    let (uncontended, contended): (Vec<_>, Vec<_>) =
        all.iter().partition(|(block, _)| block.is_uncontended(contention_limit));
    let when_contended = find_contended_ratio(&uncontended, &contended);
    let has_enough = compute_replicate_medians(&uncontended).len() >= REPLICATES
        || (when_contended.is_some() && uncontended.len() >= MIN_UNCONTENDED_BLOCKS);
    let used = if has_enough { &uncontended } else { &all };

    let replicates = compute_replicate_medians(used);
    Ratio {
        value: quantile(&replicates, 0.5),
        confidence_interval: interval(&replicates, alpha),
        when_contended,
    }
}

/// Each replicate's median, sorted. The blocks of a replicate share a time, a process and a layout, so
/// they agree far more than a rerun will, and count as one sample.
pub fn compute_replicate_medians(values: &[(&Block, f64)]) -> Vec<f64> {
    let replicates = values.chunk_by(|a, b| a.0.replicate == b.0.replicate);
    sorted(replicates.map(|blocks| median(blocks.iter().map(|&(_, value)| value))))
}

/// The confidence interval of the replicates' median, at level `1 - alpha`.
pub fn interval(replicates: &[f64], alpha: f64) -> Option<(f64, f64)> {
    if replicates.len() >= REPLICATES {
        // Stopping on the interval's width biases it to be narrow. `alpha / 4` compensates for that,
        // once there are enough replicates.
        return compute_median_interval(replicates, alpha / 4.0)
            .or_else(|| compute_median_interval(replicates, alpha));
    }
    // Too few for the sign test, so it is Student's t at 99.5%, on logarithms.
    const CRITICAL: [f64; REPLICATES - 2] = [63.657, 9.925, 5.841, 4.604, 4.032, 3.707];
    let critical = CRITICAL.get(replicates.len().checked_sub(2)?).filter(|_| alpha >= ALPHA)?;
    let (logs, count) = (replicates.iter().map(|value| value.ln()), replicates.len() as f64);
    let mean = logs.clone().sum::<f64>() / count;
    let variance = logs.map(|log| (log - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let half = (critical * (variance / count).sqrt()).min(6.0);
    Some((
        (mean - half).exp().min(replicates[0]),
        (mean + half).exp().max(replicates[replicates.len() - 1]),
    ))
}

/// The contended blocks' median, if it differs significantly from the uncontended blocks'.
fn find_contended_ratio(uncontended: &[(&Block, f64)], contended: &[(&Block, f64)]) -> Option<f64> {
    let [uncontended, contended] =
        [uncontended, contended].map(|blocks| sorted(blocks.iter().map(|&(_, ratio)| ratio)));
    let ((uncontended_low, uncontended_high), (contended_low, contended_high)) =
        (compute_median_interval(&uncontended, 0.05)?, compute_median_interval(&contended, 0.05)?);
    let (uncontended, contended) = (quantile(&uncontended, 0.5), quantile(&contended, 0.5));
    let is_disjoint = uncontended_high < contended_low || contended_high < uncontended_low;
    (is_disjoint && (uncontended / contended).max(contended / uncontended) > MIN_CONTENTION_EFFECT)
        .then_some(contended)
}
