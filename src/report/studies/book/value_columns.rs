//! The columns of keys' values. A value that the spell's row did not give is marked with its source.

use itertools::Itertools;
use spellodds_core::text::capitalize;

use super::printed_column::{NO_VALUE, PrintedColumn, create_integer_cell};
use crate::report::document::Cell;
use crate::scenario::KeyPath;
use crate::study::Book;
use crate::study::book::{BookColumn, PrintedValueKind, SourcedValue, SpellResult, ValueSource};

/// The text that marks a value from `source`. `None` for the spell's own.
pub fn get_source_mark(source: ValueSource) -> Option<&'static str> {
    match source {
        ValueSource::Row => None,
        ValueSource::Assignment => Some("set for all"),
        ValueSource::Caster => Some("from caster"),
        ValueSource::Base => Some("from base"),
        ValueSource::Default => Some("default"),
    }
}

/// The footnote that explains the mark of `source`.
pub fn get_source_note(source: ValueSource) -> Option<&'static str> {
    match source {
        ValueSource::Row => None,
        ValueSource::Assignment => Some("Set for all: this value replaces any that the list gives."),
        ValueSource::Caster => Some("From caster: the list gives no such value, so the caster's is assumed."),
        ValueSource::Base => {
            Some("From base: the list gives no such value, so the one that all spells share is assumed.")
        }
        ValueSource::Default => Some("Default: the list gives no such value, so the system's own is assumed."),
    }
}

/// One caster's value for one spell.
#[derive(PartialEq)]
struct SourcedCell {
    cell: Cell,
    /// `None` if there is no value.
    source: Option<ValueSource>,
}

impl SourcedCell {
    fn new(cell: Cell, source: ValueSource) -> Self {
        SourcedCell { cell, source: Some(source) }
    }

    /// A dash if the spell has no odds, and otherwise a blank.
    fn absent(result: &SpellResult) -> Self {
        let cell = if result.has_odds() { Cell::Text(String::new()) } else { Cell::Numeric(NO_VALUE.into(), None) };
        SourcedCell { cell, source: None }
    }

    /// Appends the mark of its source, unless the heading has that mark. A marked figure is text in a spreadsheet,
    /// where a number would hide the mark.
    fn to_marked_cell(&self, heading_source: ValueSource) -> Cell {
        match (self.source.filter(|&source| source != heading_source).and_then(get_source_mark), &self.cell) {
            (Some(mark), Cell::Text(text)) => Cell::Text(format!("{text} ({mark})")),
            (Some(mark), Cell::Numeric(text, _)) => Cell::Numeric(format!("{text} ({mark})"), None),
            (None, cell) => cell.clone(),
        }
    }
}

/// `index` is that of [`BookColumn::Level`] in `book.columns`.
pub fn build_level_column(book: &Book, index: usize) -> PrintedColumn {
    let to_cell = |text: String| text.parse().map_or(Cell::Text(text), create_integer_cell);
    build_marked_column(book, index, "Level", |spell_index, result| {
        match (&result.values[index], &book.sheet.spells[spell_index].level) {
            (Some(SourcedValue { kind: PrintedValueKind::Integer(level), source, .. }), _) => {
                SourcedCell::new(create_integer_cell(*level), *source)
            }
            (_, Some(level)) => SourcedCell::new(to_cell(level.clone()), ValueSource::Row),
            (Some(value), None) => SourcedCell::new(to_cell(value.text.clone()), value.source),
            (None, None) => SourcedCell::absent(result),
        }
    })
}

/// `index` is that of the column of `address` in `book.columns`.
pub fn build_key_column(book: &Book, index: usize, address: &KeyPath) -> PrintedColumn {
    let is_listed = book.sheet.get_key_paths(book.manual()).contains(&address.root_path());
    // No reader takes a caster's score for the spell's own, unless the list gives it for some spells.
    let needs_marks = is_listed || address.root_path().starts_with("spell.");
    build_marked_column(book, index, &capitalize(address.label()), |_, result| {
        let Some(value) = &result.values[index] else { return SourcedCell::absent(result) };
        let is_unticked_box =
            is_listed && value.source == ValueSource::Default && value.kind == PrintedValueKind::Flag(false);
        SourcedCell::new(to_cell(value), if needs_marks && !is_unticked_box { value.source } else { ValueSource::Row })
    })
}

/// Marks the heading if all the values have one source other than their rows, and each such value otherwise. If the
/// casters' values differ, a cell gives each.
fn build_marked_column(
    book: &Book,
    index: usize,
    label: &str,
    get_cell: impl Fn(usize, &SpellResult) -> SourcedCell,
) -> PrintedColumn {
    let get_cells =
        |spell_index| book.results_of_spell(spell_index).map(|(_, result)| get_cell(spell_index, result)).collect_vec();
    let rows: Vec<Vec<SourcedCell>> = (0..book.sheet.spells.len()).map(get_cells).collect();
    let mut sources: Vec<ValueSource> = Vec::new();
    for source in rows.iter().flatten().filter_map(|cell| cell.source) {
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    let heading_source = if let [source] = sources[..] { source } else { ValueSource::Row };

    let column = &book.columns[index];
    let is_varied = is_varied(book, column);
    let is_requested = book.book_options.columns.iter().any(|requested| requested.id() == column.id());
    let is_inserted = is_varied && !is_requested && !book.book_options.columns.is_empty();
    let label = if is_inserted { format!("Current {}", lower_case_unless_acronym(label)) } else { label.into() };
    let heading = get_source_mark(heading_source).map_or(label.clone(), |mark| format!("{label} ({mark})"));

    let cells = rows.iter().map(|cells| match cells.iter().all_equal_value() {
        Ok(cell) => cell.to_marked_cell(heading_source),
        Err(_) => Cell::Numeric(
            cells.iter().map(|cell| cell.to_marked_cell(heading_source).text().to_owned()).join(" / "),
            None,
        ),
    });
    let is_zero = |cell: &SourcedCell| ["", "0", "+0", NO_VALUE].contains(&cell.cell.text());
    let may_omit_zeros = !is_varied && !matches!(column, BookColumn::Level);
    PrintedColumn {
        is_uninformative: sources.is_empty() || may_omit_zeros && rows.iter().flatten().all(is_zero),
        ..PrintedColumn::new(heading, cells)
            .with_notes(sources.iter().copied().filter_map(get_source_note).map(String::from))
    }
}

fn is_varied(book: &Book, column: &BookColumn) -> bool {
    let mut axes = book.book_options.search.iter().flat_map(|search| &search.grid.axes);
    axes.any(|axis| BookColumn::from_address(&axis.key_path).id() == column.id())
}

fn lower_case_unless_acronym(label: &str) -> String {
    if label.chars().nth(1).is_some_and(char::is_uppercase) { label.into() } else { label.to_lowercase() }
}

fn to_cell(value: &SourcedValue) -> Cell {
    match value.kind {
        PrintedValueKind::Integer(number) => create_integer_cell(number),
        PrintedValueKind::Quantity => Cell::Numeric(value.text.clone(), None),
        PrintedValueKind::Keyword => Cell::Text(capitalize(&value.text)),
        PrintedValueKind::Flag(_) | PrintedValueKind::Text => Cell::Text(value.text.clone()),
    }
}
