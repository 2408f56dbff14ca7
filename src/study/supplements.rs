//! The supplementary analyses of a comparison, which do not depend on the plan that a scenario happens to have.

use rayon::prelude::*;

use super::best::{Frontier, ObjectiveInput, PlayObjective};
use super::budget::StudyBudget;
use super::comparison::{Comparison, ComparisonEntry, PaceResult};
use super::evaluation::Evaluation;
use super::measure::Measure;
use super::progress;
use super::query::{ScenarioResult, StudyQuery};
use super::{compute_row_chances, count_days};
use crate::engine::{Approach, Estimate, Length, Method, Options, OutputSelection};
use crate::rules::{BACKLASH, DOOM, SUCCESS, Tallies, Tally};
use crate::scenario::{Draft, Scenario};
use crate::{Notice, Result};

/// The number of paces at which the chance of Doom is evaluated.
const PACE_COUNT: u64 = 6;

impl Comparison {
    pub(super) fn select_entries_with(&mut self, tallies: &[Tally]) -> Vec<&mut ComparisonEntry> {
        self.entries.iter_mut().filter(|entry| tallies.iter().all(|&tally| entry.tallies.contains(tally))).collect()
    }

    /// Evaluates success and backlash in the first casting of each plan that has several.
    pub(crate) fn add_first_castings(&mut self, options: &Options) -> Result<()> {
        // These appear in the same table as the plan's figures, so they keep the requested number of trials.
        let entry_options = to_supplement_options(&StudyBudget::EXTRA.divide_among(options, self.entries.len()));
        let options = Options { length: options.length, ..entry_options };
        self.entries.par_iter_mut().try_for_each(|entry| {
            let candidates = [SUCCESS, BACKLASH].into_iter().chain(entry.find_first_try());
            let tallies = entry.tallies.intersection(candidates.collect());
            if entry.scenario.plan.casting_count() <= 1 || tallies.is_empty() {
                return Ok(());
            }
            let Some(single_casting) = replace_plan(&entry.scenario, 1, 1) else { return Ok(()) };
            options.add_progress_total(1);
            let case = options.run_job(("first casting", &entry.scenario.name), |options| {
                ignore_input_error(Evaluation::Odds(OutputSelection::summary(tallies)).run(&single_casting, options))
            })?;
            entry.supplements.first_casting = case.map(|case| case.odds);
            Ok(())
        })
    }

    /// Evaluates the tallies after learning alone, for each plan that has both learning and castings.
    pub(crate) fn add_learning(&mut self, options: &Options) -> Result<()> {
        let options = to_supplement_options(&StudyBudget::EXTRA.divide_among(options, self.entries.len()));
        self.entries.par_iter_mut().try_for_each(|ComparisonEntry { scenario, tallies, supplements, .. }| {
            if !scenario.settings.has_learning() || scenario.plan.casting_count() == 0 || tallies.is_empty() {
                return Ok(());
            }
            let Some(learning_only) = replace_plan(scenario, 0, 1) else { return Ok(()) };
            let case = options.run_job(("learning", &scenario.name), |options| {
                ignore_input_error(
                    Evaluation::ExactOdds(OutputSelection::summary(*tallies)).run(&learning_only, options),
                )
            })?;
            supplements.learning = case.and_then(|case| case.odds.exact);
            Ok(())
        })
    }

    /// Computes the chance of each row, for the scenarios whose system is rule tables.
    pub(crate) fn add_row_chances(&mut self, options: &Options) -> Result<()> {
        let options = StudyBudget::COMPARISON.divide_among(options, self.entries.len());
        for entry in self.entries.iter_mut().filter(|entry| !entry.scenario.is_party()) {
            entry.supplements.row_chances = compute_row_chances(&entry.scenario, &options)?;
        }
        Ok(())
    }

