//! The measuring process: reads one request from standard input, and responds on standard output.

use super::{
    benchmark_process::{IS_PROFILING, ProcessLauncher},
    library,
    protocol::{LibraryKind, Pinning, RunnerRequest, RunnerResponse, SampledCode, Task},
};
use crate::platform;
use anyhow::Result;
use lanebench_criterion::runner::profiler;
use lanebench_explain::{CaseListing, Remark, native::Observed};
use lanebench_guest::Dispatch;
use lanebench_measure::{
    Event, Host, Location, Module, Sampler, SamplerCheckpoint, Step,
    benchmarks::{Benchmarks, Id, enumerate_benchmarks},
    module::{Listed, Native},
};
use lanebench_model::{CodeSummary, GroupName, Request, Role, Runtime, RuntimeKind, Time};
use std::{
    cell::RefCell,
    io::{self, Write},
    path::PathBuf,
    rc::Rc,
    time::Instant,
};

enum Library {
    /// The listed module is created on first use.
    Loops(Dispatch, RefCell<Option<Box<Listed>>>, Vec<Remark>),
    Benchmarks(Rc<Benchmarks<ProcessLauncher>>),
}

impl Library {
    fn load((path, kind): (PathBuf, LibraryKind), pinning: Option<Pinning>) -> Result<Self> {
        Ok(match kind {
            LibraryKind::Loops(remarks) => {
                // SAFETY: the parent has just built it from the user's file.
                Self::Loops(
                    unsafe { library::load_entry_point(&path) }?,
                    RefCell::default(),
                    remarks,
                )
            }
            LibraryKind::Benchmarks(executable, suite) => Self::Benchmarks(Benchmarks::new(
                ProcessLauncher::new(path, executable, pinning),
                *suite,
            )),
        })
    }

    fn to_module(&self) -> Result<Module> {
        Ok(match self {
            // SAFETY: it is an entry point that `export_module!` generated.
            Self::Loops(dispatch, ..) => Module::new(unsafe { Native::new(*dispatch) })?,
            Self::Benchmarks(benchmarks) => benchmarks.to_module(),
        })
    }

    fn read_listing(&self, experiment: usize, case: u32) -> Option<CaseListing> {
        match self {
            Self::Loops(dispatch, listed, remarks) => {
                let (samples, mut listed) = (&profiler::take_samples(), listed.borrow_mut());
                if listed.is_none() {
                    // SAFETY: it is an entry point that `export_module!` generated.
                    *listed = unsafe { Listed::native(*dispatch) }.ok().map(Box::new);
                }
                let observed = Observed { samples, remarks, repeats_itself: false };
                listed.as_mut()?.observed_listing(experiment, case, &observed).ok()
            }
            Self::Benchmarks(benchmarks) => {
                let info =
                    &benchmarks.suite.description.experiments[experiment].cases[case as usize];
                benchmarks.get_runner(Some(case)).ok()?.read_listing(info)
            }
        }
    }
}

struct Process<'a> {
    start: Instant,
    /// The last is the built-in one.
    libraries: Vec<Library>,
    is_emulated: bool,
    output: RefCell<&'a mut dyn Write>,
}

impl Process<'_> {
    fn send_response(&self, response: RunnerResponse) {
        response.write_to(*self.output.borrow_mut());
    }
}

impl Host for Process<'_> {
    fn now(&self) -> Time {
        Time::nanos(self.start.elapsed().as_nanos() as f64)
    }

    fn has_tiers(&self) -> bool {
        false
    }

    fn profile(&self, is_on: bool) -> bool {
        let is_in_process = matches!(self.libraries[0], Library::Loops(..));
        IS_PROFILING.set(is_on);
        !self.is_emulated && profiler::set_sampling(is_on && is_in_process)
    }

    fn code(&self, group: &GroupName, at: Location) -> Option<CodeSummary> {
        let listing = self.libraries[at.module].read_listing(at.experiment, at.case)?;
        let summary = listing.summary();
        if at.module + 1 < self.libraries.len() {
            self.send_response(RunnerResponse::Code(SampledCode {
                library_index: at.module,
                group: group.clone(),
                listing,
            }));
        }
        Some(summary)
    }

    fn signal(&self, event: Event) {
        self.send_response(RunnerResponse::Event(event));
    }
}

