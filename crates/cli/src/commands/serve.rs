use crate::{
    args, input, interrupt,
    server::{Api, hosting},
    services::{CompanionApi, EditorApi},
    status::Status,
};
use anyhow::{Result, ensure};
use std::sync::Arc;

pub fn run(args: &args::Serve) -> Result<Status> {
    ensure!(
        !(args.edit && args.server.lan),
        "--edit runs code on this machine, so it cannot be open to the network: leave out --lan"
    );
    let runs = input::read_all_runs(&args.runs)?;
    let listener = hosting::listen(&args.server)?;
    let companion = CompanionApi::new(runs)?;
    let api: Arc<dyn Api> =
        if args.edit { Arc::new(EditorApi::new(companion)?) } else { Arc::new(companion) };
    let _server = hosting::start(&args.server, listener, api)?;
    interrupt::poll_until_requested(|| {});
    Ok(Status::Success)
}
