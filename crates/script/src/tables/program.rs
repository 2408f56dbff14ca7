//! The IR of rule tables for one spell of a scenario, and the calls of the evaluator on it.

use smallvec::SmallVec;
use spellodds_core::rules::{Dice, Settings, SpellId};
use spellodds_core::{Error, Result};

use super::cell::Cell;
use super::compiled::RuleTables;
use super::lower::{LoweredProgram, Lowerer, RegisterLayout, SpellConstants, UNSET};
use super::model::{CAST_INDEX, Expression};
use crate::evaluator::{EvalError, evaluate_call};
use crate::ir::{Constant, FunctionId};
use crate::runtime::call::{CallContext, CallEffects, CallKind, NoDice};
use crate::runtime::coverage::ProbeFlags;

pub type Registers = SmallVec<i64, 8>;

pub struct SpellProgram {
    /// Function `step` runs that step.
    lowered: LoweredProgram,
    pub layout: RegisterLayout,
    pub spell_index: usize,
    pub requires: Option<FunctionId>,
    /// Only the first spell has rests and initial registers, which cover the counters of every spell.
    pub short_rest: Option<FunctionId>,
    pub long_rest: Option<FunctionId>,
    pub initial_registers: Registers,
    probes: ProbeFlags,
}

impl SpellProgram {
    /// Fails if a counter's `start`, `min` or `max` is invalid with the keys of `settings`.
    pub fn new(tables: &RuleTables, settings: &Settings) -> Result<Self> {
        let model = &tables.model;
        let layout = RegisterLayout::new(model, settings.spell_names().len().max(1));
        let spells = if settings.spell_id() == SpellId::FIRST {
            settings.resolve_spells()
        } else {
            std::slice::from_ref(settings).into()
        };
        let mut initial_registers: Registers = (0..=layout.result).map(|_| 0).collect();
        initial_registers[layout.first_local..layout.first_roll_value].fill(UNSET);
        let mut constants = Vec::new();
        for spell in spells.iter() {
            match evaluate_constants(tables, &layout, spell, &mut initial_registers) {
                Ok(spell_constants) => constants.push(spell_constants),
                Err(error) if constants.is_empty() => return Err(error),
                // The program of that spell reports it, under that spell's name.
                Err(_) => {}
            }
        }

        let mut lowerer = Lowerer::new(model, tables.manual(), &layout, &constants[0]);
        (0..tables.flow.steps.len()).for_each(|step| _ = lowerer.add_step(&tables.flow, step));
        let requires = model.requires.as_ref().map(|requires| lowerer.add_expression(requires));
        let [short_rest, long_rest] = [CallKind::ShortRest, CallKind::LongRest].map(|kind| {
            let mut assignments = Vec::new();
            for spell in &constants {
                lowerer.spell = spell;
                for (index, counter) in model.counters.iter().enumerate() {
                    if let Some(rest) = counter.get_rest(kind)
                        && (counter.is_per_spell || spell.spell_index == 0)
                    {
                        let value = lowerer.lower_expression(rest);
                        assignments.push((
                            layout.locate_counter(index, spell.spell_index),
                            lowerer.clamp_to_bounds(index, value),
                        ));
                    }
                }
            }
            (!assignments.is_empty()).then(|| lowerer.add_parallel_assignment(assignments))
        });
        let lowered = lowerer.finish();
        let spell_index = settings.spell_id().index();
        Ok(SpellProgram {
            lowered,
            layout,
            spell_index,
            requires,
            short_rest,
            long_rest,
            initial_registers,
            probes: ProbeFlags::new(0),
        })
    }

    /// Calls `function`, and returns its effects. Returns `None` if the path has been ended through `dice`.
    #[inline]
    pub fn call_function(
        &self,
        tables: &RuleTables,
        function: FunctionId,
        registers: &mut [i64],
        dice: &mut impl Dice,
    ) -> Option<CallOutcome> {
        let mut context = CallContext::new(dice, tables.manual(), &self.probes);
        let result = evaluate_call(&self.lowered.program, function, registers, &Constant::Unit, &mut context);
        let has_tail_result = context.has_tail_result();
        let effects = context.effects;
        let is_active = dice.charge_cost(effects.cost);
        match result {
            Ok(()) => return is_active.then_some(CallOutcome { effects, has_tail_result }),
            // The tail sentinel is not a real total, so an error that it causes is not the file's.
            Err(_) if has_tail_result => dice.truncate_path(),
            Err(EvalError::Cancelled) => {}
            Err(error) => dice.fail(explain_error(error, &self.lowered.cells, tables)),
        }
        None
    }
}

pub struct CallOutcome {
    pub effects: CallEffects,
    /// Whether an exploding die returned the sentinel that stands for its truncated tail.
    pub has_tail_result: bool,
}

#[cold]
fn explain_error(error: EvalError, cells: &[Cell], tables: &RuleTables) -> Error {
    match error {
        EvalError::Runtime(error, offset) => cells[offset.0 as usize].create_error(error.to_string()),
        // With integers alone, only the evaluator's budget of steps is left as a cause.
        EvalError::Cancelled | EvalError::Unsupported => tables.model.tables[CAST_INDEX]
            .cell
            .create_error("one roll of a table takes too many operations")
            .with_advice("split its longest table into several"),
    }
}

/// Evaluates the bounds of each counter for `spell`, and stores the `start` of each counter that the spell owns.
fn evaluate_constants(
    tables: &RuleTables,
    layout: &RegisterLayout,
    spell: &Settings,
    registers: &mut Registers,
) -> Result<SpellConstants> {
    let mut constants = SpellConstants::new(&tables.model, spell);
    for (index, counter) in tables.model.counters.iter().enumerate() {
        let evaluate_or = |expression: &Option<Expression>, default: i64| {
            expression
                .as_ref()
                .map_or(Ok(default), |expression| evaluate_constant(tables, layout, &constants, expression))
        };
        let start = evaluate_or(&counter.start, 0)?;
        let min = evaluate_or(&counter.min, 0)?;
        let max = evaluate_or(&counter.max, i64::MAX)?;
        if min > max {
            let cell = counter.max.as_ref().map_or(&counter.cell, |max| &max.cell);
            return Err(cell.create_error(format!("its `max`, {max}, is below its `min`, {min}")));
        }
        if counter.is_per_spell || constants.spell_index == 0 {
            registers[layout.locate_counter(index, constants.spell_index)] = start.clamp(min, max);
        }
        constants.bounds.push([min, max]);
    }
    Ok(constants)
}

/// `expression` must read only keys.
fn evaluate_constant(
    tables: &RuleTables,
    layout: &RegisterLayout,
    spell: &SpellConstants,
    expression: &Expression,
) -> Result<i64> {
    let mut lowerer = Lowerer::new(&tables.model, tables.manual(), layout, spell);
    let function = lowerer.add_expression(expression);
    let LoweredProgram { program, cells } = lowerer.finish();
    let mut registers = vec![0; layout.result + 1];
    let probes = ProbeFlags::new(0);
    let source = &mut NoDice;
    let mut context = CallContext::without_dice(source, tables.manual(), &probes);
    evaluate_call(&program, function, &mut registers, &Constant::Unit, &mut context)
        .map_err(|error| explain_error(error, &cells, tables))?;
    Ok(registers[layout.result])
}
