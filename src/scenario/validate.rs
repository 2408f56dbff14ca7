//! Validates a syntax tree against a system's keys, and converts it to settings.

use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use spellodds_core::text::{find_closest_match, format_thousands, join_list, pluralize, quote_input, suggest_names};

use super::named_measures::{MEASURES_TABLE, is_measures_table};
use super::syntax::{TomlContent, TomlEntry, TomlNode};
use crate::rules::{
    ErrorList, Key, KeyKind, KeySchema, KeyValue, Settings, format_spell_key_path, normalize_spell_name, numbers,
};
use crate::{Error, Location, Result};

const MAX_THRESHOLD_COUNT: usize = 1_000;
/// The maximum magnitude of a threshold.
const MAX_THRESHOLD: u64 = 1_000_000;
/// The top-level keys that are resolved before validation.
const DIRECTIVES: [&str; 2] = ["system", "include"];

/// Applies every valid key of a file's top-level `entries` to `settings`. The error lists the invalid ones.
pub fn apply_file(entries: &[TomlEntry], settings: &mut Settings) -> Result<()> {
    let keys = settings.keys().clone();
    let entries =
        entries.iter().filter(|entry| !DIRECTIVES.contains(&entry.name.as_str()) && !is_measures_table(entry, &keys));
    validate_each(entries, |entry| apply_top_level_entry(entry, settings)).map(drop)
}

/// Calls `validate` on each item, continuing after an error, and returns all the results or all the errors.
fn validate_each<T, U>(items: impl IntoIterator<Item = T>, mut validate: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    let mut errors = ErrorList::default();
    let mut results = Vec::new();
    for item in items {
        results.extend(errors.record(validate(item)));
        if errors.is_full() {
            break;
        }
    }
    errors.into_result().map(|()| results)
}

fn apply_top_level_entry(entry: &TomlEntry, settings: &mut Settings) -> Result<()> {
    let name = &entry.name;
    let is_declared_table = settings.keys().has_table(name);
    match &entry.value.content {
        TomlContent::Table(entries) if is_declared_table => {
            settings.open_table(name, &entry.location);
            apply_table(entries, &format!("{name}."), &format!("{name}."), settings)
        }
        TomlContent::Table(spells) if name == "spells" => apply_spells(spells, settings),
        TomlContent::List(_) if name == "spells" => Err(Error::input("`spells` is not a list")
            .with_location(&entry.location)
            .with_advice("give each spell a table of its own, such as [spells.ward]")),
        _ if is_declared_table => Err(Error::input(format!("`{name}` is a table of keys, not a value"))
            .with_location(&entry.location)
            .with_advice(format!("write [{name}] on a line of its own, with its keys below"))),
        TomlContent::Table(_) if settings.keys().find(name).is_none() => {
            Err(unknown_table_error(&entry.raw_name, settings.keys()).with_location(&entry.location))
        }
        _ => apply_table(std::slice::from_ref(entry), "", "", settings),
    }
}

/// Applies the tables of `[spells]`.
fn apply_spells(spells: &[TomlEntry], settings: &mut Settings) -> Result<()> {
    if let Some(duplicate) = spells.iter().duplicates_by(|spell| normalize_spell_name(&spell.raw_name)).next() {
        return Err(Error::input(format!("{} is given twice", quote_input(&duplicate.raw_name)))
            .with_location(&duplicate.location));
    }
    let results = validate_each(spells, |spell| {
        let TomlContent::Table(entries) = &spell.value.content else {
            return Err(Error::input(format!(
                "{} under [spells] is not a spell's table",
                quote_input(&spell.raw_name)
            ))
            .with_location(&spell.location)
            .with_advice("write [spells.NAME] above each spell's keys; what they share goes under [spell]"));
        };
        let overrides = settings.get_or_insert_spell(&spell.raw_name, &spell.location)?;
        apply_table(entries, "spell.", &format_spell_key_path(&spell.raw_name, ""), overrides)
    });
    results.map(drop)
}

