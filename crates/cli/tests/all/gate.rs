//! The exit statuses of `compare` and `history` at the default threshold. Nothing here is timed.

use crate::harness::{TestDirectory, fixture, linked};
use lanebench_model::{Outcome, Run};

/// A recorded native run, with its times and its contention scaled.
fn create_run(time_factor: f64, contention_factor: f64) -> Run {
    let text = std::fs::read_to_string(fixture("run-v1.json")).unwrap();
    let mut run = lanebench_report::read(&text).unwrap().remove(0);
    run.runtimes.truncate(1);
    for group in &mut run.runtimes[0].groups {
        for block in &mut group.blocks {
            block.contention = block.contention.map(|load| load * contention_factor);
        }
        for case in &mut group.cases {
            if let Outcome::Timed(samples) = &mut case.outcome {
                samples.blocks.iter_mut().for_each(|time| *time = *time * time_factor);
            }
        }
    }
    run
}

/// Writes one run a day, and returns the file names in time order.
fn write_series(directory: &TestDirectory, factors: &[(f64, f64)]) -> Vec<String> {
    let write_run = |(index, &(time_factor, contention_factor)): (usize, _)| {
        let mut run = create_run(time_factor, contention_factor);
        run.recorded = format!("2020-01-{:02}T00:00:00Z", index + 1);
        let name = format!("{index}.json");
        directory.write(&name, run.to_json());
        name
    };
    factors.iter().enumerate().map(write_run).collect()
}

#[test]
fn compare_exits_with_1_beyond_drift_and_with_2_where_drift_leaves_a_slowdown_undecided() {
    let directory = TestDirectory::new();
    write_series(&directory, &[(1.0, 1.0), (11.0, 1.6), (1.7, 1.6), (1.0, 1.6)]);
    directory.run("compare 0.json 0.json").assert_status(0);
    directory.run("compare 0.json 1.json").assert_status(1).assert_contains(&["Slower"]);
    directory
        .run("compare 0.json 2.json")
        .assert_status(2)
        .assert_contains(&["not compared", "may be slower"]);
    directory.run("compare 0.json 3.json").assert_status(0);

    let format_link = |factor| format!("#/results?r={}", linked(&create_run(factor, 1.0)));
    for (factor, expected) in [(1.0, 0), (1.7, 2), (11.0, 1)] {
        let arguments = format!("compare {} {}", format_link(1.0), format_link(factor));
        directory.run(&arguments).assert_status(expected);
    }
}

#[test]
fn compare_exits_with_2_for_lost_cases_unless_they_are_allowed() {
    let (directory, mut run) = (TestDirectory::new(), create_run(1.0, 1.0));
    directory.write("all.json", run.to_json());
    run.runtimes[0].groups[0].cases.truncate(1);
    directory.write("one.json", run.to_json());
    directory
        .run("compare all.json one.json")
        .assert_status(2)
        .assert_contains(&["lack", "--allow-missing"]);
    directory.run("compare all.json one.json --allow-missing").assert_status(0);
    directory.run("compare one.json all.json").assert_status(0);
}

#[test]
fn history_exits_by_the_same_rule_as_compare() {
    for (newest, expected) in [((1.0, 1.0), 0), ((10.0, 1.0), 1), ((11.0, 1.6), 1), ((1.7, 1.6), 2)]
    {
        let directory = TestDirectory::new();
        let names = write_series(&directory, &[vec![(1.0, 1.0); 6], vec![newest; 2]].concat());
        directory.run(&format!("history {}", names.join(" "))).assert_status(expected);
    }
}

#[test]
fn history_sorts_by_recorded_time_unless_told_to_keep_the_order() {
    let directory = TestDirectory::new();
    let mut names = write_series(&directory, &[[(1.0, 1.0); 4], [(1.3, 1.0); 4]].concat());
    names.reverse();
    let arguments = format!("history {}", names.join(" "));
    directory
        .run(&arguments)
        .assert_status(1)
        .assert_contains(&["order in which they were recorded"]);
    directory
        .run(&format!("{arguments} --keep-order"))
        .assert_status(0)
        .assert_contains(&["30% faster"]);
}
