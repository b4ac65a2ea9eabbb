use crate::{
    args, input,
    output::{self, Results, terminal},
    status::Status,
};
use anyhow::{Result, ensure};
use lanebench_report::{
    document::{Document, Table},
    history::{Entries, History, MAX_RUNS},
};
use rayon::prelude::*;

/// The number of files that are read in parallel, which bounds memory use.
const BATCH_SIZE: usize = 16;

impl Results for History {
    fn to_document(&self) -> Document {
        self.document()
    }

    fn to_records(&self) -> Table {
        self.records()
    }

    fn to_json(&self) -> String {
        output::to_json(&self.findings())
    }

    fn to_html(&self) -> String {
        lanebench_report::chart::html::history(self)
    }
}

pub fn run(args: &args::History) -> Result<Status> {
    args.print.format.reject_link()?;
    let mut entries = Entries::default();
    let check_run_count = |run_count: usize| {
        ensure!(run_count <= MAX_RUNS, "a history holds at most {MAX_RUNS} runs");
        Ok(())
    };
    check_run_count(args.runs.len())?;
    for batch in args.runs.chunks(BATCH_SIZE) {
        let results: Vec<_> = batch.par_iter().map(|argument| input::read_runs(argument)).collect();
        for (argument, runs) in batch.iter().zip(results) {
            runs?.iter().for_each(|run| entries.add(run, &input::get_default_label(argument)));
        }
        check_run_count(entries.entries.len())?;
    }
    if !args.keep_order {
        entries.sort_by_time().iter().for_each(|note| terminal::print_note(note));
    }
    let history = entries.analyse(args.threshold.or_default());
    ensure!(!history.series.is_empty(), "these runs hold no times");
    history.print(args.print.format)?;
    Ok(Status::apply_gate(&history.get_gate_input(), None))
}
