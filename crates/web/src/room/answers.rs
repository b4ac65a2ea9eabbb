//! A class's votes and dots on one lesson.

use super::Room;
use crate::{
    app::App,
    browser,
    lesson::Question,
    results::device_plot,
    state::{Cause, Set},
    widgets::{button, group, paragraph, section},
};
use lanebench_model::{Run, link, stored::Origin};
use lanebench_report::{View, export};
use lanebench_site::catalogue::Prediction;
use yew::prelude::*;

/// For a lesson's ordinary page, if there is a room or there are results from several others.
pub fn class(question: &Question, room: Option<&Room>) -> Option<Html> {
    let dots = dots(question, room, question.app.chart_width);
    match room {
        Some(room) => Some(section("The room", [votes(question, room), dots.unwrap_or_default()])),
        None => Some(section("The class", [dots?])),
    }
}

/// A room's devices and any pasted links. With no room, every set, once some are from others.
pub fn dots(question: &Question, room: Option<&Room>, width: f64) -> Option<Html> {
    let device = |(name, payload): &(String, String)| {
        let mut run = link::unpack(payload).ok()?.pop()?;
        // The server has named it as a device, which says enough of where it is from.
        (run.linked, run.label) = (false, name.clone());
        Some(Set::new(name.clone(), name.clone(), Origin::Served, run))
    };
    let devices: Vec<_> =
        room.iter().flat_map(|it| &it.overview.results).filter_map(device).collect();
    let mut sets = question.sets.clone();
    match room {
        Some(_) => sets.retain(|set| set.origin == Origin::Link),
        None => {
            sets.iter().any(|set| !set.origin.is_own() && !set.origin.is_shipped()).then_some(())?;
        }
    }
    sets.extend(
        devices.iter().filter(|set| set.run.code_digest == question.app.catalogue.code_digest),
    );
    device_plot(question.app, question.lesson, &question.experiment.name, &sets, width)
}

pub fn joined(room: &Room) -> String {
    let devices = room.overview.devices;
    format!("{devices} {} joined", if devices == 1 { "device has" } else { "devices have" })
}

pub fn votes(&Question { app, lesson, .. }: &Question, room: &Room) -> Html {
    let tally = &room.overview.tally;
    let vote = |(index, prediction): (usize, &Prediction)| {
        let (votes, most) =
            (tally.get(index).copied().unwrap_or(0), tally.iter().sum::<usize>().max(1));
        html! { <li><span>{&prediction.text}</span><progress aria-hidden="true" max={most.to_string()} value={votes.to_string()}/><b>{votes}</b></li> }
    };
    let tally =
        html! { <ul class="tally">{for lesson.predictions.iter().enumerate().map(vote)}</ul> };
    let status = format!("{}, and {} sent results.", joined(room), room.overview.results.len());
    group("votes", [tally, paragraph("faint small", &status), actions(app, Some(&lesson.id))])
}

/// Saves the whole room, and clears one lesson or all.
pub fn actions(app: &App, lesson: Option<&str>) -> Html {
    let save = app.on(|app, _| {
        app.withdraw(Cause::Import);
        app.spawn_request((Cause::Import, "The room could not be saved"), async |app| {
            let runs: Vec<Run> = browser::fetch_json("api/room/runs", None).await?;
            if runs.is_empty() {
                app.notify(Cause::Import, "No device has sent results yet.");
            } else {
                let json = export::json(&View::of(&runs, None));
                browser::download("lanebench-room.json", "application/json", &json);
            }
            Ok(())
        });
    });
    let (label, asking) = match lesson {
        Some(_) => {
            ("Clear, and vote again", "Clear the room's predictions and results for this lesson?")
        }
        None => ("Clear the room", "Clear every prediction and result in the room?"),
    };
    let body = browser::json(&lesson);
    let clear = app.on(move |app, _| {
        let body = body.clone();
        if browser::confirm(asking) {
            app.spawn_request((Cause::Room, "Nothing was cleared"), async move |_| {
                browser::fetch("api/room/clear", Some(&body), None).await.map(drop)
            });
        }
    });
    group("actions", [button(label, "", clear), button("Save as runs", "quiet", save)])
}
