//! Gives a finished build its service worker, and copies it to `dist`.

use crate::files::{get_trunk_directory, workspace, write};
use anyhow::Result;
use lanebench_site::service_worker::{self, stamp_script};
use std::{collections::BTreeMap, fs, path::Path};
use walkdir::WalkDir;

/// Contents by path within the site.
type Files = BTreeMap<String, Vec<u8>>;

/// Part of the reload script that only `trunk serve` injects. Hooks get no other sign of it.
const RELOAD_ENDPOINT: &str = ".well-known/trunk/ws";
/// The output directories of `Trunk.toml` and of xtask. Any other is a user's `--dist`.
const INTERMEDIATE_DIRECTORIES: [&str; 2] = [".trunk", "target/trunk"];

pub fn publish_site() -> Result<()> {
    let staging = get_trunk_directory("TRUNK_STAGING_DIR")?;
    let html = fs::read_to_string(staging.join("index.html"))?;
    if html.contains(RELOAD_ENDPOINT) {
        // With this element, `www/offline.js` registers no service worker.
        let head = "<meta name=\"lanebench-server\"></head>";
        return write("index.html", html.replacen("</head>", head, 1));
    }
    let mut files = read_files(&staging)?;
    add_service_worker(&mut files)?;
    let output = get_trunk_directory("TRUNK_DIST_DIR")?.canonicalize().ok();
    let is_output = |name| workspace().join(name).canonicalize().ok() == output;
    if INTERMEDIATE_DIRECTORIES.into_iter().any(is_output) {
        replace_if_changed(&workspace().join("dist"), &files)
    } else {
        write(service_worker::PATH, &files[service_worker::PATH])
    }
}

fn read_files(directory: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in WalkDir::new(directory) {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(directory)?.to_string_lossy().replace('\\', "/");
            files.insert(name, fs::read(&path)?);
        }
    }
    Ok(files)
}

fn add_service_worker(files: &mut Files) -> Result<()> {
    let template = fs::read_to_string(workspace().join("www").join(service_worker::PATH))?;
    let script = stamp_script(&template, files.iter().map(|(name, bytes)| (&**name, &**bytes)));
    files.insert(service_worker::PATH.to_owned(), script.into_bytes());
    Ok(())
}

/// The CLI embeds `dist`, so any write to it causes a rebuild.
fn replace_if_changed(directory: &Path, files: &Files) -> Result<()> {
    if read_files(directory).ok().as_ref() != Some(files) {
        let shell = xshell::Shell::new()?;
        shell.remove_path(directory)?;
        files.iter().try_for_each(|(name, bytes)| shell.write_file(directory.join(name), bytes))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::SystemTime;

    fn create_site(module_name: &str, module: &str) -> Files {
        let mut files =
            Files::from([("index.html".into(), Vec::new()), (module_name.into(), module.into())]);
        add_service_worker(&mut files).unwrap();
        files
    }

    #[test]
    fn the_worker_lists_every_other_file_and_changes_with_them() {
        let get_script = |module| {
            String::from_utf8(create_site("assets/a.wasm", module)[service_worker::PATH].clone())
                .unwrap()
        };
        assert!(get_script("old").contains(r#"FILES = ["assets/a.wasm", "index.html"];"#));
        assert_eq!(get_script("old"), get_script("old"));
        assert_ne!(get_script("old"), get_script("new"));
    }

    #[test]
    fn an_unchanged_site_is_not_written_and_a_changed_one_leaves_no_stale_file() {
        let directory = tempfile::tempdir().unwrap();
        let (dist, page) = (directory.path(), directory.path().join("index.html"));
        let [old, new] = ["assets/old.wasm", "assets/new.wasm"].map(|name| create_site(name, ""));
        replace_if_changed(dist, &old).unwrap();
        let file = fs::File::options().write(true).open(&page).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        drop(file);
        replace_if_changed(dist, &old).unwrap();
        assert_eq!(page.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
        replace_if_changed(dist, &new).unwrap();
        assert_eq!(read_files(dist).unwrap(), new);
    }
}
