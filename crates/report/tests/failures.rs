//! A ranking holds only variants with a checked output, and only runs of one version of the code.

use lanebench_model::{
    Author, Block, Case, CodeSummary, Digest, Failure, FailureKind, Group, Machine, Outcome, Run,
    Runtime, RuntimeKind, Samples, Size, Target, Time, link,
};
use lanebench_report::{
    View, chart,
    compare::{Change, Comparison},
    document::Part,
    export,
    gate::CaseVerdict,
    history::Entries,
    read, tables, why,
};

fn create_timed(nanos: f64) -> Outcome {
    Outcome::Timed(Samples { blocks: vec![Time::nanos(nanos); 8], ..Samples::default() })
}

/// At each size, `plain` takes 100 ns and `chunks` has the given outcome.
fn create_run(code: &str, outcomes: &[(u32, Outcome)]) -> Run {
    let create_group = |(size, outcome): &(u32, Outcome)| {
        let cases = [Case::new("plain", create_timed(100.0)), Case::new("chunks", outcome.clone())];
        Group {
            cases: cases.map(|case| Case { target: Some(Target::X64), ..case }).into(),
            blocks: (0..8)
                .map(|visit| Block { replicate: visit, cycle: Time::nanos(0.3), contention: None })
                .collect(),
            ..Group::new("loops.rs", Size::Count((*size).into()))
        }
    };
    let groups = outcomes.iter().map(create_group).collect();
    let mut run = Run::new(Machine::default());
    run.code_digest = (!code.is_empty()).then(|| Digest::of(code));
    let (name, kind) = ("native".into(), RuntimeKind::Native);
    run.runtimes.push(Runtime { name, kind, groups, ..Runtime::default() });
    run
}

fn get_winner(runs: &[Run]) -> String {
    let view = View::of(runs, None);
    let analysis = view.analyses.last().unwrap();
    analysis.rows[analysis.fastest(|_| true).unwrap()].case.variant.clone()
}

#[test]
fn a_failure_at_one_size_marks_every_form_of_another_size() {
    let wrong = Outcome::Wrong { expected: None, difference: "private data".into() };
    let crashed = Outcome::Failed(Failure::new(FailureKind::Crash, "private data"));
    for (failure, label, status) in
        [(wrong, "wrong output", "wrong"), (crashed, "no result", "failed")]
    {
        let runs = [create_run("", &[(127, failure), (10_000, create_timed(10.0))])];
        let mut view = View::of(&runs, None);
        view.analyses.remove(0);
        let (markdown, json) = (tables::document(&view).markdown(), export::json(&view));
        assert!(markdown.contains(&format!("{label} at size 127 on x64 (native)")), "{markdown}");
        assert!(!json.contains("private data"));

        let exports = [read(&json).unwrap(), link::unpack(&export::link(&view)).unwrap()];
        for view in exports.iter().map(|runs| View::of(runs, None)).chain([view]) {
            assert_eq!(view.analyses[0].fastest(|_| true), Some(0));
            let svg = chart::bars("", &[&view.analyses[0]], 800.0).file();
            for text in [svg, tables::document(&view).markdown()] {
                assert!(text.contains(label) && !text.contains("faster"), "{text}");
            }
            let csv = tables::records(&view).csv();
            assert!(csv.contains(&format!(",{status},")) && !csv.contains("faster"), "{csv}");
        }
    }
}

#[test]
fn a_failure_reaches_other_runs_only_if_they_share_its_code() {
    let find_winner = |[failing, timed]: [&str; 2]| {
        let timed_run = create_run(timed, &[(127, create_timed(10.0))]);
        get_winner(&[create_run(failing, &[(127, Outcome::wrong())]), timed_run])
    };
    assert_eq!([["a", "a"], ["a", "b"], ["", ""]].map(find_winner), ["plain", "chunks", "chunks"]);
}

