//! Computes the exact statistics of each tally from a chain.

use rayon::prelude::*;
use spellodds_core::rules::{ATTEMPTS, DOOM, Tally};

use super::accumulator::Accumulator;
use super::distribution::{MIN_TRIM_LEN, TRIM_PROBABILITY, TallyPmf};
use super::moments::Moments;
use super::propagate::Propagator;
use crate::answer::{Answer, TallyOdds};
use crate::chain::{Chain, ChainEvent, NodeId, PolicyTable, Termination};
use crate::limits::{Effort, EngineResult, LimitExceeded, NEGLIGIBLE_PROBABILITY, split_limit_error};
use crate::options::{Method, Options, OutputSelection};
use crate::spell_tally::get_rate_denominator;
use crate::statistics::Estimate;

/// Below this number of edge visits, solving is faster on one thread.
const MIN_PARALLEL_EDGE_VISITS: usize = 20_000;
/// Distributions are optional, so even a required exact answer spends no more than this on them.
const MAX_DISTRIBUTION_EFFORT: Effort = Effort(8.0);
/// A rate this close to 1 may be exactly 1.
const UNIT_RATE_TOLERANCE: f64 = 1e-9;
/// The maximum relative error of the probability that a trial is not rejected.
const MAX_CONDITIONAL_ERROR: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct SolveOptions<'a> {
    pub events: &'a [ChainEvent],
    /// The numbers of events after which an answer is computed, ascending.
    pub checkpoints: &'a [usize],
    /// The option to take at each choice point, if the chain has any.
    pub policy: Option<&'a PolicyTable>,
    pub effort: Effort,
    /// The progress units to report.
    pub progress_units: f64,
    pub options: &'a Options,
}

/// One tally at one checkpoint.
#[derive(Clone, Copy)]
struct TallySummary {
    moments: Moments,
    /// Whether a trial that was truncated or failed might have exceeded `moments.max`.
    is_max_unknown: bool,
    /// The probability of the trials that were not truncated, failed or rejected. `None` if there are none.
    valid_mass: Option<f64>,
}

/// Whether the bounds of a quantity over the valid trials also hold for the truncated ones.
#[derive(Clone, Copy)]
struct BoundStability {
    is_min_stable: bool,
    is_max_stable: bool,
}

struct ExactSolver<'a> {
    chain: &'a Chain,
    settings: SolveOptions<'a>,
    request: OutputSelection,
    /// The requested tallies, ascending.
    tallies: Vec<Tally>,
    /// The budgets of one tally, in edge visits.
    max_moments_cost: u64,
    max_distribution_cost: u64,
    progress_units_per_tally: f64,
    /// Whether failed trials count against a tally being certain.
    includes_failed_trials: bool,
}

/// The odds among the trials that a chain does not reject.
pub enum ConditionalAnswer {
    Solved(Answer),
    /// Every trial is rejected.
    Impossible,
    /// The other trials' probability is not well above the solver's error.
    TooRare,
}

/// Returns one answer for each checkpoint. `chain` must have been explored for `request.tallies`, which must include
/// the denominators of their rates.
pub fn solve_chain(chain: &Chain, request: OutputSelection, settings: SolveOptions<'_>) -> EngineResult<Vec<Answer>> {
    let solver = ExactSolver::new(chain, request, settings);
    solver.build_answers(&solver.summarize_tallies()?)
}

/// As [`solve_chain`] with one checkpoint, for a question's chain, which may reject trials.
pub fn solve_conditional(
    chain: &Chain,
    request: OutputSelection,
    settings: SolveOptions<'_>,
) -> EngineResult<ConditionalAnswer> {
    let solver = ExactSolver::new(chain, request, settings);
    let summaries = solver.summarize_tallies()?;
    for (&tally, summary) in solver.tallies.iter().zip(summaries.iter().flatten()) {
        let Some(valid_mass) = summary.valid_mass else { return Ok(ConditionalAnswer::Impossible) };
        let may_trim = request.distributions.contains(tally) && summary.moments.max >= MIN_TRIM_LEN as i64 - 1;
        let mut error = f64::MIN_POSITIVE + (summary.moments.mass() - valid_mass);
        error += if chain.has_cycles { NEGLIGIBLE_PROBABILITY } else { 0.0 };
        error += if may_trim { TRIM_PROBABILITY * settings.effort.max_edge_visits() as f64 } else { 0.0 };
        if error > MAX_CONDITIONAL_ERROR * valid_mass {
            return Ok(ConditionalAnswer::TooRare);
        }
    }
    Ok(ConditionalAnswer::Solved(solver.build_answers(&summaries)?.remove(0)))
}

