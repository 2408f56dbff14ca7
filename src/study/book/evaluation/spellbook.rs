//! Validates and evaluates every spell of a list for every caster.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use spellodds_core::text::{capitalize, format_thousands};

use super::error_summary::{get_heading, summarize_errors};
use super::outliers::find_outliers;
use super::overlay::{NoOddsReason, RowOverlayer, attribute_all_to_spell};
use super::spell_result::{SpellEvaluator, SpellResult};
use super::suggestion::{SpellIntent, SuggestionSearch};
use crate::engine::Options;
use crate::rules::{Manual, Tallies};
use crate::scenario::{KeyAssignment, Scenario};
use crate::study::StudyQuery;
use crate::study::book::caster::{BookCaster, get_manual};
use crate::study::book::import::{ListedSpell, SpellSheet};
use crate::study::book::table_columns::BookColumn;
use crate::study::budget::StudyBudget;
use crate::{Error, Result};

/// The limit on spells × casters.
const MAX_RESULT_COUNT: usize = 100_000;
/// The limit on spells × casters × the values that a search tries.
const MAX_SEARCH_SCENARIO_COUNT: usize = 5_000_000;

/// What to compute and show for each spell.
#[derive(Clone, Default)]
pub struct BookOptions {
    /// Assignments that override every row.
    pub assignments: Vec<KeyAssignment>,
    /// The measures and tallies to compute.
    pub question: StudyQuery,
    /// Whether the measures are the system's defaults, of which any that these rules lack is dropped.
    pub has_default_measures: bool,
    /// The search for suggested values.
    pub search: Option<SuggestionSearch>,
    /// The requested columns of the table. If empty, the defaults.
    pub columns: Vec<BookColumn>,
}

/// An evaluated spell list.
pub struct Book {
    /// The default title, made from the file's name.
    pub title: String,
    /// The list.
    pub sheet: SpellSheet,
    /// The casters, with the user's assignments applied.
    pub casters: Vec<BookCaster>,
    /// What was requested.
    pub book_options: BookOptions,
    /// The columns of the table.
    pub columns: Vec<BookColumn>,
    /// For each spell, its intended caster and its own target.
    pub intents: Vec<SpellIntent>,
    /// Indexed by caster, then by spell.
    pub results: Vec<Vec<SpellResult>>,
    /// For each caster, the scenario of the first spell that has one. Empty if none has.
    pub sample_scenarios: Vec<Scenario>,
}

/// What an error in one row does to the book.
#[derive(Clone, Copy, PartialEq)]
enum InvalidRowPolicy {
    Fail,
    Keep,
}

/// The result of validating one spell for every caster.
#[derive(Default)]
struct ValidatedSpell {
    /// The tallies that its scenarios have.
    tallies: Tallies,
    intent: SpellIntent,
    errors: Vec<Error>,
}

impl Book {
    /// Evaluates every spell for each of `casters`. If any row is invalid, fails with an error that lists them all.
    pub fn new(sheet: SpellSheet, casters: Vec<BookCaster>, contents: BookOptions, options: &Options) -> Result<Self> {
        Self::evaluate(sheet, casters, contents, options, InvalidRowPolicy::Fail)
    }

    /// Like [`Book::new`], but a row with an invalid cell gets [`NoOddsReason::Invalid`]. Still fails if no row is
    /// valid for a reason that is not in a cell, such as a missing column.
    pub fn new_keeping_invalid_rows(
        sheet: SpellSheet,
        casters: Vec<BookCaster>,
        contents: BookOptions,
        options: &Options,
    ) -> Result<Self> {
        Self::evaluate(sheet, casters, contents, options, InvalidRowPolicy::Keep)
    }

    /// The keys, tallies and rulings of its system.
    pub fn manual(&self) -> &Manual {
        &self.casters[0].draft.system.manual
    }

