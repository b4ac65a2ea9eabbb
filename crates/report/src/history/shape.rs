//! Tells a lasting step from a spike, and from a case that flips between two modes.

use crate::gate::{DRIFT, RESIDUAL_DRIFT, RegressionRule};
use lanebench_measure::order::{median, median_time, sorted};
use lanebench_model::Time;
use std::ops::Range;

/// A level must hold for this many runs. Anything shorter is a spike, once it is over.
pub const LASTING: usize = 3;
/// A step is this many standard errors or more. A suite has hundreds of series, each with a
/// candidate at every run, so this is far out.
const SIGNIFICANT: f64 = 5.0;
const SPIKE: f64 = 4.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub steps: Vec<Step>,
    pub spikes: Vec<usize>,
    /// The newest runs have left the level, and are too few to tell a step from a spike.
    pub recent: Option<Step>,
    /// `recent` is a slowdown beyond drift, so it need not last to be a regression.
    pub is_recent_regression: bool,
    /// The two times that it flips between. If so, it has no steps or spikes.
    pub modes: Option<(Time, Time)>,
    /// The usual scatter from run to run, as a fraction.
    pub noise: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The runs at the old level, and at the new one.
    pub before: Range<usize>,
    pub after: Range<usize>,
    pub old: Time,
    pub new: Time,
    /// The series still ends on this side of the old level.
    pub stayed: bool,
}

/// The median distance between two draws from a normal distribution, in standard deviations: √2
/// times its upper quartile.
const MEDIAN_DIFFERENCE: f64 = 0.954;

