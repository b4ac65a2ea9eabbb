//! Migrates the runs of earlier releases. Only this module infers properties from names, as the
//! first release stored nothing else.

use crate::{Author, Build, Engine, FailureKind, Group, Outcome, Role, Runtime, RuntimeKind};

pub(crate) fn upgrade(runtimes: &mut [Runtime], is_imported: bool) {
    for runtime in runtimes.iter_mut().filter(|runtime| runtime.kind == RuntimeKind::Unstated) {
        let engine = Engine::ALL.into_iter().find(|engine| runtime.name.starts_with(engine.name()));
        runtime.kind = match runtime.name.as_str() {
            _ if is_imported => RuntimeKind::Imported,
            "native" | "emulated" => RuntimeKind::Native,
            _ => RuntimeKind::Browser(engine),
        };
        let is_user_code = |group: &Group| {
            group.experiment.ends_with(".rs")
                || group.cases.iter().any(|case| case.variant == "yours")
        };
        if runtime.kind != RuntimeKind::Imported {
            runtime.author = if runtime.groups.iter().any(is_user_code) {
                Author::User
            } else {
                Author::BuiltIn
            };
            runtime.groups.iter_mut().for_each(upgrade_group);
            // Its hashes omitted callees, which only user code has.
            let codes = runtime
                .groups
                .iter_mut()
                .flat_map(|group| &mut group.cases)
                .flat_map(|case| &mut case.code);
            codes.for_each(|code| code.incomplete = runtime.author == Author::User);
        }
    }
}

fn upgrade_group(group: &mut Group) {
    let is_baseline =
        |case: &crate::Case| case.summary().and_then(|summary| summary.ratio) == Some([1.0; 3]);
    let baselines: Vec<_> =
        (0..).zip(group.cases.clone()).filter(|(_, case)| is_baseline(case)).collect();
    for case in &mut group.cases {
        case.role = match case.variant.as_str() {
            _ if group.experiment.ends_with(".rs") => Role::Variant,
            "limit" => Role::Ceiling,
            "simd-threads" => Role::Threaded,
            _ => Role::Variant,
        };
        // With two builds, each of Main's cases was a baseline.
        let counterpart = baselines.iter().find(|(_, other)| {
            (&other.variant, other.target) == (&case.variant, case.target)
                && (other.build == Build::Main || other.build == case.build)
        });
        match &mut case.outcome {
            Outcome::Summary(summary) => {
                let baseline =
                    counterpart.or(baselines.first()).filter(|_| summary.ratio.is_some());
                summary.ratio_against = baseline.map(|&(index, _)| index);
                // A link's `error` was half of the median's interval.
                let half_width = summary.error.take();
                summary.confidence_interval = (summary.median.zip(half_width))
                    .map(|(median, half)| ((median - half).max(median / 1e3), median + half));
            }
            Outcome::Failed(failure) => match failure.reason.as_str() {
                "there is not enough memory for this size" => {
                    failure.cause = FailureKind::OutOfMemory;
                }
                "its output was wrong" => case.outcome = Outcome::wrong(),
                "it was not timed" => case.outcome = Outcome::Checked,
                _ => {}
            },
            _ => {}
        }
    }
}
