//! Builds the chain by breadth-first search along the plan, so that only reachable states are explored.
//!
//! Each event starts from the boundary states that the previous event reached, and advances one layer of nodes at a
//! time. A node is expanded on its first visit.

use rustc_hash::FxHashSet;
use spellodds_core::rules::{Plan, PlanEvent, Tallies};

use super::builder::{ChainBuilder, NodeOrigin};
use super::enumerator::EnumeratorConfig;
use super::expand::{ExpandConfig, Expander};
use super::graph::{BoundaryId, Chain, Edge, NodeId, Outcome, PmfId, StableBounds, Stage, Termination};
use super::residual_mass::ResidualMass;
use super::{size_estimate, toposort};
use crate::limits::{
    Effort, EngineResult, LimitExceeded, MAX_CALLS_PER_EVENT, NEGLIGIBLE_PROBABILITY, nontermination_error,
};
use crate::options::Options;
use crate::progress::ProgressSpan;

/// A casting's new nodes are assumed to recur in up to this many later castings, so that an oversized plan fails early.
const LOOKAHEAD_CASTING_COUNT: usize = 2;
/// The target path cost of a batch of nodes, which is expanded in parallel and then merged.
const BATCH_COST: u64 = 60_000;
/// The number of chunks in a batch. It is independent of the thread count, so the chain is too.
const CHUNKS_PER_BATCH: usize = 8;
/// Below this path cost, a batch is faster on one thread.
const MIN_PARALLEL_COST: u64 = 2_000;
/// The approximate number of events that find most of the states of a long plan.
const DISCOVERY_EVENT_COUNT: usize = 20;
/// The final size is estimated once the chain exceeds either of these.
const SIZE_ESTIMATE_NODE_COUNT: usize = 40_000;
const SIZE_ESTIMATE_PATH_COST: u64 = 1_000_000;

/// The algorithms that will read a chain.
#[derive(Clone, Copy, PartialEq)]
pub enum ChainUsage {
    /// Only the exact solver, so the rules may marginalize state that no requested tally reads.
    SolveOnly,
    /// Also the kernel or the MDP solver.
    General,
}

/// How far to follow a loop that never repeats a state.
#[derive(Clone, Copy, PartialEq)]
pub enum ExploreDepth {
    /// Until the remaining probability of a full trial is negligible.
    Standard,
    /// Until an event has less than `residual_probability` left, within a path cost of `max_cost`.
    Deep { residual_probability: f64, max_cost: u64 },
    /// Half as far as `Standard`, within a path cost of `max_cost`.
    Shallow { max_cost: u64 },
}

#[derive(Clone, Copy)]
pub struct ExploreOptions<'a> {
    pub requested: Tallies,
    pub usage: ChainUsage,
    pub effort: Effort,
    pub depth: ExploreDepth,
    /// The progress units to report.
    pub progress_units: f64,
    pub options: &'a Options,
}

/// The thresholds that an [`ExploreDepth`] stands for.
#[derive(Clone, Copy)]
struct TruncationLimits {
    /// The probability that one event may leave unexplored.
    residual_probability: f64,
    /// The calls per event and the rolls per call that are always followed, so that only loops are truncated.
    min_call_count: usize,
    min_roll_count: usize,
}

impl TruncationLimits {
    fn new(depth: ExploreDepth, event_count: usize, is_interpreted: bool) -> Self {
        let standard = TruncationLimits {
            residual_probability: NEGLIGIBLE_PROBABILITY / (4 * event_count.max(1)) as f64,
            // A casting of compiled rules may be long, but it terminates, so it is explored in full.
            min_call_count: if is_interpreted { 32 } else { 4_096 },
            min_roll_count: 12,
        };
        match depth {
            ExploreDepth::Standard => standard,
            ExploreDepth::Deep { residual_probability, .. } => TruncationLimits { residual_probability, ..standard },
            ExploreDepth::Shallow { .. } => TruncationLimits {
                residual_probability: standard.residual_probability.sqrt(),
                min_call_count: standard.min_call_count / 2,
                min_roll_count: standard.min_roll_count / 2,
            },
        }
    }
}

