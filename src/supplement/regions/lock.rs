//! The lock file, which records what the last build printed and wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::figures::PrintedFigures;
use crate::supplement::encoded_text::{EncodedText, normalize_line_endings};

/// Returns the path of the lock file of the document at `document_path`.
pub fn get_lock_path(document_path: &Path) -> PathBuf {
    document_path.with_added_extension("spellodds.json")
}

/// It has no line numbers, so editing the prose does not change it.
#[derive(Default, Deserialize, Serialize)]
pub struct LockFile {
    pub regions: Vec<LockedRegion>,
    /// The checksum of each chart and saved table, by its path from the document.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, u32>,
}

#[derive(Deserialize, Serialize)]
pub struct LockedRegion {
    pub command: String,
    /// The checksum of the text between its markers.
    pub crc32: u32,
    #[serde(flatten)]
    pub figures: PrintedFigures,
}

/// Ignores line endings and trailing spaces, which version control and editors change.
pub fn compute_text_checksum(text: &str) -> u32 {
    crc32fast::hash(normalize_line_endings(text).lines().map(str::trim_end).join("\n").trim_end().as_bytes())
}

/// Like [`compute_text_checksum`] for a text file, and exact for any other.
pub fn compute_file_checksum(bytes: &[u8]) -> u32 {
    str::from_utf8(bytes).map_or_else(|_| crc32fast::hash(bytes), compute_text_checksum)
}

impl LockFile {
    /// Returns `None` if `bytes` are not a lock file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_str(&EncodedText::decode(bytes).ok()?.text).ok()
    }

    /// Returns the entry that printed `content`. Another command's entry counts only if `command` has none, as after
    /// the author has edited it.
    pub fn find_region(&self, command: &str, content: &str) -> Option<&LockedRegion> {
        let checksum = compute_text_checksum(content);
        let is_known_command = self.regions.iter().any(|region| region.command == command);
        // Blank content, as in a region that saves a file, identifies no entry.
        let accepts_any_command = !is_known_command && !content.trim().is_empty();
        self.regions
            .iter()
            .find(|region| region.crc32 == checksum && (accepts_any_command || region.command == command))
    }

    /// Serializes the lock as JSON, with one line for each row of a table, so that its diffs are readable.
    pub fn to_bytes(&self) -> Vec<u8> {
        let pretty = serde_json::to_string_pretty(self).expect("a lock file has only string keys");
        let mut output = String::new();
        let mut is_in_row = false;
        for (line, next_line) in pretty.lines().chain([""]).tuple_windows() {
            let starts_row =
                line.ends_with('[') && !line.contains("sentences") && next_line.trim_start().starts_with('"');
            output.push_str(if is_in_row { line.trim_start() } else { line });
            is_in_row = starts_row || is_in_row && !line.trim_start().starts_with(']');
            match is_in_row {
                true if line.ends_with(',') => output.push(' '),
                true => {}
                false => output.push('\n'),
            }
        }
        output.into_bytes()
    }
}
