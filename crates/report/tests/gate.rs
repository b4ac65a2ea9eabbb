//! The gate's outcome for synthetic runs, at the default thresholds.

use lanebench_model::{
    Block, Build, Case, CodeSummary, Digest, Failure, FailureKind, Group, Machine, Outcome, Run,
    Runtime, RuntimeKind, Samples, Size, Target, Time, link,
};
use lanebench_report::{
    View,
    builds::Builds,
    compare::{Change, Comparison},
    export,
    gate::{
        CaseVerdict, DEFAULT_THRESHOLD, GateInput,
        GateOutcome::{self, NotCompared, Passed, Regression},
        NotComparedReason::*,
        decide_outcome,
    },
    history::Entries,
};
use std::slice::from_ref;

const PAIRED_THRESHOLD: f64 = 0.01;

/// Takes `factor` times 100 ns, give or take 0.5%, in each of `replicate_count` replicates.
fn create_case(variant: &str, factor: f64, replicate_count: u8) -> Case {
    let get_time = |index| Time::nanos(factor * (99.5 + 0.5 * f64::from(index % 3)));
    let blocks = (0..replicate_count).map(get_time).collect();
    let case = Case::new(variant, Outcome::Timed(Samples { blocks, ..Samples::default() }));
    let code = CodeSummary {
        bytes: 1,
        hash: Digest::of("a"),
        hot_loop: String::new(),
        findings: None,
        incomplete: false,
    };
    Case { target: Some(Target::X64), code: Some(code), ..case }
}

fn create_run_from(cases: Vec<Case>, contention: f64) -> Run {
    let replicate_count = cases[0].samples().map_or(0, |samples| samples.blocks.len() as u8);
    let create_block =
        |visit| Block { replicate: visit, cycle: Time::nanos(0.3), contention: Some(contention) };
    let blocks = (0..replicate_count).map(create_block).collect();
    let groups = vec![Group { blocks, cases, ..Group::new("sum", Size::Count(1000)) }];
    let mut run = Run::new(Machine::default());
    let (name, kind) = ("native".into(), RuntimeKind::Native);
    run.runtimes.push(Runtime { name, kind, groups, ..Runtime::default() });
    run
}

/// Has the variants `f0`, `f1` and so on.
fn create_run(factors: &[f64], contention: f64) -> Run {
    let cases = factors.iter().enumerate();
    let cases = cases.map(|(index, &factor)| create_case(&format!("f{index}"), factor, 8));
    create_run_from(cases.collect(), contention)
}

fn change_code(mut run: Run) -> Run {
    run.runtimes[0].groups[0].cases[0].code.as_mut().unwrap().hash = Digest::of("b");
    run
}

fn convert_to_link(run: &Run) -> Run {
    link::unpack(&export::link(&View::of(from_ref(run), None))).unwrap().remove(0)
}

fn compare_runs(old: &Run, new: &Run) -> GateOutcome {
    decide_outcome(&Comparison::new(old, new, DEFAULT_THRESHOLD).get_gate_input(), false)
}

fn expect_undecided(name: &str) -> GateOutcome {
    NotCompared(UndecidedCases(vec![name.to_owned()]))
}

const COMPARE_NAME: &str = "sum 1000 f0@x64 (native)";
const HISTORY_NAME: &str = "sum 1000 f0@x64, native";
const PAIRED_NAME: &str = "f0@x64 at size 1000, native";

#[test]
fn compare_finds_a_change_beyond_drift_in_any_machine_state() {
    for (old_contention, new_contention) in [(1.0, 1.0), (1.0, 1.6), (1.6, 1.0)] {
        for factor in [2.0, 11.0] {
            let (old, new) =
                (create_run(&[1.0], old_contention), create_run(&[factor], new_contention));
            assert_eq!(compare_runs(&old, &new), Regression);
            assert_eq!(compare_runs(&convert_to_link(&old), &convert_to_link(&new)), Regression);
        }
    }
}

#[test]
fn compare_does_not_pass_a_slowdown_that_drift_could_explain() {
    let old = create_run(&[1.0], 1.0);
    let compare_links = |factor| {
        compare_runs(&convert_to_link(&old), &convert_to_link(&create_run(&[factor], 1.0)))
    };
    assert_eq!(compare_links(1.7), expect_undecided(COMPARE_NAME));
    assert_eq!([0.6, 1.0, 1.07].map(compare_links), [Passed, Passed, Passed]);
    assert_eq!(compare_runs(&old, &create_run(&[1.7], 1.6)), expect_undecided(COMPARE_NAME));
    assert_eq!(compare_runs(&old, &create_run(&[1.02], 1.6)), Passed);
    assert_eq!(compare_runs(&old, &create_run(&[1.2], 1.0)), Regression);
}

