use crate::scalar;
use fearless_simd::prelude::*;

pub type Bins = [u32; 256];

/// One element a step.
#[inline(always)]
pub fn scalar(values: &[u32], bins: &mut Bins) {
    bins.iter_mut().for_each(|bin| scalar::store(bin, 0));
    count(values, bins);
}

#[inline(always)]
fn count(values: &[u32], bins: &mut Bins) {
    for value in values {
        bins[(scalar::load(value) >> 24) as usize] += 1;
    }
}

/// The plain loop. Two lanes might hit the same bin, so the compiler leaves it scalar.
#[inline(always)]
pub fn auto(values: &[u32], bins: &mut Bins) {
    *bins = [0; 256];
    for value in values {
        bins[(value >> 24) as usize] += 1;
    }
}

/// A vector finds many bins at once, but each must still be taken out and counted by itself.
#[inline(always)]
pub fn simd_extract<S: Simd>(simd: S, values: &[u32], bins: &mut Bins) {
    *bins = [0; 256];
    // With a shift that it knew, the compiler would drop the vector and load single bytes.
    let shift = std::hint::black_box(24);
    let mut vectors = values.chunks_exact(S::u32s::LEN);
    for vector in vectors.by_ref() {
        let indices = S::u32s::from_slice(simd, vector) >> shift;
        for &index in indices.as_slice() {
            bins[usize::from(index as u8)] += 1;
        }
    }
    count(vectors.remainder(), bins);
}
