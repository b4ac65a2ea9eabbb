//! Results that come from outside: dropped, chosen, pasted or linked.

use super::{marks, own_code};
use crate::{
    app::App,
    browser, editor,
    route::Page,
    state::{Action, Cause, Set},
    storage,
};
use lanebench_model::{Digest, MAX_BYTES, ReadError, Run, link, stored::Origin};
use lanebench_report::Reading;
use std::collections::HashSet;
use web_sys::File;

/// More would be slow to draw, and `lanebench show` takes any number.
const MAX_SETS: usize = 1_000;
/// Past this many, bad links are only counted.
const MOST_NAMED: usize = 5;

/// `source` names the runs that have no label.
pub fn sets(app: &App, runs: Vec<Run>, origin: Origin, source: &str) -> Vec<Set> {
    let (stamp, mut sender) = (browser::random_id(), None);
    let set = |(run, number): (Run, u32)| {
        // The same results, opened again, are the same set.
        let digest = Digest::of(run.to_json()).to_string();
        let known =
            app.state.sets.iter().find(|set| set.origin.is_kept() && set.id.ends_with(&digest));
        let id = match known {
            _ if !origin.is_kept() => format!("served-{digest}"),
            Some(set) => set.id.clone(),
            None => format!("{stamp}-{number:04}-{digest}"),
        };
        let name = [&run.label, source]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or(run.name())
            .to_owned();
        let sender = if origin == Origin::Link {
            sender.get_or_insert(digest).clone()
        } else {
            String::new()
        };
        Set { sender, ..Set::new(id, name, origin, run) }
    };
    let mut sets: Vec<_> = runs.into_iter().zip(0..).map(set).collect();
    // The newest set is shown first, and a link has its sets in the order that they were shown.
    if origin == Origin::Link {
        sets.reverse();
    }
    sets
}

/// Adds sets that the reader asked to see, and goes to where they show. Returns whether it could.
fn show(app: &App, mut sets: Vec<Set>) -> bool {
    if app.state.sets.len() + sets.len() > MAX_SETS {
        app.notify(
            Cause::Import,
            format!("The page holds at most {MAX_SETS} result sets. Remove some, or use the CLI."),
        );
        return false;
    }
    let digest = |set: &Set| set.id.rsplit('-').next().map(String::from);
    let heads: HashSet<_> = sets.iter().filter(|it| it.heads_its_link()).map(digest).collect();
    let mut seen = HashSet::new();
    sets.retain(|set| {
        (set.heads_its_link() || !heads.contains(&digest(set))) && seen.insert(digest(set))
    });
    // Every student calls theirs "This browser".
    let linked = app.state.sets.iter().filter(|set| set.origin == Origin::Link);
    let mut names: HashSet<_> = linked.map(|set| set.name.clone()).collect();
    for set in sets.iter_mut().filter(|it| it.origin == Origin::Link) {
        let mut numbered =
            (1..).map(|it| if it == 1 { set.name.clone() } else { format!("{} ({it})", set.name) });
        set.name = numbered.find(|name| names.insert(name.clone())).unwrap_or_default();
    }
    let groups = sets.iter().rev().flat_map(|set| set.run.groups());
    let groups: Vec<_> = groups.filter(|it| !it.cases.is_empty()).collect();
    let Some(first) = groups.first() else {
        app.notify(Cause::Import, "It was read, but it holds no results.");
        return false;
    };
    let in_lesson = app.shown_experiment().filter(|experiment| {
        sets.iter().any(|set| set.has(&experiment.name) && app.has_code_of(set))
    });
    let in_results = app.route.get("e").filter(|_| app.route.page == Page::Results);
    let here = in_lesson.map(|it| &*it.name).or(in_results);
    let experiment =
        &groups.iter().find(|it| Some(&*it.experiment) == here).unwrap_or(first).experiment;
    let mut route = Clone::clone(&*app.route);
    let has_its_code = route.page == Page::Editor
        && route.get("r").and(route.get("loops").or(route.get("code"))).is_some();
    if in_lesson.is_none() && !has_its_code {
        let is_for_many = matches!(route.get("tab"), Some("devices" | "compare" | "history"));
        let is_as_sent =
            route.get("r").is_some() && route.get("e").is_none_or(|it| it == experiment);
        if route.page != Page::Results || !(is_for_many || is_as_sent) {
            route = route.to(Page::Results).with("tab", "experiment");
        }
        if route.get("tab").is_some() {
            route = route.with("e", experiment);
        }
    }
    // A chart is of one size, and by default that is one of the reader's own.
    let has_own = app.state.showing(Some(experiment)).iter().any(|set| set.origin.is_own());
    let has_size = groups.iter().any(|it| Some(&*it.size) == route.get("size"));
    if !has_size && route.page == Page::Results && (has_own || route.get("size").is_some()) {
        route = route.with(
            "size",
            &groups.iter().rfind(|it| it.experiment == *experiment).unwrap_or(first).size,
        );
    }
    sets.iter().for_each(|set| app.state.dispatch(Action::Hide(set.id.clone(), false)));
    app.state.dispatch(Action::Add(sets));
    if route.page == app.route.page || app.route.get("r").is_some() {
        app.replace(route);
    } else {
        app.go(&route);
    }
    true
}

