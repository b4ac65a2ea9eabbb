//! Decodes outputs that are tagged runs of values, and compares them.

use crate::order::median;
use lanebench_guest::data::tag;
use lanebench_model::{Digest, Element, Size};
use std::fmt;

/// For an untagged integer array, whose element width is unknown.
const BYTES_TAG: u8 = b'b';
const MAX_EXCERPT_BYTES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Value<'a> {
    /// Whether it is negative, and its absolute value.
    Integer(bool, u128),
    Float(f64, Element),
    Length(u128),
    Byte(u8),
    Text(&'a [u8]),
}

/// The tag, the value width and the payload of each run.
fn split_runs(mut output: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    std::iter::from_fn(move || {
        let (&[tag, width, a, b, c, d], rest) =
            output.split_first_chunk::<{ tag::HEADER_BYTES }>()?;
        let width = usize::from(width).clamp(1, 16);
        let payload;
        (payload, output) =
            rest.split_at_checked(width.checked_mul(u32::from_le_bytes([a, b, c, d]) as usize)?)?;
        Some((tag, width, payload))
    })
}

fn decode_values(output: &[u8]) -> impl Iterator<Item = Value<'_>> {
    split_runs(output).flat_map(|(tag, width, payload)| {
        let is_text = matches!(tag, tag::TEXT | tag::PRINTED);
        let numbers = payload
            .chunks(width)
            .take_while(move |_| !is_text)
            .map(move |bytes| decode_number(tag, bytes));
        let words = payload
            .chunk_by(|a, b| is_in_word(*a) == is_in_word(*b))
            .take_while(move |_| tag == tag::PRINTED);
        numbers
            .chain(words.map(decode_word))
            .chain((tag == tag::TEXT).then_some(Value::Text(payload)))
    })
}

fn decode_number(tag: u8, bytes: &[u8]) -> Value<'static> {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let signed = (bits as i128) << (128 - 8 * bytes.len()) >> (128 - 8 * bytes.len());
    match (tag, bytes.len()) {
        (tag::FLOAT, 4) => Value::Float(f32::from_bits(bits as u32).into(), Element::F32),
        (tag::FLOAT, _) => Value::Float(f64::from_bits(bits as u64), Element::F64),
        (tag::SIGNED, _) => Value::Integer(signed < 0, signed.unsigned_abs()),
        (BYTES_TAG, _) => Value::Byte(bytes[0]),
        (tag::LENGTH, _) => Value::Length(bits),
        _ => Value::Integer(false, bits),
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._-".contains(&byte)
}

/// Printed text has no float width, so `f32` is assumed.
fn decode_word(text: &[u8]) -> Value<'_> {
    let float = str::from_utf8(text)
        .ok()
        .filter(|word| word.contains(['.', 'e']))
        .and_then(|word| word.parse().ok());
    float.map_or(Value::Text(text), |value| Value::Float(value, Element::F32))
}

/// Excludes headers and lengths, so that it equals the digest of the same untagged output.
pub fn compute_digest(output: &[u8]) -> Digest {
    let mut digest = Digest::default();
    split_runs(output)
        .filter(|run| run.0 != tag::LENGTH)
        .for_each(|(.., payload)| digest.add(payload));
    digest
}

/// Turns an untagged output into one run. An integer output is one number if it has the width of one.
pub fn add_header(mut output: Vec<u8>, element: Element) -> Vec<u8> {
    let (tag, width) = match (element, output.len()) {
        (Element::F32, _) => (tag::FLOAT, 4),
        (Element::F64, _) => (tag::FLOAT, 8),
        (Element::Integer, width @ (1 | 2 | 4 | 8)) => (tag::UNSIGNED, width),
        (Element::Integer, _) => (BYTES_TAG, 1),
    };
    let count = (output.len() / width) as u32;
    output.splice(..0, [tag, width as u8].into_iter().chain(count.to_le_bytes()));
    output
}

/// What the permitted error of a float depends on.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// Adding this many numbers in another order changes their sum by about √size roundings.
    pub size: Size,
    /// The magnitude that a sum of the inputs may reach before they cancel.
    pub magnitude: f64,
}

impl Tolerance {
    fn get_relative_error(self, is_f32: bool) -> f64 {
        let (epsilon, minimum) =
            if is_f32 { (f32::EPSILON.into(), 1e-5) } else { (f64::EPSILON, 1e-12) };
        (4.0 * epsilon * (self.size.elements() as f64).sqrt()).max(minimum)
    }

    /// The error of a float near 0 is relative to this, as it may result from cancellation.
    fn compute_min_scale(self, expected: &[u8]) -> f64 {
        let floats = decode_values(expected).filter(|value| matches!(value, Value::Float(..)));
        let floats: Vec<_> = floats.filter_map(Value::to_float).map(f64::abs).collect();
        let typical = median(floats.iter().copied().filter(|value| value.is_finite()));
        if floats.is_empty() {
            0.0
        } else {
            typical.max(self.magnitude / (floats.len() as f64).sqrt())
        }
    }
}

