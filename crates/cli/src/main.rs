//! The `lanebench` command.

mod args;
mod commands;
mod input;
mod interrupt;
mod output;
mod pipeline;
mod platform;
mod runtimes;
mod selection;
mod server;
mod services;
mod site;
mod status;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use output::terminal;
use status::Status;
use std::process::ExitCode;

fn main() -> ExitCode {
    let result = run_command(Cli::parse().command);
    match result.inspect_err(|error| terminal::print_note(&format!("error: {error:#}"))) {
        _ if interrupt::is_requested() => ExitCode::from(130),
        Ok(Status::Success) => ExitCode::SUCCESS,
        Ok(Status::CheckFailed) => ExitCode::from(1),
        Ok(Status::Untestable) => ExitCode::from(125),
        Ok(Status::NotCompared) | Err(_) => ExitCode::from(2),
    }
}

fn run_command(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::List(args) => commands::list::run(&args),
        Command::Run(args) => commands::run::run(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Serve(args) => commands::serve::run(&args),
        Command::Asm(args) => commands::asm::run(&args),
        Command::Selftest(args) => commands::selftest::run(&args),
        Command::Show(args) => commands::show::run(&args),
        Command::Compare(args) => commands::compare::run(&args),
        Command::History(args) => commands::history::run(&args),
        Command::Bench(args) => commands::bench::run(&args),
        Command::Try(args) => commands::try_file::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lanebench", &mut script);
            output::write_stdout(&String::from_utf8_lossy(&script)).map(|()| Status::Success)
        }
        Command::Measure => runtimes::native::child::run().map(|()| Status::Success),
    }
}
