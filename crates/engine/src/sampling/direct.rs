//! The `dice` method: runs the rules themselves with random dice.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rustc_hash::FxBuildHasher;
use spellodds_core::Result;
use spellodds_core::rules::{ATTEMPTS, PlanEvent, Rules, Tallies, Tally, Then};

use super::batch::{Sampler, SamplerWorker};
use super::counts::TrialCounts;
use super::random_dice::{DiceObserver, RandomDice, TableSampling};
use super::rng::SimdRng;
use crate::limits::{MAX_CALLS_PER_EVENT, nontermination_error};
use crate::options::Method;
use crate::transition::{TransitionSystem, TrialState};

/// The number of calls of the rules that are one unit of [`RandomDice::cost`].
const CALLS_PER_COST_UNIT: u64 = 2;

/// A callback after each event, which may end the trial.
pub type EventHook<'a, O> = &'a mut dyn FnMut(PlanEvent, &mut RandomDice<O>) -> ControlFlow<()>;

/// The dice of a [`TrialRunner`].
pub type MonitoredDice = RandomDice<TableSampling<false>>;

impl MonitoredDice {
    /// Creates dice whose stream [`RandomDice::set_rng`] must replace.
    pub fn unseeded(requested: Tallies) -> Self {
        RandomDice::new(SimdRng::new(0, 0, true), requested, TableSampling)
    }
}

/// The type-erased form of a [`DirectSampler`], for a caller that observes each event.
pub trait TrialRunner: Sampler {
    /// Adds one trial to `dice.totals`.
    fn run_monitored_trial(
        &self,
        dice: &mut MonitoredDice,
        on_event_end: EventHook<'_, TableSampling<false>>,
    ) -> Result<()>;
}

impl<R: Rules> TrialRunner for DirectSampler<'_, R> {
    fn run_monitored_trial(
        &self,
        dice: &mut MonitoredDice,
        on_event_end: EventHook<'_, TableSampling<false>>,
    ) -> Result<()> {
        self.run_trial(dice, Some(on_event_end)).map(drop)
    }
}

pub struct DirectSampler<'a, R> {
    system: TransitionSystem<'a, R>,
    events: Vec<PlanEvent>,
    planned_castings: u64,
    requested: Tallies,
}

/// How one event ended.
struct EventResult {
    ends_trial: bool,
    call_count: usize,
}

impl<'a, R: Rules> DirectSampler<'a, R> {
    pub fn new(system: TransitionSystem<'a, R>, requested: Tallies) -> Self {
        DirectSampler {
            events: system.plan.list_events(),
            planned_castings: system.plan.casting_count(),
            system,
            requested,
        }
    }

    /// Runs trials from a fixed seed for about `call_count` calls of the rules, and passes `visit_hash` the hash of the
    /// state before each call.
    pub fn sample_state_hashes(&self, call_count: usize, is_solve_only: bool, visit_hash: &mut dyn FnMut(u64)) {
        let mut dice = RandomDice::new(SimdRng::new(0, 0, false), self.requested, TableSampling::<false>);
        dice.is_solve_only = is_solve_only;
        let mut sampled_count = 0;
        while sampled_count < call_count {
            // A trial with no events also counts, so that the loop terminates.
            sampled_count += 1;
            let mut count_and_visit = |hash: u64| {
                sampled_count += 1;
                visit_hash(hash);
            };
            // Exploration reports any error of the rules.
            self.run_events(&mut dice, None, Some(&mut count_and_visit)).ok();
        }
    }

    /// Adds one trial to `dice.totals`, and returns whether it ended before the plan did.
    pub fn run_trial<O: DiceObserver>(
        &self,
        dice: &mut RandomDice<O>,
        on_event_end: Option<EventHook<'_, O>>,
    ) -> Result<bool> {
        self.run_events(dice, on_event_end, None)
    }

