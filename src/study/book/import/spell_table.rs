//! One worksheet, split into its header and its spells.

use spellodds_import::heading::normalize_heading;
use spellodds_import::{Row, SkipReason, SkippedRow, Worksheet, format_column_letters};

use super::aliases::HeadingAliases;
use super::column_matcher::{ColumnMatcher, ImportContext};
use super::column_role::{ColumnRole, MatchRank};
use super::header::{Header, HeaderColumn};
use super::header_search::{find_header, resembles_data};
use super::row_classifier::{RowClassifier, SpellRow, is_annotation, parse_level_title};
use crate::rules::spell_list::SpellLevel;

/// A worksheet whose columns and rows have been classified.
pub struct SpellTable {
    /// Empty if the file is a single grid.
    pub worksheet_name: String,
    /// `None` if the columns are named by their letters.
    pub header_row_number: Option<usize>,
    /// Whether any heading is known or has been matched by the user.
    pub is_recognized: bool,
    pub header: Header,
    pub spells: Vec<SpellRow>,
    /// In order of row number.
    pub skipped_rows: Vec<SkippedRow>,
}

/// Where a worksheet's header is.
enum HeaderPosition {
    /// The row at this index has known headings.
    Known(usize),
    /// No row has known headings, and the row at this index is the likeliest header.
    Presumed(usize),
    /// The worksheet has no header, and the row at this index is its first full row.
    Absent(usize),
}

impl SpellTable {
    pub(super) fn new(worksheet: Worksheet, context: ImportContext<'_>) -> Self {
        let Worksheet { name, is_structured, first_nested_column, mut rows, mut skipped_rows, .. } = worksheet;
        rows.retain(|row| !row.is_horizontal_rule());
        let column_count = rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
        let position = locate_header(&rows, is_structured, context.aliases);
        let (leading_rows, header_row, body) = match position {
            HeaderPosition::Known(index) | HeaderPosition::Presumed(index) => {
                let body = rows.split_off(index + 1);
                let header_row = rows.remove(index);
                (rows, Row { width: header_row.width.min(column_count), ..header_row }, body)
            }
            HeaderPosition::Absent(_) => (Vec::new(), Row { width: column_count, ..Row::default() }, rows),
        };

        let data_rows: Vec<&Row> = body.iter().filter(|row| !is_annotation(row, &header_row)).collect();
        let mut header =
            ColumnMatcher { context, data_rows: &data_rows, first_nested_column }.match_columns(&header_row);
        if let HeaderPosition::Absent(index) = position
            && let Some(first_row) = body.get(index)
        {
            match_by_first_row(&mut header, first_row, context.aliases);
        }

        // A title or a remark above the header has one cell, and needs no notice.
        let wide_rows = leading_rows.iter().filter(|row| row.single_cell().is_none());
        skipped_rows.extend(wide_rows.map(|row| SkippedRow { number: row.number, reason: SkipReason::Annotation }));
        let level_title = if header.find(&ColumnRole::Level).is_some() {
            None
        } else {
            leading_rows
                .iter()
                .rev()
                .find_map(parse_level_title)
                .or(SpellLevel::parse_title(&name).map(|_| name.clone()))
        };
        let classifier = RowClassifier { context, header: &header, header_row: &header_row, is_structured };
        let spells = classifier.select_spells(body, level_title, &mut skipped_rows);
        skipped_rows.sort_by_key(|row| row.number);
        header.has_total_row = skipped_rows.iter().any(|row| row.reason == SkipReason::Total);
        header.worksheet_name = name.clone();
        header.row_number = (!matches!(position, HeaderPosition::Absent(_))).then_some(header_row.number);
        SpellTable {
            worksheet_name: name,
            header_row_number: header.row_number,
            is_recognized: matches!(position, HeaderPosition::Known(_))
                || header.columns.iter().any(|column| column.rank == MatchRank::Explicit),
            header,
            spells,
            skipped_rows,
        }
    }

    /// The columns that have a heading or a value, with their indexes.
    pub fn used_columns(&self) -> impl Iterator<Item = (usize, &HeaderColumn)> {
        let has_value = |index: usize| self.spells.iter().any(|spell| !spell.row.cell(index).is_empty());
        self.header.columns.iter().enumerate().filter(move |(index, column)| !column.is_unnamed || has_value(*index))
    }

    /// Returns whether the user's `heading` names one of the columns.
    pub(super) fn has_heading(&self, heading: &str) -> bool {
        let normalized = normalize_heading(heading);
        let first_row =
            self.spells.iter().map(|spell| &spell.row).find(|row| row.cells.len() == self.header.columns.len());
        let is_in_first_row = self.header_row_number.is_none()
            && first_row.is_some_and(|row| row.filled_cells().any(|cell| normalize_heading(cell) == normalized));
        is_in_first_row
            || self.used_columns().any(|(index, column)| {
                normalize_heading(&column.name) == normalized || format_column_letters(index) == heading
            })
    }

    /// Returns whether it gives any key of the spell, as a list of casters or of sources does not.
    pub(super) fn has_spell_keys(&self) -> bool {
        let sets_spell_key =
            |role: &ColumnRole| role.holds_values() && role.key_paths().any(|path| path.starts_with("spell."));
        self.header.columns.iter().any(|column| sets_spell_key(&column.role))
            || self.spells.iter().any(|spell| spell.level_title.is_some())
    }
}

fn locate_header(rows: &[Row], is_structured: bool, aliases: &HeadingAliases<'_>) -> HeaderPosition {
    if rows.is_empty() {
        return HeaderPosition::Absent(0);
    }
    if is_structured {
        return find_header(&rows[..1], aliases).map_or(HeaderPosition::Presumed(0), |_| HeaderPosition::Known(0));
    }
    if let Some(candidate) = find_header(rows, aliases) {
        return HeaderPosition::Known(candidate.row_index);
    }
    let column_count = rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
    let is_matched_by_letters = (0..column_count)
        .map(format_column_letters)
        .any(|letters| aliases.explicit_matches.iter().any(|explicit| explicit.heading == letters));
    let widest_index = rows.iter().position(|row| row.cells.len() == column_count).unwrap_or(0);
    if is_matched_by_letters || resembles_data(&rows[widest_index..]) {
        HeaderPosition::Absent(widest_index)
    } else {
        HeaderPosition::Presumed(widest_index)
    }
}

/// In a worksheet without a header, the user may name a column by its cell in `first_row`, which remains a spell.
fn match_by_first_row(header: &mut Header, first_row: &Row, aliases: &HeadingAliases<'_>) {
    for (index, cell) in first_row.cells.iter().enumerate() {
        let is_letters = header.columns.iter().any(|column| column.name.eq_ignore_ascii_case(cell));
        if !is_letters && let Some(found) = aliases.find_explicit(cell) {
            header.columns[index].role = found.role;
            header.columns[index].rank = found.rank;
        }
    }
}
