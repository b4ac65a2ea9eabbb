//! From the scalar loop to the tuned one, with what each step gains.

use super::Question;
use crate::widgets::{button, paragraph, section};
use lanebench_report::analysis::lesson::{Found, gains};
use lanebench_site::catalogue::Step;
use yew::prelude::*;

pub fn steps(question: &Question, found: &[Found]) -> Option<Html> {
    let (app, steps) = (question.app, &question.lesson.steps);
    let size = &found.first().filter(|_| !steps.is_empty())?.analysis().group.size;
    let columns: Vec<_> = (found.iter().map(Found::analysis).filter(|it| it.group.size == *size))
        .map(|it| {
            (if it.runtime.is_browser() { "in the browser" } else { "natively" }, gains(steps, it))
        })
        .collect();
    let item = |(at, step): (usize, &Step)| {
        let before = at.checked_sub(1);
        let said = columns
            .iter()
            .filter_map(|(place, gains)| Some(format!("{} {place}", gains[before?]?.in_words())));
        let said = said.collect::<Vec<_>>().join("; ");
        let compare = before.map(|before| {
            let route = app
                .route
                .with("source", "1")
                .with("left", &steps[before].variant)
                .with("right", &step.variant);
            let open = app.on(move |app, _| {
                app.replace(route.clone());
                let _ = crate::browser::document()
                    .get_element_by_id("code")
                    .map(|it| it.scroll_into_view());
            });
            button("See the change", "quiet", open)
        });
        html! { <li>{paragraph("", &format!("`{}`. {}.", step.variant, step.change))}<b>{said}</b>{compare}</li> }
    };
    let caption = format!("Each against the step before, at size {size}.");
    Some(section(
        "From scalar to tuned",
        [
            paragraph("faint", &caption),
            html! { <ol class="ladder">{for steps.iter().enumerate().map(item)}</ol> },
        ],
    ))
}
