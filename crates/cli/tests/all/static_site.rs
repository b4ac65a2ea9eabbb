//! The built site on a host that knows nothing of it.

use crate::{
    harness::{fixture, lock_shared, wait_until, workspace},
    webdriver::{ENGINES, Engine, Page},
};
use axum::{
    Router,
    http::{StatusCode, Uri},
};
use serde_json::json;
use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
};
use tokio::{net::TcpListener, runtime::Runtime};

#[derive(Default)]
struct Log {
    asked: BTreeSet<String>,
    is_down: bool,
    /// Text to replace in every file, as a new deployment would.
    changes: Vec<(&'static str, &'static str)>,
}

/// Serves a folder under a sub-path, with no header but the type.
pub struct Host {
    pub address: String,
    log: Arc<Mutex<Log>>,
    _runtime: Runtime,
}

impl Host {
    pub fn new(folder: PathBuf) -> Self {
        let (runtime, log) = (Runtime::new().unwrap(), Arc::<Mutex<Log>>::default());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, own) =
            (format!("http://{}/some/path/", listener.local_addr().unwrap()), Arc::clone(&log));
        let file = move |uri: Uri| {
            let mut log = own.lock().unwrap();
            let name = uri.path().strip_prefix("/some/path/").filter(|_| !log.is_down)?;
            let name = if name.is_empty() { "index.html" } else { name };
            let mut bytes = fs::read(folder.join(name)).ok()?;
            for (old, new) in log.changes.iter().filter(|_| !name.ends_with(".wasm")) {
                bytes = String::from_utf8(bytes).unwrap().replace(old, new).into_bytes();
            }
            log.asked.insert(name.to_owned());
            let kinds = [
                (".html", "text/html"),
                (".js", "text/javascript"),
                (".wasm", "application/wasm"),
                ("", "text/plain"),
            ];
            Some(([("content-type", kinds.into_iter().find(|it| name.ends_with(it.0))?.1)], bytes))
        };
        let router = Router::new()
            .fallback(move |uri| std::future::ready(file(uri).ok_or(StatusCode::NOT_FOUND)));
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { address, log, _runtime: runtime }
    }

    pub fn built() -> Self {
        Self::new(workspace().join("dist"))
    }
}

#[test]
fn each_engine_gains_isolation_and_shows_its_own_results_beside_recorded_ones() {
    let _lock = lock_shared();
    for engine in ENGINES {
        let (host, page) = (Host::built(), Page::open(engine, "about:blank"));
        page.go_isolated(&host.address);
        page.run();
        page.shows(&[
            &format!("This browser: {engine:?}"),
            "Recorded on another machine",
            "simd wasm-simd128",
        ]);
        page.click("See why");
        page.shows(&["fn auto", "fn simd_plain"]);
        page.lacks("What happened");
        page.click("More than 3 times");
        page.run();
        page.click("The code");
        page.shows(&[
            "You predicted “More than 3 times”",
            "This browser, run 2",
            "hot loop",
            "adds lane by lane",
        ]);
        page.refresh();
        page.wait("document.querySelector('.prediction:disabled [aria-pressed=true]')");
        assert!(!page.text().contains("This machine") && !page.text().contains("moves in steps"));
        page.click("Write your own");
        page.click("sum: one element");
        page.run();
        page.shows(&["Your answer is right"]);
    }
}

#[test]
fn the_first_result_needs_at_most_1_mb() {
    let (_lock, host, page) =
        (lock_shared(), Host::built(), Page::open(Engine::Chromium, "about:blank"));
    // The recorded runs and the offline copy are requested once the run ends, so it is kept from ending.
    let hold =
        "Element.prototype.toggleAttribute = function (name) { this.setAttribute(name, '') }";
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": format!("{hold}; window.setTimeout = ((later) => (action, ms) => ms < 3000 && later(action, ms))(setTimeout)")}));
    page.go_isolated(&host.address);
    page.click("Race them now");
    page.shows(&["simd wasm-simd128"]);
    let asked = host.log.lock().unwrap().asked.clone();
    let compressed = |name: &String| {
        miniz_oxide::deflate::compress_to_vec(
            &fs::read(workspace().join("dist").join(name)).unwrap(),
            6,
        )
        .len()
    };
    let total: usize = asked.iter().map(compressed).sum();
    println!("{total} bytes in {asked:?}");
    assert!(total <= 1_000_000, "{total} bytes in {asked:?}");
}

