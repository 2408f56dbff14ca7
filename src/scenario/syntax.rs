//! Parses TOML into a syntax tree whose scalars are text and whose nodes have source locations.
//!
//! A key's type decides later how its text is parsed, so `17`, `17.0` and `"17"` are equivalent.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use spellodds_core::text::{normalize_name, quote_input};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::files::FileKind;
use crate::rules::ErrorList;
use crate::{Advice, Control, Error, Location, Result, SourceFile};

/// A value and its location.
pub struct TomlNode {
    pub content: TomlContent,
    pub location: Location,
}

pub enum TomlContent {
    Scalar(String),
    List(Vec<TomlNode>),
    Table(Vec<TomlEntry>),
}

/// A key of a table, and its value.
pub struct TomlEntry {
    /// The key, with letter case and separators normalized.
    pub name: String,
    /// The key as written.
    pub raw_name: String,
    pub location: Location,
    pub value: TomlNode,
}

/// Maps a byte range of the parsed text to a location.
type LocateSpan<'a> = &'a dyn Fn(Range<usize>) -> Location;

impl TomlNode {
    /// Parses the value of an option or a cell. If `is_compound`, it is inline TOML or a list without brackets.
    pub fn parse_inline(text: &str, is_compound: bool, location: &Location) -> Result<TomlNode> {
        let text = text.trim();
        if !is_compound {
            return Ok(TomlNode::new_scalar(text, location));
        }
        if text.starts_with(['[', '{']) {
            let value = DeValue::parse(text).map_err(|error| {
                Error::input(format!("{} is not valid TOML: {}", quote_input(text), error.message()))
                    .with_location(location)
            })?;
            return convert_value(&value, &|_| location.clone());
        }
        let elements = match text {
            "" => Vec::new(),
            _ => text.split([',', ';']).map(|element| TomlNode::new_scalar(element.trim(), location)).collect(),
        };
        Ok(TomlNode { content: TomlContent::List(elements), location: location.clone() })
    }

    fn new_scalar(text: &str, location: &Location) -> Self {
        TomlNode { content: TomlContent::Scalar(text.into()), location: location.clone() }
    }

    /// Returns the text of a scalar. `subject` names the value in the error.
    pub fn as_text(&self, subject: &str) -> Result<&str> {
        match &self.content {
            TomlContent::Scalar(text) => Ok(text),
            _ => Err(Error::input(format!("{subject} must be text, in quotes")).with_location(&self.location)),
        }
    }

    /// Returns the elements of a list, or any other value as a list of one.
    pub fn as_list(&self) -> &[TomlNode] {
        if let TomlContent::List(elements) = &self.content { elements } else { std::slice::from_ref(self) }
    }
}

/// Parses `source` into its top-level entries. The error lists the first syntax error of each line.
pub fn parse_file(source: &Arc<SourceFile>) -> Result<Vec<TomlEntry>> {
    let (table, toml_errors) = DeTable::parse_recoverable(&source.text);
    // Every line of another type of file would repeat the same advice.
    let max_error_count = if diagnose_file_type(source).is_some() { 1 } else { ErrorList::MAX_LEN };
    let errors: ErrorList = toml_errors
        .iter()
        .take(max_error_count)
        .map(|error| (find_line_index(source, error), error))
        .unique_by(|&(line_index, _)| line_index)
        .sorted_by_key(|&(line_index, _)| line_index)
        .map(|(line_index, error)| convert_syntax_error(source, line_index, error))
        .collect();
    errors.into_result()?;
    convert_table(table.get_ref(), &|span| Location::Span(source.clone(), span))
}

fn convert_table(table: &DeTable<'_>, locate: LocateSpan<'_>) -> Result<Vec<TomlEntry>> {
    let mut seen_names: FxHashSet<String> = FxHashSet::default();
    let mut entries = Vec::new();
    for (key, value) in table {
        let raw_name = key.get_ref().to_string();
        let location = locate(key.span());
        // A threshold is an integer, whose minus sign must not be normalized as a separator.
        let name =
            raw_name.trim().parse::<i64>().map_or_else(|_| normalize_name(&raw_name), |number| number.to_string());
        if !seen_names.insert(name.clone()) {
            return Err(Error::input(format!("{} is given twice", quote_input(&name))).with_location(&location));
        }
        entries.push(TomlEntry { name, raw_name, location, value: convert_value(value, locate)? });
    }
    Ok(entries)
}

fn convert_value(value: &Spanned<DeValue<'_>>, locate: LocateSpan<'_>) -> Result<TomlNode> {
    let content = match value.get_ref() {
        DeValue::String(text) => TomlContent::Scalar(text.to_string()),
        DeValue::Integer(integer) => {
            TomlContent::Scalar(match i128::from_str_radix(integer.as_str(), integer.radix()) {
                // A plus sign is kept, since it distinguishes a modifier from a score.
                Ok(number) if !integer.as_str().starts_with('+') => number.to_string(),
                _ => integer.as_str().into(),
            })
        }
        DeValue::Float(float) => TomlContent::Scalar(float.as_str().into()),
        DeValue::Boolean(flag) => TomlContent::Scalar(flag.to_string()),
        DeValue::Datetime(date) => TomlContent::Scalar(date.to_string()),
        DeValue::Array(elements) => {
            TomlContent::List(elements.iter().map(|element| convert_value(element, locate)).try_collect()?)
        }
        DeValue::Table(table) => TomlContent::Table(convert_table(table, locate)?),
    };
    Ok(TomlNode { content, location: locate(value.span()) })
}

fn find_line_index(source: &SourceFile, error: &toml::de::Error) -> usize {
    source.text.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count()
}

fn convert_syntax_error(source: &Arc<SourceFile>, line_index: usize, toml_error: &toml::de::Error) -> Error {
    let location = Location::Span(source.clone(), toml_error.span().unwrap_or_default());
    let error = Error::input(format!("this is not valid TOML: {}", toml_error.message())).with_location(&location);
    let line = source.text.lines().nth(line_index).unwrap_or_default();
    match diagnose_file_type(source).or_else(|| diagnose_line(line, toml_error.message()).map(Advice::from)) {
        Some(advice) => error.with_advice(advice),
        None => error,
    }
}

/// Returns advice if `source` is some other type of file than TOML.
fn diagnose_file_type(source: &SourceFile) -> Option<Advice> {
    let name = source.name.to_lowercase();
    if source.text.starts_with("{\\rtf") {
        Some("the file is rich text; save it as plain text".into())
    } else if FileKind::is_system(&name) {
        Some("a system's file is named by a scenario file, as in system = \"my-magic.rules.toml\"".into())
    } else if name.ends_with(".csv") || name.ends_with(".tsv") {
        Some(Control::Book.advice("a spell list is read as a spellbook"))
    } else {
        None
    }
}

/// Returns advice for the most common causes of a syntax error in `line`.
fn diagnose_line(line: &str, parser_message: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '„', '‘']) || line.contains('’') && !line.contains('"') {
        Some("a word processor has made the quotes curly; use straight quotes, as in \"flux\"")
    } else if line.contains(['\u{a0}', '\u{202f}']) {
        Some("the line has a non-breaking space; retype its spaces")
    } else if line.starts_with("```") {
        Some("the backticks around an example are not part of it; delete this line")
    } else if line.contains('\\') {
        Some("write / in a file's path, in place of \\")
    } else if line.contains('=') && !line.contains(['"', '\'']) && !parser_message.contains("duplicate") {
        Some("words, dice and percentages need quotes, as in \"2d6\" or \"5%\"")
    } else {
        None
    }
}
