//! Adding up one field of each record.

/// Try 2, and 64.
const FIELDS: usize = 16;

/// The records, and then their first fields in an array of their own.
pub fn input(size: usize) -> (Vec<[i32; FIELDS]>, Vec<i32>) {
    ((0..size as i32).map(|at| [at; FIELDS]).collect(), (0..size as i32).collect())
}

pub fn array_of_structs(records: &[[i32; FIELDS]], _: &[i32]) -> i32 {
    records.iter().fold(0, |total, record| total.wrapping_add(record[0]))
}

pub fn struct_of_arrays(_: &[[i32; FIELDS]], masses: &[i32]) -> i32 {
    masses.iter().fold(0, |total, &mass| total.wrapping_add(mass))
}
