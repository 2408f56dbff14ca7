//! The transition function of the automaton that answers one question, or the two of best play.

use spellodds_core::rules::{ATTEMPTS, CauseId, DOOM, Plan, PlanEvent, Tally};

use super::ast::{Quantity, Question, Subject};
use super::counters::{CounterSet, CounterState, InputId, MonitorInput, Scope, Test};

pub const MAX_QUESTION_COUNT: usize = Tally::QUESTION_VALUES.len();

/// What one transition adds to the value of each question.
pub type MonitorOutputs = [u32; MAX_QUESTION_COUNT];

/// The end of a part of the plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Checkpoint {
    /// The learning of any spell but the last.
    PartialLearning,
    Learning,
    Casting,
    ShortRest,
    Night,
    /// The plan.
    End,
}

impl Checkpoint {
    pub fn after_event(event: PlanEvent, plan: &Plan) -> Self {
        match event {
            PlanEvent::Learn(spell) if spell.index() + 1 < plan.spell_count() => Checkpoint::PartialLearning,
            PlanEvent::Learn(_) => Checkpoint::Learning,
            PlanEvent::Cast(_) => Checkpoint::Casting,
            PlanEvent::ShortRest => Checkpoint::ShortRest,
            PlanEvent::LongRest => Checkpoint::Night,
        }
    }
}

/// Whether the rest of a trial can affect the answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MonitorStatus {
    Running,
    /// Every value has been emitted.
    Completed,
    /// The trial does not meet the `given` condition.
    Rejected,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MonitorState {
    counters: Vec<CounterState>,
    /// Whether each question's value has been emitted in full.
    is_answered: [bool; MAX_QUESTION_COUNT],
    is_casting_made: bool,
    has_planned_casting_today: bool,
}

impl MonitorState {
    /// Returns the length of the longest current run of any streak.
    pub fn max_run(&self) -> u32 {
        self.counters.iter().map(|counter| counter.run).max().unwrap_or(0)
    }
}

enum CompiledSubject {
    Holds(Test),
    Before(Test, Test),
    /// A counter emits the value, or it is a tally that bypasses the monitor.
    Total,
    /// With no `cause`, the value is the code of whichever comes first.
    FirstDoom {
        doom: InputId,
        code: InputId,
        cause: Option<CauseId>,
    },
}

pub struct Monitor {
    counters: CounterSet,
    subjects: Vec<CompiledSubject>,
    given: Option<Test>,
    /// Present if castings are counted.
    attempts: Option<InputId>,
    /// Each tally whose amounts are copied to another, with that target.
    pub copied_tallies: Vec<(Tally, Tally)>,
}

impl Monitor {
    /// Compiles at most [`MAX_QUESTION_COUNT`] `questions`, whose values go to [`Tally::QUESTION_VALUES`].
    pub fn new(questions: &[Question], mut copied_tallies: Vec<(Tally, Tally)>) -> Self {
        let mut counters = CounterSet::default();
        let mut subjects = Vec::new();
        for (index, (question, target)) in questions.iter().zip(Tally::QUESTION_VALUES).enumerate() {
            subjects.push(match &question.subject {
                Subject::Holds(condition) => {
                    CompiledSubject::Holds(counters.compile_condition(condition, Scope::Trial))
                }
                Subject::Before(first, second) => CompiledSubject::Before(
                    counters.compile_condition(first, Scope::Trial),
                    counters.compile_condition(second, Scope::Trial),
                ),
                Subject::Total(Quantity::Tally(tally)) => {
                    copied_tallies.push((*tally, target));
                    CompiledSubject::Total
                }
                Subject::Total(Quantity::Derived(derivation, condition)) => {
                    counters.add_output(*derivation, condition, index);
                    CompiledSubject::Total
                }
                Subject::Cause(cause) => compile_first_doom(&mut counters, Some(*cause)),
                Subject::CauseCode => compile_first_doom(&mut counters, None),
            });
        }
        let given = questions.iter().find_map(|question| question.given.as_ref());
        let given = given.map(|condition| counters.compile_condition(condition, Scope::Trial));
        let attempts = counters.has_scope(Scope::Casting).then(|| counters.add_input(ATTEMPTS, 1));
        Monitor { counters, subjects, given, attempts, copied_tallies }
    }

    pub fn inputs(&self) -> &[MonitorInput] {
        &self.counters.inputs
    }

    /// Returns whether it must see the days that remain after a trial has ended.
    pub fn counts_days(&self) -> bool {
        self.counters.has_scope(Scope::Day)
    }

