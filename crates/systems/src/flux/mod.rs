//! Flux spellcasting: every spell goes off, and each one makes the next more dangerous.

mod describe;
mod import;
mod key_formats;
mod manual;
mod no_effect;
mod setup;
#[cfg(test)]
mod tests;

use spellodds_core::rules::{ATTEMPTS, BACKLASH, EXHAUSTION, RUIN, SUCCESS};
use spellodds_core::rules::{Caveat, KeyRef, NoEffect, Plan, Settings};
use spellodds_core::rules::{Dice, Roll, Rules, SpellId, SpellSet, Tallies, Then, ThresholdTable, Throw};
use spellodds_core::text::pluralize;

use crate::common::describe_result;
use crate::macros::{Keyword, keywords};
pub use manual::build_manual;
use manual::{
    ANIMATE_LEVELS, ANIMATED, BY_CASTING, BY_CHAIN, CHAINED, CREATURE_ROUNDS, DAMAGE, DICE, DOWNED, FATIGUE_ROUNDS,
};
use manual::{FLARES, FORGOTTEN, MISHAPS, RETARGETED, SUM, SWAPS};

keywords!(FluxResult {
    Calm = "calm",
    Forget = "forget",
    Mishap = "mishap",
    Chain = "chain",
    Animate = "animate",
    Doom = "doom",
});
keywords!(Mishap {
    Fatigue = "fatigue",
    Damage = "damage",
    Flare = "flare",
    Creature = "creature",
    Retarget = "retarget",
    Surge = "surge",
});

/// The rules of Flux, configured for one spell.
pub struct Flux {
    is_cantrip: bool,
    min_flux: u32,
    /// Level + 1, which is also the maximum of a spell's dice.
    prepared_count: u32,
    initial_flux: u32,
    initial_doom_count: u8,
    int_bonus: i32,
    hp: Option<u32>,
    /// This spell, unless any remembered spell serves a planned casting.
    required_spell: Option<SpellId>,
    /// The prepared spells that the state tracks individually.
    named_spells: SpellSet,
    /// The number of other prepared spells, which are interchangeable.
    unnamed_count: u32,
    swaps_spells: bool,
    die_sides: u32,
    flux_table: ThresholdTable<FluxResult>,
    mishaps: Vec<Mishap>,
    /// The days barred after the day of the first Doom, and of the second.
    doom_days: Vec<u32>,
    d6: Roll,
}

/// The caster's state between calls.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct FluxState {
    flux: u32,
    forgotten_named: SpellSet,
    forgotten_unnamed_count: u32,
    damage_today: u32,
    /// The days on which casting is barred, including today.
    barred_days: u32,
    swaps_today: u16,
    doom_count: u8,
    /// A spell that has gone off, and whose roll on the Flux table is next.
    pending_spell: Option<PendingSpell>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PendingSpell {
    /// False for a spell cast by a chain.
    is_planned: bool,
    /// `None` for an unnamed spell.
    id: Option<SpellId>,
}

impl FluxState {
    /// The state at dawn. A barred caster takes it at once, since no other field matters until then.
    #[inline]
    fn at_dawn(doom_count: u8, barred_days: u32) -> Self {
        FluxState { doom_count, barred_days, ..Self::default() }
    }
}

