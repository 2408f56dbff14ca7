//! Converts a scenario's settings to the `s` that a script's functions receive.

use std::collections::BTreeMap;

use itertools::Itertools;
use rhai::{Array, Dynamic, Map};
use spellodds_core::rules::{KeyValue, Roll, Settings};

use crate::declarations::Declarations;
use crate::interpreter::{create_number, create_text};
use crate::runtime::number::Number;
use crate::runtime::switch::Pattern;
use crate::runtime::text::{DIE_LETTERS, TextOrigin, TextRef};
use crate::semantic::SemanticModel;
use crate::syntax::{Literal, NodeKind};

pub struct SettingsConverter {
    /// From a word in lower case to the script's only spelling of it.
    spellings: BTreeMap<String, String>,
    /// Whether the script reads `s.spells` or `s.spell_index`. Only then are they built, since they count towards the
    /// limit on a map's size.
    reads_spell_list: bool,
}

impl SettingsConverter {
    /// Collects the text literals, map keys and `switch` cases outside the declarations and the narration.
    pub fn new(model: &SemanticModel) -> Self {
        let tree = &model.tree;
        let mut words: Vec<&String> = Vec::new();
        for (node, kind) in tree.iter() {
            if ["keys", "tallies"].contains(&tree.functions[tree[node].function].name.as_str()) {
                continue;
            }
            match kind {
                NodeKind::Literal(Literal::Text(text)) if !model.is_narration(node) => words.push(text),
                NodeKind::Map(entries) => words.extend(entries.iter().map(|(name, _)| name)),
                NodeKind::Switch { table, .. } => words.extend(table.patterns().flat_map(Pattern::words)),
                _ => {}
            }
        }
        let groups = words.into_iter().unique().into_group_map_by(|word| word.to_lowercase());
        let unambiguous = groups.into_iter().filter(|(_, spellings)| spellings.len() == 1);
        SettingsConverter {
            spellings: unambiguous.map(|(word, spellings)| (word, spellings[0].clone())).collect(),
            reads_spell_list: tree.iter().any(
                |(_, kind)| matches!(kind, NodeKind::Field { name, .. } if name == "spells" || name == "spell_index"),
            ),
        }
    }

    pub fn convert(&self, settings: &Settings, declarations: &Declarations) -> Dynamic {
        let mut tables = self.convert_tables(settings, declarations);
        if self.reads_spell_list {
            let spells = settings.resolve_spells();
            let spells = spells.iter().map(|spell| self.convert_tables(spell, declarations).remove("spell"));
            let spells = spells.map(|keys| keys.unwrap_or_else(|| Map::new().into()));
            tables.entry("spells".into()).or_insert(spells.collect::<Array>().into());
            tables.entry("spell_index".into()).or_insert((settings.spell_id().index() as i64).into());
        }
        tables.into()
    }

    fn convert_tables(&self, settings: &Settings, declarations: &Declarations) -> Map {
        let mut tables: BTreeMap<&str, Map> = BTreeMap::new();
        for (key, value) in settings.effective_values() {
            let declared = declarations.keys.get(&key.path);
            let (table, name) = declared.map_or(key.split_path(), |declared| (&declared.table, &declared.name));
            if !table.is_empty() {
                let value = self.convert_value(&value, declared.map(|declared| &declared.default));
                tables.entry(table).or_default().insert(name.into(), value);
            }
        }
        tables.into_iter().map(|(table, keys)| (table.into(), keys.into())).collect()
    }

    fn convert_value(&self, value: &KeyValue, default: Option<&KeyValue>) -> Dynamic {
        match value {
            KeyValue::Integer(integer) => (*integer).into(),
            KeyValue::Decimal(decimal) => (*decimal).into(),
            KeyValue::Chance(chance) => create_number(Number::Chance(*chance)),
            KeyValue::Flag(flag) => (*flag).into(),
            KeyValue::Dice(roll) => convert_dice(roll, default),
            KeyValue::List(elements) => {
                let default = if let Some(KeyValue::List(defaults)) = default { defaults.first() } else { None };
                elements.iter().map(|element| self.convert_value(element, default)).collect::<Array>().into()
            }
            // Functions such as `split` and `replace` then find the script's own words too.
            KeyValue::Text(text) => {
                self.spellings.get(&text.trim().to_lowercase()).map_or(&**text, String::as_str).into()
            }
            _ => value.to_string().into(),
        }
    }
}

/// Dice are passed as they were written. If the default has no count, as in `d6`, then `1d8` is passed as `d8`.
fn convert_dice(roll: &Roll, default: Option<&KeyValue>) -> Dynamic {
    let content = roll.source();
    if !matches!(default, Some(KeyValue::Dice(default)) if default.source().starts_with(DIE_LETTERS)) {
        return create_text(TextRef { content, origin: TextOrigin::DiceKey });
    }
    let content = match content.strip_prefix('1') {
        Some(die) if die.starts_with(DIE_LETTERS) => die,
        _ => content,
    };
    create_text(TextRef { content, origin: TextOrigin::DieKey })
}
