use anyhow::{Context, Result, ensure};
use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Exclusive use of a directory under a crate's `target`. It must outlive the artifacts that were
/// built there, as each relink reads their object files.
pub struct BuildLock {
    pub directory: PathBuf,
    _file: File,
}

impl BuildLock {
    /// Waits for any other holder, unless `is_interrupted`.
    pub fn acquire(
        target_directory: &Path,
        name: &str,
        is_interrupted: fn() -> bool,
    ) -> Result<Self> {
        let directory = target_directory.join("lanebench").join(name);
        let create_file = || {
            fs::create_dir_all(&directory)?;
            fs::write(directory.with_file_name(".gitignore"), "*\n")?;
            File::create(directory.join("lock"))
        };
        let file =
            create_file().with_context(|| format!("cannot write {}", directory.display()))?;
        for attempt in 0.. {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if attempt == 0 => {
                    eprintln!(
                        "Waiting for another lanebench that uses this crate's target directory."
                    );
                }
                Err(TryLockError::WouldBlock) => thread::sleep(POLL_INTERVAL),
                Err(TryLockError::Error(error)) => {
                    Err(error).context("cannot lock the target directory")?;
                }
                Ok(()) => break,
            }
            ensure!(!is_interrupted(), "interrupted while waiting for the target directory");
        }
        Ok(Self { directory, _file: file })
    }
}
