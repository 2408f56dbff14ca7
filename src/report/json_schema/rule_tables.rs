//! A JSON Schema of a file of rule tables.

use serde_json::{Value as Json, json};

fn describe(mut schema: Json, description: &str) -> Json {
    schema["description"] = json!(description);
    schema
}

fn build_object(properties: Json) -> Json {
    json!({ "type": "object", "additionalProperties": false, "properties": properties })
}

fn build_map(values: Json) -> Json {
    json!({ "type": "object", "additionalProperties": values })
}

fn build_one_or_list(element: Json) -> Json {
    json!({ "anyOf": [element, { "type": "array", "items": element }] })
}

fn build_expression(description: &str) -> Json {
    json!({ "type": ["string", "integer", "boolean"], "description": description })
}

fn build_text(description: &str) -> Json {
    json!({ "type": "string", "description": description })
}

fn build_effects() -> Json {
    let description = "Effects: success, damage += 2d6, mana -= cost, let margin = total - dc, roll mishap, end_day";
    describe(build_one_or_list(json!({ "type": "string" })), description)
}

fn build_after_entry() -> Json {
    build_object(json!({
        "when": build_expression("A condition that must hold"),
        "label": build_text("Its name in reports, and the cause of a Doom that it adds"),
        "do": build_effects(),
    }))
}

fn build_table() -> Json {
    let ranges = build_one_or_list(json!({ "type": ["string", "integer"] }));
    let mut row = build_after_entry();
    row["properties"]["total"] = describe(ranges.clone(), r#"The totals that match: 7, "12-13", "20+", "9 or less""#);
    row["properties"]["natural"] = describe(ranges, "The sums of the roll's first dice that match");
    build_object(json!({
        "do": build_effects(),
        "roll": build_expression("Dice notation with names, such as d20 + bonus"),
        "rows": { "type": "array", "items": row, "description": "The first row that matches is applied" },
        "choose": { "type": "boolean", "description": "Whether the player picks among the rows that match" },
    }))
}

fn build_key() -> Json {
    let value = build_expression("The default: an integer, a flag, dice, or one of the choices");
    let mut annotated = build_object(json!({
        "value": value,
        "label": build_text("Its name in reports"),
        "help": build_text("What it means"),
        "min": { "type": "integer" },
        "max": { "type": "integer" },
        "choices": { "type": "array", "items": { "type": "string" }, "minItems": 1 },
    }));
    annotated["required"] = json!(["value"]);
    json!({ "anyOf": [value, annotated] })
}

fn build_counter() -> Json {
    build_object(json!({
        "start": build_expression("Its first value, from keys; 0 unless given"),
        "min": build_expression("Its lowest value, from keys; 0 unless given"),
        "max": build_expression("Its highest value, from keys"),
        "short_rest": build_expression("Its value after a short rest"),
        "long_rest": build_expression("Its value after a long rest"),
        "each_spell": { "type": "boolean", "description": "Whether every spell has its own" },
        "label": build_text("Its name in reports"),
    }))
}

/// Builds the schema of a `.rules.toml` file.
pub fn build_rule_table_schema() -> Json {
    let mut tally = build_object(json!({
        "name": build_text("Its name in effects and measures"),
        "label": build_text("Its name in reports"),
        "help": build_text("What it counts"),
    }));
    tally["required"] = json!(["name"]);
    let mut cast = build_table();
    cast["properties"]["requires"] = build_expression("If this is false, the casting is skipped");
    let mut schema = build_object(json!({
        "name": build_text("The system's name in reports"),
        "tallies": {
            "description": "What is counted beside success, backlash, exhaustion, doom and ruin",
            "type": "array",
            "items": { "anyOf": [{ "type": "string" }, tally] },
        },
        "keys": describe(build_map(build_map(build_key())), "The values that a scenario can set, such as spell.tier"),
        "counters": describe(build_map(build_counter()), "Integers that are remembered between castings"),
        "cast": describe(cast, "The table that a planned casting rolls on"),
        "tables": describe(build_map(build_table()), "The tables that `roll NAME` resolves"),
        "after": { "type": "array", "items": build_after_entry(), "description": "Checked in order after every casting" },
    }));
    schema["required"] = json!(["cast"]);
    schema
}
