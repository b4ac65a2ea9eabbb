//! What the decoders of all architectures share.

/// One instruction.
pub struct Decoded {
    pub length: usize,
    /// Without the target, if it is a jump or a branch.
    pub text: String,
    pub vector_bits: u16,
    pub flow: Flow,
    pub linkage: Linkage,
}

impl Decoded {
    /// Stands for bytes that cannot be decoded.
    pub fn create_trap(length: usize, text: &str, linkage: Linkage) -> Self {
        Self { length, text: text.to_owned(), vector_bits: 0, flow: Flow::Trap, linkage }
    }
}

/// An instruction's part in reaching another function. Registers go by the decoder's numbers.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(target_arch = "aarch64", expect(dead_code, reason = "its calls go through stubs"))]
pub enum Linkage {
    None,
    To(usize),
    Through(u8),
    Unknown,
    /// With the pointer that it gets, if that is from a fixed place.
    Sets(u8, Option<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    Jump(usize),
    Branch(usize),
    /// A call to a function that may never return, as a panic does not.
    DoubtfulCall,
    Return,
    Trap,
}

/// The text and flow of a call, made with `mnemonic`.
pub fn call(mnemonic: &str, library_function: Option<&str>) -> (String, Flow) {
    match library_function {
        Some(name) => (format!("{mnemonic} {name}"), Flow::Next),
        None => (format!("{mnemonic} <function>"), Flow::DoubtfulCall),
    }
}
