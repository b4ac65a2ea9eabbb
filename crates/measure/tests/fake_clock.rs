//! The sampler on a simulated machine, whose true times are known.

use lanebench_guest::{Function, Offsets, Routine};
use lanebench_measure::{
    Event, Host, Module, Sampler, Step,
    module::{Exports, Memory, Trap},
    paired,
};
use lanebench_model::{
    Author, Build, CaseInfo, CodeSummary, Description, Element, ExperimentInfo, FailureKind, Group,
    GroupName, Outcome, Request, Role, Runtime, Settings, Size, SizeRange, Target, Time,
};
use std::{
    cell::{Cell, RefCell},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
};

const MILLISECOND: f64 = 1e6;

/// The state that the time of a call may depend on.
struct CallState {
    routine: Routine,
    now: f64,
    offsets: Offsets,
    copy: usize,
    process: u64,
    layout: usize,
    /// The total time of this routine so far.
    total_time: f64,
}

struct Machine {
    now: Cell<f64>,
    /// The process and the layout of this pass.
    process_and_layout: Cell<(u64, usize)>,
    tick: f64,
    stops_at: f64,
    has_tiers: bool,
    copies: usize,
    /// The factor on the time of a call.
    slowdown: Box<dyn Fn(&CallState) -> f64>,
    /// The probability that a batch is interrupted for 3 ms.
    spike_probability: f64,
    random: RefCell<fastrand::Rng>,
}

impl Machine {
    fn with_seed(seed: u64) -> Self {
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        Self {
            now: Cell::new(seed as f64 * 1234.5),
            process_and_layout: Cell::default(),
            tick: 1.0,
            stops_at: f64::MAX,
            has_tiers: false,
            copies: 1,
            slowdown: Box::new(|_| 1.0),
            spike_probability: 0.0,
            random,
        }
    }

    fn with_slowdown(self, slowdown: impl Fn(&CallState) -> f64 + 'static) -> Self {
        Self { slowdown: Box::new(slowdown), ..self }
    }
}

impl Host for Machine {
    fn now(&self) -> Time {
        self.now.set(self.now.get() + (self.tick / 1000.0).max(25.0));
        Time::nanos((self.now.get().min(self.stops_at) / self.tick).floor() * self.tick)
    }

    fn has_tiers(&self) -> bool {
        self.has_tiers
    }

    fn code(&self, _: &GroupName, _: lanebench_measure::Location) -> Option<CodeSummary> {
        None
    }

    fn signal(&self, _: Event) {}
}

/// Cases that take 500 ns times a factor each. A factor of 0 gives a wrong output.
struct FakeModule {
    machine: Rc<Machine>,
    description: Description,
    factors: Vec<f64>,
    total_time: Vec<f64>,
    offsets: Offsets,
    span: Vec<u8>,
    output: u8,
}

/// Its memory is the one span that was last requested.
impl Memory for FakeModule {
    fn span(&self, _: usize) -> Result<[usize; 2], Trap> {
        Ok([0, self.span.len()])
    }

    fn read(&self, _: usize, into: &mut [u8]) -> Result<(), Trap> {
        into.copy_from_slice(&self.span);
        Ok(())
    }

    fn write(&mut self, _: usize, _: &[u8]) -> Result<(), Trap> {
        Err(Trap::out_of_bounds())
    }
}

impl Exports for FakeModule {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap> {
        match (function, arguments) {
            (Function::Version, _) => return Ok(lanebench_guest::VERSION as usize),
            (Function::Describe, _) => self.span = serde_json::to_vec(&self.description).unwrap(),
            (Function::Output, _) => self.span = vec![self.output],
            (Function::Prepare, &[_, size, _]) if size >= 100 => return Ok(0),
            (Function::Reset, _) => self.output = 0,
            (Function::SetOffsets, &[input, output]) => {
                self.offsets = Offsets { input: input as u8, output: output as u8 };
            }
            _ => {}
        }
        Ok(1)
    }

