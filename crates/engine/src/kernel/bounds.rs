//! Computes an upper bound on each tally in one trial, as the longest path through the chain weighted by its rewards.

use std::array::from_fn;

use crate::chain::{BoundaryId, Chain, ChainEvent, Edge, NodeId, Outcome, Stage, group_by_edge};
use crate::limits::MAX_CALLS_PER_EVENT;

/// The number of tallies that share one sweep of the chain.
const TALLIES_PER_SWEEP: usize = 8;
/// The maximum number of edge visits for the per-state method, which gives the tightest bounds.
const MAX_EDGE_VISITS: usize = 200_000;
/// A tally that still grows after this number of sweeps of a stage is assumed to grow on every iteration of a cycle.
const MAX_SWEEP_COUNT: usize = 4;
/// The executor stops an event after [`MAX_CALLS_PER_EVENT`] rounds, in each of which a trial takes at most two steps.
const MAX_STEPS_PER_EVENT: f64 = 2.0 * (MAX_CALLS_PER_EVENT + 1) as f64;

/// One amount for each tally of a sweep. Floats are exact up to 2^53, and every CPU has a vector maximum for them.
#[derive(Clone, Copy)]
struct AmountVector([f64; TALLIES_PER_SWEEP]);

impl AmountVector {
    const ZERO: Self = AmountVector([0.0; TALLIES_PER_SWEEP]);
    /// The weight of a path that must not be counted.
    const EXCLUDED: Self = AmountVector([f64::NEG_INFINITY; TALLIES_PER_SWEEP]);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        AmountVector(from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        AmountVector(from_fn(|lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] }))
    }
}

/// Returns an upper bound on each tally over `events`, or `None` if any reaches 2^53. `amounts_by_tally` gives what
/// each of the chain's rewards adds.
pub fn compute_upper_bounds(chain: &Chain, events: &[ChainEvent], amounts_by_tally: &[&[u64]]) -> Option<Vec<u64>> {
    let stage_costs: Vec<usize> =
        chain.stages.iter().map(|stage| chain.count_stage_edges(stage) + chain.boundary_count).collect();
    let cost = events.iter().fold(0_usize, |sum, event| sum.saturating_add(stage_costs[event.index()]));
    let is_per_state = cost <= MAX_EDGE_VISITS && !chain.has_cycles;
    let mut node_bounds = vec![AmountVector::ZERO; chain.graph.nodes.len()];
    let mut bounds = Vec::new();
    for amounts in amounts_by_tally.chunks(TALLIES_PER_SWEEP) {
        let mut paths =
            LongestPaths { chain, edge_weights: compute_edge_weights(chain, amounts), node_bounds: &mut node_bounds };
        let vector = if is_per_state { paths.bound_per_state(events) } else { paths.bound_per_event(events) };
        bounds.extend_from_slice(&vector.0[..amounts.len()]);
    }
    bounds.into_iter().map(|bound| (bound < (1_u64 << f64::MANTISSA_DIGITS) as f64).then_some(bound as u64)).collect()
}

/// Returns, for each pmf and edge, the maximum amounts among that edge's outcomes.
fn compute_edge_weights(chain: &Chain, amounts_by_tally: &[&[u64]]) -> Vec<Vec<AmountVector>> {
    let rewards: Vec<AmountVector> = (0..chain.rewards.len())
        .map(|reward| {
            AmountVector(from_fn(|lane| amounts_by_tally.get(lane).map_or(0.0, |amounts| amounts[reward] as f64)))
        })
        .collect();
    let find_max = |outcomes: &[Outcome]| {
        outcomes.iter().fold(AmountVector::ZERO, |max, outcome| max.max(rewards[outcome.reward]))
    };
    chain.pmfs.iter().map(|pmf| group_by_edge(pmf).map(find_max).collect()).collect()
}

struct LongestPaths<'a> {
    chain: &'a Chain,
    edge_weights: Vec<Vec<AmountVector>>,
    /// For each node, the maximum that a trial there can still gain.
    node_bounds: &'a mut [AmountVector],
}

impl LongestPaths<'_> {
    /// Dynamic programming backwards over `events`, with a bound for each boundary state.
    fn bound_per_state(&mut self, events: &[ChainEvent]) -> AmountVector {
        let mut boundary_bounds = vec![AmountVector::ZERO; self.chain.boundary_count];
        for stage in events.iter().rev().map(|&event| self.chain.stage(event)) {
            for node in stage.nodes().rev() {
                self.node_bounds[node] =
                    self.relax_node(node, |boundary| boundary_bounds[boundary], AmountVector::ZERO);
            }
            for (bound, entry) in boundary_bounds.iter_mut().zip(&stage.entries) {
                *bound = entry.map_or(AmountVector::ZERO, |node| self.node_bounds[node]);
            }
        }
        boundary_bounds[BoundaryId::START]
    }

    /// Sums the maximum that each event can add from any state. At most one of the events ends the trial.
    fn bound_per_event(&mut self, events: &[ChainEvent]) -> AmountVector {
        let mut stage_bounds = Vec::new();
        for stage in &self.chain.stages {
            stage_bounds
                .push([AmountVector::EXCLUDED, AmountVector::ZERO].map(|terminal| self.bound_stage(stage, terminal)));
        }
        events.iter().rev().fold(AmountVector::ZERO, |later_bound, event| {
            let [continuing_bound, overall_bound] = stage_bounds[event.index()];
            continuing_bound.plus(later_bound).max(overall_bound)
        })
    }

    /// Returns the maximum that one event adds, where the end of the trial has `terminal_weight`.
    fn bound_stage(&mut self, stage: &Stage, terminal_weight: AmountVector) -> AmountVector {
        self.node_bounds[stage.node_range.clone()].fill(AmountVector::ZERO);
        let mut max = AmountVector::ZERO;
        let mut is_growing = [false; TALLIES_PER_SWEEP];
        for _ in 0..if self.chain.has_cycles { MAX_SWEEP_COUNT } else { 1 } {
            is_growing = [false; TALLIES_PER_SWEEP];
            for node in stage.nodes().rev() {
                let bound = self.relax_node(node, |_| AmountVector::ZERO, terminal_weight);
                if self.chain.has_cycles {
                    is_growing = from_fn(|lane| is_growing[lane] || bound.0[lane] > self.node_bounds[node].0[lane]);
                }
                self.node_bounds[node] = bound;
                max = max.max(bound);
            }
        }
        // One step never completes a cycle, so it adds at most what one sweep finds.
        AmountVector(from_fn(|lane| if is_growing[lane] { max.0[lane] * MAX_STEPS_PER_EVENT } else { max.0[lane] }))
    }

    #[inline(always)]
    fn relax_node(
        &self,
        node: NodeId,
        get_boundary_bound: impl Fn(BoundaryId) -> AmountVector,
        terminal_weight: AmountVector,
    ) -> AmountVector {
        let graph = &self.chain.graph;
        let weighted_edges = graph.edges_of(node).iter().zip(&self.edge_weights[graph.nodes[node].pmf]);
        weighted_edges.fold(AmountVector::EXCLUDED, |max, (edge, weight)| {
            max.max(weight.plus(match *edge {
                Edge::SameStep(to) | Edge::NextStep(to) => self.node_bounds[to],
                Edge::Boundary(boundary) => get_boundary_bound(boundary),
                Edge::Terminal(_) => terminal_weight,
            }))
        })
    }
}
