//! The compiled tables: slots for direct states, and alias rows for the others.
//!
//! A slot that ends an event holds the trial's first state of the next event. So an event has one transition table for
//! each entry map that follows it in the plan. All of them share one layout, so a state ID means the same in each.

use rustc_hash::FxHashMap;

use super::alias_table::{AliasArena, AliasTableRef};
use super::fuse::FusedChain;
use super::layout::{DirectStep, SlotLayout, compute_layouts};
use super::lookup_table::BytePrice;
use super::packed_rows::{PackedRewards, PackedRows, RowWidth};
use super::packing::STATE_BITS;
use super::profile::estimate_frequencies;
use super::schedule::{EntryMapId, EventSchedule};
use super::state_id::{AliasRowId, StateId};
use crate::chain::{ChainEvent, Edge, Interner, NodeId, Outcome, PmfId, RewardId};
use crate::id::define_id;

define_id! {
    /// An index into [`KernelTables::transition_tables`].
    TransitionTableId
}

pub struct KernelTables {
    pub width: RowWidth,
    /// The suspended state of every trial before the first event.
    pub initial_state: StateId,
    /// One for each scheduled event, in order.
    pub sequence: Vec<TransitionTableId>,
    pub transition_tables: Vec<TransitionTable>,
    pub alias_states: AliasStates,
    /// For each entry map, the suspended state for each [`Successor::from_exit`] index.
    entry_states: Vec<Vec<StateId>>,
}

/// The slots of one event, specialized for the event that follows it.
pub struct TransitionTable {
    /// Each slot is a packed reward, with its successor state in the high half of the first word.
    pub slots: PackedRows,
    pub has_frequent_alias_steps: bool,
    next_entry_map: EntryMapId,
}

/// Returns the successor state in the `first_word` of a slot.
#[inline(always)]
pub fn extract_successor(first_word: u64) -> StateId {
    StateId((first_word >> STATE_BITS) as u32)
}

/// The tables of the alias states. Steps with one pmf share an alias table, so even a large chain fits the cache.
pub struct AliasStates {
    /// One for each step, by ID, and then one for each lookup table that has residual slots.
    pub rows: Vec<AliasRow>,
    pub arena: AliasArena,
    pub successors: Vec<Successor>,
    pub rewards: PackedRewards,
}

#[derive(Clone, Copy)]
pub struct AliasRow {
    pub table: AliasTableRef,
    /// The start of its range of [`AliasStates::successors`].
    pub first_successor: u32,
}

/// The target of an edge, independent of the next event: a state of the same event, or an exit from it.
#[derive(Clone, Copy)]
pub struct Successor(u32);

impl Successor {
    /// `exit_index` is 0 for the end of the trial, and otherwise 1 plus a boundary state's index.
    fn from_exit(exit_index: usize) -> Self {
        Successor(StateId::SUSPENDED_BIT | exit_index as u32)
    }

    fn from_edge(edge: Edge, step_states: &[StateId]) -> Self {
        match edge {
            Edge::SameStep(step) | Edge::NextStep(step) => Successor(step_states[step].0),
            Edge::Boundary(boundary) => Successor::from_exit(1 + boundary.index()),
            Edge::Terminal(_) => Successor::from_exit(0),
        }
    }

    /// Returns the state, given the next event's entry states. It is branch-free, since the condition is random.
    #[inline(always)]
    pub fn resolve(self, next_entries: &[StateId]) -> StateId {
        let is_exit = self.0 >= StateId::SUSPENDED_BIT;
        let entry = next_entries[self.0.saturating_sub(StateId::SUSPENDED_BIT) as usize];
        std::hint::select_unpredictable(is_exit, entry, StateId(self.0))
    }
}

impl KernelTables {
    pub fn new(fused: FusedChain, schedule: &EventSchedule, price: BytePrice) -> Self {
        let (table_keys, sequence) = assign_transition_tables(schedule);
        let mut arena = AliasArena::default();
        let alias_tables = build_alias_tables(&fused, &mut arena);
        let frequencies = estimate_frequencies(&fused, schedule, &arena, &alias_tables);
        let mut layouts = compute_layouts(&fused, table_keys.iter().map(|&(event, _)| event), &frequencies, price);

        let mut rows: Vec<AliasRow> = alias_tables
            .iter()
            .zip(&fused.graph.nodes)
            .map(|(&table, step)| AliasRow { table, first_successor: step.edge_start })
            .collect();
        add_residual_rows(&fused, &mut layouts, &mut rows, &mut arena);

        let step_states = assign_state_ids(&fused, &layouts);
        let get_entry_state =
            |step: &Option<NodeId>| step.map_or(StateId::TERMINAL, |step| step_states[step].suspend());
        let entry_states: Vec<Vec<StateId>> = schedule
            .entry_maps
            .iter()
            .map(|map| [None].iter().chain(&map.entries).map(get_entry_state).collect())
            .collect();
        let successors: Vec<Successor> =
            fused.graph.edges.iter().map(|&edge| Successor::from_edge(edge, &step_states)).collect();
        let mut transition_tables = Vec::with_capacity(table_keys.len());
        for (event, next_entry_map) in table_keys {
            let layout = &layouts[event.index()];
            transition_tables.push(TransitionTable {
                slots: build_slots(&fused, layout, &successors, &entry_states[next_entry_map]),
                has_frequent_alias_steps: layout.has_frequent_alias_steps(),
                next_entry_map,
            });
        }
        KernelTables {
            width: fused.rewards.width,
            initial_state: get_entry_state(&schedule.first_step()),
            sequence,
            transition_tables,
            alias_states: AliasStates { rows, arena, successors, rewards: fused.rewards },
            entry_states,
        }
    }

