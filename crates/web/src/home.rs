use crate::{
    app::App,
    lesson::in_brief,
    results,
    route::Page,
    widgets::{
        figure, group, heading, link, markup, paragraph, run_button, run_everything, section,
    },
};
use lanebench_model::{GroupName, Runtime, Target};
use lanebench_report::{Analysis, Verdict, chart, document::escape_html, units};
use lanebench_site::catalogue::{FIRST_EXPERIMENT, FIRST_SIZE, FIRST_VARIANTS, Lesson};
use yew::prelude::*;

pub fn page(app: &App, invitation: Html) -> Html {
    let run = run_button(app, "Race them now", |app| {
        let mut plan = app.plan(
            vec![GroupName { experiment: FIRST_EXPERIMENT.to_owned(), size: FIRST_SIZE }],
            0.6,
        );
        plan.in_browser
            .iter_mut()
            .chain(&mut plan.natively)
            .for_each(|request| request.variants = FIRST_VARIANTS.map(String::from).into());
        Some(plan)
    });
    let hero = group(
        "hero",
        [
            heading("h1", "Why is this loop slower here than there?"),
            paragraph(
                "lead",
                "lanebench times the same small Rust loops in your browser, with and without SIMD, and as native code. Then it shows you the instructions that explain the difference.",
            ),
            group(
                "actions",
                [
                    run,
                    paragraph(
                        "faint",
                        "Adds up 10,000 numbers, one at a time and a vector at a time.",
                    ),
                ],
            ),
        ],
    );
    group("", [hero, invitation, first_result(app).unwrap_or_default(), topics(app)])
}

/// The newest browser result beside the newest native one, cut down to two variants.
fn first_result(app: &App) -> Option<Html> {
    let mut sets = app.sets_of(FIRST_EXPERIMENT);
    // A run that was stopped may have too few rounds for a verdict.
    sets.retain(|set| !set.run.partial || app.is_running());
    sets.iter().any(|set| !set.origin.is_shipped()).then_some(())?;
    let mut view = app.analyse_for_chart(&sets, FIRST_EXPERIMENT);
    for analysis in &mut view.analyses {
        analysis.rows.retain(|row| match &*row.case.variant {
            "scalar" => row.case.target != Some(Target::WasmSimd128),
            variant => variant == "simd",
        });
    }
    let shown =
        view.analyses.iter().filter(|it| it.group.size == FIRST_SIZE && !it.rows.is_empty());
    let newest = |is_kind: fn(&Runtime) -> bool| shown.clone().find(|it| is_kind(it.runtime));
    let sections: Vec<_> =
        [Runtime::is_browser, Runtime::is_native].into_iter().filter_map(newest).collect();
    let gain = |analysis: &&Analysis| {
        let relative = analysis.rows[analysis.fastest(|_| true)?].relative;
        let relative = relative.filter(|relative| relative.verdict == Verdict::Faster)?;
        let place = if analysis.runtime.is_native() { "natively" } else { "in the browser" };
        Some(format!("{} {place}", units::difference(relative.ratio)))
    };
    let headline = match units::list(sections.iter().filter_map(gain)) {
        gains if gains.is_empty() => "Adding up 10,000 numbers".to_owned(),
        gains => format!("SIMD was {gains}"),
    };
    let why = link(
        app.route.to(Page::Lesson(FIRST_EXPERIMENT.to_owned())).to_string(),
        "button",
        "See why",
    );
    let bars = figure(chart::bars(&headline, &sections, app.chart_width), FIRST_EXPERIMENT);
    (!sections.is_empty()).then(|| {
        section(
            &headline,
            [
                paragraph("faint", "Time for one sum. Shorter is faster."),
                bars,
                results::warnings(&sections),
                why,
            ],
        )
    })
}

fn topics(app: &App) -> Html {
    let topic = |lessons: &[Lesson]| {
        let tile = |lesson: &Lesson| {
            let content = group(
                "",
                [
                    sketch(lesson),
                    paragraph("name", &lesson.id),
                    heading("h3", &lesson.title),
                    paragraph("result", &in_brief(app, lesson).unwrap_or_default()),
                ],
            );
            link(app.route.to(Page::Lesson(lesson.id.clone())).to_string(), "tile", content)
        };
        group("topic", [heading("h2", &lessons[0].topic), group("tiles", lessons.iter().map(tile))])
    };
    let everything = group(
        "actions everything",
        [run_everything(app), paragraph("faint", "About a minute, for an overview of them all.")],
    );
    group(
        "",
        app.catalogue.lessons.chunk_by(|a, b| a.topic == b.topic).map(topic).chain([everything]),
    )
}

fn sketch(lesson: &Lesson) -> Html {
    let paths = lesson.sketch.iter().map(|path| format!("<path d=\"{}\"/>", escape_html(path)));
    markup(format!(
        "<svg class=\"sketch\" viewBox=\"0 0 160 50\" aria-hidden=\"true\">{}</svg>",
        paths.collect::<String>()
    ))
}
