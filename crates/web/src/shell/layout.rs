//! The header, the footer and the status bar.

use crate::{
    app::App,
    route::{Page, TITLED_PAGES},
    state::{Action, Notice, State},
    widgets::{button, group, link, paragraph},
};
use yew::prelude::*;

pub fn layout(app: &App, content: Html) -> Html {
    let footer = paragraph(
        "",
        "Everything runs on your own device, and no result leaves it unless you share it. lanebench is free software, under MIT or Apache-2.0.",
    );
    html! {
        <>
            {header(app)}
            <main id="main" tabindex="-1">{content}</main>
            <footer>{footer}</footer>
            {status(app, &app.state)}
        </>
    }
}

fn header(app: &App) -> Html {
    let pages = TITLED_PAGES;
    let item = |(page, name): (Page, &str)| {
        let current = (app.route.page == page).then_some("page");
        html! { <a href={app.route.to(page).to_string()} aria-current={current}>{name}</a> }
    };
    let shown =
        if app.catalogue.is_exercise { 1 } else { pages.len() - usize::from(app.is_presenting()) };
    let present = app.on(|app, _| {
        let on_lesson = matches!(app.route.page, Page::Lesson(_) | Page::Home | Page::Editor);
        let route = if on_lesson || app.is_presenting() {
            (*app.route).clone()
        } else {
            app.route.to(Page::Home)
        };
        app.go(&route.with("present", if app.is_presenting() { "" } else { "1" }));
    });
    html! {
        <header>
            {link(app.route.to(Page::Home).to_string(), "brand", "lanebench")}
            <nav aria-label="Site">
                {for pages.into_iter().take(shown).map(item)}
                {app.route.get("room").is_none().then(|| button(if app.is_presenting() { "Stop presenting" } else { "Present" }, "quiet", present))}
            </nav>
        </header>
    }
}

/// Progress and problems, always in sight. The bar moves only when results arrive.
fn status(app: &App, state: &State) -> Html {
    let notice = |(index, Notice { text, .. }): (usize, &Notice)| {
        let dismiss = app.on(move |app, _| app.state.dispatch(Action::Dismiss(index)));
        group(
            "notice",
            [paragraph("", &text.replace('`', "'")), button("Dismiss", "quiet", dismiss)],
        )
    };
    let activity = state.activity.as_ref().map(|activity| {
        let bar = html! { <progress aria-label="Progress" max="1" value={activity.fraction.to_string()}/> };
        group("activity", [bar, paragraph("", &activity.text), button("Stop", "", app.on(|app, _| _ = app.runner.stop()))])
    });
    html! {
        <aside class="status" aria-label="Status">
            <div role="alert">{for state.notices.iter().enumerate().map(notice)}</div>
            {activity}
        </aside>
    }
}