impl Flux {
    /// Returns why a planned casting is skipped, if it is.
    #[inline]
    fn find_skip_reason(&self, state: &FluxState) -> Option<&'static str> {
        if state.barred_days > 0 {
            Some("casting is barred")
        } else if self.required_spell.is_some_and(|spell| state.forgotten_named.contains(spell)) {
            Some("the spell is forgotten")
        } else if self.select_spell(state).is_none() && state.forgotten_unnamed_count == self.unnamed_count {
            Some("no spell that would serve is remembered")
        } else {
            None
        }
    }

    /// Returns the named spell that a planned casting uses. Below `min_flux`, the caster warms up on an unnamed one.
    #[inline]
    fn select_spell(&self, state: &FluxState) -> Option<SpellId> {
        if state.flux >= self.min_flux { self.required_spell } else { None }
    }

    /// Step 1: the planned spell goes off, with min(Flux, level + 1) d6. At Flux 0 its dice and its sum are both 1.
    fn cast_planned_spell(&self, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        if self.is_cantrip {
            dice.say(|| "The cantrip goes off".into());
            dice.tally(ATTEMPTS);
            dice.tally(SUCCESS);
            return Then::Finish;
        }
        if let Some(reason) = self.find_skip_reason(state) {
            dice.say(|| format!("Skipped: {reason}"));
            return Then::Skip;
        }
        let flux = state.flux;
        let dice_count = flux.min(self.prepared_count);
        dice.tally(ATTEMPTS);
        dice.add(DICE, dice_count.max(1));
        dice.add(SUM, (flux == 0).into());
        let sum = dice.roll_into(SUM, &self.d6, dice_count, 0);
        dice.say(|| {
            let spell = if flux >= self.min_flux { "The spell" } else { "A lesser spell" };
            format!("{spell} goes off at Flux {flux}: [dice] {}, [sum] {}", dice_count.max(1), sum.max(1))
        });
        state.pending_spell = Some(PendingSpell { is_planned: true, id: self.select_spell(state) });
        Then::Continue
    }

    /// Steps 2 and 3: roll die + Flux on the table, and gain 1 Flux unless the result is calm. A result's effects use
    /// the Flux from before that gain.
    fn roll_flux_table(&self, spell: PendingSpell, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        let flux = state.flux;
        let look_up = |face: u32| self.flux_table.look_up(i64::from(face + flux));
        let face = dice.throw(Throw::d(self.die_sides), look_up);
        let result = look_up(face);
        dice.say(|| format!("Flux table: {face} + Flux {flux} = {}, {}", face + flux, result.keyword()));
        state.flux += u32::from(result != FluxResult::Calm);
        dice.add(BACKLASH, matches!(result, FluxResult::Mishap | FluxResult::Chain | FluxResult::Animate).into());

        let mut is_on_target = true;
        let mut then = Then::Finish;
        match result {
            FluxResult::Calm => {}
            FluxResult::Forget => {
                dice.tally(FORGOTTEN);
                dice.tally(EXHAUSTION);
                match spell.id {
                    Some(id) => state.forgotten_named.insert(id),
                    None => state.forgotten_unnamed_count += 1,
                }
            }
            FluxResult::Mishap => is_on_target = self.roll_mishap(flux, state, dice) != Mishap::Retarget,
            FluxResult::Chain => then = self.cast_chained_spell(spell, state, dice),
            FluxResult::Animate => {
                dice.tally(ANIMATED);
                dice.add(ANIMATE_LEVELS, flux);
            }
            FluxResult::Doom => then = self.apply_doom(spell, state, dice),
        }
        dice.add(SUCCESS, (spell.is_planned && is_on_target && flux >= self.min_flux).into());
        then
    }

    /// Picks one of the Mishaps uniformly, and applies it at `flux`.
    fn roll_mishap(&self, flux: u32, state: &mut FluxState, dice: &mut impl Dice) -> Mishap {
        let look_up = |face: u32| self.mishaps[face as usize - 1];
        let mishap = look_up(dice.throw(Throw::d(self.mishaps.len() as u32), look_up));
        dice.tally(MISHAPS);
        dice.say(|| format!("Mishap: {}", mishap.keyword()));
        match mishap {
            Mishap::Fatigue => {
                let rounds = dice.roll_into(FATIGUE_ROUNDS, &self.d6, flux, 0);
                dice.say(|| format!("Fatigued for {}", pluralize(rounds, "round")));
                dice.add(EXHAUSTION, (flux > 0).into());
            }
            Mishap::Damage => {
                dice.add(DAMAGE, 2 * flux);
                if let Some(hp) = self.hp {
                    state.damage_today += 2 * flux;
                    if state.damage_today >= hp {
                        dice.say(|| "The caster is down for the rest of the day".into());
                        dice.tally(DOWNED);
                        *state = FluxState::at_dawn(state.doom_count, 1);
                    }
                }
            }
            Mishap::Flare => dice.tally(FLARES),
            Mishap::Creature => {
                let rounds = dice.roll_into(CREATURE_ROUNDS, &self.d6, flux, 0);
                dice.say(|| format!("A small creature for {}", pluralize(rounds, "round")));
            }
            Mishap::Retarget => dice.tally(RETARGETED),
            Mishap::Surge => state.flux += 1,
        }
        mishap
    }

    /// Casts a remembered spell other than `trigger`, picked uniformly, at the raised Flux.
    fn cast_chained_spell(&self, trigger: PendingSpell, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        let candidate_count = self.prepared_count - state.forgotten_unnamed_count - state.forgotten_named.count() - 1;
        if candidate_count == 0 {
            dice.say(|| "No other spell is remembered, so nothing is cast".into());
            return Then::Finish;
        }
        // The named candidates take the lowest faces. With none, every face is equivalent and no die is thrown.
        let look_up = |face: u32| {
            let mut candidates =
                self.named_spells.iter().filter(|&id| !state.forgotten_named.contains(id) && Some(id) != trigger.id);
            candidates.nth(face as usize - 1)
        };
        let id = if look_up(1).is_some() { look_up(dice.throw(Throw::d(candidate_count), look_up)) } else { None };
        let spell =
            if id.is_some() && id == self.required_spell { "The planned spell" } else { "Another remembered spell" };
        dice.say(|| format!("{spell} goes off unbidden at Flux {}", state.flux));
        dice.tally(CHAINED);
        state.pending_spell = Some(PendingSpell { is_planned: false, id });
        Then::Continue
    }

    /// The first two Dooms bar the rest of the day and their `doom_days`. The third is a ruin.
    fn apply_doom(&self, spell: PendingSpell, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        dice.add_doom(if spell.is_planned { BY_CASTING } else { BY_CHAIN }, 1);
        let Some(&extra_days) = self.doom_days.get(usize::from(state.doom_count)) else {
            dice.say(|| "The Final Doom: magic is lost for ever".into());
            dice.tally(RUIN);
            return Then::EndTrial;
        };
        dice.say(|| {
            let suffix =
                if extra_days > 0 { format!(" or for {}", pluralize(extra_days, "more day")) } else { String::new() };
            format!("Doom {}: a spellscar, and no casting today{suffix}", state.doom_count + 1)
        });
        *state = FluxState::at_dawn(state.doom_count + 1, 1 + extra_days);
        Then::Finish
    }

    /// A swap succeeds if d20 + INT bonus exceeds 10, plus 5 for each swap made today.
    fn roll_swap(&self, state: &mut FluxState, dice: &mut impl Dice) {
        let target = 10 + 5 * i32::from(state.swaps_today);
        let passes = |face: u32| face as i32 + self.int_bonus > target;
        let face = dice.throw(Throw::d(20), passes);
        dice.say(|| {
            format!("To swap a spell: {face}{:+} must beat {target}, {}", self.int_bonus, describe_result(passes(face)))
        });
        dice.add(SWAPS, passes(face).into());
        state.swaps_today += u16::from(passes(face));
    }
}

