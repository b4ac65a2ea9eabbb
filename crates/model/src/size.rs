use serde::{Deserialize, Serialize};
use std::{fmt, ops::Deref, str::FromStr};

const PLANE_SEPARATORS: [char; 3] = ['x', 'X', '×'];

/// How much input an experiment gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Size {
    Count(u64),
    /// Width and height.
    Plane(u32, u32),
    /// For a benchmark with no number as its parameter.
    None,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error(
        "{0:?} is not a size: give a whole number such as 1000, 16K or 16_384, or WIDTHxHEIGHT such as 600x451"
    )]
    Invalid(String),
    #[error(
        "size {0:?} has a leading zero; commas and spaces separate sizes, so write each size without them"
    )]
    LeadingZero(String),
    #[error(
        "commas separate sizes, so {typed} has a size with a leading zero: write {joined} for one size"
    )]
    ThousandsSeparator { typed: String, joined: String },
    #[error(
        "commas separate sizes: write {first}{second} for one size, or \"{first}, {second}\" for two"
    )]
    AmbiguousComma { first: String, second: String },
}

impl Size {
    /// Parses sizes as a user types them, such as `64,128`, `16K 1M`, `16_384` or `600x451`, without
    /// duplicates. `FromStr` is for stored sizes, and takes only what `Display` prints.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, SizeError> {
        Self::parse_words(text, false)
    }

    /// As [`Self::parse_list`], but a word such as `10,000`, which cannot be a list, is one size.
    pub fn parse_list_with_thousands(text: &str) -> Result<Vec<Self>, SizeError> {
        Self::parse_words(text, true)
    }

    fn parse_words(text: &str, allows_thousands: bool) -> Result<Vec<Self>, SizeError> {
        let text = text.split(PLANE_SEPARATORS).map(str::trim).collect::<Vec<_>>().join("x");
        let mut sizes = Vec::new();
        for word in text.split(|character: char| character == ';' || character.is_whitespace()) {
            let mut parts: Vec<_> = word.split(',').filter(|part| !part.is_empty()).collect();
            let joined = parts.concat();
            if has_thousands_separator(&parts) {
                if !allows_thousands {
                    let typed = word.trim_matches(',').to_owned();
                    return Err(SizeError::ThousandsSeparator { typed, joined });
                }
                parts = vec![&joined];
            }
            for part in &parts {
                let size = parse_typed_size(part)?;
                if !sizes.contains(&size) {
                    sizes.push(size);
                }
            }
            // `16,384` has the syntax of `64,128`, but is far more likely to be one size.
            if let [first, second] = parts[..]
                && first.len() <= 3
                && second.len() == 3
                && joined.parse().is_ok_and(u64::is_power_of_two)
            {
                return Err(SizeError::AmbiguousComma {
                    first: first.into(),
                    second: second.into(),
                });
            }
        }
        Ok(sizes)
    }

    pub fn elements(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Count(count) => count,
            Self::Plane(width, height) => u64::from(width) * u64::from(height),
        }
    }

    /// As the C interface takes it: a count has a height of 0.
    pub fn to_pair(self) -> (u32, u32) {
        match self {
            Self::Plane(width, height) => (width, height),
            _ => (self.elements() as u32, 0),
        }
    }

    pub fn from_pair(width: u32, height: u32) -> Self {
        if height == 0 { Self::Count(width.into()) } else { Self::Plane(width, height) }
    }

    /// Width and height, with a count as one row. For sizes that [`SizeRange`] allow.
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Plane(width, height) => (width as usize, height as usize),
            _ => (self.elements() as usize, 1),
        }
    }
}

/// Whether `parts` are the digit groups of one number, and a leading zero rules out a list.
fn has_thousands_separator(parts: &[&str]) -> bool {
    let count_digits = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count();
    let [first, middle @ .., last] = parts else { return false };
    first.len() <= 3
        && count_digits(first) == first.len()
        && !first.starts_with('0')
        && middle.iter().all(|part| part.len() == 3 && count_digits(part) == 3)
        && count_digits(last) == 3
        && parts[1..].iter().any(|part| part.starts_with('0'))
}

