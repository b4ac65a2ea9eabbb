//! Buttons, fields and boxes.

use crate::{app::App, browser};
use lanebench_report::{
    chart::Scene,
    document::{Document, Part},
};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// Markup from `lanebench_report`, which escapes all the text in it.
pub fn markup(html: String) -> Html {
    Html::from_html_unchecked(html.into())
}

pub fn parts(parts: Vec<Part>) -> Html {
    markup(format!("<div class=\"document\">{}</div>", Document(parts).html()))
}

pub fn button(label: &str, class: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{label}</button> }
}

pub fn paragraph(class: &'static str, text: &str) -> Html {
    // Lessons mark names with backticks.
    let piece = |(index, piece): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{piece}</code> }
        } else {
            piece.into()
        }
    };
    html! { <p {class}>{for text.split('`').enumerate().map(piece)}</p> }
}

pub fn link(href: String, class: &'static str, content: impl Into<Html>) -> Html {
    html! { <a {href} {class}>{content.into()}</a> }
}

pub fn group(class: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    children_of("div", class, children.into_iter().collect())
}

fn children_of(tag: &'static str, class: &'static str, children: Html) -> Html {
    html! { <@{tag} {class}>{children}</@> }
}

pub fn heading(level: &'static str, text: &str) -> Html {
    children_of(level, "", text.into())
}

/// A card with a heading.
pub fn section(title: &str, children: impl IntoIterator<Item = Html>) -> Html {
    children_of("section", "card", std::iter::once(heading("h2", title)).chain(children).collect())
}

/// One of several, as a row of buttons. Each option is a value and its label.
pub fn choices(
    label: &'static str,
    options: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    chosen: &str,
    choose: Callback<String>,
) -> Html {
    let buttons = options.into_iter().map(|(value, text)| {
        let (value, text) = (value.to_string(), text.to_string());
        let pressed = (value == chosen).to_string();
        html! { <button type="button" aria-pressed={pressed} onclick={choose.reform(move |_| value.clone())}>{text}</button> }
    });
    html! { <div class="choices" role="group" aria-label={label}>{for buttons}</div> }
}

pub fn select(
    label: &'static str,
    options: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    chosen: &str,
    choose: Callback<String>,
) -> Html {
    let onchange =
        choose.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    // The key makes a new option when the choice changes, since `selected` only sets a default.
    let options = options.into_iter().map(|(value, text)| {
        let (value, text) = (value.to_string(), text.to_string());
        let selected = value == chosen;
        html! { <option key={format!("{selected}{value}")} {selected} {value}>{text}</option> }
    });
    html! { <label class="field"><span>{label}</span><select {onchange}>{for options}</select></label> }
}

/// Each item once, in the order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// Options whose labels are their values.
pub fn plain_options(names: impl IntoIterator<Item = impl ToString>) -> Vec<(String, String)> {
    names.into_iter().map(|name| (name.to_string(), name.to_string())).collect()
}

pub fn file_button(
    label: &'static str,
    accept: &'static str,
    choose: Callback<Vec<web_sys::File>>,
) -> Html {
    let onchange = choose.reform(|event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = files(input.files());
        input.set_value("");
        files
    });
    html! { <label class="button">{label}<input class="unseen" type="file" multiple=true {accept} {onchange}/></label> }
}

pub fn files(list: Option<web_sys::FileList>) -> Vec<web_sys::File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect())
        .unwrap_or_default()
}

pub fn pasted_text(paste: &Event) -> Option<String> {
    paste.unchecked_ref::<ClipboardEvent>().clipboard_data()?.get_data("text").ok()
}

pub fn figure(scene: Scene, file_name: &str) -> Html {
    let (svg, name) = (markup(scene.inline()), format!("{file_name}.svg"));
    let save = Callback::from(move |_| browser::download(&name, "image/svg+xml", &scene.file()));
    group("figure", [svg, button("Download SVG", "quiet", save)])
}

/// A part that stays folded, and empty, until it is opened. It is open while the address has any
/// of its `settings`.
pub fn folded(
    app: &App,
    settings: &'static [&str],
    title: &str,
    content: impl FnOnce() -> Html,
) -> Html {
    let open = settings.iter().any(|it| app.route.get(it).is_some());
    let toggle = app.on(move |app, _| {
        let closed =
            settings.iter().fold(Clone::clone(&*app.route), |route, it| route.with(it, ""));
        app.replace(if open { closed } else { closed.with(settings[0], "1") });
    });
    let title = html! { <h2><button type="button" class="fold" aria-expanded={open.to_string()} onclick={toggle}>{title}</button></h2> };
    children_of(
        "section",
        "card",
        [title, if open { content() } else { Html::default() }].into_iter().collect(),
    )
}
