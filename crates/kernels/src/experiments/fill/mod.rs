mod loops;

use crate::harness::{AnyExperiment, Experiment, Layout, variant};
use lanebench_model::{Size::Count, SizeRange};

pub fn experiments() -> Vec<AnyExperiment> {
    let experiment = Experiment {
        summary: "set n u16 to one value",
        default_sizes: &[Count(4), Count(33), Count(512)],
        sizes: SizeRange::Count { min: 1, max: 1 << 27 },
        layout: |size| Layout { input: 1, ..Layout::elementwise(size) },
        bytes_per_element: 2,
        variants: vec![
            variant!(scalar, "scalar", |_, first: &[u16], all: &mut [u16]| loops::scalar(
                all, first[0]
            )),
            variant!(auto, "auto", |_, first: &[u16], all: &mut [u16]| loops::auto(all, first[0])),
            variant!(simd, "simd-plain", |simd, first: &[u16], all: &mut [u16]| {
                loops::simd_plain(simd, all, first[0]);
            }),
            variant!(simd, "simd", |simd, first: &[u16], all: &mut [u16]| loops::simd(
                simd, all, first[0]
            )),
            variant!(without_vectors, "limit", |_, first: &[u16], all: &mut [u16]| {
                bytemuck::cast_slice_mut(all).fill(first[0] as u8);
            })
            .into_ceiling(),
        ],
        ..Experiment::new("fill-u16", |first, all: &mut [u16], _| all.fill(first[0]))
    };
    vec![experiment.into()]
}
