//! A user's variant that fails at any size, on any target or in any runtime has no valid time at all.

use lanebench_model::{
    Author, Build, Case, Digest, Failure, FailureKind, Group, Outcome, Run, Runtime, RuntimeKind,
};
use std::{collections::HashMap, rc::Rc};

/// Prefixes of an inherited outcome's text, which exports store in place of the case's time.
const WRONG_OUTPUT: &str = "a wrong output";
const NO_RESULT: &str = "it gave no result";

/// Identifies the code that a run measured.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CodeIdentity {
    Digest(Digest),
    /// Without a digest, only a run's own cases are known to share their code.
    RunIndex(usize),
}

/// The code, experiment, variant and build.
type VariantKey<'a> = (CodeIdentity, &'a str, &'a str, &'a Build);

/// The first failure of a variant.
pub struct VariantFailure {
    /// What the variant's other cases inherit. It omits the detail, which may quote private input.
    pub outcome: Outcome,
    /// Names the variant, the location and the detail.
    pub note: String,
    /// False if it comes from a link or is an exported copy of `outcome`.
    is_original: bool,
}

pub struct FailureIndex<'a> {
    identities: Vec<CodeIdentity>,
    failures: HashMap<VariantKey<'a>, Rc<VariantFailure>>,
}

impl<'a> FailureIndex<'a> {
    pub fn new(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let (mut identities, mut failures) = (Vec::new(), HashMap::new());
        for (run_index, run) in runs.into_iter().enumerate() {
            let identity =
                run.code_digest.map_or(CodeIdentity::RunIndex(run_index), CodeIdentity::Digest);
            identities.push(identity);
            for runtime in &run.runtimes {
                for group in &runtime.groups {
                    for case in &group.cases {
                        if let Some(failure) = derive_failure(run, runtime, group, case) {
                            let key = (identity, &*group.experiment, &*case.variant, &case.build);
                            let failure = Rc::new(failure);
                            let first = failures.entry(key).or_insert_with(|| Rc::clone(&failure));
                            if failure.is_original && !first.is_original {
                                *first = failure;
                            }
                        }
                    }
                }
            }
        }
        Self { identities, failures }
    }

    /// The first failure of the variant of `case`, in any run of the same code.
    pub fn find_failure(
        &self,
        run_index: usize,
        group: &'a Group,
        case: &'a Case,
    ) -> Option<Rc<VariantFailure>> {
        let key = (self.identities[run_index], &*group.experiment, &*case.variant, &case.build);
        self.failures.get(&key).cloned()
    }
}

fn derive_failure(
    run: &Run,
    runtime: &Runtime,
    group: &Group,
    case: &Case,
) -> Option<VariantFailure> {
    // A benchmark that fails in Main must not remove the reference times of its other parameters.
    let is_reference = runtime.uncompared && case.build == Build::Main;
    if runtime.author != Author::User || runtime.kind == RuntimeKind::Imported || is_reference {
        return None;
    }
    let (prefix, detail, cause) = match &case.outcome {
        Outcome::Wrong { difference, .. } => (WRONG_OUTPUT, difference, None),
        Outcome::Failed(Failure { cause, reason }) if *cause != FailureKind::OutOfMemory => {
            (NO_RESULT, reason, Some(*cause))
        }
        _ => return None,
    };
    let exported_location = detail.strip_prefix(prefix);
    let location = match (exported_location, group.size.as_str()) {
        (Some(location), _) => location.to_owned(),
        // A link does not distinguish the case that failed from those that inherit its failure.
        _ if run.linked => String::new(),
        (_, "") => format!(" on {} ({})", case.target_name(), runtime.name),
        (_, size) => format!(" at size {size} on {} ({})", case.target_name(), runtime.name),
    };
    let text = format!("{prefix}{location}");
    let (outcome, summary, separator) = match cause {
        Some(cause) => (Outcome::Failed(Failure::new(cause, text)), "has no result", ": "),
        None => (
            Outcome::Wrong { expected: None, difference: text },
            "has a wrong output",
            ": it gave ",
        ),
    };
    let mut note = case.variant.clone();
    if case.build != Build::Only {
        note += &format!(" ({})", case.build.name());
    }
    note += &format!(" {summary}{location}");
    if exported_location.is_none() && !detail.is_empty() {
        note += &format!("{separator}{detail}");
    }
    note.push('.');
    Some(VariantFailure { outcome, note, is_original: exported_location.is_none() && !run.linked })
}
