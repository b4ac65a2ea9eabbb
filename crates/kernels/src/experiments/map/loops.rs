use crate::{harness::Context, lanes, scalar};
use fearless_simd::{i32x4, prelude::*};

/// One element a step.
#[inline(always)]
pub fn scalar(values: &mut [i32]) {
    for value in values {
        scalar::store(value, value.wrapping_sub(1));
    }
}

/// The plain loop, left to the compiler.
#[inline(always)]
pub fn auto(values: &mut [i32]) {
    for value in values {
        *value = value.wrapping_sub(1);
    }
}

/// A vector a step, and then the elements that are left, one at a time.
#[inline(always)]
pub fn simd_plain<S: Simd>(simd: S, values: &mut [i32]) {
    let mut vectors = values.chunks_exact_mut(S::i32s::LEN);
    for vector in vectors.by_ref() {
        (S::i32s::from_slice(simd, vector) - 1).store_slice(vector);
    }
    scalar(vectors.into_remainder());
}

/// `each_run` hands out aligned runs of four vectors. `decrement` is inlined into its loop, so
/// each vector costs a load, a subtraction and a store.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, values: &mut [i32]) {
    each_run(
        simd,
        values,
        #[inline(always)]
        |run| decrement(simd, run),
    );
}

/// Each vector costs a call through a pointer that the compiler cannot see through.
#[inline(always)]
pub fn simd_indirect<S: Simd>(simd: S, values: &mut [i32], context: &mut Context<i32, [i32]>) {
    let callee = context.helper;
    each_run(
        simd,
        values,
        #[inline(always)]
        |run| {
            run.chunks_exact_mut(S::i32s::LEN).for_each(|vector| callee.call(&[], vector, context));
        },
    );
}

/// The vector of ones is rebuilt each step: small stores to the stack, then one wide load, which
/// has to wait until they have all reached the cache.
#[inline(always)]
pub fn simd_rebroadcast<S: Simd>(simd: S, values: &mut [i32]) {
    let mut ones = S::i32s::splat(simd, 0);
    each_run(
        simd,
        values,
        #[inline(always)]
        |run| {
            for vector in run.chunks_exact_mut(S::i32s::LEN) {
                for lane in ones.as_mut_slice() {
                    scalar::store(lane, 1);
                }
                (S::i32s::from_slice(simd, vector) - ones).store_slice(vector);
            }
        },
    );
}

/// Up to four whole vectors.
#[inline(always)]
pub fn decrement<S: Simd>(simd: S, run: &mut [i32]) {
    let results = lanes::load_run(
        simd,
        run,
        #[inline(always)]
        |vector: S::i32s| vector - 1,
    );
    lanes::store_run(run, results);
}

/// A vector body and a scalar tail. In place, an overlapping last vector would subtract twice.
#[inline(always)]
fn each_run<S: Simd>(simd: S, values: &mut [i32], mut step: impl FnMut(&mut [i32])) {
    let skip = lanes::to_aligned::<S, S::i32s>(values);
    if let Some(skip) = skip {
        less_than_a_vector(simd, &mut values[..skip]);
    }
    let length = values.len();
    let left = lanes::whole_vectors::<S, S::i32s>(
        skip.unwrap_or(0)..length,
        #[inline(always)]
        |run| step(&mut values[run]),
    );
    if left > 0 {
        less_than_a_vector(simd, &mut values[length - left..]);
    }
}

/// 128 bits at a time where vectors are wider than that, and then at most three single elements.
#[inline(always)]
fn less_than_a_vector<S: Simd>(simd: S, values: &mut [i32]) {
    let (fours, rest) = values.as_chunks_mut::<4>();
    for four in fours.iter_mut().take(S::i32s::LEN / 4 - 1) {
        (i32x4::load_array_ref(simd, four) - 1).store_array(four);
    }
    for index in 0..3 {
        let Some(value) = rest.get_mut(index) else { break };
        scalar::store(value, value.wrapping_sub(1));
    }
}
