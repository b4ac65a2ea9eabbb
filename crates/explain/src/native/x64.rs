use super::{
    AddressSpace,
    instruction::{Decoded, Flow, Linkage, call},
};
use crate::native::dataflow::Effects;
use iced_x86::{
    Code, Decoder, DecoderOptions, FlowControl, Formatter, Instruction, IntelFormatter,
    MemorySizeOptions, Mnemonic, OpKind, Register,
};
use std::cell::RefCell;

thread_local! {
    static FORMATTER: RefCell<IntelFormatter> = RefCell::new({
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_rip_relative_addresses(true);
        options.set_memory_size_options(MemorySizeOptions::Minimal);
        formatter
    });
}

pub fn decode(space: &AddressSpace, address: usize) -> Decoded {
    describe(&read_instruction(space, address), Some(space))
}

pub fn effects(space: &AddressSpace, address: usize) -> Option<Effects> {
    Some(super::x64_effects::of(&read_instruction(space, address), Register::RSP))
}

/// `space` is the memory that the code runs in, if that can be read.
pub fn describe(instruction: &Instruction, space: Option<&AddressSpace>) -> Decoded {
    let library_function = |address| space?.get_library_function(address);
    let mut text = String::new();
    FORMATTER.with_borrow_mut(|formatter| formatter.format(instruction, &mut text));
    if let Some((before, after)) = text.split_once("[rip") {
        text =
            format!("{before}[<constant>]{}", after.split_once(']').map_or("", |(_, rest)| rest));
    }
    let mnemonic = text.split(' ').next().unwrap_or_default().to_owned();
    let near = instruction.near_branch_target() as usize;
    let slot = || {
        instruction
            .is_ip_rel_memory_operand()
            .then(|| space?.read_pointer(instruction.ip_rel_memory_address() as usize))?
    };
    let vector_bits = vector_bits(instruction, &mnemonic);
    let (text, flow) = match instruction.flow_control() {
        FlowControl::UnconditionalBranch => (mnemonic, Flow::Jump(near)),
        FlowControl::ConditionalBranch => (mnemonic, Flow::Branch(near)),
        FlowControl::Call => call("call", library_function(near)),
        FlowControl::IndirectCall => {
            slot().map_or((text, Flow::Next), |target| call("call", library_function(target)))
        }
        FlowControl::IndirectBranch => (
            slot().and_then(library_function).map_or(text, |name| format!("jmp {name}")),
            Flow::Return,
        ),
        FlowControl::Return => (text, Flow::Return),
        FlowControl::Interrupt | FlowControl::Exception => (text, Flow::Trap),
        _ => (text, Flow::Next),
    };
    let register = instruction.op0_register().full_register();
    let linkage = match instruction.flow_control() {
        FlowControl::Call => Linkage::To(near),
        FlowControl::IndirectCall | FlowControl::IndirectBranch => match slot() {
            Some(target) => Linkage::To(target),
            None if register.is_gpr() => Linkage::Through(register as u8),
            None => Linkage::Unknown,
        },
        _ if register.is_gpr()
            && ![Mnemonic::Push, Mnemonic::Pop, Mnemonic::Cmp, Mnemonic::Test]
                .contains(&instruction.mnemonic()) =>
        {
            Linkage::Sets(
                register as u8,
                (instruction.code() == Code::Mov_r64_rm64).then(slot).flatten(),
            )
        }
        _ => Linkage::None,
    };
    Decoded { length: instruction.len(), text, vector_bits, flow, linkage }
}

fn read_instruction(space: &AddressSpace, address: usize) -> Instruction {
    const MAX_LENGTH: usize = 15;
    let mut buffer = [0; MAX_LENGTH];
    Decoder::with_ip(64, space.read(address, &mut buffer), address as u64, DecoderOptions::NONE)
        .decode()
}

/// Scalar floats live in vector registers too, and are copied, cleared and given their sign with
/// packed instructions. None of that counts.
fn vector_bits(instruction: &Instruction, mnemonic: &str) -> u16 {
    let operands = || 0..instruction.op_count();
    let widest = operands()
        .map(|operand| instruction.op_register(operand))
        .filter(|register| register.is_vector_register())
        .map(|register| 8 * register.size() as u16)
        .max()
        .unwrap_or(0);
    let name = mnemonic.strip_prefix('v').unwrap_or(mnemonic);
    let touches_memory = operands().any(|operand| instruction.op_kind(operand) == OpKind::Memory);
    let one_value = !name.starts_with('p')
        && !name.starts_with("broadcast")
        && (name.ends_with("ss")
            || name.ends_with("sd")
            || name.ends_with("2si")
            || matches!(name, "movd" | "movq"));
    let clears = name == "pxor"
        && operands().all(|operand| instruction.op_register(operand) == instruction.op0_register());
    let housekeeping = clears
        || matches!(name, "xorps" | "andps" | "andnps" | "orps")
        || (name.starts_with("mov") && (!touches_memory || instruction.is_ip_rel_memory_operand()));
    if widest == 128 && (one_value || housekeeping) { 0 } else { widest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clearing_a_register_is_not_vector_work_but_combining_two_is() {
        for (bytes, name, bits) in [
            (&[0x66, 0x0f, 0xef, 0xed][..], "pxor", 0), // xmm5, xmm5
            (&[0x66, 0x0f, 0xef, 0xec], "pxor", 128),   // xmm5, xmm4
            (&[0x66, 0x0f, 0xef, 0x28], "pxor", 128),   // xmm5, [rax]
            (&[0x0f, 0x14, 0xca], "unpcklps", 128),
        ] {
            let instruction = Decoder::new(64, bytes, DecoderOptions::NONE).decode();
            assert_eq!(vector_bits(&instruction, name), bits, "{bytes:x?}");
        }
    }
}
