use super::{
    guard::{self, Peer},
    room::SharedRoom,
};
use crate::site::{Site, get_media_type};
use axum::{
    Extension, Router,
    extract::Request,
    http::{HeaderValue, StatusCode, Uri, header::CONTENT_TYPE},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use lanebench_site::Services;
use std::{sync::Arc, time::Duration};

const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-cache"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];
/// Cross-origin isolation gives the page a high-resolution clock.
const ISOLATION_HEADERS: [(&str, &str); 2] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "require-corp"),
];
/// Covers receiving a request's body and starting the response.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);

/// What a command adds to the page.
pub trait Api: Send + Sync + 'static {
    fn into_routes(self: Arc<Self>) -> Router;

    /// The services that are offered to a local peer.
    fn get_services(&self) -> Services {
        Services::default()
    }

    /// The key that the page reads from its URL, if this API accepts code.
    fn get_secret(&self) -> Option<&str> {
        None
    }

    fn get_site(&self) -> Site {
        Site::default()
    }
}

pub fn create_router(
    api: Arc<dyn Api>,
    room: Option<Arc<SharedRoom>>,
    is_isolated: bool,
) -> Router {
    let has_room = room.is_some();
    let routes =
        Arc::clone(&api).into_routes().merge(room.map(SharedRoom::into_routes).unwrap_or_default());
    let handle_file_request = move |Extension(peer): Extension<Peer>, uri: Uri| {
        let mut services = Services { room: has_room, presenter: has_room, ..api.get_services() };
        if !peer.is_local() {
            services = Services { room: has_room, build: services.build, ..Services::default() };
        }
        std::future::ready(serve_file(&api.get_site(), &uri.path()[1..], services))
    };
    let guard_request = move |request: Request, next: Next| async move {
        let mut response = match guard::check_access(&request, has_room) {
            Ok(()) => tokio::time::timeout(RESPONSE_TIMEOUT, next.run(request))
                .await
                .unwrap_or_else(|_| {
                    let message =
                        format!("the request timed out after {} s", RESPONSE_TIMEOUT.as_secs());
                    (StatusCode::REQUEST_TIMEOUT, message).into_response()
                }),
            Err(error) => (StatusCode::FORBIDDEN, error.to_string()).into_response(),
        };
        for (name, value) in
            HEADERS.into_iter().chain(ISOLATION_HEADERS.into_iter().filter(|_| is_isolated))
        {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    };
    routes.fallback_service(get(handle_file_request)).layer(middleware::from_fn(guard_request))
}

fn serve_file(site: &Site, path: &str, services: Services) -> Response {
    let path = if path.is_empty() { "index.html" } else { path };
    let Some(mut bytes) = site.read_file(path) else {
        return (StatusCode::NOT_FOUND, "there is no such file").into_response();
    };
    if path == "index.html" {
        let services = serde_json::to_string(&services).expect("`Services` is serialisable");
        let head = format!("<meta name=\"lanebench-server\" content='{services}'></head>");
        bytes = String::from_utf8_lossy(&bytes).replacen("</head>", &head, 1).into_bytes().into();
    }
    ([(CONTENT_TYPE, get_media_type(path))], bytes).into_response()
}
