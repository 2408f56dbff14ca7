//! Encodes an [`AppState`] as one line of text, for a link's fragment and for the browser's storage.
//!
//! The text is the format version, a full stop, and a payload in URL-safe base 64.
//!
//! - Version 1: the JSON, compressed with zlib.
//! - Versions 2 and 3: a bit mask of the entries of that version's [`Dictionary`], the JSON compressed as raw DEFLATE
//!   with those entries as its preset dictionary, and a CRC-32 of the mask and the JSON. Integers are little-endian.

use std::io::Read;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use flate2::{Compress, Compression, Decompress};
use serde_json::Value as Json;
use spellodds::{Error, Result};

use super::app_state::AppState;
use super::dictionary::{DICTIONARY_2, DICTIONARY_3, Dictionary};
use super::migration::{migrate_from_version_1, migrate_from_version_2};

pub const FORMAT_VERSION: u32 = 3;
const MAX_JSON_MEGABYTES: usize = 32;
/// Above this length, the JSON is compressed at the default level, which is several times faster than the best.
const MAX_BEST_COMPRESSION_LEN: usize = 100_000;

pub fn encode_state(state: &AppState) -> String {
    let json = serde_json::to_string(state).expect("every map in AppState has string keys");
    let mask = DICTIONARY_3.select_entries(&json);
    let level = if json.len() <= MAX_BEST_COMPRESSION_LEN { Compression::best() } else { Compression::default() };
    let mut compressor = Compress::new(level, false);
    compressor.set_dictionary(&DICTIONARY_3.join_entries(&mask)).expect("a new raw stream accepts a dictionary");
    let mut payload = mask.clone();
    ZlibEncoder::new_with_compress(json.as_bytes(), compressor)
        .read_to_end(&mut payload)
        .expect("reading a slice cannot fail");
    payload.extend(compute_checksum(&mask, json.as_bytes()).to_le_bytes());
    format!("{FORMAT_VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(payload))
}

/// Decodes the output of `encode_state`, from this release or an earlier one.
pub fn decode_state(encoded: &str) -> Result<AppState> {
    let (version, body) = encoded.trim().split_once('.').ok_or_else(damaged_error)?;
    let version: u32 = version.parse().map_err(|_| damaged_error())?;
    if version > FORMAT_VERSION {
        return Err(newer_version_error());
    }
    let payload = BASE64_URL_SAFE_NO_PAD.decode(body).map_err(|_| damaged_error())?;
    let state = match version {
        1 => {
            let json = decompress(ZlibDecoder::new(&payload[..]))?;
            serde_json::from_slice(&json).ok().and_then(migrate_from_version_1)
        }
        2 => migrate_from_version_2(decompress_with_dictionary(&payload, &DICTIONARY_2)?),
        3 => serde_json::from_value(decompress_with_dictionary(&payload, &DICTIONARY_3)?).ok(),
        _ => None,
    };
    let mut state: AppState = state.ok_or_else(damaged_error)?;
    state.files.check_size()?;
    state.populate_view();
    Ok(state)
}

pub fn newer_version_error() -> Error {
    Error::input("it was made by a newer spellodds").with_advice("open it in the latest page")
}

fn damaged_error() -> Error {
    Error::input("it is damaged, or was cut short").with_advice("ask for the whole of it again")
}

fn decompress(decoder: impl Read) -> Result<Vec<u8>> {
    let max_len = MAX_JSON_MEGABYTES << 20;
    let mut json = Vec::new();
    decoder.take(max_len as u64 + 1).read_to_end(&mut json).map_err(|_| damaged_error())?;
    if json.len() > max_len {
        return Err(Error::input(format!("it is past the limit of {MAX_JSON_MEGABYTES} MB")));
    }
    Ok(json)
}

fn decompress_with_dictionary(payload: &[u8], dictionary: &Dictionary) -> Result<Json> {
    let (mask, remainder) = payload.split_at_checked(dictionary.mask_len).ok_or_else(damaged_error)?;
    let (compressed, checksum) = remainder.split_last_chunk().ok_or_else(damaged_error)?;
    let mut decompressor = Decompress::new(false);
    decompressor.set_dictionary(&dictionary.join_entries(mask)).map_err(|_| damaged_error())?;
    let json = decompress(ZlibDecoder::new_with_decompress(compressed, decompressor))?;
    if compute_checksum(mask, &json) != u32::from_le_bytes(*checksum) {
        return Err(damaged_error());
    }
    serde_json::from_slice(&json).map_err(|_| damaged_error())
}

/// Returns an error if `state` is too large for `decode_state`.
pub fn check_decodable(state: &AppState) -> Result<()> {
    if serde_json::to_vec(state).is_ok_and(|json| json.len() <= MAX_JSON_MEGABYTES << 20) {
        return Ok(());
    }
    Err(Error::input(format!("the work would be past the limit of {MAX_JSON_MEGABYTES} MB"))
        .with_advice("delete a spell list under Files"))
}

fn compute_checksum(mask: &[u8], json: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(mask);
    hasher.update(json);
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncated_or_corrupted_text_is_rejected() {
        let encoded = encode_state(&AppState::new());
        assert_eq!(decode_state(&encoded).unwrap(), AppState::new());
        for index in 0..encoded.len() {
            assert!(decode_state(&encoded[..index]).is_err(), "truncated at {index}");
            let replacement = if &encoded[index..=index] == "A" { 'B' } else { 'A' };
            let corrupted = format!("{}{replacement}{}", &encoded[..index], &encoded[index + 1..]);
            assert!(decode_state(&corrupted).map_or(true, |state| state == AppState::new()), "corrupted at {index}");
        }
    }

    #[test]
    fn decompression_limit_holds_at_its_stated_value() {
        let decompress_len = |len: u64| decompress(std::io::repeat(b' ').take(len));
        assert!(decompress_len(32 << 20).is_ok() && decompress_len((32 << 20) + 1).is_err());
    }
}
