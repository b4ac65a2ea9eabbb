//! Decodes a process's code from its memory, so a listing is the code that runs, whatever the
//! executable format. Symbols and samples add to it where there are any.

mod address_space;
#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "arm64.rs")]
mod arch;
mod calls;
mod dataflow;
#[cfg(target_arch = "x86_64")]
mod engine;
mod flow;
mod hazards;
mod instruction;
mod profile;
mod symbols;
#[cfg(target_arch = "x86_64")]
mod x64_effects;

pub use address_space::AddressSpace;
#[cfg(target_arch = "x86_64")]
pub use engine::engine_listing;
pub use profile::Observed;

use crate::{CaseListing, Function, call_graph::with_callees};
use lanebench_model::Target;

/// Each of `starts` is the start of a function.
pub fn listing(
    space: &AddressSpace,
    variant: &str,
    target: Target,
    starts: &[usize],
    observed: &Observed,
) -> CaseListing {
    let functions = starts.iter().map(|&start| function(space, start)).collect();
    let mut listing = CaseListing::new(variant, target, functions);
    if !starts.is_empty() {
        profile::explain(space, &mut listing, starts, observed);
    }
    listing
}

fn function(space: &AddressSpace, address: usize) -> Function {
    with_callees(address, |address| {
        let (function, code) = by_itself(space, address);
        (function, calls::callees(space, &code))
    })
}

fn by_itself(space: &AddressSpace, address: usize) -> (Function, flow::Code) {
    let code = flow::walk(address, |at| arch::decode(space, at));
    #[cfg_attr(target_arch = "x86_64", expect(unused_mut))]
    let mut function = flow::list(address, &code);
    #[cfg(target_arch = "aarch64")]
    arch::mask_addresses(&mut function.lines);
    (function, code)
}

/// Which of a kernel's copies has its loops best placed: first the hot loop on the fewest lines,
/// then the other loops, and then the hot loop earliest in its line.
pub fn best_placed(copies: &[usize]) -> usize {
    let badness = |&copy: &usize| {
        let (function, _) = by_itself(&AddressSpace::of_this_process(), copies[copy]);
        let hot = function.hot_loop();
        let all: u32 = function.loops.iter().map(crate::Loop::extra_lines).sum();
        (hot.map(crate::Loop::extra_lines), all, hot.map(|hot| hot.line_offset))
    };
    if copies.len() == 1 { 0 } else { (0..copies.len()).min_by_key(badness).unwrap_or(0) }
}
