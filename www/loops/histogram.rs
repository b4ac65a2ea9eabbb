//! Counting bytes into bins.

pub fn one_table(bytes: &[u8]) -> [u32; 256] {
    let mut bins = [0; 256];
    for &byte in bytes {
        bins[usize::from(byte)] += 1;
    }
    bins
}

/// Equal neighbours then do not wait for each other. Random bytes have few of those.
pub fn four_tables(bytes: &[u8]) -> [u32; 256] {
    let (fours, rest) = bytes.as_chunks::<4>();
    let mut tables = [one_table(rest), [0; 256], [0; 256], [0; 256]];
    for four in fours {
        for (bins, &byte) in tables.iter_mut().zip(four) {
            bins[usize::from(byte)] += 1;
        }
    }
    std::array::from_fn(|bin| tables.iter().map(|bins| bins[bin]).sum())
}
