//! Serialises a scenario as TOML or JSON, and generates a system's commented scenario template.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use crate::Result;
use crate::rules::{Key, KeyDefault, KeyKind, KeyValue, Settings, SpellId};
use crate::scenario::{Draft, Scenario, System};

const MAX_LINE_WIDTH: usize = 100;

/// Documents the `[spells]` table, which is no key of any system.
pub const MULTIPLE_SPELLS_HELP: &str = "For several spells, give each a table of its own, such as [spells.ward]. It takes the keys of \
                                  [spell], which then holds what they share. plan.order says which is cast when.";

/// Serialises the explicitly set keys of `scenario` as one TOML file with no includes. A party gives one such file for
/// each member.
pub fn serialize_to_toml(scenario: &Scenario) -> String {
    if scenario.is_party() {
        let format_member = |member: &Scenario| {
            format!("# Member: {}\n{}", KeyValue::from(member.name.as_str()).to_toml(), serialize_to_toml(member))
        };
        return scenario.members().iter().map(format_member).join("\n");
    }
    let mut text = format!("system = {}\n", KeyValue::from(scenario.manual().name.as_str()).to_toml());
    let explicit_keys = scenario.settings.explicit_values().sorted_by_key(|(key, _)| !key.split_path().0.is_empty());
    for (table, keys) in &explicit_keys.chunk_by(|(key, _)| key.split_path().0) {
        if !table.is_empty() {
            text.push_str(&format!("\n[{table}]\n"));
        }
        keys.for_each(|(key, value)| text.push_str(&format_assignment(key, value)));
    }
    let names = scenario.settings.spell_names();
    for (spell, name) in SpellId::all(names.len()).zip(names) {
        text.push_str(&format!("\n[spells.{}]\n", format_toml_key(name)));
        scenario
            .settings
            .spell_overrides(spell)
            .explicit_values()
            .for_each(|(key, value)| text.push_str(&format_assignment(key, value)));
    }
    let measures = &scenario.manual().measures;
    if !measures.is_empty() {
        text.push_str("\n[measures]\n");
    }
    for measure in measures {
        text.push_str(&format!(
            "{} = {}\n",
            format_toml_key(&measure.name),
            KeyValue::from(measure.text.as_str()).to_toml()
        ));
    }
    text
}

fn format_toml_key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { name.into() } else { KeyValue::from(name).to_toml() }
}

fn format_assignment(key: &Key, value: &KeyValue) -> String {
    let name = key.split_path().1;
    match value {
        KeyValue::List(entries) if entries.len() > 1 && matches!(entries[0], KeyValue::Table(_)) => {
            format!("{name} = [\n{}]\n", entries.iter().map(|entry| format!("  {},\n", entry.to_toml())).join(""))
        }
        _ => format!(
            "{name} = {}\n",
            value.as_single_integer().map_or_else(|| value.to_toml(), |number| number.to_string())
        ),
    }
}

/// Serialises every effective value of `scenario`, including defaults.
pub fn serialize_to_json(scenario: &Scenario) -> Json {
    let mut object = convert_settings_to_json(&scenario.settings);
    for (name, spell) in scenario.settings.spell_names().into_iter().zip(&*scenario.settings.resolve_spells()) {
        object["spells"][name] = convert_settings_to_json(spell)["spell"].take();
    }
    for measure in &scenario.manual().measures {
        object["measures"][&measure.name] = json!(measure.text);
    }
    if scenario.is_party() {
        object["members"] = scenario.members().iter().map(serialize_to_json).collect();
    }
    object["name"] = json!(scenario.name);
    object["system"] = json!(scenario.manual().name);
    object
}

fn convert_settings_to_json(settings: &Settings) -> Json {
    let mut object = Json::from(Map::new());
    for (key, value) in settings.effective_values() {
        *key.path.split('.').fold(&mut object, |table, part| &mut table[part]) = convert_value_to_json(&value);
    }
    object
}

pub fn convert_value_to_json(value: &KeyValue) -> Json {
    match value {
        KeyValue::Integer(number) => json!(number),
        KeyValue::Decimal(number) | KeyValue::Chance(number) => json!(number),
        KeyValue::Flag(flag) => json!(flag),
        KeyValue::Text(_) | KeyValue::Dice(_) => json!(value.to_string()),
        KeyValue::List(entries) => entries.iter().map(convert_value_to_json).collect(),
        KeyValue::ThresholdTable(rows) => {
            rows.0.iter().map(|(threshold, row)| (threshold.to_string(), convert_value_to_json(row))).collect()
        }
        KeyValue::Table(table) => convert_settings_to_json(table),
    }
}

