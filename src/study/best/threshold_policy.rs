//! Searches for the threshold policy, of one or two bounds on gauges, that comes closest to best play within a limit
//! on the risk. Reports call it the rule of thumb.
//!
//! The search is a coarse-to-fine line search on each bound, and then a grid search on pairs of the best bounds. Each
//! candidate is evaluated as a real scenario, so its odds are those that the user gets by pasting its keys.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use super::frontier::{Frontier, evaluate_own_policy, is_within_limit};
use crate::engine::{Answer, Effort, OptimalPolicy, Options, ScenarioMdp};
use crate::rules::{ATTEMPTS, GaugeBound, HOLD_LABEL, Tallies};
use crate::scenario::{Draft, Scenario};
use crate::study::progress;
use crate::{Location, Result};

/// The units of progress that one search advances. Its caller announces them.
pub const PROGRESS_UNITS: usize = 8;

/// The range of the number of candidates that are evaluated, whatever each one costs.
const MIN_EVALUATION_COUNT: usize = 16;
const MAX_EVALUATION_COUNT: usize = 1_200;
/// The number of evaluations that the line search on one bound needs.
const EVALUATIONS_PER_BOUND: usize = 12;
/// The number of best single bounds that are also tried in pairs.
const PAIRED_BOUND_COUNT: usize = 3;
/// The minimum gain for which a second bound is added, as a fraction of the goal's largest value.
const MIN_SECOND_BOUND_GAIN: f64 = 0.01;

/// A policy that uses only the plan's caution keys.
pub struct ThresholdPolicy {
    /// The paths and values of the caution keys to set. With none, the policy casts whenever possible.
    pub keys: Vec<(String, i64)>,
    /// The paths of the scenario's own caution keys that must be removed.
    pub removed_paths: Vec<String>,
    /// The bounds that `keys` set.
    pub bounds: Vec<GaugeBound>,
    /// The policy's odds.
    pub odds: Answer,
}

/// The inputs of the search.
pub struct ThresholdProblem<'a> {
    pub draft: &'a Draft,
    pub scenario: &'a Scenario,
    pub frontier: &'a Frontier,
    pub solver: &'a ScenarioMdp,
    /// The optimal policy to approximate.
    pub policy: &'a OptimalPolicy,
    pub limit: f64,
}

/// The lower or the upper bound of one gauge.
struct BoundKey {
    path: String,
    /// The candidate values, from the loosest to the strictest.
    values: Vec<i64>,
}

/// A candidate policy, as an index into the bound keys and an index into that key's values for each of its bounds.
type Thresholds = Vec<(usize, usize)>;