/// The first value in which an output differs from the expected one.
pub struct Difference<'a> {
    /// The expected and the actual value. `None` if one output ends before the other.
    values: Option<[Value<'a>; 2]>,
    /// `None` if it is the only value.
    index: Option<usize>,
}

/// Numbers of different types are compared by value, at the lower of their precisions.
pub fn find_difference<'a>(
    expected: &'a [u8],
    actual: &'a [u8],
    tolerance: Option<Tolerance>,
) -> Option<Difference<'a>> {
    let min_scale = tolerance.map_or(0.0, |tolerance| tolerance.compute_min_scale(expected));
    let (mut expected_values, mut actual_values) = (decode_values(expected), decode_values(actual));
    let mut index = 0;
    loop {
        let pair @ [expected, actual] = match (expected_values.next(), actual_values.next()) {
            (None, None) => return None,
            (Some(expected), Some(actual)) => [expected, actual],
            _ => return Some(Difference { values: None, index: None }),
        };
        let has_float = pair.iter().any(|value| matches!(value, Value::Float(..)));
        let is_equal = match expected.to_float().zip(actual.to_float()) {
            Some((expected, actual)) if has_float => {
                let is_f32 =
                    pair.iter().any(|value| matches!(value, Value::Float(_, Element::F32)));
                let relative_error =
                    tolerance.map_or(0.0, |tolerance| tolerance.get_relative_error(is_f32));
                let max_error = relative_error * expected.abs().max(min_scale);
                expected == actual
                    || (expected.is_nan() && actual.is_nan())
                    || (expected.is_finite() && (expected - actual).abs() <= max_error)
            }
            _ => expected == actual,
        };
        let is_length = matches!(expected, Value::Length(_));
        if !is_equal {
            let is_only_value = index == 0 && (is_length || expected_values.next().is_none());
            return Some(Difference {
                values: Some(pair),
                index: (!is_only_value).then_some(index),
            });
        }
        index += usize::from(!is_length);
    }
}

impl Value<'_> {
    fn to_float(self) -> Option<f64> {
        match self {
            Self::Integer(is_negative, absolute) => {
                Some(if is_negative { -(absolute as f64) } else { absolute as f64 })
            }
            Self::Float(value, _) => Some(value),
            _ => None,
        }
    }
}