/// Applies `entries`, whose declared paths start with `key_prefix`. Errors use `display_prefix` instead.
fn apply_table(entries: &[TomlEntry], key_prefix: &str, display_prefix: &str, settings: &mut Settings) -> Result<()> {
    let keys = settings.keys().clone();
    let results = validate_each(entries, |entry| {
        let display_path = [display_prefix, &entry.name].concat();
        let Some((_, key)) = keys.find(&[key_prefix, &entry.name].concat()) else {
            let parent_path = if key_prefix.is_empty() { display_prefix } else { "" };
            let error = unknown_key_error(&[key_prefix, &entry.raw_name].concat(), parent_path, &keys);
            return Err(error.with_location(&entry.location).with_key(display_path));
        };
        settings.set(&key.path, convert_key_value(&entry.value, key, &display_path)?, &entry.value.location);
        Ok(())
    });
    results.map(drop)
}

fn unknown_table_error(name: &str, keys: &KeySchema) -> Error {
    let tables: Vec<&str> = keys
        .iter()
        .filter_map(|key| key.path.split('.').next())
        .filter(|&table| table != "name")
        .chain(["spells", MEASURES_TABLE])
        .unique()
        .collect();
    Error::input(format!("unknown table {}", quote_input(name))).with_advice(suggest_names(name, &tables))
}

/// Creates the error for the unknown `path`, with the closest match and its table's keys. `parent_path` is the prefix
/// of a nested table, or empty.
pub fn unknown_key_error(path: &str, parent_path: &str, keys: &KeySchema) -> Error {
    let directives = if parent_path.is_empty() { &DIRECTIVES[..] } else { &[] };
    let candidates = keys.iter().map(|key| key.path.as_str()).chain(directives.iter().copied());
    let suggestion = match find_closest_match(path, candidates) {
        Some(closest) if DIRECTIVES.contains(&closest) && path.ends_with(closest) => {
            format!("`{closest}` can be given only at the top of a file. ")
        }
        Some(closest) => format!("did you mean `{closest}`? "),
        None => String::new(),
    };
    let table = path.split_once('.').map_or(String::new(), |(table, _)| table.to_lowercase());
    let siblings: Vec<&str> =
        keys.iter().map(Key::split_path).filter(|(parent, _)| *parent == table).map(|(_, name)| name).collect();
    let valid_keys = match (table.as_str(), parent_path) {
        ("", "") => "Keys go under a table, such as [spell] or [plan]".into(),
        _ if siblings.is_empty() => format!("There is no table [{table}] in this system"),
        ("", _) => format!("The keys here are {}", join_list(siblings, "and")),
        _ => format!("The keys of [{table}] are {}", join_list(siblings, "and")),
    };
    Error::input(format!("unknown key {}", quote_input(&[parent_path, path].concat())))
        .with_advice([suggestion, valid_keys].concat())
}

/// Converts `node` to a value of `key`, which errors call `path`.
pub fn convert_key_value(node: &TomlNode, key: &Key, path: &str) -> Result<KeyValue> {
    match &node.content {
        TomlContent::Scalar(text) if key.is_score && text.trim_start().starts_with('+') => {
            let error = Error::input(format!("`{path}`: {} is a modifier, and this is a score", quote_input(text)));
            Err(error.with_location(&node.location).with_key(path).with_advice("give the score itself, such as 16"))
        }
        TomlContent::Scalar(text) if key.is_cost => key
            .parse_scalar(text)
            .map_err(|cause| ValueContext { location: &node.location, kind: &key.kind, path }.create_error(&cause)),
        _ => convert_value(node, &key.kind, path),
    }
}

fn convert_value(node: &TomlNode, kind: &KeyKind, path: &str) -> Result<KeyValue> {
    let context = ValueContext { location: &node.location, kind, path };
    match (kind, &node.content) {
        (KeyKind::ScalarOrList(element_kind, max_len), TomlContent::List(elements)) => {
            let values = context.convert_list(elements, element_kind, &(1..=*max_len))?;
            Ok(KeyValue::list(values.into_iter().pad_using(2, |_| 0.into())))
        }
        (KeyKind::List(element_kind, length), _) => {
            context.convert_list(node.as_list(), element_kind, length).map(KeyValue::list)
        }
        (KeyKind::ThresholdTable(result_kind, min_row_count), TomlContent::Table(rows)) => {
            context.convert_threshold_table(rows, result_kind, *min_row_count)
        }
        (KeyKind::ThresholdTable(..), _) => {
            Err(context.create_error("write the rows in braces, as in { 3 = 1, 6 = 2 }"))
        }
        (KeyKind::Table(keys), TomlContent::Table(entries)) => context.convert_nested_table(entries, keys),
        (KeyKind::Table(keys), TomlContent::Scalar(_)) if let Some(key) = keys.shorthand_key() => {
            let mut settings = Settings::new(keys, node.location.clone());
            settings.set(&key.path, convert_value(node, &key.kind, path)?, &node.location);
            Ok(KeyValue::Table(Arc::new(settings)))
        }
        (_, TomlContent::Scalar(text)) => kind.parse_value(text).map_err(|cause| context.create_error(&cause)),
        (_, TomlContent::List(_)) => Err(context.create_error("a list is not allowed here")),
        (_, TomlContent::Table(_)) => Err(context.create_error("a table is not allowed here")),
    }
}

