//! Naming, hiding, removing and adding result sets.

use crate::{
    actions::{import, marks},
    app::App,
    browser,
    state::{Action, Set},
    storage,
    widgets::{button, file_button, group, paragraph, pasted_text},
};
use lanebench_model::stored::Origin;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

/// All the sets, or those that hold an experiment.
pub fn list(app: &App, experiment: Option<&str>) -> Html {
    let sets: Vec<&Set> = app
        .state
        .sets
        .iter()
        .rev()
        .filter(|set| experiment.is_none_or(|experiment| set.has(experiment)))
        .collect();
    let rows = html! { <ul class="sets">{for sets.iter().map(|set| row(app, set))}</ul> };

    let mut actions = vec![file_button("Open files", "", app.on(import::files))];
    let has_published = app.state.sets.iter().any(|set| set.origin == Origin::Published);
    let is_published = |name: &str| app.catalogue.published.iter().any(|own| own == name);
    if !has_published && experiment.map_or(!app.catalogue.published.is_empty(), is_published) {
        actions.push(button(
            "Add published .NET times",
            "",
            app.on(|app, _| import::published(app)),
        ));
    }
    let removed = [marks::removed("recorded"), marks::removed("served")].concat();
    if !removed.is_empty() {
        let restore = Callback::from(move |_| {
            removed.iter().for_each(|key| storage::remove(key));
            let _ = browser::window().location().reload();
        });
        actions.push(button("Bring back the site's own sets", "quiet", restore));
    }
    let hidden: Vec<String> = sets
        .iter()
        .filter(|set| set.hidden && set.origin.is_kept())
        .map(|set| set.id.clone())
        .collect();
    if hidden.len() > 1 {
        let label = format!("Remove the {} hidden sets", hidden.len());
        actions.push(button(
            &label,
            "quiet",
            app.on(move |app, _| {
                if browser::confirm("Remove the hidden sets from this browser for good?") {
                    hidden.iter().for_each(|id| app.state.dispatch(Action::Remove(id.clone())));
                }
            }),
        ));
    }
    let onchange = app.on(|app, event: Event| {
        let field: HtmlTextAreaElement = event.target_unchecked_into();
        if !field.value().trim().is_empty() && import::pasted(app, &field.value()) {
            field.set_value("");
        }
    });
    let onpaste = app.on(|app, event: Event| {
        if pasted_text(&event).is_some_and(|text| import::pasted(app, &text)) {
            event.prevent_default();
        }
    });
    let paste = html! { <label class="field wide"><span>{"Or paste links, a run, or a BenchmarkDotNet table"}</span><textarea rows="2" {onchange} {onpaste}/></label> };
    let help = paragraph(
        "faint small",
        "You can also drop files anywhere on the page. `lanebench run -o run.json` makes one from your own machine.",
    );
    group("", [rows, group("actions", actions), paste, help])
}

fn row(app: &App, set: &Set) -> Html {
    let act = |action: fn(String, HtmlInputElement) -> Action| {
        let id = set.id.clone();
        app.on(move |app, event: Event| {
            marks::act(app, action(id.clone(), event.target_unchecked_into()));
        })
    };
    let id = set.id.clone();
    let remove = app.on(move |app, _| marks::act(app, Action::Remove(id.clone())));
    let runtimes: Vec<_> = set.run.runtimes.iter().map(|runtime| runtime.name.as_str()).collect();
    let groups = match set.run.groups().collect::<Vec<_>>()[..] {
        [first, .., last] if first.experiment != last.experiment => {
            format!("{} groups", set.run.groups().count())
        }
        ref all => all.first().map(|group| group.experiment.clone()).unwrap_or_default(),
    };
    let when =
        set.run.recorded.get(..16).map(|when| when.replace('T', " ") + " UTC").unwrap_or_default();
    let flags = [(set.run.linked, "from a link"), (set.run.partial, "not finished")];
    let facts =
        [runtimes.join(", "), set.run.machine.cpu.clone(), groups, set.run.source.clone(), when];
    let facts = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()).chain(facts);
    html! {
        <li key={set.id.clone()}>
            <input type="checkbox" aria-label={format!("Show {}", set.name)} checked={!set.hidden} onchange={act(|id, input| Action::Hide(id, !input.checked()))}/>
            <div>
                <input type="text" aria-label="Name" value={set.name.clone()} onchange={act(|id, input| Action::Rename(id, input.value()))}/>
                <p class="faint small">{facts.filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")}</p>
            </div>
            <button type="button" class="quiet" aria-label={format!("Remove {}", set.name)} onclick={remove}>{"Remove"}</button>
        </li>
    }
}
