//! From the addresses that a case was seen at, to the code that its time goes to.

use super::{AddressSpace, arch, by_itself, calls, flow, symbols::Symbols};
use crate::{CaseListing, Function, Hot, Line, Loop, Remark, findings};
use lanebench_model::{Evidence, Hazard, HotLoop};
use std::collections::BTreeMap;

/// Fewer samples than this say little.
const ENOUGH: usize = 24;
/// Thousandths of the samples: for a function to be listed, for a loop to be hot, for an outer
/// loop to add nothing to an inner one, and for calls to matter.
const LISTED: u32 = 100;
const HOT: u32 = 300;
const MOST: u32 = 500;
const IN_CALLS: u32 = 150;

#[derive(Default)]
pub struct Observed<'a> {
    /// Where the program counter was, at even times.
    pub samples: &'a [usize],
    pub remarks: &'a [Remark],
    /// The harness's repeat loop is in the case's own function.
    pub repeats_itself: bool,
}

struct Seen {
    start: usize,
    function: Function,
    /// Inner and outer.
    loops: Vec<Loop>,
}

impl Seen {
    fn share(&self, lines: impl std::slice::SliceIndex<[Line], Output = [Line]>) -> u32 {
        self.function.lines[lines].iter().map(|line| u32::from(line.share)).sum()
    }

    fn address(&self, line: &Line) -> usize {
        self.start.wrapping_add_signed(line.offset as i32 as isize)
    }

    fn holds(&self, address: usize) -> Option<usize> {
        self.function.lines.iter().position(|line| self.address(line) == address)
    }

    fn read(space: &AddressSpace, start: usize, symbols: Option<&Symbols>) -> Self {
        let (mut function, code) = by_itself(space, start);
        if let Some(symbols) = symbols {
            function.name = symbols.name_of(start).unwrap_or_default();
            symbols.debug.add_places(&mut function, (start - symbols.base) as u64);
            for (line, (&at, instruction)) in function.lines.iter_mut().zip(&code) {
                let far = flow::target(instruction).filter(|&it| it != start);
                line.callee = calls::destination(&code, at)
                    .or(far)
                    .and_then(|it| symbols.name_of(it))
                    .unwrap_or_default();
            }
        }
        Self { start, function, loops: flow::all_loops(&code) }
    }
}

/// Gives a listing its names, lines, shares and findings.
pub fn explain(
    space: &AddressSpace,
    listing: &mut CaseListing,
    starts: &[usize],
    observed: &Observed,
) {
    let symbols = space.get_symbols(starts[0]);
    let read = |start| Seen::read(space, start, symbols.as_deref());
    let mut all: Vec<_> = starts.iter().copied().map(read).collect();
    if observed.repeats_itself {
        let Seen { function, loops, .. } = &mut all[0];
        loops.retain(|it| !function.lines[*it.lines.end()].place.is_empty());
    }
    let is_sampled = add_shares(space, &mut all, observed.samples, symbols.as_deref(), &read);
    let hot = if is_sampled {
        hottest(&all)
    } else {
        likeliest(&all).filter(|_| !observed.repeats_itself)
    };
    listing.findings = match &hot {
        Some((at, hot, share)) => {
            let seen = &all[*at];
            let has_time_in_calls =
                share.is_none_or(|share| share - seen.share(hot.lines.clone()) >= IN_CALLS);
            let effects = |line: &Line| arch::effects(space, seen.address(line));
            let mut found =
                super::hazards::of_machine_code(&seen.function, hot, has_time_in_calls, effects);
            found.nested =
                seen.loops.iter().any(|it| it != hot && it.lines.contains(hot.lines.start()));
            // An outer loop's text is mostly set-up that takes no time.
            if found.nested && share.is_some() {
                found.vector_bits = Some(sampled_width(seen.function.body(hot)));
            }
            // A benchmark's loops lie elsewhere in each layout.
            let crosses = hot.bytes <= 64 && hot.extra_lines() > 0 && !observed.repeats_itself;
            if crosses {
                found.evidence.push(findings::evidence(Hazard::CrossesLine, "", &Line::default()));
            }
            found.share = share.map(|share| (share / 10).min(100) as u8);
            found.evidence.extend(
                symbols.as_ref().and_then(|it| remark(seen, hot, &found, it, observed.remarks)),
            );
            Some(found)
        }
        None => in_library(&all).or_else(|| in_straight_code(&all)).filter(|_| is_sampled),
    };
    for (index, mut seen) in all.into_iter().enumerate() {
        let own = hot.as_ref().filter(|it| it.0 == index);
        let is_listed = own.is_some() || seen.share(..) >= LISTED;
        seen.function.hot = own.map_or(Hot::None, |it| Hot::This(it.1.clone()));
        match listing.functions.get_mut(index) {
            Some(old) => *old = Function { callees: old.callees.clone(), ..seen.function },
            None => listing.reached.extend(is_listed.then_some(seen.function)),
        }
    }
}

