//! The layout of a tune of one scenario: the answer, and a table and a chart of the settings around it.

use itertools::Itertools;

use crate::report::chart::{Chart, Shape};
use crate::report::document::{Block, Document, Table};
use crate::report::studies::cells::{format_measure_cell, format_measure_title, format_setting_cell};
use crate::report::studies::chart_builder::{build_series, create_axis_chart, create_measure_chart, get_system_colour};
use crate::report::studies::grid_notes::{explain_constant_axes, explain_measures_and_keys, list_varied_paths};
use crate::report::{Audience, Style, footnote};
use crate::study::{Aim, GridAxis, ScenarioTuning, get_display_name};
use spellodds_core::text::join_list;

/// The number of other settings that the table shows beside the best, if there are no limits.
const RUNNER_UP_COUNT: usize = 4;
const MAX_BAR_COUNT: usize = 30;

pub fn build_document(part: &ScenarioTuning, style: &Style) -> Document {
    let answer = part.sentence(style);
    let workings = part.scenario.describe_rolls();
    let mut table = build_table(part, style);
    let mut blocks = Vec::new();
    if style.audience == Audience::Designer {
        blocks.push(Block::Paragraph(answer));
        if !workings.is_empty() {
            blocks.extend([
                Block::Paragraph(format!("At {}:", part.grid.describe_cell(part.best_cell))),
                Block::List(workings),
            ]);
        }
    } else {
        table.notes.splice(0..0, [answer].into_iter().chain(workings));
    }
    blocks.push(Block::Table(table));
    Document { title: format_title(part, style), blocks }
}

fn format_title(part: &ScenarioTuning, style: &Style) -> String {
    style.resolve_title(format!("{}: {}", get_display_name(&part.scenario), join_list(&part.goals, "and")))
}

/// Returns how to read the measures, any key that has no effect, the assumptions and the caveats.
pub fn list_footnotes(part: &ScenarioTuning, style: &Style) -> Vec<String> {
    let ScenarioTuning { scenario, grid, goals, .. } = part;
    let mut notes =
        explain_measures_and_keys(&goals.iter().map(|goal| &goal.measure).collect_vec(), grid, &scenario.settings);
    notes.extend(explain_constant_axes(grid, &part.find_constant_axes()));
    notes.extend(footnote::format_assumptions(scenario, &list_varied_paths(grid), style));
    notes.extend(footnote::format_caveats(scenario.caveats(), style));
    notes
}

fn build_table(part: &ScenarioTuning, style: &Style) -> Table {
    // With limits, the table has every setting that meets them.
    let runner_up_count = if part.goals.len() > 1 { usize::MAX } else { RUNNER_UP_COUNT };
    let cells = part.selected_cells.iter().chain(part.runner_up_cells.iter().take(runner_up_count));
    let measures = part.goals.iter().map(|goal| &goal.measure).enumerate();
    let columns = measures.unique_by(|(_, measure)| measure.to_identifier()).collect_vec();
    let rows = cells.map(|&cell| {
        let setting = part.grid.cell_values(cell).map(|(axis, value_index)| format_setting_cell(axis, value_index));
        let values = columns
            .iter()
            .map(|&(goal_index, measure)| format_measure_cell(measure, part.get_estimate(cell, goal_index), style));
        setting.chain(values).collect()
    });
    let mut notes = list_footnotes(part, style);
    notes.push(footnote::format_method(part.answers()));
    Table {
        title: format_title(part, style),
        header: part
            .grid
            .axes
            .iter()
            .map(GridAxis::label)
            .chain(columns.iter().map(|(_, measure)| format_measure_title(measure)))
            .collect(),
        rows: rows.collect(),
        notes,
    }
}

pub fn build_chart(part: &ScenarioTuning, style: &Style) -> Chart {
    let goal = &part.goals[0];
    let title = format_title(part, style);
    let note = format!("{} {}", part.sentence(style), footnote::format_method(part.answers()));
    let (cells, mut chart) = match &part.grid.axes[..] {
        [axis] => create_axis_chart(axis, &goal.measure, title, note),
        _ => {
            let cells =
                part.selected_cells.iter().chain(&part.runner_up_cells).copied().take(MAX_BAR_COUNT).collect_vec();
            let mut chart = create_measure_chart(&goal.measure, Shape::Bars, title, note);
            chart.category_title = "Setting".into();
            chart.categories = cells.iter().map(|&cell| part.grid.describe_cell(cell)).collect();
            (cells, chart)
        }
    };
    let estimates = cells.iter().map(|&cell| part.get_estimate(cell, 0));
    let colour = get_system_colour(&part.scenario);
    chart.series = vec![build_series(format_measure_title(&goal.measure), colour, &goal.measure, estimates, style)];
    chart.guide = match goal.aim {
        Aim::Target => Some((goal.amount, format!("Target {}", goal.format_amount()))),
        Aim::AtLeast | Aim::AtMost => Some((goal.amount, format!("Limit {}", goal.format_amount()))),
        Aim::Most | Aim::Least => None,
    };
    chart
}
