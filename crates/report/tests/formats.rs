//! Run files and links: the released versions stay readable, and nothing damaged gets through.

use lanebench_model::{Author, Engine, MAX_INFLATED, ReadError, Role, Run, RuntimeKind, link};
use lanebench_report::{View, compare::Comparison, export, history::Entries, read, tables};
use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use serde_json::Value;
use std::cell::Cell;

const RUN: &str = include_str!("fixtures/run-v1.json");
const TRY: &str = include_str!("fixtures/try-v1.json");
const LINK: &str = include_str!("fixtures/link-v1.txt");

fn verdicts(text: &str) -> Vec<(String, &'static str, f64)> {
    let runs = read(text).unwrap();
    let rows = View::of(&runs, None).analyses.into_iter().flat_map(|analysis| analysis.rows);
    rows.map(|row| {
        (row.case.to_string(), row.relative.unwrap().verdict.name(), row.time().unwrap().as_nanos())
    })
    .collect()
}

fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(part)) => part.iter().all(|(name, part)| holds(&whole[name], part)),
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len()
                && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part || (part.is_number() && whole.as_f64() == part.as_f64()),
    }
}

/// Everything that is ever done with a run that was read.
fn use_fully(runs: &[Run]) {
    let mut entries = Entries::default();
    runs.iter().cycle().take(7).for_each(|run| entries.add(run, ""));
    let view = View::of(runs, None);
    let documents = [
        tables::document(&view),
        Comparison::new(&runs[0], &runs[runs.len() - 1], 0.05).document(),
        entries.analyse(0.05).document(),
    ];
    assert!(
        documents.iter().all(|document| !document.markdown().contains('\u{1b}')
            && !document.html().contains("<script"))
    );
    assert_eq!(
        tables::records(&view).csv().lines().count(),
        1 + runs.iter().flat_map(Run::cases).count()
    );
    export::link(&view);
}

#[test]
fn a_run_in_a_markdown_fence_is_the_same_run() {
    assert_eq!(read(&format!("```json\r\n{RUN}\r\n```\r\n")).unwrap(), read(RUN).unwrap());
}

#[test]
fn a_version_1_run_opens_whole() {
    let value = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    for released in [RUN, TRY] {
        assert!(holds(&value(&read(released).unwrap()[0].to_json()), &value(released)));
    }
    assert!(!holds(&value(TRY), &value(RUN)));
}

#[test]
fn what_version_1_left_to_names_is_known_once_it_is_read() {
    let [run, own, threads] = [RUN, TRY, include_str!("fixtures/threads-link-v1.txt")]
        .map(|it| read(it).unwrap().remove(0));
    let kinds: Vec<_> = run.runtimes.iter().map(|it| (it.kind, it.author)).collect();
    assert_eq!(
        kinds,
        [RuntimeKind::Native, RuntimeKind::Browser(Some(Engine::Chromium))]
            .map(|it| (it, Author::BuiltIn))
    );
    let role = |run: &Run, variant| run.cases().find(|case| case.variant == variant).unwrap().role;
    assert_eq!(
        [role(&threads, "limit"), role(&threads, "simd-threads")],
        [Role::Ceiling, Role::Threaded]
    );
    assert_eq!((own.runtimes[0].author, role(&own, "limit")), (Author::User, Role::Variant));
}

#[test]
fn a_version_1_link_of_two_builds_keeps_its_pairs() {
    let runs = read(include_str!("fixtures/builds-link-v1.txt")).unwrap();
    let view = View::of(&runs, None);
    let rows: Vec<_> = view.analyses[0]
        .rows
        .iter()
        .filter_map(|row| Some((row.case, row.baseline?.1, row.relative?)))
        .collect();
    assert!(rows.len() >= 4);
    for (case, baseline, relative) in rows {
        assert!(
            relative.paired
                && (&case.variant, baseline.build.name()) == (&baseline.variant, "main")
        );
    }
}