    /// The entry states of the event after `table`.
    pub fn next_entries(&self, table: &TransitionTable) -> &[StateId] {
        &self.entry_states[table.next_entry_map]
    }
}

impl AliasStates {
    pub fn byte_count(&self) -> usize {
        size_of_val(&self.rows[..]) + self.arena.byte_count() + size_of_val(&self.successors[..])
    }
}

/// Returns each distinct pair of an event and the next entry map, and the index of each scheduled event's pair.
fn assign_transition_tables(schedule: &EventSchedule) -> (Interner<(ChainEvent, EntryMapId)>, Vec<TransitionTableId>) {
    let mut keys = Interner::default();
    let mut sequence = Vec::with_capacity(schedule.sequence.len());
    for &[current, next] in schedule.sequence.array_windows() {
        sequence.push(TransitionTableId::new(keys.insert_full((schedule.entry_maps[current].event, next)).0));
    }
    if let Some(&last) = schedule.sequence.last() {
        // No state after the last event is read, so any table of that event will do.
        let last_event = schedule.entry_maps[last].event;
        let existing = keys.iter().position(|&(event, _)| event == last_event);
        sequence.push(TransitionTableId::new(existing.unwrap_or_else(|| keys.insert_full((last_event, last)).0)));
    }
    (keys, sequence)
}

/// Returns each step's alias table.
fn build_alias_tables(fused: &FusedChain, arena: &mut AliasArena) -> Vec<AliasTableRef> {
    let mut tables_by_pmf: Vec<Option<AliasTableRef>> = vec![None; fused.pmfs.len()];
    let pmfs = fused.graph.nodes.iter().map(|step| step.pmf);
    pmfs.map(|pmf| *tables_by_pmf[pmf].get_or_insert_with(|| arena.add_table(&fused.pmfs[pmf]))).collect()
}

/// Adds a row for each lookup table with residual slots, which samples the probability that its whole slots omit.
fn add_residual_rows(fused: &FusedChain, layouts: &mut [SlotLayout], rows: &mut Vec<AliasRow>, arena: &mut AliasArena) {
    let mut cache: FxHashMap<(PmfId, u32), AliasTableRef> = FxHashMap::default();
    let direct_steps = layouts.iter_mut().flat_map(|layout| &mut layout.direct_steps);
    for direct in direct_steps.filter(|direct| direct.table.residual_slot_count > 0) {
        let step = fused.graph.nodes[direct.step];
        let table = *cache.entry((step.pmf, direct.table.slot_count)).or_insert_with(|| {
            let residuals: Vec<Outcome> =
                fused.pmfs[step.pmf].iter().map(|outcome| direct.table.compute_residual(outcome)).collect();
            arena.add_table(&residuals)
        });
        direct.residual_state = StateId::alias(AliasRowId::new(rows.len()));
        rows.push(AliasRow { table, first_successor: step.edge_start });
    }
}

fn assign_state_ids(fused: &FusedChain, layouts: &[SlotLayout]) -> Vec<StateId> {
    let mut states: Vec<StateId> =
        (0..fused.graph.nodes.len()).map(|step| StateId::alias(AliasRowId::new(step))).collect();
    for direct in layouts.iter().flat_map(|layout| &layout.direct_steps) {
        states[direct.step] = StateId::direct(direct.table.slot_count, direct.first_slot);
    }
    states
}

/// Returns the slots of one transition table, whose event is followed by `next_entries`.
fn build_slots(
    fused: &FusedChain,
    layout: &SlotLayout,
    successors: &[Successor],
    next_entries: &[StateId],
) -> PackedRows {
    let width = fused.rewards.width;
    let mut slots = PackedRows::zeroed(layout.slot_count, width);
    for &DirectStep { step, table, first_slot, residual_state } in &layout.direct_steps {
        let successors = &successors[fused.graph.nodes[step].edge_start as usize..];
        let mut start = first_slot.index();
        for outcome in fused.outcomes_of(step) {
            let count = table.count_slots(outcome) as usize;
            if count > 0 {
                let successor = successors[outcome.edge].resolve(next_entries);
                fill_slots(&mut slots, width, start..start + count, fused.rewards.get(outcome.reward), successor);
                start += count;
            }
        }
        let residual_range = start..start + table.residual_slot_count as usize;
        fill_slots(&mut slots, width, residual_range, fused.rewards.get(RewardId::NONE), residual_state);
    }
    slots
}

#[inline]
fn fill_slots(
    slots: &mut PackedRows,
    width: RowWidth,
    range: std::ops::Range<usize>,
    reward: &[u64],
    successor: StateId,
) {
    let first_word = (reward[0] % (1 << STATE_BITS)) | (u64::from(successor.0) << STATE_BITS);
    let words = slots.words_mut();
    width.specialize(
        #[inline(always)]
        |word_count| {
            for slot in words[range.start * word_count..range.end * word_count].chunks_exact_mut(word_count) {
                slot.copy_from_slice(&reward[..word_count]);
                slot[0] = first_word;
            }
        },
    );
}
