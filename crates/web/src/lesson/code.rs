//! Loads a lesson's source and listings.

use super::{Glossary, Panes, Question};
use crate::{
    app::App,
    widgets::{paragraph, use_asset},
};
use lanebench_explain::CaseListing;
use lanebench_site::catalogue::{Experiment, Lesson, Sources};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub app: App,
    pub lesson: Lesson,
    pub experiment: Experiment,
}

#[function_component]
pub fn Code(Props { app, lesson, experiment }: &Props) -> Html {
    // A user's names need not be fit for a file.
    let place = app.catalogue.experiments.iter().position(|it| it == experiment);
    let numbered =
        place.filter(|_| app.catalogue.is_exercise).map(|it| format!("{}-{it}", lesson.id));
    let listings = use_asset::<Vec<CaseListing>>(Experiment::code_path(
        numbered.as_ref().unwrap_or(&experiment.name),
    ));
    let sources = use_asset::<Sources>(lesson.source_path());
    let glossary = use_asset::<Glossary>("assets/glossary.json".to_owned());
    let (listings, sources, glossary) = match (listings, sources, glossary) {
        (Some(Ok(listings)), Some(Ok(sources)), Some(Ok(glossary))) => {
            (listings, sources, glossary)
        }
        (Some(Err(problem)), ..) | (_, Some(Err(problem)), _) | (.., Some(Err(problem))) => {
            return paragraph("warning", &problem.to_string());
        }
        _ => return paragraph("faint", "Loading…"),
    };
    let named = lesson.findings.iter().map(|it| [&*it.slow.0, &*it.fast.0]);
    let question = Question::new(app, lesson, experiment);
    let view = question.is_revealed().then(|| question.view());
    let panes = Panes {
        app,
        experiment: &experiment.name,
        variants: &experiment.variants,
        contrast: lesson.contrast().into_iter().chain(named).find(|[slow, fast]| slow != fast),
        listings: &listings,
        sources: &sources,
        glossary: &glossary,
        sets: &question.sets,
        view: view.as_ref(),
    };
    panes.view()
}
