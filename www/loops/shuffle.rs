//! Reordering each 16 bytes. The compiler can pick a shuffle only for an order that it knows.

const ORDER: [u8; 16] = [15, 0, 14, 1, 13, 2, 12, 3, 11, 4, 10, 5, 9, 6, 8, 7];

pub fn hidden_order(bytes: &mut [u8]) {
    reorder(bytes, std::hint::black_box(ORDER));
}

pub fn known_order(bytes: &mut [u8]) {
    reorder(bytes, ORDER);
}

#[inline(always)]
fn reorder(bytes: &mut [u8], order: [u8; 16]) {
    for block in bytes.as_chunks_mut::<16>().0 {
        *block = order.map(|index| block[usize::from(index % 16)]);
    }
}
