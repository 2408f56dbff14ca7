//! Validates a scenario's settings and constructs the rules.

use itertools::Itertools;
use spellodds_core::rules::{ErrorList, KeyValue, Settings};
use spellodds_core::text::{humanize_name, quote_input};
use spellodds_core::{Control, Error, Result};

use super::caster::FormulaCaster;
use super::check::AbilityCheck;
use super::hit_points::SecondaryHpModel;
use super::lineup::SelectionMethod;
use super::member_names::check_unique_names;
use super::skill::{MismatchCause, SkillMismatch};
use super::{Edition, Formula, LearningSource, Pause, PauseRule};
use crate::macros::Keyword;

impl Formula {
    /// Constructs the rules from the settings of one spell.
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut formula = Self::read_in_file_order(settings)?;
        formula.select_lineup(settings)?;
        formula.check_hp_bounds(settings)?;
        formula.secondary_hp_model = SecondaryHpModel::new(settings, &formula.casters[1..]);
        Ok(formula)
    }

    /// Constructs the rules with `[caster]` as the primary, and no secondary selected.
    pub(super) fn read_in_file_order(settings: &Settings) -> Result<Self> {
        let has_diagram_example = settings.flag("situation.diagram_example");
        let checks: Vec<AbilityCheck> =
            settings.tables("spell.checks").iter().map(|entry| AbilityCheck::new(entry, has_diagram_example)).collect();
        let casters = FormulaCaster::read_party(settings, &checks);

        let mut errors = ErrorList::default();
        validate_consequences(settings, &mut errors);
        errors.record(validate_secondary_count(settings));
        errors.record(check_unique_names(settings));
        validate_skills(settings, &casters, &checks, &mut errors);
        errors.into_result()?;

        Ok(Formula {
            level: settings.whole("spell.level"),
            dc: settings.whole("spell.dc"),
            checks,
            min_secondary: settings.whole("spell.min_secondary"),
            max_secondary: settings.whole("spell.max_secondary"),
            secondary_bonus: settings
                .threshold_table("spell.secondary_bonus", |bonus| bonus.as_integer().map(|bonus| bonus as i32)),
            secondary_bonus_on_diagram: settings.flag("spell.secondary_bonus_on_diagram"),
            pause_rule: PauseRule::read_key(settings, "spell.pausing"),
            backlash: settings.dice("spell.backlash"),
            secondary_backlash: settings.whole("spell.secondary_backlash"),
            backlash_exhaustion: settings.whole("spell.backlash_exhaustion"),
            failure_damage: settings.dice("spell.failure_damage"),
            failure_exhaustion: settings.whole("spell.failure_exhaustion"),
            fright_days: settings.whole("spell.fright_days"),
            lapsing_secondaries: Vec::new(),
            is_selected: Vec::new(),
            selection_method: SelectionMethod::Exhaustive,
            secondary_hp_model: None,
            casters,
            components_met: settings.flag("situation.components_met"),
            pauses: read_pauses(settings),
            chanter_count: read_chanter_count(settings),
            chanter_lapse_chance: settings.chance("situation.chanter_lapse"),
            target_save_bonus: settings.optional_integer("situation.target_save_bonus"),
            max_learn_attempts: settings.optional_integer("learn.attempts"),
            learning_source: LearningSource::read_key(settings, "learn.source"),
            required_successes: settings.whole("rules.successes"),
            max_failures: settings.whole("rules.failures"),
            carries_naturals: settings.flag("rules.naturals"),
            edition: Edition::read_key(settings, "rules.edition"),
            uses_dread: settings.flag("rules.dread"),
            fright_taints: settings.flag("rules.fright_taints"),
        })
    }

    /// Rejects a bound on HP if `plan.primary` gives the lead to someone whose HP is not tracked.
    fn check_hp_bounds(&self, settings: &Settings) -> Result<()> {
        let primary = &self.casters[0];
        match ["plan.min_hp", "plan.max_hp"].into_iter().find(|path| settings.is_set(path)) {
            Some(path) if primary.file_index > 0 && primary.hp.is_none() => Err(settings
                .error_at(path, format!("`{path}` is set, but {} leads and has no `hp`", quote_input(&primary.name)))
                .with_advice(Control::Set.advice(format!("give `secondary.{}.hp`", primary.file_index)))),
            _ => Ok(()),
        }
    }

    /// Returns whether any secondary, named or not, takes part in a first casting.
    pub(super) fn has_secondaries(&self) -> bool {
        self.max_secondary > 0 && (self.casters.len() > 1 || self.chanter_count > 0)
    }

    /// The checks that a casting can reach.
    pub(super) fn reachable_checks(&self) -> &[AbilityCheck] {
        &self.checks[..self.checks.len().min(self.required_successes.into())]
    }
}

/// Returns the number of chanters for whom `spell.max_secondary` leaves room after the named secondaries.
fn read_chanter_count(settings: &Settings) -> u32 {
    let capacity = settings.whole::<u32>("spell.max_secondary").saturating_sub(settings.list("secondary").len() as u32);
    capacity.min(settings.whole("situation.chanters"))
}

