//! What `try` reads, and what it must never overwrite or give away.

use crate::{
    harness::{CommandOutput, TestDirectory, column, lock_shared},
    own_loops::{PLAIN, QUICK, SUM},
};
use std::fs;

fn package(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n")
}

/// A workspace whose member has an inherited dependency. That has one of its own, and an object
/// file that only its build script can find.
fn write_workspace(directory: &TestDirectory) {
    let archive = r##"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        std::fs::write(format!("{out}/seven.rs"), "#![no_std] #[no_mangle] pub extern \"C\" fn seven() -> u32 { 7 }").unwrap();
        let built = std::process::Command::new(std::env::var("RUSTC").unwrap()).current_dir(&out)
            .args(["seven.rs", "--crate-type=lib", "-O", "--emit=obj=libseven.a", "--target", &std::env::var("TARGET").unwrap()]).status();
        assert!(built.unwrap().success());
        println!("cargo::rustc-link-search=native={out}");
        // The wasm linker is not told that a name is verbatim.
        let wasm = std::env::var("TARGET").unwrap().starts_with("wasm");
        println!("cargo::rustc-link-lib={}", if wasm { "static:-bundle=seven" } else { "static:-bundle,+verbatim=libseven.a" });
    }"##;
    directory.write("work/Cargo.toml", "[workspace]\nmembers = [\"mine\"]\nresolver = \"2\"\n[workspace.dependencies]\nmiddle = { path = \"../middle\" }\n[profile.release]\nlto = true")
        .write("work/mine/Cargo.toml", package("my-crate") + "[features]\ndefault = [\"dep:renamed\"]\n[dependencies]\nmiddle.workspace = true\nrenamed = { path = \"../../inner\", package = \"inner\", optional = true }")
        .write("work/mine/src/lib.rs", "pub fn total(values: &[u16]) -> u32 { middle::last(values) }")
        .write("middle/Cargo.toml", package("middle") + "[dependencies]\ninner = { path = \"../inner\" }")
        .write("middle/build.rs", archive)
        .write("middle/src/lib.rs", "extern \"C\" { fn seven() -> u32; }\npub fn last(values: &[u16]) -> u32 { u32::from(values[inner::TWO]) + unsafe { seven() } }")
        .write("inner/Cargo.toml", package("inner"))
        .write("inner/src/lib.rs", "pub const TWO: usize = 2;")
        .write("numbers.csv", "id;value\r\n1;1\r\n2;2\r\n3;3\r\n")
        .write(
            "calls.rs",
            "pub fn own(values: &[u16]) -> u32 { my_crate::total(values) }
            pub fn known(_: &[u16]) -> u32 { 8 + renamed::TWO as u32 }
            #[cfg(target_arch = \"wasm32\")] pub fn elsewhere(values: &[u16]) -> u32 { 7 + u32::from(values[2]) }",
        );
}

const CALLS: &str =
    "--manifest-path work/mine/Cargo.toml --input numbers.csv --column value --max-time 10ms";

#[test]
fn a_crate_is_built_with_its_dependencies_and_none_of_its_files_is_written() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    write_workspace(&directory);
    let output = directory
        .run(&format!("try calls.rs {CALLS} --target {PLAIN} --format csv"))
        .assert_status(0);
    let rows =
        output.assert_contains(&["Read 3 u16 from numbers.csv: 1, 2, 3. Skipped line 1"]).rows();
    assert_eq!(
        (column(&rows, "variant"), column(&rows, "size")),
        (vec!["own", "known"], vec!["3"])
    );
    assert!(!directory.path("work/Cargo.lock").exists());
    for (output, expected) in
        [("middle/src/lib.rs", "not a report"), ("work/Cargo.lock", "own files")]
    {
        directory
            .run(&format!("try calls.rs {CALLS} --target {PLAIN} -o {output}"))
            .assert_status(2)
            .assert_contains(&["cannot write", expected]);
    }
    directory
        .run("try calls.rs --manifest-path work/Cargo.toml")
        .assert_status(2)
        .assert_contains(&["is a workspace"]);
}

