//! The end of a casting: backlash, the consequences of failure, and Doom.

use spellodds_core::rules::{BACKLASH, Dice, EXHAUSTION, RUIN, SUCCESS, Then, Throw};

use super::caster::FATAL_EXHAUSTION;
use super::hit_points::DamageOutcome;
use super::manual::{BY_DAMAGE, BY_EXHAUSTION, SECONDARY_DAMAGE, SECONDARY_DOOM, SECONDARY_RUIN};
use super::manual::{DAMAGE, DREAD, EXHAUSTION_LEVELS, FAILURE, FRIGHTENED, RESISTED, TOOK_EFFECT};
use super::{Edition, Formula, FormulaStage, FormulaState};
use crate::common::describe_result;

impl Formula {
    /// Applies the backlash, and on a failure its consequences, to the casters still present: the named secondaries
    /// after the first `resolved_count`, and then the primary.
    pub(super) fn resolve_casting(
        &self,
        is_success: bool,
        resolved_count: usize,
        state: &mut FormulaState,
        dice: &mut impl Dice,
    ) -> Then {
        if resolved_count == 0 {
            dice.say(|| if is_success { "The formula is complete" } else { "The formula fails" }.into());
        }
        for index in resolved_count + 1..self.casters.len() {
            if !state.party[index].is_present {
                continue;
            }
            self.resolve_secondary(index, is_success, state, dice);
            // Each roll of damage gets a call of its own, so that their paths do not multiply.
            let has_rolled = !is_success && self.casters[index].hp.is_some() && self.failure_damage.fixed().is_none();
            if has_rolled && dice.is_enumerating() {
                state.stage = FormulaStage::Resolution { is_success, resolved_count: index as u8 };
                return Then::Continue;
            }
        }
        let then = self.resolve_primary(is_success, state, dice);
        state.party.iter_mut().for_each(|caster| caster.reset_after_casting());
        state.chanter_count = 0;
        state.stage = FormulaStage::Ready;
        // A replay prints the true HP.
        if !dice.is_tracing() {
            self.canonicalize_hp(state);
        }
        then
    }

    /// The secondary at `index` falls and dies by the primary's rules.
    fn resolve_secondary(&self, index: usize, is_success: bool, state: &mut FormulaState, dice: &mut impl Dice) {
        let damage_outcome = self.damage_secondary(index, is_success, state, dice);
        self.apply_exhaustion_and_fright(index, is_success, state, dice);
        self.cap_secondary_hp(index, state);
        let condition = &mut state.party[index];
        if damage_outcome == DamageOutcome::Dead {
            condition.exhaustion = FATAL_EXHAUSTION;
        }
        condition.has_fallen = damage_outcome == DamageOutcome::Fallen;
        if condition.has_fallen || !condition.is_alive() {
            dice.say(|| format!("{} {}", self.casters[index].name, describe_doom(!condition.is_alive())));
            dice.tally(SECONDARY_DOOM);
            dice.add(SECONDARY_RUIN, (!condition.is_alive()).into());
            self.clear_secondary_hp(index, state);
        }
    }

    /// The primary at 0 HP or exhaustion 6 is a Doom. It is a ruin at exhaustion 6, or if the damage beyond their HP
    /// reaches their maximum.
    fn resolve_primary(&self, is_success: bool, state: &mut FormulaState, dice: &mut impl Dice) -> Then {
        let primary = &self.casters[0];
        dice.tally(if is_success { SUCCESS } else { FAILURE });
        let previous_exhaustion = state.party[0].exhaustion;
        let fatal_damage = state.hp + self.max_hp(0, previous_exhaustion);
        let mut damage = dice.roll_into(DAMAGE, &self.backlash, 1, fatal_damage.max(1));
        dice.say(|| format!("Backlash: {damage} damage"));
        dice.add(BACKLASH, (damage > 0 || self.backlash_exhaustion > 0).into());
        dice.add(SECONDARY_DAMAGE, self.secondary_backlash * state.count_present_secondaries());
        if is_success {
            self.roll_target_save(dice);
        } else if self.failure_damage.highest() > 0 {
            let extra_damage = dice.roll_into(DAMAGE, &self.failure_damage, 1, fatal_damage.saturating_sub(damage));
            dice.say(|| format!("The failure: {extra_damage} more damage"));
            damage += extra_damage;
        }
        self.apply_exhaustion_and_fright(0, is_success, state, dice);

        let exhaustion = state.party[0].exhaustion;
        dice.add(EXHAUSTION, (exhaustion > previous_exhaustion).into());
        dice.add(EXHAUSTION_LEVELS, (exhaustion - previous_exhaustion).into());
        if !is_success && self.fright_days > 0 {
            if self.uses_dread { dice.add(DREAD, 3) } else { dice.tally(FRIGHTENED) }
        }
        let is_ruined = exhaustion == FATAL_EXHAUSTION || primary.hp.is_some() && damage >= fatal_damage;
        state.hp = state.hp.saturating_sub(damage).min(self.max_hp(0, exhaustion));
        if primary.hp.is_some() {
            dice.say(|| format!("{} is at {} HP", primary.name, state.hp));
        }
        if is_ruined || primary.hp.is_some() && state.hp == 0 {
            dice.say(|| format!("{} {}", primary.name, describe_doom(is_ruined)));
            dice.add_doom(if exhaustion == FATAL_EXHAUSTION { BY_EXHAUSTION } else { BY_DAMAGE }, 1);
            dice.add(RUIN, is_ruined.into());
        }
        if is_ruined { Then::EndTrial } else { Then::Finish }
    }

    #[inline(always)]
    fn apply_exhaustion_and_fright(
        &self,
        index: usize,
        is_success: bool,
        state: &mut FormulaState,
        dice: &mut impl Dice,
    ) {
        let added_levels = self.backlash_exhaustion + if is_success { 0 } else { self.failure_exhaustion };
        let frightens = !is_success && self.fright_days > 0;
        let condition = &mut state.party[index];
        condition.exhaustion = FATAL_EXHAUSTION.min(condition.exhaustion + added_levels);
        if frightens {
            condition.fright_days = condition.fright_days.max(self.fright_days);
        }
        if added_levels > 0 || frightens {
            let fright = if frightens { ", and frightened" } else { "" };
            dice.say(|| format!("{} is at exhaustion {}{fright}", self.casters[index].name, condition.exhaustion));
        }
    }

    /// The target resists if d20 + its bonus reaches the primary's save DC.
    fn roll_target_save(&self, dice: &mut impl Dice) {
        if let Some(bonus) = self.target_save_bonus
            && (dice.wants(RESISTED) || dice.wants(TOOK_EFFECT))
        {
            let dc = self.casters[0].save_dc;
            let saves = |face: u32| face as i32 + bonus >= dc;
            let face = dice.throw(Throw::d(20), saves);
            dice.say(|| {
                format!("The target's save: {face}{bonus:+} against DC {dc}, {}", describe_result(saves(face)))
            });
            dice.tally(if saves(face) { RESISTED } else { TOOK_EFFECT });
        }
    }

    /// The maximum HP of the caster at `index` with `exhaustion`, or 0 if their HP is not tracked. In the 2014
    /// edition, level 4 halves it.
    #[inline]
    pub(super) fn max_hp(&self, index: usize, exhaustion: u8) -> u32 {
        let is_halved = self.edition == Edition::Of2014 && exhaustion >= 4;
        self.casters[index].hp.map_or(0, |hp| if is_halved { (hp / 2).max(1) } else { hp })
    }
}

fn describe_doom(is_ruined: bool) -> &'static str {
    if is_ruined { "dies outright" } else { "drops" }
}
