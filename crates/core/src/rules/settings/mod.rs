//! The values that a scenario assigns to its system's keys.
//!
//! The accessors panic on a path or a type that the system did not declare. That is a bug in the system's code,
//! which no input can trigger.

mod party;
mod spells;

use std::sync::Arc;

use super::{ErrorList, Key, KeyDefault, KeyKind, KeySchema, KeyValue, Roll, ThresholdTable};
use crate::{Error, Location, Result};
pub use party::PartyMember;
use spells::{NamedSpell, SpellOrigin};
pub use spells::{format_spell_key_path, normalize_spell_name};

/// The values of a set of keys, each with its source location.
#[derive(Clone, Debug)]
pub struct Settings {
    keys: Arc<KeySchema>,
    /// The explicit values, indexed like `keys`.
    values: Vec<Option<(KeyValue, Location)>>,
    /// The location of an error about a key that is not set.
    default_location: Location,
    /// The location of the `[learn]` table, which enables learning even if it is empty.
    learn_location: Option<Location>,
    /// The tables of `[spells]`, in file order.
    spells: Vec<NamedSpell>,
    /// Present if these are the resolved settings of one of `spells`.
    origin: Option<SpellOrigin>,
    shares_caster: bool,
    /// Empty unless these are the settings of a party.
    members: Vec<PartyMember>,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.keys.iter().all(|key| self.get(&key.path) == other.get(&key.path))
            && self.spells == other.spells
            && self.members == other.members
    }
}

impl Settings {
    /// Creates settings in which none of `keys` is set.
    pub fn new(keys: &Arc<KeySchema>, default_location: Location) -> Self {
        Settings {
            keys: keys.clone(),
            values: vec![None; keys.iter().len()],
            default_location,
            learn_location: None,
            spells: Vec::new(),
            origin: None,
            shares_caster: false,
            members: Vec::new(),
        }
    }

    /// The declared keys.
    pub fn keys(&self) -> &Arc<KeySchema> {
        &self.keys
    }

    /// Sets the key at `path` to `value`, which must be of its type. A party sets it for every member.
    pub fn set(&mut self, path: &str, value: KeyValue, location: &Location) {
        let (index, _) = self.expect_key(path);
        self.open_table(path.split('.').next().unwrap_or_default(), location);
        self.members.iter_mut().for_each(|member| member.settings.set(path, value.clone(), location));
        self.values[index] = Some((value, location.clone()));
    }

    /// Removes the explicit value of the key at `path`.
    pub fn unset(&mut self, path: &str) {
        let (index, _) = self.expect_key(path);
        self.members.iter_mut().for_each(|member| member.settings.unset(path));
        self.values[index] = None;
    }

    /// Records that `table` is present, even if it is empty.
    pub fn open_table(&mut self, table: &str, location: &Location) {
        if table == "learn" {
            self.learn_location = Some(location.clone());
        }
    }

    /// Sets the location of errors about keys that are not set.
    pub fn set_default_location(&mut self, location: Location) {
        self.default_location = location;
    }

    /// Returns whether the trial starts with learning.
    pub fn has_learning(&self) -> bool {
        self.learn_location.is_some()
    }

    /// Iterates over the keys that are set explicitly, with their values.
    pub fn explicit_values(&self) -> impl Iterator<Item = (&Key, &KeyValue)> {
        self.keys.iter().zip(&self.values).filter_map(|(key, entry)| Some((key, &entry.as_ref()?.0)))
    }

    /// Iterates over the keys that have an explicit or a default value, with that value.
    pub fn effective_values(&self) -> impl Iterator<Item = (&Key, KeyValue)> {
        self.keys.iter().filter(|key| self.is_enabled(key)).filter_map(|key| Some((key, self.get(&key.path)?)))
    }

    /// The location at which the key at `path` was set, if it was.
    pub fn location_of(&self, path: &str) -> Option<&Location> {
        self.values[self.expect_key(path).0].as_ref().map(|(_, location)| location)
    }