/// Returns the ids of its sets.
pub fn link(app: &App, payload: &str) -> Vec<String> {
    app.withdraw(Cause::Import);
    let report = |error| {
        app.notify(Cause::Import, format!("The results in this link cannot be shown: {error}."));
    };
    let Ok(runs) = link::unpack(payload).map_err(report) else { return Vec::new() };
    let sets = sets(app, runs, Origin::Link, "");
    let ids = sets.iter().map(|set| set.id.clone()).collect();
    if show(app, sets) { ids } else { Vec::new() }
}

/// Returns whether it held results.
pub fn pasted(app: &App, text: &str) -> bool {
    app.withdraw(Cause::Import);
    open(app, text, "")
}

/// `file` is empty for a paste.
fn open(app: &App, text: &str, file: &str) -> bool {
    if editor::open_link(app, text) {
        return true;
    }
    let readings = lanebench_report::read_apart(text);
    let (mut all, mut bad, is_alone) = (Vec::new(), 0, readings.len() == 1);
    let whole = if file.is_empty() { "What you pasted" } else { file };
    for Reading { link_at_line, runs } in readings {
        match (runs, link_at_line) {
            (Ok(runs), _) => {
                let origin = if link_at_line.is_some() { Origin::Link } else { Origin::File };
                let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
                all.extend(sets(app, runs, origin, stem));
            }
            (Err(error), Some(line)) if !is_alone => {
                bad += 1;
                if bad <= MOST_NAMED {
                    app.notify(
                        Cause::Import,
                        format!("The link on line {line} was left out: {error}."),
                    );
                }
            }
            (Err(error), _) => {
                app.notify(Cause::Import, format!("{whole} cannot be opened: {error}."));
            }
        }
    }
    if bad > MOST_NAMED {
        app.notify(Cause::Import, format!("In all, {bad} links were left out."));
    }
    !all.is_empty() && show(app, all)
}

pub fn files(app: &App, files: Vec<File>) {
    let app = app.clone();
    app.withdraw(Cause::Import);
    wasm_bindgen_futures::spawn_local(async move {
        let mut modules = Vec::new();
        for file in files {
            let name = file.name();
            let refuse = |reason: &dyn std::fmt::Display| {
                app.notify(Cause::Import, format!("{name} cannot be opened: {reason}."));
            };
            if file.size() > MAX_BYTES as f64 {
                refuse(&ReadError::TooLarge);
            } else if name.to_ascii_lowercase().ends_with(".wasm") {
                modules.push(file);
            } else {
                // Unlike `File::text`, this honours a byte-order mark.
                match gloo_file::futures::read_as_text(&gloo_file::File::from(file)).await {
                    Ok(content) if name.to_ascii_lowercase().ends_with(".rs") => {
                        editor::open_source(&app, &name, &content);
                    }
                    Ok(content) => drop(open(&app, &content, &name)),
                    Err(error) => refuse(&error),
                }
            }
        }
        if !modules.is_empty() {
            own_code::run_modules(&app, modules).await;
        }
    });
}

pub fn published(app: &App) {
    marks::removed("published").iter().for_each(|key| storage::remove(key));
    app.spawn_request((Cause::Import, "The published times could not be loaded"), async |app| {
        let set = |(run, number): (Run, u32)| {
            Set::new(format!("published-{number}"), run.label.clone(), Origin::Published, run)
        };
        let runs: Vec<Run> = browser::fetch_json("assets/published.json", None).await?;
        app.state.dispatch(Action::Add(runs.into_iter().zip(0..).map(set).collect()));
        Ok(())
    });
}
