//! What the page and its workers say to each other.

use lanebench_measure::Event;
use lanebench_model::{GroupName, Request};
use lanebench_site::catalogue::{Experiment, ModuleFile};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue, prelude::Closure};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// An exception from a browser API.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BrowserError {
    pub message: String,
}

impl From<JsValue> for BrowserError {
    fn from(error: JsValue) -> Self {
        let message = js_sys::Reflect::get(&error, &"message".into()).unwrap_or_default();
        let message = message.as_string().or(error.as_string());
        Self { message: message.unwrap_or_else(|| "an unknown error".to_owned()) }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a message could not be read: {0}")]
pub struct DecodeError(serde_wasm_bindgen::Error);

pub fn decode<T: DeserializeOwned>(value: JsValue) -> Result<T, DecodeError> {
    serde_wasm_bindgen::from_value(value).map_err(DecodeError)
}

/// Bytes cross as a typed array, rather than as a list of numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "serde_wasm_bindgen::preserve")] pub js_sys::Uint8Array);

/// Large types cross as JSON, whose code the binary needs anyway. A second serialiser for them would
/// add 40 KB to the first load.
mod as_json {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<S: Serializer>(
        value: &impl Serialize,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(value).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, T: de::DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    Measure(Work),
    /// The tab is hidden, or shows again.
    Pause(bool),
    /// Runs an experiment's last case once, and returns its output.
    Compute {
        #[serde(with = "as_json")]
        modules: Vec<ModuleFile>,
        #[serde(with = "as_json")]
        group: GroupName,
        input: Option<Bytes>,
    },
    /// Sets a reader's function against the oracle on other inputs and lengths than are timed. An
    /// empty list of events says that it has loaded, and an output that it is done.
    Verify {
        #[serde(with = "as_json")]
        modules: Vec<ModuleFile>,
        #[serde(with = "as_json")]
        group: GroupName,
        guest: Bytes,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Work {
    #[serde(with = "as_json")]
    pub modules: Vec<ModuleFile>,
    /// Modules that the reader brought. A request with no groups means all of theirs.
    pub guests: Vec<Bytes>,
    #[serde(with = "as_json")]
    pub requests: Vec<Request>,
    /// After sending results, stand still for a moment while the page draws them.
    pub drawn: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Any command that fails ends with [`Event::Failed`].
    Events(#[serde(with = "as_json")] Vec<Event>),
    Output(Bytes),
}

#[derive(Serialize, Deserialize)]
pub enum Assemble {
    /// A bare function, as one more variant of an experiment.
    Text { text: String, experiment: Experiment },
    /// A whole module, to be checked before it runs.
    Module(Bytes),
}

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn reply(message: &impl Serialize) {
    scope().post_message(&encode(message)).expect("plain data can be cloned");
}

pub fn encode(message: &impl Serialize) -> JsValue {
    message.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("it is plain data")
}

/// In a worker: handles each message from the page, and tells it that it may start sending.
pub fn listen<T: DeserializeOwned>(handle: impl Fn(Result<T, DecodeError>) + 'static) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        handle(decode(message.data()));
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    let _ = scope().post_message(&JsValue::NULL);
}
