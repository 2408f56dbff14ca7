//! A loop of tables that cannot end, whatever the dice show.

use itertools::Itertools;
use spellodds_core::Error;
use spellodds_core::rules::ErrorList;
use spellodds_core::text::{join_list, quote_input};

use super::ranges::find_fixed_totals;
use crate::tables::model::{Action, Effect, Row, RuleModel, Table, iter_callees};

/// A table can end if its own `do` and some possible row roll only on tables that can end: a least fixed point.
pub fn check(model: &RuleModel, errors: &mut ErrorList) {
    let possible_rows: Vec<Vec<&Row>> = model.tables.iter().map(list_possible_rows).collect();
    let mut can_end = vec![false; model.tables.len()];
    while let Some(index) = (0..can_end.len()).find(|&index| {
        let ends = |effects: &[Effect]| iter_callees(effects).all(|callee| can_end[callee]);
        let rows = &possible_rows[index];
        !can_end[index]
            && ends(&model.tables[index].effects)
            && (rows.is_empty() || rows.iter().any(|row| ends(&row.effects)))
    }) {
        can_end[index] = true;
    }

    // Following rolls on tables that cannot end comes back to one of them. That roll closes the loop.
    let mut is_visited = vec![false; can_end.len()];
    let mut current = can_end.iter().position(|can_end| !can_end);
    while let Some(index) = current.take() {
        is_visited[index] = true;
        let effects =
            model.tables[index].effects.iter().chain(possible_rows[index].iter().flat_map(|row| &row.effects));
        for effect in effects {
            let Action::RollTable(callee) = effect.action else { continue };
            if can_end[callee] {
                continue;
            } else if is_visited[callee] {
                let message = format!(
                    "this loop cannot end: every result of {} leads back to it",
                    quote_input(&model.tables[callee].name)
                );
                errors
                    .push(effect.operand.cell.create_error(message).with_advice("add a row that does not roll again"));
            } else {
                current = Some(callee);
            }
            break;
        }
    }
}

/// The error for a loop that a scenario's keys or counters keep from ending. It is located at the last roll that leads
/// back to its own table, and names every table on a cycle.
pub fn explain_endless_loop(model: &RuleModel) -> Option<Error> {
    let recursive = (0..model.tables.len()).filter(|&index| model.is_recursive(index)).collect_vec();
    let last = *recursive.last()?;
    let table = &model.tables[last];
    let mut effects = table.effects.iter().chain(table.rows.iter().flat_map(|row| &row.effects));
    let closing = effects.rfind(
        |effect| matches!(effect.action, Action::RollTable(callee) if model.find_reachable_tables([callee])[last]),
    )?;
    let names = join_list(recursive.iter().map(|&index| quote_input(&model.tables[index].name)), "or");
    let error = closing
        .operand
        .cell
        .create_error(format!("a loop cannot end with this scenario's keys: no way out of {names} comes up"));
    Some(error.with_advice("check the conditions of the rows that do not roll again"))
}

/// Leaves out the rows whose `total` the table's roll cannot give.
fn list_possible_rows(table: &Table) -> Vec<&Row> {
    let totals = find_fixed_totals(table);
    let is_possible = |row: &&Row| {
        totals.as_ref().zip(row.total.as_ref()).is_none_or(|(totals, test)| !totals.intersect(&test.ranges).is_empty())
    };
    table.rows.iter().filter(is_possible).collect()
}
