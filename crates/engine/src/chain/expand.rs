//! Node expansion: calls the rules once for each path from a node, and interns the resulting states.
//!
//! This is the only part of exploration that is generic over the rules. Expansion only reads shared data, so chunks of
//! nodes are expanded in parallel and then merged in order.

use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spellodds_core::Error;
use spellodds_core::rules::{PlanEvent, Rules, Then};

use super::builder::{ChainBuilder, ChainFragment, NodeOrigin};
use super::enumerator::{EnumeratorConfig, PathEnumerator, PathHalt};
use super::graph::{BoundaryId, ChoicePoint, Edge, EdgeIndex, Interner, NodeId, Outcome, PmfId, RewardId, Termination};
use super::size_estimate;
use crate::limits::LimitExceeded;
use crate::transition::{TransitionSystem, TrialState};

/// Up to this number of edges, a linear search is faster than a hash table.
const MAX_LINEAR_SEARCH_LEN: usize = 24;

/// The settings and limits of the expansion of one chunk.
#[derive(Clone, Copy)]
pub struct ExpandConfig {
    pub enumerator: EnumeratorConfig,
    /// Whether to explore states that depend on an exploding die's sentinel total, instead of truncating there.
    pub keeps_sentinel_states: bool,
    pub max_cost: u64,
    /// A node is expanded by one thread, so it may get only part of the budget.
    pub max_node_cost: u64,
    pub max_states: usize,
}

/// The operations of exploration that depend on the type of the rules.
pub trait Expander {
    fn is_interpreted(&self) -> bool;

    /// See [`Rules::explain_endless_loop`].
    fn explain_endless_loop(&self) -> Option<Error>;

    /// Expands `nodes` into `builder`, with one parallel task for each chunk of `chunk_len` nodes.
    fn expand_nodes(
        &mut self,
        builder: &mut ChainBuilder,
        nodes: &[NodeId],
        chunk_len: usize,
        config: ExpandConfig,
    ) -> Result<(), LimitExceeded>;

    /// See [`size_estimate::estimate_state_count`].
    fn estimate_state_count(&self, config: EnumeratorConfig) -> f64;
}

/// The state of a node that is not an entry of its event.
#[derive(Clone, PartialEq, Eq, Hash)]
struct InteriorState<S> {
    trial_state: TrialState<S>,
    event: PlanEvent,
    /// If a call of the rules has reached a choice, the roll results and options up to there.
    prefix: Option<Box<[i64]>>,
}

/// The [`Expander`] of a transition system, with every state found so far.
pub struct RulesExpander<'a, R: Rules> {
    system: TransitionSystem<'a, R>,
    interior_states: IndexMap<InteriorState<R::State>, NodeId, FxBuildHasher>,
    boundary_states: Interner<TrialState<R::State>>,
    /// Idle enumerators, which are reused for their pmf caches.
    enumerator_pool: Mutex<Vec<PathEnumerator>>,
}

/// A fragment, with the states that its provisional IDs stand for.
struct ExpandedChunk<S> {
    fragment: ChainFragment,
    new_interior_states: Interner<InteriorState<S>>,
    new_boundary_states: Interner<TrialState<S>>,
}

impl<'a, R: Rules> RulesExpander<'a, R> {
    pub fn new(system: TransitionSystem<'a, R>) -> Self {
        RulesExpander {
            interior_states: IndexMap::default(),
            boundary_states: Interner::from_iter([system.initial_state()]),
            enumerator_pool: Mutex::default(),
            system,
        }
    }