impl Rules for Flux {
    type State = FluxState;

    #[inline]
    fn start(&self) -> FluxState {
        FluxState { flux: self.initial_flux, ..FluxState::at_dawn(self.initial_doom_count, 0) }
    }

    #[inline]
    fn cast(&self, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        match state.pending_spell.take() {
            None => self.cast_planned_spell(state, dice),
            Some(spell) => self.roll_flux_table(spell, state, dice),
        }
    }

    /// Lowers Flux by 1. Forgotten spells return when it reaches 0.
    fn short_rest(&self, state: &mut FluxState, dice: &mut impl Dice) -> Then {
        if state.barred_days > 0 {
            return Then::Finish;
        }
        state.flux = state.flux.saturating_sub(1);
        if state.flux == 0 {
            state.forgotten_named = SpellSet::default();
            state.forgotten_unnamed_count = 0;
        }
        dice.say(|| format!("Flux is now {}", state.flux));
        if self.swaps_spells && dice.wants(SWAPS) {
            self.roll_swap(state, dice);
        }
        Then::Finish
    }

    /// Sets Flux to 0, restores every spell and heals all damage.
    fn long_rest(&self, state: &mut FluxState, _dice: &mut impl Dice) -> Then {
        *state = FluxState::at_dawn(state.doom_count, state.barred_days.saturating_sub(1));
        Then::Finish
    }

    #[inline]
    fn gauge(&self, state: &FluxState, gauge_index: usize) -> i64 {
        let hp = self.hp.unwrap_or(0).saturating_sub(state.damage_today);
        [state.flux, state.doom_count.into(), hp][gauge_index].into()
    }

    #[inline]
    fn is_subject_to_caution(&self) -> bool {
        !self.is_cantrip
    }

    fn costly_tallies(&self) -> Tallies {
        [SUM, FATIGUE_ROUNDS, CREATURE_ROUNDS, SWAPS].into_iter().collect()
    }

    fn left_out(&self) -> Tallies {
        Tallies::default().with_if(self.hp.is_none(), &[DOWNED]).with_if(!self.swaps_spells, &[SWAPS])
    }

    fn caveats(&self, _settings: &Settings, plan: &Plan) -> Vec<Caveat> {
        self.list_caveats(plan)
    }

    fn summarize(&self) -> Option<String> {
        Some(self.summarize_table_roll())
    }

    fn explain_no_effect(&self, settings: &Settings, plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        self.explain_unused_key(settings, plan, key)
    }
}
