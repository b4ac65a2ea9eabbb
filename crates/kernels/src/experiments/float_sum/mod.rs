mod loops;

use crate::{
    harness::{AnyExperiment, Experiment, variant},
    stream,
};
use lanebench_model::{
    Element,
    Size::{self, Count},
};

macro_rules! accumulators {
    ($name:literal, $count:literal) => {
        variant!(without_vectors, $name, |_, values: &[f32], total: &mut f32| *total =
            loops::accumulators::<$count>(values))
    };
}

pub fn experiments() -> Vec<AnyExperiment> {
    let experiment = Experiment {
        summary: "add up n f32, with one accumulator or many",
        default_sizes: &[Count(4000)],
        fill,
        output: Element::F32,
        variants: vec![
            variant!(scalar, "scalar", |_, values: &[f32], total: &mut f32| *total =
                loops::scalar(values)),
            variant!(auto, "auto", |_, values: &[f32], total: &mut f32| *total =
                loops::auto(values)),
            accumulators!("accumulators-2", 2),
            accumulators!("accumulators-4", 4),
            accumulators!("accumulators-8", 8),
            variant!(simd, "simd-plain", |simd, values: &[f32], total: &mut f32| *total =
                loops::simd_plain(simd, values)),
            variant!(simd, "simd", |simd, values: &[f32], total: &mut f32| *total =
                loops::simd(simd, values)),
        ],
        ..Experiment::new("float-sum", oracle)
    };
    vec![experiment.into()]
}

/// Stream bytes, of which at most 65536 are kept, evenly spread, and the rest made 0. Every partial
/// sum is then a whole number below 2^24, so it is exact in any order.
fn fill(values: &mut [f32], _: Size) {
    let spacing = values.len().div_ceil(1 << 16);
    for (index, (value, byte)) in values.iter_mut().zip(stream::bytes()).enumerate() {
        *value = if index % spacing == 0 { byte.into() } else { 0.0 };
    }
}

fn oracle(values: &[f32], total: &mut f32, _: Size) {
    *total = values.iter().map(|&value| f64::from(value)).sum::<f64>() as f32;
}
