//! Implements [`Rules`] for rule tables: schedules the steps of a casting, each of which the evaluator runs.

use std::sync::Arc;

use spellodds_core::rules::{
    ATTEMPTS, CauseId, DOOM, Dice, KeyRef, NoEffect, Plan, RUIN, Rules, Settings, Tally, Then,
};
use spellodds_core::text::format_thousands;
use spellodds_core::{Error, Result};

use super::checks::explain_endless_loop;
use super::compiled::{RowId, RuleTables};
use super::flow::{StepId, StepKind, ValueSet};
use super::limits::{MAX_CASTING_STEP_COUNT, MAX_ENUMERATED_LOOP_DEPTH, MAX_PENDING_STEP_COUNT};
use super::lower::UNSET;
use super::model::CAST_INDEX;
use super::narration::StepNarrator;
use super::program::{CallOutcome, Registers, SpellProgram};
use super::stack::{Frame, StepStack};
use crate::ir::FunctionId;
use crate::runtime::call::{CallEffects, DAY_OVER_MESSAGE};
use crate::runtime::cause::find_cause;

/// A loop with no dice returns to the engine after this many steps, so that the engine can find that it never ends.
const MAX_STEPS_PER_CALL: usize = 8;

/// Rule tables with the settings of one spell of a scenario.
pub struct TableRules {
    tables: Arc<RuleTables>,
    program: SpellProgram,
    /// The rows that are counted in place of the tallies, if any.
    counted_rows: Vec<RowId>,
}

/// The state of a system of rule tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableState {
    /// Between calls, all but the counters and the live names of `let` hold their initial values.
    registers: Registers,
    /// Empty between castings.
    pending: StepStack,
    is_day_over: bool,
    ends_trial: bool,
    /// A bit for each counted row that the casting has come to, and can come to again.
    visited_rows: u32,
    /// The passes of loops that the casting has made. It stays 0 under enumeration, so that the states of a loop merge.
    sampled_step_count: u32,
}

impl TableRules {
    /// The most rows that one instance can count.
    pub const MAX_COUNTED_ROW_COUNT: usize = Tally::MAX_COUNT - Tally::own(0).0 as usize;

    /// Compiles `tables` with the keys of `settings`.
    ///
    /// If `counted_rows` is not empty, the file's own tallies are not added to. `Tally::own(index)` then counts the
    /// castings that come to `counted_rows[index]` at least once.
    pub fn new(tables: &Arc<RuleTables>, settings: &Settings, counted_rows: &[RowId]) -> Result<Self> {
        let counted_rows = counted_rows.iter().copied().take(Self::MAX_COUNTED_ROW_COUNT).collect();
        Ok(TableRules { tables: tables.clone(), program: SpellProgram::new(tables, settings)?, counted_rows })
    }

    /// Returns whether the casting is made, or `None` if the path has ended.
    fn check_requirement(&self, state: &mut TableState, dice: &mut impl Dice) -> Option<bool> {
        if state.is_day_over {
            dice.say(|| DAY_OVER_MESSAGE.into());
            return Some(false);
        }
        let Some((function, requires)) = self.program.requires.zip(self.tables.model.requires.as_ref()) else {
            return Some(true);
        };
        self.program.call_function(&self.tables, function, &mut state.registers, dice)?;
        let is_met = std::mem::take(&mut state.registers[self.program.layout.result]) != 0;
        if !is_met {
            dice.say(|| format!("Skipped: the casting requires {}", requires.text));
        }
        Some(is_met)
    }

    /// Runs steps until the next would roll a second time. Returns `None` if the path has ended.
    fn advance_casting(&self, state: &mut TableState, dice: &mut impl Dice) -> Option<Then> {
        let steps = &self.tables.flow.steps;
        if state.pending.len() == 0 {
            if !self.check_requirement(state, dice)? {
                return Some(Then::Skip);
            }
            dice.tally(ATTEMPTS);
            self.push_steps(&self.tables.flow.casting, state);
        }
        let mut has_rolled = false;
        let mut step_count = 0;
        let then = loop {
            let Some(next) = state.pending.iter_steps().next().map(|step| &steps[step]) else {
                state.visited_rows = 0;
                state.sampled_step_count = 0;
                break if state.ends_trial { Then::EndTrial } else { Then::Finish };
            };
            if has_rolled && next.has_dice || step_count >= MAX_STEPS_PER_CALL && next.can_loop {
                let is_same_roll = next.kind == StepKind::Effects && self.count_pending_loops(state) == 0;
                break if is_same_roll { Then::Continue } else { Then::NextStep };
            }
            has_rolled |= next.has_dice;
            step_count += 1;
            let frame = state.pending.pop()?;
            self.run_step(&frame, state, dice)?;
        };
        self.reset_dead_registers(state);
        Some(then)
    }

