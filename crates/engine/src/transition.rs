//! The transition function: a system's rules, wrapped in the logic that all systems share. That is the choice of spell,
//! caution, resting in place of a casting, the plan's stop conditions, and the tallies that the plan derives.

use spellodds_core::Error;
use spellodds_core::rules::{
    ATTEMPTS, BACKLASH, CAST_LABEL, DOOM, Dice, EXHAUSTION, HOLD_LABEL, Plan, PlanEvent, Rules, SUCCESS, SpellId,
    SpellSet, Tallies, Tally, Then,
};

use crate::spell_tally::decompose_tally;

/// The rules of each spell, under a plan.
pub struct TransitionSystem<'a, R> {
    spells: &'a [R],
    pub plan: &'a Plan,
    /// Whether any per-spell or first-occurrence tally is requested.
    has_derived_tallies: bool,
    /// Whether the backlash or exhaustion of any one spell is requested.
    has_spell_costs: bool,
}

/// The state of a trial between two calls of the rules.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TrialState<S> {
    rules_state: S,
    /// The spells that were not learned, or were given up.
    abandoned_spells: SpellSet,
    activity: Activity,
    /// Whether each of the plan's two first-occurrence tallies has been raised.
    has_occurred: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Activity {
    Idle,
    Casting,
    /// The casting has met a stop condition, so the trial ends with it.
    FinalCasting,
    /// The casting was skipped, and a short rest replaces it.
    SubstituteRest,
}

/// The values, before a call of the rules, from which the derived tallies are computed.
#[derive(Clone, Copy)]
struct TallySnapshot {
    attempts: u64,
    successes: u64,
    backlash: u64,
    exhaustion: u64,
    first_occurrence_sources: [u64; 2],
    is_resting: bool,
}

impl<R> Clone for TransitionSystem<'_, R> {
    fn clone(&self) -> Self {
        TransitionSystem { ..*self }
    }
}

fn has_spell_costs(requested: Tallies) -> bool {
    requested.iter().any(|tally| matches!(decompose_tally(tally), Some((_, BACKLASH | EXHAUSTION))))
}

impl<'a, R: Rules> TransitionSystem<'a, R> {
    pub fn new(spells: &'a [R], plan: &'a Plan, requested: Tallies) -> Self {
        TransitionSystem {
            spells,
            plan,
            has_derived_tallies: requested.iter().any(Tally::is_internal),
            has_spell_costs: has_spell_costs(requested),
        }
    }

    pub fn initial_state(&self) -> TrialState<R::State> {
        TrialState {
            rules_state: self.spells[0].start(),
            abandoned_spells: SpellSet::default(),
            activity: Activity::Idle,
            has_occurred: [false; 2],
        }
    }

    pub fn explain_endless_loop(&self) -> Option<Error> {
        self.spells[0].explain_endless_loop()
    }

    /// Returns the value of each gauge that the plan tracks.
    pub fn read_gauges(&self, state: &TrialState<R::State>) -> Box<[i64]> {
        self.plan.tracked_gauges().iter().map(|&gauge| self.spells[0].gauge(&state.rules_state, gauge)).collect()
    }

    /// Returns whether the plan has one spell, and no caution, choice, stop condition or derived tally.
    pub fn is_simple(&self) -> bool {
        let has_policy = !self.plan.caution().is_empty() || self.plan.rests_when_skipped() || self.plan.is_best_play();
        let has_stop_condition = self.plan.stops_on(SUCCESS) || self.plan.stops_on(DOOM);
        self.spells.len() == 1 && !self.has_derived_tallies && !has_policy && !has_stop_condition
    }

    /// Makes the next call of the rules in `event`. Never returns [`Then::Skip`] or [`Then::GiveUp`].
    ///
    /// `is_simple` may be true only if [`Self::is_simple`] is. As a constant, it compiles the plan's checks out.
    #[inline(always)]
    pub fn step(
        &self,
        event: PlanEvent,
        state: &mut TrialState<R::State>,
        dice: &mut impl Dice,
        is_simple: bool,
    ) -> Then {
        let snapshot = (!is_simple && self.has_derived_tallies).then(|| self.take_snapshot(state, dice));
        let then = match event {
            PlanEvent::Cast(_) if is_simple => match self.spells[0].cast(&mut state.rules_state, dice) {
                Then::Skip => Then::Finish,
                Then::GiveUp => Then::EndTrial,
                then => then,
            },
            PlanEvent::Cast(spell) if state.activity != Activity::SubstituteRest => {
                self.step_casting(spell, state, dice)
            }
            PlanEvent::Cast(_) | PlanEvent::ShortRest => {
                self.resolve_call(self.spells[0].short_rest(&mut state.rules_state, dice), event, state)
            }
            PlanEvent::LongRest => {
                self.resolve_call(self.spells[0].long_rest(&mut state.rules_state, dice), event, state)
            }
            PlanEvent::Learn(spell) => {
                // Passed by value, so that the address of `state` is never taken and it can stay in registers.
                let then;
                (*state, then) = self.step_learning(spell, state.clone(), dice);
                then
            }
        };
        snapshot.map_or(then, |before| self.add_derived_tallies(event, before, then, state, dice))
    }

    #[inline(always)]
    fn take_snapshot(&self, state: &TrialState<R::State>, dice: &impl Dice) -> TallySnapshot {
        TallySnapshot {
            attempts: dice.get_tally_total(ATTEMPTS),
            successes: dice.get_tally_total(SUCCESS),
            backlash: if self.has_spell_costs { dice.get_tally_total(BACKLASH) } else { 0 },
            exhaustion: if self.has_spell_costs { dice.get_tally_total(EXHAUSTION) } else { 0 },
            first_occurrence_sources: self.read_first_occurrence_sources(dice),
            is_resting: state.activity == Activity::SubstituteRest,
        }
    }

