//! Key declarations: the one schema that files, options, spell lists, sweeps and the manual are checked against.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::key_kind::parse_dice;
use super::{KeyKind, KeyValue, Roll, Settings};
use crate::text::humanize_name;

/// Computes the assignments, as key paths and values, that must accompany a new entry of a list.
pub type AppendEdits = fn(&Settings) -> Vec<(String, KeyValue)>;

/// Sets, in an entry of a list of tables (the second argument), the values that it inherits from its scenario.
pub type InheritValues = fn(&Settings, &mut Settings);

/// The value of a key that is not set.
#[derive(Clone, Debug)]
pub enum KeyDefault {
    /// None: the key must be set. A key of `[learn]` is required only if that table is present.
    Required,
    /// None: the rule is not in play.
    Optional,
    /// A constant.
    Constant(KeyValue),
    /// A function of other keys, with its description for the manual.
    Derived(&'static str, fn(&Settings) -> Option<KeyValue>),
}

/// The declaration of one key of a scenario.
#[derive(Clone, Debug)]
pub struct Key {
    /// Such as `spell.dc`.
    pub path: String,
    /// The type of its value.
    pub kind: KeyKind,
    /// Whether it is a plan key common to all systems. A script's key with the same path is not.
    pub is_shared: bool,
    /// Its value when it is not set.
    pub default: KeyDefault,
    /// The players' term for it, as it reads in a sentence: `DC`, `magic point cost`.
    pub label: String,
    /// Its description in the manual.
    pub help: Cow<'static, str>,
    /// Whether a form shows it without being expanded.
    pub main: bool,
    /// Whether it is a modifier to a roll, and so is displayed with its sign.
    pub signed: bool,
    /// Whether it is an ability score, for which a value with a `+` is rejected as a modifier.
    pub is_score: bool,
    /// Whether it holds dice in which `x` always multiplies, as in the printed cost `1d10x10`.
    pub is_cost: bool,
    /// The values that a sweep or search tries by default.
    pub typical_range: Option<RangeInclusive<i64>>,
    /// What 0 means, if it is a sentinel and not a point on the key's scale.
    pub zero_meaning: Option<&'static str>,
    /// See [`Key::get_append_edits`].
    pub append_edits: Option<AppendEdits>,
    /// See [`Settings::resolve_tables`].
    pub inherit_values: Option<InheritValues>,
}

impl Key {
    /// Declares an optional key, labelled with the last segment of `path`.
    pub fn new(path: &str, kind: KeyKind, help: &'static str) -> Self {
        Key {
            path: path.into(),
            kind,
            is_shared: false,
            default: KeyDefault::Optional,
            label: humanize_name(path.rsplit('.').next().unwrap_or(path)),
            help: help.into(),
            main: false,
            signed: false,
            is_score: false,
            is_cost: false,
            typical_range: None,
            zero_meaning: None,
            append_edits: None,
            inherit_values: None,
        }
    }

    /// Declares an integer key.
    pub fn whole(path: &str, range: RangeInclusive<i64>, help: &'static str) -> Self {
        Key::new(path, KeyKind::Integer(range), help)
    }

    /// Declares a bonus or penalty to a roll, with the default 0.
    pub fn modifier(path: &str, typical_range: RangeInclusive<i64>, help: &'static str) -> Self {
        Key::whole(path, -1_000..=1_000, help).signed().or(0).typical_range(typical_range)
    }

    /// Declares a boolean key.
    pub fn flag(path: &str, default: bool, help: &'static str) -> Self {
        Key::new(path, KeyKind::Flag, help).or(default)
    }

    /// Declares a dice key, with the default 0.
    pub fn dice(path: &str, help: &'static str) -> Self {
        Key::new(path, KeyKind::Dice, help).or(Roll::default())
    }

    /// Declares a dice key for a printed cost, with the default 0.
    pub fn cost(path: &str, help: &'static str) -> Self {
        Key { is_cost: true, ..Key::dice(path, help) }
    }

