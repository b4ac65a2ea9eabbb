//! Result sets and drafts, kept in `localStorage`. `docs/formats.md` gives the keys.

use crate::{browser, state::Set};
use lanebench_model::CompactSort;
use lanebench_model::stored::StoredSet;
use serde::de::DeserializeOwned;
use std::rc::Rc;
use web_sys::{Storage, StorageEvent};

const PREFIX: &str = "lanebench.";
const SET: &str = "set.";

fn storage() -> Option<Storage> {
    browser::window().local_storage().ok().flatten()
}

pub fn get(key: &str) -> Option<String> {
    storage()?.get_item(&format!("{PREFIX}{key}")).ok()?
}

/// Returns whether it was kept.
pub fn put(key: &str, value: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(&format!("{PREFIX}{key}"), value).is_ok())
}

pub fn remove(key: &str) {
    let _ = storage().map(|storage| storage.remove_item(&format!("{PREFIX}{key}")));
}

pub fn get_json<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_str(&get(key)?).ok()
}

/// The keys that start so, in order.
pub fn keys(start: &str) -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    let all = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let own = all.filter_map(|key| key.strip_prefix(PREFIX).map(String::from));
    let mut keys: Vec<_> = own.filter(|key| key.starts_with(start)).collect();
    keys.order_by(Ord::cmp);
    keys
}

/// If another tab's change was to a set: its id, and what it is now, unless it was removed.
pub fn changed_set(event: &StorageEvent) -> Option<(String, Option<Set>)> {
    let id = event.key()?.strip_prefix(PREFIX)?.strip_prefix(SET)?.to_owned();
    let set = match get(&format!("{SET}{id}")) {
        Some(text) => Some(decode(&id, &text)?),
        None => None,
    };
    Some((id, set))
}

fn encode(set: &Set) -> String {
    let Set { name, origin, hidden, sender, run, .. } = set.clone();
    browser::json(&StoredSet::new(name, origin, hidden, sender, &run))
}

fn decode(id: &str, text: &str) -> Option<Set> {
    let stored: StoredSet = serde_json::from_str(text).ok()?;
    let (run, StoredSet { name, origin, hidden, sender, .. }) = (Rc::new(stored.run()?), stored);
    Some(Set { id: id.to_owned(), name, origin, hidden, sender, run })
}

/// The kept sets, oldest first, and how many could not be read. Those are left where they are.
pub fn load() -> (Vec<Set>, usize) {
    let keys = keys(SET);
    let sets: Vec<Set> =
        keys.iter().filter_map(|key| decode(&key[SET.len()..], &get(key)?)).collect();
    let unread = keys.len() - sets.len();
    (sets, unread)
}

/// Writes what differs between two lists of sets. Returns whether all of it was kept.
pub fn save(before: &[Set], now: &[Set]) -> bool {
    let removed = before.iter().filter(|old| !now.iter().any(|set| set.id == old.id));
    removed.for_each(|old| remove(&format!("{SET}{}", old.id)));
    let changed = now.iter().filter(|set| set.origin.is_kept() && !before.contains(set));
    changed.filter(|set| !put(&format!("{SET}{}", set.id), &encode(set))).count() == 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::stored::Origin;

    #[test]
    fn a_set_stored_in_version_1_opens_whole() {
        let set = decode("id", include_str!("../tests/stored-set-v1.json")).unwrap();
        assert_eq!((set.name.as_str(), set.origin, set.hidden), ("Kept", Origin::Companion, true));
        assert_eq!(
            [(*set.run).clone()][..],
            lanebench_report::read(include_str!("../../report/tests/fixtures/run-v1.json"))
                .unwrap()
        );
        assert_eq!(decode("id", &encode(&set)).unwrap().run, set.run);
    }
}
