//! The user's documents with live regions, and the files that their commands name.

use spellodds::supplement::DocumentKind;
use spellodds::{Error, Notice, Result};

use super::app_state::{AppState, View};
use crate::files::virtual_fs::{EXAMPLES, ListContent, get_file_name, get_stem};

const SAMPLE_NAME: &str = "Chapter.md";
const SAMPLE_TEXT: &str = include_str!("sample-document.md");
const MAX_DOCUMENT_MEGABYTES: usize = 4;
/// Part of every closing marker.
const MARKER_WORD: &str = "/spellodds";

/// Returns whether a file is of a type that can hold regions, and has one.
pub fn is_document(name: &str, bytes: &[u8]) -> bool {
    DocumentKind::from_path(name).is_some() && String::from_utf8_lossy(bytes).contains(MARKER_WORD)
}

/// Returns whether `text` has `path`, or its file name, as a whole argument or the end of one.
pub fn mentions_path(text: &str, path: &str) -> bool {
    let name = get_file_name(path);
    let is_name_character = |character: char| character.is_alphanumeric() || "-_".contains(character);
    text.match_indices(name).any(|(index, _)| !text[..index].ends_with(is_name_character))
}

/// Returns `name`, with a number before its extension if it `is_used`.
pub fn find_unused_name(name: &str, is_used: impl Fn(&str) -> bool) -> String {
    let (stem, extension) = name.split_at(get_stem(name).len());
    let numbered = (2_u32..).map(|number| format!("{stem} {number}{extension}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_used(name)).unwrap_or_default()
}

fn to_lossy_text(content: &ListContent) -> String {
    String::from_utf8_lossy(&content.to_bytes().unwrap_or_default()).into_owned()
}

impl AppState {
    pub fn populate_document(&mut self) {
        if self.documents.is_empty() {
            self.insert_document(SAMPLE_NAME.into(), ListContent::new(SAMPLE_TEXT.as_bytes()));
        } else if !self.documents.contains_key(&self.document) {
            self.document = self.documents.keys().next().cloned().unwrap_or_default();
        }
    }

    /// Replaces the content of the document `name`, and selects it.
    pub fn set_document(&mut self, name: String, content: ListContent) -> Result<()> {
        if DocumentKind::from_path(&name).is_none() {
            return Err(Error::input(format!("{name} is not a .md, .html, .typ or .tex file")));
        }
        if content.to_bytes()?.len() > MAX_DOCUMENT_MEGABYTES << 20 {
            return Err(Error::input(format!("{name} is past the limit of {MAX_DOCUMENT_MEGABYTES} MB")));
        }
        self.insert_document(name, content);
        Ok(())
    }

    /// Adds and selects a document. If another has that `name`, it gets a numbered one.
    pub fn add_document(&mut self, name: &str, content: ListContent) -> Result<Option<Notice>> {
        let unused_name =
            find_unused_name(name, |name| self.documents.get(name).is_some_and(|other| *other != content));
        self.set_document(unused_name.clone(), content)?;
        self.view = View::Document;
        Ok((unused_name != name).then(|| Notice::note(format!("{name} was already here, so this is {unused_name}"))))
    }

    /// Returns the paths of the files that any document names.
    pub fn find_document_inputs(&self) -> impl Iterator<Item = &str> {
        let texts: Vec<String> = self.documents.values().map(to_lossy_text).collect();
        self.files.paths().filter(move |path| texts.iter().any(|text| mentions_path(text, path)))
    }

    /// Returns whether any document names the spell list `name`.
    pub fn is_list_in_document(&self, name: &str) -> bool {
        self.documents.values().any(|content| mentions_path(&to_lossy_text(content), name))
    }

    /// Also copies the examples that the document names by their whole paths, unless the work has such a file.
    fn insert_document(&mut self, name: String, content: ListContent) {
        let text = to_lossy_text(&content);
        for path in EXAMPLES.paths().filter(|path| text.contains(&format!(" {path} "))) {
            if self.files.resolve(path).is_none() {
                self.copy_example(path);
            }
        }
        self.documents.insert(name.clone(), content);
        self.document = name;
    }
}
