//! Describes how the ranking changes with the pace, and with the plan's length.

use itertools::Itertools;

use super::headline::get_danger_label;
use super::ranking::{Ranking, format_chance, join_names};
use crate::engine::Estimate;
use crate::report::Style;
use crate::rules::{DOOM, RUIN, Tally};
use crate::study::{ComparisonEntry, count_days};
use spellodds_core::text::{capitalize, format_thousands, join_list, pluralize};

/// A sentence describes no more ranges of leaders than this.
const MAX_RANGE_COUNT: usize = 4;

/// A quantity of the plan that is varied.
#[derive(Clone, Copy)]
pub enum PlanAxis {
    /// The castings a day, against which Doom is ranked.
    Pace,
    /// The number of days, against which this tally is ranked.
    Length(Tally),
}

impl PlanAxis {
    /// Returns the axis of days, for ruin if any of `entries` has it, and otherwise for Doom.
    pub fn choose_length(entries: &[&ComparisonEntry]) -> Self {
        PlanAxis::Length(if entries.iter().any(|entry| entry.tallies.contains(RUIN)) { RUIN } else { DOOM })
    }

    pub fn tally(self) -> Tally {
        match self {
            PlanAxis::Pace => DOOM,
            PlanAxis::Length(tally) => tally,
        }
    }

    /// Lists the entry's chance at each value of the axis, in ascending order.
    fn list_points(self, entry: &ComparisonEntry) -> Vec<(u64, Estimate)> {
        match self {
            PlanAxis::Pace => {
                let paces = entry.supplements.doom_by_pace.iter();
                paces.filter_map(|pace| Some((pace.castings_per_day, pace.result.estimates[0]?))).collect()
            }
            PlanAxis::Length(tally) => {
                let lengths = entry.supplements.by_day_count.iter();
                lengths.filter_map(|result| Some((result.day_count.into(), result.get_chance(tally)?))).collect()
            }
        }
    }

    pub fn find_chance(self, entry: &ComparisonEntry, value: u64) -> Option<Estimate> {
        self.list_points(entry).into_iter().find(|&(other, _)| other == value).map(|(_, chance)| chance)
    }

    /// Formats `1 casting a day`, or `4 to 12 days`.
    fn format_range(self, first: u64, last: u64) -> String {
        let start = if first < last { format!("{} to ", format_thousands(first)) } else { String::new() };
        match self {
            PlanAxis::Pace => format!("{start}{} a day", pluralize(last, "casting")),
            PlanAxis::Length(_) => format!("{start}{}", pluralize(last, "day")),
        }
    }
}

/// The rankings along one axis, at the values where every scenario was evaluated.
pub struct Trend<'a> {
    axis: PlanAxis,
    pub entries: Vec<&'a ComparisonEntry>,
    /// Never empty.
    pub rankings: Vec<(u64, Ranking<'a>)>,
}

impl<'a> Trend<'a> {
    /// Returns `None` unless some of `entries` share at least two values of `axis`.
    pub fn new(axis: PlanAxis, entries: &[&'a ComparisonEntry], style: &Style) -> Option<Self> {
        let entries = entries.iter().copied().filter(|entry| !axis.list_points(entry).is_empty()).collect_vec();
        let rankings = axis.list_points(entries.first()?).into_iter().filter_map(|(value, _)| {
            let ranking = Ranking::new(&entries, style, |entry| axis.find_chance(entry, value));
            (ranking.entry_count() == entries.len()).then_some((value, ranking))
        });
        let rankings = rankings.collect_vec();
        (rankings.len() > 1).then_some(Trend { axis, entries, rankings })
    }

    fn label(&self) -> &'static str {
        get_danger_label(self.axis.tally())
    }