    #[inline(always)]
    fn read_first_occurrence_sources(&self, dice: &impl Dice) -> [u64; 2] {
        let [goal, risk] = self.plan.first_hit_tallies();
        let read_total = |tally: Option<Tally>| tally.map_or(0, |tally| dice.get_tally_total(tally));
        [read_total(goal), read_total(risk)]
    }

    /// Raises the per-spell and first-occurrence tallies by what the last call added since `before`.
    #[inline(never)]
    fn add_derived_tallies(
        &self,
        event: PlanEvent,
        before: TallySnapshot,
        then: Then,
        state: &mut TrialState<R::State>,
        dice: &mut impl Dice,
    ) -> Then {
        if let PlanEvent::Cast(spell) | PlanEvent::Learn(spell) = event
            && !before.is_resting
        {
            dice.add(Tally::attempts_of(spell), (dice.get_tally_total(ATTEMPTS) - before.attempts) as u32);
            dice.add(Tally::successes_of(spell), (dice.get_tally_total(SUCCESS) - before.successes) as u32);
            if self.has_spell_costs {
                dice.add(Tally::backlash_of(spell), (dice.get_tally_total(BACKLASH) - before.backlash) as u32);
                dice.add(Tally::exhaustion_of(spell), (dice.get_tally_total(EXHAUSTION) - before.exhaustion) as u32);
            }
        }
        // A source may be a per-spell tally, so the sources are read after those are raised.
        let sources = self.read_first_occurrence_sources(dice);
        for (index, tally) in Tally::FIRST_HITS.into_iter().enumerate() {
            let was_raised = sources[index] > before.first_occurrence_sources[index];
            let is_first = was_raised && !std::mem::replace(&mut state.has_occurred[index], true);
            dice.add(tally, is_first.into());
        }
        let ends_trial = then == Then::Finish && state.has_occurred[0] && self.plan.ends_at_first_hit();
        if ends_trial { Then::EndTrial } else { then }
    }

    #[inline(never)]
    fn step_learning(
        &self,
        spell: SpellId,
        mut state: TrialState<R::State>,
        dice: &mut impl Dice,
    ) -> (TrialState<R::State>, Then) {
        let then = self.spells[spell.index()].learn(&mut state.rules_state, dice);
        let then = self.resolve_call(then, PlanEvent::Learn(spell), &mut state);
        (state, then)
    }

    #[inline(always)]
    fn step_casting(&self, spell: SpellId, state: &mut TrialState<R::State>, dice: &mut impl Dice) -> Then {
        let rules = &self.spells[spell.index()];
        if state.activity == Activity::Idle {
            if self.should_skip(spell, state, dice) {
                return self.skip_casting(state);
            }
            state.activity = Activity::Casting;
        }
        let stop_total_before = self.sum_stop_tallies(dice);
        let then = rules.cast(&mut state.rules_state, dice);
        if self.sum_stop_tallies(dice) > stop_total_before {
            state.activity = Activity::FinalCasting;
        }
        match then {
            Then::Continue | Then::NextStep => then,
            _ if state.activity == Activity::FinalCasting => Then::EndTrial,
            Then::Skip => self.skip_casting(state),
            _ => self.resolve_call(then, PlanEvent::Cast(spell), state),
        }
    }

    /// Returns the sum of the tallies that are stop conditions of the plan.
    #[inline(always)]
    fn sum_stop_tallies(&self, dice: &impl Dice) -> u64 {
        let read_total = |tally: Tally| if self.plan.stops_on(tally) { dice.get_tally_total(tally) } else { 0 };
        read_total(SUCCESS) + read_total(DOOM)
    }

    /// Returns whether the planned casting of `spell` is skipped: by abandonment, by choice or by caution.
    #[inline(always)]
    fn should_skip(&self, spell: SpellId, state: &TrialState<R::State>, dice: &mut impl Dice) -> bool {
        let rules = &self.spells[spell.index()];
        if state.abandoned_spells.contains(spell) {
            dice.say(|| "Skipped: the spell was not learned, or was given up".into());
            return true;
        }
        if dice.chooses() {
            return self.plan.may_hold() && dice.choose(2, |option| [CAST_LABEL, HOLD_LABEL][option].into()) == 1;
        }
        for bound in self.plan.caution() {
            if !bound.contains(rules.gauge(&state.rules_state, bound.gauge_index)) && rules.is_subject_to_caution() {
                dice.say(|| format!("Skipped: the plan casts only while {bound}"));
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn skip_casting(&self, state: &mut TrialState<R::State>) -> Then {
        let rests = self.plan.rests_when_skipped();
        state.activity = if rests { Activity::SubstituteRest } else { Activity::Idle };
        if rests { Then::Continue } else { Then::Finish }
    }

    /// Applies the rules' `then` to `state`, and maps `Skip` and `GiveUp` to `Finish` or `EndTrial`.
    #[inline(always)]
    fn resolve_call(&self, then: Then, event: PlanEvent, state: &mut TrialState<R::State>) -> Then {
        match (then, event) {
            (Then::Continue | Then::NextStep | Then::EndTrial, _) => return then,
            (Then::GiveUp, PlanEvent::Learn(spell) | PlanEvent::Cast(spell)) => {
                state.abandoned_spells.insert(spell);
                if state.abandoned_spells.count() as usize == self.spells.len() {
                    return Then::EndTrial;
                }
            }
            _ => {}
        }
        state.activity = Activity::Idle;
        Then::Finish
    }
}
