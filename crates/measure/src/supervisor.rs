//! Detects that code under test has crashed or hung, and attributes that to a case. The host owns the
//! process, worker or connection.

use crate::Event;
use lanebench_model::{Author, CaseId, Failure, FailureKind, Request};
use std::{ops::ControlFlow, time::Duration};

#[derive(Clone, Copy)]
pub struct Timeouts {
    /// Until the first event.
    pub start: Duration,
    /// Between events. Large sizes extend it.
    pub idle: Duration,
    /// For all attempts together.
    pub total: Option<Duration>,
    /// If not, the peer is a relay with a supervisor of its own.
    pub restarts: bool,
}

impl Timeouts {
    /// For a page or a server that forwards events and sends heartbeats.
    pub const RELAY: Self = Self {
        start: Duration::from_secs(30),
        idle: Duration::from_secs(15),
        total: None,
        restarts: false,
    };

    /// A benchmark's set-up may be long.
    pub const BENCHMARKS: Self =
        Self { idle: Duration::from_secs(60), ..Self::for_sampler(Author::User) };

    /// `start` allows for downloading modules.
    pub const fn for_sampler(author: Author) -> Self {
        let idle = Duration::from_secs(if matches!(author, Author::User) { 5 } else { 30 });
        Self { start: Duration::from_secs(120), idle, total: None, restarts: true }
    }
}

pub enum Signal {
    Events(Vec<Event>),
    /// Timeouts count these rather than read a clock, so that system sleep does not expire them.
    Waited(Duration),
    /// The text is the parse error.
    Unreadable(String),
    /// The peer has exited or disconnected.
    Ended(Failure),
}

/// Each message completes "the run stopped: ".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SupervisionError {
    /// From [`Event::Failed`].
    #[error("{0}")]
    Reported(String),
    #[error("a message could not be parsed: {0}")]
    Unreadable(String),
    #[error("{}", .0.reason)]
    Unattributed(Failure),
    #[error("{} once, and no case did so when it ran again", .0.reason)]
    Intermittent(Failure),
    #[error("the code was ended at the limit of {} s", .0.as_secs())]
    TotalTimeout(Duration),
}

#[derive(PartialEq)]
enum Action {
    Continue,
    Restart,
    Finish,
}

struct Supervisor {
    /// Those that have not finished.
    requests: Vec<Request>,
    timeouts: Timeouts,
    running_case: Option<CaseId>,
    /// What ended an earlier attempt, until it is attributed to a case.
    unattributed: Option<Failure>,
    has_started: bool,
    idle_time: Duration,
    total_time: Duration,
}

/// Runs `requests` to their end, and restarts after each crash without the case that caused it.
///
/// `start_attempt` returns a source of signals, and dropping that ends the attempt. `listener` gets the
/// results of each signal, even if there are none, so that it can always stop the run.
pub async fn supervise<Attempt: AsyncFnMut() -> Signal>(
    requests: Vec<Request>,
    timeouts: Timeouts,
    mut start_attempt: impl FnMut(&[Request]) -> Result<Attempt, SupervisionError>,
    mut listener: impl FnMut(Vec<Event>) -> ControlFlow<()>,
) -> Result<(), SupervisionError> {
    let (running_case, unattributed, has_started, idle_time, total_time) = Default::default();
    let mut supervisor = Supervisor {
        requests,
        timeouts,
        running_case,
        unattributed,
        has_started,
        idle_time,
        total_time,
    };
    loop {
        let mut receive_signal = start_attempt(&supervisor.requests)?;
        loop {
            let mut results = Vec::new();
            let action = supervisor.handle_signal(receive_signal().await, &mut results);
            match (listener(results), action?) {
                (ControlFlow::Break(()), _) | (_, Action::Finish) => return Ok(()),
                (_, Action::Restart) => break,
                (_, Action::Continue) => {}
            }
        }
    }
}

impl Supervisor {
    fn handle_signal(
        &mut self,
        signal: Signal,
        results: &mut Vec<Event>,
    ) -> Result<Action, SupervisionError> {
        match signal {
            Signal::Unreadable(error) => Err(SupervisionError::Unreadable(error)),
            Signal::Ended(failure) => self.attribute_failure(failure),
            Signal::Waited(time) => self.check_timeouts(time),
            Signal::Events(events) => {
                let mut actions = events.into_iter().map(|event| self.handle_event(event, results));
                actions
                    .find(|action| *action != Ok(Action::Continue))
                    .unwrap_or(Ok(Action::Continue))
            }
        }
    }

    fn handle_event(
        &mut self,
        event: Event,
        results: &mut Vec<Event>,
    ) -> Result<Action, SupervisionError> {
        match event {
            Event::Failed(reason) => return Err(SupervisionError::Reported(reason)),
            Event::Crashed(failure) => return self.attribute_failure(failure),
            Event::CaseStarted(case) => self.running_case = Some(case),
            Event::Heartbeat => self.running_case = None,
            Event::Finished { .. } if let Some(failure) = self.unattributed.take() => {
                return Err(SupervisionError::Intermittent(failure));
            }
            event => {
                if matches!(event, Event::Finished { .. }) && !self.requests.is_empty() {
                    self.requests.remove(0);
                }
                self.running_case = None;
                results.push(event);
            }
        }
        (self.has_started, self.idle_time) = (true, Duration::ZERO);
        Ok(if self.requests.is_empty() { Action::Finish } else { Action::Continue })
    }

