//! Checks user functions on every input distribution, including those that are not timed.

use crate::sampling::{batch_timer::Fault, context::GroupContext};
use lanebench_guest::{Offsets, data::DataPlan};
use lanebench_model::{
    DataSource, Failure, FailureKind, InputConfig, InputDistribution, Outcome, Size, ValidationRun,
};

/// The size limit for the distributions that are not timed.
const MAX_VALIDATION_SIZE: u64 = 1 << 14;

/// Also records the first distribution that every class accepts, and loads it.
pub fn check_all_distributions(group: &mut GroupContext, source: DataSource) -> Result<(), Fault> {
    fail_crashed_cases(group, source);
    let (distributions, mut passed_over, mut timed_on) = (source.kinds(), Vec::new(), None);
    for &distribution in &distributions {
        let size = match timed_on {
            Some(_) => Size::Count(group.cases.name.size.elements().min(MAX_VALIDATION_SIZE)),
            None => group.cases.name.size,
        };
        let (plan, mut is_skipped) = (DataPlan::of(distribution), false);
        group.load_input(size, plan)?;
        for case in group.record.list_checked_cases() {
            let reference = find_reference(group, case);
            if find_crash(group, reference, distribution).is_some() {
                is_skipped = true;
                continue;
            }
            let is_quiet = reference == case && distribution != distributions[0];
            let module = &mut group.timer.modules[group.cases.locations[case].module];
            module.set_data(DataPlan { is_quiet, ..plan })?;
            let validation_run = Some(ValidationRun::Data(distribution));
            group.check_case(case, size, validation_run, &[Offsets::default()])?;
        }
        if is_skipped {
            passed_over.push(distribution);
        } else {
            timed_on.get_or_insert(distribution);
        }
    }
    let (checked_cases, classes) = (group.record.list_checked_cases(), &group.cases.classes);
    for &case in &checked_cases {
        let has_class = group.cases.locations[case].get_case(&group.timer.modules).class.is_some();
        group.record.cases[case].behaviour.is_uncompared =
            !has_class || classes[case] != classes[checked_cases[0]];
    }
    group.record.data = Some(InputConfig {
        source,
        timed_on: timed_on.unwrap_or(distributions[0]),
        passed_over,
        exits_early: false,
        versions: 1,
        keeps_destination: false,
        scalars: String::new(),
    });
    Ok(group.load_timed_input()?)
}

/// The first case of the same class that has not failed.
fn find_reference(group: &GroupContext, case: usize) -> usize {
    let (mut checked_cases, classes) =
        (group.record.list_checked_cases().into_iter(), &group.cases.classes);
    checked_cases.find(|&other| classes[other] == classes[case]).unwrap_or(case)
}

fn find_crash<'a>(
    group: &GroupContext<'a>,
    case: usize,
    distribution: InputDistribution,
) -> Option<&'a Failure> {
    let expected = group.get_case_id(case, Some(ValidationRun::Data(distribution)));
    let (_, failure) = group.cases.list_crashes().find(|(id, _)| {
        (&id.case, &id.build, id.validation_run)
            == (&expected.case, &expected.build, expected.validation_run)
    })?;
    Some(failure)
}

/// A class's reference may crash on some distributions, which are then skipped. Any other crash
/// fails its case.
fn fail_crashed_cases(group: &mut GroupContext, source: DataSource) {
    let distributions = source.kinds();
    for case in 0..group.record.cases.len() {
        let find = |&distribution| Some((distribution, find_crash(group, case, distribution)?));
        let crashes: Vec<_> = distributions.iter().filter_map(find).collect();
        let crashed = group.record.cases[case].clone();
        let (Some(&(distribution, Failure { cause, reason })), Outcome::Checked) =
            (crashes.first(), &crashed.outcome)
        else {
            continue;
        };
        let is_reference = find_reference(group, case) == case;
        let reason = match (is_reference, source) {
            _ if distribution == distributions[0] && *cause == FailureKind::Stopped => {
                format!("{reason}. If it is only slow, a smaller size may help")
            }
            (true, _) if crashes.len() < distributions.len() => continue,
            (true, DataSource::Generated(_)) => format!(
                "{reason}, on every kind of data at this size. Add a `pub fn input(size: usize)` that supplies what it needs, or use another size"
            ),
            (_, DataSource::Generated(_)) => format!("{reason}, on {} data", distribution.name()),
            _ => reason.clone(),
        };
        // A reference fails on all targets at once, as each would need a restart per distribution.
        for other in &mut group.record.cases {
            if (&other.variant, &other.build) == (&crashed.variant, &crashed.build)
                && (is_reference || other.target == crashed.target)
                && other.outcome == Outcome::Checked
            {
                other.outcome = Outcome::Failed(Failure::new(*cause, &reason));
            }
        }
    }
}
