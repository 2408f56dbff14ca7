//! The named secondaries' HP, in a form that keeps the number of states small.
//!
//! Each secondary rolls their own damage, so explicit HP would multiply the states by one factor for each. Two
//! reductions avoid that, and change no probability:
//!
//! - Saturation: HP above the most damage that the day's remaining castings can do is cut to that amount plus 1.
//! - Deferred decisions: nothing observes a secondary's HP but their fall. For the exact solver, the state therefore
//!   counts their rolls of damage, and a fall is drawn from its probability given that they were still standing.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use spellodds_core::rules::{Dice, KeyValue, Roll, Settings};

use super::caster::FormulaCaster;
use super::{Formula, FormulaState};

/// With more planned castings in a day, counting them would add more states than the reductions remove.
const MAX_COUNTED_CASTINGS: u32 = 12;
/// The maximum total of a roll that is deferred, which bounds the cost of its convolutions.
const MAX_DEFERRED_DAMAGE: u32 = 200;

/// A standing secondary's HP: `min(base − A − B, cap − B)`, where A is the sum of the deferred rolls before their
/// maximum HP was halved, and B of those after. With no deferred roll, it is `base`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HitPoints {
    base: u32,
    /// The halved maximum, less the constant damage since. `None` unless rolls had been deferred before the halving.
    cap: Option<u32>,
    /// The numbers of rolls in A and in B.
    roll_counts: [u8; 2],
}

impl HitPoints {
    fn new(hp: u32) -> Self {
        HitPoints { base: hp, ..Self::default() }
    }

    /// Returns the lowest possible HP, if no roll exceeds `max_roll`.
    fn compute_lower_bound(self, max_roll: u32) -> u32 {
        let [before, after] = self.roll_counts.map(|count| u32::from(count).saturating_mul(max_roll));
        self.base.saturating_sub(before).min(self.cap.unwrap_or(u32::MAX)).saturating_sub(after)
    }

    /// Returns the HP after `constant_damage`, and one more deferred roll if `adds_roll`.
    fn defer_damage(mut self, constant_damage: u32, adds_roll: bool) -> Self {
        self.base = self.base.saturating_sub(constant_damage);
        self.cap = self.cap.map(|cap| cap.saturating_sub(constant_damage));
        self.roll_counts[usize::from(self.cap.is_some())] += u8::from(adds_roll);
        self
    }
}

/// The effect of one casting's damage on a secondary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DamageOutcome {
    Standing,
    Fallen,
    Dead,
}

impl DamageOutcome {
    /// Classifies `remaining_hp`, which is negative by the excess damage.
    fn classify(remaining_hp: i64, max_hp: u32) -> Self {
        match remaining_hp {
            1.. => DamageOutcome::Standing,
            _ if -remaining_hp >= max_hp.into() => DamageOutcome::Dead,
            _ => DamageOutcome::Fallen,
        }
    }
}

/// One casting's damage to a secondary with deferred rolls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DamageEvent {
    hp: HitPoints,
    max_hp: u32,
    constant_damage: u32,
    adds_roll: bool,
}

/// The bounds on a day's damage, over all of a scenario's spells.
pub struct SecondaryHpModel {
    /// The most planned castings in a day, or `None` if that is above [`MAX_COUNTED_CASTINGS`].
    max_daily_castings: Option<u32>,
    /// The most damage that one casting does to a secondary.
    max_casting_damage: u32,
    /// The random `failure_damage` that is deferred. `None` if there is none, or the spells' rolls differ.
    deferred_roll: Option<Roll>,
    /// For each event so far, the probability of a fall or death, and the probability of death given that.
    hazard_cache: Mutex<HashMap<DamageEvent, [f64; 2]>>,
}

