//! The layout of a sweep of several scenarios: for each measure, one table and one chart that hold them all.

use itertools::Itertools;

use super::{notes, single};
use crate::engine::Estimate;
use crate::report::chart::Chart;
use crate::report::document::{Block, Cell, Document, Table};
use crate::report::studies::cells::{format_measure_cell, format_measure_title, format_setting_cell};
use crate::report::studies::chart_builder::{build_series, create_axis_chart, get_system_colour};
use crate::report::studies::grid_notes::{explain_measures_and_keys, join_axis_names};
use crate::report::studies::naming::{format_scenario_note, slugify};
use crate::report::studies::plans;
use crate::report::{Audience, Style, footnote};
use crate::rules::SUCCESS;
use crate::study::{Grid, GridAxis, Measure, ScenarioSweep, SweepResult};
use spellodds_core::text::{capitalize, join_list};

/// The parts of a sweep that have the same grid, and those that have no varied key, as constant columns.
struct SweepPanel<'a> {
    subject: Option<&'a str>,
    grid: &'a Grid,
    members: Vec<(&'a str, &'a ScenarioSweep)>,
}

pub fn build_document(sweep: &SweepResult, style: &Style) -> Document {
    let panels = group_into_panels(sweep);
    let sections = list_sections(&panels, style).into_iter();
    let mut tables = sections.map(|(panel, measure, title)| panel.build_table(measure, title, style)).collect_vec();
    let assumptions =
        sweep.parts.iter().filter_map(|(name, part)| format_scenario_note(name, notes::list_assumptions(part, style)));
    let assumptions = assumptions.collect_vec();
    if style.audience == Audience::Readers {
        for table in &mut tables {
            table.notes.extend_from_slice(&assumptions);
        }
    }
    let mut blocks = tables.into_iter().map(Block::Table).collect_vec();
    if style.audience == Audience::Designer {
        blocks.extend([Block::Heading("Who is casting what".into()), Block::List(assumptions)]);
    }
    let title = panels.first().map(|panel| panel.format_title("odds")).unwrap_or_default();
    Document { title: style.resolve_title(title), blocks }
}

pub fn build_charts(sweep: &SweepResult, style: &Style) -> Vec<(String, Chart)> {
    let panels = group_into_panels(sweep);
    let sections = list_sections(&panels, style).into_iter();
    let mut charts =
        sections.filter_map(|(panel, measure, title)| panel.build_chart(measure, title, style)).collect_vec();
    // A heat map has no room for a second scenario.
    for (name, part) in sweep.parts.iter().filter(|(_, part)| part.grid.axes.len() > 1) {
        let heat_maps = single::build_charts(part, style).into_iter();
        charts.extend(heat_maps.map(|(file_stem, chart)| (format!("{file_stem}-{}", slugify(name)), chart)));
    }
    if let [(file_stem, _)] = &mut charts[..] {
        *file_stem = "sweep".into();
    }
    charts
}

fn group_into_panels(sweep: &SweepResult) -> Vec<SweepPanel<'_>> {
    let mut panels: Vec<SweepPanel<'_>> = Vec::new();
    for grid in sweep.parts.iter().map(|(_, part)| &part.grid) {
        if grid.axes.is_empty() || panels.iter().any(|panel| panel.grid.has_same_axes(grid)) {
            continue;
        }
        let members = sweep.parts.iter().filter(|(_, part)| part.grid.has_same_axes(grid) || part.grid.axes.is_empty());
        let members = members.map(|(name, part)| (name.as_str(), part)).collect();
        panels.push(SweepPanel { subject: sweep.subject.as_deref(), grid, members });
    }
    panels
}

/// Returns each panel with each of its measures, and the title of that table or chart.
fn list_sections<'a>(panels: &'a [SweepPanel<'a>], style: &Style) -> Vec<(&'a SweepPanel<'a>, &'a Measure, String)> {
    let pairs = panels.iter().flat_map(|panel| panel.list_measures().into_iter().map(move |measure| (panel, measure)));
    let pairs = pairs.collect_vec();
    let sections = pairs.iter().map(|&(panel, measure)| {
        let title = panel.format_title(&measure.to_string());
        (panel, measure, if pairs.len() == 1 { style.resolve_title(title) } else { style.qualify_subtitle(&title) })
    });
    sections.collect()
}

