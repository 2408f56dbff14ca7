//! Replaces key paths, measure identifiers and file paths in messages with the names that the page shows.

use std::cell::LazyCell;

use itertools::Itertools;
use spellodds::scenario::{Draft, KeyPath};
use spellodds::study::Measure;
use spellodds_core::text::capitalize;

use crate::diagnostic::{ErrorView, NoticeView};
use crate::files::file_index::FileIndex;
use crate::files::virtual_fs::{VirtualFs, get_stem, is_system, is_toml};

pub struct Labeler<'a> {
    files: &'a VirtualFs,
    index: FileIndex<'a>,
    /// Supplies the keys and tallies. It is read only if some text names one.
    draft: LazyCell<Option<Draft>, Box<dyn FnOnce() -> Option<Draft> + 'a>>,
}

impl<'a> Labeler<'a> {
    pub fn new(files: &'a VirtualFs, read_draft: impl FnOnce() -> Option<Draft> + 'a) -> Self {
        Labeler { files, index: FileIndex::new(files), draft: LazyCell::new(Box::new(read_draft)) }
    }

    pub fn relabel_error(&self, error: &mut ErrorView) {
        error.causes.iter_mut().for_each(|cause| self.relabel_error(cause));
        if let Some(span) = &mut error.span {
            span.path = self.files.resolve(&span.path).unwrap_or(&span.path).to_owned();
            error.location = Some(format!("{}, line {}", self.describe_file(&span.path), span.line));
            // A system's author writes key paths, so its errors keep them.
            if is_system(&span.path) {
                return;
            }
        } else if let Some(path) = error.location.as_deref().and_then(|location| self.files.resolve(location)) {
            error.location = Some(self.describe_file(path));
        }
        error.message = self.relabel_text(&error.message);
        if let Some(advice) = &mut error.advice {
            advice.message = self.relabel_text(&advice.message);
        }
    }

    pub fn relabel_notice(&self, notice: &mut NoticeView) {
        notice.message = self.relabel_text(&notice.message);
        if let Some(advice) = &mut notice.advice {
            advice.message = self.relabel_text(&advice.message);
        }
    }

    fn describe_file(&self, path: &str) -> String {
        if !is_system(path) {
            return self.index.get_title(path);
        }
        format!("The rules of {}", self.index.get_title(self.index.find_dependents(path).next().unwrap_or(path)))
    }

    pub fn relabel_text(&self, text: &str) -> String {
        // The library prefixes some messages with a file's path or stem.
        if let Some((prefix, remainder)) = text.split_once(": ")
            && let Some(path) =
                self.files.paths().find(|path| *path == prefix || is_toml(path) && get_stem(path) == prefix)
        {
            return format!("{}: {}", self.describe_file(path), self.relabel_text(remainder));
        }
        if text.matches('`').count() % 2 == 1 {
            return text.into();
        }
        let relabel_piece = |(index, piece): (usize, &str)| match index % 2 {
            0 => piece.to_owned(),
            _ => self.find_label(piece).map_or_else(|| format!("`{piece}`"), |label| format!("“{label}”")),
        };
        text.split('`').enumerate().map(relabel_piece).join("")
    }

    fn find_label(&self, identifier: &str) -> Option<String> {
        if self.files.contains(identifier) {
            return Some(self.describe_file(identifier));
        }
        // An undotted word may be the user's own input.
        if !identifier.contains('.') {
            return None;
        }
        let draft = self.draft.as_ref()?;
        let (key_path, value) =
            identifier.split_once('=').map_or((identifier, None), |(key, value)| (key.trim(), Some(value.trim())));
        let label = match KeyPath::new(draft.settings.keys(), key_path) {
            Ok(address) => capitalize(address.label()),
            Err(_) => capitalize(&Measure::new(&draft.system.manual, key_path).ok()?.to_string()),
        };
        Some([label.as_str()].into_iter().chain(value).join(": "))
    }
}
