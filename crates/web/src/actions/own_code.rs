//! Running modules that the reader brought.

use crate::{
    app::App,
    protocol::{Assemble, Bytes},
    route::Page,
    running::{Channel, Plan},
    state::Cause,
};
use lanebench_model::{Digest, Request};
use lanebench_site::editing::Diagnostic;
use web_sys::File;

/// Refuses a module that could reach outside itself, or grow without end.
pub async fn vetted(module: &[u8]) -> Result<Bytes, Diagnostic> {
    let reply = Channel::assemble(&Assemble::Module(Bytes(module.into()))).await;
    reply.map_err(|error| Diagnostic::unlocated(error.to_string()))?
}

/// Times all the groups that the modules have, in this browser.
pub fn plan(guests: Vec<Bytes>, unchecked: bool) -> Plan {
    let in_browser = vec![Request { unchecked, ..Request::default() }];
    Plan { in_browser, guests, ..Plan::default() }
}

/// Modules from `lanebench try`, timed together.
pub async fn run_modules(app: &App, files: Vec<File>) {
    let (mut guests, mut digest) = (Vec::new(), Digest::default());
    for file in files.into_iter().map(gloo_file::File::from) {
        let checked = async {
            let bytes = gloo_file::futures::read_as_bytes(&file).await;
            let bytes = bytes.map_err(|error| Diagnostic::unlocated(error.to_string()))?;
            digest.add(&bytes);
            vetted(&bytes).await
        };
        match checked.await {
            Ok(module) => guests.push(module),
            Err(reason) => {
                return app
                    .notify(Cause::Import, format!("{} cannot be run: {reason}.", file.name()));
            }
        }
    }
    app.go(&app.route.to(Page::Editor).with("attempt", &digest.to_string()));
    app.runner.start(Plan { code_digest: Some(digest), ..plan(guests, false) });
}
