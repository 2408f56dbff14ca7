//! Mythos Earth: a spell is learned, and then cast, with a feat on one d6.

mod describe;
mod import;
mod key_formats;
mod manual;
mod no_effect;
mod setup;
#[cfg(test)]
mod tests;

use spellodds_core::rules::{ATTEMPTS, BACKLASH, DOOM, RUIN, SUCCESS};
use spellodds_core::rules::{CauseId, Caveat, KeyRef, NoEffect, Plan, Settings};
use spellodds_core::rules::{Dice, Keep, Roll, Rules, Tallies, Then, ThresholdTable, Throw};

use crate::common::describe_result;
use crate::macros::{Keyword, keywords};
pub use manual::build_manual;
use manual::{BY_CASTING, BY_LEARNING, FAILURE, INSANITY, LEARN_ATTEMPTS, LEARNED, RESISTED, ROUNDS, TOOK_EFFECT};

keywords!(Attribute { Int = "int|intelligence", Wis = "wis|wisdom", Cha = "cha|chr|charisma" });

/// The rules of Mythos Earth, configured for one spell.
pub struct MythosEarth {
    learning: Feat,
    spell_check: Feat,
    max_learn_attempts: Option<u32>,
    initial_lore: i64,
    lore_bonus: ThresholdTable<i64>,
    is_occultist: bool,
    rounds: u32,
    failure_harms: bool,
    failure_insanity: Roll,
    initial_insanity: u32,
    insanity_limit: Option<u32>,
    /// The state's Insanity saturates here, since neither the limit nor the plan's bounds distinguish higher values.
    insanity_cap: u32,
    /// After the last spell's learning, only Lore's bonus matters, so the state drops Lore itself.
    is_last_spell: bool,
    save_target: Option<i64>,
    save_modifier: i64,
}

/// A d6 roll against a target.
struct Feat {
    name: &'static str,
    attribute: Attribute,
    target: i64,
    /// Every modifier except the Lore bonus.
    modifier: i64,
}

/// The caster's state between calls.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MythosEarthState {
    failed_learn_attempts: u32,
    lore_gained: u32,
    lore_bonus: i64,
    insanity: u32,
}

impl MythosEarth {
    /// A feat passes if d6 + Lore bonus + modifiers reaches the target. An occultist keeps the better of two d6.
    fn roll_feat(&self, feat: &Feat, state: &MythosEarthState, dice: &mut impl Dice) -> bool {
        let modifier = feat.modifier + state.lore_bonus;
        let passes = |face: u32| i64::from(face) + modifier >= feat.target;
        let face = dice.throw(Throw::Die(6, Keep::from_advantage(self.is_occultist, false)), passes);
        dice.say(|| {
            let attribute = feat.attribute.keyword().to_uppercase();
            let result = describe_result(passes(face));
            format!("{} ({attribute}): {face}{modifier:+} against {}, {result}", feat.name, feat.target)
        });
        passes(face)
    }

    /// The target resists if d20 + the save modifier reaches `target`.
    fn roll_target_save(&self, target: i64, dice: &mut impl Dice) {
        let saves = |face: u32| i64::from(face) + self.save_modifier >= target;
        let face = dice.throw(Throw::d(20), saves);
        dice.say(|| {
            let result = describe_result(saves(face));
            format!("The target's save: {face}{:+} against {target}, {result}", self.save_modifier)
        });
        dice.tally(if saves(face) { RESISTED } else { TOOK_EFFECT });
    }

    /// Adds `points` of Insanity to `state`. Returns whether it reaches the limit, which is a Doom and a ruin.
    fn gain_insanity(&self, points: u32, cause: CauseId, state: &mut MythosEarthState, dice: &mut impl Dice) -> bool {
        state.insanity = self.insanity_cap.min(state.insanity.saturating_add(points));
        let reaches_limit = Some(state.insanity) == self.insanity_limit;
        if reaches_limit {
            dice.say(|| "Insanity reaches its limit".into());
            dice.add_doom(cause, 1);
            dice.tally(RUIN);
        }
        reaches_limit
    }
}

impl Rules for MythosEarth {
    type State = MythosEarthState;

    #[inline]
    fn start(&self) -> Self::State {
        MythosEarthState {
            failed_learn_attempts: 0,
            lore_gained: 0,
            lore_bonus: self.lore_bonus.look_up_or_default(self.initial_lore),
            insanity: self.initial_insanity,
        }
    }

    /// An INT feat. Lore rises by 1 after the roll, and a failure adds 1 Insanity.
    fn learn(&self, state: &mut Self::State, dice: &mut impl Dice) -> Then {
        dice.tally(LEARN_ATTEMPTS);
        let passed = self.roll_feat(&self.learning, state, dice);
        state.lore_gained += 1;
        state.lore_bonus = self.lore_bonus.look_up_or_default(self.initial_lore + i64::from(state.lore_gained));
        if passed {
            dice.tally(LEARNED);
        } else {
            state.failed_learn_attempts += 1;
            dice.tally(INSANITY);
            if self.gain_insanity(1, BY_LEARNING, state, dice) {
                return Then::EndTrial;
            } else if Some(state.failed_learn_attempts) < self.max_learn_attempts {
                return Then::NextStep;
            }
        }
        state.failed_learn_attempts = 0;
        if self.is_last_spell {
            state.lore_gained = 0;
        }
        if passed { Then::Finish } else { Then::GiveUp }
    }

    /// The Spell Check. A failure is a backlash if it does harm or adds Insanity.
    fn cast(&self, state: &mut Self::State, dice: &mut impl Dice) -> Then {
        dice.tally(ATTEMPTS);
        dice.add(ROUNDS, self.rounds);
        if self.roll_feat(&self.spell_check, state, dice) {
            dice.tally(SUCCESS);
            if let Some(target) = self.save_target {
                self.roll_target_save(target, dice);
            }
            return Then::Finish;
        }
        dice.tally(FAILURE);
        let points = dice.roll_into(INSANITY, &self.failure_insanity, 1, (self.insanity_cap - state.insanity).max(1));
        if self.failure_harms || points > 0 {
            dice.say(|| match points {
                0 => "The spell's Failure line takes effect".into(),
                _ => format!("The failure brings {points} Insanity"),
            });
            dice.tally(BACKLASH);
        }
        if self.gain_insanity(points, BY_CASTING, state, dice) { Then::EndTrial } else { Then::Finish }
    }

    #[inline]
    fn gauge(&self, state: &Self::State, _gauge_index: usize) -> i64 {
        state.insanity.into()
    }

    fn left_out(&self) -> Tallies {
        Tallies::default()
            .with_if(self.max_learn_attempts.is_none(), &[LEARNED, LEARN_ATTEMPTS])
            .with_if(self.save_target.is_none(), &[RESISTED, TOOK_EFFECT])
            .with_if(self.insanity_limit.is_none(), &[DOOM, RUIN])
    }

    fn caveats(&self, settings: &Settings, plan: &Plan) -> Vec<Caveat> {
        self.list_caveats(settings, plan)
    }

    fn describe_rolls(&self) -> Vec<String> {
        self.describe_feats()
    }

    fn summarize(&self) -> Option<String> {
        Some(self.summarize_spell_check())
    }

    fn explain_no_effect(&self, settings: &Settings, _plan: &Plan, key: KeyRef<'_>) -> Option<NoEffect> {
        self.explain_unused_key(settings, key)
    }
}
