//! The layout of a sweep of one scenario: a list for one key, and a cross table for each measure for more keys.

use itertools::Itertools;

use super::notes;
use crate::report::chart::{Chart, Shape};
use crate::report::document::{Block, Cell, Document, Table};
use crate::report::studies::cells::{format_measure_cell, format_measure_title, format_setting_cell};
use crate::report::studies::chart_builder::{
    build_series, create_axis_chart, create_measure_chart, downsample_indices, get_system_colour,
};
use crate::report::studies::grid_notes::{explain_measures_and_keys, join_axis_names, list_varied_paths};
use crate::report::studies::naming::slugify;
use crate::report::{Audience, Style, footnote};
use crate::study::{GridAxis, ScenarioSweep, get_display_name};

const MAX_HEAT_MAP_SIDE_LEN: usize = 100;

pub fn build_document(part: &ScenarioSweep, style: &Style) -> Document {
    let tables = match part.grid.axes.split_last() {
        Some((column_axis, row_axes)) if !row_axes.is_empty() => {
            let measure_indices = 0..part.query.measures.len();
            measure_indices.map(|index| build_cross_table(part, row_axes, column_axis, index, style)).collect()
        }
        _ => vec![build_list(part, style)],
    };
    let footnotes = list_footnotes(part, style);
    let blocks = tables.into_iter().map(|mut table| {
        table.notes.extend_from_slice(&footnotes);
        Block::Table(if notes::are_dashes_explained(part) { table } else { footnote::explain_missing_values(table) })
    });
    Document { title: format_title(part, "odds", 1, style), blocks: blocks.collect() }
}

pub fn build_charts(part: &ScenarioSweep, style: &Style) -> Vec<(String, Chart)> {
    let Some((column_axis, row_axes)) = part.grid.axes.split_last() else { return Vec::new() };
    let measures = &part.query.measures;
    // Rates have a common scale, so along one key they share a chart.
    let (shared, separate): (Vec<usize>, Vec<usize>) =
        (0..measures.len()).partition(|&index| row_axes.is_empty() && measures[index].is_rate());
    let groups = [shared].into_iter().chain(separate.into_iter().map(|index| vec![index]));
    let groups = groups.filter(|group| !group.is_empty()).collect_vec();

    let mut charts = Vec::new();
    for group in &groups {
        let description = measures[group[0]].to_string();
        let file_stem = if groups.len() == 1 { "sweep".into() } else { format!("sweep-{}", slugify(&description)) };
        let title = format_title(part, if group.len() == 1 { &description } else { "odds" }, groups.len(), style);
        let chart = match row_axes {
            [] => build_axis_chart(part, group, title, style),
            _ => build_heat_map(part, row_axes, column_axis, group[0], title, style),
        };
        charts.push((file_stem, chart));
    }
    charts
}

/// Returns the title of one of `sibling_count` tables or charts, which shows `content`.
fn format_title(part: &ScenarioSweep, content: &str, sibling_count: usize, style: &Style) -> String {
    if sibling_count > 1 && style.title.is_some() {
        return style.qualify_subtitle(content);
    }
    style.resolve_title(format!(
        "{}: {content} by {}",
        get_display_name(&part.endpoint_scenarios[0]),
        join_axis_names(&part.grid, "and")
    ))
}

fn list_footnotes(part: &ScenarioSweep, style: &Style) -> Vec<String> {
    let measures = part.query.measures.iter().collect_vec();
    let mut footnotes = explain_measures_and_keys(&measures, &part.grid, &part.endpoint_scenarios[0].settings);
    footnotes.extend((0..measures.len()).flat_map(|index| notes::explain_missing_figures(part, index)));
    footnotes.extend(notes::explain_ineffective_keys(part));
    footnotes.extend(notes::list_assumptions(part, style));
    footnotes.extend(notes::explain_impossible_cells(part));
    footnotes.push(footnote::format_method(part.answers()));
    footnotes.extend(part.find_reversals().into_iter().map(|reversal| notes::describe_reversal(part, reversal)));
    footnotes
}

