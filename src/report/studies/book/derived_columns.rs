//! The choices that the rules make for each spell, such as who leads: as columns, or else as footnotes.

use indexmap::IndexMap;
use itertools::Itertools;
use spellodds_core::text::capitalize;

use super::printed_column::{NO_VALUE, PrintedColumn};
use crate::rules::spell_list::{DerivedCell, DerivedColumn};
use crate::study::Book;
use crate::study::book::{BookColumn, SpellResult, join_truncated};

fn get_cell<'a>(book: &Book, result: &'a SpellResult, column: &DerivedColumn) -> Option<&'a DerivedCell> {
    let index = book.manual().spell_list.derived_columns.iter().position(|other| other.names == column.names)?;
    result.derived_cells.get(index)?.as_ref()
}

pub fn get_text<'a>(book: &Book, result: &'a SpellResult, column: &DerivedColumn) -> Option<&'a str> {
    get_cell(book, result, column).map(|cell| cell.text.as_str())
}

fn is_listed(book: &Book, column: &DerivedColumn) -> bool {
    book.columns.iter().any(|listed| matches!(listed, BookColumn::Derived(other) if other.names == column.names))
}

fn has_choice(book: &Book, column: &DerivedColumn) -> bool {
    book.all_results().any(|result| get_cell(book, result, column).is_some_and(|cell| cell.is_choice))
}

/// The columns that were requested, or that hold a choice.
pub fn list_exported_columns(book: &Book) -> impl Iterator<Item = &'static DerivedColumn> {
    let columns = book.manual().spell_list.derived_columns.iter();
    columns.filter(|column| is_listed(book, column) || has_choice(book, column))
}

/// The columns that hold a choice, but were not requested.
pub fn list_unlisted_columns(book: &Book) -> impl Iterator<Item = &'static DerivedColumn> {
    list_exported_columns(book).filter(|column| !is_listed(book, column))
}

/// Returns the text for the spell at `spell_index`: one for all casters if they agree, and otherwise each caster's.
fn format_cell(book: &Book, spell_index: usize, column: &DerivedColumn) -> String {
    let results = book.results_of_spell(spell_index).filter(|(caster, _)| caster.members.is_empty());
    let texts = results.map(|(_, result)| get_text(book, result, column)).collect_vec();
    match texts.iter().all_equal_value() {
        Ok(text) => text.unwrap_or_default().into(),
        Err(_) => texts.iter().map(|text| text.unwrap_or(NO_VALUE)).join(" / "),
    }
}

pub fn build_derived_column(book: &Book, column: &DerivedColumn) -> PrintedColumn {
    let texts = (0..book.sheet.spells.len()).map(|spell_index| format_cell(book, spell_index, column)).collect_vec();
    let notes = explain_separator(book, &texts);
    PrintedColumn::from_texts(capitalize(column.label), texts.into_iter()).with_notes(notes)
}

fn explain_separator<'a>(book: &Book, texts: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let casters = book.casters.iter().filter(|caster| caster.members.is_empty());
    let has_separator = book.casters.len() > 1 && texts.into_iter().any(|text| text.contains(" / "));
    has_separator.then(|| format!("Names between slashes are for {}.", casters.map(|caster| &caster.name).join(" / ")))
}

/// If the user's columns omit a choice, states it in sentences such as `Led by Maud: Brine Sight and Gull's Errand.`
pub fn describe_unlisted_choices(book: &Book) -> Vec<String> {
    if book.book_options.columns.is_empty() {
        return Vec::new();
    }
    let mut sentences = Vec::new();
    for column in list_unlisted_columns(book) {
        let mut spells_by_text: IndexMap<String, Vec<String>> = IndexMap::new();
        for (spell_index, spell) in book.sheet.spells.iter().enumerate() {
            spells_by_text.entry(format_cell(book, spell_index, column)).or_default().push(spell.name.clone());
        }
        spells_by_text.shift_remove("");
        let separator_note = explain_separator(book, spells_by_text.keys());
        for (text, names) in spells_by_text {
            sentences.push(format!("{} {text}: {}.", capitalize(column.label), join_truncated(names.into_iter())));
        }
        sentences.extend(separator_note);
    }
    sentences.into_iter().unique().collect()
}
