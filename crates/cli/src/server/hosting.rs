//! Hosts the page for a command: binds the port, opens the room and prints the URLs.

use super::{
    connections::{self, Server},
    room::SharedRoom,
    routes::{self, Api},
};
use crate::{
    args::ServerOptions,
    interrupt,
    output::{self, terminal},
    site::Site,
};
use anyhow::{Context, Result};
use lanebench_site::{catalogue::Catalogue, room::Topic};
use qrcodegen::{QrCode, QrCodeEcc};
use std::{
    net::{IpAddr, Ipv4Addr, TcpListener},
    sync::Arc,
};
use tempfile::NamedTempFile;

pub fn listen(options: &ServerOptions) -> Result<TcpListener> {
    Site::require_page()?;
    connections::listen(
        if options.lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST },
        options.port,
    )
}

/// Serves until it is dropped.
pub struct HostedPage {
    _server: Server,
    _redirect: Option<NamedTempFile>,
}

/// Serves the page, with a room for the lessons of its site if one was asked for.
pub fn start(
    options: &ServerOptions,
    listener: TcpListener,
    api: Arc<dyn Api>,
) -> Result<HostedPage> {
    let room = create_room(options, &listener, &api.get_site().read_catalogue()?)?;
    let join_url = room.as_ref().map(|room| room.lock().address.clone());
    let fragment = api.get_secret().map(|secret| format!("#/editor?key={secret}"));
    let server = Server::start(listener, routes::create_router(api, room.map(Arc::new), true))?;
    // Comes before the URL is printed, so that any client can stop the server cleanly.
    interrupt::install_handler();
    let address =
        format!("http://127.0.0.1:{}/{}", server.port, fragment.as_deref().unwrap_or_default());
    print_urls(&address, join_url.as_deref())?;
    let redirect =
        fragment.filter(|_| !options.no_open).map(|_| write_redirect_file(&address)).transpose()?;
    let target = redirect.as_ref().map_or(address.as_ref(), |file| file.path().as_os_str());
    if !options.no_open && open::that_detached(target).is_err() {
        terminal::print_note("No browser could be opened, so open that address yourself.");
    }
    Ok(HostedPage { _server: server, _redirect: redirect })
}

/// An owner-only file keeps the secret out of the browser's world-readable arguments.
fn write_redirect_file(address: &str) -> Result<NamedTempFile> {
    let file = tempfile::Builder::new().prefix("lanebench-").suffix(".html").tempfile()?;
    std::fs::write(&file, format!("<meta http-equiv=\"refresh\" content=\"0;url={address}\">"))?;
    Ok(file)
}

fn create_room(
    options: &ServerOptions,
    listener: &TcpListener,
    catalogue: &Catalogue,
) -> Result<Option<SharedRoom>> {
    if !options.lan {
        return Ok(None);
    }
    let site = format!(
        "http://{}:{}/",
        options.address.map_or_else(find_lan_address, Ok)?,
        listener.local_addr()?.port()
    );
    let topics = catalogue.experiments.iter().map(|experiment| Topic {
        lesson: experiment.lesson.clone(),
        experiment: experiment.name.clone(),
    });
    SharedRoom::new(&site, Some(options.port).filter(|&port| port != 0), topics.collect()).map(Some)
}

/// Picks the likeliest classroom address: a private one that is not on a virtual interface.
fn find_lan_address() -> Result<Ipv4Addr> {
    let networks = sysinfo::Networks::new_with_refreshed_list()?;
    let mut candidates = Vec::new();
    for (name, network) in networks.iter() {
        let is_virtual = ["docker", "br-", "virbr", "vEthernet", "vmnet", "tun", "utun"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix));
        for ip_network in network.ip_networks() {
            if let IpAddr::V4(address) = ip_network.addr {
                let rank = [
                    address.is_loopback(),
                    address.is_link_local(),
                    is_virtual,
                    !address.is_private(),
                ];
                candidates.push((rank, address));
            }
        }
    }
    let (_, address) = candidates
        .into_iter()
        .min()
        .context("this machine has no IPv4 address: give one with --address")?;
    Ok(address)
}

fn print_urls(address: &str, room: Option<&str>) -> Result<()> {
    output::write_stdout(&format!("{address}\n"))?;
    if let Some(room) = room {
        output::write_stdout(&format!("{room}\n{}", render_qr_code(room)?))?;
        terminal::print_note(
            "Present from the first address. Other devices join at the second, or by its QR code.",
        );
    }
    terminal::print_note("Serving the page. Ctrl-C stops.");
    Ok(())
}

/// Draws two rows of modules in each line. Without colour support it assumes a dark terminal.
fn render_qr_code(address: &str) -> Result<String> {
    const QUIET_ZONE: i32 = 2;
    let code = QrCode::encode_text(address, QrCodeEcc::Low)?;
    let coordinates = || -QUIET_ZONE..code.size() + QUIET_ZONE;
    let render_line = |y: i32| {
        let render_pair = |x| {
            ['█', '▄', '▀', ' ']
                [usize::from(code.get_module(x, y)) + 2 * usize::from(code.get_module(x, y + 1))]
        };
        let line: String = coordinates().map(render_pair).collect();
        format!("{}\n", console::style(line).white().bright().on_black())
    };
    Ok(coordinates().step_by(2).map(render_line).collect())
}
