//! The page, as it was in `dist` when this binary was built.

use super::crate_files::CrateFiles;
use anyhow::{Result, ensure};
use lanebench_site::catalogue::Catalogue;
use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

#[derive(rust_embed::Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
struct Embedded;

/// The built page, with some files added or replaced.
#[derive(Clone, Default)]
pub struct Site {
    pub extra_files: Arc<BTreeMap<String, Vec<u8>>>,
    /// By artifact index, for user code.
    pub module_paths: BTreeMap<usize, String>,
    pub crates: Vec<CrateFiles>,
}

impl Site {
    pub fn require_page() -> Result<()> {
        ensure!(
            Embedded::get("index.html").is_some(),
            "this build has no page or wasm inside; to install one that has: git clone REPOSITORY lanebench && cd lanebench && cargo xtask install"
        );
        Ok(())
    }

    pub fn list_embedded() -> impl Iterator<Item = String> {
        Embedded::iter().map(String::from)
    }

    /// The catalogue is empty in a build without the page.
    pub fn read_catalogue(&self) -> Result<Catalogue> {
        let json = self.read_file(lanebench_site::catalogue::PATH);
        Ok(json.map(|json| serde_json::from_slice(&json)).transpose()?.unwrap_or_default())
    }

    pub fn read_file(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        self.extra_files
            .get(path)
            .map(|bytes| bytes.clone().into())
            .or_else(|| self.crates.iter().find_map(|files| files.read(path)).map(Cow::from))
            .or_else(|| Some(Embedded::get(path)?.data))
    }
}

pub fn get_media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("wasm") => "application/wasm",
        Some("txt") => "text/plain",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
