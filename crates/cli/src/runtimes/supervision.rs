//! Runs the supervisor over a source of signals that blocks.

use crate::interrupt;
use anyhow::{Context, Result};
use futures::FutureExt;
use lanebench_measure::{Event, Signal, SupervisionError, Timeouts};
use lanebench_model::Request;
use std::{ops::ControlFlow, time::Duration};

/// The longest that a source may block.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Receives the events of each poll, which may be empty. Returning `Break` stops the run, like
/// Ctrl-C.
pub type Listener<'a, 'b> = &'a mut (dyn FnMut(Vec<Event>) -> ControlFlow<()> + 'b);

/// Dropping the source that `start_attempt` returns ends the attempt.
pub fn supervise<Source: FnMut() -> Signal>(
    runtime_name: &str,
    requests: Vec<Request>,
    timeouts: Timeouts,
    mut start_attempt: impl FnMut(&[Request]) -> Result<Source>,
    listener: Listener,
) -> Result<()> {
    let mut location = String::new();
    let start_async = |requests: &[Request]| match start_attempt(requests) {
        Ok(mut receive_signal) => Ok(async move || receive_signal()),
        Err(error) => Err(SupervisionError::Reported(format!("{error:#}"))),
    };
    let forward_events = |events: Vec<Event>| {
        for event in &events {
            if let Event::Progress { group, .. } = event {
                location = format!(" at {group}");
            }
        }
        listener(events)?;
        if interrupt::is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let result = lanebench_measure::supervise(requests, timeouts, start_async, forward_events)
        .now_or_never();
    result
        .expect("a source that blocks is never pending")
        .with_context(|| format!("{runtime_name} stopped{location}"))
}
