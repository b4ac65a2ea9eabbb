//! The browser's own services, each in one call.

use crate::route::Route;
use gloo_file::{Blob, ObjectUrl};
use gloo_net::http::{Request, Response};
use js_sys::{Function, Promise, Reflect};
use lanebench_model::link;
use lanebench_site::Services;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Document, HtmlAnchorElement, Window};

pub fn window() -> Window {
    web_sys::window().expect("the page has a window")
}

pub fn document() -> Document {
    window().document().expect("the page has a document")
}

fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// Calls a method that this browser may lack, and waits for it.
pub async fn call(object: &JsValue, method: &str, argument: &JsValue) -> Option<JsValue> {
    let result =
        property(object, method).dyn_into::<Function>().ok()?.call1(object, argument).ok()?;
    JsFuture::from(Promise::resolve(&result)).await.ok()
}

pub fn navigator_part(name: &str) -> JsValue {
    property(&window().navigator(), name)
}

pub fn is_isolated() -> bool {
    property(&window(), "crossOriginIsolated").is_truthy()
}

/// A phone or a tablet, or anything else with little memory.
pub fn is_small_device() -> bool {
    let touch_only = window()
        .match_media("(pointer: coarse)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches());
    touch_only || navigator_part("deviceMemory").as_f64().is_some_and(|gigabytes| gigabytes < 4.0)
}

/// What a server of ours says of itself in the page's head.
pub fn services() -> Services {
    let element = document().query_selector("meta[name=lanebench-server]").ok().flatten();
    let content = element.and_then(|element| element.get_attribute("content"));
    content.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

/// The whole address of a route on this site.
pub fn address_of(route: &Route) -> String {
    let own = window().location().href().unwrap_or_default();
    format!("{}{route}", own.split(['#', '?']).next().unwrap_or_default())
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

pub fn now_as_text() -> String {
    format!("{}Z", &String::from(js_sys::Date::new_0().to_iso_string())[..19])
}

pub fn random_id() -> String {
    format!(
        "{:011x}{:08x}",
        js_sys::Date::now() as u64,
        (js_sys::Math::random() * f64::from(u32::MAX)) as u32
    )
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("the server cannot be reached")]
    Unreachable,
    #[error("{reason}")]
    Refused { reason: String },
    #[error("status {status}")]
    Status { status: u16 },
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Compressed(#[from] lanebench_model::ReadError),
}

impl From<gloo_net::Error> for FetchError {
    fn from(_: gloo_net::Error) -> Self {
        Self::Unreachable
    }
}

/// A GET, or with a `body` a POST. It also works in a worker.
pub async fn fetch(
    path: &str,
    body: Option<&str>,
    signal: Option<&AbortSignal>,
) -> Result<Response, FetchError> {
    let response = match body {
        Some(body) => Request::post(path).abort_signal(signal).body(body)?.send().await?,
        None => Request::get(path).abort_signal(signal).send().await?,
    };
    match response.status() {
        200..300 => Ok(response),
        _ if path.starts_with("api/") => {
            Err(FetchError::Refused { reason: response.text().await? })
        }
        status => Err(FetchError::Status { status }),
    }
}

/// The JSON of an asset whose `path` ends in `.txt` is compressed.
pub async fn fetch_json<T: DeserializeOwned>(
    path: &str,
    body: Option<&str>,
) -> Result<T, FetchError> {
    let text = fetch(path, body, None).await?.text().await?;
    Ok(serde_json::from_str(&if path.ends_with(".txt") { link::expand(&text)? } else { text })?)
}

pub fn download(name: &str, media_type: &str, text: &str) {
    let url = ObjectUrl::from(Blob::new_with_options(text, Some(media_type)));
    let link: HtmlAnchorElement =
        document().create_element("a").expect("the tag name is valid").unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    gloo_timers::callback::Timeout::new(60_000, move || drop(url)).forget();
}

/// Returns whether it worked. Plain HTTP has no clipboard.
pub async fn copy(text: &str) -> bool {
    call(&navigator_part("clipboard"), "writeText", &text.into()).await.is_some()
}
