use crate::lanes;
use fearless_simd::prelude::*;

/// One instruction a vector, so the loop around it decides the time.
#[inline(always)]
pub fn not<S: Simd, V: SimdInt<S, ByteVector = S::u8s>>(simd: S, values: V) -> V {
    values ^ lanes::ones::<S, V>(simd)
}

#[inline(always)]
pub fn shift_left<S: Simd, V: SimdInt<S>>(_: S, values: V) -> V {
    values << 3
}

/// x64 has no shift of bytes. It can shift 16-bit lanes, once the bits that would cross over are
/// masked off, and a mask that comes first shares an instruction with the load.
#[inline(always)]
pub fn shift_left_bytes<S: Simd>(simd: S, bytes: S::u8s) -> S::u8s {
    if cfg!(target_arch = "aarch64") {
        return shift_left(simd, bytes);
    }
    shift_left(simd, (bytes & lanes::held::<S, S::u8s>(simd, 0x1f1f_1f1f)).bitcast::<S::u16s>())
        .to_bytes()
}
