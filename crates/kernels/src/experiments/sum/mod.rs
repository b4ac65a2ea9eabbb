pub(super) mod loops;

use crate::{
    ceilings,
    harness::{AnyExperiment, Experiment, variant},
};
use lanebench_model::Size::{self, Count};

pub(super) const SIZES: &[Size] = &[Count(100), Count(1000), Count(10_000)];

pub fn experiments() -> Vec<AnyExperiment> {
    let experiment = Experiment {
        summary: "add up n i32",
        default_sizes: SIZES,
        variants: vec![
            variant!(scalar, "scalar", |_, values: &[i32], total: &mut i32| *total =
                loops::scalar(values)),
            variant!(scalar, "unrolled", |_, values: &[i32], total: &mut i32| *total =
                loops::unrolled(values)),
            variant!(auto, "auto", |_, values: &[i32], total: &mut i32| *total =
                loops::auto(values)),
            variant!(simd, "simd-plain", |simd, values: &[i32], total: &mut i32| *total =
                loops::simd_plain(simd, values)),
            variant!(simd, "simd", |simd, values: &[i32], total: &mut i32| *total =
                loops::simd(simd, values)),
            ceilings::widest(variant!(simd, "limit", |simd, values: &[i32], any: &mut i32| {
                ceilings::read(simd, values, any);
            })),
        ],
        ..Experiment::new("sum", oracle)
    };
    vec![experiment.into()]
}

pub(super) fn oracle(values: &[i32], total: &mut i32, _: Size) {
    *total = values.iter().map(|&value| i64::from(value)).sum::<i64>() as i32;
}
