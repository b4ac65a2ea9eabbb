//! The reader's prediction, and whether a result bears it out.

use crate::{
    app::App,
    browser,
    state::{Action, Answer},
    storage,
    widgets::{choices, paragraph},
};
use lanebench_report::analysis::lesson::{Found, right_prediction};
use lanebench_site::catalogue::Lesson;
use std::{collections::BTreeMap, rc::Rc};
use yew::prelude::*;

const KEY: &str = "answers";

pub fn kept_answers() -> Rc<BTreeMap<String, Answer>> {
    storage::get_json(KEY).unwrap_or_default()
}

pub fn change_answer(app: &App, lesson: &str, change: impl FnOnce(&mut Answer)) {
    let mut all = BTreeMap::clone(&app.state.answers);
    change(all.entry(lesson.to_owned()).or_default());
    storage::put(KEY, &browser::json(&all));
    app.state.dispatch(Action::Answers(Rc::new(all)));
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub app: App,
    pub lesson: Lesson,
    pub is_revealed: bool,
}

/// Once the result has been on show, it stays as it is until a room clears the lesson.
#[function_component]
pub fn Prediction(Props { app, lesson, is_revealed }: &Props) -> Html {
    let answer = app.state.answers.get(&lesson.id).cloned().unwrap_or_default();
    let own = app.clone();
    use_effect_with((lesson.id.clone(), *is_revealed && !answer.is_final), move |(id, ends)| {
        if *ends {
            change_answer(&own, id, |it| it.is_final = true);
        }
    });
    let options =
        lesson.predictions.iter().enumerate().map(|(at, it)| (at.to_string(), it.text.clone()));
    let (id, chosen) =
        (lesson.id.clone(), answer.choice.map(|it| it.to_string()).unwrap_or_default());
    let predict = app.on(move |app, choice: String| {
        change_answer(app, &id, |it| it.choice = choice.parse().ok());
    });
    let disabled = *is_revealed || answer.is_final;
    html! { <fieldset class="prediction" {disabled}>{choices("Your prediction", options, &chosen, predict)}</fieldset> }
}

/// `found` is the lesson's first finding, which `is_own` if the reader measured it.
pub fn mark(lesson: &Lesson, chosen: usize, found: &Found, is_own: bool) -> Html {
    let (inside, opening) =
        if is_own { ("here", "Here") } else { ("on that machine", "On that machine") };
    let text = |at: usize| lesson.predictions.get(at).map_or("", |it| &it.text);
    let (class, ending) =
        match found.interval.and_then(|it| right_prediction(&lesson.predictions, it)) {
            _ if !found.is_as_asked => {
                ("", ". This run lacks the size that the question is about.".to_owned())
            }
            None => ("", ". This run is not precise enough to say if that was right.".to_owned()),
            Some(right) if right == chosen => ("good", format!(", and {inside} that was right.")),
            Some(right) => ("bad", format!(". {opening} the answer was “{}”.", text(right))),
        };
    paragraph(class, &format!("You predicted “{}”{ending}", text(chosen)))
}
