//! A tally's full distribution, as a table and as a histogram.

use std::ops::RangeInclusive;

use super::cells::format_percentile_cell;
use super::chart_builder::get_system_colour;
use super::histogram_bins::{HistogramBin, compute_bins};
use super::naming::slugify;
use crate::engine::{Answer, Estimate};
use crate::report::chart::{Chart, Series, Shape};
use crate::report::document::{Block, Cell, Table};
use crate::report::{Style, footnote};
use crate::rules::Tally;
use crate::study::ComparisonEntry;
use spellodds_core::text::{capitalize, pluralize};

const MAX_CHART_BIN_COUNT: u64 = 40;
const CHART_TAIL_MASS: f64 = 1e-3;
const MAX_TABLE_BIN_COUNT: u64 = 100;
const TABLE_TAIL_MASS: f64 = 1e-6;
/// The relative difference below which two exact means are equal.
const MEAN_TOLERANCE: f64 = 1e-12;

/// Which function of a distribution is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// The probability of each value.
    #[default]
    Exactly,
    /// The probability of each value or more.
    AtLeast,
    /// The probability of each value or less.
    AtMost,
}

impl Reading {
    const ALL: [Reading; 3] = [Reading::Exactly, Reading::AtLeast, Reading::AtMost];

    fn column_title(self) -> &'static str {
        match self {
            Reading::Exactly => "Exactly",
            Reading::AtLeast => "At least",
            Reading::AtMost => "At most",
        }
    }

    fn axis_title(self) -> &'static str {
        match self {
            Reading::Exactly => "Chance",
            Reading::AtLeast => "Chance of this or more",
            Reading::AtMost => "Chance of this or less",
        }
    }

    /// Returns the values that count towards `bin`.
    fn extend_range(self, HistogramBin { range, .. }: &HistogramBin) -> RangeInclusive<u64> {
        match self {
            Reading::Exactly => range.clone(),
            Reading::AtLeast => *range.start()..=u64::MAX,
            Reading::AtMost => 0..=*range.end(),
        }
    }
}

/// Returns the probability that the tally's final value is in `range`, if `answer` has its distribution.
fn sum_probability(answer: &Answer, tally: Tally, range: &RangeInclusive<u64>) -> Option<Estimate> {
    let odds = answer.of(tally)?;
    let in_range = odds.distribution.as_ref()?.iter().filter(|(value, _)| range.contains(value));
    let probability = in_range.fold(0.0, |sum, (_, probability)| sum + probability);
    let is_certain = range.contains(&odds.min) && range.contains(&odds.max.unwrap_or(u64::MAX));
    Some(answer.estimate_chance(probability, is_certain, probability == 0.0))
}

/// Returns each answer that has the tally's distribution, with that distribution. The exact one is first.
fn iter_distributions(entry: &ComparisonEntry, tally: Tally) -> impl Iterator<Item = (&Answer, &[(u64, f64)])> {
    entry.odds.answers().filter_map(move |answer| Some((answer, answer.of(tally)?.distribution.as_deref()?)))
}

/// Builds the histogram of the system's main cost, with a file stem.
pub fn build_main_cost_chart(entry: &ComparisonEntry, style: &Style) -> Option<(String, Chart)> {
    let manual = entry.scenario.manual();
    let file_stem = format!("{}-{}", slugify(&entry.scenario.name), slugify(manual.tally_name(manual.main_cost)));
    Some((file_stem, build_histogram(entry, manual.main_cost, Reading::Exactly, style)?))
}

/// Says which of the plan's events add to `tally`: its learning, its castings, or both.
fn describe_scope(entry: &ComparisonEntry, tally: Tally) -> String {
    let total_mean = entry.odds.answers().find_map(|answer| answer.of(tally)).map(|odds| odds.mean);
    let learning_mean =
        entry.supplements.learning.as_ref().and_then(|answer| answer.of(tally)).map(|odds| odds.mean.value);
    let is_from_learning = total_mean.zip(learning_mean).is_some_and(|(total, learning)| {
        learning > 0.0 && total.width() == 0.0 && total.value <= learning * (1.0 + MEAN_TOLERANCE)
    });
    let castings = pluralize(entry.scenario.plan.casting_count(), "casting");
    if is_from_learning {
        "all of it from learning".into()
    } else if entry.scenario.settings.has_learning() && learning_mean != Some(0.0) {
        format!("over learning and {castings}")
    } else if entry.scenario.plan.casting_count() == 1 {
        "in one casting".into()
    } else {
        format!("over all {castings}")
    }
}

