//! The plan as the executor runs it: only the events that take a draw or add a reward.
//!
//! Any other event is deterministic: it only maps one boundary state to another, as most rests do. Each run of such
//! events is composed here, once, and becomes part of the entry into the next scheduled event.

use rustc_hash::FxHashMap;

use super::fuse::FusedChain;
use crate::chain::{BoundaryId, ChainEvent, Edge, Interner, NodeId, RewardId, Stage};
use crate::id::define_id;

/// Beyond this number of state maps, or of entries in them all, a deterministic event that needs a new one is
/// scheduled.
const MAX_STATE_MAP_COUNT: usize = 1_024;
const MAX_STATE_MAP_ENTRIES: usize = 8_000_000;

define_id! {
    /// An index into [`EventSchedule::entry_maps`].
    EntryMapId
}
define_id! {
    /// An interned [`StateMap`].
    StateMapId
}

/// For each boundary state, its image under some deterministic events, or `None` if they end the trial.
type StateMap = Vec<Option<BoundaryId>>;

const IDENTITY_MAP: StateMapId = StateMapId::new(0);

/// The entry into a scheduled event, through any deterministic events before it.
pub struct EntryMap {
    pub event: ChainEvent,
    /// For each boundary state after the previous scheduled event, the first step, or `None` if the trial has ended.
    pub entries: Vec<Option<NodeId>>,
}

pub struct EventSchedule {
    pub entry_maps: Vec<EntryMap>,
    /// One for each scheduled event, in order.
    pub sequence: Vec<EntryMapId>,
}

impl EventSchedule {
    pub fn new(fused: &FusedChain, events: &[ChainEvent]) -> Self {
        let mut composer = StateMapComposer::new(fused);
        let mut schedule = EventSchedule { entry_maps: Vec::new(), sequence: Vec::new() };
        let mut entry_map_ids: FxHashMap<(StateMapId, ChainEvent), EntryMapId> = FxHashMap::default();
        let mut pending_map = IDENTITY_MAP;
        for &event in events {
            if let Some(composed) = composer.compose(pending_map, event) {
                pending_map = composed;
                continue;
            }
            schedule.sequence.push(*entry_map_ids.entry((pending_map, event)).or_insert_with(|| {
                let stage_entries = &fused.stages[event.index()].entries;
                let entries =
                    composer.maps[pending_map.index()].iter().map(|&boundary| stage_entries[boundary?]).collect();
                schedule.entry_maps.push(EntryMap { event, entries });
                EntryMapId::new(schedule.entry_maps.len() - 1)
            }));
            pending_map = IDENTITY_MAP;
        }
        schedule
    }

    /// The first step of every trial, or `None` if there is no step.
    pub fn first_step(&self) -> Option<NodeId> {
        self.entry_maps[*self.sequence.first()?].entries[BoundaryId::START]
    }
}

/// Composes and interns state maps, so a million consecutive long rests need only a few.
struct StateMapComposer {
    maps: Interner<StateMap>,
    /// Indexed by [`Event::index`]: the event's map, if it is deterministic.
    event_maps: Vec<Option<StateMap>>,
    cache: FxHashMap<(StateMapId, ChainEvent), Option<StateMapId>>,
}

impl StateMapComposer {
    fn new(fused: &FusedChain) -> Self {
        let identity: StateMap = (0..fused.boundary_count).map(|index| Some(BoundaryId::new(index))).collect();
        let event_maps = fused.stages.iter().map(|stage| extract_state_map(fused, stage)).collect();
        StateMapComposer { maps: Interner::from_iter([identity]), event_maps, cache: FxHashMap::default() }
    }

    /// Returns `first` followed by `event`, or `None` if `event` must be scheduled.
    fn compose(&mut self, first: StateMapId, event: ChainEvent) -> Option<StateMapId> {
        let second = self.event_maps[event.index()].as_ref()?;
        *self.cache.entry((first, event)).or_insert_with(|| {
            let composed: StateMap = self.maps[first.index()].iter().map(|&boundary| second[boundary?]).collect();
            let has_capacity = self.maps.len() < MAX_STATE_MAP_COUNT.min(MAX_STATE_MAP_ENTRIES / composed.len());
            let index =
                if has_capacity { Some(self.maps.insert_full(composed).0) } else { self.maps.get_index_of(&composed) };
            index.map(StateMapId::new)
        })
    }
}

/// Returns the state map of `stage`, or `None` unless it is deterministic and has no reward from every state.
fn extract_state_map(fused: &FusedChain, stage: &Stage) -> Option<StateMap> {
    let mut map = Vec::with_capacity(stage.entries.len());
    for entry in &stage.entries {
        map.push(match entry.map(|step| (fused.outcomes_of(step), fused.graph.edges_of(step))) {
            None => None,
            Some(([outcome], [Edge::Boundary(boundary)])) if outcome.reward == RewardId::NONE => Some(*boundary),
            Some(([outcome], [Edge::Terminal(_)])) if outcome.reward == RewardId::NONE => None,
            Some(_) => return None,
        });
    }
    Some(map)
}
