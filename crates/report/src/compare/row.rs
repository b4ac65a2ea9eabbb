//! One case in two runs, and what its change is called.

use super::state::MachineState;
use crate::{
    analysis::{self, Timing},
    gate::{CaseVerdict, Classification, DRIFT, MIN_CHANGE, RESIDUAL_DRIFT, RegressionRule},
    tables::verdict_cell,
    why::{Subject, change_of_tags},
};
use lanebench_measure::paired::ALPHA;
use lanebench_model::{Case, Group, Outcome, Role, Time};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

/// Elements. More outgrow a core's own caches.
const FITS_ONE_CORE: u64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It has no right output now.
    Broken,
    Slower,
    Faster,
    Unsure,
    Added,
    Removed,
    Same,
}

impl Change {
    pub fn name(self) -> &'static str {
        ["broken", "slower", "faster", "unsure", "added", "removed", "same"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Row<'a> {
    pub experiment: &'a str,
    pub size: &'a str,
    pub variant: &'a str,
    pub target: &'a str,
    pub runtime: &'a str,
    #[serde(rename = "old_ns")]
    pub old: Option<Time>,
    #[serde(rename = "new_ns")]
    pub new: Option<Time>,
    pub ratio: Option<f64>,
    pub bounds: Option<(f64, f64)>,
    pub verdict: Change,
    pub code_changed: bool,
    /// In either run, its output was not compared with the baseline's.
    pub uncompared: bool,
    /// Such as "was vector-256, is now scalar".
    pub findings: Option<String>,
    #[serde(skip)]
    pub(super) cases: (Option<&'a Case>, Option<&'a Case>),
    /// For each side without a time, the reason: such as "wrong output".
    #[serde(skip)]
    pub(super) untimed_labels: [Option<String>; 2],
    /// The first failure of its variant in the new code.
    #[serde(skip)]
    pub(super) failure_note: Option<String>,
    #[serde(skip)]
    pub(super) gate_verdict: CaseVerdict,
    /// It needs other cores or the memory that they share, which the yardsticks do not watch.
    #[serde(skip)]
    is_exposed: bool,
}

/// A case in one of the two runs.
pub(super) type Side<'a, 'b> = (&'a Group, &'b analysis::Row<'a>);

impl<'a> Row<'a> {
    /// `sides` are the old and the new one. `named_by` is the newer of those that exist.
    pub(super) fn new(
        runtime: &'a str,
        named_by: Side<'a, '_>,
        sides: [Option<Side<'a, '_>>; 2],
        state: MachineState,
        rule: RegressionRule,
    ) -> Self {
        let (group, case) = (named_by.0, named_by.1.case);
        let rows = sides.map(|side| side.map(|(_, row)| row));
        let timings = rows.map(|row| row?.timing.as_ref());
        let [old, new] = rows.map(|row| row?.time());
        let [old_hash, new_hash] = rows.map(|row| Some(&row?.case.code.as_ref()?.hash));
        let [old_tags, new_tags] = rows.map(|row| {
            let subject = row.map(|row| Subject::new(group, row.case, row.timing.as_ref()));
            subject
                .filter(|subject| subject.hot.is_some())
                .map(|subject| subject.tag_names())
                .unwrap_or_default()
        });
        let code_changed = old_hash.zip(new_hash).is_some_and(|(old, new)| old != new);
        let mut row = Self {
            findings: change_of_tags(&old_tags, &new_tags).filter(|_| code_changed),
            experiment: &group.experiment,
            size: &group.size,
            variant: &case.variant,
            target: case.target_name(),
            runtime,
            old,
            new,
            ratio: old.zip(new).map(|(old, new)| new / old).filter(|ratio| ratio.is_normal()),
            bounds: None,
            verdict: Change::Removed,
            gate_verdict: if old.is_some() { CaseVerdict::Lost } else { CaseVerdict::Added },
            code_changed,
            uncompared: rows
                .iter()
                .flatten()
                .any(|row| row.timing.is_some() && row.case.behaviour.is_uncompared),
            untimed_labels: rows.map(|row| {
                row.filter(|row| row.timing.is_none()).map(|row| verdict_cell(row).text)
            }),
            failure_note: rows[1].and_then(|row| row.get_failure_note()).map(String::from),
            cases: rows.map(|row| Some(row?.case)).into(),
            is_exposed: case.role == Role::Threaded
                || group.size_in_elements() > FITS_ONE_CORE && case.target.is_some(),
        };
        let Some(new_row) = rows[1] else { return row };
        (row.verdict, row.gate_verdict) = match (new_row.get_outcome(), timings) {
            (Outcome::Wrong { .. }, _) | (Outcome::Failed(_), [Some(_), _]) => {
                (Change::Broken, CaseVerdict::Regressed)
            }
            (_, [Some(old), Some(new)]) => row.judge_change(old, new, state, rule),
            (_, [_, None]) if rows[0].is_some() => (Change::Unsure, row.gate_verdict),
            _ => (Change::Added, CaseVerdict::Added),
        };
        if row.failure_note.is_some() {
            row.verdict = Change::Broken;
        }
        row
    }

    /// Such as `sum 1000 simd@x64-avx2`.
    pub(super) fn format_case(&self) -> String {
        let case = self.cases.1.or(self.cases.0).map(Case::to_string).unwrap_or_default();
        let group = format!("{} {}", self.experiment, self.size);
        format!("{} {case}", group.trim_end())
    }

    /// Whether both runs executed the same instructions, including those of every callee.
    fn has_identical_code(&self) -> bool {
        let is_complete = |case: Option<&Case>| {
            case.and_then(|case| case.code.as_ref()).is_some_and(|code| !code.incomplete)
        };
        !self.code_changed && is_complete(self.cases.0) && is_complete(self.cases.1)
    }

    /// Also sets `self.bounds`.
    fn judge_change(
        &mut self,
        old: &Timing,
        new: &Timing,
        state: MachineState,
        rule: RegressionRule,
    ) -> (Change, CaseVerdict) {
        let has_spread = old.bounds.and(new.bounds).is_some();
        let is_state_known = has_spread && !self.is_exposed && !old.was_busy && !new.was_busy;
        let allowance = match state {
            MachineState::Unoptimised => return (Change::Unsure, CaseVerdict::Unoptimised),
            MachineState::Alike { allowance } if is_state_known => Some(allowance),
            _ => None,
        };
        let clock_ratio = old.cycle.zip(new.cycle).map_or(1.0, |(old, new)| new / old);
        let get_bounds = |alpha| Some(estimate_bounds(old, new, allowance, clock_ratio, alpha));
        self.bounds = get_bounds(ALPHA).filter(|(low, high)| low.is_finite() && high.is_finite());

        let (before, after) = (get_interval(old), get_interval(new));
        let is_negligible = has_spread && (after.1 - before.0).max(before.1 - after.0) < MIN_CHANGE;
        match rule.classify_change(new.time / old.time, new.time - old.time, get_bounds) {
            Classification::Slower => (Change::Slower, CaseVerdict::Regressed),
            Classification::Faster => (Change::Faster, CaseVerdict::Passed),
            Classification::Same => (Change::Same, CaseVerdict::Passed),
            _ if is_negligible => (Change::Same, CaseVerdict::Passed),
            Classification::Unconfirmed | Classification::Unsure => {
                let is_state_alike = allowance.is_some() && clock_ratio <= RESIDUAL_DRIFT;
                // In a large suite on a shared machine, some unchanged case always drifts.
                let is_noise = is_state_alike
                    || matches!(state, MachineState::Alike { .. }) && self.has_identical_code();
                let tolerance = if is_noise { DRIFT } else { RESIDUAL_DRIFT };
                // An inflated old time can hide the regression of changed code.
                let may_be_masked = self.code_changed
                    && (state == MachineState::OldContended || old.was_busy && !new.was_busy)
                    && rule.is_slower(old.time / DRIFT, new.time, 1.0);
                match may_be_masked || rule.is_slower(old.time, new.time, tolerance) {
                    true => (Change::Unsure, CaseVerdict::Undecided),
                    false => (Change::Unsure, CaseVerdict::Passed),
                }
            }
        }
    }
}

fn get_interval(timing: &Timing) -> (Time, Time) {
    timing.bounds.unwrap_or((timing.time, timing.time))
}

/// The interval of `new` over `old`. `allowance` is `None` if the state is unlike or unknown.
fn estimate_bounds(
    old: &Timing,
    new: &Timing,
    allowance: Option<f64>,
    clock_ratio: f64,
    alpha: f64,
) -> (f64, f64) {
    let (before, after) = (get_interval(old), get_interval(new));
    let (mut low, mut high) = (after.0 / before.1, after.1 / before.0);
    // Chance separates two intervals end to end with a probability of about ALPHA². Links store no
    // other interval, so a smaller `alpha` scales this one by the ratio of the normal quantiles.
    if alpha < ALPHA * ALPHA {
        let get_quantile = |alpha: f64| Normal::standard().inverse_cdf(alpha / 2.0);
        let (ratio, scale) =
            (new.time / old.time, get_quantile(alpha) / get_quantile(ALPHA * ALPHA));
        [low, high] = [low, high].map(|bound| ratio * (bound / ratio).powf(scale));
    }
    let factor = RESIDUAL_DRIFT * allowance.unwrap_or(1.0);
    (low, high) = (low / factor, high * factor);
    if allowance.is_none() {
        // A contended run's interval already spans drift, so DRIFT applies to the old median.
        low = low.min(after.0 / old.time / DRIFT);
        high = high.max(new.time / before.0 * DRIFT);
    }
    // A slower clock may or may not be why a case is slower, so the interval covers both.
    (low / clock_ratio.max(1.0), high / clock_ratio.min(1.0))
}