/// Formats `a median of 40 damage`, or `20.8% Doom` for a tally that is at most 1.
fn describe_typical_value(answer: &Answer, tally: Tally, label: &str, style: &Style) -> Option<String> {
    let odds = answer.of(tally)?;
    if odds.max.is_some_and(|max| max <= 1) {
        return Some(format!("{} {label}", style.figure(Some(odds.chance), true).text()));
    }
    Some(format!("a median of {} {label}", format_percentile_cell(answer.percentile(tally, 0.5)?).text()))
}

/// Builds a tally's histogram, if its distribution was computed.
pub fn build_histogram(entry: &ComparisonEntry, tally: Tally, mode: Reading, style: &Style) -> Option<Chart> {
    let scenario = &entry.scenario;
    let (_, pmf) = iter_distributions(entry, tally).next()?;
    let bins = compute_bins(pmf, MAX_CHART_BIN_COUNT, CHART_TAIL_MASS);
    let answers: Vec<&Answer> = iter_distributions(entry, tally).map(|(answer, _)| answer).collect();
    let series = answers.iter().rev().map(|answer| Series {
        name: if answer.trials.is_some() { "Simulated" } else { "Exact" }.into(),
        colour: get_system_colour(scenario),
        points: bins
            .iter()
            .map(|bin| Some(style.create_chart_point(sum_probability(answer, tally, &mode.extend_range(bin))?, true)))
            .collect(),
    });
    let info = &scenario.manual().tallies[tally.index()];
    let description = info.nonempty_description().map_or_else(|| capitalize(&info.label), String::from);
    let scope = describe_scope(entry, tally);
    let finding = describe_typical_value(answers[0], tally, &info.label, style)?;
    let title = style.qualify_subtitle(&format!("{}: {finding}, {scope}", entry.display_name));
    let note = format!("Plan: {}. {}", scenario.plan, footnote::format_method(answers.last().copied()));
    Some(Chart {
        category_title: format!("{}, {scope}", capitalize(&description)),
        series: series.collect(),
        categories: bins.iter().map(|bin| bin.label.clone()).collect(),
        value_title: mode.axis_title().into(),
        ..Chart::new(Shape::Histogram, title, note)
    })
}

/// Builds a table of a tally's distribution and its two cumulative forms, if its distribution was computed.
pub fn build_table(entry: &ComparisonEntry, tally: Tally, style: &Style) -> Option<Table> {
    let (answer, pmf) = iter_distributions(entry, tally).next()?;
    let label = capitalize(entry.scenario.manual().tally_label(tally));
    let rows = compute_bins(pmf, MAX_TABLE_BIN_COUNT, TABLE_TAIL_MASS).into_iter().map(|bin| {
        let chances = Reading::ALL
            .map(|mode| style.format_with_odds(sum_probability(answer, tally, &mode.extend_range(&bin)), true));
        [Cell::Numeric(bin.label, None)].into_iter().chain(chances).collect()
    });
    Some(Table {
        title: format!("{label}, over the whole plan"),
        header: [label].into_iter().chain(Reading::ALL.map(|mode| mode.column_title().into())).collect(),
        rows: rows.collect(),
        notes: vec![footnote::format_method([answer])],
    })
}

/// Builds a collapsed block with every tally's table.
pub(super) fn build_table_block(entry: &ComparisonEntry, style: &Style) -> Block {
    let tables = entry.tallies.iter().filter_map(|tally| build_table(entry, tally, style)).map(Block::Table);
    Block::Folded(format!("Distributions: {}", entry.display_name), tables.collect())
}
