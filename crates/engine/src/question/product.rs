//! The synchronous product of the members' chains and a monitor.
//!
//! Like a chain, it is built by breadth-first search along the plan, so a counter never takes a value that the plan is
//! too short to reach. A trial ends as soon as the monitor has its answer.

use rustc_hash::FxHashSet;
use spellodds_core::rules::{PlanEvent, Tallies, Tally};

use super::automaton::{LazyAutomaton, MonitorCursor, MonitorStateId, SymbolId};
use super::member::MonitoredPlan;
use super::monitor::{Checkpoint, Monitor, MonitorOutputs, MonitorStatus};
use crate::chain::{
    BoundaryId, Chain, ChainEvent, ChainGraph, ChainNode, Edge, EdgeIndex, Interner, NodeId, Outcome, PmfId, Reward,
    RewardId, Stage, Termination, sort_nodes,
};
use crate::limits::{Effort, EngineResult, LimitExceeded};
use crate::options::Options;

/// Cancellation is polled once in this number of nodes.
const POLL_INTERVAL: usize = 4_096;

/// A chain whose rewards are a monitor's outputs, and the events of one trial through it.
pub struct ProductChain {
    pub chain: Chain,
    pub events: Vec<ChainEvent>,
}

/// One kind of event of one member.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProductStage {
    member_index: usize,
    /// The member's event and its checkpoint. `None` for a stage that only ends the member's plan.
    event: Option<(ChainEvent, Checkpoint)>,
    ends_plan: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProductNode {
    stage_index: u32,
    /// `None` if the member has nothing to play.
    base: Option<NodeId>,
    monitor: MonitorStateId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProductBoundary {
    member_index: u32,
    /// `None` if the member's trial has ended before their plan.
    base: Option<BoundaryId>,
    monitor: MonitorStateId,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct ProductReward {
    /// An index into [`ProductBuilder::copied_rewards`].
    copied: RewardId,
    outputs: MonitorOutputs,
    is_rejected: bool,
}

struct ProductBuilder<'a> {
    monitor: &'a Monitor,
    chains: &'a [Chain],
    max_run: Option<u32>,
    effort: Effort,
    options: &'a Options,
    automaton: LazyAutomaton<'a>,
    /// For each member and each reward of their chain, what the monitor reads and what is copied.
    reward_projections: Vec<Vec<(SymbolId, RewardId)>>,
    copied_rewards: Interner<Box<Reward>>,
    stages: Interner<ProductStage>,
    /// Indexed by stage and boundary state.
    entries: Vec<Vec<Option<NodeId>>>,
    nodes: Interner<ProductNode>,
    boundaries: Interner<ProductBoundary>,
    graph: ChainGraph,
    pmfs: Interner<Box<[Outcome]>>,
    rewards: Interner<ProductReward>,
    events: Vec<ChainEvent>,
    /// For each node and each boundary state, the number of events at its last visit.
    node_epochs: Vec<usize>,
    boundary_epochs: Vec<usize>,
    edge_visit_count: u64,
    outcome_visit_count: u64,
    /// The outcomes and edges of the node that is being expanded.
    pending_outcomes: Vec<Outcome>,
    pending_edges: Interner<Edge>,
}

/// Builds the product of `monitor` with `chains`, each of which was explored for the same entry of `plans`. A trial is
/// truncated once a streak's run exceeds any `max_run`.
pub fn build_product(
    monitor: &Monitor,
    plans: &[MonitoredPlan<'_>],
    chains: &[Chain],
    max_run: Option<u32>,
    effort: Effort,
    options: &Options,
) -> EngineResult<ProductChain> {
    let start = ProductBoundary { member_index: 0, base: Some(BoundaryId::START), monitor: MonitorCursor::START.state };
    let mut builder = ProductBuilder {
        monitor,
        chains,
        max_run,
        effort,
        options,
        automaton: LazyAutomaton::new(monitor),
        reward_projections: Vec::new(),
        copied_rewards: Interner::from_iter([Box::default()]),
        stages: Interner::default(),
        entries: Vec::new(),
        nodes: Interner::default(),
        boundaries: Interner::from_iter([start]),
        graph: ChainGraph::default(),
        pmfs: Interner::from_iter([Box::default()]),
        rewards: Interner::from_iter([ProductReward::default()]),
        events: Vec::new(),
        node_epochs: Vec::new(),
        boundary_epochs: vec![0],
        edge_visit_count: 0,
        outcome_visit_count: 0,
        pending_outcomes: Vec::new(),
        pending_edges: Interner::default(),
    };
    let mut frontier = vec![BoundaryId::START];
    let mut unbounded_tallies = Tallies::default();
    for (member_index, (plan, chain)) in plans.iter().zip(chains).enumerate() {
        builder.project_rewards(plan, chain);
        frontier = builder.explore_plan(member_index, plan, frontier)?;
        unbounded_tallies = unbounded_tallies.union(find_unbounded_targets(monitor, plan, chain));
    }
    builder.into_product(unbounded_tallies)
}

/// Returns the product's tallies that a truncated tail of an exploding die could raise further.
fn find_unbounded_targets(monitor: &Monitor, plan: &MonitoredPlan<'_>, chain: &Chain) -> Tallies {
    let is_unbounded = |tally: Tally| chain.unbounded_tallies.contains(tally);
    let mut inputs = monitor.inputs().iter().zip(&plan.input_tallies);
    let hides_threshold = inputs.any(|(input, tally)| {
        tally.is_some_and(|tally| {
            is_unbounded(tally) && chain.collect_amounts(tally).iter().all(|&amount| amount < input.cap.into())
        })
    });
    let copied = plan.copied_tallies.iter().filter(|&&(source, _)| is_unbounded(source)).map(|&(_, target)| target);
    copied.collect::<Tallies>().with_if(hides_threshold && !chain.has_cycles, &Tally::QUESTION_VALUES)
}

fn get_amount(reward: &Reward, tally: Tally) -> u64 {
    reward.iter().find(|&&(raised, _)| raised == tally).map_or(0, |&(_, amount)| amount)
}

impl ProductBuilder<'_> {
    fn project_rewards(&mut self, plan: &MonitoredPlan<'_>, chain: &Chain) {
        let mut projections = Vec::with_capacity(chain.rewards.len());
        for reward in &chain.rewards {
            let inputs = self.monitor.inputs().iter().zip(&plan.input_tallies);
            let amounts: Vec<u32> = inputs
                .map(|(input, tally)| tally.map_or(0, |tally| get_amount(reward, tally).min(input.cap.into()) as u32))
                .collect();
            let copied = plan.copied_tallies.iter().map(|&(source, target)| (target, get_amount(reward, source)));
            let (copied_index, _) = self.copied_rewards.insert_full(copied.filter(|&(_, amount)| amount > 0).collect());
            projections.push((self.automaton.intern_symbol(&amounts), RewardId::new(copied_index)));
        }
        self.reward_projections.push(projections);
    }

    /// Explores one member's plan from `frontier`, and returns the states in which the next member starts.
    fn explore_plan(
        &mut self,
        member_index: usize,
        monitored: &MonitoredPlan<'_>,
        mut frontier: Vec<BoundaryId>,
    ) -> EngineResult<Vec<BoundaryId>> {
        let plan = monitored.plan;
        let events = plan.list_events();
        let learning_len = PlanEvent::split_learning(&events).0.len();
        let cycle_len = plan.cycle_len();
        // If the last event is the only one of its kind, it ends the plan itself, which saves the kernel a step.
        let is_last_unique = events.split_last().is_some_and(|(last, others)| !others.contains(last));
        let mut cycle_starts = FxHashSet::default();
        for (index, &event) in events.iter().enumerate() {
            // A state in which an earlier cycle started has had a longer future explored already.
            if index >= learning_len && (index - learning_len).is_multiple_of(cycle_len) {
                frontier.retain(|&boundary| cycle_starts.insert(boundary));
            }
            let stage = ProductStage {
                member_index,
                event: Some((event.into(), Checkpoint::after_event(event, plan))),
                ends_plan: is_last_unique && index + 1 == events.len(),
            };
            frontier = self.explore_event(stage, &frontier)?;
        }
        if is_last_unique {
            return Ok(frontier);
        }
        let boundaries = self.boundaries.iter().enumerate();
        let own_boundaries = boundaries.filter(|(_, boundary)| boundary.member_index as usize == member_index);
        let frontier: Vec<BoundaryId> = own_boundaries.map(|(index, _)| BoundaryId::new(index)).collect();
        self.explore_event(ProductStage { member_index, event: None, ends_plan: true }, &frontier)
    }

    /// Appends an event of `stage` to the trial, and returns the boundary states that it reaches from `frontier`.
    fn explore_event(&mut self, stage: ProductStage, frontier: &[BoundaryId]) -> EngineResult<Vec<BoundaryId>> {
        let (stage_index, _) = self.stages.insert_full(stage);
        self.events.push(ChainEvent::new(stage_index, stage.event.is_some_and(|(event, _)| event.is_cast())));
        self.entries.resize(self.stages.len(), Vec::new());
        let epoch = self.events.len();
        let mut stack: Vec<NodeId> = frontier.iter().map(|&boundary| self.add_entry(stage_index, boundary)).collect();
        let mut reached = Vec::new();
        while let Some(node) = stack.pop() {
            if self.graph.nodes[node].pmf == PmfId::PENDING {
                self.expand_node(node)?;
            }
            let edges = self.graph.edges_of(node);
            self.edge_visit_count += edges.len() as u64;
            for &edge in edges {
                match edge {
                    Edge::SameStep(to) | Edge::NextStep(to) if self.node_epochs[to] != epoch => {
                        self.node_epochs[to] = epoch;
                        stack.push(to);
                    }
                    Edge::Boundary(to) if self.boundary_epochs[to] != epoch => {
                        self.boundary_epochs[to] = epoch;
                        reached.push(to);
                    }
                    _ => {}
                }
            }
        }
        self.options.check_cancelled()?;
        if self.edge_visit_count > self.effort.max_edge_visits() / 4 {
            return Err(LimitExceeded::Length.into());
        }
        Ok(reached)
    }

    fn add_entry(&mut self, stage_index: usize, boundary: BoundaryId) -> NodeId {
        self.entries[stage_index].resize(self.boundaries.len(), None);
        if let Some(node) = self.entries[stage_index][boundary] {
            return node;
        }
        let stage = self.stages[stage_index];
        let ProductBoundary { base, monitor, .. } = self.boundaries[boundary.index()];
        let base = stage.event.zip(base).map(|((event, _), base)| {
            self.chains[stage.member_index].stage(event).entries[base]
                .expect("every reachable boundary state has an entry node")
        });
        let node = self.intern_node(ProductNode { stage_index: stage_index as u32, base, monitor });
        self.entries[stage_index][boundary] = Some(node);
        node
    }

    fn intern_node(&mut self, node: ProductNode) -> NodeId {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.graph.nodes.push(ChainNode::default());
            self.node_epochs.push(0);
        }
        NodeId::new(index)
    }

    fn intern_boundary(&mut self, member_index: usize, base: Option<BoundaryId>, monitor: MonitorStateId) -> Edge {
        let (index, _) =
            self.boundaries.insert_full(ProductBoundary { member_index: member_index as u32, base, monitor });
        self.boundary_epochs.resize(self.boundaries.len(), 0);
        Edge::Boundary(BoundaryId::new(index))
    }

    fn expand_node(&mut self, id: NodeId) -> EngineResult<()> {
        let node = self.nodes[id.index()];
        let stage = self.stages[node.stage_index as usize];
        let chain = &self.chains[stage.member_index];
        let (outcomes, edges) = match node.base {
            Some(base) => (chain.outcomes_of(base), chain.graph.edges_of(base)),
            None => (&[Outcome::CERTAIN][..], &[Edge::Terminal(Termination::Completed)][..]),
        };
        for outcome in outcomes {
            let (symbol, copied) = self.reward_projections[stage.member_index][outcome.reward];
            let mut cursor = MonitorCursor::at(node.monitor);
            let edge = self.follow_edge(node.stage_index, edges[outcome.edge], symbol, &mut cursor);
            let is_rejected = cursor.status == MonitorStatus::Rejected;
            let (reward_index, _) =
                self.rewards.insert_full(ProductReward { copied, outputs: cursor.outputs, is_rejected });
            let (edge_index, _) = self.pending_edges.insert_full(edge);
            self.pending_outcomes.push(Outcome {
                probability: outcome.probability,
                reward: RewardId::new(reward_index),
                edge: EdgeIndex::new(edge_index),
            });
        }
        Outcome::merge_duplicates(&mut self.pending_outcomes);
        let known_index = self.pmfs.get_index_of(&self.pending_outcomes[..]);
        let pmf_index = known_index.unwrap_or_else(|| self.pmfs.insert_full(self.pending_outcomes[..].into()).0);
        self.pending_outcomes.clear();
        self.graph.nodes[id] = self.graph.append_edges(PmfId::new(pmf_index), self.pending_edges.drain(..));
        self.outcome_visit_count += outcomes.len() as u64;
        if id.index().is_multiple_of(POLL_INTERVAL) {
            self.options.check_cancelled()?;
        }
        Ok(self.check_size()?)
    }

    /// Advances `cursor` over an outcome that has `symbol` and takes the member's `edge`. Returns the product's edge.
    fn follow_edge(&mut self, stage_index: u32, edge: Edge, symbol: SymbolId, cursor: &mut MonitorCursor) -> Edge {
        let stage = self.stages[stage_index as usize];
        let boundary = match edge {
            Edge::SameStep(_) | Edge::NextStep(_) => {
                self.automaton.advance(cursor, symbol, None);
                return get_terminal(cursor).unwrap_or_else(|| {
                    let monitor = cursor.state;
                    edge.map_node(|base| self.intern_node(ProductNode { stage_index, base: Some(base), monitor }))
                });
            }
            Edge::Boundary(boundary) => Some(boundary),
            Edge::Terminal(Termination::Completed) => None,
            Edge::Terminal(_) => return edge,
        };
        self.automaton.advance(cursor, symbol, stage.event.map(|(_, checkpoint)| checkpoint));
        let is_last_member = stage.member_index + 1 == self.chains.len();
        if is_last_member && (stage.ends_plan || boundary.is_none() && !self.monitor.counts_days()) {
            self.automaton.advance(cursor, SymbolId::EMPTY, Some(Checkpoint::End));
        }
        match get_terminal(cursor) {
            Some(terminal) => terminal,
            None if self.max_run.is_some_and(|max_run| self.automaton.state(cursor.state).max_run() > max_run) => {
                Edge::Terminal(Termination::Truncated)
            }
            None if stage.ends_plan => {
                self.intern_boundary(stage.member_index + 1, Some(BoundaryId::START), cursor.state)
            }
            None => self.intern_boundary(stage.member_index, boundary, cursor.state),
        }
    }

    fn check_size(&self) -> Result<(), LimitExceeded> {
        let effort = self.effort;
        let state_count = self.nodes.len().max(self.boundaries.len());
        let entry_count = self.graph.edges.len().max(self.automaton.transition_count());
        let has_too_many_outcomes = self.outcome_visit_count > effort.max_path_cost(false);
        if state_count > effort.max_states() || entry_count > effort.max_edges() || has_too_many_outcomes {
            return Err(LimitExceeded::States);
        }
        Ok(())
    }

    fn into_product(self, unbounded_tallies: Tallies) -> EngineResult<ProductChain> {
        let boundary_count = self.boundaries.len();
        let mut stages = Vec::new();
        for mut entries in self.entries {
            entries.resize(boundary_count, None);
            stages.push(Stage { entries, node_range: 0..0 });
        }
        let mut choices = Vec::new();
        if self.chains.iter().any(|chain| !chain.choices.is_empty()) {
            choices.extend(self.nodes.iter().map(|node| {
                self.chains[self.stages[node.stage_index as usize].member_index].choices[node.base?].clone()
            }));
        }
        let has_failed_edge = self.graph.edges.contains(&Edge::Terminal(Termination::Failed));
        let failure = if has_failed_edge { self.chains.iter().find_map(|chain| chain.failure.clone()) } else { None };
        let mut chain = Chain {
            is_truncated: self.graph.edges.contains(&Edge::Terminal(Termination::Truncated)),
            graph: self.graph,
            pmfs: self.pmfs.into_iter().collect(),
            rewards: self.rewards.iter().map(|reward| expand_reward(reward, &self.copied_rewards)).collect(),
            boundary_count,
            stages,
            choices,
            unbounded_tallies,
            failure,
            path_cost: self.chains.iter().map(|chain| chain.path_cost).sum::<u64>() + self.outcome_visit_count,
            ..Chain::default()
        };
        sort_nodes(&mut chain, |node| self.nodes[node.index()].stage_index as usize)?;
        Ok(ProductChain { chain, events: self.events })
    }
}

fn get_terminal(cursor: &MonitorCursor) -> Option<Edge> {
    match cursor.status {
        MonitorStatus::Running => None,
        MonitorStatus::Completed => Some(Edge::Terminal(Termination::Completed)),
        MonitorStatus::Rejected => Some(Edge::Terminal(Termination::Rejected)),
    }
}

fn expand_reward(reward: &ProductReward, copied_rewards: &Interner<Box<Reward>>) -> Box<Reward> {
    let outputs = Tally::QUESTION_VALUES.into_iter().zip(reward.outputs.map(u64::from));
    let emitted = outputs.chain([(Tally::REJECTED, reward.is_rejected.into())]).filter(|&(_, amount)| amount > 0);
    copied_rewards[reward.copied.index()].iter().copied().chain(emitted).collect()
}
