//! Solves the MDP by backward induction, with Gauss–Seidel value iteration inside an event that has cycles.

use std::ops::{Add, Mul};

use serde::{Deserialize, Serialize};
use spellodds_core::rules::Tally;
use spellodds_core::{Error, Result};

use crate::chain::{BoundaryId, Chain, ChainEvent, Edge, Outcome, PolicyTable, Stage, Termination, group_by_edge};
use crate::limits::MAX_CALLS_PER_EVENT;
use crate::options::Options;

/// Values with a smaller relative difference than this differ only by rounding.
pub const TIE_TOLERANCE: f64 = 1e-12;

/// The expected future goal and risk. A goal that is minimized is stored negated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StateValue {
    pub goal: f64,
    pub risk: f64,
}

impl Add for StateValue {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        StateValue { goal: self.goal + other.goal, risk: self.risk + other.risk }
    }
}

impl Mul<f64> for StateValue {
    type Output = Self;

    #[inline]
    fn mul(self, probability: f64) -> Self {
        StateValue { goal: self.goal * probability, risk: self.risk * probability }
    }
}

impl StateValue {
    fn has_converged_from(self, previous: Self) -> bool {
        let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-2 * TIE_TOLERANCE * a.abs().max(b.abs());
        is_close(self.goal, previous.goal) && is_close(self.risk, previous.risk)
    }
}

/// Returns what each of the chain's rewards adds to the goal's tally and the risk's.
pub fn collect_reward_values(chain: &Chain, tallies: [Option<Tally>; 2]) -> Vec<StateValue> {
    let [goals, risks] =
        tallies.map(|tally| tally.map_or_else(|| vec![0; chain.rewards.len()], |tally| chain.collect_amounts(tally)));
    goals.into_iter().zip(risks).map(|(goal, risk)| StateValue { goal: goal as f64, risk: risk as f64 }).collect()
}

/// The Lagrange multiplier of risk: the amount of goal that one unit of risk costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RiskPrice(pub f64);

impl RiskPrice {
    /// Maximizes the goal, and breaks ties by risk.
    pub const ZERO: Self = RiskPrice(0.0);
    /// Minimizes the risk, and breaks ties by goal.
    pub const INFINITE: Self = RiskPrice(f64::INFINITY);

    /// Returns whether `candidate` is strictly better than `best`. A tie goes to the lower risk, and then to `best`.
    #[inline]
    fn prefers(self, candidate: StateValue, best: StateValue) -> bool {
        let goal_gain = candidate.goal - best.goal;
        let risk_reduction = best.risk - candidate.risk;
        let goal_tolerance = TIE_TOLERANCE * best.goal.abs();
        let risk_tolerance = TIE_TOLERANCE * best.risk;
        if self == RiskPrice::INFINITE {
            return risk_reduction > risk_tolerance || risk_reduction >= -risk_tolerance && goal_gain > goal_tolerance;
        }
        let advantage = goal_gain + self.0 * risk_reduction;
        let tolerance = goal_tolerance + self.0 * risk_tolerance;
        advantage > tolerance || advantage >= -tolerance && risk_reduction > risk_tolerance
    }
}

/// One of the chain's pmfs, reduced to what a Bellman backup reads.
struct BackupCoefficients {
    mean_reward: StateValue,
    edge_probabilities: Box<[f64]>,
}

impl BackupCoefficients {
    fn new(pmf: &[Outcome], rewards: &[StateValue]) -> Self {
        let weighted_rewards = pmf.iter().map(|outcome| rewards[outcome.reward] * outcome.probability);
        let sum_probabilities = |outcomes: &[Outcome]| outcomes.iter().map(|outcome| outcome.probability).sum();
        BackupCoefficients {
            mean_reward: weighted_rewards.fold(StateValue::default(), Add::add),
            edge_probabilities: group_by_edge(pmf).map(sum_probabilities).collect(),
        }
    }
}

pub struct BackwardInduction<'a> {
    chain: &'a Chain,
    events: &'a [ChainEvent],
    /// Indexed by pmf.
    coefficients: Vec<BackupCoefficients>,
    /// Indexed by node.
    is_choice: Vec<bool>,
    /// Indexed by [`Termination`].
    terminal_values: [StateValue; Termination::COUNT],
    options: &'a Options,
}

