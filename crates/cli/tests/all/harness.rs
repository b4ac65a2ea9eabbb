#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "some tests run only on Linux"))]

use std::{
    collections::HashMap,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    time::{Duration, Instant},
};

pub type Row = HashMap<String, String>;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub fn fixture(name: &str) -> PathBuf {
    workspace().join("crates/report/tests/fixtures").join(name)
}

static MACHINE_LOCK: RwLock<()> = RwLock::new(());

/// Held by tests that rely on a verdict or start many compilers, so that nothing starves them.
pub fn lock_exclusive() -> RwLockWriteGuard<'static, ()> {
    MACHINE_LOCK.write().unwrap_or_else(PoisonError::into_inner)
}

/// Held by tests of the page. They spend much of their time waiting, so they may run together.
pub fn lock_shared() -> RwLockReadGuard<'static, ()> {
    MACHINE_LOCK.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn wait_until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A folder to work in.
pub struct TestDirectory(pub tempfile::TempDir);

#[derive(Debug)]
pub struct CommandOutput {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl TestDirectory {
    pub fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        // All tests share the compiled harness, and nothing else in the cache.
        #[cfg(unix)]
        {
            let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("harness");
            let link = directory.write("cache/.gitignore", "*").path("cache/lanebench/harness");
            std::fs::create_dir_all(&shared)
                .and(std::fs::create_dir(link.parent().unwrap()))
                .unwrap();
            std::os::unix::fs::symlink(shared, link).unwrap();
        }
        directory
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanebench"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env_remove("COLUMNS")
            .env_remove("CARGO_TARGET_DIR")
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> CommandOutput {
        CommandOutput::of(&mut self.command(arguments))
    }

    /// For code that hangs on purpose.
    pub fn run_with_short_timeout(&self, arguments: &str) -> CommandOutput {
        CommandOutput::of(self.command(arguments).env("LANEBENCH_TIMEOUT", "2s"))
    }

    pub fn serve(&self, arguments: &str) -> Served {
        Served::start(self.command(arguments))
    }
}

impl Served {
    pub fn start(mut command: Command) -> Self {
        if command.get_args().all(|argument| argument != "--port") {
            command.args(["--port", "0"]);
        }
        let mut child = command.arg("--no-open").stdout(Stdio::piped()).spawn().unwrap();
        let has_room = command.get_args().any(|argument| argument == "--lan");
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find(|line| line.starts_with("http://")).unwrap();
        let room = if has_room { lines.next().unwrap() } else { Default::default() };
        std::thread::spawn(move || lines.count());
        Self { child, address, room }
    }
}

impl CommandOutput {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn assert_status(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn assert_contains(self, parts: &[&str]) -> Self {
        assert!(
            parts.iter().all(|part| self.out.contains(part) || self.err.contains(part)),
            "{parts:?} in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    /// Lets `assert_contains` look in a file too, if it was written.
    pub fn and_file(mut self, directory: &TestDirectory, name: &str) -> Self {
        self.err += &std::fs::read_to_string(directory.path(name)).unwrap_or_default();
        self
    }

    pub fn rows(&self) -> Vec<Row> {
        csv::Reader::from_reader(self.out.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

/// The distinct values of a column, in order.
pub fn column<'a>(rows: impl IntoIterator<Item = &'a Row>, name: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    rows.into_iter()
        .for_each(|row| values.extend((!values.contains(&&*row[name])).then_some(&*row[name])));
    values
}

pub struct Served {
    pub child: Child,
    pub address: String,
    pub room: String,
}

impl Served {
    /// As the page itself would ask, but for `headers`.
    pub fn ask(
        &self,
        path: &str,
        body: Option<&str>,
        headers: &[(&str, &str)],
    ) -> (u16, ureq::http::HeaderMap, String) {
        let own = [("Origin", self.address.trim_end_matches('/'))];
        let kept = own
            .iter()
            .filter(|(name, _)| body.is_some() && headers.iter().all(|(other, _)| other != name));
        http(
            if body.is_some() { "POST" } else { "GET" },
            &format!("{}{path}", self.address),
            body.unwrap_or_default(),
            kept.chain(headers),
        )
    }
}

fn http<'a>(
    method: &str,
    address: &str,
    body: &str,
    headers: impl IntoIterator<Item = &'a (&'a str, &'a str)>,
) -> (u16, ureq::http::HeaderMap, String) {
    let agent = ureq::Agent::new_with_config(
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build(),
    );
    let request = headers.into_iter().fold(
        ureq::http::Request::builder().method(method).uri(address),
        |request, (name, value)| request.header(*name, *value),
    );
    let sent = if method == "POST" {
        agent.run(request.body(body).unwrap())
    } else {
        agent.run(request.body(()).unwrap())
    };
    let Ok(mut response) = sent else { return Default::default() };
    let text = String::from_utf8_lossy(&response.body_mut().with_config().read_to_vec().unwrap())
        .into_owned();
    (response.status().as_u16(), response.headers().clone(), text)
}

#[cfg(unix)]
pub fn send_signal(child: &Child, signal: &str) {
    assert!(
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success()
    );
}

impl Drop for Served {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            #[cfg(unix)]
            send_signal(&self.child, "-INT");
            #[cfg(windows)]
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}

/// The value of `r` in a link to a run.
pub fn linked(run: &lanebench_model::Run) -> String {
    lanebench_report::export::link(&lanebench_report::View::of(std::slice::from_ref(run), None))
}
