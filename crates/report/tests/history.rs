//! Series of made-up runs, and what is found in them.

use lanebench_model::{
    Author, Case, Failure, FailureKind, Group, Machine, Outcome, Run, Runtime, RuntimeKind, Size,
    Summary, Time,
};
use lanebench_report::{
    document::Part,
    gate::{GateOutcome, decide_outcome},
    history::{Entries, History},
};

fn timed(time: f64) -> Outcome {
    Outcome::Summary(Summary { median: Some(Time::nanos(time)), ..Summary::default() })
}

/// Of the variant `simd`, with each target's outcome.
fn run(cpu: &str, targets: &[(&str, Outcome)]) -> Run {
    let case = |(target, outcome): &(&str, Outcome)| Case {
        target: target.parse().ok(),
        ..Case::new("simd", outcome.clone())
    };
    let cases = targets.iter().map(case).collect();
    let group =
        Group { experiment: "sum".into(), size: Size::Count(8).into(), cases, ..Group::default() };
    let mut run = Run::new(Machine { cpu: cpu.into(), ..Machine::default() });
    run.runtimes.push(Runtime {
        name: "native".into(),
        kind: RuntimeKind::Native,
        author: Author::BuiltIn,
        groups: vec![group],
        ..Runtime::default()
    });
    run
}

/// Labelled `r0`, `r1` and so on.
fn entries(count: usize, run: impl Fn(usize) -> Run) -> Entries {
    let mut entries = Entries::default();
    (0..count).for_each(|number| entries.add(&run(number), &format!("r{number}")));
    entries
}

fn history(count: usize, run: impl Fn(usize) -> Run) -> History {
    entries(count, run).analyse(0.05)
}

fn has_regression(history: &History) -> bool {
    decide_outcome(&history.get_gate_input(), false) == GateOutcome::Regression
}

fn step(number: usize, at: usize) -> f64 {
    if number < at { 100.0 } else { 160.0 }
}

/// The headline, then the rows of any table right under it.
fn top(history: &History) -> Vec<String> {
    match &history.document().0[..] {
        [Part::Heading(headline), Part::Table(table), ..] => {
            let rows = table.rows.iter().map(|row| format!("{}: {}", row[0].text, row[2].text));
            [headline.clone()].into_iter().chain(rows).collect()
        }
        [Part::Heading(headline), ..] => vec![headline.clone()],
        parts => panic!("{parts:?}"),
    }
}

#[test]
fn equal_or_missing_times_do_not_stop_the_sort_and_are_told_of() {
    let days = ["3", "", "1", "2", "1"];
    let mut entries = entries(days.len(), |number| {
        let mut run = run("A", &[]);
        run.recorded.extend(days[number].chars().map(|day| format!("2020-01-0{day}T00:00:00Z")));
        run
    });
    let notes = entries.sort_by_time().join(" ");
    let labels: Vec<_> = entries.entries.iter().map(|entry| &entry.label).collect();
    assert_eq!(labels, ["r2", "r4", "r3", "r0", "r1"]);
    for wanted in ["order in which they were recorded", "2 runs share", "for 1 of the runs"] {
        assert!(notes.contains(wanted), "{notes}");
    }
}

#[test]
fn a_case_with_no_right_output_in_the_newest_runs_is_a_regression() {
    let failed = Outcome::Failed(Failure::new(FailureKind::Crash, "it crashed"));
    for (fault, since, finding) in [
        (Outcome::wrong(), 6, "wrong output from r6"),
        (failed, 11, "no result from r11"),
        (Outcome::wrong(), 0, "wrong output from r0"),
    ] {
        let found = history(12, |number| {
            let mut run =
                run("A", &[("x64", if number < since { timed(100.0) } else { fault.clone() })]);
            // Such a run's times are left out, but not its faults.
            run.runtimes[0].emulated = number == 11;
            run
        });
        assert_eq!(
            top(&found),
            ["1 broken variant", &format!("sum 8 simd@x64, native: {finding}")]
        );
        assert!(has_regression(&found));
    }
}

#[test]
fn a_broken_case_that_was_mended_or_removed_is_no_regression() {
    let found = history(12, |number| match number {
        5 => run("A", &[("mended", Outcome::wrong()), ("removed", Outcome::wrong())]),
        _ => run("A", &[("mended", timed(100.0))]),
    });
    assert_eq!(top(&found), ["No lasting regression"]);
    assert!(!has_regression(&found));
}

#[test]
fn cpus_that_take_turns_have_a_series_each() {
    let alternating = |at| {
        history(20, |number| {
            let (cpu, factor) = [("A", 1.0), ("B", 3.0)][number % 2];
            run(cpu, &[("x64", timed(factor * step(number, at)))])
        })
    };
    assert_eq!(top(&alternating(20)), ["No lasting regression"]);
    let found = alternating(10);
    assert!(has_regression(&found));
    assert_eq!(top(&found)[0], "1 regression");
    let csv = found.records().csv();
    assert!(csv.contains(",r8,r10,A\n") && csv.contains(",r9,r11,B\n"), "{csv}");
}

#[test]
fn a_move_to_another_cpu_is_a_step_that_names_it() {
    for cpus in ["AAAAAAAACCCC", "AAXAAAAACCCC"] {
        let found =
            history(12, |number| run(&cpus[number..=number], &[("x64", timed(step(number, 8)))]));
        let text = found.document().markdown();
        assert!(
            has_regression(&found) && text.contains("CPU changed there, from A to C"),
            "{text}"
        );
    }
}

#[test]
fn the_newest_slow_runs_are_no_spike_and_no_all_clear() {
    let found = history(12, |number| run("A", &[("x64", timed(step(number, 10)))]));
    assert_eq!(
        top(&found),
        [
            "1 slowdown too new to have lasted",
            "sum 8 simd@x64, native: 1.6× slower from r10, but has not yet lasted"
        ]
    );
    let csv = found.records().csv();
    assert!(!has_regression(&found) && csv.contains("newly slower") && !csv.contains("spike"));
}

#[test]
fn one_change_at_several_targets_is_one_finding_and_a_later_one_another() {
    let found = history(14, |number| {
        let targets =
            [("x64", 4), ("x64-sse4.2", 4), ("x64-avx2", 4), ("x64-avx512", 4), ("arm64", 9)];
        run(
            "A",
            &targets.map(|(target, at)| (target, timed(if number < at { 10.0 } else { 20.0 }))),
        )
    });
    assert_eq!(
        top(&found),
        [
            "2 regressions",
            "sum simd, in 4 cases: up to 2.0× slower from r4",
            "sum 8 simd@arm64, native: 2.0× slower from r9"
        ]
    );
}
