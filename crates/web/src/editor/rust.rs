//! Has `lanebench serve --edit` compile the editor's Rust.

use crate::{
    actions::own_code,
    app::App,
    browser::{self, FetchError},
    protocol::Bytes,
    running::Plan,
    state::Cause,
    storage,
};
use lanebench_explain::CaseListing;
use lanebench_model::{Request, link::CodeBundle};
use lanebench_site::editing::{self, Diagnostic, Edit};
use serde::de::DeserializeOwned;
use std::{cell::RefCell, error::Error, rc::Rc};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub type Built = editing::Built<CaseListing>;

const KEY: &str = "key";

thread_local! {
    /// For a browser whose storage is blocked.
    static SECRET: RefCell<String> = const { RefCell::new(String::new()) };
}

fn create_edit(text: &str) -> Edit {
    let secret = storage::get(KEY).unwrap_or_else(|| SECRET.with_borrow(Clone::clone));
    Edit { secret, text: text.to_owned(), input_choices: Vec::new() }
}

async fn post_edit<T: DeserializeOwned>(path: &str, text: &str) -> Result<T, FetchError> {
    browser::fetch_json(path, Some(&browser::json(&create_edit(text)))).await
}

/// Takes the server's secret out of the address, where it could be copied or seen. It is kept for
/// other tabs, once the server has taken it.
#[hook]
pub fn use_secret(app: &App) {
    let app = app.clone();
    use_effect_with(app.route.get(KEY).map(String::from), move |secret| {
        let Some(secret) = secret.clone() else { return };
        app.replace(app.route.with(KEY, ""));
        spawn_local(async move {
            let asked = browser::json(&Edit { secret: secret.clone(), ..create_edit("") });
            if browser::fetch("api/edit/built", Some(&asked), None).await.is_ok() {
                storage::remove(KEY);
                storage::put(KEY, &secret);
                SECRET.set(secret);
            } else {
                app.notify(
                    Cause::Run,
                    "The key in this address is not that of the server which runs now.",
                );
            }
        });
    });
}

pub async fn plan(text: &str) -> Result<Plan, Vec<Diagnostic>> {
    let refused =
        |error: &dyn Error| vec![Diagnostic::unlocated(format!("It was not compiled: {error}."))];
    let response: Result<Built, Vec<_>> =
        post_edit("api/edit/build", text).await.map_err(|error| refused(&error))?;
    let built = response?;
    let modules = CodeBundle::unpack(&built.loops).map_err(|error| refused(&error))?.modules;
    Ok(Plan {
        natively: vec![Request::default()],
        code: built
            .listings
            .iter()
            .map(|it| (it.variant.clone(), it.target, it.summary()))
            .collect(),
        edit: Some(create_edit(text)),
        ..own_code::plan(modules.iter().map(|it| Bytes(it[..].into())).collect(), false)
    })
}

/// What the server last made of a text, if it still has that. Asking compiles nothing.
#[hook]
pub fn use_built(app: &App, text: Option<String>) -> Option<Rc<Built>> {
    let found = use_state(|| None::<(String, Rc<Built>)>);
    let setter = found.setter();
    use_effect_with(text.clone().filter(|_| !app.is_running()), move |text| {
        let Some(text) = text.clone() else { return };
        spawn_local(async move {
            if let Ok(Some(built)) = post_edit("api/edit/built", &text).await {
                setter.set(Some((text, Rc::new(built))));
            }
        });
    });
    (*found).clone().filter(|(own, _)| Some(own) == text.as_ref()).map(|(_, built)| built)
}
