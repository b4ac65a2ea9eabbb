//! Adding up floats. The compiler must keep the order that you write.

pub fn in_order(values: &[f32]) -> f32 {
    values.iter().sum()
}

/// Try 2, 16 and 64.
const TOTALS: usize = 8;

pub fn several_totals(values: &[f32]) -> f32 {
    let (steps, rest) = values.as_chunks::<TOTALS>();
    let mut totals = [0.0; TOTALS];
    for step in steps {
        for (total, value) in totals.iter_mut().zip(step) {
            *total += value;
        }
    }
    in_order(&totals) + in_order(rest)
}