/// Calls `visit` with each event's index, and the choice points that `policy` reaches in it with their probabilities.
pub fn visit_choices(
    chain: &Chain,
    events: &[ChainEvent],
    policy: &PolicyTable,
    mut visit: impl FnMut(usize, &[(NodeId, f64)]),
) {
    let mut propagator = Propagator::<Moments>::without_rewards(chain, events.len(), u64::MAX);
    propagator.policy = Some(policy);
    for (event_index, &event) in events.iter().enumerate() {
        propagator.propagate_event(event).expect("the budget is unlimited");
        visit(event_index, &propagator.reached_choices);
    }
}

impl<'a> ExactSolver<'a> {
    fn new(chain: &'a Chain, request: OutputSelection, settings: SolveOptions<'a>) -> Self {
        let tallies: Vec<Tally> = request.tallies.iter().collect();
        let raised_count = tallies.iter().filter(|&&tally| chain.raises_tally(tally)).count();
        let max_cost = settings.effort.max_edge_visits();
        ExactSolver {
            chain,
            settings,
            request,
            max_moments_cost: max_cost / raised_count.max(2) as u64,
            max_distribution_cost: max_cost.min(MAX_DISTRIBUTION_EFFORT.max_edge_visits()) / raised_count.max(2) as u64,
            progress_units_per_tally: settings.progress_units / tallies.len() as f64,
            // A tally that is never raised suggests that some of the rules lie beyond the failure.
            includes_failed_trials: raised_count < tallies.len(),
            tallies,
        }
    }

    fn iter_tallies(&self) -> impl IndexedParallelIterator<Item = Tally> {
        let is_small = self.chain.graph.edges.len() * self.settings.events.len() < MIN_PARALLEL_EDGE_VISITS;
        self.tallies.par_iter().copied().with_min_len(if is_small { usize::MAX } else { 1 })
    }

    /// Returns a summary for each tally and checkpoint.
    fn summarize_tallies(&self) -> EngineResult<Vec<Vec<TallySummary>>> {
        self.iter_tallies().map(|tally| self.compute_summaries(tally)).collect()
    }

    fn build_answers(&self, summaries: &[Vec<TallySummary>]) -> EngineResult<Vec<Answer>> {
        let odds_by_tally: Vec<Vec<TallyOdds>> = self
            .iter_tallies()
            .zip(summaries)
            .map(|(tally, tally_summaries)| {
                let denominator =
                    self.tallies.binary_search(&get_rate_denominator(tally)).expect("the denominator is requested");
                self.compute_odds(tally, tally_summaries, &summaries[denominator])
            })
            .collect::<EngineResult<_>>()?;

        let has_doom_curve = self.request.doom_curve && self.request.tallies.contains(DOOM);
        let doom_curve = if has_doom_curve { Some(self.compute_doom_curve()?) } else { None };
        let create_answer = |checkpoint: usize| Answer {
            method: Method::Exact,
            trials: None,
            seed: None,
            tallies: odds_by_tally.iter().map(|odds| odds[checkpoint].clone()).collect(),
            doom_curve: doom_curve.clone(),
        };
        Ok((0..self.settings.checkpoints.len()).map(create_answer).collect())
    }

