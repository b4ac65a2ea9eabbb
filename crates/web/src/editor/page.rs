use super::{
    draft::{Draft, Kind},
    outcome::outcome,
    rust,
    sharing::share,
    start_from::start_from,
    subject::{Linked, Subject},
    text_area::TextArea,
    wasm_text,
};
use crate::{
    actions::{import, own_code},
    app::{App, AppProps},
    browser,
    lesson::Glossary,
    results::{self, Reopening},
    room,
    route::Page,
    running::Plan,
    state::{Cause, Set, is_last_run_partial},
    widgets::{
        Language, button, file_button, group, heading, paragraph, start_stop_button, use_asset,
    },
};
use lanebench_model::Digest;
use lanebench_site::{catalogue::Example, editing::Diagnostic};
use std::rc::Rc;
use yew::prelude::*;

const SANDBOX_ONLY: &str = "Code runs in a sandbox, with no files and no network, and is ended when a call takes too long.";
const NATIVE_ACCESS: &str = "Rust that you compile here also runs natively, with your own access to files and the network. Wasm text and ready-built modules run only in the browser's sandbox. Code is ended when a call takes too long.";

/// What was wrong with the code of this digest.
type Problems = (Option<Digest>, Vec<Diagnostic>);

#[function_component]
pub fn Editor(AppProps { app }: &AppProps) -> Html {
    let examples = use_asset::<Vec<Example>>("assets/examples.json".to_owned());
    let glossary = use_asset::<Glossary>("assets/glossary.json".to_owned()).and_then(Result::ok);
    let (problems, redraw) = (use_state(Problems::default), use_force_update());
    let subject =
        examples.as_ref().and_then(|it| it.as_ref().ok()).map(|it| Subject::named_by(app, it));
    let mut sets = app.state.showing(None);
    sets.retain(|set| subject.as_ref().is_some_and(|it| Some(it.digest) == set.run.code_digest));
    let compiled = subject
        .as_ref()
        .and_then(|it| it.draft.as_ref())
        .filter(|it| can_compile(it) && !sets.is_empty());
    let built = rust::use_built(app, compiled.map(|it| it.text.clone()));
    let (examples, subject) = match (examples, subject) {
        (Some(Ok(examples)), Some(subject)) => (examples, subject),
        (Some(Err(problem)), _) => return paragraph("warning", &problem.to_string()),
        _ => return heading("h1", "Write your own loop"),
    };

    let key = subject.key.clone();
    let change = app.on(move |app, draft: Draft| {
        let (key, is_stored) = draft.keep(key.as_deref());
        if !is_stored {
            app.notify(Cause::Import, "This browser's storage is full or blocked, so your text will be gone once the page is closed. Copy it.");
        }
        // Safari allows a page only so many changes to its address.
        if app.route.get("draft") != Some(&key) {
            app.replace(app.route.to(Page::Editor).with("draft", &key).with("source", app.route.get("source").unwrap_or_default()));
        }
        redraw.force_update();
    });
    let picker = group("actions", start_from(app, &examples, subject.key.as_deref()));
    let writing = match &subject.draft {
        Some(draft) => {
            let loops = subject
                .linked
                .as_ref()
                .map(|it| &*it.payload)
                .or(built.as_ref().map(|it| &*it.loops));
            let site = built.as_ref().and_then(|it| it.site.as_deref());
            let link = share(app, draft, loops, site, &sets).filter(|_| !app.is_presenting());
            writing(app, &subject, draft, &problems, change, link.unwrap_or_default())
        }
        None => paragraph(
            "",
            "These results are of modules that were opened, so there is no source to show.",
        ),
    };
    let is_race = matches!(subject.draft, Some(Draft { kind: Kind::Wasm(_), .. }));
    let is_attempt = |set: &Set| {
        set.origin.is_own() && set.run.code_digest.and_then(Draft::of_attempt).is_some()
    };
    let open = app.on(|app, digest: Digest| {
        app.go(&app.route.to(Page::Editor).with("attempt", &digest.to_string()));
    });
    let telling_line = |digest: Digest| {
        let now = subject.draft.as_ref().map_or("", |it| &it.text);
        let earlier = Draft::of_attempt(digest)?.text;
        earlier
            .lines()
            .map(str::trim)
            .find(|line| !now.contains(line))
            .map(|it| it.chars().take(60).collect())
    };
    let waiting = || {
        app.is_presenting().then(|| paragraph("faint", "The results of this code will be here."))
    };
    let results = [
        (is_last_run_partial(&sets) && !app.is_running()).then(|| {
            paragraph("warning", "Your last run was stopped before its end, so its results are incomplete. Run it again.")
        }),
        outcome(app, &sets, is_race, built.as_deref().zip(glossary.as_deref())).or_else(waiting),
        results::attempts(
            app,
            subject.digest,
            is_attempt,
            Some(Reopening { open, telling_line: &telling_line }),
        ),
    ];
    let title = if subject.linked.is_some() { "Loops from a link" } else { "Write your own loop" };
    let title = group(
        "title",
        [
            group("heading", [heading("h1", title), room::position(app)]),
            paragraph("lead", &lead(&subject)),
        ],
    );
    let files = (!app.is_presenting()).then(|| {
        let help = format!(
            "A `.rs` file, a `.link` file, or the modules of `lanebench try --export`. {}",
            if browser::services().edit { NATIVE_ACCESS } else { SANDBOX_ONLY }
        );
        let open = file_button("Open files", ".rs,.link,.wasm", app.on(import::files));
        group("actions", [open, paragraph("faint small", &help)])
    });
    let parts = [
        title,
        group("card writing", [picker, writing]),
        group("", results.map(Option::unwrap_or_default)),
        files.unwrap_or_default(),
    ];
    group(if app.is_presenting() { "slide editing" } else { "" }, parts)
}

