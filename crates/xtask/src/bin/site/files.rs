use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this is crates/xtask")
}

/// Reads a directory from the environment that trunk gives its hooks.
pub fn get_trunk_directory(variable: &str) -> Result<PathBuf> {
    Ok(std::env::var_os(variable).with_context(|| format!("{variable} is not set"))?.into())
}

pub fn write_json(path_in_site: &str, value: &impl serde::Serialize) -> Result<()> {
    write(path_in_site, serde_json::to_string(value)?)
}

pub fn write(path_in_site: &str, content: impl AsRef<[u8]>) -> Result<()> {
    let path = get_trunk_directory("TRUNK_STAGING_DIR")?.join(path_in_site);
    fs::create_dir_all(path.with_file_name(""))?;
    Ok(fs::write(path, content)?)
}

/// In the order of their names.
pub fn files_in(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(workspace().join(folder))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
