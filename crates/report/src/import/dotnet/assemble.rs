//! Benchmarks as a run.

use super::{
    benchmark::{Batch, Benchmark, UNNAMED},
    jobs, ratios,
    times::is_missing,
};
use crate::import::imported::group_imported_cases;
use lanebench_model::{
    Baseline, Case, Failure, FailureKind, MAX_CASES, Machine, Outcome, ReadError, Run, Summary,
};
use std::collections::HashMap;

/// A benchmark under the names that it has in a run.
struct Placed {
    runtime: String,
    class: String,
    size: String,
    method: String,
    summary: Option<Summary>,
}

impl Placed {
    fn name(&self) -> Baseline {
        Baseline { runtime: self.runtime.clone(), variant: self.method.clone() }
    }
}

pub fn assemble(machine: Machine, batches: Vec<Batch>) -> Result<Run, ReadError> {
    if batches.iter().map(|batch| batch.benchmarks.len()).sum::<usize>() > MAX_CASES {
        return Err(ReadError::TooManyCases);
    }
    let mut rows = place(batches);
    add_default_baselines(&mut rows);

    let mut run = Run::new(machine);
    run.source = "BenchmarkDotNet".to_owned();
    let failure = Failure::new(FailureKind::Other, "BenchmarkDotNet has no figures for it");
    run.runtimes = group_imported_cases(rows.into_iter().map(|row| {
        let outcome =
            row.summary.map_or_else(|| Outcome::Failed(failure.clone()), Outcome::Summary);
        ([row.runtime, row.class, row.size], Case::new(row.method, outcome))
    }));
    Ok(run)
}

/// Each benchmark once, with any baseline that its table states.
fn place(batches: Vec<Batch>) -> Vec<Placed> {
    let mut rows = Vec::new();
    let mut seen: HashMap<[String; 4], Vec<Option<Summary>>> = HashMap::new();
    for mut batch in batches {
        let (mut names, mut fresh) = (Vec::new(), Vec::new());
        let baselines = ratios::baselines(&batch.benchmarks);
        apply_categories(&mut batch.benchmarks, &baselines);
        for ((mut runtime, benchmark), baseline) in
            jobs::names(&batch).into_iter().zip(batch.benchmarks).zip(baselines)
        {
            runtime.extend(batch.machine.iter().map(|machine| format!(" on {machine}")));
            let size = benchmark.size();
            let Benchmark { class, method, summary, .. } = benchmark;
            // A log repeats its tables. The same case with other figures is another attempt, as when
            // tables from before and after a change are pasted together.
            let attempts = seen
                .entry([runtime.clone(), class.clone(), size.clone(), method.clone()])
                .or_default();
            let is_fresh = attempts.last() != Some(&summary);
            attempts.extend(is_fresh.then(|| summary.clone()));
            if attempts.len() > 1 {
                runtime = format!("{runtime} ({})", attempts.len());
            }
            let row = Placed { runtime, class, size, method, summary };
            names.push(row.name());
            fresh.extend(is_fresh.then_some((row, baseline)));
        }
        for (mut row, baseline) in fresh {
            if let Some(summary) = &mut row.summary {
                summary.baseline = baseline.map(|row| names[row].clone());
                summary.is_baseline_missing = batch.states_baselines && baseline.is_none();
            }
            rows.push(row);
        }
    }
    rows
}

/// Makes each category an experiment of its own. If a baseline is shared between categories, they
/// must stay in one experiment, so the category goes into the variant's name instead.
fn apply_categories(benchmarks: &mut [Benchmark], baselines: &[Option<usize>]) {
    let shares_baseline = benchmarks.iter().zip(baselines).any(|(benchmark, baseline)| {
        baseline.is_some_and(|index| benchmarks[index].category != benchmark.category)
    });
    for Benchmark { class, category, method, .. } in benchmarks {
        if is_missing(category) {
            continue;
        } else if shares_baseline {
            *method = format!("{method} [{category}]");
        } else if class == UNNAMED {
            class.clone_from(category);
        } else {
            *class = format!("{class}/{category}");
        }
    }
}

/// For reports that state no baselines. Where jobs share a method, each row is against its method in the first job. Otherwise it is
/// against the first method.
fn add_default_baselines(rows: &mut [Placed]) {
    let mut groups: HashMap<_, Vec<&mut Placed>> = HashMap::new();
    for row in rows.iter_mut().filter(|row| row.summary.is_some()) {
        groups.entry((row.class.clone(), row.size.clone())).or_default().push(row);
    }
    for group in groups.into_values() {
        let mut firsts = HashMap::new();
        for row in &group {
            firsts.entry(row.method.clone()).or_insert_with(|| row.name());
        }
        let only = (firsts.len() == group.len()).then(|| group[0].name());
        for Placed { method, summary, .. } in group {
            if let Some(Summary { baseline: missing @ None, is_baseline_missing: false, .. }) =
                summary
            {
                *missing = only.as_ref().or(firsts.get(method)).cloned();
            }
        }
    }
}
