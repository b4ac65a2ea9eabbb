//! One step of the 5/3 wavelet: each odd row becomes its distance from the mean of its neighbours.

const WIDTH: usize = 64;

pub fn input(size: usize) -> (Vec<[f32; WIDTH]>, Vec<[f32; WIDTH]>) {
    let row = |y| std::array::from_fn(|x| ((x * y) % 256) as f32);
    ((0..size).map(row).collect(), vec![[0.0; WIDTH]; (size - 1) / 2])
}

pub fn down_columns(picture: &[[f32; WIDTH]], details: &mut [[f32; WIDTH]]) {
    for x in 0..WIDTH {
        for (y, detail) in details.iter_mut().enumerate() {
            detail[x] = picture[2 * y + 1][x] - 0.5 * (picture[2 * y][x] + picture[2 * y + 2][x]);
        }
    }
}

pub fn along_rows(picture: &[[f32; WIDTH]], details: &mut [[f32; WIDTH]]) {
    for (y, detail) in details.iter_mut().enumerate() {
        for x in 0..WIDTH {
            detail[x] = picture[2 * y + 1][x] - 0.5 * (picture[2 * y][x] + picture[2 * y + 2][x]);
        }
    }
}
