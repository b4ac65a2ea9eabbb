//! Counting leading zeros. Most vector units have no instruction for it, but can convert to floats.

pub fn instruction(values: &[u32], counts: &mut [u32]) {
    for (count, value) in counts.iter_mut().zip(values) {
        *count = value.leading_zeros();
    }
}

pub fn exponent(values: &[u32], counts: &mut [u32]) {
    for (count, value) in counts.iter_mut().zip(values) {
        // A cleared bit below the top one keeps the conversion from rounding up.
        let float = (value & !(value >> 8)) as i32 as f32;
        *count = (127 + 31_u32).saturating_sub(float.to_bits() >> 23).min(32);
    }
}
