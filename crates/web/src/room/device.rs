//! A student's device: it follows the presenter, and sends what it has.

use super::topic::{route_of, topic};
use crate::{
    app::App,
    browser::{self, FetchError, json},
    lesson::{Question, change_answer},
    state::{Answer, Cause},
    storage,
    widgets::{group, paragraph, use_polling},
};
use lanebench_model::stored::Origin;
use lanebench_report::export;
use lanebench_site::room::{JoinResponse, Submission, Topic};
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, collections::BTreeMap};
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// Of the 20 at once that a server takes.
const MOST_AT_ONCE: usize = 8;

/// What this browser keeps of the room that it was last in.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Membership {
    code: String,
    device: String,
    /// Only what was opened in the room is sent to it.
    topics: Vec<Topic>,
}

#[derive(Default)]
struct Connection {
    member: Membership,
    followed: Option<Topic>,
    launch: u32,
    /// By experiment: what this launch of the server has of it.
    sent: BTreeMap<String, String>,
    problem: Option<String>,
}

fn joined_code(app: &App) -> Option<&str> {
    app.route.get("room").filter(|_| browser::services().room)
}

/// Says that this device is in the room, or offers to join it.
pub fn banner(app: &App) -> Option<Html> {
    let (services, code) = (browser::services(), joined_code(app));
    let has_problem = app.state.notices.iter().any(|it| it.cause == Cause::Room);
    if code.is_some() && !has_problem {
        let text = "You are in the presenter's room. Your predictions and results for its lessons are sent there.";
        return Some(group("joined", [paragraph("", text)]));
    }
    (services.room && (!services.presenter || code.is_some())).then_some(())?;
    let onsubmit = app.on(|app, event: SubmitEvent| {
        event.prevent_default();
        let field = browser::document().get_element_by_id("room-code");
        let code =
            field.map(|it| it.unchecked_into::<HtmlInputElement>().value()).unwrap_or_default();
        app.go(&app.route.with("room", &code.trim().to_ascii_lowercase()));
    });
    Some(html! {
        <form class="joined" {onsubmit}>
            <label class="field">
                <span>{"Join the class with the code on its screen"}</span>
                <input id="room-code" type="text" size="9" autocapitalize="off" autocomplete="off" required=true/>
            </label>
            <button>{"Join"}</button>
        </form>
    })
}

/// What the room should have of a topic, and a key that changes with it.
fn submission(
    app: &App,
    member: &Membership,
    topic: &Topic,
    sent: Option<&String>,
) -> (Submission, String) {
    let known =
        app.catalogue.lesson(&topic.lesson).zip(app.catalogue.experiment(&topic.experiment));
    let mut question = known.map(|(lesson, experiment)| Question::new(app, lesson, experiment));
    if let Some(question) = &mut question {
        question.sets.retain(|set| set.origin == Origin::Browser);
        question.has_own_sizes = false;
    }
    let Answer { choice, round, .. } =
        question.as_ref().map(|it| it.answer.clone()).unwrap_or_default();
    let ids: Vec<_> =
        question.iter().flat_map(|it| &it.sets).map(|set| (&set.id, set.run.partial)).collect();
    let key = format!("{round} {choice:?} {ids:?}");
    // The very set that the reader's sentence is from, so that their dot says the same.
    let results =
        question.filter(|it| !it.sets.is_empty() && sent != Some(&key)).and_then(|question| {
            let mut view = question.view();
            let set = match question.found(&view).first() {
                Some(found) => found.is_as_asked.then(|| found.analysis().set)?,
                None => question.lesson.findings.is_empty().then_some(0)?,
            };
            view.analyses.retain(|analysis| analysis.set == set);
            Some(export::link(&view))
        });
    let Membership { code, device, .. } = member.clone();
    (
        Submission {
            code,
            device,
            topic: topic.clone(),
            round,
            prediction: choice.map(|it| it as u8),
            results,
        },
        key,
    )
}

/// Sends this topic, and then any others that the server lacks, as it does after a restart.
async fn exchange(app: &App, own: &RefCell<Connection>) -> Result<(), FetchError> {
    let (member, here) = (own.borrow().member.clone(), topic(app));
    let others = member.topics.iter().filter(|it| **it != here);
    let mut count = 0;
    for topic in [&here].into_iter().chain(others) {
        let sent = own.borrow().sent.get(&topic.experiment).cloned();
        let (submission, key) = submission(app, &member, topic, sent.as_ref());
        if count > 0 && sent.as_ref() == Some(&key) || count == MOST_AT_ONCE {
            continue;
        }
        count += 1;
        let standing: JoinResponse =
            browser::fetch_json("api/room/join", Some(&json(&submission))).await?;
        let is_followed = {
            let mut own = own.borrow_mut();
            if std::mem::replace(&mut own.launch, standing.launch) != standing.launch {
                own.sent.clear();
            } else {
                own.sent.insert(topic.experiment.clone(), key);
            }
            standing.leading.is_none()
                || std::mem::replace(&mut own.followed, standing.leading.clone())
                    == standing.leading
        };
        start_rounds(app, &standing);
        if let Some(there) = standing.leading.filter(|_| !is_followed) {
            app.go(&route_of(app, &there));
        }
    }
    Ok(())
}

/// A lesson that the presenter has cleared starts afresh here. Its earlier results stay in Results.
fn start_rounds(app: &App, standing: &JoinResponse) {
    for (lesson, &round) in &standing.rounds {
        if app.state.answers.get(lesson).map(|it| it.round) != Some(round) {
            if app.shown_lesson().is_some_and(|it| it.id == *lesson) {
                app.replace(app.route.with("reveal", ""));
            }
            change_answer(app, lesson, |it| {
                *it = Answer { round, since: browser::random_id(), ..Answer::default() }
            });
        }
    }
}

#[hook]
pub fn use_device(app: &App) {
    let connection = use_mut_ref(Connection::default);
    let (code, here) = (joined_code(app).map(String::from), topic(app));
    let key = format!("{code:?} {here:?} {:?}", app.state.answers.get(&here.lesson));
    let own = app.clone();
    use_polling(app, key, if code.is_some() { 2 } else { 3600 }, move || {
        let (app, connection, code, here) =
            (own.clone(), connection.clone(), code.clone(), here.clone());
        async move {
            let Some(code) = code else { return };
            enter(&mut connection.borrow_mut().member, code, here);
            let problem = exchange(&app, &connection).await.err().map(|error| match error {
                FetchError::Unreachable => "The presenter cannot be reached. Your results stay here, and are sent when it is back.".to_owned(),
                reason => format!("Nothing is being sent to the room: {reason}."),
            });
            app.report(Cause::Room, &mut connection.borrow_mut().problem, problem);
        }
    });
}

fn enter(member: &mut Membership, code: String, topic: Topic) {
    if member.code != code {
        *member =
            storage::get_json::<Membership>("room").filter(|it| it.code == code).unwrap_or_else(
                || Membership { code, device: browser::random_id(), topics: Vec::new() },
            );
    }
    if !member.topics.contains(&topic) {
        member.topics.push(topic);
        storage::put("room", &json(member));
    }
}
