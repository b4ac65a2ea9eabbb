//! Times batches of calls: calibrates their length, warms them up, and reads the clock.

use super::config::SamplingConfig;
use crate::{
    ClockStalled, Event, Host, Module, ModuleError,
    clock::{between_ticks, wait_for_tick},
};
use lanebench_guest::Routine;
use lanebench_model::{CaseId, Failure, Time};
use serde::{Deserialize, Serialize};

/// Timer interrupts hit a batch of this length too often for a median to exclude them.
const LONG_BATCH: Time = Time::millis(0.1);
/// From this many calls, a batch's length can be varied, and two batches should agree.
const MIN_VARIABLE_CALLS: u32 = 8;
/// A longer call warms its own caches early on, so its batches need no warm-up.
const MAX_WARMED_CALL: Time = Time::millis(2.0);
const HEARTBEAT_INTERVAL: Time = Time::seconds(0.5);

#[derive(Debug)]
pub enum Fault {
    /// Outside any case.
    Module(ModuleError),
    /// In the case that was last announced.
    Case(Failure),
    Clock(ClockStalled),
}

impl From<ModuleError> for Fault {
    fn from(error: ModuleError) -> Self {
        Self::Module(error)
    }
}

pub struct BatchTimer {
    pub modules: Vec<Module>,
    pub config: SamplingConfig,
    pub random: fastrand::Rng,
    /// Send [`Event::CaseStarted`] before every batch.
    pub announces_all: bool,
    pub last_heartbeat: Time,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Calibration {
    /// The latest estimate.
    pub call_time: Time,
    pub max_calls: u32,
    /// The index of the module's fastest copy of the routine.
    pub copy: usize,
}

/// A case or a reference loop, which gets one batch in each round.
pub struct TimedRoutine {
    pub module: usize,
    pub routine: Routine,
    pub case: Option<CaseId>,
    /// The target length of a batch.
    pub batch_time: Time,
    pub calibration: Calibration,
    /// For a routine that consumes its input.
    pub calls_per_reset: Option<u32>,
}

impl TimedRoutine {
    pub fn new(module: usize, routine: Routine, batch_time: Time) -> Self {
        let calibration =
            Calibration { call_time: Time::nanos(f64::INFINITY), max_calls: 1, copy: 0 };
        Self { module, routine, case: None, batch_time, calibration, calls_per_reset: None }
    }

    fn count_calls(&self, duration: Time) -> u32 {
        let Calibration { call_time, max_calls, .. } = self.calibration;
        ((duration / call_time).round() as u32).clamp(1, max_calls)
    }
}

impl BatchTimer {
    /// Runs `action` so that the supervisor can attribute a crash to `case`. A validation run is
    /// always announced, as it is likely to crash.
    pub fn run_supervised<T>(
        &mut self,
        host: &dyn Host,
        module: usize,
        case: Option<&CaseId>,
        announce: bool,
        action: impl FnOnce(&mut Module) -> Result<T, ModuleError>,
    ) -> Result<T, Fault> {
        let announced =
            case.filter(|case| announce || self.announces_all || case.validation_run.is_some());
        if let Some(case) = announced {
            host.signal(Event::CaseStarted(case.clone()));
        }
        let result = action(&mut self.modules[module]);
        if let (Err(error @ ModuleError::Trapped(_)), Some(case)) = (&result, case) {
            host.signal(Event::CaseStarted(case.clone()));
            return Err(Fault::Case(error.clone().into()));
        }
        if announced.is_some() || host.now() - self.last_heartbeat > HEARTBEAT_INTERVAL {
            host.signal(Event::Heartbeat);
            self.last_heartbeat = host.now();
        }
        Ok(result?)
    }

    /// The time of `calls` calls, excluding resets. Those split the batch into short segments, so
    /// the time of an empty segment is subtracted from each.
    fn run_batch(
        &mut self,
        host: &dyn Host,
        timed: &TimedRoutine,
        calls: u32,
    ) -> Result<Time, Fault> {
        let time_segment = |module: &mut Module, calls| {
            let start = host.now();
            let reported = module.run_reporting(timed.routine, timed.calibration.copy, calls)?;
            Ok::<_, ModuleError>(reported.unwrap_or_else(|| host.now() - start))
        };
        self.run_supervised(host, timed.module, timed.case.as_ref(), false, |module| {
            let Some(max_calls) = timed.calls_per_reset.filter(|_| !module.is_process()) else {
                return time_segment(module, calls);
            };
            (0..calls).step_by(max_calls as usize).try_fold(Time::ZERO, |elapsed, completed| {
                let calls = max_calls.min(calls - completed);
                module.refill(timed.routine, calls)?;
                Ok(elapsed - time_segment(module, 0)? + time_segment(module, calls)?)
            })
        })
    }

    /// Also detects a stalled clock.
    fn time_batch(
        &mut self,
        host: &dyn Host,
        timed: &TimedRoutine,
        calls: u32,
    ) -> Result<Time, Fault> {
        let elapsed = self.run_batch(host, timed, calls)?;
        if elapsed <= Time::ZERO {
            wait_for_tick(host).map_err(Fault::Clock)?;
        }
        Ok(elapsed)
    }

