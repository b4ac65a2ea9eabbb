//! A slice whose place in its page and its line is chosen, so that no allocator favours a case.

use std::{
    mem::{MaybeUninit, align_of, size_of},
    ptr,
};

const LINE: usize = 64;
const PAGE: usize = 4096;

pub struct Placed<T> {
    start: *mut T,
    length: usize,
    /// Where its first line starts.
    line: *mut u8,
    /// Tells it from the other arguments.
    ordinal: usize,
    _memory: Vec<MaybeUninit<u8>>,
}

impl<T> Placed<T> {
    /// `index` counts the copies and versions of one argument.
    pub fn new(
        length: usize,
        values: impl Iterator<Item = T>,
        ordinal: usize,
        index: usize,
    ) -> Self {
        assert!(align_of::<T>() <= LINE);
        let bytes = length.checked_mul(size_of::<T>()).expect("it fits in memory");
        // A load waits for an earlier store to the same place in another page (4K aliasing), so each
        // argument starts a quarter further in. Many small copies just lie side by side.
        let span = if index == 0 || bytes > PAGE / 2 { PAGE } else { LINE };
        let wanted = (ordinal * PAGE / 4 + index % PAGE * (bytes / LINE % PAGE + 1) * LINE) % span;
        let mut memory = Vec::<MaybeUninit<u8>>::with_capacity(bytes.saturating_add(span + LINE));
        let base = memory.as_mut_ptr().cast::<u8>();
        let line = base.wrapping_add(wanted.wrapping_sub(base as usize) % span);
        let mut placed =
            Self { start: line.cast::<T>(), length: 0, line, ordinal, _memory: memory };
        for value in values.take(length) {
            // SAFETY: it is aligned to a line, with room for `length` values and one line more.
            unsafe { placed.start.add(placed.length).write(value) };
            placed.length += 1;
        }
        placed
    }

    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    pub fn as_raw(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(self.start, self.length)
    }

    pub fn as_slice(&self) -> &[T] {
        // SAFETY: it owns these values.
        unsafe { &*self.as_raw() }
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: it owns these values.
        unsafe { &mut *self.as_raw() }
    }

    /// Moves it to about `offset` bytes into its line.
    pub fn move_to(&mut self, offset: u8) {
        let start =
            self.line.wrapping_add(usize::from(offset) % LINE / align_of::<T>() * align_of::<T>());
        if start.cast() != self.start {
            // SAFETY: the new place is aligned and within the line to spare, and the old is forgotten.
            unsafe { ptr::copy(self.start, start.cast(), self.length) };
            self.start = start.cast();
        }
    }
}

impl<T> Drop for Placed<T> {
    fn drop(&mut self) {
        // SAFETY: it owns these values, and nothing uses them after this.
        unsafe { ptr::drop_in_place(self.as_raw()) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::rc::Rc;

    #[test]
    fn moving_keeps_the_values_and_rounds_the_offset_down_to_their_alignment() {
        for (length, index) in [(0, 0), (1, 3), (9, 0), (300, 5)] {
            let mut placed = Placed::new(length, 0_u64.., 1, index);
            for (offset, expected) in [(63, 56), (4, 0), (16, 16), (255, 56), (0, 0)] {
                placed.move_to(offset);
                assert_eq!(placed.as_slice().as_ptr().addr() % LINE, expected);
                assert!(placed.as_mut_slice().iter().copied().eq(0..length as u64));
            }
        }
    }

    #[test]
    fn each_argument_starts_a_quarter_of_a_page_later() {
        let get_page_offset =
            |ordinal| Placed::new(1, 0_u8.., ordinal, 0).as_slice().as_ptr().addr() % PAGE;
        assert_eq!([0, 1, 2, 5].map(get_page_offset), [0, 1024, 2048, 1024]);
    }

    #[test]
    fn each_value_is_dropped_once_even_if_the_iterator_is_short() {
        let counter = Rc::new(());
        let mut placed = Placed::new(5, (0..3).map(|_| Rc::clone(&counter)), 0, 1);
        placed.move_to(8);
        assert_eq!((placed.as_slice().len(), Rc::strong_count(&counter)), (3, 4));
        drop(placed);
        assert_eq!(Rc::strong_count(&counter), 1);
    }

    #[test]
    fn zero_sized_values_keep_their_count() {
        let mut placed = Placed::new(4, std::iter::repeat(()), 0, 0);
        placed.move_to(7);
        assert_eq!(placed.as_slice().len(), 4);
    }
}
