//! The page with its companion, in Chromium.

use crate::{
    harness::{Served, TestDirectory, fixture, linked, lock_shared, wait_until, workspace},
    webdriver::{Engine, Page},
};
use serde_json::json;
use std::fs;

const IDLE: &str = "!document.querySelector('.activity')";

fn open(view: &str) -> (Served, Page) {
    let served = TestDirectory::new().serve("serve");
    let page = Page::open(Engine::Chromium, &format!("{}{view}", served.address));
    (served, page)
}

#[test]
fn one_click_runs_both_sides_and_the_results_can_be_read_shared_and_reloaded() {
    let _lock = lock_shared();
    let (served, page) = open("");
    page.click("What inlining is worth");
    page.click("More than 4 times slower");
    assert!(!page.text().contains("What happened"));
    page.run();
    page.shows(&[
        "This browser: Chromium",
        "This machine",
        "You predicted “More than 4 times slower”",
        "The inlined loop",
    ]);
    assert_eq!(page.value("document.querySelectorAll('.datum').length"), 4);
    page.shows(&["From scalar to tuned", "A vector a step"]);
    page.click("Every variant and size");
    for (tab, sign) in
        [("By size", "time an element"), ("Histograms", "median"), ("Table", "StdDev")]
    {
        page.click(tab);
        page.shows(&[sign]);
    }
    page.back();
    page.wait(
        "location.hash.includes('histograms') && !document.querySelector('table:not(.lanes)')",
    );
    page.click("Bars");
    page.click("simd@wasm-simd128");
    page.shows(&["not paired"]);

    let link = page.copied("Copy link with results");
    assert!(
        link.len() < 3000
            && link.starts_with(&format!("{}#/lesson/map?all=1&base=simd", served.address)),
        "{link}"
    );
    page.click("Table");
    page.shows(&["StdDev"]);
    let cells =
        page.value("[...document.querySelectorAll('.results td')].map((cell) => cell.textContent)");
    let verdicts: Vec<_> = cells
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|cell| cell.as_str().filter(|it| it.contains("not paired")))
        .collect();
    let shown = TestDirectory::new()
        .run(&format!("show {link} --format markdown"))
        .assert_status(0)
        .assert_contains(&verdicts)
        .assert_contains(&["This machine", "This browser"]);
    page.click("Copy as Markdown");
    page.wait("document.querySelector('textarea[readonly]').value.includes('###')");
    let markdown = page.value("document.querySelector('textarea[readonly]').value");
    assert!(
        verdicts.len() > 3 && verdicts.iter().all(|it| markdown.as_str().unwrap().contains(it)),
        "{}",
        shown.out
    );
    page.refresh();
    page.shows(&["This browser: Chromium", "This machine", "not paired", "You predicted “More"]);
    page.wait("document.querySelector('.prediction').disabled");
    page.value("localStorage.clear()");
    page.go("about:blank");
    page.go(&link);
    page.shows(&["From a link, “This machine”: native", "From a link, “This browser”: Chromium"]);
    page.click("Results");
    page.click("Run this here");
    page.shows(&["From a link, “This browser”", "This browser: Chromium"]);
}

#[test]
fn stop_keeps_what_was_finished_and_a_hidden_tab_measures_nothing() {
    let _lock = lock_shared();
    let (_served, page) = open("#/results");
    let hide = |hidden: bool| {
        page.value(&format!("(Object.defineProperty(document, 'hidden', {{value: {hidden}, configurable: true}}), document.dispatchEvent(new Event('visibilitychange')))"))
    };
    page.shows(&["Run everything"]);
    (0..6).for_each(|_| _ = page.value("document.querySelector('.run').click()"));
    page.wait(IDLE);
    page.click("Run everything");
    page.shows(&["This browser"]);
    let is_stored = "Object.keys(localStorage).some((key) => key.startsWith('lanebench.set.'))";
    page.wait(&format!("!({IDLE}) && {is_stored}"));
    hide(true);
    let progress_after = |seconds| {
        std::thread::sleep(std::time::Duration::from_secs(seconds));
        page.value("document.querySelector('progress').value")
    };
    let paused = progress_after(2);
    assert_eq!(progress_after(2), paused);
    hide(false);
    wait_until("progress", || (progress_after(0) != paused).then_some(()));
    page.click("Stop");
    page.wait(IDLE);
    assert!(page.text().contains("not finished") && !page.text().contains("This machine"));
}

