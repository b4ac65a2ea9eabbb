use crate::{lanes, scalar};
use fearless_simd::prelude::*;

/// One element a step.
#[inline(always)]
pub fn scalar(elements: &mut [u16], value: u16) {
    for element in elements {
        scalar::store(element, value);
    }
}

/// The plain loop, left to the compiler.
#[inline(always)]
pub fn auto(elements: &mut [u16], value: u16) {
    for element in elements {
        *element = value;
    }
}

/// A vector a step, and then the elements that are left, one at a time.
#[inline(always)]
pub fn simd_plain<S: Simd>(simd: S, elements: &mut [u16], value: u16) {
    let mut vectors = elements.chunks_exact_mut(S::u16s::LEN);
    for vector in vectors.by_ref() {
        S::u16s::splat(simd, value).store_slice(vector);
    }
    scalar(vectors.into_remainder(), value);
}

/// One store from each end, overlapping in the middle, covers any length up to twice the store's.
/// Longer slices get whole vectors, of which the last overlaps.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, elements: &mut [u16], value: u16) {
    let (width, length) = (S::u16s::LEN, elements.len());
    let vector = S::u16s::splat(simd, value);
    if length < width {
        // Too short for one vector, so it takes the widest piece of one that fits.
        let lanes = vector.as_slice();
        return match length {
            16.. => both_ends(elements, &lanes[..16.min(width)]),
            8.. => both_ends(elements, &lanes[..8]),
            4.. => both_ends(elements, &lanes[..4]),
            2.. => both_ends(elements, &lanes[..2]),
            _ => scalar(elements, value),
        };
    }
    lanes::overwrite::<S, S::u16s>(
        elements,
        #[inline(always)]
        |_| [vector; lanes::UNROLL],
    );
}

#[inline(always)]
fn both_ends(elements: &mut [u16], lanes: &[u16]) {
    let last = elements.len() - lanes.len();
    elements[..lanes.len()].copy_from_slice(lanes);
    elements[last..].copy_from_slice(lanes);
}
