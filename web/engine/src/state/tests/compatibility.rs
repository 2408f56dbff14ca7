//! The files in tests/data/format-* must never change: users hold links and saved work like them.

use serde_json::{Value as Json, json};

use crate::state::codec::decode_state;

fn is_subset(expected: &Json, actual: &Json) -> bool {
    match (expected, actual) {
        (Json::Object(fields), _) => fields.iter().all(|(name, value)| is_subset(value, &actual[name])),
        (Json::Array(expected), Json::Array(actual)) => {
            expected.len() == actual.len() && expected.iter().zip(actual).all(|(left, right)| is_subset(left, right))
        }
        _ => expected == actual,
    }
}

#[test]
fn format_1_keeps_every_value() {
    let actual = json!(decode_state(include_str!("../../../tests/data/format-1.txt")).unwrap());
    let mut expected: Json = serde_json::from_str(include_str!("../../../tests/data/format-1.json")).unwrap();
    expected["custom_scenario"] = expected.as_object_mut().unwrap().remove("own").unwrap();
    let print = expected.as_object_mut().unwrap().remove("print").unwrap();
    expected["book"]["export"] = print.clone();
    expected["export_defaults"] = print;
    expected["export_defaults"]["title"] = json!("");
    expected["book"]["list"] = json!("list.csv");
    expected["lists"] = json!({ "list.csv": { "text": "Name,Level,Hard\nWard,1,12\n" } });
    assert!(is_subset(&expected, &actual), "{actual:#}");
}

#[test]
fn format_2_keeps_every_value() {
    let actual = json!(decode_state(include_str!("../../../tests/data/format-2.txt")).unwrap());
    let expected: Json = serde_json::from_str(include_str!("../../../tests/data/format-2.json")).unwrap();
    assert!(is_subset(&expected, &actual), "{actual:#}");
}

#[test]
fn format_3_keeps_every_value() {
    let actual = json!(decode_state(include_str!("../../../tests/data/format-3.txt")).unwrap());
    let expected: Json = serde_json::from_str(include_str!("../../../tests/data/format-3.json")).unwrap();
    assert!(is_subset(&expected, &actual), "{actual:#}");
}
