use crate::{
    args, input,
    output::{Report, Results},
    status::Status,
};
use anyhow::{Result, ensure};
use lanebench_model::Run;
use lanebench_report::View;

pub fn run(args: &args::Show) -> Result<Status> {
    let runs = input::read_all_runs(&args.runs)?;
    if let Some(baseline) = &args.baseline {
        ensure!(
            runs.iter().flat_map(Run::cases).any(|case| baseline.names(case)),
            "none of these runs has a case {baseline}"
        );
    }
    Report::new(View::of(&runs, args.baseline.as_ref()), Vec::new())
        .print(args.print.format)
        .map(|()| Status::Success)
}
