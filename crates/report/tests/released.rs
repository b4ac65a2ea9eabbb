//! What the release at commit 82e9f79 wrote, with the CSV that it printed for each.

use lanebench_model::{Run, stored::StoredSet};
use lanebench_report::{View, read, tables};
use std::{collections::HashMap, fs};

fn read_fixture(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/fixtures/82e9f79/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn parse_rows(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Later releases may add columns, and derive better findings from the stored evidence.
fn assert_same_figures(runs: &[Run], csv_name: &str) {
    let actual = parse_rows(&tables::records(&View::of(runs, None)).csv());
    let expected = parse_rows(&read_fixture(csv_name));
    assert_eq!(actual.len(), expected.len(), "{csv_name}");
    for (actual, expected) in actual.iter().zip(&expected) {
        for (column, value) in expected.iter().filter(|(column, _)| *column != "findings") {
            assert_eq!(&actual[column], value, "{column} of {csv_name}");
        }
    }
}

#[test]
fn run_files_and_links_open_with_the_same_figures() {
    for (name, csv_name) in [
        ("run.json", "run.csv"),
        ("try.json", "try.csv"),
        ("link.txt", "link.csv"),
        ("loops-link.txt", "loops-link.csv"),
    ] {
        assert_same_figures(&read(&read_fixture(name)).unwrap(), csv_name);
    }
}

#[test]
fn a_stored_set_opens_with_the_same_figures() {
    let set: StoredSet = serde_json::from_str(&read_fixture("stored-set.json")).unwrap();
    assert_eq!(set.name, "This browser");
    assert_same_figures(&[set.run().unwrap()], "stored-set.csv");
}
