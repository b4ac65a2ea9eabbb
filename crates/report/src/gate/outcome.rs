//! Turns the verdicts of all cases into the outcome that sets the exit status.

use crate::{document::Part, units};

const MAX_LISTED_CASES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseVerdict {
    /// It was compared, and no regression was found.
    Passed,
    /// It is slower, or it has a wrong output or no result.
    Regressed,
    /// The old side has no time for it.
    Added,
    /// The old side has it, and the new side has no time for it.
    Lost,
    /// Its code on the new side does not build or start. `allow_missing` does not apply.
    Unbuilt,
    /// It was emulated or not optimised, so no ratio is evidence.
    Unoptimised,
    /// The evidence suggests a regression, and drift or too few samples prevent a decision.
    Undecided,
}

#[derive(Clone, Debug, Default)]
pub struct GateInput {
    /// Each case's display name and verdict.
    pub cases: Vec<(String, CaseVerdict)>,
    /// A run was interrupted or failed, so it lacks cases or rounds.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GateOutcome {
    /// The comparison was made and found no regression.
    Passed,
    Regression,
    NotCompared(NotComparedReason),
}

/// Each list holds case names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotComparedReason {
    #[error("a run was cut short, so it cannot rule out a regression: run it again")]
    PartialRun,
    #[error("{} did not build or start", format_names(.0))]
    UnbuiltCases(Vec<String>),
    #[error("the old and new results have no timed case in common")]
    NoCommonCases,
    #[error("the new results lack {}", format_names(.0))]
    LostCases(Vec<String>),
    #[error("{} ran emulated or unoptimised", format_names(.0))]
    UnoptimisedCases(Vec<String>),
    #[error(
        "{} may be slower, but drift or noise could account for the times: measure again",
        format_names(.0)
    )]
    UndecidedCases(Vec<String>),
}

fn format_names(names: &[String]) -> String {
    units::first_few(names.iter().cloned(), MAX_LISTED_CASES)
}

impl GateInput {
    /// Also for benchmarks that are in no run, such as those of a removed bench target.
    pub fn add_case(&mut self, name: impl Into<String>, verdict: CaseVerdict) {
        self.cases.push((name.into(), verdict));
    }

    fn find_cases(&self, expected: CaseVerdict) -> Option<Vec<String>> {
        let matching = self.cases.iter().filter(|(_, verdict)| *verdict == expected);
        let names: Vec<_> = matching.map(|(name, _)| name.clone()).collect();
        (!names.is_empty()).then_some(names)
    }

    /// For a report, whose reader does not see the exit status.
    pub(crate) fn get_warning(&self) -> Option<Part> {
        match decide_outcome(self, false) {
            GateOutcome::NotCompared(reason) => {
                Some(Part::Warning(format!("The comparison is incomplete: {reason}.")))
            }
            GateOutcome::Passed | GateOutcome::Regression => None,
        }
    }
}

/// A regression takes precedence, as no missing evidence can undo it.
pub fn decide_outcome(input: &GateInput, allow_missing: bool) -> GateOutcome {
    use {CaseVerdict::*, NotComparedReason::*};
    let has_verdict = |expected| input.cases.iter().any(|(_, verdict)| *verdict == expected);
    if has_verdict(Regressed) {
        return GateOutcome::Regression;
    }
    let reason = if input.is_partial {
        PartialRun
    } else if let Some(names) = input.find_cases(Unbuilt) {
        UnbuiltCases(names)
    } else if ![Passed, Unoptimised, Undecided].into_iter().any(has_verdict) {
        NoCommonCases
    } else if !allow_missing && let Some(names) = input.find_cases(Lost) {
        LostCases(names)
    } else if let Some(names) = input.find_cases(Unoptimised) {
        UnoptimisedCases(names)
    } else if let Some(names) = input.find_cases(Undecided) {
        UndecidedCases(names)
    } else {
        return GateOutcome::Passed;
    };
    GateOutcome::NotCompared(reason)
}
