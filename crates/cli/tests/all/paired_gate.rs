//! The exit statuses of `bench --against` and of `try` with two builds, at the default threshold.
//! Fake clocks give the times, so no result depends on the machine's load.

use crate::{
    crate_fixture::{
        QUICK, REPORTED, commit_all, create_crate, format_bench, format_library, run_git,
    },
    harness::{CommandOutput, lock_shared},
};
use std::fs;

const AGAINST: &str = "bench --against HEAD --max-time 10ms --format markdown";

#[test]
fn bench_fails_only_past_the_threshold_and_leaves_the_repository_alone() {
    let (_lock, directory) = (lock_shared(), create_crate(&[("cost", REPORTED)]));
    commit_all(&directory);
    let unchanged = directory
        .run(AGAINST)
        .assert_status(0)
        .assert_contains(&["the same library was timed twice"]);
    assert!(!unchanged.out.contains("No regression past 1%."));
    directory
        .write("src/lib.rs", format_library(10_050))
        .run(AGAINST)
        .assert_status(0)
        .assert_contains(&["No regression past 1%"]);

    let index = fs::read(directory.path(".git/index")).unwrap();
    let slower =
        directory.write("src/lib.rs", format_library(10_200)).run(AGAINST).assert_status(1);
    assert!(
        slower
            .assert_contains(&["2.0% slower", "<details>"])
            .out
            .starts_with("### Regressions past 1%")
    );
    assert_eq!(fs::read(directory.path(".git/index")).unwrap(), index);
    assert_eq!(run_git(&directory, "status --porcelain"), " M src/lib.rs\n");

    directory.write("src/lib.rs", "not Rust").run(AGAINST).assert_status(125);
    directory
        .run("bench --against nowhere")
        .assert_status(2)
        .assert_contains(&["no revision \"nowhere\""]);
}

#[test]
fn an_added_benchmark_passes_and_a_lost_one_needs_allow_missing() {
    let added = r#"c.bench_function("added", |b| report(b, mixer::get_added_cost));"#;
    let conditional =
        r#"if mixer::COST == 10_000 { c.bench_function("conditional", |b| report(b, || 1_000)); }"#;
    let (_lock, directory) = (
        lock_shared(),
        create_crate(&[("old", &[REPORTED, conditional].concat()), ("new", added)]),
    );
    commit_all(&directory);
    let run = |cost, options: &str| {
        let library = format_library(cost) + "pub fn get_added_cost() -> u64 { 1_000 }";
        directory.write("src/lib.rs", library).run(&format!("{AGAINST} {options}"))
    };
    run(10_000, "").assert_status(0).assert_contains(&[
        "no all-clear",
        "does not build for",
        "not compared: added.",
    ]);
    run(9_000, "").assert_status(125).assert_contains(&["lack conditional", "--allow-missing"]);
    run(9_000, "--allow-missing").assert_status(0);

    directory.write("benches/old.rs", format_bench(REPORTED));
    run(10_000, "")
        .assert_status(125)
        .assert_contains(&["Only in the revision, and so not compared: conditional"]);
    run(10_000, "cost").assert_status(0);
}

#[test]
fn each_side_is_built_with_its_own_cargo_configuration_and_no_lock_file_is_written() {
    let (_lock, directory) = (lock_shared(), create_crate(&[("cost", "")]));
    let format_config = |flag| {
        format!(
            "build.rustflags = [\"--cfg={flag}\"]\nresolver.lockfile-path = \"locks/Cargo.lock\"\n"
        )
    };
    let lock_file = "# The user's own.\nversion = 4\n";
    directory
        .write(
            "benches/cost.rs",
            format_bench(
                &REPORTED.replace("mixer::COST", "if cfg!(slow) { 2_000 } else { 1_000 }"),
            ),
        )
        .write("locks/Cargo.lock", lock_file)
        .write(".cargo/config.toml", format_config("plain"));
    commit_all(&directory);
    directory.write(".cargo/config.toml", format_config("slow"));
    let mut command = directory.command(&format!("bench --against HEAD {QUICK} --format csv"));
    let rows = CommandOutput::of(command.env_remove("RUSTFLAGS"))
        .assert_status(1)
        .assert_contains(&["its own .cargo/config.toml"])
        .rows();
    let slower: Vec<_> =
        rows.iter().filter(|row| row["verdict"] == "slower").map(|row| &row["build"]).collect();
    assert_eq!(slower, ["pr"]);
    assert_eq!(fs::read_to_string(directory.path("locks/Cargo.lock")).unwrap(), lock_file);
}

