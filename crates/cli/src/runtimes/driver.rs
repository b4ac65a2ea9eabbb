use crate::{
    server::{Api, parse_body},
    site::Site,
};
use axum::{Json, Router, body::Bytes, extract::DefaultBodyLimit, routing::get};
use lanebench_measure::Signal;
use lanebench_model::Request;
use std::sync::{Arc, mpsc::Sender};

/// Serves requests to a headless page, and receives its events.
pub struct Driver {
    pub token: String,
    pub requests: Vec<Request>,
    pub site: Site,
    pub signals: Sender<Signal>,
}

impl Api for Driver {
    fn into_routes(self: Arc<Self>) -> Router {
        let (path, requests) = (format!("/api/drive/{}", self.token), Json(self.requests.clone()));
        let receive_events = async move |body: Bytes| {
            let signal = parse_body(&body)
                .map_or_else(|(_, error)| Signal::Unreadable(error), Signal::Events);
            // The receiver is dropped once the command has its results.
            drop(self.signals.send(signal));
        };
        Router::new()
            .route(&path, get(requests).post(receive_events))
            .layer(DefaultBodyLimit::max(64 << 20))
    }

    fn get_site(&self) -> Site {
        self.site.clone()
    }
}
