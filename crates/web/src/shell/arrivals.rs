//! Results that come without a click: from the address or the server.

use crate::{
    actions::import,
    app::{App, default_groups},
    browser,
    route::Page,
    state::{Action, Cause},
};
use lanebench_model::stored::Origin;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

#[hook]
pub fn use_arrivals(app: &App) {
    use_linked_results(app);

    let app = app.clone();
    use_effect_with((), move |()| {
        if browser::services().runs {
            if app.route.page == Page::Home && !app.catalogue.is_exercise {
                app.replace(app.route.to(Page::Results));
            }
            app.spawn_request(
                (Cause::Import, "The server's runs could not be loaded"),
                async |app| {
                    let runs = browser::fetch_json("api/runs", None).await?;
                    app.state.dispatch(Action::Add(import::sets(app, runs, Origin::Served, "")));
                    Ok(())
                },
            );
        }
    });
}

/// The address names a link's results only while they are all on show, or a reload would bring
/// back what the reader has hidden or removed.
#[hook]
fn use_linked_results(app: &App) {
    let ids = use_mut_ref(Vec::new);
    let (own, opened) = (app.clone(), ids.clone());
    use_effect_with(app.route.get("r").map(String::from), move |payload| {
        opened.take();
        opened.replace(payload.as_ref().map(|it| import::link(&own, it)).unwrap_or_default());
    });
    let is_cut = ids.borrow().iter().any(|id| app.state.visible().all(|set| set.id != *id));
    let app = app.clone();
    use_effect_with(is_cut, move |&is_cut| {
        if is_cut {
            app.replace(app.route.with("r", ""));
        }
    });
}

/// Under `lanebench try --serve`, the page runs by itself, and starts afresh when the file is saved.
#[hook]
pub fn use_watching(app: &App) {
    let app = app.clone();
    use_effect_with((), move |()| {
        let Some(loaded) = browser::services().build else { return };
        spawn_local(async move {
            // No build has this number, so the first answer comes at once.
            let (mut seen, mut said) = (u32::MAX, None);
            // The server holds each request until something changes, so this disturbs nothing.
            while let Ok((now, problem)) =
                browser::fetch_json::<(u32, Option<String>)>(&format!("api/build/{seen}"), None)
                    .await
            {
                let is_measured = || {
                    app.state
                        .visible()
                        .any(|it| it.origin.is_own() && app.has_code_of(it) && !it.run.partial)
                };
                match problem {
                    _ if now == seen => {}
                    Some(_) => _ = app.runner.stop(),
                    None if now != loaded => return drop(browser::window().location().reload()),
                    None if is_measured() => {}
                    None => app
                        .runner
                        .start(app.plan(default_groups(&app.catalogue.experiments[0]), 6.0)),
                }
                app.report(Cause::Build, &mut said, problem);
                seen = now;
            }
            app.report(
                Cause::Build,
                &mut said,
                Some("The command that served this page has ended.".to_owned()),
            );
        });
    });
}