#[test]
fn each_mishap_gets_a_message_and_loses_nothing() {
    let _lock = lock_shared();
    let link = fs::read_to_string(fixture("link-v1.txt")).unwrap();
    let cut = &link[link.find("r=").unwrap()..link.len() - 30];
    let (served, page) = open(&format!("#/lesson/histogram?{cut}"));
    page.shows(&["the link is cut off", "Counting into bins"]);
    page.transfer("drop", "items.add(new File(['{}'], 'package.json'))");
    page.shows(&["package.json cannot be opened: it is JSON, but neither"]);

    page.value("Storage.prototype.setItem = () => { throw new Error('full') }");
    page.value("window.fetch = ((real) => (request) => request.url.endsWith('/api/run') ? Promise.reject(new TypeError('refused')) : real(request))(fetch)");
    page.run();
    page.shows(&[
        "the companion has gone away",
        "storage is full or blocked",
        "This browser: Chromium",
    ]);
    page.value("window.Worker = class extends Worker { postMessage() { this.dispatchEvent(new ErrorEvent('error', {message: 'out of memory'})) } }");
    page.run();
    page.shows(&["the worker crashed: out of memory", "This browser: Chromium"]);

    page.value("new BroadcastChannel('lanebench') && (window.Worker = class extends EventTarget { postMessage() {} terminate() {} })");
    page.click("Run it");
    page.value("new BroadcastChannel('lanebench').postMessage(true)");
    page.shows(&["another tab started one"]);
    drop(served);
}

#[test]
fn pasted_links_and_tables_become_sets_to_compare_name_and_remove() {
    let _lock = lock_shared();
    let (_served, page) = open("#/results?tab=devices");
    page.shows(&["A dot for each device"]);
    let run = lanebench_report::read(&fs::read_to_string(fixture("run-v1.json")).unwrap())
        .unwrap()
        .remove(0);
    let link = |number: u32| {
        let mut run = run.clone();
        run.label = format!("phone {number}");
        format!("http://x/#/results?r={}\n", linked(&run))
    };
    page.transfer(
        "paste",
        &format!("setData('text/plain', {})", json!((0..20).map(link).collect::<String>())),
    );
    page.shows(&["Chromium (20)"]);
    page.lacks("native (");
    for (tab, sign) in [("Compare", "Geometric mean"), ("History", "No lasting regression")] {
        page.click(tab);
        page.shows(&[sign]);
    }
    page.transfer(
        "paste",
        &format!(
            "setData('text/plain', {})",
            json!(fs::read_to_string(fixture("report.md")).unwrap())
        ),
    );
    page.click("One experiment");
    page.shows(&["By vector: BenchmarkDotNet has no figures"]);
    page.type_into("//input[@aria-label='Name']", " renamed\n");
    page.shows(&["Example CPU 3000 renamed: .NET 8.0"]);
    page.click("Remove");
    page.wait("!document.querySelector('main').textContent.includes('Example CPU')");
}

#[test]
fn the_pictures_are_drawn_also_from_the_readers_own_image() {
    let _lock = lock_shared();
    let (_served, page) = open("#/lesson/wavelet");
    let sizes = |expected: &str| {
        page.wait(&format!("[...document.querySelectorAll('canvas')].map((canvas) => canvas.width).join() == '{expected}'"));
    };
    sizes("300,600");
    page.choose_files(&[workspace().join("docs/screenshot.png")]);
    sizes("420,840");
    let corner = |index: u32| {
        page.value(&format!("[...document.querySelectorAll('canvas')[{index}].getContext('2d').getImageData(0, 0, 1, 1).data]"))
    };
    assert_eq!(corner(0), corner(1));
    page.click("wavelet-deadzone");
    sizes("420,420");
}