    fn expand_chunk(
        &self,
        builder: &ChainBuilder,
        nodes: &[NodeId],
        config: ExpandConfig,
    ) -> Result<ExpandedChunk<R::State>, LimitExceeded> {
        let lock_pool = || self.enumerator_pool.lock().expect("nothing panics while the pool is locked");
        let mut dice = lock_pool().pop().unwrap_or_else(|| PathEnumerator::new(config.enumerator));
        dice.cost = 0;
        let mut worker = ChunkWorker {
            shared: self,
            config,
            dice: &mut dice,
            writer: FragmentWriter::new(builder),
            new_interior_states: Interner::default(),
            new_boundary_states: Interner::default(),
        };
        for &node in nodes {
            worker.expand_node(node)?;
        }
        let ChunkWorker { writer, new_interior_states, new_boundary_states, .. } = worker;
        let mut fragment = writer.fragment;
        fragment.annotations.path_cost = dice.cost;
        fragment.annotations.unbounded_tallies = dice.unbounded_tallies;
        lock_pool().push(dice);
        Ok(ExpandedChunk { fragment, new_interior_states, new_boundary_states })
    }

    fn merge_chunk(&mut self, builder: &mut ChainBuilder, nodes: &[NodeId], chunk: ExpandedChunk<R::State>) {
        let mut new_nodes = Vec::with_capacity(chunk.new_interior_states.len());
        for state in chunk.new_interior_states {
            let event = state.event;
            let entry = self.interior_states.entry(state);
            let origin = NodeOrigin::Interior(event, entry.index() as u32);
            new_nodes.push(*entry.or_insert_with(|| builder.add_node(origin)));
        }
        let intern_boundary = |state| BoundaryId::new(self.boundary_states.insert_full(state).0);
        let new_boundaries: Vec<BoundaryId> = chunk.new_boundary_states.into_iter().map(intern_boundary).collect();
        builder.boundary_count = self.boundary_states.len();
        builder.merge_fragment(nodes, chunk.fragment, &new_nodes, &new_boundaries);
    }
}

impl<R: Rules> Expander for RulesExpander<'_, R> {
    fn is_interpreted(&self) -> bool {
        R::INTERPRETED
    }

    fn explain_endless_loop(&self) -> Option<Error> {
        self.system.explain_endless_loop()
    }

    fn expand_nodes(
        &mut self,
        builder: &mut ChainBuilder,
        nodes: &[NodeId],
        chunk_len: usize,
        config: ExpandConfig,
    ) -> Result<(), LimitExceeded> {
        let chunks: Vec<_> = if chunk_len < nodes.len() {
            nodes.par_chunks(chunk_len).map(|nodes| self.expand_chunk(builder, nodes, config)).collect()
        } else {
            vec![self.expand_chunk(builder, nodes, config)]
        };
        for (nodes, chunk) in nodes.chunks(chunk_len).zip(chunks) {
            self.merge_chunk(builder, nodes, chunk?);
        }
        Ok(())
    }

    fn estimate_state_count(&self, config: EnumeratorConfig) -> f64 {
        size_estimate::estimate_state_count(&self.system, config.requested, config.is_solve_only)
    }
}

/// The arguments of every call of the rules from one node.
struct CallSite<'a, S> {
    node: NodeId,
    state: &'a TrialState<S>,
    event: PlanEvent,
    prefix: &'a [i64],
}

/// Expands one chunk of nodes on one thread.
struct ChunkWorker<'a, R: Rules> {
    shared: &'a RulesExpander<'a, R>,
    config: ExpandConfig,
    dice: &'a mut PathEnumerator,
    writer: FragmentWriter<'a>,
    new_interior_states: Interner<InteriorState<R::State>>,
    new_boundary_states: Interner<TrialState<R::State>>,
}