/// Returns the pause before each phase, with the running total of the DC penalties.
fn read_pauses(settings: &Settings) -> Vec<Pause> {
    let phase_count = settings.whole::<usize>("rules.successes") + settings.whole::<usize>("rules.failures") - 1;
    let raises_dc = PauseRule::read_key(settings, "spell.pausing") == PauseRule::Penalty;
    let mut paused_rounds: Vec<u32> = settings.integers("situation.paused_rounds");
    paused_rounds.resize(phase_count, 0);
    let pauses = paused_rounds.into_iter().scan(0, |dc_penalty, rounds| {
        *dc_penalty += if raises_dc { rounds as i32 } else { 0 };
        Some(Pause { rounds, dc_penalty: *dc_penalty })
    });
    pauses.collect()
}

/// A spell's own consequence replaces the default one, so the related keys must be set explicitly too.
fn validate_consequences(settings: &Settings, errors: &mut ErrorList) {
    let has_failure_damage = settings.dice("spell.failure_damage").highest() > 0;
    let allows_secondaries = settings.whole::<u32>("spell.max_secondary") > 0;
    for (path, applies, required_path) in [
        ("spell.backlash_exhaustion", settings.whole::<u8>("spell.backlash_exhaustion") > 0, "spell.backlash"),
        ("spell.backlash", settings.is_set("spell.backlash") && allows_secondaries, "spell.secondary_backlash"),
        ("spell.failure_damage", has_failure_damage, "spell.failure_exhaustion"),
        ("spell.failure_damage", has_failure_damage, "spell.fright_days"),
    ] {
        if applies && !settings.is_set(required_path) {
            let error = settings.error_at(path, format!("`{path}` requires `{required_path}`"));
            errors.push(
                error.with_advice("a spell's own consequence replaces the usual one, so give both; write 0 for none"),
            );
        }
    }
}

fn validate_secondary_count(settings: &Settings) -> Result<()> {
    let min: usize = settings.whole("spell.min_secondary");
    let max: usize = settings.whole("spell.max_secondary");
    if min > max {
        let message = format!("`spell.min_secondary` is {min}, which is above `spell.max_secondary` ({max})");
        let advice = Control::Set.advice(format!("raise `spell.max_secondary` to {min}"));
        return Err(settings.error_at("spell.min_secondary", message).with_advice(advice));
    }
    Ok(())
}

/// Returns the assignments that let one more named secondary take part: a higher `spell.max_secondary`, and the
/// default `spell.secondary_backlash` where that becomes required. One of several spells keeps an explicit maximum.
pub(super) fn make_room_for_secondary(settings: &Settings) -> Vec<(String, KeyValue)> {
    let mut edits = Vec::new();
    for spell in settings.resolve_spells().iter() {
        let explicit_chanter_count =
            if spell.is_set("situation.chanters") { spell.whole("situation.chanters") } else { 0 };
        let required_max = spell.list("secondary").len() as i64 + 1 + explicit_chanter_count;
        let keeps_max = spell.shares_caster() && spell.is_set("spell.max_secondary");
        if keeps_max || spell.whole::<i64>("spell.max_secondary") >= required_max {
            continue;
        }
        edits.push((spell.qualify_path("spell.max_secondary"), required_max.into()));
        if spell.is_set("spell.backlash")
            && !spell.is_set("spell.secondary_backlash")
            && let Some(default) = spell.get("spell.secondary_backlash")
        {
            edits.push((spell.qualify_path("spell.secondary_backlash"), default));
        }
    }
    edits
}

/// Rejects a skill that is misspelt, or that is several skills with no separator, since it would not count.
fn validate_skills(settings: &Settings, casters: &[FormulaCaster], checks: &[AbilityCheck], errors: &mut ErrorList) {
    let skill_errors = casters.iter().enumerate().flat_map(|(caster_index, caster)| {
        let mismatches = caster.skills.find_mismatches(checks).into_iter();
        mismatches.filter_map(move |mismatch| create_skill_error(settings, caster_index, &mismatch))
    });
    // One error for each key: a misspelt check would otherwise be reported for every caster.
    for error in skill_errors.unique_by(|error| error.key().map(String::from)) {
        errors.push(error);
    }
}

fn create_skill_error(settings: &Settings, caster_index: usize, mismatch: &SkillMismatch<'_>) -> Option<Error> {
    let SkillMismatch { check_index, caster_key, .. } = *mismatch;
    let caster_skill = humanize_name(mismatch.caster_skill);
    let message = format!(
        "a check rolls {}, but `{caster_key}` has {}",
        quote_input(mismatch.check_label),
        quote_input(&caster_skill)
    );
    let (is_in_check, advice) = match &mismatch.cause {
        MismatchCause::MisspeltInCheck => (true, format!("spell the check's skill as {}", quote_input(&caster_skill))),
        MismatchCause::MisspeltInCaster => (false, "spell the skill the same way in both".into()),
        MismatchCause::UnseparatedInCheck(skills) => {
            (true, format!("put `or` between the skills: {}", humanize_name(&skills.join(" or "))))
        }
        MismatchCause::UnseparatedInCaster(skills) => {
            (false, format!("put commas between the skills: {}", humanize_name(&skills.join(", "))))
        }
        MismatchCause::PartialMatch => return None,
    };
    let error = match caster_index {
        _ if is_in_check => settings.error_at_entry("spell.checks", check_index, "roll", message),
        0 => settings.error_at(&format!("caster.{caster_key}"), message),
        _ => settings.error_at_entry("secondary", caster_index - 1, caster_key, message),
    };
    Some(error.with_advice(advice))
}
