//! The loops that the tuned variants share.
//!
//! Around a short loop, the start and the tail cost more than the body. Where writing an element
//! twice does no harm, a last vector that overlaps the one before replaces the whole scalar tail.
//! In a long loop the cost is in accesses that straddle two cache lines, so a first, unaligned
//! vector covers the elements up to an aligned address and the body goes on from there.

use crate::{non_temporal, scalar};
use fearless_simd::prelude::*;
use std::{hint::assert_unchecked, ops::Range};

/// Vectors in one step of an unrolled body: enough to hide the loop's own counter and branch.
pub const UNROLL: usize = 4;
/// Up to this many vectors, a loop costs more to start than it saves.
const SHORT: usize = 2 * UNROLL;

/// How many elements to pass over so that a loop's vectors are aligned, unless it is too short for
/// that to pay. The narrower the vector, the fewer loads straddle a line.
#[inline(always)]
pub fn to_aligned<S: Simd, V: SimdBase<S>>(elements: &[V::Element]) -> Option<usize> {
    let pays = elements.len() > V::LEN * if size_of::<V>() > 16 { SHORT } else { 64 };
    pays.then_some(before_aligned::<S, V>(elements))
}

/// The elements before the first address that is a whole number of vectors.
#[inline(always)]
pub fn before_aligned<S: Simd, V: SimdBase<S>>(elements: &[V::Element]) -> usize {
    (elements.as_ptr().addr() / size_of::<V::Element>()).wrapping_neg() % V::LEN
}

/// Walks `range` in whole vectors, and returns how many elements are left over.
///
/// `step` gets runs of vectors: [`UNROLL`] of them from the loop, and then up to three single ones
/// from straight-line code, which needs no set-up.
#[inline(always)]
pub fn whole_vectors<S: Simd, V: SimdBase<S>>(
    range: Range<usize>,
    mut step: impl FnMut(Range<usize>),
) -> usize {
    let (width, run) = (V::LEN, UNROLL * V::LEN);
    // Narrow vectors need a longer step before the loop's own instructions stop counting.
    let stride = if size_of::<V>() > 16 { run } else { 2 * run };
    let mut at = range.start.min(range.end);
    let left = (range.end - at) % stride;
    let end = range.end - left;
    let mut take = inlined(
        #[inline(always)]
        |at: usize, count: usize| {
            // SAFETY: the loop takes whole strides up to `end`, and what follows it takes no more
            // than `left`. Saying so spares `step` its bounds checks.
            unsafe { assert_unchecked(at < at + count && at + count <= range.end) };
            step(at..at + count);
        },
    );
    while at != end {
        take(at, run);
        if stride > run {
            take(at + run, run);
        }
        at = hide_counter(at + stride, end);
    }
    if left < width {
        return left;
    }
    if left >= run {
        take(end, run);
    }
    let (at, left) = (end + left / run * run, left % run);
    for index in 0..UNROLL - 1 {
        if left < (index + 1) * width {
            break;
        }
        take(at + index * width, width);
    }
    left % width
}

/// `counter`, which is at most `end`, where LLVM cannot follow it. It would otherwise split it in
/// two natively, and in wasm give each access an add of its own in place of a constant offset.
#[inline(always)]
fn hide_counter(counter: usize, end: usize) -> usize {
    if cfg!(target_arch = "wasm32") { counter.min(end) } else { scalar::in_register(counter) }
}

/// Sets `output`, of at least one vector, to what `results` gives for runs of whole vectors. The
/// first and the last may overlap their neighbours.
#[inline(always)]
pub fn overwrite<S: Simd, V: SimdBase<S>>(
    output: &mut [V::Element],
    results: impl Fn(Range<usize>) -> [V; UNROLL],
) {
    let (width, length) = (V::LEN, output.len());
    let step = inlined(
        #[inline(always)]
        |output: &mut [V::Element], run: Range<usize>| {
            store_run(&mut output[run.clone()], results(run));
        },
    );
    if length <= SHORT * width {
        for index in 0..SHORT - 1 {
            if length <= (index + 1) * width {
                break;
            }
            step(output, index * width..(index + 1) * width);
        }
        return step(output, length - width..length);
    }
    if non_temporal::pays(output) {
        return non_temporal::write::<S, V>(
            output,
            #[inline(always)]
            |at| results(at..at + width)[0],
        );
    }
    // A store that straddles costs more than such a load, so even narrow ones are aligned.
    step(output, 0..width);
    let left = whole_vectors::<S, V>(
        1 + before_aligned::<S, V>(&output[1..])..length,
        #[inline(always)]
        |run| step(output, run),
    );
    if left > 0 {
        step(output, length - width..length);
    }
}

