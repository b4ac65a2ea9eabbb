//! Saves results atomically, without overwriting an input file or a complete run.

use super::terminal;
use crate::{args::Format, platform};
use anyhow::{Result, bail, ensure};
use lanebench_model::{MAX_BYTES, ReadError, Run};
use same_file::Handle;
use std::{
    ffi::OsStr,
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// Compares files by identity, which also detects links and alternative paths.
fn find_same_file(output: io::Result<Handle>, inputs: &[PathBuf]) -> Option<&PathBuf> {
    let output = output.ok()?;
    let is_same = |input: &&PathBuf| Handle::from_path(input).is_ok_and(|input| input == output);
    inputs.iter().filter(|input| input.is_file()).find(is_same)
}

pub fn reject_input_path(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    // An optional input, such as a lock file, reserves its path even if it does not exist.
    let resolve_path = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?))
    };
    let is_reserved = !output.exists()
        && inputs.iter().any(|input| {
            resolve_path(input).is_some_and(|path| Some(path) == resolve_path(output))
        });
    // `is_file` comes first, because opening a pipe would block.
    if is_reserved
        || output.is_file() && find_same_file(Handle::from_path(output), inputs).is_some()
    {
        bail!("cannot write {}: it is one of this command's own files", output.display());
    }
    Ok(())
}

/// Fails if `output` or standard output is one of `inputs`.
pub fn protect_inputs(output: Option<&Path>, inputs: &[PathBuf]) -> Result<()> {
    output.map_or(Ok(()), |output| reject_input_path(output, inputs))?;
    match find_same_file(Handle::stdout(), inputs) {
        Some(input) => bail!("standard output goes to {}, which is an input", input.display()),
        None => Ok(()),
    }
}

/// An output file that was checked to be writable.
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    pub fn new(path: &Path) -> Result<Self> {
        let destination = Self { path: fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()) };
        let is_directory =
            path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!is_directory, "cannot write {}: it is a directory", path.display());
        ensure!(
            destination.may_overwrite(),
            "cannot write {}: it is not a report or a run of lanebench. Use a new name, or one that ends in .json, .csv, .md, .html or .link",
            path.display()
        );
        if destination.is_replaceable() {
            if path.exists() {
                fs::OpenOptions::new()
                    .append(true)
                    .open(path)
                    .map_err(|error| destination.describe_error(&error))?;
            }
            platform::create_temporary_file(destination.get_directory())
                .map_err(|error| destination.describe_error(&error))?;
        }
        Ok(destination)
    }

    /// A device or a pipe is written to, and never replaced.
    fn is_replaceable(&self) -> bool {
        self.path.is_file() || !self.path.exists()
    }

    fn get_directory(&self) -> &Path {
        self.path
            .parent()
            .filter(|directory| !directory.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
    }

    fn describe_error(&self, error: &io::Error) -> anyhow::Error {
        let cause = match error.kind() {
            ErrorKind::NotFound => "its directory does not exist".to_owned(),
            kind => kind.to_string(),
        };
        anyhow::anyhow!("cannot write {}: {cause}", self.path.display())
    }

    /// A mistyped `-o` must not destroy a source or data file.
    fn may_overwrite(&self) -> bool {
        let length =
            self.path.metadata().ok().filter(fs::Metadata::is_file).map_or(0, |file| file.len());
        let is_run =
            |text: String| matches!(Run::from_json(&text), Ok(_) | Err(ReadError::Newer(_)));
        length == 0
            || self.get_extension_format().is_some()
            || (length <= MAX_BYTES as u64 && fs::read_to_string(&self.path).is_ok_and(is_run))
    }

    fn get_extension_format(&self) -> Option<Format> {
        Some(match &*self.path.extension()?.to_string_lossy().to_lowercase() {
            "json" => Format::Json,
            "csv" => Format::Csv,
            "html" => Format::Html,
            "link" => Format::Link,
            "md" => Format::Markdown,
            _ => return None,
        })
    }

    pub fn get_format(&self) -> Format {
        self.get_extension_format().unwrap_or(Format::Json)
    }

    /// Writes a partial run. If the file already has content, a sibling file is used instead.
    pub fn write_partial(&self, text: &str) -> Result<()> {
        if !self.path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
            return self.write(text);
        }
        let extension = self.path.extension().map_or("json".into(), OsStr::to_string_lossy);
        let get_numbered_path = |number| match number {
            1 => self.path.with_extension(format!("partial.{extension}")),
            _ => self.path.with_extension(format!("partial-{number}.{extension}")),
        };
        let path = (1..)
            .map(get_numbered_path)
            .find(|path| !path.exists())
            .expect("the range of numbers is unbounded");
        Self { path: path.clone() }.write(text)?;
        let [old, new] =
            [&self.path, &path].map(|path| path.file_name().unwrap_or_default().display());
        terminal::print_note(&format!(
            "The run is not complete, so {old} is kept and it is in {new}."
        ));
        Ok(())
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let replace = || {
            let mut file = platform::create_temporary_file(self.get_directory())?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            if let Ok(old) = self.path.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.persist(&self.path).map(drop).map_err(|error| error.error)
        };
        if self.is_replaceable() { replace() } else { fs::write(&self.path, text) }
            .map_err(|error| self.describe_error(&error))
    }
}
