//! Packs a trial's tallies into bit fields of a few words. Each field is sized by an upper bound, so none overflows.
//!
//! Narrow fields are adjacent in a group, which is counted in one joint histogram.

use std::cmp::Reverse;

use spellodds_core::rules::{Tallies, Tally};

use super::bounds::compute_upper_bounds;
use super::packed_rows::RowWidth;
use crate::chain::{Chain, ChainEvent, RewardId};

/// The maximum width of a group of several fields.
pub const GROUP_BITS: u32 = 16;
/// The high half of the first word holds no tally. A slot stores its successor state there.
pub const STATE_BITS: u32 = 32;
/// Up to this number of words, groups are padded to [`GROUP_BITS`]. Wider tallies come from a long plan, whose steps
/// cost more than its counting.
const MAX_PADDED_WORD_COUNT: usize = 4;
/// Every tally must be below this, so that its sums fit their counters.
const TALLY_LIMIT: u64 = 1 << 62;

/// A range of bits in one word of a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitRange {
    pub word: usize,
    pub shift: u32,
    pub width: u32,
}

impl BitRange {
    #[inline(always)]
    pub fn extract(self, word: u64) -> u64 {
        word >> self.shift & self.mask()
    }

    #[inline(always)]
    fn mask(self) -> u64 {
        (1 << self.width) - 1
    }
}

/// A tally whose value is `unit` times that of its field.
#[derive(Clone, Copy)]
pub struct ScaledTally {
    pub tally: Tally,
    pub unit: u64,
}

/// One counter, shared by tallies that are proportional in every reward.
pub struct BitField {
    pub bits: BitRange,
    pub tallies: Vec<ScaledTally>,
    /// What each of the chain's rewards adds.
    amounts: Vec<u64>,
}

/// Adjacent fields.
pub struct FieldGroup {
    pub bits: BitRange,
    pub fields: Vec<BitField>,
}

pub struct TallyPacking {
    pub groups: Vec<FieldGroup>,
    pub width: RowWidth,
    /// Whether each group is aligned and padded to [`GROUP_BITS`], which is the fastest to count.
    pub is_group_aligned: bool,
    /// The requested tallies that are always 0.
    pub zero_tallies: Vec<Tally>,
    pub planned_castings: u64,
}