    fn run(&mut self, copy: usize, routine: i32, calls: u32) -> Result<Option<Time>, Trap> {
        let routine = Routine::from_number(routine);
        let (call, index) = match routine {
            Routine::Case(case) => (500.0 * self.factors[case as usize], case as usize + 1),
            Routine::Empty => (1.0, 0),
            _ => (8.0, 0),
        };
        self.output = u8::from(call > 0.0);
        let machine = &self.machine;
        let state = CallState {
            routine,
            now: machine.now.get(),
            offsets: self.offsets,
            copy,
            process: machine.process_and_layout.get().0,
            layout: machine.process_and_layout.get().1,
            total_time: self.total_time[index],
        };
        let mut random = machine.random.borrow_mut();
        let time =
            call * f64::from(calls) * (machine.slowdown)(&state) * (1.0 + 0.004 * random.f64());
        self.total_time[index] += time;
        machine.now.set(
            state.now
                + time
                + if random.f64() < machine.spike_probability { 3.0 * MILLISECOND } else { 0.0 },
        );
        Ok(None)
    }

    fn copies(&self) -> usize {
        self.machine.copies
    }
}

fn create_request(size: u64, settings: Settings) -> Request {
    Request {
        groups: vec![GroupName { experiment: "fake".into(), size: Size::Count(size) }],
        settings,
        ..Request::default()
    }
}

/// `on_step` is called after each step, where a host would handle messages.
fn run_request(
    machine: Machine,
    factors: &[f64],
    request: &Request,
    mut on_step: impl FnMut(&mut Sampler, f64),
) -> Result<(Runtime, f64), String> {
    let machine = Rc::new(machine);
    let mut info =
        ExperimentInfo::new("fake", SizeRange::Count { min: 1, max: 1000 }, Element::Integer);
    info.variants = (0..factors.len()).map(|case| case.to_string()).collect();
    info.cases = info
        .variants
        .iter()
        .map(|name| CaseInfo {
            class: None,
            variant: name.clone(),
            target: Target::X64,
            role: Role::Variant,
            build: Build::Only,
        })
        .collect();
    let description = Description {
        author: Author::BuiltIn,
        compiler: String::new(),
        debug: false,
        targets: vec![Target::X64],
        experiments: vec![info],
    };
    let total_time = vec![0.0; factors.len() + 1];
    let fake = FakeModule {
        machine: Rc::clone(&machine),
        description,
        factors: factors.to_vec(),
        total_time,
        offsets: Offsets::default(),
        span: Vec::new(),
        output: 0,
    };
    let mut sampler = Sampler::new(&*machine, vec![Module::new(fake).unwrap()], request, None)
        .map_err(|error| error.to_string())?;
    let mut runtime = Runtime::default();
    loop {
        match sampler.step(&*machine) {
            Step::Event(Event::Finished { took }) => {
                return Ok((runtime, took / Time::seconds(1.0)));
            }
            Step::Event(Event::Failed(reason)) => return Err(reason),
            Step::Event(event) => event.apply_to(&mut runtime),
            Step::Checkpoint(checkpoint) => {
                machine
                    .process_and_layout
                    .set((machine.process_and_layout.get().0 + 1, checkpoint.layout()));
                sampler =
                    Sampler::new(&*machine, sampler.into_modules(), request, Some(checkpoint))
                        .unwrap();
            }
            Step::Working => {}
        }
        on_step(&mut sampler, machine.now.get());
    }
}

fn run_default(machine: Machine, factors: &[f64]) -> Runtime {
    run_request(machine, factors, &create_request(1, Settings::default()), |_, _| ()).unwrap().0
}

fn compute_ratio(runtime: &Runtime) -> paired::Ratio {
    let Group { cases, blocks, .. } = &runtime.groups[0];
    paired::ratio(
        &cases[1].samples().unwrap().blocks,
        &cases[0].samples().unwrap().blocks,
        blocks,
        paired::compute_contention_limit(blocks),
        paired::ALPHA,
    )
}

