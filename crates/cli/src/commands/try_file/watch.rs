//! `try --serve`: runs again whenever the file is saved.

use super::attempt::{self, Attempt};
use crate::{
    args, interrupt, output::terminal, server::hosting, services::WatchApi, status::Status,
};
use anyhow::Result;
use lanebench_build::loops::Project;
use std::{fs, net::TcpListener, sync::Arc, time::SystemTime};

/// Returns `None` while a file is missing, because an editor may save by deleting and recreating
/// it.
pub fn read_modified_times(project: &Project) -> Option<Vec<SystemTime>> {
    project.builds.iter().map(|build| fs::metadata(&build.file).ok()?.modified().ok()).collect()
}

pub fn serve(
    args: &args::Try,
    project: &Project,
    listener: TcpListener,
    Attempt { mut status, site, run }: Attempt,
    mut built_times: Option<Vec<SystemTime>>,
) -> Result<Status> {
    let api = Arc::new(WatchApi::new(site, run));
    let _server = hosting::start(&args.server, listener, api.clone())?;
    interrupt::poll_until_requested(|| {
        let Some(times) =
            read_modified_times(project).filter(|times| Some(times) != built_times.as_ref())
        else {
            return;
        };
        built_times = Some(times);
        api.publish(Err("The file was saved. This page starts afresh once it has run natively."));
        api.publish(match attempt::run(args, project, true) {
            Ok(attempt) => {
                status = attempt.status;
                Ok((attempt.site, attempt.run))
            }
            Err(error) => {
                terminal::print_note(&format!("error: {error:#}"));
                Err("The file has an error, which the terminal shows. The code and the results here are from before it.")
            }
        });
    });
    Ok(status)
}
