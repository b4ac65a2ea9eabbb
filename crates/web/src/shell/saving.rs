//! Keeps the reader's sets from one visit to the next, and the same in every tab.

use crate::{
    actions::marks,
    app::App,
    browser, lesson,
    state::{Action, Cause, Notice, State},
    storage,
};
use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use yew::prelude::*;

const SAVE_EVERY_MS: f64 = 8000.0;
const NOT_SAVED: &str = "This browser's storage is full or blocked, so these results will be gone once the page is closed. Download them, or remove older sets.";

pub fn kept_state() -> State {
    let (sets, unread) = storage::load();
    let text = format!(
        "{unread} of the result sets kept in this browser could not be read. They are left as they are, for a newer version."
    );
    let notices =
        (unread > 0).then_some(Notice { cause: Cause::Import, text }).into_iter().collect();
    State { sets, answers: lesson::kept_answers(), notices, ..State::default() }
}

/// Compressing a run takes the machine's attention, so one in progress is saved only now and then,
/// against a crash, and when the page is left.
#[hook]
pub fn use_saving(app: &App) {
    let saved = use_mut_ref(|| app.state.sets.clone());

    let (own, mirrored) = (app.clone(), saved.clone());
    use_effect_with((), move |()| {
        let listener = EventListener::new(&browser::window(), "storage", move |event| {
            if let Some((id, set)) = storage::changed_set(event.unchecked_ref()) {
                // It counts as saved, or this tab would write it back over a newer one.
                mirrored.borrow_mut().retain(|it| it.id != id);
                mirrored.borrow_mut().extend(set.clone());
                own.state.dispatch(set.map_or(Action::Remove(id), Action::Mirror));
            }
            marks::apply(&own);
            let answers = lesson::kept_answers();
            if answers != own.state.answers {
                own.state.dispatch(Action::Answers(answers));
            }
        });
        move || drop(listener)
    });

    let (app, last_saved) = (app.clone(), use_mut_ref(|| 0.0));
    use_effect_with((app.state.sets.clone(), app.is_running()), move |&(_, running)| {
        marks::apply(&app);
        let save = move || {
            let (sets, before) = (app.state.sets.clone(), saved.borrow().clone());
            if storage::save(&before, &sets) {
                saved.replace(sets);
                app.withdraw(Cause::Storage);
            } else {
                app.notify(Cause::Storage, NOT_SAVED);
            }
        };
        let now = js_sys::Date::now();
        if !running || now - *last_saved.borrow() > SAVE_EVERY_MS {
            last_saved.replace(now);
            save();
        }
        let leaving = EventListener::new(&browser::window(), "pagehide", move |_| save());
        move || drop(leaving)
    });
}