#[test]
fn exhausted_memory_and_built_in_or_imported_failures_stay_local() {
    let create_failing = |cause| {
        create_run("", &[(1, Outcome::Failed(Failure::new(cause, ""))), (2, create_timed(10.0))])
    };
    assert_eq!(get_winner(&[create_failing(FailureKind::Stopped)]), "plain");
    assert_eq!(get_winner(&[create_failing(FailureKind::OutOfMemory)]), "chunks");
    let mut built_in = create_failing(FailureKind::Crash);
    built_in.runtimes[0].author = Author::BuiltIn;
    assert_eq!(get_winner(&[built_in]), "chunks");
    let imported = read("Method,N,Mean\nA,1,9.0 ns\nB,1,NA\nA,2,9.0 ns\nB,2,1.0 ns").unwrap();
    assert_eq!(get_winner(&imported), "B");
}

#[test]
fn compare_never_calls_a_failing_variant_faster() {
    let old = create_run("a", &[(127, create_timed(100.0)), (10_000, create_timed(100.0))]);
    let new = create_run("b", &[(127, Outcome::wrong()), (10_000, create_timed(10.0))]);
    let rows = Comparison::new(&old, &new, 0.05).rows;
    assert_eq!([rows[1].verdict, rows[3].verdict], [Change::Broken; 2]);
}

#[test]
fn compare_does_not_hold_a_fixed_variant_to_its_invalid_time() {
    let old = create_run("a", &[(127, Outcome::wrong()), (10_000, create_timed(10.0))]);
    let new = create_run("b", &[(127, create_timed(100.0)), (10_000, create_timed(100.0))]);
    assert_eq!(Comparison::new(&old, &new, 0.05).rows[3].verdict, Change::Added);
}

#[test]
fn history_never_calls_a_failing_variant_faster() {
    let passing = create_run("a", &[(127, create_timed(100.0)), (10_000, create_timed(100.0))]);
    let failing = create_run("b", &[(127, Outcome::wrong()), (10_000, create_timed(10.0))]);
    let mut entries = Entries::default();
    [&passing; 6].into_iter().chain([&failing; 3]).for_each(|run| entries.add(run, ""));
    let csv = entries.analyse(0.05).records().csv();
    assert!(
        csv.contains("10000,chunks,x64,native,wrong output") && !csv.contains("faster"),
        "{csv}"
    );
}

#[test]
fn an_uncompared_variant_is_marked_in_its_row_and_wins_nothing() {
    let create_uncompared = |nanos| {
        let mut run = create_run("a", &[(127, create_timed(nanos))]);
        run.runtimes[0].groups[0].cases[1].behaviour.is_uncompared = true;
        run
    };
    let runs = [create_uncompared(50.0)];
    let linked = link::unpack(&export::link(&View::of(&runs, None))).unwrap();
    for view in [View::of(&runs, None), View::of(&linked, None)] {
        let (analysis, document) = (&view.analyses[0], tables::document(&view));
        for text in
            [chart::bars("", &[analysis], 800.0).file(), document.markdown(), document.html()]
        {
            assert!(text.contains("0.500× the time, output not compared"), "{text}");
            assert!(!text.contains("faster"), "{text}");
        }
        assert!(tables::records(&view).csv().contains(",uncompared,"));
        assert_eq!(analysis.fastest(|case| analysis.is_ranked(case)), Some(0));
    }
    let chosen = View::of(&runs, Some(&"chunks".parse().unwrap()));
    let verdicts = [0, 1].map(|row| tables::verdict_cell(&chosen.analyses[0].rows[row]).text);
    assert_eq!(verdicts, ["2.0× the time, output not compared", "baseline, output not compared"]);

    let machines = [create_uncompared(50.0), create_uncompared(200.0)];
    assert_eq!(tables::disagreements(&View::of(&machines, None).groups()), (Vec::new(), 0));
}

