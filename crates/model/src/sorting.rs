//! Stable sorts that share one copy of the algorithm. Each call of `slice::sort_by` gets its own, and
//! those add 1.4 KB each to the page's first load.

use std::cmp::Ordering;

pub trait CompactSort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, get_key: impl Fn(&T) -> K) {
        self.order_by(|a, b| get_key(a).cmp(&get_key(b)));
    }
}

impl<T> CompactSort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = list_swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(index, other)| self.swap(index, other));
    }
}

/// For each index in turn, the index to swap it with.
#[inline(never)]
fn list_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<_> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for index in 0..length {
        // An element before `index` has already been swapped away.
        while sources[index] < index {
            sources[index] = sources[sources[index]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_equals_the_standard_stable_sort(mut actual: Vec<u8>) {
            let mut expected = actual.clone();
            expected.sort_by_key(|value| value % 7);
            actual.order_by_key(|value| value % 7);
            prop_assert_eq!(actual, expected);
        }
    }
}
