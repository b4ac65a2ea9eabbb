//! Runs requests in an installed browser, headless, through the same page and worker that a visitor
//! uses.

use super::{
    driver::Driver,
    supervision::{Listener, POLL_INTERVAL, supervise},
};
use crate::{
    args::RuntimeOptions,
    platform::{self, Browser, SupervisedProcess},
    server::{self, Server},
    site::Site,
};
use anyhow::{Context, Result, ensure};
use lanebench_measure::{Signal, Timeouts};
use lanebench_model::{Failure, FailureKind, Request};
use std::{
    fs::{self, File},
    net::Ipv4Addr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, mpsc},
    time::Duration,
};

const CHROMIUM_FLAGS: [&str; 12] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // On Windows it would otherwise start a copy of itself and exit, as it does for an Administrator.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // On macOS it would otherwise prompt for access to the keychain.
    "--use-mock-keychain",
    // Blocks background network traffic and DNS look-ups, which would disturb the timing.
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

const FIREFOX_PREFERENCES: &str = include_str!("firefox-preferences.txt");

pub struct InstalledBrowser {
    browser: Browser,
    program: PathBuf,
}

impl InstalledBrowser {
    pub fn find(browser: Browser) -> Result<Self> {
        browser.check_system(std::env::consts::OS)?;
        let variable = format!("LANEBENCH_{}", browser.name().to_uppercase());
        let program = match std::env::var_os(&variable) {
            Some(path) => which::which(&path)
                .ok()
                .with_context(|| format!("{variable} is {path:?}, which is not a program"))?,
            None => platform::find_browser(browser).with_context(|| {
                format!(
                    "{} was not found: install it, or set {variable} to its program",
                    browser.name()
                )
            })?,
        };
        let has_display =
            ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        let can_start =
            browser != Browser::Webkit || has_display || which::which("xvfb-run").is_ok();
        ensure!(can_start, "webkit has no headless mode and there is no display: install xvfb");
        Ok(Self { browser, program })
    }

    pub fn get_name(&self) -> &'static str {
        self.browser.name()
    }

    /// A temporary directory that the browser can read and write.
    pub fn create_directory(&self) -> Result<tempfile::TempDir> {
        let snap =
            platform::find_snap_directory(&self.program, Path::new("/snap/bin"), dirs::home_dir());
        let Some(parent) = snap else { return lanebench_build::create_temporary_directory() };
        let directory = fs::create_dir_all(&parent)
            .and_then(|()| tempfile::TempDir::with_prefix_in("lanebench-", &parent));
        directory.with_context(|| format!("cannot create a profile in {}", parent.display()))
    }

    pub fn measure(
        &self,
        requests: Vec<Request>,
        site: &Site,
        options: &RuntimeOptions,
        jitdump_directory: Option<&Path>,
        listener: Listener,
    ) -> Result<()> {
        let profile = self.create_directory()?;
        let log_path = &profile.path().join("log");
        let start_attempt = |requests: &[Request]| {
            let (signals, receiver) = mpsc::channel();
            let token = format!("{:016x}", getrandom::u64().map_err(anyhow::Error::msg)?);
            let driver = Driver {
                token: token.clone(),
                requests: requests.to_vec(),
                site: site.clone(),
                signals,
            };
            let router = server::create_router(Arc::new(driver), None, !options.no_isolation);
            let server = Server::start(server::listen(Ipv4Addr::LOCALHOST, 0)?, router)?;

            let mut command = self.create_command(profile.path())?;
            if let Some(directory) = jitdump_directory {
                self.enable_jitdump(&mut command, directory);
            }
            command
                .args(&options.browser_args)
                .arg(format!("http://127.0.0.1:{}/?drive={token}", server.port));
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(log_path)?);
            let process = SupervisedProcess::spawn(command);
            let mut running = (
                process.with_context(|| format!("cannot start {}", self.program.display()))?,
                server,
            );
            Ok(move || {
                let (process, _server) = &mut running;
                receiver.recv_timeout(POLL_INTERVAL).unwrap_or_else(|_| {
                    let Some(status) = process.wait_with_timeout(Duration::ZERO) else {
                        return Signal::Waited(POLL_INTERVAL);
                    };
                    let stderr = fs::read_to_string(log_path).unwrap_or_default();
                    let last_line = stderr
                        .lines()
                        .rfind(|line| !line.trim().is_empty())
                        .map(|line| format!(": {line}"));
                    let reason = format!(
                        "it ended before it was done ({status}){}",
                        last_line.unwrap_or_default()
                    );
                    Signal::Ended(Failure::new(FailureKind::Crash, reason))
                })
            })
        };
        supervise(self.get_name(), requests, Timeouts::RELAY, start_attempt, listener)
    }

    /// Firefox's releases write no jitdump, and only x64 on Linux is read.
    pub fn supports_jitdump(&self) -> bool {
        self.browser != Browser::Firefox && cfg!(all(target_os = "linux", target_arch = "x86_64"))
    }

    /// Enables jitdump files in `directory`. Chromium's sandbox would prevent writing them.
    fn enable_jitdump(&self, command: &mut Command, directory: &Path) {
        match self.browser {
            Browser::Chromium => command
                .arg("--no-sandbox")
                .arg(format!("--js-flags=--perf-prof --perf-prof-path={}", directory.display()))
                // V8 also writes logs to its working directory.
                .current_dir(directory),
            _ => command.env("JSC_useJITDump", "1").env("JSC_jitDumpDirectory", directory),
        };
    }

    fn create_command(&self, profile: &Path) -> Result<Command> {
        let mut command = Command::new(&self.program);
        match self.browser {
            Browser::Chromium => {
                command.args(CHROMIUM_FLAGS).arg(format!("--user-data-dir={}", profile.display()));
                // Chromium refuses to start its sandbox as root.
                if platform::is_root() {
                    command.arg("--no-sandbox");
                }
            }
            Browser::Firefox => {
                let preferences =
                    FIREFOX_PREFERENCES.lines().filter_map(|line| line.split_once(" = "));
                let script: String = preferences
                    .map(|(name, value)| format!("user_pref({name:?}, {value});\n"))
                    .collect();
                fs::write(profile.join("user.js"), script)?;
                command
                    .args(["--headless", "--no-remote", "--profile"])
                    .arg(profile)
                    .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
            }
            Browser::Webkit => {
                if let Ok(xvfb_run) = which::which("xvfb-run") {
                    command = Command::new(xvfb_run);
                    command.arg("--auto-servernum").arg(&self.program);
                }
                command
                    .env("XDG_DATA_HOME", profile)
                    .env("XDG_CACHE_HOME", profile)
                    .env("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
            }
        }
        // The browser's temporary files are then removed with the profile.
        command.env("TMPDIR", profile);
        Ok(command)
    }
}
