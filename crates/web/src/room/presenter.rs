//! Leads the room, and hears what it holds.

use super::topic::topic;
use crate::{
    app::App,
    browser::{self, FetchError, json},
    route::Page,
    state::Cause,
    widgets::{button, group, paragraph, use_polling},
};
use gloo_events::EventListener;
use lanebench_site::room::{Overview, Presenting, Topic};
use std::rc::Rc;
use yew::prelude::*;

const GONE: &str = "The server is gone, so the class cannot follow you or send answers. Start `lanebench serve --lan` again, and they rejoin by themselves.";

pub struct Room {
    pub overview: Overview,
    take_over: Callback<MouseEvent>,
}

impl Room {
    pub fn banner(&self) -> Option<Html> {
        let parts = || {
            [
                paragraph("", "Another tab leads the class, so devices do not follow this one."),
                button("Lead from this tab", "", self.take_over.clone()),
            ]
        };
        self.overview.is_led_elsewhere.then(|| group("joined", parts()))
    }
}

/// It is the same after a reload. It is stored only in between, so a duplicated tab gets another.
fn tab_id() -> String {
    const KEY: &str = "lanebench.tab";
    let storage = browser::window().session_storage().ok().flatten();
    let id =
        storage.as_ref().and_then(|it| it.get_item(KEY).ok()?).unwrap_or_else(browser::random_id);
    if let Some(storage) = storage {
        let (_, id) = (storage.remove_item(KEY), id.clone());
        EventListener::new(&browser::window(), "pagehide", move |_| _ = storage.set_item(KEY, &id))
            .forget();
    }
    id
}

#[hook]
pub fn use_presenter(app: &App) -> Option<Room> {
    let presents = app.route.get("room").is_none() && browser::services().presenter;
    let heard = use_state_eq(|| None::<(Topic, Overview)>);
    let tab = use_memo(presents, |&presents| if presents { tab_id() } else { String::new() });
    let (takes_over, problem) = (use_mut_ref(|| false), use_mut_ref(|| None));
    // Results and the self-test are the presenter's own, so devices stay where they are.
    let here =
        matches!(app.route.page, Page::Home | Page::Lesson(_) | Page::Editor).then(|| topic(app));

    let (own, setter, asked, topic) =
        (app.clone(), heard.setter(), takes_over.clone(), here.clone());
    use_polling(app, json(&(&here, presents)), if presents { 1 } else { 3600 }, move || {
        let presenting = Presenting {
            tab: Rc::unwrap_or_clone(tab.clone()),
            topic: topic.clone(),
            takes_over: asked.take(),
        };
        let (app, setter, problem) = (own.clone(), setter.clone(), problem.clone());
        async move {
            if !presents {
                return;
            }
            let answer = browser::fetch_json("api/room/present", Some(&json(&presenting))).await;
            let said = answer.as_ref().err().map(|error| match error {
                FetchError::Unreachable => GONE.to_owned(),
                _ => "The server no longer has a room. Start it with `--lan`.".to_owned(),
            });
            app.report(Cause::Room, &mut problem.borrow_mut(), said);
            if let Ok(overview) = answer {
                setter.set(Some((presenting.topic.unwrap_or_default(), overview)));
            }
        }
    });
    let (topic, mut overview) = (*heard).clone()?;
    if Some(topic) != here {
        (overview.tally, overview.results) = Default::default();
    }
    Some(Room { overview, take_over: Callback::from(move |_| _ = takes_over.replace(true)) })
}
