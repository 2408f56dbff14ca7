//! The preset dictionaries with which links and saved work are compressed.
//!
//! A dictionary is a frozen copy of the examples. Text that matches one costs only a few back-references, and decoding
//! never reads the examples of the running release. Stored links depend on every byte, so a change needs a new format
//! version.

use std::collections::HashSet;

const ENTRIES_2: &str = include_str!("../../formats/dictionary-2.txt");
const ENTRIES_3: &str = include_str!("../../formats/dictionary-3.txt");
/// A line break inside a JSON string.
const ESCAPED_NEWLINE: &str = "\\n";

pub const DICTIONARY_2: Dictionary = Dictionary { files: &[ENTRIES_2], mask_len: 8 };
pub const DICTIONARY_3: Dictionary = Dictionary { files: &[ENTRIES_2, ENTRIES_3], mask_len: 12 };

/// Entries that a bit mask selects.
pub struct Dictionary {
    /// One entry on each line, as it appears in a state's JSON. The last entry holds the field names and is always used.
    files: &'static [&'static str],
    /// In bytes.
    pub mask_len: usize,
}

impl Dictionary {
    /// Returns the mask of the entries whose path is in `json`, or of which a third, by length, occurs as its lines.
    /// DEFLATE's window is 32 KiB, which is too small for all of the entries.
    pub fn select_entries(&self, json: &str) -> Vec<u8> {
        let json_lines: HashSet<&str> = json.split(ESCAPED_NEWLINE).collect();
        let mut mask = vec![0; self.mask_len];
        for (index, entry) in self.entries().enumerate() {
            let shared_len: usize =
                entry.split(ESCAPED_NEWLINE).filter(|line| json_lines.contains(line)).map(str::len).sum();
            let path = entry.split(':').next().unwrap_or(entry);
            if 3 * shared_len >= entry.len() || json.contains(path) {
                mask[index / 8] |= 1 << (index % 8);
            }
        }
        mask
    }

    /// `mask` must have `mask_len` bytes.
    pub fn join_entries(&self, mask: &[u8]) -> Vec<u8> {
        let mut entries = self.entries();
        let field_names = entries.next_back();
        let selected = entries.enumerate().filter(|(index, _)| mask[index / 8] >> (index % 8) & 1 == 1);
        selected.map(|(_, entry)| entry).chain(field_names).flat_map(str::bytes).collect()
    }

    fn entries(&self) -> impl DoubleEndedIterator<Item = &'static str> {
        self.files.iter().flat_map(|file| file.lines())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dictionaries_are_frozen_and_fit_their_masks() {
        for (dictionary, expected_checksum) in [(DICTIONARY_2, 0x7f53_e83f), (DICTIONARY_3, 0xb203_d5c7)] {
            assert!(dictionary.entries().count() <= 8 * dictionary.mask_len);
            let all_entries = dictionary.join_entries(&vec![u8::MAX; dictionary.mask_len]);
            assert_eq!(crc32fast::hash(&all_entries), expected_checksum);
        }
    }
}
