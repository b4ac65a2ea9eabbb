use crate::{
    args::{self, Format},
    output::{self, Report, destination::Destination},
    runtimes::{Measured, Runtimes, Workload, native},
    selection,
    status::Status,
};
use anyhow::Result;
use lanebench_model::Request;
use lanebench_report::View;

pub fn run(args: &args::Run) -> Result<Status> {
    let options = &args.measurement;

    let has_browser = !options.runtimes.browsers.is_empty();
    let request = selection::create_request(
        native::load_built_in().module.description(),
        &args.groups,
        &options.cases,
        options.to_settings(),
        has_browser,
    )?;
    let runtimes = Runtimes::find(&options.runtimes)?;
    let file = options.output.as_deref().map(Destination::new).transpose()?;

    // A saved run will be compared with other runs, so it is measured for longer.
    let linger = file.is_some() || options.print.format == Format::Json;
    let Measured { mut run, result, .. } =
        runtimes.measure_run(&Workload::default(), &Request { linger, ..request }, None);
    run.label.clone_from(&options.label);
    let report = Report::new(View::of(std::slice::from_ref(&run), None), Vec::new());
    output::write_report(&report, options.print.format, file.as_ref())?;
    result.and_then(|()| Status::from_run(&run))
}
