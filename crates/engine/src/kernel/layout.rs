//! Selects the steps that get a direct lookup table, and assigns each table's offset among its event's slots.

use rustc_hash::FxHashMap;

use super::fuse::FusedChain;
use super::lookup_table::{BytePrice, LookupCandidates, LookupTable};
use super::state_id::{SlotId, StateId};
use crate::chain::{ChainEvent, NodeId, PmfId, Stage};

/// The maximum size of the slots of all transition tables.
const MAX_SLOT_BYTES: u64 = 8 << 20;
/// Alias steps are frequent if they are more than this fraction of an event's steps.
const FREQUENT_ALIAS_FRACTION: f64 = 0.004;

/// A step that has a direct lookup table.
pub struct DirectStep {
    pub step: NodeId,
    pub table: LookupTable,
    pub first_slot: SlotId,
    /// The state to which its residual slots lead.
    pub residual_state: StateId,
}

/// The lookup tables of one event.
pub struct SlotLayout {
    pub direct_steps: Vec<DirectStep>,
    pub slot_count: usize,
    /// The event's fraction of all steps, and the part of that which uses alias sampling.
    frequency: f64,
    alias_frequency: f64,
}

/// Returns each event's layout, indexed by [`Event::index`]. `table_events` has the event of each transition table, and
/// `frequencies` each step's fraction of all steps. The price doubles until the slots fit their limits.
pub fn compute_layouts(
    fused: &FusedChain,
    table_events: impl Iterator<Item = ChainEvent>,
    frequencies: &[f32],
    BytePrice(mut byte_price): BytePrice,
) -> Vec<SlotLayout> {
    // The size of one more slot of each event, over all its transition tables.
    let mut bytes_per_slot = vec![0_u64; fused.stages.len()];
    for event in table_events {
        bytes_per_slot[event.index()] += fused.rewards.width.byte_count() as u64;
    }
    let mut candidates = FxHashMap::default();
    loop {
        let mut layouts = Vec::new();
        let mut total_bytes = 0;
        for (stage, &slot_bytes) in fused.stages.iter().zip(&bytes_per_slot) {
            let layout = SlotLayout::new(fused, stage, frequencies, byte_price * slot_bytes as f64, &mut candidates);
            total_bytes += (layout.slot_count - StateId::SLOT_ALIGNMENT) as u64 * slot_bytes;
            layouts.push(layout);
        }
        if total_bytes <= MAX_SLOT_BYTES && layouts.iter().all(|layout| layout.slot_count <= StateId::MAX_TOTAL_SLOTS) {
            return layouts;
        }
        byte_price *= 2.0;
    }
}

impl SlotLayout {
    /// Gives a table to each step of `stage` for which one saves time at `slot_price`.
    fn new(
        fused: &FusedChain,
        stage: &Stage,
        frequencies: &[f32],
        slot_price: f64,
        candidates: &mut FxHashMap<PmfId, LookupCandidates>,
    ) -> Self {
        // Slot 0 is the no-op slot.
        let mut layout = SlotLayout {
            direct_steps: Vec::new(),
            slot_count: StateId::SLOT_ALIGNMENT,
            frequency: 0.0,
            alias_frequency: 0.0,
        };
        for step in stage.nodes().filter(|&step| frequencies[step] > 0.0) {
            let pmf = fused.graph.nodes[step].pmf;
            let frequency = f64::from(frequencies[step]);
            let table = candidates
                .entry(pmf)
                .or_insert_with(|| LookupCandidates::new(&fused.pmfs[pmf]))
                .select_best(frequency, slot_price);
            layout.frequency += frequency;
            layout.alias_frequency += frequency * table.map_or(1.0, LookupTable::residual_probability);
            if let Some(table) = table {
                let first_slot = SlotId::new(layout.slot_count);
                layout.direct_steps.push(DirectStep { step, table, first_slot, residual_state: StateId::TERMINAL });
                layout.slot_count += (table.slot_count as usize).next_multiple_of(StateId::SLOT_ALIGNMENT);
            }
        }
        layout
    }

    /// Returns whether alias states are frequent enough to scan for after every SIMD step.
    pub fn has_frequent_alias_steps(&self) -> bool {
        self.alias_frequency > FREQUENT_ALIAS_FRACTION * self.frequency
    }
}
