//! The report of `levers`: the changes by descending effect, as a table and a tornado chart.

use itertools::Itertools;
use serde_json::json;

use super::cells::{describe_measure, explain_unit, format_measure_cell, format_measure_title};
use super::chart_builder::create_measure_chart;
use super::report_trait::Report;
use crate::Notice;
use crate::report::chart::{Chart, Point, Series, Shape};
use crate::report::data_export::{ScenarioRows, list_extra_columns};
use crate::report::document::{Block, Cell, Document, Table};
use crate::report::scenario_export::convert_value_to_scalar;
use crate::report::{Audience, Style, TidyTable, footnote};
use crate::scenario::{KeyPath, Scenario};
use crate::study::{Lever, LeversResult, Measure, get_display_name};
use spellodds_core::text::{capitalize, pluralize};

const MAX_BAR_COUNT: usize = 40;

/// One row of the tornado chart: a key's decrease, and its increase or other choice.
struct TornadoRow<'a> {
    name: String,
    sides: [Option<&'a Lever>; 2],
}

impl Report for LeversResult {
    fn build_document(&self, style: &Style) -> Document {
        let measure = self.ranking_measure();
        let is_simulated = self.answers().any(|answer| answer.trials.is_some());
        let rows: Vec<Vec<Cell>> =
            self.iter_significant().map(|lever| self.build_row(lever, is_simulated, style)).collect();

        let insignificant = pluralize((self.levers.len() - rows.len()) as u64, "other nudge");
        let qualifier = if is_simulated { " that the trials could show" } else { "" };
        let mut notes =
            vec![format!("As it stands: {}. No effect{qualifier}: {insignificant}.", self.format_baseline(style))];
        notes.extend(describe_measure(measure));
        notes.extend(explain_unit(measure));
        notes.extend(footnote::format_assumptions(&self.scenario, &[], style));
        notes.extend(footnote::format_caveats(self.scenario.caveats(), style));
        notes.push(footnote::format_method(self.answers()));

        let change_title = if measure.is_rate() { "Change in points" } else { "Change" };
        let mut header =
            vec!["Key".into(), "From".into(), "To".into(), format_measure_title(measure), change_title.into()];
        if is_simulated {
            header.push("95% interval".into());
        }
        let title = self.format_title(style);
        Document { title: title.clone(), blocks: vec![Block::Table(Table { title, header, rows, notes })] }
    }

    fn build_data_export(&self) -> TidyTable<'_> {
        let rows = self.levers.iter().map(|Lever { key_path: address, from, to, result: case, .. }| {
            let key_cells =
                vec![json!(address.to_string()), convert_value_to_scalar(from), convert_value_to_scalar(to)];
            ScenarioRows::from_query_result(&self.scenario, case, &self.query, key_cells)
        });
        TidyTable::new(["key", "from", "to"].map(String::from).into(), list_extra_columns(&self.query), rows)
    }

    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        if self.baseline_estimate.value.is_infinite() {
            return Vec::new();
        }
        let rows = self.group_tornado_rows(style);
        let series = ["Lowered", "Raised or changed"].into_iter().enumerate().map(|(side, name)| Series {
            name: name.into(),
            colour: side,
            points: rows.iter().map(|row| row.sides[side].map(|lever| self.build_point(lever, style))).collect(),
        });
        let plan_note = format!("Plan: {}. {}", self.scenario.plan, footnote::format_method(self.answers()));
        let note = describe_measure(self.ranking_measure()).into_iter().chain([plan_note]).join(" ");
        let chart = Chart {
            category_title: "Key (as it stands)".into(),
            categories: rows.iter().map(|row| row.name.clone()).collect(),
            series: series.collect(),
            guide: Some((self.baseline_estimate.value, format!("As it stands: {}", self.format_baseline(style)))),
            ..create_measure_chart(self.ranking_measure(), Shape::Tornado, self.format_title(style), note)
        };
        vec![("levers".into(), chart)]
    }

    fn scenarios(&self) -> Vec<&Scenario> {
        vec![&self.scenario]
    }

    fn list_diagnostics(&self) -> Vec<Notice> {
        Vec::new()
    }
}

impl LeversResult {
    fn ranking_measure(&self) -> &Measure {
        &self.query.measures[0]
    }

    fn iter_significant(&self) -> impl Iterator<Item = &Lever> {
        self.levers.iter().filter(|lever| self.is_significant(lever))
    }

    fn format_title(&self, style: &Style) -> String {
        style.resolve_title(format!("{}: what moves {}", get_display_name(&self.scenario), self.ranking_measure()))
    }

    fn format_baseline(&self, style: &Style) -> String {
        format_measure_cell(self.ranking_measure(), Some(self.baseline_estimate), style).text().into()
    }

    /// Returns the key's path for a designer who can type it. Otherwise returns its label, after its spell or its
    /// table, since labels repeat.
    fn format_key(&self, address: &KeyPath, style: &Style) -> String {
        if style.audience == Audience::Designer && !style.labels_only {
            return address.to_string();
        }
        let settings = &self.scenario.settings;
        if let Some(table_name) = address.spell()
            && let Some(spell) = settings.find_spell(table_name)
            && let Some(subpath) = address.to_string().strip_prefix(&format!("spells.{table_name}."))
            && let Ok(shared_key) = KeyPath::new(settings.keys(), &format!("spell.{subpath}"))
        {
            return format!("{}: {}", capitalize(&settings.spell_label(spell)), shared_key.label());
        }
        match address.root_path().split_once('.') {
            Some((table, _)) => format!("{}: {}", capitalize(table), address.label()),
            None => capitalize(address.label()),
        }
    }

    fn build_row(&self, lever: &Lever, is_simulated: bool, style: &Style) -> Vec<Cell> {
        let measure = self.ranking_measure();
        let change_style =
            Style { decimals: if measure.is_percentile() { Some(0) } else { style.decimals }, ..style.clone() };
        let effect = self.compute_effect(lever);
        let mut cells = vec![
            Cell::Text(self.format_key(&lever.key_path, style)),
            Cell::Numeric(lever.from.to_string(), None),
            Cell::Numeric(lever.to.to_string(), None),
            format_measure_cell(measure, Some(lever.estimate), style),
            change_style.format_change(effect, measure.is_rate()),
        ];
        if is_simulated {
            cells.push(change_style.format_change_interval(effect, measure.is_rate()));
        }
        cells
    }

    /// Gives each key one row, and a further row for each further choice of a word.
    fn group_tornado_rows(&self, style: &Style) -> Vec<TornadoRow<'_>> {
        let mut rows: Vec<TornadoRow<'_>> = Vec::new();
        for lever in self.iter_significant().filter(|lever| lever.estimate.value.is_finite()) {
            let name = format!("{} ({})", self.format_key(&lever.key_path, style), lever.from);
            let side = usize::from(!lever.is_decrease);
            let row = match rows.iter().position(|row| row.name == name && row.sides[side].is_none()) {
                Some(index) => &mut rows[index],
                None => rows.push_mut(TornadoRow { name, sides: [None; 2] }),
            };
            row.sides[side] = Some(lever);
        }
        rows.truncate(MAX_BAR_COUNT);
        rows
    }

    fn build_point(&self, lever: &Lever, style: &Style) -> Point {
        let measure = self.ranking_measure();
        let label = format!("{}: {}", lever.to, format_measure_cell(measure, Some(lever.estimate), style).text());
        Point { label, ..style.create_chart_point(lever.estimate, measure.is_rate()) }
    }
}
