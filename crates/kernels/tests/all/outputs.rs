//! Every case of every build gives the right answer.

use crate::builds;
use lanebench_guest::{Offsets, Routine};
use lanebench_measure::Module;
use lanebench_model::{Digest, Element, ExperimentInfo, Role, Size, SizeRange};

fn each_experiment(mut test: impl FnMut(&mut Module, usize, &ExperimentInfo)) {
    for mut build in builds::all().into_iter().map(|listed| listed.module) {
        for (index, experiment) in build.description().experiments.clone().iter().enumerate() {
            test(&mut build, index, experiment);
        }
    }
}

/// Checks every case against the oracle on the input as it stands, and returns their digest.
fn all_agree(build: &mut Module, experiment: &ExperimentInfo, input: &str) -> Digest {
    let expected = build.compute_digest(Routine::Oracle, experiment.output).unwrap();
    for (case, info) in (0..).zip(&experiment.cases).filter(|(_, info)| info.role != Role::Ceiling)
    {
        let answer = build.compute_digest(Routine::Case(case), experiment.output);
        assert_eq!(
            answer,
            Ok(expected),
            "{} {}@{} on {input}",
            experiment.name,
            info.variant,
            info.target
        );
    }
    expected
}

/// Past two unrolled steps of the widest vector, and past where loops start to align themselves.
fn short_sizes(experiment: &ExperimentInfo) -> Vec<Size> {
    let all: Vec<_> = match experiment.sizes {
        SizeRange::Count { .. } if experiment.name.ends_with("-u8") => {
            (1..=840).map(Size::Count).collect()
        }
        SizeRange::Count { .. } if experiment.name.starts_with("shuffle") => {
            (32..=66).map(Size::Count).collect()
        }
        SizeRange::Count { .. } => (1..=420).map(Size::Count).collect(),
        SizeRange::Only(size) => vec![size],
        SizeRange::Plane { .. } => {
            let small =
                (1..=12).flat_map(|width| (1..=12).map(move |height| Size::Plane(width, height)));
            let wide = (13..=72)
                .chain([127, 128, 129, 136, 257])
                .map(|width| Size::Plane(width, 3 + width % 15));
            small.chain(wide).chain([Size::Plane(3, 40), Size::Plane(40, 41)]).collect()
        }
    };
    all.into_iter()
        .chain(experiment.hidden.then(|| experiment.default_sizes[0]))
        .filter(|&size| experiment.sizes.allow(size))
        .collect()
}

#[test]
fn every_known_digest_holds() {
    each_experiment(|build, index, experiment| {
        assert!(
            experiment.hidden || !experiment.known_digests.is_empty(),
            "{} has no row in digests.tsv",
            experiment.name
        );
        for (size, digest) in &experiment.known_digests {
            build.prepare(index, *size).unwrap();
            assert_eq!(
                &all_agree(build, experiment, &size.to_string()),
                digest,
                "{} {size}",
                experiment.name
            );
        }
    });
}

#[test]
fn every_row_of_the_digest_table_belongs_to_an_experiment() {
    let rows = include_str!("../../digests.tsv").lines().count() - 1;
    let builds = builds::all();
    let used: usize = builds[0]
        .module
        .description()
        .experiments
        .iter()
        .map(|experiment| experiment.known_digests.len())
        .sum();
    assert_eq!(used, rows);
}

#[test]
fn every_short_length_is_right_at_every_offset() {
    each_experiment(|build, index, experiment| {
        let emulated = build.description().targets[0].is_wasm() || cfg!(not(feature = "test-wasm"));
        let step = if experiment.name.ends_with("-u8") { 1 } else { 2 };
        // Where a call is slow, each length gets a few offsets, and different lengths different ones.
        let few = emulated || matches!(experiment.sizes, SizeRange::Plane { .. });
        for (size, turn) in short_sizes(experiment).into_iter().zip(0..) {
            build.prepare(index, size).unwrap();
            for offset in (0..64_u8)
                .step_by(step)
                .filter(|&offset| !few || usize::from(offset) / step % 16 == turn % 16)
            {
                build
                    .set_offsets(Offsets { input: offset.wrapping_mul(5) % 64, output: offset })
                    .unwrap();
                all_agree(build, experiment, &format!("size {size}, offset {offset}"));
            }
        }
    });
}

