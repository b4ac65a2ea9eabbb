//! The page as the CLI's `--browser` opens it: no view, only requests in and events out.

use super::in_worker;
use crate::browser;
use futures::{
    StreamExt,
    future::{Either, join, select},
};
use gloo_timers::future::sleep;
use lanebench_measure::{Event, Timeouts};
use lanebench_model::Request;

pub async fn drive(token: &str) {
    let route = format!("api/drive/{token}");
    let (sender, mut outbox) = futures::channel::mpsc::unbounded::<Vec<Event>>();
    let send = |events| drop(sender.unbounded_send(events));
    let work = async {
        let measured = async {
            let requests = browser::fetch_json::<Vec<Request>>(&route, None).await?;
            let catalogue = browser::fetch_json(lanebench_site::catalogue::PATH, None).await?;
            in_worker::measure(&catalogue, &requests, &[], false, &mut { send }).await
        };
        measured.await.unwrap_or_else(|error| send(vec![Event::Failed(error.to_string())]));
        sender.close_channel();
    };
    // One at a time, so that they arrive in order.
    let post = async {
        loop {
            let events = match select(outbox.next(), sleep(Timeouts::RELAY.idle / 5)).await {
                Either::Left((Some(events), _)) => events,
                Either::Left((None, _)) => return,
                Either::Right(_) => vec![Event::Heartbeat],
            };
            // If the CLI has gone, there is nobody to tell.
            let _ = browser::fetch(&route, Some(&browser::json(&events)), None).await;
        }
    };
    join(work, post).await;
}
