use crate::harness::{CommandOutput, TestDirectory, column, fixture, lock_exclusive};
use std::fs;
#[cfg(target_os = "linux")]
use {
    crate::harness::{send_signal, wait_until},
    std::process::Stdio,
};

const DIGESTS: &str = include_str!("../../../kernels/digests.tsv");

#[test]
fn a_run_has_a_header_the_fixed_columns_and_a_file_that_shows_the_same() {
    let directory = TestDirectory::new();
    let output = directory
        .run("run SUM --size 33 --max-time 20ms --format csv -o run.json")
        .assert_status(0);
    assert!(output.out.starts_with("experiment,size,variant,target,build,runtime,mean_ns,error_ns,stddev_ns,median_ns,ratio,ratio_low,ratio_high,verdict,digest"));
    let rows = output.rows();
    assert_eq!(
        column(&rows, "variant"),
        ["scalar", "unrolled", "auto", "simd-plain", "simd", "limit"]
    );
    assert_eq!(
        (column(&rows, "digest"), &*rows[0]["verdict"]),
        (vec!["d30c35e90f83c6e7", ""], "baseline")
    );
    assert_eq!(directory.run("show run.json --format csv").assert_status(0).out, output.out);
    let table =
        directory.run("show run.json").assert_contains(&["Median", "Interval", "Verdict"]).out;
    assert!(
        table.lines().filter(|line| line.contains("  ")).all(|line| line.chars().count() <= 100)
            && !table.contains("StdDev")
    );
    directory.run("show run.json --format markdown").assert_contains(&[
        "rustc",
        "sum, size 33",
        "Median",
        "Code Size",
        "Of limit",
        "the repeat loop and the call",
    ]);
    directory
        .run("show run.json --format markdown")
        .assert_contains(&["### sum, size 33", "| scalar |"]);
    let html =
        directory.run("show run.json --format html").assert_contains(&["<svg", "<table>"]).out;
    assert!(!html.contains("<script") && !html.contains("src=") && !html.contains("href="));
}

#[test]
fn a_chosen_baseline_is_run_even_when_the_filter_leaves_it_out() {
    let rows = TestDirectory::new()
        .run("run map --size 100 --variant scalar --baseline auto --max-time 20ms --format csv")
        .assert_status(0)
        .rows();
    assert_eq!(
        rows.iter().map(|row| (&*row["variant"], row["verdict"] == "baseline")).collect::<Vec<_>>(),
        [("scalar", false), ("auto", true)]
    );
}

#[test]
fn bad_usage_gets_one_line_and_status_2() {
    let (directory, taken) =
        (TestDirectory::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    directory.write("other.json", "{}");
    for (arguments, cause) in [
        ("run nope", "no experiment matches \"nope\""),
        ("run sum --size ten", "\"ten\" is not a size"),
        ("run sum --size 1,024", "leading zero"),
        ("run sum --size -5", "is not a size"),
        ("run sum --size 0", "sum takes sizes from 1 to 67108864, not 0"),
        ("run sum --size 67108865", "sum takes sizes"),
        ("run sum --size 5x5", "sum takes sizes"),
        ("check shuffle-chain --size 31", "shuffle-chain takes sizes from 32"),
        ("run wavelet-upscale --size 2x9", "wavelet-upscale takes sizes from 3x3"),
        ("run sum --variant nope", "sum has no variant"),
        ("run sum --target wasm", "add --browser"),
        ("run sum --baseline simd@wasm-simd128", "add --browser"),
        ("run sum --cpu 99999", "core 99999"),
        ("run sum --precision 0", "precision"),
        ("run sum -o missing/run.json", "cannot write missing/run.json"),
        ("run sum -o .", "it is a directory"),
        ("run sum --browser firefox", "LANEBENCH_FIREFOX"),
        (&format!("serve --no-open --port {}", taken.local_addr().unwrap().port()), "is in use"),
        ("asm sum --variant simd --target wasm", "no vector instructions"),
        ("show missing.json", "cannot read missing.json"),
        ("compare other.json other.json", "neither a lanebench run nor"),
    ] {
        let output = CommandOutput::of(
            directory.command(arguments).env("LANEBENCH_FIREFOX", "no-such-program"),
        )
        .assert_status(2)
        .assert_contains(&[cause]);
        assert_eq!((output.err.lines().count(), &*output.out), (1, ""), "{arguments}");
    }
}

#[test]
fn every_known_digest_holds_in_chromium_and_natively() {
    let _lock = lock_exclusive();
    let rows = TestDirectory::new()
        .run("check --browser chromium --format csv --size 33,128,3079,10000,5x4,16x16,37x21 [!c]*")
        .assert_status(0)
        .rows();
    let more =
        ["check sum map *-i32 *-u8 fill-u16 --size 1", "check wavelet-* cache-size"].map(|check| {
            TestDirectory::new()
                .run(&format!("{check} --browser chromium --format csv"))
                .assert_status(0)
                .rows()
        });
    let rows = [rows, more.concat()].concat();
    // Up to the last wavelet, the table is the outside reference.
    for known in DIGESTS.lines().skip(1).take_while(|line| !line.starts_with("sum-index")) {
        let [experiment, size, digest] = known.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{known}")
        };
        let group =
            || rows.iter().filter(|row| row["experiment"] == experiment && row["size"] == size);
        assert_eq!(column(group(), "digest"), [digest], "{known}");
        assert!(
            ["wasm", "wasm-simd128"]
                .iter()
                .all(|target| column(group(), "target").contains(target))
                && column(group(), "runtime").len() == 2
        );
    }
}

