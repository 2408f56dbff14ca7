//! Sets cells of a spell list in the file's own format, and leaves the others as they are.

mod delimited;
mod json;
#[cfg(feature = "workbooks")]
mod ods;
#[cfg(feature = "workbooks")]
mod xlsx;
#[cfg(feature = "workbooks")]
mod xml_archive;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use spellodds_core::{Error, Result};

use crate::format::{ZIP_SIGNATURE, starts_like_json};
use crate::worksheet::{Row, Worksheet, format_column_letters};

/// The new value of one cell.
#[derive(Clone, Debug)]
pub struct CellEdit {
    /// See [`Worksheet::name`].
    pub worksheet: String,
    /// See [`Row::number`].
    pub row_number: usize,
    /// The 0-based column, which may be past the end of the row.
    pub column: usize,
    /// The column's heading, which is the member's path in JSON.
    pub heading: String,
    /// An empty value only pads a row of delimited text.
    pub value: String,
}

impl CellEdit {
    fn format_reference(&self) -> String {
        format!("{}{}", format_column_letters(self.column), self.row_number)
    }

    /// Returns whether the value is to be stored as a number.
    #[cfg(feature = "workbooks")]
    fn is_numeric(&self) -> bool {
        self.value.parse::<serde_json::Number>().is_ok()
    }
}

/// The edits of one worksheet, by row number and then by column.
type EditsByRow<'a> = BTreeMap<usize, BTreeMap<usize, &'a CellEdit>>;

fn group_by_row<'a>(edits: impl IntoIterator<Item = &'a CellEdit>) -> EditsByRow<'a> {
    let mut edits_by_row = EditsByRow::new();
    for edit in edits {
        edits_by_row.entry(edit.row_number).or_default().insert(edit.column, edit);
    }
    edits_by_row
}

/// Returns whether `bytes` are an xlsx or ods workbook.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_SIGNATURE)
}

/// Applies `edits` to CSV, TSV, a Markdown table or JSON. `sample_row` is any row that was read from `text`.
pub fn edit_text(text: &str, sample_row: &Row, edits: &[CellEdit]) -> Result<String> {
    if starts_like_json(text) { json::edit_json(text, edits) } else { delimited::edit_rows(text, sample_row, edits) }
}

/// Applies `edits` to a workbook. Fails if one would replace a formula.
pub fn edit_workbook(bytes: &[u8], edits: &[CellEdit]) -> Result<Vec<u8>> {
    cfg_select! {
        feature = "workbooks" => {
            let edits = edits.iter().filter(|edit| !edit.value.is_empty());
            let edits_by_worksheet = edits.into_group_map_by(|edit| edit.worksheet.as_str());
            let edits_by_worksheet = edits_by_worksheet.into_iter().map(|(name, edits)| (name, group_by_row(edits)));
            let mut archive = xml_archive::XmlArchive::open(bytes)?;
            if archive.contains(ods::CONTENT_PATH) {
                ods::edit_worksheets(&mut archive, &edits_by_worksheet.collect())?;
            } else {
                xlsx::edit_worksheets(&mut archive, &edits_by_worksheet.collect())?;
            }
            archive.into_bytes()
        }
        _ => Err(Error::input("this build of spellodds cannot write workbooks")),
    }
}

/// Fails unless `worksheets`, read from an edited file, have the value of each of `edits`.
pub fn verify_edits(worksheets: &[Worksheet], edits: &[CellEdit]) -> Result<()> {
    let rows = worksheets
        .iter()
        .flat_map(|worksheet| worksheet.rows.iter().map(|row| ((worksheet.name.as_str(), row.number), row)));
    let rows: HashMap<(&str, usize), &Row> = rows.collect();
    let is_applied = |edit: &&CellEdit| {
        edit.value.is_empty()
            || rows.get(&(&edit.worksheet, edit.row_number)).is_some_and(|row| row.cell(edit.column) == edit.value)
    };
    match edits.iter().find(|edit| !is_applied(edit)) {
        Some(edit) => Err(Error::input(format!("cell {} cannot hold a value of its own", edit.format_reference()))
            .with_advice("if it is merged with others, unmerge it")),
        None => Ok(()),
    }
}

/// Formats the cells of `worksheet` as CSV.
pub fn format_csv(worksheet: &Worksheet) -> String {
    let column_count = worksheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
    let lines = worksheet.rows.iter().map(|row| {
        (0..column_count).map(|column| delimited::quote_field(row.cell(column), ',', false)).join(",") + "\n"
    });
    lines.collect()
}