pub fn run() -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    // The parent holds standard input open, so its end means that the parent has exited.
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0);
    });
    handle_request(serde_json::from_str(&line)?, &mut io::stdout())
}

pub fn handle_request(
    RunnerRequest { libraries, task }: RunnerRequest,
    output: &mut dyn Write,
) -> Result<()> {
    let pinning = if let Task::Measure { pinning, .. } = task { pinning } else { None };
    let built_in =
        Library::Loops(lanebench_kernels::lanebench_dispatch, RefCell::default(), Vec::new());
    let libraries = libraries.into_iter().map(|library| Library::load(library, pinning));
    let host = Process {
        start: Instant::now(),
        libraries: libraries.chain([Ok(built_in)]).collect::<Result<_>>()?,
        is_emulated: platform::is_emulated(),
        output: RefCell::new(output),
    };
    match task {
        Task::Measure { request, checkpoint, .. } => {
            measure_pass(&host, &request, checkpoint, pinning)
        }
        Task::Inspect => inspect_libraries(&host),
        Task::List { path, executable, filter, skipped } => {
            list_benchmarks(&host, &ProcessLauncher::new(path, executable, None), &filter, &skipped)
        }
    }
}

fn inspect_libraries(host: &Process) -> Result<()> {
    let mut inspected = Vec::new();
    for library in &host.libraries[..host.libraries.len() - 1] {
        let cases = library.to_module()?.description().experiments[0].cases.clone();
        inspected.extend(
            (0..)
                .zip(cases)
                .filter_map(|(case, info)| Some((info, library.read_listing(0, case)?))),
        );
    }
    host.send_response(RunnerResponse::Inspected(inspected));
    Ok(())
}

/// If a benchmark crashes, this exits with no listing, and the parent retries without that one.
fn list_benchmarks(
    host: &Process,
    launcher: &ProcessLauncher,
    filter: &str,
    skipped: &[Id],
) -> Result<()> {
    let filter = regex_lite::Regex::new(filter)?;
    let should_run = |id: &Id| {
        host.send_response(RunnerResponse::BenchmarkStarted(id.clone()));
        !skipped.contains(id)
    };
    let is_selected = |id: &Id| filter.is_match(&id.to_string());
    if let Ok(listing) = enumerate_benchmarks(launcher, &|| host.now(), &is_selected, &should_run) {
        host.send_response(RunnerResponse::Listed(listing));
    }
    Ok(())
}

fn measure_pass(
    host: &Process,
    request: &Request,
    checkpoint: Option<SamplerCheckpoint>,
    pinning: Option<Pinning>,
) -> Result<()> {
    let modules = host.libraries.iter().map(Library::to_module).collect::<Result<Vec<_>>>()?;
    let experiments = modules[0].description().experiments.iter();
    let requested =
        experiments.filter(|info| request.groups.iter().any(|group| group.experiment == info.name));
    if requested.flat_map(|info| &info.cases).any(|case| case.role == Role::Threaded) {
        lanebench_kernels::start_threads();
    }
    let (core, is_first) =
        (pinning.and_then(|pinning| platform::pin_thread(pinning.core)), checkpoint.is_none());
    let mut sampler = Sampler::new(host, modules, request, checkpoint)?;
    if is_first {
        let emulated = host.is_emulated;
        // Emulated times are never shown as native ones. Emulated outputs are valid.
        let name = if emulated && !request.check_only { "emulated" } else { "native" };
        let runtime = sampler.runtime(name.to_owned(), RuntimeKind::Native);
        let precision_across_processes = (!emulated).then(|| sampler.precision());
        host.signal(Event::Runtime(Runtime {
            core,
            emulated,
            precision_across_processes,
            ..runtime
        }));
    }
    loop {
        let (response, is_last) = match sampler.step(host) {
            Step::Working => continue,
            Step::Checkpoint(checkpoint) => (RunnerResponse::Checkpoint(checkpoint), true),
            Step::Event(event) => {
                let is_last = event.is_last();
                (RunnerResponse::Event(event), is_last)
            }
        };
        host.send_response(response);
        if is_last {
            return Ok(());
        }
    }
}
