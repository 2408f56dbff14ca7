//! The types of document that can have regions.

use std::path::Path;

use crate::request::Format;

/// The markup language of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// `.md`, including the dialects of Homebrewery and GM Binder.
    Markdown,
    /// `.html`.
    Html,
    /// `.typ`.
    Typst,
    /// `.tex`.
    Latex,
}

impl DocumentKind {
    /// Classifies `path` by its extension, ignoring letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_format(Format::from_extension(path.as_ref().extension()?.to_str()?)?)
    }

    /// Returns the kind of document that can hold a fragment in `format`.
    pub fn from_format(format: Format) -> Option<Self> {
        match format {
            Format::Markdown | Format::Homebrewery | Format::Gmbinder => Some(DocumentKind::Markdown),
            Format::Html => Some(DocumentKind::Html),
            Format::Typst => Some(DocumentKind::Typst),
            Format::Latex | Format::LatexDnd => Some(DocumentKind::Latex),
            _ => None,
        }
    }

    /// The format of a region that gives none.
    pub fn default_format(self) -> Format {
        match self {
            DocumentKind::Markdown => Format::Markdown,
            DocumentKind::Html => Format::Html,
            DocumentKind::Typst => Format::Typst,
            DocumentKind::Latex => Format::Latex,
        }
    }

    /// Formats a comment that holds `body`. In LaTeX it must be followed by a line ending.
    pub(super) fn format_comment(self, body: &str) -> String {
        match self {
            DocumentKind::Markdown | DocumentKind::Html => format!("<!-- {body} -->"),
            DocumentKind::Typst => format!("/* {body} */"),
            DocumentKind::Latex => format!("% {body}"),
        }
    }

    /// Returns the first comment delimiter in `command`. LaTeX's `%` is one only as part of a marker, since a target
    /// needs it.
    pub(super) fn find_delimiter(self, command: &str) -> Option<&'static str> {
        let delimiters: &[&str] = match self {
            DocumentKind::Markdown | DocumentKind::Html => &["<!--", "-->", "--!>"],
            DocumentKind::Typst => &["/*", "*/"],
            DocumentKind::Latex => &["% /spellodds", "%/spellodds", "% spellodds ", "\n"],
        };
        delimiters.iter().copied().find(|delimiter| command.contains(delimiter))
    }
}
