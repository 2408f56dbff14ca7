//! The charts of Doom against the pace and of ruin against the plan's length, each titled with its finding.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::headline::get_danger_label;
use super::list_contenders;
use super::trends::{PlanAxis, Trend};
use crate::engine::Estimate;
use crate::report::chart::{Chart, Series, Shape};
use crate::report::data_export::write_csv;
use crate::report::studies::chart_builder::get_system_colour;
use crate::report::studies::{plans, scorecard};
use crate::report::{Style, footnote};
use crate::rules::{DOOM, RUIN};
use crate::study::Comparison;
use spellodds_core::text::capitalize;

/// Builds a line chart of `trend` at `values` of its axis. `method` ends its note.
fn build_trend_chart(trend: &Trend<'_>, axis: PlanAxis, values: &[u64], method: String, style: &Style) -> Chart {
    let series = trend.entries.iter().map(|entry| Series {
        name: entry.display_name.clone(),
        colour: get_system_colour(&entry.scenario),
        points: values
            .iter()
            .map(|&value| Some(style.create_chart_point(axis.find_chance(entry, value)?, true)))
            .collect(),
    });
    let category_title = match axis {
        PlanAxis::Pace => "Castings a day",
        PlanAxis::Length(_) => "Days in the plan",
    };
    let mut notes = Vec::from_iter(scorecard::format_meaning_note(trend.entries.iter().copied(), axis.tally()));
    notes.push(plans::describe_plans(&trend.entries.iter().map(|entry| &entry.scenario).collect_vec()));
    notes.extend([format!("The chart changes only the {}.", category_title.to_lowercase()), method]);
    Chart {
        category_title: category_title.into(),
        categories: values.iter().map(u64::to_string).collect(),
        series: series.collect(),
        value_title: format!("{} at least once in the plan", capitalize(get_danger_label(axis.tally()))),
        ..Chart::new(Shape::Lines, style.qualify_subtitle(&trend.describe(false, style)), notes.join(" "))
    }
}

pub fn build_pace_chart(comparison: &Comparison, style: &Style) -> Option<(String, Chart)> {
    let trend = Trend::new(PlanAxis::Pace, &list_contenders(comparison), style)?;
    let results = trend.entries.iter().flat_map(|entry| &entry.supplements.doom_by_pace).collect_vec();
    let paces = results.iter().map(|result| result.castings_per_day).sorted().dedup().collect_vec();
    let method = footnote::format_method(results.iter().map(|result| result.result.odds.preferred_answer()));
    Some(("doom-by-pace".into(), build_trend_chart(&trend, PlanAxis::Pace, &paces, method, style)))
}

pub fn build_length_chart(comparison: &Comparison, style: &Style) -> Option<(String, Chart)> {
    let contenders = list_contenders(comparison);
    let axis = PlanAxis::choose_length(&contenders);
    let trend = Trend::new(axis, &contenders, style)?;
    let day_counts = select_evenly_spaced(&trend.rankings.iter().map(|&(day_count, _)| day_count).collect_vec());
    let results = trend.entries.iter().flat_map(|entry| &entry.supplements.by_day_count);
    let method = footnote::format_method(results.map(|result| result.odds.preferred_answer_for(axis.tally())));
    let file_stem = format!("{}-by-days", get_danger_label(axis.tally()).to_lowercase());
    Some((file_stem, build_trend_chart(&trend, axis, &day_counts, method, style)))
}

/// Returns the multiples of the smallest step that `values` has all the way to their maximum, since a chart spaces its
/// categories evenly. `values` must be ascending.
fn select_evenly_spaced(values: &[u64]) -> Vec<u64> {
    let max = values.last().copied().unwrap_or(0);
    let mut candidates = values.iter().map(|&step| (step..=max).step_by(step as usize));
    let multiples = candidates.find(|multiples| multiples.clone().all(|value| values.contains(&value)));
    multiples.into_iter().flatten().collect()
}

/// Writes the chances of Doom and ruin at each number of days.
pub fn write_length_csv(comparison: &Comparison, out: impl Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for entry in &comparison.entries {
        let manual = entry.scenario.manual();
        for (tally, result) in [DOOM, RUIN].into_iter().cartesian_product(&entry.supplements.by_day_count) {
            let Some(Estimate { value, low, high }) = result.get_chance(tally) else { continue };
            let answer = result.odds.preferred_answer_for(tally);
            rows.push([
                json!(entry.scenario.name),
                json!(manual.name),
                json!(manual.tally_name(tally)),
                json!(result.day_count),
                json!(answer.method.to_string()),
                json!(answer.trials),
                json!(value),
                json!(low),
                json!(high),
            ]);
        }
    }
    let columns = ["scenario", "system", "tally", "days", "method", "trials", "chance", "chance_low", "chance_high"];
    write_csv(&columns, rows.into_iter(), out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_off_the_even_grid_are_dropped() {
        assert_eq!(select_evenly_spaced(&[1, 2, 3]), [1, 2, 3]);
        assert_eq!(select_evenly_spaced(&[3, 5, 7, 10, 15]), [5, 10, 15]);
        assert_eq!(select_evenly_spaced(&[1, 2, 3, 4, 8, 12, 13]), [4, 8, 12]);
    }
}