/// Loads a run of up to [`UNROLL`] vectors, each through `operation`. All of a run's loads should
/// come before its stores, which the CPU must otherwise check them against.
#[inline(always)]
pub fn load_run<S: Simd, V: SimdBase<S>>(
    simd: S,
    run: &[V::Element],
    operation: impl Fn(V) -> V,
) -> [V; UNROLL] {
    let mut vectors = [operation(V::from_slice(simd, &run[..V::LEN])); UNROLL];
    for index in 1..run.len() / V::LEN {
        vectors[index] = operation(V::from_slice(simd, &run[index * V::LEN..][..V::LEN]));
    }
    vectors
}

#[inline(always)]
pub fn store_run<S: Simd, V: SimdBase<S>>(run: &mut [V::Element], vectors: [V; UNROLL]) {
    for index in 0..run.len() / V::LEN {
        vectors[index].store_slice(&mut run[index * V::LEN..][..V::LEN]);
    }
}

/// `simd_plain` with three tricks: four vectors a step, aligned stores, and a last vector that
/// overlaps the one before in place of a scalar tail. `one` is for slices shorter than 128 bits.
#[inline(always)]
#[expect(clippy::redundant_closure, reason = "a call through a reference is not always inlined")]
pub fn convert<S: Simd, V: SimdBase<S>>(
    simd: S,
    source: &[V::Element],
    destination: &mut [V::Element],
    operation: impl Fn(V) -> V,
    one: impl Fn(V::Element) -> V::Element,
) {
    let length = source.len().min(destination.len());
    let (source, destination) = (&source[..length], &mut destination[..length]);
    if length < V::LEN {
        return convert_short(simd, source, destination, operation, one);
    }
    overwrite::<S, V>(
        destination,
        #[inline(always)]
        |run| {
            load_run(
                simd,
                &source[run],
                #[inline(always)]
                |vector| operation(vector),
            )
        },
    );
}

/// Less than one vector: 128 bits at a time, in the vector's first lanes.
#[inline(always)]
fn convert_short<S: Simd, V: SimdBase<S>>(
    simd: S,
    source: &[V::Element],
    destination: &mut [V::Element],
    operation: impl Fn(V) -> V,
    one: impl Fn(V::Element) -> V::Element,
) {
    let block = V::Block::LEN;
    let Some(last) = source.len().checked_sub(block) else {
        for (from, to) in source.iter().zip(destination) {
            *to = one(scalar::load(from));
        }
        return;
    };
    for start in (0..V::LEN).step_by(block) {
        let at = start.min(last);
        let result = operation(V::block_splat(V::Block::from_slice(simd, &source[at..][..block])));
        destination[at..][..block].copy_from_slice(&result.as_slice()[..block]);
        if at == last {
            break;
        }
    }
}

/// Lets a closure that is bound to a name carry `#[inline(always)]`. Vector code that is not
/// inlined into its kernel loses the kernel's instruction set.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

/// `bits` in every 32 bits of a vector, which the native compiler must keep in a register. A
/// constant that it knows, it may fetch again for each use. That is the cheaper way for 128 bits.
#[inline(always)]
pub fn held<S: Simd, V: SimdInt<S, ByteVector = S::u8s>>(simd: S, bits: u32) -> V {
    let bits = if size_of::<V>() > 16 { scalar::in_register(bits) } else { bits };
    S::u32s::splat(simd, bits).bitcast()
}

/// A vector with every bit set. AVX-512 would make it anew for each use, with an instruction that
/// waits for whatever its register last held.
#[inline(always)]
pub fn ones<S: Simd, V: SimdInt<S, ByteVector = S::u8s>>(simd: S) -> V {
    if size_of::<V>() > 32 {
        held::<S, V>(simd, u32::MAX)
    } else {
        S::u8s::splat(simd, u8::MAX).bitcast()
    }
}

/// A vector with its last `count` lanes set to all ones, and the others to 0.
#[inline(always)]
pub fn last_lanes<S: Simd>(simd: S, count: usize) -> S::i32s {
    const WIDEST: usize = 16;
    const RAMP: [[i32; WIDEST]; 2] = [[0; WIDEST], [-1; WIDEST]];
    let start = WIDEST - S::i32s::LEN + count.min(S::i32s::LEN);
    S::i32s::from_slice(simd, &RAMP.as_flattened()[start..][..S::i32s::LEN])
}
