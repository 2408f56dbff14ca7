//! Describes a step of rule tables, for a replay and for the error of a result that no row matches.

use itertools::Itertools;
use spellodds_core::Error;
use spellodds_core::text::{format_heading, join_list, quote_input};

use super::flow::{Flow, StepId, StepKind};
use super::lower::{RegisterLayout, UNSET};
use super::model::{Action, RuleModel, Table};
use super::term::{TOTAL_INDEX, Term};
use crate::runtime::call::CallEffects;

/// The registers after a step has run.
pub struct StepNarrator<'a> {
    pub model: &'a RuleModel,
    pub flow: &'a Flow,
    pub layout: &'a RegisterLayout,
    pub spell_index: usize,
    pub registers: &'a [i64],
}

impl StepNarrator<'_> {
    fn read_roll_value(&self, index: usize) -> i64 {
        self.registers[self.layout.first_roll_value + index]
    }

    /// Names the roll of `step`, and the row at `block_index` that it selected.
    pub fn describe_row(&self, step: StepId, block_index: Option<usize>) -> Option<String> {
        let heading = match self.flow.steps[step].kind {
            StepKind::Resolve(table) => {
                let table = &self.model.tables[table];
                let roll = table.roll.iter().map(|roll| format!(", {} = {}", roll.text, self.format_roll_values(step)));
                format!("{}{}", format_heading(&table.name), roll.format(""))
            }
            StepKind::After(_) if block_index.is_some() => "After the casting".into(),
            _ => return None,
        };
        let Some(index) = block_index else { return Some(heading) };
        let row = &self.flow.list_rows(self.model, step)[index];
        let number = if let StepKind::After(number) = self.flow.steps[step].kind { number } else { index };
        let condition = Some(row.format_condition()).filter(|condition| !condition.is_empty());
        Some(format!(
            "{heading}: {}{}",
            row.format_name(number),
            condition.map(|text| format!(" ({text})")).unwrap_or_default()
        ))
    }

    /// Formats the total, and each statistic that the rules read.
    fn format_roll_values(&self, step: StepId) -> String {
        let values = self.flow.compute_values_after_roll(self.model, step).iter_roll_values();
        let statistics = values
            .filter(|&index| index != TOTAL_INDEX)
            .map(|index| format!(", {} {}", self.model.format_roll_value(index), self.read_roll_value(index)));
        format!("{}{}", self.read_roll_value(TOTAL_INDEX), statistics.format(""))
    }

    /// Lists the effects of a block as written, and the value that each computed one gave.
    pub fn describe_effects(&self, step: StepId, block_index: usize, added: &CallEffects) -> Option<String> {
        let effects = &self.flow.steps[step].blocks[block_index].effects;
        let mut amounts = added.tallies.iter();
        let descriptions = effects.iter().enumerate().map(|(index, effect)| {
            let is_overwritten = effects[index + 1..].iter().any(|later| later.action == effect.action);
            let result = match effect.action {
                Action::AddToTally(_) => amounts.next().map(|(_, amount)| format!("+{amount}")),
                Action::SetCounter(counter) if !is_overwritten => Some(format!("now {}", self.read_counter(counter))),
                Action::SetLocal(local) if !is_overwritten => {
                    Some(self.registers[self.layout.first_local + local].to_string())
                }
                _ => None,
            };
            match result {
                Some(result) if !matches!(effect.operand.term, Term::Integer(_)) => {
                    format!("{} ({result})", effect.operand.text)
                }
                _ => effect.operand.text.clone(),
            }
        });
        let prefix = match self.flow.steps[step].kind {
            StepKind::Enter(table) => format!("{}: ", format_heading(&self.model.tables[table].name)),
            _ => "  ".into(),
        };
        (!effects.is_empty()).then(|| format!("{prefix}{}", descriptions.format(", ")))
    }

    /// Lists the counters that differ from the `previous` registers.
    pub fn describe_rest(&self, previous: &[i64]) -> Option<String> {
        let changes = (0..self.layout.first_local)
            .filter(|&register| previous[register] != self.registers[register])
            .map(|register| {
                let index = (0..self.model.counters.len())
                    .rfind(|&counter| self.layout.locate_counter(counter, 0) <= register)
                    .unwrap_or(0);
                let counter = &self.model.counters[index];
                let has_several = self.layout.spell_count > 1 && counter.is_per_spell;
                let spell_number = 1 + register - self.layout.locate_counter(index, 0);
                let suffix = if has_several { format!(" of spell {spell_number}") } else { String::new() };
                format!("{}{suffix} goes from {} to {}", counter.label, previous[register], self.registers[register])
            });
        Some(changes.format(", ").to_string()).filter(|line| !line.is_empty())
    }

    fn read_counter(&self, counter: usize) -> i64 {
        self.registers[self.layout.locate_counter(counter, self.spell_index)]
    }

    /// The error for a result of `table` that no row matches. It gives each value that the rows test.
    pub fn report_unmatched(&self, table: usize) -> Error {
        let table = &self.model.tables[table];
        let tested = table.rows.iter().flat_map(|row| {
            let conditions = row.when.iter().flat_map(|when| when.term.list_subterms()).cloned();
            row.iter_range_tests().map(|test| Term::RollValue(test.value_index)).chain(conditions)
        });
        let tested = tested.collect_vec();
        let values = tested.iter().filter_map(|term| match *term {
            Term::RollValue(TOTAL_INDEX) => None,
            Term::RollValue(index) => Some((self.model.format_roll_value(index), self.read_roll_value(index))),
            Term::Counter(counter) => Some((self.model.counters[counter].name.clone(), self.read_counter(counter))),
            Term::Local(local) => {
                Some((self.model.locals[local].clone(), self.registers[self.layout.first_local + local]))
            }
            _ => None,
        });
        let values = values.filter(|&(_, value)| value != UNSET).unique();
        let values = values.map(|(name, value)| format!("{name} {value}")).collect_vec();
        let has_total = table.roll.is_some() || tested.contains(&Term::RollValue(TOTAL_INDEX));
        let total = has_total.then(|| self.read_roll_value(TOTAL_INDEX));
        create_unmatched_error(table, total, &values)
    }
}

/// `values` are the other tested values, each with its name.
pub fn create_unmatched_error(table: &Table, total: Option<i64>, values: &[String]) -> Error {
    let name = quote_input(&table.name);
    let others = if values.is_empty() { String::new() } else { format!(" (with {})", join_list(values, "and")) };
    let message = match total {
        Some(total) => format!("{name} can total {total}, and no row has it{others}"),
        None => format!("{name} can be reached when no row matches{others}"),
    };
    table.result_cell.create_error(message).with_advice(
        r#"widen a row, as in "20+" or "9 or less", or end the table with a row that has no `total`, `natural` or `when`"#,
    )
}
