use crate::{
    args, input,
    output::{self, Results},
    status::Status,
};
use anyhow::{Result, bail};
use lanebench_model::Run;
use lanebench_report::{
    View,
    compare::Comparison,
    document::{Document, Table},
    export,
};

impl Results for Comparison<'_> {
    fn to_document(&self) -> Document {
        self.document()
    }

    fn to_records(&self) -> Table {
        self.records()
    }

    fn to_json(&self) -> String {
        output::to_json(self)
    }

    fn to_link(&self) -> Result<String> {
        Ok(format!(
            "results?tab=compare&r={}",
            export::link(&View::of(&self.runs.map(Run::clone), None))
        ))
    }
}

/// The page saves browser and native results as two runs, so runs with distinct runtimes are
/// merged.
fn read_merged_run(argument: &str) -> Result<Run> {
    let mut runs = input::read_runs(argument)?;
    let run_count = runs.len();
    runs.sort_by_key(|run| run.machine.cpu.is_empty());
    let mut merged = runs.remove(0);
    for run in runs {
        merged.partial |= run.partial;
        for runtime in run.runtimes {
            if merged.runtimes.iter().any(|other| other.name == runtime.name) {
                bail!(
                    "compare takes one run on each side, and one side holds {run_count}: `lanebench show` takes any number"
                );
            }
            merged.runtimes.push(runtime);
        }
    }
    Ok(merged)
}

pub fn run(args: &args::Compare) -> Result<Status> {
    let (old, new) = (read_merged_run(&args.old)?, read_merged_run(&args.new)?);
    let comparison = Comparison::new(&old, &new, args.threshold.or_default());
    comparison.print(args.print.format)?;
    Ok(Status::apply_gate(&comparison.get_gate_input(), Some(args.allow_missing)))
}