    fn evaluate(
        sheet: SpellSheet,
        mut casters: Vec<BookCaster>,
        mut contents: BookOptions,
        options: &Options,
        policy: InvalidRowPolicy,
    ) -> Result<Self> {
        let manual = get_manual(&casters)?;
        let search = contents.search.as_ref();
        let result_count = sheet.spells.len() * casters.len();
        check_size(result_count, search)?;
        contents.assignments.iter().try_for_each(|assignment| casters[0].draft.clone().assign(assignment))?;

        let overlayer = RowOverlayer::new(manual, &contents.assignments, search.map(|search| &search.grid));
        let validate = |spell| validate_spell(spell, &casters, &overlayer, search, options);
        let validated: Vec<ValidatedSpell> = sheet.spells.par_iter().enumerate().map(validate).collect();
        check_errors(&sheet, &validated, policy)?;
        if let Some(search) = search {
            let pairs = sheet.spells.iter().cartesian_product(&casters);
            search.grid.check_has_effect(pairs.map(|(spell, caster)| overlayer.overlay(spell, caster).draft))?;
        }
        let tallies = validated.iter().map(|spell| spell.tallies).fold(Tallies::default(), Tallies::union);
        restrict_measures(&mut contents.question, contents.has_default_measures, manual, tallies)?;
        let mut columns = select_columns(&sheet, manual, &contents);

        let options = &StudyBudget::SWEEP.divide_among(options, result_count);
        options.add_progress_total(result_count);
        let evaluator = SpellEvaluator::new(&overlayer, &contents.question, search, &columns, options);
        let evaluate_caster = |(index, caster)| evaluate_for_caster(&sheet, &validated, index, caster, &evaluator);
        let results: Vec<Vec<SpellResult>> = casters.iter().enumerate().map(evaluate_caster).try_collect()?;
        options.finish_jobs()?;
        infer_units(&mut contents.question, &mut columns, manual, &results);

        let find_sample =
            |caster| sheet.spells.iter().find_map(|spell| build_scenario(spell, caster, &overlayer, search).ok()?);
        let sample_scenarios = casters.iter().filter_map(find_sample).collect();
        for caster in &mut casters {
            // A part of a key may exist only once a row is overlaid. Footnotes then omit that assignment.
            contents.assignments.iter().for_each(|assignment| _ = caster.draft.assign(assignment));
        }
        let stem = Path::new(&sheet.name).file_stem().unwrap_or_default().to_string_lossy();
        let title = capitalize(&stem.replace(['_', '-'], " "));
        let intents = validated.into_iter().map(|spell| spell.intent).collect();
        Ok(Book { title, sheet, casters, book_options: contents, columns, intents, results, sample_scenarios })
    }
}

fn check_size(result_count: usize, search: Option<&SuggestionSearch>) -> Result<()> {
    let scenario_count = result_count.saturating_mul(search.map_or(0, |search| search.grid.cell_count()));
    let limits = [
        ("spells × casters", result_count, MAX_RESULT_COUNT),
        ("spells × casters × values to try", scenario_count, MAX_SEARCH_SCENARIO_COUNT),
    ];
    match limits.into_iter().find(|(_, count, max_count)| count > max_count) {
        Some((product, count, max_count)) => Err(Error::input(format!(
            "{product} is {}; the limit is {}",
            format_thousands(count as u64),
            format_thousands(max_count as u64)
        ))),
        None => Ok(()),
    }
}

/// Returns the scenario of `spell`, with the search's first values if it awaits a suggestion. `None` if it has none.
fn build_scenario(
    spell: &ListedSpell,
    caster: &BookCaster,
    overlayer: &RowOverlayer<'_>,
    search: Option<&SuggestionSearch>,
) -> std::result::Result<Option<Scenario>, Vec<Error>> {
    let overlay = overlayer.overlay(spell, caster);
    match (overlay.scenario, search) {
        (Ok(scenario), _) => Ok(Some(scenario)),
        (Err(NoOddsReason::Invalid(errors)), _) => Err(errors),
        (Err(NoOddsReason::AwaitsSuggestion(_)), Some(search)) => {
            search.build_first_scenario(&overlay.draft).map(Some).map_err(|error| attribute_all_to_spell(spell, error))
        }
        (Err(_), _) => Ok(None),
    }
}

fn validate_spell(
    (spell_index, spell): (usize, &ListedSpell),
    casters: &[BookCaster],
    overlayer: &RowOverlayer<'_>,
    search: Option<&SuggestionSearch>,
    options: &Options,
) -> ValidatedSpell {
    let mut errors = Vec::new();
    // A job that fails is not stored, so its errors are found again by the worker that merges shards.
    let mut tallies = Tallies::default();
    let job_result = options.run_job(("tallies", spell_index), |_| {
        for caster in casters {
            match build_scenario(spell, caster, overlayer, search) {
                Ok(scenario) => tallies = scenario.map_or(tallies, |scenario| tallies.union(scenario.tallies())),
                Err(caster_errors) => errors.extend(caster_errors),
            }
        }
        errors.first().cloned().map_or(Ok(tallies), Err)
    });
    let mut validated = ValidatedSpell { tallies: job_result.unwrap_or(tallies), errors, ..ValidatedSpell::default() };
    match SpellIntent::parse(spell, casters, overlayer.manual(), search) {
        Ok(intent) => validated.intent = intent,
        Err(error) => validated.errors.push(error),
    }
    validated
}

