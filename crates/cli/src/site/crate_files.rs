//! Serves a crate's files to its benchmarks in a browser.

use lanebench_measure::benchmarks::wasi::FileEntry;
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(Clone)]
pub struct CrateFiles {
    /// An unguessable URL prefix under `api/`, which only a local same-origin page may read.
    pub address: String,
    pub directory: PathBuf,
}

impl CrateFiles {
    pub fn read(&self, address: &str) -> Option<Vec<u8>> {
        let path = percent_encoding::percent_decode_str(address.strip_prefix(&self.address)?);
        Some(self.read_entry(&path.decode_utf8().ok()?)?.encode())
    }

    /// Rejects paths outside `directory`, including through links, and hidden files such as `.env`
    /// or `.git`.
    fn read_entry(&self, path: &str) -> Option<FileEntry> {
        // WASI drops the first slash of an absolute path.
        let absolute =
            Some(Path::new("/").join(path)).filter(|path| path.starts_with(&self.directory));
        let canonical =
            fs::canonicalize(absolute.unwrap_or_else(|| self.directory.join(path))).ok()?;
        let is_visible = |name: &std::ffi::OsStr| !name.as_encoded_bytes().starts_with(b".");
        let relative = canonical.strip_prefix(fs::canonicalize(&self.directory).ok()?).ok()?;
        if !relative.iter().all(is_visible) {
            return None;
        }
        if canonical.is_file() {
            return fs::read(canonical).ok().map(FileEntry::File);
        }
        let entries =
            fs::read_dir(canonical).ok()?.flatten().filter(|entry| is_visible(&entry.file_name()));
        Some(FileEntry::Directory(
            entries
                .map(|entry| (entry.file_name().to_string_lossy().into(), entry.path().is_dir()))
                .collect(),
        ))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_visible_files_inside_the_crate_can_be_read() {
        let outside = tempfile::tempdir().unwrap();
        let directory = outside.path().join("crate");
        fs::create_dir(&directory).unwrap();
        for name in ["crate/a b", "crate/.env", "secret"] {
            fs::write(outside.path().join(name), "x").unwrap();
        }
        std::os::unix::fs::symlink("../secret", directory.join("link")).unwrap();
        let files = CrateFiles { address: "api/t=".into(), directory: directory.clone() };
        let absolute = |path: &Path| format!("api/t={}", &path.to_str().unwrap()[1..]);
        for address in ["api/t=a%20b".to_owned(), absolute(&directory.join("a b"))] {
            assert_eq!(
                files.read(&address).and_then(FileEntry::decode),
                Some(FileEntry::File(b"x".into()))
            );
        }
        let secret = outside.path().join("secret");
        for address in [
            "api/u=a%20b",
            "api/t=..%2Fsecret",
            "api/t=.env",
            "api/t=link",
            &absolute(&secret),
            &format!("api/t={}", secret.display()),
        ] {
            assert_eq!(files.read(address), None, "{address}");
        }
    }
}
