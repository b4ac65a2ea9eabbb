use crate::{lanes, scalar};
use fearless_simd::prelude::*;

/// One element a step. Each add waits for the one before.
#[inline(always)]
pub fn scalar(values: &[i32]) -> i32 {
    let mut total = 0_i32;
    for value in values {
        total = total.wrapping_add(scalar::load(value));
    }
    total
}

/// Four totals that do not wait for each other, and a quarter of the branches.
#[inline(always)]
pub fn unrolled(values: &[i32]) -> i32 {
    let (fours, rest) = values.as_chunks::<4>();
    let mut totals = [0_u32; 4];
    for four in fours {
        for (total, value) in totals.iter_mut().zip(four) {
            *total = scalar::in_register(total.wrapping_add_signed(scalar::load(value)));
        }
    }
    totals.into_iter().fold(scalar(rest), i32::wrapping_add_unsigned)
}

/// The plain loop, left to the compiler.
#[inline(always)]
pub fn auto(values: &[i32]) -> i32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value))
}

/// A vector a step. Each lane keeps a total of its own.
#[inline(always)]
pub fn simd_plain<S: Simd>(simd: S, values: &[i32]) -> i32 {
    let mut totals = S::i32s::splat(simd, 0);
    let mut vectors = values.chunks_exact(S::i32s::LEN);
    for vector in vectors.by_ref() {
        totals += S::i32s::from_slice(simd, vector);
    }
    let rest = scalar(vectors.remainder());
    totals.reduce_sum().wrapping_add(rest)
}

/// `simd_plain` with three tricks: four totals, aligned loads, and no scalar tail.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, values: &[i32]) -> i32 {
    let width = S::i32s::LEN;
    if values.len() < width {
        return scalar(values);
    }
    let vector = lanes::inlined(
        #[inline(always)]
        |at: usize| S::i32s::from_slice(simd, &values[at..at + width]),
    );
    // With one total each add would wait for the last. Four let the CPU overlap them.
    let mut totals = [S::i32s::splat(simd, 0); lanes::UNROLL];
    // A load across two cache lines counts double, so the loop starts at an aligned address. One
    // vector takes the elements before that, with a mask to clear the lanes that come after.
    let skip = lanes::to_aligned::<S, S::i32s>(values);
    if let Some(skip) = skip {
        totals[3] = vector(0) & !lanes::last_lanes(simd, width - skip);
    }
    let left = lanes::whole_vectors::<S, S::i32s>(
        skip.unwrap_or(0)..values.len(),
        #[inline(always)]
        |run| {
            for (total, vector) in totals.iter_mut().zip(values[run].chunks_exact(width)) {
                *total += S::i32s::from_slice(simd, vector);
            }
        },
    );
    // The last vector ends where the data does, and a mask clears the lanes already counted.
    if left > 0 {
        totals[3] += vector(values.len() - width) & lanes::last_lanes(simd, left);
    }
    ((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum()
}