fn check_errors(sheet: &SpellSheet, validated: &[ValidatedSpell], policy: InvalidRowPolicy) -> Result<()> {
    let errors = validated.iter().flat_map(|spell| &spell.errors);
    if policy == InvalidRowPolicy::Keep {
        let has_valid_row =
            validated.iter().any(|spell| spell.errors.is_empty() && spell.tallies != Tallies::default());
        if has_valid_row || errors.clone().all(|error| get_heading(error).is_some()) {
            return Ok(());
        }
    }
    summarize_errors(&sheet.name, errors).map_or(Ok(()), Err)
}

/// Drops the default measures that are not among `tallies`. Fails if a requested measure is not.
fn restrict_measures(question: &mut StudyQuery, are_defaults: bool, manual: &Manual, tallies: Tallies) -> Result<()> {
    if tallies == Tallies::default() {
        return Ok(());
    }
    if are_defaults && question.measures.iter().any(|measure| measure.is_in_rules(tallies)) {
        question.measures.retain(|measure| measure.is_in_rules(tallies));
    }
    question.validate_measures(manual, tallies)
}

/// Returns the requested or default columns. With a search, adds the suggestions, and puts the current value of each
/// varied key before the first measure, so that no figure can be taken for that of the suggested value.
fn select_columns(sheet: &SpellSheet, manual: &Manual, contents: &BookOptions) -> Vec<BookColumn> {
    let mut columns = match &contents.columns[..] {
        [] => BookColumn::get_defaults(sheet, manual, &contents.question.measures, contents.search.is_some()),
        requested => requested.to_vec(),
    };
    columns.retain(|column| match column {
        BookColumn::Caster => sheet.has_casters(),
        BookColumn::Target => sheet.has_targets(),
        BookColumn::Suggested => contents.search.is_some(),
        _ => true,
    });
    if columns.is_empty() {
        return BookColumn::get_defaults(sheet, manual, &contents.question.measures, contents.search.is_some());
    }
    let Some(search) = &contents.search else { return columns };
    if !columns.iter().any(|column| matches!(column, BookColumn::Suggested)) {
        columns.push(BookColumn::Suggested);
    }
    if let Some(index) = columns.iter().position(|column| matches!(column, BookColumn::Measure(_))) {
        let varied = search.grid.axes.iter().map(|axis| BookColumn::from_address(&axis.key_path));
        let missing = varied.filter(|varied| columns.iter().all(|column| column.id() != varied.id())).collect_vec();
        columns.splice(index..index, missing);
    }
    columns
}

/// Makes a per-casting measure an amount, and so no percentage, for the whole book if it is one for any spell.
fn infer_units(question: &mut StudyQuery, columns: &mut [BookColumn], manual: &Manual, results: &[Vec<SpellResult>]) {
    for (index, measure) in question.measures.iter_mut().enumerate() {
        measure.infer_unit_from_results(manual, index, results.iter().flatten().map(|result| &result.case));
    }
    for column in columns {
        if let BookColumn::Measure(measure) = column {
            measure.is_amount = question.measures.iter().any(|computed| computed == measure && computed.is_amount);
        }
    }
}

fn evaluate_for_caster(
    sheet: &SpellSheet,
    validated: &[ValidatedSpell],
    caster_index: usize,
    caster: &BookCaster,
    evaluator: &SpellEvaluator<'_>,
) -> Result<Vec<SpellResult>> {
    let evaluate_spell = |(spell_index, (spell, validated)): (usize, (&ListedSpell, &ValidatedSpell))| {
        if !validated.errors.is_empty() {
            return evaluator.describe_invalid(spell, caster, validated.errors.clone());
        }
        let intent = validated.intent.includes_caster(caster_index).then_some(&validated.intent);
        evaluator.evaluate((spell_index, spell), (caster_index, caster), intent)
    };
    let mut results: Vec<SpellResult> =
        sheet.spells.par_iter().zip(validated).enumerate().map(evaluate_spell).collect::<Result<_>>()?;
    let chances = sheet.spells.iter().zip(&results).map(|(spell, result)| spell.level.as_deref().zip(result.success));
    let outliers = find_outliers(&chances.collect_vec());
    for (result, outlier) in results.iter_mut().zip(outliers) {
        result.outlier = outlier;
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Draft;
    use crate::study::Grid;

    #[test]
    fn size_limits_hold_at_their_boundaries() {
        assert!(check_size(100_000, None).is_ok());
        assert!(check_size(100_001, None).unwrap_err().message().contains("the limit is 100,000"));
        let draft = Draft::parse("base.toml", "system = 'formula'").unwrap();
        let search =
            SuggestionSearch { grid: Grid::new(&draft.settings, &["spell.dc=1..100"]).unwrap(), goals: Vec::new() };
        assert!(check_size(50_000, Some(&search)).is_ok());
        assert!(check_size(50_001, Some(&search)).unwrap_err().message().contains("the limit is 5,000,000"));
    }
}