    fn count_pending_loops(&self, state: &TableState) -> u32 {
        state.pending.count_steps(|step| self.tables.flow.steps[step].can_loop)
    }

    /// Schedules `steps` in order, each with the current roll's values that it reads.
    fn push_steps(&self, steps: &[StepId], state: &mut TableState) {
        let roll_registers = &state.registers[self.program.layout.first_roll_value..];
        for &step in steps.iter().rev() {
            let live_indices = self.tables.flow.steps[step].live_values.iter_roll_values();
            state.pending.push(Frame { step, roll_values: live_indices.map(|index| roll_registers[index]).collect() });
        }
    }

    fn run_step(&self, frame: &Frame, state: &mut TableState, dice: &mut impl Dice) -> Option<()> {
        let layout = &self.program.layout;
        let step = &self.tables.flow.steps[frame.step];
        for (index, &value) in step.live_values.iter_roll_values().zip(&frame.roll_values) {
            state.registers[layout.first_roll_value + index] = value;
        }
        let CallOutcome { effects, has_tail_result } =
            self.program.call_function(&self.tables, FunctionId(frame.step), &mut state.registers, dice)?;
        let block_index = usize::try_from(state.registers[layout.result]).ok();
        if dice.is_tracing() {
            let narrator = self.create_narrator(state);
            let effects = block_index.and_then(|index| narrator.describe_effects(frame.step, index, &effects));
            narrator
                .describe_row(frame.step, block_index)
                .into_iter()
                .chain(effects)
                .for_each(|line| dice.say(|| line));
        }
        match (block_index, step.kind) {
            (Some(index), _) => self.finish_block(RowId { step: frame.step, index }, &effects, state, dice),
            (None, StepKind::Resolve(table)) if !step.blocks.is_empty() => {
                if has_tail_result {
                    dice.truncate_path()
                } else {
                    dice.fail(self.create_narrator(state).report_unmatched(table))
                }
                None
            }
            (None, _) => Some(()),
        }
    }

    /// Applies the effects of the block of `row` that has just run, and schedules its successors.
    fn finish_block(
        &self,
        row: RowId,
        effects: &CallEffects,
        state: &mut TableState,
        dice: &mut impl Dice,
    ) -> Option<()> {
        let step = &self.tables.flow.steps[row.step];
        let block = &step.blocks[row.index];
        let has_doom = effects.adds_to(DOOM);
        state.is_day_over |= effects.end_day || has_doom;
        state.ends_trial |= effects.end_trial || effects.adds_to(RUIN);
        if self.counted_rows.is_empty() {
            let cause = if has_doom { find_cause(self.tables.manual(), &block.label) } else { None };
            effects.apply_tallies(cause.unwrap_or(CauseId::OTHER), dice);
        } else {
            // The plan can stop on a shared tally.
            effects
                .tallies
                .iter()
                .filter(|(tally, _)| *tally < Tally::own(0))
                .for_each(|&(tally, amount)| dice.add(tally, amount));
            if let Some(index) = self.counted_rows.iter().position(|counted| *counted == row) {
                dice.add(Tally::own(index as u8), !state.visited_rows >> index & 1);
                state.visited_rows |= u32::from(step.can_repeat) << index;
            }
        }
        self.push_steps(&block.successors, state);
        if !step.can_loop || block.successors.is_empty() {
            return Some(());
        }
        if dice.is_enumerating() {
            if self.count_pending_loops(state) <= MAX_ENUMERATED_LOOP_DEPTH
                && state.pending.len() <= MAX_PENDING_STEP_COUNT
            {
                return Some(());
            }
            dice.truncate_path();
            return None;
        }
        state.sampled_step_count += 1;
        let has_too_many_steps = state.sampled_step_count > MAX_CASTING_STEP_COUNT;
        if has_too_many_steps || state.pending.len() > MAX_PENDING_STEP_COUNT {
            dice.fail(self.report_long_loop(row, has_too_many_steps));
            return None;
        }
        Some(())
    }

