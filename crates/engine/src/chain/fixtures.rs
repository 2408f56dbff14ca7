//! Hand-built chains for the unit tests of the solvers and the kernel.

use spellodds_core::rules::{PlanEvent, Tally};

use super::graph::*;

pub const SHORT_REST: ChainEvent = ChainEvent::new(0, false);
pub const LONG_REST: ChainEvent = ChainEvent::new(1, false);
pub const CAST: ChainEvent = ChainEvent::new(2, true);
pub const COMPLETED: Edge = Edge::Terminal(Termination::Completed);
pub const TRUNCATED: Edge = Edge::Terminal(Termination::Truncated);

/// An outcome's probability, reward and edge.
pub type OutcomeSpec = (f64, Vec<(Tally, u64)>, Edge);

pub fn to_boundary(index: usize) -> Edge {
    Edge::Boundary(BoundaryId::new(index))
}

pub fn to_node(index: usize) -> Edge {
    Edge::NextStep(NodeId::new(index))
}

pub fn create_empty_chain(boundary_count: usize) -> Chain {
    let stages = vec![Stage { entries: vec![None; boundary_count], node_range: 0..0 }; PlanEvent::count(1)];
    Chain { boundary_count, stages, pmfs: vec![[].into()], rewards: vec![[].into()], ..Chain::default() }
}

/// Creates a chain with one boundary state, whose casting starts at the first of `nodes`.
pub fn create_casting_chain(nodes: Vec<Vec<OutcomeSpec>>) -> Chain {
    let mut chain = create_empty_chain(1);
    add_stage(&mut chain, CAST, nodes);
    chain
}

/// Adds the `nodes` of `event`. The first `boundary_count` are its entries, and edges count from the first.
pub fn add_stage(chain: &mut Chain, event: ChainEvent, nodes: Vec<Vec<OutcomeSpec>>) {
    let first = chain.graph.nodes.len();
    let entries = (first..first + chain.boundary_count).map(|node| Some(NodeId::new(node))).collect();
    chain.stages[event.index()] = Stage { entries, node_range: first..first + nodes.len() };
    for specs in nodes {
        let mut outcomes = Vec::new();
        for (index, (probability, amounts, _)) in specs.iter().enumerate() {
            let reward = if amounts.is_empty() { RewardId::NONE } else { RewardId::new(chain.rewards.len()) };
            chain.rewards.push(amounts.clone().into());
            outcomes.push(Outcome { probability: *probability, reward, edge: EdgeIndex::new(index) });
        }
        let edges = specs.iter().map(|(_, _, edge)| edge.map_node(|node| NodeId::new(first + node.index())));
        let node = chain.graph.append_edges(PmfId::new(chain.pmfs.len()), edges);
        chain.graph.nodes.push(node);
        chain.pmfs.push(outcomes.into());
    }
    chain.is_truncated = chain.graph.edges.contains(&TRUNCATED);
}
