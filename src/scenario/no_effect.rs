//! Determines whether a key can affect any tally of a scenario.

use super::{KeyPath, Scenario};
use crate::Control;
use crate::rules::{KeyKind, NoEffect, Settings, SystemKind};

impl Scenario {
    /// Explains why the key at `key_path` cannot affect any tally, or returns `None` if it may.
    ///
    /// Two scenarios that differ only in this key, and that both return `Some`, have equal odds.
    pub fn explain_no_effect(&self, key_path: &KeyPath) -> Option<NoEffect> {
        if self.is_party() {
            let explanations: Option<Vec<NoEffect>> =
                self.members().iter().map(|member| member.explain_no_effect(key_path)).collect();
            return explanations?.into_iter().next();
        }
        let spells = self.settings.resolve_spells();
        let affected_spells = spells.iter().filter(|spell| self.is_affected(spell, key_path));
        let explanations: Option<Vec<NoEffect>> =
            affected_spells.map(|spell| self.explain_no_effect_on_spell(spell, key_path)).collect();
        explanations?.into_iter().next()
    }

    /// Returns whether the resolved settings `spell` take their value from `key_path`.
    fn is_affected(&self, spell: &Settings, key_path: &KeyPath) -> bool {
        match key_path.spell() {
            Some(name) => self.settings.find_spell(name) == Some(spell.spell_id()),
            None if self.settings.spell_names().is_empty() => true,
            None => !self.settings.spell_overrides(spell.spell_id()).is_set(key_path.root_path()),
        }
    }

    fn explain_no_effect_on_spell(&self, spell: &Settings, key_path: &KeyPath) -> Option<NoEffect> {
        let path = key_path.root_path();
        if key_path.key().is_shared && path == "plan.may_hold" {
            return Some(NoEffect::new("it applies only to best play", Control::Vary.advice("vary another key")));
        }
        let rules = self.system.inspect(spell).ok()?;
        if let Some(no_effect) = rules.explain_no_effect(spell, &self.plan, key_path.as_key_ref()) {
            return Some(no_effect);
        }
        // Any other system's rules may read a label or a plan key directly.
        if self.manual().kind != SystemKind::BuiltIn {
            return None;
        }
        // A named spell takes a place in a Flux caster's memory, unless it is a cantrip, even if it is never cast.
        let is_unused_spell =
            !self.plan.casts_spell(spell.spell_id()) && !spell.has_learning() && path != "spell.cantrip";
        if is_label(key_path) {
            Some(NoEffect::new("it is only a label", Control::Vary.advice("vary a key that the rules use")))
        } else if path.starts_with("spell.") && is_unused_spell {
            let advice = "put the spell in `plan.order`, within the first `plan.casts` entries";
            Some(NoEffect::advise_setting("the plan never casts the spell", advice))
        } else if path == "plan.short_rest_every" && !self.plan.schedules_short_rests() {
            Some(NoEffect::advise_setting(
                "no day has enough castings for a short rest to fall between them",
                "raise `plan.casts`",
            ))
        } else {
            None
        }
    }
}

/// Returns whether `key_path` holds free text, as opposed to an entry of a list of skills or of spells.
fn is_label(key_path: &KeyPath) -> bool {
    let key = key_path.as_key_ref();
    matches!(key_path.key().kind, KeyKind::Text) && (key.entry.is_none() || key.field.is_some())
}
