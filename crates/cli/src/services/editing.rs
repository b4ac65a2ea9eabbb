//! `serve --edit`: the only routes that take code.
//!
//! The guard admits only same-origin requests from this machine. The secret also excludes its other
//! users.

use super::{
    companion::{CompanionApi, stream_events},
    compile_service::CompileService,
};
use crate::server::{Api, ErrorResponse, parse_body};
use anyhow::Result;
use axum::{Json, Router, body::Bytes, extract::State, http::StatusCode, routing::post};
use lanebench_site::{
    Services,
    editing::{Edit, MAX_TEXT},
};
use std::{sync::Arc, time::Duration};

/// A compiler that was started cannot be stopped, so the next edit waits for it.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

pub struct EditorApi {
    companion: Arc<CompanionApi>,
    compiler: CompileService,
    secret: String,
}

type EditingState = State<Arc<EditorApi>>;

impl EditorApi {
    pub fn new(companion: CompanionApi) -> Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(anyhow::Error::msg)?;
        let secret = format!("{:032x}", u128::from_le_bytes(random));
        Ok(Self { companion: Arc::new(companion), compiler: CompileService::new()?, secret })
    }

    fn parse_edit(&self, body: &[u8]) -> Result<Edit, ErrorResponse> {
        let edit: Edit = parse_body(body)?;
        if !constant_time_eq::constant_time_eq(edit.secret.as_bytes(), self.secret.as_bytes()) {
            let reason = "this page lacks the server's key. Open the address that `lanebench serve --edit` printed";
            return Err((StatusCode::FORBIDDEN, reason.to_owned()));
        }
        if edit.text.len() > MAX_TEXT {
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the text is longer than the limit of {} KB", MAX_TEXT >> 10),
            ));
        }
        Ok(edit)
    }
}

impl Api for EditorApi {
    fn into_routes(self: Arc<Self>) -> Router {
        let build = async |State(api): EditingState, body: Bytes| {
            let (edit, guard) =
                (api.parse_edit(&body)?, api.companion.acquire_guard(LOCK_TIMEOUT).await?);
            let compile = move || {
                // Held until the compiler ends, even if the request is dropped.
                let _guard = guard;
                api.compiler.compile_wasm(&edit.text)
            };
            let built = tokio::task::spawn_blocking(compile).await;
            built.map(Json).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
        };
        let run = async |State(api): EditingState, body: Bytes| {
            let (edit, guard) =
                (api.parse_edit(&body)?, api.companion.acquire_guard(LOCK_TIMEOUT).await?);
            Ok::<_, ErrorResponse>(stream_events(guard, move |listener| {
                api.compiler.measure_natively(edit, &api.companion.runtimes, listener)
            }))
        };
        let built = async |State(api): EditingState, body: Bytes| {
            api.parse_edit(&body).map(|edit| Json(api.compiler.find_cached(&edit.text)))
        };
        let companion_routes = Arc::clone(&self.companion).into_routes();
        Router::new()
            .route("/api/edit/build", post(build))
            .route("/api/edit/run", post(run))
            .route("/api/edit/built", post(built))
            .with_state(self)
            .merge(companion_routes)
    }

    fn get_services(&self) -> Services {
        Services { edit: true, ..self.companion.get_services() }
    }

    fn get_secret(&self) -> Option<&str> {
        Some(&self.secret)
    }
}