#[test]
fn each_browser_adds_its_cases_to_the_native_ones() {
    let _lock = lock_exclusive();
    let all = ["native", "Chromium", "Firefox", "WebKit"];
    let wanted = &all[..if cfg!(target_os = "linux") { 4 } else { 3 }];
    let browsers = wanted[1..].join(",").to_lowercase();
    let rows = TestDirectory::new()
        .run(&format!(
            "run leading-zeros-i32 --size 128 --browser {browsers} --max-time 0.1 --format csv"
        ))
        .assert_status(0)
        .rows();
    let engines: Vec<_> =
        column(&rows, "runtime").iter().map(|name| name.split(' ').next().unwrap()).collect();
    assert_eq!(engines, wanted);
    assert_eq!(rows.iter().filter(|row| row["verdict"] == "baseline").count(), wanted.len());
    assert!(rows.iter().any(|row| row["same_code_as"] == "scalar@wasm"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_same_code_in_both_modules_is_alike_under_an_iphones_limit_on_unchecked_memories() {
    let (_lock, directory) = (lock_exclusive(), TestDirectory::new());
    let mut command = directory.command(
        "run sum --size 10000 --variant scalar --target wasm,wasm-simd128 --browser webkit --format csv",
    );
    let rows =
        CommandOutput::of(command.env("JSC_maxNumWasmFastMemories", "3")).assert_status(0).rows();
    // With bounds checks in one module alone, it is over 2.
    assert!((0.67..1.5).contains(&rows[1]["ratio"].parse::<f64>().unwrap()), "{rows:?}");
}

#[test]
fn a_browser_that_is_held_back_says_so() {
    let _lock = lock_exclusive();
    let run = |more: &str| {
        TestDirectory::new().run(&format!("run sum --size 1000 --target wasm,wasm-simd128 --max-time 0.1 --browser chromium {more}")).assert_status(0)
    };
    assert!(!run("").out.contains("Warning"));
    assert!(
        !run("--browser-arg=--js-flags=--liftoff-only")
            .assert_contains(&["never optimised", "developer tools"])
            .out
            .contains("faster")
    );
    run("--no-isolation").assert_contains(&["moves in steps of 100 µs"]);
    #[cfg(target_arch = "x86_64")]
    assert!(
        !run("--browser-arg=--js-flags=--no-enable-sse4-1")
            .assert_contains(&["lacks simd128", "scalar"])
            .out
            .contains("wasm-simd128 ")
    );
}

#[cfg(unix)]
#[test]
fn a_browser_that_does_not_start_is_named_and_the_native_results_survive() {
    CommandOutput::of(
        TestDirectory::new()
            .command("run sum --size 9 --max-time 10ms --browser chromium")
            .env("LANEBENCH_CHROMIUM", "false"),
    )
    .assert_status(2)
    .assert_contains(&["chromium stopped: it ended before it was done", "baseline"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_tab_ends_the_run_with_what_was_finished() {
    let (_lock, directory) = (lock_exclusive(), TestDirectory::new());
    let mut command = directory.command("run --target wasm --browser chromium -o run.json");
    let child = command
        .env("TMPDIR", directory.0.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Only this test's browser has its profile in this folder.
    let tab = format!("--type=renderer.*{}", directory.0.path().display());
    let tabs = |program: &str, flags: &[&str]| {
        std::process::Command::new(program).args(flags).args(["-f", "--", &tab]).output().unwrap()
    };
    let seconds = |id: &str| {
        fs::read_to_string(format!("/proc/{id}/stat"))
            .ok()?
            .split(' ')
            .nth(13)?
            .parse::<u32>()
            .ok()
            .map(|ticks| ticks / 100)
    };
    wait_until("a tab that is measuring", || {
        String::from_utf8(tabs("pgrep", &[]).stdout)
            .unwrap()
            .lines()
            .filter_map(seconds)
            .find(|&it| it >= 4)
    });
    tabs("pkill", &["-KILL"]);
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains("it did not answer within 15 s"),
        "{said}"
    );
    directory.run("show run.json").assert_contains(&["cut short", "Median"]);
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_the_finished_groups_beside_a_whole_run_and_leaves_no_process() {
    let directory = TestDirectory::new();
    directory.run("run sum --size 100 --max-time 10ms -o run.json").assert_status(0);
    let whole = fs::read(directory.path("run.json")).unwrap();
    let child = directory
        .command("run --precision 0.01 --max-time 2s -o run.json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let measuring =
        || fs::read_to_string(format!("/proc/{0}/task/{0}/children", child.id())).unwrap();
    let id =
        wait_until("the measuring process", || Some(measuring()).filter(|ids| !ids.is_empty()));
    let ticks = || {
        fs::read_to_string(format!("/proc/{}/stat", id.trim()))
            .ok()?
            .split(' ')
            .nth(13)?
            .parse::<u32>()
            .ok()
    };
    wait_until("half a second of measuring", || ticks().filter(|&ticks| ticks > 50));
    send_signal(&child, "-INT");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(ticks(), None);
    assert_eq!(fs::read(directory.path("run.json")).unwrap(), whole);
    let rows = directory.run("show run.partial.json --format csv").rows();
    assert!(!rows[0]["median_ns"].is_empty() && column(&rows, "experiment").len() < 20);
    directory.run("show run.partial.json").assert_contains(&["cut short"]);
    directory
        .run("compare run.json run.partial.json --threshold 900%")
        .assert_status(2)
        .assert_contains(&["cut short"]);
}

#[test]
fn asm_marks_the_hot_loop_natively_and_in_wasm() {
    TestDirectory::new().run("asm sum --variant simd").assert_status(0).assert_contains(&[
        "> ; hot loop: ",
        "of a 64-byte line",
        "i32x4.add",
        "not the machine code",
    ]);
}

#[test]
fn the_self_test_counts_its_trials() {
    let output = TestDirectory::new().run("selftest --trials 4 --format csv").assert_status(0);
    assert!(output.out.starts_with("runtime,planted_percent,trials,called,median_ms"));
    assert_eq!(
        (column(&output.rows(), "planted_percent"), column(&output.rows(), "trials")),
        (vec!["0", "1"], vec!["4"])
    );
}

#[test]
fn coverage_is_counted_over_runs_whose_visits_each_had_a_process() {
    let directory = TestDirectory::new();
    (0..3).for_each(|number| {
        _ = directory
            .run(&format!(
                "run sum --size 99 --variant scalar,unrolled --max-time 20ms -o {number}.json"
            ))
            .assert_status(0);
    });
    assert_eq!(
        directory
            .run("selftest --coverage 0.json 1.json 2.json --format csv")
            .assert_status(0)
            .rows()[0]["intervals"],
        "3"
    );
    directory.run("selftest --coverage 0.json").assert_status(2).assert_contains(&["3 or more"]);
    assert!(
        fs::read_to_string(directory.path("0.json"))
            .unwrap()
            .contains("precision_across_processes")
    );
}

#[test]
fn a_link_for_any_one_experiment_is_short_and_reads_back() {
    let directory = TestDirectory::new();
    directory.run("run map --max-time 10ms -o run.json").assert_status(0);
    let link = directory.run("show run.json --format link").out;
    let verdicts = |run: &str| {
        directory
            .run(&format!("show {run} --format csv"))
            .rows()
            .iter()
            .map(|row| row["verdict"].clone())
            .collect::<Vec<_>>()
    };
    assert!(link.len() < 2000);
    assert_eq!(verdicts(&link), verdicts("run.json"));
}

#[test]
fn compare_and_history_exit_1_on_a_regression() {
    let directory = TestDirectory::new();
    let table = |time: f64| format!("Method,Mean,Error\nParse,{time:.1} ns,0.1 ns\n");
    (0..8).for_each(|number| {
        _ = directory.write(&format!("{number}.csv"), table(if number < 4 { 10.0 } else { 15.0 }));
    });
    directory.run("compare 0.csv 1.csv").assert_status(0).assert_contains(&["1 same"]);
    directory.run("compare 0.csv 7.csv --threshold 60%").assert_status(0);
    let output = directory.run("compare 0.csv 7.csv --format csv").assert_status(1);
    assert!(
        output.out.starts_with(
            "experiment,size,variant,target,runtime,ratio,ratio_low,ratio_high,verdict"
        ) && output.rows()[0]["verdict"] == "slower"
    );
    directory
        .run("history 0.csv 1.csv 2.csv 3.csv 4.csv 5.csv 6.csv 7.csv --format html")
        .assert_status(1)
        .assert_contains(&["after 3, up to 4", "<svg"]);
    directory
        .run(&format!("compare 0.csv {}", fixture("run-v1.json").display()))
        .assert_status(2)
        .assert_contains(&["no timed case in common"]);
}

#[test]
fn the_terminal_shows_the_mean_of_a_table_without_a_median() {
    let directory = TestDirectory::new();
    directory.write("report.csv", "Method,Mean,Error\nA,12.5 ns,0.1 ns\nB,25.0 ns,0.1 ns");
    directory
        .run("show report.csv")
        .assert_status(0)
        .assert_contains(&["Mean", "12.50 ns", "25.00 ns"]);
}

#[test]
fn utf16_from_standard_input_reads_like_the_file() {
    let directory = TestDirectory::new();
    let text = fs::read_to_string(fixture("report.md")).unwrap().replace(" ns", " μs");
    directory.write("plain.md", &text).write(
        "wide.md",
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let piped = CommandOutput::of(
        directory
            .command("show - --format csv")
            .stdin(fs::File::open(directory.path("wide.md")).unwrap()),
    )
    .assert_status(0);
    assert_eq!(
        (&piped.out, &*piped.rows()[0]["mean_ns"]),
        (&directory.run("show plain.md --format csv").out, "12500")
    );
}

#[test]
fn a_narrow_terminal_a_closed_pipe_and_completions_behave() {
    let (directory, show) =
        (TestDirectory::new(), format!("show {}", fixture("run-v1.json").display()));
    let narrow = CommandOutput::of(directory.command(&show).env("COLUMNS", "72"))
        .assert_contains(&["Verdict"])
        .out;
    assert!(
        narrow.lines().all(|line| line.chars().count() <= 72) && !narrow.contains('\u{1b}'),
        "{narrow}"
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(CommandOutput::of(directory.command(&show).stdout(writer)).assert_status(0).err, "");
    directory.run("completions bash").assert_status(0).assert_contains(&["--baseline"]);
    directory.run("--version").assert_contains(&[env!("CARGO_PKG_VERSION")]);
}
