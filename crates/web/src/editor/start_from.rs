//! The examples and the reader's drafts, to pick from.

use super::draft::{Draft, Kind};
use crate::{
    app::App,
    browser,
    route::Page,
    widgets::{button, select},
};
use lanebench_site::catalogue::Example;
use yew::prelude::*;

/// `key` is that of the one on show.
pub fn start_from(app: &App, examples: &[Example], key: Option<&str>) -> [Html; 2] {
    let drafts = Draft::keys();
    let draft = |(age, key): (usize, &String)| {
        let Draft { kind, text } = Draft::kept(key)?;
        let language = if matches!(kind, Kind::Wasm(_)) { "wasm text" } else { "Rust" };
        let first = text
            .lines()
            .map(|it| it.trim_start_matches([';', '/', '!', ' ']))
            .find(|it| !it.is_empty());
        let first: String = first.unwrap_or_default().chars().take(28).collect();
        Some((key.clone(), format!("Your draft {} ({language}): {first}", drafts.len() - age)))
    };
    let can_compile = browser::services().edit;
    let examples = examples.iter().filter(|it| can_compile || it.experiment.is_some());
    let options = (key.is_none().then(|| (String::new(), "choose…".to_owned())).into_iter())
        .chain(drafts.iter().enumerate().filter_map(draft))
        .chain(examples.map(|it| (it.name.clone(), it.title.clone())));
    let pick = app.on(|app, key: String| {
        app.go(&app
            .route
            .to(Page::Editor)
            .with(if Draft::kept(&key).is_some() { "draft" } else { "start" }, &key));
    });
    let delete = key.filter(|it| drafts.iter().any(|own| own == it)).map(String::from).map(|key| {
        let delete = app.on(move |app, _| {
            if browser::confirm("Delete this draft for good?") {
                Draft::delete(&key);
                // Its key now names nothing, so the next newest shows.
                app.replace(app.route.to(Page::Editor).with("draft", &format!("after-{key}")));
            }
        });
        button("Delete this draft", "quiet", delete)
    });
    [select("Start from", options, key.unwrap_or_default(), pick), delete.unwrap_or_default()]
}
