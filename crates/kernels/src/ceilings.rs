//! The ceilings, which tables call `limit`: an experiment's bytes moved with no work done on them.
//!
//! Each is the widest vector loop, on aligned addresses. Where the C library has a function for the
//! job that is a row too, and a case is measured against whichever is the faster.

use crate::{harness::Variant, lanes};
use fearless_simd::prelude::*;
use std::ops::Range;

/// From the first aligned vector on. A ceiling leaves out the odd words at either end.
#[inline(always)]
fn aligned<S: Simd>(words: &[i32]) -> Range<usize> {
    lanes::before_aligned::<S, S::i32s>(words)..words.len()
}

/// Reads them. Something must be done with each, and an `or` is the least that there is.
#[inline(always)]
pub fn read<S: Simd>(simd: S, words: &[i32], any: &mut i32) {
    let mut seen = [S::i32s::splat(simd, 0); lanes::UNROLL];
    lanes::whole_vectors::<S, S::i32s>(
        aligned::<S>(words),
        #[inline(always)]
        |run| {
            for (seen, vector) in seen.iter_mut().zip(words[run].chunks_exact(S::i32s::LEN)) {
                *seen |= S::i32s::from_slice(simd, vector);
            }
        },
    );
    *any = ((seen[0] | seen[1]) | (seen[2] | seen[3])).simd_ne(0).any_true().into();
}

/// Reads them and writes them back, doubled so that the compiler cannot leave them be.
#[inline(always)]
pub fn rewrite<S: Simd>(simd: S, words: &mut [i32]) {
    lanes::whole_vectors::<S, S::i32s>(
        aligned::<S>(words),
        #[inline(always)]
        |run| {
            let doubled = lanes::load_run(
                simd,
                &words[run.clone()],
                #[inline(always)]
                |vector: S::i32s| vector + vector,
            );
            lanes::store_run(&mut words[run], doubled);
        },
    );
}

#[inline(always)]
pub fn copy<S: Simd>(simd: S, source: &[u8], destination: &mut [u8]) {
    lanes::convert::<S, S::u8s>(
        simd,
        source,
        destination,
        std::convert::identity,
        std::convert::identity,
    );
}

/// The vector loop of a ceiling, at the widest level that this CPU has.
pub fn widest<I: 'static, O: ?Sized + 'static>(variant: Variant<I, O>) -> Variant<I, O> {
    variant.only(crate::harness::is_widest).into_ceiling()
}