/// Marks nodes and boundary states as visited during one event.
#[derive(Clone, Copy)]
enum VisitStamp {
    /// The event's one-based index in the plan.
    Epoch(u64),
    /// A bit for the event's position in the plan's cycle of days. A state that was visited at the same position of an
    /// earlier cycle has had a longer future explored already.
    CycleBit(u64),
}

impl VisitStamp {
    /// Stamps `mark`, and returns whether this is the first visit.
    #[inline]
    fn mark_visited(self, mark: &mut u64) -> bool {
        match self {
            VisitStamp::Epoch(epoch) => std::mem::replace(mark, epoch) != epoch,
            VisitStamp::CycleBit(bit) => std::mem::replace(mark, *mark | bit) & bit == 0,
        }
    }
}

struct ChainExplorer<'a> {
    expander: &'a mut dyn Expander,
    plan: &'a Plan,
    settings: ExploreOptions<'a>,
    truncation: TruncationLimits,
    builder: ChainBuilder,
    /// The entry nodes, indexed by event and boundary state.
    entries: Vec<Vec<Option<NodeId>>>,
    node_marks: Vec<u64>,
    boundary_marks: Vec<u64>,
    expanded_node_count: u64,
    edge_visit_count: u64,
    has_estimated_size: bool,
    /// The maximum number of nodes at the end of the current event.
    max_node_count: usize,
}

/// Explores the rules of `expander` under `plan`.
pub fn explore_chain(expander: &mut dyn Expander, plan: &Plan, settings: ExploreOptions<'_>) -> EngineResult<Chain> {
    let events = plan.list_events();
    let mut explorer = ChainExplorer {
        truncation: TruncationLimits::new(settings.depth, events.len(), expander.is_interpreted()),
        expander,
        plan,
        settings,
        builder: ChainBuilder::new(),
        entries: vec![Vec::new(); PlanEvent::count(plan.spell_count())],
        node_marks: Vec::new(),
        boundary_marks: Vec::new(),
        expanded_node_count: 0,
        edge_visit_count: 0,
        has_estimated_size: false,
        max_node_count: 0,
    };
    explorer.explore_plan(&events)?;
    explorer.into_chain()
}

