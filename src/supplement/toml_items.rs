//! Lookup and replacement of TOML items that preserve comments and layout. Key lookup ignores case, spaces and
//! hyphens, as the scenario reader does.

use spellodds_core::text::normalize_name;
use toml_edit::{Array, Decor, Item, TableLike, Value};

/// Normalizes `key`. A threshold key is an integer, whose minus sign must not be treated as a hyphen.
pub fn normalize_key(key: &str) -> String {
    key.trim().parse::<i64>().map_or_else(|_| normalize_name(key), |number| number.to_string())
}

/// Returns the key of `table` that matches `name`, as the file spells it.
pub fn find_key<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a str> {
    let normalized_name = normalize_key(name);
    table.iter().map(|(key, _)| key).find(|key| normalize_key(key) == normalized_name)
}

/// Returns the item of `table` whose key matches `name`.
pub fn get_child<'a>(table: &'a Item, name: &str) -> Option<&'a Item> {
    let table = table.as_table_like()?;
    table.get(find_key(table, name)?)
}

/// Like [`get_child`], but inserts an empty item if there is none. Returns `None` if `item` is not a table.
pub fn get_or_create_child<'a>(item: &'a mut Item, name: &str) -> Option<&'a mut Item> {
    // An inline table stores the space before its closing brace as the suffix of its last value.
    if get_child(item, name).is_none()
        && let Some(table) = item.as_inline_table_mut()
    {
        table.fmt();
    }
    let table = item.as_table_like_mut()?;
    let key = find_key(table, name).unwrap_or(name).to_owned();
    Some(table.entry(&key).or_insert(Item::None))
}

/// Replaces a value, preserving the whitespace and the comment around it.
pub fn replace_value(item: &mut Item, mut value: Value) {
    *value.decor_mut() = item.as_value().map(Value::decor).cloned().unwrap_or_default();
    if let Value::Array(array) = &mut value {
        format_multiline(array);
    }
    *item = value.into();
}

/// Puts each table of a single-line array on a separate line.
pub fn format_multiline(array: &mut Array) {
    if array.len() > 1 && array.iter().any(Value::is_inline_table) && !array.to_string().trim().contains('\n') {
        array.iter_mut().for_each(|element| *element.decor_mut() = Decor::new("\n  ", ""));
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
}
