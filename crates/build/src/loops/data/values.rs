//! Detects the decimal mark of a table, and encodes its cells as numbers.

use super::{cells::quote_truncated, decimal::Decimal, table::Table};
use crate::loops::number::Number;
use anyhow::{Result, bail, ensure};

pub const MAX_ELEMENTS: u64 = 1 << 24;

pub fn encode_values(table: &Table, requested: Option<Decimal>, number: Number) -> Result<Vec<u8>> {
    let decimal = requested.map_or_else(|| detect_decimal_mark(table), Ok)?;
    let (mut bytes, mut count) = (Vec::new(), 0);
    table.for_each_cell(|line, cell| {
        count += 1;
        ensure!(count <= MAX_ELEMENTS, "it holds more than the limit of {MAX_ELEMENTS} values");
        ensure!(!cell.is_empty(), "line {line}: a cell of the data is empty");
        let Some(normalized) = decimal.normalize_number(cell) else {
            let (cell, mark) = (quote_truncated(cell), decimal.get_mark());
            match Decimal::ALL.iter().any(|other| other.normalize_number(cell.trim_matches('"')).is_some()) {
                true => bail!("line {line}: {cell} is not a number if the decimal mark is '{mark}', which --decimal sets"),
                false => bail!("line {line}: {cell} is not a plain, finite number. Remove any unit or currency sign, fill in a missing value, or start a comment with \"# \""),
            }
        };
        let fits = number.encode(&normalized, &mut bytes).is_some();
        ensure!(fits, "line {line}: {} is not a value that {number} can hold", quote_truncated(cell));
        Ok(())
    })?;
    Ok(bytes)
}

/// Returns the mark of the first unambiguous cell. Without one, it returns the separator's usual
/// mark if every cell contains that, as with a fixed number of decimals.
fn detect_decimal_mark(table: &Table) -> Result<Decimal> {
    let default_mark = if table.separator == Some(b';') { Decimal::Comma } else { Decimal::Point };
    let (mut detected, mut first_ambiguous, mut all_have_default_mark) = (None, None, true);
    table.for_each_cell(|line, cell| {
        all_have_default_mark &= cell.contains(default_mark.get_mark());
        if detected.is_none() && cell.contains(['.', ',']) {
            match Decimal::ALL.map(|decimal| decimal.normalize_number(cell).is_some()) {
                [true, true] => {
                    _ = first_ambiguous.get_or_insert_with(|| (line, quote_truncated(cell)));
                }
                [true, false] => detected = Some(Decimal::Point),
                [false, true] => detected = Some(Decimal::Comma),
                [false, false] => {}
            }
        }
        Ok(())
    })?;
    match (detected, first_ambiguous) {
        (Some(detected), _) => Ok(detected),
        (None, Some((line, cell))) if !all_have_default_mark => bail!(
            "line {line}: {cell} may have a decimal mark or a thousands separator: name the decimal mark with --decimal point or --decimal comma"
        ),
        (None, _) => Ok(default_mark),
    }
}
