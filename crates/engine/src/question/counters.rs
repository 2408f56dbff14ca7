//! Saturating counters, and the tests on them to which conditions compile.
//!
//! Each counter stops at the highest threshold that it is tested against, so there are finitely many states.

use spellodds_core::rules::Tally;

use super::ast::{Condition, Derivation, Quantity, Relation};
use crate::id::define_id;

define_id! {
    /// An index into [`CounterSet::counters`].
    CounterId
}
define_id! {
    /// An index into [`CounterSet::inputs`].
    InputId
}

/// The period over which a counter accumulates before it is reset.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Casting,
    Day,
    Trial,
}

/// A condition, in terms of counters.
#[derive(Clone, PartialEq)]
pub enum Test {
    AtLeast(CounterId, u32),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CounterState {
    value: u32,
    /// The length of a streak's current run.
    pub run: u32,
}

impl Test {
    pub fn holds(&self, states: &[CounterState]) -> bool {
        match self {
            Test::AtLeast(counter, threshold) => states[*counter].value >= *threshold,
            Test::Not(operand) => !operand.holds(states),
            Test::All(operands) => operands.iter().all(|operand| operand.holds(states)),
            Test::Any(operands) => operands.iter().any(|operand| operand.holds(states)),
        }
    }

    /// Returns the result if no further increase of a counter can change it. This is Kleene's three-valued logic.
    pub fn decide(&self, states: &[CounterState]) -> Option<bool> {
        match self {
            Test::AtLeast(..) => self.holds(states).then_some(true),
            Test::Not(operand) => operand.decide(states).map(|result| !result),
            Test::All(operands) => decide_junction(operands, false, states),
            Test::Any(operands) => decide_junction(operands, true, states),
        }
    }
}

/// Decides a conjunction or disjunction, whose result is `absorbing` as soon as any operand's is.
fn decide_junction(operands: &[Test], absorbing: bool, states: &[CounterState]) -> Option<bool> {
    let mut result = Some(!absorbing);
    for operand in operands {
        match operand.decide(states) {
            Some(value) if value == absorbing => return Some(absorbing),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

#[derive(PartialEq)]
enum CounterSource {
    Input(InputId),
    Derived(Derivation, Test),
}

struct Counter {
    scope: Scope,
    source: CounterSource,
    thresholds: Vec<u32>,
    /// The index of the question whose value is this counter's total. Its increments are emitted.
    output_index: Option<usize>,
}

impl Counter {
    fn cap(&self) -> u32 {
        self.thresholds.iter().copied().max().unwrap_or(0)
    }

    /// Extends or breaks the current run. Returns whether it is the longest so far.
    fn update_streak(&self, state: &mut CounterState, is_met: bool) -> bool {
        state.run = if is_met { state.run + 1 } else { 0 };
        let is_record = state.run > state.value;
        // A test reads only which thresholds were reached, so the lengths between them are one state.
        if is_record && (self.output_index.is_some() || self.thresholds.contains(&state.run)) {
            state.value = state.run;
        }
        if self.output_index.is_none() && state.value >= self.cap() {
            state.run = 0;
        }
        is_record
    }
}

/// A tally that is read. Amounts of `cap` and above are equivalent.
pub struct MonitorInput {
    pub tally: Tally,
    pub cap: u32,
}

/// The counters of some conditions. A derived counter comes after those that its test reads.
#[derive(Default)]
pub struct CounterSet {
    pub inputs: Vec<MonitorInput>,
    counters: Vec<Counter>,
}

impl CounterSet {
    pub fn create_states(&self) -> Vec<CounterState> {
        vec![CounterState::default(); self.counters.len()]
    }

    pub fn has_scope(&self, scope: Scope) -> bool {
        self.counters.iter().any(|counter| counter.scope == scope)
    }

    /// Registers `tally` as an input whose amounts matter up to `cap`.
    pub fn add_input(&mut self, tally: Tally, cap: u32) -> InputId {
        let index = self.inputs.iter().position(|input| input.tally == tally).unwrap_or_else(|| {
            self.inputs.push(MonitorInput { tally, cap });
            self.inputs.len() - 1
        });
        self.inputs[index].cap = self.inputs[index].cap.max(cap);
        InputId::new(index)
    }

    /// Compiles `condition`, which is tested on the additions of each period of `scope`.
    pub fn compile_condition(&mut self, condition: &Condition, scope: Scope) -> Test {
        match condition {
            Condition::Compare(quantity, relation, bound) => {
                let successor = bound.saturating_add(1);
                let mut compile = |threshold: u32| self.compile_threshold(quantity, threshold, scope);
                match relation {
                    Relation::AtLeast => compile(*bound),
                    Relation::Above => compile(successor),
                    Relation::AtMost => Test::Not(compile(successor).into()),
                    Relation::Below => Test::Not(compile(*bound).into()),
                    Relation::Exactly => Test::All(vec![compile(*bound), Test::Not(compile(successor).into())]),
                }
            }
            Condition::Not(operand) => Test::Not(self.compile_condition(operand, scope).into()),
            Condition::All(operands) => Test::All(self.compile_conditions(operands, scope)),
            Condition::Any(operands) => Test::Any(self.compile_conditions(operands, scope)),
        }
    }

    fn compile_conditions(&mut self, conditions: &[Condition], scope: Scope) -> Vec<Test> {
        conditions.iter().map(|condition| self.compile_condition(condition, scope)).collect()
    }

    fn compile_threshold(&mut self, quantity: &Quantity, threshold: u32, scope: Scope) -> Test {
        let source = match quantity {
            Quantity::Tally(tally) => CounterSource::Input(self.add_input(*tally, threshold)),
            Quantity::Derived(derivation, condition) => self.compile_derived(*derivation, condition),
        };
        let is_same = |counter: &Counter| counter.scope == scope && counter.source == source;
        let existing = self.counters.iter().position(|counter| is_same(counter) && counter.output_index.is_none());
        let index = existing.unwrap_or_else(|| {
            self.counters.push(Counter { scope, source, thresholds: Vec::new(), output_index: None });
            self.counters.len() - 1
        });
        self.counters[index].thresholds.push(threshold);
        Test::AtLeast(CounterId::new(index), threshold)
    }

    fn compile_derived(&mut self, derivation: Derivation, condition: &Condition) -> CounterSource {
        CounterSource::Derived(derivation, self.compile_condition(condition, get_period(derivation)))
    }

    /// Adds a derived counter whose increments are the value of the question at `output_index`.
    pub fn add_output(&mut self, derivation: Derivation, condition: &Condition, output_index: usize) {
        let source = self.compile_derived(derivation, condition);
        let output_index = Some(output_index);
        self.counters.push(Counter { scope: Scope::Trial, source, thresholds: Vec::new(), output_index });
    }

    /// Adds `amounts`, which has one entry for each input.
    pub fn add_amounts(&self, states: &mut [CounterState], amounts: &[u32]) {
        for (counter, state) in self.counters.iter().zip(states) {
            if let CounterSource::Input(input) = counter.source {
                state.value = state.value.saturating_add(amounts[input]).min(counter.cap());
            }
        }
    }

    /// Updates the derived counters that count periods of `scope`, at the end of one.
    pub fn count_period(&self, scope: Scope, states: &mut [CounterState], outputs: &mut [u32]) {
        for (index, counter) in self.counters.iter().enumerate() {
            let CounterSource::Derived(derivation, test) = &counter.source else { continue };
            if get_period(*derivation) != scope {
                continue;
            }
            let is_met = test.holds(states);
            let state = &mut states[index];
            let has_grown = if *derivation == Derivation::Streak {
                counter.update_streak(state, is_met)
            } else {
                state.value = state.value.saturating_add(is_met.into()).min(counter.cap());
                is_met
            };
            if let Some(output_index) = counter.output_index {
                outputs[output_index] += u32::from(has_grown);
            }
        }
    }

    pub fn reset_scope(&self, scope: Scope, states: &mut [CounterState]) {
        for (counter, state) in self.counters.iter().zip(states) {
            if counter.scope == scope {
                *state = CounterState::default();
            }
        }
    }
}

fn get_period(derivation: Derivation) -> Scope {
    if derivation == Derivation::Days { Scope::Day } else { Scope::Casting }
}
