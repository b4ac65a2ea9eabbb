//! Runs `main` as far as one benchmark, and there serves batches on the thread that reached it.
//! Nothing here is specific to criterion.

pub mod affinity;
pub mod profiler;
pub mod protocol;
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "pipe.rs")]
mod transport;

use protocol::{hash_name, Notice, Plan, PLAN_VARIABLE};
use std::{
    env,
    hint::black_box,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

/// The code that a benchmark passes to `iter`.
pub(crate) trait Routine {
    /// Returns the nanoseconds that it reports for itself, or [`protocol::NOT_REPORTED`].
    fn run(&mut self, call_count: u32) -> f64;
    /// See [`protocol::Request::Refill`].
    fn refill(&mut self, call_count: u32) -> u32;
    fn get_code_address(&self) -> usize;
}

struct State {
    /// `None` while listing.
    plan: Option<Plan>,
    function: &'static str,
    /// The benchmark that is running is the plan's.
    is_serving: bool,
    /// The plan's benchmark has returned, so `main` only has to clean up.
    is_finished: bool,
}

static STATE: Mutex<Option<State>> = Mutex::new(None);
/// The first since the last notice: a panic on a scoped thread is followed by a vaguer one.
static PANIC_MESSAGE: Mutex<Option<String>> = Mutex::new(None);

fn with_state<T>(action: impl FnOnce(&mut State) -> T) -> T {
    action(STATE.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(initialize))
}

fn initialize() -> State {
    let plan = env::var(PLAN_VARIABLE).ok().and_then(|text| Plan::parse(&text));
    let padding = plan.as_ref().map_or(0, |plan| plan.heap_padding as usize);
    mem::forget(black_box(Vec::<u8>::with_capacity(padding)));
    transport::connect();
    panic::set_hook(Box::new(|info| {
        let owned = info.payload().downcast_ref::<String>().map(String::as_str);
        let message = info.payload().downcast_ref().copied().or(owned).unwrap_or("");
        if cfg!(target_family = "wasm") {
            // wasm does not unwind, so `catch_panic` would never see it.
            transport::send(Notice::Panic, message, false);
        } else if let Ok(mut first) = PANIC_MESSAGE.lock() {
            first.get_or_insert_with(|| message.to_owned());
        }
    }));
    State { plan, function: "", is_serving: false, is_finished: false }
}

fn take_panic_message() -> String {
    PANIC_MESSAGE.lock().ok().and_then(|mut message| message.take()).unwrap_or_default()
}

/// Returns the host's reply, or `true` if the notice expects none.
fn notify_host(notice: Notice, text: &str) -> bool {
    take_panic_message();
    transport::send(notice, text, notice.expects_reply(with_state(|state| state.plan.is_some())))
}

/// A panic ends only `work`.
pub fn catch_panic(work: &mut dyn FnMut()) {
    with_state(|_| ());
    if panic::catch_unwind(AssertUnwindSafe(work)).is_err() {
        notify_host(Notice::Panic, &take_panic_message());
    }
}

impl State {
    fn should_run(&self, hash: u64) -> bool {
        let is_planned = |plan: &Plan| plan.benchmark == hash || plan.prerequisites.contains(&hash);
        !self.is_finished && self.plan.as_ref().map_or(true, is_planned)
    }
}

/// `body` declares benchmarks.
pub fn run_function(path: &'static str, body: &mut dyn FnMut()) {
    if with_state(|state| state.should_run(hash_name(&[path]))) {
        with_state(|state| state.function = path);
        notify_host(Notice::Function, path);
        catch_panic(body);
        with_state(|state| state.function = "");
    }
}

/// `name` is the group, the function and the parameter. `work` is the bytes and the elements of a call.
pub(crate) fn run_benchmark(name: [&str; 3], work: [Option<u64>; 2], body: &mut dyn FnMut()) {
    let name = name.map(|part| part.replace(['\0', '\n'], " "));
    let should_run = with_state(|state| {
        let hash = hash_name(&[state.function, &name[0], &name[1], &name[2]]);
        state.is_serving = state.plan.as_ref().map_or(false, |plan| plan.benchmark == hash);
        state.should_run(hash)
    });
    let work = work.map(|count| count.map(|count| count.to_string()).unwrap_or_default());
    if should_run && notify_host(Notice::Benchmark, &[name.join("\0"), work.join("\0")].join("\0"))
    {
        catch_panic(body);
        with_state(|state| state.is_finished |= state.is_serving);
    }
}

pub(crate) fn report_untimeable(reason: &str) {
    notify_host(Notice::Untimeable, reason);
}

/// The first call may build state that later calls, or later benchmarks, read.
pub(crate) fn serve_routine(routine: &mut dyn Routine) {
    routine.refill(1);
    routine.run(1);
    if with_state(|state| state.is_serving || state.plan.is_none()) {
        transport::serve(routine);
    }
}

struct EmptyRoutine;

impl Routine for EmptyRoutine {
    fn run(&mut self, call_count: u32) -> f64 {
        (0..call_count).for_each(|_| black_box(()));
        protocol::NOT_REPORTED
    }

    fn refill(&mut self, _: u32) -> u32 {
        0
    }

    fn get_code_address(&self) -> usize {
        0
    }
}
