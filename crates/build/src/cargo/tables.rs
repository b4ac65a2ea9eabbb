//! Edits of a manifest.

use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

pub fn read_table(path: &Path) -> Result<Table> {
    Ok(fs::read_to_string(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .parse()?)
}

/// Adds the section if it is missing.
pub fn get_section<'a>(table: &'a mut Table, name: &str) -> &'a mut Table {
    let section = table.entry(name).or_insert_with(|| Table::new().into());
    section.as_table_mut().expect("cargo has read it as a table")
}

/// Calls `change` on each `path` of a manifest's dependencies and patches.
pub fn change_paths(table: &mut Table, change: &dyn Fn(&str) -> PathBuf) {
    for (key, value) in table {
        match value {
            Value::String(path) if key == "path" => {
                *path = change(path).to_string_lossy().into_owned();
            }
            Value::Table(inner) => change_paths(inner, change),
            _ => {}
        }
    }
}
