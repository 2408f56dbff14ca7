//! Evaluates one spell for one caster.

use super::outliers::Outlier;
use super::overlay::{NoOddsReason, RowOverlayer, SpellOverlay, attribute_to_spell};
use super::provenance::{PrintedValueKind, Provenance, SourcedValue, ValueSource};
use super::suggestion::{SpellIntent, Suggestion, SuggestionSearch};
use crate::engine::Options;
use crate::rules::spell_list::{DerivedCell, LEVEL_KEY, RulesCoverage};
use crate::rules::{Caveat, SUCCESS};
use crate::scenario::Scenario;
use crate::study::book::caster::BookCaster;
use crate::study::book::import::ListedSpell;
use crate::study::book::table_columns::BookColumn;
use crate::study::{Measure, ScenarioResult, StudyQuery};
use crate::{Error, Result};

/// One spell, evaluated for one caster.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct SpellResult {
    /// Its odds, which are empty if there is a `no_odds_reason`.
    pub case: ScenarioResult,
    /// Why it has no odds.
    pub no_odds_reason: Option<NoOddsReason>,
    /// How closely the rules model its cells.
    pub coverage: RulesCoverage,
    /// The phrases of its cells that no figure accounts for.
    pub ignored_phrases: Vec<String>,
    /// For each column of the table that is a key, the effective value.
    pub values: Vec<Option<SourcedValue>>,
    /// For each of the system's derived columns, its cell. Empty if the spell has no odds, or the caster is a party.
    pub derived_cells: Vec<Option<DerivedCell>>,
    /// `(path, source)` for each essential key whose cell is blank, and whose value the base or the caster gives.
    pub inherited_keys: Vec<(String, ValueSource)>,
    /// Its chance of success per casting, whatever measures are shown.
    pub success: Option<f64>,
    /// Whether it is an outlier for its level.
    pub outlier: Option<Outlier>,
    /// The value that comes closest to its goals.
    pub suggestion: Option<Suggestion>,
    /// What a report must say about it.
    pub caveats: Vec<Caveat>,
    /// What a footnote says about it alone.
    pub footnote_clauses: Vec<String>,
}

impl SpellResult {
    /// Returns whether the spell can never work, for a reason that a caveat gives.
    pub fn is_impossible(&self) -> bool {
        self.caveats.iter().any(|caveat| caveat.explains_zero)
    }

    /// Returns whether the spell has odds.
    pub fn has_odds(&self) -> bool {
        self.no_odds_reason.is_none()
    }
}

/// Evaluates the spells of one book.
pub struct SpellEvaluator<'a> {
    overlayer: &'a RowOverlayer<'a>,
    /// The book's question, with success appended as the last measure.
    question: StudyQuery,
    search: Option<&'a SuggestionSearch>,
    columns: &'a [BookColumn],
    /// Identifies the measures and columns. A shard validates only some spells, so it may have chosen others.
    layout_id: String,
    options: &'a Options,
}

impl<'a> SpellEvaluator<'a> {
    pub fn new(
        overlayer: &'a RowOverlayer<'a>,
        question: &StudyQuery,
        search: Option<&'a SuggestionSearch>,
        columns: &'a [BookColumn],
        options: &'a Options,
    ) -> Self {
        let mut question = question.clone();
        question.measures.push(Measure::from_tally(overlayer.manual(), SUCCESS));
        let layout_id = question.measures.iter().map(Measure::to_identifier).chain(columns.iter().map(BookColumn::id));
        SpellEvaluator { layout_id: layout_id.collect(), overlayer, question, search, columns, options }
    }

    /// `intent` is `None` if `spell` is not meant for `caster`, which then gets no suggestion.
    pub fn evaluate(
        &self,
        (spell_index, spell): (usize, &ListedSpell),
        (caster_index, caster): (usize, &BookCaster),
        intent: Option<&SpellIntent>,
    ) -> Result<SpellResult> {
        self.options.run_job((&self.layout_id, caster_index, spell_index), |options| {
            let overlay = self.overlayer.overlay(spell, caster);
            let mut result = self.describe(spell, caster, &overlay);
            let (case, suggestion) = self.solve(spell, &overlay, intent, options)?;
            result.suggestion = suggestion;
            if let (Ok(scenario), Some(case)) = (&overlay.scenario, case) {
                record_odds(scenario, case, caster, &mut result);
            }
            Ok(result)
        })
    }

