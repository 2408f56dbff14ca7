//! The rows of the scorecard: one outcome each, in every scenario.

use itertools::Itertools;

use crate::engine::{Answer, Estimate, Odds};
use crate::report::Style;
use crate::report::document::Cell;
use crate::report::studies::cells::{format_measure_cell, format_measure_title};
use crate::rules::{BACKLASH, RUIN, SUCCESS, TallyInfo};
use crate::study::{Comparison, ComparisonEntry, Measure, Reliability, ScenarioResult, Statistic, count_days};
use spellodds_core::text::capitalize;

/// A plan that is shorter than one of these numbers of days gets a row with its ruin at that length.
const LONGER_DAY_COUNTS: [u32; 2] = [10, 30];
pub const FIRST_TRY_TITLE: &str = "Success at the first try";

/// One outcome of one scenario, by each method that computed it.
pub struct OutcomeEstimates<'a> {
    pub exact: Option<Estimate>,
    pub sampled: Option<Estimate>,
    /// The odds that record the methods.
    pub odds: &'a Odds,
}

impl<'a> OutcomeEstimates<'a> {
    fn from_odds(measure: &Measure, odds: &'a Odds) -> Option<Self> {
        let [exact, sampled] = [&odds.exact, &odds.sampled].map(|answer| measure.get_estimate(answer.as_ref()?));
        (exact.is_some() || sampled.is_some()).then_some(OutcomeEstimates { exact, sampled, odds })
    }

    /// Reads the measure at `index` of the query that gave `result`.
    fn from_result(result: &'a ScenarioResult, index: usize) -> Option<Self> {
        let estimate = (*result.estimates.get(index)?)?;
        let odds = &result.odds;
        let questions = result.questions.iter().filter(|question| question.measure_index == index).collect_vec();
        if questions.is_empty() {
            let is_exact = estimate.width() == 0.0 && odds.exact.is_some() || odds.sampled.is_none();
            return Some(OutcomeEstimates {
                exact: is_exact.then_some(estimate),
                sampled: (!is_exact).then_some(estimate),
                odds,
            });
        }
        let [exact, sampled] = [false, true]
            .map(|is_sampled| questions.iter().find(|question| question.trials.is_some() == is_sampled)?.estimate);
        Some(OutcomeEstimates { exact, sampled, odds })
    }

    /// Reads the entry's measure at `index`.
    pub fn from_entry_measure(entry: &'a ComparisonEntry, index: usize) -> Option<Self> {
        let measures = &entry.measures;
        Self::from_odds(&measures.query.measures[index], &entry.odds)
            .or_else(|| Self::from_result(&measures.result, index))
    }

    pub fn best_estimate(&self) -> Option<Estimate> {
        self.exact.or(self.sampled)
    }

    pub fn best_answer(&self) -> Option<&'a Answer> {
        if self.exact.is_some() { self.odds.exact.as_ref() } else { self.odds.sampled.as_ref() }
    }
}

/// One row of the scorecard.
pub struct ScorecardRow<'a> {
    pub title: String,
    /// The row's measure, whose unit applies to every scenario. `None` for a supplementary chance.
    pub measure: Option<Measure>,
    /// Whether the values are displayed as percentages.
    pub is_rate: bool,
    /// One for each scenario. `None` if it has no such outcome.
    pub outcomes: Vec<Option<OutcomeEstimates<'a>>>,
}

impl<'a> ScorecardRow<'a> {
    fn new(measure: &Measure, outcomes: impl Iterator<Item = Option<OutcomeEstimates<'a>>>) -> Self {
        ScorecardRow {
            title: format_measure_title(measure),
            measure: Some(measure.clone()),
            is_rate: measure.is_rate(),
            outcomes: outcomes.collect(),
        }
    }

    /// Returns `None` if no scenario has the outcome.
    fn from_chances(title: String, outcomes: impl Iterator<Item = Option<OutcomeEstimates<'a>>>) -> Option<Self> {
        let outcomes = outcomes.collect_vec();
        outcomes.iter().any(Option::is_some).then_some(ScorecardRow { title, measure: None, is_rate: true, outcomes })
    }

    pub fn iter_best_estimates(&self) -> impl Iterator<Item = Option<Estimate>> {
        self.outcomes.iter().map(|outcome| outcome.as_ref()?.best_estimate())
    }

