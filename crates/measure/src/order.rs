//! Order statistics.

use lanebench_model::Time;

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates between neighbours (type 7). NaN if there are no values.
pub fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = last as f64 * fraction;
    let below = position as usize;
    sorted[below] + (sorted[(below + 1).min(last)] - sorted[below]) * position.fract()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

pub fn median_time(times: impl IntoIterator<Item = Time>) -> Time {
    Time::nanos(median(times.into_iter().map(Time::as_nanos)))
}

/// The distribution-free confidence interval of the median, at level `1 - alpha`. `None` if there
/// are too few values for that level.
pub fn compute_median_interval(sorted: &[f64], alpha: f64) -> Option<(f64, f64)> {
    let count = sorted.len();
    // How many values lie below the median is binomial. Logarithms keep long series in range.
    let mut log_probability = -(count as f64) * std::f64::consts::LN_2;
    let (mut tail, mut rank) = (0.0, None);
    for below in 0..count / 2 {
        tail += log_probability.exp();
        if 2.0 * tail > alpha {
            break;
        }
        rank = Some(below);
        log_probability += ((count - below) as f64 / (below + 1) as f64).ln();
    }
    rank.map(|rank| (sorted[rank], sorted[count - 1 - rank]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        let values = [1.0, 2.0, 4.0, 8.0];
        assert_eq!(
            [0.0, 0.25, 0.5, 1.0].map(|fraction| quantile(&values, fraction)),
            [1.0, 1.75, 3.0, 8.0]
        );
    }

    #[test]
    fn the_interval_is_that_of_the_sign_test() {
        let ranks =
            |count: u32, alpha| compute_median_interval(&sorted((1..=count).map(f64::from)), alpha);
        assert_eq!(ranks(10, 0.001), None);
        assert_eq!(ranks(11, 0.001), Some((1.0, 11.0)));
        assert_eq!(ranks(20, 0.05), Some((6.0, 15.0)));
        assert_eq!(ranks(100, 0.05), Some((40.0, 61.0)));
    }
}
