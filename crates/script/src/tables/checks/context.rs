//! A name or dice in a cell where they have no value.

use spellodds_core::rules::ErrorList;
use spellodds_core::text::quote_input;

use crate::tables::cell::Cell;
use crate::tables::model::{Action, CAST_INDEX, Effect, Expression, Row, RuleModel};
use crate::tables::term::{Operator, Term};

pub fn check(model: &RuleModel, errors: &mut ErrorList) {
    let mut checker = ContextChecker { model, errors, visited_tables: vec![false; model.tables.len()] };
    if let Some(requires) = &model.requires {
        checker.check_deterministic("requires", requires);
        checker.check_outside_casting(requires);
    }
    for counter in &model.counters {
        for (field, expression) in counter.list_constants() {
            checker.check_deterministic(field, expression);
            checker.check_outside_casting(expression);
            checker.check_counters(expression, |_| Some(format!("`{field}` can read only keys")));
        }
        for rest in counter.iter_rests() {
            checker.check_outside_casting(rest);
            checker.check_counters(rest, |is_per_spell| {
                (is_per_spell && !counter.is_per_spell)
                    .then(|| "it has a value for each spell, and this counter has one".into())
            });
        }
    }
    checker.check_table_without_caller(CAST_INDEX, "[cast]");
    checker.visited_tables.fill(false);
    model.after.iter().for_each(|row| checker.check_row_without_roll(row, "[[after]]"));
}

struct ContextChecker<'a> {
    model: &'a RuleModel,
    errors: &'a mut ErrorList,
    visited_tables: Vec<bool>,
}

impl ContextChecker<'_> {
    fn check_deterministic(&mut self, field: &str, expression: &Expression) {
        let subterms = expression.term.list_subterms();
        let has_choice = subterms.iter().any(|term| matches!(term, Term::Apply(Operator::Choose, _)));
        if expression.term.has_dice() || has_choice {
            let has_dice_key = subterms.iter().any(|term| matches!(term, Term::DiceKey(_)));
            let advice = if has_dice_key {
                "a key whose default is in quotes holds dice; for an integer, remove the quotes"
            } else {
                "roll or choose in a table, and keep the result in a counter"
            };
            let construct = if has_choice { "a choice" } else { "dice" };
            let message = format!("`{field}` cannot have {construct}, and is {}", quote_input(&expression.text));
            self.errors.push(expression.cell.create_error(message).with_advice(advice));
        }
    }

    /// Reports each counter that `expression` reads and for which `get_cause`, given its `each_spell`, has a cause.
    fn check_counters(&mut self, expression: &Expression, get_cause: impl Fn(bool) -> Option<String>) {
        for term in expression.term.list_subterms() {
            if let Term::Counter(index) = *term
                && let counter = &self.model.counters[index]
                && let Some(cause) = get_cause(counter.is_per_spell)
            {
                self.errors.push(
                    expression
                        .cell
                        .create_error(format!("the counter `{}` cannot be read here: {cause}", counter.name)),
                );
            }
        }
    }

    fn check_outside_casting(&mut self, expression: &Expression) {
        self.check_without_roll(expression, None);
        for term in expression.term.list_subterms() {
            if let Term::Local(index) = *term {
                let message = format!(
                    "`{}` is read before it is set: `let` holds it only until the casting ends",
                    self.model.locals[index]
                );
                self.errors
                    .push(expression.cell.create_error(message).with_advice("to remember it, declare it as a counter"));
            }
        }
    }

    fn check_without_roll(&mut self, expression: &Expression, origin: Option<&str>) {
        for term in expression.term.list_subterms() {
            if let Term::RollValue(index) = *term {
                self.report_roll_value(index, &expression.cell, origin);
            }
        }
    }

    fn report_roll_value(&mut self, index: usize, cell: &Cell, origin: Option<&str>) {
        let name = self.model.format_roll_value(index);
        let route = origin.map(|origin| format!(" on the way from {origin}")).unwrap_or_default();
        let error = cell.create_error(format!("`{name}` has no value here, because no table has rolled{route}"));
        self.errors.push(
            error.with_advice(format!("give the table a `roll`, or keep it in a row with `let result = {name}`")),
        );
    }

    /// Checks the parts of a table that read the calling row's roll, where there is none.
    fn check_table_without_caller(&mut self, index: usize, origin: &str) {
        if std::mem::replace(&mut self.visited_tables[index], true) {
            return;
        }
        let table = &self.model.tables[index];
        self.check_effects_without_roll(&table.effects, origin);
        match &table.roll {
            Some(roll) => self.check_without_roll(roll, Some(origin)),
            None => table.rows.iter().for_each(|row| self.check_row_without_roll(row, origin)),
        }
    }

    fn check_row_without_roll(&mut self, row: &Row, origin: &str) {
        row.iter_range_tests().for_each(|test| self.report_roll_value(test.value_index, &test.cell, Some(origin)));
        row.when.iter().for_each(|when| self.check_without_roll(when, Some(origin)));
        self.check_effects_without_roll(&row.effects, origin);
    }

    fn check_effects_without_roll(&mut self, effects: &[Effect], origin: &str) {
        for effect in effects {
            self.check_without_roll(&effect.operand, Some(origin));
            if let Action::RollTable(callee) = effect.action {
                self.check_table_without_caller(callee, origin);
            }
        }
    }
}