    pub fn is_simulated(&self) -> bool {
        self.outcomes.iter().flatten().any(|outcome| outcome.sampled.is_some())
    }

    /// Formats `estimate` in the row's unit.
    pub fn format_cell(&self, estimate: Option<Estimate>, style: &Style) -> Cell {
        match &self.measure {
            Some(measure) if !self.is_rate => format_measure_cell(measure, estimate, style),
            _ => style.format_with_odds(estimate, self.is_rate),
        }
    }
}

/// Returns the odds of the first casting, if its value of `measure` differs from the plan's, also when displayed.
pub fn find_distinct_first_casting<'a>(
    entry: &'a ComparisonEntry,
    measure: &Measure,
    style: &Style,
) -> Option<&'a Odds> {
    if ![SUCCESS, BACKLASH].contains(&measure.tally) {
        return None;
    }
    let odds = entry.supplements.first_casting.as_ref()?;
    let first = measure.get_best_estimate(odds)?;
    let overall = measure.get_best_estimate(&entry.odds)?;
    let is_significant = (first.value - overall.value).abs() > first.width() + overall.width() + 1e-9;
    let [first_cell, overall_cell] = [first, overall].map(|estimate| style.figure(Some(estimate), measure.is_rate()));
    (is_significant && first_cell.text() != overall_cell.text()).then_some(odds)
}

/// Returns the measure and the odds of a success at the first roll of the first casting, if the rules count that.
pub fn find_first_try(entry: &ComparisonEntry) -> Option<(Measure, &Odds)> {
    let measure = Measure::from_tally(entry.scenario.manual(), entry.find_first_try()?);
    // A party's tally is a sum, so only its rate is comparable with a caster's chance.
    let statistic = if entry.scenario.is_party() { Statistic::PerCasting } else { Statistic::AtLeast(1) };
    Some((measure.with_statistic(statistic), entry.get_first_casting_odds()?))
}

/// Gives all of `measures` the unit of an amount, if any has it. Returns the first.
fn unify_units(measures: &mut [Option<Measure>]) -> Option<Measure> {
    let is_amount = measures.iter().flatten().any(|measure| measure.is_amount);
    for measure in measures.iter_mut().flatten() {
        measure.is_amount = is_amount;
    }
    measures.iter().flatten().next().cloned()
}

/// Builds the row of a tally's default measure, or returns `None` if no system has a tally called `tally_name`.
pub fn build_default_row<'a>(entries: &'a [ComparisonEntry], tally_name: &str) -> Option<ScorecardRow<'a>> {
    let find_measure =
        |entry: &ComparisonEntry| Some(entry.get_default_measure(entry.scenario.manual().find_tally(tally_name).ok()?));
    let mut measures = entries.iter().map(find_measure).collect_vec();
    let row_measure = unify_units(&mut measures)?;
    let outcomes = entries.iter().zip(&measures);
    Some(ScorecardRow::new(
        &row_measure,
        outcomes.map(|(entry, measure)| OutcomeEstimates::from_odds(measure.as_ref()?, &entry.odds)),
    ))
}

/// Builds the rows of the scorecard's tallies, of any others that were requested by name, and of the measures.
pub fn build_rows<'a>(comparison: &'a Comparison, style: &Style) -> Vec<ScorecardRow<'a>> {
    let entries = &comparison.entries;
    let scorecard_names = comparison.iter_scorecard_tallies().map(|tally| TallyInfo::SHARED[tally.index()]);
    let names = scorecard_names.chain(comparison.requested_tally_names.iter().map(String::as_str)).unique();
    let mut rows = names.flat_map(|name| build_tally_rows(entries, name, style)).collect_vec();
    rows.extend(build_reliability_rows(entries));
    rows.extend(comparison.list_measure_keys().into_iter().filter_map(|key| build_measure_row(entries, key)));
    rows
}

/// Builds a tally's default row, and those that keep it from misleading.
pub fn build_tally_rows<'a>(entries: &'a [ComparisonEntry], tally_name: &str, style: &Style) -> Vec<ScorecardRow<'a>> {
    let Some(default_row) = build_default_row(entries, tally_name) else { return Vec::new() };
    let Some(measure) = default_row.measure.clone() else { return Vec::new() };
    let mut rows = vec![default_row];
    // The remaining rows are of scorecard tallies, which have the same id in every system.
    rows.extend(build_first_casting_row(entries, &measure, style));
    match measure.tally {
        SUCCESS => rows.extend(build_spell_count_rows(entries, &measure)),
        RUIN => rows
            .extend(LONGER_DAY_COUNTS.into_iter().filter_map(|count| build_longer_plan_row(entries, &measure, count))),
        _ => {}
    }
    rows
}

