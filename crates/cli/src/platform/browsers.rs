//! Finds installed browsers on each operating system.

use anyhow::{Result, ensure};
use std::{
    env, fs,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Browser {
    Chromium,
    Firefox,
    Webkit,
}

impl Browser {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "chromium",
            Self::Firefox => "firefox",
            Self::Webkit => "webkit",
        }
    }

    /// Only WebKitGTK has a browser that another program can start and stop.
    pub fn check_system(self, os: &str) -> Result<()> {
        ensure!(
            self != Self::Webkit || os == "linux",
            "--browser webkit works only on Linux; to time Safari, open the page of `lanebench serve` in it"
        );
        Ok(())
    }
}

pub fn find_browser(browser: Browser) -> Option<PathBuf> {
    let commands: &[&str] = match browser {
        Browser::Chromium => &[
            "chromium",
            "chromium-browser",
            "google-chrome",
            "google-chrome-stable",
            "chrome",
            "microsoft-edge",
            "msedge",
        ],
        Browser::Firefox => &["firefox", "firefox-esr"],
        Browser::Webkit => &["MiniBrowser"],
    };
    let install_paths =
        list_install_paths(browser, env::consts::OS, |name| env::var_os(name).map(PathBuf::from));
    let on_path = commands.iter().find_map(|command| which::which(command).ok());
    on_path.or_else(|| install_paths.into_iter().find(|path| path.is_file()))
}

/// A snap has a private `/tmp`. If `program` is a snap in `snap_bin`, or a script that starts one, this
/// returns the directory that the snap shares with its user.
pub fn find_snap_directory(
    program: &Path,
    snap_bin: &Path,
    home: Option<PathBuf>,
) -> Option<PathBuf> {
    const MAX_SCRIPT_BYTES: u64 = 64 << 10;
    let is_small = program.metadata().is_ok_and(|file| file.len() <= MAX_SCRIPT_BYTES);
    let script = is_small.then(|| fs::read_to_string(program).ok()).flatten().unwrap_or_default();
    let name = ["firefox", "chromium"].into_iter().find(|name| {
        let launcher = snap_bin.join(name);
        let is_linked = fs::read_link(program).is_ok_and(|target| target == launcher);
        launcher.exists()
            && (program == launcher || is_linked || script.contains(&*launcher.to_string_lossy()))
    })?;
    Some(home?.join("snap").join(name).join("common"))
}

/// The system-wide and per-user install paths of `browser`. `get_variable` reads the environment.
fn list_install_paths(
    browser: Browser,
    os: &str,
    get_variable: impl Fn(&str) -> Option<PathBuf>,
) -> Vec<PathBuf> {
    let programs: &[&str] = match (os, browser) {
        ("macos", Browser::Chromium) => &[
            "Chromium.app/Contents/MacOS/Chromium",
            "Google Chrome.app/Contents/MacOS/Google Chrome",
            "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ],
        ("macos", Browser::Firefox) => &["Firefox.app/Contents/MacOS/firefox"],
        ("windows", Browser::Chromium) => &[
            "Chromium/Application/chrome.exe",
            "Google/Chrome/Application/chrome.exe",
            "Microsoft/Edge/Application/msedge.exe",
        ],
        ("windows", Browser::Firefox) => &["Mozilla Firefox/firefox.exe"],
        ("linux", Browser::Webkit) => {
            let patterns =
                ["/usr/lib/*/webkit*gtk-*/MiniBrowser", "/usr/lib*/webkit*gtk-*/MiniBrowser"];
            return patterns.into_iter().flat_map(glob::glob).flatten().flatten().collect();
        }
        _ => &[],
    };
    let directories = if os == "windows" {
        ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(get_variable).to_vec()
    } else {
        vec![
            Some("/Applications".into()),
            get_variable("HOME").map(|home| home.join("Applications")),
        ]
    };
    let join_to_each =
        |program| directories.iter().flatten().map(move |directory| directory.join(program));
    programs.iter().flat_map(join_to_each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Browser::{Chromium, Firefox};

    #[test]
    fn only_a_snap_and_its_wrapper_script_use_the_snap_directory() {
        let root = tempfile::tempdir().unwrap();
        let [launcher, wrapper, other] =
            ["firefox", "wrapper", "other"].map(|name| root.path().join(name));
        fs::write(&launcher, "").unwrap();
        fs::write(&wrapper, format!("#!/bin/sh\nexec {} \"$@\"", launcher.display())).unwrap();
        fs::write(&other, "#!/bin/sh\nexec /opt/firefox/firefox").unwrap();
        let actual = [launcher, wrapper, other]
            .map(|program| find_snap_directory(&program, root.path(), Some("home".into())));
        let expected = Some(PathBuf::from("home/snap/firefox/common"));
        assert_eq!(actual, [expected.clone(), expected, None]);
    }

    #[test]
    fn webkit_outside_linux_is_rejected_with_an_alternative() {
        for os in ["macos", "windows"] {
            let message = Browser::Webkit.check_system(os).unwrap_err().to_string();
            assert!(message.contains("lanebench serve") && !message.contains("install"));
            assert!(Firefox.check_system(os).is_ok());
        }
        assert!(Browser::Webkit.check_system("linux").is_ok());
    }

    #[test]
    fn install_paths_include_user_and_system_directories() {
        for (browser, os, path) in [
            (Chromium, "windows", "LOCALAPPDATA/Google/Chrome/Application/chrome.exe"),
            (Chromium, "windows", "ProgramFiles(x86)/Microsoft/Edge/Application/msedge.exe"),
            (Firefox, "windows", "ProgramFiles/Mozilla Firefox/firefox.exe"),
            (Chromium, "macos", "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
            (Chromium, "macos", "HOME/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
            (Firefox, "macos", "HOME/Applications/Firefox.app/Contents/MacOS/firefox"),
        ] {
            let install_paths = list_install_paths(browser, os, |name| Some(name.into()));
            assert!(install_paths.contains(&path.into()), "{path} in {install_paths:?}");
        }
    }
}
