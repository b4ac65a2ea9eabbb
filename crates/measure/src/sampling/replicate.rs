//! The consecutive rounds of one group in one pass, and their summary as blocks.

use super::{
    batch_timer::{BatchTimer, Fault, TimedRoutine},
    config::{BLOCKS_PER_REPLICATE, SamplingConfig},
    offsets::OFFSETS,
};
use crate::{
    Host,
    order::{median, median_time, quantile, sorted},
};
use lanebench_guest::LATENCY_CYCLES;
use lanebench_model::{Block, Histogram, Time};
use serde::{Deserialize, Serialize};

/// One order and its reverse.
const MIN_ROUNDS: usize = 2;
/// The permitted error of a block's contention from the clock's rounding.
const MAX_CONTENTION_ERROR: f64 = 0.012;

/// One value for each routine of a round.
#[derive(Default)]
pub struct PerRoutine<T> {
    pub cases: Vec<T>,
    pub latency: T,
    pub throughput: T,
}

impl<T> PerRoutine<T> {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.cases.iter_mut().chain([&mut self.latency, &mut self.throughput])
    }
}

/// Rounds in progress.
#[derive(Default)]
pub struct Replicate {
    /// An index into `OFFSETS` for each round.
    offsets: Vec<usize>,
    /// The rest of the current cycle of those indices.
    pending_offsets: Vec<usize>,
    /// The time per call in each round.
    times: PerRoutine<Vec<Time>>,
    order: Vec<usize>,
    pub elapsed: Time,
}

#[derive(Serialize, Deserialize)]
pub struct ReplicateSummary {
    pub blocks: Vec<Block>,
    pub cases: Vec<CaseSummary>,
    pub overhead: Time,
}

#[derive(Serialize, Deserialize)]
pub struct CaseSummary {
    pub blocks: Vec<Time>,
    pub histogram: Histogram,
    /// The time at each offset as a factor of the mean, if each has at least two rounds.
    pub offset_factors: Option<[f64; OFFSETS.len()]>,
}

impl Replicate {
    /// Each cycle of rounds has every offset once, in random order.
    pub fn draw_offset_index(&mut self, random: &mut fastrand::Rng) -> usize {
        if self.pending_offsets.is_empty() {
            self.pending_offsets = (0..OFFSETS.len()).collect();
            random.shuffle(&mut self.pending_offsets);
        }
        self.pending_offsets.pop().unwrap_or_default()
    }

    /// Times every routine once. The caller has moved the data for `offset_index`.
    pub fn run_round(
        &mut self,
        host: &dyn Host,
        timer: &mut BatchTimer,
        routines: &mut PerRoutine<TimedRoutine>,
        offset_index: usize,
    ) -> Result<(), Fault> {
        self.times.cases.resize(routines.cases.len(), Vec::new());
        let mut entries: Vec<_> = routines.iter_mut().zip(self.times.iter_mut()).collect();
        // Each random order is followed by its reverse, so linear drift favours no routine.
        if self.offsets.len().is_multiple_of(2) {
            self.order = (0..entries.len()).collect();
            timer.random.shuffle(&mut self.order);
        } else {
            self.order.reverse();
        }
        for &index in &self.order {
            let (routine, times) = &mut entries[index];
            times.push(timer.take_sample(host, routine)?);
        }
        self.offsets.push(offset_index);
        Ok(())
    }

    /// True only when the rounds split evenly into blocks, and into
    /// whole cycles of offsets if there has been time for one.
    pub fn is_complete(&self, config: SamplingConfig, baseline: usize) -> bool {
        let count = self.offsets.len();
        let whole_cycles = BLOCKS_PER_REPLICATE * OFFSETS.len();
        // The stopping rule is evaluated at powers of two, and later at each further quarter.
        let stride = (count.next_power_of_two() / 8).max(whole_cycles);
        let next = match count {
            ..MIN_ROUNDS => return false,
            _ if count <= whole_cycles && count.is_power_of_two() => 2 * count,
            _ if count.is_multiple_of(stride) => count + stride,
            _ => return false,
        };
        if self.elapsed / count as f64 * next as f64 > config.max_replicate_time {
            return true;
        }
        count >= BLOCKS_PER_REPLICATE
            && self.elapsed >= config.min_replicate_time
            && self.compute_half_width(baseline) <= 3.0 * config.precision
    }