impl<'a> SweepPanel<'a> {
    /// Sorts by the highest index that any member gives a measure, which keeps the order where some members lack one.
    fn list_measures(&self) -> Vec<&'a Measure> {
        let mut measures = self.members.iter().flat_map(|&(_, part)| &part.query.measures).collect_vec();
        measures
            .sort_by_key(|measure| self.members.iter().filter_map(|(_, part)| find_measure_index(part, measure)).max());
        measures.into_iter().unique_by(|measure| measure.to_identifier()).collect()
    }

    fn format_title(&self, content: &str) -> String {
        let title = format!("{content} by {}", join_axis_names(self.grid, "and"));
        self.subject.map_or_else(|| capitalize(&title), |subject| format!("{subject}: {title}"))
    }

    /// Returns the notes that tables and charts share.
    fn list_common_notes(&self, measure: &Measure, members: &[(&str, &ScenarioSweep)]) -> Vec<String> {
        let measured_parts = members.iter().filter_map(|(_, part)| Some((part, find_measure_index(part, measure)?)));
        let explanations = measured_parts.flat_map(|(part, index)| {
            explain_measures_and_keys(&[&part.query.measures[index]], &part.grid, &part.endpoint_scenarios[0].settings)
        });
        let mut notes = explanations.unique().collect_vec();
        notes.push(plans::describe_plans(&members.iter().map(|(_, part)| &part.endpoint_scenarios[1]).collect_vec()));
        let keys = join_axis_names(self.grid, "or");
        if members.iter().any(|(_, part)| part.endpoint_scenarios[0].plan != part.endpoint_scenarios[1].plan) {
            notes.push(format!("That is at the last setting, and changes with the {keys}."));
        }
        let unvaried = members.iter().filter(|(_, part)| part.grid.axes.is_empty()).map(|(name, _)| name).collect_vec();
        if !unvaried.is_empty() {
            notes.push(format!("There is no {keys} in {}, so nothing changes there.", join_list(unvaried, "and")));
        }
        notes.push(footnote::format_method(members.iter().flat_map(|(_, part)| part.answers())));
        notes
    }

    fn list_table_notes(&self, measure: &Measure, style: &Style) -> Vec<String> {
        let mut table_notes = Vec::new();
        if style.title.is_some() {
            table_notes.push(format!("{}.", format_measure_title(measure)));
        }
        for &(name, part) in &self.members {
            let mut sentences = notes::explain_ineffective_keys(part);
            if let Some(measure_index) = find_measure_index(part, measure) {
                sentences.extend(notes::explain_missing_figures(part, measure_index));
            }
            if measure.is_statistic_of(SUCCESS) {
                sentences.extend(notes::explain_impossible_cells(part));
            }
            table_notes.extend(format_scenario_note(name, sentences));
        }
        table_notes.extend(self.list_common_notes(measure, &self.members));
        for &(name, part) in &self.members {
            let measure_index = find_measure_index(part, measure);
            let reversals =
                part.find_reversals().into_iter().filter(|reversal| Some(reversal.measure_index) == measure_index);
            table_notes
                .extend(reversals.map(|reversal| format!("{name}. {}", notes::describe_reversal(part, reversal))));
        }
        table_notes
    }

    fn build_table(&self, measure: &Measure, title: String, style: &Style) -> Table {
        let rows = (0..self.grid.cell_count()).map(|cell| -> Vec<Cell> {
            let setting = self.grid.cell_values(cell).map(|(axis, value_index)| format_setting_cell(axis, value_index));
            let values = self
                .members
                .iter()
                .map(|(_, part)| format_measure_cell(measure, get_estimate(part, measure, cell), style));
            setting.chain(values).collect()
        });
        footnote::explain_missing_values(Table {
            title,
            header: self
                .grid
                .axes
                .iter()
                .map(GridAxis::label)
                .chain(self.members.iter().map(|&(name, _)| name.into()))
                .collect(),
            rows: rows.collect(),
            notes: self.list_table_notes(measure, style),
        })
    }

    fn build_chart(&self, measure: &Measure, title: String, style: &Style) -> Option<(String, Chart)> {
        let [axis] = &self.grid.axes[..] else { return None };
        let mut members = self.members.clone();
        members.retain(|(_, part)| (0..self.grid.cell_count()).any(|cell| get_estimate(part, measure, cell).is_some()));
        if members.is_empty() {
            return None;
        }
        let (cells, mut chart) =
            create_axis_chart(axis, measure, title, self.list_common_notes(measure, &members).join(" "));
        let has_distinct_systems =
            members.iter().map(|(_, part)| get_system_colour(&part.endpoint_scenarios[0])).all_unique();
        for (series_index, (name, part)) in members.into_iter().enumerate() {
            let colour =
                if has_distinct_systems { get_system_colour(&part.endpoint_scenarios[0]) } else { series_index };
            let estimates = cells.iter().map(|&cell| get_estimate(part, measure, cell));
            chart.series.push(build_series(name.into(), colour, measure, estimates, style));
        }
        Some((format!("sweep-{}", slugify(&measure.to_string())), chart))
    }
}

fn find_measure_index(part: &ScenarioSweep, measure: &Measure) -> Option<usize> {
    part.query.measures.iter().position(|candidate| candidate == measure)
}

fn get_estimate(part: &ScenarioSweep, measure: &Measure, cell: usize) -> Option<Estimate> {
    let case = &part.results[if part.grid.axes.is_empty() { 0 } else { cell }];
    case.estimates[find_measure_index(part, measure)?]
}
