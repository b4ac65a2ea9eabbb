//! What another tool's rows are set against, and the verdicts that they get.

use lanebench_model::{Run, link};
use lanebench_report::{
    View,
    compare::{Change, Comparison},
    document::Part,
    export, read, tables,
};
use std::slice::from_ref;

const TWO_BUILDS: &str = "
| Method | Toolchain | Mean | Error | Ratio |
|--- |--- |---: |---: |---: |
| Find | old | 40.0 ns | 0.1 ns | 1.00 |
| Find | new | 20.0 ns | 0.1 ns | 0.50 |
|      |     |         |        |      |
| Fill | old | 10.0 ns | 0.1 ns | 1.00 |
| Fill | new | 13.0 ns | 0.1 ns | 1.30 |";

fn run(text: &str) -> Run {
    read(text).unwrap().remove(0)
}

/// The rows that are not baselines, as `row / baseline = ratio`.
fn ratios_with(run: &Run, baseline: Option<&str>) -> Vec<String> {
    let baseline = baseline.map(|name| name.parse().unwrap());
    let mut found = Vec::new();
    for analysis in View::of(from_ref(run), baseline.as_ref()).analyses {
        for row in &analysis.rows {
            let Some(((runtime, base), relative)) = row.baseline.zip(row.relative) else {
                continue;
            };
            let this = format!("{} {}", analysis.runtime.name, row.case.variant);
            let that = format!("{} {}", runtime.name, base.variant);
            found
                .extend((this != that).then(|| format!("{this} / {that} = {:.2}", relative.ratio)));
        }
    }
    found.iter().map(|line| line.replace(".NET ", "")).collect()
}

fn ratios(text: &str) -> Vec<String> {
    ratios_with(&run(text), None)
}

#[test]
fn a_tables_own_baselines_survive_every_form() {
    let without_blocks = TWO_BUILDS.replace("|      |     |         |        |      |\n", "");
    let styled = |[baseline, half, more]: [&str; 3]| {
        without_blocks.replace("1.00", baseline).replace("0.50", half).replace("1.30", more)
    };
    let forms = [
        TWO_BUILDS.to_owned(),
        TWO_BUILDS.replace("Ratio", "Scaled"),
        styled(["1,00", "0,50", "1,30"]),
        styled(["baseline", "-50%", "+30%"]),
        styled(["baseline", "2.00x faster", "1.30x slower"]).replace('|', ""),
        styled(["Yes", "No", "No"]).replace("Ratio", "Baseline"),
    ];
    for form in forms {
        // With the baseline last, the first job is the wrong guess.
        let mut lines: Vec<_> = form.lines().collect();
        lines[3..].reverse();
        let run = run(&lines.join("\n"));
        let linked =
            link::unpack(&export::link(&View::of(from_ref(&run), None))).unwrap().remove(0);
        for run in [&run, &linked, &self::run(&run.to_json())] {
            let wanted = ["new Fill / old Fill = 1.30", "new Find / old Find = 0.50"];
            assert_eq!(ratios_with(run, None), wanted, "{form}");
        }
    }
}

