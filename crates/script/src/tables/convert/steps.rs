//! Prints `cast`, and a function for each table.
//!
//! A scheduled step is held in `state.__step`, as its identifier plus 1, with the roll values that it reads.

use itertools::Itertools;
use spellodds_core::rules::{CauseInfo, DOOM, RUIN, Tally};
use spellodds_core::text::normalize_name;

use super::ScriptPrinter;
use super::expression::{Capture, Precedence};
use super::helpers::Helper;
use super::writer::{format_field, quote_text};
use crate::tables::flow::{Block, StepId, StepKind, ValueSet};
use crate::tables::lower::list_option_names;
use crate::tables::model::{Action, Effect, Row, Table};
use crate::tables::term::{FirstDice, Operator, TOTAL_INDEX, Term};

impl ScriptPrinter<'_> {
    fn has_loop(&self) -> bool {
        self.flow.steps.iter().any(|step| step.can_loop)
    }

    /// Splits `steps` into those that are called at once, and those from the first that can loop, which are scheduled.
    fn split_successors<'s>(&self, steps: &'s [StepId]) -> (&'s [StepId], &'s [StepId]) {
        steps.split_at(steps.iter().position(|&step| self.flow.steps[step].can_loop).unwrap_or(steps.len()))
    }

    /// The steps that run once nothing is scheduled, unless one of them can loop too.
    fn list_final_steps(&self) -> &[StepId] {
        let after = &self.flow.casting[1..];
        if self.split_successors(after).1.is_empty() { after } else { &[] }
    }

    /// Lists the successors of every block, and the steps that start a casting.
    fn list_sequences(&self) -> Vec<&[StepId]> {
        let blocks = self.flow.steps.iter().flat_map(|step| &step.blocks).map(|block| &block.successors[..]);
        blocks.chain([&self.flow.casting[..self.flow.casting.len() - self.list_final_steps().len()]]).collect()
    }

    fn list_scheduled_steps(&self) -> Vec<StepId> {
        self.list_sequences()
            .into_iter()
            .flat_map(|steps| self.split_successors(steps).1)
            .copied()
            .sorted()
            .dedup()
            .collect()
    }

    fn needs_stack(&self) -> bool {
        self.list_sequences().into_iter().any(|steps| self.split_successors(steps).1.len() > 1)
    }

    /// The indices of the roll values that any scheduled step reads.
    fn list_saved_values(&self) -> Vec<usize> {
        let values = self.list_scheduled_steps().into_iter().map(|step| self.flow.steps[step].live_values);
        values.fold(ValueSet::default(), ValueSet::union).iter_roll_values().collect()
    }

    fn list_schedule_fields(&self) -> Vec<String> {
        let saved = self.list_saved_values().into_iter().map(|index| format!("__{}", self.name_roll_value(index)));
        ["__step".to_owned()].into_iter().chain(saved).collect()
    }

    /// The fields of the state that matter only during a casting, with their values between castings.
    pub(super) fn list_casting_fields(&self) -> Vec<(String, &'static str)> {
        let mut fields = self.model.locals.iter().map(|name| (format!("__let_{name}"), "0")).collect_vec();
        if self.has_loop() {
            fields.extend(self.list_schedule_fields().into_iter().map(|field| (field, "0")));
            fields.extend(self.needs_stack().then(|| ("__depth".into(), "0")));
            fields.push(("__ends_trial".into(), "false"));
        }
        fields
    }

    pub(super) fn print_cast(&mut self) {
        let has_own_counters = !self.list_per_spell_counters().is_empty();
        if has_own_counters {
            self.code.open_function("", "cast(state, s)");
            self.code.write("state = swap_spell(state, s.spell_index);");
            self.code.write("state = cast_spell(state, s);");
            self.code.write("swap_spell(state, s.spell_index)");
            self.code.close("}");
        }
        self.code.open_function("", if has_own_counters { "cast_spell(state, s)" } else { "cast(state, s)" });
        if self.has_loop() {
            self.print_scheduler();
        } else {
            self.print_requirement();
            self.print_successors(&self.flow.casting);
        }
        for index in 0..self.model.locals.len() {
            self.code.write(format!("{} = 0;", self.format_local(index)));
        }
        self.code.write("state");
        self.code.close("}");
    }

    fn print_requirement(&mut self) {
        let Some(requires) = &self.model.requires else { return };
        let is_unmet = match &requires.term {
            Term::Apply(Operator::Not, operands) => operands[0].clone(),
            term => Term::Apply(Operator::Not, vec![term.clone()]),
        };
        let condition = self.format_condition(&is_unmet, Precedence::Or);
        self.code.write(format!("if {condition} {{ skip(); return state; }}"));
    }

    fn print_scheduler(&mut self) {
        let fields = self.list_schedule_fields();
        for field in &fields {
            self.code.write(format!("let {} = state.{field};", &field[2..]));
            self.code.write(format!("state.{field} = 0;"));
        }
        let final_steps = self.list_final_steps().to_vec();
        self.code.open("if step == 0 {");
        self.print_requirement();
        self.print_successors(&self.flow.casting[..self.flow.casting.len() - final_steps.len()]);
        self.code.close("}");
        for step in self.list_scheduled_steps() {
            self.code.open(format!("if step == {} {{", step + 1));
            self.print_call(step);
            self.code.close("}");
        }
        if self.needs_stack() {
            self.helpers.insert(Helper::Stack);
            let names = fields.iter().map(|field| quote_text(field)).join(", ");
            self.code
                .write(format!("if state.__step == 0 && state.__depth > 0 {{ state = pop_step(state, [{names}]); }}"));
        }
        self.code.write("if state.__step != 0 { again(); return state; }");
        self.print_successors(&final_steps);
        self.code.write("if state.__ends_trial { end_trial(); }");
    }

    fn print_successors(&mut self, steps: &[StepId]) {
        let (called, scheduled) = self.split_successors(steps);
        called.iter().for_each(|&step| self.print_call(step));
        let Some((&next, waiting)) = scheduled.split_first() else { return };
        for &step in waiting.iter().rev() {
            let live_values = self.flow.steps[step].live_values.iter_roll_values().collect_vec();
            let saved = self.list_saved_values().into_iter();
            let saved =
                saved.map(|index| if live_values.contains(&index) { self.name_roll_value(index) } else { "0".into() });
            let values = [(step + 1).to_string()].into_iter().chain(saved).join(", ");
            self.code.write(format!("state = push_step(state, [{values}]);{}", self.format_step_comment(step)));
        }
        self.code.write(format!("state.__step = {};{}", next + 1, self.format_step_comment(next)));
        for index in self.flow.steps[next].live_values.iter_roll_values() {
            self.code.write(format!("state.__{0} = {0};", self.name_roll_value(index)));
        }
    }

    fn format_step_comment(&self, step: StepId) -> String {
        self.format_signature(step).map(|signature| format!(" // {signature}")).unwrap_or_default()
    }

    /// Returns `None` for a step that is printed where it runs.
    fn format_signature(&self, step: StepId) -> Option<String> {
        let (verb, table) = match self.flow.steps[step].kind {
            StepKind::Enter(table) => ("roll_on", table),
            StepKind::Resolve(table) if self.model.tables[table].effects.is_empty() => ("roll_on", table),
            StepKind::Resolve(table) => ("select_row_of", table),
            StepKind::After(_) | StepKind::Effects => return None,
        };
        let name = Some(normalize_name(&self.model.tables[table].name)).filter(|name| name.is_ascii());
        let values = self.flow.steps[step]
            .live_values
            .iter_roll_values()
            .map(|index| format!(", {}", self.name_roll_value(index)));
        Some(format!("{verb}_{}(state, s{})", name.unwrap_or(table.to_string()), values.format("")))
    }

    fn print_call(&mut self, step: StepId) {
        let block = self.flow.steps[step].blocks.first();
        match (self.format_signature(step), self.flow.list_rows(self.model, step).first()) {
            (Some(signature), _) => self.code.write(format!("state = {signature};")),
            (None, Some(row)) => {
                let condition = self.format_row_condition(row).unwrap_or("true".into());
                self.code.open(format!("if {condition} {{"));
                self.print_label(row);
                block.into_iter().for_each(|block| self.print_block(block));
                self.code.close("}");
            }
            (None, None) => block.into_iter().for_each(|block| self.print_block(block)),
        }
    }

    pub(super) fn print_steps(&mut self) {
        let is_used = |step: &StepId| {
            self.flow.casting.contains(step) || self.list_sequences().iter().any(|steps| steps.contains(step))
        };
        let table_steps = self.flow.steps.iter().enumerate().filter_map(|(step, data)| match data.kind {
            StepKind::Enter(table) => Some((table, false, step)),
            StepKind::Resolve(table) => Some((table, true, step)),
            StepKind::After(_) | StepKind::Effects => None,
        });
        for (table, selects_row, step) in table_steps.filter(|(.., step)| is_used(step)).sorted() {
            self.code.open_function("", &self.format_signature(step).unwrap_or_default());
            if selects_row {
                self.print_table(&self.model.tables[table], step);
            } else {
                self.print_block(&self.flow.steps[step].blocks[0]);
                self.code.write("state");
            }
            self.code.close("}");
        }
    }

    fn print_table(&mut self, table: &Table, step: StepId) {
        let live_values = self.flow.compute_values_after_roll(self.model, step).iter_roll_values().collect_vec();
        if let Some(roll) = &table.roll {
            self.print_roll(&roll.term, &live_values);
        }
        let mut conditions = table.rows.iter().map(|row| self.format_row_condition(row)).collect_vec();
        if table.is_choice && !table.rows.is_empty() {
            self.code.write("let options = [];");
            let names = list_option_names(&table.rows);
            for (condition, name) in conditions.iter().zip(&names) {
                let push = format!("options.push({});", quote_text(name));
                self.code.write(
                    condition.as_ref().map_or_else(|| push.clone(), |condition| format!("if {condition} {{ {push} }}")),
                );
            }
            self.code.write("let choice = choose(options);");
            conditions = names.iter().map(|name| Some(format!("choice == {}", quote_text(name)))).collect();
        }
        for ((row, block), condition) in table.rows.iter().zip(&self.flow.steps[step].blocks).zip(conditions) {
            condition.iter().for_each(|condition| self.code.open(format!("if {condition} {{")));
            self.print_label(row);
            self.print_block(block);
            if condition.is_none() {
                return self.code.write("state");
            }
            self.code.write("return state;");
            self.code.close("}");
        }
        let message = quote_text(&format!("no row of {} matches", table.name));
        self.code.write(if table.rows.is_empty() { "state".into() } else { format!("throw {message};") });
    }

    fn print_roll(&mut self, roll: &Term, live_values: &[usize]) {
        let statistics = live_values.iter().copied().filter(|&index| index != TOTAL_INDEX).collect_vec();
        if !statistics.is_empty() {
            let names = format!(
                "[{}]",
                statistics.iter().map(|&index| quote_text(&self.model.format_roll_value(index))).join(", ")
            );
            let first_dice = roll.find_first_dice();
            if let FirstDice::Certain(dice) = first_dice {
                let notation = self.format_notation(dice);
                self.code.write(format!("let faces = roll_faces({notation}, {names});"));
            } else {
                self.code.write(format!("let faces = [{}];", vec!["0"; 1 + statistics.len()].join(", ")));
                self.code.write("let has_rolled = false;");
            }
            self.capture = Some(Capture { names, is_hoisted: matches!(first_dice, FirstDice::Certain(_)) });
        }
        let total = self.format_integer(roll, Precedence::Any);
        self.capture = None;
        self.code
            .write(format!("let {} = {total};", if live_values.contains(&TOTAL_INDEX) { "total" } else { "_total" }));
        for (list_index, value_index) in (1..).zip(statistics) {
            self.code.write(format!("let {} = faces[{list_index}];", self.name_roll_value(value_index)));
        }
    }

    /// Returns `None` for a row that matches anything.
    fn format_row_condition(&mut self, row: &Row) -> Option<String> {
        let test_count = row.iter_range_tests().count() + row.when.iter().count();
        let required = if test_count > 1 { Precedence::And } else { Precedence::Or };
        let mut tests = row.iter_range_tests().map(|test| self.format_range_test(test, required)).collect_vec();
        tests.extend(row.when.iter().map(|when| self.format_condition(&when.term, required)));
        (test_count > 0).then(|| tests.join(" && "))
    }

    fn print_label(&mut self, row: &Row) {
        if !row.label.is_empty() {
            self.code.write(format!("say({});", quote_text(&row.label)));
        }
    }

    fn print_block(&mut self, block: &Block) {
        block.effects.iter().for_each(|effect| self.print_effect(effect, &block.label));
        self.print_successors(&block.successors);
    }

    /// `end_trial()` would overrule `again()`, so a script with a loop defers it.
    fn format_end_trial(&self) -> &'static str {
        if self.has_loop() { "state.__ends_trial = true;" } else { "end_trial();" }
    }

    fn print_effect(&mut self, effect: &Effect, label: &str) {
        let term = &effect.operand.term;
        let statement = match effect.action {
            Action::AddToTally(tally) => self.format_tally(tally, term, label),
            Action::SetCounter(counter) => {
                format!(
                    "{} = {};",
                    format_field("state", &self.model.counters[counter].name),
                    self.format_clamped(counter, term)
                )
            }
            Action::SetLocal(index) => {
                format!("{} = {};", self.format_local(index), self.format_integer(term, Precedence::Any))
            }
            Action::EndDay => "end_day();".into(),
            Action::EndTrial => self.format_end_trial().into(),
            Action::RollTable(_) => return,
        };
        self.code.write(statement);
    }

    fn format_tally(&mut self, tally: Tally, amount: &Term, label: &str) -> String {
        let name = quote_text(self.manual.tally_name(tally));
        let has_cause = tally == DOOM && !self.manual.causes().is_empty();
        let label = quote_text(if label.is_empty() { CauseInfo::OTHER_NAME } else { label });
        let cause = if has_cause { format!("cause({label}); ") } else { String::new() };
        let ending = match tally {
            DOOM => " end_day();".into(),
            RUIN => format!(" {}", self.format_end_trial()),
            _ => String::new(),
        };
        let code = self.format_integer(amount, Precedence::Any);
        match amount {
            Term::Integer(1) => format!("{cause}tally({name});{ending}"),
            _ if ending.is_empty() => format!("tally({name}, {code});"),
            _ => format!("{{ let amount = {code}; if amount > 0 {{ {cause}tally({name}, amount);{ending} }} }}"),
        }
    }
}