/// Converts `value` to a JSON scalar, for one cell of the tidy table.
pub fn convert_value_to_scalar(value: &KeyValue) -> Json {
    match value {
        KeyValue::List(_) | KeyValue::ThresholdTable(_) | KeyValue::Table(_) => {
            value.as_single_integer().map_or_else(|| json!(value.to_string()), Json::from)
        }
        _ => convert_value_to_json(value),
    }
}

/// Generates a valid scenario of `system`, with every other key commented out.
pub fn generate_template(system: &Arc<System>) -> Result<String> {
    let manual = &system.manual;
    let mut draft = Draft::new(system.clone(), "the starting scenario");
    manual.starter_values.iter().try_for_each(|(key, value)| draft.set(key, value))?;
    let intro =
        format!("{}\n\nKeys that start with # show their defaults; remove the # to change one.", manual.summary);
    let mut text = format!("{}\nsystem = {}\n", format_comment(&intro), KeyValue::from(manual.name.as_str()).to_toml());
    let mut table = "";
    for key in manual.keys.iter() {
        if key.split_path().0.is_empty()
            && let Some(entry_keys) = get_entry_keys(key)
        {
            text.push_str(&format!(
                "\n{}# [[{}]]\n",
                format_comment(&format!("{}. Repeat the table for each one.", key.help)),
                key.path
            ));
            entry_keys.for_each(|key| text.push_str(&format_commented_assignment(key, None)));
            continue;
        }
        if key.split_path().0 != table {
            table = key.split_path().0;
            // Even an empty [learn] table enables learning.
            text.push_str(&format!("\n{}[{table}]\n", if table == "learn" { "# " } else { "" }));
        }
        text.push_str(&format_comment(&describe_key(key)));
        let value = draft.settings.get(&key.path);
        text.push_str(&match value {
            Some(value) if draft.settings.is_set(&key.path) => format_assignment(key, &value),
            _ => format_commented_assignment(key, value),
        });
    }
    Ok(format!("{text}\n{}", format_comment(MULTIPLE_SPELLS_HELP)))
}

/// Returns the keys of each entry of `key`, if it is a list of tables.
pub fn get_entry_keys(key: &Key) -> Option<impl Iterator<Item = &Key>> {
    let KeyKind::List(entry, _) = &key.kind else { return None };
    if let KeyKind::Table(keys) = &**entry { Some(keys.iter()) } else { None }
}

/// Returns the help of `key`, with its allowed values and whether it is required.
fn describe_key(key: &Key) -> String {
    let choices = match &key.kind {
        KeyKind::Keyword(_) => Some(format!("One of {}.", key.kind.describe_valid_values())),
        KeyKind::Integer(range) if range.end() - range.start() < 20 => {
            Some(format!("From {} to {}.", range.start(), range.end()))
        }
        _ => None,
    };
    let requirement = match key.default {
        KeyDefault::Required => Some("Required.".into()),
        KeyDefault::Optional if !matches!(key.kind, KeyKind::Text) => Some("Optional.".into()),
        KeyDefault::Derived(description, _) => Some(format!("Unless given: {description}.")),
        _ => None,
    };
    [format!("{}.", key.help)].into_iter().chain(choices).chain(requirement).join(" ")
}

/// Formats a commented-out assignment of `effective_value`, or else the key's default or an example value.
fn format_commented_assignment(key: &Key, effective_value: Option<KeyValue>) -> String {
    let default = if let KeyDefault::Constant(value) = &key.default { Some(value.clone()) } else { None };
    let example = effective_value.or(default).unwrap_or_else(|| match &key.kind {
        KeyKind::Integer(range) => {
            key.typical_range.as_ref().map_or(*range.start(), |typical| typical.start().midpoint(*typical.end())).into()
        }
        KeyKind::Chance => KeyValue::Chance(0.05),
        _ => "".into(),
    });
    format_assignment(key, &example).lines().map(|line| format!("# {line}\n")).join("")
}

/// Wraps `text` in `##` comments, which distinguish it from commented-out keys.
fn format_comment(text: &str) -> String {
    textwrap::wrap(text, MAX_LINE_WIDTH - 3)
        .iter()
        .map(|line| format!("{}\n", format!("## {line}").trim_end()))
        .join("")
}
