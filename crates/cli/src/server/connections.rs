//! Accepts connections up to the file descriptor limit, and drops those that stall.

use super::guard::Peer;
use anyhow::{Result, anyhow};
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use std::{
    io::ErrorKind,
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
    time::Duration,
};
use tokio::runtime::{Builder, Runtime};
use tokio_io_timeout::TimeoutStream;

/// Twice the need of a full room, in which each browser opens six connections.
const MAX_DESCRIPTORS: u64 = 4096;
/// Descriptors reserved for files, pipes and a measuring process. The same number again is reserved
/// for the presenter's connections.
const RESERVED_DESCRIPTORS: usize = 48;
/// Applies to reading a request's head, to an idle connection, and to a blocked write.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);

pub fn listen(address: Ipv4Addr, port: u16) -> Result<TcpListener> {
    let bind = || {
        let socket = tokio::net::TcpSocket::new_v4()?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind((address, port).into())?;
        // A class connects all at once, which would overflow the default backlog of 128.
        Builder::new_current_thread()
            .enable_io()
            .build()?
            .block_on(async { socket.listen(2048)?.into_std() })
    };
    bind().map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("port {port} is in use: pick another with --port"),
        _ => anyhow!("cannot listen on port {port}: {error}"),
    })
}

/// Serves until it is dropped.
pub struct Server {
    pub port: u16,
    _runtime: Runtime,
}

impl Server {
    pub fn start(listener: TcpListener, router: Router) -> Result<Self> {
        let descriptor_limit = rlimit::increase_nofile_limit(MAX_DESCRIPTORS)?.min(MAX_DESCRIPTORS);
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let port = listener.local_addr()?.port();
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        runtime.spawn(accept_connections(listener, router, descriptor_limit as usize));
        Ok(Self { port, _runtime: runtime })
    }
}

fn has_capacity(open_count: usize, descriptor_limit: usize, peer: Peer) -> bool {
    open_count + RESERVED_DESCRIPTORS * if peer.is_local() { 1 } else { 2 } < descriptor_limit
}

async fn accept_connections(
    listener: tokio::net::TcpListener,
    router: Router,
    descriptor_limit: usize,
) {
    let connections = Arc::new(());
    loop {
        let Ok((stream, address)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (peer, open_count) = (Peer(address.ip()), Arc::strong_count(&connections));
        if has_capacity(open_count, descriptor_limit, peer) {
            let _ = stream.set_nodelay(true);
            let mut stream = TimeoutStream::new(stream);
            stream.set_write_timeout(Some(STALL_TIMEOUT));
            let service = TowerToHyperService::new(router.clone().layer(Extension(peer)));
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(STALL_TIMEOUT)
                .keep_alive(open_count < descriptor_limit / 2)
                .serve_connection(TokioIo::new(Box::pin(stream)), service);
            let count_guard = Arc::clone(&connections);
            tokio::spawn(async move { (connection.await, count_guard) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_devices_cannot_take_the_presenters_connections() {
        let [local, remote] =
            ["127.0.0.1", "192.0.2.7"].map(|address| Peer(address.parse().unwrap()));
        let get_capacity =
            |peer| (0..).take_while(|&open_count| has_capacity(open_count, 1024, peer)).count();
        assert_eq!((get_capacity(remote), get_capacity(local)), (928, 976));
    }
}
