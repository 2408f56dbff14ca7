//! The odds of the sums of independent members' tallies.
//!
//! Means and variances add, chances combine as `1 − Π(1 − p)`, and distributions are convolved. The members' sampling
//! errors are independent, so their intervals combine in quadrature, each side apart (Zou and Donner's MOVER).

use itertools::Itertools;

use crate::engine::{Answer, Estimate, Method, Odds, TallyOdds};
use crate::rules::{ATTEMPTS, SpellId, Tallies, Tally};

/// The maximum number of products in one convolution.
const MAX_CONVOLUTION_COST: usize = 400_000_000;
/// The maximum range of values of a convolution's result.
const MAX_CONVOLUTION_LEN: u64 = 4_000_000;

/// Sums the members' odds. A tally is exact if it is so for every member who has it. The simulated answer takes a
/// member's exact odds only if that member was not simulated.
pub(super) fn sum_odds(members: &[Odds], seed: u64) -> Odds {
    let exact_answers: Option<Vec<Answer>> = members.iter().map(|odds| odds.exact.clone()).collect();
    let inexact_tallies = members.iter().flat_map(|odds| {
        let tallies = odds.sampled.iter().flat_map(|answer| &answer.tallies).map(|tally_odds| tally_odds.tally);
        tallies.filter(|&tally| odds.exact.as_ref().is_none_or(|exact| exact.of(tally).is_none()))
    });
    let inexact_tallies: Tallies = inexact_tallies.collect();
    let sampled = members.iter().any(|odds| odds.sampled.is_some()).then(|| {
        let answers = members.iter().filter_map(|odds| odds.sampled.as_ref().or(odds.exact.as_ref()));
        sum_answers(&answers.cloned().collect_vec(), Tallies::default(), seed)
    });
    Odds {
        exact: exact_answers.map(|answers| sum_answers(&answers, inexact_tallies, seed)),
        sampled,
        exceeded_limit: members.iter().find_map(|odds| odds.exceeded_limit),
        ..Odds::default()
    }
}

/// Sums one answer of each member, for every tally but `omitted_tallies`. A member who lacks a tally adds 0 to it.
pub(super) fn sum_answers(members: &[Answer], omitted_tallies: Tallies, seed: u64) -> Answer {
    let trials = members.iter().filter_map(|answer| answer.trials).min();
    let method = [Method::Dice, Method::Simulate]
        .into_iter()
        .find(|&method| members.iter().any(|answer| answer.method == method))
        .unwrap_or(Method::Exact);
    let tallies: Tallies = members.iter().flat_map(|answer| &answer.tallies).map(|odds| odds.tally).collect();
    let mut sum = Answer {
        method,
        trials,
        seed: trials.and(Some(seed)),
        tallies: tallies.difference(omitted_tallies).iter().map(|tally| sum_tally(members, tally)).collect(),
        doom_curve: combine_doom_curves(members),
    };
    for index in 0..sum.tallies.len() {
        let [p50, p95] = [0.5, 0.95].map(|level| sum.percentile(sum.tallies[index].tally, level));
        sum.tallies[index].percentiles = p50.zip(p95).map(|(p50, p95)| [p50.value as u64, p95.value as u64]);
    }
    sum
}

fn sum_tally(members: &[Answer], tally: Tally) -> TallyOdds {
    let parts = members.iter().filter_map(|answer| answer.of(tally)).collect_vec();
    let mut distributions = parts.iter().map(|odds| odds.distribution.as_deref());
    TallyOdds {
        tally,
        chance: propagate_intervals(&parts.iter().map(|odds| odds.chance).collect_vec(), compute_union_chance),
        mean: propagate_intervals(&parts.iter().map(|odds| odds.mean).collect_vec(), |means| means.iter().sum()),
        per_casting: pool_rates(members, tally),
        sd: parts.iter().map(|odds| odds.sd * odds.sd).sum::<f64>().sqrt(),
        min: parts.iter().map(|odds| odds.min).sum(),
        max: parts.iter().map(|odds| odds.max).sum(),
        percentiles: None,
        distribution: distributions.try_fold(vec![(0, 1.0)], |sum, pmf| convolve(&sum, pmf?)),
    }
}

/// Returns the probability that any of some independent events occurs. It is 1 only if one of `chances` is, and a
/// small result is a sum of small terms.
fn compute_union_chance(chances: &[f64]) -> f64 {
    if chances.contains(&1.0) {
        return 1.0;
    }
    chances.iter().fold(0.0, |union: f64, chance| union + (1.0 - union) * chance).min(1.0_f64.next_down())
}

