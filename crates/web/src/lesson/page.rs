use super::{
    Question, code::Code, diagram::Diagram, findings, loops::Loops, picture::Picture,
    run_card::run_card, slide::slide, steps::steps,
};
use crate::{
    app::App,
    results::{self, sets},
    room::{self, Room},
    route::Page,
    widgets::{folded, group, heading, link, paragraph, section},
};
use lanebench_site::catalogue::Lesson;
use yew::prelude::*;

pub fn page(app: &App, lesson: &Lesson, room: Option<&Room>) -> Html {
    let Some(experiment) = app.shown_experiment() else { return Html::default() };
    let question = Question::new(app, lesson, experiment);
    if app.is_presenting() && app.route.get("more").is_none() {
        return slide(&question, room);
    }
    let title = [
        paragraph("eyebrow", &format!("{} · `{}`", lesson.topic, experiment.name)),
        heading("h1", &lesson.title),
        paragraph("lead", &lesson.question),
    ];
    let loops = html! { <Loops lesson={lesson.clone()} experiment={experiment.clone()}/> };
    let label = (!lesson.predictions.is_empty()).then(|| heading("h2", "Your prediction"));
    let code = || html! { <Code app={app.clone()} lesson={lesson.clone()} experiment={experiment.clone()}/> };
    // Each part has its own place, so that none is made anew when another comes.
    let parts = [
        Some(group("title", title)),
        Some(group("card question", [loops, label.unwrap_or_default(), run_card(&question)])),
        room::class(&question, room),
        question.is_revealed().then(|| outcome(&question)),
        app.catalogue
            .is_exercise
            .then(|| {
                results::attempts(
                    app,
                    app.catalogue.code_digest?,
                    |set| set.origin.is_own() && set.has(&experiment.name),
                    None,
                )
            })
            .flatten(),
        lesson
            .picture
            .then(|| html! { <Picture app={app.clone()} experiment={experiment.clone()}/> }),
        Some(html! { <div id="code">{folded(app, &["source"], "The code", code)}</div> }),
        Some(folded(app, &["sets"], "Result sets", || sets::list(app, Some(&experiment.name)))),
        (!app.catalogue.is_exercise).then(|| neighbours(app)),
    ];
    group("lesson", parts.into_iter().map(Option::unwrap_or_default))
}

fn outcome(question: &Question) -> Html {
    let Question { app, lesson, experiment, sets, .. } = question;
    let view = question.view();
    let found = question.found(&view);
    let everything = || {
        group(
            "",
            [
                findings::others(lesson, &view, &found),
                results::panel(app, &view, sets, lesson.sweep),
            ],
        )
    };
    let happened = (!sets.is_empty()).then(|| {
        let shown =
            if found.is_empty() { everything() } else { findings::answer(question, &found) };
        section("What happened", [shown, results::share(app, sets, Some(&experiment.name))])
    });
    let why = (!lesson.explanation.is_empty()).then(|| {
        let text = lesson.explanation.split("\n\n").map(|text| paragraph("", text));
        let diagrams = lesson.diagrams.iter().map(
            |name| html! { <Diagram key={format!("{}{name}", lesson.id)} name={name.clone()}/> },
        );
        section("Why", [group("prose", text), diagrams.collect()])
    });
    let rest = (!found.is_empty()).then(|| {
        folded(app, &["all", "chart", "size", "base"], "Every variant and size", everything)
    });
    group(
        "",
        [happened, why, steps(question, &found), rest].into_iter().map(Option::unwrap_or_default),
    )
}

fn neighbours(app: &App) -> Html {
    let step = |direction: isize| {
        let page = app.neighbour(direction);
        let title = match &page {
            Page::Lesson(id) => app.catalogue.lesson(id).map_or("", |lesson| &lesson.title),
            Page::Editor => "Write your own loop",
            _ => "All the experiments",
        };
        link(
            app.route.to(page).to_string(),
            "",
            if direction < 0 { format!("← {title}") } else { format!("{title} →") },
        )
    };
    html! { <nav class="steps" aria-label="Lessons">{step(-1)}{step(1)}</nav> }
}
