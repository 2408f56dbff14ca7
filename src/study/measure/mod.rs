//! Measures: a statistic of a tally, such as `success` or `san.at_least.10`, or a question, such as `doom given backlash`.

mod parse;
mod statistic;

use std::fmt;

pub use statistic::Statistic;

use super::question::MeasureQuestion;
use crate::engine::{Answer, Derivation, Estimate, Odds, Quantity, Subject};
use crate::rules::{
    ATTEMPTS, BACKLASH, EXHAUSTION, Manual, SCORECARD, SUCCESS, Settings, SpellId, SystemKind, Tallies, Tally,
};
use crate::scenario::Scenario;
use crate::{Control, Error, Result};
use spellodds_core::text::{humanize_name, normalize_name, quote_input, suggest_names};

/// The relative difference below which two values are equal up to floating-point rounding.
pub(super) const ROUNDING_TOLERANCE: f64 = 1e-12;

/// The tallies whose default statistic is [`Statistic::PerCasting`].
const PER_CASTING_TALLIES: [Tally; 3] = [SUCCESS, BACKLASH, EXHAUSTION];

/// The one spell of `[spells]` that a measure is restricted to.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct SpellScope {
    /// The normalized name of the spell's table.
    pub table_name: String,
    /// The spell's name in reports.
    pub label: String,
    /// Whether the scope was inferred from the varied keys, and not given by the user.
    pub is_inferred: bool,
    /// `None` until [`Measure::resolve_spell`] has found the spell in a scenario.
    id: Option<SpellId>,
}

impl SpellScope {
    fn new(settings: &Settings, spell: SpellId, is_inferred: bool) -> Self {
        let table_name = normalize_name(settings.spell_names()[spell.index()]);
        SpellScope { table_name, label: settings.spell_label(spell), is_inferred, id: Some(spell) }
    }
}

/// Returns the tally that counts `tally` for one spell, if the engine keeps one.
fn get_spell_tally(tally: Tally, spell: SpellId) -> Option<Tally> {
    match tally {
        ATTEMPTS => Some(Tally::attempts_of(spell)),
        SUCCESS => Some(Tally::successes_of(spell)),
        BACKLASH => Some(Tally::backlash_of(spell)),
        EXHAUSTION => Some(Tally::exhaustion_of(spell)),
        _ => None,
    }
}

/// A statistic of a tally, over all spells or over one; or a question. `Display` gives its title in reports.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct Measure {
    /// The system's tally. For a question, it is the first that the question reads.
    pub tally: Tally,
    /// The tally's name.
    pub name: String,
    /// The tally's label in reports.
    pub label: String,
    /// The statistic. For a question that is a condition or a cause, it is `AtLeast(1)`.
    pub statistic: Statistic,
    /// The spell that it is restricted to, if any.
    pub spell: Option<SpellScope>,
    /// Whether the statistic is the tally's default, and was not given explicitly.
    pub is_bare: bool,
    /// Whether a per-casting mean is known not to be a probability. [`Measure::infer_unit`] sets it.
    pub is_amount: bool,
    /// The text that it was parsed from, or its name in `[measures]`.
    pub(super) input: String,
    pub(super) is_named: bool,
    pub(super) question: Option<Box<MeasureQuestion>>,
    /// The tally that holds a question's value in the answers of best play.
    pub(super) play_tally: Option<Tally>,
}

/// Measures are equal if they denote the same quantity, however they were written, or have the same name.
impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.to_identifier() == other.to_identifier()
    }
}

impl Eq for Measure {}

impl Measure {
    /// Returns a tally's default measure: per casting for success, backlash and exhaustion, and otherwise its chance.
    pub fn from_tally(manual: &Manual, tally: Tally) -> Self {
        Measure {
            tally,
            name: manual.tally_name(tally).into(),
            label: manual.tally_label(tally).into(),
            statistic: if PER_CASTING_TALLIES.contains(&tally) { Statistic::PerCasting } else { Statistic::AtLeast(1) },
            spell: None,
            is_bare: true,
            is_amount: false,
            input: String::new(),
            is_named: false,
            question: None,
            play_tally: None,
        }
    }