#[test]
fn an_uncompared_variant_gets_no_advice() {
    let count_sentences = |is_uncompared| {
        let mut runs = [create_run("a", &[(127, create_timed(50.0))])];
        let cases = &mut runs[0].runtimes[0].groups[0].cases;
        cases[1].behaviour.is_uncompared = is_uncompared;
        cases.push(Case {
            target: Some(Target::X64Avx2),
            outcome: create_timed(10.0),
            ..cases[1].clone()
        });
        let (hash, hot_loop) = (Digest::of("a"), String::new());
        let code = CodeSummary { bytes: 1, hash, hot_loop, findings: None, incomplete: false };
        cases.iter_mut().for_each(|case| case.code = Some(code.clone()));
        why::within(&View::of(&runs, None).analyses[0]).len()
    };
    assert_eq!([false, true].map(count_sentences), [1, 0]);
}

#[test]
fn runs_of_different_code_share_no_group_baseline_or_ranking() {
    let runs = [("a", 50.0), ("b", 200.0), ("a", 50.0)]
        .map(|(digest, nanos)| create_run(digest, &[(127, create_timed(nanos))]));
    let view = View::of(&runs, None);
    let groups = view.groups();
    let actual: Vec<_> = groups.iter().map(|group| (group[0].heading(), group.len())).collect();
    let expected = [
        ("loops.rs (version 1), size 127".into(), 2),
        ("loops.rs (version 2), size 127".into(), 1),
    ];
    assert_eq!(actual, expected);
    assert_eq!(tables::disagreements(&groups), (Vec::new(), 1));
    assert_eq!(View::of(&runs[..1], None).analyses[0].heading(), "loops.rs, size 127");
}

fn create_wrong(difference: &str) -> Outcome {
    Outcome::Wrong { expected: None, difference: difference.into() }
}

#[test]
fn compare_applies_a_failure_from_another_run_of_the_same_code() {
    let old = create_run("a", &[(127, create_timed(100.0))]);
    let new = create_run("b", &[(127, create_timed(10.0))]);
    let [same_code, other_code] =
        ["b", "c"].map(|code| create_run(code, &[(127, create_wrong("1, where 2 is right"))]));
    let compare = |other| Comparison::with_other_runs(&old, &new, &[other], 0.05);
    assert_eq!(compare(&other_code).rows[1].verdict, Change::Faster);
    let text = compare(&same_code).document().markdown();
    assert!(text.contains("\n1 broken") && text.contains("| wrong output"), "{text}");
    assert!(text.contains("it gave 1, where 2 is right") && !text.contains("no result"), "{text}");
    assert_eq!(Comparison::new(&same_code, &new, 0.05).rows[1].verdict, Change::Broken);

    let mut entries = Entries::default();
    entries.add_with_other_runs(&new, "", &[&same_code]);
    assert!(entries.analyse(0.05).records().csv().contains("chunks,x64,native,wrong output"));
}

#[test]
fn a_new_crash_of_the_same_code_is_a_regression() {
    let old = create_run("a", &[(127, create_timed(100.0))]);
    let new = create_run("a", &[(127, Outcome::Failed(Failure::new(FailureKind::Crash, "")))]);
    let comparison = Comparison::with_other_runs(&old, &new, &[&new], 0.05);
    assert_eq!(comparison.get_gate_input().cases[1].1, CaseVerdict::Regressed);
    assert_eq!(Comparison::new(&new, &new, 0.05).rows[1].verdict, Change::Broken);
}

#[test]
fn compare_marks_an_uncompared_output() {
    let old = create_run("a", &[(127, create_timed(100.0))]);
    let mut new = create_run("b", &[(127, create_timed(10.0))]);
    new.runtimes[0].groups[0].cases[1].behaviour.is_uncompared = true;
    let comparison = Comparison::new(&old, &new, 0.05);
    let text = comparison.document().markdown();
    assert!(text.contains("1 faster (1 with output not compared)"), "{text}");
    let marked: Vec<_> =
        text.lines().filter(|line| line.contains("| output not compared")).collect();
    assert!(matches!(marked[..], [line] if line.contains("chunks")), "{text}");
    assert!(comparison.records().csv().trim_end().ends_with(",true"));
}

