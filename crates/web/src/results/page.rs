//! Every set at once: an overview, one experiment, many devices, two runs, or a series.

use super::{
    devices::device_plot,
    overview::overview,
    panel::panel,
    series::{compare, history},
    sets,
    share::share,
};
use crate::{
    app::{App, LESSON_SECONDS, MOST_SIZES},
    route::Page,
    state::{Set, split_by_code},
    widgets::{
        choices, distinct, group, heading, link, paragraph, plain_options, run_button,
        run_everything, section, select,
    },
};
use lanebench_model::{Digest, GroupName};
use yew::prelude::*;

pub fn page(app: &App) -> Html {
    let own: Vec<&Set> = app.state.visible().filter(|set| !set.origin.is_shipped()).collect();
    // The reader's attempts at other code are with that code, and in Compare.
    let belongs =
        |set: &&Set| !set.origin.is_own() || app.has_code_of(set) || set.run.code_digest.is_none();
    let groups = own
        .iter()
        .rev()
        .copied()
        .chain(app.state.visible())
        .filter(belongs)
        .flat_map(|set| set.run.groups());
    let experiments =
        distinct(groups.filter(|group| !group.cases.is_empty()).map(|group| &*group.experiment));
    let experiment = app
        .route
        .get("e")
        .filter(|name| experiments.contains(name))
        .or(experiments.first().copied())
        .unwrap_or_default();
    let picker = || select("Experiment", plain_options(&experiments), experiment, app.setter("e"));

    let newest_is_narrow = own.last().is_some_and(|set| {
        !set.run.source.is_empty()
            || set.run.groups().all(|group| Some(&&*group.experiment) == experiments.first())
    });
    let usual = if newest_is_narrow && !app.is_running() { "experiment" } else { "overview" };
    let tabs = [
        ("overview", "Overview"),
        ("experiment", "One experiment"),
        ("devices", "Devices"),
        ("compare", "Compare"),
        ("history", "History"),
    ];
    let tab = app.route.get("tab").unwrap_or(usual);
    let sets: Vec<_> = app.state.showing(Some(experiment)).into_iter().filter(belongs).collect();
    let lesson =
        app.catalogue.experiment(experiment).and_then(|it| app.catalogue.lesson(&it.lesson));
    let editor_digest = find_editor_digest(&own, app.catalogue.is_exercise);
    let editor_link = editor_digest.map(|digest| {
        let route = app.route.to(Page::Editor).with("attempt", &digest.to_string());
        link(route.to_string(), "", "See the results of your own code in the editor")
    });
    let body = match tab {
        "experiment" => {
            let why = lesson.map(|lesson| {
                let route = app.route.to(Page::Lesson(lesson.id.clone())).with("e", experiment);
                link(route.to_string(), "", format!("Lesson: {}", lesson.title))
            });
            let versions = split_by_code(&sets);
            let render_version = |(sets, number): (&Vec<&Set>, usize)| {
                let title = (versions.len() > 1)
                    .then(|| heading("h3", &format!("Version {number} of the code")));
                let view = app.analyse_for_chart(sets, experiment);
                let panel = panel(app, &view, sets, lesson.and_then(|lesson| lesson.sweep));
                group("", [title.unwrap_or_default(), panel])
            };
            let panel = versions.iter().zip(1..).map(render_version).collect();
            let actions = [run_here(app, experiment), picker(), why.unwrap_or_default()];
            let share = (!sets.is_empty()).then(|| share(app, &sets, Some(experiment)));
            let title = match (experiment, editor_digest) {
                ("", Some(_)) => "Your results are in the editor",
                ("", None) => "No results yet",
                _ => experiment,
            };
            section(title, [group("actions", actions), panel, share.unwrap_or_default()])
        }
        "devices" => {
            let plot = lesson.and_then(|it| {
                device_plot(app, it, experiment, &app.sets_of(experiment), app.chart_width)
            });
            let help = "Each link or run file is one dot. Paste a class's links all at once, here or on their lesson's page.";
            section(
                "A dot for each device",
                [picker(), plot.unwrap_or_default(), paragraph("faint", help)],
            )
        }
        "compare" => section("Old against new", [compare(app, &own)]),
        "history" => section("A series of runs", [history(app, &own)]),
        _ => overview(app),
    };
    let tabs = choices("View", tabs, tab, app.setter("tab"));
    let run = (!app.catalogue.is_exercise).then(|| run_everything(app));
    group(
        "",
        [
            heading("h1", "Results"),
            group("controls", [tabs, run.unwrap_or_default()]),
            editor_link.map(|link| group("actions", [link])).unwrap_or_default(),
            body,
            section("Result sets", [sets::list(app, None)]),
        ],
    )
}

/// The code of the newest run made in the editor. A user's site runs only its own code.
fn find_editor_digest(sets: &[&Set], is_user_site: bool) -> Option<Digest> {
    let own_sets = sets.iter().filter(|set| set.origin.is_own() && !is_user_site);
    own_sets.rev().find_map(|set| set.run.code_digest)
}

/// For results that came from elsewhere: the same experiment at the same sizes, on this device.
fn run_here(app: &App, experiment: &str) -> Html {
    let Some(known) = app.catalogue.experiment(experiment).filter(|known| app.can_run(known))
    else {
        return Html::default();
    };
    let sets = app.sets_of(experiment);
    let theirs = sets.iter().filter(|set| !set.origin.is_own() && !set.origin.is_shipped());
    let groups =
        theirs.flat_map(|set| set.run.groups()).filter(|group| group.experiment == experiment);
    let sizes = groups.filter_map(|group| group.size.to_size());
    let groups: Vec<_> = distinct(sizes.filter(|&size| known.sizes.allow(size)))
        .into_iter()
        .take(MOST_SIZES)
        .map(|size| GroupName { experiment: experiment.to_owned(), size })
        .collect();
    if groups.is_empty() {
        return Html::default();
    }
    let name = experiment.to_owned();
    run_button(app, "Run this here", move |app| {
        app.replace(app.route.with("tab", "experiment").with("e", &name));
        Some(app.plan(groups.clone(), LESSON_SECONDS))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::{Machine, Run, stored::Origin};

    #[test]
    fn the_editor_link_opens_the_newest_own_code() {
        let sets = [("a", Origin::Browser), ("b", Origin::Companion), ("c", Origin::Link)].map(
            |(code, origin)| {
                let run = Run::new(Machine::default()).of_code(Digest::of(code));
                Set::new(code.into(), String::new(), origin, run)
            },
        );
        assert_eq!(find_editor_digest(&sets.each_ref(), false), Some(Digest::of("b")));
        assert_eq!(find_editor_digest(&sets.each_ref(), true), None);
    }
}
