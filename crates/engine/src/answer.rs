//! The result of one method: the statistics of each tally.

use serde::{Deserialize, Serialize};
use spellodds_core::rules::Tally;

use crate::options::Method;
use crate::statistics::{Estimate, wilson};

/// A cumulative probability this far below a percentile's level still reaches it.
const PERCENTILE_TOLERANCE: f64 = 1e-12;

/// The statistics of one tally over all trials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TallyOdds {
    /// The tally described.
    pub tally: Tally,
    /// The probability that the tally is at least 1. If exact, it is 0 or 1 only when that is certain.
    pub chance: Estimate,
    /// The mean.
    pub mean: Estimate,
    /// The mean divided by the mean of `attempts`, or `None` with no attempts. The success, backlash and exhaustion of
    /// one spell are divided by that spell's attempts.
    pub per_casting: Option<Estimate>,
    /// The population standard deviation.
    pub sd: f64,
    /// The minimum value that is possible (exact) or was observed (simulated).
    pub min: u64,
    /// The maximum value, likewise. `None` if the tally is unbounded.
    pub max: Option<u64>,
    /// The 50th and 95th percentiles, if `distribution` was computed.
    pub percentiles: Option<[u64; 2]>,
    /// Each value with its probability, ascending. `None` if it was not requested or is too costly.
    pub distribution: Option<Vec<(u64, f64)>>,
}

impl TallyOdds {
    /// Sets `distribution`, and the `percentiles` that follow from it.
    pub(crate) fn set_distribution(&mut self, distribution: Option<Vec<(u64, f64)>>) {
        let pmf = distribution.as_deref().unwrap_or_default();
        let [p50, p95] = [0.5, 0.95].map(|level| find_quantile(pmf, level, |cumulative| cumulative));
        self.percentiles = p50.zip(p95).map(Into::into);
        self.distribution = distribution;
    }
}

/// The odds of a scenario by one method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The method that was used, after any fallback.
    pub method: Method,
    /// The number of trials. `None` if exact.
    pub trials: Option<u64>,
    /// The seed of those trials.
    pub seed: Option<u64>,
    /// The statistics of each tally, in the system's order.
    pub tallies: Vec<TallyOdds>,
    /// The exact probability of a Doom by the end of each planned casting, if requested.
    pub doom_curve: Option<Vec<f64>>,
}

impl Answer {
    /// Returns the statistics of `tally`, if they were computed.
    pub fn of(&self, tally: Tally) -> Option<&TallyOdds> {
        self.tallies.iter().find(|odds| odds.tally == tally)
    }

    /// Returns the probability that `tally` is at least `threshold`.
    pub fn chance_at_least(&self, tally: Tally, threshold: u64) -> Option<Estimate> {
        let odds = self.of(tally)?;
        if threshold == 1 {
            return Some(odds.chance);
        }
        let tail = odds.distribution.as_ref()?.iter().rev().take_while(|&&(value, _)| value >= threshold);
        let tail_probability = tail.fold(0.0, |sum, (_, probability)| sum + probability);
        Some(self.estimate_chance(tail_probability, threshold <= odds.min, odds.max.is_some_and(|max| max < threshold)))
    }

    /// Returns the probability that `tally` is from `low` to `high`, inclusive.
    pub fn chance_between(&self, tally: Tally, low: u64, high: u64) -> Option<Estimate> {
        let odds = self.of(tally)?;
        let entries = odds.distribution.as_ref()?.iter().filter(|(value, _)| (low..=high).contains(value));
        let probability = entries.fold(0.0, |sum, (_, probability)| sum + probability);
        let is_certain = low <= odds.min && odds.max.is_some_and(|max| max <= high);
        // A pmf omits a value strictly inside its range only if that value is unreachable, or has underflowed.
        let is_gap = probability == 0.0 && odds.min < low && odds.max.is_some_and(|max| high < max);
        let is_impossible = is_gap || high < odds.min || odds.max.is_some_and(|max| max < low);
        Some(self.estimate_chance(probability, is_certain, is_impossible))
    }

    /// Returns the smallest value of `tally` whose cumulative probability reaches `level`. A simulated interval holds
    /// each value whose cumulative probability could be `level`, and has no upper bound if there are too few trials.
    pub fn percentile(&self, tally: Tally, level: f64) -> Option<Estimate> {
        let pmf = self.of(tally)?.distribution.as_deref()?;
        let value = find_quantile(pmf, level, |cumulative| cumulative)? as f64;
        if self.trials.is_none() {
            return Some(Estimate::exactly(value));
        }
        let low = find_quantile(pmf, level, |cumulative| self.estimate_chance(cumulative, false, false).high);
        let high = find_quantile(pmf, level, |cumulative| self.estimate_chance(cumulative, false, false).low);
        let [low, high] = [low, high].map(|bound| bound.map_or(f64::INFINITY, |bound| bound as f64));
        Some(Estimate { value, low, high })
    }

    /// Converts a `probability` summed from one of this answer's distributions into an estimate. An exact answer is 1
    /// only if `is_certain`, and 0 only if `is_impossible`.
    pub fn estimate_chance(&self, probability: f64, is_certain: bool, is_impossible: bool) -> Estimate {
        match self.trials {
            Some(trials) => wilson((probability * trials as f64).round() as u64, trials),
            None => Estimate::from_probability(probability, is_certain, is_impossible),
        }
    }
}

/// Returns the smallest value of `pmf` at which `transform` of the cumulative probability reaches `level`.
fn find_quantile(pmf: &[(u64, f64)], level: f64, transform: impl Fn(f64) -> f64) -> Option<u64> {
    let mut cumulative = 0.0;
    for &(value, probability) in pmf {
        cumulative += probability;
        if transform(cumulative) >= level - PERCENTILE_TOLERANCE {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantile_tolerates_rounding_of_the_cumulative_sum() {
        // Eight additions of 0.1 give 0.7999999999999999.
        let d10: Vec<(u64, f64)> = (1..=10).map(|face| (face, 0.1)).collect();
        assert_eq!(find_quantile(&d10, 0.8, |cumulative| cumulative), Some(8));
        assert_eq!(find_quantile(&d10, 0.81, |cumulative| cumulative), Some(9));
    }
}
