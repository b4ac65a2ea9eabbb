//! Pairs each case of the PR with its counterpart in Main, and classifies the change.

use crate::{
    Analysis, View,
    analysis::{Relative, get_margin},
    gate::{CaseVerdict, Classification, DRIFT, GateInput, RESIDUAL_DRIFT, RegressionRule},
};
use lanebench_model::{Build, Case, CompactSort, FailureKind, Outcome};

pub(super) struct Pair<'a> {
    pub analysis: &'a Analysis<'a>,
    pub pr: usize,
    pub main: usize,
    pub relative: Relative,
    pub classification: Classification,
    verdict: CaseVerdict,
}

pub struct Builds<'a> {
    pub(super) view: &'a View<'a>,
    /// The cases with a time in both builds, the worst first.
    pub(super) pairs: Vec<Pair<'a>>,
    pub(super) threshold: f64,
}

impl<'a> Pair<'a> {
    fn new(
        analysis: &'a Analysis<'a>,
        [pr, main]: [usize; 2],
        threshold: f64,
        case_count: usize,
    ) -> Option<Self> {
        let (relative, old) = (analysis.relate(pr, main)?, analysis.rows[main].time()?);
        let new = old * relative.ratio;
        let threshold = threshold.max(get_margin(analysis.runtime) - 1.0);
        let rule = RegressionRule::for_paired_builds(threshold, case_count);
        let get_bounds = |alpha| analysis.get_paired_bounds(pr, main, alpha);
        let classification = match analysis.runtime.baseline_tier {
            true => Classification::Unsure,
            false => rule.classify_change(relative.ratio, new - old, get_bounds),
        };
        let verdict = match classification {
            _ if analysis.runtime.baseline_tier => CaseVerdict::Unoptimised,
            Classification::Slower => CaseVerdict::Regressed,
            // With this few replicates, no ratio within drift could have been confirmed.
            Classification::Unconfirmed if get_bounds(rule.corrected_alpha).is_none() => {
                CaseVerdict::Undecided
            }
            Classification::Unsure => {
                let allowance = if relative.bounds.is_some() { DRIFT } else { RESIDUAL_DRIFT };
                match rule.is_slower(old, new, allowance) {
                    true => CaseVerdict::Undecided,
                    false => CaseVerdict::Passed,
                }
            }
            _ => CaseVerdict::Passed,
        };
        Some(Self { analysis, pr, main, relative, classification, verdict })
    }

    pub fn get_case(&self) -> &Case {
        self.analysis.rows[self.pr].case
    }
}

/// Such as `sum@x64 at size 1000, native`.
pub(super) fn format_case_name(analysis: &Analysis, case: &Case) -> String {
    let name = format!("{}@{}", analysis.job_of(&case.variant), case.target_name());
    match analysis.group.size.as_str() {
        "" => format!("{name}, {}", analysis.runtime.name),
        size => format!("{name} at size {size}, {}", analysis.runtime.name),
    }
}

impl<'a> Builds<'a> {
    pub fn of(view: &'a View<'a>, threshold: f64) -> Self {
        let mut twins = Vec::new();
        for analysis in &view.analyses {
            for (pr, ..) in analysis.timed().filter(|(_, case, _)| case.build == Build::Pr) {
                twins.extend(analysis.twin_of(pr).map(|main| (analysis, [pr, main])));
            }
        }
        let mut pairs: Vec<_> = (twins.iter())
            .filter_map(|&(analysis, rows)| Pair::new(analysis, rows, threshold, twins.len()))
            .collect();
        pairs.order_by_key(|pair| pair.classification);
        Self { view, pairs, threshold }
    }

    /// With a single build, a case passes unless it has a wrong output or no result.
    pub fn get_gate_input(&self) -> GateInput {
        let is_partial = self.view.sets.iter().any(|set| set.run.partial);
        let mut input = GateInput { is_partial, ..GateInput::default() };
        for pair in &self.pairs {
            input.add_case(format_case_name(pair.analysis, pair.get_case()), pair.verdict);
        }
        for analysis in &self.view.analyses {
            for row in &analysis.rows {
                let has_timed_pr = || {
                    (analysis.timed())
                        .any(|(_, other, _)| other.build == Build::Pr && row.case.is_twin_of(other))
                };
                let verdict = match (&row.case.build, row.get_outcome()) {
                    (_, Outcome::Failed(failure)) if failure.cause == FailureKind::OutOfMemory => {
                        CaseVerdict::Lost
                    }
                    (Build::Main, _) if row.timing.is_some() && !has_timed_pr() => {
                        CaseVerdict::Lost
                    }
                    (Build::Main, _) => continue,
                    (_, Outcome::Wrong { .. } | Outcome::Failed(_)) => CaseVerdict::Regressed,
                    // It is in `pairs`, or it was added, which never changes the outcome.
                    (Build::Pr, _) => continue,
                    _ => CaseVerdict::Passed,
                };
                input.add_case(format_case_name(analysis, row.case), verdict);
            }
        }
        input
    }
}
