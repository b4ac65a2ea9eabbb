//! Has the CLI that serves this page run the native side.

use super::supervision::{
    RunError::{self, CompanionGone},
    create_end_signal, supervise,
};
use crate::browser::{self, FetchError};
use futures::{StreamExt, stream};
use js_sys::{Date, Reflect, Uint8Array};
use lanebench_measure::{Event, Signal, Timeouts};
use lanebench_model::{Request, Run};
use lanebench_site::editing::Edit;
use std::cell::Cell;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, ReadableStreamDefaultReader};

/// Drawing takes the machine's attention, so results reach the page no more often than this.
const REPORT_EVERY_MS: f64 = 500.0;

/// Hanging up is what stops a native run.
struct Connection(AbortController);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}

struct Lines {
    reader: ReadableStreamDefaultReader,
    received: Vec<u8>,
}

impl Lines {
    async fn next(&mut self) -> Option<String> {
        loop {
            if let Some(end) = self.received.iter().position(|&byte| byte == b'\n') {
                return Some(
                    String::from_utf8_lossy(self.received.drain(..=end).as_slice()).into(),
                );
            }
            let piece = JsFuture::from(self.reader.read()).await.ok()?;
            let bytes: Uint8Array = Reflect::get(&piece, &"value".into()).ok()?.dyn_into().ok()?;
            self.received.extend(bytes.to_vec());
        }
    }

    async fn events(&mut self) -> Signal {
        let (mut events, start) = (Vec::new(), Date::now());
        while Date::now() - start < REPORT_EVERY_MS
            && !matches!(events.last(), Some(Event::Finished { .. } | Event::Failed(_)))
        {
            match self.next().await.map(|line| serde_json::from_str(&line)) {
                Some(Ok(event)) => events.push(event),
                Some(Err(error)) => return Signal::Unreadable(error.to_string()),
                None if events.is_empty() => return create_end_signal(CompanionGone),
                None => break,
            }
        }
        Signal::Events(events)
    }
}

/// `listener` gets an empty run that describes the machine, with each lot of events.
pub async fn measure(
    requests: &[Request],
    edit: Option<&Edit>,
    listener: &mut dyn FnMut(&Run, Vec<Event>),
) -> Result<(), RunError> {
    let connection = Connection(AbortController::new().map_err(|_| CompanionGone)?);
    let (body, signal) =
        (edit.map_or_else(|| browser::json(&requests), browser::json), connection.0.signal());
    let path = if edit.is_some() { "api/edit/run" } else { "api/run" };
    let response = match browser::fetch(path, Some(&body), Some(&signal)).await {
        Err(FetchError::Unreachable) => return Err(CompanionGone),
        response => response?,
    };
    let reader = response.body().ok_or(CompanionGone)?.get_reader().unchecked_into();
    let mut lines = Lines { reader, received: Vec::new() };
    let first_line = lines.next().await.ok_or(CompanionGone)?;
    let machine: Run = serde_json::from_str(&first_line).map_err(FetchError::from)?;

    let listen = async |mut lines: Lines| Some((lines.events().await, lines));
    let only = Cell::new(Some(stream::unfold(lines, listen).boxed_local()));
    let start = |_: &[Request]| only.take().expect("a relay is never restarted");
    let listener = &mut |events| listener(&machine, events);
    supervise(requests, Timeouts::RELAY, &start, &|| false, listener).await
}