    /// Returns the same tally's measure with another statistic.
    pub fn with_statistic(&self, statistic: Statistic) -> Self {
        Measure { statistic, is_bare: false, is_named: false, ..self.clone() }
    }

    /// Returns whether it is more than a statistic of one tally.
    pub fn is_question(&self) -> bool {
        self.question.is_some()
    }

    /// Returns whether it is one of a scenario's `[measures]`.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Returns whether it is a statistic of `tally`, and no question.
    pub fn is_statistic_of(&self, tally: Tally) -> bool {
        self.tally == tally && !self.is_question()
    }

    /// Returns whether it is defined only for one caster, and not for the sums over a party.
    pub fn is_member_only(&self) -> bool {
        self.statistic == Statistic::BeforeDoom
            || self.question.as_ref().is_some_and(|question| question.tree.depends_on_order())
    }

    /// Returns a plain measure of each tally that it reads.
    pub(super) fn list_leaves(&self) -> Vec<Measure> {
        self.question.as_ref().map_or_else(|| vec![self.clone()], |question| question.list_leaves())
    }

    /// Returns every tally that it reads.
    pub fn collect_tallies(&self) -> Tallies {
        self.list_leaves().iter().map(|leaf| leaf.tally).collect()
    }

    /// Returns whether every tally that it reads is in `tallies`.
    pub fn is_in_rules(&self, tallies: Tallies) -> bool {
        self.find_missing_name(tallies).is_none()
    }

    /// Returns the name of the first tally that it reads and that is not in `tallies`.
    pub(super) fn find_missing_name(&self, tallies: Tallies) -> Option<String> {
        self.list_leaves().into_iter().find(|leaf| !tallies.contains(leaf.tally)).map(|leaf| leaf.name)
    }

    /// Returns an error if it reads a tally that is not in `tallies`.
    pub fn check_in_rules(&self, manual: &Manual, tallies: Tallies) -> Result<()> {
        let Some(name) = self.find_missing_name(tallies) else { return Ok(()) };
        let advice = format!("it may need a key that is not given; see those of {}", manual.title);
        let error = Error::input(format!("`{name}` is not in these rules"));
        Err(error.with_advice(Control::Rules.advice(advice).with_value(&manual.name)))
    }

    /// Returns why it has no value in `scenario` by any method, as a clause.
    pub(super) fn explain_inapplicable(&self, scenario: &Scenario) -> Option<String> {
        if let Some(name) = self.find_missing_name(scenario.tallies()) {
            return Some(format!("`{name}` is not in these rules"));
        }
        (scenario.is_party() && self.is_member_only()).then(|| "it is given for each member of a party only".into())
    }

    /// Looks the measure's spells up in `settings`. It is an error if they have no such spell.
    pub fn resolve_spell(&self, settings: &Settings) -> Result<Self> {
        if let Some(question) = &self.question {
            return Ok(Measure { question: Some(question.resolve_spells(settings)?.into()), ..self.clone() });
        }
        let Some(scope) = &self.spell else { return Ok(self.clone()) };
        let Some(spell) = settings.find_spell(&scope.table_name) else {
            return Err(scope.to_unknown_spell_error(&settings.spell_names(), &self.name));
        };
        Ok(Measure { spell: Some(SpellScope::new(settings, spell, scope.is_inferred)), ..self.clone() })
    }

    /// Returns an error if the measure names a spell that [`Measure::resolve_spell`] has not found.
    pub(super) fn check_resolved(&self) -> Result<()> {
        self.list_leaves().iter().try_for_each(|leaf| match &leaf.spell {
            Some(scope) if scope.id.is_none() => Err(scope.to_unknown_spell_error(&[], &leaf.name)),
            _ => Ok(()),
        })
    }

    /// Restricts a bare `success`, `backlash` or `exhaustion` to `spell`. Other measures are unchanged.
    pub(super) fn restrict_if_bare(&mut self, settings: &Settings, spell: SpellId) {
        if self.is_bare && self.statistic == Statistic::PerCasting && self.spell.is_none() {
            self.spell = Some(SpellScope::new(settings, spell, true));
        }
    }

    fn spell_table(&self) -> Option<&str> {
        self.spell.as_ref().map(|scope| scope.table_name.as_str())
    }

