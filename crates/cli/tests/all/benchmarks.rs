//! `lanebench bench`, on small crates.

use crate::{
    crate_fixture::{QUICK, REPORTED, create_crate},
    harness::{CommandOutput, TestDirectory, lock_shared},
};

#[test]
fn groups_sizes_and_the_iter_family_run_and_set_up_is_never_timed() {
    let _lock = lock_shared();
    let directory = create_crate(&[(
        "family",
        r#"
        let nap = || std::thread::sleep(std::time::Duration::from_micros(300));
        let mut group = c.benchmark_group("sized");
        for size in [8_usize, 64] {
            group.sample_size(10).throughput(Throughput::Bytes(size as u64));
            group.bench_with_input(BenchmarkId::new("plain", size), &vec![1; size], |b, it| { nap(); b.iter(|| mixer::mix(it)) });
            group.bench_function(BenchmarkId::new("batched", size), |b| b.iter_batched_ref(|| { nap(); vec![1; size] }, |it| { assert_eq!(it[0], 1); it[0] = 2 }, BatchSize::SmallInput));
        }
        group.finish();
        c.bench_function("custom", |b| b.iter_custom(|calls| std::time::Duration::from_micros(5 * calls)));
        let mut filled = Vec::new();
        c.bench_function("fills", |b| b.iter(|| filled = vec![1]));
        c.bench_function("reads", |b| b.iter(|| mixer::mix(&filled[..1])));
        c.bench_function("waits", |b| b.to_async(async_executor::FuturesExecutor).iter(|| async {}));
        c.bench_function("panics", |b| b.iter(|| assert!(black_box(false), "on purpose")));"#,
    )]);
    let output = directory.run(&format!("bench {QUICK} --format csv")).assert_status(1);
    let rows = output.rows();
    let names: Vec<_> = rows
        .iter()
        .map(|it| format!("{} {} {} {}", it["experiment"], it["size"], it["variant"], it["status"]))
        .collect();
    assert_eq!(
        names,
        [
            "sized 8 plain ok",
            "sized 8 batched ok",
            "sized 64 plain ok",
            "sized 64 batched ok",
            "custom  custom ok",
            "fills  fills ok",
            "reads  reads ok",
            "panics  panics failed"
        ]
    );
    let time = |row: usize| rows[row]["median_ns"].parse::<f64>().unwrap();
    assert!((0..4).all(|row| time(row) < 150_000.0 && !rows[row]["gb_per_second"].is_empty()));
    assert!((time(4) - 5000.0).abs() < 5.0);
    output.assert_contains(&["waits, because it is async"]);
    directory
        .run(&format!("bench panics {QUICK}"))
        .assert_status(1)
        .assert_contains(&["it panicked: on purpose"]);
    directory
        .run(&format!("bench /64$ {QUICK} -o run.json"))
        .assert_status(0)
        .assert_contains(&["may do different jobs"]);
    directory
        .run("show run.json")
        .assert_status(0)
        .assert_contains(&["sized, size 64", "may do different jobs"]);
    directory.run("bench nothing").assert_status(2).assert_contains(&["no benchmark matches"]);
    assert!(!directory.path("Cargo.lock").exists());
}

#[test]
#[cfg(unix)]
fn a_run_that_waits_for_the_build_lock_ends_on_sigint_and_on_sigterm() {
    use std::{io::BufRead, process::Stdio};
    let directory = create_crate(&[("only", REPORTED)]);
    let lock = std::fs::File::open(
        directory.write("target/lanebench/bench/lock", "").path("target/lanebench/bench/lock"),
    )
    .unwrap();
    lock.lock().unwrap();
    for signal in ["-INT", "-TERM"] {
        let mut child = directory.command("bench").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("Waiting for another lanebench"));
        crate::harness::send_signal(&child, signal);
        assert_eq!(
            crate::harness::wait_until("its exit", || child.try_wait().unwrap()).code(),
            Some(130)
        );
    }
}

#[test]
fn another_harness_is_named() {
    let directory = create_crate(&[("other", "")]);
    directory.write("benches/other.rs", "fn main() { divan::main() }");
    directory.run("bench").assert_status(2).assert_contains(&["`other` uses another harness"]);
}

#[test]
#[cfg(target_os = "linux")]
fn as_a_wasi_module_a_benchmark_gets_its_files_and_named_variables_and_nothing_else() {
    let _lock = lock_shared();
    let directory = create_crate(&[
        (
            "reading",
            r#"
            let in_browser = cfg!(target_family = "wasm");
            let listed: Vec<_> = std::fs::read_dir("data").unwrap().map(|it| it.unwrap().path()).collect();
            let text = std::fs::read(&listed[0]).unwrap();
            assert_eq!(text, std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/data/text")).unwrap());
            assert_eq!((&text[..], &*std::env::var("NAMED").unwrap()), (&b"contents"[..], "greeting"));
            assert_eq!([std::env::var("OTHER").is_err(), std::fs::read(".env").is_err()], [in_browser; 2]);
            assert!(!in_browser || std::fs::write("data/text", "lost").is_err());
            c.bench_function("threads", |b| b.iter(|| std::thread::scope(|it| it.spawn(|| mixer::mix(&text)).join())));
            c.bench_function("file", |b| b.iter(|| mixer::mix(&text)));"#,
        ),
        (
            "vectors",
            r#"
            #[cfg(target_family = "wasm")] #[target_feature(enable = "simd128")]
            fn work() { black_box(std::arch::wasm32::u8x16_splat(black_box(1))); }
            #[cfg(not(target_family = "wasm"))] fn work() {}
            c.bench_function("own", |b| b.iter(|| work()));"#,
        ),
    ]);
    directory.write("data/text", "contents").write(".env", "secret");
    let mut command = directory.command(&format!(
        "bench {QUICK} --browser chromium,webkit --env NAMED --format csv -o run.json"
    ));
    let output = CommandOutput::of(command.envs([("NAMED", "greeting"), ("OTHER", "secret")]))
        .assert_status(0);
    let rows = output.rows();
    let targets = |name: &str| {
        crate::harness::column(
            rows.iter().filter(|it| it["variant"] == name && it["status"] == "ok"),
            "target",
        )[1..]
            .to_vec()
    };
    assert_eq!(
        [targets("file"), targets("threads"), targets("own")],
        [vec!["wasm", "wasm-simd128"], vec![], vec!["wasm-simd128"]]
    );
    assert_eq!(
        crate::harness::column(rows.iter().filter(|it| it["variant"] == "file"), "runtime").len(),
        3
    );
    output.assert_contains(&["threads, because it panicked", "`vectors` still holds simd128"]);
    let saved = std::fs::read_to_string(directory.path("run.json")).unwrap();
    assert!(
        ["contents", "greeting", "secret", directory.path("").to_str().unwrap()]
            .iter()
            .all(|it| !saved.contains(it))
    );
}

#[test]
fn the_target_directory_may_lie_in_another_workspace() {
    let (_lock, directory, other) =
        (lock_shared(), create_crate(&[("only", REPORTED)]), TestDirectory::new());
    other.write("Cargo.toml", "[workspace]");
    let mut command = directory.command(&format!("bench {QUICK}"));
    CommandOutput::of(command.env("CARGO_TARGET_DIR", other.path("target")))
        .assert_status(0)
        .assert_contains(&["cost"]);
}
