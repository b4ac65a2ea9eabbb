//! `lanebench bench`: builds a crate's criterion benchmarks, lists them, times them and reports.

mod groups;
mod listings;
mod page;
mod plan;
mod skipped;

use crate::{
    args, interrupt,
    output::{
        self, Report,
        destination::{self, Destination},
        terminal,
    },
    pipeline::{Measurement, UserCode, UserListings, notes},
    runtimes::{
        Runtimes, Workload,
        native::{Libraries, LibraryKind},
    },
    server::hosting,
    services::WatchApi,
    site::Site,
    status::Status,
};
use anyhow::{Result, anyhow, ensure};
use lanebench_build::{
    Revision,
    benches::{Bench, BuiltBenches, CargoOptions, Workspace},
};
use lanebench_model::{Build, Request, Run, Target};
use lanebench_report::{View, builds::Builds, document::Part, gate::CaseVerdict};
use plan::Plan;
use skipped::SkippedBenchmarks;
use std::{path::Path, sync::Arc};

pub fn run(args: &args::Bench) -> Result<Status> {
    let options = &args.measurement;
    check_arguments(args)?;
    let runtimes = Runtimes::find(&options.runtimes)?;
    let file = options.output.as_deref().map(Destination::new).transpose()?;
    let listener = args.serve.then(|| hosting::listen(&args.server)).transpose()?;
    let manifest =
        std::path::absolute(args.manifest_path.as_deref().unwrap_or(Path::new("Cargo.toml")))?;
    let revision = args
        .comparison
        .against
        .as_ref()
        .map(|name| Revision::find(&manifest.with_file_name(""), name))
        .transpose()?;
    // Among the commits that `git bisect` tries, some may have no benchmarks or no crate.
    let report_untestable = |error: anyhow::Error| {
        terminal::print_note(&format!("error: {error:#}"));
        Ok(Status::Untestable)
    };
    let workspace = match read_workspace(args) {
        Err(error) if revision.is_some() => return report_untestable(error),
        workspace => workspace?,
    };
    let targets = plan::select_targets(args, &workspace, runtimes.has_browsers() || args.serve)?;

    interrupt::install_handler();
    let spinner =
        indicatif::ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    let log_step = move |bench: &Bench, build: &Build, target: Target| {
        spinner.set_message(format!("Building {} for {target} {}", bench.get_name(), build.name()));
    };
    // The braces move `log_step` into a temporary, so the spinner is cleared after the build.
    let built =
        workspace.compile(&targets, revision.as_ref(), interrupt::is_requested, &{ log_step })?;
    destination::protect_inputs(options.output.as_deref(), &built.sources)?;
    let mut skipped = SkippedBenchmarks::from_build(&workspace, &built, revision.as_ref());
    if built.artifacts.is_empty() {
        return report_untestable(anyhow!("the benchmarks do not build"));
    }
    let listings = listings::list_benchmarks(args, &workspace, &built, &runtimes, &mut skipped)?;
    let plan = Plan::new(&workspace, &built, &listings, &mut skipped)?;
    let request = match plan.create_request(args) {
        Err(error) if revision.is_some() || skipped.is_broken => return report_untestable(error),
        request => request?,
    };

    let (artifacts, is_relinked) = (&built.artifacts, built.artifacts.link_layout(Some(0)).is_ok());
    let natives = plan.modules.iter().filter(|module| !module.artifact.target.is_wasm());
    let kinds = natives.map(|module| {
        LibraryKind::Benchmarks(plan::get_executable(module.bench), module.suite.clone().into())
    });
    let create_site =
        |listings: &UserListings| page::create_site(args, &plan, &request.groups, listings);
    let workload = Workload {
        site: if runtimes.has_browsers() {
            create_site(&UserListings::default())?
        } else {
            Site::default()
        },
        libraries: Some(Libraries { artifacts, kinds: kinds.collect(), is_relinked }),
    };
    let Measurement { mut run, listings, result } =
        UserCode { artifacts, digest: built.digest, workload }
            .measure(&runtimes, &request, args.asm, None)?;
    run.label.clone_from(&options.label);

    let conditions = [
        vec![Part::Notes(skipped.notes.clone())],
        notes::describe_layouts(&run, is_relinked),
        if args.asm { listings.to_parts(&request) } else { Vec::new() },
    ];
    let status = result.and(report_results(
        args,
        &run,
        &built,
        &skipped,
        conditions.concat(),
        file.as_ref(),
    ))?;
    if let Some(listener) = listener.filter(|_| !interrupt::is_requested()) {
        let _server = hosting::start(
            &args.server,
            listener,
            Arc::new(WatchApi::new(create_site(&listings)?, run)),
        )?;
        interrupt::poll_until_requested(|| {});
    }
    Ok(status)
}

fn check_arguments(args: &args::Bench) -> Result<()> {
    let timing = &args.measurement.timing;
    ensure!(
        !args.server.lan,
        "a crate's benchmarks are served to this machine alone: leave out --lan"
    );
    ensure!(timing.align.is_none(), "a benchmark places its own data: leave out --align");
    for name in &args.variables {
        ensure!(
            !name.contains('=') && std::env::var(name).is_ok(),
            "--env takes the name of a variable that is set, and {name:?} is not one"
        );
    }
    Ok(Request { settings: timing.to_settings(), ..Request::default() }.validate(&[])?)
}

fn read_workspace(args: &args::Bench) -> Result<Workspace> {
    let workspace = Workspace::read(CargoOptions {
        manifest: args.manifest_path.clone(),
        packages: args.packages.clone(),
        benches: args.benches.clone(),
        features: args.features.clone(),
        all_features: args.all_features,
        no_default_features: args.no_default_features,
    })?;
    let reason = match &workspace.skipped[..] {
        [] => "it has no benchmark target. If they are in a package of their own, give its --manifest-path".to_owned(),
        skipped => skipped.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
    };
    ensure!(!workspace.benches.is_empty(), "there are no criterion benchmarks to run: {reason}");
    Ok(workspace)
}

fn report_results(
    args: &args::Bench,
    run: &Run,
    built: &BuiltBenches,
    skipped: &SkippedBenchmarks,
    conditions: Vec<Part>,
    file: Option<&Destination>,
) -> Result<Status> {
    let view = View::of(std::slice::from_ref(run), None);
    let (builds, is_paired) =
        (Builds::of(&view, args.comparison.threshold), args.comparison.against.is_some());
    let warnings = [skipped.warnings.clone(), skipped::describe_absent(&view)].concat();
    let notes = match is_paired {
        true => builds.comment(&warnings, conditions).0,
        false => [
            conditions,
            warnings.into_iter().map(Part::Warning).collect(),
            notes::advise_on_simd128(&view, &built.artifacts)?,
        ]
        .concat(),
    };
    let mut gate_input = builds.get_gate_input();
    skipped.removed.iter().for_each(|name| gate_input.add_case(name, CaseVerdict::Lost));
    if skipped.is_broken {
        gate_input.add_case("a bench target of the working tree", CaseVerdict::Unbuilt);
    }
    let report = Report { has_tables: !is_paired, ..Report::new(view, notes) };
    output::write_report(&report, args.measurement.print.format, file)?;
    if interrupt::is_requested() {
        return Ok(Status::Untestable);
    }
    Ok(match Status::apply_gate(&gate_input, is_paired.then_some(args.allow_missing)) {
        Status::NotCompared => Status::Untestable,
        status => status,
    })
}
