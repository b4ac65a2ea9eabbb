use crate::units;
use lanebench_measure::paired::margin;
use lanebench_model::Runtime;

/// The smallest factor that is reported as a difference in `runtime`.
pub fn get_margin(runtime: &Runtime) -> f64 {
    margin(runtime.precision_across_processes)
}

/// An interval inside this margin is the same.
pub const SAME_MARGIN: f64 = 1.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Baseline,
    Faster,
    Slower,
    Same,
    Unsure,
    /// The cases were timed apart, and drift between them is in no interval.
    Withheld,
    /// The cases' outputs were not compared, so they may do different jobs.
    Uncompared,
}

impl Verdict {
    pub fn of(bounds: Option<(f64, f64)>) -> Self {
        Self::with_margins(bounds, margin(None), SAME_MARGIN)
    }

    pub(super) fn with_margins(bounds: Option<(f64, f64)>, smallest: f64, same: f64) -> Self {
        match bounds {
            Some((low, _)) if low > smallest => Self::Slower,
            Some((_, high)) if high < 1.0 / smallest => Self::Faster,
            Some((low, high)) if low >= 1.0 / same && high <= same => Self::Same,
            _ => Self::Unsure,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Same => "same",
            Self::Unsure => "unsure",
            Self::Withheld => "",
            Self::Uncompared => "uncompared",
        }
    }

    /// Such as "9.3× faster", "4% slower" or, with no verdict, "29× the time".
    pub fn in_words(self, ratio: f64) -> String {
        match self {
            Self::Faster | Self::Slower => units::difference(ratio),
            Self::Withheld | Self::Uncompared => format!("{} the time", units::factor(ratio)),
            _ => self.name().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        let intervals =
            [(1.008, 1.5), (1.007, 1.5), (0.5, 0.992), (0.5, 0.993), (0.99, 1.019), (0.97, 1.0)];
        assert_eq!(
            intervals.map(|bounds| Verdict::of(Some(bounds))),
            [Slower, Unsure, Faster, Unsure, Same, Unsure]
        );
        assert_eq!(Verdict::of(None), Unsure);
    }
}
