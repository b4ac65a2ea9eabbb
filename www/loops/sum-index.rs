//! One sum with three kinds of counter. Does the compiler keep any of them as written?

pub fn counter_u32(values: &[i32]) -> i32 {
    let mut total = 0_i32;
    for index in 0..values.len() as u32 {
        total = total.wrapping_add(values[index as usize]);
    }
    total
}

pub fn counter_u64(values: &[i32]) -> i32 {
    let mut total = 0_i32;
    for index in 0..values.len() as u64 {
        total = total.wrapping_add(values[index as usize]);
    }
    total
}

pub fn iterator(values: &[i32]) -> i32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value))
}