impl ThresholdProblem<'_> {
    /// Returns `None` if the player may not hold, or if no candidate is within the limit and ever casts.
    /// `search_effort` sets the number of candidates, and the result's odds cover `tallies`.
    pub fn solve(&self, tallies: Tallies, search_effort: Effort, options: &Options) -> Result<Option<ThresholdPolicy>> {
        if !self.scenario.plan.may_hold() {
            options.advance_progress(PROGRESS_UNITS as f64);
            return Ok(None);
        }
        let gauge_paths = self.scenario.manual().gauges.iter().flat_map(|gauge| gauge.bound_paths());
        let mut explicit_paths =
            gauge_paths.filter(|path| self.draft.settings.get_shared(path).is_some()).collect_vec();
        let mut base = self.draft.clone();
        for path in &explicit_paths {
            base.settings.unset(path);
        }
        let max_evaluations = self
            .solver
            .estimate_solve_count(search_effort.divide_by(2))
            .clamp(MIN_EVALUATION_COUNT, MAX_EVALUATION_COUNT);
        let mut bound_keys = self.list_bound_keys();
        bound_keys.truncate(max_evaluations / EVALUATIONS_PER_BOUND);

        let mut search =
            ThresholdSearch { problem: self, base, bound_keys, max_evaluations, options, results: BTreeMap::new() };
        let best = search.find_best()?;
        options.advance_progress(PROGRESS_UNITS as f64 - search.compute_progress());
        let Some(thresholds) = best else { return Ok(None) };

        let keys = search.to_keys(&thresholds);
        explicit_paths.retain(|explicit_path| keys.iter().all(|(path, _)| path != explicit_path));
        let scenario = search.build_scenario(&thresholds)?;
        let odds =
            evaluate_own_policy(&scenario, tallies, &self.frontier.objective, &progress::suppress_progress(options))?;
        let ever_casts = odds.of(ATTEMPTS).is_some_and(|attempts| attempts.mean.value > 0.0);
        Ok(ever_casts.then(|| ThresholdPolicy {
            keys,
            removed_paths: explicit_paths,
            bounds: scenario.plan.caution().into(),
            odds,
        }))
    }

    /// Returns both bounds of every gauge that varies, ordered by how well each separates casting from holding.
    fn list_bound_keys(&self) -> Vec<BoundKey> {
        let [means_when_casting, means_when_holding] = self.compute_mean_readings();
        let mut scored_keys: Vec<(f64, BoundKey)> = Vec::new();
        for (index, &gauge_id) in self.scenario.plan.tracked_gauges().iter().enumerate() {
            let gauge = &self.scenario.manual().gauges[gauge_id];
            let readings: BTreeSet<i64> = self.solver.gauge_values().map(|readings| readings[index]).collect();
            let separation = (means_when_casting[index] - means_when_holding[index]) / readings.len() as f64;
            let is_allowed = |reading: &i64| gauge.range.contains(reading);
            let min_values = readings.iter().copied().skip(1).filter(is_allowed).collect();
            let max_values = readings.iter().copied().rev().skip(1).filter(is_allowed).collect();
            let [min_path, max_path] = gauge.bound_paths();
            scored_keys.push((separation, BoundKey { path: min_path, values: min_values }));
            scored_keys.push((-separation, BoundKey { path: max_path, values: max_values }));
        }
        // A script's own key can hide the plan's key of the same path.
        let keys = self.scenario.settings.keys();
        scored_keys.retain(|(_, bound)| {
            !bound.values.is_empty() && keys.find(&bound.path).is_some_and(|(_, key)| key.is_shared)
        });
        scored_keys.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        scored_keys.into_iter().map(|(_, bound)| bound).collect()
    }

    /// Returns each tracked gauge's probability-weighted mean where the optimal policy casts, and where it holds.
    fn compute_mean_readings(&self) -> [Vec<f64>; 2] {
        let gauge_count = self.scenario.plan.tracked_gauges().len();
        let mut weights = [f64::MIN_POSITIVE; 2];
        let mut sums = [vec![0.0; gauge_count], vec![0.0; gauge_count]];
        self.solver.visit_decisions(self.policy, |decision| {
            let Some(choice) = decision.choice else { return };
            let group = usize::from(choice == HOLD_LABEL);
            weights[group] += decision.chance;
            for (sum, &reading) in sums[group].iter_mut().zip(decision.gauges) {
                *sum += decision.chance * reading as f64;
            }
        });
        [0, 1].map(|group| sums[group].iter().map(|sum| sum / weights[group]).collect())
    }
}

/// Returns up to `count` evenly spaced integers of `first..=last`, including both ends.
fn sample_evenly(first: usize, last: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    let gap_count = count.max(2) - 1;
    (0..=gap_count).map(move |step| first + (last - first) * step / gap_count).dedup()
}

struct ThresholdSearch<'a> {
    problem: &'a ThresholdProblem<'a>,
    /// The scenario without its own caution keys.
    base: Draft,
    bound_keys: Vec<BoundKey>,
    max_evaluations: usize,
    options: &'a Options,
    /// The goal and the risk of each candidate that has been evaluated.
    results: BTreeMap<Thresholds, (f64, f64)>,
}

