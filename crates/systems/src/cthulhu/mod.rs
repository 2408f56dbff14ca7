//! Call of Cthulhu, 7th edition: a pushed spell always works, so the risk lies in its cost.

mod cost;
mod describe;
mod import;
mod key_formats;
mod manual;
mod no_effect;
mod payment;
mod setup;
#[cfg(test)]
mod tests;

use spellodds_core::rules::{ATTEMPTS, BACKLASH, SUCCESS};
use spellodds_core::rules::{Caveat, KeyRef, NoEffect, Plan, Settings};
use spellodds_core::rules::{Dice, Reserve, Roll, Rules, SpellId, SpellSet, Tallies, Then, Throw};

use crate::common::describe_result;
use crate::macros::keywords;
pub use manual::build_manual;
use manual::{FIRST_TRY, INDEFINITE_INSANITY, PUSHED, ROUNDS};
use payment::{Payment, PaymentOutcome, SANITY_TALLIES, compute_insanity_threshold};

keywords!(PushPolicy { Now = "now", Later = "later", Never = "never" });
keywords!(Difficulty { Regular = "regular", Hard = "hard", Extreme = "extreme" });

/// The rules of Call of Cthulhu, configured for one spell.
pub struct Cthulhu {
    spell: SpellId,
    mp_cost: Roll,
    san_cost: Roll,
    pow_cost: Roll,
    rounds: u32,
    initial_pow: u32,
    /// `None` if the maximum follows the current POW.
    fixed_max_mp: Option<u32>,
    initial_mp: u32,
    max_hp: u32,
    initial_san: u32,
    /// False for an NPC, and for a caster who starts at Sanity 0.
    pays_sanity: bool,
    /// Present if the plan does not bound Sanity, and every spell has the same Sanity cost.
    sanity_reserve: Option<Reserve>,
    int: u32,
    dex: u32,
    /// True for an NPC, and for a caster who has cast the spell before the trial.
    starts_mastered: bool,
    bonus_dice: i32,
    push_policy: PushPolicy,
    difficulty: Difficulty,
    dire_multiplier: Roll,
}

/// The caster's state between calls.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CthulhuState {
    mp: u32,
    hp: u32,
    pow: u32,
    san: u32,
    /// Sanity below this brings indefinite insanity. 0 once that has happened today, or if it is not tallied.
    insanity_threshold: u32,
    /// The spells mastered during this trial.
    mastered: SpellSet,
    /// The spells whose next attempt is the push.
    pending_pushes: SpellSet,
    /// Whether the current planned casting has been tallied as an exhaustion.
    has_tallied_exhaustion: bool,
    stage: CthulhuStage,
}

/// The next step of a casting.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CthulhuStage {
    Ready,
    Pay(Payment),
    /// In best play, after a failed first roll.
    ChoosePush,
    Push,
}

impl Cthulhu {
    #[inline]
    fn compute_target(&self, pow: u32) -> u32 {
        match self.difficulty {
            Difficulty::Regular => pow,
            Difficulty::Hard => pow / 2,
            Difficulty::Extreme => pow / 5,
        }
    }

    #[inline]
    fn max_mp(&self, state: &CthulhuState) -> u32 {
        self.fixed_max_mp.unwrap_or(state.pow / 5)
    }

    #[inline]
    fn has_mastered(&self, state: &CthulhuState) -> bool {
        self.starts_mastered || state.mastered.contains(self.spell)
    }

    /// An attempt takes `rounds` and one payment. The roll's target comes from the POW before that payment.
    #[inline(always)]
    fn begin_attempt(&self, state: &CthulhuState, dice: &mut impl Dice) -> Payment {
        dice.add(ROUNDS, self.rounds);
        Payment::new(1, Some(if self.has_mastered(state) { 0 } else { self.compute_target(state.pow) }))
    }

    /// Continues `payment`. Once it is complete, makes the attempt's roll, even after a Doom.
    #[inline(always)]
    fn pay_and_roll(&self, mut payment: Payment, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        if !self.advance_payment(&mut payment, state, dice) {
            state.stage = CthulhuStage::Pay(payment);
            return Then::Continue;
        }
        let outcome = self.resolve_payment(&payment, state, dice);
        let backlash_before = dice.get_tally_total(BACKLASH);
        let then = match payment.roll_target {
            Some(target) => self.roll_casting(target, outcome != PaymentOutcome::Standing, state, dice),
            None => Then::Finish,
        };
        if outcome != PaymentOutcome::Standing {
            let has_failed_push = payment.roll_target.is_none() || dice.get_tally_total(BACKLASH) > backlash_before;
            dice.add_doom(self.find_cause(has_failed_push, state), 1);
        }
        if outcome == PaymentOutcome::Ruined { Then::EndTrial } else { then }
    }

