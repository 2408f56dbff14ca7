//! One payment of a spell's costs. During exploration each random cost is a separate call, so that the costs' paths
//! add instead of multiplying.

use spellodds_core::rules::{CauseId, Dice, EXHAUSTION, RUIN, Tally, Throw};

use super::manual::{
    BY_HP, BY_POW, BY_PUSH, BY_SAN, DAMAGE, DEATH, INDEFINITE_INSANITY, MAJOR_WOUND, MP, POW, SAN, TEMPORARY_INSANITY,
};
use super::{Cthulhu, CthulhuState};

/// The lowest Sanity cost that risks temporary insanity.
pub const TEMPORARY_INSANITY_COST: u32 = 5;

/// The tallies that depend on the exact amount of Sanity left or lost.
pub const SANITY_TALLIES: [Tally; 3] = [SAN, TEMPORARY_INSANITY, INDEFINITE_INSANITY];

/// The steps of a payment, in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PaymentStep {
    DireMultiplier,
    MagicPoints,
    Sanity,
    Pow,
}

/// The caster's condition after a payment.
#[derive(Clone, Copy, PartialEq)]
pub enum PaymentOutcome {
    Standing,
    /// At 0 HP, until the long rest.
    Fallen,
    Ruined,
}

/// A payment in progress.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Payment {
    next_step: PaymentStep,
    /// The target of the casting roll that follows. `None` for the dire payment.
    pub roll_target: Option<u32>,
    /// How many times each cost is rolled.
    multiplier: u32,
    is_fatal: bool,
}

impl Payment {
    /// The payment after a failed push, before its multiplier is rolled.
    pub const DIRE: Self = Payment { next_step: PaymentStep::DireMultiplier, ..Payment::new(0, None) };

    #[inline]
    pub const fn new(multiplier: u32, roll_target: Option<u32>) -> Self {
        Payment { next_step: PaymentStep::MagicPoints, roll_target, multiplier, is_fatal: false }
    }
}

/// Returns the lowest Sanity at which less than a fifth of `san_at_dawn` is lost.
#[inline]
pub fn compute_insanity_threshold(san_at_dawn: u32) -> u32 {
    san_at_dawn - san_at_dawn.div_ceil(5) + 1
}

impl Cthulhu {
    /// Plays the steps of `payment`, during exploration only up to the next random cost. Returns whether it is complete.
    #[inline(always)]
    pub(super) fn advance_payment(
        &self,
        payment: &mut Payment,
        state: &mut CthulhuState,
        dice: &mut impl Dice,
    ) -> bool {
        if payment.next_step == PaymentStep::DireMultiplier {
            let multiplier = dice.roll_up_to(&self.dire_multiplier, 1, u32::MAX);
            dice.say(|| format!("The spell works, with dire consequences: each cost again, × {multiplier}"));
            *payment = Payment::new(multiplier, None);
        }
        if payment.next_step == PaymentStep::MagicPoints {
            payment.is_fatal = self.pay_magic_points(payment.multiplier, state, dice);
            payment.next_step = PaymentStep::Sanity;
            if dice.is_enumerating() && self.pays_sanity && self.san_cost.fixed().is_none() {
                return false;
            }
        }
        if payment.next_step == PaymentStep::Sanity {
            self.pay_sanity(payment.multiplier, state, dice);
            payment.next_step = PaymentStep::Pow;
            if dice.is_enumerating() && self.pow_cost.fixed().is_none() {
                return false;
            }
        }
        let pow_lost = dice.roll_up_to(&self.pow_cost, payment.multiplier, state.pow).min(state.pow);
        state.pow -= pow_lost;
        dice.add(POW, pow_lost);
        if pow_lost > 0 {
            dice.say(|| format!("Pays {pow_lost} POW, leaving {}", state.pow));
        }
        true
    }