impl SecondaryHpModel {
    /// Returns `None` if none of `secondaries` has HP.
    pub fn new(settings: &Settings, secondaries: &[FormulaCaster]) -> Option<Self> {
        if secondaries.iter().all(|secondary| secondary.hp.is_none()) {
            return None;
        }
        let spells = settings.resolve_spells();
        let damages = spells.iter().map(|spell| {
            let backlash = spell.get("spell.secondary_backlash").as_ref().and_then(KeyValue::as_integer).unwrap_or(0);
            spell.dice("spell.failure_damage").highest().saturating_add(backlash as u32)
        });
        let max_daily_castings =
            settings.integers("plan.casts").into_iter().max().filter(|&count| count <= MAX_COUNTED_CASTINGS);
        let rolls = spells.iter().map(|spell| spell.dice("spell.failure_damage"));
        let common_roll = rolls.filter(|roll| roll.fixed().is_none()).all_equal_value().ok();
        Some(SecondaryHpModel {
            max_daily_castings,
            max_casting_damage: damages.max().unwrap_or(0),
            deferred_roll: common_roll.filter(|roll| {
                max_daily_castings.is_some() && roll.highest() <= MAX_DEFERRED_DAMAGE && roll.spread().is_some()
            }),
            hazard_cache: Mutex::default(),
        })
    }

    fn draw_outcome(&self, roll: &Roll, event: DamageEvent, dice: &mut impl Dice) -> DamageOutcome {
        let [doom_chance, death_chance] = {
            let mut cache = self.hazard_cache.lock().unwrap_or_else(PoisonError::into_inner);
            *cache.entry(event).or_insert_with(|| compute_hazards(roll, event))
        };
        if !dice.chance(doom_chance) {
            DamageOutcome::Standing
        } else if dice.chance(death_chance) {
            DamageOutcome::Dead
        } else {
            DamageOutcome::Fallen
        }
    }
}

/// Returns the probability that `event` fells or kills, given that the earlier rolls did not, and the probability
/// that it kills, given that it does either. An impossible outcome has a mass of exactly 0.
fn compute_hazards(roll: &Roll, event: DamageEvent) -> [f64; 2] {
    let HitPoints { base, cap, roll_counts: [count_before, count_after] } = event.hp;
    let mut pmf = BTreeMap::from([(i64::from(base), 1.0)]);
    pmf = subtract_rolls(pmf, roll, count_before);
    if let Some(cap) = cap.map(i64::from) {
        let capped_mass: f64 = pmf.split_off(&cap).into_values().sum();
        pmf.insert(cap, capped_mass);
    }
    let standing_pmf = subtract_rolls(pmf, roll, count_after).split_off(&1);
    let mut masses = [0.0; 3];
    for (hp, mass) in subtract_rolls(standing_pmf, roll, event.adds_roll.into()) {
        masses[DamageOutcome::classify(hp - i64::from(event.constant_damage), event.max_hp) as usize] += mass;
    }
    let [standing, fallen, dead] = masses;
    [compute_share(fallen + dead, standing), compute_share(dead, fallen)]
}

/// Returns `mass / (mass + other_mass)`, which is 0 or 1 only if one of the two is 0.
fn compute_share(mass: f64, other_mass: f64) -> f64 {
    if mass == 0.0 || other_mass == 0.0 {
        return f64::from(u8::from(mass > 0.0));
    }
    (mass / (mass + other_mass)).min(1.0_f64.next_down())
}

/// Convolves the PMF of HP with `roll_count` rolls of damage. A total below 0 counts as 0.
fn subtract_rolls(mut pmf: BTreeMap<i64, f64>, roll: &Roll, roll_count: u8) -> BTreeMap<i64, f64> {
    for _ in 0..roll_count {
        for (hp, mass) in std::mem::take(&mut pmf) {
            for (damage, probability) in roll.spread().into_iter().flat_map(|damage_pmf| damage_pmf.totals()) {
                *pmf.entry(hp - damage.max(0)).or_default() += mass * probability;
            }
        }
    }
    pmf
}

impl Formula {
    pub(super) fn list_initial_secondary_hp(&self) -> Box<[HitPoints]> {
        if self.secondary_hp_model.is_none() {
            return Box::default();
        }
        let secondaries = self.casters.iter().enumerate().skip(1);
        secondaries.map(|(index, caster)| HitPoints::new(self.max_hp(index, caster.initial_exhaustion))).collect()
    }

