//! Installs what the tests and the performance table need.

use crate::{
    shell::{ARM64, CAN_EMULATE, get_cache_directory, log_step},
    tools::{GECKODRIVER, NODE, require_target},
};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

/// The browsers' drivers are installed, and the page is tested, only on Linux.
pub const TESTS_THE_PAGE: bool = cfg!(target_os = "linux");

const AXE: &str = "axe-core@4.14.1";

/// Debian's packages, each with a program or file that shows it to be there.
const FOR_ARM64: [(&str, &str); 3] = [
    ("qemu-user", "qemu-aarch64"),
    ("gcc-aarch64-linux-gnu", "aarch64-linux-gnu-gcc"),
    ("libc6-dev-arm64-cross", "/usr/aarch64-linux-gnu/lib/libc.so"),
];
const FOR_BROWSER_TESTS: [(&str, &str); 6] = [
    ("chromium", "chromium"),
    ("chromium-driver", "chromedriver"),
    ("firefox-esr", "firefox"),
    ("webkit2gtk-driver", "WebKitWebDriver"),
    ("xvfb", "xvfb-run"),
    ("xauth", "xauth"),
];

pub fn install_test_tools(shell: &Shell) -> Result<()> {
    let browsers = FOR_BROWSER_TESTS.into_iter().filter(|_| TESTS_THE_PAGE);
    install_system_packages(shell, FOR_ARM64.into_iter().filter(|_| CAN_EMULATE).chain(browsers))?;
    if CAN_EMULATE {
        require_target(shell, ARM64)?;
    }
    let has_component = |name| cmd!(shell, "cargo {name} --version").output().is_ok();
    if !(has_component("clippy") && has_component("fmt")) {
        cmd!(shell, "rustup component add clippy rustfmt").run()?;
    }
    if TESTS_THE_PAGE {
        GECKODRIVER.find_or_install(shell)?;
        // The accessibility checker that the browser tests inject into the page.
        let prefix = get_cache_directory()?.join("tools");
        let axe = prefix.join("node_modules/axe-core/axe.min.js");
        if !axe.exists() {
            NODE.find_or_install(shell)?;
            cmd!(shell, "npm install --silent --no-audit --no-fund {AXE} --prefix {prefix}")
                .run()?;
        }
        shell.set_var("LANEBENCH_AXE", axe);
    }
    Ok(())
}

/// Returns a Python that has NumPy and PyWavelets.
pub fn install_python_peers(shell: &Shell) -> Result<PathBuf> {
    let environment = get_cache_directory()?.join("peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if cmd!(shell, "{python} -c 'import pywt'").output().is_err() {
        log_step(&format!("Installing NumPy and PyWavelets in {}", environment.display()));
        cmd!(shell, "python3 -m venv {environment}").run()?;
        cmd!(shell, "{python} -m pip install -q numpy>=2 PyWavelets").ignore_stdout().run()?;
    }
    Ok(python)
}

fn install_system_packages<'a>(
    shell: &Shell,
    required: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<()> {
    let is_present = |file: &str| {
        Path::new(file).is_absolute() && Path::new(file).exists() || which::which(file).is_ok()
    };
    let missing: Vec<&str> =
        required.filter(|(_, file)| !is_present(file)).map(|(package, _)| package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    ensure!(
        which::which("apt-get").is_ok() && cmd!(shell, "id -u").read()? == "0",
        "the tests need system packages. On Debian:\n\n    sudo apt-get install {}",
        missing.join(" ")
    );
    cmd!(shell, "apt-get update -qq").run()?;
    let install = cmd!(shell, "apt-get install -y -qq {missing...}");
    Ok(install.env("DEBIAN_FRONTEND", "noninteractive").ignore_stdout().run()?)
}
