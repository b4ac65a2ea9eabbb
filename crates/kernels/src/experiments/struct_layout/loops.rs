pub const FIELDS: usize = 16;
pub const MASS: usize = 6;

/// Position, velocity, mass and more: one cache line.
pub type Particle = [i32; FIELDS];

/// The masses lie 64 bytes apart, so each fetches a whole cache line for its 4 bytes.
#[inline(always)]
pub fn array_of_structs(particles: &[Particle]) -> i32 {
    particles.iter().fold(0, |total, particle| total.wrapping_add(particle[MASS]))
}

/// The masses have an array of their own, so one load fills a vector.
#[inline(always)]
pub fn struct_of_arrays(masses: &[i32]) -> i32 {
    masses.iter().fold(0, |total, &mass| total.wrapping_add(mass))
}
