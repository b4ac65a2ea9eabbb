//! The x64 code that a browser's engine made of a wasm function.

use super::{
    arch, flow,
    instruction::{Decoded, Flow, Linkage},
    x64_effects,
};
use crate::{EngineListing, Function, Line, findings};
use iced_x86::{Decoder, DecoderOptions, Register};
use lanebench_model::{Hazard, HotLoop};

/// `code` lay at `start`. It has no names or lines, so its findings take those of the `wasm`'s.
pub fn engine_listing(
    engine: &str,
    code: &[u8],
    start: usize,
    wasm: Option<&HotLoop>,
) -> EngineListing {
    let is_inside = |at: usize| (start..start + code.len()).contains(&at);
    let instruction = |at: usize| {
        Decoder::with_ip(64, &code[at - start..], at as u64, DecoderOptions::NONE).decode()
    };
    let decode = |at: usize| {
        let decoded = is_inside(at).then(|| instruction(at)).filter(|it| !it.is_invalid());
        let Some(decoded) = decoded.map(|it| arch::describe(&it, None)) else {
            return Decoded::create_trap(1, "<elsewhere>", Linkage::None);
        };
        let text = format!("{} <function>", decoded.text);
        match decoded.flow {
            Flow::Jump(to) if !is_inside(to) => Decoded { text, flow: Flow::Trap, ..decoded },
            Flow::Branch(to) if !is_inside(to) => Decoded { text, flow: Flow::Next, ..decoded },
            _ => decoded,
        }
    };
    let walked = flow::walk(start, decode);
    let function: Function = flow::list(start, &walked);
    let findings = function.hot_loop().map(|hot| {
        if flow::all_loops(&walked).iter().any(|it| hot.holds(it)) {
            return findings::width_alone(function.body(hot));
        }
        let at = |line: &Line| Some(start + line.offset as usize).filter(|&at| is_inside(at));
        let effects = |line: &Line| Some(x64_effects::of(&instruction(at(line)?), Register::RBP));
        let mut found = super::hazards::of_machine_code(&function, hot, true, effects);
        for evidence in &mut found.evidence {
            wasm.and_then(|it| it.has(evidence.kind))
                .into_iter()
                .for_each(|named| evidence.clone_from(named));
        }
        found.evidence.dedup();
        // V8 keeps its limits below its root register.
        if function.body(hot).iter().any(|it| it.mnemonic() == "cmp" && it.text.contains("[r13-")) {
            found.evidence.push(findings::evidence(Hazard::StackCheck, "", &Line::default()));
        }
        let checks =
            wasm.iter().flat_map(|it| &it.evidence).filter(|it| it.kind == Hazard::BoundsCheck);
        found.evidence.extend(checks.cloned());
        found
    });
    EngineListing { engine: engine.to_owned(), function, findings }
}
