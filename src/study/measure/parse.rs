//! Parses a measure of any kind, and lists those that a system or a scenario defines.

use super::{Measure, SpellScope, Statistic, get_spell_tally};
use crate::rules::{ATTEMPTS, CauseInfo, Manual, NamedMeasure, SpellId, SystemKind};
use crate::study::question::{has_question_syntax, parse_question};
use crate::{Error, Result};
use spellodds_core::text::{find_closest_match, humanize_name, normalize_name, quote_input};

impl Measure {
    /// Parses the name of one of the scenario's `[measures]`, a question, or `[spells.NAME.]TALLY[.STATISTIC]`. The
    /// statistic is `chance`, `mean`, `per_casting`, `p1` to `p99`, `at_least.N`, `at_most.N` or `before_doom`.
    ///
    /// ```
    /// use spellodds::scenario::Scenario;
    /// use spellodds::study::{Measure, StudyQuery};
    ///
    /// let scenario = Scenario::parse("ward.toml", "system = 'mythos-earth'\nspell.failure_harms = true\nplan.casts = 3")?;
    /// let measure = Measure::new(scenario.manual(), "streak(not success) >= 3")?;
    /// assert_eq!(measure.describe(), "the chance of at least 3 castings in a row with no success, over the whole plan");
    /// let result = StudyQuery::from_measures(vec![measure]).evaluate(&scenario, &Default::default())?;
    /// assert!((result.estimates[0].unwrap().value - 8.0 / 27.0).abs() < 1e-12);
    /// # Ok::<(), spellodds::Error>(())
    /// ```
    pub fn new(manual: &Manual, text: &str) -> Result<Self> {
        let name = normalize_name(text);
        if let Some(named) = manual.measures.iter().find(|named| named.name == name) {
            return Self::parse_named(manual, named);
        }
        Self::parse_definition(manual, text).map_err(|error| {
            match find_closest_match(text, manual.measures.iter().map(|named| named.name.as_str())) {
                Some(closest) if !has_question_syntax(text) && !text.contains('.') => {
                    error.with_advice(format!("did you mean `{closest}`, of [measures]?"))
                }
                _ => error,
            }
        })
    }

    /// Returns whether `text` is written as a question, whether or not it is a valid one.
    pub fn has_question_syntax(text: &str) -> bool {
        has_question_syntax(text)
    }

    /// Returns the scenario's `[measures]`. An error has the location of the invalid one.
    pub fn list_named(manual: &Manual) -> Result<Vec<Self>> {
        manual.measures.iter().map(|named| Self::parse_named(manual, named)).collect()
    }

    /// Returns each cause of a Doom with its measure, `doom.by.CAUSE`. Together they add up to the chance of a Doom.
    pub fn list_causes(manual: &Manual) -> Vec<(CauseInfo, Self)> {
        let pair_with_measure = |cause: CauseInfo| {
            let measure = Self::parse_definition(manual, &format!("doom.by.{}", cause.name)).ok()?;
            Some((cause, measure))
        };
        Self::list_cause_infos(manual).into_iter().filter_map(pair_with_measure).collect()
    }

    /// Only a built-in system is known to name the cause of every Doom.
    pub(in crate::study) fn list_cause_infos(manual: &Manual) -> Vec<CauseInfo> {
        let mut causes = manual.causes().to_vec();
        if manual.kind != SystemKind::BuiltIn {
            causes.push(Self::describe_other_cause());
        }
        causes
    }

    pub(in crate::study) fn describe_other_cause() -> CauseInfo {
        CauseInfo::new(CauseInfo::OTHER_NAME, "a rule with no label")
    }

    fn parse_named(manual: &Manual, named: &NamedMeasure) -> Result<Self> {
        let NamedMeasure { name, text, location } = named;
        let is_word = !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_');
        let measure = if !is_word || has_question_syntax(name) {
            Err(Error::input(format!("{} cannot name a measure", quote_input(name)))
                .with_advice("use letters, digits and `_`, and not a keyword such as `and` or `given` alone"))
        } else if manual.find_tally(name).is_ok() {
            Err(Error::input(format!("`{name}` is a tally, so it cannot name a measure"))
                .with_advice("choose another name"))
        } else {
            Self::parse_definition(manual, text)
        };
        let measure = measure.map_err(|error| error.with_location(location))?;
        Ok(Measure { input: name.clone(), is_named: true, is_bare: false, ..measure })
    }

    fn parse_definition(manual: &Manual, text: &str) -> Result<Self> {
        let measure = if has_question_syntax(text) {
            // The name of a spell or of a script's tally may itself contain a keyword or a bracket.
            Self::parse_question(manual, text).or_else(|error| Self::parse_plain(manual, text).or(Err(error)))
        } else {
            Self::parse_plain(manual, text)
        };
        Ok(Measure { input: text.trim().into(), ..measure? })
    }

    fn parse_question(manual: &Manual, text: &str) -> Result<Self> {
        let (question, statistic) = parse_question(manual, text)?;
        let first_tally = question.list_leaves().first().map_or(ATTEMPTS, |leaf| leaf.tally);
        Ok(Measure {
            question: Some(question.into()),
            ..Self::from_tally(manual, first_tally).with_statistic(statistic)
        })
    }

    /// Parses `[spells.NAME.]TALLY[.STATISTIC]`.
    pub(in crate::study) fn parse_plain(manual: &Manual, text: &str) -> Result<Self> {
        let unscoped = Self::parse_unscoped(manual, text);
        match text.split_once('.') {
            Some((table, rest)) if unscoped.is_err() && normalize_name(table) == "spells" => {
                Self::parse_scoped(manual, rest)
            }
            _ => unscoped,
        }
    }

    fn parse_unscoped(manual: &Manual, text: &str) -> Result<Self> {
        let Some((tally_name, statistic_text)) = text.split_once('.') else {
            return Ok(Self::from_tally(manual, manual.find_tally(text)?));
        };
        let measure = Self::from_tally(manual, manual.find_tally(tally_name)?);
        Ok(measure.with_statistic(Statistic::parse(statistic_text, &measure.name)?))
    }

    /// Parses `NAME.TALLY[.STATISTIC]`. The name may contain dots, so it ends at the first segment that is a tally.
    fn parse_scoped(manual: &Manual, text: &str) -> Result<Self> {
        let starts_with_tally = |rest: &str| manual.find_tally(rest.split('.').next().unwrap_or(rest)).is_ok();
        let mut splits = text.match_indices('.').map(|(offset, _)| (&text[..offset], &text[offset + 1..]));
        let split = splits.find(|(_, rest)| starts_with_tally(rest)).or_else(|| text.split_once('.'));
        let Some((spell_name, rest)) = split else {
            let advice = format!("add a tally, as in `spells.{}.success`", normalize_name(text));
            return Err(
                Error::input(format!("the measure of spell {} has no tally", quote_input(text))).with_advice(advice)
            );
        };
        let measure = Self::parse_unscoped(manual, rest)?;
        if get_spell_tally(measure.tally, SpellId::FIRST).is_none() {
            let message = format!("`{}` is counted only over all the spells together", measure.name);
            let advice =
                format!("measure `{}`; one spell has attempts, success, backlash and exhaustion", measure.name);
            return Err(Error::input(message).with_advice(advice));
        }
        let scope = SpellScope {
            table_name: normalize_name(spell_name),
            label: humanize_name(spell_name),
            is_inferred: false,
            id: None,
        };
        Ok(Measure { spell: Some(scope), ..measure })
    }
}
