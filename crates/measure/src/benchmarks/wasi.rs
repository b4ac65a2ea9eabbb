//! WASI for a crate's benchmarks: a clock, chosen variables, and files that can only be read.

use crate::module::{Memory, Trap, wasi::IMPORTS};
use lanebench_model::Time;
use std::{collections::HashMap, rc::Rc};

const BAD_DESCRIPTOR: u32 = 8;
const NO_ENTRY: u32 = 44;
const UNSUPPORTED: u32 = 52;
const READ_ONLY: u32 = 69;
/// The crate's directory, which the module sees as `/`.
const ROOT: u32 = 3;
const DIRECTORY: u8 = 3;
const FILE: u8 = 4;
const CLOCK_EVENT: u8 = 0;

#[derive(Debug, PartialEq)]
pub enum FileEntry {
    File(Vec<u8>),
    /// Each name, and whether it is a directory.
    Directory(Vec<(String, bool)>),
}

/// The host's clock and files.
pub trait Outside {
    fn now(&self) -> Time;
    fn entry(&self, path: &str) -> Option<Rc<FileEntry>>;
}

struct OpenFile {
    path: String,
    entry: Rc<FileEntry>,
    position: usize,
}

pub struct Wasi {
    outside: Box<dyn Outside>,
    /// As `NAME=VALUE`.
    variables: Vec<String>,
    open: HashMap<u32, OpenFile>,
    last_descriptor: u32,
    random: fastrand::Rng,
}

impl FileEntry {
    /// The format in which the server sends it to the worker.
    pub fn encode(&self) -> Vec<u8> {
        let name =
            |(name, is_directory): &(String, bool)| format!("{}{name}\0", u8::from(*is_directory));
        match self {
            Self::File(bytes) => [bytes, &[FILE][..]].concat(),
            Self::Directory(names) => {
                names.iter().map(name).collect::<String>().bytes().chain([DIRECTORY]).collect()
            }
        }
    }

    pub fn decode(mut bytes: Vec<u8>) -> Option<Self> {
        let name = |entry: &str| Some((entry.get(1..)?.to_owned(), entry.starts_with('1')));
        Some(match bytes.pop()? {
            FILE => Self::File(bytes),
            _ => {
                Self::Directory(str::from_utf8(&bytes).ok()?.split('\0').filter_map(name).collect())
            }
        })
    }

    fn get_bytes(&self) -> &[u8] {
        if let Self::File(bytes) = self { bytes } else { &[] }
    }

    fn get_file_type(&self) -> u8 {
        if let Self::File(_) = self { FILE } else { DIRECTORY }
    }

    fn encode_filestat(&self) -> [u8; 64] {
        let mut status = [0; 64];
        status[16] = self.get_file_type();
        status[32..40].copy_from_slice(&(self.get_bytes().len() as u64).to_le_bytes());
        status
    }
}

impl Wasi {
    pub fn new(outside: Box<dyn Outside>, variables: Vec<String>) -> Self {
        let random = fastrand::Rng::with_seed(outside.now().as_nanos().to_bits());
        Self { outside, variables, open: HashMap::new(), last_descriptor: ROOT, random }
    }

    fn open_path(
        &self,
        memory: &dyn Memory,
        directory: u32,
        [start, length]: [usize; 2],
    ) -> Result<Option<OpenFile>, Trap> {
        let mut name = vec![0; length.min(4096)];
        memory.read(start, &mut name)?;
        let directory =
            self.open.get(&directory).map(|open| format!("{}/", open.path)).unwrap_or_default();
        let path = directory + &String::from_utf8_lossy(&name);
        Ok(self.outside.entry(&path).map(|entry| OpenFile { path, entry, position: 0 }))
    }

