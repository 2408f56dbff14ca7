//! The list of the figures that a build changes.

use itertools::Itertools;

use super::figures::{FigureKey, PrintedFigures};
use crate::report::document::{Cell, Table};
use crate::report::writers::spreadsheet_safe;
use crate::{Error, Result};

/// One printed figure that differs from the last build's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FigureChange {
    /// The document's path.
    pub document: String,
    /// The line of its region's opening marker.
    pub line: usize,
    /// The label of its row. For an inline figure, the scenario's name.
    pub row: String,
    /// The heading of its column. For an inline figure, the measure or the key.
    pub column: String,
    /// The figure as it was printed. Empty if it is new.
    pub old: String,
    /// The figure as it is printed now. Empty if it is gone.
    pub new: String,
}

impl FigureChange {
    /// Returns the difference of the printed numbers, in percentage points for a chance. It is negative, and so the
    /// least, if either is not a number.
    fn compute_magnitude(&self) -> f64 {
        parse_figure(&self.old).zip(parse_figure(&self.new)).map_or(-1.0, |(old, new)| (new - old).abs())
    }
}

/// Parses the first number of `text`. `1 in N` is a percentage, and `<1%` is taken as slightly below its bound.
fn parse_figure(text: &str) -> Option<f64> {
    if let Some(denominator) = text.strip_prefix("1 in ") {
        return Some(100.0 / parse_figure(denominator)?);
    }
    let digits = text.trim_start_matches(['<', '>']).replace(',', "").replace('−', "-");
    let number: f64 = digits.split(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).next()?.parse().ok()?;
    Some(match text.chars().next() {
        Some('<') => number.next_down(),
        Some('>') => number.next_up(),
        _ => number,
    })
}

/// Returns the key, the old text and the new text of each figure that differs.
pub(super) fn compare_figures(old: &PrintedFigures, new: &PrintedFigures) -> Vec<(FigureKey, String, String)> {
    let [mut old_texts, new_texts] = PrintedFigures::index_pair(old, new);
    let mut differences = Vec::new();
    for (key, new_text) in new_texts {
        let old_text = old_texts.get_mut(&key).map(std::mem::take).unwrap_or_default();
        differences.push((key, old_text, new_text));
    }
    differences.extend(old_texts.into_iter().map(|(key, old_text)| (key, old_text, String::new())));
    differences.retain(|(_, old_text, new_text)| old_text != new_text);
    differences
}

/// Sorts `changes` with the largest first. Equal ones keep their order.
pub fn sort_changes(changes: &mut [FigureChange]) {
    // Rounding makes a tie of differences that are equal in decimal.
    changes.sort_by_cached_key(|change| std::cmp::Reverse((change.compute_magnitude() * 1e9).round() as i128));
}

/// Returns `changes` as a table. It has a column for the document only if there are several.
pub fn build_change_table(changes: &[FigureChange]) -> Table {
    let skipped_column_count = usize::from(changes.iter().map(|change| &change.document).all_equal());
    let rows = changes.iter().cloned().map(|FigureChange { document, line, row, column, old, new }| {
        let cells = [
            Cell::Text(document),
            Cell::Numeric(line.to_string(), None),
            Cell::Text(row),
            Cell::Text(column),
            Cell::Numeric(old, None),
            Cell::Numeric(new, None),
        ];
        cells.into_iter().skip(skipped_column_count).collect()
    });
    let header = ["Document", "Line", "Row", "Column", "Old", "New"].into_iter().skip(skipped_column_count);
    Table {
        title: "What changed".into(),
        header: header.map(String::from).collect(),
        rows: rows.collect(),
        notes: Vec::new(),
    }
}

/// Returns `changes` as CSV, with the columns `document,line,row,column,old,new`.
pub fn format_change_csv(changes: &[FigureChange]) -> Result<Vec<u8>> {
    let write_records = || -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["document", "line", "row", "column", "old", "new"])?;
        for FigureChange { document, line, row, column, old, new } in changes {
            let line = line.to_string();
            writer.write_record(
                [document, &line, row, column, old, new].map(|text| spreadsheet_safe(text).to_string()),
            )?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    };
    write_records().map_err(|error| Error::failure(format!("cannot write the changes: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_sorted_by_printed_difference() {
        let expected =
            [("1,200", "900"), ("1 in 2", "1 in 4"), ("70%", "65%"), ("<1%", "2%"), ("3.2", "3.5"), ("", "9%")];
        let to_change = |(old, new): (&str, &str)| FigureChange {
            document: String::new(),
            line: 1,
            row: String::new(),
            column: String::new(),
            old: old.into(),
            new: new.into(),
        };
        let mut changes = expected.map(to_change);
        changes.reverse();
        sort_changes(&mut changes);
        assert_eq!(changes, expected.map(to_change));
    }
}