    #[inline(never)]
    fn run_events<O: DiceObserver>(
        &self,
        dice: &mut RandomDice<O>,
        mut on_event_end: Option<EventHook<'_, O>>,
        mut visit_hash: Option<&mut dyn FnMut(u64)>,
    ) -> Result<bool> {
        let mut state = self.system.initial_state();
        let mut total_calls = 0;
        let mut ended_early = false;
        for (completed_count, &event) in (1..).zip(&self.events) {
            // Each arm inlines its own loop, so that a rest does not pay for the setup of a casting.
            let result = match event {
                PlanEvent::Cast(spell) => self.run_event(PlanEvent::Cast(spell), &mut state, dice, &mut visit_hash),
                PlanEvent::ShortRest => self.run_event(PlanEvent::ShortRest, &mut state, dice, &mut visit_hash),
                PlanEvent::LongRest => self.run_event(PlanEvent::LongRest, &mut state, dice, &mut visit_hash),
                PlanEvent::Learn(spell) => self.run_event(PlanEvent::Learn(spell), &mut state, dice, &mut visit_hash),
            }
            .ok_or_else(nontermination_error)?;
            total_calls += result.call_count as u64;
            let is_stopped = !O::IS_SIMPLE && on_event_end.as_mut().is_some_and(|hook| hook(event, dice).is_break());
            if result.ends_trial || is_stopped {
                ended_early = completed_count < self.events.len();
                break;
            }
        }
        dice.cost += 1 + total_calls / CALLS_PER_COST_UNIT;
        dice.error.take().map_or(Ok(ended_early), Err)
    }

    /// Runs `event` to its end. Returns `None` if that takes more than [`MAX_CALLS_PER_EVENT`].
    #[inline(always)]
    fn run_event<O: DiceObserver>(
        &self,
        event: PlanEvent,
        state: &mut TrialState<R::State>,
        dice: &mut RandomDice<O>,
        visit_hash: &mut Option<&mut dyn FnMut(u64)>,
    ) -> Option<EventResult> {
        for call_count in 1..MAX_CALLS_PER_EVENT + 1 {
            if !O::IS_SIMPLE
                && let Some(visit_hash) = visit_hash
            {
                visit_hash(FxBuildHasher.hash_one((event, &*state)));
            }
            match self.system.step(event, state, dice, O::IS_SIMPLE) {
                Then::Continue | Then::NextStep => {}
                then => return Some(EventResult { ends_trial: then == Then::EndTrial, call_count }),
            }
        }
        None
    }
}

impl<R: Rules> Sampler for DirectSampler<'_, R> {
    fn method(&self) -> Method {
        Method::Dice
    }

    fn castings_per_batch(&self) -> u64 {
        if R::INTERPRETED { 1 << 9 } else { 1 << 14 }
    }

    fn min_batch_len(&self) -> u64 {
        1
    }

    fn create_worker(&self) -> Box<dyn SamplerWorker + '_> {
        // A call of interpreted rules costs far more than the plan's checks, so it needs no specialized copy.
        if const { !R::INTERPRETED } && self.system.is_simple() {
            Box::new(DirectWorker::new(self, TableSampling::<true>))
        } else {
            Box::new(DirectWorker::new(self, TableSampling::<false>))
        }
    }
}

struct DirectWorker<'a, R, O> {
    sampler: &'a DirectSampler<'a, R>,
    dice: RandomDice<O>,
    counts: TrialCounts,
}

impl<'a, R: Rules, O: DiceObserver> DirectWorker<'a, R, O> {
    fn new(sampler: &'a DirectSampler<'a, R>, observer: O) -> Self {
        let dice = RandomDice::new(SimdRng::new(0, 0, true), sampler.requested, observer);
        DirectWorker { sampler, dice, counts: TrialCounts::default() }
    }
}

impl<R: Rules, O: DiceObserver> SamplerWorker for DirectWorker<'_, R, O> {
    fn run_batch(&mut self, rng: SimdRng, trial_count: usize) -> Result<()> {
        let DirectWorker { sampler, dice, counts } = self;
        dice.set_rng(rng);
        let requested: Vec<Tally> = sampler.requested.iter().collect();
        for _ in 0..trial_count {
            sampler.run_trial(dice, None)?;
            counts.record_trial(sampler.planned_castings - dice.totals[ATTEMPTS.index()], &requested, &mut dice.totals);
        }
        Ok(())
    }

    fn estimate_nanoseconds(&self) -> u64 {
        self.dice.estimate_nanoseconds()
    }

    fn into_counts(self: Box<Self>) -> TrialCounts {
        self.counts
    }
}
