use crate::{
    args, input, interrupt,
    output::{self, PlainResults, Results},
    runtimes::{Measured, Runtimes, Workload, native},
    selection,
    status::Status,
};
use anyhow::{Context, Result, ensure};
use lanebench_model::{Request, Settings};
use lanebench_report::{
    View,
    tables::{
        coverage::{self, MIN_RUNS},
        selftest,
    },
};

/// The number of runs that `--coverage` measures when it is given none.
const COVERAGE_RUN_COUNT: usize = 10;

fn report_coverage(args: &args::Selftest, files: &[String], settings: Settings) -> Result<Status> {
    let mut runs = input::read_all_runs(files)?;
    if files.is_empty() {
        let built_in = native::load_built_in();
        let experiments =
            built_in.module.description().experiments.iter().filter(|info| !info.hidden);
        let groups = experiments.flat_map(selection::list_default_groups).collect();
        let (request, runtimes) =
            (Request { groups, settings, ..Request::default() }, Runtimes::find(&args.runtimes)?);
        while runs.len() < COVERAGE_RUN_COUNT && !interrupt::is_requested() {
            let Measured { run, result, .. } =
                runtimes.measure_run(&Workload::default(), &request, None);
            runs.push(result.map(|()| run)?);
        }
    }
    runs.retain(|run| !run.partial);
    let coverages = coverage::of(&View::of(&runs, None));
    ensure!(
        !coverages.is_empty(),
        "coverage needs {MIN_RUNS} or more whole runs that have paired cases in common"
    );
    let (document, records) = (coverage::document(&coverages), coverage::records(&coverages));
    let json = output::to_json(&coverages);
    PlainResults { document, records, json }.print(args.print.format).map(|()| Status::Success)
}

pub fn run(args: &args::Selftest) -> Result<Status> {
    args.print.format.reject_link()?;
    let settings = args.timing.to_settings();
    Request { settings: settings.clone(), ..Request::default() }.validate(&[])?;
    if let Some(files) = &args.coverage {
        return report_coverage(args, files, settings);
    }
    let find_planted_percent = |fraction: f64| {
        selftest::PLANTED[1..]
            .iter()
            .copied()
            .find(|percent| (percent - 100.0 * fraction).abs() < 1e-9)
    };
    let planted = args
        .planted
        .map(|fraction| find_planted_percent(fraction).context("--planted takes 0.5, 1, 2 or 5"))
        .transpose()?;
    let create_requests = |in_browser| {
        selftest::requests(
            args.trials,
            planted.unwrap_or(selftest::planted_percent(in_browser, !args.runtimes.no_isolation)),
            &settings,
        )
    };
    let mut tallies = Vec::new();
    let result = Runtimes::find(&args.runtimes)?.measure_each(
        &Workload::default(),
        create_requests,
        &mut Vec::new(),
        None,
        |trial, elapsed| {
            if let Some(elapsed) = elapsed {
                selftest::count(&mut tallies, trial, elapsed);
            }
        },
    );
    let (document, records) = (selftest::document(&tallies), selftest::records(&tallies));
    PlainResults { document, records, json: output::to_json(&tallies) }.print(args.print.format)?;
    result.map(|()| Status::Success)
}
