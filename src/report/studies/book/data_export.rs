//! A book's rows for CSV and JSON.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::derived_columns::{get_text, list_exported_columns};
use super::remarks::{collect_remarks, format_no_odds_reason, format_outlier};
use crate::report::TidyTable;
use crate::report::data_export::{ScenarioRows, list_extra_columns};
use crate::report::studies::sweep::list_key_values;
use crate::rules::{Manual, Tallies};
use crate::study::Book;
use crate::study::book::{NoOddsReason, SpellResult};

/// The `worksheet`, derived and `remark` columns are present only if some spell needs them.
pub fn build_rows(book: &Book) -> TidyTable<'_> {
    let manual = book.manual();
    let question = &book.book_options.question;
    let carried_headings = book.sheet.get_carried_headings(manual);
    let has_worksheets = book.sheet.spells.iter().any(|spell| spell.worksheet.is_some());
    let has_remarks = book.all_results().any(|result| format_remark(result, manual).is_some());
    let derived_columns = list_exported_columns(book).collect_vec();
    let computed = book.all_results().flat_map(|result| result.case.odds.answers()).flat_map(|answer| &answer.tallies);
    let computed_tallies: Tallies =
        computed.map(|odds| odds.tally).filter(|&tally| question.export_tallies.contains(tally)).collect();

    let rows = book.entries().map(|(caster, spell, result)| {
        let leading_cells = vec![json!(caster.name), json!(spell.row_number())];
        let mut rows =
            ScenarioRows::from_named_query_result(&spell.name, manual, &result.case, question, leading_cells);
        if !result.has_odds() && computed_tallies != Tallies::default() {
            rows.tallies = computed_tallies;
        }
        rows.trailing_cells.extend(has_worksheets.then(|| json!(spell.worksheet.as_deref())));
        rows.trailing_cells.extend(derived_columns.iter().map(|column| json!(get_text(book, result, column))));
        rows.trailing_cells.extend(has_remarks.then(|| json!(format_remark(result, manual))));
        rows.trailing_cells.extend([json!(result.outlier.map(format_outlier)), format_suggested_value(book, result)]);
        rows.trailing_cells.extend(carried_headings.iter().map(|heading| json!(spell.get_cell(heading))));
        rows
    });
    let mut trailing_columns = list_extra_columns(question);
    trailing_columns.extend(has_worksheets.then(|| "worksheet".into()));
    trailing_columns.extend(derived_columns.iter().map(|column| column.names[0].into()));
    trailing_columns.extend(has_remarks.then(|| "remark".into()));
    trailing_columns.extend(["flag", "suggested"].iter().chain(&carried_headings).map(ToString::to_string));
    TidyTable::new(vec!["caster".into(), "row".into()], trailing_columns, rows)
}

fn format_remark(result: &SpellResult, manual: &Manual) -> Option<String> {
    let mut remarks = collect_remarks(result, manual, |_| false);
    if let Some(reason @ NoOddsReason::AwaitsSuggestion(_)) = &result.no_odds_reason {
        remarks.insert(0, format_no_odds_reason(reason));
    }
    (!remarks.is_empty()).then(|| remarks.join("; "))
}

/// Returns the value of the one varied key, or `KEY=VALUE` pairs if there are several.
fn format_suggested_value(book: &Book, result: &SpellResult) -> Json {
    let (Some(suggestion), Some(search)) = (&result.suggestion, &book.book_options.search) else { return Json::Null };
    if let [value] = &mut list_key_values(&search.grid, suggestion.grid_index)[..] {
        return value.take();
    }
    let setting = search.grid.cell_values(suggestion.grid_index);
    json!(setting.map(|(axis, index)| format!("{}={}", axis.key_path, axis.values[index])).join(" "))
}
