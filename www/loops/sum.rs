//! Adding up an array. Each `pub fn` is a variant, and the first is the baseline.

pub fn ordinary(values: &[i32]) -> i32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value))
}

/// `black_box` hides the total from the compiler, which then cannot use vectors. Try without it.
pub fn one_at_a_time(values: &[i32]) -> i32 {
    let mut total = 0_i32;
    for &value in values {
        total = std::hint::black_box(total.wrapping_add(value));
    }
    total
}
