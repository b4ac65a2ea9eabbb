use crate::scalar;
use fearless_simd::prelude::*;

pub const MAX_STEPS: i32 = 64;

/// Lays the picture over −2 − i to 1 + i.
#[derive(Clone, Copy)]
pub struct Grid {
    width: usize,
    step_x: f32,
    step_y: f32,
}

impl Grid {
    #[inline(always)]
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, step_x: 3.0 / width as f32, step_y: 2.0 / height as f32 }
    }
}

#[inline(always)]
fn escape(cx: f32, cy: f32) -> i32 {
    let (mut x, mut y, mut steps) = (0.0_f32, 0.0_f32, 0);
    while steps < MAX_STEPS && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, (x + x) * y + cy);
        steps += 1;
    }
    steps
}

/// One point at a time, each for just as many steps as it needs.
#[inline(always)]
pub fn scalar(grid: Grid, picture: &mut [i32]) {
    for (row, pixels) in picture.chunks_exact_mut(grid.width).enumerate() {
        let cy = row as f32 * grid.step_y - 1.0;
        for (column, pixel) in pixels.iter_mut().enumerate() {
            scalar::store(pixel, escape(column as f32 * grid.step_x - 2.0, cy));
        }
    }
}

/// The plain loop. The inner one ends at a different time for each point, so the compiler does not
/// put points in lanes.
#[inline(always)]
pub fn auto(grid: Grid, picture: &mut [i32]) {
    for (row, pixels) in picture.chunks_exact_mut(grid.width).enumerate() {
        let cy = row as f32 * grid.step_y - 1.0;
        for (column, pixel) in pixels.iter_mut().enumerate() {
            *pixel = escape(column as f32 * grid.step_x - 2.0, cy);
        }
    }
}

/// A point to each lane, in two vectors so that their chains overlap. A mask stops counting for the
/// lanes that have escaped, but they all keep stepping until the slowest is done.
#[inline(always)]
pub fn simd<S: Simd>(simd: S, grid: Grid, picture: &mut [i32]) {
    let width = S::f32s::LEN;
    let lanes = S::i32s::from_fn(simd, |lane| lane as i32);
    let zero = S::f32s::splat(simd, 0.0);
    for (row, pixels) in picture.chunks_exact_mut(grid.width).enumerate() {
        let cy = row as f32 * grid.step_y - 1.0;
        for (index, pixels) in pixels.chunks_mut(2 * width).enumerate() {
            let mut cx = [zero; 2];
            for (half, cx) in cx.iter_mut().enumerate() {
                let columns = lanes + ((2 * index + half) * width) as i32;
                *cx = columns.to_float::<S::f32s>() * grid.step_x - 2.0;
            }
            let (mut x, mut y) = ([zero; 2], [zero; 2]);
            let mut steps = [S::i32s::splat(simd, 0); 2];
            let mut inside = [S::mask32s::splat(simd, true); 2];
            for _ in 0..MAX_STEPS {
                for half in 0..2 {
                    let (xx, yy) = (x[half] * x[half], y[half] * y[half]);
                    inside[half] &= (xx + yy).simd_le(4.0);
                    // A true lane is −1.
                    steps[half] -= inside[half].to_vector();
                    (x[half], y[half]) = (xx - yy + cx[half], (x[half] + x[half]) * y[half] + cy);
                }
                if (inside[0] | inside[1]).all_false() {
                    break;
                }
            }
            for (pixels, steps) in pixels.chunks_mut(width).zip(steps) {
                if pixels.len() == width {
                    steps.store_slice(pixels);
                } else {
                    pixels
                        .iter_mut()
                        .zip(steps.to_array())
                        .for_each(|(pixel, lane)| scalar::store(pixel, lane));
                }
            }
        }
    }
}
