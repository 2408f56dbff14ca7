//! The chances of Doom and ruin as functions of the plan's number of days.

use itertools::{Itertools, chain};
use rayon::prelude::*;

use crate::Result;
use crate::engine::{Estimate, Odds, Options, OutputSelection};
use crate::rules::{DOOM, RUIN, SystemKind, Tally};
use crate::scenario::Scenario;
use crate::study::budget::StudyBudget;
use crate::study::comparison::find_chance;
use crate::study::supplements::{count_castings_per_day, ignore_input_error, modify_scenario, to_supplement_options};
use crate::study::{Comparison, ComparisonEntry};

/// Shorter plans are extended to this number of days. It is also the number of evenly spaced day counts.
const HORIZON_DAY_COUNT: u32 = 30;
/// A plan is not extended beyond this number of castings.
const MAX_EXTENDED_CASTING_COUNT: u64 = 3_000;
/// Where each day count needs an evaluation of its own, only every so many of them are evaluated.
const SPARSE_STRIDE: u32 = 5;

/// A scenario evaluated with another number of days.
pub struct DayCountResult {
    pub day_count: u32,
    /// The odds of Doom and ruin.
    pub odds: Odds,
}

impl DayCountResult {
    /// Returns the best estimate of the chance of `tally`, if the rules have it.
    pub fn get_chance(&self, tally: Tally) -> Option<Estimate> {
        find_chance(&self.odds, tally)
    }
}

/// Returns the number of days in the scenario's plan.
pub fn count_days(scenario: &Scenario) -> u32 {
    scenario.settings.whole("plan.days")
}

/// The day counts to evaluate, each list in ascending order.
struct DayCountGrid {
    dense: Vec<u32>,
    sparse: Vec<u32>,
}

impl DayCountGrid {
    /// Both lists include `plan_day_counts`, and `dense` includes `sparse`.
    fn new(plan_day_counts: &[u32], castings_per_day: u64) -> Self {
        let extension = (MAX_EXTENDED_CASTING_COUNT / castings_per_day.max(1)).min(HORIZON_DAY_COUNT.into()) as u32;
        let horizon = plan_day_counts.iter().copied().fold(extension, u32::max);
        let list_multiples = |step: u32| {
            chain!((step..=horizon).step_by(step as usize), plan_day_counts.iter().copied()).sorted().dedup()
        };
        let step = horizon.div_ceil(HORIZON_DAY_COUNT).max(1);
        DayCountGrid {
            dense: list_multiples(step).merge(1..=extension).dedup().collect(),
            sparse: list_multiples(step * SPARSE_STRIDE).collect(),
        }
    }
}

impl Comparison {
    /// Evaluates Doom and ruin in each scenario that has either, at the same day counts for all.
    pub(super) fn add_plan_lengths(&mut self, options: &Options) -> Result<()> {
        let has_danger = |entry: &&mut ComparisonEntry| entry.tallies.contains(DOOM) || entry.tallies.contains(RUIN);
        let entries = self.entries.iter_mut().filter(has_danger).collect_vec();
        let plan_day_counts = entries.iter().map(|entry| count_days(&entry.scenario)).collect_vec();
        let max_pace = entries.iter().map(|entry| count_castings_per_day(&entry.scenario)).max().unwrap_or(0);
        let grid = DayCountGrid::new(&plan_day_counts, max_pace);
        let options = to_supplement_options(&StudyBudget::DOOM.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, supplements, .. }| {
            let results = options.run_job(("plan lengths", &scenario.name), |options| {
                match solve_in_one_pass(scenario, &grid.dense, options)? {
                    Some(results) => Ok(results),
                    None => evaluate_separately(scenario, &grid.sparse, options),
                }
            })?;
            supplements.by_day_count =
                results.into_iter().map(|(day_count, odds)| DayCountResult { day_count, odds }).collect();
            Ok(())
        })
    }
}

fn request_danger() -> OutputSelection {
    OutputSelection::summary([DOOM, RUIN].into_iter().collect())
}

fn replace_day_count(scenario: &Scenario, day_count: u32) -> Option<Scenario> {
    modify_scenario(scenario, |draft| draft.set("plan.days", &day_count.to_string()))
}

/// Solves the longest plan exactly, and reads each shorter one off as its prefix. Returns `None` if that exceeds the
/// effort, or if the rules can read `plan.days`, so that a shorter plan may not be a prefix.
fn solve_in_one_pass(scenario: &Scenario, day_counts: &[u32], options: &Options) -> Result<Option<Vec<(u32, Odds)>>> {
    if scenario.manual().kind != SystemKind::BuiltIn && scenario.system.rule_tables().is_none() {
        return Ok(None);
    }
    let longest = day_counts.last().and_then(|&day_count| replace_day_count(scenario, day_count));
    let Some(longest) = longest else { return Ok(None) };
    let solved = ignore_input_error(longest.solve_by_days(day_counts, request_danger(), options))?.flatten();
    Ok(solved.map(|odds| day_counts.iter().copied().zip(odds).collect()))
}

fn evaluate_separately(scenario: &Scenario, day_counts: &[u32], options: &Options) -> Result<Vec<(u32, Odds)>> {
    let options = Options { effort: options.effort.divide_by(day_counts.len()), ..options.clone() };
    let results = day_counts.par_iter().map(|&day_count| {
        let Some(scenario) = replace_day_count(scenario, day_count) else { return Ok(None) };
        options.add_progress_total(1);
        let odds = ignore_input_error(scenario.compute_odds(request_danger(), &options))?;
        Ok(odds.map(|mut odds| {
            odds.drop_distributions();
            // Coverage cannot pass between workers, and is not reported here.
            (day_count, Odds { coverage: None, ..odds })
        }))
    });
    results.filter_map(Result::transpose).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_plan_is_extended_to_the_horizon() {
        let grid = DayCountGrid::new(&[3, 7], 3);
        assert_eq!(grid.dense, (1..=30).collect_vec());
        assert_eq!(grid.sparse, [3, 5, 7, 10, 15, 20, 25, 30]);
    }

    #[test]
    fn long_plan_is_sampled_evenly_and_not_extended() {
        let grid = DayCountGrid::new(&[365], 3);
        assert_eq!(grid.dense[28..32], [29, 30, 39, 52]);
        assert_eq!(grid.sparse, [65, 130, 195, 260, 325, 365]);
    }

    #[test]
    fn extension_is_limited_by_casting_count() {
        assert_eq!(DayCountGrid::new(&[1], 1_000).dense, [1, 2, 3]);
        assert_eq!(DayCountGrid::new(&[1], 100_000).dense, [1]);
    }
}
