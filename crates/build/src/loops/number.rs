//! Rust's primitive number types.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub kind: NumberKind,
    /// `None` for the width of a pointer.
    pub bytes: Option<usize>,
}

impl Number {
    pub fn from_name(name: &str) -> Option<Self> {
        let integers =
            [Some(1), Some(2), Some(4), Some(8), Some(16), None].into_iter().flat_map(|bytes| {
                [NumberKind::Signed, NumberKind::Unsigned].map(|kind| Self { kind, bytes })
            });
        let floats = [4, 8].map(|bytes| Self { kind: NumberKind::Float, bytes: Some(bytes) });
        integers.chain(floats).find(|number| number.to_string() == name)
    }

    /// Appends `text` to `bytes` in little-endian order. Returns `None` if this type cannot
    /// represent it.
    pub fn encode(self, text: &str, bytes: &mut Vec<u8>) -> Option<()> {
        let width = self.bytes?;
        match (self.kind, width) {
            (NumberKind::Float, 4) => {
                bytes.extend(
                    text.parse().ok().filter(|value: &f32| value.is_finite())?.to_le_bytes(),
                );
            }
            (NumberKind::Float, _) => {
                bytes.extend(
                    text.parse().ok().filter(|value: &f64| value.is_finite())?.to_le_bytes(),
                );
            }
            (NumberKind::Unsigned, 16) if text.bytes().all(|digit| digit.is_ascii_digit()) => {
                bytes.extend(text.parse::<u128>().ok()?.to_le_bytes());
            }
            (kind, _) => {
                // Spreadsheets write whole numbers as 1.0 or 1E+03 too.
                let is_whole = |value: &f64| value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
                let as_float = || text.parse().ok().filter(is_whole).map(|value| value as i128);
                let value: i128 = text.parse().ok().or_else(as_float)?;
                let unused_bits = 128 - 8 * width;
                let fits = match kind {
                    NumberKind::Signed => value << unused_bits >> unused_bits == value,
                    _ => value >= 0 && value.leading_zeros() as usize >= unused_bits,
                };
                bytes.extend(&fits.then_some(value)?.to_le_bytes()[..width]);
            }
        }
        Some(())
    }

    /// Formats one value from its little-endian `bytes`.
    pub fn format_value(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rfold(0_u128, |bits, &byte| bits << 8 | u128::from(byte));
        let unused_bits = 128 - 8 * bytes.len();
        match (self.kind, bytes.len()) {
            (NumberKind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (NumberKind::Float, _) => format!("{:?}", f64::from_bits(bits as u64)),
            (NumberKind::Signed, _) => ((bits as i128) << unused_bits >> unused_bits).to_string(),
            _ => bits.to_string(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.kind {
            NumberKind::Signed => 'i',
            NumberKind::Unsigned => 'u',
            NumberKind::Float => 'f',
        };
        match self.bytes {
            Some(bytes) => write!(f, "{prefix}{}", 8 * bytes),
            None => write!(f, "{prefix}size"),
        }
    }
}
