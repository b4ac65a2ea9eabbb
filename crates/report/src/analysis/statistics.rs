use lanebench_measure::order::{quantile, sorted};
use lanebench_model::{Summary, Time};
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::sync::OnceLock;

/// BenchmarkDotNet's columns, by its formulas. They leave out the times above Q3 + 1.5 IQR.
pub fn summarise(times: impl IntoIterator<Item = Time>) -> Summary {
    let mut times = sorted(times.into_iter().map(Time::as_nanos));
    let (lower, upper) = (quantile(&times, 0.25), quantile(&times, 0.75));
    times.retain(|&time| time <= upper + 1.5 * (upper - lower));
    if times.is_empty() {
        return Summary::default();
    }
    let count = times.len() as f64;
    let mean = times.iter().sum::<f64>() / count;
    let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
    let stddev = (times.len() > 1).then(|| Time::nanos((squares / (count - 1.0)).sqrt()));
    Summary {
        mean: Some(Time::nanos(mean)),
        error: stddev.map(|stddev| stddev * get_critical_t(times.len() - 1) / count.sqrt()),
        stddev,
        median: Some(Time::nanos(quantile(&times, 0.5))),
        ..Summary::default()
    }
}

/// Student's t at 99.95%. Cached, as a history summarises hundreds of thousands of cases.
fn get_critical_t(degrees_of_freedom: usize) -> f64 {
    static CACHE: [OnceLock<f64>; 1024] = [const { OnceLock::new() }; _];
    let compute = || {
        let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom as f64);
        distribution.expect("degrees_of_freedom is positive").inverse_cdf(0.9995)
    };
    CACHE.get(degrees_of_freedom).map_or_else(compute, |cached| *cached.get_or_init(compute))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean, median, deviation and error.
    fn columns(times: &[f64]) -> [Option<f64>; 4] {
        let summary = summarise(times.iter().copied().map(Time::nanos));
        [summary.mean, summary.median, summary.stddev, summary.error]
            .map(|it| it.map(Time::as_nanos))
    }

    #[test]
    fn high_outliers_go_and_the_error_uses_students_t() {
        let [mean, median, stddev, error] = columns(&[10.0, 11.0, 12.0, 13.0, 14.0, 99.0]);
        assert_eq!((mean, median, stddev), (Some(12.0), Some(12.0), Some(2.5_f64.sqrt())));
        // t(0.9995, 4) is 8.6103 in the tables.
        assert!((error.unwrap() - 8.6103 * 0.5_f64.sqrt()).abs() < 1e-3);
    }

    #[test]
    fn critical_values_match_the_published_tables() {
        for (degrees_of_freedom, expected) in [(1, 636.619), (20, 3.8495), (100_000, 3.2906)] {
            assert!((get_critical_t(degrees_of_freedom) / expected - 1.0).abs() < 1e-4);
        }
    }

    #[test]
    fn low_outliers_stay() {
        assert_eq!(columns(&[1.0, 100.0, 100.0, 100.0, 100.0, 100.0])[0], Some(83.5));
    }

    #[test]
    fn one_time_has_no_spread() {
        assert_eq!(columns(&[5.0]), [Some(5.0), Some(5.0), None, None]);
    }
}