/// Returns the members' rates per casting, averaged with their mean attempts as weights.
fn pool_rates(members: &[Answer], tally: Tally) -> Option<Estimate> {
    let denominator = find_rate_denominator(tally);
    let mut operands = Vec::new();
    for answer in members {
        if let Some(attempts) = answer.of(denominator).filter(|attempts| attempts.mean.value > 0.0) {
            let rate = answer.of(tally).and_then(|odds| odds.per_casting);
            operands.extend([rate.unwrap_or(Estimate::exactly(0.0)), attempts.mean]);
        }
    }
    let compute_weighted_mean = |operands: &[f64]| {
        let (pairs, _) = operands.as_chunks::<2>();
        let total: f64 = pairs.iter().map(|[rate, attempts]| rate * attempts).sum();
        total / pairs.iter().map(|[_, attempts]| attempts).sum::<f64>()
    };
    (!operands.is_empty()).then(|| propagate_intervals(&operands, compute_weighted_mean))
}

/// Returns the attempts of the spell whose success, backlash or exhaustion `tally` is, and otherwise all attempts.
fn find_rate_denominator(tally: Tally) -> Tally {
    let mut spells = SpellId::all(SpellId::MAX_COUNT);
    let spell = spells.find(|&spell| {
        [Tally::successes_of(spell), Tally::backlash_of(spell), Tally::exhaustion_of(spell)].contains(&tally)
    });
    spell.map_or(ATTEMPTS, Tally::attempts_of)
}

/// Evaluates `function` of independent `operands`. Each side of the interval is the root sum of squares of the
/// changes in that direction that the operands' bounds cause one at a time.
fn propagate_intervals(operands: &[Estimate], function: impl Fn(&[f64]) -> f64) -> Estimate {
    let mut arguments = operands.iter().map(|operand| operand.value).collect_vec();
    let value = function(&arguments);
    let mut squared_fall = 0.0;
    let mut squared_rise = 0.0;
    for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.width() > 0.0) {
        let changes = [operand.low, operand.high].map(|bound| {
            arguments[index] = bound;
            function(&arguments) - value
        });
        arguments[index] = operand.value;
        squared_fall += changes[0].min(changes[1]).min(0.0).powi(2);
        squared_rise += changes[0].max(changes[1]).max(0.0).powi(2);
    }
    let [lows, highs]: [Vec<f64>; 2] =
        [operands.iter().map(|operand| operand.low).collect(), operands.iter().map(|operand| operand.high).collect()];
    // Near 1, the root sum of squares can pass the bound that a probability cannot.
    let max_value = if function(&highs) <= 1.0 { 1.0 } else { f64::INFINITY };
    // If several members always have the tally, no one bound changes the result, though all together do.
    let low = if squared_fall > 0.0 { value - squared_fall.sqrt() } else { function(&lows).min(value) };
    Estimate { value, low: low.max(0.0), high: (value + squared_rise.sqrt()).min(max_value).max(value) }
}

/// Returns the PMF of the sum of two independent values, or `None` if that exceeds the limits.
fn convolve(first: &[(u64, f64)], second: &[(u64, f64)]) -> Option<Vec<(u64, f64)>> {
    let min = first.first()?.0 + second.first()?.0;
    let len = first.last()?.0 + second.last()?.0 - min + 1;
    if len > MAX_CONVOLUTION_LEN || first.len().saturating_mul(second.len()) > MAX_CONVOLUTION_COST {
        return None;
    }
    let mut masses = vec![0.0; len as usize];
    for &(first_value, first_mass) in first {
        for &(second_value, second_mass) in second {
            masses[(first_value + second_value - min) as usize] += first_mass * second_mass;
        }
    }
    Some((min..).zip(masses).filter(|&(_, mass)| mass > 0.0).collect())
}

/// Returns the probability of anybody's Doom by each planned casting, if the members' curves are of one length.
fn combine_doom_curves(members: &[Answer]) -> Option<Vec<f64>> {
    let curves = members.iter().filter_map(|answer| answer.doom_curve.as_deref()).collect_vec();
    let len = curves.iter().map(|curve| curve.len()).all_equal_value().ok()?;
    Some((0..len).map(|index| compute_union_chance(&curves.iter().map(|curve| curve[index]).collect_vec())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn union_chance_keeps_tiny_terms_and_is_certain_only_if_a_term_is() {
        assert_eq!(compute_union_chance(&[1e-30, 1e-30]), 2e-30);
        assert!(compute_union_chance(&[1.0 - 1e-12; 3]) < 1.0);
        assert_eq!(compute_union_chance(&[0.2, 1.0]), 1.0);
    }

    #[test]
    fn half_widths_of_a_sum_add_in_quadrature() {
        let operands =
            [Estimate { value: 10.0, low: 7.0, high: 15.0 }, Estimate { value: 20.0, low: 16.0, high: 32.0 }];
        let sum = propagate_intervals(&operands, |means| means.iter().sum());
        assert_eq!(sum, Estimate { value: 30.0, low: 25.0, high: 43.0 });
    }
}