impl ChainExplorer<'_> {
    fn explore_plan(&mut self, events: &[PlanEvent]) -> EngineResult<()> {
        let progress = ProgressSpan::new(self.settings.options, self.settings.progress_units);
        let (learning, days) = PlanEvent::split_learning(events);
        let mut frontier = vec![BoundaryId::START];
        for (epoch, &event) in (1..).zip(learning) {
            frontier = self.explore_event(event, &frontier, VisitStamp::Epoch(epoch), 0)?;
        }
        self.boundary_marks.clear();

        let cycle_len = self.plan.cycle_len();
        let mut remaining_castings = self.plan.casting_count() as usize;
        // A loop of interpreted rules may be truncated in one event, and need following further in another.
        let uses_cycle_bits = cycle_len <= u64::BITS as usize && !self.expander.is_interpreted();
        let mut cycle_starts: FxHashSet<BoundaryId> = FxHashSet::default();
        for (index, &event) in days.iter().enumerate() {
            if !uses_cycle_bits && index.is_multiple_of(cycle_len) {
                frontier.retain(|&boundary| cycle_starts.insert(boundary));
            }
            if frontier.is_empty() {
                break;
            }
            remaining_castings -= usize::from(event.is_cast());
            let stamp = if uses_cycle_bits {
                VisitStamp::CycleBit(1 << (index % cycle_len))
            } else {
                VisitStamp::Epoch(1 + index as u64)
            };
            let lookahead = if event.is_cast() { remaining_castings.min(LOOKAHEAD_CASTING_COUNT) } else { 0 };
            frontier = self.explore_event(event, &frontier, stamp, lookahead)?;
            // New states soon run out, so early events report the most progress.
            progress.advance_by_fraction(1.0 / (days.len() - index).min(DISCOVERY_EVENT_COUNT) as f64);
        }
        Ok(())
    }

    /// Returns the unvisited boundary states that `event` reaches from `frontier`. The event may use an equal part of
    /// the remaining node budget with each of `lookahead` later castings.
    fn explore_event(
        &mut self,
        event: PlanEvent,
        frontier: &[BoundaryId],
        stamp: VisitStamp,
        lookahead: usize,
    ) -> EngineResult<Vec<BoundaryId>> {
        let node_count = self.builder.origins.len();
        self.max_node_count =
            node_count + self.settings.effort.max_states().saturating_sub(node_count) / (1 + lookahead);

        let entries: Vec<NodeId> = frontier.iter().map(|&boundary| self.get_or_add_entry(event, boundary)).collect();
        let mut layer = entries.clone();
        let mut reached = Vec::new();
        let mut residual = None;
        for call_count in 1..=MAX_CALLS_PER_EVENT {
            self.expand_layer(&layer)?;
            layer = self.visit_successors(&layer, stamp, &mut reached);
            if layer.is_empty() {
                return Ok(reached);
            }
            if call_count >= self.truncation.min_call_count {
                let residual = residual.get_or_insert_with(|| ResidualMass::new(&entries));
                let mass = residual.advance_to(call_count, &self.builder.graph, &self.builder.pmfs);
                if mass < self.truncation.residual_probability {
                    return Ok(reached);
                }
                self.edge_visit_count += 4 * std::mem::take(&mut residual.outcome_visit_count);
            }
            if self.edge_visit_count > self.settings.effort.max_edge_visits() / 4 {
                return Err(LimitExceeded::Length.into());
            }
        }
        Err(self.expander.explain_endless_loop().unwrap_or_else(nontermination_error).into())
    }

    fn get_or_add_entry(&mut self, event: PlanEvent, boundary: BoundaryId) -> NodeId {
        let entries = &mut self.entries[event.index()];
        entries.resize(self.builder.boundary_count, None);
        *entries[boundary].get_or_insert_with(|| self.builder.add_node(NodeOrigin::Entry(event, boundary)))
    }

    /// Returns the unvisited nodes that follow `layer`, and appends the unvisited boundary states to `reached`.
    fn visit_successors(&mut self, layer: &[NodeId], stamp: VisitStamp, reached: &mut Vec<BoundaryId>) -> Vec<NodeId> {
        self.node_marks.resize(self.builder.origins.len(), 0);
        self.boundary_marks.resize(self.builder.boundary_count, 0);
        let mut next_layer = Vec::new();
        for &node in layer {
            let edges = self.builder.graph.edges_of(node);
            for &edge in edges {
                match edge {
                    Edge::SameStep(to) | Edge::NextStep(to) if stamp.mark_visited(&mut self.node_marks[to]) => {
                        next_layer.push(to)
                    }
                    Edge::Boundary(to) if stamp.mark_visited(&mut self.boundary_marks[to]) => reached.push(to),
                    _ => {}
                }
            }
            self.edge_visit_count += edges.len() as u64;
        }
        next_layer
    }

    /// Expands the pending nodes of `layer`, in batches.
    fn expand_layer(&mut self, layer: &[NodeId]) -> EngineResult<()> {
        let pending: Vec<NodeId> =
            layer.iter().copied().filter(|&node| self.builder.graph.nodes[node].pmf == PmfId::PENDING).collect();
        let mut remaining = &pending[..];
        while !remaining.is_empty() {
            self.settings.options.check_cancelled()?;
            let mean_node_cost = 1 + self.path_cost() / self.expanded_node_count.max(1);
            let batch_len = ((BATCH_COST / mean_node_cost) as usize).max(CHUNKS_PER_BATCH).min(remaining.len());
            let batch = remaining.split_off(..batch_len).unwrap_or_default();
            let is_parallel = mean_node_cost * batch_len as u64 >= MIN_PARALLEL_COST;
            let chunk_len = if is_parallel { batch_len.div_ceil(CHUNKS_PER_BATCH) } else { batch_len };
            let config = self.create_expand_config();
            self.expander.expand_nodes(&mut self.builder, batch, chunk_len, config)?;
            self.expanded_node_count += batch_len as u64;
            self.check_estimated_size(config.enumerator)?;
            self.check_size()?;
        }
        Ok(())
    }

    fn path_cost(&self) -> u64 {
        self.builder.annotations.path_cost
    }

    fn max_path_cost(&self) -> u64 {
        match self.settings.depth {
            ExploreDepth::Standard => self.settings.effort.max_path_cost(self.expander.is_interpreted()),
            ExploreDepth::Deep { max_cost, .. } | ExploreDepth::Shallow { max_cost } => max_cost,
        }
    }

    fn create_expand_config(&self) -> ExpandConfig {
        let is_standard = self.settings.depth == ExploreDepth::Standard;
        let max_path_cost = self.max_path_cost();
        ExpandConfig {
            enumerator: EnumeratorConfig {
                requested: self.settings.requested,
                allows_choices: self.plan.is_best_play(),
                is_solve_only: self.settings.usage == ChainUsage::SolveOnly,
                min_roll_count: self.truncation.min_roll_count,
                // One call may truncate many paths, whose sum must also be negligible.
                min_probability: self.truncation.residual_probability / 1e3,
            },
            keeps_sentinel_states: !is_standard,
            max_cost: max_path_cost.saturating_sub(self.path_cost()),
            max_node_cost: if is_standard && self.expander.is_interpreted() {
                max_path_cost / 4
            } else {
                max_path_cost
            },
            max_states: self.settings.effort.max_states(),
        }
    }

    fn check_size(&self) -> Result<(), LimitExceeded> {
        let effort = self.settings.effort;
        if self.builder.origins.len() > self.max_node_count || self.builder.boundary_count > effort.max_states() {
            Err(LimitExceeded::States)
        } else if self.builder.rewards.len() > effort.max_states() {
            Err(LimitExceeded::Tallies)
        } else if self.path_cost() > self.max_path_cost() || self.builder.graph.edges.len() > effort.max_edges() {
            Err(LimitExceeded::Paths)
        } else {
            Ok(())
        }
    }

    /// When the chain first becomes large, estimates its final size by sampling, and fails if that exceeds a limit.
    fn check_estimated_size(&mut self, config: EnumeratorConfig) -> Result<(), LimitExceeded> {
        let is_large =
            self.builder.origins.len() > SIZE_ESTIMATE_NODE_COUNT || self.path_cost() > SIZE_ESTIMATE_PATH_COST;
        // Sampling interpreted rules is as slow as exploring them.
        if !is_large || self.has_estimated_size || self.expander.is_interpreted() {
            return Ok(());
        }
        self.has_estimated_size = true;
        let state_count = self.expander.estimate_state_count(config);
        if size_estimate::UNDERCOUNT_FACTOR * state_count > self.settings.effort.max_states() as f64 {
            Err(LimitExceeded::States)
        } else if state_count * self.path_cost() as f64 / self.expanded_node_count as f64 > self.max_path_cost() as f64
        {
            Err(LimitExceeded::Paths)
        } else {
            Ok(())
        }
    }

    /// Truncates the nodes that were never expanded, and sorts the graph.
    fn into_chain(mut self) -> EngineResult<Chain> {
        const TRUNCATED: Edge = Edge::Terminal(Termination::Truncated);
        let certain_pmf = self.builder.intern_pmf(vec![Outcome::CERTAIN]);
        let ChainBuilder { origins, boundary_count, mut graph, pmfs, rewards, annotations } = self.builder;
        for node in graph.node_ids() {
            if graph.nodes[node].pmf == PmfId::PENDING {
                graph.nodes[node] = graph.append_edges(certain_pmf, [TRUNCATED]);
            }
        }
        let mut choices = vec![None; if self.plan.is_best_play() { graph.nodes.len() } else { 0 }];
        for (node, choice) in annotations.choices {
            choices[node] = Some(Box::new(choice));
        }
        let mut stages = Vec::new();
        for mut entries in self.entries {
            entries.resize(boundary_count, None);
            stages.push(Stage { entries, node_range: 0..0 });
        }
        let mut chain = Chain {
            is_truncated: graph.edges.contains(&TRUNCATED),
            graph,
            pmfs: pmfs.into_iter().collect(),
            rewards: rewards.into_iter().collect(),
            boundary_count,
            stages,
            choices,
            has_cycles: false,
            unbounded_tallies: annotations.unbounded_tallies,
            has_unknown_outcomes: annotations.has_unknown_outcomes,
            has_sentinel_states: annotations.has_sentinel_states,
            stable_bounds: StableBounds::default(),
            failure: annotations.failure,
            path_cost: annotations.path_cost,
        };
        toposort::sort_nodes(&mut chain, |node| origins[node].event().index())
            .map_err(|error| self.expander.explain_endless_loop().unwrap_or(error))?;
        Ok(chain)
    }
}
