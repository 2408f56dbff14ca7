//! The verdict of a comparison, as sentences. Each is computed from the scenarios in hand.

mod assumptions;
mod charts;
mod explanation;
mod headline;
mod outcome_table;
mod ranking;
mod trends;
mod usability;

use itertools::{Itertools, chain};

pub(super) use assumptions::describe_assumptions;
pub(super) use charts::{build_length_chart, build_pace_chart, write_length_csv};
pub(super) use explanation::describe_timing;
pub(super) use outcome_table::{COST_TALLIES, build_outcome_table};
pub(super) use ranking::{Ranking, format_chance};

use crate::engine::Answer;
use crate::report::document::Block;
use crate::report::{Style, footnote};
use crate::rules::{DOOM, RUIN};
use crate::study::{Comparison, ComparisonEntry};

/// Returns the entries that are ranked against one another. A party is never ranked against its own members: several
/// parties are ranked among themselves, and otherwise the members are.
pub(super) fn list_contenders(comparison: &Comparison) -> Vec<&ComparisonEntry> {
    let (parties, casters): (Vec<_>, Vec<_>) = comparison.entries.iter().partition(|entry| entry.scenario.is_party());
    if parties.len() > 1 || casters.is_empty() { parties } else { casters }
}

/// Builds the verdict: paragraphs that rank the scenarios, and a list of what qualifies that ranking. It is empty if
/// only some of the scorecard's tallies were requested.
pub(super) fn build_blocks(comparison: &Comparison, style: &Style) -> Vec<Block> {
    let contenders = list_contenders(comparison);
    if !comparison.has_full_scorecard() || contenders.is_empty() {
        return Vec::new();
    }
    let mut paragraphs = headline::build_paragraphs(&contenders, style);
    paragraphs.extend(headline::describe_single_party(comparison, style));
    let qualifications = chain!(
        trends::describe_pace(&contenders, style),
        trends::describe_length(&contenders, style),
        describe_assumptions(&contenders, style),
        usability::describe_reliability(&contenders, style),
        usability::describe_dashes(&contenders, style),
    )
    .collect_vec();
    let mut blocks = paragraphs.into_iter().map(Block::Paragraph).collect_vec();
    if !qualifications.is_empty() {
        blocks.push(Block::List(qualifications));
    }
    blocks.push(Block::Paragraph(describe_basis(comparison, &contenders)));
    blocks
}

/// States the plan, what a figure is, and the method.
fn describe_basis(comparison: &Comparison, contenders: &[&ComparisonEntry]) -> String {
    let scenarios = contenders.iter().map(|entry| &entry.scenario).collect_vec();
    let method = footnote::format_method(comparison.entries.iter().flat_map(list_quoted_answers));
    let plan = super::plans::describe_plans(&scenarios);
    let mut sentences = vec![plan];
    if contenders.iter().any(|entry| headline::has_danger(entry)) {
        sentences.push("Doom and ruin are chances of at least one in the plan.".into());
    }
    let rituals = contenders.iter().copied().filter(|entry| !entry.list_secondary_dangers().is_empty()).collect_vec();
    if !rituals.is_empty() {
        sentences.push(format!("In {} they are the primary caster's alone.", ranking::join_names(rituals)));
    }
    sentences.push(method);
    sentences.join(" ")
}

fn list_quoted_answers(entry: &ComparisonEntry) -> Vec<&Answer> {
    let supplements = &entry.supplements;
    let results = chain!(
        supplements.causes.iter().flat_map(|causes| [&causes.result, &causes.ruin_result]),
        supplements.doom_by_pace.iter().map(|pace| &pace.result),
        supplements.sensitivity.iter().flat_map(|sensitivity| &sensitivity.changes).map(|change| &change.result),
        &supplements.reliability,
    );
    let all_odds = results.map(|result| &result.odds).chain(supplements.by_day_count.iter().map(|result| &result.odds));
    let headline_answers = [DOOM, RUIN].map(|tally| entry.odds.preferred_answer_for(tally));
    all_odds.flat_map(|odds| odds.answers()).chain(headline_answers).collect()
}
