//! The data structures of a finished chain.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use spellodds_core::Error;
use spellodds_core::rules::{PlanEvent, Tallies, Tally};

use crate::id::define_id;

/// Assigns indices in order of insertion, which unlike hash order is the same on every platform.
pub type Interner<T> = IndexSet<T, FxBuildHasher>;

/// The amounts that one outcome adds to the tallies.
pub type Reward = [(Tally, u64)];

define_id! {
    /// A state within an event, from which the rules are called once.
    NodeId
}
define_id! {
    /// A state between two events.
    BoundaryId
}
define_id! {
    /// An interned list of outcomes.
    PmfId
}
define_id! {
    /// An interned [`Reward`].
    RewardId
}
define_id! {
    /// An index among the edges of one node.
    EdgeIndex
}

impl BoundaryId {
    /// The initial state of every trial.
    pub const START: Self = BoundaryId::new(0);
}

impl PmfId {
    /// The empty pmf, which marks a node that is not yet expanded. A finished chain has no such node.
    pub const PENDING: Self = PmfId::new(0);
}

impl RewardId {
    /// The empty reward.
    pub const NONE: Self = RewardId::new(0);
}

/// One step of a trial through a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChainEvent {
    stage_index: u32,
    is_cast: bool,
}

impl ChainEvent {
    pub const fn new(stage_index: usize, is_cast: bool) -> Self {
        ChainEvent { stage_index: stage_index as u32, is_cast }
    }

    /// Its index in [`Chain::stages`].
    #[inline]
    pub fn index(self) -> usize {
        self.stage_index as usize
    }

    /// Returns whether it is a planned casting.
    #[inline]
    pub fn is_cast(self) -> bool {
        self.is_cast
    }
}

impl From<PlanEvent> for ChainEvent {
    fn from(event: PlanEvent) -> Self {
        ChainEvent::new(event.index(), event.is_cast())
    }
}

/// The successor of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// A node of the same step, which the kernel may fuse with its predecessor.
    SameStep(NodeId),
    /// A node that starts a new step, and takes its own random draw.
    NextStep(NodeId),
    /// The event ends in this boundary state.
    Boundary(BoundaryId),
    /// The trial ends.
    Terminal(Termination),
}

/// The reason that a trial ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Termination {
    /// The rules or the plan end it.
    Completed,
    /// It would continue, but with a probability too small to explore.
    Truncated,
    /// The rules reported an error.
    Failed,
    /// It does not meet a question's `given` condition, so no statistic includes it.
    Rejected,
}

impl Termination {
    pub const COUNT: usize = 4;
}

impl Edge {
    /// The successor, if it is a node of the same event.
    #[inline]
    pub fn node(self) -> Option<NodeId> {
        if let Edge::SameStep(node) | Edge::NextStep(node) = self { Some(node) } else { None }
    }

    /// Applies `renumber` to the successor, if it is a node.
    #[inline]
    pub fn map_node(self, renumber: impl FnOnce(NodeId) -> NodeId) -> Self {
        match self {
            Edge::SameStep(node) => Edge::SameStep(renumber(node)),
            Edge::NextStep(node) => Edge::NextStep(renumber(node)),
            Edge::Boundary(_) | Edge::Terminal(_) => self,
        }
    }
}

/// One possible result of a call of the rules.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub probability: f64,
    pub reward: RewardId,
    pub edge: EdgeIndex,
}

impl Outcome {
    /// Takes the first edge with probability 1 and no reward.
    pub const CERTAIN: Self = Outcome { probability: 1.0, reward: RewardId::NONE, edge: EdgeIndex::new(0) };

    #[inline]
    fn sort_key(&self) -> u64 {
        (self.edge.index() as u64) << 32 | self.reward.index() as u64
    }

    /// Sorts `outcomes` by edge, and sums the probabilities of those with equal edge and reward.
    pub fn merge_duplicates(outcomes: &mut Vec<Outcome>) {
        outcomes.sort_by_key(Outcome::sort_key);
        outcomes.dedup_by(|duplicate, kept| {
            let is_duplicate = duplicate.sort_key() == kept.sort_key();
            kept.probability += if is_duplicate { duplicate.probability } else { 0.0 };
            is_duplicate
        });
    }
}

impl PartialEq for Outcome {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.probability.to_bits(), self.sort_key()) == (other.probability.to_bits(), other.sort_key())
    }
}

impl Eq for Outcome {}

impl Hash for Outcome {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.probability.to_bits(), self.sort_key()).hash(hasher);
    }
}

/// Splits a sorted `pmf` into one slice for each edge.
pub fn group_by_edge(pmf: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    pmf.chunk_by(|a, b| a.edge == b.edge)
}

/// A pmf, and a range of [`ChainGraph::edges`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ChainNode {
    pub pmf: PmfId,
    pub edge_start: u32,
    pub edge_end: u32,
}

/// Nodes and their edges, in compressed sparse row form.
#[derive(Debug, Default)]
pub struct ChainGraph {
    pub nodes: Vec<ChainNode>,
    pub edges: Vec<Edge>,
}

impl ChainGraph {
    #[inline]
    pub fn edges_of(&self, node: NodeId) -> &[Edge] {
        let ChainNode { edge_start, edge_end, .. } = self.nodes[node];
        &self.edges[edge_start as usize..edge_end as usize]
    }

