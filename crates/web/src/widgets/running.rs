//! Buttons that start a run.

use super::elements::button;
use crate::{
    app::{App, default_groups},
    browser,
    route::Page,
    running::Plan,
};
use yew::prelude::*;

pub fn run_button(app: &App, label: &str, plan: impl Fn(&App) -> Option<Plan> + 'static) -> Html {
    let start =
        app.on(move |app, ()| plan(app).into_iter().for_each(|plan| app.runner.start(plan)));
    start_stop_button(app, label, start)
}

/// Turns into Stop while anything runs, so that focus stays where it is.
pub fn start_stop_button(app: &App, label: &str, start: Callback<()>) -> Html {
    let onclick = app.on(move |app, event: MouseEvent| match event.detail() {
        // The second click of a double one would stop what the first began.
        2.. => {}
        _ if app.is_running() => _ = app.runner.stop(),
        _ => start.emit(()),
    });
    button(if app.is_running() { "Stop" } else { label }, "primary run", onclick)
}

pub fn run_everything(app: &App) -> Html {
    run_button(app, "Run everything", |app| {
        app.go(&app.route.to(Page::Results));
        Some(app.plan(
            app.catalogue.experiments.iter().flat_map(default_groups).collect(),
            if browser::is_isolated() { 100.0 } else { 45.0 },
        ))
    })
}
