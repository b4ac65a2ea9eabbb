//! The signatures that `try` takes, and the data that it gives them.

use crate::{
    harness::{CommandOutput, TestDirectory, column, lock_shared},
    own_loops::{PLAIN, QUICK},
};

fn tried(source: &str, options: &str) -> CommandOutput {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    directory
        .write("f.rs", source)
        .run(&format!(
            "try f.rs {options} --target {PLAIN},wasm --browser chromium -o run.md --format csv"
        ))
        .and_file(&directory, "run.md")
}

/// Each variant's status, which must be the same in both runtimes.
fn statuses(output: &CommandOutput) -> String {
    let all: Vec<_> =
        output.rows().iter().map(|row| format!("{} {}", row["variant"], row["status"])).collect();
    let (native, browser) = all.split_at(all.len() / 2);
    assert_eq!(native, browser, "{}", output.err);
    native.join(", ")
}

#[test]
fn any_mix_of_arguments_runs_and_like_signatures_are_compared() {
    let source = r#"
        use std::{borrow::Cow, collections::HashMap};
        pub fn borrowed(text: &str, at: usize) -> Option<&str> { text.split(' ').nth(at) }
        pub fn owned(text: String, at: usize) -> Option<Cow<'static, str>> { text.split(' ').nth(at).map(|it| it.to_owned().into()) }
        pub fn next(text: &str, at: usize) -> Option<&str> { text.split(' ').nth(at + 1) }
        pub fn mixed(to: &mut Vec<(u8, f32)>, flag: bool, from: &[[u16; 3]], (a, b): (char, &[i64; 4]), total: &mut u64) -> Result<(), std::fmt::Error> {
            to.truncate(from.len() / 2); *total += u64::from(flag) + u64::from(a) + (b[0] & 1) as u64; Ok(())
        }
        pub fn counts(words: &[String]) -> HashMap<&str, usize> { words.iter().map(|it| (&**it, it.len())).collect() }
        pub fn recounts(words: &[String]) -> HashMap<&str, usize> { words.iter().rev().map(|it| (&**it, it.len())).collect() }
        #[derive(PartialEq)] pub struct Mute(u8);
        pub fn mute(a: u8) -> Mute { Mute(a) }
        pub fn other(a: u8) -> Mute { Mute(a + 1) }"#;
    let output = tried(source, QUICK).assert_status(1);
    assert_eq!(
        statuses(&output),
        "borrowed ok, owned ok, next wrong, mixed ok, counts ok, recounts ok, mute ok, other wrong"
    );
    assert!(
        output.rows()[4]["findings"].contains("allocation:1, of ")
            && !output.rows()[0]["findings"].contains("allocation")
    );
    output.assert_contains(&[
        "Scalar arguments, in order: 3.",
        "another signature",
        "mixed, counts",
    ]);
}

#[test]
fn input_supplies_the_rest_and_every_call_gets_it_unspoilt() {
    let loops = "#[derive(Debug)] pub struct Tank(Vec<u32>);
        pub fn drain(tank: &mut Tank, taken: Vec<u8>, step: &u32) -> usize { assert!(tank.0.pop() == Some(99) && taken.len() == 100); *step as usize }
        pub fn leaves(tank: &mut Tank, _: Vec<u8>, step: &u32) -> usize { assert!(tank.0.len() == 100); *step as usize }
        ";
    tried(loops, QUICK).assert_status(2).assert_contains(&[
        "`drain` has an argument",
        "pub fn input(size: usize) -> (Tank, Vec<u8>, u32)",
    ]);
    let input = "pub fn input(size: usize) -> (Tank, Vec<u8>, u32) { (Tank((0..size as u32).collect()), vec![0; size], 2) }";
    assert_eq!(
        statuses(&tried(&[loops, input].concat(), QUICK).assert_status(1)),
        "drain ok, leaves wrong"
    );
}