    /// Returns the tally that holds the measure's value in an [`Answer`]. `None` if its spell is unresolved, or it is a
    /// question outside best play.
    pub fn source_tally(&self) -> Option<Tally> {
        if self.is_question() { self.play_tally } else { self.apply_scope(self.tally) }
    }

    pub(super) fn apply_scope(&self, tally: Tally) -> Option<Tally> {
        match &self.spell {
            Some(scope) => get_spell_tally(tally, scope.id?),
            None => Some(tally),
        }
    }

    /// Returns `success`, or `spells.gate.success`.
    pub(super) fn format_tally_path(&self) -> String {
        match self.spell_table() {
            Some(table_name) => format!("spells.{table_name}.{}", self.name),
            None => self.name.clone(),
        }
    }

    /// Returns the canonical identifier, which [`Measure::new`] parses and which names a plain measure's CSV column.
    pub fn to_identifier(&self) -> String {
        match &self.question {
            _ if self.is_named => self.input.clone(),
            Some(question) => question.to_identifier(self.statistic),
            None => format!("{}.{}", self.format_tally_path(), self.statistic),
        }
    }

    /// If the data export gives it a row, returns that row's `tally`: the measure as it was typed, or its name.
    pub fn row_name(&self) -> Option<&str> {
        (self.is_question() || self.is_named).then_some(&self.input)
    }

    /// Returns the tally whose row of the data export holds its value, unless it has a row of its own.
    pub fn row_tally(&self) -> Option<Tally> {
        self.row_name().is_none().then_some(self.tally)
    }

    /// Returns whether the data export needs an extra column for it, since no row or standard column holds its value.
    pub fn has_own_column(&self) -> bool {
        let is_standard = matches!(self.statistic, Statistic::AtLeast(1) | Statistic::Mean | Statistic::PerCasting);
        self.row_name().is_none() && (self.spell.is_some() || !is_standard)
    }

    /// Returns the quantity that it is a statistic of, if it is a question about one.
    fn question_quantity(&self) -> Option<&Quantity<Measure>> {
        if let Subject::Total(quantity) = &self.question.as_ref()?.tree.subject { Some(quantity) } else { None }
    }

    /// Returns whether it is the fraction of castings that meet a condition.
    pub(super) fn is_share_of_castings(&self) -> bool {
        self.statistic == Statistic::PerCasting
            && matches!(self.question_quantity(), Some(Quantity::Derived(Derivation::Castings, _)))
    }

    /// Returns whether it is displayed as a percentage.
    pub fn is_rate(&self) -> bool {
        match (self.statistic, self.question_quantity()) {
            (statistic, _) if statistic.is_chance() => true,
            (Statistic::PerCasting, Some(Quantity::Derived(..))) => self.is_share_of_castings(),
            (Statistic::PerCasting, _) => SCORECARD.contains(&self.tally) && !self.is_amount,
            _ => false,
        }
    }

