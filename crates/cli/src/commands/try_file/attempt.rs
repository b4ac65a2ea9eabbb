//! Compiles, times and reports, once.

use super::{annotations, link};
use crate::{
    args::{self, Format},
    interrupt,
    output::{
        self, Report,
        destination::{self, Destination},
        terminal,
    },
    pipeline::{Measurement, UserListings, loops::NativeBuilds, loops_site, notes},
    runtimes::{Runtimes, native},
    selection,
    site::{Site, export},
    status::Status,
};
use anyhow::Result;
use lanebench_build::loops::{Project, SourceChanged, SourceSnapshot};
use lanebench_model::{Request, Run, Target};
use lanebench_report::{View, builds::Builds, document::Part};

/// An editor may save a file several times in a row.
const MAX_COMPILE_ATTEMPTS: usize = 3;

pub struct Attempt {
    pub status: Status,
    /// The built-in site, unless the arguments need one for these loops.
    pub site: Site,
    pub run: Run,
}

pub fn run(args: &args::Try, project: &Project, has_wasm: bool) -> Result<Attempt> {
    for _ in 1..MAX_COMPILE_ATTEMPTS {
        match run_on_snapshot(args, project, has_wasm) {
            Err(error) if error.is::<SourceChanged>() => {}
            result => return result,
        }
    }
    run_on_snapshot(args, project, has_wasm)
}

fn run_on_snapshot(args: &args::Try, project: &Project, has_wasm: bool) -> Result<Attempt> {
    let options = &args.measurement;
    let mut runtime_options = options.runtimes.clone();
    runtime_options.browsers.retain(|_| has_wasm);
    let runtimes = Runtimes::find(&runtime_options)?;
    let file = options.output.as_deref().map(Destination::new).transpose()?;
    interrupt::install_handler();

    let needs_site = has_wasm && (runtimes.has_browsers() || args.needs_site());
    let mut description = native::load_built_in().module.description().clone();
    let is_named = |target: &Target| {
        options.cases.targets.contains(target)
            || options.baseline.as_ref().is_some_and(|name| name.target == Some(*target))
    };
    let is_needed = |target: &Target| match target.is_wasm() {
        true => needs_site || (has_wasm && args.asm && is_named(target)),
        false => {
            description.targets.contains(target)
                && (options.cases.targets.is_empty() || is_named(target))
        }
    };
    let snapshot = take_snapshot(args, project)?;
    let compiled =
        snapshot.compile(&Target::ALL.into_iter().filter(is_needed).collect::<Vec<_>>(), None)?;
    destination::protect_inputs(options.output.as_deref(), &compiled.sources)?;
    let is_link_file = file.as_ref().is_some_and(|file| file.get_format() == Format::Link);
    let needs_link = is_link_file || options.print.format == Format::Link;
    let bundle = (needs_link && !args.results_only)
        .then(|| link::pack_bundle(args, project, &snapshot))
        .transpose()?;

    let natives = NativeBuilds::inspect(&compiled)?;
    description.experiments = vec![compiled.experiment.clone()];
    description.experiments[0].cases = natives.cases.clone();

    let request = Request {
        unchecked: args.no_check,
        threshold: args.comparison.threshold,
        shares_input: args.share_input,
        ..selection::create_request(
            &description,
            &args::GroupOptions::default(),
            &options.cases,
            options.to_settings(),
            needs_site || args.asm,
        )?
    };
    let create_site = |listings: &UserListings, run: Option<&Run>| match needs_site {
        true => loops_site::create_site(&snapshot.get_newest().text, &compiled, listings, run),
        false => Ok(Site::default()),
    };
    let user_code = natives.to_user_code(&compiled, create_site(&UserListings::default(), None)?);
    let Measurement { mut run, listings, result } =
        user_code.measure(&runtimes, &request, args.asm, None)?;
    run.label.clone_from(&options.label);

    let view = View::of(std::slice::from_ref(&run), None);
    let builds = Builds::of(&view, args.comparison.threshold);
    let gate_input = builds.get_gate_input();
    let notes = [
        annotations::describe_conditions(args, project, &compiled),
        annotations::advise_on_wrong_outputs(&run),
        annotations::describe_absent_variants(&compiled, &request, &run),
        if natives.needs_layouts {
            notes::describe_layouts(&run, natives.is_relinked)
        } else {
            Vec::new()
        },
        if args.asm { listings.to_parts(&request) } else { Vec::new() },
        builds.conclusion(annotations::describe_shared_crate(project).as_slice()),
        match compiled.artifacts.iter().any(notes::is_mislabelled) {
            true => vec![Part::Warning(notes::describe_mislabelled("the module"))],
            false => notes::advise_on_simd128(&view, &compiled.artifacts)?,
        },
    ];
    let link = needs_link.then(|| link::format_fragment(bundle, &run, is_link_file));
    output::write_report(
        &Report { link, ..Report::new(view, notes.concat()) },
        options.print.format,
        file.as_ref(),
    )?;
    result?;

    // A server provides the run through its API, so only an export embeds it.
    let site = create_site(&listings, args.export.as_ref().map(|_| &run))?;
    if let Some(directory) = args.export.as_deref().filter(|_| needs_site && !run.partial) {
        export::write_site(
            &site,
            directory,
            &[&compiled.sources, options.output.as_slice()].concat(),
        )?;
        terminal::print_note(&format!(
            "Wrote the site to {}. Any static host can serve it.",
            directory.display()
        ));
    }
    let status = match Status::from_run(&run)? {
        Status::Success => Status::apply_gate(&gate_input, None),
        status => status,
    };
    Ok(Attempt { status, site, run })
}

fn take_snapshot<'a>(args: &args::Try, project: &'a Project) -> Result<SourceSnapshot<'a>> {
    let mut snapshot = project.take_snapshot(interrupt::is_requested)?;
    snapshot.input_summaries.iter().for_each(|summary| terminal::print_note(summary));
    if !args.sizes.is_empty() {
        snapshot.experiment.default_sizes = selection::parse_sizes(&args.sizes)?;
    }
    let (groups, settings) = (
        selection::list_default_groups(&snapshot.experiment),
        args.measurement.timing.to_settings(),
    );
    Request { groups, settings, ..Request::default() }
        .validate(std::slice::from_ref(&snapshot.experiment))?;
    Ok(snapshot)
}
