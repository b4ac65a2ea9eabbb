//! Each benchmark has a process or an instance of its own, and sees what `cargo bench` would show it.

use crate::{
    crate_fixture::{QUICK, create_crate},
    harness::{CommandOutput, Row, column, lock_shared},
};

const STATE: &str = r#"
    use std::sync::{Mutex, atomic::{AtomicU64, Ordering::Relaxed}};
    static MODE: AtomicU64 = AtomicU64::new(0);
    static TABLE: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    let mut group = c.benchmark_group("mode");
    for (name, mode) in [("low", 1_000), ("high", 100_000)] {
        MODE.store(mode, Relaxed);
        group.bench_function(name, |b| report(b, || MODE.load(Relaxed)));
    }
    group.finish();
    let mut group = c.benchmark_group("table");
    group.bench_function("insert", |b| report(b, || { *TABLE.lock().unwrap() = vec![3_000]; 2_000 }));
    group.bench_function("lookup", |b| report(b, || TABLE.lock().unwrap()[0]));
    group.finish();"#;

const STATE_TIMES: [(&str, f64); 4] =
    [("low", 1e3), ("high", 1e5), ("insert", 2e3), ("lookup", 3e3)];

/// `expected` has each row's variant and nanoseconds, or 0 for no time. The sampler adds a little dither.
#[track_caller]
fn assert_times(output: &CommandOutput, expected: &[(&str, f64)]) {
    let is_match = |(row, (variant, nanos)): (&Row, &(&str, f64))| {
        row["variant"] == *variant
            && (row["median_ns"].parse().unwrap_or(0.0) - nanos).abs() <= 0.02 * nanos
    };
    let rows = output.rows();
    assert!(
        rows.len() == expected.len() && rows.iter().zip(expected).all(is_match),
        "{expected:?} in {}",
        output.out
    );
}

#[test]
fn globals_are_separate_and_earlier_benchmarks_are_replayed() {
    let (_lock, directory) = (lock_shared(), create_crate(&[("state", STATE)]));
    let output = directory.run(&format!("bench {QUICK} --format csv")).assert_status(0);
    assert_times(&output, &STATE_TIMES);
}

#[test]
#[cfg(target_os = "linux")]
fn as_a_wasi_module_each_benchmark_has_its_own_instance_even_unisolated_and_with_24_in_webkit() {
    let many = r#"
        c.bench_function("sleeps", |b| { std::thread::sleep(std::time::Duration::from_micros(50)); report(b, || 5_000) });
        let mut group = c.benchmark_group("many");
        for index in 1..=24 {
            MODE.store(100_000 * index, Relaxed);
            group.bench_function(index.to_string() + "th", |b| report(b, || MODE.load(Relaxed)));
        }"#;
    let (_lock, directory) = (lock_shared(), create_crate(&[("state", &[STATE, many].concat())]));
    let run = |arguments| {
        directory
            .run(&format!("bench {arguments} {QUICK} --target wasm --format csv"))
            .assert_status(0)
    };
    assert_times(
        &run("mode|table|sleeps --browser chromium --no-isolation"),
        &[STATE_TIMES[..2].repeat(2), STATE_TIMES[2..].repeat(2), [("sleeps", 5e3)].repeat(2)]
            .concat(),
    );
    let names: Vec<_> = (1..=24).map(|index| format!("{index}th")).collect();
    let expected: Vec<_> =
        (1..).zip(&names).map(|(index, name)| (&**name, 1e5 * f64::from(index))).collect();
    assert_times(&run("many --browser webkit"), &expected.repeat(2));
}

#[test]
fn threads_a_built_in_name_and_a_main_that_runs_once_are_all_timed() {
    let core_count = std::thread::available_parallelism().unwrap();
    let body = format!(
        r#"
        static HAS_RUN: std::sync::OnceLock<()> = std::sync::OnceLock::new();
        HAS_RUN.set(()).unwrap();
        let mut group = c.benchmark_group("sum");
        group.bench_function(BenchmarkId::new("scalar", 10000), |b| std::thread::scope(|scope| drop(scope.spawn(|| report(b, || 1_000)))));
        group.bench_function(BenchmarkId::new("cores", 10000), |b| b.iter(|| assert_eq!(std::thread::available_parallelism().unwrap().get(), {core_count})));"#
    );
    let (_lock, directory) = (lock_shared(), create_crate(&[("threads", &body)]));
    let output = directory.run(&format!("bench {QUICK} --format csv")).assert_status(0);
    assert_eq!(
        (column(&output.rows(), "variant"), column(&output.rows(), "status")),
        (vec!["scalar", "cores"], vec!["ok"])
    );
}

#[test]
fn a_crash_and_an_exit_fail_only_their_own_benchmarks() {
    let body = r#"
        let mut group = c.benchmark_group("faults");
        group.bench_function("aborts", |b| b.iter(|| if black_box(true) { std::process::abort() }));
        group.bench_function("exits", |b| b.iter(|| if black_box(true) { std::process::exit(3) }));
        group.bench_function("prints", |b| { print!("no line end"); report(b, || 1_000) });
        group.bench_function("reads", |b| { assert!(cfg!(windows) || std::io::stdin().lines().count() == 0); report(b, || 1_000) });"#;
    let (_lock, directory) = (lock_shared(), create_crate(&[("faults", body)]));
    let output = directory.run(&format!("bench {QUICK} --format csv")).assert_status(1);
    assert_times(&output, &[("aborts", 0.0), ("exits", 0.0), ("prints", 1e3), ("reads", 1e3)]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_executable_has_its_allocator_link_arguments_and_binaries_with_criterion_from_git() {
    let body = r#"
        extern "C" { static LINKED: u8; }
        assert_eq!(black_box(&raw const LINKED) as usize & 0xfff, 0x123);
        let printed = std::process::Command::new(env!("CARGO_BIN_EXE_tool")).output().unwrap().stdout;
        assert_eq!((&printed[..], &*std::env::var("CARGO_PKG_NAME").unwrap()), (&b"tool"[..], "mixer"));
        assert!(IS_USED.load(std::sync::atomic::Ordering::Relaxed));
        c.bench_function("linked", |b| report(b, || 1_000));"#;
    let allocator = "
        use std::{alloc::{GlobalAlloc, Layout, System}, sync::atomic::{AtomicBool, Ordering}};
        static IS_USED: AtomicBool = AtomicBool::new(false);
        #[global_allocator] static ALLOCATOR: Counting = Counting;
        struct Counting;
        unsafe impl GlobalAlloc for Counting {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 { IS_USED.store(true, Ordering::Relaxed); System.alloc(layout) }
            unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) { System.dealloc(pointer, layout) }
        }";
    let (_lock, directory) = (lock_shared(), create_crate(&[("linked", "")]));
    let manifest = std::fs::read_to_string(directory.path("Cargo.toml")).unwrap();
    directory
        .write(
            "Cargo.toml",
            manifest.replace("version = \"0.5\"", "git = \"https://example.invalid/criterion\""),
        )
        .write("benches/linked.rs", crate::crate_fixture::format_bench(body) + allocator)
        .write("src/bin/tool.rs", "fn main() { print!(\"tool\") }")
        .write(
            "build.rs",
            "fn main() { println!(\"cargo:rustc-link-arg-benches=-Wl,--defsym=LINKED=0x123\") }",
        );
    assert_times(
        &directory.run(&format!("bench {QUICK} --format csv")).assert_status(0),
        &[("linked", 1e3)],
    );
}
