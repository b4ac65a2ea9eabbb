//! Charts made of characters, so that they survive a terminal and an issue tracker.

use super::Point;
use crate::units;
use itertools::Itertools;
use lanebench_model::Time;

const SPARK_WIDTH: usize = 25;

fn span(points: &[&[Point]]) -> (Time, Time) {
    let times = points.iter().copied().flatten().map(|point| point.time);
    times.minmax_by(Time::total_cmp).into_option().unwrap_or_default()
}

pub fn sparkline(points: &[Point]) -> String {
    let (low, high) = span(&[points]);
    // Noise in a steady series must not fill the height as a step would.
    let height = (high - low).max(low * 0.2);
    let bar = |points: &[Point]| {
        let highest = span(&[points]).1;
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
            [(((highest - low) / height * 7.0).round() as usize).min(7)]
    };
    points.chunks(points.len().div_ceil(SPARK_WIDTH).max(1)).map(bar).collect()
}

/// The runs before and after a step, side by side.
pub fn histogram(before: &[Point], after: &[Point]) -> String {
    const BINS: usize = 8;
    const WIDTH: usize = 20;
    let (low, high) = span(&[before, after]);
    let counts = [before, after].map(|points| {
        let mut counts = [0_usize; BINS];
        for point in points {
            counts[(((point.time - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        counts
    });
    let most = counts.as_flattened().iter().copied().fold(WIDTH, usize::max);
    let line = |bin: usize| {
        let [before, after] = counts.map(|counts| "#".repeat((counts[bin] * WIDTH).div_ceil(most)));
        let from = units::time(low + (high - low) * bin as f64 / BINS as f64);
        format!("{from:>9} | {before:<WIDTH$} | {after}").trim_end().to_owned() + "\n"
    };
    format!("{:>9} | {:<WIDTH$} | after\n", "from", "before")
        + &(0..BINS).map(line).collect::<String>()
}
