//! Finds a function's instructions and loops by following its control flow.

use super::instruction::{Decoded, Flow};
use crate::{Function, Line, Loop};
use std::collections::{BTreeMap, BTreeSet};

pub type Code = BTreeMap<usize, Decoded>;

pub fn walk(start: usize, decode: impl Fn(usize) -> Decoded) -> Code {
    let mut code = Code::new();
    let (mut pending, mut after_calls) = (vec![start], Vec::new());
    let mut last_return = None;
    loop {
        while let Some(address) = pending.pop() {
            if code.contains_key(&address) {
                continue;
            }
            let instruction = decode(address);
            match instruction.flow {
                Flow::DoubtfulCall => after_calls.push(address + instruction.length),
                Flow::Return => last_return = last_return.max(Some(address)),
                _ => pending.extend(successors(address, &instruction)),
            }
            code.insert(address, instruction);
        }
        // Compilers put panics last, and what follows one may be another function. So a doubtful
        // call is taken to return only while a return is still to come.
        after_calls.sort_unstable_by(|a, b| b.cmp(a));
        match after_calls.pop() {
            Some(next) if last_return.is_none_or(|last| next <= last) => pending.push(next),
            _ => return code,
        }
    }
}

fn successors(address: usize, instruction: &Decoded) -> Vec<usize> {
    let next = address + instruction.length;
    match instruction.flow {
        Flow::Next | Flow::DoubtfulCall => vec![next],
        Flow::Jump(target) => vec![target],
        Flow::Branch(target) => vec![next, target],
        Flow::Return | Flow::Trap => vec![],
    }
}

pub fn target(instruction: &Decoded) -> Option<usize> {
    match instruction.flow {
        Flow::Jump(target) | Flow::Branch(target) => Some(target),
        _ => None,
    }
}

pub fn list(start: usize, code: &Code) -> Function {
    let targets: BTreeSet<usize> = code.values().filter_map(target).collect();
    let labels: BTreeMap<usize, String> = targets
        .into_iter()
        .zip(1..)
        .map(|(address, number)| (address, format!("L{number}")))
        .collect();
    let lines = code.iter().map(|(address, instruction)| Line {
        offset: address.wrapping_sub(start) as u32,
        label: labels.get(address).cloned(),
        text: match target(instruction) {
            Some(target) => format!("{} {}", instruction.text, labels[&target]),
            None => instruction.text.clone(),
        },
        vector_bits: instruction.vector_bits,
        ..Line::default()
    });
    let bytes = code.values().map(|instruction| instruction.length as u32).sum();
    Function { lines: lines.collect(), bytes, ..Function::default() }.with_loops(&all_loops(code))
}

pub fn all_loops(code: &Code) -> Vec<Loop> {
    // Of several jumps back to one place, the last closes the loop.
    let loops: BTreeMap<usize, usize> = code
        .iter()
        .filter_map(|(&last, instruction)| Some((target(instruction)?, last)))
        .filter(|&(first, last)| first <= last && reaches(code, first, last))
        .collect();
    let index = |address: usize| code.range(..address).count();
    let listed = |(first, last)| Loop {
        lines: index(first)..=index(last),
        bytes: (last + code[&last].length - first) as u32,
        line_offset: Some((first % 64) as u8),
    };
    loops.into_iter().map(listed).collect()
}

/// Whether control gets from `first` to `last` without leaving them. If not, the jump back only
/// rejoins the main path from a block that was moved out of its way.
fn reaches(code: &Code, first: usize, last: usize) -> bool {
    let last_return =
        code.iter().rfind(|(_, instruction)| matches!(instruction.flow, Flow::Return));
    let panics = |address: usize, instruction: &Decoded| {
        matches!(instruction.flow, Flow::DoubtfulCall)
            && last_return.is_some_and(|(&end, _)| address > end)
    };
    let (mut seen, mut pending) = (BTreeSet::new(), vec![first]);
    while let Some(address) = pending.pop() {
        if let Some(instruction) = code.get(&address)
            && (first..=last).contains(&address)
            && seen.insert(address)
            && !panics(address, instruction)
        {
            pending.extend(successors(address, instruction));
        }
    }
    seen.contains(&last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Flow::*;

    /// Lists a program of 4-byte instructions that starts at 56.
    fn listed(program: &[Flow]) -> Function {
        let address = |line: usize| 56 + 4 * line;
        let decode = |at: usize| {
            let flow = match program[(at - 56) / 4] {
                Jump(line) => Jump(address(line)),
                Branch(line) => Branch(address(line)),
                other => other,
            };
            Decoded {
                flow,
                ..Decoded::create_trap(4, "op", super::super::instruction::Linkage::None)
            }
        };
        list(56, &walk(56, decode))
    }

    #[test]
    fn padding_and_what_follows_a_panic_are_left_out() {
        let function =
            listed(&[Jump(2), Trap, DoubtfulCall, Branch(5), Return, DoubtfulCall, Next]);
        let offsets: Vec<_> = function.lines.iter().map(|line| line.offset).collect();
        assert_eq!(offsets, [0, 8, 12, 16, 20]);
        assert_eq!(function.bytes, 20);
    }

    #[test]
    fn only_the_inner_of_two_loops_is_listed_and_it_knows_its_line() {
        let function = listed(&[Next, Next, Next, Branch(1), Branch(0), Return]);
        assert_eq!(function.loops, [Loop { lines: 1..=3, bytes: 12, line_offset: Some(60) }]);
        assert_eq!(function.loops[0].extra_lines(), 1);
    }

    #[test]
    fn unrolled_vectors_around_a_scalar_tail_are_the_hot_loop() {
        let hot = |vectors| {
            let line =
                |at| Line { vector_bits: if at < vectors { 128 } else { 0 }, ..Line::default() };
            let all = [0..=19, 16..=18].map(|lines| Loop { lines, bytes: 0, line_offset: None });
            let function = Function { lines: (0..20).map(line).collect(), ..Function::default() };
            function.with_loops(&all).hot_loop().map(|it| *it.lines.start())
        };
        assert_eq!([hot(2), hot(16)], [Some(16), Some(0)]);
    }

    #[test]
    fn a_jump_back_to_a_shared_panic_is_no_loop() {
        assert_eq!(listed(&[Branch(3), Return, DoubtfulCall, Jump(2)]).loops, []);
    }

    #[test]
    fn a_jump_back_from_a_cold_block_is_no_loop() {
        assert_eq!(listed(&[Branch(3), Next, Return, Next, Jump(1)]).loops, []);
    }
}
