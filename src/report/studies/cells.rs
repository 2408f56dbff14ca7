//! Formats measures and the values of keys as table cells and column titles.

use itertools::Itertools;

use crate::engine::Estimate;
use crate::report::Style;
use crate::report::document::{Cell, NumericValue};
use crate::report::number_format::format_count;
use crate::rules::KeyValue;
use crate::study::{GridAxis, Measure, ScenarioResult, Statistic};
use spellodds_core::text::{capitalize, format_thousands};

/// Returns the title of a measure's column or chart axis.
pub fn format_measure_title(measure: &Measure) -> String {
    if measure.is_spells_landed() { "Spells landed, on average".into() } else { capitalize(&measure.to_string()) }
}

/// Formats an estimate of `measure` in that measure's unit.
pub fn format_measure_cell(measure: &Measure, estimate: Option<Estimate>, style: &Style) -> Cell {
    match estimate {
        Some(estimate) if measure.is_percentile() => format_percentile_cell(estimate),
        _ => style.figure(estimate, measure.is_rate()),
    }
}

/// Formats a percentile, with its confidence interval if that has more than one value: `153 (140–170)`.
pub fn format_percentile_cell(Estimate { value, low, high }: Estimate) -> Cell {
    let low_text = format_thousands(low as u64);
    let high_text = format_thousands(high as u64);
    match format_count(Some(value as u64)) {
        Cell::Numeric(text, number) if high.is_infinite() => {
            Cell::Numeric(format!("{text} ({low_text} or more)"), number)
        }
        Cell::Numeric(text, number) if low_text != high_text => {
            Cell::Numeric(format!("{text} ({low_text}–{high_text})"), number)
        }
        cell => cell,
    }
}

/// Formats one value of a varied key.
pub fn format_setting_cell(axis: &GridAxis, value_index: usize) -> Cell {
    let text = axis.format_value(value_index);
    match &axis.values[value_index] {
        // A spreadsheet would drop the plus sign of a modifier that is stored as a number.
        KeyValue::Integer(number) if !axis.key_path.key().signed || *number < 0 => {
            Cell::Numeric(text, Some(NumericValue { value: *number as f64, percent: false, decimals: 0 }))
        }
        KeyValue::Text(_) | KeyValue::Flag(_) => Cell::Text(text),
        _ => Cell::Numeric(text, None),
    }
}

/// Returns an empty cell. A dash would mean that there is no such figure.
pub fn make_blank_cell() -> Cell {
    Cell::Numeric(String::new(), None)
}

/// Returns a note for a per-casting measure that is displayed as an amount.
pub fn explain_unit(measure: &Measure) -> Option<String> {
    let title = format_measure_title(measure);
    let is_shown_as_amount = measure.is_amount && measure.statistic == Statistic::PerCasting;
    is_shown_as_amount
        .then(|| format!("{title} is an average amount and not a chance, since a casting can add more than 1."))
}

/// Returns a sentence that says what is computed, unless the measure's title is known to say it.
pub fn describe_measure(measure: &Measure) -> Option<String> {
    if measure.is_named() {
        return Some(format!("{} is {}.", format_measure_title(measure), measure.describe()));
    }
    let needs_sentence =
        measure.is_question() || matches!(measure.statistic, Statistic::AtMost(_) | Statistic::Percentile(_));
    needs_sentence.then(|| format!("Computed: {}.", measure.describe()))
}

/// Returns the sentence of each of a query's `measures` that has one, and the reasons for their dashes in `cases`.
pub fn describe_questions<'a>(
    measures: impl IntoIterator<Item = &'a Measure>,
    cases: impl IntoIterator<Item = &'a ScenarioResult>,
) -> Vec<String> {
    let cases = cases.into_iter().collect_vec();
    let notes = measures.into_iter().enumerate().flat_map(|(measure_index, measure)| {
        describe_measure(measure).into_iter().chain(explain_dashes(measure, measure_index, &cases))
    });
    notes.unique().collect()
}

/// Returns a note for each reason that the question at `measure_index` has no figure in any of `cases`.
pub fn explain_dashes(measure: &Measure, measure_index: usize, cases: &[&ScenarioResult]) -> Vec<String> {
    let reasons = cases.iter().filter_map(|case| case.find_dash_reason(measure_index)).unique();
    reasons.map(|reason| format!("A dash for “{measure}”: {reason}.")).collect()
}
