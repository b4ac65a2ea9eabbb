//! Reads a file of `--input` as text, raw bytes or a table of numbers.

use super::{
    cells::format_truncated_list,
    decimal::Decimal,
    table::{Column, Table},
    values::{self, MAX_ELEMENTS},
};
use crate::loops::{number::Number, signature::Sequence};
use anyhow::{Context, Result, ensure};
use std::{fs, io::Read, path::PathBuf};

const MAX_BYTES: u64 = 256 << 20;

/// A file, with its `--column` and `--decimal` options.
#[derive(Default, Clone)]
pub struct InputFile {
    pub path: PathBuf,
    pub column: Option<Column>,
    pub decimal: Option<Decimal>,
}

pub(crate) struct Values {
    pub bytes: Vec<u8>,
    pub count: u64,
    /// Tells the user what was read and what was skipped.
    pub summary: String,
}

impl InputFile {
    pub(crate) fn read(&self, sequence: Sequence) -> Result<Values> {
        let values = match sequence {
            Sequence::Numbers(number) => self.read_numbers(number),
            Sequence::Text => self.read_text(),
        };
        values.with_context(|| format!("cannot use {} as input", self.path.display()))
    }

    fn read_text(&self) -> Result<Values> {
        let bytes = self.read_bytes()?;
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!has_errors, "it is not UTF-8 text");
        let count = text.len() as u64;
        ensure!(
            (1..=MAX_ELEMENTS).contains(&count),
            "it must hold from 1 to {MAX_ELEMENTS} bytes, and holds {count}"
        );
        let summary = format!("Read {count} bytes of text from {}.", self.path.display());
        Ok(Values { count, bytes: text.as_bytes().to_vec(), summary })
    }

    fn read_bytes(&self) -> Result<Vec<u8>> {
        let (file, mut bytes) = (fs::File::open(&self.path)?, Vec::new());
        let too_large = format!("it is larger than the limit of {} MB", MAX_BYTES >> 20);
        ensure!(file.metadata()?.len() <= MAX_BYTES, too_large);
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, too_large);
        Ok(bytes)
    }

    fn read_numbers(&self, number: Number) -> Result<Values> {
        let width = number.bytes.with_context(|| {
            format!("{number} differs in width between wasm and native code: use u32 or u64")
        })?;
        let bytes = self.read_bytes()?;
        let (bytes, note) = match self.is_raw(width) {
            true if width == 1 => (bytes, " It was taken as raw bytes.".to_owned()),
            true => (bytes, " It was taken as raw little-endian bytes.".to_owned()),
            false => self.parse_numbers(&encoding_rs::UTF_8.decode(&bytes).0, number)?,
        };
        let (length, count) = (bytes.len(), (bytes.len() / width) as u64);
        ensure!(length % width == 0, "its {length} bytes are not a whole number of {number}");
        ensure!(
            (1..=MAX_ELEMENTS).contains(&count),
            "it must hold from 1 to {MAX_ELEMENTS} values, and holds {count}"
        );
        let formatted_values = bytes.chunks(width).map(|value| number.format_value(value));
        let summary = format!(
            "Read {count} {number} from {}: {}.{note}",
            self.path.display(),
            format_truncated_list(formatted_values)
        );
        Ok(Values { bytes, count, summary })
    }

    fn is_raw(&self, width: usize) -> bool {
        let extension = self.path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_table = self.column.is_some() || self.decimal.is_some();
        match extension.to_str() {
            Some("bin" | "raw") => !is_table,
            Some("csv" | "tsv") => false,
            _ => width == 1 && !is_table,
        }
    }

    /// Also returns a sentence that lists the skipped lines.
    pub(super) fn parse_numbers(&self, text: &str, number: Number) -> Result<(Vec<u8>, String)> {
        ensure!(
            !text.contains('\0'),
            "it is not text; name it .bin if it holds little-endian {number}"
        );
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // A list as a program prints it.
        let is_list = text.trim_start().starts_with('[') && text.trim_end().ends_with(']');
        let text = if is_list { text.replace(['[', ']'], " ") } else { text };

        let table = Table::parse(&text, self.column.as_ref(), self.decimal)?;
        let bytes = values::encode_values(&table, self.decimal, number)?;
        let lines = table.skipped_lines.iter().map(ToString::to_string);
        let note = match table.skipped_lines.len() {
            0 => String::new(),
            _ => format!(" Skipped {}.", format_truncated_list(lines)),
        };
        Ok((bytes, note))
    }
}
