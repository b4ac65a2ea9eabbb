//! Adding up the positive numbers, which come in a random order.

pub fn branching(values: &[i32]) -> i32 {
    let mut total = 0_i32;
    for &value in values {
        if value > 0 {
            // Without `black_box`, the compiler removes the branch by itself.
            total = total.wrapping_add(std::hint::black_box(value));
        }
    }
    total
}

pub fn branchless(values: &[i32]) -> i32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value.max(0)))
}
