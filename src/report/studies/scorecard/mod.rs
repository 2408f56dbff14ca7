//! The scorecard: the outcomes by which any two systems can be compared.

mod chart;
mod rows;

use itertools::Itertools;

pub use chart::{build_chart, build_comparable_chart};
pub use rows::{
    OutcomeEstimates, ScorecardRow, build_default_row, build_rows, find_distinct_first_casting, find_first_try,
};

use super::cells::{describe_questions, explain_unit};
use super::plans;
use crate::report::document::{Cell, Table};
use crate::report::{Style, footnote};
use crate::rules::Tally;
use crate::scenario::Scenario;
use crate::study::{Comparison, ComparisonEntry};
use spellodds_core::text::{capitalize, join_list};

pub fn list_scenarios(comparison: &Comparison) -> Vec<&Scenario> {
    comparison.entries.iter().map(|entry| &entry.scenario).collect()
}

/// Returns a warning if the simulated and the exact odds differ significantly.
pub fn format_disagreement_warning(entry: &ComparisonEntry) -> Option<String> {
    let labels = join_list(
        entry.find_disagreements().into_iter().map(|tally| entry.scenario.manual().tally_label(tally)),
        "and",
    );
    (!labels.is_empty()).then(|| {
        format!(
            "WARNING: THE SIMULATION AND THE EXACT ANSWER DISAGREE on {labels} in {}, by more than chance allows (p < 1e-6). \
             Do not print these figures. If another seed does the same, spellodds is at fault: please report it.",
            entry.display_name
        )
    })
}

/// Returns the label and the description of each outcome that the scenario's system describes. A script describes none.
fn iter_outcome_descriptions<'a>(
    comparison: &'a Comparison,
    entry: &'a ComparisonEntry,
) -> impl Iterator<Item = (String, &'a str)> {
    let infos = comparison.iter_scorecard_tallies().map(|tally| &entry.scenario.manual().tallies[tally.index()]);
    infos.filter_map(|info| Some((capitalize(&info.label), info.nonempty_description()?)))
}

/// Returns those descriptions as one footnote.
pub fn format_outcome_note(comparison: &Comparison, entry: &ComparisonEntry) -> Option<String> {
    let note = iter_outcome_descriptions(comparison, entry)
        .map(|(label, description)| format!("{label}: {description}."))
        .join(" ");
    (!note.is_empty()).then_some(note)
}

/// Says what one of the scorecard's tallies means in each system of `entries` that has it and describes it.
pub fn format_meaning_note<'a>(entries: impl IntoIterator<Item = &'a ComparisonEntry>, tally: Tally) -> Option<String> {
    let manuals =
        entries.into_iter().filter(|entry| entry.tallies.contains(tally)).map(|entry| entry.scenario.manual());
    let manuals = manuals.unique_by(|manual| &manual.name).collect_vec();
    let mut meanings = manuals.iter().filter_map(|manual| {
        Some(format!("in {}: {}", manual.title, manual.tallies[tally.index()].nonempty_description()?))
    });
    let text = meanings.join("; ");
    (!text.is_empty()).then(|| format!("{} {text}.", capitalize(manuals[0].tally_label(tally))))
}

pub fn format_marked_name(entry: &ComparisonEntry) -> String {
    let mark = if entry.replaced_plan.is_some() { plans::REPLACED_PLAN_MARK } else { "" };
    format!("{}{mark}", entry.display_name)
}

pub fn build_header(comparison: &Comparison) -> Vec<String> {
    ["Outcome".into()].into_iter().chain(comparison.entries.iter().map(format_marked_name)).collect()
}

/// Returns the notes that say what the rows other than a tally's default count.
fn explain_rows(comparison: &Comparison, rows: &[ScorecardRow<'_>]) -> Vec<String> {
    let entries = &comparison.entries;
    let mut notes = rows.iter().filter_map(|row| explain_unit(row.measure.as_ref()?)).unique().collect_vec();
    if rows.iter().any(|row| row.title == rows::FIRST_TRY_TITLE) {
        notes.push("The first try is the first casting, before any second roll such as a push.".into());
    }
    if rows::has_before_doom(entries) {
        notes.push("The spells before the first Doom are an average, as if the plan's days went on for ever.".into());
    }
    if rows.iter().flat_map(ScorecardRow::iter_best_estimates).flatten().any(|estimate| estimate.low.is_infinite()) {
        notes.push("They have no end where a Doom might never come.".into());
    }
    if entries.iter().any(|entry| entry.supplements.reliability.is_some()) {
        notes
            .push("A day after the caster is lost, or after the plan stops early, counts as one with no spell.".into());
    }
    if entries.iter().any(|entry| entry.scenario.is_party()) {
        notes.push(
            "A party's tallies are sums, so its Doom and ruin are anybody's. Some rows are only for members.".into(),
        );
    }
    let all_measures = entries.iter().map(|entry| &entry.measures);
    notes.extend(
        all_measures.flat_map(|measures| describe_questions(&measures.query.measures, [&measures.result])).unique(),
    );
    notes
}

/// Builds a table of each outcome's best estimate, with a column for each scenario.
pub fn build_table(comparison: &Comparison, title: String, style: &Style) -> Table {
    let rows = build_rows(comparison, style);
    let mut notes = explain_rows(comparison, &rows);
    notes.push(plans::describe_plans(&list_scenarios(comparison)));
    notes.extend(plans::describe_replaced_plans(&comparison.entries));
    let outcomes = rows.iter().flat_map(|row| row.outcomes.iter().flatten());
    notes.push(footnote::format_method(outcomes.filter_map(OutcomeEstimates::best_answer)));

    let cells = rows.iter().map(|row| {
        let values = row.iter_best_estimates().map(|estimate| row.format_cell(estimate, style));
        [Cell::Text(row.title.clone())].into_iter().chain(values).collect()
    });
    footnote::explain_missing_values(Table { title, header: build_header(comparison), rows: cells.collect(), notes })
}