fn parse_typed_size(text: &str) -> Result<Size, SizeError> {
    let invalid = || SizeError::Invalid(text.to_owned());
    let parse_number = |number: &str| {
        let (digits, unit) = [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20)]
            .into_iter()
            .find_map(|(suffix, unit)| Some((number.strip_suffix(suffix)?, unit)))
            .unwrap_or((number, 1));
        let is_digit_group =
            |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
        if !digits.split('_').all(is_digit_group) {
            return Err(invalid());
        }
        if digits.len() > 1 && digits.starts_with('0') {
            return Err(SizeError::LeadingZero(text.to_owned()));
        }
        let count = digits.replace('_', "").parse::<u64>().ok();
        count.and_then(|count| count.checked_mul(unit)).ok_or_else(invalid)
    };
    let parse_side = |side| u32::try_from(parse_number(side)?).map_err(|_| invalid());
    Ok(match text.split_once('x') {
        Some((width, height)) => Size::Plane(parse_side(width)?, parse_side(height)?),
        None => Size::Count(parse_number(text)?),
    })
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Count(count) => write!(f, "{count}"),
            Self::Plane(width, height) => write!(f, "{width}x{height}"),
        }
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let parsed = match text.split_once(PLANE_SEPARATORS) {
            Some((width, height)) => width
                .trim()
                .parse()
                .and_then(|width| Ok(Self::Plane(width, height.trim().parse()?))),
            None => text.trim().parse().map(Self::Count),
        };
        parsed.map_err(|_| SizeError::Invalid(text.to_owned()))
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}

impl TryFrom<String> for Size {
    type Error = SizeError;

    fn try_from(text: String) -> Result<Self, SizeError> {
        if text.is_empty() { Ok(Self::None) } else { text.parse() }
    }
}

/// The size of a group in a run: a [`Size`], or the free-text parameters of an imported benchmark.
///
/// It dereferences to its text, which is stored and shown exactly as it was imported.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct GroupSize {
    text: String,
    size: Option<Size>,
}

