//! Loads the results that come with the site.

use crate::{
    app::App,
    browser,
    route::Page,
    state::{Action, Set},
};
use lanebench_model::{Run, stored::Origin};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

/// The first screen shows them only beside a result of the reader's, so there they wait for one.
#[hook]
pub fn use_shipped_sets(app: &App) {
    let is_requested = use_mut_ref(|| false);
    let is_needed = app.route.page != Page::Home
        || app.catalogue.is_exercise
        || !(app.state.sets.is_empty() || app.is_running());
    let dispatcher = app.state.dispatcher();
    use_effect_with(is_needed, move |&is_needed| {
        if !is_needed || is_requested.replace(true) {
            return;
        }
        spawn_local(async move {
            let runs = browser::fetch_json::<Vec<Run>>("assets/recorded.json", None).await;
            let hidden = browser::services().companion || browser::services().runs;
            let sets = runs.unwrap_or_default().into_iter().enumerate().map(|(index, run)| {
                let name = "Recorded on another machine".to_owned();
                Set { hidden, ..Set::new(format!("recorded-{index}"), name, Origin::Recorded, run) }
            });
            dispatcher.dispatch(Action::Add(sets.collect()));
        });
    });
}
