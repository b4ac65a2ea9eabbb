//! `lanebench try`: times the functions of a file.

mod annotations;
mod attempt;
mod link;
mod project;
mod watch;

use crate::{
    args, interrupt,
    output::terminal,
    server::hosting,
    site::{Site, export},
    status::Status,
};
use anyhow::{Context, Result, bail, ensure};
use lanebench_build::{create_temporary_directory, loops::WASM};
use std::{fs, io::Write, path::Path};

pub fn run(args: &args::Try) -> Result<Status> {
    if args.new {
        args.files.iter().try_for_each(|path| write_example(path))?;
        return Ok(Status::Success);
    }
    ensure!(
        !args.has_private_input() || (args.export.is_none() && !args.server.lan),
        "the modules hold the data of --input, and {} publishes them: give --share-input to allow that",
        if args.server.lan { "--lan" } else { "--export" }
    );
    let temporary_directory = create_temporary_directory()?;
    let project = project::create_project(args, temporary_directory.path())?;
    // The check spawns a process, so it runs only if wasm may be built.
    let needs_wasm =
        args.needs_site() || args.asm || !args.measurement.runtimes.browsers.is_empty();
    let mut install_command = None;
    if needs_wasm {
        for build in &project.builds {
            install_command = install_command.or(build.toolchain.check_target(WASM)?);
        }
    }
    if let Some(command) = &install_command {
        terminal::print_note(&format!(
            "This rustc has no wasm target, so the file runs only natively. To add it: {command}"
        ));
    }
    if args.needs_site() {
        Site::require_page()?;
    }
    if let Some(directory) = &args.export {
        export::check_directory(directory)?;
    }
    let listener = args.needs_server().then(|| hosting::listen(&args.server)).transpose()?;

    let modified_times = watch::read_modified_times(&project);
    let first_attempt = attempt::run(args, &project, install_command.is_none())?;
    match (install_command, listener) {
        (Some(command), _) if args.needs_site() => {
            bail!("the page needs the wasm target: {command}")
        }
        (_, Some(listener)) if !interrupt::is_requested() => {
            watch::serve(args, &project, listener, first_attempt, modified_times)
        }
        _ => Ok(first_attempt.status),
    }
}

fn write_example(path: &Path) -> Result<()> {
    let written = fs::File::create_new(path)
        .and_then(|mut file| file.write_all(include_bytes!("example.txt")));
    written.with_context(|| format!("cannot create {}", path.display()))?;
    terminal::print_note(&format!("Wrote {0}. Time it with: lanebench try {0}", path.display()));
    Ok(())
}
