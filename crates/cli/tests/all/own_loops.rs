use crate::harness::{TestDirectory, column, lock_shared};
#[cfg(target_os = "linux")]
use crate::{
    static_site::Host,
    webdriver::{Engine, Page},
};

pub const QUICK: &str = "--size 100 --max-time 10ms";
pub const PLAIN: &str = if cfg!(target_arch = "x86_64") { "x64" } else { "arm64" };
pub const SUM: &str =
    "pub fn sum(values: &[i32]) -> i32 { values.iter().fold(0, |a, &b| a.wrapping_add(b)) }\n";

#[test]
fn the_example_runs_at_every_level_and_answers_the_simd128_question() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    directory.run("try --new loops.rs").assert_status(0);
    directory
        .run("try --new loops.rs")
        .assert_status(2)
        .assert_contains(&["cannot create loops.rs"]);
    let output = directory
        .run(&format!("try loops.rs {QUICK} --browser chromium --asm --format csv"))
        .assert_status(0);
    assert_eq!(column(&output.rows(), "variant"), ["filter", "count_in_u32", "count_in_u8"]);
    assert!(
        [PLAIN, "wasm", "wasm-simd128"]
            .iter()
            .all(|target| column(&output.rows(), "target").contains(target))
    );
    output.assert_contains(&["Is simd128 worth shipping?", "bytes as wasm-simd128", "hot loop"]);
}

#[test]
fn a_users_integers_are_the_same_stream_as_the_built_in_experiments_get() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let rows = directory
        .write("sum.rs", SUM)
        .run("try sum.rs --size 33 --max-time 10ms --format csv")
        .assert_status(0)
        .rows();
    assert_eq!(column(&rows, "digest"), ["d30c35e90f83c6e7"]);
}

#[test]
fn each_kind_of_fault_names_its_variant_and_the_others_survive() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let faults = "pub fn panics(values: &[i32]) -> i32 { values[values.len()] }
        pub fn wrong(values: &[i32]) -> i32 { sum(&values[1..]) }
        pub fn crashes(_: &[i32]) -> i32 { unsafe { std::ptr::without_provenance::<i32>(usize::MAX - 7).read_volatile() } }
        pub fn endless(_: &[i32]) -> i32 { loop {} }
        pub fn chatty(values: &[i32]) -> i32 { static ONCE: std::sync::Once = std::sync::Once::new(); ONCE.call_once(|| print!(\"{{\")); sum(values) }";
    let output = directory
        .write("faults.rs", [SUM, faults].concat())
        .run_with_short_timeout(&format!(
            "try faults.rs {QUICK} --target {PLAIN},wasm --browser chromium --format csv"
        ))
        .assert_status(1);
    let rows = output.assert_contains(&["faults.rs:2:"]).rows();
    let statuses: Vec<_> =
        rows.iter().map(|row| (&*row["status"], row["median_ns"].is_empty())).collect();
    assert_eq!(
        statuses,
        [
            ("ok", false),
            ("failed", true),
            ("wrong", true),
            ("failed", true),
            ("failed", true),
            ("ok", false)
        ]
        .repeat(2)
    );
}

#[test]
fn code_that_misbehaves_late_or_loudly_is_named_too() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let unruly = "use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static CALLS: [AtomicU32; 2] = [AtomicU32::new(0), AtomicU32::new(0)];
        pub fn tires(values: &[i32]) -> i32 { assert!(CALLS[0].fetch_add(1, Relaxed) < 3000); sum(values) }
        pub fn drifts(values: &[i32]) -> i32 { if CALLS[1].fetch_add(1, Relaxed) < 3000 { sum(values) } else { 0 } }
        pub fn shouts(_: &[i32]) -> i32 { loop { println!() } }
        pub fn hoards(_: &[i32]) -> i32 { loop { std::mem::forget(std::hint::black_box(vec![1_u8; 1 << 28])) } }";
    directory.write("unruly.rs", [SUM, unruly].concat());
    let output = directory
        .run_with_short_timeout(&format!(
            "try unruly.rs --size 100 --target {PLAIN},wasm --browser chromium --format csv"
        ))
        .assert_status(1);
    let rows = output.rows();
    let statuses: Vec<_> = rows.iter().map(|row| &*row["status"]).collect();
    assert_eq!(statuses, ["ok", "failed", "wrong", "failed", "failed"].repeat(2), "{}", output.err);
    assert!(!rows[0]["median_ns"].is_empty());
}

#[test]
fn a_users_limit_is_a_variant_like_any_other_and_the_compiler_is_theirs_to_choose() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let flagged = "#[cfg(flagged)] pub fn limit(values: &[i32]) -> i32 { sum(values) }";
    directory.write("l.rs", [SUM, flagged].concat());
    let run = |more: &str| directory.run(&format!("try l.rs {QUICK} --target {PLAIN} {more}"));
    run("").assert_status(0).assert_contains(&["asks for: limit"]);
    let output =
        run("--rustflags=--cfg=flagged -o run.json").assert_status(0).assert_contains(&["limit"]);
    let runs =
        lanebench_report::read(&std::fs::read_to_string(directory.path("run.json")).unwrap())
            .unwrap();
    let fastest =
        lanebench_report::View::of(&runs, None).analyses[0].fastest(|case| case.variant == "limit");
    assert!(
        fastest.is_some() && !output.out.contains("Of limit") && !output.out.contains("asks for")
    );
    run("--toolchain no-such-rust").assert_status(2).assert_contains(&["no-such-rust"]);
    if let Ok(own) = std::env::var("RUSTUP_TOOLCHAIN") {
        let mut command =
            directory.command(&format!("try l.rs {QUICK} --target {PLAIN} --toolchain {own}"));
        crate::harness::CommandOutput::of(command.env("RUSTUP_TOOLCHAIN", "no-such-rust"))
            .assert_status(0);
    }
}

