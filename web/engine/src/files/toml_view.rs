//! Schema-free read access to a TOML file. Key lookup ignores case, spaces and hyphens, as the scenario reader does.

pub use spellodds::supplement::toml_items::{get_child, normalize_key};
use toml_edit::{DocumentMut, Item, Value};

use super::virtual_fs::is_system;

/// Returns the elements of an array. A bare value counts as an array of one element.
pub fn get_elements(array: &Item) -> Vec<&Item> {
    if array.is_array() || array.is_array_of_tables() {
        (0..).map_while(|index| array.get(index)).collect()
    } else {
        vec![array]
    }
}

/// Formats a value as the text of a form field.
pub fn format_item(item: &Item) -> String {
    match item.as_value() {
        Some(Value::String(text)) => text.value().clone(),
        Some(Value::Array(_)) => get_elements(item).into_iter().map(format_item).collect::<Vec<String>>().join(", "),
        Some(value) => value.clone().decorated("", "").to_string(),
        None => String::new(),
    }
}

/// A parsed file. Invalid TOML has no keys.
pub struct TomlView(DocumentMut);

impl TomlView {
    pub fn new(text: &str) -> Self {
        TomlView(text.parse().unwrap_or_default())
    }

    /// Returns the item at a dotted path such as `spell.name`.
    pub fn get(&self, key_path: &str) -> Option<&Item> {
        key_path.split('.').try_fold(self.0.as_item(), get_child)
    }

    pub fn contains(&self, key_path: &str) -> bool {
        self.get(key_path).is_some()
    }

    pub fn has_keys(&self) -> bool {
        !self.0.is_empty()
    }

    /// Returns the formatted value at `key_path`, unless it is absent or blank.
    pub fn get_text(&self, key_path: &str) -> Option<String> {
        self.get(key_path).map(format_item).filter(|text| !text.trim().is_empty())
    }

    /// Returns each key of the table at `key_path` with its formatted value.
    pub fn get_entries(&self, key_path: &str) -> Vec<(&str, String)> {
        let entries = self.get(key_path).and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
        entries.map(|(key, item)| (key, format_item(item))).collect()
    }

    /// Returns the paths of the includes and the system, as written.
    pub fn get_references(&self) -> impl Iterator<Item = String> {
        let system = self.get_text("system").filter(|system| is_system(system));
        self.get("include").into_iter().flat_map(get_elements).map(format_item).chain(system)
    }
}
