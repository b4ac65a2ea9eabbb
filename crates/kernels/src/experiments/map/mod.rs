mod loops;

use crate::{
    ceilings,
    harness::{AnyExperiment, Experiment, variant},
};
use lanebench_model::Size::{self, Count};

pub fn experiments() -> Vec<AnyExperiment> {
    let experiment = Experiment {
        summary: "subtract 1 from each of n i32, in place",
        default_sizes: &[Count(10), Count(100), Count(10_000)],
        in_place: true,
        variants: vec![
            variant!(scalar, "scalar", |_, _: &[i32], values: &mut [i32]| loops::scalar(values)),
            variant!(auto, "auto", |_, _: &[i32], values: &mut [i32]| loops::auto(values)),
            variant!(simd, "simd-plain", |simd, _: &[i32], values: &mut [i32]| {
                loops::simd_plain(simd, values);
            }),
            variant!(simd, "simd", |simd, _: &[i32], values: &mut [i32]| loops::simd(simd, values)),
            variant!(simd, "simd-indirect", |simd, _: &[i32], values: &mut [i32], context| {
                loops::simd_indirect(simd, values, context);
            })
            .calling(variant!(
                simd,
                "callee",
                |simd, _: &[i32], vector: &mut [i32]| {
                    loops::decrement(
                        simd,
                        &mut vector[..<S::i32s as fearless_simd::SimdBase<S>>::LEN],
                    );
                }
            )),
            variant!(simd, "simd-rebroadcast", |simd, _: &[i32], values: &mut [i32]| {
                loops::simd_rebroadcast(simd, values);
            }),
            ceilings::widest(variant!(simd, "limit", |simd, _: &[i32], values: &mut [i32]| {
                ceilings::rewrite(simd, values);
            })),
        ],
        ..Experiment::new("map", oracle)
    };
    vec![experiment.into()]
}

fn oracle(input: &[i32], output: &mut [i32], _: Size) {
    for (result, value) in output.iter_mut().zip(input) {
        *result = value.wrapping_sub(1);
    }
}