#[test]
fn no_view_breaks_an_axe_rule_or_overflows_a_phone_in_light_or_dark() {
    let _lock = lock_shared();
    let (served, page) = open("#/lesson/sum");
    page.run();
    page.value(&format!(
        "(0, eval)({}) && 0",
        json!(
            fs::read_to_string(std::env::var("LANEBENCH_AXE").expect("`cargo xtask test` sets it"))
                .unwrap()
        )
    ));
    let views = [
        ("", "The hand-written vector loop"),
        ("lesson/sum?source=1&sets=1", "hot loop"),
        ("lesson/sum?chart=table", "StdDev"),
        ("lesson/sum?present=1", "1 of 6"),
        ("?present=1", "The plan"),
        ("results?tab=overview", "Browser against native"),
        ("results?tab=compare", "Separate runs"),
        ("editor", "Check and race it"),
        ("selftest", "Trials of each"),
    ];
    for (width, scheme) in [(360, "light"), (1920, "dark")] {
        page.resize(width, 800);
        page.devtools(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        for (view, sign) in views {
            page.go(&format!("{}#/{view}", served.address));
            page.shows(&[sign]);
            let violations = page.value("axe.run().then((found) => found.violations.map((rule) => [rule.id, rule.nodes[0].html.slice(0, 200)]))");
            let overflow = page.value(
                "document.documentElement.scrollWidth - document.documentElement.clientWidth",
            );
            assert_eq!((violations, overflow), (json!([]), json!(0)), "{view} at {width}");
        }
    }
}

#[test]
fn the_self_test_runs_from_the_page() {
    let _lock = lock_shared();
    let (_served, page) = open("#/selftest?trials=1");
    page.run();
    page.shows(&["2% more work", "1% more work", "Time a verdict"]);
    let trials = page
        .value("[...document.querySelectorAll('tbody tr')].map((row) => row.cells[2].textContent)");
    assert_eq!(trials, json!(["1", "1", "1", "1"]));
}

#[test]
fn the_editor_promises_a_sandbox_only_where_no_code_runs_natively() {
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let (sandboxed, native) = ("Code runs in a sandbox", "runs natively, with your own access");
    let page = Page::open(Engine::Chromium, "about:blank");
    for (command, expected, absent) in
        [("serve", sandboxed, native), ("serve --edit", native, sandboxed)]
    {
        let served = directory.serve(command);
        page.go(&format!("{}#/editor", served.address.split('#').next().unwrap()));
        page.shows(&[expected]);
        page.lacks(absent);
    }
}

#[test]
fn a_wasi_module_that_owns_its_input_runs_in_each_way_of_loading() {
    use lanebench_model::{
        Build, CaseInfo, Element, ExperimentInfo, Reference, Role, Size, SizeRange, Target,
    };
    let (_lock, directory) = (lock_shared(), TestDirectory::new());
    let case = CaseInfo {
        class: None,
        variant: "lookup".into(),
        target: Target::Wasm,
        role: Role::Variant,
        build: Build::Only,
    };
    let experiment = ExperimentInfo {
        default_sizes: vec![Size::Count(50)],
        reference: Reference::FirstCase,
        variants: vec![case.variant.clone()],
        cases: vec![case],
        ..ExperimentInfo::new("words", SizeRange::Count { min: 1, max: 99 }, Element::Integer)
    };
    let description = json!({"author": "user", "compiler": "", "debug": false, "targets": ["wasm"], "experiments": [experiment]});
    for (name, text) in lanebench_guest::SOURCES {
        directory.write(&format!("guest/{name}"), text);
    }
    directory.write("words.rs", include_str!("../fixtures/words.rs"));
    let mut rustc = std::process::Command::new("rustc");
    rustc.args("words.rs -O --edition=2024 --crate-type=cdylib --target=wasm32-wasip1 -Clink-arg=--max-memory=16777216".split(' '));
    crate::harness::CommandOutput::of(
        rustc.env("DESCRIPTION", description.to_string()).current_dir(directory.0.path()),
    )
    .assert_status(0);
    let served = directory.serve("serve");
    for engine in [Engine::Chromium, Engine::WebKit] {
        let page = Page::open(engine, &format!("{}#/editor", served.address));
        page.choose_files(&[directory.path("words.wasm")]);
        page.wait("[...document.querySelectorAll('.datum')].some((datum) => /^lookup.*baseline/.test(datum.ariaLabel))");
    }
}
