//! A browser, in terms of what a reader sees.

use crate::harness::wait_until;
use fantoccini::{
    Client, ClientBuilder, Locator, elements::Element, error::CmdError,
    wd::WebDriverCompatibleCommand,
};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use std::{
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU32, Ordering},
};
use tokio::runtime::Runtime;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Chromium,
    Firefox,
    FirefoxWithoutWasm,
    WebKit,
}

pub const ENGINES: [Engine; 3] = [Engine::Chromium, Engine::Firefox, Engine::WebKit];

pub struct Page {
    client: Client,
    runtime: Runtime,
    _driver: Driver,
}

/// A WebDriver process. Dropping it ends its process group, which includes the browser.
struct Driver {
    process: Child,
    port: u16,
    _profile: tempfile::TempDir,
}

/// A free port below the ephemeral range, so that no other socket gets it before it is bound.
pub fn allocate_port() -> u16 {
    static PORT_COUNT: AtomicU32 = AtomicU32::new(0);
    wait_until("a free port", || {
        let index = std::process::id() * 64 + PORT_COUNT.fetch_add(1, Ordering::Relaxed);
        let port = 20_000 + (index % 12_000) as u16;
        TcpListener::bind(("127.0.0.1", port)).is_ok().then_some(port)
    })
}

fn capabilities(engine: Engine) -> Value {
    let preferences = include_str!("../../src/runtimes/firefox-preferences.txt")
        .lines()
        .filter_map(|line| line.split_once(" = "));
    let mut preferences: Value = preferences
        .map(|(name, value)| (name, serde_json::from_str::<Value>(value).unwrap()))
        .collect();
    preferences["javascript.options.wasm"] = json!(engine != Engine::FirefoxWithoutWasm);
    let mut flags = vec![
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1200,900",
    ];
    flags.push("--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1");
    flags.extend(
        (Command::new("id").arg("-u").output().unwrap().stdout == b"0\n").then_some("--no-sandbox"),
    );
    match engine {
        Engine::Chromium => {
            json!({"goog:chromeOptions": {"binary": which::which("chromium").ok(), "args": flags}})
        }
        Engine::WebKit => json!({}),
        _ => {
            json!({"moz:firefoxOptions": {"binary": which::which("firefox-esr").or(which::which("firefox")).unwrap(), "args": ["-headless"], "prefs": preferences}})
        }
    }
}

impl Driver {
    /// Returns once the process accepts connections or has exited.
    fn start(engine: Engine) -> Self {
        let port = allocate_port();
        let words: &[&str] = match engine {
            Engine::Chromium => &["chromedriver"],
            Engine::WebKit => &["xvfb-run", "--auto-servernum", "WebKitWebDriver"],
            _ => &["geckodriver"],
        };
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
            .envs(["TMPDIR", "XDG_DATA_HOME", "XDG_CACHE_HOME"].map(|name| (name, profile.path())))
            .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command
            .spawn()
            .unwrap_or_else(|error| panic!("{words:?}: {error}; `cargo xtask test` installs it"));
        wait_until("the driver to listen", || {
            let has_exited = process.try_wait().unwrap().is_some();
            (has_exited || TcpStream::connect(("127.0.0.1", port)).is_ok()).then_some(())
        });
        Self { process, port, _profile: profile }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = Command::new("kill").args(["--", &format!("-{}", self.process.id())]).status();
        let _ = self.process.wait();
    }
}

impl Page {
    pub fn open(engine: Engine, address: &str) -> Self {
        let (runtime, mut builder) =
            (Runtime::new().unwrap(), ClientBuilder::new(HttpConnector::new()));
        builder.capabilities(capabilities(engine).as_object().unwrap().clone());
        // A driver has its own timeout for the browser's start, which a loaded machine can exceed.
        let (client, _driver) = wait_until("a WebDriver session", || {
            let driver = Driver::start(engine);
            let session =
                runtime.block_on(builder.connect(&format!("http://127.0.0.1:{}", driver.port)));
            let session =
                session.inspect_err(|error| eprintln!("{engine:?} did not start: {error}"));
            Some((session.ok()?, driver))
        });
        let page = Self { client, runtime, _driver };
        page.go(address);
        page
    }

    pub fn go(&self, address: &str) {
        self.runtime.block_on(self.client.goto(address)).unwrap();
    }

    /// Opens another tab of the same profile, and acts on that from here on.
    pub fn open_tab(&self, address: &str) {
        let open = async {
            self.client.switch_to_window(self.client.new_window(true).await?.handle).await
        };
        self.runtime.block_on(open).unwrap();
        self.go(address);
    }

    /// Of two tabs, acts on the other one.
    pub fn switch_tab(&self) {
        let switch = async {
            let (own, all) = (self.client.window().await?, self.client.windows().await?);
            self.client.switch_to_window(all.into_iter().find(|it| *it != own).unwrap()).await
        };
        self.runtime.block_on(switch).unwrap();
    }

