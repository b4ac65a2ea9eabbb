use crate::{lanes, scalar};
use fearless_simd::prelude::*;

/// A real branch for each element. The store inside it must happen only when it is taken, so
/// neither the Rust compiler nor a wasm engine can turn it into arithmetic.
#[inline(always)]
pub fn branching(values: &[i32], total: &mut i32) {
    let mut sum = 0_i32;
    scalar::store(total, sum);
    for value in values {
        let value = scalar::load(value);
        if value > 0 {
            sum = sum.wrapping_add(value);
            scalar::store(total, sum);
        }
    }
}

/// The sign, spread over all 32 bits, masks out the negative values: nothing to predict.
#[inline(always)]
pub fn branchless(values: &[i32]) -> i32 {
    let mut sum = 0_i32;
    for value in values {
        let value = scalar::load(value);
        sum = sum.wrapping_add(value & !(value >> 31));
    }
    sum
}

/// Lanes cannot branch apart, so vector code is always branchless.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, values: &[i32]) -> i32 {
    let width = S::i32s::LEN;
    // As in `sum`: start at an aligned address, and keep four totals that need not wait.
    let (head, body) = values.split_at(lanes::to_aligned::<S, S::i32s>(values).unwrap_or(0));
    let mut totals = [S::i32s::splat(simd, 0); lanes::UNROLL];
    let mut steps = body.chunks_exact(lanes::UNROLL * width);
    for step in steps.by_ref() {
        scalar::keep_rolled();
        for (total, vector) in totals.iter_mut().zip(step.chunks_exact(width)) {
            // The larger of a value and 0 is the value if it is positive, with no test to take.
            *total += S::i32s::from_slice(simd, vector).max(0);
        }
    }
    let ends = branchless(head).wrapping_add(branchless(steps.remainder()));
    ((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum().wrapping_add(ends)
}
