//! The data offsets that rounds cycle through, and their effect on a case's time.

use crate::order::{quantile, sorted};
use lanebench_guest::Offsets;

/// The first is aligned for any vector, the next three like an allocation, and the rest like
/// an arbitrary subslice.
pub const OFFSETS: [Offsets; 8] = [
    Offsets { input: 0, output: 0 },
    Offsets { input: 16, output: 48 },
    Offsets { input: 32, output: 32 },
    Offsets { input: 48, output: 16 },
    Offsets { input: 4, output: 4 },
    Offsets { input: 24, output: 56 },
    Offsets { input: 40, output: 12 },
    Offsets { input: 61, output: 27 },
];

/// Replicates that differ by no more than this at each offset agree, however small the effect.
const OFFSET_NOISE: f64 = 0.06;

/// The factor for each offset, if the replicates agree on them. A few noisy rounds would otherwise
/// look like an effect of alignment.
pub fn combine_factors(replicates: &[[f64; OFFSETS.len()]]) -> Option<Vec<f64>> {
    let log_range = |values: &[f64]| (values[values.len() - 1] / values[0]).ln();
    let log_spread = |values: &[f64]| (quantile(values, 0.85) / quantile(values, 0.15)).ln();
    let samples: Vec<_> = (0..OFFSETS.len())
        .map(|offset| sorted(replicates.iter().map(|factors| factors[offset])))
        .collect();
    let factors: Vec<_> = samples.iter().map(|samples| quantile(samples, 0.5)).collect();
    let tolerance = OFFSET_NOISE.max(log_range(&sorted(factors.iter().copied())) / 3.0);
    (replicates.len() > 3 && samples.iter().all(|samples| log_spread(samples) <= tolerance))
        .then(|| factors.iter().map(|factor| (factor * 1e3).round() / 1e3).collect())
}
