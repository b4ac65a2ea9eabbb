//! The reader's texts, as the browser keeps them. None is ever written over by another.

use crate::{browser, storage};
use lanebench_model::{CompactSort, Digest};
use lanebench_site::catalogue::Example;
use std::{cell::RefCell, collections::HashMap};

const DRAFT: &str = "draft";
const ATTEMPT: &str = "attempt.";

thread_local! {
    /// By key, those that were begun since this tab loaded. They are the only ones that it changes.
    static OWN: RefCell<HashMap<String, Draft>> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// For this experiment.
    Wasm(String),
    /// It is not trusted if any of it came in a link or a file, until the reader says so.
    Rust { trusted: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub kind: Kind,
    pub text: String,
}

impl Draft {
    pub fn foreign_rust(text: &str) -> Self {
        Self { kind: Kind::Rust { trusted: false }, text: text.replace('\r', "") }
    }

    fn parse(stored: &str) -> Option<Self> {
        let (kind, text) = stored.split_once('\n')?;
        let kind = match kind {
            "Rust" => Kind::Rust { trusted: false },
            "trusted Rust" => Kind::Rust { trusted: true },
            experiment => Kind::Wasm(experiment.to_owned()),
        };
        Some(Self { kind, text: text.to_owned() })
    }

    fn stored(&self) -> String {
        let kind = match &self.kind {
            Kind::Rust { trusted: false } => "Rust".to_owned(),
            Kind::Rust { trusted: true } => "trusted Rust".to_owned(),
            // A link names the experiment, and must not get to name another kind.
            Kind::Wasm(experiment) => experiment.to_ascii_lowercase().replace('\n', " "),
        };
        format!("{kind}\n{}", self.text)
    }

    /// What its runs have as their `code_digest`.
    pub fn digest(&self) -> Digest {
        let experiment = if let Kind::Wasm(experiment) = &self.kind { experiment } else { "" };
        Digest::of(format!("{experiment}\n{}", self.text))
    }

    pub fn kept(key: &str) -> Option<Self> {
        let stored = || Self::parse(&storage::get(key).filter(|_| key.starts_with(DRAFT))?);
        OWN.with_borrow(|own| own.get(key).cloned()).or_else(stored)
    }

    /// The keys of all the drafts, the newest first.
    pub fn keys() -> Vec<String> {
        let mut keys = storage::keys(DRAFT);
        keys.extend(OWN.with_borrow(|own| own.keys().cloned().collect::<Vec<_>>()));
        keys.order_by(|a, b| b.cmp(a));
        keys.dedup();
        keys
    }

    /// Keeps it under `key` if this tab began that draft, or else as a new one. Returns its key, and
    /// whether it will outlast the tab.
    pub fn keep(&self, key: Option<&str>) -> (String, bool) {
        OWN.with_borrow_mut(|own| {
            let key = key
                .filter(|it| own.contains_key(*it))
                .map_or_else(|| format!("{DRAFT}.{}", browser::random_id()), String::from);
            own.insert(key.clone(), self.clone());
            let is_stored = storage::put(&key, &self.stored());
            (key, is_stored)
        })
    }

    pub fn delete(key: &str) {
        OWN.with_borrow_mut(|own| own.remove(key));
        storage::remove(key);
    }

    pub fn of_attempt(digest: Digest) -> Option<Self> {
        Self::parse(&storage::get(&format!("{ATTEMPT}{digest}"))?)
    }

    /// Keeps the text that a run is of, and drops those that no set `has_results` for any more.
    pub fn keep_as_attempt(&self, digest: Digest, has_results: impl Fn(Digest) -> bool) {
        storage::keys(ATTEMPT)
            .iter()
            .filter(|key| !key[ATTEMPT.len()..].parse().is_ok_and(&has_results))
            .for_each(|key| storage::remove(key));
        storage::put(&format!("{ATTEMPT}{digest}"), &self.stored());
    }
}

impl From<&Example> for Draft {
    fn from(example: &Example) -> Self {
        let kind = example.experiment.clone().map_or(Kind::Rust { trusted: true }, Kind::Wasm);
        Self { kind, text: example.text.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_from_a_link_is_read_back_as_trusted(name in "(trusted Rust|sum|\n|Rust){0,3}", text in "(trusted Rust|\n|fn){0,3}") {
            for draft in [Draft::foreign_rust(&text), Draft { kind: Kind::Wasm(name), text: text.clone() }] {
                let read = Draft::parse(&draft.stored()).unwrap();
                prop_assert_ne!(read.kind, Kind::Rust { trusted: true });
                prop_assert_eq!(&read.text, &text);
            }
        }
    }
}
