//! The public interface to a scenario's MDP: its frontier, and the policy and odds of each corner.

use spellodds_core::rules::{ATTEMPTS, Plan, Tallies, Tally};
use spellodds_core::{Error, Result};

use super::decisions::{Decision, visit_policy};
use super::frontier::{FrontierCorner, FrontierSearch, TYPICAL_PRICE_COUNT};
use super::induction::{BackwardInduction, RiskPrice, collect_reward_values};
use super::objective::MdpObjective;
use super::rollout::RolloutSampler;
use crate::answer::Answer;
use crate::chain::{Chain, ChainEvent, ChainUsage, PolicyTable, Termination};
use crate::exact::{self, SolveOptions};
use crate::job::Job;
use crate::limits::{
    Effort, EngineResult, LimitExceeded, MAX_TRUNCATED_PROBABILITY, NEGLIGIBLE_PROBABILITY, split_limit_error,
};
use crate::model::Model;
use crate::odds::Odds;
use crate::options::{Approach, Method, Options, OutputSelection};
use crate::progress::ProgressSpan;
use crate::question::{Monitor, MonitoredPlan, ProductChain, Question, build_product};
use crate::sampling;
use crate::spell_tally::add_dependencies;

const EXPLORE_PROGRESS_UNITS: usize = 2;
const FRONTIER_PROGRESS_UNITS: usize = 6;
/// A probability this close to 1 may be exactly 1.
const CERTAINTY_TOLERANCE: f64 = 1e-9;

/// The optimal policy of one corner.
pub struct OptimalPolicy(PolicyTable);

/// The MDP of a scenario: every state that a player who is free to choose can reach.
pub struct ScenarioMdp {
    plan: Plan,
    events: Vec<ChainEvent>,
    chain: Chain,
    objective: MdpObjective,
    tallies: Tallies,
    effort: Effort,
}

impl ScenarioMdp {
    /// The progress units that [`Self::new`] adds to the total. It and one call of [`Self::compute_frontier`] complete
    /// them.
    pub const PROGRESS_UNITS: usize = EXPLORE_PROGRESS_UNITS + FRONTIER_PROGRESS_UNITS;

    /// Explores `plan`. The odds of a policy will cover `tallies` and those of `objective`. Returns `Ok(Err(limit))` if
    /// the MDP is too large.
    pub fn new(
        model: &dyn Model,
        plan: &Plan,
        objective: MdpObjective,
        tallies: Tallies,
        options: &Options,
    ) -> Result<std::result::Result<Self, LimitExceeded>> {
        let plan = plan.for_best_play(objective.first_hit_sources());
        let metric_tallies = objective.metrics().into_iter().flatten().map(|metric| metric.tally).collect();
        let tallies = add_dependencies(tallies.union(metric_tallies));
        let requested = tallies.union(objective.reward_tallies().into_iter().flatten().collect());

        options.add_progress_total(Self::PROGRESS_UNITS);
        let mut job = Job::new(model, &plan, options);
        job.explore_progress_units = EXPLORE_PROGRESS_UNITS as f64;
        let ProductChain { chain, events } =
            match split_limit_error(build_checked_mdp(&job, requested, &objective.questions))? {
                Ok(product) => product,
                Err(limit) => {
                    options.advance_progress(FRONTIER_PROGRESS_UNITS as f64);
                    return Ok(Err(limit));
                }
            };
        let effort = job.exact_effort();
        Ok(Ok(ScenarioMdp { plan, events, chain, objective, tallies, effort }))
    }

    fn create_induction<'a>(&'a self, options: &'a Options) -> BackwardInduction<'a> {
        let mut rewards = collect_reward_values(&self.chain, self.objective.reward_tallies());
        for reward in &mut rewards {
            reward.goal = self.objective.orient_goal(reward.goal);
        }
        BackwardInduction::new(&self.chain, &self.events, &rewards, options)
    }

    /// Returns the corners by ascending risk, or one corner if there is no risk. They are densest near `focus_risk`.
    pub fn compute_frontier(&self, focus_risk: Option<f64>, options: &Options) -> Result<Vec<FrontierCorner>> {
        let progress = ProgressSpan::new(options, FRONTIER_PROGRESS_UNITS as f64);
        let induction = self.create_induction(options);
        let search = FrontierSearch { induction: &induction, focus_risk, progress: &progress };
        let mut corners = match self.objective.risk {
            Some(_) => search.find_corners()?,
            None => vec![search.solve_corner(RiskPrice::ZERO)?],
        };
        for corner in &mut corners {
            // Adding 0 turns -0 into 0.
            corner.goal = self.objective.orient_goal(corner.goal) + 0.0;
            self.resolve_extreme_probabilities(corner, &induction, options)?;
        }
        Ok(corners)
    }

