use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// The element type of an untagged output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Element {
    Integer,
    F32,
    F64,
}

/// 64-bit FNV-1a, which identifies an output or a piece of code. It is stored in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(u64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a 64-bit hexadecimal digest")]
pub struct DigestError {
    pub text: String,
}

impl Default for Digest {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let mut digest = Self::default();
        digest.add(bytes.as_ref());
        digest
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Adds whole output elements, with a float −0 written as +0.
    pub fn add_output(&mut self, bytes: &[u8], element: Element) {
        match element {
            Element::Integer => self.add(bytes),
            Element::F32 => self.add_floats(bytes, (-0.0_f32).to_le_bytes()),
            Element::F64 => self.add_floats(bytes, (-0.0_f64).to_le_bytes()),
        }
    }

    fn add_floats<const N: usize>(&mut self, bytes: &[u8], minus_zero: [u8; N]) {
        for value in bytes.as_chunks().0 {
            self.add(if *value == minus_zero { &[0; N] } else { value });
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Digest {
    type Err = DigestError;

    fn from_str(text: &str) -> Result<Self, DigestError> {
        u64::from_str_radix(text, 16).map(Self).map_err(|_| DigestError { text: text.to_owned() })
    }
}

crate::serde_helpers::convert_via_string!(Digest);

#[cfg(test)]
mod tests {
    use super::*;

    fn format_digest(bytes: &[u8], element: Element) -> String {
        let mut digest = Digest::default();
        digest.add_output(bytes, element);
        digest.to_string()
    }

    #[test]
    fn the_first_word_of_the_stream_has_its_reference_digest() {
        assert_eq!(
            format_digest(&11_355_432_u32.to_le_bytes(), Element::Integer),
            "4ee56cb8ac188133"
        );
    }

    #[test]
    fn a_stored_digest_keeps_its_leading_zeros_and_other_text_is_rejected() {
        let stored = r#""00e56cb8ac188133""#;
        let digest: Digest = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&digest).unwrap(), stored);
        for text in ["", "xyz", "100e56cb8ac1881330"] {
            assert_eq!(text.parse::<Digest>(), Err(DigestError { text: text.into() }));
        }
    }

    #[test]
    fn only_floats_lose_the_sign_of_zero() {
        let minus_zero = (-0.0_f32).to_le_bytes();
        assert_eq!(format_digest(&minus_zero, Element::F32), format_digest(&[0; 4], Element::F32));
        assert_ne!(
            format_digest(&minus_zero, Element::Integer),
            format_digest(&[0; 4], Element::Integer)
        );
    }
}
