//! Forward propagation of accumulators through the chain, one event at a time. The cost is linear in the plan's length.

use super::accumulator::{Accumulator, SparseAccumulators};
use crate::chain::{
    BoundaryId, Chain, ChainEvent, Edge, NodeId, Outcome, PolicyTable, Stage, Termination, group_by_edge,
};
use crate::limits::{LimitExceeded, NEGLIGIBLE_PROBABILITY};

/// The distribution of trials over states, after a prefix of the plan.
pub struct Propagator<'a, A: Accumulator> {
    chain: &'a Chain,
    /// Indexed by pmf and edge.
    edge_summaries: Vec<Box<[A::EdgeSummary]>>,
    pub boundaries: SparseAccumulators<A>,
    /// Indexed by [`Termination`].
    terminals: [A; Termination::COUNT],
    /// The nodes of the current event, indexed by their offset in its stage.
    nodes: SparseAccumulators<A>,
    completed_event_count: usize,
    plan_event_count: usize,
    have_all_trials_ended: bool,
    /// The option to take at each choice point. With `None`, every option gets the full mass.
    pub policy: Option<&'a PolicyTable>,
    /// The choice points reached in the last event, with their probabilities.
    pub reached_choices: Vec<(NodeId, f64)>,
    cost: u64,
    max_cost: u64,
}

impl<'a, A: Accumulator> Propagator<'a, A> {
    /// `amounts` gives what each of the chain's rewards adds. `max_cost` is in edge visits.
    pub fn new(chain: &'a Chain, amounts: &[i64], plan_event_count: usize, max_cost: u64) -> Self {
        let summarize = |outcomes: &[Outcome]| {
            A::summarize_edge(outcomes.iter().map(|outcome| (outcome.probability, amounts[outcome.reward])))
        };
        let mut propagator = Propagator {
            chain,
            edge_summaries: chain.pmfs.iter().map(|pmf| group_by_edge(pmf).map(summarize).collect()).collect(),
            boundaries: SparseAccumulators::new(chain.boundary_count),
            terminals: Default::default(),
            nodes: SparseAccumulators::new(chain.stages.iter().map(|stage| stage.node_range.len()).max().unwrap_or(0)),
            completed_event_count: 0,
            plan_event_count: plan_event_count.max(1),
            have_all_trials_ended: false,
            policy: None,
            reached_choices: Vec::new(),
            cost: 0,
            max_cost,
        };
        propagator.restart_from(BoundaryId::START);
        propagator
    }

    /// Creates a propagator that tracks probability alone.
    pub fn without_rewards(chain: &'a Chain, plan_event_count: usize, max_cost: u64) -> Self {
        Self::new(chain, &vec![0; chain.rewards.len()], plan_event_count, max_cost)
    }

    /// Puts every trial in `boundary`, with the tally at 0.
    pub fn restart_from(&mut self, boundary: BoundaryId) {
        self.boundaries.clear();
        *self.boundaries.get_mut(boundary.index()) = A::initial();
        self.terminals = Default::default();
        self.have_all_trials_ended = false;
    }

    pub fn terminal(&self, termination: Termination) -> &A {
        &self.terminals[termination as usize]
    }

    /// Moves every trial through `event`.
    pub fn propagate_event(&mut self, event: ChainEvent) -> Result<(), LimitExceeded> {
        self.completed_event_count += 1;
        self.reached_choices.clear();
        if self.have_all_trials_ended {
            return Ok(());
        }
        let stage = self.chain.stage(event);
        let identity_edge = A::summarize_edge(std::iter::once((1.0, 0)));
        let mut next_index = 0;
        while let Some((boundary, accumulator)) = self.boundaries.take_next(next_index) {
            let entry = stage.entries[boundary].expect("every reachable boundary state has an entry node");
            // In a question's chain, several boundary states may share an entry node.
            match self.nodes.get_mut(stage.offset_of(entry)) {
                target if target.is_empty() => *target = accumulator,
                target => self.cost += target.add_inflow(&accumulator, &identity_edge),
            }
            next_index = boundary + 1;
        }
        self.have_all_trials_ended = next_index == 0;
        // One sweep in topological order is enough, unless a cycle sends mass backwards.
        loop {
            self.sweep_stage(stage)?;
            if !self.chain.has_cycles {
                return Ok(());
            }
            if self.nodes.total_mass() < NEGLIGIBLE_PROBABILITY / (2 * self.plan_event_count) as f64 {
                self.nodes.clear();
                return Ok(());
            }
        }
    }

