//! What a history keeps of each run.

use super::Kind;
use crate::{
    Analysis, Set,
    analysis::{analyse_times, quiet_limit},
    why::Subject,
};
use indexmap::IndexSet;
use lanebench_model::{
    Author, Build, Case, Digest, Group, GroupSize, Machine, Outcome, Run, RuntimeKind, Time,
};
use serde::Serialize;

pub const MAX_RUNS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Key {
    pub experiment: String,
    pub size: GroupSize,
    pub variant: String,
    pub target: String,
    /// Without its version, which changes over a long series.
    pub runtime: String,
}

/// What is kept of a run, so that a long series need not be in memory whole.
pub struct HistoryEntry {
    pub label: String,
    pub recorded: String,
    pub(super) code_digest: Option<Digest>,
    pub(super) is_partial: bool,
    pub(super) machine: Machine,
    pub(super) runtimes: Vec<RuntimeEntry>,
}

pub(super) struct RuntimeEntry {
    pub(super) name: String,
    pub(super) kind: RuntimeKind,
    pub(super) author: Author,
    pub(super) compiler: String,
    /// NaN where the run holds no state.
    pub(super) quiet_limit: f64,
    pub(super) sound: bool,
    /// An index into the keys, the time, and the code's hash.
    pub(super) cases: Vec<(u32, Time, Code)>,
    /// The cases with no time, and any fault that is why.
    pub(super) untimed: Vec<(u32, Option<Kind>)>,
}

/// A hash; whether it covers all that the case reaches; and the number of its tags.
pub(super) type Code = (Option<Digest>, bool, u16);

/// Runs being gathered.
#[derive(Default)]
pub struct Entries {
    pub entries: Vec<HistoryEntry>,
    pub(super) keys: IndexSet<Key>,
    /// Each combination that any case has. There are few.
    pub(super) tags: IndexSet<String>,
}

impl Entries {
    /// `name` labels a run that has no label of its own.
    pub fn add(&mut self, run: &Run, name: &str) {
        self.add_with_other_runs(run, name, &[]);
    }

    /// A variant that fails in one of `other_runs` also fails in `run`, if their code digests are equal.
    pub fn add_with_other_runs(&mut self, run: &Run, name: &str, other_runs: &[&Run]) {
        let analyses = analyse_times(&[Set::from_run(run)], other_runs, None);
        let runtimes = analyses.chunk_by(|a, b| std::ptr::eq(a.runtime, b.runtime));
        let runtimes = runtimes.map(|analyses| self.add_runtime(run, analyses)).collect();
        let label = [&run.label, name, &run.recorded]
            .into_iter()
            .find(|label| !label.is_empty())
            .unwrap_or("unnamed");
        self.entries.push(HistoryEntry {
            label: label.to_owned(),
            recorded: run.recorded.clone(),
            code_digest: run.code_digest,
            is_partial: run.partial,
            machine: run.machine.clone(),
            runtimes,
        });
    }

    fn add_runtime(&mut self, run: &Run, analyses: &[Analysis]) -> RuntimeEntry {
        let runtime = analyses[0].runtime;
        let is_job = runtime.kind == RuntimeKind::Imported && run.runtimes.len() > 1;
        let (mut cases, mut untimed) = (Vec::new(), Vec::new());
        for Analysis { group, rows, .. } in analyses {
            for row in rows {
                let case = row.case;
                let key = Key {
                    experiment: group.experiment.clone(),
                    size: group.size.clone(),
                    variant: match &case.build {
                        Build::Only => case.variant.clone(),
                        build => format!("{} ({})", case.variant, build.name()),
                    },
                    target: case.target_name().to_owned(),
                    runtime: if is_job { &runtime.name } else { runtime.family() }.to_owned(),
                };
                let key_index = self.keys.insert_full(key).0 as u32;
                match (row.time(), row.get_outcome()) {
                    (Some(time), _) if time > Time::ZERO => {
                        cases.push((
                            key_index,
                            time,
                            self.add_code(group, case).unwrap_or_default(),
                        ));
                    }
                    (_, Outcome::Wrong { .. }) => untimed.push((key_index, Some(Kind::Wrong))),
                    (_, Outcome::Failed(_)) => untimed.push((key_index, Some(Kind::Failed))),
                    _ => untimed.push((key_index, None)),
                }
            }
        }
        RuntimeEntry {
            name: runtime.name.clone(),
            kind: runtime.kind,
            author: runtime.author,
            compiler: runtime.compiler.clone(),
            quiet_limit: quiet_limit(runtime),
            sound: !runtime.emulated && !runtime.baseline_tier,
            cases,
            untimed,
        }
    }

    fn add_code(&mut self, group: &Group, case: &Case) -> Option<Code> {
        let code = case.code.as_ref()?;
        let tags = code.findings.as_ref().map(|_| Subject::new(group, case, None).tag_names());
        let tags_index = self.tags.insert_full(tags.unwrap_or_default()).0;
        Some((Some(code.hash), !code.incomplete, tags_index as u16))
    }
}
