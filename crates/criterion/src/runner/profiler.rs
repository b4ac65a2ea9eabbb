//! Samples this thread's program counter on a timer. It needs no hardware counters or privileges.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use linux::set_sampling;

/// Returns whether this system can sample.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn set_sampling(_is_on: bool) -> bool {
    false
}

#[allow(clippy::declare_interior_mutable_const)]
const ZERO: AtomicUsize = AtomicUsize::new(0);
static SAMPLES: [AtomicUsize; 4096] = [ZERO; 4096];
static SAMPLE_COUNT: AtomicUsize = ZERO;

pub fn take_samples() -> Vec<usize> {
    SAMPLES[..SAMPLE_COUNT.swap(0, Relaxed)].iter().map(|sample| sample.load(Relaxed)).collect()
}

/// The shim has no dependencies, so it declares the little that it needs of libc.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux {
    use super::{SAMPLES, SAMPLE_COUNT};
    use std::{
        ptr::null_mut,
        sync::{
            atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
            Once,
        },
    };

    const SIGPROF: i32 = 27;
    const SA_SIGINFO: i32 = 4;
    const SA_RESTART: i32 = 0x1000_0000;
    const SIGEV_THREAD_ID: i32 = 4;
    const CLOCK_MONOTONIC: i32 = 1;
    const SYS_GETTID: i64 = if cfg!(target_arch = "x86_64") { 186 } else { 178 };
    /// The index of the program counter among the words of a `ucontext_t`.
    const PROGRAM_COUNTER: usize = if cfg!(target_arch = "x86_64") { 21 } else { 55 };
    /// Between the end of one sample and the next.
    const MIN_INTERVAL_NANOS: usize = 8_000;

    #[repr(C)]
    struct SignalAction {
        handler: extern "C" fn(i32, usize, *const usize),
        mask: [u64; 16],
        flags: i32,
        restorer: usize,
    }

    #[repr(C)]
    struct SignalEvent {
        value: usize,
        signal: i32,
        notify: i32,
        thread: i32,
        padding: [i32; 11],
    }

    extern "C" {
        fn sigaction(signal: i32, new: &SignalAction, old: *mut SignalAction) -> i32;
        fn syscall(number: i64, ...) -> i64;
        fn timer_create(clock: i32, event: &mut SignalEvent, timer: &mut usize) -> i32;
        /// The words are the interval and the first expiry, each as seconds and nanoseconds.
        fn timer_settime(timer: usize, flags: i32, new: &[usize; 4], old: *mut [usize; 4]) -> i32;
    }

    static IS_ON: AtomicBool = AtomicBool::new(false);
    static HAS_TIMER: AtomicBool = AtomicBool::new(false);
    static TIMER: AtomicUsize = AtomicUsize::new(0);

    /// Each sample sets the timer again, so a slow handler cannot starve the code. 0 stops it.
    fn set_timer(nanos: usize) {
        // SAFETY: it is called only once the timer exists, and the timer is never deleted.
        unsafe { timer_settime(TIMER.load(Relaxed), 0, &[0, 0, 0, nanos], null_mut()) };
    }

    extern "C" fn record_sample(_: i32, _: usize, context: *const usize) {
        let count = SAMPLE_COUNT.load(Relaxed);
        if IS_ON.load(Relaxed) && count < SAMPLES.len() {
            // SAFETY: the kernel passes the context that it interrupted.
            SAMPLES[count].store(unsafe { *context.add(PROGRAM_COUNTER) }, Relaxed);
            SAMPLE_COUNT.store(count + 1, Relaxed);
            // The interval is uneven, so that no loop falls into step with it, and grows for a long call.
            set_timer(MIN_INTERVAL_NANOS + count * 2_731 % MIN_INTERVAL_NANOS + count * count / 32);
        }
    }

    fn create_timer() {
        let flags = SA_SIGINFO | SA_RESTART;
        let action = SignalAction { handler: record_sample, mask: [0; 16], flags, restorer: 0 };
        let mut timer = 0;
        // SAFETY: the structs have libc's layout, and the handler is async-signal-safe.
        let is_created = unsafe {
            let (signal, notify, thread) = (SIGPROF, SIGEV_THREAD_ID, syscall(SYS_GETTID) as i32);
            let mut event = SignalEvent { value: 0, signal, notify, thread, padding: [0; 11] };
            sigaction(SIGPROF, &action, null_mut()) == 0
                && timer_create(CLOCK_MONOTONIC, &mut event, &mut timer) == 0
        };
        TIMER.store(timer, Relaxed);
        HAS_TIMER.store(is_created, Relaxed);
    }

    /// Returns whether this system can sample.
    pub fn set_sampling(is_on: bool) -> bool {
        static CREATE_TIMER: Once = Once::new();
        CREATE_TIMER.call_once(create_timer);
        if HAS_TIMER.load(Relaxed) && IS_ON.swap(is_on, Relaxed) != is_on {
            set_timer(if is_on { MIN_INTERVAL_NANOS } else { 0 });
        }
        HAS_TIMER.load(Relaxed)
    }
}
