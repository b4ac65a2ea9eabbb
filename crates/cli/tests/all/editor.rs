//! The editor, in Rust and in wasm text, and the links that carry its code.

use crate::{
    harness::{Served, TestDirectory, lock_shared, workspace},
    static_site::Host,
    webdriver::{ENGINES, Engine, Page},
};
use lanebench_model::link::CodeBundle;
use serde_json::json;
use std::fs;

const CONTROL_ENTER: &str = "\u{e009}\u{e007}";
const RUST: &str =
    "pub fn total(values: &[u32]) -> u32 {\n    values.iter().fold(0, |all, it| all ^ it)\n}\n";

fn function(body: &str) -> String {
    format!("(func (param i32 i32) (result i32)\n{body})")
}

/// The server, with its secret taken off its address.
fn editing(directory: &TestDirectory) -> (Served, String) {
    let mut served = directory.serve("serve --edit");
    let (site, secret) = served
        .address
        .split_once("#/editor?key=")
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    served.address = site;
    (served, secret)
}

#[test]
fn wasm_text_is_checked_raced_and_tied_to_its_results() {
    let (_lock, served) = (lock_shared(), TestDirectory::new().serve("serve"));
    let page = Page::open(Engine::Chromium, &format!("{}#/lesson/map", served.address));
    page.click("Change this loop");
    page.shows(&["lanebench serve --edit", "map: subtract 1 in place"]);
    for example in fs::read_dir(workspace().join("www/examples")).unwrap() {
        let text = fs::read_to_string(example.unwrap().path()).unwrap();
        page.click(&text.lines().next().unwrap()[3..]);
        page.run();
        page.shows(&["Your answer is right"]);
    }
    page.click("sum: one element");
    page.shows(&["Your answer is right", "Other attempts"]);
    // The second gives the right answer for the one input that a race times.
    let timed = lanebench_guest::stream::words().take(10_000).fold(0, u32::wrapping_add);
    for (body, said) in [
        ("i32.ad", "Line 2: "),
        (&format!("i32.const {timed}"), "random numbers, it gave"),
        ("unreachable", "it crashed"),
        ("(loop (br 0)) i32.const 0", "did not return within 5 s"),
    ] {
        page.write(&function(body));
        page.lacks("Your answer is right");
        page.run();
        page.shows(&[said]);
        assert_eq!(page.text().matches(said).count(), 1);
    }
    page.refresh();
    page.shows(&["(loop (br 0))", "Other attempts"]);
    page.lacks("Your answer is right");
    page.click("Go back to it");
    page.shows(&["Your answer is right"]);
    page.click("Compare");
    page.shows(&["to this code"]);
    page.go(&format!("{}#/lesson/sum?reveal=1&all=1", served.address));
    page.shows(&["fn simd_plain"]);
    page.lacks("yours");
}

#[test]
fn no_draft_is_lost_to_an_example_a_link_or_a_second_tab() {
    let (_lock, served) = (lock_shared(), TestDirectory::new().serve("serve"));
    let page = Page::open(Engine::Chromium, &format!("{}#/editor", served.address));
    page.write(&function("i32.const 41"));
    let link = page.copied("Copy link to this code");
    page.write(&function("i32.const 42"));
    page.open_tab(&format!("{}#/editor", served.address));
    page.shows(&["i32.const 42"]);
    page.write(&function("i32.const 43"));
    page.click("map: subtract");
    page.click("sum: unrolled");
    page.click("Your draft 2");
    page.shows(&["i32.const 43"]);

    page.go("about:blank");
    let count_workers = "window.workers = 0; window.Worker = class extends Worker { constructor(...all) { super(...all); workers++ } }";
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": count_workers}));
    page.go(&link);
    page.shows(&["runs only when you press the button", "i32.const 41"]);
    assert_eq!(page.value("workers"), 0);
    page.run();
    page.wait("workers > 0");
    page.switch_tab();
    page.refresh();
    page.shows(&["i32.const 42"]);
}

#[test]
fn rust_is_compiled_run_and_shared_and_its_link_runs_on_a_static_host_in_each_engine() {
    let (_lock, directory, host) = (lock_shared(), TestDirectory::new(), Host::built());
    let (served, secret) = editing(&directory);
    for engine in ENGINES {
        let page = Page::open(engine, &format!("{}#/editor?key={secret}", served.address));
        page.wait("localStorage['lanebench.key'] && !location.hash.includes('key')");
        page.write(&RUST.replace("all ^ it", "all ^ nothing"));
        page.type_into("//textarea", CONTROL_ENTER);
        page.shows(&["Line 2: cannot find value nothing"]);
        page.write(RUST);
        page.run();
        page.click("The machine code");
        page.shows(&[&format!("This browser: {engine:?}"), "This machine", "total wasm-simd128"]);
        page.shows(&["assembly", "hot loop"]);
        let link = page.copied("Copy link to this code and its results");
        assert!(!link.contains(&secret));

        page.go_isolated(&host.address);
        page.go(&link.replace(&served.address, &host.address));
        page.shows(&["all ^ it", "From a link, “This machine”", "Nothing proves"]);
        page.lacks(&format!("This browser: {engine:?}"));
        page.run();
        page.shows(&[&format!("This browser: {engine:?}"), "From a link, “This browser”"]);
        let answer = page.copied("Copy link to this code and its results");
        assert_eq!(lanebench_report::read(&answer).unwrap().len(), 3);
    }
}

