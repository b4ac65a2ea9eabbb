//! One group's part in a pass: its checks and one replicate.

use super::{
    batch_timer::{BatchTimer, Fault, TimedRoutine},
    checker::Checker,
    context::GroupContext,
    group_samples::GroupSamples,
    offsets::OFFSETS,
    replicate::{PerRoutine, Replicate},
    resolved_cases::ResolvedCases,
    user_code,
};
use crate::{Host, Module, ModuleError};
use lanebench_guest::Routine;
use lanebench_model::{Author, Failure, Group, GroupName, Outcome, Request, Time};
use std::rc::Rc;

/// For a built-in case. User code gets three times as long.
const PROFILE_TIME: Time = Time::millis(2.0);
/// A round that overruns by this much was interrupted.
const MIN_INTERRUPTION: Time = Time::seconds(1.0);
/// After this many, long rounds are accepted as normal.
const MAX_INTERRUPTIONS: u8 = 8;

pub struct GroupRun {
    pub cases: ResolvedCases,
    pub samples: GroupSamples,
    checker: Checker,
    routines: Option<PerRoutine<TimedRoutine>>,
    interruption_count: u8,
}

impl GroupRun {
    pub fn new(
        name: &GroupName,
        request: &Rc<Request>,
        modules: &[Module],
        earlier_samples: Option<GroupSamples>,
    ) -> Self {
        let (cases, record) = ResolvedCases::new(name, request, modules);
        Self {
            samples: earlier_samples.unwrap_or(GroupSamples { record, ..GroupSamples::default() }),
            checker: Checker::new(request, cases.source),
            cases,
            routines: None,
            interruption_count: 0,
        }
    }

    pub fn is_first_replicate(&self) -> bool {
        self.samples.calibration.is_none()
    }

