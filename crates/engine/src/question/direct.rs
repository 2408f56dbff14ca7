//! The `dice` method for a question: runs the rules with random dice, and steps the monitor after each event.

use std::ops::ControlFlow;

use spellodds_core::Result;
use spellodds_core::rules::{ATTEMPTS, PlanEvent, Tally};

use super::automaton::{LazyAutomaton, MonitorCursor, SymbolId};
use super::member::{MonitoredPlan, QuestionMember};
use super::monitor::{Checkpoint, Monitor, MonitorStatus};
use crate::options::Method;
use crate::sampling::{MonitoredDice, Sampler, SamplerWorker, SimdRng, TrialCounts, TrialRunner};

/// The automaton's cache is cleared between trials once it has more transitions than this.
const MAX_CACHED_TRANSITION_COUNT: usize = 1 << 18;
const NANOSECONDS_PER_EVENT: u64 = 10;
const NANOSECONDS_PER_NEW_TRANSITION: u64 = 100;
/// The tallies that are counted for each trial.
const RECORDED_TALLIES: [Tally; 2] = [ATTEMPTS, Tally::QUESTION_VALUES[0]];

struct SampledMember<'a> {
    monitored: &'a MonitoredPlan<'a>,
    runner: Box<dyn TrialRunner + 'a>,
    events: Vec<PlanEvent>,
    requested: Vec<Tally>,
}

pub struct MonitoredSampler<'a> {
    monitor: &'a Monitor,
    members: Vec<SampledMember<'a>>,
    planned_castings: u64,
}

impl<'a> MonitoredSampler<'a> {
    pub fn new(monitor: &'a Monitor, members: &'a [QuestionMember<'a>], plans: &'a [MonitoredPlan<'a>]) -> Self {
        let members = members.iter().zip(plans).map(|(member, monitored)| SampledMember {
            monitored,
            runner: member.model.create_direct_sampler(member.plan, monitored.collect_requested()),
            events: member.plan.list_events(),
            requested: monitored.collect_requested().iter().collect(),
        });
        let planned_castings = plans.iter().map(|monitored| monitored.plan.casting_count()).sum();
        MonitoredSampler { monitor, members: members.collect(), planned_castings }
    }
}

impl Sampler for MonitoredSampler<'_> {
    fn method(&self) -> Method {
        Method::Dice
    }

    fn castings_per_batch(&self) -> u64 {
        self.members.iter().map(|member| member.runner.castings_per_batch()).min().unwrap_or(1)
    }

    fn min_batch_len(&self) -> u64 {
        1
    }

    fn create_worker(&self) -> Box<dyn SamplerWorker + '_> {
        let input_count = self.monitor.inputs().len();
        Box::new(MonitoredWorker {
            sampler: self,
            dice: MonitoredDice::unseeded(self.members.iter().flat_map(|member| &member.requested).copied().collect()),
            tracker: TrialTracker {
                monitor: self.monitor,
                automaton: LazyAutomaton::new(self.monitor),
                cursor: MonitorCursor::START,
                previous_totals: vec![0; input_count],
                amounts: vec![0; input_count],
            },
            totals: [0; _],
            counts: TrialCounts::default(),
            event_count: 0,
        })
    }
}

/// Feeds the monitor with the growth of one trial's totals.
struct TrialTracker<'a> {
    monitor: &'a Monitor,
    automaton: LazyAutomaton<'a>,
    cursor: MonitorCursor,
    /// Each has one entry for each input of the monitor.
    previous_totals: Vec<u64>,
    amounts: Vec<u32>,
}

impl TrialTracker<'_> {
    #[inline]
    fn read_event(&mut self, monitored: &MonitoredPlan<'_>, event: PlanEvent, totals: &[u64; Tally::SLOT_COUNT]) {
        let mut has_amount = false;
        for (index, (input, tally)) in self.monitor.inputs().iter().zip(&monitored.input_tallies).enumerate() {
            let total = tally.map_or(0, |tally| totals[tally.index()]);
            let amount = total - std::mem::replace(&mut self.previous_totals[index], total);
            self.amounts[index] = amount.min(input.cap.into()) as u32;
            has_amount |= amount > 0;
        }
        let symbol = if has_amount { self.automaton.intern_symbol(&self.amounts) } else { SymbolId::EMPTY };
        self.automaton.advance(&mut self.cursor, symbol, Some(Checkpoint::after_event(event, monitored.plan)));
    }
}

struct MonitoredWorker<'a> {
    sampler: &'a MonitoredSampler<'a>,
    dice: MonitoredDice,
    tracker: TrialTracker<'a>,
    /// The current trial's [`RECORDED_TALLIES`].
    totals: [u64; Tally::SLOT_COUNT],
    counts: TrialCounts,
    event_count: u64,
}

impl MonitoredWorker<'_> {
    fn run_member(&mut self, member: &SampledMember<'_>) -> Result<()> {
        let MonitoredWorker { dice, tracker, .. } = self;
        tracker.previous_totals.fill(0);
        member.requested.iter().for_each(|tally| dice.totals[tally.index()] = 0);
        let mut played_count = 0;
        member.runner.run_monitored_trial(dice, &mut |event, dice| {
            played_count += 1;
            tracker.read_event(member.monitored, event, &dice.totals);
            if tracker.cursor.is_running() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if tracker.cursor.is_running() && tracker.monitor.counts_days() {
            for &event in &member.events[played_count..] {
                tracker.read_event(member.monitored, event, &dice.totals);
            }
            played_count = member.events.len();
        }
        self.event_count += played_count as u64;
        for &(source, target) in &member.monitored.copied_tallies {
            self.totals[target.index()] += self.dice.totals[source.index()];
        }
        Ok(())
    }

    fn run_trial(&mut self) -> Result<()> {
        let sampler = self.sampler;
        if self.tracker.automaton.transition_count() > MAX_CACHED_TRANSITION_COUNT {
            self.tracker.automaton = LazyAutomaton::new(sampler.monitor);
        }
        self.tracker.cursor = MonitorCursor::START;
        RECORDED_TALLIES.iter().for_each(|tally| self.totals[tally.index()] = 0);
        for member in &sampler.members {
            if self.tracker.cursor.is_running() {
                self.run_member(member)?;
            }
        }
        let TrialTracker { automaton, cursor, .. } = &mut self.tracker;
        automaton.advance(cursor, SymbolId::EMPTY, Some(Checkpoint::End));
        if cursor.status == MonitorStatus::Rejected {
            self.counts.rejected_count += 1;
            return Ok(());
        }
        self.totals[Tally::QUESTION_VALUES[0].index()] += u64::from(cursor.outputs[0]);
        let missed_castings = sampler.planned_castings - self.totals[ATTEMPTS.index()];
        self.counts.record_trial(missed_castings, &RECORDED_TALLIES, &mut self.totals);
        Ok(())
    }
}

impl SamplerWorker for MonitoredWorker<'_> {
    fn run_batch(&mut self, rng: SimdRng, trial_count: usize) -> Result<()> {
        self.dice.set_rng(rng);
        (0..trial_count).try_for_each(|_| self.run_trial())
    }

    fn estimate_nanoseconds(&self) -> u64 {
        let transition_count = self.tracker.automaton.transition_count() as u64;
        self.dice.estimate_nanoseconds()
            + NANOSECONDS_PER_EVENT * self.event_count
            + NANOSECONDS_PER_NEW_TRANSITION * transition_count
    }

    fn into_counts(self: Box<Self>) -> TrialCounts {
        self.counts
    }
}
