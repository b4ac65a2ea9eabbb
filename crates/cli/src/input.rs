//! Reads the RUN arguments.

use crate::output::terminal;
use anyhow::{Context, Result, ensure};
use lanebench_model::{MAX_BYTES, ReadError, Run};
use std::{fs::File, io::Read, path::Path};

/// `argument` is a file, a link, or `-`. Each may hold several runs.
pub fn read_runs(argument: &str) -> Result<Vec<Run>> {
    let runs = parse_argument(argument)?;
    if runs.iter().any(|run| run.partial) {
        let name = if is_link(argument) { "The link" } else { argument };
        terminal::print_note(&format!("{name} holds a run that was cut short."));
    }
    Ok(runs)
}

fn parse_argument(argument: &str) -> Result<Vec<Run>> {
    if is_link(argument) {
        return lanebench_report::read(argument).context("cannot read the link");
    }
    let name = if argument == "-" { "standard input" } else { argument };
    let read = || {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> = match argument {
            "-" => Box::new(std::io::stdin()),
            path => {
                let length = std::fs::metadata(path)?.len();
                ensure!(length <= MAX_BYTES as u64, ReadError::TooLarge);
                bytes.try_reserve(length as usize + 1)?;
                Box::new(File::open(path)?)
            }
        };
        source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_BYTES, ReadError::TooLarge);
        Ok(lanebench_report::read(&encoding_rs::UTF_8.decode(&bytes).0)?)
    };
    read().with_context(|| format!("cannot read {name}"))
}

fn is_link(argument: &str) -> bool {
    (argument.contains("://") || argument.contains("#/")) && !Path::new(argument).exists()
}

pub fn read_all_runs(arguments: &[String]) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    for argument in arguments {
        runs.extend(read_runs(argument)?);
    }
    Ok(runs)
}

/// The label for a run that has none: the stem of its file name.
pub fn get_default_label(argument: &str) -> String {
    let stem = Path::new(argument).file_stem().filter(|_| argument != "-" && !is_link(argument));
    stem.unwrap_or_default().to_string_lossy().into_owned()
}
