//! A scenario's headline probabilities, one tile for each.

use std::collections::BTreeMap;

use serde::Serialize;
use spellodds::report::Style;
use spellodds::rules::{ATTEMPTS, SCORECARD, Tally};
use spellodds::study::{ComparisonEntry, Statistic};
use spellodds_core::text::capitalize;
use tsify::Tsify;

#[derive(Debug, Serialize, Tsify)]
pub struct ScorecardTile {
    pub label: String,
    /// The text by which a request names its measure.
    measure: String,
    /// "per casting" or "at least once".
    basis: &'static str,
    description: String,
    pub value: String,
    /// The value as a fraction of the meter. `None` if it is not a chance.
    fraction: Option<f64>,
    /// The simulation's estimate, or the confidence interval if `value` is itself simulated.
    simulated: Option<String>,
}

/// Builds tiles for the scorecard's tallies, or for the first tallies of a script that has none of those.
pub fn build_tiles(entry: &ComparisonEntry) -> Vec<ScorecardTile> {
    let mut tallies: Vec<Tally> = entry.tallies.iter().filter(|tally| SCORECARD.contains(tally)).collect();
    if tallies.is_empty() {
        tallies = entry.tallies.iter().filter(|&tally| tally != ATTEMPTS).take(SCORECARD.len()).collect();
    }
    tallies.into_iter().map(|tally| build_tile(entry, tally)).collect()
}

/// Returns the figure of each of the scenario's `[measures]`, by name.
pub fn format_question_values(entry: &ComparisonEntry) -> BTreeMap<String, String> {
    entry.format_measures(&Style::default()).into_iter().map(|(name, cell)| (name, cell.text().into())).collect()
}

fn build_tile(entry: &ComparisonEntry, tally: Tally) -> ScorecardTile {
    let manual = entry.scenario.manual();
    let style = Style::default();
    let measure = entry.get_default_measure(tally);
    let best_answer = entry.odds.preferred_answer_for(tally);
    let estimate = measure.get_estimate(best_answer);
    let simulated = entry.odds.sampled.as_ref().map(|answer| match best_answer.trials {
        None => format!("simulated {}", style.figure(measure.get_estimate(answer), measure.is_rate()).text()),
        Some(_) => format!(
            "simulated; 95% interval {}",
            Style::format_interval(measure.get_estimate(answer), measure.is_rate()).text()
        ),
    });
    ScorecardTile {
        label: capitalize(&measure.label),
        measure: measure.to_identifier(),
        basis: if measure.statistic == Statistic::PerCasting { "per casting" } else { "at least once" },
        description: capitalize(manual.tallies[tally.index()].nonempty_description().unwrap_or_default()),
        value: style.figure(estimate, measure.is_rate()).text().into(),
        fraction: measure.is_rate().then(|| estimate.map_or(0.0, |estimate| estimate.value.min(1.0))),
        simulated,
    }
}
