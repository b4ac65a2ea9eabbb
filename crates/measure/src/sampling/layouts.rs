//! Assigns a code layout to each pass, and isolates the effect of layout on a case.

use super::replicate::ReplicateSummary;
use crate::{
    order::{median_time, sorted},
    paired::REPLICATES,
};
use lanebench_model::Time;

const MIN_LAYOUT_EFFECT: f64 = 1.05;

/// The second eight passes repeat the first eight layouts. Every other pass has its own.
pub fn get_layout(pass: usize) -> usize {
    if pass < REPLICATES { pass } else { pass - REPLICATES }
}

pub fn is_repeat(pass: usize) -> bool {
    (REPLICATES..2 * REPLICATES).contains(&pass)
}

/// A case's median over the uncontended blocks.
fn get_uncontended_time(
    replicate: &ReplicateSummary,
    index: usize,
    contention_limit: f64,
) -> Option<Time> {
    let blocks = replicate.blocks.iter().zip(&replicate.cases[index].blocks);
    let time = median_time(
        blocks.filter(|(block, _)| block.is_uncontended(contention_limit)).map(|(_, &time)| time),
    );
    time.as_nanos().is_finite().then_some(time)
}

pub fn may_affect_time(
    replicates: &[ReplicateSummary],
    index: usize,
    contention_limit: f64,
) -> bool {
    let times = sorted(
        replicates
            .iter()
            .filter_map(|replicate| get_uncontended_time(replicate, index, contention_limit))
            .map(Time::as_nanos),
    );
    times
        .first()
        .zip(times.last())
        .is_some_and(|(fastest, slowest)| slowest / fastest > MIN_LAYOUT_EFFECT)
}

/// The fastest layout's time and the slowest's. Contention and per-process effects also vary
/// between replicates, but do not recur with the layout, so each layout must reproduce its time.
pub fn find_range(
    replicates: &[ReplicateSummary],
    repeats: &[ReplicateSummary],
    index: usize,
    contention_limit: f64,
) -> Option<(Time, Time)> {
    let get_both_times = |repeat: &ReplicateSummary| {
        let first = replicates
            .iter()
            .find(|first| first.blocks[0].replicate == repeat.blocks[0].replicate)?;
        let (a, b) = (
            get_uncontended_time(first, index, contention_limit)?,
            get_uncontended_time(repeat, index, contention_limit)?,
        );
        Some((a.min(b), a.max(b)))
    };
    let pairs: Vec<_> = repeats.iter().filter_map(get_both_times).collect();
    let fastest = pairs.iter().map(|pair| pair.1).reduce(Time::min)?;
    let slowest = pairs.iter().map(|pair| pair.0).reduce(Time::max)?;
    let reproduced_count =
        pairs.iter().filter(|&&(low, high)| high - low < (slowest - fastest) / 3.0).count();
    (slowest / fastest > MIN_LAYOUT_EFFECT && reproduced_count >= pairs.len().max(REPLICATES - 1))
        .then_some((fastest, slowest))
}
