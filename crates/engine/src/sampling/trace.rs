//! Records the dice and messages of one trial for `replay`, and searches for a seed that raises a tally.

use std::ops::ControlFlow;

use itertools::Itertools;
use rayon::prelude::*;
use spellodds_core::rules::numbers::format_chance;
use spellodds_core::rules::{Die, Plan, PlanEvent, Rules, Tallies, Tally};
use spellodds_core::{Error, Result};

use super::direct::DirectSampler;
use super::random_dice::{DiceObserver, RandomDice};
use super::rng::SimdRng;
use crate::options::Options;
use crate::transition::TransitionSystem;

/// The maximum number of events in a seed search, which is a few seconds' work.
const MAX_SEARCH_EVENT_COUNT: u64 = 30_000_000;
const MAX_INTERPRETED_SEARCH_EVENT_COUNT: u64 = 3_000_000;
/// A seed search polls for cancellation once in this many seeds.
const CANCEL_POLL_INTERVAL: usize = 1_024;
const MAX_TRACE_BYTES: usize = 64 << 20;

/// One entry of a trace.
#[derive(Clone, Debug, PartialEq)]
pub enum TraceEntry {
    /// A message of the rules, which may be empty, and the dice rolled since the previous one: `2d20: 4, 17`.
    Message(String, String),
    /// The end of an event, and what it added to the tallies.
    EventEnd(PlanEvent, Vec<(Tally, u64)>),
}

/// The record of one trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The entries, in order.
    pub entries: Vec<TraceEntry>,
    /// The final value of each tally, by index.
    pub totals: Vec<u64>,
    /// Whether the trial ended before the plan did.
    pub ended_early: bool,
}

#[derive(Default)]
struct TraceRecorder {
    entries: Vec<TraceEntry>,
    /// The dice with their faces, and the formatted chances, since the last message.
    pending_dice: Vec<(Die, i64)>,
    pending_chances: Vec<String>,
    byte_count: usize,
}

impl TraceRecorder {
    fn record_event_end(&mut self, event: PlanEvent, totals_before: &[u64], totals: &[u64]) {
        if !self.pending_dice.is_empty() || !self.pending_chances.is_empty() {
            self.record_message(String::new);
        }
        let increases = Tallies::ALL.iter().map(|tally| (tally, totals[tally.index()] - totals_before[tally.index()]));
        self.entries.push(TraceEntry::EventEnd(event, increases.filter(|&(_, amount)| amount > 0).collect()));
    }

    fn into_trace(self, totals: &[u64], ended_early: bool) -> Result<Trace> {
        if self.byte_count > MAX_TRACE_BYTES {
            return Err(Error::input("the replay is past the limit of 64 MB").with_advice("shorten the plan"));
        }
        Ok(Trace { entries: self.entries, totals: totals[..Tally::MAX_COUNT].into(), ended_early })
    }

    fn push_message(&mut self, message: String) {
        let rolls = self.pending_dice.chunk_by(|a, b| a.0 == b.0).map(|dice| {
            let count = if dice.len() == 1 { String::new() } else { dice.len().to_string() };
            format!("{count}{}: {}", dice[0].0, dice.iter().map(|(_, face)| face).join(", "))
        });
        let rolls = rolls.chain(self.pending_chances.drain(..)).join("; ");
        self.pending_dice.clear();
        self.byte_count += size_of::<TraceEntry>() + message.len() + rolls.len();
        if self.byte_count <= MAX_TRACE_BYTES {
            self.entries.push(TraceEntry::Message(message, rolls));
        }
    }
}

impl DiceObserver for TraceRecorder {
    const RECORDS_MESSAGES: bool = true;

    fn record_die(&mut self, die: &Die, face: i64) {
        self.pending_dice.push((die.clone(), face));
    }

    fn record_chance(&mut self, tries: u32, probability: f64) {
        let suffix = if tries == 1 { String::new() } else { format!(", for each of {tries}") };
        self.pending_chances.push(format!("chance {}{suffix}", format_chance(probability)));
    }

    fn record_message(&mut self, create_message: impl FnOnce() -> String) {
        self.push_message(create_message());
    }
}

/// Takes the same draws as a [`TraceRecorder`], and records nothing.
struct NoopObserver;

impl DiceObserver for NoopObserver {}

fn create_dice<O: DiceObserver>(seed: u64, observer: O) -> RandomDice<O> {
    RandomDice::new(SimdRng::new(seed, 0, false), Tallies::ALL, observer)
}

fn create_sampler<'a, R: Rules>(spells: &'a [R], plan: &'a Plan) -> DirectSampler<'a, R> {
    DirectSampler::new(TransitionSystem::new(spells, plan, Tallies::ALL), Tallies::ALL)
}

/// Runs and records the trial of `seed`.
pub fn record_trace<R: Rules>(spells: &[R], plan: &Plan, seed: u64) -> Result<Trace> {
    let mut dice = create_dice(seed, TraceRecorder::default());
    let mut totals_before = dice.totals;
    let ended_early = create_sampler(spells, plan).run_trial(
        &mut dice,
        Some(&mut |event, dice| {
            dice.observer.record_event_end(event, &totals_before, &dice.totals);
            totals_before = dice.totals;
            ControlFlow::Continue(())
        }),
    )?;
    dice.observer.into_trace(&dice.totals, ended_early)
}

/// Returns the first seed from `options.seed` whose trial raises `tally`, or `Ok(Err(seed_count))` if none tried does.
pub fn find_seed<R: Rules>(
    spells: &[R],
    plan: &Plan,
    tally: Tally,
    options: &Options,
) -> Result<std::result::Result<u64, u64>> {
    let sampler = create_sampler(spells, plan);
    let max_event_count = if R::INTERPRETED { MAX_INTERPRETED_SEARCH_EVENT_COUNT } else { MAX_SEARCH_EVENT_COUNT };
    search_seeds(max_event_count / (plan.list_events().len() as u64 + 2), options, &|seed| {
        let mut dice = create_dice(seed, NoopObserver);
        sampler.run_trial(&mut dice, None)?;
        Ok(dice.totals[tally.index()] > 0)
    })
}

/// Tests `seed_count` seeds in parallel, and returns the first in order for which `is_match` is true or fails.
fn search_seeds(
    seed_count: u64,
    options: &Options,
    is_match: &(dyn Fn(u64) -> Result<bool> + Sync),
) -> Result<std::result::Result<u64, u64>> {
    let test_offset = |offset: usize| -> Result<Option<u64>> {
        if offset.is_multiple_of(CANCEL_POLL_INTERVAL) {
            options.check_cancelled()?;
        }
        let seed = options.seed.wrapping_add(offset as u64);
        Ok(is_match(seed)?.then_some(seed))
    };
    let offsets = (0..seed_count as usize).into_par_iter().by_exponential_blocks();
    Ok(offsets.find_map_first(|offset| test_offset(offset).transpose()).transpose()?.ok_or(seed_count))
}