#[test]
fn a_released_loops_link_still_runs() {
    let (_lock, served) = (lock_shared(), TestDirectory::new().serve("serve"));
    let link = fs::read_to_string(crate::harness::fixture("82e9f79/loops-link.txt")).unwrap();
    let fragment = link.trim().split_once('#').unwrap().1;
    let page = Page::open(Engine::Chromium, &format!("{}#{fragment}", served.address));
    page.shows(&["Loops from a link", "From a link"]);
    page.run();
    page.shows(&["This browser: Chromium"]);
}

#[test]
fn source_from_a_link_or_a_file_is_not_compiled_until_its_reader_agrees() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let link = directory
        .write("private-name.rs", RUST.replace("all ^ it", "all ^ it ^ values[*it as usize % 2]"))
        .run("try private-name.rs --size 99 --format link")
        .assert_status(0)
        .out;
    let fragment = &link.trim()[link.find('#').unwrap()..];
    let loops = CodeBundle::unpack(fragment.split_once("loops=").unwrap().1).unwrap();
    let inside = String::from_utf8_lossy(&loops.modules.concat()).into_owned()
        + &lanebench_report::read(&link).unwrap()[0].to_json();
    let folder = directory.0.path().file_name().unwrap().to_string_lossy();
    assert!(link.len() < 60_000 && !inside.contains("private-name") && !inside.contains(&*folder));

    let (served, secret) = editing(&directory);
    let page = Page::open(Engine::Chromium, &format!("{}#/editor?key={secret}", served.address));
    page.wait("localStorage['lanebench.key']");
    let was_compiled = |text: &str| {
        served
            .ask("api/edit/built", Some(&json!({"secret": secret, "text": text}).to_string()), &[])
            .2
            != "null"
    };
    page.go(&format!("{}{fragment}", served.address));
    page.run();
    page.shows(&["This browser: Chromium", "From a link"]);
    let edited = format!("{}\n", loops.source);
    page.write(&edited);
    for text in [&edited, RUST] {
        page.refresh();
        page.shows(&["I have read it"]);
        page.type_into("//textarea", CONTROL_ENTER);
        page.wait("!document.querySelector('.run, .activity')");
        assert!(!was_compiled(text) && !was_compiled(&loops.source));
        page.transfer("drop", &format!("items.add(new File([{}], 'loops.rs'))", json!(RUST)));
        page.lacks("as usize");
    }
    page.click("I have read it");
    page.run();
    assert!(was_compiled(RUST));
}

#[test]
fn only_the_owner_can_have_code_compiled() {
    let directory = TestDirectory::new();
    directory
        .run("serve --edit --lan --no-open --port 0")
        .assert_status(2)
        .assert_contains(&["leave out --lan"]);
    let ((served, secret), (_, other_launch)) = (editing(&directory), editing(&directory));
    let edit = |secret: &str| json!({"secret": secret, "text": RUST}).to_string();
    for path in ["api/edit/build", "api/edit/run", "api/edit/built"] {
        for wrong in ["", &secret[1..], &other_launch] {
            assert_eq!(served.ask(path, Some(&edit(wrong)), &[]).0, 403, "{path}");
        }
        for header in [
            ("Host", "rebound.example"),
            ("Origin", "http://other.example"),
            ("Origin", "null"),
            ("Sec-Fetch-Site", "cross-site"),
        ] {
            assert_eq!(
                served.ask(path, Some(&edit(&secret)), &[header]).0,
                403,
                "{path} {header:?}"
            );
        }
    }
    assert_eq!(served.ask("api/edit/built", Some(&edit(&secret)), &[]).2, "null");
    assert!(!served.ask("", None, &[]).2.contains(&secret));
    assert_eq!(directory.serve("serve").ask("api/edit/build", Some(&edit(&secret)), &[]).0, 405);
}

#[test]
fn input_goes_into_a_link_only_when_asked_and_a_long_one_becomes_a_file() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let data: Vec<_> = lanebench_guest::stream::bytes().take(60_000).collect();
    directory.write("mine.rs", RUST).write("data.bin", data);
    let command =
        format!("try mine.rs --input data.bin --target {} --format link", crate::own_loops::PLAIN);
    for (more, said) in [("", "Give --share-input"), ("--share-input", "-o loops.link")] {
        let link = directory
            .run(&format!("{command} {more}"))
            .assert_status(0)
            .assert_contains(&[said])
            .out;
        assert!(
            !link.contains("loops=")
                && !lanebench_report::read(&link).unwrap()[0].to_json().contains("mine.rs")
        );
    }
    directory.run(&format!("{command} --share-input -o loops.link")).assert_status(0);
    let served = directory.serve("serve");
    let page = Page::open(Engine::Chromium, &format!("{}#/editor", served.address));
    page.choose_files(&[directory.path("loops.link")]);
    page.shows(&["Loops from a link", "From a link"]);
    page.run();
    page.shows(&["This browser: Chromium", "Download this code and its results"]);
}

#[test]
fn every_lessons_loops_compile_and_agree() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    for file in fs::read_dir(workspace().join("www/loops")).unwrap() {
        let command = format!(
            "try {} --size 127 --max-time 1ms --target {}",
            file.unwrap().path().display(),
            crate::own_loops::PLAIN
        );
        let output = directory.run(&command).assert_status(0);
        assert!(!output.err.contains("warning"), "{}", output.err);
    }
}
