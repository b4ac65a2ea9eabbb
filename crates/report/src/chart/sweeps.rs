//! Time against size, against offset, and against the runs of a history.

use super::{
    Scene,
    lines::{Axes, Line, Point, lines},
    scene::colour_class,
};
use crate::{
    analysis::Analysis,
    history::{History, Series, Step},
    units,
};
use indexmap::IndexSet;
use lanebench_model::{CompactSort, Size, Target};

/// Lines by name. Colour tells the target, and the dashes tell the variant.
#[derive(Default)]
struct LineSet<'a> {
    lines: Vec<Line>,
    variants: IndexSet<&'a str>,
}

impl<'a> LineSet<'a> {
    fn add_point(&mut self, name: String, variant: &'a str, target: Option<Target>, point: Point) {
        let dash = self.variants.insert_full(variant).0 % 5;
        let class = format!("line {} dash-{dash}", colour_class(target));
        match self.lines.iter_mut().find(|line| line.name == name) {
            Some(line) => line.points.push(point),
            None => self.lines.push(Line { name, class, points: vec![point] }),
        }
    }
}

fn size_label(size: Size) -> String {
    match size {
        Size::Count(count) if count % (1 << 20) == 0 => format!("{}M", count >> 20),
        Size::Count(count) if count % (1 << 10) == 0 => format!("{}K", count >> 10),
        other => other.to_string(),
    }
}

/// Time for each element at each size, from one runtime's groups of one experiment. `None` with
/// fewer than two sizes.
pub fn size_sweep(groups: &[Analysis], width: f64) -> Option<Scene> {
    let mut sized: Vec<(Size, &Analysis)> = groups
        .iter()
        .filter_map(|analysis| Some((analysis.group.size.to_size()?, analysis)))
        .collect();
    sized.order_by_key(|(size, _)| size.elements());
    let mut all = LineSet::default();
    for &(size, analysis) in &sized {
        for row in &analysis.rows {
            let Some(time) = row.time() else { continue };
            let each = time / analysis.group.elements.unwrap_or(size.elements()).max(1) as f64;
            let cycles = row.timing.as_ref().and_then(|timing| timing.cycles()).map(|cycles| {
                format!("about {} cycles", units::significant(cycles * (each / time), 2))
            });
            let details =
                [format!("{}, size {size}", row.case), format!("{} an element", units::time(each))];
            let details = details.into_iter().chain(cycles).collect();
            let point = Point { x: size.elements() as f64, time: each, details };
            all.add_point(row.case.to_string(), &row.case.variant, row.case.target, point);
        }
    }
    let ticks = sized.iter().map(|&(size, _)| (size.elements() as f64, size_label(size))).collect();
    let axes = Axes {
        x_title: "size",
        y_title: "time an element",
        logarithmic: true,
        ticks,
        height: 220.0,
    };
    let title = || format!("{}, {}", groups[0].group.experiment, groups[0].title);
    all.lines
        .iter()
        .any(|line| line.points.len() > 1)
        .then(|| lines(&title(), &all.lines, &axes, width))
}

/// A variant's name ends in its offset: `…-at-3c` for code, in hexadecimal, or `offset-56` for data.
fn offset(variant: &str) -> Option<(&str, u8)> {
    match variant.rsplit_once("-at-") {
        Some((form, offset)) => Some((form, u8::from_str_radix(offset, 16).ok()?)),
        None => Some(("", variant.strip_prefix("offset-")?.parse().ok()?)),
    }
}

/// `None` unless the variants are placed at offsets.
pub fn offset_sweep(title: &str, sections: &[&Analysis], width: f64) -> Option<Scene> {
    let mut all = LineSet::default();
    for section in sections {
        for row in &section.rows {
            let Some(((form, offset), time)) = offset(&row.case.variant).zip(row.time()) else {
                continue;
            };
            let details = vec![
                row.case.to_string(),
                format!("offset {offset} ({offset:#04x})"),
                units::time(time),
            ];
            let name = format!("{form} {}, {}", row.case.target_name(), section.title);
            let point = Point { x: offset.into(), time, details };
            all.add_point(name.trim_start().to_owned(), form, row.case.target, point);
        }
    }
    all.lines.iter_mut().for_each(|line| line.points.order_by(|a, b| a.x.total_cmp(&b.x)));
    let ticks = (0..64).step_by(8).map(|offset| (f64::from(offset), offset.to_string())).collect();
    let axes = Axes {
        x_title: "bytes into a 64-byte line",
        y_title: "time a call",
        logarithmic: false,
        ticks,
        height: 200.0,
    };
    (!all.lines.is_empty()).then(|| lines(title, &all.lines, &axes, width))
}

pub fn history(history: &History, series: &Series, width: f64) -> Scene {
    // A long series keeps every point in its line, and values only for some.
    let every = series.points.len().div_ceil(60);
    let is_notable = |index: usize| {
        series.shape.spikes.contains(&index)
            || series.shape.steps.iter().any(|step| step.after.start == index)
            || series.shape.recent.as_ref().is_some_and(|step| step.after.contains(&index))
    };
    let points = series.points.iter().enumerate().map(|(index, point)| {
        let shown = index % every == 0 || is_notable(index);
        let details = if shown {
            vec![history.label(point).to_owned(), units::time(point.time)]
        } else {
            Vec::new()
        };
        Point { x: point.run.into(), time: point.time, details }
    });
    let class = format!("line {}", colour_class(series.key.target.parse().ok()));
    let mut all = vec![Line { name: String::new(), class, points: points.collect() }];
    for Step { before, after, old, new, .. } in &series.shape.steps {
        let corners =
            [(before.start, old), (before.end - 1, old), (after.start, new), (after.end - 1, new)];
        let points = corners.map(|(index, &time)| Point {
            x: series.points[index].run.into(),
            time,
            details: Vec::new(),
        });
        all.push(Line { name: String::new(), class: "interval".to_owned(), points: points.into() });
    }
    let ticks = series.points.iter().step_by(every);
    let ticks = ticks.map(|point| (point.run.into(), history.label(point).to_owned())).collect();
    let axes =
        Axes { x_title: "", y_title: "time a call", logarithmic: false, ticks, height: 120.0 };
    lines(&series.title(), &all, &axes, width)
}