    /// What the pool cannot cover comes from HP. It is a major wound at half the maximum HP, and death at the maximum.
    /// Returns whether it kills.
    #[inline(always)]
    fn pay_magic_points(&self, multiplier: u32, state: &mut CthulhuState, dice: &mut impl Dice) -> bool {
        let cost = dice.roll_up_to(&self.mp_cost, multiplier, state.mp + self.max_hp);
        let uncovered = cost.saturating_sub(state.mp);
        let is_fatal = uncovered >= self.max_hp;
        state.mp -= cost - uncovered;
        dice.add(MP, cost - uncovered);
        dice.say(|| format!("Owes {cost} magic points; the pool is left at {}", state.mp));
        if uncovered > 0 {
            let damage = uncovered.min(state.hp);
            state.hp -= damage;
            dice.say(|| format!("The last {uncovered} come out of HP, leaving {}", state.hp));
            dice.add(DAMAGE, damage);
            dice.add(EXHAUSTION, (!state.has_tallied_exhaustion).into());
            state.has_tallied_exhaustion = dice.wants(EXHAUSTION);
            dice.add(MAJOR_WOUND, (uncovered >= self.max_hp.div_ceil(2)).into());
            dice.add(DEATH, is_fatal.into());
        }
        is_fatal
    }

    /// A cost of 5 or more brings temporary insanity on a d100 at or below INT. Losing a fifth of the Sanity held at
    /// dawn brings indefinite insanity, at most once a day.
    #[inline(always)]
    fn pay_sanity(&self, multiplier: u32, state: &mut CthulhuState, dice: &mut impl Dice) {
        if !self.pays_sanity {
            return;
        }
        if dice.is_exact_only()
            && let Some(reserve) = &self.sanity_reserve
            && !SANITY_TALLIES.iter().any(|&tally| dice.wants(tally))
        {
            state.san = reserve.pay(state.san, multiplier, dice);
            state.insanity_threshold = 0;
            return;
        }
        let cost = dice.roll_up_to(&self.san_cost, multiplier, state.san.max(TEMPORARY_INSANITY_COST));
        dice.add(SAN, cost.min(state.san));
        state.san = state.san.saturating_sub(cost);
        dice.say(|| format!("Loses {cost} Sanity, leaving {}", state.san));

        let rolls_int = (cost >= TEMPORARY_INSANITY_COST) & dice.wants(TEMPORARY_INSANITY);
        let face = dice.throw_if(rolls_int, Throw::d(100), |face| face <= self.int);
        dice.add(TEMPORARY_INSANITY, (rolls_int & (face <= self.int)).into());
        if rolls_int {
            let result = if face <= self.int { "temporary insanity" } else { "the mind shuts it out" };
            dice.say(|| format!("INT roll: {face} against {}, {result}", self.int));
        }

        let is_below_threshold = state.san < state.insanity_threshold;
        dice.add(INDEFINITE_INSANITY, is_below_threshold.into());
        if is_below_threshold {
            dice.say(|| "A fifth of the day's Sanity is gone: indefinite insanity".into());
        }
        // Only this tally reads the threshold, so clearing it when the tally is not requested merges states.
        state.insanity_threshold *= u32::from(!is_below_threshold & dice.wants(INDEFINITE_INSANITY));
    }

    /// HP, Sanity or POW at 0 is a Doom, which the caller adds once it knows the cause. It is also a ruin after a
    /// death, or with Sanity or POW at 0.
    #[inline(always)]
    pub(super) fn resolve_payment(
        &self,
        payment: &Payment,
        state: &mut CthulhuState,
        dice: &mut impl Dice,
    ) -> PaymentOutcome {
        let is_ruined = payment.is_fatal || state.pow == 0 || self.pays_sanity && state.san == 0;
        if !is_ruined && state.hp > 0 {
            return PaymentOutcome::Standing;
        }
        dice.say(|| if is_ruined { "The caster is lost for good" } else { "The caster falls at 0 HP" }.into());
        dice.add(RUIN, is_ruined.into());
        state.insanity_threshold = 0;
        if is_ruined { PaymentOutcome::Ruined } else { PaymentOutcome::Fallen }
    }

    /// Returns the first cause that fits a Doom.
    pub(super) fn find_cause(&self, has_failed_push: bool, state: &CthulhuState) -> CauseId {
        if has_failed_push {
            BY_PUSH
        } else if self.pays_sanity && state.san == 0 {
            BY_SAN
        } else if state.pow == 0 {
            BY_POW
        } else {
            BY_HP
        }
    }
}