impl ThresholdSearch<'_> {
    fn find_best(&mut self) -> Result<Option<Thresholds>> {
        let unbounded = self.select_best(vec![Thresholds::new()])?;
        let samples_per_bound = self.max_evaluations / 2 / self.bound_keys.len().max(1);
        let mut singles: Vec<Thresholds> =
            (0..self.bound_keys.len()).map(|key_index| self.search_line(key_index, samples_per_bound)).try_collect()?;
        singles.sort_by(|a, b| self.compare(a, b));
        let pairs = self.list_pairs(&singles);
        let simplest = self.select_best([unbounded].into_iter().chain(singles).collect())?;
        let best = self.select_best([simplest.clone()].into_iter().chain(pairs).collect())?;

        let ThresholdProblem { frontier, limit, .. } = *self.problem;
        let (best_goal, best_risk) = self.results[&best];
        let (simplest_goal, simplest_risk) = self.results[&simplest];
        let max_goal = frontier.corners.iter().map(|corner| corner.goal).fold(0.0, f64::max);
        let is_gain_small =
            frontier.objective.compute_gain(best_goal, simplest_goal) <= MIN_SECOND_BOUND_GAIN * max_goal;
        if is_gain_small && is_within_limit(simplest_risk, limit) {
            return Ok(Some(simplest));
        }
        Ok(is_within_limit(best_risk, limit).then_some(best))
    }

    /// Returns a grid of valid candidates for each pair of the best `singles`. In a pair, each bound ranges from its
    /// loosest value to its best value alone.
    fn list_pairs(&self, singles: &[Thresholds]) -> Vec<Thresholds> {
        let key_pairs: Vec<[(usize, usize); 2]> =
            singles.iter().take(PAIRED_BOUND_COUNT).map(|single| single[0]).array_combinations().collect();
        let side_len = (self.max_evaluations.saturating_sub(self.results.len()) / key_pairs.len().max(1)).isqrt();
        if side_len < 3 {
            return Vec::new();
        }
        let mut pairs = Vec::new();
        for [(first_key, first_best), (second_key, second_best)] in key_pairs {
            let values =
                sample_evenly(0, first_best, side_len).cartesian_product(sample_evenly(0, second_best, side_len));
            pairs.extend(values.map(|(first, second)| vec![(first_key, first), (second_key, second)]));
        }
        pairs.retain(|pair| self.build_scenario(pair).is_ok());
        pairs
    }

    /// Returns the best value of one bound, by repeatedly sampling the interval around the best sample.
    fn search_line(&mut self, key_index: usize, sample_count: usize) -> Result<Thresholds> {
        let mut first = 0;
        let mut last = self.bound_keys[key_index].values.len() - 1;
        loop {
            let samples = sample_evenly(first, last, sample_count.max(5)).collect_vec();
            let best = self.select_best(samples.iter().map(|&value_index| vec![(key_index, value_index)]).collect())?;
            if samples.len() > last - first {
                return Ok(best);
            }
            let position = samples.partition_point(|&value_index| value_index < best[0].1);
            first = samples[position.saturating_sub(1)];
            last = samples[(position + 1).min(samples.len() - 1)];
        }
    }

    /// Evaluates the new `candidates` in parallel, and returns the first of the best.
    fn select_best(&mut self, candidates: Vec<Thresholds>) -> Result<Thresholds> {
        let objective = &self.problem.frontier.objective;
        let evaluation_options = progress::suppress_progress(self.options);
        let pending = candidates.iter().filter(|candidate| !self.results.contains_key(*candidate)).collect_vec();
        let remaining_count = self.max_evaluations.saturating_sub(self.results.len());
        let new_results: Vec<(Thresholds, (f64, f64))> = pending
            .into_par_iter()
            .enumerate()
            .map(|(index, candidate)| {
                let scenario = self.build_scenario(candidate)?;
                let answer =
                    evaluate_own_policy(&scenario, objective.collect_tallies(), objective, &evaluation_options)?;
                if index < remaining_count {
                    self.options.advance_progress(PROGRESS_UNITS as f64 / self.max_evaluations as f64);
                }
                Ok((candidate.clone(), objective.get_goal_and_risk(&answer)))
            })
            .collect::<Result<_>>()?;
        self.results.extend(new_results);
        Ok(candidates.into_iter().min_by(|a, b| self.compare(a, b)).unwrap_or_default())
    }

    /// Returns the units of progress that have been advanced so far.
    fn compute_progress(&self) -> f64 {
        PROGRESS_UNITS as f64 * self.results.len().min(self.max_evaluations) as f64 / self.max_evaluations as f64
    }

    /// Orders the candidates within the limit first, by their goal; and then the others, by their risk.
    fn compare(&self, a: &Thresholds, b: &Thresholds) -> Ordering {
        let get_sort_key = |candidate: &Thresholds| {
            let (goal, risk) = self.results[candidate];
            let excess_risk = if is_within_limit(risk, self.problem.limit) { 0.0 } else { risk };
            // Comparing as `f32` treats values that differ only by rounding as equal.
            [excess_risk, self.problem.frontier.objective.compute_gain(0.0, goal), risk].map(|value| value as f32)
        };
        get_sort_key(a).partial_cmp(&get_sort_key(b)).unwrap_or(Ordering::Equal)
    }

    fn to_keys(&self, thresholds: &Thresholds) -> Vec<(String, i64)> {
        let bounds = thresholds.iter().map(|&(key_index, value_index)| (&self.bound_keys[key_index], value_index));
        bounds.map(|(key, value_index)| (key.path.clone(), key.values[value_index])).collect()
    }

    fn build_scenario(&self, thresholds: &Thresholds) -> Result<Scenario> {
        let mut draft = self.base.clone();
        for (path, value) in self.to_keys(thresholds) {
            draft.settings.set(&path, value.into(), &Location::named("a rule of thumb"));
        }
        draft.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_samples_include_both_ends_without_duplicates() {
        assert_eq!(sample_evenly(10, 30, 5).collect_vec(), [10, 15, 20, 25, 30]);
        assert_eq!(sample_evenly(0, 2, 9).collect_vec(), [0, 1, 2]);
        assert_eq!(sample_evenly(4, 4, 1).collect_vec(), [4]);
    }
}
