//! The sampler on real guests, whose functions advance a fake clock.

use lanebench_guest::{
    Buffers, Function, Guest, Instance, OutOfMemory, Routine, Workload,
    functions::{ByValues, Call, Case, Functions, JsonObject},
};
use lanebench_measure::{Event, Host, Location, Module, Sampler, Step, module::Native};
use lanebench_model::{
    Author, Build, CaseId, CaseInfo, CodeSummary, DataSource, Description, Element, ExperimentInfo,
    Failure, FailureKind, Group, GroupName, InputDistribution, Outcome, Reference, Request, Role,
    Runtime, Size, SizeRange, Target, Time, ValidationRun,
};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};

thread_local! {
    static NANOS: Cell<f64> = const { Cell::new(0.0) };
    static INSTANCES: RefCell<[Option<Instance>; 2]> = const { RefCell::new([None, None]) };
}

fn advance_clock(nanos: f64) {
    NANOS.set(NANOS.get() + nanos);
}

struct FakeHost;

impl Host for FakeHost {
    fn now(&self) -> Time {
        advance_clock(25.0);
        Time::nanos(NANOS.get())
    }

    fn has_tiers(&self) -> bool {
        false
    }

    fn code(&self, _: &GroupName, _: Location) -> Option<CodeSummary> {
        None
    }

    fn signal(&self, _: Event) {}
}

extern "C" fn dispatch<const INDEX: usize>(
    function: Function,
    a: usize,
    b: usize,
    c: usize,
) -> usize {
    // A guest's empty loop does not advance the fake clock, so calibrating it would run 2³² calls.
    if function == Function::Run && Routine::from_number(a as i32) == Routine::Empty {
        advance_clock(b as f64);
        return 0;
    }
    INSTANCES.with_borrow(|all| all[INDEX].as_ref().unwrap().dispatch(function, [a, b, c]))
}

fn load_module<const INDEX: usize>(guest: impl Guest + 'static) -> Module {
    INSTANCES.with_borrow_mut(|all| all[INDEX] = Some(Instance::new(Box::new(guest))));
    // SAFETY: `dispatch` forwards to an `Instance` that outlives the run, as `export_module!` does.
    Module::new(unsafe { Native::new(dispatch::<INDEX>) }).unwrap()
}

fn describe_case(variant: &str) -> CaseInfo {
    let (role, build) = (Role::Variant, Build::Only);
    CaseInfo { variant: variant.into(), target: Target::X64, role, build, class: None }
}

fn describe_module(author: Author, experiments: Vec<ExperimentInfo>) -> Description {
    let (compiler, targets) = (String::new(), vec![Target::X64]);
    Description { author, compiler, debug: false, targets, experiments }
}

fn describe_experiment(reference: Reference) -> ExperimentInfo {
    let sizes = SizeRange::Count { min: 1, max: 1 << 20 };
    ExperimentInfo { reference, ..ExperimentInfo::new("sum", sizes, Element::F32) }
}

