//! Implements [`Rules`] for a script: dispatches each call to a backend, and applies its effects.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rhai::Dynamic;
use spellodds_core::rules::{ATTEMPTS, CauseId, Coverage, Dice, KeyRef, NoEffect, Plan, Rules, Settings, Tally, Then};
use spellodds_core::{Error, Result};

use crate::declarations::Declarations;
use crate::diagnostics::explain_runtime_error;
use crate::evaluator::{EvalError, evaluate_call};
use crate::exactness::suggest_rewrites;
use crate::interpreter::{read_constant, write_state};
use crate::ir::Constant;
use crate::runtime::call::{CallContext, CallEffects, CallKind, DAY_OVER_MESSAGE};
use crate::runtime::call_cache::{self, CallKey};
use crate::runtime::coverage::ProbeFlags;
use crate::runtime::state::{ControlState, SPELL_FIELD_INFIX, ScriptState};
use crate::script::Script;
use crate::syntax::NodeKind;

// The fixed cost of an interpreted call, in the units of `Dice::spend`.
const INTERPRETER_CALL_COST: u64 = 40;
const INTERPRETER_FIELD_COST: u64 = 4;

/// A script with the settings of one spell of a scenario.
pub struct ScriptRules {
    script: Arc<Script>,
    /// Distinguishes this instance in the call cache.
    instance_id: usize,
    interpreter_settings: Dynamic,
    evaluator_settings: Constant,
    initial_state: ScriptState,
    /// For each gauge, the name of the field that holds this spell's own value, if the script keeps one.
    own_gauge_fields: Vec<String>,
    probes: ProbeFlags,
}

#[derive(Clone, Copy, PartialEq)]
enum Completion {
    Returned,
    Cancelled,
}

impl ScriptRules {
    /// Checks `settings` against the script, and calls its `start`.
    pub fn new(script: &Arc<Script>, settings: &Settings) -> Result<Self> {
        static INSTANCE_COUNT: AtomicUsize = AtomicUsize::new(0);
        script.settings_lints.check(&script.model, &script.declarations, settings)?;
        let Declarations { gauge_fields, state_layout, .. } = &script.declarations;
        let spell_index = settings.spell_id().index();
        let own_gauge_fields = gauge_fields
            .iter()
            .map(|&field| format!("{}{SPELL_FIELD_INFIX}{spell_index}", state_layout[field].name))
            .collect();
        let settings = script.settings_converter.convert(settings, &script.declarations);
        let initial_state = match script.model.tree.find_function("start") {
            Some(_) => {
                script.convert_state("start", script.interpreter.call(&script.model, "start", (settings.clone(),))?)?
            }
            None => ScriptState::default(),
        };
        Ok(ScriptRules {
            script: script.clone(),
            instance_id: INSTANCE_COUNT.fetch_add(1, Ordering::Relaxed),
            evaluator_settings: read_constant(&settings, &script.program, script.manual()),
            interpreter_settings: settings,
            initial_state,
            own_gauge_fields,
            probes: ProbeFlags::new(script.coverage_map.probe_count()),
        })
    }

    fn run_call(&self, kind: CallKind, state: &mut ScriptState, dice: &mut impl Dice) -> Then {
        let script = &*self.script;
        if kind == CallKind::LongRest {
            state.control.is_day_over = false;
        } else if kind == CallKind::Cast && state.control.is_day_over {
            dice.say(|| DAY_OVER_MESSAGE.into());
            return Then::Skip;
        }
        let Some(function) = script.transitions[kind as usize] else { return Then::Finish };
        // Only the interpreter narrates. The explorer never repeats a path, and a free player makes more requests.
        let is_narrated = dice.is_tracing();
        let uses_cache = !(is_narrated || dice.is_enumerating() || dice.chooses());
        let control = std::mem::take(&mut state.control);
        let mut context = CallContext::new(dice, script.manual(), &self.probes);
        let evaluated = match state.default_layout_values() {
            Some(values) if !is_narrated => {
                evaluate_call(&script.program, function, values, &self.evaluator_settings, &mut context)
            }
            _ => Err(EvalError::Unsupported),
        };
        let completion = match evaluated {
            Ok(()) => Ok(Completion::Returned),
            Err(EvalError::Cancelled) => Ok(Completion::Cancelled),
            Err(EvalError::Runtime(error, offset)) => Err(explain_runtime_error(&script.model, &error, offset)),
            Err(EvalError::Unsupported) => self.interpret_call(kind, state, &mut context, uses_cache),
        };
        let has_tail_result = context.has_tail_result();
        let effects = context.effects;
        dice.charge_cost(effects.cost);
        match completion {
            Ok(Completion::Returned) => return self.apply_effects(kind, &effects, control, state, dice),
            // The tail sentinel is not a real total, so an error that it causes is not the script's.
            _ if has_tail_result => dice.truncate_path(),
            Ok(Completion::Cancelled) => {}
            Err(error) => dice.fail(error),
        }
        Then::EndTrial
    }

