//! Sets fields of delimited text by splicing, so that quoting, padding and line endings are kept.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use spellodds_core::{Error, Result};

use super::{CellEdit, group_by_row};
use crate::delimited::SEPARATORS;
use crate::quote_scanner::{CharacterClass, classify_characters};
use crate::worksheet::Row;

/// The byte range of each field of one record. It has at least one.
type Record = Vec<Range<usize>>;

pub fn edit_rows(text: &str, sample_row: &Row, edits: &[CellEdit]) -> Result<String> {
    let mut candidates = SEPARATORS.into_iter().rev().map(|separator| (separator, split_records(text, separator)));
    let (separator, records) = candidates
        .find(|(_, records)| {
            records.get(sample_row.number - 1).is_some_and(|record| matches_row(text, record, sample_row))
        })
        .ok_or_else(|| Error::input("its cells cannot be located").with_advice("save it as CSV or JSON"))?;

    let edits_by_row = group_by_row(edits);
    let heading_edits =
        edits_by_row.iter().next().filter(|(_, edits)| edits.values().all(|edit| edit.value == edit.heading));
    let header_line =
        heading_edits.and_then(|(number, _)| records.get(number - 1)).map(|record| get_line(text, record));
    let mut output = String::new();
    let mut copied_len = 0;
    let mut follows_header = false;
    for (number, record) in (1..).zip(&records) {
        let line = get_line(text, record);
        let is_header = header_line == Some(line);
        // A repeated header gets the new headings too, and so does the delimiter row of a Markdown table.
        let is_delimiter_row = follows_header && line.contains('-') && line.chars().all(|c| "|:- ".contains(c));
        follows_header = is_header;
        let row_edits = match heading_edits {
            Some((_, heading_edits)) if is_header || is_delimiter_row => Some(heading_edits),
            _ => edits_by_row.get(&number),
        };
        let Some(row_edits) = row_edits else { continue };
        let values =
            row_edits.iter().map(|(&column, edit)| (column, if is_delimiter_row { "---" } else { &edit.value }));
        output.push_str(&text[copied_len..record[0].start]);
        output.push_str(&edit_record(text, record, separator, values.collect()));
        copied_len = record[0].start + line.len();
    }
    Ok(output + &text[copied_len..])
}

fn get_line<'a>(text: &'a str, record: &Record) -> &'a str {
    &text[record[0].start..record[record.len() - 1].end]
}

/// An empty line is a record, as in a spreadsheet's row numbers.
fn split_records(text: &str, separator: char) -> Vec<Record> {
    let unix_text = text.replace('\r', "\n");
    let mut records = Vec::new();
    let mut record = Record::new();
    let mut field_start = 0;
    for ((offset, _), (_, class)) in text.char_indices().zip(classify_characters(&unix_text, &[separator])) {
        match class {
            CharacterClass::Separator if separator == '|' && text[..offset].ends_with('\\') => continue,
            CharacterClass::Separator => record.push(field_start..offset),
            CharacterClass::Newline if text[..offset].ends_with('\r') && text[offset..].starts_with('\n') => {}
            CharacterClass::Newline => {
                record.push(field_start..offset);
                records.push(std::mem::take(&mut record));
            }
            _ => continue,
        }
        field_start = offset + 1;
    }
    record.push(field_start..text.len());
    records.push(record);
    records
}

/// Compares letters and digits only, which quoting and escapes do not change.
fn matches_row(text: &str, record: &Record, row: &Row) -> bool {
    let simplify = |cell: &str| cell.replace(|c: char| !c.is_alphanumeric(), "");
    record.len() == row.width
        && record.iter().enumerate().all(|(column, field)| simplify(&text[field.clone()]) == simplify(row.cell(column)))
}

fn edit_record(text: &str, record: &Record, separator: char, values: BTreeMap<usize, &str>) -> String {
    let mut fields = record.iter().map(|field| text[field.clone()].to_owned()).collect_vec();
    let has_closing_pipe = separator == '|' && fields.len() > 1 && fields[fields.len() - 1].trim().is_empty();
    let line_suffix = if has_closing_pipe { fields.pop() } else { None };
    for (column, value) in values {
        if column >= fields.len() {
            fields.resize(column + 1, if separator == '|' { "  ".into() } else { String::new() });
        }
        let field = &fields[column];
        let old_value = field.trim();
        let start = if old_value.is_empty() {
            field.floor_char_boundary(field.len() / 2)
        } else {
            field.len() - field.trim_start().len()
        };
        let new_value = quote_field(value, separator, field.starts_with('"'));
        let range = start..start + old_value.len();
        if new_value.starts_with('"') {
            fields[column] = new_value;
        } else {
            fields[column].replace_range(range, &new_value);
        }
    }
    fields.into_iter().chain(line_suffix).join(&separator.to_string())
}

pub fn quote_field(value: &str, separator: char, is_forced: bool) -> String {
    if is_forced || value.contains([separator, '"', '\n', '\r']) {
        return format!("\"{}\"", value.replace('"', "\"\""));
    }
    value.into()
}
