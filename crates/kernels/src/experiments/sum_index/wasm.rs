//! wasm has no inline assembly, and a compiler turns any counter that it can follow into a stepped
//! pointer. So the counted forms step by `(i ^ zero) + 1`, with a zero that it cannot see.

use crate::scalar;
use std::hint::black_box;

/// An `i32` counter.
#[inline(always)]
pub fn inc32_cmp32(values: &[i32]) -> i32 {
    let zero = black_box(0);
    let (mut total, mut i) = (0_i32, 0_usize);
    while i < values.len() {
        total = total.wrapping_add(scalar::load(&values[i]));
        i = (i ^ zero) + 1;
    }
    total
}

/// An `i64` counter, narrowed to an address each step.
#[inline(always)]
pub fn inc64_cmp64(values: &[i32]) -> i32 {
    let zero = black_box(0);
    let (mut total, mut i) = (0_i32, 0_u64);
    while i < values.len() as u64 {
        // SAFETY: `i` is below the length, so it also fits a `usize`.
        total = total.wrapping_add(scalar::load(unsafe { values.get_unchecked(i as usize) }));
        i = (i ^ zero) + 1;
    }
    total
}

/// The same with a bounds check, which stays because the compiler cannot tell that the loop ends
/// at the length.
#[inline(always)]
pub fn inc64_cmp64_checked(values: &[i32]) -> i32 {
    let (zero, end) = black_box((0, values.len() as u64));
    let (mut total, mut i) = (0_i32, 0_u64);
    while i < end {
        total = total.wrapping_add(scalar::load(&values[i as usize]));
        i = (i ^ zero) + 1;
    }
    total
}

/// No counter: the pointer steps to the end, with the same hidden zero so that the forms compare.
#[inline(always)]
pub fn pointer(values: &[i32]) -> i32 {
    let zero = black_box(0);
    let std::ops::Range { start: mut next, end } = values.as_ptr_range();
    let mut total = 0_i32;
    while next < end {
        // SAFETY: `next` moves by whole elements and is still inside the slice.
        total = total.wrapping_add(scalar::load(unsafe { &*next }));
        next = next.map_addr(|address| address ^ zero).wrapping_add(1);
    }
    total
}