    /// Returns an error number.
    pub fn call(
        &mut self,
        name: &str,
        memory: &mut dyn Memory,
        arguments: &[i64],
    ) -> Result<u32, Trap> {
        let wide = |index: usize| arguments.get(index).copied().unwrap_or(0);
        let [a, b, c, d, e, _, _, _, last] =
            std::array::from_fn(|index| wide(index) as u32 as usize);
        let word = |number: usize| (number as u32).to_le_bytes();
        match (name, self.open.get_mut(&(a as u32))) {
            ("clock_time_get", _) => {
                memory.write(c, &(self.outside.now().as_nanos() as u64).to_le_bytes())?;
            }
            // `thread::sleep` subscribes to one relative timeout. A worker can only spin.
            ("poll_oneoff", _) if c == 1 => {
                let mut subscription = [[0; 8]; 4];
                memory.read(a, subscription.as_flattened_mut())?;
                let [user_data, [CLOCK_EVENT, ..], _, timeout] = subscription else {
                    return Ok(UNSUPPORTED);
                };
                let end = self.outside.now() + Time::nanos(u64::from_le_bytes(timeout) as f64);
                while self.outside.now() < end {}
                memory.write(b, [user_data, [0; 8], [0; 8], [0; 8]].as_flattened())?;
                memory.write(d, &word(1))?;
            }
            ("random_get", _) => {
                let mut bytes = vec![0; b];
                self.random.fill(&mut bytes);
                memory.write(a, &bytes)?;
            }
            ("environ_sizes_get", _) => {
                memory.write(a, &word(self.variables.len()))?;
                memory.write(
                    b,
                    &word(self.variables.iter().map(|variable| variable.len() + 1).sum()),
                )?;
            }
            ("environ_get", _) => {
                let mut address = b;
                for (index, variable) in self.variables.iter().enumerate() {
                    memory.write(a + 4 * index, &word(address))?;
                    memory.write(address, format!("{variable}\0").as_bytes())?;
                    address += variable.len() + 1;
                }
            }
            ("fd_prestat_get", _) if a as u32 == ROOT => {
                memory.write(b, &[0, 0, 0, 0, 1, 0, 0, 0])?;
            }
            ("fd_prestat_get", _) => return Ok(BAD_DESCRIPTOR),
            ("fd_prestat_dir_name", _) => memory.write(b, b"/")?,
            ("fd_fdstat_get", open) => {
                let kind = open.map_or(DIRECTORY, |open| open.entry.get_file_type());
                memory.write(b, &[[kind, 0, 0, 0, 0, 0, 0, 0], [0xff; 8], [0xff; 8]].concat())?;
            }
            // To create or to truncate, or with the right to write.
            ("path_open", _) if e & 0b1001 != 0 || wide(5) & 1 << 6 != 0 => return Ok(READ_ONLY),
            ("path_open", _) => {
                let Some(open) = self.open_path(memory, a as u32, [c, d])? else {
                    return Ok(NO_ENTRY);
                };
                self.last_descriptor += 1;
                self.open.insert(self.last_descriptor, open);
                memory.write(last, &self.last_descriptor.to_le_bytes())?;
            }
            ("path_filestat_get", _) => {
                let Some(open) = self.open_path(memory, a as u32, [c, d])? else {
                    return Ok(NO_ENTRY);
                };
                memory.write(e, &open.entry.encode_filestat())?;
            }
            ("fd_filestat_get", Some(open)) => memory.write(b, &open.entry.encode_filestat())?,
            ("fd_read", Some(open)) => {
                let before = open.position;
                for index in 0..c {
                    let [start, length] = memory.span(b + 8 * index)?;
                    let rest = open.entry.get_bytes().get(open.position..).unwrap_or_default();
                    memory.write(start, &rest[..length.min(rest.len())])?;
                    open.position += length.min(rest.len());
                }
                memory.write(d, &word(open.position - before))?;
            }
            ("fd_seek", Some(open)) => {
                let from = [0, open.position, open.entry.get_bytes().len()][c.min(2)];
                open.position = from.saturating_add_signed(wide(1) as isize);
                memory.write(d, &(open.position as u64).to_le_bytes())?;
            }
            ("fd_tell", Some(open)) => memory.write(b, &(open.position as u64).to_le_bytes())?,
            ("fd_readdir", Some(open)) => {
                let FileEntry::Directory(names) = &*open.entry else { return Ok(BAD_DESCRIPTOR) };
                let record = |(next, (name, is_directory)): (u64, &(String, bool))| {
                    let kind = word(if *is_directory { DIRECTORY } else { FILE }.into());
                    [
                        &next.to_le_bytes()[..],
                        &next.to_le_bytes(),
                        &word(name.len()),
                        &kind,
                        name.as_bytes(),
                    ]
                    .concat()
                };
                let bytes: Vec<_> = (1..).zip(names).skip(d).flat_map(record).take(c).collect();
                memory.write(b, &bytes)?;
                memory.write(e, &word(bytes.len()))?;
            }
            ("fd_close", _) => drop(self.open.remove(&(a as u32))),
            _ => {
                let fallback = IMPORTS.iter().find(|import| import.0 == name);
                return fallback.map_or(Ok(UNSUPPORTED), |import| import.1(memory, [a, b, c, d]));
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_entry_round_trips() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..50 {
            let file = FileEntry::File((0..count).map(|_| random.u8(..)).collect());
            let names = (0..count).map(|_| (random.char('\u{1}'..).to_string(), random.bool()));
            for entry in [file, FileEntry::Directory(names.collect())] {
                assert_eq!(FileEntry::decode(entry.encode()), Some(entry));
            }
        }
    }
}
