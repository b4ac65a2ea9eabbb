use fearless_simd::{i32x4, prelude::*};

/// Words in a cache line.
pub const LINE: usize = 16;

/// One 16-byte load from each 64-byte line, starting `bytes` into it. Past 48, every load needs two
/// lines. Eight totals keep the adds from being the bottleneck.
#[inline(always)]
pub fn offset<S: Simd>(simd: S, memory: &[i32], bytes: usize) -> i32 {
    let lines = memory[bytes / 4..][..memory.len() - LINE].as_chunks::<LINE>().0;
    let (steps, rest) = lines.as_chunks::<8>();
    let mut totals = [i32x4::splat(simd, 0); 8];
    for step in steps {
        for (total, line) in totals.iter_mut().zip(step) {
            *total += i32x4::from_slice(simd, &line[..4]);
        }
    }
    let [a, b, c, d, e, f, g, h] = totals;
    let mut total = ((a + b) + (c + d)) + ((e + f) + (g + h));
    for line in rest {
        total += i32x4::from_slice(simd, &line[..4]);
    }
    total.reduce_sum()
}
