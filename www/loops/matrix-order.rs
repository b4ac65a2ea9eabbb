//! Adding up each column of a matrix with `size` rows.

/// Try 65, which is no power of two.
const WIDTH: usize = 64;

pub fn input(size: usize) -> Vec<[i32; WIDTH]> {
    (0..size).map(|row| std::array::from_fn(|column| (row ^ column) as i32)).collect()
}

pub fn columns(matrix: &[[i32; WIDTH]]) -> [i32; WIDTH] {
    std::array::from_fn(|column| {
        matrix.iter().fold(0_i32, |sum, row| sum.wrapping_add(row[column]))
    })
}

pub fn rows(matrix: &[[i32; WIDTH]]) -> [i32; WIDTH] {
    let mut sums = [0_i32; WIDTH];
    for row in matrix {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum = sum.wrapping_add(value);
        }
    }
    sums
}
