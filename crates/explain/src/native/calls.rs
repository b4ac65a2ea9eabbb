//! Where a function's calls lead.

use super::{
    AddressSpace, arch,
    flow::{Code, target},
    instruction::{Decoded, Flow, Linkage},
};

/// Instructions between a cold call and its way back.
const REJOINS_WITHIN: usize = 32;

/// Where the instruction at `at` leaves the function for, if that is fixed.
pub fn destination(code: &Code, at: usize) -> Option<usize> {
    match code[&at].linkage {
        Linkage::To(address) => Some(address),
        Linkage::Through(register) => {
            code.range(..at).rev().find_map(|(_, it)| match it.linkage {
                Linkage::Sets(set, value) if set == register => Some(value),
                _ => None,
            })?
        }
        _ => None,
    }
}

/// For each call that returns, and each jump that leaves. The C library's are named in the text.
pub fn callees(space: &AddressSpace, code: &Code) -> Vec<Option<usize>> {
    let decode = |at| space.is_executable(at).then(|| arch::decode(space, at));
    let last_return = code.iter().rfind(|(_, it)| it.flow == Flow::Return).map(|(&at, _)| at);
    let rejoins = |mut at: usize| {
        for _ in 0..REJOINS_WITHIN {
            let next = decode(at)?;
            match next.flow {
                Flow::Next => at += next.length,
                _ => {
                    return target(&next)
                        .filter(|it| code.contains_key(it) && Some(*it) <= last_return);
                }
            }
        }
        None
    };
    let callee = |(&at, instruction): (&usize, &Decoded)| {
        let is_cold =
            instruction.flow == Flow::DoubtfulCall && last_return.is_some_and(|last| at > last);
        let callee = match instruction.linkage {
            _ if is_cold && rejoins(at + instruction.length).is_none() => return None,
            Linkage::None | Linkage::Sets(..) => return None,
            _ => destination(code, at),
        };
        let is_named = matches!(instruction.linkage, Linkage::To(_))
            && callee.and_then(|address| space.get_library_function(address)).is_some();
        (!is_named).then(|| callee.filter(|&address| decode(address).is_some()))
    };
    code.iter().filter_map(callee).collect()
}
