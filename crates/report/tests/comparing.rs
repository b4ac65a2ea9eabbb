//! Two runs, several machines and a series, all made from one real run.

use lanebench_model::{Case, Digest, Group, Outcome, Run, Size, Time};
use lanebench_report::{
    View, Warning,
    compare::{Change, Comparison},
    history::Entries,
    read, tables,
};
use std::slice::from_ref;

fn run() -> Run {
    let mut run = read(include_str!("fixtures/run-v1.json")).unwrap().remove(0);
    run.runtimes.truncate(1);
    run.label = Default::default();
    run
}

fn scale(case: &mut Case, factor: f64) {
    if let Outcome::Timed(samples) = &mut case.outcome {
        samples.blocks.iter_mut().for_each(|time| *time = *time * factor);
    }
}

fn changed(change: impl FnOnce(&mut Group)) -> Run {
    let mut run = run();
    change(&mut run.runtimes[0].groups[0]);
    run
}

fn verdicts(new: &Run) -> Vec<Change> {
    Comparison::new(&run(), new, 0.05).rows.iter().map(|row| row.verdict).collect()
}

#[test]
fn each_kind_of_change_gets_its_verdict() {
    let new = changed(|group| {
        scale(&mut group.cases[0], 1.5);
        scale(&mut group.cases[1], 0.5);
        scale(&mut group.cases[2], 1.05);
        group.cases[3].outcome = Outcome::wrong();
        group.cases[4].variant = "renamed".into();
    });
    let found = verdicts(&new);
    assert_eq!(
        found[..6],
        [
            Change::Slower,
            Change::Faster,
            Change::Unsure,
            Change::Broken,
            Change::Added,
            Change::Same
        ]
    );
    assert_eq!(found.last(), Some(&Change::Removed));
}

#[test]
fn a_run_that_was_never_quiet_is_unsure_within_drift_and_says_so() {
    let busy = changed(|group| {
        group
            .blocks
            .iter_mut()
            .for_each(|block| block.contention = block.contention.map(|load| 1.6 * load));
        group.cases.iter_mut().for_each(|case| scale(case, 1.7));
    });
    assert!(verdicts(&busy).iter().all(|&verdict| verdict == Change::Unsure));
    assert!(
        Comparison::new(&run(), &busy, 0.05).notes[0]
            .starts_with("The new run was contended throughout")
    );
}

#[test]
fn a_busy_spell_or_a_slower_clock_is_no_regression() {
    let partly_busy = changed(|group| {
        group.blocks[..40]
            .iter_mut()
            .for_each(|block| block.contention = block.contention.map(|load| 1.6 * load));
        for case in &mut group.cases {
            if let Outcome::Timed(samples) = &mut case.outcome {
                samples.blocks[..40].iter_mut().for_each(|time| *time = *time * 1.8);
            }
        }
    });
    let throttled = changed(|group| {
        group.blocks.iter_mut().for_each(|block| block.cycle = block.cycle * 1.4);
        group.cases.iter_mut().for_each(|case| scale(case, 1.4));
    });
    assert_eq!(
        (verdicts(&partly_busy)[0], verdicts(&throttled)[0]),
        (Change::Same, Change::Unsure)
    );
}

#[test]
fn a_change_of_code_or_cpu_is_shown() {
    let mut new = changed(|group| {
        let code = group.cases[0].code.as_mut().unwrap();
        (code.hash, code.hot_loop) =
            (Digest::of("changed"), code.hot_loop.replacen("add", "adc", 1));
    });
    new.machine.cpu = "Another".into();
    let text = Comparison::new(&run(), &new, 0.05).document().markdown();
    assert!(
        text.contains("The CPU differs")
            && text.contains("\n- add eax")
            && text.contains("\n+ adc eax"),
        "{text}"
    );
}

#[test]
fn machines_that_disagree_on_the_winner_are_named() {
    let mut other = changed(|group| scale(&mut group.cases[0], 0.001));
    other.label = "odd one".into();
    let text = tables::document(&View::of(&[run(), other], None)).markdown();
    assert!(text.contains("scalar wins on odd one"), "{text}");
    assert!(
        tables::document(&View::of(&[run(), run()], None))
            .markdown()
            .contains("No run contradicts")
    );
}

#[test]
fn a_history_reports_a_step_with_its_suspects_and_command() {
    let mut entries = Entries::default();
    (0..12).for_each(|number| {
        entries.add(
            &changed(|group| scale(&mut group.cases[0], if number < 7 { 1.0 } else { 1.2 })),
            &format!("c{number}"),
        );
    });
    let history = entries.analyse(0.05);
    let text = history.document().markdown();
    let wanted = [
        "### 1 regression",
        "20% slower from c7",
        "after c6, up to c7",
        "code did not change",
        "lanebench run sum --size 1000 --variant scalar --target x64 -o old.json",
    ];
    assert!(wanted.iter().all(|part| text.contains(part)), "{text}");
    let findings = serde_json::to_value(history.findings()).unwrap();
    assert_eq!([&findings[0]["verdict"], &findings[1]["verdict"]], ["slower", "steady"]);
}

#[test]
fn a_clean_run_has_no_warning_and_each_fault_has_its_own() {
    let warnings = |run: &Run| Warning::all(&View::of(from_ref(run), None).analyses);
    assert_eq!(warnings(&run()), []);
    let mut bad = changed(|group| scale(&mut group.cases[1], 1e-4));
    let runtime = &mut bad.runtimes[0];
    (runtime.clock_step, runtime.debug, runtime.emulated, runtime.baseline_tier) =
        (Some(Time::millis(1.0)), true, true, true);
    use Warning::*;
    assert!(matches!(
        warnings(&bad)[..],
        [
            CoarseClock { .. },
            DebugBuild { .. },
            Emulated,
            BaselineTier { .. },
            NoSlowerThanEmpty { .. }
        ]
    ));
    assert!(
        View::of(&[bad], None).analyses[0].rows.iter().skip(1).all(|row| row
            .relative
            .unwrap()
            .verdict
            .name()
            == "unsure")
    );
}

#[test]
fn a_fifth_slower_is_a_regression_even_in_unchanged_code() {
    assert_eq!(verdicts(&changed(|group| scale(&mut group.cases[0], 1.2)))[0], Change::Slower);
}

#[test]
fn a_history_says_that_code_is_unchanged_only_if_all_of_it_was_traced() {
    let mut entries = Entries::default();
    for number in 0..12 {
        let run = changed(|group| {
            scale(&mut group.cases[0], if number < 7 { 1.0 } else { 18.0 });
            group.cases[0].code.as_mut().unwrap().incomplete = true;
        });
        entries.add(&run, "");
    }
    let text = entries.analyse(0.05).document().markdown();
    assert!(text.contains("cannot be traced") && !text.contains("did not change"), "{text}");
}

#[test]
fn a_case_that_outgrows_its_core_is_allowed_what_a_neighbour_can_do() {
    let large = |factor| {
        changed(|group| {
            group.size = Size::Count(4_000_000).into();
            scale(&mut group.cases[0], factor);
        })
    };
    let verdict = |factor| Comparison::new(&large(1.0), &large(factor), 0.05).rows[0].verdict;
    assert_eq!([1.5, 3.0].map(verdict), [Change::Unsure, Change::Slower]);
}