impl<R: Rules> ChunkWorker<'_, R> {
    fn expand_node(&mut self, node: NodeId) -> Result<(), LimitExceeded> {
        let shared = self.shared;
        let site = match self.writer.builder.origins[node] {
            NodeOrigin::Entry(event, boundary) => {
                CallSite { node, state: &shared.boundary_states[boundary.index()], event, prefix: &[] }
            }
            NodeOrigin::Interior(event, index) => {
                let (interior, _) = shared.interior_states.get_index(index as usize).expect("the state was interned");
                CallSite {
                    node,
                    state: &interior.trial_state,
                    event,
                    prefix: interior.prefix.as_deref().unwrap_or_default(),
                }
            }
        };
        self.dice.max_cost = self.config.max_cost.min(self.dice.cost + self.config.max_node_cost);
        self.dice.begin_node(site.prefix);
        loop {
            let mut successor = site.state.clone();
            self.dice.begin_path();
            let then = shared.system.step(site.event, &mut successor, self.dice, false);
            if const { R::INTERPRETED } && self.dice.has_rolled_sentinel && self.dice.check_active() {
                self.check_sentinel_dependence(&site, then, &successor);
            }
            if self.dice.check_active() {
                let edge = self.intern_successor(then, successor, site.event);
                self.writer.add_path(self.dice, edge);
            } else {
                self.add_halted_path(&site)?;
            }
            let new_state_count = self.new_interior_states.len() + self.new_boundary_states.len();
            if new_state_count + self.writer.fragment.new_rewards.len() > self.config.max_states {
                return Err(LimitExceeded::States);
            }
            if !self.dice.advance_path() {
                self.writer.finish_node();
                return Ok(());
            }
        }
    }

    /// Truncates the current path if its `successor` depends on the value of the sentinel total, which is not a real
    /// result. A state that is merely large does not depend on it.
    #[cold]
    fn check_sentinel_dependence(
        &mut self,
        site: &CallSite<'_, R::State>,
        then: Then,
        successor: &TrialState<R::State>,
    ) {
        let system = &self.shared.system;
        let mut is_independent = false;
        self.dice.replay_with_alternate_sentinel(&mut |dice| {
            let mut alternate = site.state.clone();
            let alternate_then = system.step(site.event, &mut alternate, dice, false);
            is_independent = alternate_then == then && (then == Then::EndTrial || alternate == *successor);
        });
        if is_independent {
            return;
        }
        if self.config.keeps_sentinel_states {
            self.writer.fragment.annotations.has_sentinel_states = true;
        } else {
            self.dice.halt.get_or_insert(PathHalt::Truncated);
        }
    }

    #[cold]
    fn add_halted_path(&mut self, site: &CallSite<'_, R::State>) -> Result<(), LimitExceeded> {
        let annotations = &mut self.writer.fragment.annotations;
        let termination = match self.dice.halt.take() {
            Some(PathHalt::BudgetExceeded) | None => return Err(LimitExceeded::Paths),
            Some(PathHalt::Truncated) => Termination::Truncated,
            Some(PathHalt::Unknown) => {
                annotations.has_unknown_outcomes = true;
                Termination::Truncated
            }
            Some(PathHalt::Failed(error)) => {
                annotations.failure.get_or_insert(error);
                Termination::Failed
            }
            Some(PathHalt::Choice(options)) if self.dice.path().len() == site.prefix.len() => {
                self.add_choice_point(site, options);
                return Ok(());
            }
            // The choice follows a roll, so it gets its own node. The reward is deferred until the call returns.
            Some(PathHalt::Choice(_)) => {
                let edge = self.intern_prefix(site, self.dice.path().collect());
                self.writer.add_outcome(self.dice.probability, RewardId::NONE, edge);
                return Ok(());
            }
        };
        self.writer.add_path(self.dice, Edge::Terminal(termination));
        Ok(())
    }

    fn add_choice_point(&mut self, site: &CallSite<'_, R::State>, options: Arc<[String]>) {
        for option in 0..options.len() as i64 {
            let edge = self.intern_prefix(site, self.dice.path().chain([option]).collect());
            self.writer.add_outcome(1.0, RewardId::NONE, edge);
        }
        let gauges = self.shared.system.read_gauges(site.state);
        let choice = ChoicePoint { gauges, roll_results: self.dice.path().collect(), options };
        self.writer.fragment.annotations.choices.push((site.node, choice));
    }

    /// Returns an edge to the node that repeats the call at `site` with a longer `prefix`.
    fn intern_prefix(&mut self, site: &CallSite<'_, R::State>, prefix: Box<[i64]>) -> Edge {
        let state = InteriorState { trial_state: site.state.clone(), event: site.event, prefix: Some(prefix) };
        Edge::SameStep(self.intern_node(state))
    }

    #[inline]
    fn intern_successor(&mut self, then: Then, trial_state: TrialState<R::State>, event: PlanEvent) -> Edge {
        match then {
            Then::Continue => Edge::SameStep(self.intern_node(InteriorState { trial_state, event, prefix: None })),
            Then::NextStep => Edge::NextStep(self.intern_node(InteriorState { trial_state, event, prefix: None })),
            Then::Finish | Then::Skip | Then::GiveUp => {
                let known = &self.shared.boundary_states;
                let index = match known.get_index_of(&trial_state) {
                    Some(index) => index,
                    None => known.len() + self.new_boundary_states.insert_full(trial_state).0,
                };
                Edge::Boundary(BoundaryId::new(index))
            }
            Then::EndTrial => Edge::Terminal(Termination::Completed),
        }
    }

    #[inline]
    fn intern_node(&mut self, state: InteriorState<R::State>) -> NodeId {
        match self.shared.interior_states.get(&state) {
            Some(&node) => node,
            None => NodeId::new(self.writer.builder.origins.len() + self.new_interior_states.insert_full(state).0),
        }
    }
}

