//! What the text of a hot loop shows, and what LLVM said of it.

use crate::{Function, Line, Loop, places::file_name};
use lanebench_model::{Evidence, Hazard, HotLoop};
use serde::{Deserialize, Serialize};

pub const BOUNDS_PANICS: [&str; 4] =
    ["panic_bounds_check", "slice_index_fail", "index_len_fail", "slice_index_order_fail"];

/// Why LLVM did not vectorise a loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub reason: String,
}

impl Remark {
    /// From a diagnostic of `-Cremark=loop-vectorize`.
    pub fn parse(message: &str) -> Option<Self> {
        let (place, rest) = message.split_once(" loop-vectorize (")?;
        let reason = rest.split_once("): ")?.1.strip_prefix("loop not vectorized: ")?;
        let mut parts = place.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let reason =
            reason.split([';', '\n']).next()?.split(". ").next()?.trim_end_matches('.').to_owned();
        Some(Self { file: file_name(parts.next()?), line, column, reason })
    }
}

pub fn evidence(kind: Hazard, what: &str, line: &Line) -> Evidence {
    Evidence { kind, what: what.to_owned(), source_location: line.place.clone() }
}

pub fn is_call(line: &Line) -> bool {
    matches!(line.mnemonic(), "call" | "bl" | "blr" | "call_indirect")
}

/// A function's name, without its path and its type arguments.
pub fn short_name(name: &str) -> String {
    let mut depth = 0_u32;
    let outside = name.replace("->", "").replace(
        |letter| {
            depth += u32::from(letter == '<');
            let is_inside = depth > 0;
            depth -= u32::from(letter == '>' && is_inside);
            is_inside
        },
        "",
    );
    outside
        .rsplit("::")
        .find(|it| !it.is_empty() && !it.starts_with('{'))
        .unwrap_or(name)
        .to_owned()
}

/// A stray vector copy does not make a vector loop.
pub fn width(body: &[&Line]) -> u16 {
    let is_work = |line: &&&Line| {
        !line.mnemonic().starts_with("local.") && !line.mnemonic().ends_with(".const")
    };
    let (all, vector) =
        (body.iter().filter(is_work).count(), body.iter().filter(|it| it.vector_bits > 0).count());
    let widest = body.iter().map(|line| line.vector_bits).max().filter(|_| 6 * vector >= all);
    widest.filter(|&bits| bits > 0).map_or(0, |bits| bits.max(128))
}

/// What needs no more than the text of the instructions that run.
pub fn from_text(running: &[&Line], has_time_in_calls: bool) -> HotLoop {
    let mut found = Vec::new();
    for line in running {
        let name = line.mnemonic().trim_start_matches('v');
        let operation = name.split_once('.').map_or(name, |it| it.1);
        if is_call(line) && has_time_in_calls {
            found.push(evidence(Hazard::Call, &short_name(&line.callee), line));
        } else if ["div", "idiv", "udiv", "sdiv", "fdiv", "rem_"]
            .iter()
            .any(|it| operation.starts_with(it))
        {
            found.push(evidence(Hazard::Division, "", line));
        } else if name.contains("gather") {
            found.push(evidence(Hazard::Gather, "", line));
        }
    }
    HotLoop { vector_bits: Some(width(running)), evidence: found, ..HotLoop::default() }
}

pub fn without_repeats(mut hot: HotLoop) -> HotLoop {
    for found in std::mem::take(&mut hot.evidence) {
        let is_new = !hot.evidence.contains(&found)
            && hot.evidence.iter().filter(|it| it.kind == found.kind).count() < 3;
        hot.evidence.extend(is_new.then_some(found));
    }
    hot
}

/// Without samples, which of a loop's several paths runs is not known.
pub fn width_alone(body: &[Line]) -> HotLoop {
    HotLoop { vector_bits: body.iter().map(|it| it.vector_bits).max(), ..HotLoop::default() }
}

pub fn of_wasm(function: &Function, hot: &Loop) -> HotLoop {
    if function.body(hot)[1..].iter().any(|it| it.mnemonic() == "loop") {
        return width_alone(function.body(hot));
    }
    // Each open block's `end`, or for a loop its start.
    let lines = &function.lines;
    let (mut open, mut ends, mut branches) = (Vec::new(), vec![0; lines.len()], Vec::new());
    for (index, line) in lines.iter().enumerate() {
        match line.mnemonic() {
            "block" | "loop" | "if" => open.push(index),
            "end" => open.pop().into_iter().for_each(|start| ends[start] = index),
            "br" | "br_if" if hot.lines.contains(&index) => {
                let depth = line.text.split_whitespace().nth(1).and_then(|it| it.parse().ok());
                branches.extend(
                    depth
                        .and_then(|depth| open.iter().rev().nth(depth))
                        .map(|&block| (index, block)),
                );
            }
            _ => {}
        }
    }
    let is_skipped = |index: usize| {
        branches.iter().any(|&(from, block)| {
            block > *hot.lines.start() && (from..ends[block]).contains(&index)
        })
    };
    let always: Vec<_> =
        hot.lines.clone().filter(|&it| !is_skipped(it)).map(|it| &lines[it]).collect();
    let mut found = from_text(&always, true);
    let exits = branches
        .iter()
        .filter(|(_, block)| block < hot.lines.start())
        .map(|&(_, block)| ends[block]);
    for exit in exits.chain([*hot.lines.end()]) {
        let straight = lines[exit..]
            .iter()
            .take(16)
            .take_while(|it| !it.mnemonic().starts_with("br") && it.mnemonic() != "return");
        let call = straight
            .into_iter()
            .find(|it| is_call(it))
            .filter(|it| BOUNDS_PANICS.iter().any(|name| it.callee.contains(name)));
        found.evidence.extend(call.map(|line| evidence(Hazard::BoundsCheck, "", line)));
    }
    without_repeats(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_paths_and_types() {
        let names = [
            "<a::B<fn() -> u8> as c::D>::push",
            "x::sort::<u8, y::{closure#0}>",
            "y::f::{closure#1}",
            "expf",
        ];
        assert_eq!(names.map(short_name), ["push", "sort", "f", "expf"]);
    }

    #[test]
    fn any_part_of_a_remark_is_read_without_a_panic_and_the_whole_is_read_rightly() {
        let whole =
            "/é/x.rs:3:14 loop-vectorize (analysis): loop not vectorized: no good; try this";
        let remark = Remark { file: "x.rs".into(), line: 3, column: 14, reason: "no good".into() };
        assert_eq!(Remark::parse(whole), Some(remark));
        let parts = whole.char_indices().flat_map(|(at, _)| [&whole[..at], &whole[at..]]);
        assert!(parts.filter_map(Remark::parse).all(|it| it.line == 3));
    }
}
