//! Findings that the code alone decides, or that hold however the machine is loaded.

use crate::harness::{Row, TestDirectory, lock_exclusive};

const LOOPS: &str = "pub fn serial(a: &[f32]) -> f32 {
    a.iter().sum()
}
pub fn divides(a: &[u32], by: u32) -> u32 {
    a.iter().fold(0, |all, it| all ^ (it / by))
}
pub fn checked(a: &[u8], table: &[u32]) -> u32 {
    a.iter().fold(0, |all, &it| all ^ table[usize::from(it)])
}
#[inline(never)] fn helper(it: u32) -> u32 { (0..3).fold(it, |all, _| all.wrapping_mul(all) >> 3) }
pub fn calls(a: &[u32]) -> u64 {
    a.iter().fold(0, |all, &it| all ^ u64::from(helper(it)))
}
fn behind_a_pointer(a: &[i32]) -> i32 {
    a.iter().fold(0, |all, it| all ^ it)
}
pub fn dispatches(a: &[i32]) -> i32 { std::hint::black_box(behind_a_pointer as fn(&[i32]) -> i32)(a) }";

fn findings<'a>(rows: &'a [Row], variant: &str, target: &str) -> Vec<&'a str> {
    let row = rows.iter().rfind(|it| it["variant"] == variant && it["target"] == target);
    row.unwrap()["findings"].split(';').collect()
}

#[test]
fn each_loop_is_found_where_its_time_goes_with_its_findings_and_lines() {
    let (_lock, directory) = (lock_exclusive(), TestDirectory::new());
    directory.write("loops.rs", LOOPS);
    let output = directory
        .run("try loops.rs --size 10000 --max-time 10ms --target x64-sse4.2 --asm --format csv")
        .assert_status(0);
    let rows = output.rows();
    for (variant, expected) in [
        ("divides", &["scalar", "division:loops.rs:5"][..]),
        ("checked", &["scalar", "bounds-check:loops.rs:8"]),
        ("calls", &["scalar", "call:helper"]),
        ("dispatches", &["vector-128"]),
    ] {
        assert_eq!(findings(&rows, variant, "x64-sse4.2"), expected);
    }
    output.assert_contains(&[
        "each float add waits for the last (loops.rs:2)",
        "LLVM says: cannot prove it is safe to reorder",
        "user::behind_a_pointer",
        "; loops.rs:2  a.iter().sum()",
    ]);
}

#[test]
fn a_lost_vector_loop_is_named_by_a_regression_and_by_compare() {
    let (_lock, directory) = (lock_exclusive(), TestDirectory::new());
    let source =
        |step| format!("pub fn f(a: &[u8]) -> u8 {{ a.iter().fold(0, |all, &it| all ^ {step}) }}");
    let options = "--size 10000 --max-time 10ms --target x64-sse4.2";
    for (name, step) in [("old", "it"), ("new", "std::hint::black_box(it)")] {
        directory.write(&format!("{name}/f.rs"), source(step));
        directory.run(&format!("try {name}/f.rs {options} -o {name}.json")).assert_status(0);
    }
    directory
        .run("compare old.json new.json --format json")
        .assert_contains(&["was vector-128, is now scalar"]);
    directory.run(&format!("try old/f.rs new/f.rs {options}")).assert_status(1).assert_contains(&[
        "one value at a time",
        "against 128-bit vectors",
        " | pr",
    ]);
}

#[test]
fn the_built_in_findings_agree_with_their_lessons() {
    let rows = TestDirectory::new()
        .run("run sum float-sum --size 10000 --max-time 10ms --format csv")
        .assert_status(0)
        .rows();
    let widths = [("scalar", "x64", "scalar"), ("simd", "x64-sse4.2", "vector-128")];
    assert!(
        widths.iter().all(|(variant, target, width)| findings(&rows, variant, target)[0] == *width)
    );
    // The compiler may not reorder a float sum, whatever the target.
    assert_eq!(findings(&rows, "auto", "x64-sse4.2")[0], "scalar");
}

#[test]
fn the_engines_machine_code_is_shown_where_they_give_it() {
    let _lock = lock_exclusive();
    let output = TestDirectory::new().run("asm sum --variant simd --target wasm-simd128 --browser chromium,webkit,firefox --format csv").assert_status(0);
    let rows = output.rows();
    for engine in ["Chromium", "WebKit"] {
        let mut hot =
            rows.iter().filter(|it| it["engine"].starts_with(engine) && it["hot_loop"] == "true");
        assert!(hot.any(|it| it["instruction"].contains("paddd")), "{engine}");
    }
    output.assert_contains(&["firefox is not available"]);
}

#[test]
fn a_pipeline_of_many_vector_loops_is_not_called_scalar() {
    let _lock = lock_exclusive();
    let rows = TestDirectory::new()
        .run("run wavelet-upscale --variant scalar,simd --format csv")
        .assert_status(0)
        .rows();
    for row in &rows {
        assert_eq!(row["findings"].contains("vector-"), row["variant"] == "simd", "{row:?}");
    }
    assert!(rows.len() > 1);
}
