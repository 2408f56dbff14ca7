//! The trait that a magic system implements: a state machine over [`Dice`].

use std::hash::Hash;

use super::{Caveat, Coverage, Dice, KeyRef, NoEffect, Plan, Settings, Tallies, Tally};
use crate::Error;

/// What the engine does after a call of the rules returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    /// Call again, within the same step. Splitting a step keeps its rolls' paths from multiplying, and the
    /// simulation may still sample the whole step with one draw.
    Continue,
    /// Call again, for a step that is sampled with its own draw.
    NextStep,
    /// This casting, rest or learning is complete.
    Finish,
    /// This planned casting is not made.
    Skip,
    /// As `Finish`, and this spell is never cast again. The trial ends once that holds for every spell.
    GiveUp,
    /// The trial ends.
    EndTrial,
}

/// A magic system, configured for one spell of a scenario.
///
/// With several spells, each has its own instance and all share one state. `start` and the rests are called on the
/// first spell's instance.
pub trait Rules: Send + Sync + 'static {
    /// The state between calls. Reset any field that can no longer affect the outcome, so that equal states merge.
    type State: Clone + Eq + Hash + Send + Sync;

    /// Whether the rules are interpreted at run time, so that each call is slow and a casting may loop without bound.
    const INTERPRETED: bool = false;

    /// Returns the initial state.
    fn start(&self) -> Self::State;

    /// Plays one attempt to learn the spell.
    fn learn(&self, _state: &mut Self::State, _dice: &mut impl Dice) -> Then {
        Then::Finish
    }

    /// Plays the next part of a planned casting.
    fn cast(&self, state: &mut Self::State, dice: &mut impl Dice) -> Then;

    /// Plays a short rest.
    fn short_rest(&self, _state: &mut Self::State, _dice: &mut impl Dice) -> Then {
        Then::Finish
    }

    /// Plays the night between two days.
    fn long_rest(&self, _state: &mut Self::State, _dice: &mut impl Dice) -> Then {
        Then::Finish
    }

    /// Returns the value of the gauge at `gauge_index` in the manual's `gauges`.
    fn gauge(&self, _state: &Self::State, _gauge_index: usize) -> i64 {
        0
    }

    /// Returns whether the plan's bounds can skip a casting of this spell.
    fn is_subject_to_caution(&self) -> bool {
        true
    }

    /// The tallies that add states or branches when they are requested.
    fn costly_tallies(&self) -> Tallies {
        Tallies::default()
    }

    /// Advice on rewriting the rules with fewer paths, shown if exploration exceeds its path limit.
    fn rewrite_advice(&self) -> Option<String> {
        None
    }

    /// The error to report, with its location, if exploration finds that a casting cannot end.
    fn explain_endless_loop(&self) -> Option<Error> {
        None
    }

    /// The source that no call of these rules has run so far, or `None` if the rules have no source.
    fn coverage(&self) -> Option<Coverage> {
        None
    }

    /// The tallies whose rule is not in play in this scenario.
    fn left_out(&self) -> Tallies {
        Tallies::default()
    }

    /// The assumptions that a report must state.
    fn caveats(&self, _settings: &Settings, _plan: &Plan) -> Vec<Caveat> {
        Vec::new()
    }

    /// Describes each roll of a first casting: who rolls, with what modifier and against what target.
    fn describe_rolls(&self) -> Vec<String> {
        Vec::new()
    }

    /// Summarizes the derived numbers in one sentence: `Rolls Arcana at +7 against DC 15.`
    fn summarize(&self) -> Option<String> {
        None
    }

    /// Explains why `key` cannot affect any tally of this spell, or returns `None` if it may.
    ///
    /// If this returns `Some` for every spell at two values of `key`, the odds at those values must be equal, however
    /// many times the plan's days are repeated before the first Doom.
    fn explain_no_effect(&self, _settings: &Settings, _plan: &Plan, _key: KeyRef<'_>) -> Option<NoEffect> {
        None
    }

    /// If `tally` is displayed in a larger unit, returns the divisor and the tally's description in that unit.
    fn display_unit(&self, _tally: Tally) -> Option<(u32, &'static str)> {
        None
    }
}
