//! A group's replicates so far, and whether it needs more of them.

use super::{
    batch_timer::Calibration,
    config::SamplingConfig,
    layouts, offsets,
    replicate::{ReplicateSummary, round_time},
};
use crate::paired::{self, ALPHA, REPLICATES, Ratio};
use lanebench_model::{
    Absent, Block, Build, Case, Failure, FailureKind, Group, Histogram, Outcome, Request, Samples,
    Time,
};
use serde::{Deserialize, Serialize};

/// For a PR that measures slower: enough for an interval that is corrected for a whole suite.
const REPLICATES_TO_CONFIRM: usize = 20;
/// For a PR whose interval does not exclude a regression, as layouts can hide a small one.
const REPLICATES_IF_UNCLEAR: usize = 40;
/// For a PR that is significantly slower, but not yet significantly past the threshold.
const REPLICATES_IF_SLOWER: usize = 96;
/// After this time a PR that measures slower gets only `REPLICATES_TO_CONFIRM`.
const MAX_CONFIRMATION_TIME: Time = Time::seconds(10.0);

/// Each process passes it to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct GroupSamples {
    /// With `Checked` for each case that has not failed.
    pub record: Group,
    /// The record's indices of the cases that passed their first check. An `index` is into this.
    pub timed_cases: Vec<usize>,
    /// For each routine of a round.
    pub calibration: Option<Vec<Calibration>>,
    pub replicates: Vec<ReplicateSummary>,
    /// Repetitions of the first replicates' layouts. They are not independent samples.
    pub repeats: Vec<ReplicateSummary>,
    pub elapsed: Time,
}

impl GroupSamples {
    pub fn iter_blocks(&self) -> impl Iterator<Item = &Block> {
        self.replicates.iter().flat_map(|replicate| &replicate.blocks)
    }

    fn iter_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.timed_cases.iter().map(|&case| &self.record.cases[case])
    }

    fn collect_times(&self, index: usize) -> Vec<Time> {
        self.replicates
            .iter()
            .flat_map(|replicate| &replicate.cases[index].blocks)
            .copied()
            .collect()
    }

    pub fn find_baseline(&self, request: &Request) -> usize {
        request
            .settings
            .baseline
            .as_ref()
            .and_then(|name| name.find(self.iter_cases()))
            .unwrap_or(0)
    }

    /// An engine may optimise late. Then the first replicate is slower than each of the next three.
    pub fn drop_cold_replicate(&mut self) {
        if let [first, later @ ..] = &self.replicates[..]
            && later.len() == 3
            && (0..self.timed_cases.len()).any(|index| {
                later.iter().all(|other| first.get_median(index) > other.get_median(index) * 1.1)
            })
        {
            self.replicates.remove(0);
        }
    }

    /// Sampling stops on the width of the intervals. Their position can only extend it.
    pub fn needs_replicate(
        &self,
        config: SamplingConfig,
        request: &Request,
        contention_limit: f64,
    ) -> bool {
        let (count, blocks) = (self.replicates.len(), Vec::from_iter(self.iter_blocks().copied()));
        if count < REPLICATES {
            return !self.timed_cases.is_empty();
        }
        let max_ratio = 1.0 + request.threshold;
        let comparison_count = request.groups.len() * self.timed_cases.len();
        let (mut is_imprecise, mut is_borderline, mut min_count) = (false, false, 0);
        for (index, case) in self.iter_cases().enumerate() {
            let main = self.iter_cases().position(|other| other.is_twin_of(case));
            let times = self.collect_times(index);
            let baseline = self.collect_times(main.unwrap_or(self.find_baseline(request)));
            let estimate =
                |alpha| paired::ratio(&times, &baseline, &blocks, contention_limit, alpha);
            let Ratio { value, confidence_interval, .. } = estimate(ALPHA);
            let (low, high) = confidence_interval.unwrap_or((0.0, f64::INFINITY));
            is_imprecise |= high / low > 1.0 + 2.0 * config.precision;
            let straddles_margin = |value, bound| value > config.margin && bound <= config.margin;
            is_borderline |= (low < 1.01 && high > 0.99 && high / low > 1.02)
                || straddles_margin(value, low)
                || straddles_margin(1.0 / value, 1.0 / high);
            let is_gated = case.build == Build::Pr && main.is_some();
            if is_gated && high > max_ratio && self.elapsed < config.budget * 3.0 {
                min_count = min_count.max(REPLICATES_IF_UNCLEAR);
            }
            if is_gated && value > max_ratio {
                min_count = min_count.max(
                    match estimate(ALPHA / comparison_count as f64).confidence_interval {
                        _ if self.elapsed > MAX_CONFIRMATION_TIME => REPLICATES_TO_CONFIRM,
                        Some((corrected_low, _)) if corrected_low > max_ratio => {
                            REPLICATES_TO_CONFIRM
                        }
                        _ if low > 1.0 => REPLICATES_IF_SLOWER,
                        _ => REPLICATES_IF_UNCLEAR,
                    },
                );
            }
        }
        let uncontended = (self.replicates.iter()).filter(|replicate| {
            replicate.blocks.iter().any(|block| block.is_uncontended(contention_limit))
        });
        let max_count = config.max_replicates.max(if is_borderline { 4 * REPLICATES } else { 0 });
        let may_continue = count < max_count && self.elapsed < config.budget;
        count < min_count
            || (may_continue && (is_imprecise || is_borderline || uncontended.count() < REPLICATES))
    }

    pub fn needs_repeat(&self, contention_limit: f64) -> bool {
        (0..self.timed_cases.len())
            .any(|index| layouts::may_affect_time(&self.replicates, index, contention_limit))
    }

    pub fn to_group(&self, cycles_offsets: bool) -> Group {
        let mut group = self.record.clone();
        group.blocks = self.iter_blocks().copied().collect();
        let overheads = self.replicates.iter().map(|replicate| replicate.overhead);
        group.overhead = overheads.reduce(Time::min).map(round_time);
        let contention_limit = paired::compute_contention_limit(&group.blocks);
        for (index, &case) in self.timed_cases.iter().enumerate() {
            if self.replicates.is_empty() || group.cases[case].outcome != Outcome::Checked {
                continue;
            }
            let (mut histogram, mut factors) = (Histogram::default(), Vec::new());
            for summary in self.replicates.iter().map(|replicate| &replicate.cases[index]) {
                summary.histogram.0.iter().for_each(|&(bin, count)| histogram.add(bin, count));
                factors.extend(summary.offset_factors.filter(|_| cycles_offsets));
            }
            group.cases[case].outcome = Outcome::Timed(Samples {
                blocks: self.collect_times(index),
                histogram,
                offsets: offsets::combine_factors(&factors).unwrap_or_default(),
                by_layout: layouts::find_range(
                    &self.replicates,
                    &self.repeats,
                    index,
                    contention_limit,
                ),
            });
        }
        for case in std::mem::take(&mut group.cases) {
            match (case.target, &case.outcome) {
                (Some(target), Outcome::Failed(Failure { cause: FailureKind::Absent, reason })) => {
                    let absent = Absent { variant: case.variant, target, reason: reason.clone() };
                    if !group.absent.contains(&absent) {
                        group.absent.push(absent);
                    }
                }
                _ => group.cases.push(case),
            }
        }
        group
    }
}
