//! Counts finished trials in a joint histogram for each group of packed fields, and marginalizes them at the end.

use fearless_simd::{Level, dispatch};
use spellodds_core::rules::{ATTEMPTS, Tally};

use super::block::BLOCK_LEN;
use super::packing::{BitRange, FieldGroup, GROUP_BITS, TallyPacking};
use crate::sampling::TrialCounts;

/// Trials are counted this many at a time, into different replicas of the histogram, to avoid store-to-load stalls. A
/// narrow group has one replica for each. A wide group alternates between two, since more would overflow the cache.
const UNROLL_COUNT: usize = 8;
const NARROW_LAYOUT: ReplicaLayout = ReplicaLayout::new(UNROLL_COUNT, 9);
const WIDE_LAYOUT: ReplicaLayout = ReplicaLayout::new(2, GROUP_BITS);
/// Any bin of any replica is below this, so no index needs a bounds check. Untouched pages cost nothing.
const BIN_COUNT: usize = WIDE_LAYOUT.replica_count * WIDE_LAYOUT.stride;

#[derive(Clone, Copy)]
struct ReplicaLayout {
    replica_count: usize,
    max_bits: u32,
    stride: usize,
}

impl ReplicaLayout {
    /// The stride is padded, so that replicas map to different cache sets.
    const fn new(replica_count: usize, max_bits: u32) -> Self {
        ReplicaLayout { replica_count, max_bits, stride: (1 << max_bits) + 40 }
    }
}

/// A number of trials in the low half, and their planned castings not made in the high half. One addition counts both.
type BinWeight = u64;
const HALF_BITS: u32 = BinWeight::BITS / 2;

pub struct PackedHistogram<'a> {
    packing: &'a TallyPacking,
    attempts_bits: Option<BitRange>,
    rejected_bits: Option<BitRange>,
    /// For each group that has a joint histogram, the weight of each bit pattern.
    bins: Vec<Option<Box<[BinWeight; BIN_COUNT]>>>,
    /// The number of trials in `bins`.
    pending_count: u64,
    /// The weight of each trial of the current block.
    weights: Vec<BinWeight>,
    counts: TrialCounts,
}

/// Returns whether `group` is counted in a joint histogram, which is far faster than one field at a time.
pub fn has_joint_histogram(packing: &TallyPacking, group: &FieldGroup) -> bool {
    packing.is_group_aligned && group.bits.width <= GROUP_BITS
}

impl<'a> PackedHistogram<'a> {
    pub fn new(packing: &'a TallyPacking) -> Self {
        let create_bins = |group: &FieldGroup| {
            if has_joint_histogram(packing, group) { vec![0; BIN_COUNT].try_into().ok() } else { None }
        };
        PackedHistogram {
            packing,
            attempts_bits: packing.find_bits(ATTEMPTS),
            rejected_bits: packing.find_bits(Tally::REJECTED),
            bins: packing.groups.iter().map(create_bins).collect(),
            pending_count: 0,
            weights: vec![1; BLOCK_LEN],
            counts: TrialCounts::default(),
        }
    }

