//! Which keys cannot affect a scenario, and why.

use itertools::Itertools;
use spellodds_core::Control;
use spellodds_core::rules::{KeyRef, NoEffect, Settings};

use super::check::{Ability, AbilityCheck};
use super::member_names::is_best_requested;
use super::{Formula, PauseRule};
use crate::common::explain_unused_short_rest;
use crate::macros::Keyword;

impl Formula {
    pub(super) fn explain_unused_key(&self, settings: &Settings, key: KeyRef<'_>) -> Option<NoEffect> {
        let has_diagram = self.list_used_checks(0).iter().any(|check| check.is_diagram);
        let secondary_count = self.casters.len() as u32 - 1 + settings.whole::<u32>("situation.chanters");
        Some(match key.path {
            "caster.level" if settings.is_set("caster.proficiency") => NoEffect::new(
                "the level only sets the proficiency bonus, and `caster.proficiency` is given",
                Control::Vary.advice("remove `caster.proficiency`, or vary it instead"),
            ),
            "party.level" if !uses_party_level(settings) => NoEffect::new(
                "everyone gives a level or a proficiency bonus of their own",
                Control::Vary.advice("remove `level` and `proficiency` from those who should follow it"),
            ),
            "secondary" if key.field == Some("level") && has_own_proficiency(settings, key.entry?) => NoEffect::new(
                "the level only sets the proficiency bonus, and that secondary's `proficiency` is given",
                Control::Vary.advice("remove their `proficiency`, or vary it instead"),
            ),
            // Any caster's key can change who leads, and thereby who learns and whose save DC applies.
            path if is_best_requested(settings) && (path == "secondary" || path.starts_with("caster.")) => return None,
            path if let Some(name) = path.strip_prefix("caster.") => return self.explain_unused_caster_key(0, name),
            "secondary" => return self.explain_unused_caster_key(usize::try_from(key.entry?).ok()?, key.field?),
            "spell.level" if settings.is_set("spell.backlash") && self.max_learn_attempts.is_none() => NoEffect::new(
                "the level only sets the usual backlash and the time to learn, and `spell.backlash` is given",
                Control::Vary.advice("remove `spell.backlash`, or vary it instead"),
            ),
            "spell.checks" if key.entry? > self.list_used_checks(0).len() as i64 => {
                NoEffect::advise_setting("a casting ends before it reaches that check", "raise `rules.successes`")
            }
            "spell.max_secondary" if self.max_secondary >= secondary_count => NoEffect::new(
                "it is only a limit, and every secondary present is within it",
                Control::Vary.advice("vary `situation.chanters`, which is how many come"),
            ),
            "spell.secondary_bonus" | "spell.secondary_bonus_on_diagram" | "spell.secondary_backlash"
                if !self.has_secondaries() && self.secondary_bonus.look_up_or_default(0) == 0 =>
            {
                NoEffect::advise_setting(
                    "no secondary takes part",
                    "give `spell.max_secondary` and `situation.chanters`",
                )
            }
            "spell.secondary_bonus_on_diagram" if self.secondary_bonus.0.is_empty() => {
                NoEffect::advise_setting("secondaries give no bonus", "give `spell.secondary_bonus`")
            }
            "spell.secondary_bonus_on_diagram" | "situation.diagram_example" if !has_diagram => {
                NoEffect::advise_setting(
                    "no check is the diagram check",
                    "write `(diagram)` after one of `spell.checks`",
                )
            }
            "situation.chanter_lapse" if self.chanter_count == 0 => {
                NoEffect::advise_setting("no chanter takes part", "give `spell.max_secondary` and `situation.chanters`")
            }
            "spell.pausing" if self.pauses.iter().all(|pause| pause.rounds == 0) => {
                NoEffect::advise_setting("the casting is never paused", "give `situation.paused_rounds`")
            }
            "situation.paused_rounds" if self.pause_rule == PauseRule::Free => NoEffect::advise_setting(
                "this spell can be paused freely",
                "set `spell.pausing` to `penalty` or `fatal`",
            ),
            "situation.paused_rounds" if key.entry? > self.pauses.len() as i64 => {
                let reason = format!("a casting has only {} phases", self.pauses.len());
                NoEffect::advise_varying(reason, "situation.paused_rounds.1")
            }
            "rules.fright_taints" | "rules.dread" if self.fright_days == 0 => {
                NoEffect::advise_setting("a failure brings no fright", "raise `spell.fright_days`")
            }
            "plan.short_rest_every" | "plan.when_skipped" => explain_unused_short_rest(),
            _ => return None,
        })
    }

    /// Explains the key called `name` of the caster at `file_index`, where 0 is `[caster]`.
    fn explain_unused_caster_key(&self, file_index: usize, name: &str) -> Option<NoEffect> {
        let (caster_index, caster) = self.casters.iter().find_position(|caster| caster.file_index == file_index)?;
        let prefix = if file_index == 0 { "caster".into() } else { format!("secondary.{file_index}") };
        let checks = self.list_used_checks(caster_index);
        let mut options = checks.iter().flat_map(|check| &check.options);
        let sets_save_dc = caster_index == 0 && self.target_save_bonus.is_some();
        match name {
            "level" | "proficiency" => {
                let is_used = sets_save_dc
                    || caster.is_spellcaster
                    || options.any(|option| caster.skills.contains(&option.skill));
                let advice = format!("add a check's skill to `{prefix}.proficient`");
                (!is_used)
                    .then(|| NoEffect::advise_setting("the proficiency bonus applies to none of the checks", advice))
            }
            "taint" => self.reachable_checks().iter().all(|check| check.is_diagram).then(|| {
                NoEffect::advise_varying(
                    "taint adds nothing to a diagram check, and there is no other",
                    &format!("{prefix}.bonus"),
                )
            }),
            _ => {
                let ability = Ability::from_keyword(name)?;
                let is_mental = matches!(ability, Ability::Int | Ability::Wis | Ability::Cha);
                if sets_save_dc && is_mental || options.any(|option| option.ability == ability) {
                    return None;
                }
                let rolled_path = format!("{prefix}.{}", checks[0].options[0].ability.keyword());
                Some(NoEffect::advise_varying(format!("no check rolls {}", name.to_uppercase()), &rolled_path))
            }
        }
    }

    /// Returns the checks that the caster at `caster_index` may roll. The primary may learn with any of them.
    fn list_used_checks(&self, caster_index: usize) -> &[AbilityCheck] {
        if caster_index == 0 && self.max_learn_attempts.is_some() { &self.checks } else { self.reachable_checks() }
    }
}

/// Returns whether any caster gives neither `level` nor `proficiency`.
fn uses_party_level(settings: &Settings) -> bool {
    !settings.is_set("caster.level") && !settings.is_set("caster.proficiency")
        || settings.tables("secondary").iter().any(|entry| !entry.is_set("level") && !entry.is_set("proficiency"))
}

/// Returns whether the one-based `entry` of `secondary` gives `proficiency`.
fn has_own_proficiency(settings: &Settings, entry: i64) -> bool {
    (1..).zip(settings.tables("secondary")).any(|(number, table)| number == entry && table.is_set("proficiency"))
}
