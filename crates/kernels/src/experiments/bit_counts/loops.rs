use super::instructions;
use crate::lanes;
use fearless_simd::{prelude::*, u8x16};

/// Converting to a float finds the top set bit: its position is the exponent.
#[inline(always)]
pub fn leading_zeros_i32<S: Simd>(simd: S, values: S::u32s) -> S::u32s {
    if let Some(counts) = instructions::leading_zeros_i32(simd, values) {
        return counts;
    }
    // A cleared bit below the top one keeps the conversion from rounding up to the next power.
    let safe = values & !(values >> 8);
    let exponents: S::u16s = (to_float::<S>(safe) >> 23).bitcast();
    // A value with its top bit set became negative, and the sign saturates the count to 0.
    let counts = S::u32s::splat(simd, 127 + 31).bitcast::<S::u16s>().saturating_sub(exponents);
    counts.bitcast::<S::i16s>().min(32).bitcast()
}

/// The same trick, on the lowest set bit alone.
#[inline(always)]
pub fn trailing_zeros_i32<S: Simd>(simd: S, values: S::u32s) -> S::u32s {
    if cfg!(target_arch = "aarch64") {
        return leading_zeros_i32(simd, values.reverse_bits());
    }
    if instructions::has_popcount(simd) {
        return ones_below_lowest(simd, values);
    }
    let lowest = values & (S::u32s::splat(simd, 0) - values);
    let exponents = (to_float::<S>(lowest) >> 23) - 127;
    // Bytewise, this caps the 0 case at 32 and clears the sign and any borrow above the count.
    exponents.to_bytes().min(S::u32s::splat(simd, 32).to_bytes()).bitcast()
}

/// A byte shuffle is a 16-entry table: look up each half of the byte, and take the smaller count.
#[inline(always)]
pub fn leading_zeros_u8<S: Simd>(simd: S, bytes: S::u8s) -> S::u8s {
    if let Some(counts) = instructions::leading_zeros_u8(simd, bytes) {
        return counts;
    }
    if instructions::has_popcount(simd) {
        return trailing_zeros_u8(simd, bytes.reverse_bits());
    }
    // The low half needs no mask. x64 gives 0 for an index with its top bit set, which is then the
    // count. wasm gives 0 for any index past the table, so its counts can be added.
    let low = look_up(simd, [8, 7, 6, 6, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4], bytes);
    let none = if cfg!(target_arch = "wasm32") { 0 } else { 8 };
    let high =
        look_up(simd, [none, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0], high_halves::<S>(bytes));
    if cfg!(target_arch = "wasm32") { high + low } else { high.min(low) }
}

/// Two tables again, unless the target can count the ones below the lowest set bit directly.
#[inline(always)]
pub fn trailing_zeros_u8<S: Simd>(simd: S, bytes: S::u8s) -> S::u8s {
    if cfg!(target_arch = "aarch64") {
        return leading_zeros_u8(simd, bytes.reverse_bits());
    }
    // A wasm engine's byte shuffle costs an extra instruction, which tips the balance.
    if instructions::has_popcount(simd) || cfg!(target_arch = "wasm32") {
        return ones_below_lowest(simd, bytes);
    }
    let high =
        look_up(simd, [8, 4, 5, 4, 6, 4, 5, 4, 7, 4, 5, 4, 6, 4, 5, 4], high_halves::<S>(bytes));
    high.min(look_up(simd, [8, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0], bytes & 15))
}

/// One instruction with AVX-512, and two table look-ups a byte with SSE4.2 and AVX2.
#[inline(always)]
pub fn popcount<S: Simd, V: SimdInt<S>>(_: S, values: V) -> V {
    values.count_ones()
}

/// Subtracting 1 sets the bits below the lowest set bit.
#[inline(always)]
fn ones_below_lowest<S: Simd, V: SimdInt<S, ByteVector = S::u8s>>(simd: S, values: V) -> V {
    (!values & (values + lanes::ones::<S, V>(simd))).count_ones()
}

#[inline(always)]
fn to_float<S: Simd>(values: S::u32s) -> S::u32s {
    values.cast_signed().to_float::<S::f32s>().to_bits()
}

/// x64 has no shift of bytes, and a wasm engine would build this mask again for each one.
#[inline(always)]
fn high_halves<S: Simd>(bytes: S::u8s) -> S::u8s {
    (bytes.bitcast::<S::u16s>() >> 4).to_bytes() & 15
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: [u8; 16], indices: S::u8s) -> S::u8s {
    S::u8s::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(indices)
}
