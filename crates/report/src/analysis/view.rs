use super::{
    failures::FailureIndex,
    group::{Analysis, Row},
    relative::Relative,
    timing::{Timing, quiet_limit},
};
use indexmap::{IndexMap, IndexSet};
use lanebench_model::{
    Build, Case, CaseName, CompactSort, Digest, Role, Run, Runtime, RuntimeKind,
};
use std::{collections::HashMap, rc::Rc};

/// A run, under the name that its reader knows it by.
#[derive(Clone)]
pub struct Set<'a> {
    pub name: String,
    pub run: &'a Run,
}

/// The sets that are shown, analysed against one baseline.
pub struct View<'a> {
    pub sets: Vec<Set<'a>>,
    /// In place of each run's own.
    pub baseline: Option<CaseName>,
    /// In the order of the sets, their runtimes and their groups.
    pub analyses: Vec<Analysis<'a>>,
}

impl<'a> Set<'a> {
    pub fn from_run(run: &'a Run) -> Self {
        Self { name: run.name().to_owned(), run }
    }

    /// Anyone can write a link, so its results never pass for the reader's own.
    pub fn shown_name(&self) -> String {
        if self.run.linked {
            format!("From a link, “{}”", self.name)
        } else {
            self.name.clone()
        }
    }

    pub fn title(&self, runtime: &Runtime) -> String {
        let (mut title, cpu) = (self.shown_name(), &self.run.machine.cpu);
        if self.name != runtime.name {
            title += &format!(": {}", runtime.name);
        }
        if title.contains(cpu) { title } else { format!("{title} on {cpu}") }
    }
}

impl<'a> View<'a> {
    pub fn of(runs: &'a [Run], baseline: Option<&CaseName>) -> Self {
        Self::new(runs.iter().map(Set::from_run).collect(), baseline.cloned(), None)
    }

    /// Sets that share a name are numbered.
    pub fn new(
        mut sets: Vec<Set<'a>>,
        baseline: Option<CaseName>,
        experiment: Option<&str>,
    ) -> Self {
        let mut seen = HashMap::new();
        for set in &mut sets {
            let count = *seen.entry(set.shown_name()).and_modify(|it| *it += 1).or_insert(1);
            set.name.extend((count > 1).then(|| format!(" ({count})")));
        }
        let mut view = Self { analyses: analyse_times(&sets, &[], experiment), sets, baseline };
        view.group_indices().iter().for_each(|group| view.relate(group));
        view
    }

    fn group_indices(&self) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (index, Analysis { group, code_version, .. }) in self.analyses.iter().enumerate() {
            groups.entry((&group.experiment, code_version, &group.size)).or_default().push(index);
        }
        groups.into_values().collect()
    }

    /// The analyses of each experiment, code version and size, in the order that they first appear.
    pub fn groups(&self) -> Vec<Vec<&Analysis<'a>>> {
        let analyses = |group: Vec<usize>| group.iter().map(|&at| &self.analyses[at]).collect();
        self.group_indices().into_iter().map(analyses).collect()
    }

    /// The analyses of each runtime.
    pub fn runtimes(&self) -> impl Iterator<Item = &[Analysis<'a>]> {
        self.analyses.chunk_by(|a, b| std::ptr::eq(a.runtime, b.runtime))
    }

    pub fn baseline_of(&self, set: usize) -> Option<&CaseName> {
        self.baseline.as_ref().or(self.sets[set].run.settings.baseline.as_ref())
    }

    /// Gives each row of one experiment and size its baseline: the chosen case, wherever it ran, or
    /// else the one that its report states, its twin in Main, or its runtime's first.
    fn relate(&mut self, group: &[usize]) {
        // Where each variant has a time: its set, analysis and row.
        let mut places = HashMap::<&str, Vec<(usize, usize, usize)>>::new();
        for &at in group {
            for (row, case, _) in self.analyses[at].timed() {
                places.entry(&case.variant).or_default().push((self.analyses[at].set, at, row));
            }
        }
        let in_set = |variant: &str, set: usize| {
            let all = places.get(variant).map_or(&[][..], Vec::as_slice);
            &all[all.partition_point(|it| it.0 < set)..all.partition_point(|it| it.0 <= set)]
        };
        for &at in group {
            let (all, own) = (&self.analyses, &self.analyses[at]);
            let timed: Vec<_> = own.timed().map(|(row, case, _)| (row, case)).collect();
            let chosen = self.baseline_of(own.set).and_then(|name| {
                let here = name.find(timed.iter().map(|it| it.1)).map(|it| (at, timed[it].0));
                let is_named = |&(at, row): &(usize, usize)| name.names(all[at].rows[row].case);
                let elsewhere =
                    in_set(&name.variant, own.set).iter().chain(places.get(&*name.variant)?);
                let elsewhere =
                    elsewhere.map(|&(_, at, row)| (at, row)).filter(|_| name.target.is_some());
                here.into_iter().chain(elsewhere).find(is_named).or(here)
            });
            let by_build =
                chosen.is_none() && own.group.cases.iter().any(|it| it.build == Build::Pr);
            let stated = |row: usize| {
                let name = own.rows[row].case.summary()?.baseline.as_ref()?;
                let mut found =
                    in_set(&name.variant, own.set).iter().map(|&(_, at, row)| (at, row));
                found.find(|&(at, _)| all[at].runtime.name == name.runtime)
            };
            let usual = |row| if by_build { own.twin_of(row).unwrap_or(row) } else { timed[0].0 };
            // Another tool's missing baseline is never replaced with a different row.
            let is_chosen_untimed = own.runtime.kind == RuntimeKind::Imported
                && self
                    .baseline_of(own.set)
                    .is_some_and(|name| own.group.cases.iter().any(|case| name.names(case)));
            let find_baseline = |row: usize, case: &Case| {
                let is_missing = case.summary().is_some_and(|summary| summary.is_baseline_missing);
                if chosen.is_some() || is_chosen_untimed || is_missing {
                    chosen
                } else {
                    Some(stated(row).unwrap_or_else(|| (at, usual(row))))
                }
            };
            let baselines: Vec<_> = (timed.iter())
                .filter_map(|&(row, case)| Some((row, find_baseline(row, case)?)))
                .collect();

            for (row, (holder_at, base)) in baselines {
                let (own, holder) = (&self.analyses[at], &self.analyses[holder_at]);
                let timings = own.rows[row].timing.as_ref().zip(holder.rows[base].timing.as_ref());
                let relative = timings.and_then(|(this, that)| match own.runtime.kind {
                    _ if holder_at == at => own.relate(row, base),
                    RuntimeKind::Imported if holder.set == own.set => {
                        Relative::imported(this, that)
                    }
                    _ => Relative::unpaired(this, that),
                });
                let baseline = Some((holder.runtime, holder.rows[base].case));
                let stored = own.rows[row].case.summary().and_then(|it| it.ratio_against);
                let anchor = stored
                    .filter(|&it| it < own.rows.len())
                    .unwrap_or(if holder_at == at { base } else { timed[0].0 });
                let to_anchor = if (holder_at, base) == (at, anchor) {
                    relative
                } else {
                    own.relate(row, anchor)
                };
                let row = &mut self.analyses[at].rows[row];
                (row.relative, row.baseline) = (relative, baseline);
                row.anchor = to_anchor.filter(|it| it.paired).map(|it| (anchor, it));
            }
        }
    }
}

