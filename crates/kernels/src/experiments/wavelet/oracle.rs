//! Both pipelines as they are defined: a line at a time, with no thought for speed.

type Step = fn(&[f32]) -> Vec<f32>;

fn forward(x: &[f32]) -> Vec<f32> {
    let (n, m) = (x.len(), x.len().div_ceil(2));
    let mut d: Vec<f32> =
        (0..m - 1).map(|i| x[2 * i + 1] - (x[2 * i] + x[2 * i + 2]) * 0.5).collect();
    let before = |i: usize| if i == 0 { 0.0 } else { d[i - 1] };
    let mut s: Vec<f32> =
        (0..m - 1).map(|i| (x[2 * i] + (before(i) + d[i]) * 0.25) * 2.0).collect();
    s.push(x[2 * m - 2] * 2.0);
    if n % 2 == 0 {
        d.push(x[n - 1] - x[n - 2]);
    }
    [s, d].concat()
}

fn inverse(line: &[f32]) -> Vec<f32> {
    let (n, m) = (line.len(), line.len().div_ceil(2));
    let (s, d) = line.split_at(m);
    let mut x = vec![0.0; n];
    for i in 0..m - 1 {
        x[2 * i] = s[i] * 0.5 - (d[i] + if i == 0 { 0.0 } else { d[i - 1] }) * 0.25;
    }
    x[2 * m - 2] = s[m - 1] * 0.5;
    for i in 0..m - 1 {
        x[2 * i + 1] = (x[2 * i] * 0.5 + d[i]) + x[2 * i + 2] * 0.5;
    }
    if n % 2 == 0 {
        x[n - 1] = d[m - 1] + x[n - 2];
    }
    x
}

fn interleave(line: &[f32]) -> Vec<f32> {
    (0..line.len()).map(|i| line[i / 2 + i % 2 * line.len().div_ceil(2)]).collect()
}

fn deinterleave(line: &[f32]) -> Vec<f32> {
    line.iter().step_by(2).chain(line.iter().skip(1).step_by(2)).copied().collect()
}

struct Plane<'a> {
    values: &'a mut [f32],
    stride: usize,
}

impl Plane<'_> {
    fn regions(width: usize, height: usize, smallest: usize) -> Vec<(usize, usize)> {
        std::iter::successors(Some((width, height)), |(w, h)| Some((w.div_ceil(2), h.div_ceil(2))))
            .take_while(|&(w, h)| w >= smallest && h >= smallest)
            .collect()
    }

    fn rows(&mut self, (width, height): (usize, usize), step: Step) {
        for row in self.values.chunks_mut(self.stride).take(height) {
            let result = step(&row[..width]);
            row[..width].copy_from_slice(&result);
        }
    }

    fn columns(&mut self, (width, height): (usize, usize), step: Step) {
        for x in 0..width {
            let column: Vec<f32> = (0..height).map(|y| self.values[y * self.stride + x]).collect();
            for (y, value) in step(&column).into_iter().enumerate() {
                self.values[y * self.stride + x] = value;
            }
        }
    }

    fn down(&mut self, width: usize, height: usize, smallest: usize, step: Step) {
        for region in Self::regions(width, height, smallest) {
            self.rows(region, step);
            self.columns(region, step);
        }
    }

    fn up(&mut self, width: usize, height: usize, smallest: usize, step: Step) {
        for region in Self::regions(width, height, smallest).into_iter().rev() {
            self.columns(region, step);
            self.rows(region, step);
        }
    }
}

pub fn upscale(input: &[f32], output: &mut [f32], width: usize, height: usize) {
    for (source, values) in input.chunks(width * height).zip(output.chunks_mut(4 * width * height))
    {
        values.fill(0.0);
        for (from, to) in source.chunks(width).zip(values.chunks_mut(2 * width)) {
            to[..width].copy_from_slice(from);
        }
        let mut plane = Plane { values, stride: 2 * width };
        plane.down(width, height, 3, forward);
        plane.up(2 * width, 2 * height, 3, inverse);
        values.iter_mut().for_each(|value| *value *= 4.0);
    }
}

pub fn deadzone(input: &[f32], output: &mut [f32], width: usize, height: usize) {
    output.copy_from_slice(input);
    for values in output.chunks_mut(width * height) {
        let mut plane = Plane { values, stride: width };
        plane.down(width, height, 3, forward);
        plane.up(width, height, 2, interleave);
        for (top, left) in
            (0..height).step_by(8).flat_map(|y| (0..width).step_by(8).map(move |x| (y, x)))
        {
            let mut block: Vec<usize> = (top..height.min(top + 8))
                .flat_map(|y| (left..width.min(left + 8)).map(move |x| y * width + x))
                .collect();
            // The sort is stable, so ties stay in row order.
            block.sort_by(|&a, &b| plane.values[b].abs().total_cmp(&plane.values[a].abs()));
            block.into_iter().skip(7).for_each(|index| plane.values[index] = 0.0);
        }
        plane.down(width, height, 2, deinterleave);
        plane.up(width, height, 3, inverse);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn one_level_matches_the_worked_example_and_inverts() {
        let squares = [1.0, 4.0, 9.0, 16.0, 25.0, 36.0];
        let transformed = super::forward(&squares);
        assert_eq!(transformed, [1.5, 17.0, 50.0, -1.0, -1.0, 11.0]);
        assert_eq!(super::inverse(&transformed), squares);
    }
}
