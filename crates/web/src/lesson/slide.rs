//! A lesson on a projector: the question, its loops and the answers, with no scrolling.

use super::{Question, findings, loops::Loops, run_card::run_card};
use crate::{
    browser,
    room::{self, Room},
    widgets::{group, heading, link, paragraph, qr_code},
};
use yew::prelude::*;

/// Half of a slide's width. A chart is laid out small, and shown large.
pub const SLIDE_CHART_WIDTH: f64 = 570.0;

pub fn slide(question: &Question, room: Option<&Room>) -> Html {
    let &Question { app, lesson, experiment, .. } = question;
    let more = link(
        app.route.with("more", "1").to_string(),
        "button",
        if room.is_some() { "Run and explain" } else { "Explain" },
    );
    let title = group(
        "title",
        [
            group("heading", [heading("h1", &lesson.title), room::position(app), more]),
            paragraph("lead", &lesson.question),
        ],
    );
    let own = || {
        let view = question.view();
        let found = question.found(&view);
        (question.is_revealed() && !found.is_empty())
            .then(|| findings::bars(question, &found, SLIDE_CHART_WIDTH))
    };
    let left = room.map_or_else(|| run_card(question), |room| room::votes(question, room));
    let right = room::dots(question, room, SLIDE_CHART_WIDTH).unwrap_or_else(|| match room {
        Some(_) => paragraph("faint", "Each device that runs it becomes a dot here."),
        None => own()
            .unwrap_or_else(|| qr_code(&browser::address_of(&app.route.bare().with("reveal", "")))),
    });
    let loops = html! { <Loops lesson={lesson.clone()} experiment={experiment.clone()}/> };
    group("slide", [title, loops, group("answers card", [left, right])])
}
