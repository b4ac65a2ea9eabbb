//! The answer to a lesson's question, from the reader's own figures.

use super::{Question, prediction::mark};
use crate::{
    app::App,
    results,
    widgets::{figure, group, heading, paragraph},
};
use lanebench_report::{
    View,
    analysis::lesson::{Found, find},
    chart,
    why::{self, Subject},
};
use lanebench_site::catalogue::Lesson;
use yew::prelude::*;

/// Sentences and bars for the two cases of the question, and no others.
pub fn answer(question: &Question, found: &[Found]) -> Html {
    let own = found.iter().position(|it| question.set_of(it).origin.is_own());
    let column = |(at, found): (usize, &Found)| {
        let marks = own.unwrap_or(0) == at && !question.app.is_running();
        let lines = [
            Some(heading("h3", &found.analysis().title)),
            Some(paragraph("", &found.sentence)),
            question.answer.choice.filter(|_| marks).map(|it| mark(question.lesson, it, found, own.is_some())),
(!found.is_as_asked && at == 0).then(|| paragraph("faint small", "This is not the size that the question is about, so a class gets no dot from it.")),
            Some(reason(found)),
        ];
        group("finding", lines.into_iter().flatten())
    };
    let whole: Vec<_> = found.iter().map(Found::analysis).collect();
    let columns = group("findings", found.iter().enumerate().map(column));
    group("", [columns, bars(question, found, question.app.chart_width), results::warnings(&whole)])
}

pub fn bars(question: &Question, found: &[Found], width: f64) -> Html {
    let sections: Vec<_> = found.iter().flat_map(Found::sections).collect();
    let scene = chart::bars(&question.lesson.title, &sections.iter().collect::<Vec<_>>(), width);
    figure(scene, &question.experiment.name)
}

/// The cause, if the hot loops show one, and otherwise what they do show.
fn reason(found: &Found) -> Html {
    let [slow, fast] = found.sides.map(|(analysis, row)| Subject::of(analysis, row));
    if let Some(reason) = why::reason(&slow, &fast, found.speed_up) {
        return paragraph("small", &reason);
    }
    let words = |it: &Subject| it.hot.map(why::in_words).filter(|it| !it.is_empty());
    let Some((first, second)) = words(&slow).zip(words(&fast)) else { return Html::default() };
    let text = match first == second {
        true => format!("Both hot loops: {first}."),
        false => format!(
            "The hot loop of `{}`: {first}. That of `{}`: {second}.",
            slow.case.variant, fast.case.variant
        ),
    };
    paragraph("small", &text)
}

/// The sentences of the lesson's other findings, for the same runtimes.
pub fn others(lesson: &Lesson, view: &View, found: &[Found]) -> Html {
    let column = |first: &Found| {
        let own =
            view.runtimes().find(|own| std::ptr::eq(own[0].runtime, first.analysis().runtime))?;
        let all = lesson.findings.iter().skip(1).filter_map(|finding| find(finding, own));
        let lines: Vec<_> = all.map(|it| paragraph("", &it.sentence)).collect();
        (!lines.is_empty())
            .then(|| group("finding", [heading("h3", &own[0].title)].into_iter().chain(lines)))
    };
    group("findings", found.iter().filter_map(column))
}

/// The reader's own result in a few words, if they have one.
pub fn in_brief(app: &App, lesson: &Lesson) -> Option<String> {
    app.catalogue.experiments_of(lesson).find_map(|experiment| {
        let mut question = Question::new(app, lesson, experiment);
        question.sets.retain(|set| set.origin.is_own());
        let view = question.view();
        let found = question.found(&view).into_iter().find(|it| it.is_as_asked)?;
        Some(found.result)
    })
}
