//! Edits to a TOML file that preserve its comments, spelling and layout.

use serde::{Deserialize, Serialize};
use spellodds::supplement::toml_items::{find_key, format_multiline, get_or_create_child, replace_value};
use spellodds::{Error, Result, rules};
use spellodds_core::text::{normalize_name, quote_input};
use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Key, Table, Value};
use tsify::Tsify;

use super::toml_view::{format_item, get_child, get_elements};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct TomlEdit {
    pub target: EditTarget,
    pub operation: EditOperation,
}

/// A location in a file, and how to write there. It is opaque to the TypeScript side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct EditTarget {
    pub segments: Vec<PathSegment>,
    pub syntax: InputSyntax,
    /// For part of a value that the file omits: that value's depth in `segments`, and its effective value as TOML.
    pub inherited: Option<(usize, String)>,
    /// The key path of an array that refers to this table by name.
    pub referrer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum PathSegment {
    Key(String),
    /// The key at this zero-based index in its table. Unlike `Key`, it stays valid while the key is renamed.
    KeyAt(usize),
    /// A zero-based array index, and the key for which a bare value there is shorthand.
    Element(usize, Option<String>),
}

/// How input text is converted to a TOML value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum InputSyntax {
    /// A number or a boolean if it parses as one, otherwise a string.
    #[default]
    Scalar,
    String,
    /// Comma-separated scalars.
    List,
    /// A list if the text contains a comma, otherwise a scalar.
    ScalarOrList,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum EditOperation {
    /// Writes input text. Blank text removes a named key.
    SetInput(String),
    SetStrings(Vec<String>),
    /// Writes a value given as TOML.
    SetToml(String),
    /// Appends a value given as TOML to an array.
    Append(String),
    CreateTable,
    Remove,
    /// Swaps an array element with its predecessor.
    MoveUp,
    Rename(String),
}

impl EditOperation {
    pub fn from_value(value: &rules::KeyValue) -> Self {
        EditOperation::SetToml(value.as_single_integer().map_or_else(|| value.to_toml(), |number| number.to_string()))
    }
}

impl EditTarget {
    pub fn from_key_path(key_path: &str) -> Self {
        EditTarget {
            segments: key_path.split('.').map(|name| PathSegment::Key(name.into())).collect(),
            ..Self::default()
        }
    }

    pub fn join(&self, segment: PathSegment) -> Self {
        EditTarget { segments: [&self.segments[..], &[segment]].concat(), referrer: None, ..self.clone() }
    }
}

impl TomlEdit {
    pub fn new(target: EditTarget, operation: EditOperation) -> Self {
        TomlEdit { target, operation }
    }

    pub fn set_string(key_path: &str, text: &str) -> Self {
        let target = EditTarget { syntax: InputSyntax::String, ..EditTarget::from_key_path(key_path) };
        TomlEdit::new(target, EditOperation::SetInput(text.into()))
    }

    pub fn remove_key(key_path: &str) -> Self {
        TomlEdit::new(EditTarget::from_key_path(key_path), EditOperation::Remove)
    }

    /// Returns `text` with this edit applied.
    pub fn apply(&self, text: &str) -> Result<String> {
        let mut document = parse_document(text)?;
        let root = document.as_item_mut();
        if let Some((depth, toml)) = &self.target.inherited {
            let segments =
                resolve_key_indices(root, self.target.segments.get(..*depth).ok_or_else(stale_target_error)?)?;
            let item = get_or_create(root, &segments)?;
            if item.is_none() {
                replace_value(item, parse_value(toml)?);
            }
        }
        let target = EditTarget { segments: resolve_key_indices(root, &self.target.segments)?, ..self.target.clone() };
        let operation = match &self.operation {
            EditOperation::SetInput(input) if input.trim().is_empty() && is_named_key(&target.segments) => {
                &EditOperation::Remove
            }
            operation => operation,
        };
        if *operation == EditOperation::Remove
            && let Some(edited) = remove_key_line(text, &target.segments)
        {
            return Ok(edited);
        }
        apply_operation(root, &target, operation)?;
        Ok(document.to_string())
    }
}

pub fn parse_document(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|_| Error::input("the file is not valid TOML").with_advice("mend its text first"))
}

pub fn apply_edits(text: &str, edits: &[TomlEdit]) -> Result<String> {
    edits.iter().try_fold(text.to_owned(), |text, edit| edit.apply(&text))
}

/// Returns the item at `segments`, if it exists.
pub fn find_item<'a>(root: &'a Item, segments: &[PathSegment]) -> Option<&'a Item> {
    segments.iter().try_fold(root, |item, segment| match segment {
        PathSegment::Key(name) => get_child(item, name),
        PathSegment::KeyAt(index) => Some(item.as_table_like()?.iter().nth(*index)?.1),
        PathSegment::Element(index, _) => get_elements(item).get(*index).copied(),
    })
}

