//! Adds a timer to the signals of a worker or the companion, for the supervisor's timeouts.

use crate::browser::FetchError;
use futures::{
    StreamExt,
    stream::{self, LocalBoxStream},
};
use gloo_timers::future::IntervalStream;
use lanebench_measure::{Event, Signal, SupervisionError, Timeouts};
use lanebench_model::{Failure, FailureKind, Request};
use std::{ops::ControlFlow, time::Duration};

const TICK: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the companion has gone away. Start it again with `lanebench serve`")]
    CompanionGone,
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error(transparent)]
    Supervision(#[from] SupervisionError),
}

/// Dropping it ends the attempt.
pub type Attempt = LocalBoxStream<'static, Signal>;

pub fn create_end_signal(reason: impl ToString) -> Signal {
    Signal::Ended(Failure::new(FailureKind::Crash, reason.to_string()))
}

/// Timeouts do not advance while it `is_paused`.
pub async fn supervise(
    requests: &[Request],
    timeouts: Timeouts,
    start_attempt: &dyn Fn(&[Request]) -> Attempt,
    is_paused: &dyn Fn() -> bool,
    listener: &mut dyn FnMut(Vec<Event>),
) -> Result<(), RunError> {
    let start_with_timer = |requests: &[Request]| {
        let ticks = IntervalStream::new(TICK.as_millis() as u32)
            .map(|()| Signal::Waited(if is_paused() { Duration::ZERO } else { TICK }));
        let mut signals = stream::select(start_attempt(requests), ticks);
        Ok(async move || signals.next().await.expect("the timer never ends"))
    };
    let forward_results = |events: Vec<Event>| {
        if !events.is_empty() {
            listener(events);
        }
        ControlFlow::Continue(())
    };
    Ok(lanebench_measure::supervise(requests.to_vec(), timeouts, start_with_timer, forward_results)
        .await?)
}
