use crate::{lanes, scalar};
use fearless_simd::prelude::*;

/// One accumulator. Each add waits two to four cycles for the one before.
#[inline(always)]
pub fn scalar(values: &[f32]) -> f32 {
    let mut total = 0.0;
    for value in values {
        total += scalar::load(value);
    }
    total
}

/// The plain loop. Float addition rounds differently in another order, so the compiler may not
/// split it into lanes.
#[inline(always)]
pub fn auto(values: &[f32]) -> f32 {
    values.iter().sum()
}

/// `N` chains of adds, still one element to an instruction, which the CPU overlaps.
#[inline(always)]
pub fn accumulators<const N: usize>(values: &[f32]) -> f32 {
    let (steps, rest) = values.as_chunks::<N>();
    let mut totals = [0.0; N];
    for step in steps {
        for (total, value) in totals.iter_mut().zip(step) {
            *total = scalar::in_float_register(*total + scalar::load(value));
        }
    }
    totals.into_iter().fold(scalar(rest), |all, total| all + total)
}

/// A chain for each lane, which is the other order that the compiler may not choose.
#[inline(always)]
pub fn simd_plain<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let mut totals = S::f32s::splat(simd, 0.0);
    let mut vectors = values.chunks_exact(S::f32s::LEN);
    for vector in vectors.by_ref() {
        totals += S::f32s::from_slice(simd, vector);
    }
    totals.reduce_sum() + scalar(vectors.remainder())
}

/// Eight vectors of totals: enough for two adders that each take four cycles.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let width = S::f32s::LEN;
    // The loop starts at an aligned address, where no load lies across two cache lines.
    let (head, body) = values.split_at(lanes::to_aligned::<S, S::f32s>(values).unwrap_or(0));
    let mut totals = [S::f32s::splat(simd, 0.0); 8];
    let mut steps = body.chunks_exact(totals.len() * width);
    for step in steps.by_ref() {
        for (total, vector) in totals.iter_mut().zip(step.chunks_exact(width)) {
            *total += S::f32s::from_slice(simd, vector);
        }
    }
    // Added as a tree, they wait for three adds in place of seven.
    let [a, b, c, d, e, f, g, h] = totals;
    let mut total = ((a + b) + (c + d)) + ((e + f) + (g + h));
    let mut vectors = steps.remainder().chunks_exact(width);
    for vector in vectors.by_ref() {
        total += S::f32s::from_slice(simd, vector);
    }
    total.reduce_sum() + (scalar(head) + scalar(vectors.remainder()))
}