#[test]
fn compare_and_history_state_once_that_the_code_differs() {
    for (code, expected_count) in [("a", 0), ("", 0), ("b", 1)] {
        let runs = ["a", code].map(|code| create_run(code, &[(127, create_timed(10.0))]));
        let mut entries = Entries::default();
        runs.iter().for_each(|run| entries.add(run, ""));
        for document in
            [Comparison::new(&runs[0], &runs[1], 0.05).document(), entries.analyse(0.05).document()]
        {
            assert_eq!(document.markdown().matches("The code differs").count(), expected_count);
        }
    }
}

#[test]
fn versions_are_numbered_by_recorded_time() {
    let runs = ["2027-01-02", "2027-01-01"].map(|date| {
        let mut run = create_run(date, &[(127, create_timed(10.0))]);
        run.recorded = date.into();
        run
    });
    let view = View::of(&runs, None);
    assert_eq!([0, 1].map(|index| view.analyses[index].code_version), [Some(2), Some(1)]);
}

#[test]
fn a_failing_variant_has_one_note_with_its_original_failure() {
    let mut runs = [create_run(
        "a",
        &[(127, create_timed(10.0)), (10_000, create_wrong("1, where 2 is right"))],
    )];
    let cases = &mut runs[0].runtimes[0].groups[0].cases;
    cases.push(Case { target: Some(Target::X64Avx2), ..cases[1].clone() });
    let view = View::of(&runs, None);
    let expected =
        "chunks has a wrong output at size 10000 on x64 (native): it gave 1, where 2 is right.";
    for runs in [&runs[..], &read(&export::json(&view)).unwrap()] {
        for analysis in &View::of(runs, None).analyses {
            assert_eq!(tables::failures(analysis), [expected]);
        }
    }
    let linked = link::unpack(&export::link(&view)).unwrap();
    let notes = tables::failures(&View::of(&linked, None).analyses[0]);
    assert!(matches!(&notes[..], [note] if !note.contains("127")), "{notes:?}");
}

#[test]
fn benchmarks_have_one_caveat_for_the_terminal_and_the_page() {
    let mut runs = [create_run("a", &[(127, create_timed(10.0))])];
    assert_eq!(tables::describe_uncompared_jobs(&View::of(&runs, None).analyses), None);
    runs[0].runtimes[0].uncompared = true;
    let view = View::of(&runs, None);
    let note = tables::describe_uncompared_jobs(&view.analyses).unwrap();
    assert!(tables::document(&view).markdown().contains(&note));
}

#[test]
fn bars_keep_the_target_and_the_whole_verdict_at_every_width() {
    let mut runs = [create_run("a", &[(127, create_timed(200.0))])];
    let cases = &mut runs[0].runtimes[0].groups[0].cases;
    cases[1].behaviour.is_uncompared = true;
    (cases[1].variant, cases[1].target) = ("returns_option".into(), Some(Target::WasmSimd128));
    cases.push(Case::new("broken", Outcome::wrong()));
    let view = View::of(&runs, None);
    for width in [338.0, 600.0, 864.0] {
        let svg = chart::bars("", &[&view.analyses[0]], width).inline();
        let (marks, _tooltips) = svg.split_once("class=\"datum\"").unwrap();
        for expected in
            ["> wasm-simd128<", "the time, output not compared<", "\"bad\">wrong output<"]
        {
            assert!(marks.contains(expected), "{expected} at {width}: {marks}");
        }
    }
}

#[test]
fn a_narrow_table_drops_the_interval_before_the_ratio() {
    let runs = read(include_str!("fixtures/run-v1.json")).unwrap();
    let parts = tables::group_parts(&[&View::of(&runs, None).analyses[0]], |_| String::new());
    let Part::Table(table) = &parts[0] else { panic!("the first part is not a table") };
    let get_rank =
        |title| table.columns.iter().find(|column| column.title == title).unwrap().dispensable;
    assert!(get_rank("Interval") > get_rank("Ratio"));
}
