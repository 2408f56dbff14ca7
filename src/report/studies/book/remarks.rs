//! The text that qualifies one spell's row: why it has no odds, what they assume, and whether it is an outlier.

use itertools::Itertools;
use spellodds_core::text::join_list;

use super::measure_columns::marks_impossible_spells;
use super::printed_column::PrintedColumn;
use super::value_columns::{get_source_mark, get_source_note};
use crate::report::Style;
use crate::rules::Manual;
use crate::rules::spell_list::{LEVEL_KEY, RulesCoverage};
use crate::study::Book;
use crate::study::book::{BookColumn, NoOddsReason, OUTLIER_THRESHOLD, Outlier, SpellResult};
use crate::{Error, Location};

pub fn format_outlier(outlier: Outlier) -> &'static str {
    match outlier {
        Outlier::Easy => "easy",
        Outlier::Hard => "hard",
    }
}

pub fn format_no_odds_reason(reason: &NoOddsReason) -> String {
    match reason {
        NoOddsReason::NotCovered(cause) => format!("not covered: {cause}"),
        NoOddsReason::EmptyRow => "the list gives no values".into(),
        NoOddsReason::Placeholder { key_label, cell } => format!("the list gives no {key_label} (“{cell}”)"),
        NoOddsReason::AwaitsSuggestion(key_label) => format!("no {key_label} yet"),
        NoOddsReason::Invalid(errors) => errors.iter().map(format_row_error).unique().join("; "),
    }
}

/// Formats `error` without its row, and with quotation marks for its backticks.
fn format_row_error(error: &Error) -> String {
    let mut quotation_marks = ['“', '”'].into_iter().cycle();
    let replace_backtick = |character| if character == '`' { quotation_marks.next() } else { Some(character) };
    let message: String = error.message().chars().filter_map(replace_backtick).collect();
    match error.location() {
        Some(Location::Sheet(location)) if let Some(heading) = &location.column => format!("{heading}: {message}"),
        _ => message,
    }
}

/// Returns the remarks on `result`. An inherited key is omitted if `is_marked` returns true for its path.
pub fn collect_remarks(result: &SpellResult, manual: &Manual, is_marked: impl Fn(&str) -> bool) -> Vec<String> {
    let mut remarks = Vec::new();
    match (&result.no_odds_reason, result.coverage) {
        (Some(NoOddsReason::AwaitsSuggestion(_)) | None, RulesCoverage::LeastCost) => {
            remarks.push("at its least cost".into())
        }
        (Some(NoOddsReason::AwaitsSuggestion(_)) | None, RulesCoverage::LowestLevel) => {
            remarks.push("at its lowest level".into())
        }
        (Some(NoOddsReason::AwaitsSuggestion(_)) | None, _) => {}
        (Some(reason), _) => return vec![format_no_odds_reason(reason)],
    }
    if !result.ignored_phrases.is_empty() {
        let phrases = result.ignored_phrases.iter().unique().map(|phrase| format!("“{phrase}”"));
        remarks.push(format!("not counted: {}", join_list(phrases, "and")));
    }
    for (path, source) in result.inherited_keys.iter().filter(|(path, _)| !is_marked(path)) {
        if let (Some((_, key)), Some(mark)) = (manual.keys.find(path), get_source_mark(*source)) {
            remarks.push(format!("{} {mark}", key.label));
        }
    }
    remarks
}

/// The footnotes that explain the remarks on partial coverage.
pub fn explain_coverage(book: &Book) -> Vec<String> {
    let has_coverage = |coverage| book.results[0].iter().any(|result| result.coverage == coverage);
    let has_ignored_phrases =
        book.results[0].iter().any(|result| result.has_odds() && !result.ignored_phrases.is_empty());
    let notes = [
        (has_coverage(RulesCoverage::LeastCost), "An open-ended cost is taken at its least."),
        (has_coverage(RulesCoverage::LowestLevel), "A level that differs by class is taken at its lowest."),
        (has_ignored_phrases, "Some words of a cost are not counted in the figures."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}

/// A spell that awaits a suggestion is remarked on only if `shows_measures`, where it has a dash.
pub fn build_remark_column(book: &Book, style: &Style, shows_measures: bool) -> PrintedColumn {
    let manual = book.manual();
    let has_column = |path: &str| {
        book.columns.iter().any(|column| match column {
            BookColumn::Key(address) => address.root_path() == path && !address.is_element(),
            BookColumn::Level => path == LEVEL_KEY,
            _ => false,
        })
    };
    let shows_dashes = shows_measures && book.columns.iter().any(|column| matches!(column, BookColumn::Measure(_)));
    let remarks_on_impossible = !marks_impossible_spells(book, style);
    let format_remarks = |spell_index: usize| {
        let mut remarks = Vec::new();
        for (_, result) in book.results_of_spell(spell_index) {
            if let Some(reason @ NoOddsReason::AwaitsSuggestion(_)) = &result.no_odds_reason
                && shows_dashes
            {
                remarks.push(format_no_odds_reason(reason));
            }
            remarks.extend(collect_remarks(result, manual, has_column));
        }
        if remarks_on_impossible {
            remarks.extend(attribute_to_casters(
                book,
                spell_index,
                manual.spell_list.impossible_remark,
                SpellResult::is_impossible,
            ));
        }
        remarks.into_iter().unique().join("; ")
    };
    let inherited = book.all_results().flat_map(|result| &result.inherited_keys).filter(|(path, _)| !has_column(path));
    let source_notes = inherited.filter_map(|(_, source)| get_source_note(*source)).unique().map(String::from);
    PrintedColumn::from_texts("Remark", (0..book.sheet.spells.len()).map(format_remarks))
        .with_notes(explain_coverage(book).into_iter().chain(source_notes))
}

pub fn build_outlier_column(book: &Book) -> PrintedColumn {
    let format_outliers = |spell_index: usize| {
        let describe = |outlier| {
            attribute_to_casters(book, spell_index, format_outlier(outlier), |result| result.outlier == Some(outlier))
        };
        [Outlier::Easy, Outlier::Hard].into_iter().filter_map(describe).join("; ")
    };
    let note =
        format!("Out of line: success is more than {} points from the median of its level.", OUTLIER_THRESHOLD * 100.0);
    PrintedColumn::from_texts("Out of line", (0..book.sheet.spells.len()).map(format_outliers)).with_notes([note])
}

/// Formats `hard for Novice and Adept` from the casters whose result satisfies `predicate`. `None` if there are none.
fn attribute_to_casters(
    book: &Book,
    spell_index: usize,
    text: &str,
    predicate: impl Fn(&SpellResult) -> bool,
) -> Option<String> {
    let names =
        book.results_of_spell(spell_index).filter(|(_, result)| predicate(result)).map(|(caster, _)| &caster.name);
    match join_list(names, "and") {
        names if names.is_empty() => None,
        _ if book.casters.len() == 1 => Some(text.into()),
        names => Some(format!("{text} for {names}")),
    }
}