/// Collects the outcomes of one node at a time into a fragment.
struct FragmentWriter<'a> {
    builder: &'a ChainBuilder,
    fragment: ChainFragment,
    /// The outcomes and edges of the current node.
    outcomes: Vec<Outcome>,
    edges: Vec<Edge>,
    /// The index of each edge after the first [`MAX_LINEAR_SEARCH_LEN`].
    edge_indices: FxHashMap<Edge, EdgeIndex>,
}

impl<'a> FragmentWriter<'a> {
    fn new(builder: &'a ChainBuilder) -> Self {
        FragmentWriter {
            builder,
            fragment: builder.create_fragment(),
            outcomes: Vec::new(),
            edges: Vec::new(),
            edge_indices: FxHashMap::default(),
        }
    }

    /// Adds the current path of `dice` as an outcome that leads to `edge`.
    #[inline]
    fn add_path(&mut self, dice: &PathEnumerator, edge: Edge) {
        let reward = dice.requested_reward();
        let known = &self.builder.rewards;
        let new = &mut self.fragment.new_rewards;
        let reward_id = if reward.is_empty() {
            RewardId::NONE
        } else if let Some(index) = known.get_index_of(reward) {
            RewardId::new(index)
        } else {
            RewardId::new(known.len() + new.get_index_of(reward).unwrap_or_else(|| new.insert_full(reward.into()).0))
        };
        self.add_outcome(dice.probability, reward_id, edge);
    }

    /// Edges are indexed in order of discovery, so that nodes with the same roll structure share one pmf.
    #[inline]
    fn add_outcome(&mut self, probability: f64, reward: RewardId, edge: Edge) {
        let next_index = EdgeIndex::new(self.edges.len());
        let index = match self.edges.iter().take(MAX_LINEAR_SEARCH_LEN).position(|&known| known == edge) {
            Some(index) => EdgeIndex::new(index),
            None if self.edges.len() < MAX_LINEAR_SEARCH_LEN => next_index,
            None => *self.edge_indices.entry(edge).or_insert(next_index),
        };
        if index == next_index {
            self.edges.push(edge);
        }
        self.outcomes.push(Outcome { probability, reward, edge: index });
    }

    fn finish_node(&mut self) {
        Outcome::merge_duplicates(&mut self.outcomes);
        let pmf = self.builder.pmfs.get_index_of(&self.outcomes[..]).map_or(PmfId::PENDING, PmfId::new);
        if pmf == PmfId::PENDING {
            self.fragment.new_pmfs.push(self.outcomes.clone());
        }
        let node = self.fragment.graph.append_edges(pmf, self.edges.drain(..));
        self.fragment.graph.nodes.push(node);
        self.outcomes.clear();
        self.edge_indices.clear();
    }
}
