//! One level of each two-dimensional transform, from one region to another.
//!
//! A level goes down the picture once, holding only the few lines that its next step needs, so
//! those stay in the first-level cache.

use super::{
    lifting::{
        double_between, double_row, forward_row, forward_rows, inverse_row, inverse_rows, merge,
        rows::*, split,
    },
    style::Style,
};

/// A region of `width` × `height` values, in rows `stride` apart.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub height: usize,
    pub stride: usize,
}

impl Shape {
    /// With every row on a cache line of its own.
    pub const fn padded(width: usize, height: usize) -> Self {
        Self { width, height, stride: (width + 15) & !15 }
    }

    pub const fn packed(width: usize, height: usize) -> Self {
        Self { width, height, stride: width }
    }

    pub const fn area(self) -> usize {
        self.stride * self.height
    }

    /// The top-left quarter, where a level leaves its smooth values.
    pub const fn smooth(self) -> Self {
        Self { width: self.width.div_ceil(2), height: self.height.div_ceil(2), ..self }
    }

    #[inline(always)]
    pub fn row(self, values: &[f32], y: usize) -> &[f32] {
        &values[y * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(self, values: &mut [f32], y: usize) -> &mut [f32] {
        &mut values[y * self.stride..][..self.width]
    }

    /// Where row `y` goes when the even rows are put before the odd ones.
    #[inline(always)]
    pub fn dealt(self, y: usize) -> usize {
        y / 2 + y % 2 * self.height.div_ceil(2)
    }
}

/// Working lines, each as long as the widest row.
pub struct Lines<'a> {
    pub zero: &'a [f32],
    pub work: [&'a mut [f32]; 3],
}

#[inline(always)]
pub fn forward<T: Style>(
    style: T,
    from: Shape,
    source: &[f32],
    to: Shape,
    result: &mut [f32],
    lines: &mut Lines,
) {
    let inner = to.height.div_ceil(2) - 1;
    let (smooth, details) = result.split_at_mut((inner + 1) * to.stride);
    let [even, odd, next] = &mut lines.work;
    let (mut even, odd, mut next) = (&mut **even, &mut **odd, &mut **next);
    for y in 0..to.height {
        forward_row(style, if y % 2 == 0 { next } else { odd }, from.row(source, y));
        if y % 2 == 1 {
            continue;
        }
        if let Some(i) = (y / 2).checked_sub(1) {
            let (earlier, detail) = details.split_at_mut(i * to.stride);
            let before = if i == 0 { lines.zero } else { to.row(earlier, i - 1) };
            forward_rows(style, to.row_mut(smooth, i), detail, [before, even, odd, next]);
        }
        (even, next) = (next, even);
    }
    update(style, to.row_mut(smooth, inner), even, lines.zero, lines.zero);
    if to.height.is_multiple_of(2) {
        predict(style, to.row_mut(details, inner), even, odd, even);
    }
}

/// Gives `emit` each row's number and its line, on which [`inverse_row`] is still to be done.
#[inline(always)]
fn inverse_columns<T: Style>(
    style: T,
    from: Shape,
    source: &[f32],
    lines: &mut Lines,
    mut emit: impl FnMut(usize, &[f32]),
) {
    let (width, inner) = (from.width, from.height.div_ceil(2) - 1);
    let (smooth, details) = source.split_at((inner + 1) * from.stride);
    let [even, odd, next] = &mut lines.work;
    let (mut even, odd, mut next) = (&mut even[..width], &mut odd[..width], &mut next[..width]);
    undo_update(style, next, from.row(smooth, 0), lines.zero, from.row(details, 0));
    for y in 0..from.height {
        // Each odd row needs the even line below it, and makes that too.
        let i = y.div_ceil(2);
        if y % 2 == 0 {
            (even, next) = (next, even);
        } else if i < inner {
            let (before, detail) = (from.row(details, i - 1), from.row(details, i));
            inverse_rows(style, odd, next, [even, from.row(smooth, i), before, detail]);
        } else if i == inner {
            undo_update(style, next, from.row(smooth, i), lines.zero, lines.zero);
            undo_predict(style, odd, even, from.row(details, i - 1), next);
        } else {
            undo_last(style, odd, even, from.row(details, inner));
        }
        emit(y, if y % 2 == 0 { even } else { odd });
    }
}

#[inline(always)]
pub fn inverse<T: Style>(
    style: T,
    from: Shape,
    source: &[f32],
    to: Shape,
    result: &mut [f32],
    lines: &mut Lines,
) {
    inverse_columns(
        style,
        from,
        source,
        lines,
        #[inline(always)]
        |y, line| inverse_row(style, to.row_mut(result, y), line),
    );
}

/// The largest level's inverse, and with each row of it the inverse at twice the size, times 4.
/// There every detail is 0. Its halvings and the factor are powers of two, so they cancel exactly,
/// and what is left of it takes means.
#[inline(always)]
pub fn inverse_and_double<T: Style>(
    style: T,
    from: Shape,
    source: &[f32],
    result: &mut [f32],
    lines: &mut Lines,
    band: &mut [f32],
) {
    let to = Shape::packed(2 * from.width, 2 * from.height);
    let (above, this) = band.split_at_mut(from.stride);
    let (mut above, mut this) = (&mut above[..from.width], &mut this[..from.width]);
    inverse_columns(
        style,
        from,
        source,
        lines,
        #[inline(always)]
        |y, line| {
            std::mem::swap(&mut above, &mut this);
            inverse_row(style, this, line);
            if y > 0 {
                double_between(style, to.row_mut(result, 2 * y - 1), above, this);
            }
            double_row(style, to.row_mut(result, 2 * y), this);
        },
    );
    double_row(style, to.row_mut(result, to.height - 1), this);
}

/// Moves each coefficient to where in the picture it belongs.
#[inline(always)]
pub fn interleave<T: Style>(style: T, from: Shape, source: &[f32], to: Shape, result: &mut [f32]) {
    for y in 0..from.height {
        merge(style, to.row_mut(result, y), from.row(source, from.dealt(y)));
    }
}

#[inline(always)]
pub fn deinterleave<T: Style>(
    style: T,
    from: Shape,
    source: &[f32],
    to: Shape,
    result: &mut [f32],
) {
    for y in 0..from.height {
        split(style, to.row_mut(result, to.dealt(y)), from.row(source, y));
    }
}

#[inline(always)]
pub fn copy_region<T: Style>(style: T, from: Shape, source: &[f32], to: Shape, result: &mut [f32]) {
    for y in 0..from.height {
        copy(style, to.row_mut(result, y), from.row(source, y));
    }
}
