//! Finds the cases whose batches fall into more than one group of times, and why.

use lanebench_measure::order::{quantile, sorted};
use lanebench_model::{Histogram, Samples, Time};

/// A mode holds at least this share of the batches.
const SMALLEST_SHARE: f64 = 0.08;
/// With fewer batches, chance alone makes bumps.
const MIN_BATCHES: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    pub time: Time,
    pub share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    DataOffset,
    /// A slow spell, a move between kinds of core, or where each process had its code and data.
    Time,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Modes {
    /// Two or more, fastest first.
    pub modes: Vec<Mode>,
    pub cause: Cause,
}

impl Modes {
    pub fn of(samples: &Samples) -> Option<Self> {
        let modes = find(&samples.histogram);
        let [fastest, .., slowest] = modes[..] else { return None };
        let gap = (slowest.time / fastest.time).ln();
        let span = |values: Vec<f64>, trim: f64| {
            if values.is_empty() {
                0.0
            } else {
                (quantile(&values, 1.0 - trim) / quantile(&values, trim)).ln()
            }
        };
        // A block averages over the offsets, unless it is a single round. So what the offsets do
        // not explain and the blocks still show came and went with time.
        let cause = if span(sorted(samples.offsets.iter().copied()), 0.0) > 0.6 * gap {
            Cause::DataOffset
        } else if span(sorted(samples.blocks.iter().map(|time| time.as_nanos())), 0.05) > 0.6 * gap
        {
            Cause::Time
        } else {
            Cause::Unknown
        };
        Some(Self { modes, cause })
    }
}

/// Cuts the smoothed histogram at each valley that is clearly lower than the peaks on both sides.
fn find(histogram: &Histogram) -> Vec<Mode> {
    let total = histogram.total();
    let (Some(&(first, _)), Some(&(last, _)), MIN_BATCHES..) =
        (histogram.0.first(), histogram.0.last(), total)
    else {
        return Vec::new();
    };
    let mut counts = vec![0.0; (last - first) as usize + 1];
    histogram.0.iter().for_each(|&(bin, count)| counts[(bin - first) as usize] = count.into());
    let around =
        |bin: usize| counts[bin.saturating_sub(1)..counts.len().min(bin + 2)].iter().sum::<f64>();
    let heights: Vec<f64> = (0..counts.len()).map(around).collect();
    // Counts are roughly Poisson, so a dip must also be deeper than their noise.
    let stands_out = |peak: f64, valley: f64| {
        valley < 0.4 * peak && peak - valley > 2.5 * (peak + valley).sqrt()
    };

    let (mut cuts, mut peak, mut valley) = (vec![0], 0, 0);
    for (bin, &height) in heights.iter().enumerate() {
        if stands_out(heights[peak].min(height), heights[valley]) {
            cuts.push(valley);
            (peak, valley) = (bin, bin);
        } else if height >= heights[peak] {
            (peak, valley) = (bin, bin);
        } else if height < heights[valley] {
            valley = bin;
        }
    }
    cuts.push(counts.len());
    let mode = |cut: &[usize]| {
        let top = (cut[0]..cut[1])
            .max_by(|&a, &b| (heights[a] + counts[a]).total_cmp(&(heights[b] + counts[b])))?;
        let share = counts[cut[0]..cut[1]].iter().sum::<f64>() / total as f64;
        (share >= SMALLEST_SHARE).then(|| Mode { time: Histogram::time(first + top as i16), share })
    };
    cuts.windows(2).filter_map(mode).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 512 batches in 64 blocks of 8 offsets, with 2% noise, and 1.3 times slower where `slow` says.
    fn samples(seed: u64, slow: impl Fn(usize, usize, &mut fastrand::Rng) -> bool) -> Samples {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut time = |batch: usize| {
            let noise = 1.0 + 0.04 * (random.f64() + random.f64() + random.f64() - 1.5);
            100.0 * noise * if slow(batch / 8, batch % 8, &mut random) { 1.3 } else { 1.0 }
        };
        let times: Vec<f64> = (0..512).map(&mut time).collect();
        let at_offset = |offset| {
            lanebench_measure::order::median(times.iter().skip(offset).step_by(8).copied())
        };
        Samples {
            by_layout: None,
            blocks: times
                .chunks(8)
                .map(|block| Time::nanos(block.iter().sum::<f64>() / 8.0))
                .collect(),
            histogram: times.iter().copied().map(Time::nanos).collect(),
            offsets: (0..8).map(|offset| at_offset(offset) / 100.0).collect(),
        }
    }

    #[test]
    fn one_mode_is_not_reported() {
        assert!((0..200).all(|seed| Modes::of(&samples(seed, |_, _, _| false)).is_none()));
    }

    #[test]
    fn a_minority_of_15_percent_is_found() {
        for seed in 0..50 {
            let found = Modes::of(&samples(seed, |_, _, random| random.f64() < 0.15)).unwrap();
            assert_eq!((found.modes.len(), found.cause), (2, Cause::Unknown));
            assert!(
                (0.09..0.21).contains(&found.modes[1].share)
                    && (125.0..135.0).contains(&found.modes[1].time.as_nanos())
            );
        }
    }

    #[test]
    fn modes_are_put_down_to_offset_or_time() {
        assert_eq!(
            Modes::of(&samples(1, |_, offset, _| offset > 0)).unwrap().cause,
            Cause::DataOffset
        );
        assert_eq!(
            Modes::of(&samples(1, |block, _, _| (20..30).contains(&block))).unwrap().cause,
            Cause::Time
        );
    }
}
