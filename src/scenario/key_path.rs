//! Paths to a key or to an element inside one, such as `spell.checks.2.dc_offset`.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use spellodds_core::text::{join_list, normalize_name, pluralize, quote_input, suggest_names};

use super::syntax::TomlNode;
use super::validate;
use crate::rules::{Key, KeyDefault, KeyKind, KeyRef, KeySchema, KeyValue, Settings, SpellId};
use crate::rules::{format_spell_key_path, normalize_spell_name};
use crate::{Error, Location, Result};

/// A path resolved against a system's keys. It displays in its canonical form.
#[derive(Clone, Debug)]
pub struct KeyPath {
    /// The normalized name of the `[spells]` table that it is in. `root_path` is then that of a `spell.` key.
    spell: Option<String>,
    /// The declared key that it is, or is inside.
    root_path: String,
    /// The one-based index into a list, or the threshold of a table's row.
    entry: Option<i64>,
    /// The key inside that entry.
    field: Option<String>,
    /// The declaration of the value that it points to.
    key: Key,
    /// The label without the spell's name.
    element_label: String,
    label: String,
}

impl KeyPath {
    /// Resolves `text` against `keys`, ignoring letter case.
    pub fn new(keys: &KeySchema, text: &str) -> Result<Self> {
        let segments: Vec<&str> = text.split('.').collect();
        if let [table, spell, rest @ ..] = &segments[..]
            && normalize_name(table) == "spells"
            && !keys.has_table("spells")
        {
            let shared = KeyPath::new(keys, &format!("spell.{}", rest.join(".")))?;
            let label = format!("{} of {}", shared.element_label, spell.trim());
            return Ok(KeyPath { spell: Some(normalize_spell_name(spell)), label, ..shared });
        }
        let (key, rest) = split_root_key(keys, &segments).ok_or_else(|| validate::unknown_key_error(text, "", keys))?;
        let mut key_path = KeyPath {
            spell: None,
            root_path: key.path.clone(),
            entry: None,
            field: None,
            key: key.clone(),
            element_label: key.label.clone(),
            label: String::new(),
        };
        rest.iter().try_for_each(|segment| key_path.push_segment(segment))?;
        Ok(KeyPath { label: key_path.element_label.clone(), ..key_path })
    }

    /// As [`Self::new`], but the label calls a named spell by its name in `settings`.
    pub fn resolve(settings: &Settings, text: &str) -> Result<Self> {
        let mut key_path = Self::new(settings.keys(), text)?;
        if let Some(spell) = key_path.spell().and_then(|name| settings.find_spell(name)) {
            key_path.label = format!("{} of {}", key_path.element_label, settings.spell_label(spell));
        }
        Ok(key_path)
    }

    /// Descends into the entry or field that `segment` names.
    fn push_segment(&mut self, segment: &str) -> Result<()> {
        match (&self.key.kind, validate::parse_threshold(segment)) {
            (KeyKind::List(kind, _) | KeyKind::ScalarOrList(kind, _), Ok(entry @ 1..))
            | (KeyKind::ThresholdTable(kind, _), Ok(entry))
                if self.entry.is_none() =>
            {
                self.key.kind = (**kind).clone();
                self.entry = Some(entry);
                self.element_label += &format!(" {entry}");
            }
            (KeyKind::Table(keys), _) => {
                let Some((_, key)) = keys.find(&normalize_name(segment)) else {
                    return Err(validate::unknown_key_error(segment, &format!("{self}."), keys));
                };
                self.key = key.clone();
                self.field = Some(self.key.path.clone());
                self.element_label += &format!(" {}", self.key.label);
            }
            (KeyKind::List(..), _) if self.entry.is_none() => {
                let error = Error::input(format!("`{self}` has no part {}", quote_input(segment)));
                return Err(error.with_advice(format!("its entries count from 1, as in `{self}.1`")));
            }
            _ => return Err(Error::input(format!("`{self}` has no part {}", quote_input(segment)))),
        }
        Ok(())
    }