impl<'a> BackwardInduction<'a> {
    /// `rewards` gives the value of each of the chain's rewards.
    pub fn new(chain: &'a Chain, events: &'a [ChainEvent], rewards: &[StateValue], options: &'a Options) -> Self {
        BackwardInduction {
            chain,
            events,
            coefficients: chain.pmfs.iter().map(|pmf| BackupCoefficients::new(pmf, rewards)).collect(),
            is_choice: chain.choices.iter().map(Option::is_some).collect(),
            terminal_values: Default::default(),
            options,
        }
    }

    /// Returns the maximum, over all policies, of the probability that a trial ends with `termination`.
    pub fn maximize_probability(
        chain: &Chain,
        events: &[ChainEvent],
        termination: Termination,
        options: &Options,
    ) -> Result<f64> {
        let mut induction = BackwardInduction::new(chain, events, &collect_reward_values(chain, [None; 2]), options);
        induction.terminal_values[termination as usize].goal = 1.0;
        Ok(induction.compute_value(RiskPrice::ZERO)?.goal)
    }

    /// Returns the value of the initial state under the optimal policy for `price`.
    pub fn compute_value(&self, price: RiskPrice) -> Result<StateValue> {
        self.solve(price, |_| {})
    }

    /// Returns the optimal policy for `price`.
    pub fn compute_policy(&self, price: RiskPrice) -> Result<PolicyTable> {
        let mut actions_by_event = Vec::new();
        self.solve(price, |actions| actions_by_event.push(actions.into()))?;
        actions_by_event.reverse();
        Ok(PolicyTable(actions_by_event))
    }

    /// Calls `visit_actions` with the optimal option at each node of each event, from the last event to the first.
    fn solve(&self, price: RiskPrice, mut visit_actions: impl FnMut(&[u16])) -> Result<StateValue> {
        let mut boundary_values = vec![StateValue::default(); self.chain.boundary_count];
        let mut node_values = Vec::new();
        let mut actions = Vec::new();
        for stage in self.events.iter().rev().map(|&event| self.chain.stage(event)) {
            node_values.clear();
            node_values.resize(stage.node_range.len(), StateValue::default());
            actions.resize(stage.node_range.len(), 0);
            // One sweep in reverse topological order is enough, unless the stage has a cycle.
            for sweep_count in 1.. {
                self.options.check_cancelled()?;
                if self.sweep_stage(stage, price, &boundary_values, &mut node_values, &mut actions) {
                    break;
                }
                if sweep_count == MAX_CALLS_PER_EVENT {
                    return Err(Error::input("best play has no end: a loop lets the player gain without limit"));
                }
            }
            visit_actions(&actions);
            // A boundary state with no entry is unreachable at this event.
            for (value, entry) in boundary_values.iter_mut().zip(&stage.entries) {
                *value = entry.map(|node| node_values[stage.offset_of(node)]).unwrap_or_default();
            }
        }
        Ok(boundary_values[BoundaryId::START])
    }

    /// Applies a Bellman backup to each node of `stage`. Returns whether the values have converged.
    fn sweep_stage(
        &self,
        stage: &Stage,
        price: RiskPrice,
        boundary_values: &[StateValue],
        node_values: &mut [StateValue],
        actions: &mut [u16],
    ) -> bool {
        let graph = &self.chain.graph;
        let mut has_converged = true;
        for node in stage.nodes().rev() {
            let successor_values = graph.edges_of(node).iter().map(|&edge| match edge {
                Edge::SameStep(to) | Edge::NextStep(to) => node_values[stage.offset_of(to)],
                Edge::Boundary(to) => boundary_values[to],
                Edge::Terminal(termination) => self.terminal_values[termination as usize],
            });
            let value = if self.is_choice[node] {
                let (value, action) = successor_values
                    .zip(0..)
                    .reduce(|best, candidate| if price.prefers(candidate.0, best.0) { candidate } else { best })
                    .unwrap_or_default();
                actions[stage.offset_of(node)] = action;
                value
            } else {
                let BackupCoefficients { mean_reward, edge_probabilities } = &self.coefficients[graph.nodes[node].pmf];
                successor_values
                    .zip(edge_probabilities)
                    .fold(*mean_reward, |sum, (value, &weight)| sum + value * weight)
            };
            let previous = std::mem::replace(&mut node_values[stage.offset_of(node)], value);
            has_converged &= !self.chain.has_cycles || value.has_converged_from(previous);
        }
        has_converged
    }
}
