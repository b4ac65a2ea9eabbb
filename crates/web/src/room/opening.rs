//! The start of a class: how to join, and the plan.

use super::{Room, answers};
use crate::{
    app::{App, step_name},
    browser,
    route::Page,
    widgets::{button, group, heading, link, paragraph, qr_code, section},
};
use yew::prelude::*;

fn how_to_join(room: &Room) -> [Html; 2] {
    let (site, code) =
        (room.overview.address.split('#').next().unwrap_or_default(), &room.overview.code);
    [
        paragraph("lead", &format!("Scan the code, or open `{site}` and type `{code}`.")),
        paragraph("", &format!("{}. They follow the lesson that you open.", answers::joined(room))),
    ]
}

/// For the ordinary first screen.
pub fn invitation(room: &Room) -> Html {
    let hint =
        paragraph("faint", "Choose Present for a plan, and for slides that fit a projector.");
    let text = group("", how_to_join(room).into_iter().chain([hint]));
    section("Join in", [group("invitation", [qr_code(&room.overview.address), text])])
}

/// The first slide.
pub fn opening(app: &App, room: Option<&Room>) -> Html {
    let address = room
        .map_or_else(|| browser::address_of(&app.route.bare()), |it| it.overview.address.clone());
    let steps = app.steps();
    let chip = |page: Page| {
        let (name, place) = (step_name(&page).to_owned(), steps.iter().position(|it| *it == page));
        let mut changed = steps.clone();
        match place {
            Some(place) => drop(changed.remove(place)),
            None => changed.push(page),
        }
        let onclick = app.on(move |app, _| app.replace(app.with_steps(&changed)));
        let label = place.map_or(name.clone(), |place| format!("{}. {name}", place + 1));
        html! { <button type="button" aria-pressed={place.is_some().to_string()} {onclick}>{label}</button> }
    };
    let plan = html! { <div class="choices" role="group" aria-label="Plan">{for app.possible_steps().map(chip)}</div> };
    let start = link(app.route.to(app.neighbour(1)).to_string(), "button", "Start →");
    let reset = app.route.get("plan").map(|_| {
        button(
            "Use the guide's plan",
            "quiet",
            app.on(|app, _| app.replace(app.route.with("plan", ""))),
        )
    });
    let joining = room.map_or(paragraph("lead", "Scan the code to open this site."), |it| {
        how_to_join(it).into_iter().collect()
    });
    let side = [
        heading("h1", "Join in"),
        joining,
        heading("h2", "The plan"),
        paragraph(
            "faint small",
            "Pick the steps in the order that you want. The arrow keys go through them.",
        ),
        plan,
        group(
            "actions",
            [
                start,
                reset.unwrap_or_default(),
                room.map(|_| answers::actions(app, None)).unwrap_or_default(),
            ],
        ),
    ];
    group("slide opening", [qr_code(&address), group("", side)])
}

/// Where in the plan a slide is, with links for a presenter who has no keys.
pub fn position(app: &App) -> Html {
    let steps = app.steps();
    let Some(here) =
        steps.iter().position(|it| *it == app.route.page).filter(|_| app.is_presenting())
    else {
        return Html::default();
    };
    let href = |step| app.route.to(app.neighbour(step)).to_string();
    html! {
        <nav class="position" aria-label="Steps">
            <a href={href(-1)} aria-label="The step before">{"←"}</a>
            {format!("{} of {}", here + 1, steps.len())}
            <a href={href(1)} aria-label="The next step">{"→"}</a>
        </nav>
    }
}
