//! Drops, pastes and the presenter's keys, which work anywhere on the page.

use crate::{actions::import, app::App, browser, widgets};
use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

#[hook]
pub fn use_window_events(app: &App) {
    let latest = use_mut_ref(|| app.clone());
    latest.replace(app.clone());
    use_effect_with((), move |()| {
        let listen = |name: &'static str, handle: fn(&App, &Event)| {
            let latest = latest.clone();
            let listener = move |event: &Event| handle(&{ latest.borrow().clone() }, event);
            EventListener::new_with_options(
                &browser::document(),
                name,
                EventListenerOptions::enable_prevent_default(),
                listener,
            )
            .forget();
        };
        listen("dragover", |_, event| event.prevent_default());
        listen("drop", |app, event| {
            event.prevent_default();
            let data = event.unchecked_ref::<DragEvent>().data_transfer();
            import::files(app, widgets::files(data.and_then(|data| data.files())));
        });
        listen("paste", |app, event| {
            let text = widgets::pasted_text(event);
            if let Some(text) = text.filter(|text| !text.is_empty() && !is_typing(event)) {
                import::pasted(app, &text);
            }
        });
        listen("keydown", |app, event| {
            let key: &KeyboardEvent = event.unchecked_ref();
            if key.key() == "Escape" && is_typing(event) {
                let _ = event.target_unchecked_into::<HtmlElement>().blur();
            }
            // A box of code scrolls with the arrows.
            if app.is_presenting()
                && !is_typing(event)
                && !is_in(event, "pre, .table")
                && !key.alt_key()
                && !key.meta_key()
            {
                match key.key().as_str() {
                    "ArrowRight" | "PageDown" if app.neighbour(1) != app.route.page => {
                        app.go(&app.route.to(app.neighbour(1)));
                    }
                    "ArrowLeft" | "PageUp" => app.go(&app.route.to(app.neighbour(-1))),
                    "Escape" => app.go(&app.route.with("present", "")),
                    _ => {}
                }
            }
        });
    });
}

fn is_typing(event: &Event) -> bool {
    is_in(event, "textarea, select, input[type=text]")
}

fn is_in(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.closest(selector).is_ok_and(|it| it.is_some()))
}
