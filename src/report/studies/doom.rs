//! The chance of Doom in a comparison: its chart by planned casting, and its CSV files by casting and by pace.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;

use super::chart_builder::{downsample_indices, get_system_colour};
use super::{plans, scorecard, verdict};
use crate::engine::Estimate;
use crate::report::Style;
use crate::report::chart::{Chart, Series, Shape};
use crate::report::data_export::write_csv;
use crate::rules::DOOM;
use crate::study::Comparison;

const MAX_POINT_COUNT: usize = 400;
/// The title describes no more scenarios than this.
const MAX_TITLED_COUNT: usize = 3;

/// Writes the exact cumulative chance of a Doom after each planned casting.
pub fn write_curve_csv(comparison: &Comparison, out: impl Write) -> io::Result<()> {
    let rows = comparison.entries.iter().flat_map(|entry| {
        let scenario = &entry.scenario;
        let chances = (1_u64..).zip(entry.supplements.doom_curve.iter().flatten());
        chances.map(|(casting, chance)| {
            [json!(scenario.name), json!(scenario.manual().name), json!(casting), json!(chance)]
        })
    });
    write_csv(&["scenario", "system", "casting", "chance"], rows, out)
}

/// Builds the chart of when Dooms come. There is none if no Doom can come, or if it has only one casting to come at.
pub fn build_curve_chart(comparison: &Comparison, style: &Style) -> Option<(String, Chart)> {
    let curves = comparison.entries.iter().filter_map(|entry| Some((entry, entry.supplements.doom_curve.as_ref()?)));
    let curves = curves.collect_vec();
    let max_len = curves.iter().map(|(_, curve)| curve.len()).max().filter(|&len| len > 0)?;
    let indices = downsample_indices(max_len, MAX_POINT_COUNT);
    let series = curves.iter().map(|(entry, curve)| Series {
        name: entry.display_name.clone(),
        colour: get_system_colour(&entry.scenario),
        points: indices
            .iter()
            .map(|&index| Some(style.create_chart_point(Estimate::exactly(*curve.get(index)?), true)))
            .collect(),
    });
    let scenarios = curves.iter().map(|(entry, _)| &entry.scenario).collect_vec();
    let mut notes = Vec::from_iter(scorecard::format_meaning_note(curves.iter().map(|&(entry, _)| entry), DOOM));
    notes.extend([plans::describe_plans(&scenarios), "Exact.".into()]);
    let timings = curves.iter().filter_map(|(entry, _)| {
        Some(format!("in {}, {}", entry.display_name, verdict::describe_timing(entry, style)?))
    });
    let timings = timings.take(MAX_TITLED_COUNT).join("; ");
    if timings.is_empty() {
        return None;
    }
    let chart = Chart {
        category_title: "Planned casting".into(),
        categories: indices.iter().map(|index| (index + 1).to_string()).collect(),
        series: series.collect(),
        value_title: "Doom at least once by then".into(),
        ..Chart::new(Shape::Lines, style.qualify_subtitle(&format!("First Dooms: {timings}")), notes.join(" "))
    };
    Some(("doom".into(), chart))
}

/// Writes the chance of a Doom at each number of castings a day.
pub fn write_pace_csv(comparison: &Comparison, out: impl Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for entry in &comparison.entries {
        for pace in &entry.supplements.doom_by_pace {
            let Some(Estimate { value, low, high }) = pace.result.estimates[0] else { continue };
            let answer = pace.result.odds.preferred_answer();
            rows.push([
                json!(entry.scenario.name),
                json!(entry.scenario.manual().name),
                json!(pace.castings_per_day),
                json!(answer.method.to_string()),
                json!(answer.trials),
                json!(value),
                json!(low),
                json!(high),
            ]);
        }
    }
    let columns = ["scenario", "system", "casts", "method", "trials", "chance", "chance_low", "chance_high"];
    write_csv(&columns, rows.into_iter(), out)
}
