//! Decodes JSON and JSON Lines: one object for each spell, whose member names are the headings.

mod flatten;
mod foundry;

use serde_json::{Map, Value};
use spellodds_core::{Error, Result};

use crate::worksheet::Worksheet;

type JsonObject = Map<String, Value>;

/// One object of a list, with its 1-based position.
struct JsonRecord {
    number: usize,
    members: JsonObject,
}

/// Accepts an array of objects, a sequence of objects, or an object whose members are such arrays or are spells. Each
/// array becomes a worksheet.
pub fn parse_worksheets(text: &str) -> Result<Vec<Worksheet>> {
    let values: serde_json::Result<Vec<Value>> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = values.map_err(|error| Error::input(format!("this is not valid JSON: {error}")))?;
    let is_json_lines = values.len() > 1;
    let arrays = match &mut values[..] {
        [Value::Array(entries)] => vec![(String::new(), std::mem::take(entries))],
        [Value::Object(members)] if !is_single_record(members) => find_arrays(std::mem::take(members)),
        _ => vec![(String::new(), values)],
    };
    arrays.into_iter().map(|(name, entries)| build_worksheet(name, entries, is_json_lines)).collect()
}

/// Returns whether the top-level object `members` is one spell, and not a collection of them.
pub fn is_single_record(members: &JsonObject) -> bool {
    foundry::is_item(members) || !members.values().any(is_object_array) && !members.values().all(Value::is_object)
}

fn is_object_array(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_object)
}

/// Returns the named arrays of spells in the top-level collection `members`.
fn find_arrays(members: JsonObject) -> Vec<(String, Vec<Value>)> {
    if members.values().any(is_object_array) {
        let arrays = members.into_iter().filter_map(|(name, value)| match value {
            Value::Array(entries) if entries.first().is_some_and(Value::is_object) => Some((name, entries)),
            _ => None,
        });
        arrays.collect()
    } else {
        vec![(String::new(), members.into_iter().map(|(name, spell)| insert_default_name(spell, name)).collect())]
    }
}

fn insert_default_name(mut spell: Value, name: String) -> Value {
    if let Value::Object(members) = &mut spell
        && !members.keys().any(|key| key.eq_ignore_ascii_case("name"))
    {
        members.shift_insert(0, "name".into(), name.into());
    }
    spell
}

fn build_worksheet(name: String, entries: Vec<Value>, is_json_lines: bool) -> Result<Worksheet> {
    let to_record = |(number, entry): (usize, Value)| match entry {
        Value::Object(members) => Ok(JsonRecord { number, members }),
        _ => Err(Error::input(format!("entry {number} is not an object"))
            .with_advice(r#"write each spell as an object, such as {"name": "Ward", "level": 1}"#)),
    };
    let mut records: Vec<JsonRecord> = (1..).zip(entries).map(to_record).collect::<Result<_>>()?;
    let mut skipped_rows = Vec::new();
    if is_json_lines {
        records = foundry::replay_database_log(records, &mut skipped_rows);
    }
    foundry::remove_other_documents(&mut records, &mut skipped_rows);
    Ok(Worksheet { name, skipped_rows, ..flatten::flatten_records(&records)? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SkipReason;

    fn parse_single(text: &str) -> Worksheet {
        let [worksheet] = parse_worksheets(text).unwrap().try_into().unwrap();
        worksheet
    }

    fn get_column<'a>(worksheet: &'a Worksheet, heading: &str) -> Vec<&'a str> {
        let column = worksheet.rows[0].cells.iter().position(|cell| cell == heading).unwrap();
        worksheet.rows[1..].iter().map(|row| row.cell(column)).collect()
    }

    #[test]
    fn deep_values_follow_the_ordinary_columns() {
        let worksheet = parse_single(r#"[{"system": {"costs": {"mp": 3}}, "name": "A"}, {"name": "B", "page": 2}]"#);
        assert_eq!(worksheet.rows[0].cells, ["system.costs", "name", "page", "system.costs.mp"]);
        assert_eq!(worksheet.first_nested_column, Some(3));
        assert_eq!(get_column(&worksheet, "system.costs.mp"), ["3", ""]);
    }

    #[test]
    fn rare_deep_values_do_not_displace_common_ones() {
        let spell = |index| format!(r#"{{"system": {{"uses": {{"id{index}": 1}}, "level": {{"value": 2}}}}}}"#);
        let worksheet = parse_single(&(0..500).map(spell).collect::<String>());
        assert_eq!(get_column(&worksheet, "system.level.value"), ["2"; 500]);
        assert_eq!(worksheet.rows[0].cells.len(), 202);
    }

    #[test]
    fn database_log_keeps_the_last_version_of_each_document() {
        let worksheet = parse_single(
            r#"{"_id": "a", "name": "Old"} {"_id": "b", "name": "Deleted"} {"_id": "c", "name": "Kept"}
               {"$$indexCreated": {}} {"_id": "a", "name": "New"} {"$$deleted": true, "_id": "b"}"#,
        );
        assert_eq!(get_column(&worksheet, "name"), ["New", "Kept"]);
        let skipped: Vec<(usize, SkipReason)> =
            worksheet.skipped_rows.iter().map(|row| (row.number, row.reason)).collect();
        assert_eq!(skipped, [(1, SkipReason::Superseded), (2, SkipReason::Superseded)]);
    }

    #[test]
    fn folders_and_other_items_are_skipped() {
        let worksheet = parse_single(
            r#"[{"name": "Folder", "type": "Item", "sorting": "a"}, {"name": "Sword", "type": "weapon", "system": {}},
                {"name": "Ward", "type": "Spell", "system": {}}, {"name": "Rite", "type": "ritual", "system": {}}]"#,
        );
        assert_eq!(get_column(&worksheet, "name"), ["Ward", "Rite"]);
        let plain = parse_single(r#"[{"name": "Ward", "type": "spell"}, {"name": "Hex", "type": "curse"}]"#);
        assert_eq!(get_column(&plain, "name"), ["Ward", "Hex"]);
    }

    #[test]
    fn single_item_is_not_a_list_of_its_effects() {
        let worksheet =
            parse_single(r#"{"name": "Ward", "type": "spell", "system": {}, "effects": [{"name": "Glow"}]}"#);
        assert_eq!(get_column(&worksheet, "name"), ["Ward"]);
    }
}
