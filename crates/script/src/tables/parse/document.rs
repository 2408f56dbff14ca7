//! The TOML tree of a file of rule tables, in which each node knows its table and row.

use std::sync::Arc;

use itertools::Itertools;
use spellodds_core::rules::{ErrorList, numbers};
use spellodds_core::text::{format_thousands, normalize_name, quote_input, suggest_names};
use spellodds_core::{Error, Result, SourceFile};
use toml::de::{DeTable, DeValue};

use crate::tables::cell::Cell;
use crate::tables::limits::MAX_CELL_LEN;

pub struct Node {
    pub value: NodeValue,
    pub cell: Cell,
}

pub enum NodeValue {
    Text(String),
    /// A number, as text.
    Number(String),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

pub struct Entry {
    /// As written.
    pub key: String,
    pub key_cell: Cell,
    pub node: Node,
}

/// The valid entries of a table, by normalized name.
pub struct Fields<'n>(Vec<(String, &'n Entry)>);

impl<'n> Fields<'n> {
    pub fn get_entry(&self, name: &str) -> Option<&'n Entry> {
        self.0.iter().find(|(field, _)| field == name).map(|&(_, entry)| entry)
    }

    pub fn get(&self, name: &str) -> Option<&'n Node> {
        self.get_entry(name).map(|entry| &entry.node)
    }
}

pub fn parse_document(source: &Arc<SourceFile>) -> Result<Node> {
    let root_cell = Cell { source: source.clone(), span: 0..0, context: "".into() };
    let table = DeTable::parse(&source.text).map_err(|error| explain_syntax_error(&error, &root_cell))?;
    Ok(convert_value(&DeValue::Table(table.into_inner()), root_cell, &mut Vec::new()))
}

fn explain_syntax_error(toml_error: &toml::de::Error, root_cell: &Cell) -> Error {
    let cell = root_cell.with_span(toml_error.span().unwrap_or_default());
    let text = &cell.source.text;
    let line_start = text[..text.floor_char_boundary(cell.span.start)].rfind('\n').map_or(0, |offset| offset + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    if toml_error.message().contains("duplicate key") {
        let name = text.get(cell.span.clone()).unwrap_or_default();
        return cell.create_error(format!("{} is declared twice", quote_input(name)));
    }
    let advice = if line.contains(['“', '”', '„', '‘']) {
        r#"a word processor has made the quotes curly; use straight quotes, as in "10+""#
    } else if line.contains(['\u{a0}', '\u{202f}']) {
        "the line has a non-breaking space; retype its spaces"
    } else if line.starts_with("```") {
        "the backticks around an example are not part of it; delete this line"
    } else {
        r#"put ranges, dice and words in quotes, as in total = "12-13", and a comma after each row"#
    };
    cell.create_error(format!("this is not valid TOML: {}", toml_error.message())).with_advice(advice)
}

/// `path` holds the keys of `value` as written, and its one-based indices.
fn convert_value(value: &DeValue<'_>, mut cell: Cell, path: &mut Vec<String>) -> Node {
    if let Some(context) = format_context(path, matches!(value, DeValue::Array(_))) {
        cell = cell.with_context(context);
    }
    let mut convert_child = |segment: String, child: &toml::Spanned<DeValue<'_>>| {
        path.push(segment);
        let node = convert_value(child.get_ref(), cell.with_span(child.span()), path);
        path.pop();
        node
    };
    let value = match value {
        DeValue::String(text) => NodeValue::Text(text.to_string()),
        DeValue::Integer(integer) => NodeValue::Number(
            i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.as_str().into(), |number| number.to_string()),
        ),
        DeValue::Float(float) => NodeValue::Number(float.as_str().into()),
        DeValue::Boolean(flag) => NodeValue::Flag(*flag),
        DeValue::Datetime(date) => NodeValue::Text(date.to_string()),
        DeValue::Array(elements) => NodeValue::List(
            (1..).zip(elements.iter()).map(|(number, child)| convert_child(format!("{number}"), child)).collect(),
        ),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, child)| {
                let node = convert_child(key.get_ref().to_string(), child);
                Entry { key: key.get_ref().to_string(), key_cell: node.cell.with_span(key.span()), node }
            });
            NodeValue::Table(entries.collect())
        }
    };
    Node { value, cell }
}

