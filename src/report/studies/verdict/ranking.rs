//! Ranks scenarios by an estimate, and finds the ties.

use itertools::Itertools;

use crate::engine::Estimate;
use crate::report::Style;
use crate::study::ComparisonEntry;
use spellodds_core::text::join_list;

/// Exact values whose relative difference is smaller are equal.
const TIE_TOLERANCE: f64 = 1e-9;
/// A sentence names no more scenarios than this.
const MAX_LISTED_COUNT: usize = 6;

/// Formats a chance for a sentence.
pub fn format_chance(chance: Estimate, style: &Style) -> String {
    style.figure(Some(chance), true).text().into()
}

/// Returns whether the intervals of two estimates overlap.
pub fn are_within_intervals(a: Estimate, b: Estimate) -> bool {
    let tolerance = TIE_TOLERANCE * a.value.abs().max(b.value.abs());
    a.low <= b.high + tolerance && b.low <= a.high + tolerance
}

/// Two chances tie if their intervals overlap, or if a reader would see the same figure for both.
pub fn is_tie(a: Estimate, b: Estimate, style: &Style) -> bool {
    let [a_cell, b_cell] = [a, b].map(|chance| style.format_with_odds(Some(chance), true));
    are_within_intervals(a, b) || a_cell.text() == b_cell.text()
}

/// Joins `items` with "and", and counts those beyond [`MAX_LISTED_COUNT`].
pub fn join_limited(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter().collect_vec();
    if items.len() > MAX_LISTED_COUNT {
        let omitted_count = items.split_off(MAX_LISTED_COUNT - 1).len();
        items.push(format!("{omitted_count} more"));
    }
    join_list(items, "and")
}

/// Formats `A, B and C`.
pub fn join_names<'a>(entries: impl IntoIterator<Item = &'a ComparisonEntry>) -> String {
    join_limited(entries.into_iter().map(|entry| entry.display_name.clone()))
}

/// One scenario with its chance.
#[derive(Clone, Copy)]
pub struct RankedEntry<'a> {
    pub entry: &'a ComparisonEntry,
    pub chance: Estimate,
}

/// Formats `4.0% for A and 0% for B`.
pub fn join_chances(ranked_entries: &[RankedEntry<'_>], style: &Style) -> String {
    let format_entry =
        |ranked: &RankedEntry<'_>| format!("{} for {}", format_chance(ranked.chance, style), ranked.entry.display_name);
    join_limited(ranked_entries.iter().map(format_entry))
}

/// The scenarios that have a chance, split into those that tie for the highest and the others.
pub struct Ranking<'a> {
    /// In the comparison's order. It is empty if every chance is 0.
    pub leaders: Vec<RankedEntry<'a>>,
    /// By descending chance.
    pub others: Vec<RankedEntry<'a>>,
}

impl<'a> Ranking<'a> {
    pub fn new(
        entries: &[&'a ComparisonEntry],
        style: &Style,
        get_chance: impl Fn(&ComparisonEntry) -> Option<Estimate>,
    ) -> Self {
        let ranked =
            entries.iter().filter_map(|&entry| Some(RankedEntry { entry, chance: get_chance(entry)? })).collect_vec();
        let highest = ranked.iter().map(|ranked| ranked.chance).max_by(|a, b| a.value.total_cmp(&b.value));
        let (leaders, mut others): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|ranked| {
            highest.is_some_and(|highest| highest.value > 0.0 && is_tie(ranked.chance, highest, style))
        });
        others.sort_by(|a, b| b.chance.value.total_cmp(&a.chance.value));
        Ranking { leaders, others }
    }

    /// The number of scenarios that have a chance.
    pub fn entry_count(&self) -> usize {
        self.leaders.len() + self.others.len()
    }

    /// Lists the leaders, and then the others.
    pub fn list_all(&self) -> Vec<RankedEntry<'a>> {
        [&self.leaders[..], &self.others].concat()
    }

    pub fn is_leader(&self, entry: &ComparisonEntry) -> bool {
        self.leaders.iter().any(|leader| std::ptr::eq(leader.entry, entry))
    }

    pub fn has_same_leaders(&self, other: &Self) -> bool {
        self.leaders.len() == other.leaders.len() && other.leaders.iter().all(|leader| self.is_leader(leader.entry))
    }

    /// Returns the difference between the first leader's chance and the best of the others'.
    pub fn compute_margin(&self) -> f64 {
        let [leader, runner_up] =
            [&self.leaders, &self.others].map(|group| group.first().map_or(0.0, |ranked| ranked.chance.value));
        leader - runner_up
    }

    pub fn join_leader_names(&self) -> String {
        join_names(self.leaders.iter().map(|leader| leader.entry))
    }

    /// Formats `8.9%`, `8.9% each`, or `8.9% and 8.8%, too close to separate`.
    pub fn format_leading_chances(&self, style: &Style) -> String {
        let texts = self.leaders.iter().map(|leader| format_chance(leader.chance, style)).collect_vec();
        match texts.iter().all_equal_value() {
            Ok(text) if texts.len() == 1 => text.clone(),
            Ok(text) => format!("{text} each"),
            Err(_) => format!("{}, too close to separate", join_limited(texts)),
        }
    }

    /// Formats `8.9%, against 4.0% for A and 0% for B`.
    pub fn format_chances(&self, style: &Style) -> String {
        match (&self.leaders[..], &self.others[..]) {
            ([], others) => join_chances(others, style),
            (_, []) => self.format_leading_chances(style),
            (_, others) => format!("{}, against {}", self.format_leading_chances(style), join_chances(others, style)),
        }
    }

    /// Formats a clause such as `A has the most Doom`, for the quantity `label`.
    pub fn describe_leaders(&self, label: &str) -> String {
        match self.leaders.len() {
            0 if self.others.iter().all(|ranked| ranked.chance.high == 0.0) => format!("no {label} can come"),
            0 => format!("no trial had any {label}"),
            1 => format!("{} has the most {label}", self.join_leader_names()),
            _ => format!("{} tie for the most {label}", self.join_leader_names()),
        }
    }
}
