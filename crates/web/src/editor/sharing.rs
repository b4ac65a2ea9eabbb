//! One link with the code and its results.

use super::draft::{Draft, Kind};
use crate::{
    app::App,
    browser,
    route::{Page, Route},
    state::Set,
    widgets::{CopyButton, button, group, paragraph},
};
use lanebench_model::{
    Digest, Run,
    link::{self, MAX_FRAGMENT_LENGTH},
};
use lanebench_report::export;
use std::rc::Rc;
use yew::prelude::*;

/// `loops` are Rust's modules as a link carries them. Without those it has no link. It leads to
/// `site`, or else to this one.
pub fn share(
    app: &App,
    draft: &Draft,
    loops: Option<&str>,
    site: Option<&str>,
    sets: &[&Set],
) -> Option<Html> {
    let editor = Route::default().to(Page::Editor);
    let (route, digest) = match &draft.kind {
        Kind::Wasm(experiment) => (
            editor.with("e", experiment).with("code", &link::compress(&draft.text)),
            draft.digest(),
        ),
        Kind::Rust { .. } => (editor.with("loops", loops?), Digest::of(loops?)),
    };
    // Its reader knows the code by what the link carries.
    let retagged =
        |set: &&Set| Set { run: Rc::new(Run::clone(&set.run).of_code(digest)), ..Set::clone(set) };
    let sets: Vec<_> = sets.iter().map(retagged).collect();
    let results = (!sets.is_empty())
        .then(|| export::link(&app.analyse(&sets.iter().collect::<Vec<_>>(), None)));
    let route = route.with("r", &results.unwrap_or_default());
    let address = site.map_or_else(|| browser::address_of(&route), |site| format!("{site}{route}"));
    if route.to_string().len() <= MAX_FRAGMENT_LENGTH {
        let label = if sets.is_empty() {
            "Copy link to this code"
        } else {
            "Copy link to this code and its results"
        };
        return Some(html! { <CopyButton {label} what="link" text={address}/> });
    }
    let save = Callback::from(move |_| browser::download("loops.link", "text/plain", &address));
    let why = format!(
        "A link would pass {MAX_FRAGMENT_LENGTH} characters. Its reader drops this file on any lanebench page."
    );
    Some(group(
        "",
        [button("Download this code and its results", "", save), paragraph("faint small", &why)],
    ))
}
