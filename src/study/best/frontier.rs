//! The Pareto frontier of one scenario: the best expected goal for each expected risk.

use super::objective::{PlayObjective, clamp_to_open_unit_interval};
use crate::Result;
use crate::engine::{Answer, Approach, FrontierCorner, Options, OutputSelection, ScenarioMdp};
use crate::rules::Tallies;
use crate::scenario::Scenario;
use crate::study::evaluation::Evaluation;
use crate::study::question::attach_play_values;

/// The relative tolerance for rounding when a risk is compared with its limit.
const LIMIT_TOLERANCE: f64 = 1e-11;

/// The best goal that any policy reaches for each amount of risk.
#[derive(Clone, Debug)]
pub struct Frontier {
    /// The goal and the risk.
    pub objective: PlayObjective,
    /// The vertices, by ascending risk. A random mixture of two policies reaches any point between them.
    pub corners: Vec<FrontierCorner>,
    /// The odds of the scenario's own policy.
    pub own_answer: Answer,
}

pub(super) fn is_within_limit(risk: f64, limit: f64) -> bool {
    risk <= limit * (1.0 + LIMIT_TOLERANCE)
}

/// Evaluates the scenario under its own policy, exactly if that fits the effort.
pub(super) fn evaluate_own_policy(
    scenario: &Scenario,
    tallies: Tallies,
    objective: &PlayObjective,
    options: &Options,
) -> Result<Answer> {
    options.add_progress_total(1);
    let options = Options { approach: Approach::PreferExact, ..options.clone() };
    let case = Evaluation::Odds(OutputSelection::summary(tallies)).run(scenario, &options)?;
    let mut answer = case.odds.preferred_answer().clone();
    attach_play_values(scenario, objective.iter_measures(), &mut answer, &options)?;
    Ok(answer)
}

impl Frontier {
    /// Solves the frontier alone. Returns `None` if that exceeds the options' effort.
    pub fn solve_within_effort(
        scenario: &Scenario,
        objective: PlayObjective,
        options: &Options,
    ) -> Result<Option<Self>> {
        let options = Options { approach: Approach::PreferExact, ..options.clone() };
        let Ok(solver) = scenario.build_best_play(objective.to_engine_objective(), Tallies::default(), &options)?
        else {
            return Ok(None);
        };
        Self::solve(&solver, scenario, objective.collect_tallies(), objective, &options).map(Some)
    }

    /// Solves the frontier, most finely near the risk of the scenario's own policy, whose odds cover `tallies`.
    pub(super) fn solve(
        solver: &ScenarioMdp,
        scenario: &Scenario,
        tallies: Tallies,
        objective: PlayObjective,
        options: &Options,
    ) -> Result<Self> {
        let own_answer = evaluate_own_policy(scenario, tallies, &objective, options)?;
        let (_, own_risk) = objective.get_goal_and_risk(&own_answer);
        Ok(Frontier { corners: solver.compute_frontier(Some(own_risk), options)?, objective, own_answer })
    }

    /// Returns the index of the best corner whose risk is at most `limit`.
    pub fn find_best_corner(&self, limit: f64) -> Option<usize> {
        self.corners.iter().rposition(|corner| is_within_limit(corner.risk, limit))
    }

    /// Returns the best goal at a risk of at most `limit`, by linear interpolation between two corners.
    pub fn interpolate_goal(&self, limit: f64) -> f64 {
        let index = self.find_best_corner(limit).unwrap_or(0);
        let left = self.corners[index];
        let Some(right) = self.corners.get(index + 1) else { return left.goal };
        if limit <= left.risk {
            return left.goal;
        }
        let goal = left.goal + (right.goal - left.goal) * ((limit - left.risk) / (right.risk - left.risk));
        // A mixture of two policies with different chances is neither impossible nor certain.
        if self.objective.goal.is_rate() { clamp_to_open_unit_interval(goal) } else { goal }
    }
}
