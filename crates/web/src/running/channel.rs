use crate::protocol::{Assemble, BrowserError, Bytes, Command, DecodeError, Reply, decode, encode};
use futures::{
    StreamExt,
    channel::mpsc,
    future::{Either, select},
};
use gloo_events::EventListener;
use gloo_timers::future::sleep;
use lanebench_measure::{Event, Timeouts};
use lanebench_model::Author;
use lanebench_site::editing::Diagnostic;
use serde::Serialize;
use std::{pin::pin, time::Duration};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions};

#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    #[error("its files could not be loaded, as the server cannot be reached")]
    NotLoaded,
    #[error("the worker crashed: {message}")]
    Crashed { message: String },
    #[error("It did not return within {} s", .timeout.as_secs())]
    TimedOut { timeout: Duration },
    /// From the worker's [`Event::Failed`].
    #[error("{message}")]
    Reported { message: String },
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Decode(#[from] DecodeError),
}

/// A worker, which is ended at once when this is dropped, whatever it is doing.
pub struct Channel {
    worker: Worker,
    messages: mpsc::UnboundedReceiver<Result<JsValue, ChannelError>>,
    _listeners: [EventListener; 2],
}

impl Channel {
    /// `binary` is `worker` or `assembler`.
    pub async fn open(binary: &str) -> Result<Self, ChannelError> {
        let options = WorkerOptions::new();
        options.set_name(binary);
        let worker =
            Worker::new_with_options("start-worker.js", &options).map_err(BrowserError::from)?;
        let (sender, messages) = mpsc::unbounded();
        let errors = sender.clone();
        let _listeners = [
            EventListener::new(&worker, "message", move |event| {
                drop(sender.unbounded_send(Ok(event.unchecked_ref::<MessageEvent>().data())));
            }),
            EventListener::new(&worker, "error", move |event| {
                let _ = errors.unbounded_send(Err(match event.dyn_ref::<ErrorEvent>() {
                    Some(error) => ChannelError::Crashed { message: error.message() },
                    None => ChannelError::NotLoaded,
                }));
            }),
        ];
        // The measuring worker runs this same compiled module.
        worker.post_message(&wasm_bindgen::module()).map_err(BrowserError::from)?;
        let mut channel = Self { worker, messages, _listeners };
        channel.receive().await?;
        Ok(channel)
    }

    /// Sends messages for as long as the worker lives.
    pub fn sender<T: Serialize>(&self) -> impl Fn(&T) + use<T> {
        let worker = self.worker.clone();
        move |message| worker.post_message(&encode(message)).expect("plain data can be cloned")
    }

    pub async fn receive(&mut self) -> Result<JsValue, ChannelError> {
        self.messages.next().await.expect("the listeners hold the senders")
    }

    /// The outer error is the assembler's own, and the inner one is about the code.
    pub async fn assemble(request: &Assemble) -> Result<Result<Bytes, Diagnostic>, ChannelError> {
        let mut channel = Self::open("assembler").await?;
        channel.sender()(request);
        Ok(decode(channel.receive().await?)?)
    }

    /// Runs `command` in a new worker. The idle timeout starts with its first reply.
    pub async fn request_output(command: &Command) -> Result<Bytes, ChannelError> {
        let timeout = Timeouts::for_sampler(Author::User).idle;
        let mut channel = Self::open("worker").await?;
        channel.sender()(command);
        let mut reply = channel.receive().await?;
        loop {
            let last_event = match decode(reply)? {
                Reply::Output(output) => return Ok(output),
                Reply::Events(mut events) => events.pop(),
            };
            if let Some(Event::Failed(message)) = last_event {
                return Err(ChannelError::Reported { message });
            }
            reply = match select(pin!(channel.receive()), sleep(timeout)).await {
                Either::Left((reply, _)) => reply?,
                Either::Right(_) => return Err(ChannelError::TimedOut { timeout }),
            };
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
