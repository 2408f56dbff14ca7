//! The location of a value in a file of rule tables, for error messages and for an editor.

use std::ops::Range;
use std::sync::Arc;

use spellodds_core::{Error, Location, SourceFile};
use toml::de::{DeTable, DeValue};

/// A span of the file, and the table and row that it belongs to.
#[derive(Clone, Debug)]
pub struct Cell {
    pub source: Arc<SourceFile>,
    pub span: Range<usize>,
    /// Such as "`mishap`, row 2". Empty at the top level.
    pub context: Arc<str>,
}

impl Cell {
    /// Another span of the same table and row.
    pub fn with_span(&self, span: Range<usize>) -> Cell {
        Cell { span, ..self.clone() }
    }

    pub fn with_context(&self, context: impl Into<Arc<str>>) -> Cell {
        Cell { context: context.into(), ..self.clone() }
    }

    pub fn location(&self) -> Location {
        Location::Span(self.source.clone(), self.span.clone())
    }

    /// Creates an input error here, whose message starts with the context.
    pub fn create_error(&self, message: impl Into<String>) -> Error {
        self.locate_error(Error::input(message))
    }

    pub fn locate_error(&self, error: Error) -> Error {
        let error = error.with_location(&self.location());
        if self.context.is_empty() { error } else { error.with_context(&self.context) }
    }
}

/// One segment of the path of a TOML value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CellSegment {
    /// A key, as written.
    Key(String),
    /// A zero-based index into a list.
    Index(usize),
}

/// Returns the path of the TOML key or value at which `error` is located, or `None` if it is not located in a file.
/// The path is empty if the error concerns the whole file, as a syntax error does.
pub fn locate_cell(error: &Error) -> Option<Vec<CellSegment>> {
    let Location::Span(source, span) = error.location()? else { return None };
    let document = DeTable::parse(&source.text).ok();
    let mut path = document.and_then(|table| find_reversed_path(&DeValue::Table(table.into_inner()), span));
    path.iter_mut().for_each(|path| path.reverse());
    Some(path.unwrap_or_default())
}

/// Finds the innermost descendant of `value` whose key or value has exactly `span`.
fn find_reversed_path(value: &DeValue<'_>, span: &Range<usize>) -> Option<Vec<CellSegment>> {
    let children: Vec<_> = match value {
        DeValue::Table(table) => {
            table.iter().map(|(key, child)| (CellSegment::Key(key.get_ref().to_string()), key.span(), child)).collect()
        }
        DeValue::Array(elements) => {
            elements.iter().enumerate().map(|(index, child)| (CellSegment::Index(index), child.span(), child)).collect()
        }
        _ => return None,
    };
    children.into_iter().find_map(|(segment, key_span, child)| {
        let is_match = key_span == *span || child.span() == *span;
        let mut path = find_reversed_path(child.get_ref(), span).or(is_match.then(Vec::new))?;
        path.push(segment);
        Some(path)
    })
}
