//! Converts trial counts into estimates with 95% confidence intervals.
//!
//! Every interval is a score interval. It holds each true mean μ from which the sample mean m of n trials is at most
//! z standard errors away, with the standard error evaluated at μ and not at m:
//!
//! ```text
//! (m − μ)² ≤ z² × variance(μ) / n
//! ```
//!
//! The bounds are the roots of that quadratic in μ. Unlike the Wald interval, it keeps its coverage for rare events.

use spellodds_core::rules::{ATTEMPTS, SCORECARD, SUCCESS, Tallies, Tally};

use super::counts::{SampleSums, TrialCounts};
use crate::answer::{Answer, TallyOdds};
use crate::options::Method;
use crate::spell_tally::{get_base_tally, get_rate_denominator};
use crate::statistics::{Estimate, Z_95, wilson};

/// A residual variance below this fraction of the tally's variance is rounding error.
const VARIANCE_TOLERANCE: f64 = 1e-12;

/// A linear model of the variance near the sample mean m: variance(μ) = `variance` + `slope` × (μ − m).
#[derive(Clone, Copy)]
struct VarianceModel {
    variance: f64,
    /// The third central moment over the variance, which is the slope under exponential tilting. It is 1 for a Poisson
    /// count.
    slope: f64,
}

impl VarianceModel {
    fn new(sums: &SampleSums, mean: f64, pmf: &[(u64, f64)]) -> Self {
        let variance = compute_variance(sums).max(0.0);
        let cube = |x: f64| x * x * x;
        let third_moment: f64 = pmf.iter().map(|&(value, probability)| probability * cube(value as f64 - mean)).sum();
        VarianceModel { variance, slope: if variance > 0.0 { third_moment / variance } else { 0.0 } }
    }

    /// Returns the score interval of `mean`. With no variance, it allows for a deviation of 1 too rare to be observed.
    fn compute_interval(self, mean: f64, trial_count: f64) -> Estimate {
        let z2_over_n = Z_95.powi(2) / trial_count;
        let shift = if self.variance > 0.0 { z2_over_n * self.slope / 2.0 } else { 0.0 };
        let half_width =
            if self.variance > 0.0 { (z2_over_n * self.variance + shift * shift).sqrt() } else { z2_over_n };
        Estimate { value: mean, low: (mean + shift - half_width).max(0.0), high: mean + shift + half_width }
    }
}

/// Returns the population covariance of `a` and `b`. It is centred in integers, so a large mean costs no precision.
fn compute_covariance(sum_of_products: u128, a: &SampleSums, b: &SampleSums) -> f64 {
    let count = u128::from(a.count);
    let floor_a = a.sum / count;
    let floor_b = b.sum / count;
    let centred = (sum_of_products + floor_a * floor_b * count).wrapping_sub(floor_a * b.sum + floor_b * a.sum) as i128;
    let [fraction_a, fraction_b] = [a, b].map(|sums| (sums.sum % count) as f64 / count as f64);
    centred as f64 / count as f64 - fraction_a * fraction_b
}

fn compute_variance(sums: &SampleSums) -> f64 {
    compute_covariance(sums.sum_of_squares, sums, sums)
}

/// Estimates the `requested` tallies from trials of `planned_castings`. With no trial, the answer has no tallies.
pub fn estimate_answer(
    counts: &TrialCounts,
    planned_castings: u64,
    method: Method,
    seed: u64,
    requested: Tallies,
) -> Answer {
    let estimator = TallyEstimator { counts, planned_castings };
    let estimated = if counts.trial_count > 0 { requested } else { Tallies::default() };
    let tallies = estimated.iter().map(|tally| estimator.estimate_odds(tally)).collect();
    Answer { method, trials: Some(counts.trial_count), seed: Some(seed), tallies, doom_curve: None }
}

struct TallyEstimator<'a> {
    counts: &'a TrialCounts,
    planned_castings: u64,
}

/// The sample statistics of one tally.
struct TallySample {
    tally: Tally,
    sums: SampleSums,
    mean: Estimate,
    model: VarianceModel,
}

