//! The steps until each point of a line escapes, up to 64.

const HEIGHT: f32 = 0.3;

pub fn input(size: usize) -> Vec<f32> {
    (0..size).map(|at| 3.0 * at as f32 / size as f32 - 2.0).collect()
}

pub fn one_point(points: &[f32]) -> u32 {
    points.iter().map(|&point| steps([point])).sum()
}

/// All eight keep stepping until the slowest is done. Try 4, and 32.
pub fn eight_points(points: &[f32]) -> u32 {
    let (groups, rest) = points.as_chunks::<8>();
    groups.iter().map(|&group| steps(group)).sum::<u32>() + one_point(rest)
}

#[inline(always)]
fn steps<const N: usize>(cx: [f32; N]) -> u32 {
    let (mut x, mut y, mut inside, mut steps) = ([0.0_f32; N], [0.0_f32; N], [1; N], [0; N]);
    for _ in 0..64 {
        for at in 0..N {
            let (xx, yy) = (x[at] * x[at], y[at] * y[at]);
            inside[at] &= u32::from(xx + yy <= 4.0);
            steps[at] += inside[at];
            (x[at], y[at]) = (xx - yy + cx[at], 2.0 * x[at] * y[at] + HEIGHT);
        }
        if inside == [0; N] {
            break;
        }
    }
    steps.iter().sum()
}
