//! The pipelines are written once, as sweeps along rows. A style says how a sweep steps.

use crate::scalar;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Sub};

/// One `f32`, or a vector of them.
pub trait Arithmetic:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f32, Output = V>> Arithmetic for V {}

pub trait Style: Copy {
    /// The values of one step.
    type Pack: Arithmetic;
    const WIDTH: usize;

    fn load(self, row: &[f32], at: usize) -> Self::Pack;
    fn store(self, row: &mut [f32], at: usize, pack: Self::Pack);

    /// Marks one of two like results of a step, which a compiler would pack into one vector.
    #[inline(always)]
    fn apart(self, pack: Self::Pack) -> Self::Pack {
        pack
    }

    /// Takes the even values and the odd values of two packs.
    #[inline(always)]
    fn unzip(self, first: Self::Pack, second: Self::Pack) -> (Self::Pack, Self::Pack) {
        (first, second)
    }

    #[inline(always)]
    fn zip(self, even: Self::Pack, odd: Self::Pack) -> (Self::Pack, Self::Pack) {
        (even, odd)
    }

    /// The values whose magnitude is above their limit, and 0 for the others.
    fn zero_up_to(self, values: Self::Pack, limits: Self::Pack) -> Self::Pack;
}

/// One element a step.
#[derive(Clone, Copy)]
pub struct Scalar;

impl Style for Scalar {
    type Pack = f32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn load(self, row: &[f32], at: usize) -> f32 {
        scalar::load(&row[at])
    }

    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize, value: f32) {
        scalar::store(&mut row[at], value);
    }

    #[inline(always)]
    fn apart(self, value: f32) -> f32 {
        scalar::in_float_register(value)
    }

    #[inline(always)]
    fn zero_up_to(self, value: f32, limit: f32) -> f32 {
        // A compiler that knew it for a mask would branch on the data instead.
        f32::from_bits(value.to_bits() & scalar::in_register(mask_above(value, limit)))
    }
}

/// Plain loops, left to the compiler.
#[derive(Clone, Copy)]
pub struct Auto;

impl Style for Auto {
    type Pack = f32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn load(self, row: &[f32], at: usize) -> f32 {
        row[at]
    }

    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize, value: f32) {
        row[at] = value;
    }

    #[inline(always)]
    fn zero_up_to(self, value: f32, limit: f32) -> f32 {
        f32::from_bits(value.to_bits() & mask_above(value, limit))
    }
}

/// All ones if the magnitude is above the limit. In integers, where a comparison needs no branch.
#[inline(always)]
fn mask_above(value: f32, limit: f32) -> u32 {
    u32::from(value.to_bits() << 1 > limit.to_bits() << 1).wrapping_neg()
}

/// A vector a step.
#[derive(Clone, Copy)]
pub struct Vectors<S>(pub S);

impl<S: Simd> Style for Vectors<S> {
    type Pack = S::f32s;
    const WIDTH: usize = S::f32s::LEN;

    #[inline(always)]
    fn load(self, row: &[f32], at: usize) -> S::f32s {
        S::f32s::from_slice(self.0, &row[at..at + Self::WIDTH])
    }

    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize, pack: S::f32s) {
        pack.store_slice(&mut row[at..at + Self::WIDTH]);
    }

    #[inline(always)]
    fn unzip(self, first: S::f32s, second: S::f32s) -> (S::f32s, S::f32s) {
        first.deinterleave(second)
    }

    #[inline(always)]
    fn zip(self, even: S::f32s, odd: S::f32s) -> (S::f32s, S::f32s) {
        even.interleave(odd)
    }

    #[inline(always)]
    fn zero_up_to(self, values: S::f32s, limits: S::f32s) -> S::f32s {
        let keep = values.abs().bitcast::<S::i32s>().simd_gt(limits.bitcast::<S::i32s>());
        keep.select(values.bitcast(), S::i32s::splat(self.0, 0)).bitcast()
    }
}

/// Runs `$body` at each step of `0..$count`, with `$style` rebound to the style of that step.
/// The last vector overlaps the one before, so a body must give the same result if it is run twice.
macro_rules! sweep {
    ($style:ident: $type:ty, $at:ident in $count:expr => $body:block) => {{
        let count: usize = $count;
        let width = <$type as Style>::WIDTH;
        if const { <$type as Style>::WIDTH == 1 } {
            for $at in 0..count $body
        } else if let Some(last) = count.checked_sub(width) {
            let mut $at = 0;
            while $at < last {
                // SAFETY: `last` is `count - width`. It spares the body its bounds checks.
                unsafe { std::hint::assert_unchecked($at < $at + width && $at + width <= count) };
                $body
                $at += width;
            }
            let $at = last;
            $body
        } else {
            let $style = $crate::experiments::wavelet::style::Scalar;
            for $at in 0..count $body
        }
    }};
}

pub(super) use sweep;
