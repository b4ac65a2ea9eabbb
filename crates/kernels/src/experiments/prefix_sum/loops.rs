use crate::scalar;
use fearless_simd::prelude::*;

/// One element a step, going on from `total`.
#[inline(always)]
pub fn scalar(values: &[u16], totals: &mut [u16], mut total: u16) {
    for (slot, &value) in totals.iter_mut().zip(values) {
        total = total.wrapping_add(value);
        scalar::store(slot, total);
    }
}

/// The plain loop. Each result needs the one before, so the compiler leaves it scalar.
#[inline(always)]
pub fn auto(values: &[u16], totals: &mut [u16]) {
    let mut total = 0_u16;
    for (slot, &value) in totals.iter_mut().zip(values) {
        total = total.wrapping_add(value);
        *slot = total;
    }
}

/// Adding a vector to itself moved up by 1, 2, 4, … lanes gives its own running total in a few
/// steps. Only one add a vector, of the total so far, has to wait for the vector before.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, values: &[u16], totals: &mut [u16]) {
    let width = S::u16s::LEN;
    // Without this hidden zero, the compiler loads the lanes that it is to move one by one.
    let zero = S::u16s::splat(simd, std::hint::black_box(0));
    let last_lane = S::u8s::from_fn(simd, |byte| (2 * width - 2 + byte % 2) as u8);
    let mut before = zero;
    let (mut values, mut totals) = (values.chunks_exact(width), totals.chunks_exact_mut(width));
    for (values, totals) in values.by_ref().zip(totals.by_ref()) {
        let mut running = S::u16s::from_slice(simd, values) + zero;
        running += running.shift_elements_right::<1>(0);
        running += running.shift_elements_right::<2>(0);
        running += running.shift_elements_right::<4>(0);
        running += running.shift_elements_right::<8>(0);
        running += running.shift_elements_right::<16>(0);
        (before + running).store_slice(totals);
        before += running.swizzle_dyn(last_lane);
    }
    scalar(values.remainder(), totals.into_remainder(), before.reduce_max());
}
