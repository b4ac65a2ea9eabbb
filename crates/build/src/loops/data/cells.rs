//! Splits text into rows of cells.

use anyhow::Result;
use std::fmt;

/// A line of the text, numbered from 1.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

pub struct Row<'a, 'b> {
    pub line: Line<'a>,
    /// Trimmed, and without trailing empty cells.
    pub cells: &'b [&'b str],
}

/// Calls `visit` with every non-empty row. With no `separator`, a line is one cell.
pub fn for_each_row<'a>(
    text: &'a str,
    separator: Option<u8>,
    mut visit: impl FnMut(Row<'a, '_>) -> Result<()>,
) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator.unwrap_or(0))
        .from_reader(text.as_bytes());
    let (mut record, mut start, mut lines_before) = (csv::StringRecord::new(), 0, 0);
    while reader.read_record(&mut record)? {
        let end = reader.position().byte() as usize;
        // The reader skips empty lines, and counts them towards the next record.
        let consumed = &text[std::mem::replace(&mut start, end)..end];
        let record_text = consumed.trim_start_matches('\n');
        let number = lines_before + consumed.len() - record_text.len() + 1;
        lines_before += consumed.matches('\n').count();

        let mut cells: Vec<_> = record.iter().map(|cell| cell.trim().trim_matches('"')).collect();
        cells.retain(|cell| separator != Some(b' ') || !cell.is_empty());
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !cells.is_empty() {
            visit(Row { line: Line { number, text: record_text.trim() }, cells: &cells })?;
        }
    }
    Ok(())
}

/// Whether a cell is intended as a value, even if malformed: `$12`, `−3` and `n/a`, but not `x1`.
pub fn is_value(cell: &str) -> bool {
    const MISSING_VALUE_MARKERS: [&str; 9] =
        ["n/a", "na", "nan", "null", "none", "inf", "-inf", "-", "?"];
    let is_spreadsheet_error =
        cell.len() > 1 && cell.starts_with('#') && !cell.contains(char::is_lowercase);
    cell.chars().find(|character| character.is_alphanumeric()).is_some_and(char::is_numeric)
        || is_spreadsheet_error
        || MISSING_VALUE_MARKERS.iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}

/// Joins the first items, and counts the rest.
pub fn format_truncated_list(items: impl ExactSizeIterator<Item = String>) -> String {
    const MAX_LISTED: usize = 5;
    let omitted_count = items.len().saturating_sub(MAX_LISTED);
    let first = items.take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    if omitted_count > 0 { format!("{first} and {omitted_count} more") } else { first }
}

/// Quotes `text`, truncated to 40 characters.
pub fn quote_truncated(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl Line<'_> {
    pub fn is_comment(self) -> bool {
        self.text == "#" || self.text.starts_with("# ")
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} ({})", self.number, quote_truncated(self.text))
    }
}