fn can_compile(draft: &Draft) -> bool {
    draft.kind == Kind::Rust { trusted: true } && browser::services().edit
}

fn lead(subject: &Subject) -> String {
    match subject.draft.as_ref().map(|it| &it.kind) {
        None => String::new(),
        Some(_) if subject.linked.is_some() => "Run them here to see your own device beside the sender's.".to_owned(),
        Some(Kind::Wasm(experiment)) => format!("Write `{experiment}` in WebAssembly text. The page checks your function on random inputs, and then races it against the built-in variants."),
        Some(Kind::Rust { .. }) if !browser::services().edit => String::new(),
        Some(Kind::Rust { .. }) => "Each `pub fn` is a variant, and the first is the baseline. They run in this browser, with and without simd128, and natively.".to_owned(),
    }
}

/// The text, what is wrong with it, and the buttons that act on it.
fn writing(
    app: &App,
    subject: &Subject,
    draft: &Draft,
    problems: &UseStateHandle<Problems>,
    change: Callback<Draft>,
    link: Html,
) -> Html {
    let (is_rust, has_compiler) =
        (matches!(draft.kind, Kind::Rust { .. }), browser::services().edit);
    let is_foreign = draft.kind == Kind::Rust { trusted: false };
    let label = match &draft.kind {
        _ if subject.linked.is_some() => Some("Run them here"),
        Kind::Wasm(_) => Some("Check and race it"),
        Kind::Rust { .. } => can_compile(draft).then_some("Compile and run"),
    };
    let (digest, own, linked, setter) =
        (subject.digest, draft.clone(), subject.linked.clone(), problems.setter());
    let run = app.on(move |app, ()| {
        if label.is_some() {
            start(app, own.clone(), digest, linked.clone(), setter.clone());
        }
    });
    let run_button = label.map(|label| start_stop_button(app, label, run.clone()));

    let consent = (is_foreign && has_compiler).then(|| {
        let trusted = Draft { kind: Kind::Rust { trusted: true }, ..draft.clone() };
        let text = "This Rust came from elsewhere. Once compiled it runs on your machine, outside the browser, and can do whatever you can.";
        group("warning", [paragraph("", text), button("I have read it, and agree to run it on this machine", "", change.reform(move |_| trusted.clone()))])
    });
    let notes = [
        subject.note.as_deref(),
        subject.linked.as_ref().map(|_| "The link holds this source and two wasm modules. Nothing proves that they were built from it. They run only when you press the button, in a sandbox with no files and no network."),
        (is_rust && !has_compiler && subject.linked.is_none()).then_some("This page cannot compile Rust. `lanebench serve --edit` starts one that can."),
    ];
    let found = if problems.0 == Some(subject.digest) { &problems.1[..] } else { &[] };
    let area = TextArea {
        text: &draft.text,
        language: if is_rust { Language::Rust } else { Language::Wasm },
        problems: found,
        wraps: is_foreign || app.is_presenting(),
    };
    let hint_for_wasm = (!found.is_empty() && draft.text.contains("arch::")).then(|| {
        paragraph("faint small", "These errors are from the wasm build. Put code for one architecture behind `#[cfg(target_arch = \"x86_64\")]`.")
    });
    let kind = draft.kind.clone();
    let hint = label.map(|_| paragraph("faint small keys", "or Ctrl+Enter"));
    let parts = [
        notes.into_iter().flatten().map(|it| paragraph("warning", it)).collect(),
        area.view(change.reform(move |text| Draft { kind: kind.clone(), text }), run),
        html! { <div class="problems" role="alert">{for found.iter().map(|it| paragraph("bad", &it.to_string()))}</div> },
        hint_for_wasm.unwrap_or_default(),
        consent.unwrap_or_default(),
        group("actions", [run_button.unwrap_or_default(), hint.unwrap_or_default(), link]),
    ];
    parts.into_iter().collect()
}

fn start(
    app: &App,
    draft: Draft,
    digest: Digest,
    linked: Option<Rc<Linked>>,
    problems: UseStateSetter<Problems>,
) {
    draft.keep_as_attempt(digest, |digest| {
        app.state.sets.iter().any(|set| set.run.code_digest == Some(digest))
    });
    problems.set(Problems::default());
    let (own, doing) = (app.clone(), if can_compile(&draft) { "Compiling" } else { "Checking" });
    let planning = async move {
        let plan = match (linked, &draft.kind) {
            (Some(linked), _) => linked_plan(&linked).await.map_err(|it| vec![it]),
            (_, Kind::Wasm(experiment)) => {
                wasm_text::plan(&own, experiment, draft.text.clone()).await.map_err(|it| vec![it])
            }
            (_, Kind::Rust { trusted: true }) => rust::plan(&draft.text).await,
            (_, Kind::Rust { trusted: false }) => return None,
        };
        let plan = plan.map_err(|found| problems.set((Some(digest), found))).ok()?;
        Some(Plan { code_digest: Some(digest), ..plan })
    };
    app.runner.start_after(doing, Box::pin(planning));
}

async fn linked_plan(linked: &Linked) -> Result<Plan, Diagnostic> {
    let mut guests = Vec::new();
    for module in &linked.loops.modules {
        let vetted = own_code::vetted(module).await;
        guests.push(vetted.map_err(|reason| {
            Diagnostic::unlocated(format!("A module of this link cannot be run: {reason}."))
        })?);
    }
    Ok(own_code::plan(guests, linked.loops.unchecked))
}
