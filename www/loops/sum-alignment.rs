//! Plain Rust cannot choose where a loop lies, and lanebench aligns yours so that it does not
//! matter. These two should take the same time. Change one, and see how small a difference shows.

pub fn forwards(values: &[i32]) -> i32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value))
}

pub fn subtracting(values: &[i32]) -> i32 {
    values.iter().fold(0_i32, |total, &value| total.wrapping_sub(value)).wrapping_neg()
}
