use super::{
    row::{Row, Side},
    state::MachineState,
};
use crate::{
    Analysis, Set,
    analysis::analyse_times,
    gate::{GateInput, RegressionRule},
    import::UNNAMED,
    tables::describe_code_versions,
};
use indexmap::IndexMap;
use itertools::Itertools;
use lanebench_model::{Run, Runtime};
use serde::Serialize;
use std::hash::Hash;

#[derive(Serialize)]
pub struct Comparison<'a> {
    #[serde(skip)]
    pub runs: [&'a Run; 2],
    pub threshold: f64,
    pub geometric_mean: Option<f64>,
    /// What differs between the runs besides their times.
    pub notes: Vec<String>,
    pub rows: Vec<Row<'a>>,
}

/// Pairs runtimes by name, then by family, and then if each run has one left over from one tool.
fn pair_runtimes<'a>(
    old: &'a Run,
    new: &'a Run,
) -> Vec<(Option<&'a Runtime>, Option<&'a Runtime>)> {
    let mut left: Vec<&Runtime> = old.runtimes.iter().collect();
    let mut pairs: Vec<_> = new.runtimes.iter().map(|runtime| (None, runtime)).collect();
    let single = old.runtimes.len() == 1 && new.runtimes.len() == 1;
    type Likeness<'a> = &'a dyn Fn(&Runtime, &Runtime) -> bool;
    let likenesses: [Likeness; 3] =
        [&|a, b| a.name == b.name, &|a, b| a.family() == b.family(), &|a, b| {
            single && a.targets == b.targets
        }];
    for alike in likenesses {
        for (before, after) in pairs.iter_mut().filter(|(before, _)| before.is_none()) {
            let found = left.iter().position(|candidate| alike(candidate, after));
            *before = found.map(|index| left.remove(index));
        }
    }
    let pairs = pairs.into_iter().map(|(before, after)| (before, Some(after)));
    pairs.chain(left.into_iter().map(|runtime| (Some(runtime), None))).collect()
}

/// Each case of `analysis`, with the key that identifies it in both runs.
fn list_cases<'a, 'b>(
    analysis: &'b Analysis<'a>,
    is_unnamed: bool,
) -> impl Iterator<Item = (impl Hash + Eq + use<'a>, Side<'a, 'b>)> {
    let group = analysis.group;
    analysis.rows.iter().map(move |row| {
        let (experiment, case) = (if is_unnamed { "" } else { &group.experiment }, row.case);
        ((experiment, &group.size, &case.variant, case.target_name(), &case.build), (group, row))
    })
}

fn describe_difference(subject: &str, old: &str, new: &str) -> Option<String> {
    (old != new && !old.is_empty() && !new.is_empty())
        .then(|| format!("The {subject} differs: {old} before, {new} now."))
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Run, new: &'a Run, threshold: f64) -> Self {
        Self::with_other_runs(old, new, &[], threshold)
    }

    /// A variant that fails in one of `other_runs` also fails in the run with the same code digest.
    pub fn with_other_runs(
        old: &'a Run,
        new: &'a Run,
        other_runs: &[&'a Run],
        threshold: f64,
    ) -> Self {
        let runs = [old, new];
        let [old_offsets, new_offsets] = runs.map(|run| match run.settings.align {
            Some(offset) => format!("offset {offset}"),
            None => "a cycle of offsets".to_owned(),
        });
        let mut notes = vec![
            describe_difference("CPU", &old.machine.cpu, &new.machine.cpu),
            describe_difference("OS", &old.machine.os, &new.machine.os),
            describe_difference("data alignment", &old_offsets, &new_offsets),
        ];
        let rule = RegressionRule::for_separate_runs(threshold, new.cases().count());
        // A table does not name its class, and a JSON report of the same benchmarks does.
        let is_unnamed =
            runs.iter().any(|run| run.groups().all(|group| group.experiment == UNNAMED));
        // With equal digests, `old` keeps its times, so that a new crash still counts as a regression.
        let is_same_code = old.code_digest == new.code_digest;
        let analyses = [
            analyse_times(&[Set::from_run(old)], if is_same_code { &[] } else { other_runs }, None),
            analyse_times(&[Set::from_run(new)], &[other_runs, &[old]].concat(), None),
        ];
        let [old_runtimes, new_runtimes] = analyses.each_ref().map(|analyses| {
            analyses.iter().into_group_map_by(|analysis| std::ptr::from_ref(analysis.runtime))
        });
        let mut rows = Vec::new();
        for (before, after) in pair_runtimes(old, new) {
            let mut state = MachineState::Unknown;
            if let (Some(before), Some(after)) = (before, after) {
                state = MachineState::compare_runtimes(
                    before,
                    after,
                    old.machine.cpu == new.machine.cpu,
                );
                notes.extend([
                    describe_difference("runtime", &before.name, &after.name),
                    describe_difference("compiler", &before.compiler, &after.compiler),
                    state.get_note(after),
                ]);
            }
            let name = after.or(before).map_or("", |runtime| &runtime.name);
            let [old_cases, new_cases] =
                [(&old_runtimes, before), (&new_runtimes, after)].map(|(all, runtime)| {
                    let analyses =
                        runtime.and_then(|runtime| all.get(&std::ptr::from_ref(runtime)));
                    analyses
                        .into_iter()
                        .flatten()
                        .flat_map(move |&analysis| list_cases(analysis, is_unnamed))
                });
            let mut unmatched = IndexMap::<_, Vec<_>>::new();
            old_cases.for_each(|(key, side)| unmatched.entry(key).or_default().push(side));
            for (key, side) in new_cases {
                let old_side = unmatched.get_mut(&key).and_then(Vec::pop);
                rows.push(Row::new(name, side, [old_side, Some(side)], state, rule));
            }
            for side in unmatched.into_values().flatten() {
                rows.push(Row::new(name, side, [Some(side), None], state, rule));
            }
        }
        let changed_count = rows.iter().filter(|row| row.code_changed).count();
        if changed_count > 0 {
            notes.push(Some(format!("The code differs in {changed_count} of the cases.")));
        } else {
            notes.push(describe_code_versions(runs.map(|run| run.code_digest)));
        }
        let logs: Vec<f64> = rows.iter().filter_map(|row| row.ratio).map(f64::ln).collect();
        let geometric_mean =
            (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        let notes = notes.into_iter().flatten().unique().collect();
        Self { runs, threshold, geometric_mean, notes, rows }
    }

    pub fn get_gate_input(&self) -> GateInput {
        GateInput {
            cases: self
                .rows
                .iter()
                .map(|row| (format!("{} ({})", row.format_case(), row.runtime), row.gate_verdict))
                .collect(),
            is_partial: self.runs.iter().any(|run| run.partial),
        }
    }
}
