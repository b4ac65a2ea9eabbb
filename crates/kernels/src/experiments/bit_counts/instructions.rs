//! The counting instructions that only some targets have. Each gives `None` on the others.

use fearless_simd::prelude::*;

/// Whether counting the set bits of each lane is one instruction.
#[inline(always)]
pub fn has_popcount<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}

/// Applies an intrinsic of `$level` to a vector of whatever level, if that is the one.
#[cfg(not(target_arch = "wasm32"))]
macro_rules! on_level {
    ($simd:ident.$as_level:ident(), $level:ident, $values:ident as $vector:ident, $intrinsic:path) => {
        if let Some(level) = $simd.level().$as_level() {
            use fearless_simd::{$level, $vector};
            fearless_simd::kernel!(
                #[inline(always)]
                fn apply(level: $level, values: $vector<$level>) -> $vector<$level> {
                    $intrinsic(values.into()).simd_into(level)
                }
            );
            let counts = apply(level, $vector::from_slice(level, $values.as_slice()));
            return Some(SimdBase::from_slice($simd, counts.as_slice()));
        }
    };
}

#[inline(always)]
pub fn leading_zeros_i32<S: Simd>(_simd: S, _values: S::u32s) -> Option<S::u32s> {
    #[cfg(target_arch = "x86_64")]
    on_level!(_simd.as_avx512(), Avx512, _values as u32x16, std::arch::x86_64::_mm512_lzcnt_epi32);
    #[cfg(target_arch = "aarch64")]
    on_level!(_simd.as_neon(), Neon, _values as u32x4, std::arch::aarch64::vclzq_u32);
    None
}

#[inline(always)]
pub fn leading_zeros_u8<S: Simd>(_simd: S, _bytes: S::u8s) -> Option<S::u8s> {
    #[cfg(target_arch = "aarch64")]
    on_level!(_simd.as_neon(), Neon, _bytes as u8x16, std::arch::aarch64::vclzq_u8);
    None
}
