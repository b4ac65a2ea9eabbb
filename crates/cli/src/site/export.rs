//! `try --export`: the site as files.

use super::files::Site;
use crate::output::destination;
use anyhow::{Context, Result, ensure};
use lanebench_site::service_worker;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

/// The directories of files that derive from user code, and those files' extensions.
const GENERATED: [(&str, &str); 3] =
    [("modules", "wasm"), ("assets/code", "txt"), ("assets/source", "json")];

/// Fails unless `directory` is empty or holds an earlier export.
pub fn check_directory(directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot write {}", directory.display()))?;
    let is_export = fs::read_to_string(directory.join("index.html"))
        .is_ok_and(|page| page.contains("<body data-exercise>"));
    let is_empty = fs::read_dir(directory)?
        .flatten()
        .all(|entry| entry.file_name().to_string_lossy().starts_with('.'));
    ensure!(
        is_export || is_empty,
        "{} already holds other files: export to a new or empty directory",
        directory.display()
    );
    Ok(())
}

pub fn write_site(site: &Site, directory: &Path, inputs: &[PathBuf]) -> Result<()> {
    let is_needed = |name: &String| {
        let shared = ["-probe.wasm", "glossary.json", "assets/wasm.wasm"];
        !name.starts_with("assets/") || shared.iter().any(|suffix| name.ends_with(suffix))
    };
    let names = Site::list_embedded().filter(is_needed).chain(site.extra_files.keys().cloned());
    let mut files: BTreeMap<_, _> =
        names.filter_map(|name| Some((name.clone(), site.read_file(&name)?))).collect();
    let script = String::from_utf8_lossy(&files[service_worker::PATH]);
    let script = service_worker::stamp_script(
        &script,
        files.iter().map(|(name, bytes)| (&**name, &**bytes)),
    );
    files.insert(service_worker::PATH.to_owned(), script.into_bytes().into());

    // An earlier export may hold other code, or data that is no longer shared.
    let mut stale = Vec::new();
    for (name, extension) in GENERATED {
        let paths = fs::read_dir(directory.join(name))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        stale.extend(
            paths.filter(|path| path.extension().is_some_and(|actual| actual == extension)),
        );
    }
    for path in files.keys().map(|name| directory.join(name)).chain(stale.clone()) {
        destination::reject_input_path(&path, inputs)?;
    }
    for path in stale {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    files.iter().try_for_each(|(name, bytes)| {
        let path = directory.join(name);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}
