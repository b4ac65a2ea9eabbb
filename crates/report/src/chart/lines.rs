//! Times against something else.

use super::{
    scale::{Scale, extent, time_tick},
    scene::{Scene, fitted, text_width},
};
use lanebench_model::Time;

pub struct Line {
    /// Empty for one with no key in the legend.
    pub name: String,
    pub class: String,
    pub points: Vec<Point>,
}

pub struct Point {
    pub x: f64,
    pub time: Time,
    /// Empty for a point that only shapes the line.
    pub details: Vec<String>,
}

pub struct Axes<'a> {
    pub x_title: &'a str,
    pub y_title: &'a str,
    /// Both axes, or neither.
    pub logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
    pub height: f64,
}

pub fn lines(title: &str, lines: &[Line], axes: &Axes, width: f64) -> Scene {
    let mut scene = Scene::new(title, width);
    let points = || lines.iter().flat_map(|line| &line.points);
    let (left, right, top, bottom) = (56.0, width - 22.0, 28.0, 28.0 + axes.height);
    let times = || points().map(|point| point.time.as_nanos());
    let (x, y) = if axes.logarithmic {
        (
            Scale::logarithmic(points().map(|point| point.x), 1.15, (left, right)),
            Scale::logarithmic(times(), 1.3, (bottom, top)),
        )
    } else {
        let across = extent(points().map(|point| point.x)).unwrap_or_default();
        (
            Scale::linear(across, (left + 8.0, right)),
            Scale::linear((0.0, 1.1 * times().fold(0.0, f64::max)), (bottom, top)),
        )
    };

    scene.text(0.0, 14.0, "small faint", &fitted(axes.y_title, width));
    for tick in y.ticks(30.0) {
        scene.line(&[(left, y.at(tick)), (right, y.at(tick))], "grid");
        scene.text(left - 6.0, y.at(tick) + 4.0, "small faint end", &time_tick(tick));
    }
    let mut free = 0.0;
    for (at, name) in &axes.ticks {
        let (at, name) = (x.at(*at), fitted(name, 90.0));
        if at - text_width(&name) / 2.0 > free {
            scene.line(&[(at, bottom), (at, bottom + 4.0)], "rule");
            scene.text(at, bottom + 18.0, "small faint middle", &name);
            free = at + text_width(&name) / 2.0 + 6.0;
        }
    }
    scene.text((left + right) / 2.0, bottom + 36.0, "small faint middle", axes.x_title);

    for line in lines {
        let place = |point: &Point| (x.at(point.x), y.at(point.time.as_nanos()));
        scene.line(&line.points.iter().map(place).collect::<Vec<_>>(), &line.class);
        for point in line.points.iter().filter(|point| !point.details.is_empty()) {
            let class = line.class.replace("line", "dot").replace("dash", "solid");
            scene.add_point(place(point), 3.5, &class, &point.details);
        }
    }
    let keys = lines.iter().filter(|line| !line.name.is_empty());
    scene.height = match keys.clone().next() {
        Some(_) => scene.legend(bottom + 44.0, keys.map(|line| (line.class.clone(), &*line.name))),
        None => bottom + 42.0,
    };
    scene
}