#[test]
fn of_several_rows_that_read_1_the_baseline_is_the_one_that_the_times_bear_out() {
    let header = "Method,Job,Mean,Ratio\n";
    for (rows, wanted) in [
        // A tie with the baseline.
        (
            "A,x,10.00 ns,1.00\nB,x,10.02 ns,1.00\nC,x,20.0 ns,2.00",
            &["x B / x A = 1.00", "x C / x A = 2.00"][..],
        ),
        // Two methods that happen to take the same time.
        (
            "A,x,10.0 ns,1.00\nA,y,5.0 ns,0.50\nB,x,10.0 ns,1.00\nB,y,20.0 ns,2.00",
            &["y A / x A = 0.50", "y B / x B = 2.00"],
        ),
        // A method is the baseline in each job.
        (
            "A,x,5.0 ns,0.50\nB,x,10.0 ns,1.00\nA,y,40.0 ns,2.00\nB,y,20.0 ns,1.00",
            &["x A / x B = 0.50", "y A / y B = 2.00"],
        ),
        // One baseline for all.
        (
            "A,x,5.0 ns,0.50\nB,x,10.0 ns,1.00\nA,y,40.0 ns,4.00",
            &["x A / x B = 0.50", "y A / x B = 4.00"],
        ),
        // Categories that are not shown, and then parted only by a blank row.
        (
            "A,x,10.0 ns,1.00\nB,x,5.0 ns,0.50\nC,x,30.0 ns,1.00\nD,x,60.0 ns,2.00",
            &["x B / x A = 0.50", "x D / x C = 2.00"],
        ),
        (
            "A,x,5.0 ns,0.50\nB,x,10.0 ns,1.00\n,,,\nC,x,20.0 ns,2.00\nD,x,10.0 ns,1.00",
            &["x A / x B = 0.50", "x C / x D = 2.00"],
        ),
    ] {
        assert_eq!(ratios(&format!("{header}{rows}")), wanted, "{rows}");
    }
}

#[test]
fn with_no_stated_baseline_it_is_the_first_job_or_else_the_first_method() {
    let jobs = "Method,Job,Mean\nA,x,2.0 ns\nB,x,4.0 ns\nA,y,3.0 ns\nB,y,1.0 ns\nA,z,4.0 ns";
    assert_eq!(ratios(jobs), ["y A / x A = 1.50", "y B / x B = 0.25", "z A / x A = 2.00"]);
    assert_eq!(ratios("Method,Mean\nA,NA\nB,2.0 ns\nC,1.0 ns"), ["C / B = 0.50"]);
    // A parameter's name states nothing.
    assert_eq!(ratios("Method,Baseline,Mean\nA,False,2.0 ns\nB,False,1.0 ns"), ["B / A = 0.50"]);
}

#[test]
fn a_chosen_baseline_overrides_the_tables_own() {
    assert_eq!(
        ratios_with(&run(TWO_BUILDS), Some("Fill")),
        ["old Find / old Fill = 4.00", "new Find / new Fill = 1.54"]
    );
}

#[test]
fn the_table_and_the_csv_give_one_verdict() {
    for (base, row, cell, verdict) in [
        ("0.1 ns,NA", "14.0 ns,0.1 ns,NA", "40% slower", "slower"),
        ("NA,0.1 ns", "8.0 ns,NA,0.1 ns", "25% faster", "faster"),
        ("0.01 ns,NA", "10.0 ns,0.01 ns,NA", "same", "same"),
        ("3.0 ns,0.1 ns", "14.0 ns,3.0 ns,0.1 ns", "unsure", "unsure"),
        ("NA,NA", "17.9 ns,NA,NA", "unsure", "unsure"),
        ("0.1 ns,NA", "17.9 ns,NA,NA", "unsure", "unsure"),
        ("NA,NA", "18.1 ns,NA,NA", "1.8× slower", "slower"),
    ] {
        let run = run(&format!("Method,Mean,Error,StdDev\nA,10.0 ns,{base}\nB,{row}"));
        let text = tables::document(&View::of(from_ref(&run), None)).markdown();
        assert!(text.contains(&format!(" {cell}, not paired")), "{text}");
        let records = tables::records(&View::of(&[run], None));
        let field = |title| {
            let column = records.columns.iter().position(|column| column.title == title);
            records.rows[1][column.unwrap()].text.as_str()
        };
        assert_eq!([field("verdict"), field("paired")], [verdict, "false"], "{row}");
    }
}

#[test]
fn with_no_error_figure_compare_calls_only_what_drift_cannot_explain() {
    let timed = |time: u32| run(&format!("Method,Mean,Error\nA,{time}.0 ms,NA"));
    let change = |time| Comparison::new(&timed(10), &timed(time), 0.05).rows[0].verdict;
    use Change::*;
    assert_eq!([100, 17, 10, 1].map(change), [Slower, Unsure, Unsure, Faster]);
}

