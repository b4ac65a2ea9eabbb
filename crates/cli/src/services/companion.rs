//! Lets the page run the native side. A request only names built-in experiments and sizes.

use crate::{
    args::RuntimeOptions,
    platform,
    runtimes::{Listener, Runtimes, Workload, native},
    server::{Api, ErrorResponse, parse_body},
};
use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use lanebench_measure::Event;
use lanebench_model::{ExperimentInfo, Request, Run};
use lanebench_site::Services;
use std::{convert::Infallible, ops::ControlFlow, sync::Arc, time::Duration};
use tokio::sync::{Mutex, OwnedMutexGuard, mpsc};

/// Mutex guard that serialises native runs.
pub(super) type RunGuard = OwnedMutexGuard<()>;

pub struct CompanionApi {
    experiments: Vec<ExperimentInfo>,
    pub(super) runtimes: Runtimes,
    runs: Vec<Run>,
    run_lock: Arc<Mutex<()>>,
}

impl CompanionApi {
    pub fn new(runs: Vec<Run>) -> anyhow::Result<Self> {
        let experiments = native::load_built_in().module.description().experiments.clone();
        Ok(Self {
            experiments,
            runtimes: Runtimes::find(&RuntimeOptions::default())?,
            runs,
            run_lock: Arc::default(),
        })
    }

    pub(super) async fn acquire_guard(&self, timeout: Duration) -> Result<RunGuard, ErrorResponse> {
        let guard = tokio::time::timeout(timeout, Arc::clone(&self.run_lock).lock_owned()).await;
        guard.map_err(|_| (StatusCode::CONFLICT, "another native run is in progress".into()))
    }
}

async fn handle_run(
    State(companion): State<Arc<CompanionApi>>,
    body: Bytes,
) -> Result<Response, ErrorResponse> {
    let requests: Vec<Request> = parse_body(&body)?;
    if requests.is_empty() {
        return Err((StatusCode::BAD_REQUEST, "the list of requests is empty".into()));
    }
    let validation =
        requests.iter().try_for_each(|request| request.validate(&companion.experiments));
    validation.map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    // A run that the page has just stopped holds the guard until its next poll.
    let guard = companion.acquire_guard(Duration::from_secs(1)).await?;
    Ok(stream_events(guard, move |listener| {
        companion.runtimes.stream_events(&Workload::default(), true, requests, listener)
    }))
}

/// Responds with JSON lines: an empty run that describes this machine, then the events of
/// `measure`.
pub(super) fn stream_events(
    guard: RunGuard,
    measure: impl FnOnce(Listener) -> anyhow::Result<()> + Send + 'static,
) -> Response {
    let (sender, mut lines) = mpsc::channel(64);
    std::thread::spawn(move || {
        let send = |event: &Event| {
            sender.blocking_send(
                serde_json::to_string(event).expect("`Event` is serialisable") + "\n",
            )
        };
        let _ = sender.blocking_send(platform::create_run().to_json());
        // A heartbeat also detects that the page has disconnected.
        let listener = &mut |events: Vec<Event>| {
            let sent = if events.is_empty() {
                send(&Event::Heartbeat)
            } else {
                events.iter().try_for_each(send)
            };
            if sent.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if let Err(error) = measure(listener) {
            let _ = send(&Event::Failed(format!("{error:#}")));
        }
        drop(guard);
    });
    let lines = futures::stream::poll_fn(move |context| {
        lines.poll_recv(context).map(|line| line.map(Ok::<_, Infallible>))
    });
    ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

impl Api for CompanionApi {
    fn into_routes(self: Arc<Self>) -> Router {
        let runs = async |State(companion): State<Arc<Self>>| Json(&companion.runs).into_response();
        Router::new()
            .route("/api/runs", get(runs))
            .route("/api/run", post(handle_run))
            .with_state(self)
    }

    fn get_services(&self) -> Services {
        Services { companion: true, runs: !self.runs.is_empty(), ..Services::default() }
    }
}
