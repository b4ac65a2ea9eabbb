//! Takes the linker out of the result.
//!
//! A short loop can take twice as long when it crosses a 64-byte line, and stable Rust has no way
//! to align a loop without compiler flags, which `cargo install` ignores. So each kernel is
//! compiled four times, starting 0, 16, 32 and 48 bytes into a line wherever the linker puts it,
//! and the module reads the copies and runs the one whose loops cross the fewest lines.

#[cfg(not(target_arch = "wasm32"))]
pub use lanebench_explain::native::best_placed as best_copy;

/// A wasm module has one copy.
#[cfg(target_arch = "wasm32")]
pub fn best_copy(_addresses: &[usize]) -> usize {
    0
}

/// Makes the code after it start `OFFSET` bytes into a 64-byte line, for the price of one jump.
/// A wasm engine places its own code, so there it does nothing.
#[inline(always)]
pub fn start_at<const OFFSET: usize>() {
    #[cfg(not(target_arch = "wasm32"))]
    // SAFETY: it jumps over its own padding, and touches no register, flag or memory.
    unsafe {
        std::arch::asm!(
            jump_to_offset!(),
            offset = const OFFSET,
            options(nostack, preserves_flags),
        );
    }
}

/// Assembly that goes on at label `2`, which lies `{offset}` bytes into a 64-byte line.
#[cfg(target_arch = "x86_64")]
macro_rules! jump_to_offset {
    () => {
        "jmp 2f\n.p2align 6, 0xcc\n.fill {offset}, 1, 0xcc\n2:"
    };
}

/// On arm64 Windows, LLVM needs a function's length for its unwind table before it has worked out
/// any alignment. So there the copies are only shifted, and the host still runs the best of them.
#[cfg(all(target_arch = "aarch64", windows))]
macro_rules! jump_to_offset {
    () => {
        "b 2f\n.fill {offset}, 1, 0\n2:"
    };
}

#[cfg(all(target_arch = "aarch64", not(windows)))]
macro_rules! jump_to_offset {
    () => {
        "b 2f\n.p2align 6\n.fill {offset}, 1, 0\n2:"
    };
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use jump_to_offset;
