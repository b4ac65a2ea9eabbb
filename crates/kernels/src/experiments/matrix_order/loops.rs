use crate::scalar;

/// Down each column. Every load is a row away from the last, in another cache line.
#[inline(always)]
pub fn columns(matrix: &[i32], sums: &mut [i32]) {
    let width = sums.len();
    for (column, sum) in sums.iter_mut().enumerate() {
        *sum = down(matrix, column, width);
    }
}

/// Down each column too, but only eight rows at a time, whose lines stay in the cache.
#[inline(always)]
pub fn tiles(matrix: &[i32], sums: &mut [i32]) {
    let width = sums.len();
    sums.iter_mut().for_each(|sum| scalar::store(sum, 0));
    for band in matrix.chunks(8 * width) {
        for (column, sum) in sums.iter_mut().enumerate() {
            *sum = sum.wrapping_add(down(band, column, width));
        }
    }
}

#[inline(always)]
fn down(rows: &[i32], column: usize, width: usize) -> i32 {
    let (mut index, mut sum) = (column, 0_i32);
    while let Some(value) = rows.get(index) {
        sum = sum.wrapping_add(scalar::load(value));
        index += width;
    }
    sum
}

/// Along each row, in the order of memory.
#[inline(always)]
pub fn rows(matrix: &[i32], sums: &mut [i32]) {
    sums.iter_mut().for_each(|sum| scalar::store(sum, 0));
    for row in matrix.chunks_exact(sums.len()) {
        for (sum, value) in sums.iter_mut().zip(row) {
            let total = sum.wrapping_add(scalar::load(value));
            scalar::store(sum, total);
        }
    }
}

/// Along each row, left to the compiler. Only this order has neighbours to put in a vector.
#[inline(always)]
pub fn auto(matrix: &[i32], sums: &mut [i32]) {
    sums.fill(0);
    for row in matrix.chunks_exact(sums.len()) {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum = sum.wrapping_add(value);
        }
    }
}
