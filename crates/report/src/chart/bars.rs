//! A bar for each case's time, with its interval.

use super::{
    scale::{Scale, time_tick},
    scene::{Area, BOLD, NARROW, Scene, colour_class, fitted, get_max_width, text_width},
};
use crate::{
    Verdict,
    analysis::{Analysis, Row},
    tables, units,
};
use lanebench_model::{Outcome, Role, Time};

/// All on one axis, so that any two bars compare.
pub fn bars(title: &str, sections: &[&Analysis], width: f64) -> Scene {
    let mut scene = Scene::new(title, width);
    let rows = || sections.iter().flat_map(|section| &section.rows);
    let narrow = width < NARROW;
    let (name_width, value_width) = match narrow {
        true => (0.0, 12.0),
        false => (
            get_max_width(rows().map(name)).min(0.36 * width) + 16.0,
            get_max_width(
                rows().map(|row| value(row, narrow)).map(|(time, verdict)| time + &verdict),
            )
            .min(0.42 * width),
        ),
    };
    let longest = rows().filter_map(|row| row.time()).map(Time::as_nanos).fold(0.0, f64::max);
    // Only the longest bars need room for their values beyond the axis.
    let scale = Scale::linear((0.0, longest), (name_width, width - value_width));
    let (pitch, thickness) = if narrow { (36.0, 10.0) } else { (25.0, 15.0) };
    // A verdict that does not fit beside the time gets a line of its own, under the bar.
    let is_wrapped = |row: &Row| {
        let (time, verdict) = value(row, narrow);
        let longest = bounds(row).map(|(_, high)| high).or(row.time()).map_or(0.0, Time::as_nanos);
        let start = if narrow { text_width(&name(row)) + 8.0 } else { scale.at(longest) - 14.0 };
        start + text_width(&time) + text_width(&verdict) > width
    };
    let get_height = |row: &Row| if is_wrapped(row) { pitch + 16.0 } else { pitch };

    let mut y = 0.0;
    for section in sections {
        scene.text(0.0, y + 16.0, "strong", &fitted(&section.title, width / BOLD));
        y += 26.0;
        let bottom = y + section.rows.iter().map(get_height).sum::<f64>();
        for tick in scale.ticks(90.0).into_iter().filter(|_| !narrow) {
            scene.line(&[(scale.at(tick), y), (scale.at(tick), bottom)], "grid");
        }
        for row in &section.rows {
            let middle = if narrow { y + 24.0 } else { y + pitch / 2.0 };
            let mut end = scale.at(0.0);
            if let Some(time) = row.time().map(Time::as_nanos) {
                let look = if row.case.role == Role::Ceiling { "ceiling" } else { "fill" };
                let area = Area {
                    x: end,
                    y: middle - thickness / 2.0,
                    width: (scale.at(time) - end).max(1.5),
                    height: thickness,
                };
                scene.rectangle(area, &format!("{look} {}", colour_class(row.case.target)));
                end += area.width;
            }
            // An interval narrower than its own ends would only be a smudge.
            if let Some((low, high)) = bounds(row)
                .map(|(low, high)| (scale.at(low.as_nanos()), scale.at(high.as_nanos())))
                .filter(|(low, high)| high - low > 1.5)
            {
                scene.line(&[(low, middle), (high, middle)], "interval");
                for x in [low, high] {
                    scene.line(&[(x, middle - 3.5), (x, middle + 3.5)], "interval");
                }
                end = end.max(high);
            }
            let (mut time, mut verdict) = value(row, narrow);
            let has_failed =
                matches!(row.get_outcome(), Outcome::Wrong { .. } | Outcome::Failed(_));
            let class = if has_failed { "bad" } else { "faint" };
            if is_wrapped(row) {
                scene.spans(
                    width,
                    y + pitch + 8.0,
                    "small end",
                    &[(class, &fitted(&verdict, width))],
                );
                verdict.clear();
                time.truncate(time.trim_end().len());
            }
            let spans = [("", &*time), (class, &*verdict)];
            if narrow {
                let name_width = width - text_width(&time) - text_width(&verdict) - 8.0;
                label(&mut scene, row, (0.0, y + 14.0), "small", name_width);
                scene.spans(width, y + 14.0, "small end", &spans);
            } else {
                label(&mut scene, row, (name_width - 10.0, middle + 4.5), "end", name_width);
                scene.spans(end + 7.0, middle + 4.5, "", &spans);
            }
            let height = get_height(row);
            scene.datum(Area { x: 0.0, y, width, height }, details(section, row));
            y += height;
        }
        y += 8.0;
    }
    if narrow && rows().any(|row| row.relative.is_some_and(|relative| !relative.paired)) {
        scene.text(0.0, y + 10.0, "small faint", "* not paired");
        y += 16.0;
    }
    for tick in scale.ticks(90.0).into_iter().filter(|_| !narrow) {
        scene.text(scale.at(tick), y + 8.0, "small faint middle", &time_tick(tick));
    }
    scene.height = y + if narrow { 0.0 } else { 14.0 };
    scene
}

fn bounds(row: &Row) -> Option<(Time, Time)> {
    row.timing.as_ref()?.bounds
}

fn name(row: &Row) -> String {
    [&*row.case.variant, row.case.target_name(), row.case.build.name()]
        .join(" ")
        .trim_end()
        .to_owned()
}

pub(super) fn label(scene: &mut Scene, row: &Row, (x, y): (f64, f64), class: &str, room: f64) {
    // Only the variant is truncated, as the target distinguishes its rows.
    let name = name(row);
    let (variant, rest) = name.split_at_checked(row.case.variant.len()).unwrap_or((&name, ""));
    let rest = fitted(rest, 0.7 * room);
    scene.spans(
        x,
        y,
        class,
        &[("", &fitted(variant, room - text_width(&rest) + 0.5)), ("faint", &rest)],
    );
}

fn value(row: &Row, narrow: bool) -> (String, String) {
    let verdict = tables::verdict_cell(row).text;
    (
        row.time().map(|time| units::time(time) + "  ").unwrap_or_default(),
        if narrow { verdict.replace(", not paired", "*") } else { verdict },
    )
}

fn details(section: &Analysis, row: &Row) -> Vec<String> {
    let time = row.time().map(|time| match bounds(row) {
        Some((low, high)) => {
            format!("{} ({} to {})", units::time(time), units::time(low), units::time(high))
        }
        None => units::time(time),
    });
    let ratio =
        row.relative.filter(|relative| relative.verdict != Verdict::Baseline).map(|relative| {
            let interval = relative.bounds.map(|bounds| format!(" ({})", units::interval(bounds)));
            format!("ratio {}{}", units::ratio(relative.ratio), interval.unwrap_or_default())
        });
    let name = format!("{}, {}", row.case, section.runtime.name);
    [Some(name), time, ratio, Some(tables::verdict_cell(row).text)].into_iter().flatten().collect()
}
