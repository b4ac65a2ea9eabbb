//! Setting every element. The smaller size shows what the start and the tail cost.

pub fn plain(elements: &mut [u16], value: u16) {
    for element in elements {
        *element = value;
    }
}

pub fn overlapping(elements: &mut [u16], value: u16) {
    let Some(last) = elements.last_chunk_mut::<16>() else { return plain(elements, value) };
    *last = [value; 16];
    elements.as_chunks_mut::<16>().0.fill([value; 16]);
}
