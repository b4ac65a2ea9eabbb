//! The prediction, the button that runs a lesson, and its settings.

use super::{Question, prediction::Prediction};
use crate::{
    app::{LESSON_SECONDS, MOST_SIZES, default_groups},
    route::Page,
    state::Cause,
    widgets::{button, group, link, paragraph, plain_options, run_button, select},
};
use lanebench_model::{GroupName, Size, SizeError, SizeRange};
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(Debug, PartialEq, thiserror::Error)]
enum SizeFieldError {
    #[error("{0}.")]
    Syntax(#[from] SizeError),
    #[error("{experiment} takes sizes from {range}, not {size}.")]
    OutOfRange { experiment: String, range: SizeRange, size: Size },
    #[error("Give from 1 to {MOST_SIZES} sizes, not {count}.")]
    Count { count: usize },
}

fn parse_groups(
    text: &str,
    name: &str,
    range: SizeRange,
) -> Result<Vec<GroupName>, SizeFieldError> {
    let sizes = Size::parse_list_with_thousands(text)?;
    if let Some(&size) = sizes.iter().find(|&&size| !range.allow(size)) {
        return Err(SizeFieldError::OutOfRange { experiment: name.to_owned(), range, size });
    } else if !(1..=MOST_SIZES).contains(&sizes.len()) {
        return Err(SizeFieldError::Count { count: sizes.len() });
    }
    Ok(sizes.into_iter().map(|size| GroupName { experiment: name.to_owned(), size }).collect())
}

pub fn run_card(question: &Question) -> Html {
    let (&Question { app, lesson, experiment, .. }, revealed) = (question, question.is_revealed());
    let mut parts = Vec::new();
    if !lesson.predictions.is_empty() {
        parts.push(html! { <Prediction app={app.clone()} lesson={lesson.clone()} is_revealed={revealed}/> });
    }
    let mut actions = Vec::new();
    let can_run = app.can_run(experiment);
    if can_run {
        let own = experiment.clone();
        actions.push(run_button(app, "Run it", move |app| {
            app.withdraw(Cause::Run);
            let groups = match app.route.get("sizes") {
                Some(text) => parse_groups(text, &own.name, own.sizes),
                None => Ok(default_groups(&own)),
            };
            let groups = groups.map_err(|error| app.notify(Cause::Run, error.to_string())).ok()?;
            Some(app.plan(groups, LESSON_SECONDS))
        }));
    }
    if !revealed {
        let label = if can_run && !app.catalogue.is_exercise {
            "Skip to the explanation"
        } else {
            "Show the recorded results"
        };
        actions.push(button(
            label,
            if can_run { "quiet" } else { "primary" },
            app.setter("reveal").reform(|_| "1".to_owned()),
        ));
    }
    if !app.catalogue.is_exercise && !app.is_presenting() {
        actions.push(link(
            app.route.to(Page::Editor).with("start", &lesson.id).to_string(),
            "button",
            "Change this loop",
        ));
    }
    let relatives: Vec<_> =
        app.catalogue.experiments_of(lesson).map(|experiment| &experiment.name).collect();
    let mut settings: Vec<Html> = (relatives.len() > 1)
        .then(|| select("Experiment", plain_options(relatives), &experiment.name, app.setter("e")))
        .into_iter()
        .collect();
    if can_run && !app.is_presenting() && !matches!(experiment.sizes, SizeRange::Only(_)) {
        let usual: Vec<_> =
            default_groups(experiment).iter().map(|group| group.size.to_string()).collect();
        let value = app.route.get("sizes").unwrap_or_default().to_owned();
        let oninput = app.on(|app, event: InputEvent| {
            app.replace(
                app.route.with("sizes", &event.target_unchecked_into::<HtmlInputElement>().value()),
            );
        });
        settings.push(html! { <label class="field"><span>{"Sizes"}</span><input type="text" placeholder={usual.join(", ")} {value} {oninput}/></label> });
    }
    actions.push(group("settings", settings));
    parts.push(group("actions", actions));
    if question.was_cut_short {
        parts.push(paragraph("warning", "Your last run was stopped before its end, so it may not settle the question. Run it again."));
    }
    if !experiment.in_browser {
        let reason =
            experiment.absent.first().map_or("it has no wasm form", |absent| &absent.reason);
        parts.push(paragraph("faint", &format!("This one runs only natively, because {reason}.")));
    }
    if !can_run {
        let command = format!(
            "For your own machine, run `lanebench run {} --format link` and paste what it prints anywhere on this page.",
            experiment.name
        );
        parts.push(paragraph("faint", &command));
    }
    group("asking", parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_field_takes_a_list_and_a_thousands_separator() {
        let range = SizeRange::Count { min: 1, max: 20_000 };
        let parse = |text| parse_groups(text, "sum", range);
        let sizes: Vec<_> =
            parse("64,128 10,000, 16K").unwrap().iter().map(|group| group.size).collect();
        assert_eq!(sizes, [64, 128, 10_000, 16_384].map(Size::Count));
        assert_eq!(parse("024"), Err(SizeError::LeadingZero("024".into()).into()));
        assert_eq!(parse(" "), Err(SizeFieldError::Count { count: 0 }));
        assert_eq!(
            parse("1M").unwrap_err().to_string(),
            "sum takes sizes from 1 to 20000, not 1048576."
        );
    }
}
