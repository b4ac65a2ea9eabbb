//! Links, Markdown, files and a QR code, all made here with no server.

use crate::{
    app::App,
    browser,
    state::Set,
    widgets::{Copying, button, group, qr_code},
};
use lanebench_report::{View, export, tables};
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
struct Props {
    app: App,
    sets: Rc<[Set]>,
    experiment: Option<String>,
}

pub fn share(app: &App, sets: &[&Set], experiment: Option<&str>) -> Html {
    let sets: Rc<[Set]> = sets.iter().map(|&set| set.clone()).collect();
    html! { <Share app={app.clone()} {sets} experiment={experiment.map(String::from)}/> }
}

#[function_component]
fn Share(Props { app, sets, experiment }: &Props) -> Html {
    let (copying, shows_code) = (use_state(Copying::default), use_state(|| false));
    let suffix = experiment
        .iter()
        .map(|name| format!("-{}", name.replace(|it: char| !it.is_alphanumeric(), "-")));
    let file = format!("lanebench{}", suffix.collect::<String>());
    let export = |label, write: fn(&App, &View) -> String, deliver: Callback<String>| {
        let (sets, experiment) = (Rc::clone(sets), experiment.clone());
        let onclick = app.on(move |app, _| {
            let sets: Vec<_> = sets.iter().collect();
            deliver.emit(write(app, &app.analyse(&sets, experiment.as_deref())));
        });
        button(label, "", onclick)
    };
    let copy = |what| {
        let setter = copying.setter();
        Callback::from(move |text| Copying::start(setter.clone(), what, text))
    };
    let save = |extension, media_type| {
        let name = format!("{file}.{extension}");
        Callback::from(move |text: String| browser::download(&name, media_type, &text))
    };
    // Whoever opens a link has the shipped sets already.
    let link = match sets.iter().all(|set| set.origin.is_shipped()) {
        true => export("Copy link", |app, _| browser::address_of(&app.route.bare()), copy("link")),
        false => export("Copy link with results", link_with_results, copy("link")),
    };
    let code = shows_code.then(|| qr_code(&browser::address_of(&app.route.bare())));
    let buttons = [
        link,
        export("Copy as Markdown", |_, view| tables::document(view).markdown(), copy("Markdown")),
        export("JSON", |_, view| export::json(view), save("json", "application/json")),
        export("CSV", |_, view| tables::records(view).csv(), save("csv", "text/csv")),
        button("QR code", "", Callback::from(move |_| shows_code.set(!*shows_code))),
    ];
    group("share", [group("actions", buttons), copying.status(), code.unwrap_or_default()])
}

fn link_with_results(app: &App, view: &View) -> String {
    browser::address_of(&app.route.bare().with("r", &export::link(view)))
}
