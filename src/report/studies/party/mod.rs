//! The table that shows each member of a party beside the party.

use spellodds_core::text::capitalize;

use super::cells::{format_measure_cell, format_measure_title};
use crate::report::document::{Block, Cell, Table};
use crate::report::{Audience, Style, footnote};
use crate::rules::{DOOM, RUIN, SUCCESS};
use crate::scenario::PARTY_NAME;
use crate::study::{Comparison, ComparisonEntry, Measure, Statistic};

/// Builds a table for each party of `comparison`, whose members must be the entries just before it.
pub fn build_party_tables(comparison: &Comparison, style: &Style) -> Vec<Block> {
    let parties = comparison.entries.iter().enumerate().filter(|(_, entry)| entry.scenario.is_party());
    let groups = parties.filter_map(|(index, party)| {
        comparison.entries.get(index.checked_sub(party.scenario.members().len())?..=index)
    });
    let tables = groups.map(|entries| build_table(comparison, entries, style));
    tables.filter(|table| !table.rows.is_empty()).map(footnote::explain_missing_values).map(Block::Table).collect()
}

/// The last of `entries` is the party.
fn build_table(comparison: &Comparison, entries: &[ComparisonEntry], style: &Style) -> Table {
    let party = &entries[entries.len() - 1];
    let member_names = party.scenario.members().iter().map(|member| member.name.clone());
    let rows = list_measures(comparison, entries).into_iter().map(|measure| {
        let cells =
            entries.iter().map(|entry| format_measure_cell(&measure, measure.get_best_estimate(&entry.odds), style));
        [Cell::Text(capitalize(&format_measure_title(&measure)))].into_iter().chain(cells).collect()
    });
    let mut notes = Vec::new();
    // A printed table may be pasted alone. The designer's report gives these in the party's own section.
    if style.audience == Audience::Readers {
        notes.extend(footnote::format_assumptions(&party.scenario, &[], style));
    }
    notes.extend(footnote::format_caveats(party.scenario.caveats(), style));
    notes.push(footnote::format_method(entries.iter().map(|entry| entry.odds.preferred_answer())));
    Table {
        title: style.qualify_subtitle(&format!("{}, member by member", party.display_name)),
        header: ["Outcome".into()].into_iter().chain(member_names).chain([PARTY_NAME.into()]).collect(),
        rows: rows.collect(),
        notes,
    }
}

/// Returns the requested measures of the scorecard, the spells landed, and the chances of a second Doom and ruin.
fn list_measures(comparison: &Comparison, entries: &[ComparisonEntry]) -> Vec<Measure> {
    let party = &entries[entries.len() - 1];
    let mut measures = Vec::new();
    for tally in comparison.iter_scorecard_tallies() {
        let mut measure = party.get_default_measure(tally);
        measure.infer_unit(party.scenario.manual(), entries.iter().flat_map(|entry| entry.odds.answers()));
        let second_statistic = match tally {
            SUCCESS => Some(Statistic::Mean),
            DOOM | RUIN => Some(Statistic::AtLeast(2)),
            _ => None,
        };
        let second_measure = second_statistic.map(|statistic| measure.with_statistic(statistic));
        measures.push(measure);
        measures.extend(second_measure.filter(|measure| measure.get_best_estimate(&party.odds).is_some()));
    }
    measures
}
