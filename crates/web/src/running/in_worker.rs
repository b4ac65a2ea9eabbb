//! Has a worker run the browser's side.

use super::{
    channel::Channel,
    supervision::{Attempt, RunError, create_end_signal, supervise},
};
use crate::{
    browser,
    protocol::{self, Bytes, Command, Reply, Work},
};
use futures::{FutureExt, StreamExt, stream};
use gloo_events::EventListener;
use lanebench_measure::{Event, Signal, Timeouts};
use lanebench_model::{Author, Request};
use lanebench_site::catalogue::Catalogue;
use std::time::Duration;

/// For code from the editor, a link or a drop.
const USER_CODE_TIMEOUTS: Timeouts =
    Timeouts { total: Some(Duration::from_secs(60)), ..Timeouts::for_sampler(Author::User) };

/// A page that is not `drawn` has no reader to hide it from.
pub async fn measure(
    catalogue: &Catalogue,
    requests: &[Request],
    guests: &[Bytes],
    drawn: bool,
    listener: &mut dyn FnMut(Vec<Event>),
) -> Result<(), RunError> {
    let modules = &catalogue.modules;
    let timeouts = match (guests, catalogue.is_exercise) {
        ([_, ..], _) => USER_CODE_TIMEOUTS,
        _ if modules.iter().any(|it| it.benchmarks.is_some()) => Timeouts::BENCHMARKS,
        (_, true) => Timeouts::for_sampler(Author::User),
        _ => Timeouts::for_sampler(Author::BuiltIn),
    };
    let is_hidden = move || drawn && browser::document().hidden();
    let start = |requests: &[Request]| {
        let (modules, guests, requests) = (modules.clone(), guests.to_vec(), requests.to_vec());
        attempt(Work { modules, guests, requests, drawn }, is_hidden).flatten_stream().boxed_local()
    };
    supervise(requests, timeouts, &start, &is_hidden, listener).await
}

async fn attempt(work: Work, is_hidden: impl Fn() -> bool + 'static) -> Attempt {
    let channel = match Channel::open("worker").await {
        Ok(channel) => channel,
        Err(reason) => return stream::iter([create_end_signal(reason)]).boxed_local(),
    };
    let send = channel.sender();
    send(&Command::Pause(is_hidden()));
    send(&Command::Measure(work));
    let pause = move |_: &web_sys::Event| send(&Command::Pause(is_hidden()));
    let visibility = EventListener::new(&browser::document(), "visibilitychange", pause);
    let listen = async |(mut channel, visibility): (Channel, _)| {
        let signal = match channel.receive().await.map(protocol::decode) {
            Ok(Ok(Reply::Events(events))) => Signal::Events(events),
            Ok(Ok(Reply::Output(_))) => Signal::Unreadable("it is an output".to_owned()),
            Ok(Err(error)) => Signal::Unreadable(error.to_string()),
            Err(reason) => create_end_signal(reason),
        };
        Some((signal, (channel, visibility)))
    };
    stream::unfold((channel, visibility), listen).boxed_local()
}
