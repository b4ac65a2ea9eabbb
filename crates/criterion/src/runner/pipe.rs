//! The transport of a native process. It times its own batches, so no result includes the pipe.

use super::{
    affinity::CoreSet,
    profiler,
    protocol::{decode_request, encode_notice, Notice, Request, CORE_VARIABLE, NOT_REPORTED},
    EmptyRoutine, Routine,
};
use std::{
    env,
    fs::File,
    io::{self, Read, Write},
    process,
    sync::{Mutex, PoisonError},
    time::Instant,
};

/// A call this long warms its own caches before most of it is over.
const SELF_WARMING_NANOS: f64 = 2e6;

/// Standard input and standard output, without their locks and buffers.
static PIPES: Mutex<Option<[File; 2]>> = Mutex::new(None);

#[cfg(unix)]
fn take_standard_streams() -> io::Result<[File; 2]> {
    use std::os::unix::io::{AsFd, AsRawFd};
    extern "C" {
        fn dup2(old: i32, new: i32) -> i32;
    }
    let pipes =
        [io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?];
    let null = File::options().read(true).write(true).open("/dev/null")?;
    for descriptor in [0, 1] {
        // SAFETY: both descriptors are open, and stay open.
        unsafe { dup2(null.as_raw_fd(), descriptor) };
    }
    Ok(pipes.map(File::from))
}

#[cfg(windows)]
fn take_standard_streams() -> io::Result<[File; 2]> {
    use std::os::windows::io::AsHandle;
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    Ok([input, io::stdout().as_handle().try_clone_to_owned()?].map(File::from))
}

pub fn connect() {
    *PIPES.lock().unwrap_or_else(PoisonError::into_inner) = take_standard_streams().ok();
}

/// Exits if the host has gone.
fn with_pipes<T>(action: impl FnOnce(&mut [File; 2]) -> Option<T>) -> T {
    let result = PIPES.lock().ok().and_then(|mut pipes| action(pipes.as_mut()?));
    result.unwrap_or_else(|| process::exit(1))
}

fn write_notice(notice: Notice, text: &str) {
    with_pipes(|[_, output]| output.write_all(encode_notice(notice, text).as_bytes()).ok());
}

fn read_request() -> (Request, u32) {
    let mut bytes = [0; 5];
    with_pipes(|[input, _]| input.read_exact(&mut bytes).ok().and_then(|()| decode_request(bytes)))
}

pub fn send(notice: Notice, text: &str, expects_reply: bool) -> bool {
    write_notice(notice, text);
    !expects_reply || read_request() == (Request::Reply, 1)
}

/// The thread waits pinned to the host's core, so that every benchmark of a group starts its batches
/// there. It runs them unpinned, so that threads which user code starts may use every core.
pub fn serve(routine: &mut dyn Routine) {
    let host_core = env::var(CORE_VARIABLE).ok().and_then(|core| core.parse().ok());
    let core_sets = host_core.and_then(CoreSet::of_core).zip(CoreSet::of_current_thread());
    let (mut notice, mut response, mut call_nanos) = (Notice::Routine, String::new(), f64::MAX);
    loop {
        core_sets.iter().for_each(|(pinned, _)| pinned.apply());
        write_notice(notice, &response);
        let (request, count) = read_request();
        core_sets.iter().for_each(|(_, unpinned)| unpinned.apply());
        notice = Notice::Response;
        response = match request {
            Request::Run => {
                // Another process had the core until now.
                if call_nanos < SELF_WARMING_NANOS {
                    time_batch(routine, (count / 8).max(1), false);
                }
                let elapsed = time_batch(routine, count, false);
                call_nanos = elapsed / f64::from(count);
                elapsed.to_string()
            }
            Request::RunEmpty => time_batch(&mut EmptyRoutine, count, false).to_string(),
            Request::Profile => time_batch(routine, count, true).to_string(),
            // `time_batch` refills as often as it needs to.
            Request::Refill => (if routine.refill(0) == 0 { 0 } else { u32::MAX }).to_string(),
            Request::CodeAddress => routine.get_code_address().to_string(),
            Request::TakeSamples => {
                profiler::take_samples().iter().map(|address| address.to_string() + " ").collect()
            }
            Request::Reply => return,
        };
    }
}

/// Returns nanoseconds, without the refills. Those cut a batch into short parts, so the time of an
/// empty part is subtracted from each.
fn time_batch(routine: &mut dyn Routine, call_count: u32, is_profiled: bool) -> f64 {
    let time_calls = |routine: &mut dyn Routine, count| {
        let start = Instant::now();
        if is_profiled {
            profiler::set_sampling(true);
        }
        let reported = routine.run(count);
        if is_profiled {
            profiler::set_sampling(false);
        }
        if reported == NOT_REPORTED {
            start.elapsed().as_nanos() as f64
        } else {
            reported
        }
    };
    let max_calls = routine.refill(0);
    if max_calls == 0 {
        return time_calls(routine, call_count);
    }
    let time_part = |completed| {
        let count = max_calls.min(call_count - completed);
        routine.refill(count);
        let overhead = time_calls(routine, 0);
        time_calls(routine, count) - overhead
    };
    (0..call_count).step_by(max_calls as usize).map(time_part).sum()
}
