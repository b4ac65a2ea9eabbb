//! Starts the measuring processes of a task.

use super::{
    connection::Connection,
    protocol::{
        Executable, LibraryKind, Pinning, RunnerRequest, RunnerResponse, SampledCode, Task,
    },
};
use crate::{
    interrupt, platform,
    runtimes::supervision::{Listener, POLL_INTERVAL, supervise},
};
use anyhow::{Context, Result, bail};
use lanebench_build::Artifacts;
use lanebench_explain::CaseListing;
use lanebench_measure::{Event, SamplerCheckpoint, Signal, Timeouts, benchmarks::Listing};
use lanebench_model::{Author, CaseInfo, Request, Time};
use std::{
    cell::RefCell,
    collections::VecDeque,
    path::{Path, PathBuf},
    time::Instant,
};

/// The native artifacts of user code.
pub struct Libraries<'a> {
    pub artifacts: &'a Artifacts,
    /// One for each native artifact.
    pub kinds: Vec<LibraryKind>,
    /// Each replicate gets another layout of the code.
    pub is_relinked: bool,
}

impl Libraries<'_> {
    fn link_layout(&self, layout: usize) -> Result<Vec<(PathBuf, LibraryKind)>> {
        let paths = self.artifacts.link_layout(self.is_relinked.then_some(layout))?;
        Ok(paths.into_iter().zip(self.kinds.clone()).collect())
    }
}

pub fn measure(
    mut requests: Vec<Request>,
    pinning: Option<Pinning>,
    libraries: Option<&Libraries>,
    sampled_code: &mut Vec<SampledCode>,
    listener: Listener,
) -> Result<()> {
    let mut timeouts = match libraries.map(|libraries| &libraries.kinds[..]) {
        None => Timeouts::for_sampler(Author::BuiltIn),
        Some([LibraryKind::Benchmarks(..), ..]) => Timeouts::BENCHMARKS,
        Some(_) => Timeouts::for_sampler(Author::User),
    };
    timeouts.idle *= if platform::is_emulated() { 20 } else { 1 };
    for request in &mut requests {
        request.relinked = libraries.is_some_and(|libraries| libraries.is_relinked);
    }
    let sampled_code = &RefCell::new(sampled_code);
    let start_attempt = |requests: &[Request]| {
        sampled_code.borrow_mut().clear();
        let (requests, started) = (requests.to_vec().into(), Instant::now());
        let mut passes =
            Passes { requests, pinning, libraries, connection: None, checkpoint: None, started };
        Ok(move || {
            let signal = passes.receive_signal(&mut sampled_code.borrow_mut());
            signal.unwrap_or_else(|error| Signal::Events(vec![Event::Failed(format!("{error:#}"))]))
        })
    };
    supervise("native measuring", requests, timeouts, start_attempt, listener)
}

/// Gives each pass of each request a process of its own.
struct Passes<'a> {
    requests: VecDeque<Request>,
    pinning: Option<Pinning>,
    libraries: Option<&'a Libraries<'a>>,
    connection: Option<Connection>,
    checkpoint: Option<SamplerCheckpoint>,
    /// The start of the current request.
    started: Instant,
}

impl Passes<'_> {
    fn start_pass(&mut self) -> Result<Connection> {
        let (request, checkpoint) = (Box::new(self.requests[0].clone()), self.checkpoint.take());
        let layout = checkpoint.as_ref().map_or(0, SamplerCheckpoint::layout);
        let libraries =
            self.libraries.map_or(Ok(Vec::new()), |libraries| libraries.link_layout(layout))?;
        Connection::open(RunnerRequest {
            libraries,
            task: Task::Measure { request, checkpoint, pinning: self.pinning },
        })
    }

    fn receive_signal(&mut self, sampled_code: &mut Vec<SampledCode>) -> Result<Signal> {
        let mut connection = self.connection.take().map_or_else(|| self.start_pass(), Ok)?;
        let response = connection.poll_response();
        self.connection = Some(connection);
        let event = match response {
            Err(failure) => return Ok(Signal::Ended(failure)),
            Ok(None) => return Ok(Signal::Waited(POLL_INTERVAL)),
            Ok(Some(RunnerResponse::Checkpoint(checkpoint))) => {
                (self.connection, self.checkpoint) = (None, Some(checkpoint));
                Event::Heartbeat
            }
            Ok(Some(RunnerResponse::Event(Event::Finished { .. }))) => {
                self.connection = None;
                self.requests.pop_front();
                let elapsed = std::mem::replace(&mut self.started, Instant::now()).elapsed();
                Event::Finished { took: Time::seconds(elapsed.as_secs_f64()) }
            }
            Ok(Some(RunnerResponse::Code(code))) => {
                sampled_code.push(code);
                Event::Heartbeat
            }
            Ok(Some(RunnerResponse::Event(event))) => event,
            Ok(Some(_)) => bail!("the measuring process sent a response to another task"),
        };
        Ok(Signal::Events(vec![event]))
    }
}

/// The cases of every native artifact of a file of loops, and their code.
pub fn inspect_libraries(artifacts: &Artifacts) -> Result<Vec<(CaseInfo, CaseListing)>> {
    let libraries = artifacts
        .iter_native()
        .map(|artifact| (artifact.path.clone(), LibraryKind::Loops(Vec::new())))
        .collect();
    let mut connection = Connection::open(RunnerRequest { libraries, task: Task::Inspect })?;
    match connection
        .wait_for_response(Timeouts::RELAY.start)
        .context("cannot load the compiled file")?
    {
        RunnerResponse::Inspected(cases) => Ok(cases),
        _ => bail!("the measuring process sent a response to another task"),
    }
}

/// The benchmarks of an executable that match `filter`. Each is called once, unless that crashes or hangs.
pub fn list_benchmarks(path: &Path, executable: &Executable, filter: &str) -> Result<Listing> {
    let mut skipped = Vec::new();
    loop {
        let task = Task::List {
            path: path.into(),
            executable: executable.clone(),
            filter: filter.into(),
            skipped: skipped.clone(),
        };
        let (mut connection, mut running) =
            (Connection::open(RunnerRequest { libraries: Vec::new(), task })?, None);
        let error = loop {
            match connection.wait_for_response(Timeouts::BENCHMARKS.idle) {
                Ok(RunnerResponse::BenchmarkStarted(id)) => running = Some(id),
                Ok(RunnerResponse::Listed(listing)) => return Ok(listing),
                Ok(_) => {}
                Err(error) => break error,
            }
        };
        skipped.push(
            running
                .filter(|id| !skipped.contains(id) && !interrupt::is_requested())
                .ok_or(error)?,
        );
    }
}
