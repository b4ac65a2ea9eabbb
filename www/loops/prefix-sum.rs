//! A running total, in which each element needs the one before.

pub fn in_order(values: &mut [u16]) {
    running(values, 0);
}

/// Each eight get their own running total first, which waits for no other eight.
pub fn shift_and_add(values: &mut [u16]) {
    let (eights, rest) = values.as_chunks_mut::<8>();
    let mut before = 0_u16;
    for eight in eights {
        let own = add_moved::<4>(add_moved::<2>(add_moved::<1>(*eight)));
        *eight = own.map(|total| total.wrapping_add(before));
        before = before.wrapping_add(own[7]);
    }
    running(rest, before);
}

#[inline(always)]
fn add_moved<const BY: usize>(lanes: [u16; 8]) -> [u16; 8] {
    std::array::from_fn(|at| lanes[at].wrapping_add(if at >= BY { lanes[at - BY] } else { 0 }))
}

fn running(values: &mut [u16], mut total: u16) {
    for value in values {
        total = total.wrapping_add(*value);
        *value = total;
    }
}