#[test]
fn a_cases_identity_covers_what_it_calls_and_each_visit_has_another_layout() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let file = |step: &str, more: &str| {
        format!(
            "#[inline(never)] fn inner(values: &[u32]) -> u32 {{ values.iter().fold(1, |all, it| {step}) }}
            #[inline(never)] fn outer(values: &[u32]) -> u32 {{ inner(values).wrapping_add(1) }}
            {more} pub fn own(values: &[u32]) -> u32 {{ outer(values).wrapping_add(2) }}
            pub fn hidden(values: &[u32]) -> u32 {{ std::hint::black_box(inner as fn(&[u32]) -> u32)(values).wrapping_add(3) }}"
        )
    };
    directory.write("a.rs", file("all ^ it", "")).write("c.rs", file("all | it", ""));
    directory.write(
        "b.rs",
        file(
            "all ^ it",
            "pub fn added(values: &[u32]) -> u32 { format!(\"{values:?}\").len() as u32 }",
        ),
    );
    let same_as = |other: &str| {
        let output = directory.run(&format!("try a.rs {other} {QUICK} --no-check --variant own,hidden --target {PLAIN},wasm --browser chromium --format csv"));
        // The verdict depends on real times, and is not under test.
        assert!(output.code <= 1, "{output:?}");
        let has_lld = cfg!(all(target_os = "linux", target_arch = "x86_64"));
        let rows = output
            .assert_contains(&[
                if has_lld { "or more layouts" } else { "layout of the code" },
                "engine picks one layout",
            ])
            .rows();
        rows.iter()
            .filter(|row| !row["same_code_as"].is_empty())
            .map(|row| row["variant"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(same_as("b.rs"), ["own", "own"]);
    assert_eq!(same_as("c.rs"), [""; 0]);
}

#[test]
fn a_compile_error_is_rustcs_own_at_the_users_line() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let output = directory
        .write("types.rs", "\n\npub fn f(_: &[u8]) -> u8 { \"no\" }")
        .run("try types.rs")
        .assert_status(2)
        .assert_contains(&["error[E0308]", "--> types.rs:3:28"]);
    assert_eq!(output.err.matches("error[E0308]").count(), 1);
    directory
        .write("syntax.rs", "\npub fn f(_: &[u8]) -> u8 { 1 +")
        .run("try syntax.rs")
        .assert_status(2)
        .assert_contains(&["--> syntax.rs:2:"]);
    directory
        .write("any.rs", "pub fn f<T>(_: &[T]) {}")
        .run("try any.rs")
        .assert_status(2)
        .assert_contains(&["is generic"]);
}

#[test]
fn an_in_place_function_never_sees_its_own_output() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    directory.write(
        "sort.rs",
        "pub fn sort(values: &mut [u32]) { assert!(values[0] != 77_777); values.sort_unstable(); values[0] = 77_777 }",
    );
    directory
        .run(&format!(
            "try sort.rs --size 100,100000 --max-time 20ms --target {PLAIN},wasm --browser chromium"
        ))
        .assert_status(0);
}

