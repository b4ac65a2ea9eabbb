//! The CLI's end of one measuring process.

use super::{
    child,
    protocol::{RunnerRequest, RunnerResponse, Task},
};
use crate::{
    interrupt,
    platform::{self, SupervisedProcess},
    runtimes::supervision::POLL_INTERVAL,
};
use anyhow::{Context, Result, bail};
use lanebench_measure::benchmarks::protocol::LINE_PREFIX;
use lanebench_model::{Failure, FailureKind};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// For all the processes that run user code together.
const MAX_MEMORY_BYTES: u64 = 4 << 30;
const MAX_LINE_BYTES: u64 = 64 << 20;

pub struct Connection {
    /// `None` under an emulator.
    process: Option<SupervisedProcess>,
    responses: Receiver<serde_json::Result<RunnerResponse>>,
    /// Empty unless it runs user code.
    limited_process_ids: Vec<u32>,
    memory_checked_at: Instant,
}

impl Connection {
    pub fn open(request: RunnerRequest) -> Result<Self> {
        let has_user_code =
            !request.libraries.is_empty() || matches!(request.task, Task::List { .. });
        // An emulator that was started explicitly cannot start a second foreign program.
        let (process, responses) =
            if !has_user_code && cfg!(target_os = "linux") && platform::is_emulated() {
                let (reader, mut writer) = io::pipe()?;
                thread::spawn(move || child::handle_request(request, &mut writer));
                (None, read_responses(reader))
            } else {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("measure").stdin(Stdio::piped()).stdout(Stdio::piped());
                let mut process = SupervisedProcess::spawn(command)
                    .context("cannot start the measuring process")?;
                writeln!(
                    process.0.stdin().as_ref().expect("it is piped"),
                    "{}",
                    serde_json::to_string(&request)?
                )?;
                let responses = read_responses(process.0.stdout().take().expect("it is piped"));
                (Some(process), responses)
            };
        let limited_process_ids =
            process.iter().filter(|_| has_user_code).map(|process| process.0.id()).collect();
        Ok(Self { process, responses, limited_process_ids, memory_checked_at: Instant::now() })
    }

    pub fn wait_for_response(&mut self, timeout: Duration) -> Result<RunnerResponse> {
        for _ in (0..timeout.div_duration_f64(POLL_INTERVAL) as u32)
            .take_while(|_| !interrupt::is_requested())
        {
            if let Some(response) =
                self.poll_response().map_err(|failure| anyhow::Error::msg(failure.reason))?
            {
                return Ok(response);
            }
        }
        bail!("it did not answer within {} s", timeout.as_secs())
    }

    /// `None` after [`POLL_INTERVAL`] with no response.
    pub fn poll_response(&mut self) -> Result<Option<RunnerResponse>, Failure> {
        if self.memory_checked_at.elapsed() > POLL_INTERVAL {
            self.memory_checked_at = Instant::now();
            if platform::sum_resident_bytes(&mut self.limited_process_ids) > MAX_MEMORY_BYTES {
                let reason = format!("it took more than {} GiB of memory", MAX_MEMORY_BYTES >> 30);
                return Err(Failure::new(FailureKind::Stopped, reason));
            }
        }
        let reason = match self.responses.recv_timeout(POLL_INTERVAL) {
            Ok(Ok(RunnerResponse::ProcessStarted(id))) => {
                self.limited_process_ids.push(id);
                return self.poll_response();
            }
            Ok(Ok(response)) => return Ok(Some(response)),
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Ok(Err(error)) => format!("its response could not be parsed: {error}"),
            Err(RecvTimeoutError::Disconnected) => {
                let status = self
                    .process
                    .as_mut()
                    .and_then(|process| process.wait_with_timeout(Duration::from_secs(1)));
                format!(
                    "it panicked or crashed{}",
                    status.map(|status| format!(" ({status})")).unwrap_or_default()
                )
            }
        };
        Err(Failure::new(FailureKind::Crash, reason))
    }
}

/// Discards what user code prints, so that it cannot reset a timeout.
fn read_responses(
    reader: impl Read + Send + 'static,
) -> Receiver<serde_json::Result<RunnerResponse>> {
    let (sender, receiver) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let (mut reader, mut line) = (BufReader::new(reader), Vec::new());
        while reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .is_ok_and(|length| length > 0)
        {
            if line
                .strip_prefix(LINE_PREFIX.as_bytes())
                .is_some_and(|json| sender.send(serde_json::from_slice(json)).is_err())
            {
                break;
            }
            line.clear();
        }
    });
    receiver
}