    /// The casting roll: d100 at or below `target`, where 01 always passes and 100 always fails. A push is a success
    /// either way, but a failed one is a backlash and brings the dire payment. Any success masters the spell.
    #[inline(always)]
    fn roll_casting(&self, target: u32, is_doomed: bool, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        if self.has_mastered(state) {
            dice.say(|| "The spell works, with no roll".into());
            dice.tally(SUCCESS);
            return Then::Finish;
        }
        let is_push = state.pending_pushes.contains(self.spell);
        let passes = |face: u32| face == 1 || face <= target.min(99);
        let face = dice.throw(Throw::Percentile(self.bonus_dice), passes);
        let roll_name = if is_push { "Pushed roll" } else { "Casting roll" };
        dice.say(|| format!("{roll_name}: {face} against {target}, {}", describe_result(passes(face))));
        if !is_push && !passes(face) {
            return self.resolve_first_failure(is_doomed, state, dice);
        }
        state.pending_pushes.remove(self.spell);
        state.mastered.insert(self.spell);
        dice.tally(SUCCESS);
        dice.tally(if is_push { PUSHED } else { FIRST_TRY });
        dice.add(BACKLASH, (!passes(face)).into());
        if passes(face) || is_doomed {
            return Then::Finish;
        }
        state.stage = CthulhuStage::Pay(Payment::DIRE);
        Then::NextStep
    }

    /// After a failed first roll, the spell's next attempt is the push. A Doom ends the casting before it.
    fn resolve_first_failure(&self, is_doomed: bool, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        if self.push_policy == PushPolicy::Never && !dice.chooses() {
            return Then::GiveUp;
        }
        state.pending_pushes.insert(self.spell);
        if is_doomed {
            Then::Finish
        } else if dice.chooses() {
            state.stage = CthulhuStage::ChoosePush;
            Then::Continue
        } else {
            schedule_push(self.push_policy == PushPolicy::Now, state)
        }
    }
}

/// Makes the push part of this planned casting if `is_immediate`, and otherwise leaves it for the next.
#[inline]
fn schedule_push(is_immediate: bool, state: &mut CthulhuState) -> Then {
    state.stage = if is_immediate { CthulhuStage::Push } else { CthulhuStage::Ready };
    if is_immediate { Then::NextStep } else { Then::Finish }
}

impl Rules for Cthulhu {
    type State = CthulhuState;

    #[inline]
    fn start(&self) -> CthulhuState {
        CthulhuState {
            mp: self.initial_mp,
            hp: self.max_hp,
            pow: self.initial_pow,
            san: self.initial_san,
            insanity_threshold: compute_insanity_threshold(self.initial_san),
            mastered: SpellSet::default(),
            pending_pushes: SpellSet::default(),
            has_tallied_exhaustion: false,
            stage: CthulhuStage::Ready,
        }
    }

    #[inline(always)]
    fn cast(&self, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        let payment = match std::mem::replace(&mut state.stage, CthulhuStage::Ready) {
            CthulhuStage::Ready if state.hp == 0 => {
                dice.say(|| "Skipped: the caster is down until the long rest".into());
                return Then::Skip;
            }
            CthulhuStage::Ready => {
                dice.tally(ATTEMPTS);
                self.begin_attempt(state, dice)
            }
            CthulhuStage::Push => self.begin_attempt(state, dice),
            CthulhuStage::Pay(payment) => payment,
            CthulhuStage::ChoosePush => {
                let is_immediate = dice.choose(2, |choice| ["push now", "push later"][choice].into()) == 0;
                state.has_tallied_exhaustion &= is_immediate;
                return schedule_push(is_immediate, state);
            }
        };
        let then = self.pay_and_roll(payment, state, dice);
        state.has_tallied_exhaustion &= state.stage != CthulhuStage::Ready;
        then
    }

    /// An hour restores 1 + (POW − 1) / 100 magic points, up to the maximum.
    #[inline(always)]
    fn short_rest(&self, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        // A fallen caster spends nothing before the long rest, which fills the pool anyway.
        if state.hp > 0 {
            state.mp = self.max_mp(state).min(state.mp + 1 + (state.pow - 1) / 100);
            dice.say(|| format!("Magic points are now {}", state.mp));
        }
        Then::Finish
    }

    /// Fills the pool of magic points and restores 1 HP.
    #[inline(always)]
    fn long_rest(&self, state: &mut CthulhuState, dice: &mut impl Dice) -> Then {
        state.mp = self.max_mp(state);
        state.hp = self.max_hp.min(state.hp + 1);
        state.insanity_threshold =
            if dice.wants(INDEFINITE_INSANITY) { compute_insanity_threshold(state.san) } else { 0 };
        dice.say(|| format!("Magic points are now {}, and HP {}", state.mp, state.hp));
        Then::Finish
    }

    #[inline]
    fn gauge(&self, state: &CthulhuState, gauge_index: usize) -> i64 {
        [state.mp, state.hp, state.san, state.pow][gauge_index].into()
    }

    fn costly_tallies(&self) -> Tallies {
        SANITY_TALLIES.into_iter().collect()
    }

    fn caveats(&self, settings: &Settings, plan: &Plan) -> Vec<Caveat> {
        self.list_caveats(settings, plan)
    }

    fn describe_rolls(&self) -> Vec<String> {
        self.describe_roll_and_timing()
    }

    fn summarize(&self) -> Option<String> {
        Some(self.summarize_attempt())
    }

    fn explain_no_effect(&self, settings: &Settings, _plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        self.explain_unused_key(settings, key)
    }
}