impl Difference<'_> {
    /// Completes "it gave". If `is_private`, it quotes no value.
    pub fn describe(&self, is_private: bool) -> String {
        let position =
            self.index.map(|index| format!(" as value {index} of its output")).unwrap_or_default();
        match self.values {
            None => "an output of another length".to_owned(),
            Some(_) if is_private => {
                format!("another result{position} (--share-input shows the values)")
            }
            Some([Value::Byte(_), _]) => {
                format!("an output that first differs at byte {}", self.index.unwrap_or(0))
            }
            Some([Value::Text(expected), Value::Text(actual)])
                if expected.len().max(actual.len()) > MAX_EXCERPT_BYTES =>
            {
                let offset = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
                let [expected, actual] =
                    [expected, actual].map(|text| Value::Text(&text[offset..]));
                format!("{actual} from byte {offset} of a text, where {expected} is right")
            }
            Some([expected, actual]) => format!("{actual}{position}, where {expected} is right"),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(is_negative, absolute) => {
                write!(f, "{}{absolute}", if is_negative { "-" } else { "" })
            }
            Self::Float(value, Element::F32) => write!(f, "{}", value as f32),
            Self::Float(value, _) => write!(f, "{value}"),
            Self::Byte(byte) => write!(f, "{byte}"),
            Self::Length(length) => write!(f, "a length of {length}"),
            Self::Text(text) => {
                write!(f, "\"{}\"", text[..text.len().min(MAX_EXCERPT_BYTES)].escape_ascii())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOLERANCE: Tolerance = Tolerance { size: Size::Count(10_000), magnitude: 0.0 };

    fn encode_run(tag: u8, width: u8, payload: &[u8]) -> Vec<u8> {
        [&[tag, width][..], &(payload.len() as u32 / u32::from(width)).to_le_bytes(), payload]
            .concat()
    }

    fn encode_floats(values: &[f32]) -> Vec<u8> {
        add_header(values.iter().flat_map(|value| value.to_le_bytes()).collect(), Element::F32)
    }

    fn describe_difference(expected: &[u8], actual: &[u8]) -> Option<String> {
        Some(find_difference(expected, actual, Some(TOLERANCE))?.describe(false))
    }

    fn are_close(expected: &[f32], actual: &[f32]) -> bool {
        describe_difference(&encode_floats(expected), &encode_floats(actual)).is_none()
    }

    #[test]
    fn the_tolerance_accepts_a_reordered_sum_but_not_a_lost_element() {
        assert!(are_close(&[5000.0], &[5000.02]) && !are_close(&[5000.0], &[4999.5]));
        let [expected, actual] = [[5000.0], [5000.02]].map(|values| encode_floats(&values));
        assert!(find_difference(&expected, &actual, None).is_some());
    }

    #[test]
    fn nan_and_infinity_equal_only_themselves() {
        assert!(are_close(&[f32::NAN, f32::INFINITY], &[f32::NAN, f32::INFINITY]));
        for special in [f32::NAN, f32::INFINITY] {
            assert!(!are_close(&[special], &[1.0]) && !are_close(&[1.0], &[special]));
        }
    }

    #[test]
    fn an_untagged_integer_is_quoted_and_an_untagged_array_is_indexed_by_byte() {
        let describe = |outputs: [&[u8]; 2]| {
            let [expected, actual] =
                outputs.map(|bytes| add_header(bytes.into(), Element::Integer));
            describe_difference(&expected, &actual)
        };
        assert_eq!(describe([&[1, 1], &[0xff, 0xff]]).unwrap(), "65535, where 257 is right");
        assert_eq!(
            describe([&[1, 2, 3], &[1, 2, 4]]).unwrap(),
            "an output that first differs at byte 2"
        );
        assert_eq!(describe([&[], &[]]), None);
    }

    #[test]
    fn numbers_of_different_types_are_compared_by_value() {
        let expected = encode_run(tag::UNSIGNED, 4, &7_u32.to_le_bytes());
        let describe =
            |tag, bytes: [u8; 8]| describe_difference(&expected, &encode_run(tag, 8, &bytes));
        assert_eq!(describe(tag::SIGNED, 7_i64.to_le_bytes()), None);
        assert_eq!(describe(tag::FLOAT, 7_f64.to_le_bytes()), None);
        let wider = (7_u64 + (1 << 32)).to_le_bytes();
        assert_eq!(describe(tag::UNSIGNED, wider).unwrap(), "4294967303, where 7 is right");
        let (narrow, wide) =
            (encode_floats(&[0.1]), encode_run(tag::FLOAT, 8, &0.1_f64.to_le_bytes()));
        assert_eq!(describe_difference(&narrow, &wide), None);
        assert_eq!(describe_difference(&wide, &narrow), None);
    }

    #[test]
    fn a_private_difference_has_its_index_and_no_value() {
        let [expected, actual] =
            [[1, 77], [1, 88]].map(|bytes| encode_run(tag::UNSIGNED, 1, &bytes));
        assert_eq!(
            find_difference(&expected, &actual, None).unwrap().describe(true),
            "another result as value 1 of its output (--share-input shows the values)"
        );
    }

    #[test]
    fn the_first_difference_has_its_index_and_is_in_decimal() {
        let describe = |tag, expected: &[u8], actual: &[u8]| {
            describe_difference(&encode_run(tag, 1, expected), &encode_run(tag, 1, actual))
        };
        assert_eq!(describe(tag::SIGNED, &[1], &[255]).unwrap(), "-1, where 1 is right");
        assert_eq!(
            describe(tag::UNSIGNED, &[1, 2], &[1, 200]).unwrap(),
            "200 as value 1 of its output, where 2 is right"
        );
        assert_eq!(describe(tag::PRINTED, b"P { x: 1.0000001 }", b"P { x: 1.0 }"), None);
        assert!(describe(tag::PRINTED, b"P { x: 100000001 }", b"P { x: 100000000 }").is_some());
        assert!(describe(tag::TEXT, b"1.0000001", b"1.0").is_some());
    }

    #[test]
    fn the_tolerance_of_a_sum_that_cancels_is_relative_to_its_inputs() {
        let [expected, actual] = [[0.0100], [0.0102]].map(|values| encode_floats(&values));
        let differs = |magnitude| {
            find_difference(&expected, &actual, Some(Tolerance { magnitude, ..TOLERANCE }))
                .is_some()
        };
        assert_eq!([0.0, 58.0].map(differs), [true, false]);
    }

    #[test]
    fn a_changed_or_truncated_output_differs_and_arbitrary_bytes_do_not_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let width = *random.choice(&[1, 2, 4, 8, 16]).unwrap();
            let payload: Vec<_> = (0..width * random.u8(1..5)).map(|_| random.u8(..)).collect();
            let expected = encode_run(*random.choice(b"iunt").unwrap(), width, &payload);
            let mut changed = expected.clone();
            changed[tag::HEADER_BYTES + random.usize(..payload.len())] ^= random.u8(1..);
            assert!(describe_difference(&expected, &changed).is_some());
            let truncated = &expected[..random.usize(..expected.len())];
            assert!(describe_difference(&expected, truncated).is_some());
            let arbitrary =
                encode_run(*random.choice(b"iufntpb?").unwrap(), random.u8(1..20), &payload);
            assert_eq!(describe_difference(&arbitrary, &arbitrary), None);
        }
    }
}
