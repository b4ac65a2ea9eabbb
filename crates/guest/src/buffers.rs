//! Inputs, output and scratch in one allocation, so that no allocator decides how they lie.

use super::interface::Offsets;
use std::alloc::{self, GlobalAlloc, System};

const LINE: usize = 64;
const PAGE: usize = 4096;
/// As integers or floats, no right answer is made of this byte alone.
const JUNK: u8 = 0xa5;

#[derive(Debug, PartialEq, Eq)]
pub struct OutOfMemory;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: usize,
    /// It moves in steps of this many bytes.
    pub step: usize,
}

impl Extent {
    pub fn of<T>(count: usize) -> Self {
        Self { bytes: count.saturating_mul(size_of::<T>()), step: align_of::<T>() }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Layout {
    pub inputs: [Extent; 2],
    pub output: Extent,
    pub scratch: Extent,
}

impl Layout {
    fn extents(self) -> [Extent; 4] {
        [self.inputs[0], self.inputs[1], self.output, self.scratch]
    }
}

pub struct Buffers {
    memory: *mut u8,
    length: usize,
    layout: Layout,
    /// Where each buffer starts within `memory`.
    starts: [usize; 4],
}

impl Default for Buffers {
    fn default() -> Self {
        let memory = std::ptr::null_mut::<u8>().wrapping_add(PAGE);
        Self { memory, length: 0, layout: Layout::default(), starts: [0; 4] }
    }
}

impl Buffers {
    pub fn new(layout: Layout) -> Result<Self, OutOfMemory> {
        // A load waits for an earlier store to the same place in another page (4K aliasing). So
        // each buffer starts a quarter of a page further in than the last.
        let (mut starts, mut length) = ([0; 4], 0_usize);
        for (start, extent) in starts.iter_mut().zip(layout.extents().iter()) {
            let pages = (extent.bytes.saturating_add(LINE) / PAGE + 1).saturating_mul(PAGE);
            *start = length;
            length = length.saturating_add(pages).saturating_add(PAGE / 4);
        }
        let block = alloc::Layout::from_size_align(length, PAGE).map_err(|_| OutOfMemory)?;
        // SAFETY: the length is not 0.
        let memory = unsafe { System.alloc(block) };
        if memory.is_null() {
            return Err(OutOfMemory);
        }
        // SAFETY: it was just allocated with this length.
        unsafe { memory.write_bytes(JUNK, length) };
        Ok(Self { memory, length, layout, starts })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it owns this many initialised bytes, and with none the pointer is not null.
        unsafe { std::slice::from_raw_parts_mut(self.memory, self.length) }
    }

    /// The two inputs, the output and the scratch.
    pub fn split(&mut self) -> [&mut [u8]; 4] {
        let (starts, extents, mut index, mut passed) = (self.starts, self.layout.extents(), 0, 0);
        let mut rest = self.bytes();
        [(); 4].map(|()| {
            let (start, bytes) = (starts[index], extents[index].bytes);
            let (own, after) = std::mem::take(&mut rest)[start - passed..].split_at_mut(bytes);
            (rest, passed, index) = (after, start + bytes, index + 1);
            own
        })
    }

    /// Moves the buffers within their lines, keeping the inputs.
    pub fn set_offsets(&mut self, offsets: Offsets) {
        let wanted = [offsets.input, offsets.input, offsets.output];
        for (index, extent) in self.layout.extents()[..3].iter().enumerate() {
            let (old, step) = (self.starts[index], extent.step.max(1));
            let new = old / LINE * LINE + usize::from(wanted[index]) % LINE / step * step;
            if extent.bytes > 0 && new != old {
                if index < 2 {
                    self.bytes().copy_within(old..old + extent.bytes, new);
                }
                self.starts[index] = new;
            }
        }
    }

    /// Wipes what the last call left, so that the next cannot pass on its answer.
    pub fn wipe(&mut self) {
        self.split()[2..].iter_mut().for_each(|buffer| buffer.fill(JUNK));
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        if let (Ok(block), 1..) = (alloc::Layout::from_size_align(self.length, PAGE), self.length) {
            // SAFETY: `new` allocated it with this layout.
            unsafe { System.dealloc(self.memory, block) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_buffers_are_empty_and_aligned() {
        let mut buffers = Buffers::default();
        buffers.set_offsets(Offsets { input: 61, output: 27 });
        buffers.wipe();
        let spans = buffers.split().map(|buffer| (buffer.len(), buffer.as_ptr().addr() % PAGE));
        assert_eq!(spans, [(0, 0); 4]);
    }

    #[test]
    fn moving_keeps_the_inputs_and_wiping_clears_the_rest() {
        // The first extent is the largest that fits one page at every offset.
        let inputs = [Extent::of::<u8>(PAGE - LINE - 1), Extent::of::<u32>(1024)];
        let layout = Layout { inputs, output: Extent::of::<u64>(3), scratch: Extent::of::<u8>(5) };
        let mut buffers = Buffers::new(layout).unwrap();
        for (buffer, byte) in buffers.split().into_iter().zip(1..) {
            buffer.fill(byte);
        }
        for (input, output, expected_offsets) in [(63, 27, [63, 60, 24, 0]), (0, 0, [0; 4])] {
            buffers.set_offsets(Offsets { input, output });
            buffers.wipe();
            assert_eq!(
                buffers.split().map(|buffer| buffer.as_ptr().addr() % LINE),
                expected_offsets
            );
            let expected = [vec![1; PAGE - LINE - 1], vec![2; 4096], vec![JUNK; 24], vec![JUNK; 5]];
            assert_eq!(buffers.split().map(|buffer| buffer.to_vec()), expected);
        }
    }

    #[test]
    fn a_size_that_overflows_is_out_of_memory() {
        let layout = Layout { output: Extent::of::<u64>(usize::MAX), ..Layout::default() };
        assert_eq!(Buffers::new(layout).err(), Some(OutOfMemory));
    }
}
