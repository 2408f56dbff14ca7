//! Names the assumption that moves each scenario's Doom the most.

use itertools::Itertools;

use super::ranking::{are_within_intervals, format_chance, is_tie, join_limited};
use crate::engine::Estimate;
use crate::report::Style;
use crate::rules::{DOOM, KeyValue};
use crate::scenario::KeyPath;
use crate::study::{AssumptionChange, ComparisonEntry};

/// Returns one sentence for all of `entries`.
pub fn describe_assumptions(entries: &[&ComparisonEntry], style: &Style) -> Option<String> {
    let clauses = entries.iter().filter_map(|entry| describe_assumption(entry, style)).collect_vec();
    (!clauses.is_empty()).then(|| format!("The one assumption that moves Doom the most. {}", clauses.join(" ")))
}

/// Formats `Flux: Flux die (28.4% at 6, 64.3% at 7).`, or returns `None` if the sensitivity was not analyzed.
fn describe_assumption(entry: &ComparisonEntry, style: &Style) -> Option<String> {
    let sensitivity = entry.supplements.sensitivity.as_ref().filter(|sensitivity| !sensitivity.changes.is_empty())?;
    let baseline = entry.get_chance(DOOM)?;
    let name = &entry.display_name;
    let qualifier = match sensitivity.is_truncated {
        true => format!(", of the first {} changes", sensitivity.changes.len()),
        false => String::new(),
    };
    let effects = list_significant_effects(&sensitivity.changes, baseline, style);
    let Some(largest) = effects.first() else {
        return Some(format!("{name}: no small change makes a difference that can be told{qualifier}."));
    };
    let AssumptionChange { key_path, from, to, .. } = largest.change;
    // As percentages, two rare chances may print the same.
    let style = &Style {
        odds: style.odds || format_chance(baseline, style) == format_chance(largest.chance, style),
        ..style.clone()
    };
    let figures = [(baseline, from), (largest.chance, to)]
        .map(|(chance, value)| format!("{} {}", format_chance(chance, style), format_value(largest.change, value)));
    let tied = effects.iter().filter(|effect| are_within_intervals(effect.magnitude, largest.magnitude));
    let tied_labels = tied.map(|effect| format_label(&effect.change.key_path)).unique().skip(1).collect_vec();
    let tie = if tied_labels.is_empty() { String::new() } else { format!(", tied with {}", join_limited(tied_labels)) };
    Some(format!("{name}: {} ({}){tie}{qualifier}.", format_label(key_path), figures.join(", ")))
}

struct Effect<'a> {
    change: &'a AssumptionChange,
    chance: Estimate,
    /// The absolute difference from the baseline, with the interval of `chance`.
    magnitude: Estimate,
}

/// Lists the changes that do not tie with the baseline, by descending magnitude.
fn list_significant_effects<'a>(changes: &'a [AssumptionChange], baseline: Estimate, style: &Style) -> Vec<Effect<'a>> {
    let effects = changes.iter().filter_map(|change| {
        let chance = change.doom_chance().filter(|&chance| !is_tie(chance, baseline, style))?;
        let [value, low, high] = [chance.value, chance.low, chance.high].map(|bound| (bound - baseline.value).abs());
        Some(Effect { change, chance, magnitude: Estimate { value, low: low.min(high), high: low.max(high) } })
    });
    effects.sorted_by(|a, b| b.magnitude.value.total_cmp(&a.magnitude.value)).collect()
}

/// A spell and a caster may each have a key with one label, such as `level`.
fn format_label(key_path: &KeyPath) -> String {
    match key_path.key().split_path().0 {
        table @ ("spell" | "caster") if key_path.spell().is_none() && !key_path.label().contains(table) => {
            format!("the {table}'s {}", key_path.label())
        }
        _ => key_path.label().into(),
    }
}

fn format_value(change: &AssumptionChange, value: &KeyValue) -> String {
    match value {
        KeyValue::Flag(true) => "with it".into(),
        KeyValue::Flag(false) => "without it".into(),
        KeyValue::Integer(number) if change.key_path.key().signed => format!("at {number:+}"),
        _ => format!("at {value}"),
    }
}