    /// Lists the path and the effective value of every scalar in `settings`.
    pub fn list_scalars(settings: &Settings) -> Vec<(KeyPath, KeyValue)> {
        let mut scalars = Vec::new();
        for (key, value) in
            settings.effective_values().filter(|(key, _)| !is_overridden_by_all_spells(settings, &key.path))
        {
            let value = match key.inherit_values {
                Some(_) => KeyValue::list(settings.resolve_tables(&key.path).into_iter().map(KeyValue::Table)),
                None => value,
            };
            collect_scalars(key.path.clone(), &value, &mut scalars);
        }
        for (spell, name) in SpellId::all(SpellId::MAX_COUNT).zip(settings.spell_names()) {
            for (key, value) in settings.spell_overrides(spell).explicit_values() {
                collect_scalars(format_spell_key_path(name, key.split_path().1), value, &mut scalars);
            }
        }
        scalars.into_iter().filter_map(|(path, value)| Some((KeyPath::resolve(settings, &path).ok()?, value))).collect()
    }

    /// The path of the declared key that the value is, or is inside.
    pub fn root_path(&self) -> &str {
        &self.root_path
    }

    /// The normalized name of the `[spells]` table that the value is in, if any.
    pub fn spell(&self) -> Option<&str> {
        self.spell.as_deref()
    }

    /// The players' term for the value: `DC`, or `checks 2 DC offset`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Returns whether the value is an element of its key: an entry of a list, a row of a table, or a field.
    pub fn is_element(&self) -> bool {
        self.entry.is_some() || self.field.is_some()
    }

    /// The declaration of the value: its type and its typical range.
    pub fn key(&self) -> &Key {
        &self.key
    }

    pub(super) fn as_key_ref(&self) -> KeyRef<'_> {
        KeyRef { path: &self.root_path, entry: self.entry, field: self.field.as_deref() }
    }

    /// Parses `text` as a value for this path.
    pub fn parse_value(&self, text: &str, location: &Location) -> Result<KeyValue> {
        let is_compound = match self.key.kind {
            KeyKind::ScalarOrList(..) => text.contains(['[', ',', ';']),
            KeyKind::List(..) | KeyKind::ThresholdTable(..) | KeyKind::Table(_) => true,
            _ => false,
        };
        validate::convert_key_value(&TomlNode::parse_inline(text, is_compound, location)?, &self.key, &self.to_string())
    }

    /// Assigns `value`, which must come from [`Self::parse_value`], to this path in `settings`.
    pub fn assign(&self, settings: &mut Settings, value: KeyValue, location: &Location) -> Result<()> {
        settings
            .update_each_member(|settings| self.assign_unlocated(settings, value.clone(), location))
            .map_err(|error| error.with_location(location))
    }

    fn assign_unlocated(&self, settings: &mut Settings, value: KeyValue, location: &Location) -> Result<()> {
        let Some(name) = &self.spell else {
            self.check_not_overridden(settings)?;
            settings.set(&self.root_path, self.merge_into_root(settings, value, location)?, location);
            return Ok(());
        };
        let spell = settings.find_spell(name).ok_or_else(|| unknown_spell_error(settings, name))?;
        let root_value = self.merge_into_root(&settings.resolve_spells()[spell.index()], value, location)?;
        settings.spell_overrides_mut(spell).set(&self.root_path, root_value, location);
        Ok(())
    }

    /// Rejects a `spell.` key that every named spell overrides, since assigning it would have no effect.
    fn check_not_overridden(&self, settings: &Settings) -> Result<()> {
        if !is_overridden_by_all_spells(settings, &self.root_path) {
            return Ok(());
        }
        let names = settings.spell_names().into_iter();
        let paths =
            names.map(|name| format!("`{}`", KeyPath { spell: Some(normalize_spell_name(name)), ..self.clone() }));
        Err(Error::input(format!("every spell gives its own `{}`, so this would change nothing", self.root_path))
            .with_advice(format!("use {}", join_list(paths, "or"))))
    }

    /// Returns the value of the root key with this element replaced by `value`.
    fn merge_into_root(&self, settings: &Settings, value: KeyValue, location: &Location) -> Result<KeyValue> {
        let Some(entry) = self.entry else { return Ok(value) };
        match settings.get(&self.root_path) {
            None | Some(KeyValue::Integer(_)) if self.field.is_none() => {
                Err(Error::input(format!("there is no `{self}`: `{}` is not a list here", self.root_path)))
            }
            Some(KeyValue::ThresholdTable(table)) => {
                let other_rows = table.0.iter().filter(|(threshold, _)| *threshold != entry).cloned();
                Ok(KeyValue::threshold_table(
                    other_rows.chain([(entry, value)]).sorted_by_key(|&(threshold, _)| threshold),
                ))
            }
            _ => self.merge_into_list(settings, entry as usize, value, location),
        }
    }

    /// Returns the root key's list with its one-based `entry`, or a field of that entry, replaced by `value`.
    fn merge_into_list(
        &self,
        settings: &Settings,
        entry: usize,
        value: KeyValue,
        location: &Location,
    ) -> Result<KeyValue> {
        let mut entries = settings.list(&self.root_path).to_vec();
        if entries.len() < entry
            && settings.keys().find(&self.root_path).is_some_and(|(_, key)| can_pad_with_zeros(key, entry))
        {
            entries.resize(entry, 0.into());
        }
        if entries.len() < entry {
            let length = pluralize(entries.len() as u64, "value");
            return Err(Error::input(format!("there is no `{self}`: `{}` has {length}", self.root_path)));
        }
        match (&mut entries[entry - 1], &self.field) {
            (KeyValue::Table(table), Some(field)) => Arc::make_mut(table).set(field, value, location),
            (old_value, _) => *old_value = value,
        }
        Ok(KeyValue::List(entries.into()))
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spell.as_ref().zip(self.root_path.strip_prefix("spell.")) {
            Some((spell, key_name)) => f.write_str(&format_spell_key_path(spell, key_name))?,
            None => f.write_str(&self.root_path)?,
        }
        if let Some(entry) = self.entry {
            write!(f, ".{entry}")?;
        }
        if let Some(field) = &self.field {
            write!(f, ".{field}")?;
        }
        Ok(())
    }
}