    /// Iterates over the successors of `node` that are in the same event.
    #[inline]
    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges_of(node).iter().filter_map(|edge| edge.node())
    }

    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    /// Appends `edges`, and returns a node that refers to them. The caller stores that node.
    #[inline]
    pub fn append_edges(&mut self, pmf: PmfId, edges: impl IntoIterator<Item = Edge>) -> ChainNode {
        let edge_start = self.edges.len() as u32;
        self.edges.extend(edges);
        ChainNode { pmf, edge_start, edge_end: self.edges.len() as u32 }
    }
}

/// The subgraph of one kind of event.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    /// For each boundary state, the node at which the event starts, or `None` if it never starts there.
    pub entries: Vec<Option<NodeId>>,
    /// The stage's nodes, in topological order: only an edge of a cycle leads to a lower index.
    pub node_range: Range<usize>,
}

impl Stage {
    /// Returns the offset of `node` in `node_range`.
    #[inline]
    pub fn offset_of(&self, node: NodeId) -> usize {
        node.index() - self.node_range.start
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        self.node_range.clone().map(NodeId::new)
    }
}

/// A node at which the player chooses. It has one edge for each option, each with probability 1.
#[derive(Clone, Debug)]
pub struct ChoicePoint {
    /// The tracked gauges at the start of the call of the rules.
    pub gauges: Box<[i64]>,
    /// The roll results and options taken since then.
    pub roll_results: Box<[i64]>,
    pub options: Arc<[String]>,
}

/// A deterministic, time-dependent policy: for each event of the plan, the option taken at each node of its stage.
pub struct PolicyTable(pub Vec<Box<[u16]>>);

impl PolicyTable {
    /// Returns the edge taken from the choice point `node`.
    #[inline]
    pub fn get_edge(&self, event_index: usize, stage: &Stage, node: NodeId) -> EdgeIndex {
        EdgeIndex::new(self.0[event_index][stage.offset_of(node)].into())
    }
}

/// The tallies whose range over the completed trials of a truncated chain also holds for the truncated ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StableBounds {
    pub min: Tallies,
    pub max: Tallies,
}

/// A Markov chain with rewards: a system's rules under one plan.
#[derive(Debug, Default)]
pub struct Chain {
    pub graph: ChainGraph,
    /// Each is sorted by edge.
    pub pmfs: Vec<Box<[Outcome]>>,
    pub rewards: Vec<Box<Reward>>,
    pub boundary_count: usize,
    /// Indexed by [`ChainEvent::index`].
    pub stages: Vec<Stage>,
    /// Indexed by node. Empty unless the player is free to choose.
    pub choices: Vec<Option<Box<ChoicePoint>>>,
    pub has_cycles: bool,
    /// The tallies that a cycle or an exploding die can raise without bound.
    pub unbounded_tallies: Tallies,
    /// Whether any edge is [`Termination::Truncated`].
    pub is_truncated: bool,
    /// Whether the rules themselves declined to finish some path, at any depth.
    pub has_unknown_outcomes: bool,
    /// Whether some state holds a value computed from an exploding die's sentinel total. Such a chain shows what is
    /// reachable, but its tallies are not real values.
    pub has_sentinel_states: bool,
    pub stable_bounds: StableBounds,
    /// The error of the first edge that is [`Termination::Failed`].
    pub failure: Option<Error>,
    /// The cost of exploring it, in paths.
    pub path_cost: u64,
}

impl Chain {
    pub fn stage(&self, event: ChainEvent) -> &Stage {
        &self.stages[event.index()]
    }

    pub fn outcomes_of(&self, node: NodeId) -> &[Outcome] {
        &self.pmfs[self.graph.nodes[node].pmf]
    }

    /// Returns whether no path was truncated or failed.
    pub fn is_complete(&self) -> bool {
        !self.is_truncated && self.failure.is_none()
    }

    /// Returns whether any reward adds to `tally`.
    pub fn raises_tally(&self, tally: Tally) -> bool {
        self.rewards.iter().flatten().any(|&(raised, _)| raised == tally)
    }

    /// Returns the amount that each reward adds to `tally`.
    pub fn collect_amounts(&self, tally: Tally) -> Vec<u64> {
        let entries = self.rewards.iter().map(|reward| reward.iter().find(|(raised, _)| *raised == tally));
        entries.map(|entry| entry.map_or(0, |&(_, amount)| amount)).collect()
    }

    pub fn collect_signed_amounts(&self, tally: Tally) -> Vec<i64> {
        self.collect_amounts(tally).into_iter().map(u64::cast_signed).collect()
    }

    /// Returns the greatest common divisor of the amounts of `tally`, and each amount divided by it.
    pub fn collect_reduced_amounts(&self, tally: Tally) -> (u64, Vec<u64>) {
        let amounts = self.collect_amounts(tally);
        let unit = amounts.iter().copied().fold(0, num_integer::gcd).max(1);
        (unit, amounts.into_iter().map(|amount| amount / unit).collect())
    }

    pub fn count_stage_edges(&self, stage: &Stage) -> usize {
        stage.nodes().map(|node| self.graph.edges_of(node).len()).sum()
    }

    /// Estimates the cost of one sweep over `events`. Four boundary states cost as much as one edge.
    pub fn count_edge_visits(&self, events: &[ChainEvent]) -> u64 {
        let edge_counts: Vec<usize> = self.stages.iter().map(|stage| self.count_stage_edges(stage)).collect();
        events.iter().map(|event| (edge_counts[event.index()] + self.boundary_count / 4) as u64).sum()
    }
}
