//! The tables of one scenario's measures, and of the causes of its Doom.

use itertools::{Itertools, chain, izip};

use super::columns::ValueColumns;
use crate::report::Style;
use crate::report::document::{Cell, Table};
use crate::report::footnote;
use crate::report::studies::cells::{describe_questions, explain_unit, format_measure_cell, format_measure_title};
use crate::report::studies::scorecard::OutcomeEstimates;
use crate::study::{Comparison, ComparisonEntry};
use spellodds_core::text::capitalize;

/// The first column of the table of causes.
pub const CAUSE_HEADING: &str = "Cause";

impl ComparisonEntry {
    /// Returns each of its measures as typed, or its name, with its best value.
    pub fn format_measures(&self, style: &Style) -> Vec<(String, Cell)> {
        let measures = &self.measures;
        let values = izip!(measures.keys(), &measures.query.measures, &measures.result.estimates);
        values.map(|(key, measure, &estimate)| (key.clone(), format_measure_cell(measure, estimate, style))).collect()
    }
}

impl Comparison {
    /// Returns the title and the best value of the only measure of the only scenario or party, or `None` if there
    /// are more.
    pub fn format_single_measure(&self, style: &Style) -> Option<(String, Cell)> {
        // A party follows its members.
        let (entry, others) = self.entries.split_last()?;
        if others.len() != entry.scenario.members().len() {
            return None;
        }
        let [measure] = &entry.measures.query.measures[..] else { return None };
        Some((format_measure_title(measure), format_measure_cell(measure, entry.measures.result.estimates[0], style)))
    }
}

/// Builds the table of the requested measures and the scenario's `[measures]`. It has no rows if there are none.
pub fn build_measure_table(entry: &ComparisonEntry, style: &Style) -> Table {
    let measures = &entry.measures.query.measures;
    let outcomes = (0..measures.len()).map(|index| OutcomeEstimates::from_entry_measure(entry, index)).collect_vec();
    let columns = ValueColumns::from_outcomes(&outcomes.iter().flatten().collect_vec(), style);
    let rows = measures.iter().zip(&outcomes).map(|(measure, outcome)| {
        chain!([Cell::Text(format_measure_title(measure))], columns.format_outcome(measure, outcome.as_ref())).collect()
    });
    let omitted_rows = entry
        .measures
        .omitted_inputs
        .iter()
        .map(|input| chain!([Cell::Text(input.clone())], columns.format_estimates(None, None, false)).collect());
    let mut notes = describe_questions(measures, [&entry.measures.result]);
    notes.extend(measures.iter().filter_map(explain_unit));
    Table {
        title: "Measures".into(),
        header: columns.build_header(&["Measure"], "Figure", &[]),
        rows: rows.chain(omitted_rows).collect(),
        notes,
    }
}

/// Builds the table of the causes of the first Doom. It has no rows if no Doom can come.
pub fn build_cause_table(entry: &ComparisonEntry, style: &Style) -> Table {
    let Some(causes) = &entry.supplements.causes else { return Table::default() };
    let rows = causes.list_shares().into_iter().map(|share| {
        let figures = [share.chance, share.share].map(|chance| style.format_with_odds(Some(chance), true));
        chain!([Cell::Text(capitalize(&share.cause.label))], figures).collect()
    });
    let method = footnote::format_method(causes.result.odds.answers());
    Table {
        title: "What causes the first Doom".into(),
        header: [CAUSE_HEADING, "Chance", "Share"].map(String::from).into(),
        rows: rows.collect(),
        notes: vec![format!("The chances add up to that of a Doom, and the shares are of that total. {method}")],
    }
}