    fn get_context<'a>(
        &'a mut self,
        host: &'a dyn Host,
        timer: &'a mut BatchTimer,
    ) -> GroupContext<'a> {
        let Self { cases, samples, checker, .. } = self;
        GroupContext { host, timer, cases, record: &mut samples.record, checker }
    }

    fn get_routines(&mut self) -> &mut PerRoutine<TimedRoutine> {
        self.routines.as_mut().expect("the group has been calibrated")
    }

    pub fn prepare(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<(), ModuleError> {
        timer.modules.iter_mut().try_for_each(Module::release)?;
        self.get_context(host, timer).load_timed_input()
    }

    /// Returns whether any case is to be timed.
    pub fn check_cases(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<bool, Fault> {
        if !self.is_first_replicate() {
            return self.get_context(host, timer).recheck_user_code().map(|()| true);
        }
        let mut context = self.get_context(host, timer);
        match context.cases.source {
            Some(source) => user_code::check_all_distributions(&mut context, source)?,
            None => context.check_all_offsets()?,
        }
        self.samples.timed_cases = context.record.list_checked_cases();
        Ok(!self.samples.timed_cases.is_empty())
    }

    /// Fails every remaining case, and discards the samples.
    pub fn fail_cases(&mut self, failure: &Failure) {
        let cases = self.samples.record.cases.iter_mut();
        for case in cases.filter(|case| case.outcome == Outcome::Checked) {
            case.outcome = Outcome::Failed(failure.clone());
        }
        self.samples.timed_cases.clear();
        self.samples.replicates.clear();
        self.samples.repeats.clear();
    }

    pub fn calibrate(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<(), Fault> {
        let timed_cases = self.samples.timed_cases.clone();
        let batch_time = timer.config.get_batch_time(timed_cases.len());
        let mut authors = timer.modules.iter().map(|module| module.description().author);
        let built_in = authors.position(|author| author == Author::BuiltIn);
        let built_in = built_in.ok_or(ModuleError::NoReferenceLoops)?;
        let mut context = self.get_context(host, timer);
        let cases = timed_cases.iter().map(|&case| context.create_routine(case, None, batch_time));
        let cases = cases.collect::<Result<_, _>>()?;
        let routines = self.routines.insert(PerRoutine {
            cases,
            latency: TimedRoutine::new(built_in, Routine::Latency, batch_time * 0.4),
            throughput: TimedRoutine::new(built_in, Routine::Throughput, batch_time * 0.4),
        });
        for (index, routine) in routines.iter_mut().enumerate() {
            match &self.samples.calibration {
                Some(calibration) => routine.calibration = calibration[index],
                None => timer.calibrate(host, routine)?,
            }
        }
        Ok(())
    }

    /// Selects the input of user functions, once they are warm, and checks them on it.
    pub fn select_input(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<(), Fault> {
        if self.cases.source.is_none() {
            return Ok(());
        }
        let call_times = self.get_routines().cases.iter().map(|case| case.calibration.call_time);
        let slowest_call = call_times.fold(Time::ZERO, Time::max);
        let mut context = self.get_context(host, timer);
        user_code::select_input(&mut context, slowest_call)?;
        context.check_all_offsets()?;
        self.calibrate(host, timer)
    }

    /// Returns whether any routine got faster, in which case a further warm-up may help.
    pub fn warm_up(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<bool, Fault> {
        let mut routines = self.get_routines().iter_mut();
        routines
            .try_fold(false, |is_faster, routine| Ok(timer.warm_up(host, routine)? || is_faster))
    }

    /// `index` is into the timed cases.
    pub fn select_copy(
        &mut self,
        host: &dyn Host,
        timer: &mut BatchTimer,
        index: usize,
    ) -> Result<(), Fault> {
        timer.select_copy(host, &mut self.get_routines().cases[index])
    }

    /// Returns whether the round completed the replicate.
    pub fn run_round(
        &mut self,
        host: &dyn Host,
        timer: &mut BatchTimer,
        replicate: &mut Replicate,
    ) -> Result<bool, Fault> {
        let start = host.now();
        let offset_index = replicate.draw_offset_index(&mut timer.random);
        let offsets = self.cases.fixed_offsets.unwrap_or(OFFSETS[offset_index]);
        for location in &self.cases.modules {
            timer.modules[location.module].set_offsets(offsets)?;
        }
        replicate.run_round(host, timer, self.get_routines(), offset_index)?;
        let elapsed = host.now() - start;
        let expected = self.get_routines().iter_mut().fold(Time::ZERO, |sum, routine| {
            sum + routine.batch_time.max(routine.calibration.call_time)
        });
        // After system sleep or a suspended process, caches are cold and the frequency may differ.
        if elapsed > MIN_INTERRUPTION + expected * 3.0
            && self.interruption_count < MAX_INTERRUPTIONS
        {
            self.interruption_count += 1;
            *replicate = Replicate::default();
            return Ok(false);
        }
        replicate.elapsed += elapsed;
        Ok(replicate.is_complete(timer.config, self.samples.find_baseline(&self.cases.request)))
    }

    /// Replicates with different values of `number` are independent samples.
    pub fn finish_replicate(
        &mut self,
        host: &dyn Host,
        timer: &mut BatchTimer,
        replicate: &Replicate,
        number: u8,
    ) -> Result<(), Fault> {
        let (is_first, routines) = (self.is_first_replicate(), self.get_routines());
        let mut empty = TimedRoutine::new(
            routines.cases[0].module,
            Routine::Empty,
            routines.latency.batch_time,
        );
        timer.calibrate(host, &mut empty)?;
        if host.has_tiers() && is_first {
            timer.warm_up(host, &mut empty)?;
        }
        let overhead = timer.take_sample(host, &empty)?;
        let summary = replicate.summarise(number, routines, overhead, timer.config.clock_step);
        let calibration = routines.iter_mut().map(|routine| routine.calibration).collect();
        let samples = &mut self.samples;
        samples.calibration = Some(calibration);
        if samples.iter_blocks().any(|block| block.replicate == number) {
            samples.repeats.push(summary);
        } else {
            samples.replicates.push(summary);
            samples.elapsed += replicate.elapsed;
        }
        if host.has_tiers() {
            samples.drop_cold_replicate();
        }
        if is_first {
            self.summarise_code(host, timer)?;
        }
        self.get_context(host, timer).recheck_user_code()
    }

    /// Runs after the rounds, so that profiling cannot affect them.
    pub fn summarise_code(&mut self, host: &dyn Host, timer: &mut BatchTimer) -> Result<(), Fault> {
        let duration = PROFILE_TIME * if self.cases.has_user_code { 3.0 } else { 1.0 };
        for (case, &location) in self.cases.locations.iter().enumerate() {
            if location.get_experiment(&timer.modules).hidden {
                continue;
            }
            let index = self.samples.timed_cases.iter().position(|&timed| timed == case);
            if let Some((routines, index)) = self.routines.as_ref().zip(index) {
                timer.profile(host, &routines.cases[index], duration)?;
            }
            self.samples.record.cases[case].code = host.code(&self.cases.name, location);
        }
        Ok(())
    }

    /// Frees the expected outputs, and returns the results so far.
    pub fn finish_pass(&mut self) -> Group {
        self.checker.clear_expected_outputs();
        let mut group = self.samples.to_group(self.cases.fixed_offsets.is_none());
        // The digest of a small output can be inverted by trying every value.
        for case in group.cases.iter_mut().filter(|_| self.checker.is_private) {
            case.digest = None;
            if let Outcome::Wrong { expected, .. } = &mut case.outcome {
                *expected = None;
            }
        }
        group
    }
}