/// Each case has a name and a constant untagged output. The oracle's output is 1.
#[derive(Clone)]
struct ConstantGuest {
    author: Author,
    reference: Reference,
    cases: Vec<(&'static str, f32)>,
    output: [u8; 4],
}

impl ConstantGuest {
    fn new(author: Author, reference: Reference, cases: &[(&'static str, f32)]) -> Self {
        Self { author, reference, cases: cases.into(), output: [0; 4] }
    }
}

impl Guest for ConstantGuest {
    fn describe(&self) -> String {
        let cases = self.cases.iter().map(|(variant, _)| describe_case(variant)).collect();
        let experiment = ExperimentInfo { cases, ..describe_experiment(self.reference) };
        describe_module(self.author, vec![experiment]).to_json()
    }

    fn prepare(
        &self,
        _: usize,
        _: (u32, u32),
        _: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory> {
        Ok(Box::new(self.clone()))
    }

    fn code(&self, _: usize, _: usize) -> Vec<usize> {
        Vec::new()
    }

    fn run_reference_loop(&self, _: Routine, calls: u32) {
        advance_clock(8.0 * f64::from(calls));
    }
}

impl Workload for ConstantGuest {
    fn run(&mut self, routine: Routine, calls: u32, _: &mut Buffers) {
        let value =
            if let Routine::Case(case) = routine { self.cases[case as usize].1 } else { 1.0 };
        self.output = value.to_le_bytes();
        advance_clock(500.0 * f64::from(calls));
    }

    fn reset(&mut self, _: usize, _: &mut Buffers) -> usize {
        0
    }

    fn output<'a>(&'a mut self, _: &'a mut Buffers) -> &'a [u8] {
        &self.output
    }
}

fn leak_json_object(object: Value, omitted_field: &str) -> JsonObject {
    let fields = object.as_object().unwrap().iter().filter(|(name, _)| *name != omitted_field);
    let fields = fields.map(|(name, value)| (&*name.clone().leak(), &*value.to_string().leak()));
    JsonObject(Vec::from_iter(fields).leak())
}

/// The guest that `lanebench try` generates for functions of one `&[u8]`.
macro_rules! create_guest {
    ($($function:ident),*) => {{
        let cases: Vec<Case> = vec![$({
            let function: fn(&'static [u8]) -> _ = $function;
            let call = Call::generated(function, |function, (bytes, ())| function(bytes));
            let info = leak_json_object(json!(describe_case(stringify!($function))), "class");
            let observer = (&&&&&call.result()).observer();
            call.case(info, 0, observer, function)
        }),*];
        let experiment = ExperimentInfo {
            data: Some(DataSource::Generated(None)),
            ..describe_experiment(Reference::FirstCase)
        };
        let module = leak_json_object(json!(describe_module(Author::User, Vec::new())), "experiments");
        Functions::new(module, leak_json_object(json!(experiment), "cases"), cases, &[])
    }};
}

fn create_request() -> Request {
    let group = GroupName { experiment: "sum".into(), size: Size::Count(8192) };
    Request { groups: vec![group], ..Request::default() }
}

/// Runs `guest` beside a built-in module that has an experiment of the same name.
fn run_guest(guest: impl Guest + 'static, request: &Request) -> Runtime {
    let built_in = ConstantGuest::new(Author::BuiltIn, Reference::Oracle, &[("scalar", 1.0)]);
    let modules = vec![load_module::<0>(built_in), load_module::<1>(guest)];
    let mut sampler = Sampler::new(&FakeHost, modules, request, None).unwrap();
    let mut runtime = Runtime::default();
    loop {
        match sampler.step(&FakeHost) {
            Step::Event(Event::Finished { .. }) => return runtime,
            Step::Event(event) if event.is_last() => panic!("{event:?}"),
            Step::Event(event) => event.apply_to(&mut runtime),
            Step::Checkpoint(checkpoint) => {
                let modules = sampler.into_modules();
                sampler = Sampler::new(&FakeHost, modules, request, Some(checkpoint)).unwrap();
            }
            Step::Working => {}
        }
    }
}

/// Each case's variant, and `timed` or its failure.
fn list_outcomes(runtime: &Runtime) -> Vec<String> {
    let describe = |outcome: &Outcome| match outcome {
        Outcome::Timed(_) => "timed".to_owned(),
        Outcome::Wrong { difference, .. } => difference.clone(),
        Outcome::Failed(failure) => failure.reason.clone(),
        other => format!("{other:?}"),
    };
    let cases = runtime.groups[0].cases.iter();
    cases.map(|case| format!("{}: {}", case.variant, describe(&case.outcome))).collect()
}

/// The timed distribution, `exits_early`, and whether the first case is flat.
fn get_input_choice(runtime: &Runtime) -> (InputDistribution, bool, bool) {
    let Group { data: Some(input), cases, .. } = &runtime.groups[0] else { panic!("{runtime:?}") };
    (input.timed_on, input.exits_early, cases[0].behaviour.is_flat)
}

/// At the requested size, the fixed cost is seven times the linear one.
fn with_fixed_cost(bytes: &[u8]) -> bool {
    advance_clock(300.0 + 0.005 * bytes.len() as f64);
    bytes[..64].is_ascii()
}

fn with_early_exit(bytes: &[u8]) -> bool {
    let is_ascii = bytes[..64].is_ascii();
    advance_clock(if is_ascii { 0.3 * bytes.len() as f64 } else { 300.0 });
    is_ascii
}

#[test]
fn a_fixed_cost_is_not_taken_for_an_early_exit() {
    let runtime = run_guest(create_guest!(with_fixed_cost), &create_request());
    assert_eq!(get_input_choice(&runtime), (InputDistribution::Random, false, false));
}

#[test]
fn a_function_whose_time_is_constant_on_every_distribution_is_flat() {
    fn constant(bytes: &[u8]) -> u8 {
        advance_clock(300.0);
        bytes[0]
    }
    let runtime = run_guest(create_guest!(constant), &create_request());
    assert_eq!(get_input_choice(&runtime), (InputDistribution::Random, false, true));
}

#[test]
fn a_second_runtime_adopts_the_input_that_avoids_an_early_exit_in_the_first() {
    let mut request = create_request();
    let first = run_guest(create_guest!(with_early_exit), &request);
    assert_eq!(get_input_choice(&first), (InputDistribution::Text, true, false));
    request.adopt_inputs(&first);
    let second = run_guest(create_guest!(with_fixed_cost), &request);
    assert_eq!(get_input_choice(&second), get_input_choice(&first));
    // Both return `true` only on text.
    assert_eq!(second.groups[0].cases[0].digest, first.groups[0].cases[0].digest);
}

fn narrow(bytes: &[u8]) -> u8 {
    with_fixed_cost(bytes);
    bytes[0]
}

fn float(bytes: &[u8]) -> f64 {
    narrow(bytes).into()
}

fn signed(bytes: &[u8]) -> i64 {
    narrow(bytes).into()
}

#[test]
fn numeric_outputs_of_different_types_are_compared_by_value() {
    fn wrong_on_zero(bytes: &[u8]) -> u32 {
        narrow(bytes).max(u8::from(bytes[..64] == [0; 64])).into()
    }
    let create_guest = || create_guest!(narrow, signed, float, wrong_on_zero);
    let runtime = run_guest(create_guest(), &create_request());
    let wrong = "wrong_on_zero: 1, where 0 is right, on zeros data";
    assert_eq!(list_outcomes(&runtime), ["narrow: timed", "signed: timed", "float: timed", wrong]);
    assert!(runtime.groups[0].cases.iter().all(|case| !case.behaviour.is_uncompared));

    let unchecked = run_guest(create_guest(), &Request { unchecked: true, ..create_request() });
    assert_eq!(list_outcomes(&unchecked)[3], "wrong_on_zero: timed");
}

#[test]
fn only_the_first_function_may_crash_on_a_distribution() {
    let mut request = create_request();
    for (case, distribution) in
        [("narrow@x64", InputDistribution::Random), ("float@x64", InputDistribution::Zeros)]
    {
        let id = CaseId {
            group: request.groups[0].clone(),
            case: case.parse().unwrap(),
            build: Build::Only,
            validation_run: Some(ValidationRun::Data(distribution)),
        };
        request.crashed.push((id, Failure::new(FailureKind::Crash, "it crashed")));
    }
    let runtime = run_guest(create_guest!(narrow, signed, float), &request);
    let expected = ["narrow: timed", "signed: timed", "float: it crashed, on zeros data"];
    assert_eq!(list_outcomes(&runtime), expected);
    assert_eq!(get_input_choice(&runtime), (InputDistribution::Text, false, false));
}

const CONSTANTS: [(&str, f32); 3] = [("exact", 1.0), ("close", 1.000_001), ("far", 1.5)];

#[test]
fn a_user_experiment_is_not_merged_with_the_built_in_one_of_its_name() {
    let guest = ConstantGuest::new(Author::User, Reference::FirstCase, &CONSTANTS);
    let expected = ["exact: timed", "close: timed", "far: 1.5, where 1 is right"];
    assert_eq!(list_outcomes(&run_guest(guest, &create_request())), expected);
}

#[test]
fn a_user_experiment_that_uses_the_oracle_is_merged_and_must_equal_it_even_if_unchecked() {
    let guest = ConstantGuest::new(Author::User, Reference::Oracle, &CONSTANTS[..2]);
    let runtime = run_guest(guest, &Request { unchecked: true, ..create_request() });
    let expected = ["scalar: timed", "exact: timed", "close: 1.000001, where 1 is right"];
    assert_eq!(list_outcomes(&runtime), expected);
}
