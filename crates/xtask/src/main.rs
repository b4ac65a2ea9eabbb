//! `cargo xtask`: sets up what is missing, and then builds, serves or tests.

mod build;
mod checks;
mod freshness;
mod home_paths;
mod hooks;
mod package;
mod setup;
mod shell;
mod tools;

use anyhow::{Result, bail};
use std::{env, process::ExitCode};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  serve [ARG...]  build, and run `lanebench serve` with these, such as --edit, --lan or --no-open
  test            run every check and test
  build           target/release/lanebench with the page inside, and the static site in dist/
  install [--root DIR]  copy that binary to cargo's bin folder, or to DIR/bin
  dist [TARGET]   archives of the binary and of the site, in target/archives/
  performance     measure the tuned kernels against their targets
  record          list the kernels' arm64 code and the engines' machine code, for the page";

fn main() -> ExitCode {
    // What cargo told this program about its package would make build scripts run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            // SAFETY: no other thread has started.
            unsafe { env::remove_var(&name) };
        }
    }
    let arguments: Vec<String> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    let shell = &shell::create_shell()?;
    match arguments {
        ["serve", options @ ..] => {
            Ok(shell.cmd(build::build_cli(shell)?).arg("serve").args(options).quiet().run()?)
        }
        ["test"] => checks::run_all(shell),
        ["build"] => build::build_cli(shell).map(drop),
        ["install"] => package::install_cli(shell, None),
        ["install", "--root", root] => package::install_cli(shell, Some(root)),
        ["dist"] => package::write_archives(shell, None),
        ["dist", target] => package::write_archives(shell, Some(target)),
        ["performance"] => checks::measure_performance(shell),
        ["record"] => setup::install_test_tools(shell).and_then(|()| build::record_listings(shell)),
        ["hook", "add-target"] => tools::require_target(shell, shell::WASM),
        ["hook", "build-kernels"] => hooks::build_kernels(shell),
        ["hook", "finish-site"] => hooks::finish_site(shell),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}