fn build_list(part: &ScenarioSweep, style: &Style) -> Table {
    let measures = &part.query.measures;
    let rows = part.results.iter().enumerate().map(|(cell, case)| {
        let setting = part.grid.cell_values(cell).map(|(axis, value_index)| format_setting_cell(axis, value_index));
        let values = measures
            .iter()
            .zip(&case.estimates)
            .map(|(measure, &estimate)| format_measure_cell(measure, estimate, style));
        setting.chain(values).collect()
    });
    Table {
        title: format_title(part, "odds", 1, style),
        header: part.grid.axes.iter().map(GridAxis::label).chain(measures.iter().map(format_measure_title)).collect(),
        rows: rows.collect(),
        notes: Vec::new(),
    }
}

fn build_cross_table(
    part: &ScenarioSweep,
    row_axes: &[GridAxis],
    column_axis: &GridAxis,
    measure_index: usize,
    style: &Style,
) -> Table {
    let measure = &part.query.measures[measure_index];
    let column_count = column_axis.values.len();
    let rows = part.results.chunks(column_count).enumerate().map(|(row_index, cases)| -> Vec<Cell> {
        let setting = part.grid.cell_values(row_index * column_count).take(row_axes.len());
        let values = cases.iter().map(|case| format_measure_cell(measure, case.estimates[measure_index], style));
        setting.map(|(axis, value_index)| format_setting_cell(axis, value_index)).chain(values).collect()
    });
    Table {
        title: format_title(part, &measure.to_string(), part.query.measures.len(), style),
        header: row_axes
            .iter()
            .map(GridAxis::label)
            .chain((0..column_count).map(|index| column_axis.format_value(index)))
            .collect(),
        rows: rows.collect(),
        notes: vec![format!(
            "{}, with {} across the top.",
            format_measure_title(measure),
            column_axis.label_in_sentence()
        )],
    }
}

fn format_chart_note(part: &ScenarioSweep, measure_indices: &[usize], style: &Style) -> String {
    let measures = measure_indices.iter().map(|&index| &part.query.measures[index]).collect_vec();
    let mut sentences = explain_measures_and_keys(&measures, &part.grid, &part.endpoint_scenarios[0].settings);
    sentences.extend(footnote::format_assumptions(&part.endpoint_scenarios[0], &list_varied_paths(&part.grid), style));
    sentences.push(footnote::format_method(part.answers()));
    sentences.join(" ")
}

fn build_axis_chart(part: &ScenarioSweep, measure_indices: &[usize], title: String, style: &Style) -> Chart {
    let measures = &part.query.measures;
    let note = format_chart_note(part, measure_indices, style);
    let (cells, mut chart) = create_axis_chart(&part.grid.axes[0], &measures[measure_indices[0]], title, note);
    for (series_index, &measure_index) in measure_indices.iter().enumerate() {
        let measure = &measures[measure_index];
        let colour =
            if measure_indices.len() == 1 { get_system_colour(&part.endpoint_scenarios[0]) } else { series_index };
        let estimates = cells.iter().map(|&cell| part.results[cell].estimates[measure_index]);
        chart.series.push(build_series(format_measure_title(measure), colour, measure, estimates, style));
    }
    if measure_indices.len() > 1 {
        chart.value_title = "Chance".into();
    }
    chart
}

fn build_heat_map(
    part: &ScenarioSweep,
    row_axes: &[GridAxis],
    column_axis: &GridAxis,
    measure_index: usize,
    title: String,
    style: &Style,
) -> Chart {
    let measure = &part.query.measures[measure_index];
    // A heat map's cell has room only for whole percents.
    let style = Style { audience: Audience::Readers, ..style.clone() };
    let column_count = column_axis.values.len();
    let columns = downsample_indices(column_count, MAX_HEAT_MAP_SIDE_LEN);
    let rows =
        downsample_indices(part.results.len() / column_count, MAX_HEAT_MAP_SIDE_LEN).into_iter().map(|row_index| {
            let first_cell = row_index * column_count;
            let name = part
                .grid
                .cell_values(first_cell)
                .take(row_axes.len())
                .map(|(axis, index)| axis.format_value(index))
                .join(", ");
            let estimates = columns.iter().map(|column| part.results[first_cell + column].estimates[measure_index]);
            build_series(name, 0, measure, estimates, &style)
        });
    Chart {
        category_title: column_axis.label(),
        categories: columns.iter().map(|&index| column_axis.format_value(index)).collect(),
        series_title: row_axes.iter().map(GridAxis::label).join(", "),
        series: rows.collect(),
        ..create_measure_chart(measure, Shape::HeatMap, title, format_chart_note(part, &[measure_index], &style))
    }
}
