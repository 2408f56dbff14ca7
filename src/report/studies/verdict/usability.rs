//! The verdict's sentences about what Doom and ruin leave out: failed castings, and systems with no such rule.

use itertools::Itertools;

use super::explanation::get_description;
use super::headline::{get_danger_label, has_danger};
use super::ranking::{Ranking, join_chances, join_limited, join_names};
use crate::report::Style;
use crate::rules::{BACKLASH, DOOM, RUIN};
use crate::study::{ComparisonEntry, Reliability};
use spellodds_core::text::capitalize;

/// Gives each scenario's chance of each [`Reliability`] event.
pub fn describe_reliability(entries: &[&ComparisonEntry], style: &Style) -> Option<String> {
    let mut sentences =
        Reliability::ALL.into_iter().filter(|event| event.is_possible(entries.iter().copied())).filter_map(|event| {
            let ranking = Ranking::new(entries, style, |entry| event.get_chance(entry));
            (ranking.entry_count() > 0)
                .then(|| format!("{}: {}.", capitalize(event.label()), join_chances(&ranking.list_all(), style)))
        });
    let text = sentences.join(" ");
    (!text.is_empty()).then(|| format!("How it feels, at least once in the plan. {text}"))
}

/// Says that a missing rule is not safety, and gives the backlash of the scenarios that have neither Doom nor ruin.
pub fn describe_dashes(entries: &[&ComparisonEntry], style: &Style) -> Option<String> {
    let (dangerous, unrated): (Vec<&ComparisonEntry>, Vec<&ComparisonEntry>) =
        entries.iter().partition(|entry| has_danger(entry));
    let mut sentences = Vec::new();
    for tally in [DOOM, RUIN] {
        let lacking = dangerous.iter().copied().filter(|entry| !entry.tallies.contains(tally)).collect_vec();
        if !lacking.is_empty() {
            sentences.push(format!("There is no rule for {} in {}.", get_danger_label(tally), join_names(lacking)));
        }
    }
    if !unrated.is_empty() {
        sentences.push(format!("There is no rule for Doom or ruin in {}.", join_names(unrated.iter().copied())));
    }
    let backlashes = unrated.iter().filter_map(|entry| format_backlash(entry, style)).collect_vec();
    if !backlashes.is_empty() {
        sentences.push(format!("Backlash per casting is {}.", join_limited(backlashes)));
    }
    (!sentences.is_empty()).then(|| format!("A dash does not mean safe. {}", sentences.join(" ")))
}

fn format_backlash(entry: &ComparisonEntry, style: &Style) -> Option<String> {
    let measure = entry.get_default_measure(BACKLASH);
    let cell = style.figure(Some(measure.get_best_estimate(&entry.odds)?), measure.is_rate());
    let meaning = get_description(entry, BACKLASH).map(|description| format!(" ({description})")).unwrap_or_default();
    Some(format!("{} in {}{meaning}", cell.text(), entry.display_name))
}