    #[inline]
    fn apply_effects(
        &self,
        kind: CallKind,
        effects: &CallEffects,
        control: ControlState,
        state: &mut ScriptState,
        dice: &mut impl Dice,
    ) -> Then {
        let has_tallied = kind == CallKind::Cast && (control.has_tallied || effects.skip_conflict.is_some());
        if effects.skip && has_tallied {
            dice.fail(self.create_skip_error(effects));
            return Then::EndTrial;
        }
        effects.apply_tallies(effects.doom_cause.or(control.cause).or(effects.cause).unwrap_or(CauseId::OTHER), dice);
        let ends_day = control.ends_day || effects.end_day;
        if effects.again && !effects.skip && !effects.end_trial {
            state.control = ControlState {
                has_tallied: has_tallied && self.script.can_skip,
                cause: if dice.wants(Tally::DOOM_CAUSE) { effects.cause.or(control.cause) } else { None },
                ends_day,
                ..control
            };
            return Then::NextStep;
        }
        state.control.is_day_over = control.is_day_over || ends_day;
        // The attempt is counted in the last call of a casting, since any of its calls can skip it.
        dice.add(ATTEMPTS, (kind == CallKind::Cast && !effects.skip).into());
        if effects.end_trial {
            Then::EndTrial
        } else if effects.skip {
            Then::Skip
        } else {
            Then::Finish
        }
    }

    #[cold]
    fn create_skip_error(&self, effects: &CallEffects) -> Error {
        let tree = &self.script.model.tree;
        let Some((tally, offset)) = effects.skip_conflict else {
            let error =
                tree.error_in_function("cast", "a casting adds to a tally, calls again(), and then calls skip()");
            return error.with_advice(
                "a skipped casting is no attempt; to end one that has begun, write `return state;` without `skip();`",
            );
        };
        let name = self.script.manual().tally_name(tally);
        tree.error_at(offset, format!("`{name}` is tallied in a casting that calls skip()"))
            .with_advice("skip() does not end the function, so write `skip(); return state;`, before any tally")
    }

    #[inline(never)]
    fn interpret_call(
        &self,
        kind: CallKind,
        state: &mut ScriptState,
        context: &mut CallContext<'_>,
        uses_cache: bool,
    ) -> Result<Completion> {
        let script = &*self.script;
        let key = CallKey { instance_id: self.instance_id, kind, state: state.clone() };
        let evaluator_cost = context.effects.cost;
        if uses_cache {
            context.restart(false);
            match call_cache::look_up(&key, context) {
                Ok(None) => {}
                Ok(Some(new_state)) => {
                    *state = new_state;
                    return Ok(Completion::Returned);
                }
                Err(_) => return Ok(Completion::Cancelled),
            }
        }
        context.restart(uses_cache);
        let state_map = write_state(state, &script.declarations.state_layout);
        context.effects.cost = evaluator_cost + INTERPRETER_CALL_COST + INTERPRETER_FIELD_COST * state_map.len() as u64;
        let arguments = (state_map, self.interpreter_settings.clone());
        let Some(returned) =
            script.interpreter.call_with_context(&script.model, kind.function_name(), arguments, context)?
        else {
            return Ok(Completion::Cancelled);
        };
        *state = script.convert_state(kind.function_name(), returned)?;
        if uses_cache {
            call_cache::insert(key, context, state);
        }
        Ok(Completion::Returned)
    }
}

impl Rules for ScriptRules {
    type State = ScriptState;

    const INTERPRETED: bool = true;

    fn start(&self) -> ScriptState {
        self.initial_state.clone()
    }

    fn cast(&self, state: &mut ScriptState, dice: &mut impl Dice) -> Then {
        self.run_call(CallKind::Cast, state, dice)
    }

    fn short_rest(&self, state: &mut ScriptState, dice: &mut impl Dice) -> Then {
        self.run_call(CallKind::ShortRest, state, dice)
    }

    fn long_rest(&self, state: &mut ScriptState, dice: &mut impl Dice) -> Then {
        self.run_call(CallKind::LongRest, state, dice)
    }

    fn gauge(&self, state: &ScriptState, gauge: usize) -> i64 {
        let declarations = &self.script.declarations;
        let own_value = state.find_custom_value(&self.own_gauge_fields[gauge]);
        own_value.unwrap_or_else(|| state.get_value(declarations.gauge_fields[gauge], &declarations.state_layout))
    }

    fn rewrite_advice(&self) -> Option<String> {
        suggest_rewrites(&self.script.model)
    }

    fn explain_no_effect(&self, _settings: &Settings, _plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        let is_read = self
            .script
            .model
            .tree
            .iter()
            .any(|(_, kind)| matches!(kind, NodeKind::Field { name, .. } if name == "short_rest_every"));
        let has_short_rest = self.script.transitions[CallKind::ShortRest as usize].is_some();
        (key.path == "plan.short_rest_every" && !has_short_rest && !is_read)
            .then(|| NoEffect::new("the script has no `short_rest` function", "write `fn short_rest(state, s) { … }`"))
    }

    fn coverage(&self) -> Option<Coverage> {
        Some(self.script.coverage_map.summarize(&self.script.model, &self.probes))
    }
}