/// Over 40 seeds, equal cases are never reported as different, and `true_ratio` is nearly always
/// detected and within the interval.
fn assert_verdicts(true_ratio: f64, machine: impl Fn(u64) -> Machine) {
    let compute_intervals = |factor: f64| {
        (0..40)
            .map(|seed| {
                compute_ratio(&run_default(machine(seed), &[1.0, factor]))
                    .confidence_interval
                    .unwrap()
            })
            .collect::<Vec<_>>()
    };
    let (equal, different) = (compute_intervals(1.0), compute_intervals(true_ratio));
    assert!(equal.iter().all(|&(low, high)| low <= 1.005 && high >= 0.995), "{equal:?}");
    let is_detected = |&(low, high): &(f64, f64)| {
        low > 1.005 && (low - 0.001..high + 0.001).contains(&true_ratio)
    };
    let misses: Vec<_> = different.into_iter().filter(|interval| !is_detected(interval)).collect();
    assert!(misses.len() <= 2, "{misses:?}");
}

#[test]
fn drift_of_80_percent_affects_both_cases_equally() {
    assert_verdicts(1.01, |seed| {
        Machine::with_seed(seed)
            .with_slowdown(|state| 1.4 + 0.4 * (state.now / (3.0 * MILLISECOND)).sin())
    });
}

#[test]
fn steps_in_speed_affect_both_cases_equally() {
    assert_verdicts(1.01, |seed| {
        Machine::with_seed(seed).with_slowdown(|state| {
            if state.now % (7.0 * MILLISECOND) < 3.0 * MILLISECOND { 1.8 } else { 1.0 }
        })
    });
}

#[test]
fn spikes_are_excluded() {
    assert_verdicts(1.01, |seed| Machine { spike_probability: 0.003, ..Machine::with_seed(seed) });
}

#[test]
fn interrupts_in_a_quarter_of_a_browsers_batches_do_not_hide_a_difference() {
    assert_verdicts(1.02, |seed| {
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        Machine { tick: 5e3, ..Machine::with_seed(seed) }
            .with_slowdown(move |_| if random.borrow_mut().u8(..4) == 0 { 1.05 } else { 1.0 })
    });
}

#[test]
fn coarse_ticks_neither_bias_a_ratio_nor_make_it_look_exact() {
    for (tick, true_ratio) in [(5e3, 1.02), (2e4, 1.02), (1e5, 1.05), (1e6, 1.05)] {
        assert_verdicts(true_ratio, |seed| Machine { tick, ..Machine::with_seed(seed) });
    }
    // Calls too long to vary in number, which would all read as 9 ticks.
    let (low, high) = compute_ratio(&run_default(
        Machine { tick: 1e6, ..Machine::with_seed(1) },
        &[36_000.0, 36_400.0],
    ))
    .confidence_interval
    .unwrap();
    assert!(low < 1.011 && high > 1.011 && high - low > 0.01, "{low} {high}");
}

#[test]
fn a_stalled_clock_is_an_error_and_not_a_hang() {
    for stops_at in [0.0, 2.0 * MILLISECOND] {
        let outcome = run_request(
            Machine { stops_at, ..Machine::with_seed(0) },
            &[1.0, 1.0],
            &create_request(1, Settings::default()),
            |_, _| (),
        );
        assert!(outcome.unwrap_err().contains("does not advance"));
    }
}

#[test]
fn a_ratio_that_depends_on_contention_is_the_uncontended_one_and_is_flagged() {
    let machine = Machine::with_seed(0).with_slowdown(|state| match state.routine {
        Routine::Case(1) | Routine::Throughput
            if state.now % (10.0 * MILLISECOND) < 4.0 * MILLISECOND =>
        {
            1.6
        }
        _ => 1.0,
    });
    let actual = compute_ratio(&run_default(machine, &[1.0, 2.0]));
    assert!(
        (actual.value - 2.0).abs() < 0.01 && (actual.when_contended.unwrap() - 3.2).abs() < 0.1,
        "{actual:?}"
    );
    assert_eq!(
        compute_ratio(&run_default(Machine::with_seed(0), &[1.0, 2.0])).when_contended,
        None
    );
}

