use crate::{
    args,
    output::{PlainResults, Results},
    runtimes::{Measured, Runtimes, Workload, native},
    selection,
    status::Status,
};
use anyhow::Result;
use lanebench_model::{Request, Settings};
use lanebench_report::{View, export, tables};

pub fn run(args: &args::Check) -> Result<Status> {
    args.print.format.reject_link()?;
    let has_browser = !args.runtimes.browsers.is_empty();
    let request = selection::create_request(
        native::load_built_in().module.description(),
        &args.groups,
        &args.cases,
        Settings::default(),
        has_browser,
    )?;
    let Measured { run, result, .. } = Runtimes::find(&args.runtimes)?.measure_run(
        &Workload::default(),
        &Request { check_only: true, ..request },
        None,
    );
    let status = Status::from_run(&run);
    if !run.runtimes.is_empty() {
        let runs = [run];
        let view = View::of(&runs, None);
        let (document, records) = (tables::check_document(&view), tables::check_records(&view));
        PlainResults { document, records, json: export::json(&view) }.print(args.print.format)?;
    }
    result.and(status)
}
