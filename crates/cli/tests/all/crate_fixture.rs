//! Small crates with criterion benchmarks. The real criterion is never fetched.

use crate::harness::{CommandOutput, TestDirectory};
use std::process::Command;

pub const QUICK: &str = "--max-time 10ms";
/// Its time is the library's `COST`, in nanoseconds, whatever else the machine does.
pub const REPORTED: &str = r#"c.bench_function("cost", |b| report(b, || mixer::COST));"#;

pub fn format_library(cost: u64) -> String {
    format!(
        "pub const COST: u64 = {cost};
        pub fn mix(bytes: &[u8]) -> u32 {{ bytes.iter().fold(1, |hash, &byte| std::hint::black_box(hash.rotate_left(3) ^ u32::from(byte))) }}\n"
    )
}

/// `report` is a fake clock: each call takes as many nanoseconds as its closure returns.
pub fn format_bench(body: &str) -> String {
    format!(
        "use criterion::*;
        fn report(b: &mut Bencher, mut get_nanos: impl FnMut() -> u64) {{ b.iter_custom(|calls| std::time::Duration::from_nanos(calls * get_nanos())) }}
        fn all(c: &mut Criterion) {{ {body} }}
        criterion_group!(benches, all);
        criterion_main!(benches);"
    )
}

/// `benches` has the name of each target, and the body of its one function.
pub fn create_crate(benches: &[(&str, &str)]) -> TestDirectory {
    let directory = TestDirectory::new();
    let mut manifest = "[package]\nname = \"mixer\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\
        [dev-dependencies]\ncriterion = { version = \"0.5\", features = [\"html_reports\"] }\n"
        .to_owned();
    for (name, body) in benches {
        manifest += &format!("[[bench]]\nname = \"{name}\"\nharness = false\n");
        directory.write(&format!("benches/{name}.rs"), format_bench(body));
    }
    directory.write("Cargo.toml", manifest).write("src/lib.rs", format_library(10_000));
    directory
}

pub fn run_git(directory: &TestDirectory, arguments: &str) -> String {
    let mut command = Command::new("git");
    command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"])
        .args(arguments.split(' '));
    CommandOutput::of(command.current_dir(directory.path(""))).assert_status(0).out
}

pub fn commit_all(directory: &TestDirectory) {
    for arguments in ["init -q", "add -A", "commit -qm step"] {
        run_git(directory, arguments);
    }
}
