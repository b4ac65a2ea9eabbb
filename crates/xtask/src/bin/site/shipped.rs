//! The results that come with the site: recorded native runs, and published .NET times.

use crate::files::{files_in, workspace, write_json};
use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};
use lanebench_model::{Build, Case, Machine, Outcome, Run, Runtime, Summary, Time};
use serde::Deserialize;
use std::fs;

pub fn write_recorded() -> Result<()> {
    let mut runs = Vec::new();
    for path in files_in("www/recorded")? {
        runs.extend(
            lanebench_report::read(&fs::read_to_string(&path)?)
                .with_context(|| path.display().to_string())?,
        );
    }
    // Emulated times mean nothing, and a browser's are the reader's to take.
    runs.iter_mut().for_each(|run| {
        run.runtimes.retain(Runtime::is_native);
    });
    write_json("assets/recorded.json", &runs)
}

#[derive(Deserialize)]
struct Published {
    source: String,
    cpu: String,
    note: String,
    runtime: String,
    experiment: String,
    size: String,
    variant: String,
    method: String,
    mean_ns: Time,
    error_ns: Option<Time>,
    stddev_ns: Option<Time>,
}

/// A run for each source, machine and note. Returns the experiments that they cover.
pub fn write_published() -> Result<Vec<String>> {
    let path = workspace().join("www/published.tsv");
    let (mut rows_by_run, mut experiments) = (IndexMap::<_, Vec<_>>::new(), IndexSet::new());
    for row in csv::ReaderBuilder::new().delimiter(b'\t').from_path(path)?.deserialize() {
        let row: Published = row?;
        let (mean, error, stddev) = (Some(row.mean_ns), row.error_ns, row.stddev_ns);
        let outcome = Outcome::Summary(Summary { mean, error, stddev, ..Summary::default() });
        let case = Case { build: Build::from(row.method), ..Case::new(row.variant, outcome) };
        experiments.insert(row.experiment.clone());
        let rows = rows_by_run.entry([row.cpu, row.source, row.note]).or_default();
        rows.push(([row.runtime, row.experiment, row.size], case));
    }
    let create_run = |([cpu, source, note], rows): ([String; 3], _)| {
        let label = format!("Another machine, {cpu}, {source}, {note}");
        let mut run = Run::new(Machine { cpu, ..Machine::default() });
        (run.label, run.source) = (label.trim_end_matches(", ").to_owned(), source);
        run.runtimes = lanebench_report::group_imported_cases(rows);
        run
    };
    write_json("assets/published.json", &Vec::from_iter(rows_by_run.into_iter().map(create_run)))?;
    Ok(experiments.into_iter().collect())
}
