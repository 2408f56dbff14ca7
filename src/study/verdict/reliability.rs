//! How often a plan leaves its caster without a spell.

use rayon::prelude::*;

use crate::Result;
use crate::engine::{Estimate, Options};
use crate::rules::SUCCESS;
use crate::study::budget::StudyBudget;
use crate::study::supplements::{ignore_input_error, to_supplement_options};
use crate::study::{Comparison, ComparisonEntry, Measure, StudyQuery};

/// A sequence of failed castings, whose chance is reported for each scenario.
#[derive(Clone, Copy)]
pub enum Reliability {
    /// A day that has a planned casting and no success.
    DayWithoutSuccess,
    /// Three consecutive castings that fail.
    FailureStreak,
}

impl Reliability {
    pub const ALL: [Reliability; 2] = [Reliability::DayWithoutSuccess, Reliability::FailureStreak];

    /// The event's name in a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Reliability::DayWithoutSuccess => "a day with no spell",
            Reliability::FailureStreak => "three failures in a row",
        }
    }

    fn measure_text(self) -> &'static str {
        match self {
            Reliability::DayWithoutSuccess => "days(not success).chance",
            Reliability::FailureStreak => "streak(not success).at_least.3",
        }
    }

    /// Returns whether the plan of any of `entries` has enough castings for the event.
    pub fn is_possible<'a>(self, entries: impl IntoIterator<Item = &'a ComparisonEntry>) -> bool {
        let min_casting_count = match self {
            Reliability::DayWithoutSuccess => 1,
            Reliability::FailureStreak => 3,
        };
        entries.into_iter().any(|entry| entry.scenario.plan.casting_count() >= min_casting_count)
    }

    /// Returns the event's chance in `entry`, if that was evaluated.
    pub fn get_chance(self, entry: &ComparisonEntry) -> Option<Estimate> {
        *entry.supplements.reliability.as_ref()?.estimates.get(self as usize)?
    }
}

impl Comparison {
    /// Evaluates each [`Reliability`] event for each scenario that has successes and is not a party.
    pub(super) fn add_reliability(&mut self, options: &Options) -> Result<()> {
        let mut entries = self.select_entries_with(&[SUCCESS]);
        entries.retain(|entry| !entry.scenario.is_party());
        let options = to_supplement_options(&StudyBudget::DOOM.divide_among(options, entries.len()));
        entries.into_par_iter().try_for_each(|ComparisonEntry { scenario, supplements, .. }| {
            let measures = Reliability::ALL.iter().map(|event| Measure::new(scenario.manual(), event.measure_text()));
            let query = StudyQuery::from_measures(measures.collect::<Result<_>>()?);
            options.add_progress_total(1);
            supplements.reliability = options.run_job(("reliability", &scenario.name), |options| {
                ignore_input_error(query.evaluate(scenario, options))
            })?;
            Ok(())
        })
    }
}
