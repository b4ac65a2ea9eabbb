//! Finds which cells of a text are the data: one column or one row, below any titles.

use super::{
    Decimal,
    cells::{Line, Row, for_each_row, format_truncated_list, is_value, quote_truncated},
};
use anyhow::{Context, Result, bail, ensure};
use std::{collections::BTreeSet, convert::Infallible, str::FromStr};

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Every cell, row by row.
    All,
    /// Numbered from 1.
    Number(usize),
    Name(String),
}

impl FromStr for Column {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text.parse() {
            Ok(number @ 1..) => Self::Number(number),
            _ if text == "all" => Self::All,
            _ => Self::Name(text.to_owned()),
        })
    }
}

pub struct Table<'a> {
    text: &'a str,
    pub separator: Option<u8>,
    /// The column's index, or `None` for every column.
    column: Option<usize>,
    /// Titles, the header, comments and a row of totals, in order.
    pub skipped_lines: Vec<Line<'a>>,
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str, column: Option<&Column>, decimal: Option<Decimal>) -> Result<Self> {
        let separator = detect_separator(text, column, decimal)?;
        let mut table = Self { text, separator, column: None, skipped_lines: Vec::new() };
        let header = table.skip_non_data_lines(column)?;

        let (mut used_columns, mut row_count, mut first_multi_column_line) =
            (BTreeSet::new(), 0, None);
        table.for_each_data_row(|row| {
            used_columns.extend((0..row.cells.len()).filter(|&index| !row.cells[index].is_empty()));
            if used_columns.len() > 1 {
                first_multi_column_line.get_or_insert(row.line);
            }
            row_count += 1;
            Ok(())
        })?;
        ensure!(row_count > 0, "it has no line that starts with a number");
        let format_header =
            || format_truncated_list(header.iter().map(|name| quote_truncated(name)));
        table.column = match (column, first_multi_column_line) {
            (Some(&Column::Number(number)), _) => {
                let column_count = used_columns.last().map_or(0, |last| last + 1);
                ensure!(
                    number <= column_count,
                    "it has no column {number}: the last is {column_count}"
                );
                Some(number - 1)
            }
            (Some(Column::Name(name)), _) => {
                let mut indices = (0..header.len()).filter(|&index| is_named(&header[index], name));
                let first = indices.next().with_context(|| match header.len() {
                    0 => format!("it has no header, so give the number of column {name:?}"),
                    _ => format!("no column is named {name:?}; there are {}", format_header()),
                })?;
                ensure!(
                    indices.next().is_none(),
                    "several columns are named {name:?}: give a number"
                );
                Some(first)
            }
            (None, Some(line)) if row_count > 1 => bail!(
                "{line} has several columns{}: pick one with --column NAME or NUMBER, or take them row by row with --column all",
                if header.len() > 1 { format!(", {}", format_header()) } else { String::new() }
            ),
            _ => None,
        };
        Ok(table)
    }

    /// Fills `skipped_lines` and returns the header's cells. Titles end at the last all-text line
    /// before any all-value line, or else at the line that contains the name of `column`.
    fn skip_non_data_lines(&mut self, column: Option<&Column>) -> Result<Vec<String>> {
        let (mut header, mut pending_lines, mut in_titles) = (Vec::new(), Vec::new(), true);
        let mut total_line = None;
        for_each_row(self.text, self.separator, |Row { line, cells }| {
            if line.is_comment()
                || line.text.chars().all(|character| "|-: ".contains(character)) && cells.len() > 1
            {
                self.skipped_lines.push(line);
                return Ok(());
            }
            let is_total = |cell: &&str| is_named(cell.trim_end_matches([':', 's']), "total");
            let follows_data = !in_titles || !pending_lines.is_empty();
            total_line = (follows_data && cells.iter().any(is_total)).then_some(line);
            if !in_titles {
                return Ok(());
            }
            let has_name = match column {
                Some(Column::Name(name)) => cells.iter().any(|cell| is_named(cell, name)),
                _ => false,
            };
            // pandas leaves the index's name empty, and numbers the other columns from 0.
            let is_numbered = self.separator == Some(b',')
                && cells.starts_with(&["", "0"])
                && self.text.lines().nth(line.number).is_some_and(|next| !next.starts_with(','));
            pending_lines.push(line);
            if has_name || is_numbered || !cells.iter().any(|cell| is_value(cell)) {
                self.skipped_lines.append(&mut pending_lines);
                header = cells.iter().map(|&cell| cell.to_owned()).collect();
                in_titles = !has_name;
            } else {
                in_titles = !cells.iter().all(|cell| cell.is_empty() || is_value(cell))
                    && pending_lines.len() <= MAX_TITLE_LINES;
            }
            Ok(())
        })?;
        self.skipped_lines.extend(total_line);
        self.skipped_lines.sort_by_key(|line| line.number);
        Ok(header)
    }

    fn for_each_data_row(&self, mut visit: impl FnMut(Row<'a, '_>) -> Result<()>) -> Result<()> {
        for_each_row(self.text, self.separator, |row| {
            match self.skipped_lines.binary_search_by_key(&row.line.number, |line| line.number) {
                Ok(_) => Ok(()),
                Err(_) => visit(row),
            }
        })
    }

    /// Calls `visit` with the line number and text of every data cell.
    pub fn for_each_cell(&self, mut visit: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
        self.for_each_data_row(|Row { line, cells }| match self.column {
            Some(column) => visit(line.number, cells.get(column).unwrap_or(&"")),
            None => (cells.iter().skip_while(|cell| cell.is_empty()))
                .try_for_each(|cell| visit(line.number, cell)),
        })
    }
}

