use super::{
    AddressSpace,
    instruction::{Decoded, Flow, Linkage, call},
};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

pub fn decode(space: &AddressSpace, address: usize) -> Decoded {
    let Some(instruction) = read_instruction(space, address) else {
        return Decoded::create_trap(4, "<unknown>", Linkage::Unknown);
    };
    let mut text = instruction.to_string();
    let vector_bits = vector_bits(&text);
    let target = address.wrapping_add_signed(relative(&instruction).unwrap_or(0));
    if let Some(dollar) = text.find(" $") {
        text.truncate(dollar);
    }
    let callee = || behind_stub(space, target).unwrap_or(target);
    let (text, flow) = match instruction.opcode {
        Opcode::B => match space.get_library_function(callee()) {
            Some(name) => (format!("b {name}"), Flow::Return),
            None => (text, Flow::Jump(target)),
        },
        Opcode::Bcc(_) | Opcode::CBZ | Opcode::CBNZ | Opcode::TBZ | Opcode::TBNZ => {
            (text, Flow::Branch(target))
        }
        Opcode::BL => call("bl", space.get_library_function(callee())),
        Opcode::RET | Opcode::BR => (text, Flow::Return),
        Opcode::BRK | Opcode::UDF => (text, Flow::Trap),
        _ if relative(&instruction).is_some() => (format!("{text} <constant>"), Flow::Next),
        _ => (text, Flow::Next),
    };
    let linkage = match instruction.opcode {
        Opcode::BL => Linkage::To(callee()),
        Opcode::BLR | Opcode::BR => Linkage::Unknown,
        _ => Linkage::None,
    };
    Decoded { length: 4, text, vector_bits, flow, linkage }
}

/// They are known only for x64.
pub fn effects(_: &AddressSpace, _: usize) -> Option<crate::native::dataflow::Effects> {
    None
}

fn read_instruction(space: &AddressSpace, address: usize) -> Option<Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(space.read(address, &mut [0; 4]))).ok()
}

fn relative(instruction: &Instruction) -> Option<isize> {
    instruction.operands.iter().find_map(|operand| match operand {
        Operand::PCOffset(offset) => Some(*offset as isize),
        _ => None,
    })
}

/// Where a linker's stub leads: it starts with `adrp x16` and a load through `x16`.
fn behind_stub(space: &AddressSpace, address: usize) -> Option<usize> {
    let first = read_instruction(space, address)?;
    if first.opcode != Opcode::ADRP || !matches!(first.operands[0], Operand::Register(_, 16)) {
        return None;
    }
    let second = read_instruction(space, address + 4)?;
    let (Opcode::LDR, Operand::RegPreIndex(16, offset, false)) =
        (second.opcode, second.operands[1])
    else {
        return None;
    };
    let page = (address & !0xfff).wrapping_add_signed(relative(&first)?);
    space.read_pointer(page.wrapping_add_signed(offset as isize))
}

/// Copying or clearing a register does not count, as scalar float code does that too.
fn vector_bits(text: &str) -> u16 {
    let has = |arrangements: [&str; 4]| arrangements.iter().any(|lanes| text.contains(lanes));
    let whole_register = text.split([' ', ',']).skip(1).any(|word| word.starts_with('q'));
    if text.starts_with("mov v") || text.starts_with("movi ") {
        0
    } else if whole_register || has([".16b", ".8h", ".4s", ".2d"]) {
        128
    } else if has([".8b", ".4h", ".2s", ".1d"]) {
        64
    } else {
        0
    }
}

/// An address is built in two steps: `adrp` gives its page, and the next use of that register adds
/// the rest, which moves with every link.
pub fn mask_addresses(lines: &mut [crate::Line]) {
    let mut pages: Vec<String> = Vec::new();
    for line in lines {
        let operands: Vec<String> = line
            .text
            .split([' ', ',', '[', ']'])
            .filter(|word| !word.is_empty())
            .skip(1)
            .map(String::from)
            .collect();
        let Some(written) = operands.first() else { continue };
        if let Some(base) = operands.get(1).filter(|base| pages.contains(base)) {
            match line.mnemonic() {
                "add" | "mov" => line.text = format!("add {written}, {base}, <offset>"),
                "ldr" => line.text = format!("ldr {written}, [{base}, <offset>]"),
                _ => {}
            }
        }
        pages.retain(|register| register[1..] != written[1..] || !written.starts_with(['x', 'w']));
        if line.mnemonic() == "adrp" {
            pages.push(written.clone());
        }
    }
}
