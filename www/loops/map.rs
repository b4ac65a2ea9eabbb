//! Subtracting 1 from each element, with and without a call for every eight.

pub fn inlined(values: &mut [i32]) {
    for value in values {
        *value = value.wrapping_sub(1);
    }
}

pub fn called(values: &mut [i32]) {
    let (eights, rest) = values.as_chunks_mut::<8>();
    eights.iter_mut().for_each(decrement);
    inlined(rest);
}

/// Try `inline(always)`.
#[inline(never)]
fn decrement(eight: &mut [i32; 8]) {
    *eight = eight.map(|value| value.wrapping_sub(1));
}
