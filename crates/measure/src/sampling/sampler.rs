use super::{
    batch_timer::{BatchTimer, Fault},
    config::SamplingConfig,
    group_run::GroupRun,
    group_samples::GroupSamples,
    layouts,
    replicate::Replicate,
    resolved_cases::find_experiments,
};
use crate::{
    ClockStalled, Event, Host, Module, clock,
    paired::{self, REPLICATES},
};
use lanebench_model::{
    Author, CaseId, Failure, FailureKind, Outcome, Reference, Request, Runtime, RuntimeKind,
    Target, Time,
};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// A step runs rounds for about this long before the host can handle messages.
const STEP_TIME: Time = Time::millis(20.0);
/// Guarantees termination. No group needs this many replicates.
const MAX_PASSES: usize = 120;
const MAX_WARM_UPS: u32 = 8;
/// A benchmark's heap is padded by a random number of bytes, as data addresses affect its time.
const MAX_HEAP_PADDING: u32 = 8192;

enum Stage {
    NextGroup,
    Prepare,
    Check,
    Calibrate,
    WarmUp { count: u32 },
    SelectInput,
    SelectCopy { index: usize },
    Rounds(Replicate),
}

pub enum Step {
    Working,
    Event(Event),
    /// The pass is complete, and the next must run in a new process or in new instances.
    Checkpoint(SamplerCheckpoint),
}

/// The state that one pass leaves for the next.
#[derive(Default, Serialize, Deserialize)]
pub struct SamplerCheckpoint {
    pass: usize,
    clock_step: Time,
    /// The passes so far, without the time between them.
    elapsed: Time,
    /// For each group: whether the next pass includes it, and its samples.
    groups: Vec<(bool, GroupSamples)>,
}

impl SamplerCheckpoint {
    /// If modules are relinked, passes with the same number must have the same layout.
    pub fn layout(&self) -> usize {
        layouts::get_layout(self.pass)
    }
}

/// Makes one pass over a request's groups, one short step at a time.
pub struct Sampler {
    request: Rc<Request>,
    timer: BatchTimer,
    groups: Vec<GroupRun>,
    is_included: Vec<bool>,
    start_time: Time,
    pass: usize,
    group_index: usize,
    stage: Stage,
}

impl Sampler {
    /// One of `modules` must be built in, to supply the reference loops.
    pub fn new(
        host: &dyn Host,
        modules: Vec<Module>,
        request: &Request,
        checkpoint: Option<SamplerCheckpoint>,
    ) -> Result<Self, ClockStalled> {
        let (now, request) = (host.now(), Rc::new(request.clone()));
        let SamplerCheckpoint { pass, clock_step, elapsed, groups } = match checkpoint {
            Some(checkpoint) => checkpoint,
            None => {
                SamplerCheckpoint { clock_step: clock::measure_step(host)?, ..Default::default() }
            }
        };
        let (mut is_included, samples): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
        is_included.resize(request.groups.len(), true);
        let mut samples = samples.into_iter();
        let create_group = |name| GroupRun::new(name, &request, &modules, samples.next());
        Ok(Self {
            groups: request.groups.iter().map(create_group).collect(),
            is_included,
            timer: BatchTimer {
                modules,
                config: SamplingConfig::new(clock_step, &request, host.has_tiers()),
                random: fastrand::Rng::with_seed(host.now().as_nanos().to_bits() ^ pass as u64),
                announces_all: request.announce,
                last_heartbeat: now,
            },
            request,
            start_time: now - elapsed,
            pass,
            group_index: 0,
            stage: Stage::NextGroup,
        })
    }

