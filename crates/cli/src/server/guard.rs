//! Restricts remote peers to the public routes, and rejects cross-site requests and DNS rebinding.

use axum::{extract::Request, http::StatusCode};
use std::net::IpAddr;

/// The only API routes that remote peers may use.
const PUBLIC_PREFIXES: [&str; 2] = ["/api/room/join", "/api/build/"];

#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

impl Peer {
    pub fn is_local(self) -> bool {
        self.0.is_loopback()
    }
}

pub type ErrorResponse = (StatusCode, String);

pub fn parse_body<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, ErrorResponse> {
    serde_json::from_slice(body).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("this server answers only to localhost and its own address")]
    UnknownHost,
    #[error("this server answers only to its own page")]
    CrossOrigin,
    #[error("only the machine that serves this page may do that")]
    RemotePeer,
}

pub fn check_access(request: &Request, is_lan_open: bool) -> Result<(), AccessError> {
    let get_header =
        |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let (path, host) = (request.uri().path(), get_header("host").unwrap_or_default());
    let is_api = path.starts_with("/api/");
    // DNS rebinding needs a host name, so only `localhost` and IP addresses are accepted.
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_same_origin = match get_header("origin") {
        Some(origin) => origin.strip_prefix("http://") == Some(host),
        None => request.method().is_safe(),
    };
    let is_local = request.extensions().get::<Peer>().is_some_and(|peer| peer.is_local());
    let is_known_host = name.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| is_lan_open || address.is_loopback());
    let is_cross_site =
        !matches!(get_header("sec-fetch-site"), None | Some("same-origin" | "none"));
    let is_public = PUBLIC_PREFIXES.iter().any(|prefix| path.starts_with(prefix));
    if !is_known_host {
        Err(AccessError::UnknownHost)
    } else if !is_same_origin || (is_api && is_cross_site) {
        Err(AccessError::CrossOrigin)
    } else if is_api && !is_local && !is_public {
        Err(AccessError::RemotePeer)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCAL: &str = "127.0.0.1";
    const SAME_ORIGIN: [(&str, &str); 2] =
        [("host", "localhost:1"), ("origin", "http://localhost:1")];

    fn is_allowed(peer: &str, line: &str, headers: &[(&str, &str)], is_lan_open: bool) -> bool {
        let (method, path) = line.split_once(' ').unwrap();
        let request =
            Request::builder().method(method).uri(path).extension(Peer(peer.parse().unwrap()));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        check_access(&request.body(Default::default()).unwrap(), is_lan_open).is_ok()
    }

    #[test]
    fn only_loopback_names_pass_unless_the_lan_is_open() {
        let accepts_host =
            |host, is_lan_open| is_allowed(LOCAL, "GET /", &[("host", host)], is_lan_open);
        for host in ["localhost", "LOCALHOST:80", "127.0.0.1:8642", "[::1]:8642"] {
            assert!(accepts_host(host, false), "{host}");
        }
        for host in [
            "evil.example:8642",
            "localhost.evil.example",
            "127.0.0.1.evil.example:1",
            "localhost:1@evil.example",
            "",
        ] {
            assert!(!accepts_host(host, true), "{host}");
        }
        assert!(!is_allowed(LOCAL, "GET /", &[], true));
        assert_eq!(
            [false, true].map(|is_lan_open| accepts_host("192.0.2.7:8642", is_lan_open)),
            [false, true]
        );
    }

    #[test]
    fn a_post_requires_the_same_origin() {
        assert!(is_allowed(LOCAL, "POST /api/run", &SAME_ORIGIN, false));
        assert!(!is_allowed(LOCAL, "POST /api/run", &SAME_ORIGIN[..1], false));
        for origin in ["null", "http://localhost:2", "https://evil.example"] {
            let headers = [SAME_ORIGIN[0], ("origin", origin)];
            assert!(!is_allowed(LOCAL, "POST /api/run", &headers, false), "{origin}");
        }
    }

    #[test]
    fn another_site_may_link_to_the_page_but_not_read_the_api() {
        let headers = [SAME_ORIGIN[0], ("sec-fetch-site", "cross-site")];
        let allows_cross_site = |line| is_allowed(LOCAL, line, &headers, false);
        assert_eq!(["GET /", "GET /api/runs"].map(allows_cross_site), [true, false]);
    }

    #[test]
    fn a_remote_peer_may_use_only_public_routes() {
        let allows_remote = |line| is_allowed("192.0.2.7", line, &SAME_ORIGIN, true);
        assert!(
            ["GET /", "POST /api/room/join", "GET /api/build/1"].into_iter().all(allows_remote)
        );
        for line in [
            "POST /api/run",
            "GET /api/runs",
            "POST /api/edit/build",
            "POST /api/edit/run",
            "POST /api/edit/built",
            "POST /api/room/clear",
            "POST /api/room/present",
            "GET /api/room/runs",
        ] {
            assert!(!allows_remote(line) && is_allowed(LOCAL, line, &SAME_ORIGIN, true), "{line}");
        }
    }
}