#[test]
fn offsets_are_weighted_equally_unless_one_is_requested() {
    let machine = || {
        Machine::with_seed(0).with_slowdown(|state| {
            if state.routine == Routine::Case(1) && state.offsets.input % 32 != 0 {
                2.0
            } else {
                1.0
            }
        })
    };
    let cycled = run_default(machine(), &[1.0, 1.0]);
    assert!((compute_ratio(&cycled).value - 1.75).abs() < 0.01);
    assert!((cycled.groups[0].cases[1].samples().unwrap().offsets[0] - 1.0 / 1.75).abs() < 0.01);
    let (fixed, _) = run_request(
        machine(),
        &[1.0, 1.0],
        &create_request(1, Settings { align: Some(32), ..Settings::default() }),
        |_, _| (),
    )
    .unwrap();
    assert!((compute_ratio(&fixed).value - 1.0).abs() < 0.01);
}

#[test]
fn noise_is_not_taken_for_an_effect_of_the_offset() {
    for seed in 0..20 {
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        let machine = Machine { tick: 5e3, ..Machine::with_seed(seed) }
            .with_slowdown(move |_| if random.borrow_mut().u8(..3) == 0 { 1.6 } else { 1.0 });
        for case in &run_default(machine, &[1.0; 8]).groups[0].cases {
            let offsets = &case.samples().unwrap().offsets;
            assert!(offsets.iter().all(|factor| (factor - 1.0).abs() < 0.1), "{offsets:?}");
        }
    }
}

#[test]
fn code_that_is_optimised_late_is_not_timed_before_then() {
    for cold_ms in [3.0, 20.0] {
        let machine = Machine { has_tiers: true, tick: 5e3, ..Machine::with_seed(0) };
        let machine = machine.with_slowdown(move |state| {
            if state.routine == Routine::Case(1) && state.total_time < cold_ms * MILLISECOND {
                3.0
            } else {
                1.0
            }
        });
        let (low, high) =
            compute_ratio(&run_default(machine, &[1.0, 1.0])).confidence_interval.unwrap();
        assert!(low > 0.97 && high < 1.03, "{cold_ms}: {low} {high}");
    }
}

#[test]
fn each_case_runs_as_its_fastest_copy() {
    for (tick, true_ratio) in [(2e4, 1.02), (1e6, 1.05)] {
        assert_verdicts(true_ratio, |seed| {
            let machine = Machine { has_tiers: true, copies: 8, tick, ..Machine::with_seed(seed) };
            machine.with_slowdown(move |state| match state.routine {
                Routine::Case(case) if state.copy as u64 != (seed + u64::from(case)) % 8 => 1.1,
                _ => 1.0,
            })
        });
    }
}

#[test]
fn rounds_of_a_restarted_replicate_are_discarded_and_run_again() {
    let is_hidden = |now: f64| now < 60.0 * MILLISECOND;
    let slowest = |restarts: bool| {
        let machine = Machine { tick: 2e4, ..Machine::with_seed(0) }
            .with_slowdown(move |state| if is_hidden(state.now) { 4.0 } else { 1.0 });
        let mut was_hidden = true;
        let on_step = |sampler: &mut Sampler, now| {
            if restarts && std::mem::replace(&mut was_hidden, is_hidden(now)) {
                sampler.restart_replicate();
            }
        };
        let (runtime, _) =
            run_request(machine, &[1.0; 8], &create_request(1, Settings::default()), on_step)
                .unwrap();
        let blocks = &runtime.groups[0].cases[0].samples().unwrap().blocks;
        (blocks.len(), blocks.iter().any(|&time| time > Time::micros(1.0)))
    };
    let ((block_count, any_slow), (baseline_count, had_slow)) = (slowest(true), slowest(false));
    assert!(had_slow && !any_slow && block_count >= baseline_count);
}

#[test]
fn a_sleep_in_the_middle_costs_no_blocks() {
    let slept = Cell::new(false);
    let machine = Machine::with_seed(0).with_slowdown(move |state| {
        if state.now > 0.2 * MILLISECOND && !slept.replace(true) { 1e8 } else { 1.0 }
    });
    assert_eq!(run_default(machine, &[1.0, 1.0]).groups[0].blocks.len(), 64);
}