    pub fn create_initial_state(&self) -> MonitorState {
        MonitorState {
            counters: self.counters.create_states(),
            is_answered: [false; MAX_QUESTION_COUNT],
            is_casting_made: false,
            has_planned_casting_today: false,
        }
    }

    /// Reads `amounts`, which has one entry for each input.
    pub fn read_amounts(
        &self,
        state: &mut MonitorState,
        amounts: &[u32],
        outputs: &mut MonitorOutputs,
    ) -> MonitorStatus {
        self.counters.add_amounts(&mut state.counters, amounts);
        state.is_casting_made |= self.attempts.is_some_and(|attempts| amounts[attempts] > 0);
        self.emit_answers(state, outputs, |subject, counters| match *subject {
            CompiledSubject::Holds(ref test) => test.decide(counters).map(u32::from),
            CompiledSubject::FirstDoom { doom, code, cause } if amounts[doom] > 0 => {
                Some(cause.map_or(amounts[code] + 1, |cause| (cause.code() == amounts[code]).into()))
            }
            _ => None,
        });
        self.compute_status(state)
    }

    pub fn read_checkpoint(
        &self,
        state: &mut MonitorState,
        checkpoint: Checkpoint,
        outputs: &mut MonitorOutputs,
    ) -> MonitorStatus {
        self.close_periods(state, checkpoint, outputs);
        let is_end = checkpoint == Checkpoint::End;
        self.emit_answers(state, outputs, |subject, counters| match subject {
            CompiledSubject::Holds(test) if is_end => Some(test.holds(counters).into()),
            CompiledSubject::Holds(test) => test.decide(counters).map(u32::from),
            CompiledSubject::Before(..) if checkpoint == Checkpoint::PartialLearning => None,
            CompiledSubject::Before(_, second) if second.holds(counters) => Some(0),
            CompiledSubject::Before(first, _) if first.holds(counters) => Some(1),
            _ => None,
        });
        match &self.given {
            _ if !is_end => self.compute_status(state),
            Some(given) if !given.holds(&state.counters) => MonitorStatus::Rejected,
            _ => MonitorStatus::Completed,
        }
    }

    /// Counts the casting or the day that ends at `checkpoint`. Learning belongs to neither, and a rest to no casting.
    fn close_periods(&self, state: &mut MonitorState, checkpoint: Checkpoint, outputs: &mut MonitorOutputs) {
        if std::mem::take(&mut state.is_casting_made) && checkpoint == Checkpoint::Casting {
            self.counters.count_period(Scope::Casting, &mut state.counters, outputs);
        }
        self.counters.reset_scope(Scope::Casting, &mut state.counters);
        match checkpoint {
            Checkpoint::Casting => state.has_planned_casting_today = self.counts_days(),
            Checkpoint::ShortRest => {}
            Checkpoint::PartialLearning | Checkpoint::Learning | Checkpoint::Night | Checkpoint::End => {
                if std::mem::take(&mut state.has_planned_casting_today) {
                    self.counters.count_period(Scope::Day, &mut state.counters, outputs);
                }
                self.counters.reset_scope(Scope::Day, &mut state.counters);
            }
        }
    }

    /// Emits the value of each open question for which `find_value` has one.
    fn emit_answers(
        &self,
        state: &mut MonitorState,
        outputs: &mut MonitorOutputs,
        find_value: impl Fn(&CompiledSubject, &[CounterState]) -> Option<u32>,
    ) {
        for (index, subject) in self.subjects.iter().enumerate() {
            if !state.is_answered[index]
                && let Some(value) = find_value(subject, &state.counters)
            {
                outputs[index] = value;
                state.is_answered[index] = true;
            }
        }
    }

    fn compute_status(&self, state: &MonitorState) -> MonitorStatus {
        let is_answered = self.copied_tallies.is_empty() && !state.is_answered[..self.subjects.len()].contains(&false);
        match self.given.as_ref().map_or(Some(true), |given| given.decide(&state.counters)) {
            Some(false) => MonitorStatus::Rejected,
            Some(true) if is_answered => MonitorStatus::Completed,
            _ => MonitorStatus::Running,
        }
    }
}

fn compile_first_doom(counters: &mut CounterSet, cause: Option<CauseId>) -> CompiledSubject {
    let doom = counters.add_input(DOOM, 1);
    CompiledSubject::FirstDoom { doom, code: counters.add_input(Tally::DOOM_CAUSE, u16::MAX.into()), cause }
}