    /// Evaluates the spells landed before the first Doom, for each scenario that has a Doom.
    pub(crate) fn add_spells_before_doom(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[SUCCESS, DOOM]);
        entries.retain(|entry| !entry.scenario.is_party());
        let options = to_supplement_options(&StudyBudget::DOOM.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|entry| {
            let case = options.run_job(("before doom", &entry.scenario.name), |options| {
                ignore_input_error(Evaluation::BeforeDoom(SUCCESS).run(&entry.scenario, options))
            })?;
            let unknown = ScenarioResult { estimates: vec![Some(Estimate::UNKNOWN)], ..Default::default() };
            entry.supplements.before_doom = Some(case.unwrap_or(unknown));
            Ok(())
        })
    }

    /// Solves the frontier of best play for each scenario that has a Doom, if that fits the budget.
    pub(crate) fn add_frontiers(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[SUCCESS, DOOM]);
        entries.retain(|entry| !entry.scenario.is_party());
        let entry_options = to_supplement_options(&StudyBudget::DOOM.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, display_name, supplements, .. }| {
            let objective = PlayObjective::new(scenario, &ObjectiveInput::default())?;
            let solution = entry_options.run_job(("frontier", &scenario.name), |options| {
                let frontier =
                    ignore_input_error(Frontier::solve_within_effort(scenario, objective.clone(), options))?.flatten();
                Ok(frontier.map(|frontier| (frontier.corners, frontier.own_answer)))
            })?;
            supplements.frontier = solution.map(|(corners, own_answer)| Frontier { objective, corners, own_answer });
            if supplements.frontier.is_none() {
                let message = "its best play would take too long here, so it is left off the chart of frontiers";
                options.emit_diagnostic(&Notice::note(message).with_context(display_name));
            }
            Ok(())
        })
    }

    /// Solves each scenario's Doom curve. A curve is exact, or is omitted.
    pub(crate) fn add_doom_curves(&mut self, options: &Options) -> Result<()> {
        let request = OutputSelection { doom_curve: true, ..OutputSelection::summary(Tallies::default().with(DOOM)) };
        let entries: Vec<&mut ComparisonEntry> =
            self.entries.iter_mut().filter(|entry| entry.scenario.tallies().contains(DOOM)).collect();
        let options = StudyBudget::DOOM.divide_among(options, entries.len());
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, display_name, supplements, .. }| {
            let case = options.run_job(("doom curve", &scenario.name), |options| {
                Evaluation::ExactOdds(request).run(scenario, options)
            })?;
            supplements.doom_curve = case.odds.exact.and_then(|exact| exact.doom_curve);
            if supplements.doom_curve.is_none() {
                let message = "too large for an exact Doom curve, so it is left off the chart of how Doom builds";
                options.emit_diagnostic(&Notice::note(message).with_context(display_name));
            }
            Ok(())
        })
    }

    /// Evaluates each scenario's chance of Doom over its own days, at evenly spaced paces up to the fastest plan's.
    pub(crate) fn add_doom_by_pace(&mut self, options: &Options) -> Result<()> {
        let entries = self.select_entries_with(&[DOOM]);
        let paces = entries.iter().map(|entry| count_castings_per_day(&entry.scenario));
        let step = paces.max().unwrap_or(0).div_ceil(PACE_COUNT).max(1);
        let options =
            to_supplement_options(&StudyBudget::EXTRA.divide_among(options, entries.len() * PACE_COUNT as usize));
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, supplements, .. }| {
            let multiples = (1..=PACE_COUNT).into_par_iter();
            let results =
                multiples.filter_map(|multiple| evaluate_pace(scenario, multiple * step, &options).transpose());
            supplements.doom_by_pace = results.collect::<Result<_>>()?;
            Ok(())
        })
    }
}

fn evaluate_pace(base: &Scenario, castings_per_day: u64, options: &Options) -> Result<Option<PaceResult>> {
    let Some(scenario) = replace_plan(base, castings_per_day, count_days(base)) else { return Ok(None) };
    let query = StudyQuery::from_measures(vec![Measure::from_tally(base.manual(), DOOM)]);
    options.add_progress_total(1);
    let case = options.run_job(("pace", &base.name, castings_per_day), |options| {
        ignore_input_error(Evaluation::Measures(&query).run(&scenario, options))
    })?;
    Ok(case.map(|case| PaceResult { castings_per_day, result: case }))
}

/// Supplements prefer the exact method, unless a simulation was requested, and emit no diagnostics.
pub(super) fn to_supplement_options(options: &Options) -> Options {
    let approach = match options.approach {
        Approach::Only(Method::Simulate | Method::Dice) => options.approach,
        _ => Approach::PreferExact,
    };
    Options { approach, length: Length::Auto, ..progress::suppress_diagnostics(options) }
}

/// A script may fail only under a plan that the user did not request. That must not abort the comparison.
pub(super) fn ignore_input_error<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_bad_input() => Ok(None),
        result => result.map(Some),
    }
}

/// Returns the plan's mean number of castings a day, rounded up.
pub(super) fn count_castings_per_day(scenario: &Scenario) -> u64 {
    scenario.plan.casting_count().div_ceil(count_days(scenario).into())
}

/// Returns the scenario after `edit`, or `None` if that is invalid.
pub(super) fn modify_scenario(scenario: &Scenario, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Option<Scenario> {
    let mut draft = Draft::new(scenario.system.clone(), &scenario.name);
    draft.settings = scenario.settings.clone();
    edit(&mut draft).ok()?;
    draft.build().ok()
}

fn replace_plan(scenario: &Scenario, castings_per_day: u64, day_count: u32) -> Option<Scenario> {
    modify_scenario(scenario, |draft| {
        draft.set("plan.casts", &castings_per_day.to_string())?;
        draft.set("plan.days", &day_count.to_string())
    })
}
