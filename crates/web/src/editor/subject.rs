//! Which code the address names.

use super::draft::{Draft, Kind};
use crate::{
    app::App,
    browser,
    route::{Page, Route},
    state::Cause,
};
use lanebench_model::{
    Digest, ReadError,
    link::{self, CodeBundle, MAX_FRAGMENT_LENGTH},
};
use lanebench_site::{catalogue::Example, editing::MAX_TEXT};
use std::{cell::RefCell, rc::Rc};

/// In place of loops that are too long for an address, before their digest.
const FROM_FILE: &str = "file-";

thread_local! {
    static OPENED: RefCell<Option<Rc<Linked>>> = const { RefCell::new(None) };
}

/// Modules that came in a link, with what it says is their source.
pub struct Linked {
    /// The link's `loops`, and what the address has for it.
    pub payload: String,
    named: String,
    pub loops: CodeBundle,
}

pub struct Subject {
    /// `None` for modules that were dropped.
    pub draft: Option<Draft>,
    /// What its runs have as their `code_digest`.
    pub digest: Digest,
    /// Of the draft or the example that it is.
    pub key: Option<String>,
    pub linked: Option<Rc<Linked>>,
    pub note: Option<String>,
}

#[derive(Debug, thiserror::Error)]
enum LinkedCodeError {
    #[error("they came in a file, so drop that on the page again")]
    FromFile,
    #[error("it is too long: it has {length} bytes, and the maximum is {MAX_TEXT}")]
    TooLong { length: usize },
    #[error(transparent)]
    Read(#[from] ReadError),
}

fn unpacked(named: &str) -> Result<Rc<Linked>, LinkedCodeError> {
    if let Some(known) = OPENED.with_borrow(|it| it.clone().filter(|it| it.named == named)) {
        return Ok(known);
    }
    if named.starts_with(FROM_FILE) {
        return Err(LinkedCodeError::FromFile);
    }
    unpack_as(named, named.to_owned())
}

fn unpack_as(payload: &str, named: String) -> Result<Rc<Linked>, LinkedCodeError> {
    let loops = CodeBundle::unpack(payload)?;
    let linked = Rc::new(Linked { payload: payload.to_owned(), named, loops });
    OPENED.set(Some(Rc::clone(&linked)));
    Ok(linked)
}

impl Subject {
    fn of(draft: Draft, key: Option<&str>) -> Self {
        Self {
            digest: draft.digest(),
            draft: Some(draft),
            key: key.map(String::from),
            linked: None,
            note: None,
        }
    }

    pub fn named_by(app: &App, examples: &[Example]) -> Self {
        let can_compile = browser::services().edit;
        let usual = || {
            let fits = |it: &Draft| can_compile || matches!(it.kind, Kind::Wasm(_));
            let newest = Draft::keys()
                .into_iter()
                .find_map(|key| Some(Self::of(Draft::kept(&key).filter(fits)?, Some(&key))));
            let example = examples
                .iter()
                .find(|it| can_compile || it.experiment.is_some())
                .expect("the site has examples");
            newest.unwrap_or_else(|| Self::of(example.into(), Some(&example.name)))
        };
        let failed = |reason: LinkedCodeError| Self {
            note: Some(format!("The code in this link cannot be opened: {reason}.")),
            ..usual()
        };
        let get = |name| app.route.get(name);

        if let Some(named) = get("loops") {
            unpacked(named).map_or_else(failed, |linked| Self {
                digest: Digest::of(&linked.payload),
                linked: Some(Rc::clone(&linked)),
                ..Self::of(Draft::foreign_rust(&linked.loops.source), None)
            })
        } else if let Some(code) = get("code") {
            match link::expand(code) {
                Ok(text) if text.len() <= MAX_TEXT => Self {
                    note: Some(
                        "This code came with the link. It runs only when you press the button."
                            .to_owned(),
                    ),
                    ..Self::of(
                        Draft { kind: Kind::Wasm(get("e").unwrap_or("sum").to_owned()), text },
                        None,
                    )
                },
                Ok(text) => failed(LinkedCodeError::TooLong { length: text.len() }),
                Err(error) => failed(error.into()),
            }
        } else if let Some(digest) = get("attempt").and_then(|text| text.parse().ok()) {
            Self { draft: Draft::of_attempt(digest), digest, key: None, linked: None, note: None }
        } else if let Some(example) = examples.iter().find(|it| Some(&*it.name) == get("start")) {
            if can_compile || example.experiment.is_some() {
                return Self::of(example.into(), Some(&example.name));
            }
            let lesson_of =
                |it: &Example| Some(&app.catalogue.experiment(it.experiment.as_ref()?)?.lesson);
            let nearest = examples
                .iter()
                .filter(|it| it.experiment.is_some())
                .min_by_key(|it| lesson_of(it) != Some(&example.name));
            let nearest = nearest.expect("the site has examples");
            let instead = if lesson_of(nearest) == Some(&example.name) {
                ""
            } else {
                ", and has none for that lesson, so here is another loop"
            };
            let note = format!(
                "This page takes only WebAssembly text{instead}. To change the lesson's own loops in Rust, start it with `lanebench serve --edit`."
            );
            Self { note: Some(note), ..Self::of(nearest.into(), Some(&nearest.name)) }
        } else {
            get("draft")
                .and_then(|key| Some(Self::of(Draft::kept(key)?, Some(key))))
                .unwrap_or_else(usual)
        }
    }
}

/// Goes to a pasted or dropped link, if the text is one link and that carries code.
pub fn open_link(app: &App, text: &str) -> bool {
    let mut fragments = text.split_whitespace().filter_map(|word| Some(word.split_once("#/")?.1));
    let (Some(fragment), None) = (fragments.next(), fragments.next()) else { return false };
    let theirs = Route::parse(fragment);
    if theirs.page != Page::Editor || theirs.get("loops").or(theirs.get("code")).is_none() {
        return false;
    }
    let taken = ["loops", "code", "e", "r"].into_iter();
    let mut route = taken.fold(app.route.to(Page::Editor), |route, name| {
        route.with(name, theirs.get(name).unwrap_or_default())
    });
    if let Some(payload) = theirs.get("loops").filter(|it| it.len() > MAX_FRAGMENT_LENGTH) {
        match unpack_as(payload, format!("{FROM_FILE}{}", Digest::of(payload))) {
            Ok(linked) => route = route.with("loops", &linked.named),
            Err(reason) => {
                app.notify(Cause::Import, format!("The loops cannot be opened: {reason}."));
                return true;
            }
        }
    }
    app.go(&route);
    true
}

/// Shows a dropped file of Rust. It is not compiled until the reader agrees.
pub fn open_source(app: &App, name: &str, text: &str) {
    if text.len() > MAX_TEXT {
        return app.notify(
            Cause::Import,
            format!(
                "{name} is longer than the editor's limit of {} KB. `lanebench try` takes it.",
                MAX_TEXT >> 10
            ),
        );
    }
    app.go(&app.route.to(Page::Editor).with("draft", &Draft::foreign_rust(text).keep(None).0));
}
