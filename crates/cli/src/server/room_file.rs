//! Persists a room across server restarts, so that a class can continue.

use anyhow::{Context, Result};
use lanebench_site::room::Topic;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, path::PathBuf, time::Duration};

/// Without the letters and digits that look alike.
const CODE_ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
/// An older file is assumed to belong to another class, and is ignored.
const MAX_AGE: Duration = Duration::from_secs(3 * 3600);

/// Excludes votes and results, because devices resend those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PersistedRoom {
    pub code: String,
    /// The leading tab's ID and its current topic.
    pub leader: Option<(String, Topic)>,
    pub rounds: BTreeMap<String, u32>,
}

impl PersistedRoom {
    pub fn new() -> Result<Self> {
        let mut random = [0; 8];
        getrandom::fill(&mut random).map_err(anyhow::Error::msg)?;
        let to_character =
            |byte: u8| char::from(CODE_ALPHABET[usize::from(byte) % CODE_ALPHABET.len()]);
        Ok(Self { code: String::from_iter(random.map(to_character)), ..Self::default() })
    }
}

pub struct RoomFile(PathBuf);

impl RoomFile {
    pub fn for_port(port: u16) -> Option<Self> {
        Some(Self(dirs::cache_dir()?.join(format!("lanebench/room-{port}.json"))))
    }

    pub fn read(&self) -> Option<PersistedRoom> {
        let age = self.0.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        serde_json::from_slice(&fs::read(&self.0).ok().filter(|_| age < MAX_AGE)?).ok()
    }

    pub fn write(&self, persisted: &PersistedRoom) -> Result<()> {
        let write = || {
            let directory = self.0.with_file_name("");
            fs::create_dir_all(&directory)?;
            let file = tempfile::NamedTempFile::new_in(directory)?;
            serde_json::to_writer(&file, persisted)?;
            anyhow::Ok(file.persist(&self.0).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", self.0.display()))
    }
}
