use super::{
    timing::Timing,
    verdict::{SAME_MARGIN, Verdict, get_margin},
};
use crate::gate::DRIFT;
use lanebench_measure::paired::Ratio;
use lanebench_model::{Runtime, link::on_grid};

pub const UNCOMPARED_SUFFIX: &str = ", output not compared";

/// A case's time over its baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relative {
    pub ratio: f64,
    pub bounds: Option<(f64, f64)>,
    pub verdict: Verdict,
    /// Timed in shared rounds.
    pub paired: bool,
    /// The ratio while the machine was busy, if that differs.
    pub when_busy: Option<f64>,
    /// The ratio on aligned data, if that differs.
    pub when_aligned: Option<f64>,
}

impl Relative {
    pub(super) const BASELINE: Self = Self::new(1.0, Some((1.0, 1.0)), Verdict::Baseline, true);

    const fn new(ratio: f64, bounds: Option<(f64, f64)>, verdict: Verdict, paired: bool) -> Self {
        Self { ratio, bounds, verdict, paired, when_busy: None, when_aligned: None }
    }

    pub(super) fn paired(
        Ratio { value, confidence_interval: bounds, when_contended: when_busy }: Ratio,
        runtime: &Runtime,
    ) -> Self {
        // Unoptimised code says nothing about the variants.
        let trusted = bounds.filter(|_| !runtime.baseline_tier);
        let verdict = Verdict::with_margins(trusted, get_margin(runtime), SAME_MARGIN);
        Self { when_busy, ..Self::new(value, bounds, verdict, true) }
    }

    /// Rounded as a link rounds it, with the interval no narrower.
    pub(super) fn measured(ratio: Ratio, runtime: &Runtime) -> Self {
        let value = on_grid(ratio.value, f64::round);
        let bounds = ratio
            .confidence_interval
            .map(|(low, high)| (on_grid(low, f64::floor), on_grid(high, f64::ceil)));
        let when_busy = ratio.when_contended.map(|busy| on_grid(busy, f64::round));
        Self::paired(
            Ratio { value, confidence_interval: bounds, when_contended: when_busy },
            runtime,
        )
    }

    /// Cases timed apart. Drift between them is in no interval, so there is no verdict.
    pub fn unpaired(case: &Timing, baseline: &Timing) -> Option<Self> {
        let ratio = case.time / baseline.time;
        ratio.is_normal().then_some(Self::new(ratio, None, Verdict::Withheld, false))
    }

    /// Two rows of another tool's report, judged as its users would judge them.
    pub(super) fn imported(case: &Timing, baseline: &Timing) -> Option<Self> {
        let [this, base] = [case, baseline].map(|it| it.bounds.unwrap_or((it.time, it.time)));
        let (low, high) = (this.0 / base.1, this.1 / base.0);
        let (verdict, bounds) = match case.bounds.and(baseline.bounds) {
            Some(_) => (Verdict::of(Some((low, high))), high.is_finite().then_some((low, high))),
            None => (Verdict::with_margins(Some((low / DRIFT, high * DRIFT)), 1.0, 1.0), None),
        };
        Some(Self { verdict, bounds, ..Self::unpaired(case, baseline)? })
    }

    /// Of two ratios to one baseline.
    pub(super) fn over(self, other: Self, runtime: &Runtime) -> Self {
        let bounds = self.bounds.zip(other.bounds).map(|(a, b)| (a.0 / b.1, a.1 / b.0));
        Self::paired(
            Ratio {
                value: self.ratio / other.ratio,
                confidence_interval: bounds,
                when_contended: None,
            },
            runtime,
        )
    }

    /// The baseline's time over the case's.
    pub(super) fn inverse(self) -> Self {
        Self {
            ratio: self.ratio.recip(),
            bounds: self.bounds.map(|(low, high)| (high.recip(), low.recip())),
            verdict: match self.verdict {
                Verdict::Faster => Verdict::Slower,
                Verdict::Slower => Verdict::Faster,
                other => other,
            },
            paired: self.paired,
            when_busy: self.when_busy.map(f64::recip),
            when_aligned: self.when_aligned.map(f64::recip),
        }
    }

    /// Such as "9.3× faster", or "29× the time, not paired".
    pub fn in_words(self) -> String {
        let caveat = match self {
            Self { verdict: Verdict::Uncompared, .. } => UNCOMPARED_SUFFIX,
            Self { paired: false, .. } => ", not paired",
            Self { verdict: Verdict::Withheld, .. } => ", unlike work",
            Self { when_busy: Some(_), .. } => " †",
            _ => "",
        };
        self.verdict.in_words(self.ratio) + caveat
    }
}