#[test]
fn a_pause_of_seconds_is_dropped_from_slow_cases_too() {
    let paused = Cell::new(false);
    let machine = Machine::with_seed(0).with_slowdown(move |state| {
        let is_due = state.routine == Routine::Case(0) && state.now > 6000.0 * MILLISECOND;
        if is_due && !paused.replace(true) { 20.0 } else { 1.0 }
    });
    let runtime = run_default(machine, &[5e5, 5e5]);
    let blocks = &runtime.groups[0].cases[0].samples().unwrap().blocks;
    assert!(blocks.iter().all(|&time| time < Time::millis(300.0)), "{blocks:?}");
}

#[test]
fn precision_and_the_time_limit_decide_when_rounds_stop() {
    let seconds = |precision, max_seconds| {
        run_request(
            Machine::with_seed(0),
            &[1.0, 1.0],
            &create_request(1, Settings { precision, max_seconds, ..Settings::default() }),
            |_, _| (),
        )
        .unwrap()
        .1
    };
    assert!(seconds(None, None) < 0.025);
    let (precise, default) = (seconds(Some(0.0001), None), seconds(None, None));
    assert!(precise > 1.5 * default, "{precise} against {default}");
    assert!(seconds(Some(0.0001), Some(0.04)) < 0.055);
}

#[test]
fn a_wrong_output_or_a_lack_of_memory_gives_no_time() {
    let cases = run_default(Machine::with_seed(0), &[1.0, 0.0, 2.0]).groups.remove(0).cases;
    assert!(matches!(
        [&cases[0].outcome, &cases[1].outcome, &cases[2].outcome],
        [Outcome::Timed(_), Outcome::Wrong { .. }, Outcome::Timed(_)]
    ));
    let (runtime, _) = run_request(
        Machine::with_seed(0),
        &[1.0],
        &create_request(500, Settings::default()),
        |_, _| (),
    )
    .unwrap();
    assert!(
        matches!(&runtime.groups[0].cases[0].outcome, Outcome::Failed(failure) if failure.cause == FailureKind::OutOfMemory)
    );
}

/// A deterministic value that is uniform from 0 to 1.
fn draw_noise(seed: u64, key: u64, routine: Routine) -> f64 {
    let mixed = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, key, routine.number()));
    fastrand::Rng::with_seed(mixed).f64()
}

#[test]
fn an_interval_covers_the_variation_between_processes() {
    let misses = (0..200).filter(|&seed| {
        let machine = Machine::with_seed(seed).with_slowdown(move |state| match state.routine {
            Routine::Case(_) => 1.0 + 0.1 * draw_noise(seed, state.process, state.routine),
            _ => 1.0,
        });
        let (low, high) =
            compute_ratio(&run_default(machine, &[1.0, 1.0])).confidence_interval.unwrap();
        assert!(high / low < 1.2);
        !(low..=high).contains(&1.0)
    });
    let misses = misses.count();
    assert!(misses <= 4, "{misses}");
}

#[test]
fn only_an_effect_that_recurs_with_a_layout_is_attributed_to_it() {
    let has_layout_effect = |seed, get_key: fn(&CallState) -> u64| {
        let machine = Machine::with_seed(seed).with_slowdown(move |state| match state.routine {
            Routine::Case(1) if draw_noise(seed, get_key(state), state.routine) < 0.4 => 1.3,
            _ => 1.0,
        });
        let request = Request { relinked: true, ..create_request(1, Settings::default()) };
        let cases = run_request(machine, &[1.0, 1.0], &request, |_, _| ())
            .unwrap()
            .0
            .groups
            .remove(0)
            .cases;
        assert_eq!(cases[0].samples().unwrap().by_layout, None);
        cases[1]
            .samples()
            .unwrap()
            .by_layout
            .is_some_and(|(fast, slow)| (slow / fast - 1.3).abs() < 0.01)
    };
    assert!(
        (0..50).filter(|&seed| has_layout_effect(seed, |state| state.layout as u64)).count() >= 47
    );
    assert!((0..50).filter(|&seed| has_layout_effect(seed, |state| state.process)).count() <= 1);
}