/// Names the table, row or declaration that starts at `path`, if one does.
fn format_context(path: &[String], is_list: bool) -> Option<String> {
    let (section, rest) = path.split_first()?;
    Some(match (normalize_name(section).as_str(), rest) {
        ("cast", []) => "`cast`".into(),
        ("cast", [_, number]) if normalize_name(&rest[0]) == "rows" => format!("`cast`, row {number}"),
        ("tables", [name]) => quote_input(name),
        ("tables", [name, field, number]) if normalize_name(field) == "rows" => {
            format!("{}, row {number}", quote_input(name))
        }
        ("after", []) if !is_list => "`after`".into(),
        ("after", [number]) if number.parse::<usize>().is_ok() => format!("`after`, row {number}"),
        ("counters", [name]) => format!("counter {}", quote_input(name)),
        ("keys", [table, name]) => format!("key {}", quote_input(&format!("{table}.{name}"))),
        _ => return None,
    })
}

/// Fails at `cell` if there are more than `limit` of `noun`, which is plural.
pub fn check_count(count: usize, limit: usize, noun: &str, cell: &Cell) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let [count, limit] = [count, limit].map(|number| format_thousands(number as u64));
    Err(cell.create_error(format!("there are {count} {noun}; the limit is {limit}")))
}

impl Node {
    /// The elements of a list, or any other value as a list of one.
    pub fn as_list(&self) -> &[Node] {
        if let NodeValue::List(elements) = &self.value { elements } else { std::slice::from_ref(self) }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, NodeValue::Table(_))
    }

    /// Reads a table. `example` shows one in the error.
    pub fn read_entries(&self, example: &str) -> Result<&[Entry]> {
        match &self.value {
            NodeValue::Table(entries) => Ok(entries),
            _ => Err(self.cell.create_error(format!("{} must be a table, such as {example}", self.quote_source()))),
        }
    }

    pub fn read_fields(&self, names: &[&str], errors: &mut ErrorList) -> Fields<'_> {
        let mut fields = Fields(Vec::new());
        for entry in errors.record(self.read_entries(&format!("{{ {} = … }}", names[0]))).unwrap_or_default() {
            let name = normalize_name(&entry.key);
            if !names.contains(&name.as_str()) {
                let error = entry.key_cell.create_error(format!("{} is not a field here", quote_input(&entry.key)));
                errors.push(error.with_advice(match name.as_str() {
                    "tallies" => "move it to the top of the file, above the first [section]".into(),
                    _ => suggest_names(&name, names),
                }));
            } else if fields.get(&name).is_some() {
                errors.push(entry.key_cell.create_error(format!("`{name}` is given twice")));
            } else {
                fields.0.push((name, entry));
            }
        }
        fields
    }

    /// Reads a scalar as text, with each run of whitespace as one space.
    pub fn read_line(&self) -> Result<String> {
        match &self.value {
            NodeValue::Text(text) | NodeValue::Number(text) => {
                check_count(text.chars().count(), MAX_CELL_LEN, "characters in this value", &self.cell)?;
                let is_separator = |character: char| character.is_whitespace() || character.is_control();
                Ok(text.split(is_separator).filter(|word| !word.is_empty()).join(" "))
            }
            NodeValue::Flag(flag) => Ok(flag.to_string()),
            _ => Err(self.cell.create_error(format!("{} must be one value, in quotes", self.quote_source()))),
        }
    }

    pub fn read_flag(&self) -> Result<bool> {
        numbers::parse_boolean(&self.read_line()?).map_err(|message| self.cell.create_error(message))
    }

    pub fn read_integer(&self) -> Result<i64> {
        numbers::parse_integer(&self.read_line()?).map_err(|message| self.cell.create_error(message))
    }

    fn quote_source(&self) -> String {
        quote_input(self.cell.source.text.get(self.cell.span.clone()).unwrap_or_default())
    }
}
