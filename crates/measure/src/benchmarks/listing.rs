use super::{Benchmark, Id, Launcher, Listing, protocol::Notice};
use crate::module::Trap;
use lanebench_model::Time;
use std::collections::HashSet;

/// Runs `main` once, and calls each benchmark that `is_selected` and `should_run`. The error is a
/// crash inside the last of those.
pub fn enumerate_benchmarks(
    launcher: &impl Launcher,
    now: &dyn Fn() -> Time,
    is_selected: &dyn Fn(&Id) -> bool,
    should_run: &dyn Fn(&Id) -> bool,
) -> Result<Listing, Trap> {
    let (mut listing, mut seen) = (Listing::default(), HashSet::new());
    // Whether the last notice started a benchmark, and when it was answered.
    let (mut is_in_benchmark, mut replied_at) = (false, now());
    let exit = launcher.launch(None, &mut |notice, text, _| {
        let Listing { benchmarks, functions, panics } = &mut listing;
        let (was_in_benchmark, elapsed) =
            (std::mem::take(&mut is_in_benchmark), now() - replied_at);
        if let Some((_, time)) = functions.last_mut().filter(|_| !was_in_benchmark) {
            *time += elapsed;
        }
        match notice {
            Notice::Function => functions.push((text.to_owned(), Time::ZERO)),
            Notice::Benchmark => {
                let benchmark = Benchmark::parse(functions.last().map_or("", |last| &last.0), text);
                if is_selected(&benchmark.id) && seen.insert(benchmark.id.clone()) {
                    is_in_benchmark = should_run(&benchmark.id);
                    benchmarks.push(benchmark);
                }
            }
            Notice::Routine if let Some(benchmark) = benchmarks.last_mut() => {
                benchmark.replay = Some(elapsed);
            }
            Notice::Panic if !was_in_benchmark => panics.push(text.to_owned()),
            _ => {}
        }
        replied_at = now();
        notice == Notice::Function || is_in_benchmark
    });
    match exit {
        Err(trap) if is_in_benchmark => return Err(trap),
        Err(Trap(reason)) if listing.panics.is_empty() => listing.panics.push(reason),
        _ => {}
    }
    if let Some((_, time)) = listing.functions.last_mut() {
        *time += now() - replied_at;
    }
    Ok(listing)
}
