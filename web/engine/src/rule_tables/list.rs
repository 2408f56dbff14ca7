//! Inserts, removes and moves the elements of a TOML list. An element's comments stay with it.

use std::mem;

use spellodds::Result;
use toml_edit::{Array, ArrayOfTables, Item, Table, Value};

use crate::files::toml_edits::{convert_to_array, get_prefix, stale_target_error};

const INDENT: &str = "  ";

pub enum ListEdit {
    /// Inserts before the index, or at the end if the list is shorter.
    Insert(usize, Vec<Value>),
    Remove(usize),
    /// Swaps the element with its predecessor.
    MoveUp(usize),
}

/// An element of a multi-line array.
struct Line {
    /// The comment lines above the value, and its indentation.
    prefix: String,
    value: Value,
    /// The text between the value's comma and the end of its line.
    comment: String,
}

impl ListEdit {
    /// `list` may also be a bare value or absent.
    pub fn apply(self, list: &mut Item) -> Result<()> {
        match convert_to_array(list) {
            Item::ArrayOfTables(tables) => self.apply_to_tables(tables),
            Item::Value(Value::Array(array)) if self.needs_multiline(array) => self.apply_to_lines(array),
            Item::Value(Value::Array(array)) => {
                let mut values: Vec<Value> = array.iter().cloned().collect();
                self.apply_to_vec(&mut values, |value| value)?;
                array.clear();
                array.extend(values);
                array.fmt();
                Ok(())
            }
            _ => Err(stale_target_error()),
        }
    }

    fn needs_multiline(&self, array: &Array) -> bool {
        let inserts_table = matches!(self, ListEdit::Insert(_, values) if values.iter().any(Value::is_inline_table));
        inserts_table || array.iter().any(has_own_line) || get_trailing(array).contains('\n')
    }

    fn apply_to_vec<T>(self, elements: &mut Vec<T>, convert_value: impl Fn(Value) -> T) -> Result<()> {
        match self {
            ListEdit::Insert(index, values) => {
                let index = index.min(elements.len());
                elements.splice(index..index, values.into_iter().map(convert_value));
            }
            ListEdit::Remove(index) if index < elements.len() => drop(elements.remove(index)),
            ListEdit::MoveUp(index) if (1..elements.len()).contains(&index) => elements.swap(index - 1, index),
            _ => return Err(stale_target_error()),
        }
        Ok(())
    }

    fn apply_to_tables(self, array: &mut ArrayOfTables) -> Result<()> {
        let mut tables: Vec<Table> = array.iter().cloned().collect();
        let mut positions = array.iter().map(Table::position).collect::<Vec<_>>().into_iter();
        self.apply_to_vec(&mut tables, |value| Item::Value(value).into_table().unwrap_or_default())?;
        // A table without a position is printed after its predecessor.
        tables.iter_mut().for_each(|table| table.set_position(positions.next().flatten()));
        *array = tables.into_iter().collect();
        Ok(())
    }

    /// `toml_edit` stores a line's comment in the prefix of the next element, so each prefix is split at its first
    /// line break.
    fn apply_to_lines(self, array: &mut Array) -> Result<()> {
        let mut opening_comment = String::new();
        let mut lines: Vec<Line> = Vec::new();
        // The text between a value and its comma, or the closing bracket.
        let mut suffix = String::new();
        let mut split_gap = |gap: &str, lines: &mut [Line]| {
            let (comment, remainder) = gap.split_once('\n')?;
            *lines.last_mut().map_or(&mut opening_comment, |line| &mut line.comment) = comment.trim_end().into();
            Some(remainder.to_owned())
        };
        for value in array.iter() {
            let gap = [mem::replace(&mut suffix, get_suffix(value)), get_prefix(value)].concat();
            let prefix = split_gap(&gap, &mut lines).unwrap_or_else(|| INDENT.into());
            lines.push(Line { prefix, value: value.clone(), comment: String::new() });
        }
        let closing_lines = split_gap(&(suffix + get_trailing(array)), &mut lines).unwrap_or_default();

        let indent = lines.last().and_then(|line| line.prefix.rsplit('\n').next()).unwrap_or(INDENT).to_owned();
        self.apply_to_vec(&mut lines, |value| Line { prefix: indent.clone(), value, comment: String::new() })?;

        array.clear();
        let mut comment = opening_comment;
        for line in lines {
            array.push_formatted(line.value.decorated(format!("{comment}\n{}", line.prefix), ""));
            comment = line.comment;
        }
        array.set_trailing_comma(true);
        array.set_trailing(format!("{comment}\n{closing_lines}"));
        Ok(())
    }
}

fn has_own_line(value: &Value) -> bool {
    get_prefix(value).contains('\n') || get_suffix(value).contains('\n')
}

fn get_suffix(value: &Value) -> String {
    value.decor().suffix().and_then(|raw| raw.as_str()).unwrap_or_default().into()
}

fn get_trailing(array: &Array) -> &str {
    array.trailing().as_str().unwrap_or_default()
}
