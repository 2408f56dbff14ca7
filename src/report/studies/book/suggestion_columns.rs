//! The columns of a search: the intended caster, the target and the suggested value.

use itertools::Itertools;
use spellodds_core::text::join_list;

use super::measure_columns::list_measures;
use super::printed_column::PrintedColumn;
use crate::report::Style;
use crate::report::document::Cell;
use crate::report::studies::format_measure_cell;
use crate::study::book::{Suggestion, SuggestionSearch};
use crate::study::{Book, GridAxis, SearchVerdict};

pub fn build_caster_column(book: &Book) -> PrintedColumn {
    let names = book.sheet.spells.iter().zip(&book.intents).map(|(spell, intent)| match intent.caster {
        Some(index) => book.casters[index].name.clone(),
        None => spell.caster_cell().into(),
    });
    PrintedColumn::from_texts("Meant for", names)
}

pub fn build_target_column(book: &Book) -> PrintedColumn {
    let own_targets = book.intents.iter().flat_map(|intent| &intent.target);
    let goals = own_targets.chain(book.book_options.search.as_ref().and_then(SuggestionSearch::objective));
    let has_one_measure = goals.map(|goal| &goal.measure).all_equal();
    let cells = book.sheet.spells.iter().zip(&book.intents).map(|(spell, intent)| match &intent.target {
        Some(goal) if has_one_measure => Cell::Numeric(goal.format_amount(), None),
        Some(goal) => Cell::Numeric(format!("{} {}", goal.measure.format_scoped_label(), goal.format_amount()), None),
        None => Cell::Text(spell.target_cell().into()),
    });
    PrintedColumn::new("Target", cells)
}

/// Returns one column if each spell has at most one suggestion, and one for each caster otherwise.
pub fn build_suggestion_columns(book: &Book, style: &Style, shows_measures: bool) -> Vec<PrintedColumn> {
    let Some(search) = &book.book_options.search else { return Vec::new() };
    let keys = join_list(search.grid.axes.iter().map(GridAxis::label_in_sentence), "and");
    let notes = explain_suggestions(book, search, &keys, shows_measures);
    let format_cell = |suggestion: Option<&Suggestion>| {
        Cell::Numeric(
            suggestion.map(|suggestion| format_suggestion(suggestion, search, style)).unwrap_or_default(),
            None,
        )
    };
    let by_spell = (0..book.sheet.spells.len())
        .map(|index| book.results_of_spell(index).filter_map(|(_, result)| result.suggestion.as_ref()));
    if by_spell.clone().all(|suggestions| suggestions.count() <= 1) {
        let cells = by_spell.map(|mut suggestions| format_cell(suggestions.next()));
        return vec![PrintedColumn::new(format!("Suggested {keys}"), cells).with_notes(notes)];
    }
    let columns = book.casters.iter().zip(&book.results).map(|(caster, results)| {
        let cells = results.iter().map(|result| format_cell(result.suggestion.as_ref()));
        PrintedColumn::new(format!("Suggested {keys}: {}", caster.name), cells).with_notes(notes.clone())
    });
    columns.collect()
}

/// Formats `11 (82.6%)`.
fn format_suggestion(suggestion: &Suggestion, search: &SuggestionSearch, style: &Style) -> String {
    let values =
        search.grid.cell_values(suggestion.grid_index).map(|(axis, index)| axis.format_value(index)).join(", ");
    let estimate = format_measure_cell(&suggestion.measure, suggestion.estimate, style);
    let qualifier = if suggestion.verdict == SearchVerdict::Met { "" } else { ", nearest" };
    format!("{values} ({}{qualifier})", estimate.text())
}

fn explain_suggestions(book: &Book, search: &SuggestionSearch, keys: &str, shows_measures: bool) -> Vec<String> {
    let has_own_targets = book.intents.iter().any(|intent| intent.target.is_some());
    let objective = match (has_own_targets, search.objective()) {
        (true, Some(goal)) => Some(format!("the spell's own target (or else {goal})")),
        (true, None) => Some("the spell's own target".into()),
        (false, goal) => goal.map(ToString::to_string),
    };
    let limits = search.goals.iter().filter(|goal| goal.aim.is_limit()).map(ToString::to_string);
    let goals = join_list(objective.into_iter().chain(limits), "and");
    let mut notes = vec![format!("Suggested: the {keys} for {goals}. In brackets is the figure that it gives.")];
    if shows_measures && list_measures(book).next().is_some() {
        notes.push(format!("All other figures are for the current {keys}."));
    }
    if book
        .all_results()
        .flat_map(|result| &result.suggestion)
        .any(|suggestion| suggestion.verdict != SearchVerdict::Met)
    {
        notes.push("Nearest: no value that was tried is known to do.".into());
    }
    notes
}