    /// Sets the label.
    pub fn called(self, label: impl Into<String>) -> Self {
        Key { label: label.into(), ..self }
    }

    /// Marks the key as one of the few that a designer sets first.
    pub fn main(self) -> Self {
        Key { main: true, ..self }
    }

    /// Marks the key as displayed with its sign.
    pub fn signed(self) -> Self {
        Key { signed: true, ..self }
    }

    /// Marks the key as an ability score.
    pub fn ability_score(self) -> Self {
        Key { is_score: true, ..self }
    }

    /// Sets a constant default.
    pub fn or(self, default: impl Into<KeyValue>) -> Self {
        Key { default: KeyDefault::Constant(default.into()), ..self }
    }

    /// Sets a default that `derive` computes from other keys, and its `description` for the manual.
    pub fn derived(self, description: &'static str, derive: fn(&Settings) -> Option<KeyValue>) -> Self {
        Key { default: KeyDefault::Derived(description, derive), ..self }
    }

    /// Marks the key as required.
    pub fn required(self) -> Self {
        Key { default: KeyDefault::Required, ..self }
    }

    /// Sets the values that a sweep or search tries by default.
    pub fn typical_range(self, range: RangeInclusive<i64>) -> Self {
        Key { typical_range: Some(range), ..self }
    }

    /// Marks 0 as a sentinel for `meaning`, such as `never`.
    pub fn zero_means(self, meaning: &'static str) -> Self {
        Key { zero_meaning: Some(meaning), ..self }
    }

    /// Sets the function behind [`Key::get_append_edits`].
    pub fn with_append_edits(self, edits: AppendEdits) -> Self {
        Key { append_edits: Some(edits), ..self }
    }

    /// Sets the function behind [`Settings::resolve_tables`].
    pub fn with_inherited_values(self, inherit: InheritValues) -> Self {
        Key { inherit_values: Some(inherit), ..self }
    }

    /// Returns the other keys that an editor must set when it appends an entry to this list, so that the scenario
    /// stays valid and the entry takes effect. `settings` is the scenario before the append.
    pub fn get_append_edits(&self, settings: &Settings) -> Vec<(String, KeyValue)> {
        self.append_edits.map_or_else(Vec::new, |edits| edits(settings))
    }

    /// Parses `text` as a scalar value of this key. The error is a message with no location.
    pub fn parse_scalar(&self, text: &str) -> Result<KeyValue, String> {
        if self.is_cost { parse_dice(text, Roll::parse_cost) } else { self.kind.parse_value(text) }
    }

    /// Splits the path into its table, which is empty for a top-level key, and its name in that table.
    pub fn split_path(&self) -> (&str, &str) {
        self.path.split_once('.').unwrap_or(("", &self.path))
    }
}

/// The keys of a system or of a nested table, in the manual's order.
#[derive(Debug)]
pub struct KeySchema(IndexMap<String, Key, FxBuildHasher>);

impl KeySchema {
    /// Collects `keys`. A later key replaces an earlier one with the same path, at the earlier index.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Arc<Self> {
        Arc::new(KeySchema(keys.into_iter().map(|key| (key.path.clone(), key)).collect()))
    }

    /// Iterates over the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Key> + Clone {
        self.0.values()
    }

    /// Returns the index and the declaration of the key at `path`.
    pub fn find(&self, path: &str) -> Option<(usize, &Key)> {
        self.0.get_full(path).map(|(index, _, key)| (index, key))
    }

    /// Returns the required key, if there is exactly one. A scalar for that key is accepted in place of the table.
    pub fn shorthand_key(&self) -> Option<&Key> {
        self.iter().filter(|key| matches!(key.default, KeyDefault::Required)).exactly_one().ok()
    }

    /// Returns whether any key is under `table`.
    pub fn has_table(&self, table: &str) -> bool {
        !table.is_empty() && self.iter().any(|key| key.split_path().0 == table)
    }
}
