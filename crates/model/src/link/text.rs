//! Text encoded for a URL: a version, a dot, and zlib in base64url.

use crate::{MAX_INFLATED, ReadError};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::{deflate, inflate};

pub fn compress(text: &str) -> String {
    compress_as(1, text)
}

pub fn expand(payload: &str) -> Result<String, ReadError> {
    expand_within(payload, 1, &mut { MAX_INFLATED }).map(|(_, text)| text)
}

pub(super) fn compress_as(version: u32, text: &str) -> String {
    // A long text is a whole run for the browser's storage, where speed matters more than size.
    let level = if text.len() < 100_000 { 9 } else { 3 };
    encode(version, &deflate::compress_to_vec_zlib(text.as_bytes(), level))
}

pub(super) fn encode(version: u32, bytes: &[u8]) -> String {
    format!("{version}.{}", URL_SAFE_NO_PAD.encode(bytes))
}

pub(super) fn decode(payload: &str, max_version: u32) -> Result<(u32, Vec<u8>), ReadError> {
    let (version, rest) = payload.split_once('.').ok_or(ReadError::BrokenLink)?;
    let version = match version.parse() {
        Ok(0) | Err(_) => return Err(ReadError::BrokenLink),
        Ok(version) if version > max_version => return Err(ReadError::Newer(version)),
        Ok(version) => version,
    };
    // A link in a sentence or in Markdown has punctuation after it.
    let encoded =
        rest.split(|next: char| !next.is_ascii_alphanumeric() && !"-_".contains(next)).next();
    let bytes =
        URL_SAFE_NO_PAD.decode(encoded.unwrap_or_default()).map_err(|_| ReadError::BrokenLink)?;
    Ok((version, bytes))
}

/// Returns the version and the text, whose length it subtracts from `byte_budget`.
pub(super) fn expand_within(
    payload: &str,
    max_version: u32,
    byte_budget: &mut usize,
) -> Result<(u32, String), ReadError> {
    let (version, compressed) = decode(payload, max_version)?;
    let bytes =
        inflate::decompress_to_vec_zlib_with_limit(&compressed, *byte_budget).map_err(|error| {
            match error.status {
                inflate::TINFLStatus::HasMoreOutput => ReadError::LinkTooLarge,
                _ => ReadError::BrokenLink,
            }
        })?;
    *byte_budget -= bytes.len();
    Ok((version, String::from_utf8(bytes).map_err(|_| ReadError::BrokenLink)?))
}