#[test]
fn a_version_1_link_gives_the_verdicts_of_its_run() {
    let (run, linked) = (verdicts(RUN), verdicts(LINK));
    assert_eq!(run.len(), linked.len());
    for (whole, summary) in run.iter().zip(&linked) {
        assert!(
            (&whole.0, whole.1) == (&summary.0, summary.1)
                && (whole.2 / summary.2 - 1.0).abs() < 2e-4,
            "{whole:?} {summary:?}"
        );
    }
}

#[test]
fn links_are_found_among_other_text_and_runs_may_follow_each_other() {
    let link = LINK.trim();
    assert_eq!(read(&format!("Mine: <{link}>, and [hers]({link}).\n{link}.")).unwrap().len(), 3);
    assert_eq!(read(&RUN.repeat(2)).unwrap().len(), 2);
    assert_eq!(read(&format!("[{RUN}]")).unwrap().len(), 1);
}

#[test]
fn each_kind_of_bad_input_names_its_cause() {
    let bomb = format!("#/?r={}", link::compress(&" ".repeat(MAX_INFLATED + 1)));
    let case = r#"{"variant":"a","target":"","outcome":"checked"},"#.repeat(1001);
    let crowded = format!(
        r#"{{"format":"lanebench-run","version":1,"runtimes":[{{"groups":[{{"cases":[{}]}}]}}]}}"#,
        case.trim_end_matches(',')
    );
    for (text, error) in [
        (" \n", ReadError::Empty),
        (&RUN[..RUN.len() / 2], ReadError::Truncated),
        (r#"{"format":"lanebench-run","version":2,"runtimes":7}"#, ReadError::Newer(2)),
        (r#"{"name":"package"}"#, ReadError::OtherJson),
        ("[{}]", ReadError::OtherJson),
        (&LINK[..LINK.len() - 20], ReadError::BrokenLink),
        (&LINK.replace("r=1.", "r=3."), ReadError::Newer(3)),
        ("https://example.org/#/lesson/sum", ReadError::LinkWithoutResults),
        (&bomb, ReadError::LinkTooLarge),
        (&crowded, ReadError::TooManyCases),
        (&tables::records(&View::of(&read(RUN).unwrap(), None)).csv(), ReadError::OwnTable),
        ("hello", ReadError::Unknown),
    ] {
        assert_eq!(read(text), Err(error));
    }
    assert!(matches!(
        read(&RUN.replacen("\"timed\":{\"blocks\":[", "\"timed\":{\"blocks\":[-", 1)),
        Err(ReadError::Damaged(_))
    ));
}

#[test]
fn an_edited_input_is_refused_or_can_be_used() {
    let newest = export::link(&View::of(&read(RUN).unwrap(), None));
    let inflated = |payload: &str| link::expand(&format!("1{}", &payload[1..])).unwrap();
    let originals = [
        (RUN.to_owned(), None),
        (include_str!("fixtures/report.md").to_owned(), None),
        (inflated(LINK.trim().split("r=").nth(1).unwrap()), Some(1)),
        (inflated(&newest), Some(2)),
    ];
    let edit = (0.0..1.0, 0..3_usize, "[-0-9e.,|\n ]{0,2}|<script>|\\\\u001b|null");
    for (original, link_version) in originals {
        let config =
            ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..Default::default() };
        let used = Cell::new(0);
        let check = |edits: Vec<(f64, usize, String)>| {
            let mut text = original.clone();
            for (place, cut, inserted) in edits {
                // Most of a run is its blocks, so its start gets more than its share.
                let at = (place.powi(3) * text.len() as f64) as usize;
                text.replace_range(at..text.len().min(at + cut), &inserted);
            }
            let linked = link_version
                .map(|version| format!("#/?r={version}{}", &link::compress(&text)[1..]));
            if let Ok(runs) = read(&linked.unwrap_or(text)) {
                use_fully(&runs);
                used.set(used.get() + 1);
            }
            Ok(())
        };
        TestRunner::new(config).run(&prop::collection::vec(edit.clone(), 1..3), check).unwrap();
        assert!((10..100).contains(&used.get()), "{} of 100 were read", used.get());
    }
}
