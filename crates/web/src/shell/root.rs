//! The root component, which selects a view by the route.

use super::{
    arrivals::{use_arrivals, use_watching},
    layout::layout,
    saving::{kept_state, use_saving},
    shipped::use_shipped_sets,
    window_events::use_window_events,
};
use crate::{
    app::{App, use_app},
    browser,
    editor::{self, Editor},
    home, lesson, results, room,
    route::{Page, TITLED_PAGES},
    selftest,
    widgets::{group, heading, link, paragraph},
};
use lanebench_site::catalogue::{self, Catalogue};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
struct Props {
    catalogue: Rc<Catalogue>,
}

pub async fn mount_page() {
    let root = browser::document().get_element_by_id("app").expect("index.html has it");
    match browser::fetch_json(catalogue::PATH, None).await {
        Ok(catalogue) => {
            let props = Props { catalogue: Rc::new(catalogue) };
            yew::Renderer::<Root>::with_root_and_props(root, props).render();
        }
        Err(error) => root.set_text_content(Some(&format!(
            "lanebench could not load its experiments ({error}). Try reloading."
        ))),
    }
}

#[function_component]
fn Root(Props { catalogue }: &Props) -> Html {
    let app = use_app(catalogue, kept_state);
    use_saving(&app);
    use_shipped_sets(&app);
    use_arrivals(&app);
    editor::use_secret(&app);
    use_window_events(&app);
    use_watching(&app);
    use_title_and_focus(&app);
    room::use_device(&app);
    let room = room::use_presenter(&app);

    let content = match &app.route.page {
        Page::Home if catalogue.is_exercise => {
            lesson::page(&app, &catalogue.lessons[0], room.as_ref())
        }
        Page::Home if app.is_presenting() => room::opening(&app, room.as_ref()),
        Page::Home => home::page(&app, room.as_ref().map(room::invitation).unwrap_or_default()),
        Page::Lesson(id) => catalogue
            .lesson(id)
            .map_or_else(|| missing(&app), |found| lesson::page(&app, found, room.as_ref())),
        Page::Results => results::page(&app),
        Page::Editor => html! { <Editor app={app.clone()}/> },
        Page::Selftest => selftest::page(&app),
        Page::Unknown(_) => missing(&app),
    };
    let banner = room::banner(&app).or(room.and_then(|it| it.banner())).unwrap_or_default();
    layout(&app, html! { <>{banner}{content}</> })
}

fn missing(app: &App) -> Html {
    group(
        "",
        [
            heading("h1", "There is no such page"),
            paragraph("", "The link may have been cut off."),
            link(app.route.to(Page::Home).to_string(), "", "Go to the experiments"),
        ],
    )
}

#[hook]
fn use_title_and_focus(app: &App) {
    let title = match &app.route.page {
        Page::Lesson(id) => app.catalogue.lesson(id).map(|lesson| lesson.title.as_str()),
        page => TITLED_PAGES.into_iter().find(|(known, _)| known == page).map(|(_, title)| title),
    };
    let is_first = use_mut_ref(|| true);
    use_effect_with(title.map(String::from), move |title| {
        browser::document().set_title(&match title {
            Some(title) => format!("{title} · lanebench"),
            None => "lanebench: why is this loop slower here than there?".to_owned(),
        });
        if !is_first.replace(false) {
            let _ = browser::document()
                .get_element_by_id("main")
                .map(|main| main.unchecked_into::<HtmlElement>().focus());
            browser::window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    use_effect_with(app.is_presenting(), |&presenting| {
        let _ = browser::document()
            .document_element()
            .map(|root| root.class_list().toggle_with_force("presenting", presenting));
    });
}
