//! The time budgets and the target precision, which follow from the clock's resolution.

use crate::paired::REPLICATES;
use lanebench_model::{Request, Time};

pub const BLOCKS_PER_REPLICATE: usize = 8;

/// Branch predictors take a millisecond to settle, and a replicate must be longer.
const MIN_REPLICATE_TIME: Time = Time::millis(2.0);
/// The minimum total time of a request with `linger`.
const MIN_TOTAL_TIME: Time = Time::seconds(3.0);

#[derive(Clone, Copy)]
pub struct SamplingConfig {
    pub clock_step: Time,
    /// The half-width at which an interval is precise enough, as a fraction.
    pub precision: f64,
    /// The time for all of a group's rounds.
    pub budget: Time,
    /// Even a precise replicate lasts this long, if the budget allows.
    pub min_replicate_time: Time,
    pub max_replicate_time: Time,
    pub max_replicates: usize,
    /// The smallest ratio that is reported as a difference.
    pub margin: f64,
}

impl SamplingConfig {
    pub fn new(clock_step: Time, request: &Request, in_one_process: bool) -> Self {
        let settings = &request.settings;
        let has_min_time =
            request.linger && settings.precision.is_none() && settings.max_seconds.is_none();
        let share = if has_min_time {
            MIN_TOTAL_TIME / (REPLICATES * request.groups.len()) as f64
        } else {
            Time::ZERO
        };
        let (precision, seconds) = match clock_step / Time::micros(1.0) {
            ..1.0 => (0.003, 0.2),
            ..10.0 => (0.012, 0.42),
            ..50.0 => (0.008, 1.0),
            _ => (0.02, 4.0),
        };
        // An explicit `precision` triples the time budget.
        let (max_replicates, budget_factor) = if settings.precision.is_some() {
            (12 * REPLICATES, 3.0)
        } else {
            (2 * REPLICATES, 1.0)
        };
        let budget = Time::seconds(settings.max_seconds.unwrap_or(seconds * budget_factor));
        let precision = settings.precision.unwrap_or(precision);
        Self {
            margin: crate::paired::margin((!in_one_process).then_some(precision)),
            clock_step,
            max_replicates,
            max_replicate_time: budget / budget_factor / (2 * REPLICATES) as f64,
            min_replicate_time: share.max(MIN_REPLICATE_TIME),
            precision,
            budget,
        }
    }

    /// The length of one batch. With short batches drift affects all cases equally, but each
    /// reading has an error of up to a tick, which fewer and longer batches reduce.
    pub fn get_batch_time(&self, case_count: usize) -> Time {
        let (rounds, max_steps) = if self.clock_step < Time::micros(50.0) {
            (BLOCKS_PER_REPLICATE, 100.0)
        } else {
            (BLOCKS_PER_REPLICATE / 2, 40.0)
        };
        let share = self.max_replicate_time / rounds as f64 / (case_count as f64 * 1.125 + 1.0);
        share.max(self.clock_step * 8.0).min(self.clock_step * max_steps).max(Time::micros(10.0))
    }
}