#[test]
fn a_variant_that_is_right_only_by_luck_is_wrong() {
    let source = "pub fn largest(a: &[f32]) -> f32 { a.iter().fold(0.0, |most, it| it.abs().max(most)) }
        pub fn positive(a: &[f32]) -> f32 { a.iter().fold(0.0, |most, it| it.max(most)) + 0.0 * a[0].sqrt() }
        pub fn same(a: &[u32], b: &[u32]) -> bool { a == b }
        pub fn no_tail(a: &[u32], b: &[u32]) -> bool { a[..64] == b[..64] }
        pub fn most(a: &[i32]) -> i32 { a.iter().fold(i32::MIN, |most, &it| most.max(it)) }
        pub fn from_zero(a: &[i32]) -> i32 { most(a).max(0) }
        pub fn headless(a: &[i32]) -> i32 { most(&a[1..]) }
        pub fn sum(a: &[f32], _: u8) -> f32 { a.iter().sum() }
        pub fn reordered(a: &[f32], _: u8) -> f32 { a.iter().rev().sum() }";
    let output = tried(source, "--size 5000 --max-time 10ms")
        .assert_status(1)
        .assert_contains(&["on signed data", "gave 1, where 0 is right, on nearly-equal data"]);
    assert_eq!(
        statuses(&output),
        "largest ok, positive wrong, same ok, no_tail wrong, most ok, from_zero wrong, headless wrong, sum ok, reordered ok"
    );
}

#[test]
fn a_kind_that_the_first_variant_refuses_is_passed_over_but_not_for_another() {
    let source = "pub fn gather(at: &[u32], table: &[u8]) -> u8 { at.iter().fold(0, |all, &at| all ^ table[at as usize]) }
        pub fn fussy(at: &[u32], table: &[u8]) -> u8 { assert!(at.iter().any(|&it| it > 0)); gather(at, table) }";
    let output = tried(source, QUICK).assert_status(1).assert_contains(&[
        "Timed on small data",
        "no result on random, text",
        "on zeros data",
    ]);
    assert_eq!(statuses(&output), "gather ok, fussy failed");
}

#[test]
fn an_early_exit_gets_other_data_and_work_that_does_not_grow_gets_no_verdict() {
    let source =
        "pub fn ascii(a: &[u8]) -> bool { a.iter().all(|&it| std::hint::black_box(it) < 128) }
        pub fn first(a: &[u8]) -> bool { a[0] < 128 }";
    let output = tried(source, "--size 10000 --max-time 50ms --no-check")
        .assert_status(0)
        .assert_contains(&["Timed on text data", "first does not grow"]);
    let rows = output.rows();
    let flat = || rows.iter().filter(|row| row["variant"] == "first");
    assert_eq!(column(flat(), "verdict"), [""]);
    assert!(flat().all(|row| row["findings"].ends_with("early-exit")));
}

#[test]
fn a_fixed_cost_is_not_an_early_exit() {
    let source = "pub fn padded(bytes: &[u8]) -> u32 { (0..5000).map(std::hint::black_box).sum::<u32>() * 0 + count(bytes) }
        pub fn count(bytes: &[u8]) -> u32 { bytes.iter().map(|&byte| u32::from(std::hint::black_box(byte) > 127)).sum() }";
    let output = tried(source, "--size 10000 --max-time 50ms").assert_status(0);
    assert!(
        output
            .rows()
            .iter()
            .all(|row| !row["verdict"].is_empty() && !row["findings"].contains("early-exit")),
        "{output:?}"
    );
    assert!(!output.err.contains("Timed on text"), "{output:?}");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_function_that_needs_a_cpu_feature_runs_or_is_named() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let source = r#"pub fn plain(a: u32) -> u32 { a }
        #[target_feature(enable = "popcnt")] pub fn detected(a: u32) -> u32 { a }
        #[cfg(target_feature = "xop")] pub fn elsewhere(a: u32) -> u32 { a }"#;
    let output = directory
        .write("f.rs", source)
        .run(&format!("try f.rs {QUICK} --target x64 --format csv"))
        .assert_status(0);
    assert_eq!(
        column(&output.assert_contains(&["asks for: elsewhere"]).rows(), "variant"),
        ["plain", "detected"]
    );
}
