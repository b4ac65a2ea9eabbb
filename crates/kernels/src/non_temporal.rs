//! Stores that go straight to memory. An ordinary store first reads its cache line, which is wasted
//! on a line that will be overwritten whole, and evicted before anything reads it.

use fearless_simd::prelude::*;

/// Bytes. A smaller output may stay in the last-level cache, where ordinary stores are the faster.
const PAST_THE_CACHE: usize = 32 << 20;

/// arm64 cores notice such a loop for themselves, and wasm has no such store.
#[inline(always)]
pub fn pays<T>(output: &[T]) -> bool {
    cfg!(target_arch = "x86_64") && size_of_val(output) >= PAST_THE_CACHE
}

/// Sets `output`, of at least a vector, to `vector(i)` at each place `i`.
#[inline(always)]
pub fn write<S: Simd, V: SimdBase<S>>(output: &mut [V::Element], vector: impl Fn(usize) -> V) {
    // These stores must be aligned, so an ordinary one covers each end.
    let last = output.len() - V::LEN;
    vector(0).store_slice(&mut output[..V::LEN]);
    vector(last).store_slice(&mut output[last..]);
    let mut at = crate::lanes::before_aligned::<S, V>(output);
    while at < last {
        // SAFETY: `at` is a whole number of vectors from an aligned address, and the fence follows.
        unsafe { store(&mut output[at..at + V::LEN], vector(at)) };
        at = crate::scalar::in_register(at + V::LEN);
    }
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// # Safety
/// `to` is one aligned vector, and nothing else uses it until a store fence.
#[inline(always)]
unsafe fn store<S: Simd, V: SimdBase<S>>(to: &mut [V::Element], vector: V) {
    #[cfg(target_arch = "x86_64")]
    if size_of::<V>() == size_of::<S::u8s>() {
        use std::arch::x86_64::{_mm_stream_si128, _mm256_stream_si256, _mm512_stream_si512};
        let (from, to) = (vector.as_slice().as_ptr(), to.as_mut_ptr());
        // SAFETY: both hold one vector of the level's own width, and a vector proves that the CPU has its level.
        return unsafe {
            match size_of::<V>() {
                64 => _mm512_stream_si512(to.cast(), std::ptr::read_unaligned(from.cast())),
                32 => _mm256_stream_si256(to.cast(), std::ptr::read_unaligned(from.cast())),
                _ => _mm_stream_si128(to.cast(), std::ptr::read_unaligned(from.cast())),
            }
        };
    }
    vector.store_slice(to);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(always)]
    fn copy<S: Simd>(simd: S, from: &[u16], to: &mut [u16]) {
        write::<S, S::u16s>(
            to,
            #[inline(always)]
            |at| S::u16s::from_slice(simd, &from[at..][..S::u16s::LEN]),
        );
    }

    #[test]
    fn it_writes_all_of_the_output_and_nothing_else_wherever_that_lies() {
        let source: Vec<u16> = (1..200).collect();
        for (start, length) in (0..33).flat_map(|start| (32..140).map(move |it| (start, it))) {
            let (mut all, mut expected) = ([0; 200], [0; 200]);
            fearless_simd::dispatch!(fearless_simd::Level::new(), simd => copy(simd, &source, &mut all[start..][..length]));
            expected[start..][..length].copy_from_slice(&source[..length]);
            assert_eq!(all, expected);
        }
    }
}