impl GroupSize {
    /// `None` for free text, and for [`Size::None`].
    pub fn to_size(&self) -> Option<Size> {
        self.size
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<Size> for GroupSize {
    fn from(size: Size) -> Self {
        Self { text: size.to_string(), size: (size != Size::None).then_some(size) }
    }
}

impl From<String> for GroupSize {
    fn from(text: String) -> Self {
        Self { size: text.parse().ok(), text }
    }
}

impl From<GroupSize> for String {
    fn from(size: GroupSize) -> Self {
        size.text
    }
}

impl PartialEq<Size> for GroupSize {
    fn eq(&self, size: &Size) -> bool {
        self.size.map_or(self.text.is_empty() && *size == Size::None, |own| own == *size)
    }
}

impl Deref for GroupSize {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for GroupSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// The sizes that an experiment takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizeRange {
    Count { min: u64, max: u64 },
    Plane { min_side: u32, max_area: u64 },
    Only(Size),
}

impl SizeRange {
    /// Whether `size` is a count or a plane as the range requires, whatever its value.
    pub fn fits_kind(self, size: Size) -> bool {
        matches!(self, Self::Count { .. }) == matches!(size, Size::Count(_))
    }

    pub fn allow(self, size: Size) -> bool {
        match (self, size) {
            (Self::Only(only), _) => only == size,
            (Self::Count { min, max }, Size::Count(count)) => (min..=max).contains(&count),
            (Self::Plane { min_side, max_area }, Size::Plane(width, height)) => {
                width.min(height) >= min_side && size.elements() <= max_area
            }
            _ => false,
        }
    }
}

impl fmt::Display for SizeRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Only(only) => write!(f, "{only} alone"),
            Self::Count { min, max } => write!(f, "{min} to {max}"),
            Self::Plane { min_side, max_area } => {
                write!(f, "{min_side}x{min_side} to an area of {max_area}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn ranges_include_both_ends_and_reject_the_other_kind() {
        let counts = SizeRange::Count { min: 32, max: 64 };
        let allowed = [31, 32, 64, 65].map(|count| counts.allow(Size::Count(count)));
        assert_eq!(allowed, [false, true, true, false]);
        assert!(!counts.allow(Size::Plane(6, 6)));

        let planes = SizeRange::Plane { min_side: 3, max_area: 30 };
        let shapes = [(3, 3), (2, 9), (10, 3), (3, 11), (u32::MAX, u32::MAX)];
        let allowed = shapes.map(|(width, height)| planes.allow(Size::Plane(width, height)));
        assert_eq!(allowed, [true, false, true, false, false]);
    }

    #[test]
    fn a_group_size_is_stored_verbatim_and_parsed_where_possible() {
        for (text, expected) in [
            ("1000", Some(Size::Count(1000))),
            ("4 × 3", Some(Size::Plane(4, 3))),
            ("N=5, Mode=Fast", None),
            ("", None),
        ] {
            let size: GroupSize = serde_json::from_value(text.into()).unwrap();
            assert_eq!(size.to_size(), expected);
            assert_eq!(serde_json::to_value(size).unwrap(), text);
        }
        assert_eq!(GroupSize::from(Size::None), GroupSize::from(String::new()));
    }

    #[test]
    fn a_list_takes_suffixes_underscores_and_planes() {
        let counts = [64, 128, 16_384, 1 << 20, 0, 16, 384].map(Size::Count);
        let expected = [&counts[..], &[Size::Plane(600, 451)]].concat();
        assert_eq!(Size::parse_list("64,128 16K;16_384, 1m,0 16, 384 600 × 451"), Ok(expected));
    }

    #[test]
    fn a_thousands_separator_is_rejected_with_its_cause() {
        for (typed, joined) in
            [("10,000", "10000"), ("1,048,576", "1048576"), ("1,024x768", "1024x768")]
        {
            let message = Size::parse_list(typed).unwrap_err().to_string();
            assert!(
                message.contains(typed) && message.contains(&format!("write {joined} ")),
                "{message}"
            );
            assert_eq!(Size::parse_list_with_thousands(typed), Size::parse_list(joined));
        }
        for (text, part) in [("10 000", "000"), ("64,10,000", "000"), ("07", "07")] {
            assert_eq!(Size::parse_list(text), Err(SizeError::LeadingZero(part.into())));
        }
        let expected = SizeError::AmbiguousComma { first: "16".into(), second: "384".into() };
        assert_eq!(Size::parse_list("16,384"), Err(expected));
        for text in ["-1", "1.5K", "_1", "K", "3x", "3x4x5", "4294967296x1", "18014398509481984K"] {
            assert_eq!(Size::parse_list(text), Err(SizeError::Invalid(text.into())));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_printed_size_reads_back(count: u64, width: u32, height: u32) {
            for size in [Size::Count(count), Size::Plane(width, height)] {
                prop_assert_eq!(size.to_string().to_uppercase().parse(), Ok(size));
            }
        }

        #[test]
        fn every_spelling_of_a_count_parses_to_it(kibi in 1..1_u64 << 40, separator in "(, | |;)") {
            let digits = (kibi << 10).to_string();
            let (head, tail) = digits.split_at(digits.len() - 3);
            let text = [digits.clone(), format!("{kibi}K"), format!("{head}_{tail}")].join(&separator);
            prop_assert_eq!(Size::parse_list(&text), Ok(vec![Size::Count(kibi << 10)]));
        }

        #[test]
        fn a_zero_padded_digit_group_is_rejected(thousands in 1..1000_u32, units in 0..100_u32) {
            let (typed, joined) = (format!("{thousands},{units:03}"), format!("{thousands}{units:03}"));
            let actual = Size::parse_list(&typed);
            prop_assert_eq!(actual, Err(SizeError::ThousandsSeparator { typed, joined }));
        }

        #[test]
        fn a_parsed_list_prints_and_parses_back(text in "[0-9,; _KMxé]{0,12}") {
            if let Ok(sizes) = Size::parse_list(&text) {
                let printed: Vec<_> = sizes.iter().map(Size::to_string).collect();
                prop_assert_eq!(Size::parse_list(&printed.join(", ")), Ok(sizes));
            }
        }

        #[test]
        fn text_with_a_stray_character_is_rejected(text in "[0-9x]{0,4}[-.a-w€][0-9x]{0,4}") {
            prop_assert!(text.parse::<Size>().is_err());
        }
    }
}