    /// Estimates the time of a call. An interruption can only lengthen a reading, so the reading
    /// that would end the search is repeated if it is short.
    pub fn calibrate(&mut self, host: &dyn Host, timed: &mut TimedRoutine) -> Result<(), Fault> {
        let (batch_time, clock_step) = (timed.batch_time, self.config.clock_step);
        let mut calls = 1_u32;
        loop {
            let start = host.now();
            let mut elapsed = self.time_batch(host, timed, calls)?;
            // If resets dominate the time, a batch of full length would take too long.
            let is_reset_bound =
                timed.calls_per_reset.is_some() && host.now() - start > batch_time * 50.0;
            if elapsed >= batch_time / 2.0 && elapsed < Time::millis(50.0) {
                elapsed = elapsed.min(self.time_batch(host, timed, calls)?);
            }
            if elapsed >= batch_time / 2.0 || calls == u32::MAX || is_reset_bound {
                timed.calibration.max_calls =
                    if is_reset_bound { calls } else { calls.saturating_mul(1000) };
                timed.calibration.call_time = elapsed.max(clock_step) / f64::from(calls);
                return Ok(());
            }
            let growth = batch_time / (elapsed.max(Time::ZERO) + clock_step);
            calls = (f64::from(calls) * growth.clamp(1.5, 100.0)).ceil() as u32;
        }
    }

    /// Runs many short batches, since most engines switch to optimised code only between calls.
    /// Returns whether the routine got clearly faster.
    pub fn warm_up(&mut self, host: &dyn Host, timed: &mut TimedRoutine) -> Result<bool, Fault> {
        let (initial_time, start) = (timed.calibration.call_time, host.now());
        let calls = timed.count_calls(Time::micros(20.0));
        for _ in 0..((Time::millis(4.0) / (initial_time * f64::from(calls))) as u32).max(1) {
            self.run_batch(host, timed, calls)?;
            if host.now() - start > Time::millis(8.0) {
                break;
            }
        }
        self.calibrate(host, timed)?;
        Ok(timed.calibration.call_time < initial_time * 0.8)
    }

    /// Selects the fastest copy, as the address that an engine gives code affects its time. The
    /// first passes also get the copies optimised.
    pub fn select_copy(&mut self, host: &dyn Host, timed: &mut TimedRoutine) -> Result<(), Fault> {
        const PASSES: usize = 5;
        let copy_count = self.modules[timed.module].copies();
        let min_time = timed.calibration.call_time * (PASSES * copy_count) as f64;
        if copy_count == 1 || min_time > self.config.budget / 4.0 {
            return Ok(());
        }
        let (calls, mut times) = (timed.count_calls(Time::micros(10.0)), Vec::new());
        for copy in (0..PASSES).flat_map(|_| 0..copy_count) {
            timed.calibration.copy = copy;
            let run_batch = || self.run_batch(host, timed, calls).map(drop);
            if let Some(time) = between_ticks(host, Time::millis(1.0), run_batch)? {
                times.push((copy, time));
            }
        }
        let fastest = times.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        timed.calibration.copy = fastest.map_or(0, |&(copy, _)| copy);
        Ok(())
    }

    /// Runs a case for `duration` under the host's profiler, which is paused during resets.
    pub fn profile(
        &mut self,
        host: &dyn Host,
        timed: &TimedRoutine,
        duration: Time,
    ) -> Result<(), Fault> {
        let calls =
            timed.count_calls(duration / 4.0).min(timed.calls_per_reset.unwrap_or(u32::MAX));
        let (start, mut profiled) = (host.now(), Time::ZERO);
        while profiled < duration && host.now() - start < duration * 4.0 && host.profile(false) {
            self.run_supervised(host, timed.module, timed.case.as_ref(), false, |module| {
                if timed.calls_per_reset.is_some() {
                    module.refill(timed.routine, calls)?;
                }
                let batch_start = host.now();
                host.profile(true);
                let result = module.run(timed.routine, timed.calibration.copy, calls);
                host.profile(false);
                profiled += host.now() - batch_start;
                result
            })?;
        }
        Ok(())
    }

    /// Runs one batch, and returns the time of a call.
    pub fn take_sample(&mut self, host: &dyn Host, timed: &TimedRoutine) -> Result<Time, Fault> {
        let (calls, call_time) = (timed.count_calls(timed.batch_time), timed.calibration.call_time);
        if call_time < MAX_WARMED_CALL && !self.modules[timed.module].is_process() {
            self.run_batch(host, timed, (calls / 8).max(1))?;
        }
        let first = self.take_reading(host, timed, calls)?;
        // An interrupt can only lengthen a reading. One that exceeds the estimate by more than the
        // clock's rounding is repeated, and the second replaces it if that is shorter by as much.
        let rounding = self.config.clock_step * 2.0 / f64::from(calls);
        if timed.batch_time < LONG_BATCH
            || calls < MIN_VARIABLE_CALLS
            || first < call_time + rounding
        {
            return Ok(first);
        }
        let second = self.take_reading(host, timed, calls)?;
        Ok(if (first - second).abs() < rounding {
            (first + second) / 2.0
        } else {
            first.min(second)
        })
    }

    /// The time of a call, from about `calls` of them.
    fn take_reading(
        &mut self,
        host: &dyn Host,
        timed: &TimedRoutine,
        mut calls: u32,
    ) -> Result<Time, Fault> {
        let (step, mut dither) = (self.config.clock_step, Time::ZERO);
        // Readings of equal length quantise to the same few ticks, which biases their median and
        // causes ties. Varying the length prevents that, as does dither if there are too few calls.
        if step * 1000.0 > timed.batch_time.max(timed.calibration.call_time) {
            if calls >= MIN_VARIABLE_CALLS {
                calls = self.random.u32(calls - calls / 4..=calls.saturating_add(calls / 4));
            } else {
                dither = step * (self.random.f64() - 0.5);
            }
        }
        Ok((self.time_batch(host, timed, calls)? + dither).max(step / 2.0) / f64::from(calls))
    }
}