    fn sweep_stage(&mut self, stage: &Stage) -> Result<(), LimitExceeded> {
        let graph = &self.chain.graph;
        let mut cost = self.cost + (stage.node_range.len() + self.chain.boundary_count) as u64 / 64 + 1;
        let mut next_offset = 0;
        while cost <= self.max_cost
            && let Some((offset, source)) = self.nodes.take_next(next_offset)
        {
            let node = NodeId::new(stage.node_range.start + offset);
            let mut edges = graph.edges_of(node);
            if let Some(policy) = self.policy
                && self.chain.choices[node].is_some()
            {
                // Every option has the same edge summary: probability 1 and no reward.
                edges = std::slice::from_ref(&edges[policy.get_edge(self.completed_event_count - 1, stage, node)]);
                self.reached_choices.push((node, source.mass()));
            }
            for (edge, summary) in edges.iter().zip(&self.edge_summaries[graph.nodes[node].pmf]) {
                let target = match *edge {
                    Edge::SameStep(to) | Edge::NextStep(to) => self.nodes.get_mut(stage.offset_of(to)),
                    Edge::Boundary(to) => self.boundaries.get_mut(to.index()),
                    Edge::Terminal(termination) => &mut self.terminals[termination as usize],
                };
                cost += target.add_inflow(&source, summary);
            }
            next_offset = offset + 1;
            cost += 1;
        }
        self.cost = cost;
        if self.is_within_budget() { Ok(()) } else { Err(LimitExceeded::Length) }
    }

    /// Returns whether the cost so far extrapolates to far more than the budget. The margin is wide, since all trials
    /// may end long before the plan does.
    pub fn is_projected_over_budget(&self) -> bool {
        let projected_cost = self.cost as f64 * self.plan_event_count as f64 / self.completed_event_count as f64;
        self.cost > self.max_cost / 4 && projected_cost > 12.0 * self.max_cost as f64
    }

    pub fn is_within_budget(&self) -> bool {
        self.cost <= self.max_cost
    }

    /// Merges the trials that are in a boundary state or have completed, which excludes truncated and failed ones.
    pub fn merge_valid_trials(&mut self) -> A {
        let mut merged = self.terminal(Termination::Completed).clone();
        let identity_edge = A::summarize_edge(std::iter::once((1.0, 0)));
        for (_, accumulator) in self.boundaries.iter() {
            self.cost += merged.add_inflow(accumulator, &identity_edge);
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use spellodds_core::rules::SUCCESS;

    use super::*;
    use crate::chain::fixtures::*;
    use crate::exact::moments::Moments;

    #[test]
    fn cycle_gives_the_moments_of_a_geometric_distribution() {
        let outcomes = vec![(0.75, vec![(SUCCESS, 1)], to_node(0)), (0.25, vec![], to_boundary(0))];
        let chain = Chain { has_cycles: true, ..create_casting_chain(vec![outcomes]) };
        let amounts = chain.collect_signed_amounts(SUCCESS);
        let mut propagator = Propagator::<Moments>::new(&chain, &amounts, 1, u64::MAX);
        propagator.propagate_event(CAST).unwrap();
        let moments = propagator.merge_valid_trials();
        // With p = 1/4, the mean is (1 − p) / p and the variance is (1 − p) / p².
        assert!((moments.mean() - 3.0).abs() < 1e-11 && (moments.sd().powi(2) - 12.0).abs() < 1e-9);
        assert_eq!(
            Propagator::<Moments>::new(&chain, &amounts, 1, 10).propagate_event(CAST),
            Err(LimitExceeded::Length)
        );
    }
}
