//! Launches a benchmark executable in a process for each benchmark, from the measuring process.

use super::protocol::{Executable, Pinning, RunnerResponse};
use crate::platform;
use lanebench_criterion::runner::affinity::CoreSet;
use lanebench_explain::{
    CaseListing,
    native::{self, AddressSpace, Observed},
};
use lanebench_measure::{
    benchmarks::{
        Launcher, NoticeListener, Runner,
        protocol::{
            CORE_VARIABLE, Notice, PLAN_VARIABLE, Plan, Request, decode_notice, encode_request,
        },
    },
    module::Trap,
};
use lanebench_model::CaseInfo;
use process_wrap::std::ChildWrapper;
use std::{
    cell::{Cell, RefCell},
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{ChildStdout, Command, Stdio},
    rc::Rc,
};

const MAX_LINE_BYTES: u64 = 1 << 20;

thread_local! {
    /// While it is set, batches run under the profiler.
    pub static IS_PROFILING: Cell<bool> = const { Cell::new(false) };
}

pub struct ProcessLauncher {
    path: PathBuf,
    executable: Executable,
    /// The core of the measuring process, and the cores that a benchmark may use.
    cores: Option<(usize, CoreSet)>,
}

pub struct ProcessRunner {
    process: RefCell<Box<dyn ChildWrapper>>,
    output: RefCell<BufReader<ChildStdout>>,
}

impl ProcessLauncher {
    /// Call it before this thread is pinned.
    pub fn new(path: PathBuf, executable: Executable, pinning: Option<Pinning>) -> Self {
        let cores = pinning.and_then(|Pinning { core, includes_threads }| {
            Some((
                core,
                if includes_threads {
                    CoreSet::of_core(core)
                } else {
                    CoreSet::of_current_thread()
                }?,
            ))
        });
        Self { path, executable, cores }
    }

    fn spawn_process(&self, plan: Option<&Plan>) -> io::Result<ProcessRunner> {
        let mut command = Command::new(&self.path);
        command
            .arg("--bench")
            .current_dir(&self.executable.directory)
            .envs(self.executable.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        match plan {
            // Listing has already shown what the benchmarks print.
            Some(plan) => command.env(PLAN_VARIABLE, plan.to_string()).stderr(Stdio::null()),
            None => command.env_remove(PLAN_VARIABLE),
        };
        // A process inherits the affinity of the thread that starts it.
        if let Some((core, allowed)) = self.cores {
            command.env(CORE_VARIABLE, core.to_string());
            allowed.apply();
        }
        let process = platform::spawn_dependent(command);
        self.cores.and_then(|(core, _)| CoreSet::of_core(core)).inspect(CoreSet::apply);
        let mut process = process?;
        RunnerResponse::ProcessStarted(process.id()).write_to(&mut io::stdout());
        let output = BufReader::new(process.stdout().take().expect("it is piped"));
        Ok(ProcessRunner { process: process.into(), output: output.into() })
    }
}

impl Launcher for ProcessLauncher {
    type Runner = ProcessRunner;
    const IS_PROCESS: bool = true;

    fn launch(
        &self,
        plan: Option<&Plan>,
        listener: NoticeListener<ProcessRunner>,
    ) -> Result<(), Trap> {
        let runner = Rc::new(
            self.spawn_process(plan)
                .map_err(|error| Trap(format!("it cannot be started: {error}")))?,
        );
        while let Some((notice, text)) = runner.read_notice() {
            let reply = listener(notice, &text, &runner);
            if notice.expects_reply(plan.is_some()) {
                runner.write_request(Request::Reply, reply.into());
            }
        }
        runner.wait_for_exit()
    }
}

impl ProcessRunner {
    /// `None` once the process has closed its output.
    fn read_notice(&self) -> Option<(Notice, String)> {
        loop {
            let mut line = Vec::new();
            self.output
                .borrow_mut()
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .ok()
                .filter(|&length| length > 0)?;
            if let Some((notice, text)) = decode_notice(&String::from_utf8_lossy(&line)) {
                return Some((notice, text.to_owned()));
            }
        }
    }

    /// If the process has exited, the next read reports that.
    fn write_request(&self, request: Request, count: u32) {
        let mut process = self.process.borrow_mut();
        let _ = process
            .stdin()
            .as_ref()
            .map(|mut input| input.write_all(&encode_request(request, count)));
    }

    fn wait_for_exit(&self) -> Result<(), Trap> {
        match self.process.borrow_mut().wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Trap(format!("its process ended ({status})"))),
            Err(error) => Err(Trap(error.to_string())),
        }
    }

    fn query_text(&self, request: Request, count: u32) -> Result<String, Trap> {
        self.write_request(request, count);
        loop {
            match self.read_notice() {
                Some((Notice::Response, text)) => return Ok(text),
                Some((Notice::Panic, message)) => return Err(Trap::from_panic(&message)),
                Some(_) => {}
                None => return self.wait_for_exit().and(Err(Trap("its process exited".into()))),
            }
        }
    }

    /// `None` where another process's memory cannot be read.
    pub fn read_listing(&self, case: &CaseInfo) -> Option<CaseListing> {
        let start = self.query_text(Request::CodeAddress, 0).ok()?.parse().ok()?;
        let samples: Vec<_> = self
            .query_text(Request::TakeSamples, 0)
            .ok()?
            .split(' ')
            .flat_map(str::parse)
            .collect();
        let space = AddressSpace::of_child(self.process.borrow().id(), start)?;
        let observed = Observed { samples: &samples, remarks: &[], repeats_itself: true };
        Some(native::listing(&space, &case.variant, case.target, &[start], &observed))
    }
}

impl Runner for ProcessRunner {
    fn send_request(&self, _: usize, request: Request, count: u32) -> Result<f64, Trap> {
        let request =
            if request == Request::Run && IS_PROFILING.get() { Request::Profile } else { request };
        let text = self.query_text(request, count)?;
        text.parse().map_err(|_| Trap(format!("its response {text:?} is not a number")))
    }
}
