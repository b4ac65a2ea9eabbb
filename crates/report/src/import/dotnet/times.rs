//! Times as BenchmarkDotNet writes them, in any unit and any culture.

use super::error::RowError;

/// Nanoseconds in a unit.
pub fn unit(name: &str) -> Option<f64> {
    match name.to_ascii_lowercase().as_str() {
        "ps" => Some(1e-3),
        "ns" => Some(1.0),
        "us" => Some(1e3),
        "ms" => Some(1e6),
        "s" => Some(1e9),
        "m" | "min" => Some(60e9),
        "h" => Some(3600e9),
        "d" => Some(86_400e9),
        // Micro is the only prefix outside ASCII, so it is also whatever a console made of that.
        other => other
            .strip_suffix('s')
            .filter(|prefix| *prefix == "?" || !prefix.is_ascii())
            .map(|_| 1e3),
    }
}

pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "nan", "?", "-"].contains(&cell.to_ascii_lowercase().as_str())
}

/// A cell as its digits and separators, and what follows them.
pub fn split(cell: &str) -> (String, &str) {
    let end = cell.find(|letter: char| {
        !(letter.is_ascii_digit() || ".,'’".contains(letter) || letter.is_whitespace())
    });
    let (number, unit) = cell.split_at(end.unwrap_or(cell.len()));
    (
        number.chars().filter(|letter| letter.is_ascii_digit() || ".,".contains(*letter)).collect(),
        unit,
    )
}

/// The decimal mark that a number shows by itself. One mark before three digits shows nothing.
fn decimal_mark(number: &str) -> Option<char> {
    let (at, last) = number.char_indices().rfind(|(_, letter)| !letter.is_ascii_digit())?;
    let (before, other) = (&number[..at], if last == '.' { ',' } else { '.' });
    if before.contains(last) {
        return Some(other);
    }
    let could_group =
        number.len() - at == 4 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    (before.contains(other) || !could_group).then_some(last)
}

/// The decimal mark of a table, as far as its times tell.
pub fn culture(numbers: impl Iterator<Item = String>) -> Option<char> {
    let (mut dot, mut comma, mut any_dot) = (false, false, false);
    for number in numbers {
        any_dot |= number.contains('.');
        dot |= decimal_mark(&number) == Some('.');
        comma |= decimal_mark(&number) == Some(',');
    }
    match (dot, comma) {
        (false, true) => Some(','),
        (_, false) if dot || any_dot => Some('.'),
        _ => None,
    }
}

/// Nanoseconds, or `None` for a cell with no result. `column_unit` is one named in the header.
pub fn parse(
    cell: &str,
    column_unit: Option<f64>,
    culture: Option<char>,
) -> Result<Option<f64>, RowError> {
    if is_missing(cell) {
        return Ok(None);
    }
    let (number, name) = split(cell);
    let scale = match name {
        "" => column_unit.ok_or_else(|| RowError::MissingUnit(cell.to_owned()))?,
        name => unit(name).ok_or_else(|| RowError::InvalidTime(cell.to_owned()))?,
    };
    let mark = match decimal_mark(&number).or(culture) {
        Some(mark) => mark,
        None if !number.contains(['.', ',']) => '.',
        None => return Err(RowError::AmbiguousDecimalMark(cell.to_owned())),
    };
    let plain: String =
        number.chars().filter(|&letter| letter.is_ascii_digit() || letter == mark).collect();
    plain
        .replace(',', ".")
        .parse::<f64>()
        .map(|value| Some(value * scale))
        .map_err(|_| RowError::InvalidTime(cell.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(cells: &[&str]) -> Result<Vec<Option<f64>>, RowError> {
        let culture = culture(cells.iter().map(|cell| split(cell).0));
        cells.iter().map(|cell| parse(cell, None, culture)).collect()
    }

    #[test]
    fn one_clear_number_settles_the_others() {
        assert_eq!(
            table(&["1,250 ns", "0,5 us", "1.000,5 ns"]),
            Ok(vec![Some(1.25), Some(500.0), Some(1000.5)])
        );
        assert_eq!(
            table(&["1,250 ns", "2.500 μs", "NA"]),
            Ok(vec![Some(1250.0), Some(2500.0), None])
        );
        assert_eq!(
            table(&["1\u{a0}250,5 ns", "2 µs", "1.5 m"]).unwrap()[..2],
            [Some(1250.5), Some(2000.0)]
        );
    }

    #[test]
    fn a_comma_that_could_be_either_is_refused() {
        let expected = RowError::AmbiguousDecimalMark("1,250 ns".to_owned());
        assert_eq!(table(&["1,250 ns", "2,500 ns"]), Err(expected));
    }
}
