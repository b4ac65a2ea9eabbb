//! Loading 8 bytes from each 64-byte cache line. From offset 57 on, they lie in two lines.

pub fn input(size: usize) -> Vec<u8> {
    vec![1; 64 * (size + 2)]
}

pub fn offset_0(bytes: &[u8]) -> u64 {
    at_offset(bytes, 0)
}

pub fn offset_60(bytes: &[u8]) -> u64 {
    at_offset(bytes, 60)
}

fn at_offset(bytes: &[u8], offset: usize) -> u64 {
    let first_line = bytes.as_ptr().addr().wrapping_neg() % 64;
    let lines = bytes[first_line + offset..][..bytes.len() - 128].as_chunks::<64>().0;
    let word = |line: &[u8; 64]| u64::from_ne_bytes(line.as_chunks().0[0]);
    lines.iter().map(word).fold(0, u64::wrapping_add)
}