    /// Returns the spell's odds if it has a scenario, and its suggestion if it needs one.
    fn solve(
        &self,
        spell: &ListedSpell,
        overlay: &SpellOverlay,
        intent: Option<&SpellIntent>,
        options: &Options,
    ) -> Result<(Option<ScenarioResult>, Option<Suggestion>)> {
        let case = match &overlay.scenario {
            Ok(scenario) => Some(self.question.evaluate(scenario, options)?),
            Err(_) => {
                options.advance_progress(1.0);
                None
            }
        };
        let suggestion = match (self.search, intent, &overlay.scenario) {
            (Some(search), Some(intent), Ok(_) | Err(NoOddsReason::AwaitsSuggestion(_))) => search
                .suggest(&overlay.draft, intent, options)
                .map_err(|error| if error.is_bad_input() { attribute_to_spell(spell, error) } else { error })?,
            _ => None,
        };
        Ok((case, suggestion))
    }

    /// Returns the result of a row that has `errors`, with the values of its valid cells.
    pub fn describe_invalid(
        &self,
        spell: &ListedSpell,
        caster: &BookCaster,
        errors: Vec<Error>,
    ) -> Result<SpellResult> {
        // It is never stored, but is a job so that all shards number their jobs alike.
        self.options.run_job("invalid", |options| {
            options.advance_progress(1.0);
            let overlay =
                SpellOverlay { scenario: Err(NoOddsReason::Invalid(errors)), ..self.overlayer.overlay(spell, caster) };
            Ok(self.describe(spell, caster, &overlay))
        })
    }

    /// Returns a result without odds. A spell that will have none takes no value from a lower layer.
    fn describe(&self, spell: &ListedSpell, caster: &BookCaster, overlay: &SpellOverlay) -> SpellResult {
        let settings = &overlay.draft.settings;
        let provenance = Provenance { spell, caster, settings };
        let uses_lower_layers = matches!(overlay.scenario, Ok(_) | Err(NoOddsReason::AwaitsSuggestion(_)));
        let get_value = |column: &BookColumn| {
            let value = match column {
                BookColumn::Key(address) => {
                    find_display_value(overlay, address.root_path()).or_else(|| provenance.get_address(address))
                }
                BookColumn::Level => provenance.get_key(LEVEL_KEY),
                _ => None,
            };
            value.filter(|value| uses_lower_layers || value.source == ValueSource::Row)
        };
        let blank_keys = self.overlayer.find_blank_keys(spell, settings);
        let inherited_keys = blank_keys
            .map(|key| (key.path.clone(), provenance.find_source(&key.path)))
            .filter(|(_, source)| uses_lower_layers && matches!(source, ValueSource::Base | ValueSource::Caster));
        SpellResult {
            case: ScenarioResult { estimates: vec![None; self.question.measures.len() - 1], ..Default::default() },
            no_odds_reason: overlay.scenario.as_ref().err().cloned(),
            coverage: overlay.parsed.coverage,
            ignored_phrases: overlay.parsed.ignored_phrases.clone(),
            values: self.columns.iter().map(get_value).collect(),
            inherited_keys: inherited_keys.collect(),
            ..SpellResult::default()
        }
    }
}

/// Returns the text that a cell gave for the key `path`, if its value alone would mislead.
fn find_display_value(overlay: &SpellOverlay, path: &str) -> Option<SourcedValue> {
    let (_, text) = overlay.parsed.display_values.iter().find(|(key_path, _)| *key_path == path)?;
    Some(SourcedValue { text: text.clone(), kind: PrintedValueKind::Quantity, source: ValueSource::Row })
}

fn record_odds(scenario: &Scenario, case: ScenarioResult, caster: &BookCaster, result: &mut SpellResult) {
    result.case = case;
    result.success = result.case.estimates.pop().flatten().map(|estimate| estimate.value);
    let measure_count = result.case.estimates.len();
    result.case.questions.retain(|question| question.measure_index < measure_count);
    result.caveats = scenario.caveats();
    let manual = scenario.manual();
    if !scenario.is_party() {
        let columns = manual.spell_list.derived_columns.iter();
        result.derived_cells = columns.map(|column| (column.compute)(&scenario.settings)).collect();
    }
    let differs_from_base = |path: &&&str| scenario.settings.get(path) != caster.draft.settings.get(path);
    let own_paths = manual.spell_list.footnote_keys.iter().filter(differs_from_base);
    result.footnote_clauses = own_paths.filter_map(|path| manual.format_key(path, &scenario.settings)).collect();
}
