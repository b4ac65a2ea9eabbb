//! Whether a function's time grows with its size. If not, it exits early on that input distribution.
//!
//! Contention slows a loop by up to 1.8×, and a call may have a fixed cost. So sizes are compared that
//! are far enough apart for neither to change the answer.

use lanebench_model::Time;

/// Above this, generating the input takes too long.
const MAX_PROBE_SIZE: u64 = 1 << 20;
/// More than a mispredicted branch costs.
const MIN_GROWTH: Time = Time::nanos(8.0);

/// The other sizes to time, in order. A long call starts with a smaller size, which is quick.
pub fn list_probe_sizes(base: u64, is_long_call: bool) -> Vec<u64> {
    let mut sizes = vec![base * 16, base * 64];
    sizes.retain(|&size| size <= MAX_PROBE_SIZE);
    sizes.insert(if is_long_call { 0 } else { sizes.len() }, base / 16);
    sizes
}

/// One case's times at the smallest and the largest size so far.
#[derive(Clone, Copy)]
pub struct Growth {
    smallest: (u64, Time),
    largest: (u64, Time),
}

impl Growth {
    pub fn new(size: u64, time: Time) -> Self {
        Self { smallest: (size, time), largest: (size, time) }
    }

    pub fn add(&mut self, size: u64, time: Time) {
        if size < self.smallest.0 {
            self.smallest = (size, time);
        } else if size > self.largest.0 {
            self.largest = (size, time);
        }
    }

    /// Whether the time grows faster than `size.powf(exponent)`.
    fn exceeds(self, exponent: f64) -> bool {
        let factor = (self.largest.0 as f64 / self.smallest.0 as f64).powf(exponent).max(2.0);
        self.largest.1 > self.smallest.1 * factor + MIN_GROWTH
    }

    /// No further size is needed.
    pub fn is_clearly_growing(self) -> bool {
        self.exceeds(0.6)
    }

    /// Once every size has been timed. Logarithmic growth counts as flat.
    pub fn is_flat(self) -> bool {
        !self.exceeds(0.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `nanos` gives a call's uncontended time. Each size in turn is slowed by contention.
    fn classify_under_contention(nanos: impl Fn(f64) -> f64) -> Vec<bool> {
        let sizes = [vec![10_000], list_probe_sizes(10_000, false)].concat();
        let classify = |&contended: &u64| {
            let time =
                |size| Time::nanos(nanos(size as f64) * if size == contended { 1.8 } else { 1.0 });
            let mut growth = Growth::new(sizes[0], time(sizes[0]));
            for &size in &sizes[1..] {
                if !growth.is_clearly_growing() {
                    growth.add(size, time(size));
                }
            }
            growth.is_flat()
        };
        sizes.iter().map(classify).collect()
    }

    #[test]
    fn a_fixed_cost_or_a_capped_input_is_not_an_early_exit() {
        assert_eq!(classify_under_contention(|size| size * 0.3), [false; 4]);
        assert_eq!(classify_under_contention(|size| 300.0 + size * 0.005), [false; 4]);
        assert_eq!(classify_under_contention(|size| 30.0 + size.min(60_000.0) * 0.008), [false; 4]);
    }

    #[test]
    fn constant_and_logarithmic_times_are_flat() {
        assert_eq!(classify_under_contention(|_| 1.0), [true; 4]);
        assert_eq!(classify_under_contention(|_| 5_000.0), [true; 4]);
        assert_eq!(classify_under_contention(|size| 4.0 * size.log2()), [true; 4]);
    }
}
