//! Sets members of JSON records. The text is serialized again, with its member order and its indentation.

use serde_json::{Map, Value};
use spellodds_core::{Error, Result};

use super::CellEdit;
use crate::json::is_single_record;

/// The indentation of serde_json's pretty printer.
const DEFAULT_INDENTATION: &str = "  ";

pub fn edit_json(text: &str, edits: &[CellEdit]) -> Result<String> {
    let values: serde_json::Result<Vec<Value>> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = values.map_err(|error| Error::input(format!("this is not valid JSON: {error}")))?;
    // JSON has no header, which is row 0.
    for edit in edits.iter().filter(|edit| edit.row_number > 0 && !edit.value.is_empty()) {
        let record = find_record(&mut values, edit).and_then(Value::as_object_mut);
        let record = record.ok_or_else(|| Error::input(format!("entry {} cannot be located", edit.row_number)))?;
        set_member(record, &edit.heading, edit);
    }

    let second_line = text.trim().lines().nth(1).unwrap_or_default();
    let indentation = &second_line[..second_line.len() - second_line.trim_start().len()];
    let lines: Vec<String> = values.iter().flat_map(|value| format_lines(value, indentation)).collect();
    Ok(lines.join(if text.contains("\r\n") { "\r\n" } else { "\n" }) + &text[text.trim_end().len()..])
}

fn format_lines(value: &Value, indentation: &str) -> Vec<String> {
    if indentation.is_empty() {
        return vec![value.to_string()];
    }
    let reindent = |line: &str| {
        let content = line.trim_start();
        indentation.repeat((line.len() - content.len()) / DEFAULT_INDENTATION.len()) + content
    };
    format!("{value:#}").lines().map(reindent).collect()
}

fn find_record<'a>(values: &'a mut [Value], edit: &CellEdit) -> Option<&'a mut Value> {
    let index = edit.row_number - 1;
    if values.len() > 1 || values.first()?.as_object().is_some_and(is_single_record) {
        return values.get_mut(index);
    }
    match &mut values[0] {
        Value::Object(members) => {
            if members.values().all(Value::is_object) {
                return members.values_mut().nth(index);
            }
            members.get_mut(&edit.worksheet)?.get_mut(index)
        }
        entries => entries.get_mut(index),
    }
}

/// Sets the member at the dotted `path`. A string stays a string.
fn set_member(members: &mut Map<String, Value>, path: &str, edit: &CellEdit) {
    if !members.contains_key(path)
        && let Some((name, subpath)) = path.split_once('.')
        && let Some(Value::Object(inner)) = members.get_mut(name)
    {
        return set_member(inner, subpath, edit);
    }
    let member = members.entry(path).or_insert(Value::Null);
    *member = match edit.value.parse() {
        Ok(number) if !member.is_string() => Value::Number(number),
        _ => edit.value.as_str().into(),
    };
}