/// Finds the key that the first two of `segments`, or else the first, name. Returns it with the other segments.
fn split_root_key<'a, 'b>(keys: &'a KeySchema, segments: &'b [&'b str]) -> Option<(&'a Key, &'b [&'b str])> {
    [2, 1].into_iter().find_map(|root_len| {
        let (root, rest) = segments.split_at_checked(root_len)?;
        let (_, key) = keys.find(&root.iter().map(|segment| normalize_name(segment)).join("."))?;
        Some((key, rest))
    })
}

/// Appends every scalar inside `value`, which is at `path`, to `scalars`. A list of one integer counts as a scalar.
fn collect_scalars(path: String, value: &KeyValue, scalars: &mut Vec<(String, KeyValue)>) {
    match value {
        KeyValue::List(entries) if value.as_single_integer().is_none() => {
            for (index, entry) in entries.iter().enumerate() {
                collect_scalars(format!("{path}.{}", index + 1), entry, scalars);
            }
        }
        KeyValue::ThresholdTable(table) => {
            for (threshold, result) in &table.0 {
                collect_scalars(format!("{path}.{threshold}"), result, scalars);
            }
        }
        KeyValue::Table(table) => {
            for (key, field_value) in table.effective_values() {
                collect_scalars(format!("{path}.{}", key.path), &field_value, scalars);
            }
        }
        _ => scalars.push((path, value.clone())),
    }
}

/// Returns whether `key` is a list of integers that defaults to empty, and that may hold `length` zeros.
fn can_pad_with_zeros(key: &Key, length: usize) -> bool {
    let (KeyKind::List(element_kind, valid_length), KeyDefault::Constant(KeyValue::List(default))) =
        (&key.kind, &key.default)
    else {
        return false;
    };
    matches!(&**element_kind, KeyKind::Integer(range) if range.contains(&0))
        && default.is_empty()
        && valid_length.contains(&length)
}

fn is_overridden_by_all_spells(settings: &Settings, path: &str) -> bool {
    let spell_count = settings.spell_names().len();
    spell_count > 0 && SpellId::all(spell_count).all(|spell| settings.spell_overrides(spell).is_set(path))
}

fn unknown_spell_error(settings: &Settings, name: &str) -> Error {
    let error = Error::input(format!("there is no spell {}", quote_input(name)));
    match &settings.spell_names()[..] {
        [] => error.with_advice("this scenario has just the one [spell]"),
        names => error.with_advice(suggest_names(name, names)),
    }
}