/// Replaces each `KeyAt` with the `Key` that it now denotes.
fn resolve_key_indices(root: &Item, segments: &[PathSegment]) -> Result<Vec<PathSegment>> {
    let resolve = |(depth, segment): (usize, &PathSegment)| match segment {
        PathSegment::KeyAt(index) => {
            let table = find_item(root, &segments[..depth])?.as_table_like()?;
            Some(PathSegment::Key(table.iter().nth(*index)?.0.into()))
        }
        segment => Some(segment.clone()),
    };
    segments.iter().enumerate().map(resolve).collect::<Option<_>>().ok_or_else(stale_target_error)
}

/// Returns whether the target can be omitted, which an array element or a threshold row cannot.
fn is_named_key(segments: &[PathSegment]) -> bool {
    matches!(segments.last(), Some(PathSegment::Key(name)) if name.parse::<i64>().is_err())
}

fn apply_operation(root: &mut Item, target: &EditTarget, operation: &EditOperation) -> Result<()> {
    use EditOperation::*;
    let segments = &target.segments;
    let (last, parent) = segments.split_last().ok_or_else(stale_target_error)?;
    match (operation, last) {
        (SetInput(input), _) => replace_value(get_or_create(root, segments)?, parse_input(input, target.syntax)),
        (SetStrings(strings), _) => replace_value(get_or_create(root, segments)?, strings.iter().collect()),
        (SetToml(toml), _) => replace_value(get_or_create(root, segments)?, parse_value(toml)?),
        (Append(toml), _) => append_element(get_or_create(root, segments)?, parse_value(toml)?),
        (CreateTable, _) => {
            let is_inline = get_or_create(root, parent)?.is_value();
            get_or_create(root, segments)?.or_insert(if is_inline {
                InlineTable::new().into()
            } else {
                Table::new().into()
            });
        }
        (Remove, PathSegment::Element(index, _)) => remove_element(get_or_create(root, parent)?, *index)?,
        (MoveUp, PathSegment::Element(index, _)) => move_element_up(get_or_create(root, parent)?, *index)?,
        (Remove, PathSegment::Key(name)) => {
            remove_key(get_or_create(root, parent)?, name);
            update_referrer(root, target, name, None)?;
        }
        (Rename(new_name), PathSegment::Key(name)) => {
            rename_key(get_or_create(root, parent)?, name, new_name.trim())?;
            update_referrer(root, target, name, Some(new_name.trim()))?;
        }
        (Remove | MoveUp | Rename(_), _) => return Err(stale_target_error()),
    }
    Ok(())
}

/// Renames `old_name` in the array that refers to `target`, or removes it if `new_name` is `None`.
fn update_referrer(root: &mut Item, target: &EditTarget, old_name: &str, new_name: Option<&str>) -> Result<()> {
    let Some(referrer) = target.referrer.as_deref().map(EditTarget::from_key_path) else { return Ok(()) };
    let Some(array) = find_item(root, &referrer.segments) else { return Ok(()) };
    let names: Vec<String> = get_elements(array)
        .into_iter()
        .map(format_item)
        .filter_map(|name| {
            if normalize_name(&name) == normalize_name(old_name) { new_name.map(String::from) } else { Some(name) }
        })
        .collect();
    let operation = if names.is_empty() { EditOperation::Remove } else { EditOperation::SetStrings(names) };
    apply_operation(root, &referrer, &operation)
}

fn parse_scalar(input: &str) -> Value {
    match input.trim().parse::<Value>() {
        Ok(value @ (Value::Integer(_) | Value::Float(_) | Value::Boolean(_))) => value,
        _ => input.trim().into(),
    }
}

fn parse_input(input: &str, syntax: InputSyntax) -> Value {
    match syntax {
        InputSyntax::String => input.into(),
        InputSyntax::Scalar => parse_scalar(input),
        _ if let Ok(array @ Value::Array(_)) = input.trim().parse() => array,
        InputSyntax::ScalarOrList if !input.contains([',', ';']) => parse_scalar(input),
        _ if parse_scalar(input).is_integer() => parse_scalar(input),
        _ => input.split([',', ';']).filter(|element| !element.trim().is_empty()).map(parse_scalar).collect(),
    }
}

pub fn stale_target_error() -> Error {
    Error::input("the file no longer has that part")
}

fn parse_value(toml: &str) -> Result<Value> {
    toml.parse().map_err(|_| stale_target_error())
}

/// Returns the item at `segments`, creating tables and expanding shorthand on the way.
pub fn get_or_create<'a>(mut item: &'a mut Item, segments: &[PathSegment]) -> Result<&'a mut Item> {
    let mut is_inline = false;
    for segment in segments {
        if item.is_none() && matches!(segment, PathSegment::Key(_)) {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = if is_inline { InlineTable::new().into() } else { table.into() };
        }
        is_inline = !item.is_table();
        item = match segment {
            PathSegment::Key(name) => get_or_create_child(item, name).ok_or_else(stale_target_error)?,
            PathSegment::KeyAt(_) => return Err(stale_target_error()),
            PathSegment::Element(index, shorthand_key) => {
                let element = convert_to_array(item).get_mut(*index).ok_or_else(stale_target_error)?;
                if !element.is_table_like()
                    && let (Some(key), Some(value)) = (shorthand_key, element.as_value())
                {
                    let table = InlineTable::from_iter([(key, value.clone().decorated(" ", " "))]);
                    replace_value(element, table.into());
                }
                element
            }
        };
    }
    Ok(item)
}

