//! The footnotes about one scenario's part of a sweep.

use itertools::Itertools;

use crate::report::studies::cells::{explain_dashes, format_measure_cell};
use crate::report::studies::grid_notes::{explain_constant_axes, list_varied_paths};
use crate::report::{Style, footnote};
use crate::study::{Reversal, ScenarioSweep};
use spellodds_core::text::pluralize;

const MAX_DECIMALS: usize = 12;

/// Returns the assumptions and the caveats that hold in every cell.
pub fn list_assumptions(part: &ScenarioSweep, style: &Style) -> Vec<String> {
    let [first, last] = &part.endpoint_scenarios;
    let last_caveats = last.caveats();
    let shared_caveats = first.caveats().into_iter().filter(|caveat| last_caveats.contains(caveat));
    [
        footnote::format_assumptions(first, &list_varied_paths(&part.grid), style),
        footnote::format_caveats(shared_caveats, style),
    ]
    .concat()
}

/// Explains why success is 0 in some cells. If it is 0 in all of them, a caveat explains that.
pub fn explain_impossible_cells(part: &ScenarioSweep) -> Option<String> {
    if part.impossible_cells.len() == part.results.len() {
        return None;
    }
    let (&first, others) = part.impossible_cells.split_first()?;
    let mut settings = part.grid.describe_cell(first);
    if !others.is_empty() {
        settings += &format!(", and at {}", pluralize(others.len() as u64, "other setting"));
    }
    Some(format!("At {settings}, {}.", part.endpoint_scenarios[0].manual().spell_list.impossible_remark))
}

/// Explains the cells in which the question at `measure_index` has no figure.
pub fn explain_missing_figures(part: &ScenarioSweep, measure_index: usize) -> Vec<String> {
    explain_dashes(&part.query.measures[measure_index], measure_index, &part.results.iter().collect_vec())
}

/// Returns whether every dash of `part` has its own note.
pub fn are_dashes_explained(part: &ScenarioSweep) -> bool {
    part.results.iter().all(|case| {
        case.estimates.iter().positions(Option::is_none).all(|index| case.find_dash_reason(index).is_some())
    })
}

pub fn explain_ineffective_keys(part: &ScenarioSweep) -> Vec<String> {
    explain_constant_axes(&part.grid, &part.find_constant_axes())
}

pub fn describe_reversal(part: &ScenarioSweep, Reversal { measure_index, axis_index, cells }: Reversal) -> String {
    let measure = &part.query.measures[measure_index];
    let format_values = |decimals: usize| {
        let style = Style { decimals: Some(decimals), ..Style::default() };
        cells.map(|cell| {
            format_measure_cell(measure, part.results[cell].estimates[measure_index], &style).text().to_owned()
        })
    };
    // Uses the fewest decimals at which the two values differ.
    let distinct_values = (1..MAX_DECIMALS).map(format_values).find(|[extreme, next]| extreme != next);
    let [extreme_value, next_value] = distinct_values.unwrap_or_else(|| format_values(MAX_DECIMALS));
    let [extreme_setting, next_setting] = cells.map(|cell| part.grid.describe_cell(cell));
    let key = part.grid.axes[axis_index].label_in_sentence();
    format!(
        "The curve of {measure} turns back as {key} rises: it is {extreme_value} at {extreme_setting}, but {next_value} at {next_setting}."
    )
}
