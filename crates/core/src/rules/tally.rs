//! Tallies: the non-negative integer counters of a trial.

use super::{CauseInfo, SpellId};
use crate::text::humanize_name;

/// The index of a tally in its system's manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub struct Tally(pub u8);

impl Tally {
    /// The maximum number of tallies that a system declares. Higher indices are internal to the engine.
    pub const MAX_COUNT: usize = 32;
    /// The number of indices, including the internal ones.
    pub const SLOT_COUNT: usize = 166;
    /// Internal tallies that become 1 at the first increment of the goal's tally and of the risk's.
    pub const FIRST_HITS: [Tally; 2] = [Tally(160), Tally(161)];
    /// The internal tally that holds the [`CauseId::code`](super::CauseId::code) of the first Doom.
    pub const DOOM_CAUSE: Tally = Tally(162);
    /// Internal tallies that hold the values of up to two questions.
    pub const QUESTION_VALUES: [Tally; 2] = [Tally(163), Tally(164)];
    /// The internal tally that marks a trial which does not meet a question's `given` condition.
    pub const REJECTED: Tally = Tally(165);

    /// The system-specific tally at `index` in the list passed to [`TallyInfo::list`].
    #[inline]
    pub const fn own(index: u8) -> Self {
        Tally(TallyInfo::SHARED.len() as u8 + index)
    }

    /// The internal tally of the attempts of `spell`.
    #[inline]
    pub fn attempts_of(spell: SpellId) -> Self {
        Tally((Self::MAX_COUNT + 2 * spell.index()) as u8)
    }

    /// The internal tally of the successes of `spell`.
    #[inline]
    pub fn successes_of(spell: SpellId) -> Self {
        Tally(Self::attempts_of(spell).0 + 1)
    }

    /// The internal tally of the backlash of `spell`.
    #[inline]
    pub fn backlash_of(spell: SpellId) -> Self {
        Tally((Self::MAX_COUNT + 2 * SpellId::MAX_COUNT + 2 * spell.index()) as u8)
    }

    /// The internal tally of the exhaustion of `spell`.
    #[inline]
    pub fn exhaustion_of(spell: SpellId) -> Self {
        Tally(Self::backlash_of(spell).0 + 1)
    }

    /// Returns whether the engine maintains this tally, as opposed to a system.
    #[inline]
    pub fn is_internal(self) -> bool {
        self.index() >= Self::MAX_COUNT
    }

    /// The zero-based index.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// Planned castings begun.
pub const ATTEMPTS: Tally = Tally(0);
/// The spell works.
pub const SUCCESS: Tally = Tally(1);
/// The magic harms its caster.
pub const BACKLASH: Tally = Tally(2);
/// The casting exhausts its caster.
pub const EXHAUSTION: Tally = Tally(3);
/// The system's worst outcome.
pub const DOOM: Tally = Tally(4);
/// The caster, or their magic, is permanently lost.
pub const RUIN: Tally = Tally(5);
/// The five tallies by which systems are compared.
pub const SCORECARD: [Tally; 5] = [SUCCESS, BACKLASH, EXHAUSTION, DOOM, RUIN];

/// The name, label and description of a tally.
#[derive(Clone, Debug)]
pub struct TallyInfo {
    /// The name in scripts, options and exported data.
    pub name: String,
    /// The players' term for it, as it reads in a sentence: `Sanity lost`.
    pub label: String,
    /// What it counts, which a script may leave empty. `None` if the system has no such rule.
    pub description: Option<String>,
    /// What can raise it. Only [`DOOM`] has causes.
    pub causes: Vec<CauseInfo>,
}

impl TallyInfo {
    /// The names of the first tallies of every system.
    pub const SHARED: [&str; 6] = ["attempts", "success", "backlash", "exhaustion", "doom", "ruin"];

    /// Creates a tally that is labelled with its `name`.
    pub fn new(name: &str, description: Option<&str>) -> Self {
        let name = name.to_lowercase();
        TallyInfo { label: humanize_name(&name), name, description: description.map(String::from), causes: Vec::new() }
    }

    /// Sets the label.
    pub fn called(self, label: &str) -> Self {
        TallyInfo { label: label.into(), ..self }
    }

    /// The description, unless it is absent or empty.
    pub fn nonempty_description(&self) -> Option<&str> {
        self.description.as_deref().filter(|description| !description.is_empty())
    }

    /// Builds a system's list from its descriptions of the [`SCORECARD`] tallies, followed by `system_tallies`.
    pub fn list(scorecard: [Option<&str>; 5], system_tallies: impl IntoIterator<Item = TallyInfo>) -> Vec<Self> {
        let descriptions = std::iter::once(Some("planned castings begun")).chain(scorecard);
        let mut tallies: Vec<Self> = Self::SHARED
            .into_iter()
            .zip(descriptions)
            .map(|(name, description)| Self::new(name, description))
            .collect();
        tallies[DOOM.index()].label = "Doom".into();
        tallies.extend(system_tallies);
        tallies
    }
}

/// A bit set of tallies. It has a bit for every `u8`, so that indexing needs no bounds check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Tallies([u64; 4]);

impl Tallies {
    /// Every tally that a system can declare.
    pub const ALL: Self = Tallies([(1 << Tally::MAX_COUNT) - 1, 0, 0, 0]);

    /// Returns whether `tally` is in the set.
    #[inline]
    pub fn contains(self, tally: Tally) -> bool {
        self.0[tally.index() / 64] >> (tally.0 % 64) & 1 == 1
    }

    /// Returns whether the set is empty.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == [0; 4]
    }

    /// Returns the set with `tally` added.
    #[inline]
    pub fn with(mut self, tally: Tally) -> Self {
        self.0[tally.index() / 64] |= 1 << (tally.0 % 64);
        self
    }

    /// Returns the set with `tallies` added if `condition` is true.
    #[inline]
    pub fn with_if(self, condition: bool, tallies: &[Tally]) -> Self {
        if condition { tallies.iter().copied().fold(self, Self::with) } else { self }
    }

    /// Returns the tallies in either set.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Tallies(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// Returns the tallies in both sets.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Tallies(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// Returns the tallies that are not in `other`.
    #[inline]
    pub fn difference(self, other: Self) -> Self {
        Tallies(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Iterates over the tallies in ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Tally> + Clone {
        (0..4_u8).flat_map(move |word| {
            let bit_count = (u64::BITS - self.0[usize::from(word)].leading_zeros()) as u8;
            (0..bit_count).map(move |bit| Tally(64 * word + bit)).filter(move |&tally| self.contains(tally))
        })
    }
}

impl FromIterator<Tally> for Tallies {
    fn from_iter<I: IntoIterator<Item = Tally>>(tallies: I) -> Self {
        tallies.into_iter().fold(Self::default(), Self::with)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn internal_tallies_are_distinct_and_round_trip_through_a_set() {
        let per_spell = [Tally::attempts_of, Tally::successes_of, Tally::backlash_of, Tally::exhaustion_of];
        let internal = SpellId::all(SpellId::MAX_COUNT).flat_map(|spell| per_spell.map(|get_tally| get_tally(spell)));
        let monitored = [Tally::DOOM_CAUSE, Tally::REJECTED].into_iter().chain(Tally::QUESTION_VALUES);
        let tallies: Tallies = internal.chain(Tally::FIRST_HITS).chain(monitored).collect();
        assert_eq!(tallies.iter().map(Tally::index).collect_vec(), (Tally::MAX_COUNT..Tally::SLOT_COUNT).collect_vec());
        assert!(tallies.intersection(Tallies::ALL).is_empty());
    }
}
