//! Assembles a book's table from its columns.

use itertools::Itertools;
use spellodds_import::strip_markup;

use super::derived_columns::{build_derived_column, describe_unlisted_choices, list_unlisted_columns};
use super::footnotes::collect_footnotes;
use super::measure_columns::{build_measure_columns, list_measures};
use super::printed_column::PrintedColumn;
use super::remarks::{build_outlier_column, build_remark_column};
use super::suggestion_columns::{build_caster_column, build_suggestion_columns, build_target_column};
use super::value_columns::{build_key_column, build_level_column};
use crate::report::document::Table;
use crate::report::{Audience, Style};
use crate::study::Book;
use crate::study::book::BookColumn;

pub fn build_table(book: &Book, style: &Style) -> Table {
    let columns = build_all_columns(book, style);
    let build_row = |spell_index: usize| columns.iter().map(|column| column.cells[spell_index].clone()).collect();
    let column_notes = columns.iter().flat_map(|column| &column.notes).unique().cloned();
    Table {
        title: format_title(book, style),
        header: columns.iter().map(|column| column.heading.clone()).collect(),
        rows: (0..book.sheet.spells.len()).map(build_row).collect(),
        notes: column_notes.chain(describe_unlisted_choices(book)).chain(collect_footnotes(book, style)).collect(),
    }
}

fn format_title(book: &Book, style: &Style) -> String {
    let title = match list_measures(book).exactly_one() {
        Ok(measure) if !is_suggestions_only(book) => style.resolve_title(format!("{}: {measure}", book.title)),
        _ => style.resolve_title(&book.title),
    };
    // The title is printed even when footnotes are not.
    if book.are_rows_identical() { format!("{title} (all rows alike: no column sets a key)") } else { title }
}

/// Returns whether the list has no value yet for a varied key, so that the default table has only suggestions to show.
fn is_suggestions_only(book: &Book) -> bool {
    book.book_options.columns.is_empty()
        && book.all_results().any(|result| result.suggestion.is_some())
        && !book.all_results().any(|result| result.has_odds())
}

fn build_all_columns(book: &Book, style: &Style) -> Vec<PrintedColumn> {
    let are_requested = !book.book_options.columns.is_empty();
    let shows_measures = !is_suggestions_only(book);
    let mut columns = Vec::new();
    for (index, column) in book.columns.iter().enumerate() {
        let is_requested = book.book_options.columns.iter().any(|requested| requested.id() == column.id());
        if shows_measures || !matches!(column, BookColumn::Measure(_)) {
            let printed = build_columns(book, style, index, shows_measures);
            columns.extend(printed.into_iter().filter(|printed| is_requested || !printed.is_uninformative));
        }
    }
    if !are_requested {
        columns.extend(list_unlisted_columns(book).map(|column| build_derived_column(book, column)));
    }
    // Outliers are advice for the designer, and no part of a supplement. Remarks are for everyone.
    let outliers = (!are_requested && style.audience == Audience::Designer).then(|| build_outlier_column(book));
    let has_remarks = book.columns.iter().any(|column| matches!(column, BookColumn::Remark));
    let remarks = (!has_remarks).then(|| build_remark_column(book, style, shows_measures));
    columns.extend(outliers.into_iter().chain(remarks).filter(|column| !column.is_uninformative));
    columns
}

/// Returns the printed columns for `book.columns[index]`.
fn build_columns(book: &Book, style: &Style, index: usize, shows_measures: bool) -> Vec<PrintedColumn> {
    let spells = book.sheet.spells.iter();
    let column = match &book.columns[index] {
        BookColumn::Measure(measure) => return build_measure_columns(book, style, measure),
        BookColumn::Suggested => return build_suggestion_columns(book, style, shows_measures),
        BookColumn::Name => PrintedColumn::from_texts("Spell", spells.map(|spell| spell.name.clone())),
        BookColumn::Level => build_level_column(book, index),
        BookColumn::Key(address) => build_key_column(book, index, address),
        BookColumn::Sheet(heading) => {
            PrintedColumn::from_texts(heading, spells.map(|spell| strip_markup(spell.get_cell(heading)).into()))
        }
        BookColumn::Derived(column) => build_derived_column(book, column),
        BookColumn::Caster => build_caster_column(book),
        BookColumn::Target => build_target_column(book),
        BookColumn::Flag => build_outlier_column(book),
        BookColumn::Remark => build_remark_column(book, style, shows_measures),
    };
    vec![column]
}