#[test]
fn compare_passes_a_drifting_case_only_if_its_code_is_identical() {
    let create_large = |factor| {
        let mut run = create_run(&[factor], 1.0);
        run.runtimes[0].groups[0].size = Size::Count(4_000_000).into();
        run
    };
    assert_eq!(compare_runs(&create_large(1.0), &create_large(1.5)), Passed);
    assert_eq!(
        compare_runs(&create_large(1.0), &change_code(create_large(1.5))),
        expect_undecided("sum 4000000 f0@x64 (native)")
    );
}

#[test]
fn a_contended_old_run_cannot_clear_changed_code() {
    let (old, new) = (create_run(&[1.6], 1.6), create_run(&[1.5], 1.0));
    assert_eq!(compare_runs(&old, &new), Passed);
    assert_eq!(compare_runs(&old, &change_code(new)), expect_undecided(COMPARE_NAME));
}

#[test]
fn compare_passes_added_cases_and_refuses_lost_ones() {
    let (few, many) = (create_run(&[1.0], 1.0), create_run(&[1.0, 1.0], 1.0));
    assert_eq!(compare_runs(&few, &many), Passed);
    let lost = NotCompared(LostCases(vec!["sum 1000 f1@x64 (native)".into()]));
    assert_eq!(compare_runs(&many, &few), lost);
    let mut untimed = many.clone();
    untimed.runtimes[0].groups[0].cases[1].outcome = Outcome::Checked;
    assert_eq!(compare_runs(&many, &untimed), lost);
    let input = Comparison::new(&many, &few, DEFAULT_THRESHOLD).get_gate_input();
    assert_eq!(decide_outcome(&input, true), Passed);
    assert_eq!(compare_runs(&many, &create_run(&[2.0], 1.0)), Regression);
}

#[test]
fn compare_refuses_partial_and_unoptimised_runs() {
    let old = create_run(&[1.0], 1.0);
    let (mut partial, mut emulated) = (old.clone(), create_run(&[11.0], 1.0));
    (partial.partial, emulated.runtimes[0].emulated) = (true, true);
    assert_eq!(compare_runs(&old, &partial), NotCompared(PartialRun));
    let expected = NotCompared(UnoptimisedCases(vec![COMPARE_NAME.into()]));
    assert_eq!(compare_runs(&old, &emulated), expected);
}

#[test]
fn compare_corrects_for_the_case_count() {
    let classify_first = |case_count| {
        let mut factors = vec![1.0; case_count];
        let old = create_run(&factors, 1.0);
        factors[0] = 1.093;
        Comparison::new(&old, &create_run(&factors, 1.0), DEFAULT_THRESHOLD).rows[0].verdict
    };
    assert_eq!([1, 1000].map(classify_first), [Change::Slower, Change::Unsure]);
}

fn judge_history(runs: impl IntoIterator<Item = Run>) -> GateOutcome {
    let mut entries = Entries::default();
    runs.into_iter().for_each(|run| entries.add(&run, ""));
    decide_outcome(&entries.analyse(DEFAULT_THRESHOLD).get_gate_input(), false)
}

/// Each segment is a run count, a time factor and a contention.
fn create_series(segments: &[(usize, f64, f64)]) -> Vec<Run> {
    let create_segment =
        |&(count, factor, contention)| vec![create_run(&[factor], contention); count];
    segments.iter().flat_map(create_segment).collect()
}

#[test]
fn history_finds_a_change_beyond_drift_at_any_index_and_in_any_machine_state() {
    for old_count in 1..8 {
        for new_count in 1..8 {
            for (old_contention, new_contention) in [(1.0, 1.0), (1.0, 1.6), (1.6, 1.0)] {
                let segments =
                    [(old_count, 1.0, old_contention), (new_count, 10.0, new_contention)];
                assert_eq!(judge_history(create_series(&segments)), Regression, "{segments:?}");
            }
        }
    }
}

#[test]
fn history_passes_spikes_improvements_and_earlier_contention() {
    for segments in [
        &[(2, 1.0, 1.0)][..],
        &[(6, 1.0, 1.0), (2, 10.0, 1.0), (1, 1.0, 1.0)],
        &[(6, 1.0, 1.0), (4, 1.7, 1.6), (1, 1.0, 1.0)],
        &[(6, 1.0, 1.0), (1, 1.02, 1.6)],
        &[(6, 10.0, 1.0), (2, 1.0, 1.0)],
        &[(6, 1.0, 1.0), (1, 1.5, 1.0)],
    ] {
        assert_eq!(judge_history(create_series(segments)), Passed, "{segments:?}");
    }
}

