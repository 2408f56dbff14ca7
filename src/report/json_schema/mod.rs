//! A JSON Schema of scenarios and of rule tables, for editors.

mod rule_tables;

use serde_json::{Value as Json, json};

use super::scenario_export::convert_value_to_json;
use crate::rules::{Key, KeyDefault, KeyKind, KeySchema, SpellId};
use crate::scenario::System;

/// Builds one schema for both kinds of TOML file. A file with `[cast]` and no `system` holds rule tables.
pub fn build_schema() -> Json {
    let mut schema = build_scenario_schema();
    schema["if"] = json!({ "required": ["cast"], "not": { "required": ["system"] } });
    schema["then"] = rule_tables::build_rule_table_schema();
    schema
}

/// Builds the schema of a scenario's canonical syntax. No key is required, since any may come from an include.
fn build_scenario_schema() -> Json {
    let names: Vec<&str> = System::built_in().iter().map(|system| system.manual.name.as_str()).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A spellodds scenario, or rule tables",
        "type": "object",
        "properties": {
            "system": {
                "description": "A built-in magic system, or rule tables or a script of your own",
                "anyOf": [{ "enum": names }, { "type": "string", "pattern": "\\.(rhai|toml)$" }],
            },
            "measures": {
                "description": "Questions of your own, each under a name",
                "type": "object",
                "additionalProperties": { "type": "string" },
            },
            "include": {
                "description": "Files to read first, relative to this one",
                "type": ["array", "string"],
                "items": { "type": "string" },
            },
        },
        "allOf": System::built_in().iter().map(|system| build_system_schema(system)).collect::<Json>(),
    })
}

/// Builds a conditional schema that applies if the scenario names `system`.
fn build_system_schema(system: &System) -> Json {
    let mut schema = build_table_schema(&system.manual.keys);
    let properties = &mut schema["properties"];
    properties["system"] = json!(true);
    properties["include"] = json!(true);
    properties["measures"] = json!(true);
    properties["spells"] = json!({
        "description": "Several spells, each a table with the keys of [spell], which is laid over that",
        "type": "object",
        "additionalProperties": properties["spell"].clone(),
        "maxProperties": SpellId::MAX_COUNT,
    });
    json!({ "if": { "properties": { "system": { "const": system.manual.name } }, "required": ["system"] }, "then": schema })
}

fn create_closed_object() -> Json {
    json!({ "type": "object", "additionalProperties": false, "properties": {} })
}

fn build_table_schema(keys: &KeySchema) -> Json {
    let mut schema = create_closed_object();
    for key in keys.iter() {
        let (table, name) = key.split_path();
        let parent = if table.is_empty() { &mut schema } else { &mut schema["properties"][table] };
        if parent.is_null() {
            *parent = create_closed_object();
        }
        parent["properties"][name] = build_key_schema(key);
    }
    schema
}

fn build_key_schema(key: &Key) -> Json {
    let mut schema = build_kind_schema(&key.kind);
    schema["description"] = json!(key.help);
    if let KeyDefault::Constant(default) = &key.default {
        schema["default"] = convert_value_to_json(default);
    }
    schema
}

fn build_kind_schema(kind: &KeyKind) -> Json {
    match kind {
        KeyKind::Text => json!({ "type": ["string", "number"] }),
        KeyKind::Parsed(..) => json!({ "type": "string" }),
        KeyKind::Integer(range) => json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() }),
        KeyKind::Decimal => json!({ "type": "number" }),
        KeyKind::Flag => json!({ "type": "boolean" }),
        KeyKind::Dice => json!({ "type": ["integer", "string"], "minimum": 0 }),
        KeyKind::Chance => json!({ "type": ["number", "string"], "minimum": 0, "maximum": 1 }),
        KeyKind::Keyword(spellings) => {
            let words: Vec<&str> = spellings.iter().flat_map(|aliases| aliases.split('|')).collect();
            let numbers = words.iter().copied().filter_map(|word| word.parse::<i64>().ok()).map(Json::from);
            let capitalised_words = words
                .iter()
                .copied()
                .map(spellodds_core::text::capitalize)
                .filter(|word| word.starts_with(char::is_uppercase));
            json!({ "enum": words.iter().copied().map(Json::from).chain(numbers).chain(capitalised_words.map(Json::from)).collect::<Json>() })
        }
        KeyKind::List(entry, length) => {
            let list = json!({ "type": "array", "items": build_kind_schema(entry), "minItems": length.start(), "maxItems": length.end() });
            json!({ "anyOf": [list, build_kind_schema(entry)] })
        }
        KeyKind::ScalarOrList(entry, max_count) => build_kind_schema(&entry.clone().list(1..=*max_count)),
        KeyKind::ThresholdTable(result, min_count) => {
            json!({ "type": "object", "propertyNames": { "pattern": "^-?[0-9]+$" }, "additionalProperties": build_kind_schema(result), "minProperties": min_count })
        }
        KeyKind::Table(keys) => match keys.shorthand_key() {
            Some(key) => json!({ "anyOf": [build_table_schema(keys), build_kind_schema(&key.kind)] }),
            None => build_table_schema(keys),
        },
    }
}
