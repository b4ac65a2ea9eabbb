//! The messages between the CLI and its measuring process, a line of JSON each.

use lanebench_explain::{CaseListing, Remark};
use lanebench_measure::{
    Event, SamplerCheckpoint,
    benchmarks::{Id, Listing, Suite, protocol::LINE_PREFIX},
};
use lanebench_model::{CaseInfo, GroupName, Request};
use serde::{Deserialize, Serialize};
use std::{io::Write, path::PathBuf};

#[derive(Serialize, Deserialize)]
pub struct RunnerRequest {
    /// User code. It never comes from a page.
    pub libraries: Vec<(PathBuf, LibraryKind)>,
    pub task: Task,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum LibraryKind {
    /// A dynamic library with the module interface.
    Loops(Vec<Remark>),
    Benchmarks(Executable, Box<Suite>),
}

/// The environment in which cargo would run a benchmark executable.
#[derive(Clone, Serialize, Deserialize)]
pub struct Executable {
    pub directory: PathBuf,
    pub variables: Vec<(String, String)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pinning {
    pub core: usize,
    /// Otherwise the threads that a benchmark starts may use every core.
    pub includes_threads: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// One pass.
    Measure {
        request: Box<Request>,
        checkpoint: Option<SamplerCheckpoint>,
        pinning: Option<Pinning>,
    },
    Inspect,
    /// The benchmarks in `skipped` are listed, and not run.
    List {
        path: PathBuf,
        executable: Executable,
        filter: String,
        skipped: Vec<Id>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum RunnerResponse {
    Event(Event),
    Checkpoint(SamplerCheckpoint),
    Code(SampledCode),
    /// The cases of every library.
    Inspected(Vec<(CaseInfo, CaseListing)>),
    /// A crash before the next response is attributed to this benchmark.
    BenchmarkStarted(Id),
    Listed(Listing),
    /// The ID of a benchmark's process, whose memory counts towards the limit.
    ProcessStarted(u32),
}

#[derive(Serialize, Deserialize)]
pub struct SampledCode {
    pub library_index: usize,
    pub group: GroupName,
    pub listing: CaseListing,
}

impl RunnerResponse {
    /// A write error means that the parent has exited, and so this process is about to.
    pub fn write_to(&self, output: &mut dyn Write) {
        // The first line break ends any line that user code has left open.
        let line =
            format!("\n{LINE_PREFIX}{}\n", serde_json::to_string(self).expect("it is plain data"));
        let _ = output.write_all(line.as_bytes()).and_then(|()| output.flush());
    }
}
