//! What slows a hot loop of machine code.

use super::dataflow::{self, Effects};
use crate::{
    Function, Line, Loop, Remark,
    findings::{BOUNDS_PANICS, evidence, from_text, is_call, without_repeats},
};
use lanebench_model::{Hazard, HotLoop};

/// Thousandths of the samples. An instruction on a side path counts from this many on.
const NOTICEABLE: u16 = 30;
/// Instructions a cycle.
const WIDEST_CORE: usize = 6;
/// Widening counts from one instruction in this many. Less may only gather up a narrow total.
const WIDENING_ONE_IN: usize = 8;
const LONGEST_ANALYSED: usize = 600;

/// A remark at a line of the standard library may be of any loop that uses that line, such as
/// the harness's. It counts only where the loop bears it out.
pub fn is_borne_out(remark: &Remark, hot: &HotLoop) -> bool {
    let is_float_chain = hot.has(Hazard::Chain).is_some_and(|it| it.what.contains("float"));
    (remark.reason.contains("reorder floating-point") && is_float_chain)
        || (remark.reason.contains("call") && hot.has(Hazard::Call).is_some())
}

fn jump_target(function: &Function, line: &Line) -> Option<usize> {
    let label = line.text.rsplit(' ').next().filter(|it| it.starts_with('L'))?;
    function.lines.iter().position(|it| it.label.as_deref() == Some(label))
}

/// The call of a failed bounds check that `at` leads straight to.
fn bounds_panic(function: &Function, mut at: usize) -> Option<&Line> {
    for _ in 0..24 {
        let line = function.lines.get(at)?;
        at = match jump_target(function, line) {
            _ if is_call(line) => {
                return BOUNDS_PANICS.iter().any(|it| line.callee.contains(it)).then_some(line);
            }
            Some(target) if matches!(line.mnemonic(), "jmp" | "b") => target,
            None if line.mnemonic() != "ret" => at + 1,
            _ => return None,
        };
    }
    None
}

/// `effects` tells what a line does, where that is known.
pub fn of_machine_code(
    function: &Function,
    hot: &Loop,
    has_time_in_calls: bool,
    effects: impl Fn(&Line) -> Option<Effects>,
) -> HotLoop {
    let (mut always, mut running, mut checks, mut skipped_to) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut has_inner_loop = false;
    for (index, line) in hot.lines.clone().zip(function.body(hot)) {
        // A sample tends to land on the instruction after the slow one.
        let is_seen =
            function.lines[index..].iter().take(2).map(|it| it.share).sum::<u16>() >= NOTICEABLE;
        let is_seen = is_seen
            || (is_call(line)
                && function.lines[index.saturating_sub(2)..].iter().take(5).any(|it| it.share > 0));
        always.extend((index >= skipped_to).then_some(line));
        running.extend((index >= skipped_to || is_seen).then_some(line));
        let Some(target) = jump_target(function, line) else { continue };
        match hot.lines.contains(&target) {
            true if target > index => skipped_to = skipped_to.max(target),
            // The rest is skipped by a jump back to the top.
            true if target == *hot.lines.start() => skipped_to = *hot.lines.end(),
            true => has_inner_loop = true,
            false => checks.extend(bounds_panic(function, target)),
        }
    }
    if !matches!(function.lines[*hot.lines.end()].mnemonic(), "jmp" | "b") {
        checks.extend(bounds_panic(function, hot.lines.end() + 1));
    }
    let mut found = from_text(&running, has_time_in_calls);
    found.evidence.extend(checks.into_iter().map(|line| evidence(Hazard::BoundsCheck, "", line)));
    let inserts = always.iter().filter(|it| {
        ["insr", "insertps"].iter().any(|name| it.mnemonic().contains(name))
            && it.text.contains('[')
    });
    found.evidence.extend(inserts.skip(2).take(1).map(|line| evidence(Hazard::Gather, "", line)));
    found.evidence.extend(
        (always.len() < hot.lines.clone().count()).then(|| evidence(Hazard::Branch, "", always[0])),
    );
    let widens = |line: &&&Line| ["pmovzx", "pmovsx"].iter().any(|it| line.mnemonic().contains(it));
    let widening: Vec<_> = running.iter().filter(widens).collect();
    found.evidence.extend(
        widening
            .first()
            .filter(|_| widening.len() * WIDENING_ONE_IN >= running.len())
            .map(|line| evidence(Hazard::Widening, "", line)),
    );
    found.instructions = Some(hot.lines.clone().count() as u32);
    let step: Option<Vec<_>> = always.iter().map(|line| effects(line)).collect();
    if let Some(step) = step.filter(|it| it.len() <= LONGEST_ANALYSED && !has_inner_loop) {
        let progress = dataflow::progress(&step);
        (found.step_bytes, found.step_values) = (progress.bytes, progress.values);
        found.evidence.extend(progress.strided.map(|at| evidence(Hazard::Stride, "", always[at])));
        // A call changes registers unseen, and makes its caller keep values on the stack.
        if !always.iter().any(|line| is_call(line)) {
            found
                .evidence
                .extend(dataflow::spill(&step).map(|at| evidence(Hazard::Spill, "", always[at])));
            // A chain that is short beside the rest of the work could agree with the timing by chance.
            let stands_out =
                |it: &(usize, &str, (u32, u32))| it.2.0 as usize * WIDEST_CORE >= step.len();
            if let Some((at, work, cycles)) = dataflow::chain(&step).filter(stands_out) {
                found.evidence.push(evidence(Hazard::Chain, work, always[at]));
                found.chain_cycles = Some(cycles);
            }
        }
    }
    without_repeats(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `label: text = callee`, and the loop runs from `L1` to the last jump there.
    fn kinds(code: &str) -> Vec<Hazard> {
        let line = |text: &str| {
            let (label, text) =
                text.split_once(": ").map_or((None, text), |it| (Some(it.0.to_owned()), it.1));
            let (text, callee) = text.split_once(" = ").unwrap_or((text, ""));
            Line { label, text: text.into(), callee: callee.into(), ..Line::default() }
        };
        let function =
            Function { lines: code.split("; ").map(line).collect(), ..Function::default() };
        let last = function.lines.iter().rposition(|it| it.text.ends_with("L1")).unwrap();
        let hot = Loop { lines: 0..=last, bytes: 0, line_offset: None };
        of_machine_code(&function, &hot, true, |_| None).evidence.iter().map(|it| it.kind).collect()
    }

    #[test]
    fn only_an_exit_to_a_failed_bounds_check_is_one() {
        let exit = |to| {
            kinds(&format!(
                "L1: cmp; jae L2; add; jne L1; ret; L2: lea; call <function> = core::{to}"
            ))
        };
        assert_eq!(
            [exit("panic_bounds_check"), exit("unwrap_failed")],
            [vec![Hazard::BoundsCheck], vec![]]
        );
    }

    #[test]
    fn widening_counts_only_where_it_is_much_of_a_step() {
        let with = |adds| kinds(&format!("L1: vpmovzxbq; {}jne L1; ret", "vpaddb; ".repeat(adds)));
        assert_eq!([with(2), with(12)], [vec![Hazard::Widening], vec![]]);
    }

    #[test]
    fn what_a_step_may_skip_is_no_finding_without_samples() {
        assert_eq!(
            kinds("L1: cmp; jne L2; call <function> = grow; L2: div ecx; jne L1; ret"),
            [Hazard::Division, Hazard::Branch]
        );
    }
}