    /// Propagates `amounts` through the plan, and calls `read` at each of `checkpoints`.
    fn propagate<A: Accumulator, T>(
        &self,
        amounts: &[i64],
        checkpoints: &[usize],
        max_cost: u64,
        progress_units: f64,
        read: impl Fn(&mut Propagator<'_, A>) -> T,
    ) -> EngineResult<Vec<T>> {
        let SolveOptions { events, policy, options, .. } = self.settings;
        let mut propagator = Propagator::new(self.chain, amounts, events.len(), max_cost);
        propagator.policy = policy;
        let mut results = Vec::with_capacity(checkpoints.len());
        let mut previous_checkpoint = 0;
        for &checkpoint in checkpoints {
            for &event in &events[previous_checkpoint..checkpoint] {
                options.check_cancelled()?;
                propagator.propagate_event(event)?;
                options.advance_progress(progress_units / events.len() as f64);
                if propagator.is_projected_over_budget() {
                    return Err(LimitExceeded::Length.into());
                }
            }
            results.push(read(&mut propagator));
            previous_checkpoint = checkpoint;
        }
        Ok(results)
    }

    /// Returns the stability of a quantity that is computed from `tallies`.
    fn get_stability(&self, tallies: &[Tally]) -> BoundStability {
        let stable = self.chain.stable_bounds;
        BoundStability {
            is_min_stable: tallies.iter().all(|&tally| stable.min.contains(tally)),
            is_max_stable: tallies.iter().all(|&tally| stable.max.contains(tally)),
        }
    }

    fn summarize_trials(&self, propagator: &mut Propagator<'_, Moments>, stability: BoundStability) -> TallySummary {
        let valid = propagator.merge_valid_trials();
        let truncated = propagator.terminal(Termination::Truncated);
        let failed = propagator.terminal(Termination::Failed);
        let mut moments = valid;
        moments.merge(truncated);
        // A truncated trial's tally is partial, so it says nothing about a bound that is known to be stable.
        if stability.is_min_stable && !valid.is_empty() {
            moments.min = valid.min;
        }
        if stability.is_max_stable && !valid.is_empty() {
            moments.max = valid.max;
        }
        if self.includes_failed_trials {
            moments.merge(failed);
        }
        TallySummary {
            moments,
            is_max_unknown: !truncated.is_empty() && !stability.is_max_stable || !failed.is_empty(),
            valid_mass: (!valid.is_empty()).then(|| valid.mass()),
        }
    }

    fn compute_summaries(&self, tally: Tally) -> EngineResult<Vec<TallySummary>> {
        let checkpoints = self.settings.checkpoints;
        let stability = self.get_stability(&[tally]);
        // Even if a question's value is never raised, its propagation shows whether any trial is accepted.
        let measures_acceptance = tally == Tally::QUESTION_VALUES[0] && self.chain.raises_tally(Tally::REJECTED);
        if !self.chain.raises_tally(tally) && !measures_acceptance {
            let is_max_unknown = self.chain.is_truncated && !stability.is_max_stable || self.chain.failure.is_some();
            self.settings.options.advance_progress(self.progress_units_per_tally);
            let summary = TallySummary { moments: Moments::initial(), is_max_unknown, valid_mass: Some(1.0) };
            return Ok(vec![summary; checkpoints.len()]);
        }
        let amounts = self.chain.collect_signed_amounts(tally);
        self.propagate(&amounts, checkpoints, self.max_moments_cost, self.progress_units_per_tally, |propagator| {
            self.summarize_trials(propagator, stability)
        })
    }

    fn compute_odds(
        &self,
        tally: Tally,
        summaries: &[TallySummary],
        denominators: &[TallySummary],
    ) -> EngineResult<Vec<TallyOdds>> {
        let mut odds: Vec<TallyOdds> = summaries.iter().map(|summary| self.convert_summary(tally, summary)).collect();
        self.set_rates(tally, &mut odds, denominators)?;
        if self.request.distributions.contains(tally) {
            let distributions = match odds.iter().zip(summaries).map(derive_trivial_pmf).collect() {
                Some(distributions) => distributions,
                None => split_limit_error(self.compute_distributions(tally))?.unwrap_or_default(),
            };
            for (odds, distribution) in odds.iter_mut().zip(distributions) {
                odds.set_distribution(Some(distribution));
            }
        }
        Ok(odds)
    }

    fn convert_summary(&self, tally: Tally, summary: &TallySummary) -> TallyOdds {
        let moments = &summary.moments;
        let is_unbounded = self.chain.unbounded_tallies.contains(tally) || summary.is_max_unknown && tally != ATTEMPTS;
        let max = (!is_unbounded).then_some(moments.max as u64);
        let chance = Estimate::from_probability(moments.positive_probability(), moments.min > 0, max == Some(0));
        // After a truncation, the chance may be above 0 although no explored path raises the tally.
        let mean = if max == Some(1) { chance.value } else { moments.mean().max(chance.value) };
        TallyOdds {
            tally,
            chance,
            mean: Estimate::exactly(mean),
            per_casting: None,
            sd: moments.sd(),
            min: moments.min as u64,
            max,
            percentiles: None,
            distribution: None,
        }
    }

    /// Sets `per_casting` at each checkpoint.
    fn set_rates(&self, tally: Tally, odds: &mut [TallyOdds], denominators: &[TallySummary]) -> EngineResult<()> {
        let denominator_tally = get_rate_denominator(tally);
        let is_min_known = !self.chain.is_truncated || self.get_stability(&[tally, denominator_tally]).is_min_stable;
        let mut differences = Vec::new();
        for (checkpoint, (odds, denominator)) in odds.iter_mut().zip(denominators).enumerate() {
            if denominator.moments.max == 0 {
                continue;
            }
            let rate = odds.mean.value / denominator.moments.mean().max(f64::MIN_POSITIVE);
            odds.per_casting = Some(Estimate::exactly(rate));
            if tally == denominator_tally || (rate - 1.0).abs() > UNIT_RATE_TOLERANCE {
                continue;
            }
            // Only reachability distinguishes "every casting" from "almost every casting".
            if differences.is_empty() {
                differences = self.compute_differences(tally, denominator_tally)?;
            }
            let difference = differences[checkpoint].moments;
            if difference.max <= 0 {
                odds.per_casting = Some(Estimate::from_probability(rate, difference.min == 0 && is_min_known, false));
            }
        }
        Ok(())
    }

    /// Returns the summary of `minuend - subtrahend` at each checkpoint.
    fn compute_differences(&self, minuend: Tally, subtrahend: Tally) -> EngineResult<Vec<TallySummary>> {
        let mut amounts = self.chain.collect_signed_amounts(minuend);
        for (amount, subtracted) in amounts.iter_mut().zip(self.chain.collect_signed_amounts(subtrahend)) {
            *amount -= subtracted;
        }
        let stability = self.get_stability(&[minuend, subtrahend]);
        self.propagate(&amounts, self.settings.checkpoints, u64::MAX, 0.0, |propagator| {
            self.summarize_trials(propagator, stability)
        })
    }

    fn compute_distributions(&self, tally: Tally) -> EngineResult<Vec<Vec<(u64, f64)>>> {
        let (unit, amounts) = self.chain.collect_reduced_amounts(tally);
        let amounts: Vec<i64> = amounts.into_iter().map(u64::cast_signed).collect();
        let read_pmf = |propagator: &mut Propagator<'_, TallyPmf>| {
            // Merging has a cost too, so the budget is checked after it.
            let pmf = propagator.merge_valid_trials();
            propagator.is_within_budget().then(|| pmf.list_values(unit))
        };
        let pmfs = self.propagate(&amounts, self.settings.checkpoints, self.max_distribution_cost, 0.0, read_pmf)?;
        Ok(pmfs.into_iter().collect::<Option<_>>().ok_or(LimitExceeded::Distribution)?)
    }

    fn compute_doom_curve(&self) -> EngineResult<Vec<f64>> {
        let events = self.settings.events;
        let checkpoints: Vec<usize> = (1..=events.len()).filter(|&count| events[count - 1].is_cast()).collect();
        let stability = self.get_stability(&[DOOM]);
        self.propagate(&self.chain.collect_signed_amounts(DOOM), &checkpoints, u64::MAX, 0.0, |propagator| {
            self.convert_summary(DOOM, &self.summarize_trials(propagator, stability)).chance.value
        })
    }
}

/// Returns the pmf of a constant or Bernoulli tally, which follows from its moments.
fn derive_trivial_pmf((odds, summary): (&TallyOdds, &TallySummary)) -> Option<Vec<(u64, f64)>> {
    match odds.max? {
        max if max == odds.min => Some(vec![(max, 1.0)]),
        1 => Some(vec![(0, summary.moments.zero_probability()), (1, odds.chance.value)]),
        _ => None,
    }
}
