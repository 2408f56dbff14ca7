//! Bar charts of the scorecard's chances.

use itertools::Itertools;

use super::rows::{FIRST_TRY_TITLE, OutcomeEstimates, ScorecardRow, build_tally_rows};
use super::{format_marked_name, format_meaning_note, list_scenarios};
use crate::report::chart::{Chart, Series, Shape};
use crate::report::studies::chart_builder::get_system_colour;
use crate::report::studies::plans;
use crate::report::studies::verdict::{Ranking, format_chance};
use crate::report::{Style, footnote};
use crate::rules::{BACKLASH, SUCCESS, Tally, TallyInfo};
use crate::study::{Comparison, ComparisonEntry};
use spellodds_core::text::{capitalize, join_list};

/// Builds a bar chart of every chance of the scorecard.
pub fn build_chart(comparison: &Comparison, style: &Style) -> Option<(String, Chart)> {
    build_tally_chart(comparison, &comparison.iter_scorecard_tallies().collect_vec(), style)
}

/// Builds a bar chart of the chances that can share an axis. Exhaustion, Doom and ruin do so only within one system.
pub fn build_comparable_chart(comparison: &Comparison, style: &Style) -> Option<(String, Chart)> {
    let is_one_system = comparison.entries.iter().map(|entry| &entry.scenario.manual().name).all_equal();
    let tallies =
        comparison.iter_scorecard_tallies().filter(|tally| is_one_system || [SUCCESS, BACKLASH].contains(tally));
    build_tally_chart(comparison, &tallies.collect_vec(), style)
}

/// A measure that is an amount has no place on the axis, and is omitted.
fn build_tally_chart(comparison: &Comparison, tallies: &[Tally], style: &Style) -> Option<(String, Chart)> {
    let entries = &comparison.entries;
    let mut rows = Vec::new();
    let mut notes = Vec::new();
    for &tally in tallies {
        let tally_rows = build_tally_rows(entries, TallyInfo::SHARED[tally.index()], style);
        let amount = tally_rows.first().filter(|row| !row.is_rate);
        notes.extend(amount.map(|row| format!("{} is not a chance, and is not shown.", row.title)));
        rows.extend(tally_rows.into_iter().filter(|row| row.is_rate && row.measure.is_some()));
        notes.extend(format_meaning_note(entries, tally));
    }
    if rows.is_empty() {
        return None;
    }
    let series = entries.iter().enumerate().map(|(index, entry)| Series {
        name: format_marked_name(entry),
        colour: get_system_colour(&entry.scenario),
        points: rows
            .iter()
            .map(|row| Some(style.create_chart_point(row.outcomes[index].as_ref()?.best_estimate()?, true)))
            .collect(),
    });
    notes.push(plans::describe_plans(&list_scenarios(comparison)));
    notes.extend(plans::describe_replaced_plans(entries));
    let outcomes = rows.iter().flat_map(|row| row.outcomes.iter().flatten());
    notes.push(footnote::format_method(outcomes.filter_map(OutcomeEstimates::best_answer)));
    let chart = Chart {
        category_title: "Outcome".into(),
        categories: rows.iter().map(|row| row.title.clone()).collect(),
        series: series.collect(),
        value_title: "Chance".into(),
        ..Chart::new(Shape::Bars, style.resolve_title(describe_finding(entries, &rows, style)), notes.join(" "))
    };
    Some(("scorecard".into(), chart))
}

/// States the figures of the first two tallies, or with several scenarios their leaders. Success is taken at the first
/// try, where that is counted.
fn describe_finding(entries: &[ComparisonEntry], rows: &[ScorecardRow<'_>], style: &Style) -> String {
    let rows = rows.iter().filter(|row| row.outcomes.iter().any(Option::is_some));
    let rows = rows.sorted_by_key(|row| row.title != FIRST_TRY_TITLE);
    let clauses = rows.unique_by(|row| row.measure.as_ref().map(|measure| measure.tally)).take(2).filter_map(|row| {
        let label = if row.title.starts_with("Doom") { row.title.clone() } else { row.title.to_lowercase() };
        let estimates = row.iter_best_estimates().collect_vec();
        if entries.len() == 1 {
            return estimates[0].map(|chance| format!("{} {label}", format_chance(chance, style)));
        }
        let get_estimate = |entry: &ComparisonEntry| estimates[entries.element_offset(entry)?];
        let ranking = Ranking::new(&entries.iter().collect_vec(), style, get_estimate);
        Some(ranking.describe_leaders(&label))
    });
    match entries {
        [entry] => format!("{}: {}", entry.display_name, join_list(clauses, "and")),
        _ => capitalize(&clauses.collect_vec().join("; ")),
    }
}
