//! Locates the cells of a spell list that hold a key, so that they can be rewritten.

use itertools::Itertools;
use spellodds_core::text::quote_input;
use spellodds_import::Row;
use spellodds_import::rewrite::CellEdit;

use super::column_role::ColumnRole;
use super::header::HeaderColumn;
use super::sheet::ListedSpell;
use crate::rules::Manual;
use crate::scenario::KeyPath;
use crate::{Error, Result};

/// The column of one key in one worksheet.
pub struct KeyColumn {
    worksheet: String,
    index: usize,
    heading: String,
    /// The row of the header, if the column is to be added.
    new_heading_row: Option<usize>,
}

impl KeyColumn {
    /// Returns the edit that adds the column's heading, if it is new.
    pub(crate) fn create_heading_edit(&self) -> Option<CellEdit> {
        Some(self.create_edit(self.new_heading_row?, self.heading.clone()))
    }

    /// Returns the edit that gives `spell` its `value`, unless it has it. With no `value`, it only pads a new column.
    pub(crate) fn create_value_edit(&self, spell: &ListedSpell, value: Option<String>) -> Option<CellEdit> {
        let is_needed =
            value.as_ref().map_or(self.new_heading_row.is_some(), |value| value != spell.row.cell(self.index));
        is_needed.then(|| self.create_edit(spell.row.number, value.unwrap_or_default()))
    }

    fn create_edit(&self, row_number: usize, value: String) -> CellEdit {
        CellEdit {
            worksheet: self.worksheet.clone(),
            row_number,
            column: self.index,
            heading: self.heading.clone(),
            value,
        }
    }
}

impl ListedSpell {
    /// The name of its worksheet, which is empty if the file is a single grid.
    pub(crate) fn worksheet_name(&self) -> &str {
        &self.header.worksheet_name
    }

    /// Returns whether its worksheet has a row of totals.
    pub(crate) fn has_total_row(&self) -> bool {
        self.header.has_total_row
    }

    /// Its cells, as they were read.
    pub(crate) fn source_row(&self) -> &Row {
        &self.row
    }

    /// Returns the column of each of `key_paths` in its worksheet. A key that has none gets a new one, at the end.
    pub(crate) fn find_key_columns(&self, key_paths: &[&KeyPath], manual: &Manual) -> Result<Vec<KeyColumn>> {
        let columns = &self.header.columns;
        let mut next_index = columns.len();
        let mut key_columns = Vec::new();
        for key_path in key_paths {
            let worksheet = self.worksheet_name().into();
            if let Some(index) = find_column(columns, key_path)? {
                key_columns.push(KeyColumn {
                    worksheet,
                    index,
                    heading: columns[index].name.clone(),
                    new_heading_row: None,
                });
                continue;
            }
            if self.header.row_number.is_none() {
                return Err(Error::input(format!(
                    "the list has no header, so a column for `{key_path}` cannot be added"
                ))
                .with_advice("add a row of headings"));
            }
            let heading = choose_heading(columns, key_path, manual);
            key_columns.push(KeyColumn {
                worksheet,
                index: next_index,
                heading,
                new_heading_row: self.header.row_number,
            });
            next_index += 1;
        }
        Ok(key_columns)
    }
}

/// Fails if the key is only part of what a column's cells give.
fn find_column(columns: &[HeaderColumn], key_path: &KeyPath) -> Result<Option<usize>> {
    let path = key_path.to_string();
    let sets_key = |column: &&HeaderColumn| match &column.role {
        ColumnRole::Key(column_path) => column_path.to_string() == path,
        role => role.sets_key(&path),
    };
    match columns.iter().find_position(sets_key) {
        Some((_, column)) if column.role.key_paths().count() > 1 && column.role.id() != path => {
            let heading = quote_input(&column.name);
            Err(Error::input(format!("the column {heading} gives other keys too, so `{path}` cannot be written in it"))
                .with_advice("give each key a column of its own"))
        }
        found => Ok(found.map(|(index, _)| index)),
    }
}

/// Returns `dc` for `spell.dc`, unless another key or heading has that name.
fn choose_heading(columns: &[HeaderColumn], key_path: &KeyPath, manual: &Manual) -> String {
    let path = key_path.to_string();
    let is_unique = |name: &&str| {
        manual.keys.iter().filter(|key| key.split_path().1 == *name).count() == 1
            && !columns.iter().any(|column| column.name.eq_ignore_ascii_case(name))
    };
    path.strip_prefix("spell.").filter(is_unique).unwrap_or(&path).into()
}
