//! Text that is edited and then written back in the encoding that it was read in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Error, Result};

/// A decoded file. Unlike [`crate::scenario::decode_text`], it keeps line endings, and encodes to the same bytes.
pub struct EncodedText {
    /// The text, without its byte-order mark.
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl EncodedText {
    /// Fails unless encoding the decoded text gives `bytes` again.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (encoding, mark_len) = Encoding::for_bom(bytes).unwrap_or_else(|| (detect_encoding(bytes), 0));
        let (byte_order_mark, body) = bytes.split_at(mark_len);
        let text = encoding.decode_without_bom_handling(body).0.into_owned();
        if text.contains('\0') {
            return Err(Error::input("this is not a text file, or is UTF-16 without a byte-order mark")
                .with_advice("save it as UTF-8"));
        }
        let decoded = EncodedText { text, encoding, byte_order_mark: byte_order_mark.into() };
        if !decoded.encode(&decoded.text).is_ok_and(|encoded| encoded == bytes) {
            let message = format!("it is not valid {}, so rewriting it would change its text", encoding.name());
            return Err(Error::input(message).with_advice("save it as UTF-8"));
        }
        Ok(decoded)
    }

    /// Encodes `text` as the file was encoded. Fails if that encoding lacks one of its characters.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let mut bytes = self.byte_order_mark.clone();
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else if let (encoded, _, false) = self.encoding.encode(text) {
            bytes.extend_from_slice(&encoded);
        } else {
            let message = format!("the result has a character that {} cannot encode", self.encoding.name());
            return Err(Error::input(message).with_advice("save the file as UTF-8"));
        }
        Ok(bytes)
    }

    /// Returns whether the encoding is UTF-8 or UTF-16.
    #[cfg(feature = "arguments")]
    pub fn is_unicode(&self) -> bool {
        self.encoding.output_encoding() == UTF_8
    }
}

fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Returns the first line ending in `text`.
pub fn find_line_ending(text: &str) -> Option<&'static str> {
    let suffix = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|ending| suffix.starts_with(ending))
}

/// Converts every line ending to `\n`.
pub fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