    /// Marks a per-casting mean as an amount, and so no percentage, if any of `answers` shows that it is not a
    /// probability: the mean is above 1, or a system that is not built in can raise the tally more often than it casts.
    ///
    /// A built-in system does that only through Flux's chains, so there the mean alone decides.
    pub fn infer_unit<'a>(&mut self, manual: &Manual, answers: impl IntoIterator<Item = &'a Answer>) {
        if self.statistic != Statistic::PerCasting || self.is_share_of_castings() {
            return;
        }
        let is_built_in = manual.kind == SystemKind::BuiltIn;
        // The answers have no odds of a question, so they cannot show that it is a probability.
        self.is_amount |= self.is_question() && self.is_rate() && !is_built_in;
        self.is_amount |= answers.into_iter().any(|answer| {
            let is_above_one = self.get_estimate(answer).is_some_and(|mean| mean.value > 1.0 + ROUNDING_TOLERANCE);
            is_above_one || !is_built_in && self.can_exceed_attempts(answer)
        });
    }

    fn can_exceed_attempts(&self, answer: &Answer) -> bool {
        let [tally_odds, attempt_odds] = [self.tally, ATTEMPTS].map(|tally| answer.of(self.apply_scope(tally)?));
        let Some((tally_odds, attempt_odds)) = tally_odds.zip(attempt_odds) else { return false };
        tally_odds.max.zip(attempt_odds.max).is_some_and(|(max, max_attempts)| max > max_attempts)
    }

    /// Returns whether its value needs the full distribution of its [`Measure::source_tally`].
    pub(crate) fn needs_distribution(&self) -> bool {
        !self.is_question() && self.statistic.needs_distribution()
    }

    /// Returns its value in `answer`, if that has the data. An answer never has [`Statistic::BeforeDoom`], and has a
    /// question only in best play.
    pub fn get_estimate(&self, answer: &Answer) -> Option<Estimate> {
        let is_indicator = self.is_question() && self.statistic != Statistic::Mean;
        let statistic = if is_indicator { Statistic::AtLeast(1) } else { self.statistic };
        statistic.read(answer, self.source_tally()?)
    }

    /// Returns its exact value if there is one, and otherwise its simulated value.
    pub fn get_best_estimate(&self, odds: &Odds) -> Option<Estimate> {
        odds.answers().find_map(|answer| self.get_estimate(answer))
    }

    /// Returns whether it is a percentile, and so an integer.
    pub(crate) fn is_percentile(&self) -> bool {
        self.statistic.percentile_level().is_some()
    }

    /// Returns whether it is the mean number of successes of all spells, which reports call "spells landed".
    pub(crate) fn is_spells_landed(&self) -> bool {
        self.row_tally() == Some(SUCCESS) && self.statistic == Statistic::Mean && self.spell.is_none()
    }

    /// Returns the tally's label with its spell: `success`, or `success of Gate`. A question or a named measure
    /// has a noun phrase from its title.
    pub fn format_scoped_label(&self) -> String {
        match &self.spell {
            _ if self.is_question() && !self.is_named && self.statistic.is_chance() => format!("chance of {self}"),
            _ if self.row_name().is_some() => self.to_string(),
            Some(scope) => format!("{} of {}", self.label, scope.label),
            None => self.label.clone(),
        }
    }

    /// Says what is computed, and over what: `the chance of at least one success and no backlash, over the whole plan`.
    pub fn describe(&self) -> String {
        match &self.question {
            Some(question) => question.describe(self.statistic),
            None => MeasureQuestion::from_leaf(Measure { is_named: false, ..self.clone() }).describe(self.statistic),
        }
    }
}

impl SpellScope {
    fn to_unknown_spell_error(&self, known_names: &[&str], tally_name: &str) -> Error {
        let error = Error::input(format!("there is no spell {} to measure", quote_input(&self.table_name)));
        if known_names.is_empty() {
            return error.with_advice(format!("this scenario has one [spell], so measure `{tally_name}`"));
        }
        error.with_advice(suggest_names(&self.table_name, known_names))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_named {
            return f.write_str(&humanize_name(&self.input));
        }
        if let Some(question) = &self.question {
            return f.write_str(&question.format_title(self.statistic));
        }
        let label = self.format_scoped_label();
        match (self.statistic, &self.spell) {
            (Statistic::AtLeast(1), _) => write!(f, "{label} at least once"),
            (Statistic::AtLeast(threshold), _) => write!(f, "{label} {threshold} or more"),
            (Statistic::AtMost(0), _) => write!(f, "no {label}"),
            (Statistic::AtMost(threshold), _) => write!(f, "{label} {threshold} or less"),
            (Statistic::Mean, _) => write!(f, "mean {label}"),
            (Statistic::PerCasting, None) => write!(f, "{label} per casting"),
            (Statistic::PerCasting, Some(scope)) => write!(f, "{} per casting of {}", self.label, scope.label),
            (Statistic::P50, _) => write!(f, "median {label}"),
            (Statistic::P95 | Statistic::Percentile(_), _) => {
                write!(f, "{} of {label}", self.statistic.describe_percentile())
            }
            (Statistic::BeforeDoom, None) if self.tally == SUCCESS => {
                f.write_str("spells landed before the first Doom")
            }
            (Statistic::BeforeDoom, _) => write!(f, "mean {label} before the first Doom"),
        }
    }
}