    /// Makes each probability of `corner` 1 only if it is certain under the corner's policy, and 0 only if impossible.
    /// Backward induction cannot tell, so a value at either end is checked by forward propagation.
    fn resolve_extreme_probabilities(
        &self,
        corner: &mut FrontierCorner,
        induction: &BackwardInduction<'_>,
        options: &Options,
    ) -> Result<()> {
        for (value, tally) in [&mut corner.goal, &mut corner.risk].into_iter().zip(self.objective.chance_tallies()) {
            let Some(tally) = tally else { continue };
            let may_be_certain = *value >= 1.0 - CERTAINTY_TOLERANCE;
            let may_hide_occurrences = *value == 0.0 && !self.chain.is_complete();
            if !may_be_certain && !may_hide_occurrences {
                continue;
            }
            let policy = induction.compute_policy(corner.price)?;
            let answer = self.solve_policy(&policy, [ATTEMPTS, tally].into_iter().collect(), options)?;
            let Some(odds) = answer.of(tally) else { continue };
            *value = answer.estimate_chance(*value, odds.min > 0, odds.max == Some(0)).value;
        }
        Ok(())
    }

    /// Returns the policy of `corner`.
    pub fn compute_policy(&self, corner: &FrontierCorner, options: &Options) -> Result<OptimalPolicy> {
        self.create_induction(options).compute_policy(corner.price).map(OptimalPolicy)
    }

    /// Returns the exact odds of `policy`, and a simulation of it unless `options.approach` prefers exact answers.
    pub fn evaluate_policy(&self, policy: &OptimalPolicy, options: &Options) -> Result<Odds> {
        let exact = self.solve_policy(&policy.0, self.tallies, options)?;
        let sampled = match options.approach {
            Approach::Only(Method::Exact) | Approach::PreferExact => None,
            _ => {
                options.add_progress_total(1);
                let sampler = RolloutSampler::new(&self.chain, &self.events, &policy.0, self.tallies);
                Some(sampling::run_simulation(&sampler, &self.plan, self.tallies, options)?)
            }
        };
        Ok(Odds { exact: Some(exact), sampled, exceeded_limit: None, coverage: None })
    }

    fn solve_policy(&self, policy: &PolicyTable, tallies: Tallies, options: &Options) -> Result<Answer> {
        let settings = SolveOptions {
            events: &self.events,
            checkpoints: &[self.events.len()],
            policy: Some(policy),
            effort: Effort(4.0 * self.effort.0),
            progress_units: 0.0,
            options,
        };
        match split_limit_error(exact::solve_chain(
            &self.chain,
            OutputSelection::summary(add_dependencies(tallies)),
            settings,
        ))? {
            Ok(mut answers) => Ok(answers.remove(0)),
            Err(limit) => {
                Err(Error::failure(format!("too large for the odds of best play: {limit}"))
                    .with_advice("shorten the plan"))
            }
        }
    }

    /// Calls `visit` with each decision that `policy` can reach, in the order of the plan's events.
    pub fn visit_decisions(&self, policy: &OptimalPolicy, visit: impl FnMut(Decision<'_>)) {
        visit_policy(&self.chain, &self.events, &policy.0, visit);
    }

    /// Iterates over the tracked gauges at every choice point that any policy can reach.
    pub fn gauge_values(&self) -> impl Iterator<Item = &[i64]> {
        self.chain.choices.iter().flatten().map(|choice| &*choice.gauges)
    }

    /// Estimates how many scenarios of this size, each with a fixed policy, can be solved within `effort`.
    pub fn estimate_solve_count(&self, effort: Effort) -> usize {
        let nanoseconds = 40 * self.chain.path_cost + 4 * self.chain.count_edge_visits(&self.events) + 100_000;
        (effort.max_sampling_nanoseconds() / nanoseconds as f64) as usize
    }
}

/// Explores the MDP. Checks that its frontier is within the budget, and that no policy is likely to fail or be
/// truncated.
fn build_checked_mdp(job: &Job<'_>, requested: Tallies, questions: &[Question]) -> EngineResult<ProductChain> {
    let ProductChain { chain, events } = build_mdp(job, requested, questions)?;
    if TYPICAL_PRICE_COUNT * chain.count_edge_visits(&events) > 2 * job.exact_effort().max_edge_visits() {
        return Err(LimitExceeded::Length.into());
    }
    let maximize = |termination| BackwardInduction::maximize_probability(&chain, &events, termination, job.options);
    if let Some(error) = &chain.failure
        && maximize(Termination::Failed)? > NEGLIGIBLE_PROBABILITY
    {
        return Err(error.clone().into());
    }
    if chain.is_truncated && maximize(Termination::Truncated)? > MAX_TRUNCATED_PROBABILITY {
        return Err(LimitExceeded::Paths.into());
    }
    Ok(ProductChain { chain, events })
}

/// Explores the rules, in product with the monitor of any `questions`.
fn build_mdp(job: &Job<'_>, requested: Tallies, questions: &[Question]) -> EngineResult<ProductChain> {
    if questions.is_empty() {
        return Ok(ProductChain {
            chain: job.build_chain(requested, ChainUsage::General)?,
            events: job.events.clone(),
        });
    }
    let copied = requested.difference(Tally::QUESTION_VALUES.into_iter().collect());
    let monitor = Monitor::new(questions, copied.iter().map(|tally| (tally, tally)).collect());
    let plan = MonitoredPlan::new(job.plan, &monitor, Some);
    let chain = job.build_chain(plan.collect_requested(), ChainUsage::General)?;
    build_product(&monitor, &[plan], &[chain], None, job.exact_effort(), job.options)
}
