//! Determines which layer gave each value, so that a table never shows another layer's value as the spell's own.

use crate::rules::spell_list::LEVEL_KEY;
use crate::rules::{Key, KeyDefault, KeyFormat, KeyKind, KeyValue, Settings};
use crate::scenario::KeyPath;
use crate::study::book::caster::BookCaster;
use crate::study::book::import::{ColumnRole, ListedSpell};
use crate::{Control, Location};

/// The layer that gave a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum ValueSource {
    /// The spell's row, or a rule that derives the value from that row.
    Row,
    /// An assignment that applies to every spell.
    Assignment,
    /// The caster's own file.
    Caster,
    /// The base scenario.
    Base,
    /// The system's default.
    Default,
}

/// A key's effective value for one spell and caster.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct SourcedValue {
    /// The value, as a table prints it.
    pub text: String,
    /// The type of the value.
    pub kind: PrintedValueKind,
    /// The layer that gave it.
    pub source: ValueSource,
}

/// What a table needs to know of a value's type.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum PrintedValueKind {
    /// An integer that is printed without a plus sign.
    Integer(i64),
    /// Any other number, dice or chance.
    Quantity,
    /// A boolean.
    Flag(bool),
    /// One of a key's keywords.
    Keyword,
    /// Anything else.
    Text,
}

impl SourcedValue {
    fn new(key: &Key, value: &KeyValue, source: ValueSource) -> Self {
        let text = KeyFormat::format_value(key, value);
        let kind = match (value, text.parse()) {
            (KeyValue::Integer(_) | KeyValue::Dice(_), Ok(number)) if !key.signed => PrintedValueKind::Integer(number),
            (KeyValue::Integer(_) | KeyValue::Decimal(_) | KeyValue::Dice(_) | KeyValue::Chance(_), _) => {
                PrintedValueKind::Quantity
            }
            (KeyValue::Flag(flag), _) => PrintedValueKind::Flag(*flag),
            _ if matches!(key.kind, KeyKind::Keyword(_)) => PrintedValueKind::Keyword,
            _ => PrintedValueKind::Text,
        };
        SourcedValue { text, kind, source }
    }
}

/// The settings of one spell overlaid on one caster.
pub struct Provenance<'a> {
    pub spell: &'a ListedSpell,
    pub caster: &'a BookCaster,
    pub settings: &'a Settings,
}

impl Provenance<'_> {
    /// Returns the effective value of the whole key `path`, if the system has that key.
    pub fn get_key(&self, path: &str) -> Option<SourcedValue> {
        let (_, key) = self.settings.keys().find(path)?;
        Some(SourcedValue::new(key, &self.settings.get(path)?, self.find_source(path)))
    }

    /// Returns the effective value at `address`, which may be a part of a key.
    pub fn get_address(&self, address: &KeyPath) -> Option<SourcedValue> {
        if !address.is_element() {
            return self.get_key(address.root_path());
        }
        let value = find_part(self.settings, address)?;
        let base_settings = &self.caster.draft.settings;
        // A cell that sets one part of a key makes the row the location of all its parts.
        let is_inherited = !self.has_cell_for(address) && find_part(base_settings, address).as_ref() == Some(&value);
        let source = match self.find_source(address.root_path()) {
            ValueSource::Row if is_inherited => {
                self.classify_location(address.root_path(), base_settings.location_of(address.root_path()))
            }
            source => source,
        };
        Some(SourcedValue::new(address.key(), &value, source))
    }

    /// Returns the source of the key `path`, which the system must have.
    pub fn find_source(&self, path: &str) -> ValueSource {
        let location = self.settings.location_of(path);
        let is_derived =
            self.settings.keys().find(path).is_some_and(|(_, key)| matches!(key.default, KeyDefault::Derived(..)));
        if location.is_none() && is_derived {
            self.find_derived_source(path)
        } else {
            self.classify_location(path, location)
        }
    }

    fn classify_location(&self, path: &str, location: Option<&Location>) -> ValueSource {
        match location {
            Some(Location::Sheet(_)) => ValueSource::Row,
            Some(Location::Argument(Control::Set, _)) => ValueSource::Assignment,
            Some(_) if self.caster.has_explicit_key(path) => ValueSource::Caster,
            Some(_) => ValueSource::Base,
            None => ValueSource::Default,
        }
    }

    /// A derived key of the spell, such as a formula's backlash, has the source of the level. Without a level, it is
    /// the row's only if the row changed it.
    fn find_derived_source(&self, path: &str) -> ValueSource {
        let has_level =
            self.settings.keys().find(LEVEL_KEY).is_some_and(|(_, key)| matches!(key.kind, KeyKind::Integer(_)));
        if has_level && path.starts_with("spell.") {
            self.classify_location(LEVEL_KEY, self.settings.location_of(LEVEL_KEY))
        } else if self.settings.get(path) != self.caster.draft.settings.get(path) {
            ValueSource::Row
        } else {
            ValueSource::Default
        }
    }

    /// Returns whether the row fills a column of exactly `address`, or of its whole key.
    fn has_cell_for(&self, address: &KeyPath) -> bool {
        self.spell.header.columns.iter().zip(&self.spell.row.cells).any(|(column, cell)| match &column.role {
            ColumnRole::Key(own) if !cell.is_empty() && own.root_path() == address.root_path() => {
                !own.is_element() || own.to_string() == address.to_string()
            }
            _ => false,
        })
    }
}

fn find_part(settings: &Settings, address: &KeyPath) -> Option<KeyValue> {
    let id = address.to_string();
    KeyPath::list_scalars(settings)
        .into_iter()
        .find(|(candidate, _)| candidate.to_string() == id)
        .map(|(_, value)| value)
}