/// Adds the functions that were seen. Returns whether there are enough samples to go by.
fn add_shares(
    space: &AddressSpace,
    all: &mut Vec<Seen>,
    samples: &[usize],
    symbols: Option<&Symbols>,
    read: &dyn Fn(usize) -> Seen,
) -> bool {
    let (mut counts, mut total) = (BTreeMap::<usize, usize>::new(), 0);
    samples.iter().for_each(|&at| *counts.entry(at).or_default() += 1);
    let mut hits = Vec::new();
    for (address, count) in counts {
        let find = |all: &[Seen]| {
            all.iter().enumerate().find_map(|(at, it)| Some((at, it.holds(address)?)))
        };
        let base = space.find_file(address).map(|(base, _)| base);
        if find(all).is_none() {
            let own =
                symbols.filter(|it| Some(it.base) == base).and_then(|it| it.function_at(address));
            // The repeat loop and the clock are no part of a case.
            if space.is_host_code(address)
                || own.as_ref().is_some_and(|it| {
                    it.1.contains("lanebench_guest::") && !it.1.contains("Counting")
                })
            {
                continue;
            }
            all.extend(
                own.filter(|own| all.iter().all(|it| it.start != own.0)).map(|it| read(it.0)),
            );
        }
        hits.extend(find(all).map(|place| (place, count)));
        total += count;
    }
    for ((function, line), count) in hits.into_iter().filter(|_| total >= ENOUGH) {
        all[function].function.lines[line].share = (1000 * count / total) as u16;
    }
    total >= ENOUGH
}

/// A function, its loop and the loop's share.
type Found = (usize, Loop, Option<u32>);

fn likeliest(all: &[Seen]) -> Option<Found> {
    all.iter().enumerate().find_map(|(at, it)| Some((at, it.function.hot_loop()?.clone(), None)))
}

/// The smallest loop with most of the samples, or failing that the innermost one with the most.
fn hottest(all: &[Seen]) -> Option<Found> {
    let in_loops = |it: &Seen| {
        (0..it.function.lines.len())
            .filter(|line| it.loops.iter().any(|it| it.lines.contains(line)))
            .map(|line| it.share(line..=line))
            .sum::<u32>()
    };
    let loops = all
        .iter()
        .enumerate()
        .flat_map(|(at, seen)| seen.loops.iter().map(move |it| (at, seen, it)));
    let weighed: Vec<_> = (loops.filter(|(_, seen, it)| seen.share(it.lines.clone()) > 0))
        .map(|(at, seen, it)| {
            // There are no stacks, so time outside all loops goes to one that runs and that calls.
            let elsewhere = 1000_u32.saturating_sub(
                seen.share(..)
                    + all.iter().filter(|it| it.start != seen.start).map(in_loops).sum::<u32>(),
            );
            let calls = seen.function.body(it).iter().any(findings::is_call);
            (at, it, seen.share(it.lines.clone()) + if calls { elsewhere } else { 0 })
        })
        .collect();
    let smallest = weighed.iter().filter(|it| it.2 >= MOST).min_by_key(|it| it.1.bytes);
    let (at, hot, share) =
        smallest.or(weighed.iter().filter(|it| it.2 >= HOT).max_by_key(|it| it.2))?;
    Some((*at, (*hot).clone(), Some(*share)))
}

/// For a case whose time is nearly all in the one function that it calls, in another file.
fn in_library(all: &[Seen]) -> Option<HotLoop> {
    let share = 1000_u32.saturating_sub(all.iter().map(|it| it.share(..)).sum());
    let mut calls = all[0]
        .function
        .lines
        .iter()
        .filter(|it| !it.callee.is_empty() && !it.callee.contains("::"));
    let first =
        calls.next().filter(|first| share >= MOST && calls.all(|it| it.callee == first.callee))?;
    let evidence = vec![findings::evidence(Hazard::Call, &first.callee, first)];
    Some(HotLoop { share: Some((share / 10) as u8), evidence, ..HotLoop::default() })
}

/// For a call too short to spend its time in a loop: the width of what was seen to run.
fn in_straight_code(all: &[Seen]) -> Option<HotLoop> {
    let own = all.iter().find(|it| {
        it.share(..) >= MOST
            && it.function.lines.iter().all(|it| it.share == 0 || !findings::is_call(it))
    })?;
    Some(HotLoop { vector_bits: Some(sampled_width(&own.function.lines)), ..HotLoop::default() })
}

/// Of the instructions that the time went to. A sample tends to land just after the slow one.
fn sampled_width(lines: &[Line]) -> u16 {
    let weighted =
        lines.windows(2).flat_map(|pair| std::iter::repeat_n(pair, pair[1].share.into()));
    findings::width(&weighted.flatten().collect::<Vec<_>>())
}

fn remark(
    seen: &Seen,
    hot: &Loop,
    found: &HotLoop,
    symbols: &Symbols,
    remarks: &[Remark],
) -> Option<Evidence> {
    let body = seen
        .function
        .body(hot)
        .iter()
        .filter(|_| found.vector_bits == Some(0) && !remarks.is_empty());
    let of_line = |line: &Line| {
        let frames = symbols.debug.frames((seen.address(line) - symbols.base) as u64);
        let frame = frames.first()?;
        let is_here = |it: &&Remark| {
            (format!("{}:{}", it.file, it.line), it.column) == (frame.place(), frame.column)
        };
        let remark = remarks
            .iter()
            .filter(is_here)
            .find(|it| frame.is_users() || super::hazards::is_borne_out(it, found))?;
        Some(findings::evidence(Hazard::NotVectorised, &remark.reason, line))
    };
    { body }.find_map(of_line)
}