    /// Splits the rankings into maximal ranges with the same leaders.
    fn split_by_leaders(&self) -> Vec<&[(u64, Ranking<'a>)]> {
        self.rankings.chunk_by(|(_, a), (_, b)| a.has_same_leaders(b)).collect()
    }

    fn format_range(&self, range: &[(u64, Ranking<'a>)]) -> String {
        self.axis.format_range(range[0].0, range[range.len() - 1].0)
    }

    /// Formats one scenario's chance at both ends of the axis: `0% at 1 day, and 47.0% at 30 days`.
    fn format_endpoints(&self, style: &Style) -> String {
        let endpoints = [&self.rankings[0], &self.rankings[self.rankings.len() - 1]].map(|(value, ranking)| {
            format!(
                "{} at {}",
                format_chance(ranking.list_all()[0].chance, style),
                self.axis.format_range(*value, *value)
            )
        });
        format!("{} in {} is {}", capitalize(self.label()), self.entries[0].display_name, endpoints.join(", and "))
    }

    /// Formats `A at 4 to 12 days (68.1% at 8)`, with the chance where the lead is widest.
    fn describe_range(&self, range: &[(u64, Ranking<'a>)], includes_chance: bool, style: &Style) -> String {
        let widest = range.iter().max_by(|(_, a), (_, b)| a.compute_margin().total_cmp(&b.compute_margin()));
        let (value, ranking) = widest.unwrap_or(&range[0]);
        let span = self.format_range(range);
        let names = ranking.join_leader_names();
        match &ranking.leaders[..] {
            [] => format!("none at {span}"),
            [_] if !includes_chance => format!("{names} at {span}"),
            [leader] if range.len() == 1 => format!("{names} at {span} ({})", format_chance(leader.chance, style)),
            [leader] => format!("{names} at {span} ({} at {value})", format_chance(leader.chance, style)),
            _ => format!("a tie between {names} at {span}"),
        }
    }

    /// States who leads along the axis, with no final full stop. With `includes_chances`, a leader gets a figure.
    pub fn describe(&self, includes_chances: bool, style: &Style) -> String {
        if self.entries.len() == 1 {
            return self.format_endpoints(style);
        }
        let ranges = self.split_by_leaders();
        if let [range] = ranges[..] {
            return format!("At each of {}, {}", self.format_range(range), range[0].1.describe_leaders(self.label()));
        }
        let mut clauses =
            ranges.iter().take(MAX_RANGE_COUNT).map(|range| self.describe_range(range, includes_chances, style));
        let ending = if ranges.len() > MAX_RANGE_COUNT { "; and it changes again" } else { "" };
        format!("The most {}: {}{ending}", self.label(), clauses.join("; "))
    }

    /// Returns whether one scenario overtakes another. A lead that starts from 0, or ends in a tie, is no such change.
    fn has_changing_leaders(&self) -> bool {
        let rankings =
            self.split_by_leaders().into_iter().map(|range| &range[0].1).filter(|ranking| !ranking.leaders.is_empty());
        let rankings = rankings.collect_vec();
        let mut pairs = rankings.iter().cartesian_product(&rankings);
        pairs.any(|(a, b)| a.leaders.iter().all(|leader| !b.is_leader(leader.entry)))
    }
}

pub fn describe_pace(entries: &[&ComparisonEntry], style: &Style) -> Option<String> {
    let trend = Trend::new(PlanAxis::Pace, entries, style)?;
    let opening = if trend.has_changing_leaders() { "The order changes with the pace. " } else { "" };
    Some(format!("{opening}{}.", trend.describe(true, style)))
}

pub fn describe_length(entries: &[&ComparisonEntry], style: &Style) -> Option<String> {
    let axis = PlanAxis::choose_length(entries);
    let trend = Trend::new(axis, entries, style)?;
    let opening = if trend.has_changing_leaders() { "The order changes with the plan's length. " } else { "" };
    let mut text = format!("{opening}{}.", trend.describe(true, style));
    let onset_days = trend.entries.iter().filter_map(|&entry| Some((find_onset_day(axis, entry)?, entry)));
    let groups = onset_days.into_group_map().into_iter().sorted_by_key(|&(day, _)| day);
    let onsets = groups
        .map(|(day, entries)| format!("before day {} in {}", format_thousands(day), join_names(entries)))
        .collect_vec();
    if !onsets.is_empty() {
        text += &format!(" {} cannot come {}.", capitalize(trend.label()), join_list(onsets, "or"));
    }
    Some(text)
}

/// Returns the day before which the entry's danger cannot come, if its own plan ends before that.
fn find_onset_day(axis: PlanAxis, entry: &ComparisonEntry) -> Option<u64> {
    let points = axis.list_points(entry);
    let (last_safe_day, _) = *points.iter().take_while(|(_, chance)| chance.high == 0.0).last()?;
    let has_later_danger = points.iter().any(|(_, chance)| chance.value > 0.0);
    (has_later_danger && last_safe_day >= count_days(&entry.scenario).into()).then_some(last_safe_day + 1)
}