    pub fn resize(&self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// What a button would copy, taken from the box that stands in for a missing clipboard.
    pub fn copied(&self, button: &str) -> String {
        self.value("Object.defineProperty(navigator, 'clipboard', {value: undefined, configurable: true}) && 0");
        self.click(button);
        self.wait("document.querySelector('textarea[readonly]')");
        self.value("document.querySelector('textarea[readonly]').value")
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Waits until the page has rendered, and its text does not contain `part`.
    #[track_caller]
    pub fn lacks(&self, part: &str) {
        wait_until(&format!("{part:?} to go"), || {
            Some(self.text()).filter(|text| !text.is_empty() && !text.contains(part))
        });
    }

    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn refresh(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Waits out the one reload that a static host costs.
    pub fn go_isolated(&self, address: &str) {
        self.go(address);
        self.wait("crossOriginIsolated && document.querySelector('.run')");
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.runtime
            .block_on(
                self.client.issue_cmd(Devtools(json!({"cmd": command, "params": parameters}))),
            )
            .unwrap();
    }

    fn try_value(&self, expression: &str) -> Result<Value, CmdError> {
        self.runtime.block_on(self.client.execute(&format!("return ({expression})"), Vec::new()))
    }

    pub fn value(&self, expression: &str) -> Value {
        self.try_value(expression).unwrap()
    }

    #[track_caller]
    pub fn wait(&self, condition: &str) {
        wait_until(condition, || {
            self.try_value(&format!("!!({condition})")).ok().filter(|holds| holds == true)
        });
    }

    /// Empty until the page's binary has replaced the placeholder HTML.
    pub fn text(&self) -> String {
        self.try_value(
            "document.querySelector('#main') && document.querySelector('#app').textContent",
        )
        .ok()
        .and_then(|text| text.as_str().map(String::from))
        .unwrap_or_default()
    }

    #[track_caller]
    pub fn shows(&self, parts: &[&str]) {
        wait_until(&format!("{parts:?}"), || {
            Some(self.text()).filter(|text| parts.iter().all(|part| text.contains(part)))
        });
    }

    /// Acts on an element as soon as it is there, finding it again if it was drawn anew.
    fn act(&self, path: &str, action: impl AsyncFn(Element) -> Result<(), CmdError>) {
        let attempt = async || {
            let found = self.client.find(Locator::XPath(path)).await?;
            self.client
                .execute("arguments[0].scrollIntoView({block: 'center'})", vec![json!(found)])
                .await?;
            action(found).await
        };
        wait_until(path, || self.runtime.block_on(attempt()).ok());
    }

    pub fn click(&self, label: &str) {
        let path =
            format!("//*[self::button or self::a or self::option][contains(., \"{label}\")]");
        self.click_on(&path);
    }

    pub fn click_on(&self, path: &str) {
        self.act(path, async |found| found.click().await);
    }

    pub fn type_into(&self, path: &str, text: &str) {
        self.act(path, async |found| found.send_keys(text).await);
    }

    /// Replaces the editor's text.
    pub fn write(&self, text: &str) {
        self.wait("document.querySelector('.editor textarea')");
        self.value(&format!("(area => (area.value = {}, area.dispatchEvent(new Event('input', {{bubbles: true}}))))(document.querySelector('.editor textarea'))", json!(text)));
    }

    pub fn choose_files(&self, files: &[PathBuf]) {
        self.type_into(
            "//input[@type='file']",
            &files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join("\n"),
        );
    }

    /// As a drop or a paste arrives. `fill` is a method call on its `DataTransfer`.
    pub fn transfer(&self, event: &str, fill: &str) {
        self.wait("document.querySelector('#main')");
        let make = if event == "drop" {
            "DragEvent('drop', {dataTransfer"
        } else {
            "ClipboardEvent('paste', {clipboardData"
        };
        self.value(&format!("(data => (data.{fill}, document.body.dispatchEvent(new {make}: data, bubbles: true, cancelable: true}}))))(new DataTransfer())"));
    }

    /// Clicks the view's Run button, and waits for the run to end.
    pub fn run(&self) {
        self.wait("document.querySelector('.run')");
        self.value("(window.ran = false, new MutationObserver(() => window.ran = true).observe(document.body, {attributeFilter: ['data-measuring']}))");
        self.click_on("//button[contains(@class, 'run')]");
        self.wait("window.ran && !document.body.hasAttribute('data-measuring')");
    }
}

#[derive(Debug)]
struct Devtools(Value);

impl WebDriverCompatibleCommand for Devtools {
    fn endpoint(
        &self,
        base: &url::Url,
        session: Option<&str>,
    ) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/goog/cdp/execute", session.unwrap()))
    }

    fn method_and_body(&self, _: &url::Url) -> (axum::http::Method, Option<String>) {
        (axum::http::Method::POST, Some(self.0.to_string()))
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The page read: {}", self.text().chars().take(3000).collect::<String>());
        }
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}