impl TallyEstimator<'_> {
    fn estimate_odds(&self, tally: Tally) -> TallyOdds {
        let histogram = &self.counts.histograms[tally.index()];
        let trial_count = self.counts.trial_count;
        let pmf: Option<Vec<(u64, f64)>> = histogram.list_entries().map(|entries| {
            entries.into_iter().map(|(value, count)| (value, count as f64 / trial_count as f64)).collect()
        });
        let sums = histogram.compute_sums();
        let sample_mean = sums.sum as f64 / trial_count as f64;
        let model = VarianceModel::new(&sums, sample_mean, pmf.as_deref().unwrap_or_default());
        let chance = wilson(trial_count - histogram.zero_count(), trial_count);
        let mean = if sums.max <= 1 { chance } else { model.compute_interval(sample_mean, trial_count as f64) };
        let mut odds = TallyOdds {
            tally,
            chance,
            mean,
            per_casting: self.estimate_rate(&TallySample { tally, sums, mean, model }),
            sd: model.variance.sqrt(),
            min: sums.min,
            max: Some(sums.max),
            percentiles: None,
            distribution: None,
        };
        odds.set_distribution(pmf);
        odds
    }

    /// The ratio estimator (Cochran, *Sampling Techniques*): its error is that of the mean of
    /// tally − rate × attempts, divided by the mean of the attempts. Returns `None` with no attempts.
    fn estimate_rate(&self, sample: &TallySample) -> Option<Estimate> {
        let attempts = self.counts.histograms[get_rate_denominator(sample.tally).index()].compute_sums();
        if attempts.sum == 0 {
            return None;
        }
        let trial_count = self.counts.trial_count as f64;
        let rate = sample.sums.sum as f64 / attempts.sum as f64;
        let mean_attempts = attempts.sum as f64 / trial_count;
        let residual = self.model_residual(sample, &attempts, rate);
        let numerator = if attempts.min == attempts.max {
            sample.mean
        } else {
            residual.compute_interval(sample.mean.value, trial_count)
        };

        let base = get_base_tally(sample.tally);
        let is_proportional = residual.variance == 0.0 && (base == ATTEMPTS || SCORECARD.contains(&base));
        let is_probability = (base == SUCCESS || is_proportional) && rate <= 1.0;
        Some(Estimate {
            value: rate,
            low: (numerator.low / mean_attempts).min(rate),
            high: (numerator.high / mean_attempts).clamp(rate, if is_probability { 1.0 } else { f64::INFINITY }),
        })
    }

    /// Returns the variance model of tally − `rate` × `attempts`.
    fn model_residual(&self, sample: &TallySample, attempts: &SampleSums, rate: f64) -> VarianceModel {
        let tally_variance = sample.model.variance;
        let attempts_variance = compute_variance(attempts);
        let covariance = if get_rate_denominator(sample.tally) == ATTEMPTS {
            let planned_products = sample.sums.sum * u128::from(self.planned_castings);
            compute_covariance(
                planned_products - self.counts.missed_products[sample.tally.index()],
                &sample.sums,
                attempts,
            )
        } else {
            // Products with one spell's attempts are not counted. The Cauchy–Schwarz bound gives the widest interval.
            -(tally_variance * attempts_variance.max(0.0)).sqrt()
        };
        let variance = tally_variance - 2.0 * rate * covariance + rate * rate * attempts_variance;
        let variance = if variance > VARIANCE_TOLERANCE * tally_variance { variance } else { 0.0 };
        // The residual's third moment is not counted. If the attempts explain most of the tally's variance, the rest is
        // modelled as a Bernoulli trial on each casting, whose variance p(1 − p) has the slope 1 − 2p.
        let slope = if variance > tally_variance / 2.0 { sample.model.slope } else { (1.0 - 2.0 * rate).max(-1.0) };
        VarianceModel { variance, slope }
    }
}

#[cfg(test)]
mod tests {
    use spellodds_core::rules::BACKLASH;

    use super::*;

    #[test]
    fn score_bounds_are_z_standard_errors_from_the_sample_mean() {
        let interval = VarianceModel { variance: 0.5, slope: 3.0 }.compute_interval(0.2, 200.0);
        for bound in [interval.low, interval.high] {
            let z_score = (0.2 - bound).abs() / ((0.5 + 3.0 * (bound - 0.2)) / 200.0).sqrt();
            assert!((z_score - 1.959_964).abs() < 1e-6);
        }
    }

    #[test]
    fn tally_proportional_to_attempts_has_no_residual_variance() {
        let mut counts = TrialCounts { trial_count: 300, ..TrialCounts::default() };
        for attempts in 1..=3 {
            counts.histograms[ATTEMPTS.index()].add(attempts, 100);
            counts.histograms[BACKLASH.index()].add(2 * attempts, 100);
            counts.missed_products[BACKLASH.index()] += u128::from(100 * 2 * attempts * (3 - attempts));
        }
        let odds = &estimate_answer(&counts, 3, Method::Simulate, 1, Tallies::default().with(BACKLASH)).tallies[0];
        let rate = odds.per_casting.unwrap();
        let expected_half_width = 1.959_964_f64.powi(2) / 300.0 / 2.0;
        assert_eq!((odds.mean.value, rate.value), (4.0, 2.0));
        assert!((rate.width() - 2.0 * expected_half_width).abs() < 1e-6, "{rate:?}");
    }
}
