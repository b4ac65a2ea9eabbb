use std::{borrow::Cow, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Debug, thiserror::Error)]
#[error("give point or comma")]
pub struct ParseDecimalError;

impl FromStr for Decimal {
    type Err = ParseDecimalError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "point" | "dot" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(ParseDecimalError),
        }
    }
}

impl Decimal {
    pub(super) const ALL: [Self; 2] = [Self::Point, Self::Comma];

    pub(super) fn get_mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// Converts `cell` to Rust's number syntax. Thousands may be separated by the other mark, a
    /// space or `'`.
    pub(super) fn normalize_number(self, cell: &str) -> Option<Cow<'_, str>> {
        let is_thousands_separator = |character: char| {
            character != self.get_mark()
                && (".,'’".contains(character) || character.is_whitespace())
        };
        let mut normalized = Cow::from(cell);
        if cell.contains(|character| {
            is_thousands_separator(character) || matches!(character, '−' | ',')
        }) {
            let unsigned = cell.trim_start_matches(['-', '−', '+']);
            let (integer_part, fraction) =
                unsigned.split_once(self.get_mark()).unwrap_or((unsigned, ""));
            let groups: Vec<_> = integer_part.split(is_thousands_separator).collect();
            let is_grouped = (1..=3).contains(&groups[0].len())
                && !integer_part.starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3);
            if fraction.contains(is_thousands_separator) || (groups.len() > 1 && !is_grouped) {
                return None;
            }
            normalized =
                cell.replace(is_thousands_separator, "").replace('−', "-").replace(',', ".").into();
        }
        let ends_with_digit =
            cell.trim_end_matches('.').ends_with(|character: char| character.is_ascii_digit());
        (ends_with_digit && normalized.parse::<f64>().is_ok()).then_some(normalized)
    }
}
