//! The columns of odds: one for each measure and caster.

use itertools::Itertools;
use spellodds_core::text::capitalize;

use super::printed_column::PrintedColumn;
use crate::report::document::Cell;
use crate::report::studies::cells::{describe_measure, explain_dashes, explain_unit};
use crate::report::studies::{format_measure_cell, format_measure_title};
use crate::report::{Audience, Notes, Style};
use crate::rules::{SCORECARD, SUCCESS};
use crate::study::book::{BookCaster, BookColumn, SpellResult};
use crate::study::{Book, Measure, Statistic};

/// Follows the figure of a spell that can never work.
const IMPOSSIBLE_MARK: char = '†';
/// The footnote gives the reasons for that mark only if there are at most this many.
const MAX_REASON_COUNT: usize = 3;

/// The measures that have a column.
pub fn list_measures(book: &Book) -> impl Iterator<Item = &Measure> {
    book.columns
        .iter()
        .filter_map(|column| if let BookColumn::Measure(measure) = column { Some(measure) } else { None })
}

/// Returns whether a spell that can never work is marked in a success column. Otherwise it needs a remark.
pub fn marks_impossible_spells(book: &Book, style: &Style) -> bool {
    style.notes != Notes::None && list_measures(book).any(|measure| measure.is_statistic_of(SUCCESS))
}

pub fn build_measure_columns(book: &Book, style: &Style, measure: &Measure) -> Vec<PrintedColumn> {
    let Some(index) = book.book_options.question.measures.iter().position(|computed| computed == measure) else {
        return Vec::new();
    };
    let has_marks = measure.is_statistic_of(SUCCESS) && marks_impossible_spells(book, style);
    let format_cell = |result: &SpellResult| match format_measure_cell(measure, result.case.estimates[index], style) {
        Cell::Numeric(text, number) if has_marks && result.is_impossible() => {
            Cell::Numeric(format!("{text}{IMPOSSIBLE_MARK}"), number)
        }
        cell => cell,
    };
    let name = get_short_name(book, measure);
    let definition = describe_measure(measure).unwrap_or_else(|| define_measure(book, measure, &name));
    let mark_note = if has_marks { explain_impossible_mark(book, style) } else { None };

    let mut columns = Vec::new();
    for (caster, results) in book.casters.iter().zip(&book.results) {
        let cases = results.iter().filter(|result| result.has_odds()).map(|result| &result.case).collect_vec();
        let has_unexplained_dash =
            cases.iter().any(|case| case.estimates[index].is_none() && case.find_dash_reason(index).is_none());
        let dash_note = has_unexplained_dash.then(|| "A dash: not in these rules, or no casting is ever made.".into());
        let notes =
            [Some(definition.clone()), explain_unit(measure), dash_note, mark_note.clone()].into_iter().flatten();
        let notes = notes.chain(explain_dashes(measure, index, &cases));
        columns.push(
            PrintedColumn::new(format_heading(book, caster, &name), results.iter().map(format_cell)).with_notes(notes),
        );
    }
    columns
}

fn format_heading(book: &Book, caster: &BookCaster, measure_name: &str) -> String {
    let is_only_measure = list_measures(book).count() == 1;
    match book.casters.len() {
        1 if !is_only_measure || caster.aliases.is_empty() => measure_name.into(),
        _ if is_only_measure => caster.name.clone(),
        _ => format!("{measure_name}: {}", caster.name),
    }
}

fn is_single_casting(book: &Book) -> bool {
    let rows_set_plan = book.sheet.get_key_paths(book.manual()).iter().any(|path| path.starts_with("plan."));
    !rows_set_plan && book.sample_scenarios.iter().all(|scenario| scenario.plan.casting_count() == 1)
}

/// Returns the tally's label alone if that cannot mislead, and the measure's full title otherwise.
fn get_short_name(book: &Book, measure: &Measure) -> String {
    let is_unambiguous = match measure.statistic {
        _ if measure.row_name().is_some() => false,
        Statistic::PerCasting => measure.is_rate() || is_single_casting(book),
        Statistic::Mean => !SCORECARD.contains(&measure.tally),
        Statistic::AtLeast(1) => is_single_casting(book),
        _ => false,
    };
    let is_only_of_tally = list_measures(book).filter(|other| other.is_statistic_of(measure.tally)).count() == 1;
    if is_unambiguous && is_only_of_tally { capitalize(&measure.label) } else { format_measure_title(measure) }
}

fn define_measure(book: &Book, measure: &Measure, short_name: &str) -> String {
    let period = match measure.statistic {
        Statistic::PerCasting => "",
        _ if is_single_casting(book) => ", in one casting",
        _ => ", over the whole plan",
    };
    let title = format_measure_title(measure);
    match measure.statistic {
        Statistic::Mean if short_name != title => format!("{short_name}: on average{period}."),
        Statistic::AtLeast(1) if short_name != title => format!("{short_name}: its chance{period}."),
        _ => format!("{title}{period}."),
    }
}

fn explain_impossible_mark(book: &Book, style: &Style) -> Option<String> {
    let reasons = book.entries().flat_map(|(caster, spell, result)| {
        let caveats = result.caveats.iter().filter(|caveat| caveat.explains_zero);
        caveats.map(move |caveat| format!(" {}, for {}: {}", spell.name, caster.name, caveat.point))
    });
    let reasons: Vec<String> = reasons.take(MAX_REASON_COUNT + 1).collect();
    let is_brief =
        style.audience == Audience::Readers || style.notes != Notes::Full || reasons.len() > MAX_REASON_COUNT;
    let details = if is_brief { String::new() } else { reasons.concat() };
    (!reasons.is_empty())
        .then(|| format!("{IMPOSSIBLE_MARK} {}.{details}", capitalize(book.manual().spell_list.impossible_remark)))
}