    /// Counts `rows`, the packed tallies of at most one block of trials.
    #[inline(never)]
    pub fn add_block(&mut self, level: Level, rows: &[u64]) {
        if ((self.pending_count + BLOCK_LEN as u64) * self.packing.planned_castings.max(1)) >> HALF_BITS > 0 {
            self.flush_bins();
        }
        let width = self.packing.width;
        self.pending_count += (rows.len() / width.word_count()) as u64;
        dispatch!(level, _ => width.specialize(#[inline(always)] |word_count| self.compute_weights(rows, word_count)));
        if let Some(rejected) = self.rejected_bits {
            self.exclude_rejected(rows, rejected);
        }
        width.specialize(
            #[inline(always)]
            |word_count| self.count_groups(rows, word_count),
        );
    }

    #[inline(always)]
    fn compute_weights(&mut self, rows: &[u64], word_count: usize) {
        let Some(attempts) = self.attempts_bits else { return };
        let planned_castings = self.packing.planned_castings;
        for (weight, row) in self.weights.iter_mut().zip(rows.chunks_exact(word_count)) {
            *weight = (planned_castings - attempts.extract(row[attempts.word % word_count])) << HALF_BITS | 1;
        }
    }

    /// Gives each rejected trial a weight of 0, without a branch.
    fn exclude_rejected(&mut self, rows: &[u64], rejected: BitRange) {
        let mut rejected_count = 0;
        for (weight, row) in self.weights.iter_mut().zip(rows.chunks_exact(self.packing.width.word_count())) {
            let is_rejected = rejected.extract(row[rejected.word]);
            // With no attempts, the weight is left over from the previous block.
            *weight = (*weight | 1) * (1 - is_rejected);
            rejected_count += is_rejected;
        }
        self.pending_count -= rejected_count;
        self.counts.rejected_count += rejected_count;
    }

    #[inline(always)]
    fn count_groups(&mut self, rows: &[u64], word_count: usize) {
        for (group, bins) in self.packing.groups.iter().zip(&mut self.bins) {
            match bins {
                Some(bins) if group.bits.width <= NARROW_LAYOUT.max_bits => {
                    add_to_bins(rows, word_count, group.bits, &self.weights, bins, NARROW_LAYOUT);
                }
                Some(bins) => add_to_bins(rows, word_count, group.bits, &self.weights, bins, WIDE_LAYOUT),
                None => {
                    for (row, &weight) in
                        rows.chunks_exact(word_count).zip(&self.weights).filter(|(_, weight)| **weight > 0)
                    {
                        record_weight(&mut self.counts, group, row[group.bits.word], weight);
                    }
                }
            }
        }
    }

    /// Counts `trial_count` trials that all have the packed tallies `row`.
    pub fn add_repeated(&mut self, row: &[u64], trial_count: u64) {
        if self.rejected_bits.is_some_and(|bits| bits.extract(row[bits.word]) > 0) {
            self.counts.rejected_count += trial_count;
            return;
        }
        let attempts = self.attempts_bits.map_or(0, |bits| bits.extract(row[bits.word]));
        let missed_castings = trial_count * (self.packing.planned_castings - attempts);
        for group in &self.packing.groups {
            record_group(&mut self.counts, group, row[group.bits.word], trial_count, missed_castings);
        }
        self.counts.trial_count += trial_count;
    }

    /// Moves `bins` into `counts`. It must be called before either half of a weight can overflow.
    fn flush_bins(&mut self) {
        if self.pending_count == 0 {
            return;
        }
        self.counts.trial_count += std::mem::take(&mut self.pending_count);
        for (group, bins) in self.packing.groups.iter().zip(&mut self.bins) {
            let Some(bins) = bins else { continue };
            let layout = if group.bits.width <= NARROW_LAYOUT.max_bits { NARROW_LAYOUT } else { WIDE_LAYOUT };
            for start in (0..layout.replica_count).map(|replica| replica * layout.stride) {
                let replica = &mut bins[start..start + (1 << group.bits.width)];
                for (pattern, weight) in (0_u64..).zip(replica).filter(|(_, weight)| **weight > 0) {
                    record_weight(&mut self.counts, group, pattern << group.bits.shift, std::mem::take(weight));
                }
            }
        }
    }

    pub fn into_counts(mut self) -> TrialCounts {
        self.flush_bins();
        for tally in &self.packing.zero_tallies {
            self.counts.histograms[tally.index()].add(0, self.counts.trial_count);
        }
        self.counts
    }
}

/// Adds each row's weight to the bin of the 16 bits at `group`.
#[inline(always)]
fn add_to_bins(
    rows: &[u64],
    word_count: usize,
    group: BitRange,
    weights: &[BinWeight],
    bins: &mut [BinWeight; BIN_COUNT],
    layout: ReplicaLayout,
) {
    const { assert!(cfg!(target_endian = "little")) };
    let rows: &[u16] = bytemuck::cast_slice(rows);
    let row_len = 4 * word_count;
    let offset = (4 * group.word + (group.shift / GROUP_BITS) as usize) % row_len;
    let chunks = rows.chunks_exact(UNROLL_COUNT * row_len);
    let tail_rows = chunks.remainder();
    let tail_weights = &weights[UNROLL_COUNT * chunks.len()..];
    for (chunk, weights) in chunks.zip(weights.as_chunks::<UNROLL_COUNT>().0) {
        // All loads come before any store, so that no load waits for one.
        let patterns: [u16; UNROLL_COUNT] = std::array::from_fn(|trial| chunk[trial * row_len + offset]);
        for trial in 0..UNROLL_COUNT {
            bins[trial % layout.replica_count * layout.stride + usize::from(patterns[trial])] += weights[trial];
        }
    }
    for (row, weight) in tail_rows.chunks_exact(row_len).zip(tail_weights) {
        bins[usize::from(row[offset])] += weight;
    }
}

#[inline]
fn record_weight(counts: &mut TrialCounts, group: &FieldGroup, word: u64, weight: BinWeight) {
    record_group(counts, group, word, weight % (1 << HALF_BITS), weight >> HALF_BITS);
}

/// Records the tallies of `group` for `trial_count` trials that have `word`, and `missed_castings` in total.
fn record_group(counts: &mut TrialCounts, group: &FieldGroup, word: u64, trial_count: u64, missed_castings: u64) {
    for field in &group.fields {
        for scaled in &field.tallies {
            let value = field.bits.extract(word) * scaled.unit;
            counts.histograms[scaled.tally.index()].add(value, trial_count);
            counts.missed_products[scaled.tally.index()] += u128::from(value) * u128::from(missed_castings);
        }
    }
}
