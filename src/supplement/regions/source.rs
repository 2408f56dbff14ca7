//! A decoded document, and locations in it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::document_kind::DocumentKind;
use crate::supplement::encoded_text::{EncodedText, find_line_ending};
use crate::{Error, Location, Result, SourceFile};

pub struct DocumentSource {
    pub kind: DocumentKind,
    pub encoded: EncodedText,
    /// The text with `\n` for each lone `\r`, which has the same offsets.
    pub file: Arc<SourceFile>,
    line_starts: Vec<usize>,
}

impl DocumentSource {
    pub fn decode(path: &Path, kind: DocumentKind, bytes: &[u8]) -> Result<Self> {
        let encoded = EncodedText::decode(bytes).map_err(|error| error.with_context(path.display()))?;
        let text = replace_lone_carriage_returns(&encoded.text);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        let file = Arc::new(SourceFile { name: path.display().to_string(), text });
        Ok(DocumentSource { kind, encoded, file, line_starts })
    }

    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// Returns the one-based number of the line that contains `offset`.
    pub fn get_line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// Returns the text of the line that contains `offset`, up to `offset`.
    pub fn get_line_prefix(&self, offset: usize) -> &str {
        &self.text()[self.line_starts[self.get_line_number(offset) - 1]..offset]
    }

    /// Returns the ending of the line that contains `offset`, or else of the previous line.
    pub fn get_line_ending(&self, offset: usize) -> &'static str {
        let line_index = self.get_line_number(offset).min(self.line_starts.len() - 1);
        let line_end = self.line_starts[line_index];
        let text = &self.encoded.text;
        find_line_ending(&text[text.floor_char_boundary(line_end.saturating_sub(2))..line_end]).unwrap_or("\n")
    }

    pub fn locate(&self, span: &Range<usize>) -> Location {
        Location::Span(self.file.clone(), span.clone())
    }

    /// Returns `error` and its sub-errors as a flat list, located at `span`. Their own locations become context.
    pub fn relocate_error(&self, error: &Error, span: &Range<usize>) -> Vec<Error> {
        let context = error.location().map(|location| format!("{location}: ")).unwrap_or_default();
        let message = format!("{context}{}", error.message());
        let mut relocated = if error.is_bad_input() { Error::input(message) } else { Error::failure(message) };
        if let Some(advice) = error.advice() {
            relocated = relocated.with_advice(advice.clone());
        }
        let sub_errors = error.sub_errors().iter().flat_map(|sub_error| self.relocate_error(sub_error, span));
        [relocated.with_location(&self.locate(span))].into_iter().chain(sub_errors).collect()
    }
}

pub fn replace_lone_carriage_returns(text: &str) -> String {
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}
