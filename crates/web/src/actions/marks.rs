//! What the reader did to sets that are not kept, as they come anew from the site or the server.

use crate::{app::App, browser, state::Action, storage};
use serde::{Deserialize, Serialize};

const KEY: &str = "mark.";

#[derive(Default, Serialize, Deserialize)]
struct Mark {
    name: Option<String>,
    hidden: Option<bool>,
    removed: bool,
}

fn mark_of(id: &str) -> Mark {
    storage::get_json(&format!("{KEY}{id}")).unwrap_or_default()
}

/// Renames, hides or removes any set, for good.
pub fn act(app: &App, action: Action) {
    if let Action::Rename(id, _) | Action::Hide(id, _) | Action::Remove(id) = &action
        && app.state.sets.iter().any(|set| set.id == *id && !set.origin.is_kept())
    {
        let mut mark = mark_of(id);
        match &action {
            Action::Rename(_, name) if name.trim().is_empty() => {}
            Action::Rename(_, name) => mark.name = Some(name.trim().to_owned()),
            Action::Hide(_, hidden) => mark.hidden = Some(*hidden),
            _ => mark.removed = true,
        }
        storage::put(&format!("{KEY}{id}"), &browser::json(&mark));
    }
    app.state.dispatch(action);
}

pub fn apply(app: &App) {
    for set in app.state.sets.iter().filter(|set| !set.origin.is_kept()) {
        let (Mark { name, hidden, removed }, id) = (mark_of(&set.id), || set.id.clone());
        let actions = [
            name.filter(|it| *it != set.name).map(|it| Action::Rename(id(), it)),
            hidden.filter(|it| *it != set.hidden).map(|it| Action::Hide(id(), it)),
            removed.then(|| Action::Remove(id())),
        ];
        actions.into_iter().flatten().for_each(|it| app.state.dispatch(it));
    }
}

/// The keys of the removed sets whose ids start so. Without its key, a set comes back.
pub fn removed(start: &str) -> Vec<String> {
    let mut keys = storage::keys(&format!("{KEY}{start}"));
    keys.retain(|key| mark_of(&key[KEY.len()..]).removed);
    keys
}