/// Where some system allows a second roll, the row of success counts the first roll alone.
fn build_first_casting_row<'a>(
    entries: &'a [ComparisonEntry],
    measure: &Measure,
    style: &Style,
) -> Option<ScorecardRow<'a>> {
    let has_first_try = measure.tally == SUCCESS && entries.iter().any(|entry| find_first_try(entry).is_some());
    if !has_first_try && entries.iter().all(|entry| find_distinct_first_casting(entry, measure, style).is_none()) {
        return None;
    }
    let outcomes = entries.iter().map(|entry| match find_first_try(entry) {
        Some((first_try, odds)) if has_first_try => OutcomeEstimates::from_odds(&first_try, odds),
        _ => OutcomeEstimates::from_odds(measure, entry.get_first_casting_odds()?),
    });
    let title = if has_first_try {
        FIRST_TRY_TITLE.into()
    } else {
        format!("{} in the first casting", capitalize(&measure.label))
    };
    Some(ScorecardRow { title, ..ScorecardRow::new(measure, outcomes) })
}

fn build_spell_count_rows<'a>(entries: &'a [ComparisonEntry], success: &Measure) -> Vec<ScorecardRow<'a>> {
    let mean = success.with_statistic(Statistic::Mean);
    let mut rows =
        vec![ScorecardRow::new(&mean, entries.iter().map(|entry| OutcomeEstimates::from_odds(&mean, &entry.odds)))];
    if has_before_doom(entries) {
        let outcomes =
            entries.iter().map(|entry| OutcomeEstimates::from_result(entry.supplements.before_doom.as_ref()?, 0));
        rows.push(ScorecardRow::new(&success.with_statistic(Statistic::BeforeDoom), outcomes));
    }
    rows
}

pub fn has_before_doom(entries: &[ComparisonEntry]) -> bool {
    entries.iter().any(|entry| entry.supplements.before_doom.is_some())
}

fn build_longer_plan_row<'a>(
    entries: &'a [ComparisonEntry],
    ruin: &Measure,
    day_count: u32,
) -> Option<ScorecardRow<'a>> {
    let find_outcome = |entry: &'a ComparisonEntry| {
        let result = entry.supplements.by_day_count.iter().find(|result| result.day_count == day_count)?;
        OutcomeEstimates::from_odds(ruin, &result.odds)
    };
    // A dash must mean that the rules have no ruin, and not that it was not evaluated.
    let is_complete = entries.iter().all(|entry| !entry.tallies.contains(RUIN) || find_outcome(entry).is_some());
    if !is_complete || entries.iter().any(|entry| count_days(&entry.scenario) >= day_count) {
        return None;
    }
    ScorecardRow::from_chances(format!("Ruin if the plan ran {day_count} days"), entries.iter().map(find_outcome))
}

fn build_reliability_rows(entries: &[ComparisonEntry]) -> impl Iterator<Item = ScorecardRow<'_>> {
    Reliability::ALL.into_iter().filter(move |event| event.is_possible(entries)).filter_map(move |event| {
        let outcomes = entries
            .iter()
            .map(|entry| OutcomeEstimates::from_result(entry.supplements.reliability.as_ref()?, event as usize));
        ScorecardRow::from_chances(format!("{}, at least once", capitalize(event.label())), outcomes)
    })
}

fn build_measure_row<'a>(entries: &'a [ComparisonEntry], key: &str) -> Option<ScorecardRow<'a>> {
    let mut measures = entries.iter().map(|entry| Some(entry.measures.find(key)?.1.clone())).collect_vec();
    let outcomes = entries.iter().map(|entry| OutcomeEstimates::from_entry_measure(entry, entry.measures.find(key)?.0));
    let row_measure = unify_units(&mut measures)?;
    // Scenarios may give one name to measures of different units.
    let is_rate = measures.iter().flatten().all(Measure::is_rate);
    let measure =
        if is_rate { row_measure } else { measures.into_iter().flatten().find(|measure| !measure.is_rate())? };
    Some(ScorecardRow::new(&measure, outcomes))
}
