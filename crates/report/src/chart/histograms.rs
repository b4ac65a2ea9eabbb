//! How each case's batches were spread.

use super::{
    bars::label,
    scale::{Scale, time_tick},
    scene::{Area, BOLD, NARROW, Scene, colour_class, fitted},
};
use crate::{
    analysis::{Analysis, Row, modes::Cause},
    units,
};
use lanebench_model::{Histogram, Time};

const TALLEST: f64 = 24.0;

/// Each row is about its own median, all at one scale, so that their widths compare. `None` if no
/// case has its samples.
pub fn histograms(title: &str, sections: &[&Analysis], width: f64) -> Option<Scene> {
    let mut scene = Scene::new(title, width);
    // The slowest few batches were interrupted, and would squeeze the rest into a sliver.
    let bins = |row: &Row| {
        let get_bin = |fraction| row.get_samples()?.histogram.quantile_bin(fraction).map(f64::from);
        Some([get_bin(0.005)?, get_bin(0.5)?, get_bin(0.98)?])
    };
    let all = || sections.iter().flat_map(|section| &section.rows).filter_map(bins);
    let below = all().map(|[low, middle, _]| middle - low).reduce(f64::max)?.clamp(8.0, 50.0);
    let above = all().map(|[_, middle, high]| high - middle).fold(12.0, f64::max).min(60.0);
    let (left, pitch) = if width < NARROW { (0.0, 48.0) } else { (0.3 * width, 30.0) };
    // On a wide screen each row's median stands to the right of its bars.
    let right = if left > 0.0 { width - 64.0 } else { width };
    let scale = Scale::linear((-below - 1.0, above + 1.0), (left, right));
    let step = scale.at(1.0) - scale.at(0.0);

    scene.text(0.0, 12.0, "small faint", "How batches spread around each case's median");
    let mut y = 18.0;
    for section in
        sections.iter().filter(|section| section.rows.iter().any(|row| bins(row).is_some()))
    {
        scene.text(0.0, y + 16.0, "strong", &fitted(&section.title, width / BOLD));
        y += 22.0;
        for row in &section.rows {
            let (Some(samples), Some([_, middle, _])) = (row.get_samples(), bins(row)) else {
                continue;
            };
            let floor = y + pitch - 2.0;
            let (position, class, room) = match left > 0.0 {
                true => ((left - 10.0, floor - 4.0), "end", left),
                false => ((0.0, y + 16.0), "small", width - 70.0),
            };
            label(&mut scene, row, position, class, room);
            let median = row.time().map(units::time).unwrap_or_default();
            scene.text(width, position.1, "small faint end", &median);
            scene.line(&[(left, floor), (right, floor)], "grid");
            let most =
                samples.histogram.0.iter().map(|&(_, count)| f64::from(count)).fold(1.0, f64::max);
            for &(bin, count) in &samples.histogram.0 {
                let bin = f64::from(bin) - middle;
                if (-below..=above).contains(&bin) {
                    let (x, width) = (scale.at(bin - 0.5), (step - 1.0).max(1.0));
                    let height = (TALLEST * f64::from(count) / most).max(1.0);
                    let area = Area { x, y: floor - height, width, height };
                    scene.rectangle(area, &format!("fill {}", colour_class(row.case.target)));
                }
            }
            scene.datum(Area { x: 0.0, y, width, height: pitch }, details(row, &samples.histogram));
            y += pitch;
        }
        y += 4.0;
    }
    let mut free = left - 30.0;
    for factor in [0.5, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0] {
        let percent = format!("{:+.0}%", 100.0 * (factor - 1.0)).replace('-', "−");
        let name = if factor == 1.0 { "median" } else { &percent };
        let bin = f64::from(Histogram::bin(Time::nanos(factor)));
        let clear = factor == 1.0 || (scale.at(bin) - scale.at(0.0)).abs() > 48.0;
        if (-below..=above - 1.0).contains(&bin)
            && clear
            && (factor == 1.0 || scale.at(bin) > free + 48.0)
        {
            free = scale.at(bin);
            scene.text(free, y + 12.0, "small faint middle", name);
        }
    }
    scene.height = y + 18.0;
    Some(scene)
}

fn details(row: &Row, histogram: &Histogram) -> Vec<String> {
    let at = |fraction| {
        let time = histogram.quantile_bin(fraction).map(Histogram::time);
        time.map(|time| time_tick(time.as_nanos())).unwrap_or_default()
    };
    let mut lines = vec![
        row.case.to_string(),
        format!("{} batches, 90% from {} to {}", histogram.total(), at(0.05), at(0.95)),
    ];
    if let Some(found) = row.modes() {
        for mode in &found.modes {
            lines.push(format!("{:.0}% near {}", 100.0 * mode.share, units::time(mode.time)));
        }
        lines.extend(match found.cause {
            Cause::DataOffset => Some("the data's offset decides which".to_owned()),
            Cause::Time => Some("they came and went over time".to_owned()),
            Cause::Unknown => None,
        });
    }
    lines
}
