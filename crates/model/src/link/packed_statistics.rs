//! A case's statistics as small integers: steps of 0.01% on a logarithmic scale.

use crate::{Failure, FailureKind, Outcome, Summary, Time};
use serde::{Deserialize, Serialize};

const STEPS: f64 = 10_000.0;
/// The steps of an error or a deviation are this many times as large.
const SPREAD: f64 = 100.0;

fn to_steps(value: f64) -> f64 {
    STEPS * value.ln()
}

fn from_steps(steps: f64) -> f64 {
    (steps / STEPS).exp()
}

/// A time or ratio that a link holds exactly. `round` is `f64::round`, `floor` or `ceil`.
pub fn on_grid(value: f64, round: fn(f64) -> f64) -> f64 {
    from_steps(round(to_steps(value)))
}

/// The same for an error or a deviation.
pub fn spread_on_grid(spread: Time) -> Time {
    Time::nanos(from_steps(SPREAD * (to_steps(spread.as_nanos()) / SPREAD).round()))
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum PackedStatistics {
    /// The median, its interval below and above, the mean above it, the error, the deviation above
    /// that, the baseline's index, the ratio, its interval below and above, and the contended ratio.
    Measured(Vec<Option<i32>>),
    Other(Outcome),
}

/// A ratio is close to that of the two medians, so a link holds only how far it is from that. A
/// `sign` of −1 subtracts that from a group's statistics, and 1 adds it back.
pub fn shift_ratios(group: &mut [PackedStatistics], sign: i32) {
    const MEDIAN: usize = 0;
    const BASELINE: usize = 6;
    const RATIO: usize = 7;
    let get_field = |group: &[PackedStatistics], case: usize, field: usize| match group.get(case)? {
        PackedStatistics::Measured(fields) => *fields.get(field)?,
        PackedStatistics::Other(_) => None,
    };
    for case in 0..group.len() {
        let base = get_field(group, case, BASELINE)
            .and_then(|base| get_field(group, base as usize, MEDIAN));
        let expected =
            get_field(group, case, MEDIAN).zip(base).map(|(own, base)| own.wrapping_sub(base));
        if let (PackedStatistics::Measured(fields), Some(expected)) = (&mut group[case], expected)
            && let Some(Some(ratio)) = fields.get_mut(RATIO)
        {
            *ratio = ratio.wrapping_add(expected.wrapping_mul(sign));
        }
    }
}

impl From<&Outcome> for PackedStatistics {
    fn from(outcome: &Outcome) -> Self {
        let summary = match outcome {
            Outcome::Summary(summary) if summary.is_measured() => summary,
            Outcome::Wrong { .. } => return Self::Other(Outcome::wrong()),
            // A crash's own message may name a path.
            &Outcome::Failed(Failure { cause, .. }) => {
                return Self::Other(Outcome::Failed(Failure::new(cause, "it gave no result")));
            }
            other => return Self::Other(other.clone()),
        };
        let time =
            |time: Option<Time>| time.map(|time| to_steps(time.as_nanos().max(1e-30)).round());
        let spread = |spread| time(spread).map(|steps| (steps / SPREAD).round());
        let subtract = |high: Option<f64>, low: Option<f64>| Some(high? - low?);
        let (median, (low, high)) = (time(summary.median), summary.confidence_interval.unzip());
        let [ratio_low, ratio, ratio_high] =
            [0, 1, 2].map(|index| Some(to_steps(summary.ratio?[index]).round()));
        let error = spread(summary.error);
        let fields = [
            median,
            subtract(median, time(low)),
            subtract(time(high), median),
            subtract(time(summary.mean), median),
            error,
            subtract(spread(summary.stddev), error),
            summary.ratio_against.map(|index| index as f64),
            ratio,
            subtract(ratio, ratio_low),
            subtract(ratio_high, ratio),
            summary.ratio_when_contended.map(|ratio| to_steps(ratio).round()),
        ];
        let mut fields = fields.map(|value| value.map(|value| value as i32)).to_vec();
        while fields.pop_if(|last| last.is_none()).is_some() {}
        Self::Measured(fields)
    }
}

impl From<PackedStatistics> for Outcome {
    fn from(fields: PackedStatistics) -> Self {
        let fields = match fields {
            PackedStatistics::Measured(fields) => fields,
            PackedStatistics::Other(outcome) => return outcome,
        };
        let get_field = |index: usize| fields.get(index).copied().flatten().map(f64::from);
        let add_fields =
            |from: usize, sign: f64, by: usize| Some(get_field(from)? + sign * get_field(by)?);
        let time = |steps: Option<f64>| steps.map(|steps| Time::nanos(from_steps(steps)));
        let spread = |steps: Option<f64>| {
            time(steps.map(|steps| SPREAD * steps))
                .map(|time| if time < Time::nanos(1e-29) { Time::ZERO } else { time })
        };
        let ratio = || {
            Some([add_fields(7, -1.0, 8)?, get_field(7)?, add_fields(7, 1.0, 9)?].map(from_steps))
        };
        Self::Summary(Summary {
            median: time(get_field(0)),
            confidence_interval: time(add_fields(0, -1.0, 1)).zip(time(add_fields(0, 1.0, 2))),
            mean: time(add_fields(0, 1.0, 3)),
            error: spread(get_field(4)),
            stddev: spread(add_fields(4, 1.0, 5)),
            ratio_against: get_field(6).map(|index| index as usize),
            ratio: ratio(),
            ratio_when_contended: get_field(10).map(from_steps),
            ..Summary::default()
        })
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum PackedStatisticsV1 {
    /// The median, its error, the ratio, its interval below and above, and the contended ratio.
    Measured(Vec<i32>),
    Imported(Summary),
    /// The reason for the failure.
    Missing(String),
}

impl From<PackedStatisticsV1> for Outcome {
    fn from(fields: PackedStatisticsV1) -> Self {
        let fields = match fields {
            PackedStatisticsV1::Measured(fields) => fields,
            PackedStatisticsV1::Imported(summary) => return Self::Summary(summary),
            PackedStatisticsV1::Missing(reason) => {
                return Self::Failed(Failure::new(FailureKind::Other, reason));
            }
        };
        let get_field = |index: usize| fields.get(index).map(|&steps| from_steps(steps.into()));
        let ratio =
            || Some([get_field(2)? / get_field(3)?, get_field(2)?, get_field(2)? * get_field(4)?]);
        Self::Summary(Summary {
            median: get_field(0).map(Time::nanos),
            error: get_field(0)
                .zip(get_field(1))
                .map(|(median, error)| Time::nanos(median * (error - 1.0))),
            ratio: ratio(),
            ratio_when_contended: get_field(5),
            ..Summary::default()
        })
    }
}