#[test]
fn a_missing_or_failed_baseline_is_never_replaced() {
    let first_job = "A,x,10.0 ns,0.1 ns,1.00\nB,x,5.0 ns,0.1 ns,0.50";
    for second_job in ["A,y,NA,NA,?\nB,y,30.0 ns,0.1 ns,?", "B,y,30.0 ns,0.1 ns,0.75"] {
        let run = run(&format!("Method,Job,Mean,StdDev,Ratio\n{first_job}\n{second_job}"));
        let view = View::of(from_ref(&run), None);
        assert!(tables::document(&view).markdown().contains("y: No ratio for B"));
        let linked = link::unpack(&export::link(&view)).unwrap().remove(0);
        for run in [&run, &linked, &self::run(&run.to_json())] {
            assert_eq!(ratios_with(run, None), ["x B / x A = 0.50"], "{second_job}");
        }
    }
    let flagged =
        "Method,Job,Mean,Baseline\nA,x,10.0 ns,Yes\nB,x,5.0 ns,No\nA,y,NA,Yes\nB,y,3.0 ns,No";
    assert_eq!(ratios(flagged), ["x B / x A = 0.50"]);
    let chosen_is_failed = run("Method,Mean\nA,NA\nB,2.0 ns\nC,1.0 ns");
    assert_eq!(ratios_with(&chosen_is_failed, Some("A")), [""; 0]);
}

#[test]
fn a_noisy_baseline_is_found_although_its_ratio_is_not_one() {
    let table = "Method,Mean,StdDev,Ratio,Alloc Ratio
Span,50.0 ns,1.0 ns,0.52,1.00
Pool,96.0 ns,1.0 ns,1.00,0.25
Linq,100.0 ns,20.0 ns,1.04,1.00";
    let expected = ["Span / Linq = 0.50", "Pool / Linq = 0.96"];
    assert_eq!(ratios(table), expected);
    // This little noise cannot account for 1.04, so the baseline's row is missing.
    assert_eq!(ratios(&table.replace("20.0 ns", "0.1 ns")), [""; 0]);
}

#[test]
fn categories_name_the_experiments_or_else_the_variants() {
    let table = "Method,Categories,Mean,Ratio
Array,Read,10.0 ns,1.00
Span,Read,5.0 ns,0.50
Array,Write,40.0 ns,1.00
Span,Write,10.0 ns,0.25";
    let experiments: Vec<_> = run(table).groups().map(|group| group.experiment.clone()).collect();
    assert_eq!(experiments, ["Read", "Write"]);
    assert_eq!(ratios(table), ["Span / Array = 0.50", "Span / Array = 0.25"]);
    let shared =
        table.replace("40.0 ns,1.00", "40.0 ns,4.00").replace("10.0 ns,0.25", "20.0 ns,2.00");
    assert_eq!(ratios(&shared)[2], "Span [Write] / Array [Read] = 2.00");
}

#[test]
fn each_job_has_its_own_baseline_and_a_terminal_keeps_the_mean() {
    let text = include_str!("fixtures/instruction_set_jobs.md");
    let expected = [("AVX2", 0.8), ("AVX2", 0.25), ("SSSE3", 0.9), ("SSSE3", 0.5), ("Scalar", 1.1)]
        .map(|(job, ratio)| format!("{job} HexLibrary / {job} HexRuntime = {ratio:.2}"));
    assert_eq!(ratios(text), expected);
    let runs = [run(text)];
    let parts = tables::group_parts(&View::of(&runs, None).groups()[1], |_| String::new());
    let Part::Table(table) = &parts[0] else { panic!("{parts:?}") };
    let mean = table.columns.iter().find(|column| column.title == "Mean").unwrap();
    assert_eq!(mean.dispensable, 0);
}
