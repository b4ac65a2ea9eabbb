use crate::scalar;

/// Words in a cache line.
pub const LINE: usize = 16;
pub const STEPS: usize = 256;

/// Each load gives the address of the next, so the CPU waits out every miss. A call takes up the
/// tour where the last one left it, so over many calls the whole working set is in use.
#[inline(always)]
pub fn dependent(input: &[u32], cursor: &mut usize) -> u32 {
    let (memory, tour) = input.split_at(input.len() / (LINE + 1) * LINE);
    let (mut here, mut total) = (tour[*cursor], 0_u32);
    for _ in 0..STEPS {
        here = scalar::load(&memory[here as usize]);
        total = total.wrapping_add(here);
    }
    // Waiting for the last load keeps the next call from overlapping this one.
    *cursor = (*cursor + STEPS + (here as usize % LINE)) % tour.len();
    total
}

/// The same loads, with their addresses read from a list, so many misses are in flight at once.
#[inline(always)]
pub fn independent(input: &[u32], cursor: &mut usize) -> u32 {
    let (memory, tour) = input.split_at(input.len() / (LINE + 1) * LINE);
    let (mut stop, mut total) = (*cursor, 0_u32);
    for _ in 0..STEPS {
        total = total.wrapping_add(scalar::load(&memory[tour[stop] as usize]));
        stop = if stop + 1 == tour.len() { 0 } else { stop + 1 };
    }
    *cursor = stop;
    total
}