    /// The fields of the runtime that follow from the modules, for the host to complete.
    pub fn runtime(&self, name: String, kind: RuntimeKind) -> Runtime {
        let modules = &self.timer.modules;
        let groups = self.request.groups.iter();
        let experiments: Vec<_> = groups.flat_map(|name| find_experiments(name, modules)).collect();
        let all: Vec<_> = modules.iter().map(Module::description).collect();
        // Beside user code, the built-in module only supplies the reference loops.
        let is_used = |index: &usize| experiments.iter().any(|(module, ..)| module == index);
        let used: Vec<_> = (0..all.len()).filter(is_used).map(|index| all[index]).collect();
        let runnable = if kind == RuntimeKind::Native { &used } else { &all };
        let can_run =
            |target: &Target| runnable.iter().any(|module| module.targets.contains(target));
        let has_user_code = all.iter().any(|module| module.author == Author::User);
        let mut compilers: Vec<_> = used.iter().map(|module| module.compiler.as_str()).collect();
        compilers.dedup();
        Runtime {
            name,
            kind,
            author: if has_user_code { Author::User } else { Author::BuiltIn },
            uncompared: experiments.iter().any(|(.., info)| info.reference == Reference::None),
            compiler: compilers.join(", "),
            targets: Target::ALL.into_iter().filter(can_run).collect(),
            clock_step: Some(Time::nanos(self.timer.config.clock_step.as_nanos().round())),
            debug: cfg!(debug_assertions) || used.iter().any(|module| module.debug),
            ..Runtime::default()
        }
    }

    pub fn precision(&self) -> f64 {
        self.timer.config.precision
    }

    pub fn into_modules(self) -> Vec<Module> {
        self.timer.modules
    }

    /// Discards the rounds of the replicate in progress, as when a tab was hidden. They are run again.
    pub fn restart_replicate(&mut self) {
        if let Stage::Rounds(replicate) = &mut self.stage {
            *replicate = Replicate::default();
        }
    }

    /// Call it until it returns a checkpoint, or an event for which [`Event::is_last`] holds.
    pub fn step(&mut self, host: &dyn Host) -> Step {
        let Some(group) = self.groups.get(self.group_index) else { return self.finish_pass(host) };
        if !(matches!(self.stage, Stage::Prepare) && group.cases.is_scoped) {
            return self.advance_or_fail(host).map_or(Step::Working, Step::Event);
        }
        let mut cases = group.samples.record.list_checked_cases();
        if let Err(trap) = host.reserve_instances(cases.len()) {
            return Step::Event(Event::Failed(trap.to_string()));
        }
        self.timer.random.shuffle(&mut cases);
        Step::Event(self.run_within_scopes(host, &cases))
    }

    /// Enters the scope of each of `cases` in turn, and runs the whole replicate in the innermost.
    fn run_within_scopes(&mut self, host: &dyn Host, cases: &[usize]) -> Event {
        let Some((&case, remaining)) = cases.split_first() else {
            loop {
                if let Some(event) = self.advance_or_fail(host) {
                    return event;
                }
            }
        };
        let group = &self.groups[self.group_index];
        let (location, is_first) = (group.cases.locations[case], group.is_first_replicate());
        let id = CaseId::new(&group.cases.name, &group.samples.record.cases[case]);
        let Some(scope) = self.timer.modules[location.module].get_scope() else {
            return self.run_within_scopes(host, remaining);
        };
        let (padding, mut event) = (self.timer.random.u32(..MAX_HEAP_PADDING), None);
        host.signal(Event::CaseStarted(id.clone()));
        let result = scope.within((location.experiment, location.case), padding, &mut || {
            host.signal(Event::Heartbeat);
            event = Some(self.run_within_scopes(host, remaining));
        });
        match (event, result) {
            (Some(event), _) => event,
            (None, Err(failure)) if !is_first => {
                host.signal(Event::CaseStarted(id));
                Event::Crashed(Failure { cause: FailureKind::Crash, ..failure })
            }
            (None, result) => {
                let record = &mut self.groups[self.group_index].samples.record.cases[case];
                record.outcome = result.map_or_else(Outcome::Failed, |()| Outcome::Checked);
                self.run_within_scopes(host, remaining)
            }
        }
    }

    fn advance_or_fail(&mut self, host: &dyn Host) -> Option<Event> {
        match self.advance_stage(host) {
            Ok(event) => event,
            Err(Fault::Clock(error)) => Some(Event::Failed(error.to_string())),
            Err(Fault::Case(failure)) => Some(Event::Crashed(failure)),
            Err(Fault::Module(error)) => {
                self.groups[self.group_index].fail_cases(&error.into());
                Some(self.finish_group())
            }
        }
    }

    fn finish_pass(&mut self, host: &dyn Host) -> Step {
        if let Err(error) = self.timer.modules.iter_mut().try_for_each(Module::release) {
            return Step::Event(Event::Failed(error.to_string()));
        }
        let (elapsed, clock_step) = (host.now() - self.start_time, self.timer.config.clock_step);
        let Some((pass, is_included)) = self.plan_next_pass() else {
            return Step::Event(Event::Finished { took: elapsed });
        };
        let samples = self.groups.drain(..).map(|group| group.samples);
        let groups = is_included.into_iter().zip(samples).collect();
        Step::Checkpoint(SamplerCheckpoint { pass, clock_step, elapsed, groups })
    }