    /// Returns whether the key at `path` is set explicitly.
    pub fn is_set(&self, path: &str) -> bool {
        self.location_of(path).is_some()
    }

    /// Returns the explicit or default value of the key at `path`.
    pub fn get(&self, path: &str) -> Option<KeyValue> {
        let (index, key) = self.expect_key(path);
        match (&self.values[index], &key.default) {
            (Some((value, _)), _) | (None, KeyDefault::Constant(value)) => Some(value.clone()),
            (None, KeyDefault::Derived(_, derive)) => derive(self),
            (None, KeyDefault::Required | KeyDefault::Optional) => None,
        }
    }

    /// Returns the value of the shared plan key at `path`, or `None` if a script's own key shadows it.
    pub fn get_shared(&self, path: &str) -> Option<KeyValue> {
        if self.expect_key(path).1.is_shared { self.get(path) } else { None }
    }

    /// Creates an input error about the key at `path`, at the location where it was set.
    pub fn error_at(&self, path: &str, message: impl Into<String>) -> Error {
        let location = self.location_of(path).unwrap_or(&self.default_location);
        Error::input(message).with_location(location).with_key(self.qualify_path(path))
    }

    /// Creates an input error about `field` of the table at zero-based `index` in the list at `path`.
    pub fn error_at_entry(&self, path: &str, index: usize, field: &str, message: impl Into<String>) -> Error {
        let entry = &self.tables(path)[index];
        let location = entry.location_of(field).unwrap_or(&entry.default_location);
        Error::input(message).with_location(location).with_key(format!(
            "{}.{}.{field}",
            self.qualify_path(path),
            index + 1
        ))
    }

    /// Iterates over the required keys that are not set, each with its error.
    pub fn find_missing_keys(&self) -> impl Iterator<Item = (&Key, Error)> {
        self.keys
            .iter()
            .filter(|key| {
                matches!(key.default, KeyDefault::Required) && self.is_enabled(key) && !self.is_set(&key.path)
            })
            .map(|key| (key, self.missing_key_error(&key.path, "")))
    }

    /// Creates the error for the missing key at `path`. `condition` follows "is required" in the message.
    pub fn missing_key_error(&self, path: &str, condition: &str) -> Error {
        let (_, key) = self.expect_key(path);
        let location = match &self.learn_location {
            Some(location) if path.starts_with("learn.") => location,
            _ => &self.default_location,
        };
        let qualified_path = self.qualify_path(path);
        Error::input(format!("`{qualified_path}` is required{condition}"))
            .with_location(location)
            .with_key(qualified_path)
            .with_advice(format!("{}. Give {}", key.help, key.kind.describe_valid_values()))
    }

    /// Returns an error for every required key that is not set.
    pub fn check_complete(&self) -> Result<()> {
        self.find_missing_keys().map(|(_, error)| error).collect::<ErrorList>().into_result()
    }

    /// The value of an optional integer key.
    pub fn optional_integer<T: TryFrom<i64>>(&self, path: &str) -> Option<T> {
        self.get(path).map(|value| expect_integer(path, &value))
    }

    /// The value of an integer key.
    pub fn whole<T: TryFrom<i64>>(&self, path: &str) -> T {
        self.optional_integer(path).unwrap_or_else(|| panic_undeclared(path))
    }

    /// The value of a boolean key.
    pub fn flag(&self, path: &str) -> bool {
        if let Some(KeyValue::Flag(flag)) = self.get(path) { flag } else { panic_undeclared(path) }
    }

    /// The value of a dice key.
    pub fn dice(&self, path: &str) -> Roll {
        if let Some(KeyValue::Dice(roll)) = self.get(path) { roll } else { panic_undeclared(path) }
    }

    /// The value of a chance key, or 0 if it has none.
    pub fn chance(&self, path: &str) -> f64 {
        match (self.get(path), &self.expect_key(path).1.kind) {
            (Some(KeyValue::Chance(chance)), _) => chance,
            (None, KeyKind::Chance) => 0.0,
            _ => panic_undeclared(path),
        }
    }

