//! The table that puts each cost beside its meaning, since a Doom, a ruin or exhaustion differs from system to system.

use itertools::Itertools;

use super::explanation::{describe_main_cause, describe_ruin_cause, get_description};
use crate::report::document::{Cell, Table};
use crate::report::studies::scorecard::{self, format_marked_name};
use crate::report::{Style, footnote};
use crate::rules::{DOOM, EXHAUSTION, RUIN, Tally, TallyInfo};
use crate::study::{Comparison, ComparisonEntry};
use spellodds_core::text::capitalize;

/// The tallies of the table, in its order.
pub const COST_TALLIES: [Tally; 3] = [RUIN, DOOM, EXHAUSTION];

/// Builds the table, with each outcome's scenarios by descending figure. It has no rows if none is described.
pub fn build_outcome_table(comparison: &Comparison, style: &Style) -> Table {
    let mut rows = Vec::new();
    let mut answers = Vec::new();
    for tally in COST_TALLIES.into_iter().filter(|tally| comparison.iter_scorecard_tallies().contains(tally)) {
        let Some(row) = scorecard::build_default_row(&comparison.entries, TallyInfo::SHARED[tally.index()]) else {
            continue;
        };
        let outcomes = comparison.entries.iter().zip(&row.outcomes).filter_map(|(entry, outcome)| {
            let outcome = outcome.as_ref()?;
            Some((entry, outcome, outcome.best_estimate()?))
        });
        // Only an outcome's first row names it.
        let mut title = row.title.clone();
        for (entry, outcome, estimate) in outcomes.sorted_by(|(.., a), (.., b)| b.value.total_cmp(&a.value)) {
            rows.push(vec![
                Cell::Text(std::mem::take(&mut title)),
                Cell::Text(format_marked_name(entry)),
                style.format_with_odds(Some(estimate), row.is_rate),
                Cell::Text(describe_outcome(entry, tally, style)),
            ]);
            answers.extend(outcome.best_answer());
        }
    }
    if rows.iter().all(|row| row[3].text().is_empty()) {
        rows.clear();
    }
    Table {
        title: style.qualify_subtitle("What each system costs its caster"),
        header: ["Outcome", "Scenario", "Figure", "What it means there"].map(String::from).into(),
        rows,
        notes: vec![footnote::format_method(answers)],
    }
}

fn describe_outcome(entry: &ComparisonEntry, tally: Tally, style: &Style) -> String {
    let mut sentences = Vec::from_iter(get_description(entry, tally).map(capitalize));
    if entry.scenario.is_party() {
        sentences.push("For anybody in the party".into());
    }
    if tally == DOOM {
        sentences.extend(describe_main_cause(entry, style));
    } else if tally == RUIN {
        sentences.extend(describe_ruin_cause(entry, style));
    }
    sentences.join(". ")
}
