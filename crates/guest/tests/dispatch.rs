//! Drives guests through the module interface as a host does, so that Miri sees every raw pointer.

use lanebench_guest::{
    Buffers, Extent, Function, Guest, Instance, Layout, OutOfMemory, Routine, Workload,
    data::{DataPlan, InputDistribution, tag},
    functions::*,
};
use std::ptr;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The same code as `lanebench try` generates for a function.
macro_rules! create_case {
    ($function:ident, $type:ty, |$arguments:pat_param| $($argument:ident),*) => {{
        let function: $type = $function;
        let call = Call::generated(function, |function, $arguments| function($($argument),*));
        let observer = (&&&&&call.result()).observer();
        call.case(JsonObject(&[("variant", "\"f\"")]), 1, observer, function)
    }};
}

fn get_span(instance: &Instance, function: Function) -> *mut [u8] {
    let address = instance.dispatch(function, [0; 3]);
    // SAFETY: `function` returns the address of a span, which is valid until the next call.
    let [start, length] = unsafe { *ptr::with_exposed_provenance::<[usize; 2]>(address) };
    ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(start), length)
}

fn read_span(instance: &Instance, function: Function) -> Vec<u8> {
    // SAFETY: the span is copied before the next call.
    unsafe { &*get_span(instance, function) }.to_vec()
}

fn create_instance(cases: Vec<Case>) -> Instance {
    let (module, experiment) = (JsonObject(&[("debug", "false")]), JsonObject(&[]));
    Instance::new(Box::new(Functions::new(module, experiment, cases, &[])))
}

/// Runs `case` with one and two versions of its input and at two offsets. Returns its output,
/// which must be the same each time.
fn run_case(case: Case) -> Vec<u8> {
    let (instance, mut outputs) = (create_instance(vec![case]), Vec::new());
    assert_eq!(instance.dispatch(Function::Prepare, [0, 3, 0]), 1);
    for versions in [1, 2] {
        let plan = DataPlan { versions, ..DataPlan::of(InputDistribution::Zeros) };
        instance.dispatch(Function::SetData, plan.to_numbers().map(|number| number as usize));
        for offsets in [[0, 0, 0], [61, 27, 0]] {
            instance.dispatch(Function::SetOffsets, offsets);
            let max_calls = instance.dispatch(Function::Reset, [0; 3]);
            assert!(max_calls == 0 || max_calls >= 3, "{max_calls}");
            instance.dispatch(Function::Run, [0, 3, 0]);
            outputs.push(read_span(&instance, Function::Output));
        }
    }
    instance.dispatch(Function::Release, [0; 3]);
    outputs.dedup();
    assert_eq!(outputs.len(), 1, "{outputs:?}");
    outputs.remove(0)
}

fn encode_run(tag: u8, payload: &[u8]) -> Vec<u8> {
    [&[tag, 1][..], &(payload.len() as u32).to_le_bytes(), payload].concat()
}

fn encode_bytes(bytes: &[u8]) -> Vec<u8> {
    let length = (bytes.len() as u32).to_le_bytes();
    [&[tag::LENGTH, 4, 1, 0, 0, 0][..], &length, &encode_run(tag::UNSIGNED, bytes)].concat()
}

#[test]
fn a_result_may_borrow_from_a_shared_argument() {
    fn skip_first(text: &str) -> &str {
        &text[1..]
    }
    let case = create_case!(skip_first, fn(_) -> _, |(text, ())| text);
    assert_eq!(run_case(case), encode_run(tag::TEXT, b"00"));
}

#[test]
fn a_result_may_borrow_from_a_mutable_argument_which_is_restored_for_each_call() {
    fn increment<'a>(source: &[u32], destination: &'a mut [u8]) -> &'a mut u8 {
        destination[1] += source.len() as u8;
        &mut destination[1]
    }
    let case =
        create_case!(increment, fn(_, _) -> _, |(source, (destination, ()))| source, destination);
    assert_eq!(
        run_case(case),
        [encode_run(tag::UNSIGNED, &[3]), encode_bytes(&[0, 3, 0])].concat()
    );
}

#[test]
fn arguments_that_are_passed_by_value_are_dropped_once() {
    fn append(mut bytes: Vec<u8>, array: [u8; 2]) -> Vec<u8> {
        bytes.extend(array);
        bytes
    }
    let case = create_case!(append, fn(_, _) -> _, |(bytes, (array, ()))| bytes, array);
    assert_eq!(run_case(case), encode_bytes(&[0; 5]));
}

#[test]
fn a_result_that_can_only_be_compared_is_compared_with_a_second_call() {
    #[derive(PartialEq)]
    struct Opaque<'a>(&'a [u8]);
    fn wrap(bytes: &[u8]) -> Opaque<'_> {
        Opaque(bytes)
    }
    let case = create_case!(wrap, fn(_) -> _, |(bytes, ())| bytes);
    assert_eq!(run_case(case), encode_run(tag::UNSIGNED, &[1]));
}

#[test]
fn the_description_has_each_case_with_its_class() {
    fn count(bytes: &[u8]) -> usize {
        bytes.len()
    }
    let instance = create_instance(vec![create_case!(count, fn(_) -> _, |(bytes, ())| bytes)]);
    assert_eq!(
        String::from_utf8(read_span(&instance, Function::Describe)).unwrap(),
        r#"{"debug":false,"experiments":[{"cases":[{"variant":"f","class":"[u8], -> number"}]}]}"#
    );
}

/// Copies its input buffer to its output buffer.
struct CopyGuest;

impl Guest for CopyGuest {
    fn describe(&self) -> String {
        String::new()
    }

    fn prepare(
        &self,
        _: usize,
        (size, _): (u32, u32),
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory> {
        let (output, scratch) = (Extent::of::<u8>(size as usize), Extent::default());
        *buffers = Buffers::new(Layout { inputs: [output, scratch], output, scratch })?;
        Ok(Box::new(Self))
    }

    fn code(&self, _: usize, _: usize) -> Vec<usize> {
        Vec::new()
    }
}

impl Workload for CopyGuest {
    fn run(&mut self, _: Routine, _: u32, buffers: &mut Buffers) {
        let [input, _, output, _] = buffers.split();
        output.copy_from_slice(input);
    }

    fn reset(&mut self, _: usize, buffers: &mut Buffers) -> usize {
        buffers.wipe();
        0
    }
}

#[test]
fn the_host_writes_the_input_through_its_span() {
    let instance = Instance::new(Box::new(CopyGuest));
    instance.dispatch(Function::Prepare, [0, 3, 0]);
    // SAFETY: the input is writable, and is not used after the next call.
    unsafe { &mut *get_span(&instance, Function::Input) }.copy_from_slice(&[1, 2, 3]);
    instance.dispatch(Function::SetOffsets, [61, 27, 0]);
    instance.dispatch(Function::Run, [0, 1, 0]);
    assert_eq!(read_span(&instance, Function::Output), [1, 2, 3]);
    instance.dispatch(Function::Release, [0; 3]);
    assert_eq!(
        [Function::Input, Function::Output].map(|span| get_span(&instance, span).len()),
        [0; 2]
    );
}