    /// The value of a text or keyword key, or an empty string if it has none.
    pub fn text(&self, path: &str) -> Arc<str> {
        match (self.get(path), &self.expect_key(path).1.kind) {
            (Some(KeyValue::Text(text)), _) => text,
            (None, KeyKind::Text | KeyKind::Keyword(_) | KeyKind::Parsed(..)) => Arc::default(),
            _ => panic_undeclared(path),
        }
    }

    /// The entries of a list key, which are empty if it has no value.
    pub fn list(&self, path: &str) -> Arc<[KeyValue]> {
        match (self.get(path), &self.expect_key(path).1.kind) {
            (Some(KeyValue::List(entries)), _) => entries,
            (None, KeyKind::List(..)) => Arc::default(),
            _ => panic_undeclared(path),
        }
    }

    /// The entries of a list of integers.
    pub fn integers<T: TryFrom<i64>>(&self, path: &str) -> Vec<T> {
        self.list(path).iter().map(|entry| expect_integer(path, entry)).collect()
    }

    /// The entries of a list of tables.
    pub fn tables(&self, path: &str) -> Vec<Arc<Settings>> {
        let entries = self.list(path);
        entries
            .iter()
            .map(|entry| if let KeyValue::Table(table) = entry { table.clone() } else { panic_undeclared(path) })
            .collect()
    }

    /// As [`Self::tables`], with the values that each entry inherits from these settings set explicitly.
    pub fn resolve_tables(&self, path: &str) -> Vec<Arc<Settings>> {
        let mut tables = self.tables(path);
        if let Some(inherit) = self.expect_key(path).1.inherit_values {
            tables.iter_mut().for_each(|table| inherit(self, Arc::make_mut(table)));
        }
        tables
    }

    /// The value of a threshold table key, with each result passed through `convert`.
    pub fn threshold_table<T>(&self, path: &str, convert: impl Fn(&KeyValue) -> Option<T>) -> ThresholdTable<T> {
        let Some(KeyValue::ThresholdTable(table)) = self.get(path) else { panic_undeclared(path) };
        let rows = table.0.iter();
        ThresholdTable(
            rows.map(|(threshold, row)| (*threshold, convert(row).unwrap_or_else(|| panic_undeclared(path)))).collect(),
        )
    }

    /// Returns false for a key of `[learn]` if that table is absent.
    fn is_enabled(&self, key: &Key) -> bool {
        self.has_learning() || !key.path.starts_with("learn.")
    }

    fn expect_key(&self, path: &str) -> (usize, &Key) {
        self.keys.find(path).unwrap_or_else(|| panic_undeclared(path))
    }
}

fn expect_integer<T: TryFrom<i64>>(path: &str, value: &KeyValue) -> T {
    value.as_integer().and_then(|number| T::try_from(number).ok()).unwrap_or_else(|| panic_undeclared(path))
}

fn panic_undeclared(path: &str) -> ! {
    panic!("the system reads `{path}`, but did not declare it with that type")
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn accessor_of_another_type_panics_with_or_without_a_value() {
        let keys = KeySchema::new([Key::whole("a.present", 0..=9, "").or(1), Key::whole("a.absent", 0..=9, "")]);
        let settings = Settings::new(&keys, Location::named("a test"));
        let accessors: [fn(&Settings, &str); 5] = [
            |settings, path| _ = settings.chance(path),
            |settings, path| _ = settings.text(path),
            |settings, path| _ = settings.list(path),
            |settings, path| _ = settings.flag(path),
            |settings, path| _ = settings.dice(path),
        ];
        for (accessor, path) in itertools::iproduct!(accessors, ["a.present", "a.absent"]) {
            assert!(catch_unwind(AssertUnwindSafe(|| accessor(&settings, path))).is_err(), "{path}");
        }
    }
}