    fn check_timeouts(&mut self, elapsed: Duration) -> Result<Action, SupervisionError> {
        self.idle_time += elapsed;
        self.total_time += elapsed;
        let Timeouts { start, idle, total, restarts } = self.timeouts;
        if let Some(total) = total.filter(|&total| self.total_time > total) {
            return Err(SupervisionError::TotalTimeout(total));
        }
        let requested = self.requests.first().and_then(|request| request.call_timeout);
        let idle = requested.filter(|_| restarts).unwrap_or(idle);
        let groups = self.requests.iter().take(1).flat_map(|request| &request.groups);
        let max_elements = groups.map(|group| group.size.elements()).max().filter(|_| restarts);
        let timeout = match self.has_started {
            true => idle
                .saturating_add(Duration::from_micros(4 * max_elements.unwrap_or(0).min(1 << 28))),
            false => start,
        };
        if self.idle_time <= timeout {
            return Ok(Action::Continue);
        }
        let verb = if restarts && self.has_started { "return" } else { "answer" };
        let reason = format!("it did not {verb} within {} s", timeout.as_secs());
        self.attribute_failure(Failure::new(FailureKind::Stopped, reason))
    }

    /// If no case was running, the next attempt announces every batch.
    fn attribute_failure(&mut self, failure: Failure) -> Result<Action, SupervisionError> {
        let may_restart = self.timeouts.restarts && std::mem::take(&mut self.has_started);
        let Some(request) = self.requests.first_mut().filter(|_| may_restart) else {
            return Err(SupervisionError::Unattributed(failure));
        };
        let is_new = |case: &CaseId| request.crashed.iter().all(|(known, _)| known != case);
        match self.running_case.take().filter(is_new) {
            Some(case) => {
                request.crashed.push((case, failure));
                (request.announce, self.unattributed) = (false, None);
            }
            None if request.announce => return Err(SupervisionError::Unattributed(failure)),
            None => (request.announce, self.unattributed) = (true, Some(failure)),
        }
        self.idle_time = Duration::ZERO;
        Ok(Action::Restart)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::FutureExt;
    use lanebench_model::{Build, GroupName, Size, Time};

    const FINISHED: Event = Event::Finished { took: Time::ZERO };

    /// Each attempt starts with a heartbeat. Also returns the request of each attempt.
    fn run_attempts(
        timeouts: Timeouts,
        attempts: Vec<Vec<Signal>>,
    ) -> (Result<(), SupervisionError>, Vec<Request>) {
        let (mut attempts, mut requests) = (attempts.into_iter(), Vec::new());
        let start_attempt = |pending: &[Request]| {
            requests.push(pending[0].clone());
            let mut signals = [Signal::Events(vec![Event::Heartbeat])]
                .into_iter()
                .chain(attempts.next().unwrap());
            Ok(async move || signals.next().unwrap())
        };
        let run = supervise(vec![Request::default()], timeouts, start_attempt, |_| {
            ControlFlow::Continue(())
        });
        (run.now_or_never().unwrap(), requests)
    }

    fn create_crash() -> Failure {
        Failure::new(FailureKind::Crash, "it crashed")
    }

    #[test]
    fn a_late_crash_is_attributed_by_announcing_every_batch() {
        let group = GroupName { experiment: "e".into(), size: Size::Count(1) };
        let case = CaseId {
            group,
            case: "p@x64".parse().unwrap(),
            build: Build::Only,
            validation_run: None,
        };
        let attempts = vec![
            vec![Signal::Ended(create_crash())],
            vec![
                Signal::Events(vec![Event::CaseStarted(case.clone())]),
                Signal::Waited(Duration::from_secs(6)),
            ],
            vec![Signal::Events(vec![FINISHED])],
        ];
        let (result, requests) = run_attempts(Timeouts::for_sampler(Author::User), attempts);
        assert_eq!(result, Ok(()));
        assert_eq!(
            requests.iter().map(|request| request.announce).collect::<Vec<_>>(),
            [false, true, false]
        );
        let (actual, failure) = &requests[2].crashed[0];
        assert_eq!((actual, failure.cause), (&case, FailureKind::Stopped));
    }

    #[test]
    fn an_intermittent_crash_is_reported() {
        let attempts =
            vec![vec![Signal::Ended(create_crash())], vec![Signal::Events(vec![FINISHED])]];
        let (result, _) = run_attempts(Timeouts::for_sampler(Author::User), attempts);
        assert_eq!(result, Err(SupervisionError::Intermittent(create_crash())));
    }

    #[test]
    fn a_relay_is_not_restarted_after_a_timeout_or_an_unreadable_message() {
        for (signal, expected) in [
            (Signal::Waited(Duration::from_secs(16)), "it did not answer within 15 s"),
            (Signal::Unreadable("x".into()), "a message could not be parsed: x"),
        ] {
            let (result, _) = run_attempts(Timeouts::RELAY, vec![vec![signal]]);
            assert_eq!(result.unwrap_err().to_string(), expected);
        }
    }
}
