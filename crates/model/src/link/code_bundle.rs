//! A file of loops and its wasm modules, as a link's `loops` parameter.

use super::text;
use crate::{Digest, MAX_INFLATED, ReadError};
use lzma_rust2::{LzmaOptions, LzmaReader, LzmaWriter};
use std::io::{Read, Write};

const VERSION: u32 = 1;
/// LZMA's window spans a whole module, so the second one costs a tenth of the first. zlib's does not.
const WINDOW: u32 = 4 << 20;
/// LZMA has no checksum, so a digest comes first.
const DIGEST_LENGTH: usize = 16;
/// Characters after the `#`. With a site's URL, that fits the 65,536 of a comment on GitHub.
pub const MAX_FRAGMENT_LENGTH: usize = 64_000;

#[derive(Clone, Debug, PartialEq)]
pub struct CodeBundle {
    pub source: String,
    /// The variants' outputs may differ.
    pub unchecked: bool,
    pub modules: Vec<Vec<u8>>,
}

impl CodeBundle {
    /// The experiment's name, which replaces the author's file name.
    pub const NAME: &str = "loops.rs";

    pub fn pack(&self) -> Result<String, ReadError> {
        let lengths: Vec<_> = self.modules.iter().map(Vec::len).collect();
        let header = serde_json::to_string(&(&self.source, self.unchecked, lengths))? + "\n";
        let body = [header.into_bytes(), self.modules.concat()].concat();
        let content = [Digest::of(&body).to_string().into_bytes(), body].concat();
        if content.len() > MAX_INFLATED {
            return Err(ReadError::LinkTooLarge);
        }
        // wasm has no alignment, so position bits (`pb`) do not help prediction.
        let options = LzmaOptions {
            dict_size: WINDOW,
            lc: 2,
            pb: 0,
            nice_len: 273,
            ..LzmaOptions::with_preset(9)
        };
        let compress = || {
            let mut writer =
                LzmaWriter::new_use_header(Vec::new(), &options, Some(content.len() as u64))?;
            writer.write_all(&content)?;
            writer.finish()
        };
        Ok(text::encode(VERSION, &compress().expect("writing to a Vec cannot fail")))
    }

    pub fn unpack(payload: &str) -> Result<Self, ReadError> {
        let (compressed, mut content) = (text::decode(payload, VERSION)?.1, Vec::new());
        let reader = LzmaReader::new_mem_limit(&compressed[..], 2 * WINDOW / 1024, None);
        let read = reader
            .and_then(|reader| reader.take(MAX_INFLATED as u64 + 1).read_to_end(&mut content));
        if read.map_err(|_| ReadError::BrokenLink)? > MAX_INFLATED {
            return Err(ReadError::LinkTooLarge);
        }
        Self::parse(&content).ok_or(ReadError::BrokenLink)
    }

    fn parse(content: &[u8]) -> Option<Self> {
        let (digest, body) = content.split_at_checked(DIGEST_LENGTH)?;
        (Digest::of(body).to_string().as_bytes() == digest).then_some(())?;
        let (header, mut rest) = body.split_at(body.iter().position(|&byte| byte == b'\n')? + 1);
        let (source, unchecked, lengths): (_, _, Vec<usize>) =
            serde_json::from_slice(header).ok()?;
        (1..=2).contains(&lengths.len()).then_some(())?;
        let modules = lengths.into_iter().map(|length| Some(rest.split_off(..length)?.to_vec()));
        Some(Self { source, unchecked, modules: modules.collect::<Option<_>>()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn a_bundle_round_trips_and_a_damaged_one_never_yields_other_content(source in "(?s).{0,40}", first: Vec<u8>, second: Vec<u8>, index in 2..200_usize, letter in "[A-Za-z0-9_]") {
            let bundle = CodeBundle { source, unchecked: index % 2 == 0, modules: vec![first, second] };
            let payload = bundle.pack().unwrap();
            prop_assert_eq!(&CodeBundle::unpack(&payload).unwrap(), &bundle);
            let index = index.min(payload.len() - 1);
            for damaged in [payload[..index].to_owned(), format!("{}{letter}{}", &payload[..index], &payload[index + 1..])] {
                prop_assert!(CodeBundle::unpack(&damaged).ok().is_none_or(|unpacked| unpacked == bundle));
            }
        }
    }
}
