//! What a study requests of each scenario, and the result for one scenario.

use super::measure::{Measure, ROUNDING_TOLERANCE, Statistic};
use super::question::QuestionResult;
use crate::Result;
use crate::engine::{Estimate, Odds, OutputSelection};
use crate::rules::{Manual, Tallies};

/// What a study requests of each of its scenarios. Nothing else is computed.
#[derive(Clone, Debug, Default)]
pub struct StudyQuery {
    /// The measures to display.
    pub measures: Vec<Measure>,
    /// The tallies that get a row in the data export.
    pub export_tallies: Tallies,
}

/// The result for one scenario.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct ScenarioResult {
    /// The odds of its tallies.
    pub odds: Odds,
    /// One estimate for each measure. `None` if the rules lack the tally, or no casting is ever made.
    pub estimates: Vec<Option<Estimate>>,
    /// For each question and named measure, one result for each method that ran, the exact one first.
    pub questions: Vec<QuestionResult>,
}

impl ScenarioResult {
    /// Returns why the question or named measure at `measure_index` has no estimate, as a clause.
    pub fn find_dash_reason(&self, measure_index: usize) -> Option<&str> {
        self.questions.iter().find(|result| result.measure_index == measure_index)?.dash_reason.as_deref()
    }
}

impl Measure {
    /// As [`Measure::infer_unit`], from `cases` in which it is the measure at `measure_index`.
    pub fn infer_unit_from_results<'a>(
        &mut self,
        manual: &Manual,
        measure_index: usize,
        cases: impl IntoIterator<Item = &'a ScenarioResult>,
    ) {
        for case in cases {
            self.infer_unit(manual, case.odds.answers());
            let estimate = case.estimates.get(measure_index).copied().flatten();
            self.is_amount |= self.is_rate() && estimate.is_some_and(|mean| mean.value > 1.0 + ROUNDING_TOLERANCE);
        }
    }
}

impl StudyQuery {
    /// Requests these measures, and no rows.
    pub fn from_measures(measures: Vec<Measure>) -> Self {
        StudyQuery { measures, export_tallies: Tallies::default() }
    }

    /// Returns whether any of its measures is a question.
    pub(super) fn has_questions(&self) -> bool {
        self.measures.iter().any(Measure::is_question)
    }

    /// Returns the tallies whose full distributions the measures need.
    pub(super) fn collect_distribution_tallies(&self) -> Tallies {
        self.measures.iter().filter(|measure| measure.needs_distribution()).filter_map(Measure::source_tally).collect()
    }

    /// Returns what the engine must compute for the plan as written.
    pub(super) fn to_engine_request(&self) -> OutputSelection {
        let plan_measures = self.measures.iter().filter(|measure| measure.statistic != Statistic::BeforeDoom);
        let tallies = self.export_tallies.iter().chain(plan_measures.filter_map(Measure::source_tally)).collect();
        OutputSelection {
            distributions: self.export_tallies.union(self.collect_distribution_tallies()),
            ..OutputSelection::summary(tallies)
        }
    }

    /// Returns whether `odds` have every distribution that a measure needs, for the tallies that they have at all.
    pub(super) fn is_answered_by(&self, odds: &Odds) -> bool {
        self.collect_distribution_tallies().iter().all(|tally| {
            let mut tally_odds = odds.answers().filter_map(|answer| answer.of(tally)).peekable();
            tally_odds.peek().is_none() || tally_odds.any(|odds| odds.distribution.is_some())
        })
    }

    /// Returns an error if a measure's tally is not in `tallies`, or its spell is unresolved.
    pub(super) fn validate_measures(&self, manual: &Manual, tallies: Tallies) -> Result<()> {
        for measure in &self.measures {
            measure.check_resolved()?;
            measure.check_in_rules(manual, tallies)?;
        }
        Ok(())
    }
}
