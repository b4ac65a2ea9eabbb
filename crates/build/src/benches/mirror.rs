//! A directory of symbolic links to an original directory, in which a few files are replaced.

use anyhow::{Context, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

pub enum Replacement {
    Bytes(Vec<u8>),
    /// Cargo writes to this file, so it must not be a link. An existing file is kept.
    WrittenByCargo,
    LinkTo(PathBuf),
}

/// Keyed by path relative to the mirror.
pub type Replacements = BTreeMap<PathBuf, Replacement>;

/// Cargo rebuilds by modification time, so an unchanged file is not rewritten.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.is_symlink() || !fs::read(path).is_ok_and(|existing| existing == bytes) {
        let write = || {
            remove_path(path)?;
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, bytes)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Does not follow symbolic links.
fn remove_path(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

#[cfg(unix)]
fn create_link(original: &Path, path: &Path) -> Result<()> {
    if !fs::read_link(path).is_ok_and(|existing| existing == original) {
        remove_path(path)?;
        std::os::unix::fs::symlink(original, path)?;
    }
    Ok(())
}

/// Copies, because symbolic links need a privilege on Windows.
#[cfg(not(unix))]
fn create_link(original: &Path, path: &Path) -> Result<()> {
    match original.is_dir() {
        true => sync_directory(original, path, Path::new(""), &Replacements::new()),
        false => write_if_changed(path, &fs::read(original)?),
    }
}

/// Synchronises `subdirectory` of `mirror` with `original`.
pub fn sync_directory(
    original: &Path,
    mirror: &Path,
    subdirectory: &Path,
    replacements: &Replacements,
) -> Result<()> {
    let directory = mirror.join(subdirectory);
    if directory.is_symlink() || directory.is_file() {
        remove_path(&directory)?;
    }
    fs::create_dir_all(&directory)
        .with_context(|| format!("cannot write {}", directory.display()))?;
    let list_names = |directory: &Path| {
        fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.file_name())
    };
    let replaced_names = replacements
        .keys()
        .filter_map(|path| Some(path.strip_prefix(subdirectory).ok()?.iter().next()?.to_owned()));
    let names: BTreeSet<_> = list_names(&original.join(subdirectory))
        .chain(list_names(&directory))
        .chain(replaced_names)
        .collect();
    for path in names.into_iter().map(|name| subdirectory.join(name)) {
        let (source, destination) = (original.join(&path), mirror.join(&path));
        let is_excluded = !source.exists()
            || path.ends_with(".git")
            || mirror.starts_with(&source)
            || source.join("CACHEDIR.TAG").exists();
        match replacements.get(&path) {
            Some(Replacement::Bytes(bytes)) => write_if_changed(&destination, bytes)?,
            Some(Replacement::WrittenByCargo) if destination.is_symlink() => {
                remove_path(&destination)?;
            }
            Some(Replacement::WrittenByCargo) => {}
            Some(Replacement::LinkTo(target)) => create_link(target, &destination)?,
            None if replacements.keys().any(|replaced| replaced.starts_with(&path)) => {
                sync_directory(original, mirror, &path, replacements)?;
            }
            None if is_excluded => remove_path(&destination)?,
            None => create_link(&source, &destination)?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_a_linked_file_does_not_modify_the_original() {
        let directory = tempfile::tempdir().unwrap();
        let (original, mirror) = (directory.path(), directory.path().join("target/mirror"));
        for name in ["a/x", "a/y", "z"] {
            write_if_changed(&original.join(name), b"old").unwrap();
        }
        sync_directory(original, &mirror, Path::new(""), &Replacements::new()).unwrap();
        fs::remove_file(original.join("z")).unwrap();
        let replacements = Replacements::from([("a/x".into(), Replacement::Bytes(b"new".into()))]);
        sync_directory(original, &mirror, Path::new(""), &replacements).unwrap();
        let read =
            |directory: &Path, name| fs::read_to_string(directory.join(name)).unwrap_or_default();
        assert_eq!(["a/x", "a/y", "z"].map(|name| read(&mirror, name)), ["new", "old", ""]);
        assert_eq!(read(original, "a/x"), "old");
    }
}