/// Wraps a bare value in an array.
pub fn convert_to_array(item: &mut Item) -> &mut Item {
    if !item.is_array() && !item.is_array_of_tables() {
        let element = item.clone().into_value().map(|element| element.decorated("", ""));
        replace_value(item, Array::from_iter(element).into());
    }
    item
}

pub fn get_prefix(value: &Value) -> String {
    value.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or_default().into()
}

fn append_element(array: &mut Item, element: Value) {
    match (convert_to_array(array), element) {
        (Item::ArrayOfTables(tables), Value::InlineTable(table)) => tables.push(table.into_table()),
        (Item::Value(Value::Array(array)), element) => {
            let last_prefix = array.iter().last().map(get_prefix).unwrap_or_default();
            if let Some((_, indent)) = last_prefix.rsplit_once('\n') {
                // A comment after the last element stays on that element's line.
                let comment = array.trailing().as_str().unwrap_or_default().trim_end().to_owned();
                array.push_formatted(element.decorated(format!("{comment}\n{indent}"), ""));
                array.set_trailing_comma(true);
                array.set_trailing("\n");
            } else {
                array.push(element);
                format_multiline(array);
            }
        }
        _ => {}
    }
}

fn remove_element(array: &mut Item, index: usize) -> Result<()> {
    match convert_to_array(array) {
        Item::ArrayOfTables(tables) if index < tables.len() => drop(tables.remove(index)),
        Item::Value(Value::Array(array)) if index < array.len() => {
            // An element's prefix holds the previous line's comment, so it moves to the successor.
            let prefix = get_prefix(&array.remove(index));
            match array.get_mut(index) {
                Some(successor) => successor.decor_mut().set_prefix(prefix),
                None => array.set_trailing(prefix.trim_end_matches([' ', '\t'])),
            }
        }
        _ => return Err(stale_target_error()),
    }
    Ok(())
}

fn move_element_up(array: &mut Item, index: usize) -> Result<()> {
    let previous_index = index.checked_sub(1).ok_or_else(stale_target_error)?;
    let previous = array.get(previous_index).cloned().ok_or_else(stale_target_error)?;
    let current = array.get(index).cloned().ok_or_else(stale_target_error)?;
    for (index, mut element) in [(previous_index, current), (index, previous)] {
        match (&mut element, &array[index]) {
            (Item::Table(new), Item::Table(old)) => new.set_position(old.position()),
            (Item::Value(new), Item::Value(old)) => *new.decor_mut() = old.decor().clone(),
            _ => {}
        }
        array[index] = element;
    }
    Ok(())
}

pub fn remove_key(item: &mut Item, name: &str) {
    if let Some(table) = item.as_table_like_mut()
        && let Some(key) = find_key(table, name).map(String::from)
    {
        table.remove(&key);
    }
    if let Some(table) = item.as_inline_table_mut() {
        table.fmt();
    }
}

/// Renames a key, preserving its index in the table.
pub fn rename_key(item: &mut Item, old_name: &str, new_name: &str) -> Result<()> {
    let table = item.as_table_like_mut().ok_or_else(stale_target_error)?;
    let old_key = find_key(table, old_name).ok_or_else(stale_target_error)?.to_owned();
    if new_name.is_empty() {
        return Err(Error::input("it needs a name"));
    }
    if find_key(table, new_name).is_some_and(|key| key != old_key) {
        return Err(Error::input(format!("there is already a {}", quote_input(new_name))));
    }
    let entries = table.iter().filter_map(|(name, _)| table.get_key_value(name));
    let entries: Vec<(Key, Item)> = entries.map(|(key, item)| (key.clone(), item.clone())).collect();
    table.clear();
    for (key, item) in entries {
        let key = if key.get() == old_key { Key::new(new_name).with_leaf_decor(key.leaf_decor().clone()) } else { key };
        table.entry_format(&key).or_insert(item);
    }
    Ok(())
}

/// Removes a key that occupies a whole line. The comments above and after it are kept, which `toml_edit` would drop.
fn remove_key_line(text: &str, segments: &[PathSegment]) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let (PathSegment::Key(name), parent) = segments.split_last()? else { return None };
    let table = find_item(document.as_item(), parent).filter(|table| table.is_table())?;
    let span = get_child(table, name)?.as_value()?.span()?;
    let line_start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let remainder = text[span.end..].trim_start_matches([' ', '\t']);
    Some([&text[..line_start], remainder.strip_prefix('\n').unwrap_or(remainder)].concat())
}
