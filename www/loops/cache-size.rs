//! The same loads in the same random order, with and without knowing the addresses ahead.

/// Words from one element to the next. 16 is a cache line; try 1, and 256.
const STRIDE: usize = 16;

/// Each element holds the index of the next, and the same tour is there as a list.
pub fn input(size: usize) -> (Vec<u32>, Vec<u32>) {
    let mut tour: Vec<u32> = (0..size).map(|at| (at * STRIDE) as u32).collect();
    let mut state = 1_u64;
    for last in (1..size).rev() {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        tour.swap(last, (state >> 33) as usize % (last + 1));
    }
    let mut memory = vec![0; size * STRIDE];
    for at in 0..size {
        memory[tour[at] as usize] = tour[(at + 1) % size];
    }
    (memory, tour)
}

pub fn dependent(memory: &[u32], tour: &[u32]) -> u32 {
    let (mut here, mut total) = (tour[0], 0_u32);
    for _ in tour {
        here = memory[here as usize];
        total = total.wrapping_add(here);
    }
    total
}

pub fn independent(memory: &[u32], tour: &[u32]) -> u32 {
    tour.iter().fold(0, |total, &stop| total.wrapping_add(memory[stop as usize]))
}