#[test]
fn history_does_not_pass_an_undecided_newest_run() {
    let contended = create_series(&[(6, 1.0, 1.0), (4, 1.7, 1.6)]);
    assert_eq!(judge_history(contended), expect_undecided(HISTORY_NAME));
    for old_count in [1, 6] {
        let mut changed = create_series(&[(old_count, 1.0, 1.0)]);
        changed.push(change_code(create_run(&[1.5], 1.0)));
        assert_eq!(judge_history(changed), expect_undecided(HISTORY_NAME));
    }
    let mut runs = create_series(&[(7, 1.0, 1.0)]);
    runs[6].runtimes[0].baseline_tier = true;
    assert_eq!(
        judge_history(runs.clone()),
        NotCompared(UnoptimisedCases(vec![HISTORY_NAME.into()]))
    );
    runs[6].partial = true;
    assert_eq!(judge_history(runs), NotCompared(PartialRun));
    assert_eq!(judge_history([create_run(&[1.0], 1.0)]), NotCompared(NoCommonCases));
}

#[test]
fn history_finds_a_change_beyond_drift_after_flipping() {
    let judge_newest = |factor| {
        let mut segments = [(1, 1.0, 1.0), (1, 3.0, 1.0)].repeat(20);
        segments.push((1, factor, 1.0));
        judge_history(create_series(&segments))
    };
    assert_eq!([3.0, 6.0, 30.0].map(judge_newest), [Passed, Regression, Regression]);
}

fn create_builds(main_factors: &[f64], pr_factors: &[f64], replicate_count: u8) -> Run {
    let mut cases = Vec::new();
    for (build, factors) in [(Build::Main, main_factors), (Build::Pr, pr_factors)] {
        cases.extend(factors.iter().enumerate().map(|(index, &factor)| Case {
            build: build.clone(),
            ..create_case(&format!("f{index}"), factor, replicate_count)
        }));
    }
    create_run_from(cases, 1.0)
}

fn get_paired_input(run: &Run) -> GateInput {
    Builds::of(&View::of(from_ref(run), None), PAIRED_THRESHOLD).get_gate_input()
}

#[test]
fn paired_builds_need_enough_replicates_only_within_drift() {
    let judge = |factor, replicate_count| {
        let run = create_builds(&[1.0; 3], &[factor, 1.0, 1.0], replicate_count);
        decide_outcome(&get_paired_input(&run), false)
    };
    assert_eq!([1.0, 1.005, 1.02].map(|factor| judge(factor, 20)), [Passed, Passed, Regression]);
    for replicate_count in [1, 4, 8] {
        assert_eq!(judge(1.0, replicate_count), Passed);
        assert_eq!(judge(1.5, replicate_count), expect_undecided(PAIRED_NAME));
        assert_eq!(judge(11.0, replicate_count), Regression);
    }
}

#[test]
fn paired_builds_pass_added_cases_and_refuse_lost_ones() {
    let judge = |run: &Run| decide_outcome(&get_paired_input(run), false);
    assert_eq!(judge(&create_builds(&[1.0], &[1.0, 1.0], 8)), Passed);
    assert_eq!(judge(&create_builds(&[], &[1.0], 8)), NotCompared(NoCommonCases));
    let lost = create_builds(&[1.0, 1.0], &[1.0], 8);
    assert_eq!(judge(&lost), NotCompared(LostCases(vec!["f1@x64 at size 1000, native".into()])));
    assert_eq!(decide_outcome(&get_paired_input(&lost), true), Passed);

    let mut crashed = create_builds(&[1.0], &[1.0, 1.0], 8);
    crashed.runtimes[0].groups[0].cases[2].outcome =
        Outcome::Failed(Failure::new(FailureKind::Crash, ""));
    assert_eq!(judge(&crashed), Regression);
}

#[test]
fn allow_missing_covers_a_removed_target_but_not_an_unbuilt_one() {
    let mut input = get_paired_input(&create_builds(&[1.0], &[1.0], 8));
    input.add_case("decode", CaseVerdict::Lost);
    assert_eq!(decide_outcome(&input, false), NotCompared(LostCases(vec!["decode".into()])));
    assert_eq!(decide_outcome(&input, true), Passed);
    input.add_case("encode", CaseVerdict::Unbuilt);
    assert_eq!(decide_outcome(&input, true), NotCompared(UnbuiltCases(vec!["encode".into()])));
}