/// After this many lines that contain a value, the rest is data even if a header-like line follows.
const MAX_TITLE_LINES: usize = 3;

fn is_named(cell: &str, name: &str) -> bool {
    cell.to_lowercase() == name.trim().to_lowercase()
}

/// Returns the first known separator that occurs in the last line, or in any line that starts with
/// a value.
fn detect_separator(
    text: &str,
    column: Option<&Column>,
    decimal: Option<Decimal>,
) -> Result<Option<u8>> {
    let lines = || (1..).zip(text.lines()).map(|(number, text)| Line { number, text });
    let has_content = |line: &Line| line.text.contains(char::is_alphanumeric) && !line.is_comment();
    let last = lines().filter(has_content).last().map(|line| line.number);
    let data_lines = || {
        lines().filter(has_content).filter(|line| is_value(line.text) || Some(line.number) == last)
    };
    let contains_unquoted = |line: Line<'_>, separator: char| {
        let text = if separator == ' ' { line.text.trim() } else { line.text };
        text.split('"').step_by(2).any(|part| part.contains(separator))
    };
    for separator in ['\t', ';', '|', ',', ' '] {
        let Some(line) = data_lines().find(|&line| contains_unquoted(line, separator)) else {
            continue;
        };
        let is_number =
            |word| Decimal::ALL.iter().any(|mark| mark.normalize_number(word).is_some());
        let is_ambiguous = match separator {
            ',' => data_lines().flat_map(|line| line.text.split_whitespace()).all(is_number),
            ' ' => column.is_some() && data_lines().all(|line| is_number(line.text.trim())),
            _ => false,
        };
        let header = lines().filter(has_content).take_while(|line| !is_value(line.text)).last();
        let is_separator = match (decimal, column, header) {
            _ if !is_ambiguous => true,
            (Some(Decimal::Comma), ..) | (Some(Decimal::Point), None, _) if separator == ',' => {
                false
            }
            (_, Some(Column::Name(name)), _) => {
                !lines().any(|line| is_named(line.text.trim(), name))
            }
            (_, Some(Column::Number(2..)), _) => true,
            (_, Some(_), Some(header)) => contains_unquoted(header, separator),
            _ if decimal.is_some() || separator == ' ' => true,
            _ => bail!(
                "{line} has a comma that may be inside a number or between two: give --decimal comma for a decimal mark, --decimal point for a thousands separator, or --decimal point with --column for columns"
            ),
        };
        if is_separator {
            return Ok(Some(separator as u8));
        }
    }
    Ok(None)
}
