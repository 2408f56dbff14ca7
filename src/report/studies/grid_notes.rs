//! The export columns and the notes that describe a grid of settings, for `sweep` and `tune`.

use itertools::Itertools;

use super::cells::{describe_measure, explain_unit};
use crate::report::scenario_export::convert_value_to_scalar;
use crate::rules::Settings;
use crate::study::{Grid, GridAxis, Measure};
use spellodds_core::text::{capitalize, join_list};

/// Returns the export's column name for each varied key.
pub fn list_key_columns(grid: &Grid) -> Vec<String> {
    grid.axes.iter().map(|axis| axis.key_path.to_string()).collect()
}

/// Returns the values of those columns in one cell.
pub fn list_key_values(grid: &Grid, cell: usize) -> Vec<serde_json::Value> {
    grid.cell_values(cell).map(|(axis, value_index)| convert_value_to_scalar(&axis.values[value_index])).collect()
}

pub fn list_varied_paths(grid: &Grid) -> Vec<&str> {
    grid.axes.iter().map(|axis| axis.key_path.root_path()).collect()
}

pub fn join_axis_names(grid: &Grid, conjunction: &str) -> String {
    join_list(grid.axes.iter().map(GridAxis::label_in_sentence), conjunction)
}

/// Returns the notes on how to read the measures and the keys: what is computed, for which spell, in what unit, and
/// what 0 means.
pub fn explain_measures_and_keys(measures: &[&Measure], grid: &Grid, settings: &Settings) -> Vec<String> {
    let descriptions = measures.iter().filter_map(|measure| describe_measure(measure)).unique();
    let units = measures.iter().filter_map(|measure| explain_unit(measure)).unique();
    let sentinels = grid
        .axes
        .iter()
        .filter_map(|axis| Some(format!("{}: 0 means {}.", axis.label(), axis.find_sentinel_meaning()?)));
    descriptions.chain(explain_spell_scope(measures, grid, settings)).chain(units).chain(sentinels).collect()
}

/// With several spells, says which measures were restricted to the varied spell, and which cover all the spells.
fn explain_spell_scope(measures: &[&Measure], grid: &Grid, settings: &Settings) -> Vec<String> {
    let mut notes = Vec::new();
    let inferred = measures
        .iter()
        .filter_map(|measure| Some((&measure.label, measure.spell.as_ref().filter(|scope| scope.is_inferred)?)));
    let inferred = inferred.collect_vec();
    if let Some((_, scope)) = inferred.first() {
        let labels = inferred.iter().map(|&(label, _)| label).unique().collect_vec();
        let verb = if labels.len() == 1 { "is" } else { "are" };
        notes.push(format!(
            "Only the keys of {} are varied, so {} {verb} that spell's alone.",
            scope.label,
            join_list(labels, "and")
        ));
    }
    let varies_one_of_several =
        settings.spell_names().len() > 1 && grid.axes.iter().any(|axis| axis.key_path.spell().is_some());
    let unscoped = measures
        .iter()
        .filter(|measure| measure.spell.is_none() && !measure.is_question())
        .map(ToString::to_string)
        .unique()
        .collect_vec();
    if varies_one_of_several && !unscoped.is_empty() {
        let verb = if unscoped.len() == 1 { "is" } else { "are" };
        notes.push(format!("{} {verb} counted over all the spells together.", capitalize(&join_list(unscoped, "and"))));
    }
    notes
}

/// Returns a note for each key that has no effect in the scenario, or on the displayed measures.
pub fn explain_constant_axes(grid: &Grid, constant_axes: &[&GridAxis]) -> Vec<String> {
    let mut notes = Vec::new();
    for axis in &grid.axes {
        if let Some(no_effect) = &axis.no_effect {
            notes.push(format!("{} changes nothing, since {}.", axis.label(), no_effect.reason));
        } else if constant_axes.iter().any(|&constant| std::ptr::eq(constant, axis)) {
            notes.push(format!("{} changes none of these figures, over these values.", axis.label()));
        }
    }
    notes
}