    /// The next pass that any group needs, and whether each group needs it.
    fn plan_next_pass(&self) -> Option<(usize, Vec<bool>)> {
        let (next, request) = (self.pass + 1, &*self.request);
        if request.check_only || next >= MAX_PASSES {
            return None;
        }
        let all_samples = || self.groups.iter().map(|group| &group.samples);
        let contention_limit =
            paired::compute_contention_limit(all_samples().flat_map(GroupSamples::iter_blocks));
        let is_repeat = |pass| request.relinked && layouts::is_repeat(pass);
        let plan_pass = |pass| {
            let needs_pass = |samples: &GroupSamples| match is_repeat(pass) {
                true => samples.needs_repeat(contention_limit),
                false => samples.needs_replicate(self.timer.config, request, contention_limit),
            };
            let is_included: Vec<_> = all_samples().map(needs_pass).collect();
            is_included.contains(&true).then_some((pass, is_included))
        };
        match plan_pass(next) {
            None if is_repeat(next) => plan_pass(2 * REPLICATES),
            plan => plan,
        }
    }

    fn finish_group(&mut self) -> Event {
        self.stage = Stage::NextGroup;
        self.group_index += 1;
        Event::Group(self.groups[self.group_index - 1].finish_pass())
    }

    fn advance_stage(&mut self, host: &dyn Host) -> Result<Option<Event>, Fault> {
        let (timer, request) = (&mut self.timer, &*self.request);
        let (group, mut event) = (&mut self.groups[self.group_index], None);
        self.stage = match &mut self.stage {
            Stage::NextGroup if !self.is_included[self.group_index] => {
                self.group_index += 1;
                Stage::NextGroup
            }
            Stage::NextGroup => {
                let passes =
                    self.pass as f64 + self.group_index as f64 / request.groups.len() as f64;
                // The number of passes after the planned ones is unknown, so they share the last tenth.
                let planned = if request.check_only { 1.0 } else { REPLICATES as f64 };
                let fraction =
                    0.9 * (passes / planned).min(1.0) + 0.1 * (1.0 - planned / passes.max(planned));
                event = Some(Event::Progress { group: group.cases.name.clone(), fraction });
                Stage::Prepare
            }
            Stage::Prepare => {
                group.prepare(host, timer)?;
                Stage::Check
            }
            Stage::Check => match group.check_cases(host, timer)? && !request.check_only {
                true => Stage::Calibrate,
                false => {
                    return group.summarise_code(host, timer).map(|()| Some(self.finish_group()));
                }
            },
            Stage::Calibrate => {
                group.calibrate(host, timer)?;
                match (group.is_first_replicate(), host.has_tiers()) {
                    (true, true) => Stage::WarmUp { count: 1 },
                    (true, false) => Stage::SelectInput,
                    (false, _) => Stage::Rounds(Replicate::default()),
                }
            }
            // The first warm-up only triggers compilation, so there is always a second.
            &mut Stage::WarmUp { count } => match group.warm_up(host, timer)? || count == 1 {
                true if count < MAX_WARM_UPS => Stage::WarmUp { count: count + 1 },
                _ => Stage::SelectInput,
            },
            Stage::SelectInput => {
                group.select_input(host, timer)?;
                Stage::SelectCopy { index: 0 }
            }
            &mut Stage::SelectCopy { index } if index < group.samples.timed_cases.len() => {
                group.select_copy(host, timer, index)?;
                Stage::SelectCopy { index: index + 1 }
            }
            Stage::SelectCopy { .. } => Stage::Rounds(Replicate::default()),
            Stage::Rounds(replicate) => {
                let deadline = replicate.elapsed + STEP_TIME;
                while replicate.elapsed < deadline {
                    if group.run_round(host, timer, replicate)? {
                        let number = if request.relinked {
                            layouts::get_layout(self.pass)
                        } else {
                            self.pass
                        };
                        group.finish_replicate(host, timer, replicate, number as u8)?;
                        return Ok(Some(self.finish_group()));
                    }
                }
                return Ok(None);
            }
        };
        Ok(event)
    }
}
