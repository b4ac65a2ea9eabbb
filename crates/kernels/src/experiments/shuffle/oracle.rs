use super::loops::Table;
use std::{array, num::Wrapping};

fn shuffle(window: &[u8], order: &Table) -> Table {
    order.map(|index| window.get(usize::from(index)).copied().unwrap_or(0))
}

pub fn pipelined(bytes: &[u8], order: &Table) -> Table {
    let windows = bytes.len() - 31;
    let grouped = windows / 8 * 8;
    let shuffled = |window: usize| shuffle(&bytes[window..][..32], order).map(Wrapping);
    let mut total = [Wrapping(0); 32];
    for first in (0..grouped).step_by(8) {
        let group: [_; 8] = array::from_fn(|j| shuffled(first + j));
        for (i, total) in total.iter_mut().enumerate() {
            let v: [_; 8] = array::from_fn(|j| group[j][i]);
            *total += ((v[0] ^ v[1]) - (v[2] + v[3])) ^ ((v[4] + !v[5]) + (v[6] + v[7]));
        }
    }
    for window in grouped..windows {
        total.iter_mut().zip(shuffled(window)).for_each(|(total, byte)| *total += byte);
    }
    total.map(|byte| byte.0)
}

pub fn chain(bytes: &[u8], order: &Table) -> Table {
    let mut total = [0_i32; 8];
    for window in bytes.windows(32) {
        let mut shuffled = shuffle(window, order);
        for _ in 0..7 {
            let floats: [f32; 8] = bytemuck::cast(shuffled);
            shuffled = shuffle(bytemuck::bytes_of(&floats.map(|float| float + 1.0)), order);
        }
        let integers: [i32; 8] = bytemuck::cast(shuffled);
        total = array::from_fn(|lane| total[lane].wrapping_add(integers[lane]));
    }
    bytemuck::cast(total)
}