    /// Restores each living secondary to their maximum HP, for a new day.
    #[inline]
    pub(super) fn restore_secondary_hp(&self, state: &mut FormulaState) {
        state.daily_casting_count = 0;
        for (index, hp) in (1..).zip(&mut state.secondary_hp) {
            if state.party[index].is_alive() {
                *hp = HitPoints::new(self.max_hp(index, state.party[index].exhaustion));
            }
        }
    }

    /// Applies the backlash, and on a failure their own roll of damage, to the secondary at `index`.
    #[inline]
    pub(super) fn damage_secondary(
        &self,
        index: usize,
        is_success: bool,
        state: &mut FormulaState,
        dice: &mut impl Dice,
    ) -> DamageOutcome {
        let secondary = &self.casters[index];
        let (Some(model), Some(_)) = (&self.secondary_hp_model, secondary.hp) else { return DamageOutcome::Standing };
        let max_hp = self.max_hp(index, state.party[index].exhaustion);
        let hp = &mut state.secondary_hp[index - 1];
        let fixed_failure_damage = if is_success { Some(0) } else { self.failure_damage.fixed() };
        let mut damage = self.secondary_backlash + fixed_failure_damage.unwrap_or(0);
        let adds_roll = fixed_failure_damage.is_none();
        if let Some(roll) = &model.deferred_roll
            && dice.is_exact_only()
        {
            let outcome =
                model.draw_outcome(roll, DamageEvent { hp: *hp, max_hp, constant_damage: damage, adds_roll }, dice);
            *hp = hp.defer_damage(damage, adds_roll);
            return outcome;
        }
        if adds_roll {
            damage += dice.roll_up_to(&self.failure_damage, 1, (hp.base + max_hp).saturating_sub(damage));
        }
        let outcome = DamageOutcome::classify(i64::from(hp.base) - i64::from(damage), max_hp);
        hp.base = hp.base.saturating_sub(damage);
        dice.say(|| format!("{} takes {damage} damage, and is at {} HP", secondary.name, hp.base));
        outcome
    }

    /// Cuts the HP of the secondary at `index` to the maximum that their exhaustion now allows.
    #[inline]
    pub(super) fn cap_secondary_hp(&self, index: usize, state: &mut FormulaState) {
        let Some(hp) = state.secondary_hp.get_mut(index - 1) else { return };
        let max_hp = self.max_hp(index, state.party[index].exhaustion);
        if hp.roll_counts == [0, 0] {
            hp.base = hp.base.min(max_hp);
        } else if hp.base > max_hp && hp.cap.is_none() {
            hp.cap = Some(max_hp);
        }
    }

    /// Resets the HP of the secondary at `index`, who has fallen or died.
    pub(super) fn clear_secondary_hp(&self, index: usize, state: &mut FormulaState) {
        if let Some(hp) = state.secondary_hp.get_mut(index - 1) {
            *hp = HitPoints::default();
        }
    }

    /// Counts the casting that has ended, and saturates the HP that can no longer run out today.
    #[inline]
    pub(super) fn canonicalize_hp(&self, state: &mut FormulaState) {
        let Some(model) = &self.secondary_hp_model else { return };
        let Some(max_daily_castings) = model.max_daily_castings else { return };
        state.daily_casting_count = state.daily_casting_count.saturating_add(1);
        let remaining_count = max_daily_castings.saturating_sub(state.daily_casting_count.into());
        if remaining_count == 0 {
            // Nothing reads HP before the long rest restores it.
            state.hp = 0;
            state.secondary_hp.fill(HitPoints::default());
            state.party.iter_mut().for_each(|caster| caster.has_fallen = false);
            return;
        }
        let safe_hp = model.max_casting_damage.saturating_mul(remaining_count).saturating_add(1);
        let max_roll = model.deferred_roll.as_ref().map_or(0, Roll::highest);
        for hp in state.secondary_hp.iter_mut().filter(|hp| hp.compute_lower_bound(max_roll) >= safe_hp) {
            *hp = HitPoints::new(safe_hp);
        }
    }
}
