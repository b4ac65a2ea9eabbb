//! What `try` concludes never says more than its intervals do.

use lanebench_model::{
    Block, Build, Case, Group, Machine, Outcome, Run, Runtime, Samples, Size, Target, Time,
};
use lanebench_report::{
    View,
    builds::Builds,
    document::Document,
    gate::{GateOutcome, decide_outcome},
    tables,
};

/// Groups of two cases, with the second's ratio to the first in each visit.
fn runs(sides: [(Target, Build); 2], groups: &[Vec<f64>]) -> [Run; 1] {
    let group = |(size, ratios): (usize, &Vec<f64>)| {
        let case = |(side, (target, build))| {
            let blocks = ratios
                .iter()
                .map(|&ratio| Time::nanos(if side == 0 { 100.0 } else { 100.0 * ratio }))
                .collect();
            Case {
                target: Some(target),
                build,
                ..Case::new("f", Outcome::Timed(Samples { blocks, ..Samples::default() }))
            }
        };
        let blocks = (0..ratios.len() as u8)
            .map(|visit| Block { replicate: visit, cycle: Time::nanos(0.3), contention: None })
            .collect();
        Group {
            blocks,
            cases: sides.clone().into_iter().enumerate().map(case).collect(),
            ..Group::new("e", Size::Count(size as u64))
        }
    };
    let mut run = Run::new(Machine::default());
    run.runtimes.push(Runtime {
        groups: groups.iter().enumerate().map(group).collect(),
        ..Runtime::default()
    });
    [run]
}

#[test]
fn a_regression_must_stand_out_among_all_the_cases() {
    let judged = |first: Vec<f64>, others: usize| {
        let groups = [vec![first], vec![vec![1.0; 8]; others]].concat();
        let runs = runs([Build::Main, Build::Pr].map(|build| (Target::X64, build)), &groups);
        let view = View::of(&runs, None);
        (
            decide_outcome(&Builds::of(&view, 0.01).get_gate_input(), false)
                == GateOutcome::Regression,
            Document(Builds::of(&view, 0.01).conclusion(&[])).markdown(),
        )
    };
    assert!(judged(vec![1.1; 8], 0).0 && judged(vec![1.1; 20], 50).0);
    let (fails, said) = judged(vec![1.1; 8], 50);
    assert!(!fails && said.contains("ones that allow for all 51 cases"), "{said}");
    assert!(judged([0.9, 1.1].repeat(4), 1).1.contains("1 of the 2 cases do not rule one out"));
    assert!(judged(vec![1.0; 8], 1).1.contains("No regression past 1%."));
}

#[test]
fn simd128_gets_a_no_only_where_every_interval_rules_out_a_gain() {
    for (ratios, answer) in [([0.99, 1.01], "No:"), ([0.7, 1.2], "Unsure:"), ([0.5, 0.6], "Yes:")] {
        let runs = runs(
            [Target::Wasm, Target::WasmSimd128].map(|it| (it, Build::Only)),
            &[ratios.repeat(4)],
        );
        assert!(
            Document(tables::worth_shipping(&View::of(&runs, None), 1, 1))
                .markdown()
                .contains(answer)
        );
    }
}