impl TallyPacking {
    /// Returns `None` if a tally could overflow a word.
    pub fn new(chain: &Chain, events: &[ChainEvent], requested: Tallies) -> Option<Self> {
        let (fields, empty_fields): (Vec<BitField>, Vec<BitField>) =
            create_fields(chain, events, requested)?.into_iter().partition(|field| field.bits.width > 0);
        let groups = group_fields(fields);
        let is_group_aligned = count_words(&groups, GROUP_BITS) <= count_words(&groups, 1).max(MAX_PADDED_WORD_COUNT);
        let alignment = if is_group_aligned { GROUP_BITS } else { 1 };
        let mut groups_by_word = pack_into_words(groups, |group| group.bits.width.next_multiple_of(alignment));
        for (word, groups) in groups_by_word.iter_mut().enumerate() {
            assign_offsets(groups, word, alignment);
        }
        Some(TallyPacking {
            width: RowWidth::at_least(groups_by_word.len()),
            groups: groups_by_word.into_iter().flatten().collect(),
            is_group_aligned,
            zero_tallies: empty_fields.iter().flat_map(|field| &field.tallies).map(|scaled| scaled.tally).collect(),
            planned_castings: events.iter().filter(|event| event.is_cast()).count() as u64,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &BitField> {
        self.groups.iter().flat_map(|group| &group.fields)
    }

    /// Returns the bits that count `tally`, unless it is always 0.
    pub fn find_bits(&self, tally: Tally) -> Option<BitRange> {
        self.fields().find(|field| field.tallies.iter().any(|scaled| scaled.tally == tally)).map(|field| field.bits)
    }

    /// Returns one of the chain's rewards as a row.
    pub fn pack_reward(&self, reward: RewardId) -> Vec<u64> {
        let mut row = vec![0; self.width.word_count()];
        for BitField { bits, amounts, .. } in self.fields() {
            // An amount that overflows its field belongs to a reward that the plan never reaches.
            row[bits.word] |= (amounts[reward] & bits.mask()) << bits.shift;
        }
        row
    }
}

/// Returns one field for each set of proportional tallies, with its width but no offset.
fn create_fields(chain: &Chain, events: &[ChainEvent], requested: Tallies) -> Option<Vec<BitField>> {
    let mut fields: Vec<BitField> = Vec::new();
    for tally in requested.iter() {
        let (unit, amounts) = chain.collect_reduced_amounts(tally);
        let scaled = ScaledTally { tally, unit };
        match fields.iter_mut().find(|field| field.amounts == amounts) {
            Some(field) => field.tallies.push(scaled),
            None => fields.push(BitField { bits: BitRange::default(), tallies: vec![scaled], amounts }),
        }
    }
    let amounts: Vec<&[u64]> = fields.iter().map(|field| &field.amounts[..]).collect();
    for (bound, field) in compute_upper_bounds(chain, events, &amounts)?.into_iter().zip(&mut fields) {
        if field.tallies.iter().any(|scaled| bound.saturating_mul(scaled.unit) >= TALLY_LIMIT) {
            return None;
        }
        field.bits.width = u64::BITS - bound.leading_zeros();
    }
    Some(fields)
}

fn group_fields(fields: Vec<BitField>) -> Vec<FieldGroup> {
    let create_group = |fields: Vec<BitField>| {
        let width = fields.iter().map(|field| field.bits.width).sum();
        FieldGroup { bits: BitRange { width, ..BitRange::default() }, fields }
    };
    let bins = pack_first_fit(fields, GROUP_BITS, 0, |field| field.bits.width);
    bins.into_iter().filter(|fields| !fields.is_empty()).map(create_group).collect()
}

/// Returns the words in a row of `groups`, if each is padded to a multiple of `alignment` bits.
fn count_words(groups: &[FieldGroup], alignment: u32) -> usize {
    let widths = groups.iter().map(|group| group.bits.width.next_multiple_of(alignment)).collect();
    RowWidth::at_least(pack_into_words(widths, |&width| width).len()).word_count()
}

fn pack_into_words<T>(items: Vec<T>, get_width: impl Fn(&T) -> u32) -> Vec<Vec<T>> {
    pack_first_fit(items, u64::BITS, STATE_BITS, get_width)
}

/// Places `groups` consecutively in `word`, each at a multiple of `alignment` bits.
fn assign_offsets(groups: &mut [FieldGroup], word: usize, alignment: u32) {
    let mut shift = 0;
    for group in groups {
        group.bits = BitRange { word, shift, ..group.bits };
        for field in &mut group.fields {
            field.bits = BitRange { word, shift, ..field.bits };
            shift += field.bits.width;
        }
        shift = shift.next_multiple_of(alignment);
    }
}

/// First-fit-decreasing bin packing. The first bin starts with `reserved` of its `capacity` used. An item above
/// `capacity` gets a bin to itself.
fn pack_first_fit<T>(mut items: Vec<T>, capacity: u32, reserved: u32, get_width: impl Fn(&T) -> u32) -> Vec<Vec<T>> {
    items.sort_by_key(|item| Reverse(get_width(item)));
    let mut bins: Vec<Vec<T>> = vec![Vec::new()];
    let mut used_widths = vec![reserved];
    for item in items {
        let width = get_width(&item);
        let bin = used_widths.iter().position(|used| used + width <= capacity).unwrap_or_else(|| {
            bins.push(Vec::new());
            used_widths.push(0);
            bins.len() - 1
        });
        used_widths[bin] += width;
        bins[bin].push(item);
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_fit_respects_the_reservation_and_isolates_an_oversized_item() {
        let bins = pack_first_fit(vec![3, 20, 9, 7, 5], 16, 8, |&width| width);
        assert_eq!(bins, [vec![7], vec![20], vec![9, 5], vec![3]]);
    }
}
