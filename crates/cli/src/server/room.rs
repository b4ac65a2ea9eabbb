//! The routes of a room.

use super::{
    guard::{ErrorResponse, parse_body},
    room_file::{PersistedRoom, RoomFile},
    room_state::{MAX_SUBMISSION_BYTES, Room, SubmitError},
};
use crate::output::terminal;
use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    routing::{get, post},
};
use lanebench_site::room::Topic;
use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

pub struct SharedRoom {
    room: Mutex<Room>,
    opened_at: Instant,
    file: Option<RoomFile>,
}

type RoomState = State<Arc<SharedRoom>>;

impl SharedRoom {
    /// With an explicit `port`, the room's state persists across restarts.
    pub fn new(site: &str, port: Option<u16>, topics: Vec<Topic>) -> anyhow::Result<Self> {
        let file = port.and_then(RoomFile::for_port);
        let persisted =
            file.as_ref().and_then(RoomFile::read).map_or_else(PersistedRoom::new, Ok)?;
        if let Some(file) = &file
            && let Err(error) = file.write(&persisted)
        {
            terminal::print_note(&format!(
                "After a restart, devices will have to join again: {error:#}."
            ));
        }
        let room =
            Room::new(site, persisted, getrandom::u32().map_err(anyhow::Error::msg)?, topics);
        Ok(Self { room: Mutex::new(room), opened_at: Instant::now(), file })
    }

    pub fn lock(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `action` also gets the seconds since the room opened.
    fn update<T>(&self, action: impl FnOnce(&mut Room, f64) -> T) -> T {
        let mut room = self.lock();
        let previous = room.persisted.clone();
        let result = action(&mut room, self.opened_at.elapsed().as_secs_f64());
        if let Some(file) = self.file.as_ref().filter(|_| room.persisted != previous) {
            // Persistence is optional, and `new` has already warned if the file is not writable.
            let _ = file.write(&room.persisted);
        }
        result
    }

    pub(super) fn into_routes(self: Arc<Self>) -> Router {
        let join = async |State(shared): RoomState, body: Bytes| {
            let submission = parse_body(&body)?;
            shared
                .update(|room, now| room.submit(submission, now))
                .map(Json)
                .map_err(to_error_response)
        };
        let present = async |State(shared): RoomState, body: Bytes| {
            parse_body(&body)
                .map(|request| Json(shared.update(|room, now| room.present(request, now))))
        };
        let clear = async |State(shared): RoomState, body: Bytes| {
            parse_body(&body).map(|lesson: Option<String>| {
                shared.update(|room, _| room.clear(lesson.as_deref()));
            })
        };
        Router::new()
            .route("/api/room/join", post(join))
            .route("/api/room/present", post(present))
            .route("/api/room/clear", post(clear))
            .route(
                "/api/room/runs",
                get(async |State(shared): RoomState| Json(shared.lock().collect_runs())),
            )
            .layer(DefaultBodyLimit::max(MAX_SUBMISSION_BYTES))
            .with_state(self)
    }
}

fn to_error_response(error: SubmitError) -> ErrorResponse {
    let status = match error {
        SubmitError::WrongCode => StatusCode::FORBIDDEN,
        SubmitError::Full => StatusCode::SERVICE_UNAVAILABLE,
        SubmitError::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        SubmitError::DeviceIdTooLong { .. }
        | SubmitError::InvalidPrediction { .. }
        | SubmitError::InvalidResults(_)
        | SubmitError::TooManyResults { .. } => StatusCode::BAD_REQUEST,
    };
    (status, error.to_string())
}
