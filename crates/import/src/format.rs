//! Detects a file's format from its content, and calls that format's decoder.

use spellodds_core::{Error, Result};

use crate::limits::check_row_count;
use crate::worksheet::{Row, Worksheet};
use crate::{delimited, json};

pub(crate) const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The signature of an OLE compound file: an .xls workbook, or an encrypted .xlsx.
const OLE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";
/// Other files that users are likely to drop on the page.
const OTHER_SIGNATURES: [(&[u8], &str); 5] = [
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF8", "a GIF image"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "an RTF document"),
];

/// The advice for a file that is not a spell list.
pub(crate) const SUPPORTED_FORMATS: &str = "use CSV, TSV, xlsx, ods or JSON, with a header and a row for each spell";

/// The caller's part in decoding a file.
pub struct ReadOptions<'a> {
    /// Whether the file's name ends in `.json`. Malformed JSON is then an error, and is not read as CSV.
    pub has_json_extension: bool,
    /// Returns whether to decode a workbook's worksheet, given its name and visibility.
    pub is_selected: &'a dyn Fn(&Worksheet) -> bool,
    /// Returns the number of known headings in the best header among the rows.
    pub count_known_headings: &'a dyn Fn(&[Row]) -> usize,
}

/// Decodes `bytes` into worksheets. `decode_text` converts them to text with `\n` line ends, if they are no workbook.
pub fn read_worksheets(
    bytes: &[u8],
    decode_text: impl FnOnce(&[u8]) -> Result<String>,
    options: &ReadOptions<'_>,
) -> Result<Vec<Worksheet>> {
    check_signature(bytes)?;
    let worksheets = if bytes.starts_with(ZIP_SIGNATURE) {
        cfg_select! {
            feature = "workbooks" => crate::workbook::read_worksheets(bytes, options.is_selected)?,
            _ => return Err(Error::input("this build of spellodds cannot read workbooks").with_advice("save it as CSV")),
        }
    } else {
        parse_text(&decode_text(bytes)?, options)?
    };
    check_row_count(worksheets.iter().map(|worksheet| worksheet.rows.len()).sum())?;
    Ok(worksheets)
}

fn check_signature(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(OLE_SIGNATURE) {
        let error = Error::input("this is an old .xls workbook, or one with a password");
        return Err(error.with_advice("save it as xlsx, ods or CSV"));
    }
    match OTHER_SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        Some((_, kind)) => {
            Err(Error::input(format!("this is {kind}, not a spell list")).with_advice(SUPPORTED_FORMATS))
        }
        None => Ok(()),
    }
}

fn parse_text(text: &str, options: &ReadOptions<'_>) -> Result<Vec<Worksheet>> {
    let unfenced = strip_code_fence(text);
    if starts_like_json(unfenced) || options.has_json_extension && !text.trim().is_empty() {
        return json::parse_worksheets(unfenced);
    }
    let rows = delimited::parse_rows(text, options.count_known_headings)?;
    Ok(vec![Worksheet { rows, ..Worksheet::default() }])
}

/// Returns the content of `text` if all of it is one Markdown code block, as when it is copied from a web page.
fn strip_code_fence(text: &str) -> &str {
    let block = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    // The newline is kept, so that errors give the file's own line numbers.
    block.and_then(|block| Some(&block[block.find('\n')?..])).unwrap_or(text)
}

/// Checks two tokens, because a CSV file may start with a title such as `[Draft] Spells`.
pub(crate) fn starts_like_json(text: &str) -> bool {
    let after_bracket = text.trim_start().strip_prefix(['[', '{']);
    after_bracket.is_some_and(|rest| rest.trim_start().starts_with(['{', '"', ']', '}']))
}
