//! The reader's runs of earlier versions of some code.

use super::series::list_failed_runs;
use crate::{
    app::App,
    state::Set,
    widgets::{button, distinct, group, heading, paragraph, parts, section},
};
use lanebench_model::{Case, Digest, Role, Run};
use lanebench_report::{
    compare::{Comparison, DEFAULT_THRESHOLD},
    units,
};
use yew::prelude::*;

const MOST_LISTED: usize = 8;

/// For a view that has the attempts' code. Each takes a digest.
pub struct Reopening<'a> {
    pub open: Callback<Digest>,
    /// A line that the code on show lacks.
    pub telling_line: &'a dyn Fn(Digest) -> Option<String>,
}

/// `current` is the digest of the code on show.
pub fn attempts(
    app: &App,
    current: Digest,
    is_attempt: impl Fn(&Set) -> bool,
    reopening: Option<Reopening>,
) -> Option<Html> {
    let all: Vec<_> = app.state.visible().filter(|set| is_attempt(set)).collect();
    let newest_of = |digest: Digest| {
        all.iter()
            .rev()
            .copied()
            .filter(|set| set.run.code_digest == Some(digest))
            .collect::<Vec<_>>()
    };
    let numbered = distinct(all.iter().filter_map(|set| set.run.code_digest))
        .into_iter()
        .zip(1..)
        .collect::<Vec<(_, usize)>>();
    let others: Vec<_> = numbered
        .into_iter()
        .rev()
        .filter(|(digest, _)| *digest != current)
        .take(MOST_LISTED)
        .collect();
    let now = newest_of(current);

    let row = |&(digest, number): &(Digest, usize)| {
        let sets = newest_of(digest);
        let set = sets.iter().min_by_key(|set| set.origin).expect("the digest is from a set");
        let compare = (!now.is_empty()).then(|| {
            let route = app.route.with("against", &digest.to_string());
            button("Compare", "quiet", app.on(move |app, _| app.replace(route.clone())))
        });
        let line = reopening
            .as_ref()
            .and_then(|it| (it.telling_line)(digest))
            .map(|it| html! { <code>{it}</code> });
        let back = reopening
            .as_ref()
            .map(|it| button("Go back to it", "quiet", it.open.reform(move |_| digest)));
        let when = js_sys::Date::new(&set.run.recorded.as_str().into());
        let when = format!("{:02}:{:02}", when.get_hours(), when.get_minutes());
        html! { <li>{paragraph("", &format!("Attempt {number}, at {when}. {}", best(app, set, &sets)))}{compare}{back}{line}</li> }
    };
    let comparison = others
        .iter()
        .find(|(digest, _)| Some(&*digest.to_string()) == app.route.get("against"))
        .map(|&(digest, number)| {
            let runs = merge_common_origins(&newest_of(digest), &now);
            let document = runs.map(|[old, new]| {
                let comparison = Comparison::with_other_runs(
                    &old,
                    &new,
                    &list_failed_runs(&all),
                    DEFAULT_THRESHOLD,
                );
                parts(comparison.document().0)
            });
            let title = heading("h3", &format!("From attempt {number} to this code"));
            group("", [title, document.unwrap_or_default()])
        });
    let list = html! { <ul class="attempts">{for others.iter().map(row)}</ul> };
    (!others.is_empty()).then(|| section("Other attempts", [list, comparison.unwrap_or_default()]))
}

/// One run for each side, from its first set of each origin that both sides have. A single
/// comparison then lists the broken cases of all runtimes first.
fn merge_common_origins(old: &[&Set], new: &[&Set]) -> Option<[Run; 2]> {
    let mut merged = None;
    for origin in distinct(new.iter().map(|set| set.origin)) {
        let pair = [old, new].map(|sets| sets.iter().find(|set| set.origin == origin));
        let [Some(old), Some(new)] = pair else { continue };
        let runs = merged.get_or_insert_with(|| [old, new].map(|set| set.run.without_results()));
        for (run, set) in runs.iter_mut().zip([old, new]) {
            run.partial |= set.run.partial;
            run.runtimes.extend_from_slice(&set.run.runtimes);
        }
    }
    merged
}

/// The reader's own fastest case, at the last size of `set`. A failure in any of `same_code` counts.
fn best(app: &App, set: &Set, same_code: &[&Set]) -> String {
    let view = app.analyse(same_code, None);
    let said = view.analyses.iter().rfind(|analysis| same_code[analysis.set] == set).and_then(
        |analysis| {
            let built_in = app
                .catalogue
                .experiment(&analysis.group.experiment)
                .filter(|_| !app.catalogue.is_exercise);
            let is_theirs = |case: &Case| {
                case.role == Role::Variant
                    && analysis.is_ranked(case)
                    && built_in.is_none_or(|it| !it.variants.contains(&case.variant))
            };
            let row = &analysis.rows[analysis.fastest(is_theirs)?];
            Some(format!(
                "`{}` took {} for {}, in {}.",
                row.case,
                units::time(row.time()?),
                analysis.heading(),
                analysis.runtime.name
            ))
        },
    );
    said.unwrap_or_else(|| "Nothing was timed.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::{Machine, Runtime, stored::Origin};

    #[test]
    fn attempts_are_merged_from_the_first_set_of_each_common_origin() {
        let create_set = |(name, origin): (&str, Origin)| {
            let mut run = Run::new(Machine::default());
            run.runtimes.push(Runtime { name: name.into(), ..Runtime::default() });
            Set::new(name.into(), String::new(), origin, run)
        };
        let old = [("a", Origin::Browser), ("b", Origin::Companion), ("c", Origin::Browser)]
            .map(create_set);
        let new =
            [("d", Origin::Companion), ("e", Origin::Browser), ("f", Origin::Link)].map(create_set);
        let merged = merge_common_origins(&old.each_ref(), &new.each_ref()).unwrap();
        let names = merged
            .map(|run| run.runtimes.into_iter().map(|runtime| runtime.name).collect::<String>());
        assert_eq!(names, ["ba", "de"]);
        assert_eq!(merge_common_origins(&[&old[0]], &[&new[0]]), None);
    }
}