/// The location, type and path of the value being converted.
struct ValueContext<'a> {
    location: &'a Location,
    kind: &'a KeyKind,
    path: &'a str,
}

impl ValueContext<'_> {
    fn create_error(&self, cause: &str) -> Error {
        Error::input(format!("`{}`: {cause}", self.path))
            .with_location(self.location)
            .with_key(self.path)
            .with_advice(format!("give {}", self.kind.describe_valid_values()))
    }

    fn convert_list(
        &self,
        elements: &[TomlNode],
        element_kind: &KeyKind,
        length: &RangeInclusive<usize>,
    ) -> Result<Vec<KeyValue>> {
        if elements.len() < *length.start() {
            return Err(self.create_error(&format!("it needs at least {}", pluralize(*length.start() as u64, "value"))));
        }
        if elements.len() > *length.end() {
            let limit = pluralize(*length.end() as u64, "value");
            return Err(self.create_error(&format!("the list is past the limit of {limit}")));
        }
        // A single scalar may be written without brackets, so its errors have no index.
        if let [element] = elements
            && !matches!(element_kind, KeyKind::Table(_))
        {
            return Ok(vec![convert_value(element, element_kind, self.path)?]);
        }
        validate_each(elements.iter().enumerate(), |(index, element)| {
            convert_value(element, element_kind, &format!("{}.{}", self.path, index + 1))
        })
    }

    fn convert_threshold_table(
        &self,
        rows: &[TomlEntry],
        result_kind: &KeyKind,
        min_row_count: usize,
    ) -> Result<KeyValue> {
        if !(min_row_count..=MAX_THRESHOLD_COUNT).contains(&rows.len()) {
            return Err(self.create_error(&format!("it must have from {min_row_count} to {MAX_THRESHOLD_COUNT} rows")));
        }
        let path = self.path;
        let mut rows = validate_each(rows, |row| {
            let threshold = parse_threshold(&row.raw_name).map_err(|cause| {
                Error::input(format!("`{path}`: {cause}")).with_location(&row.location).with_key(path)
            })?;
            Ok((threshold, convert_value(&row.value, result_kind, &format!("{path}.{threshold}"))?))
        })?;
        rows.sort_by_key(|&(threshold, _)| threshold);
        if !rows.iter().map(|(threshold, _)| threshold).all_unique() {
            return Err(self.create_error("two rows start at the same value"));
        }
        Ok(KeyValue::threshold_table(rows))
    }

    fn convert_nested_table(&self, entries: &[TomlEntry], keys: &Arc<KeySchema>) -> Result<KeyValue> {
        let path = self.path;
        let mut settings = Settings::new(keys, self.location.clone());
        apply_table(entries, "", &format!("{path}."), &mut settings)?;
        let missing_key_errors = settings.find_missing_keys().map(|(key, _)| {
            Error::input(format!("`{path}`: `{}` is required", key.path))
                .with_location(self.location)
                .with_key(format!("{path}.{}", key.path))
                .with_advice(format!("{}. Give {}", key.help, key.kind.describe_valid_values()))
        });
        missing_key_errors.collect::<ErrorList>().into_result()?;
        Ok(KeyValue::Table(Arc::new(settings)))
    }
}

/// Parses the threshold of a table's row. The error is a message with no location.
pub fn parse_threshold(text: &str) -> std::result::Result<i64, String> {
    match numbers::parse_integer(text)? {
        threshold if threshold.unsigned_abs() <= MAX_THRESHOLD => Ok(threshold),
        threshold => {
            Err(format!("a row starts at {threshold}, which is past the limit of ±{}", format_thousands(MAX_THRESHOLD)))
        }
    }
}