    /// Half the distance between the quartiles of the noisiest case's blocks. Once that is window the
    /// precision, another replicate is more informative than a longer one.
    fn compute_half_width(&self, baseline: usize) -> f64 {
        let PerRoutine { cases, latency, .. } = &self.times;
        // A single case is compared with the latency reference loop.
        let baseline =
            self.compute_blocks(if cases.len() == 1 { latency } else { &cases[baseline] });
        let spread = |case: &Vec<Time>| {
            let ratios =
                sorted(self.compute_blocks(case).iter().zip(&baseline).map(|(&a, &b)| a / b));
            (quantile(&ratios, 0.75) / quantile(&ratios, 0.25) - 1.0) / 2.0
        };
        cases.iter().map(spread).fold(0.0, f64::max)
    }

    /// A routine's time in each block. The median at each offset drops interruptions, and the mean of
    /// those medians weights each offset equally.
    fn compute_blocks(&self, times: &[Time]) -> Vec<Time> {
        let length = times.len().div_ceil(BLOCKS_PER_REPLICATE);
        let blocks = times.chunks(length).zip(self.offsets.chunks(length));
        blocks
            .map(|(times, offsets)| compute_mean(&compute_offset_medians(times, offsets)))
            .collect()
    }

    pub fn summarise(
        &self,
        number: u8,
        routines: &mut PerRoutine<TimedRoutine>,
        overhead: Time,
        clock_step: Time,
    ) -> ReplicateSummary {
        let mut blocks = PerRoutine {
            cases: self.times.cases.iter().map(|times| self.compute_blocks(times)).collect(),
            latency: self.compute_blocks(&self.times.latency),
            throughput: self.compute_blocks(&self.times.throughput),
        };
        for (routine, blocks) in routines.iter_mut().zip(blocks.iter_mut()) {
            routine.calibration.call_time = median_time(blocks.iter().copied());
        }
        let PerRoutine { cases, latency, throughput } = &blocks;
        // Under a coarse clock rounding dominates one block's reference loops, so it is smoothed
        // with its neighbours. If the whole replicate is not enough, the contention is unknown.
        let rounding =
            clock_step / routines.latency.batch_time / (self.offsets.len() as f64).sqrt();
        let radius =
            ((rounding / MAX_CONTENTION_ERROR).powi(2) * latency.len() as f64 / 2.0) as usize;
        let create_block = |block: usize| {
            let window = block.saturating_sub(radius)..latency.len().min(block + radius + 1);
            let contention = median(window.clone().map(|block| throughput[block] / latency[block]));
            let cycle = median_time(window.map(|block| latency[block])) / f64::from(LATENCY_CYCLES);
            let contention =
                (rounding < 3.0 * MAX_CONTENTION_ERROR).then(|| round_significant(contention));
            Block { replicate: number, cycle: round_time(cycle), contention }
        };
        let summarise_case = |(blocks, times): (&Vec<Time>, &Vec<Time>)| CaseSummary {
            blocks: blocks.iter().copied().map(round_time).collect(),
            histogram: times.iter().copied().collect(),
            offset_factors: (times.len() >= 2 * OFFSETS.len()).then(|| {
                let medians = compute_offset_medians(times, &self.offsets);
                medians.map(|time| time / compute_mean(&medians))
            }),
        };
        ReplicateSummary {
            blocks: (0..latency.len()).map(create_block).collect(),
            cases: cases.iter().zip(&self.times.cases).map(summarise_case).collect(),
            overhead,
        }
    }
}

/// The median time at each offset, or NaN where no round had it.
fn compute_offset_medians(times: &[Time], offsets: &[usize]) -> [Time; OFFSETS.len()] {
    std::array::from_fn(|offset_index| {
        median_time(
            times
                .iter()
                .zip(offsets)
                .filter(|(_, index)| **index == offset_index)
                .map(|(&time, _)| time),
        )
    })
}

/// Ignores NaN.
fn compute_mean(times: &[Time]) -> Time {
    let numbers = || times.iter().map(|time| time.as_nanos()).filter(|time| !time.is_nan());
    Time::nanos(numbers().sum::<f64>() / numbers().count() as f64)
}

/// Five significant digits: far finer than any interval, and short in a file.
fn round_significant(value: f64) -> f64 {
    let digits = 4 - value.log10().floor() as i32;
    let scale = 10_f64.powi(digits.abs());
    if digits < 0 { (value / scale).round() * scale } else { (value * scale).round() / scale }
}

pub fn round_time(time: Time) -> Time {
    Time::nanos(round_significant(time.as_nanos()))
}

impl ReplicateSummary {
    pub fn get_median(&self, case: usize) -> Time {
        median_time(self.cases[case].blocks.iter().copied())
    }
}