    #[cold]
    fn report_long_loop(&self, row: RowId, has_too_many_steps: bool) -> Error {
        let model = &self.tables.model;
        let cell = match self.tables.flow.steps[row.step].kind {
            StepKind::Enter(table) => &model.tables[table].cell,
            _ => self
                .tables
                .flow
                .list_rows(model, row.step)
                .get(row.index)
                .map_or(&model.tables[CAST_INDEX].cell, |row| &row.cell),
        };
        let cause = if has_too_many_steps {
            format!(
                "one casting has rolled on tables more than {} times",
                format_thousands(MAX_CASTING_STEP_COUNT.into())
            )
        } else {
            format!("more than {} rolls are waiting", format_thousands(MAX_PENDING_STEP_COUNT.into()))
        };
        cell.create_error(format!("this loop may never end: {cause}"))
            .with_advice("make the rows that roll again less likely, or limit them with a counter")
    }

    fn reset_dead_registers(&self, state: &mut TableState) {
        let layout = &self.program.layout;
        state.registers[layout.first_roll_value..].fill(0);
        if layout.first_local < layout.first_roll_value {
            let steps = state.pending.iter_steps().map(|step| self.tables.flow.steps[step].live_values);
            let live_values = steps.fold(ValueSet::default(), ValueSet::union);
            let locals = state.registers[layout.first_local..layout.first_roll_value].iter_mut().enumerate();
            locals.filter(|(index, _)| !live_values.has_local(*index)).for_each(|(_, register)| *register = UNSET);
        }
    }

    fn create_narrator<'a>(&'a self, state: &'a TableState) -> StepNarrator<'a> {
        StepNarrator {
            model: &self.tables.model,
            flow: &self.tables.flow,
            layout: &self.program.layout,
            spell_index: self.program.spell_index,
            registers: &state.registers,
        }
    }

    fn run_rest(&self, function: Option<FunctionId>, state: &mut TableState, dice: &mut impl Dice) -> Then {
        let Some(function) = function else { return Then::Finish };
        let previous = dice.is_tracing().then(|| state.registers.clone());
        if self.program.call_function(&self.tables, function, &mut state.registers, dice).is_none() {
            return Then::EndTrial;
        }
        if let Some(line) = previous.and_then(|previous| self.create_narrator(state).describe_rest(&previous)) {
            dice.say(|| line);
        }
        Then::Finish
    }
}

impl Rules for TableRules {
    type State = TableState;

    const INTERPRETED: bool = true;

    fn start(&self) -> TableState {
        let registers = self.program.initial_registers.clone();
        TableState {
            registers,
            pending: StepStack::default(),
            is_day_over: false,
            ends_trial: false,
            visited_rows: 0,
            sampled_step_count: 0,
        }
    }

    fn cast(&self, state: &mut TableState, dice: &mut impl Dice) -> Then {
        self.advance_casting(state, dice).unwrap_or(Then::EndTrial)
    }

    fn short_rest(&self, state: &mut TableState, dice: &mut impl Dice) -> Then {
        self.run_rest(self.program.short_rest, state, dice)
    }

    fn long_rest(&self, state: &mut TableState, dice: &mut impl Dice) -> Then {
        state.is_day_over = false;
        self.run_rest(self.program.long_rest, state, dice)
    }

    fn gauge(&self, state: &TableState, gauge_index: usize) -> i64 {
        state.registers[self.program.layout.locate_counter(gauge_index, self.program.spell_index)]
    }

    fn explain_endless_loop(&self) -> Option<Error> {
        explain_endless_loop(&self.tables.model)
    }

    fn explain_no_effect(&self, _settings: &Settings, _plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        let has_short_rest = self.tables.model.counters.iter().any(|counter| counter.short_rest.is_some());
        (key.path == "plan.short_rest_every" && !has_short_rest)
            .then(|| NoEffect::new("no counter has a `short_rest`", "give one to a counter of the rule tables"))
    }
}