#[cfg(target_os = "linux")]
mod fake_clock {
    use super::*;
    use crate::{harness::TestDirectory, own_loops::PLAIN};
    use std::process::Command;

    /// A preloaded library that adds an offset to every clock. Each call of a test's function advances it
    /// by milliseconds, beside which the real time and its noise are negligible.
    const LIBRARY: &str = r#"
        use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
        static OFFSET: AtomicI64 = AtomicI64::new(0);
        extern "C" { fn __clock_gettime(clock: i32, time: &mut [i64; 2]) -> i32; }
        #[no_mangle] extern "C" fn advance_clock(nanos: i64) { OFFSET.fetch_add(nanos, Relaxed); }
        #[no_mangle] unsafe extern "C" fn clock_gettime(clock: i32, time: &mut [i64; 2]) -> i32 {
            let status = __clock_gettime(clock, time);
            let nanos = time[1] + OFFSET.load(Relaxed);
            *time = [time[0] + nanos / 1_000_000_000, nanos % 1_000_000_000];
            status
        }"#;

    fn format_loops(nanos: &str) -> String {
        format!(
            "unsafe extern \"C\" {{ safe fn advance_clock(nanos: i64); }}
            pub fn sum(values: &[u8]) -> u8 {{ advance_clock({nanos} * values.len() as i64); 0 }}"
        )
    }

    fn create_try_command(directory: &TestDirectory, arguments: &str) -> Command {
        let library = directory.path("libclock.so");
        if !library.exists() {
            let mut rustc = Command::new("rustc");
            rustc.args(["--crate-type=cdylib", "--edition=2021", "-O", "clock.rs"]);
            CommandOutput::of(rustc.current_dir(directory.write("clock.rs", LIBRARY).path("")))
                .assert_status(0);
        }
        let mut command = directory
            .command(&format!("try {arguments} --size 1000 --target {PLAIN} --format csv"));
        command.env("LD_PRELOAD", library);
        command
    }

    fn run_try(directory: &TestDirectory, arguments: &str) -> CommandOutput {
        CommandOutput::of(&mut create_try_command(directory, arguments))
    }

    #[test]
    fn try_fails_only_past_the_threshold() {
        let (_lock, directory) = (lock_shared(), TestDirectory::new());
        for (name, nanos) in [("main.rs", "1000"), ("close.rs", "1005"), ("slower.rs", "1020")] {
            directory.write(name, format_loops(nanos));
        }
        let rows = run_try(&directory, "main.rs slower.rs")
            .assert_status(1)
            .assert_contains(&["Regressions past 1%"])
            .rows();
        let verdicts: Vec<_> = rows.iter().map(|row| (&*row["build"], &*row["verdict"])).collect();
        assert_eq!(verdicts, [("main", "baseline"), ("pr", "slower")]);
        for files in ["main.rs close.rs", "slower.rs main.rs"] {
            run_try(&directory, files).assert_status(0).assert_contains(&["No regression"]);
        }
        directory.write("renamed.rs", format_loops("1000").replace("fn sum", "fn total"));
        run_try(&directory, "main.rs renamed.rs")
            .assert_status(2)
            .assert_contains(&["no timed case in common"]);
    }

    #[test]
    fn try_compares_a_crate_with_its_revision_and_concurrent_runs_time_their_own_code() {
        let (_lock, directory) = (lock_shared(), create_crate(&[]));
        let calls_crate = "--manifest-path Cargo.toml";
        directory
            .write("loops.rs", format_loops("mixer::COST as i64 / 10"))
            .write("other.rs", format_loops("3000"));
        commit_all(&directory);
        directory.write("src/lib.rs", format_library(20_000));
        run_try(&directory, &format!("loops.rs --against HEAD {calls_crate}"))
            .assert_status(1)
            .assert_contains(&["Regressions past 1%"]);
        run_try(&directory, &format!("loops.rs loops.rs {calls_crate}"))
            .assert_status(0)
            .assert_contains(&["no change to its source was timed"]);

        let measure_millis = |file| {
            let rows =
                run_try(&directory, &format!("{file} {calls_crate}")).assert_status(0).rows();
            (rows[0]["median_ns"].parse::<f64>().unwrap() / 1e6).round()
        };
        let actual = std::thread::scope(|scope| {
            ["loops.rs", "other.rs"]
                .map(|file| scope.spawn(move || measure_millis(file)))
                .map(|thread| thread.join().unwrap())
        });
        assert_eq!(actual, [2.0, 3.0]);
    }
}
