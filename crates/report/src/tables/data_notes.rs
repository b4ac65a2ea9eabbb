//! What a user's functions were given, and what was noticed of them.

use crate::{Analysis, units, why::describe_allocations};
use itertools::Itertools;
use lanebench_model::{Behaviour, Case, DataSource};

/// Whether no case's time grows with generated data, so that the times say nothing of real data.
pub fn reads_nothing_through(analysis: &Analysis) -> bool {
    let source = analysis.group.data.as_ref().map(|data| data.source);
    matches!(source, Some(DataSource::Generated(_)))
        && analysis.timed().map(|(_, case, _)| case.behaviour.is_flat).all_equal_value() == Ok(true)
}

/// What a reader must know to believe the times.
pub fn cautions(analysis: &Analysis) -> Vec<String> {
    let variants = |has: fn(&Behaviour) -> bool| {
        let cases = analysis.timed().map(|(_, case, _)| case).filter(|case| has(&case.behaviour));
        Some(units::list(cases.map(|case| &case.variant).dedup())).filter(|list| !list.is_empty())
    };
    let mut notes = Vec::new();
    if let Some(data) = &analysis.group.data {
        let kind = data.timed_on.name();
        notes.extend(match data.source {
            _ if data.exits_early => {
                Some(format!("Timed on {kind} data, as the functions stop early on other kinds."))
            }
            DataSource::Generated(asked) if asked.is_some() || !data.passed_over.is_empty() => {
                Some(format!("Timed on {kind} data."))
            }
            _ => None,
        });
        let has_no_size = analysis.group.elements.is_none() && analysis.timed().next().is_some();
        notes.extend(has_no_size.then(|| {
            "No argument has a size. A `pub fn input(size: usize)` can make one depend on it."
                .to_owned()
        }));
        let passed_over = units::list(data.passed_over.iter().map(|it| it.name()));
        notes.extend((!passed_over.is_empty()).then(|| {
            format!(
                "The first variant gives no result on {passed_over} data, so that was passed over."
            )
        }));
        notes.extend(variants(|it| it.is_learnt).map(|names| {
            format!("Timed on changing data, {} versions in turn, as the branch predictor learns a single one for {names}.", data.versions)
        }));
    }
    notes.extend(match reads_nothing_through(analysis) {
        true => Some("No time grows with the size, on any kind of data that was tried. Supply data that the functions read through, with a `pub fn input` or the command line's --input.".to_owned()),
        false => variants(|it| it.is_flat).map(|names| format!("The time of {names} does not grow with the size.")),
    });
    notes.extend(variants(|it| it.is_uncompared).map(|names| {
        format!("The output of {names} was not compared with the first variant's, because of another signature or a result that cannot be read.")
    }));
    notes
}

/// The caveat for a crate's benchmarks, if `analyses` has any.
pub fn describe_uncompared_jobs(analyses: &[Analysis]) -> Option<String> {
    analyses.iter().any(|analysis| analysis.runtime.uncompared).then(|| {
        "Outputs were not compared, and a group's functions may do different jobs, so no ratio between them is advice.".to_owned()
    })
}

pub fn details(analysis: &Analysis) -> Vec<String> {
    let scalars = analysis.group.data.iter().filter(|data| !data.scalars.is_empty());
    let scalars = scalars.map(|data| format!("Scalar arguments, in order: {}.", data.scalars));
    let describe = |case: &Case| Some(format!("{} {}", case.variant, describe_allocations(case)?));
    let list = analysis.timed().filter_map(|(_, case, _)| describe(case)).dedup().join("; ");
    scalars.chain((!list.is_empty()).then(|| format!("Allocations for a call: {list}."))).collect()
}