/// The distinct code digests of `runs`, in order of their earliest recorded time.
pub fn list_code_versions(mut runs: Vec<&Run>) -> Vec<Option<Digest>> {
    runs.order_by(|a, b| a.recorded.cmp(&b.recorded));
    let mut versions = Vec::new();
    for run in runs {
        if !versions.contains(&run.code_digest) {
            versions.push(run.code_digest);
        }
    }
    versions
}

/// The analyses of `sets`, with their times and failures but without ratios. A failure in one of
/// `other_runs` applies to each set with the same code digest.
pub fn analyse_times<'a>(
    sets: &[Set<'a>],
    other_runs: &[&'a Run],
    experiment: Option<&str>,
) -> Vec<Analysis<'a>> {
    let mut digests = HashMap::<_, IndexSet<_>>::new();
    let runs = || sets.iter().map(|set| set.run);
    for version in list_code_versions(runs().collect()) {
        for run in runs().filter(|run| run.code_digest == version) {
            for group in run.groups() {
                digests.entry(&group.experiment).or_default().insert(&run.code_digest);
            }
        }
    }
    let failures = FailureIndex::new(runs().chain(other_runs.iter().copied()));
    let mut analyses = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        for runtime in &set.run.runtimes {
            let (title, quiet_limit) = (Rc::from(set.title(runtime)), quiet_limit(runtime));
            let groups = runtime.groups.iter().filter(|group| {
                experiment.is_none_or(|name| group.experiment == name && !group.cases.is_empty())
            });
            analyses.extend(groups.map(|group| {
                let rows = group.cases.iter().map(|case| {
                    let variant_failure = failures.find_failure(index, group, case);
                    let timing = Timing::of(runtime, group, case, quiet_limit)
                        .filter(|_| variant_failure.is_none());
                    let (relative, baseline, anchor) = (None, None, None);
                    Row { case, variant_failure, timing, relative, baseline, anchor }
                });
                let versions = &digests[&group.experiment];
                let version_index = versions.get_index_of(&&set.run.code_digest);
                let code_version =
                    version_index.filter(|_| versions.len() > 1).map(|index| index + 1);
                let label = &set.run.label;
                let (set, title, rows) = (index, Rc::clone(&title), rows.collect());
                Analysis { set, title, code_version, label, runtime, group, rows, quiet_limit }
            }));
        }
    }
    analyses
}

/// A browser's best case on one core, the native one, and the first's time over the second's.
pub fn against_native<'a, 'b>(
    browser: &'b Analysis<'a>,
    native: &'b Analysis<'a>,
) -> Option<(&'b Row<'a>, &'b Row<'a>, Relative)> {
    // Where the variants may do different jobs, the first stands for the group.
    let only = browser.group.cases.first().filter(|_| browser.runtime.uncompared);
    let does_the_job = |case: &Case| {
        case.role == Role::Variant && only.is_none_or(|it| it.variant == case.variant)
    };
    let best = |analysis: &'b Analysis<'a>| {
        Some(
            &analysis.rows
                [analysis.fastest(|case| does_the_job(case) && analysis.is_ranked(case))?],
        )
    };
    let (here, there) = (best(browser)?, best(native)?);
    Some((here, there, Relative::unpaired(here.timing.as_ref()?, there.timing.as_ref()?)?))
}