#[test]
fn an_export_and_a_report_hold_no_folder_of_their_authors() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    write_workspace(&directory);
    let mut command = directory
        .command(&format!("try {CALLS} --target {PLAIN} --export site -o site.md --share-input"));
    CommandOutput::of(command.args([directory.path("calls.rs"), directory.path("calls.rs")]))
        .assert_contains(&["Wrote the site"]);
    let folder = directory.0.path().file_name().unwrap().to_string_lossy();
    let home = std::env::home_dir().unwrap().join(".").display().to_string();
    let written = glob::glob(&format!("{}/site*/**/*.*", directory.0.path().display())).unwrap();
    for path in written.flatten().chain([directory.path("site.md")]) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(!text.contains(&*folder) && !text.contains(&home), "{}", path.display());
    }
    let module = fs::read(directory.path("site/modules/pr-wasm.wasm")).unwrap();
    assert!(
        ["middle/src/lib.rs", "calls.rs"]
            .iter()
            .all(|name| { String::from_utf8_lossy(&module).replace('\\', "/").contains(name) })
    );
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let files = [
        ("m.rs", ["mod helper;\n", SUM].concat()),
        ("helper.rs", "\n".into()),
        ("d.csv", "1\n2".into()),
    ];
    files.iter().for_each(|(name, text)| _ = directory.write(name, text));
    fs::hard_link(directory.path("m.rs"), directory.path("linked.json")).unwrap();
    for (output, expected) in [
        ("m.rs", "not a report"),
        ("./d.csv", "own files"),
        ("helper.rs", "not a report"),
        ("linked.json", "own files"),
    ] {
        directory
            .run(&format!("try m.rs --input d.csv --target {PLAIN} -o {output}"))
            .assert_status(2)
            .assert_contains(&["cannot write", expected]);
    }
    let appending = fs::File::options().append(true).open(directory.path("m.rs")).unwrap();
    CommandOutput::of(
        directory.command(&format!("try m.rs {QUICK} --target {PLAIN}")).stdout(appending),
    )
    .assert_status(2)
    .assert_contains(&["standard output goes to"]);
    for (name, text) in files {
        assert_eq!(fs::read_to_string(directory.path(name)).unwrap(), text);
    }
}

#[test]
fn an_output_replaces_only_an_empty_file_a_report_or_an_earlier_run() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let run = |output: &str| {
        directory.run(&format!(
            "run sum --size 8 --variant scalar --max-time 1ms --target {PLAIN} -o {output}"
        ))
    };
    for (name, text) in [("other.rs", SUM), ("notes", "{}")] {
        directory.write(name, text);
        run(name).assert_status(2).assert_contains(&["not a report"]);
        assert_eq!(fs::read_to_string(directory.path(name)).unwrap(), text);
    }
    directory.write("empty.out", "").write("old.JSON", "{}");
    for name in ["empty.out", "empty.out", "old.JSON"] {
        run(name).assert_status(0);
        directory.run(&format!("show {name}")).assert_status(0);
    }
}

#[test]
fn no_output_holds_the_input_without_share_input_and_an_export_keeps_no_old_module() {
    const SECRET: u32 = 867_530_917;
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let source = "pub fn first(values: &[u32]) -> u32 { values[0] }\npub fn last(values: &[u32]) -> u32 { values[1] }";
    directory
        .write("pick.rs", source)
        .write("sum.rs", SUM)
        .write("private.txt", format!("{SECRET}\n1"));
    let run = |options: &str| {
        directory.run(&format!("try pick.rs --max-time 10ms --target {PLAIN} {options}"))
    };
    let has_secret = |pattern: &str| {
        let files = glob::glob(&directory.path(pattern).to_string_lossy())
            .unwrap()
            .flatten()
            .flat_map(fs::read);
        let needles = [SECRET.to_string().into_bytes(), SECRET.to_le_bytes().into()];
        { files }.any(|bytes| {
            needles.iter().any(|needle| bytes.windows(needle.len()).any(|window| window == needle))
        })
    };
    for option in ["--export site", "--lan"] {
        run(&format!("--input private.txt {option}"))
            .assert_status(2)
            .assert_contains(&["--share-input"]);
    }
    run("--input private.txt -o run.json").assert_status(1);
    assert!(!has_secret("run.json"));
    assert_eq!(column(&directory.run("show run.json --format csv").rows(), "digest"), [""]);
    run("pick.rs --input private.txt --share-input --export site -o run.json").assert_status(1);
    assert!(has_secret("run.json") && has_secret("site/modules/*"));
    directory.run(&format!("try sum.rs {QUICK} --target {PLAIN} --export site")).assert_status(0);
    assert!(!has_secret("site/**/*") && directory.path("site/modules/wasm.wasm").exists());
}
