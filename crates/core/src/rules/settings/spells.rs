//! Several spells in one scenario: each table of `[spells]` overrides `[spell]`.

use std::borrow::Cow;
use std::sync::Arc;

use super::Settings;
use crate::rules::SpellId;
use crate::text::{normalize_name, quote_input};
use crate::{Error, Location, Result};

/// One table of `[spells]`.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedSpell {
    /// The table's name, as written.
    name: Arc<str>,
    /// The `spell.` keys that the table sets.
    overrides: Settings,
}

/// The spell and the scenario that resolved settings came from.
#[derive(Clone, Debug)]
pub struct SpellOrigin {
    spell: SpellId,
    scenario: Arc<Settings>,
}

/// Normalizes a spell's `name` to one segment of a key path: `St. Elmo` becomes `st_elmo`.
pub fn normalize_spell_name(name: &str) -> String {
    normalize_name(&name.replace(['.', '='], " "))
}

/// Formats the path of `key_name` in the table of the spell `spell_name`: `spells.st_elmo.dc`.
pub fn format_spell_key_path(spell_name: &str, key_name: &str) -> String {
    format!("spells.{}.{key_name}", normalize_spell_name(spell_name))
}

impl Settings {
    /// The names of the tables of `[spells]`, in file order.
    pub fn spell_names(&self) -> Vec<&str> {
        self.spells.iter().map(|spell| &*spell.name).collect()
    }

    /// The name of `spell` in prose: its `spell.name`, or else its table's name with `_` as a space.
    pub fn spell_label(&self, spell: SpellId) -> String {
        let NamedSpell { name, overrides } = &self.spells[spell.index()];
        match &*overrides.text("spell.name") {
            "" => name.replace('_', " "),
            label => label.into(),
        }
    }

    /// Finds the spell whose table name, or else whose `spell.name`, equals `name` after normalization.
    pub fn find_spell(&self, name: &str) -> Option<SpellId> {
        let normalized = normalize_spell_name(name);
        if normalized.is_empty() {
            return None;
        }
        let index = self.find_spell_table(&normalized).or_else(|| {
            self.spells.iter().position(|spell| normalize_spell_name(&spell.overrides.text("spell.name")) == normalized)
        })?;
        SpellId::all(self.spells.len()).nth(index)
    }

    fn find_spell_table(&self, normalized_name: &str) -> Option<usize> {
        self.spells.iter().position(|spell| normalize_spell_name(&spell.name) == normalized_name)
    }

    /// The `spell.` keys that the table of `spell` sets.
    pub fn spell_overrides(&self, spell: SpellId) -> &Settings {
        &self.spells[spell.index()].overrides
    }

    /// The `spell.` keys that the table of `spell` sets, for modification.
    pub fn spell_overrides_mut(&mut self, spell: SpellId) -> &mut Settings {
        &mut self.spells[spell.index()].overrides
    }

    /// Returns the keys of the `[spells]` table called `name`, adding the table if it is new.
    pub fn get_or_insert_spell(&mut self, name: &str, location: &Location) -> Result<&mut Settings> {
        let normalized = normalize_spell_name(name);
        if let Some(index) = self.find_spell_table(&normalized) {
            return Ok(&mut self.spells[index].overrides);
        }
        if self.spells.len() == SpellId::MAX_COUNT {
            return Err(Error::input(format!("[spells] is past the limit of {} spells", SpellId::MAX_COUNT))
                .with_location(location));
        }
        if normalized.is_empty() {
            let error = Error::input(format!("{} is not a valid name for a spell", quote_input(name)));
            return Err(error.with_location(location).with_advice("use a name with a letter or a digit in it"));
        }
        let overrides = Settings::new(&self.keys, location.clone());
        Ok(&mut self.spells.push_mut(NamedSpell { name: name.trim().into(), overrides }).overrides)
    }

    /// Returns the settings of each spell, with its overrides applied. Without `[spells]`, that is `self` alone.
    pub fn resolve_spells(&self) -> Cow<'_, [Settings]> {
        if self.spells.is_empty() {
            return std::slice::from_ref(self).into();
        }
        let scenario = self.origin.as_ref().map_or_else(|| Arc::new(self.clone()), |origin| origin.scenario.clone());
        SpellId::all(self.spells.len()).map(|spell| Self::resolve_spell(&scenario, spell)).collect()
    }

    fn resolve_spell(scenario: &Arc<Settings>, spell: SpellId) -> Settings {
        let NamedSpell { name, overrides } = &scenario.spells[spell.index()];
        let mut resolved = Settings {
            default_location: overrides.default_location.clone(),
            origin: Some(SpellOrigin { spell, scenario: scenario.clone() }),
            shares_caster: true,
            ..(**scenario).clone()
        };
        resolved.set("spell.name", (&**name).into(), &overrides.default_location);
        for (value, override_value) in resolved.values.iter_mut().zip(&overrides.values) {
            if override_value.is_some() {
                value.clone_from(override_value);
            }
        }
        resolved
    }

    /// The spell that these settings were resolved for.
    pub fn spell_id(&self) -> SpellId {
        self.origin.as_ref().map_or(SpellId::FIRST, |origin| origin.spell)
    }

    /// Marks the spell as one of several that share a caster, as in a book.
    pub fn mark_shared_caster(&mut self) {
        self.shares_caster = true;
    }

    /// Returns whether the spell is one of several that share a caster.
    pub fn shares_caster(&self) -> bool {
        self.shares_caster
    }

    /// Returns the path by which the user sets `path`: for a named spell, `spell.dc` becomes `spells.ward.dc`
    /// unless its value comes from `[spell]`.
    pub fn qualify_path(&self, path: &str) -> String {
        match (&self.origin, path.strip_prefix("spell.")) {
            (Some(origin), Some(key_name))
                if self.spell_overrides(origin.spell).is_set(path) || !origin.scenario.is_set(path) =>
            {
                format_spell_key_path(&self.spells[origin.spell.index()].name, key_name)
            }
            _ => path.into(),
        }
    }

    /// Prefixes `error` with the spell's name, if these are the settings of a named spell.
    pub fn add_spell_context(&self, error: Error) -> Error {
        match &self.origin {
            Some(origin) => {
                error.with_context(format_args!("spell {}", quote_input(&self.spells[origin.spell.index()].name)))
            }
            None => error,
        }
    }
}
