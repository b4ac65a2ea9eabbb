//! However a view is drawn, exported or opened again, it has the same figures under the same names.

use lanebench_model::{Run, link};
use lanebench_report::{Set, Verdict, View, analysis::lesson, chart, export, read, tables, units};
use lanebench_site::catalogue::Finding;

fn column(view: &View, title: &str) -> Vec<String> {
    let records = tables::records(view);
    let at = records.columns.iter().position(|column| column.title == title).unwrap();
    records.rows.iter().map(|row| row[at].text.clone()).collect()
}

fn finding() -> Finding {
    let [slow, fast] = ["scalar", "simd"].map(|name| (name.to_owned(), name.to_owned()));
    Finding { slow, fast, size: None, fast_size: None, expect: 2.0, means: String::new() }
}

/// Each row's set, case and verdict, which must be the same in every form.
fn figures(view: &View) -> Vec<String> {
    let (markdown, mut all) = (tables::document(view).markdown(), Vec::new());
    for analysis in &view.analyses {
        let svg = chart::bars("", &[analysis], 800.0).file();
        let screen = tables::group_parts(&[analysis], |_| String::new())[0].html();
        assert!(svg.contains(&view.sets[analysis.set].shown_name()));
        for row in &analysis.rows {
            let relative = row.relative.unwrap();
            let words = relative.in_words();
            assert!(
                [&markdown, &svg, &screen].iter().all(|it| it.contains(&words)),
                "{words} in {markdown}"
            );
            all.push(format!("{} {} {words}", view.sets[analysis.set].name, row.case));
        }
    }
    let ratios = view
        .analyses
        .iter()
        .flat_map(|it| &it.rows)
        .map(|row| row.relative.map(|it| units::number(it.ratio)).unwrap_or_default());
    assert_eq!(column(view, "ratio"), ratios.collect::<Vec<_>>());
    all.extend(view.runtimes().map(|own| lesson::find(&finding(), own).unwrap().sentence));
    for analysis in &view.analyses {
        let pairs = analysis.timed().flat_map(|a| analysis.timed().map(move |b| (a.0, b.0)));
        all.extend(pairs.map(|(row, base)| analysis.ratio(row, base).unwrap().in_words()));
    }
    all
}

#[test]
fn screen_sentence_dot_and_every_export_agree() {
    let own = read(include_str!("fixtures/run-v1.json")).unwrap().remove(0);
    let linked = read(include_str!("fixtures/link-v1.txt")).unwrap().remove(0);
    let (mut browser, mut shipped) = (own.clone(), own);
    browser.runtimes.remove(0);
    shipped.runtimes.truncate(1);
    let sets = [("Renamed", &browser), ("Recorded", &shipped), ("Theirs", &linked)];

    for baseline in [None, Some("unrolled"), Some("simd@x64-avx2"), Some("scalar@wasm-simd128")] {
        let sets = sets.map(|(name, run)| Set { name: name.to_owned(), run }).to_vec();
        let view = View::new(sets, baseline.map(|name| name.parse().unwrap()), Some("sum"));
        let (json, shown) = (export::json(&view), figures(&view));
        assert!(serde_json::from_str::<Vec<Run>>(&json).is_ok());
        assert!(column(&view, "run").last().unwrap().starts_with("From a link"));
        for runs in [read(&json).unwrap(), link::unpack(&export::link(&view)).unwrap()] {
            let opened = View::of(&runs, None);
            assert_eq!(figures(&opened), shown, "{baseline:?}");
            for title in [
                "median_ns",
                "mean_ns",
                "error_ns",
                "ratio",
                "ratio_low",
                "ratio_high",
                "verdict",
                "paired",
            ] {
                assert_eq!(column(&opened, title), column(&view, title), "{title} {baseline:?}");
            }
            assert!(runs[2].linked);
        }

        let found: Vec<_> =
            view.runtimes().filter_map(|own| lesson::find(&finding(), own)).collect();
        let dots: Vec<_> =
            chart::overview::devices(&found).into_iter().flat_map(|it| it.dots).collect();
        for own in view.runtimes() {
            let found = lesson::find(&finding(), own).unwrap();
            assert!(
                dots.iter()
                    .any(|dot| dot.factor == found.speed_up.ratio
                        && *dot.details[0] == *own[0].title)
            );
            let fast = own[0].rows.iter().find(|row| std::ptr::eq(row.case, found.fast)).unwrap();
            if baseline.is_none() {
                assert!(
                    found
                        .sentence
                        .contains(fast.relative.unwrap().in_words().trim_end_matches(" †"))
                );
            }
        }
    }
}

#[test]
fn a_link_has_a_verdict_only_against_the_baseline_that_it_was_made_with() {
    let runs = read(include_str!("fixtures/link-v1.txt")).unwrap();
    let view = View::of(&runs, Some(&"unrolled".parse().unwrap()));
    let simd = view.analyses[0]
        .rows
        .iter()
        .find(|row| row.case.variant == "simd")
        .unwrap()
        .relative
        .unwrap();
    assert_eq!((simd.paired, simd.verdict), (false, Verdict::Withheld));
    assert!(simd.in_words().ends_with("the time, not paired"));
}

#[test]
fn a_sender_is_one_dot_and_all_dots_are_at_one_size() {
    let mut runs = vec![read(include_str!("fixtures/run-v1.json")).unwrap().remove(0); 4];
    runs.iter_mut().zip(["a", "b", "c", "d"]).for_each(|(run, label)| run.label = label.into());
    runs[3]
        .runtimes
        .iter_mut()
        .flat_map(|it| &mut it.groups)
        .for_each(|it| it.size = format!("{}7", it.size).into());
    let view = View::of(&runs, None);
    let found = chart::overview::one_for_each(&view, &finding(), &["one", "one", "two", "three"]);
    let whose: Vec<_> =
        found.iter().map(|it| (it.analysis().set, it.analysis().runtime.is_browser())).collect();
    assert_eq!(whose, [(0, true), (2, true)]);
}