fn time(logarithm: f64) -> Time {
    Time::nanos(logarithm.exp())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn shape(times: &[Time], rule: RegressionRule) -> Shape {
    let mut shape = find_levels(times, rule);
    if let Some(step) = find_boundary_slowdown(times, &shape, rule) {
        shape.spikes.retain(|index| step.before.len() >= LASTING && *index < step.after.start);
        if step.after.len() >= LASTING && rule.is_slower(step.old, step.new, DRIFT) {
            shape.steps.push(step);
        } else {
            shape.recent = Some(step);
        }
    }
    shape.is_recent_regression = (shape.recent.as_ref().zip(times.last()))
        .is_some_and(|(step, &newest)| rule.is_slower(step.old, newest, DRIFT));
    shape
}

/// A slowdown with fewer than `LASTING` runs on one side, which can inflate the noise estimate and
/// so hide itself. It must be beyond drift, unless the series is too short to estimate noise at all.
fn find_boundary_slowdown(times: &[Time], shape: &Shape, rule: RegressionRule) -> Option<Step> {
    let run_count = times.len();
    let is_short = run_count < 2 * LASTING;
    if shape.recent.is_some() && !is_short {
        return None;
    }
    let level_start = shape.steps.last().map_or(0, |step| step.after.start);
    let splits = (level_start + 1..run_count)
        .filter(|&split| split < LASTING || run_count - split < LASTING);
    let candidates = splits.filter_map(|split| {
        let level = median_time(times[level_start..split].iter().copied());
        let old = shape.modes.map_or(level, |(_, slow_mode)| slow_mode);
        let new = times[split..].iter().copied().reduce(Time::min)?;
        let step =
            Step { before: level_start..split, after: split..run_count, old, new, stayed: true };
        rule.is_slower(old, new, if is_short { RESIDUAL_DRIFT } else { DRIFT }).then_some(step)
    });
    // The earliest split that is beyond drift, or else the earliest.
    candidates.min_by_key(|step| !rule.is_slower(step.old, step.new, DRIFT))
}

fn find_levels(times: &[Time], rule: RegressionRule) -> Shape {
    if times.len() < 2 {
        return Shape::default();
    }
    let logs: Vec<f64> = times.iter().map(|time| time.as_nanos().ln()).collect();
    // SIGNIFICANT and SPIKE account for noise, so the rule gets each level as an exact time.
    let matters = |old: f64, new: f64| rule.is_slower(time(old.min(new)), time(old.max(new)), 1.0);
    if let Some((low, high, noise)) = two_modes(&logs).filter(|&(low, high, _)| matters(low, high))
    {
        return Shape { modes: Some((time(low), time(high))), noise, ..Shape::default() };
    }
    // Differences between neighbours measure the noise without being misled by a few steps.
    let rough = (median(logs.windows(2).map(|pair| (pair[1] - pair[0]).abs())) / MEDIAN_DIFFERENCE)
        .max(1e-4);
    let local = |run: usize| {
        let start = run.saturating_sub(LASTING - 1).min(logs.len().saturating_sub(2 * LASTING - 1));
        median(logs[start..].iter().take(2 * LASTING - 1).copied())
    };
    let calm: Vec<f64> =
        (0..logs.len())
            .map(|run| {
                if (logs[run] - local(run)).abs() > SPIKE * rough { local(run) } else { logs[run] }
            })
            .collect();
    // With the spikes gone, all the differences can be used, which is much steadier.
    let capped = calm.windows(2).map(|pair| (pair[1] - pair[0]).abs().min(SPIKE * rough).powi(2));
    let noise = (capped.sum::<f64>() / (2 * (calm.len() - 1)) as f64).sqrt().max(1e-4);

    let mut levels = segments(&calm, noise);
    // Weakest first, join the neighbours that are too close to be worth a report.
    let level = |range: &Range<usize>| mean(&calm[range.clone()]);
    let mut heights: Vec<f64> = levels.iter().map(level).collect();
    let stands = |levels: &[Range<usize>], heights: &[f64], cut: usize| {
        let error =
            noise * (1.0 / levels[cut - 1].len() as f64 + 1.0 / levels[cut].len() as f64).sqrt();
        matters(heights[cut - 1], heights[cut])
            && (heights[cut] - heights[cut - 1]).abs() >= SIGNIFICANT * error
    };
    while let Some(cut) =
        (1..levels.len()).filter(|&cut| !stands(&levels, &heights, cut)).min_by(|&a, &b| {
            (heights[a] - heights[a - 1]).abs().total_cmp(&(heights[b] - heights[b - 1]).abs())
        })
    {
        levels[cut - 1].end = levels.remove(cut).end;
        heights.remove(cut);
        heights[cut - 1] = level(&levels[cut - 1]);
    }

    let last = heights[heights.len() - 1];
    let step = |cut: usize| {
        let (old, new) = (heights[cut - 1], heights[cut]);
        let stayed = matters(old, last) && (last > old) == (new > old);
        Step {
            before: levels[cut - 1].clone(),
            after: levels[cut].clone(),
            old: time(old),
            new: time(new),
            stayed,
        }
    };
    let runs = levels
        .iter()
        .zip(&heights)
        .flat_map(|(runs, &height)| runs.clone().map(move |run| (run, height)));
    let spikes = runs.filter(|&(run, height)| {
        matters(height, logs[run]) && (logs[run] - height).abs() > (SPIKE + 0.5) * noise
    });
    let mut spikes: Vec<_> = spikes.map(|(run, _)| run).collect();
    // What has not come back is no spike.
    let is_up = logs[logs.len() - 1] > last;
    let back = logs.iter().rposition(|&log| !matters(last, log) || (log > last) != is_up);
    let away = spikes.split_off(spikes.partition_point(|&run| back.is_none_or(|back| run <= back)));
    let recent = away.first().map(|&start| Step {
        before: levels[levels.len() - 1].start.min(start - 1)..start,
        after: start..logs.len(),
        old: time(last),
        new: time(mean(&logs[start..])),
        stayed: true,
    });
    Shape {
        steps: (1..levels.len()).map(step).collect(),
        spikes,
        recent,
        noise,
        ..Shape::default()
    }
}

/// Binary segmentation: cuts where the two sides' means differ most, and again within each side. It cuts a little too
/// eagerly, so that a bump is found even where its first edge alone looks weak.
fn segments(values: &[f64], noise: f64) -> Vec<Range<usize>> {
    let whole = 0..values.len();
    let (mut done, mut pending) = (Vec::new(), vec![whole]);
    while let Some(range) = pending.pop() {
        match best_cut(&values[range.clone()], LASTING)
            .filter(|&(_, size)| size >= (SIGNIFICANT - 1.5) * noise)
        {
            Some((cut, _)) => {
                pending.extend([range.start + cut..range.end, range.start..range.start + cut]);
            }
            None => done.push(range),
        }
    }
    done
}

/// The cut that leaves the least scatter, and its difference in means scaled to one value's error.
fn best_cut(values: &[f64], shortest: usize) -> Option<(usize, f64)> {
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let sums = values.iter().scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    let cuts =
        (1..).zip(sums).filter(|&(cut, _)| cut >= shortest && cut + shortest <= values.len());
    let size = |(cut, sum): (usize, f64)| {
        let (left, right) = (cut as f64, count - cut as f64);
        (cut, (sum / left - (total - sum) / right).abs() * (left * right / count).sqrt())
    };
    cuts.map(size).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The two levels and the scatter about them, if the values fall into two clear clusters and keep
/// going from one to the other.
fn two_modes(values: &[f64]) -> Option<(f64, f64, f64)> {
    let ordered = sorted(values.iter().copied());
    let (cut, _) = best_cut(&ordered, LASTING.max(values.len() * 12 / 100))?;
    let (low, high) = (mean(&ordered[..cut]), mean(&ordered[cut..]));
    let is_high = |value: f64| value >= ordered[cut];
    let squares =
        values.iter().map(|&value| (value - if is_high(value) { high } else { low }).powi(2));
    let scatter = (squares.sum::<f64>() / values.len() as f64).sqrt();
    let changes = values.windows(2).filter(|pair| is_high(pair[0]) != is_high(pair[1])).count();

    // Fewer than `cut` where equal values lie on both sides of it.
    let lows = ordered.partition_point(|&value| !is_high(value));
    // One step with a few strays is not flipping.
    let (mut strays, mut fewest) = (lows, lows.min(values.len() - lows));
    for &value in values {
        strays = if is_high(value) { strays + 1 } else { strays - 1 };
        fewest = fewest.min(strays).min(values.len() - strays);
    }
    (high - low > 5.0 * scatter && changes >= 4 && fewest >= 4.max(values.len() / 10))
        .then_some((low, high, scatter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(times: &[Time], threshold: f64) -> Shape {
        super::shape(times, RegressionRule::for_separate_runs(threshold, 1))
    }

    /// 50 runs of 100 ns with 3% normal noise, times `factor`.
    fn series(seed: u64, mut factor: impl FnMut(usize, &mut fastrand::Rng) -> f64) -> Shape {
        let mut random = fastrand::Rng::with_seed(seed);
        let time = |run| {
            let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            100.0 * (1.0 + 0.03 * normal) * factor(run, &mut random)
        };
        shape(&(0..50).map(time).map(Time::nanos).collect::<Vec<_>>(), 0.05)
    }

    fn count(test: impl Fn(u64) -> bool) -> usize {
        (0..1000).filter(|&seed| test(seed)).count()
    }

    #[test]
    fn a_step_of_10_percent_is_placed_within_one_run_95_times_in_100() {
        let placed = count(|seed| {
            let at = 5 + seed as usize % 41;
            let found = series(seed, |run, _| if run >= at { 1.1 } else { 1.0 });
            matches!(&found.steps[..], [step] if step.stayed && step.after.start.abs_diff(at) <= 1)
        });
        println!("placed {placed} of 1000");
        assert!(placed >= 950, "{placed}");
    }

    #[test]
    fn noise_alone_is_reported_at_most_once_in_100() {
        let reported = count(
            |seed| matches!(series(seed, |_, _| 1.0), Shape { steps, modes, .. } if !steps.is_empty() || modes.is_some()),
        );
        println!("reported {reported} of 1000");
        assert!(reported <= 10, "{reported}");
    }

    #[test]
    fn one_or_two_slow_runs_are_a_spike_once_they_are_over() {
        let right = count(|seed| {
            let slow = seed as usize % 47..seed as usize % 47 + 1 + seed as usize % 2;
            let found = series(seed, |run, _| if slow.contains(&run) { 1.6 } else { 1.0 });
            found.steps.is_empty() && slow.clone().all(|run| found.spikes.contains(&run))
        });
        assert!(right >= 990, "{right}");
    }

    #[test]
    fn the_newest_one_or_two_slow_runs_are_neither_a_spike_nor_a_step() {
        let right = count(|seed| {
            let start = 48 + seed as usize % 2;
            let found = series(seed, |run, _| if run >= start { 1.6 } else { 1.0 });
            found.steps.is_empty()
                && found.spikes.iter().all(|&run| run < start)
                && found.recent.is_some_and(|step| step.after == (start..50))
        });
        assert!(right >= 990, "{right}");
    }

    #[test]
    fn flipping_between_two_modes_is_no_step() {
        for stickiness in [0.5, 0.7] {
            let right = count(|seed| {
                let mut slow = false;
                let found = series(seed, |_, random| {
                    slow ^= random.f64() > stickiness;
                    if slow { 1.3 } else { 1.0 }
                });
                found.modes.is_some_and(|(low, high)| (1.25..1.35).contains(&(high / low)))
            });
            assert!(right >= 970, "{right}");
        }
    }

    #[test]
    fn a_series_of_equal_times_is_steady() {
        let found = shape(&[100.0; 12].map(Time::nanos), 0.05);
        assert_eq!((found.steps, found.spikes, found.modes), (vec![], vec![], None));
    }

    #[test]
    fn a_step_that_was_undone_did_not_stay() {
        let found = series(1, |run, _| if (20..30).contains(&run) { 1.3 } else { 1.0 });
        let steps: Vec<_> =
            found.steps.iter().map(|step| (step.after.start, step.stayed)).collect();
        assert_eq!(steps, [(20, false), (30, true)]);
    }

    #[test]
    fn a_step_under_a_third_of_a_nanosecond_is_not_reported() {
        assert_eq!(
            shape(&[1.0, 1.0, 1.0, 1.0, 1.2, 1.2, 1.2, 1.2].map(Time::nanos), 0.05).steps,
            []
        );
        assert_eq!(
            shape(&[2.0, 2.0, 2.0, 2.0, 2.4, 2.4, 2.4, 2.4].map(Time::nanos), 0.05).steps.len(),
            1
        );
    }
}