#[test]
fn no_module_contains_a_directory_of_the_builder() {
    let home = std::env::home_dir().unwrap();
    let directories = [home.join(".cargo"), home.join(".rustup"), workspace().join("crates")];
    for name in ["page_bg", "assembler_bg", "assets/wasm", "assets/wasm-simd128"] {
        let module = fs::read(workspace().join(format!("dist/{name}.wasm"))).unwrap();
        let text = String::from_utf8_lossy(&module);
        for directory in directories.iter().map(|path| path.to_str().unwrap()) {
            assert!(!text.contains(directory), "{name}.wasm contains {directory}");
        }
    }
}

#[test]
fn it_works_offline_after_one_visit_and_a_new_deployment_replaces_it_whole() {
    let (_lock, host, page) =
        (lock_shared(), Host::built(), Page::open(Engine::Chromium, "about:blank"));
    page.go_isolated(&host.address);
    page.wait("document.querySelector('#offline').textContent.startsWith('Ready')");
    let count = glob::glob(&format!("{}/dist/**/*.*", workspace().display())).unwrap().count() - 1;
    let cached = "caches.keys().then(async (names) => [names.length, (await (await caches.open(names[0])).keys()).length])";
    assert_eq!(page.value(cached), json!([1, count]));

    host.log.lock().unwrap().is_down = true;
    page.go("about:blank");
    page.go(&format!("{}#/lesson/histogram?source=1", host.address));
    page.run();
    page.shows(&["simd-extract wasm-simd128", "hot loop"]);

    *host.log.lock().unwrap() = Log {
        changes: vec![("BUILD = \"", "BUILD = \"new"), ("Counting into bins", "Deployed anew")],
        ..Log::default()
    };
    page.refresh();
    page.shows(&["Deployed anew", "This browser"]);
    wait_until("the old copy to go", || (page.value(cached) == json!([1, count])).then_some(()));
}

#[test]
fn a_dropped_run_joins_the_browsers_and_a_native_only_lesson_offers_its_command() {
    let (_lock, host, page) =
        (lock_shared(), Host::built(), Page::open(Engine::Chromium, "about:blank"));
    page.go_isolated(&host.address);
    let run = fs::read_to_string(fixture("run-v1.json"))
        .unwrap()
        .replace("version 1", "<img src=x onerror=alert(1)>");
    page.transfer("drop", &format!("items.add(new File([{}], 'run.json'))", json!(run)));
    page.shows(&["One experiment", "<img src=x"]);
    page.go(&format!("{}#/lesson/sum", host.address));
    page.run();
    page.click("Every variant and size");
    page.click("1000");
    page.shows(&["This browser", "<img src=x onerror=alert(1)>: native"]);
    assert_eq!(page.value("document.querySelectorAll('img').length"), 0);

    page.go(&format!("{}#/lesson/sum-alignment", host.address));
    page.click("Show the recorded results");
    page.click("Every variant and size");
    page.shows(&[
        "a page cannot place machine code",
        "lanebench run sum-alignment --format link",
        "bytes into a 64-byte line",
    ]);
    page.go(&format!("{}#/lesson/sum-index?reveal=1&sets=1&size=1000", host.address));
    page.click("Add published .NET times");
    page.shows(&["Another machine, Intel Core i5-12500, dotnet/runtime#104655: .NET 9.0"]);
}

#[test]
fn with_wasm_turned_off_plain_html_says_why() {
    let (_lock, host) = (lock_shared(), Host::built());
    let page = Page::open(Engine::FirefoxWithoutWasm, &host.address);
    page.wait("document.readyState == 'complete' && document.body.innerText.includes('WebAssembly or JavaScript is turned off')");
    assert_eq!(page.value("typeof WebAssembly"), "undefined");
    assert_eq!(page.text(), "", "`Page::lacks` must not accept the placeholder HTML");
}

#[test]
fn run_everything_works_as_the_first_click_of_a_first_visit() {
    let _lock = lock_shared();
    let (host, page) = (Host::built(), Page::open(Engine::Chromium, "about:blank"));
    page.go_isolated(&host.address);
    page.click("Run everything");
    page.wait("document.querySelector('progress')?.value > 0.2");
    page.click("Stop");
    page.go(&format!("{}#/lesson/sum", host.address));
    page.shows(&["This browser: Chromium", "The hand-written vector loop"]);
}