#[test]
fn floats_agree_within_the_stated_tolerance_unless_unchecked() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let dot = |name: &str, more: &str| {
        format!(
            "pub fn {name}(a: &[f32], b: &[f32]) -> f32 {{ a.iter().zip(b){more}.map(|(a, b)| a * b).sum() }}\n"
        )
    };
    directory.write(
        "dot.rs",
        [dot("forward", ""), dot("backward", ".rev()"), dot("short", ".skip(20)")].concat(),
    );
    let run = |more: &str| {
        directory.run(&format!(
            "try dot.rs --size 5000 --max-time 10ms --target {PLAIN} --format csv {more}"
        ))
    };
    assert_eq!(
        run("")
            .assert_status(1)
            .assert_contains(&["for floats come close"])
            .rows()
            .iter()
            .map(|row| &*row["status"])
            .collect::<Vec<_>>(),
        ["ok", "ok", "wrong"]
    );
    run("--no-check").assert_status(0);
}

#[test]
fn outputs_of_different_numeric_types_are_compared_and_an_uncompared_row_says_so() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let source =
        "pub fn narrow(values: &[u8]) -> u32 { values.iter().map(|&value| u32::from(value)).sum() }
        pub fn wide(values: &[u8]) -> u64 { narrow(values).into() }
        pub fn wrong(values: &[u8]) -> u64 { narrow(&values[1..]).into() }
        pub fn text(values: &[u8]) -> String { narrow(values).to_string() }";
    let output = directory
        .write("types.rs", source)
        .run(&format!("try types.rs {QUICK} --target {PLAIN} --format csv -o run.md"))
        .assert_status(1);
    assert_eq!(
        output.rows().iter().map(|row| &*row["status"]).collect::<Vec<_>>(),
        ["ok", "ok", "wrong", "ok"]
    );
    let report = std::fs::read_to_string(directory.path("run.md")).unwrap();
    assert!(
        report.lines().any(|line| line.starts_with("| text") && line.contains("not compared")),
        "{report}"
    );
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn source_lines_are_listed_for_a_file_in_a_directory_named_guest() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let output = directory
        .write("guest/sum.rs", SUM)
        .run(&format!("try guest/sum.rs --max-time 10ms --target {PLAIN} --asm"));
    output.assert_status(0).assert_contains(&["sum.rs:1"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_page_follows_the_file_and_an_export_stands_alone() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let served = directory
        .write("sum.rs", ["//! Who <b>wins</b>?\n", SUM].concat())
        .serve(&format!("try sum.rs {QUICK} --serve --export site"));
    let page = Page::open(Engine::Chromium, &served.address);
    page.shows(&["Who <b>wins</b>?", "This browser", "native"]);
    directory.write("sum.rs", [SUM, &SUM.replace("fn sum", "fn added_later")].concat());
    page.shows(&["added_later wasm-simd128", "Other attempts"]);
    assert_eq!(page.value("[...document.querySelectorAll('.chart .strong')].length"), 2);
    directory.write("sum.rs", "pub fn broken(");
    page.shows(&["The file has an error"]);
    page.refresh();
    page.shows(&["The file has an error"]);
    page.wait("!document.querySelector('.activity')");
    drop(served);

    let host = Host::new(directory.path("site"));
    page.go_isolated(&host.address);
    page.shows(&["Show the recorded results"]);
    page.run();
    page.click("The code");
    page.shows(&["This browser", "Recorded on another machine", "added_later", "hot loop"]);
    let whole = TestDirectory::new().serve("serve");
    page.go(&format!("{}#/editor", whole.address));
    page.choose_files(&[
        directory.path("site/modules/wasm.wasm"),
        directory.path("site/modules/wasm-simd128.wasm"),
    ]);
    page.shows(&["no source to show", "added_later wasm-simd128"]);
}

/// Load can only make it slower, and no CPU adds floats in under two cycles of 0.15 ns.
#[test]
fn an_engine_that_inlines_a_function_still_does_its_work() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    directory.write("sum.rs", include_str!("../../../../www/loops/float-sum.rs"));
    let output = directory
        .run("try sum.rs --size 10000 --browser chromium --target wasm,wasm-simd128 --format csv")
        .assert_status(0);
    let long: Vec<_> =
        output.rows().into_iter().filter(|row| row["variant"] == "in_order").collect();
    assert!(
        long.len() == 2 && long.iter().all(|row| row["median_ns"].parse::<f64>().unwrap() > 3000.0),
        "{long:?}"
    );
}