#[test]
fn zero_all_ones_and_each_single_bit_are_right_in_every_lane() {
    // These lay out their input with more care than any bytes would.
    const STRUCTURED: [&str; 5] =
        ["branches", "cache-size", "struct-layout", "data-alignment", "mandelbrot"];
    let single_bits = (0..32).map(|bit| 1_u32 << bit);
    let runs_of_ones = (1..32).flat_map(|bit| [u32::MAX >> bit, u32::MAX << bit]);
    let every_byte = (0..=255).map(|byte| byte * 0x0101_0101);
    let edges: Vec<u32> = single_bits.chain(runs_of_ones).chain(every_byte).collect();
    each_experiment(|build, index, experiment| {
        if experiment.hidden
            || experiment.output == Element::F32
            || STRUCTURED.contains(&&*experiment.name)
        {
            return;
        }
        // 67 elements reach the unrolled body, single vectors and the tail.
        let size = if experiment.sizes.allow(Size::Count(67)) {
            Size::Count(67)
        } else {
            Size::Plane(67, 1)
        };
        let input_bytes = match experiment.name.as_str() {
            "fill-u16" => 2,
            "prefix-sum" => 2 * 67,
            name if name.ends_with("-u8") || name.starts_with("shuffle") => 67,
            _ => 4 * 67,
        };
        build.prepare(index, size).unwrap();
        for (first, &edge) in edges.iter().enumerate() {
            let alone = std::iter::repeat_n(edge, 67).collect::<Vec<_>>();
            let mixed = edges.iter().cycle().skip(first).take(67).copied().collect();
            for words in [alone, mixed] {
                let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
                build.write_input(&bytes[..input_bytes]).unwrap();
                all_agree(build, experiment, &format!("edge value {edge:#x}"));
            }
        }
    });
}

#[test]
fn the_wavelets_are_right_on_blocks_full_of_ties() {
    let pictures: [fn(usize, usize, &mut fastrand::Rng) -> u8; 6] = [
        |_, _, _| 0,
        |_, _, _| 255,
        |x, y, _| ((x + y) % 2 * 200) as u8,
        |x, _, _| (x % 2 * 64) as u8,
        |x, y, _| if x % 2 == 1 && y % 2 == 1 { [0, 128][x / 2 % 2] } else { 64 },
        |_, _, random| random.u8(..2),
    ];
    each_experiment(|build, index, experiment| {
        if !experiment.name.starts_with("wavelet") {
            return;
        }
        for (width, height) in [(3, 3), (8, 8), (9, 17), (16, 16), (43, 21), (130, 12)] {
            build.prepare(index, Size::Plane(width as u32, height as u32)).unwrap();
            for (number, picture) in pictures.iter().enumerate() {
                let mut random = fastrand::Rng::with_seed(1);
                let pixels = (0..3 * width * height)
                    .map(|at| picture(at % width, at / width % height, &mut random));
                build
                    .write_input(
                        &pixels
                            .flat_map(|pixel| f32::from(pixel).to_le_bytes())
                            .collect::<Vec<_>>(),
                    )
                    .unwrap();
                all_agree(build, experiment, &format!("picture {number} at {width}x{height}"));
            }
        }
    });
}

#[test]
fn a_kernel_that_writes_nothing_does_not_inherit_the_last_answer() {
    each_experiment(|build, index, experiment| {
        build.prepare(index, short_sizes(experiment).pop().unwrap()).unwrap();
        let right = build.compute_digest(Routine::Oracle, experiment.output);
        assert_ne!(
            build.compute_digest(Routine::Empty, experiment.output),
            right,
            "{}",
            experiment.name
        );
    });
}
