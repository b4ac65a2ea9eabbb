//! Serves the latest build of a user's file, and tells the page when there is another.

use crate::{server::Api, site::Site};
use axum::{
    Json, Router,
    extract::{Path, State},
    routing::get,
};
use lanebench_model::Run;
use lanebench_site::Services;
use std::{sync::Arc, time::Duration};
use tokio::sync::watch;

/// The page long-polls, so that it sends few requests while it measures.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(25);

struct LatestBuild {
    number: u32,
    site: Site,
    run: Run,
    /// Why the served build is out of date, if it is.
    stale_reason: Option<&'static str>,
}

pub struct WatchApi(watch::Sender<LatestBuild>);

impl WatchApi {
    pub fn new(site: Site, run: Run) -> Self {
        Self(watch::Sender::new(LatestBuild { number: 0, site, run, stale_reason: None }))
    }

    pub fn publish(&self, state: Result<(Site, Run), &'static str>) {
        self.0.send_modify(|latest| {
            latest.number += 1;
            match state {
                Ok((site, run)) => {
                    (latest.site, latest.run, latest.stale_reason) = (site, run, None);
                }
                Err(stale_reason) => latest.stale_reason = Some(stale_reason),
            }
        });
    }
}

impl Api for WatchApi {
    fn into_routes(self: Arc<Self>) -> Router {
        let build = async |State(api): State<Arc<Self>>, Path(known_number): Path<u32>| {
            let mut changes = api.0.subscribe();
            drop(
                tokio::time::timeout(
                    LONG_POLL_TIMEOUT,
                    changes.wait_for(|latest| latest.number != known_number),
                )
                .await,
            );
            let latest = api.0.borrow();
            Json((latest.number, latest.stale_reason))
        };
        let runs = async |State(api): State<Arc<Self>>| Json([api.0.borrow().run.clone()]);
        Router::new()
            .route("/api/build/{known_number}", get(build))
            .route("/api/runs", get(runs))
            .with_state(self)
    }

    fn get_services(&self) -> Services {
        Services { runs: true, build: Some(self.0.borrow().number), ..Services::default() }
    }

    fn get_site(&self) -> Site {
        self.0.borrow().site.clone()
    }
}
