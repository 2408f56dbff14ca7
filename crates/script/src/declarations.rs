//! Builds a script's manual from what its `keys`, `tallies` and `start` return.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use rhai::{Dynamic, Map};
use spellodds_core::Result;
use spellodds_core::rules::{BACKLASH, Gauge, Key, KeyKind, KeyValue, Manual, Roll, SUCCESS, Tally, TallyInfo};
use spellodds_core::text::{format_heading, humanize_name, normalize_name, quote_input};

use crate::interpreter::Interpreter;
use crate::runtime::cause::list_causes;
use crate::runtime::limits::{MAX_KEY_LIST_LEN, MAX_KEY_MAGNITUDE};
use crate::runtime::state::StateField;
use crate::semantic::{Origin, SemanticModel};

/// The plan keys that a script cannot redeclare. Its own declaration hides any other.
const RESERVED_KEYS: [&str; 4] = ["plan.casts", "plan.days", "plan.short_rest_every", "plan.stop_on_success"];
pub const RESERVED_TABLES: [&str; 4] = ["name", "system", "include", "learn"];
/// How far from an integer key's default `tune` searches.
pub const SEARCH_RADIUS: i64 = 20;

type DeclarationResult<T> = std::result::Result<T, String>;

/// A key that the script declares.
pub struct DeclaredKey {
    pub key: Key,
    /// The table's name, as the script spells it.
    pub table: String,
    /// The key's name, as the script spells it.
    pub name: String,
    pub default: KeyValue,
}

pub struct Declarations {
    pub manual: Manual,
    /// By path.
    pub keys: IndexMap<String, DeclaredKey>,
    /// The fields that `start` returns when no key is set.
    pub state_layout: Vec<StateField>,
    /// For each gauge of the manual, its index in `state_layout`.
    pub gauge_fields: Vec<usize>,
}

impl Declarations {
    /// Reads `tallies` and `keys`. The state layout is empty until [`Self::set_state_layout`].
    pub fn new(name: &str, model: &SemanticModel, interpreter: &Interpreter) -> Result<Self> {
        let tree = &model.tree;
        let tallies = interpreter.call(model, "tallies", ())?;
        let tallies = read_tallies(tallies).map_err(|message| tree.error_in_function("tallies", message))?;
        let keys = match tree.find_function("keys") {
            Some(_) => interpreter.call(model, "keys", ())?,
            None => Map::new().into(),
        };
        let keys = read_keys(keys).map_err(|message| tree.error_in_function("keys", message))?;
        let manual = Manual {
            title: format_heading(&normalize_name(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy())),
            summary: "A system written as a script.",
            main_cost: select_main_cost(&tallies),
            ..Manual::new(name, keys.values().map(|declared| declared.key.clone()).collect(), tallies, Vec::new())
        };
        let manual = manual.with_causes(list_causes(find_cause_labels(model)));
        Ok(Declarations { manual, keys, state_layout: Vec::new(), gauge_fields: Vec::new() })
    }

    /// Sets the default layout of the state, and makes a gauge of each integer in it.
    pub fn set_state_layout(&mut self, layout: Vec<StateField>) {
        let keys = self.keys.values().map(|declared| declared.key.clone()).collect_vec();
        let gauges = layout.iter().enumerate().filter_map(|(index, field)| Some((index, create_gauge(field, &keys)?)));
        (self.gauge_fields, self.manual.gauges) = gauges.unique_by(|(_, gauge)| gauge.name.clone()).unzip();
        self.manual.keys = Manual::merge_keys(keys, &self.manual.gauges);
        self.state_layout = layout;
    }
}

/// Finds the text literals that can reach a call of `cause`.
fn find_cause_labels(model: &SemanticModel) -> impl Iterator<Item = &str> {
    let arguments = model.tree.iter().filter_map(|(node, _)| match model.as_builtin_call(node) {
        Some(("cause", &[label])) => Some(label),
        _ => None,
    });
    arguments.flat_map(|label| model.find_origins(label)).filter_map(|origin| match origin {
        Origin::Value(node) => model.tree.text_literal(node),
        _ => None,
    })
}

fn create_gauge(field: &StateField, keys: &[Key]) -> Option<Gauge> {
    if field.is_flag || field.name.starts_with("__") {
        return None;
    }
    let name = parse_declared_name(&field.name).ok()?;
    let key = keys.iter().find(|key| key.split_path().1 == name);
    let label = key.map_or_else(|| humanize_name(&name), |key| key.label.clone());
    let default = key.and_then(|key| key.typical_range.as_ref()).map_or(0, |range| range.end() - SEARCH_RADIUS);
    let gauge = Gauge::new(&name, &label, 0..=default.max(SEARCH_RADIUS));
    Some(Gauge { range: -MAX_KEY_MAGNITUDE..=MAX_KEY_MAGNITUDE, ..gauge })
}

/// A tally's name or a key's default, which may be wrapped in a map with a label and a line of help.
struct AnnotatedValue {
    value: Dynamic,
    label: Option<String>,
    help: Option<String>,
}

impl AnnotatedValue {
    /// `value_field` is the entry of such a map that holds the value.
    fn read(declared: Dynamic, value_field: &str) -> DeclarationResult<Self> {
        let Some(mut map) = declared.clone().try_cast::<Map>() else {
            return Ok(AnnotatedValue { value: declared, label: None, help: None });
        };
        let label = take_line(&mut map, "label")?;
        let help = take_line(&mut map, "help")?;
        match map.remove(value_field) {
            Some(value) if map.is_empty() => Ok(AnnotatedValue { value, label, help }),
            _ => Err(format!(r#"to give a label, write #{{ {value_field}: …, label: "…", help: "…" }}"#)),
        }
    }
}

/// Removes `field` from `map`, and returns its text on one line unless that is empty.
fn take_line(map: &mut Map, field: &str) -> DeclarationResult<Option<String>> {
    let Some(text) = map.remove(field) else { return Ok(None) };
    let line = KeyKind::Text.parse_value(&text.to_string().split_whitespace().join(" "))?.to_string();
    Ok((!line.is_empty()).then_some(line))
}

/// Returns `name` as the command line spells it.
pub fn parse_declared_name(name: &str) -> DeclarationResult<String> {
    let normalized = normalize_name(name);
    let is_valid = normalized.starts_with(char::is_alphabetic)
        && normalized.chars().all(|character| character.is_alphanumeric() || character == '_');
    if is_valid {
        Ok(normalized)
    } else {
        Err(format!("{} cannot be a name: use letters, digits and _", quote_input(name)))
    }
}

fn read_tallies(returned: Dynamic) -> DeclarationResult<Vec<TallyInfo>> {
    const SHAPE_ERROR: &str = r#"`tallies` must return a list of names, such as ["success"]"#;
    let mut tallies = TallyInfo::list([None; 5], []);
    let mut names = Vec::new();
    for declared in returned.into_array().or(Err(SHAPE_ERROR))? {
        let AnnotatedValue { value, label, help } = AnnotatedValue::read(declared, "name")?;
        let name = parse_declared_name(&value.into_string().or(Err(SHAPE_ERROR))?)?;
        if names.contains(&name) {
            return Err(format!("`tallies` lists `{name}` twice"));
        }
        let index = tallies.iter().position(|info| info.name == name).unwrap_or(tallies.len());
        if index == tallies.len() {
            tallies.push(TallyInfo::new(&name, None));
        }
        annotate_tally(&mut tallies[index], index, label, help);
        names.push(name);
    }
    if tallies.len() > Tally::MAX_COUNT {
        let [count, limit] = [tallies.len(), Tally::MAX_COUNT].map(|count| count - TallyInfo::SHARED.len());
        return Err(format!("`tallies` lists {count} beside the scorecard's; the limit is {limit}"));
    }
    Ok(tallies)
}

/// Puts the tally at `index` in the rules, with its `label` and `help`.
pub fn annotate_tally(info: &mut TallyInfo, index: usize, label: Option<String>, help: Option<String>) {
    info.description = match (&label, help) {
        // The table of a system's custom tallies has one column for both the label and the help.
        (Some(label), Some(help)) if index >= TallyInfo::SHARED.len() => Some(format!("{label}: {help}")),
        (_, Some(help)) => Some(help),
        (_, None) => Some(info.description.take().unwrap_or_default()),
    };
    if let Some(label) = label {
        info.label = label;
    }
}

/// Returns the first of a custom tally, backlash and success that is in the rules.
pub fn select_main_cost(tallies: &[TallyInfo]) -> Tally {
    let is_declared = |tally: &Tally| tallies.get(tally.index()).is_some_and(|info| info.description.is_some());
    [Tally::own(0), BACKLASH].into_iter().find(is_declared).unwrap_or(SUCCESS)
}

/// Declares a key of a user-written system. An integer's typical range lies around `default`.
pub fn create_key(path: &str, kind: KeyKind, default: KeyValue) -> Key {
    let typical_range = match (&kind, default.as_integer()) {
        (KeyKind::Integer(range), Some(default)) => {
            let start = if default > 0 { 0.max(default - SEARCH_RADIUS) } else { default - SEARCH_RADIUS / 2 };
            Some(start.max(*range.start())..=(default + SEARCH_RADIUS).min(*range.end()))
        }
        _ => None,
    };
    Key { typical_range, ..Key::new(path, kind, "One of the script's own keys").main().or(default) }
}

fn read_keys(returned: Dynamic) -> DeclarationResult<IndexMap<String, DeclaredKey>> {
    const SHAPE_ERROR: &str = "`keys` must return tables of keys, such as #{ spell: #{ dc: 12 } }";
    let mut keys = IndexMap::new();
    for (table, entries) in returned.try_cast::<Map>().ok_or(SHAPE_ERROR)? {
        let normalized_table = parse_declared_name(&table)?;
        if RESERVED_TABLES.contains(&normalized_table.as_str()) {
            return Err(format!("`{table}` is reserved by the scenario, and cannot be a script's table"));
        }
        for (name, default) in entries.try_cast::<Map>().ok_or(SHAPE_ERROR)? {
            let path = format!("{normalized_table}.{}", parse_declared_name(&name)?);
            if keys.contains_key(&path) || RESERVED_KEYS.contains(&path.as_str()) {
                return Err(format!("`{path}` is a key already; remove it from `keys`"));
            }
            let (key, default) =
                read_key(&path, default).map_err(|message| format!("the default of `{path}`: {message}"))?;
            keys.insert(path, DeclaredKey { key, table: table.to_string(), name: name.to_string(), default });
        }
    }
    Ok(keys)
}

fn read_key(path: &str, declared: Dynamic) -> DeclarationResult<(Key, KeyValue)> {
    let AnnotatedValue { value, label, help } = AnnotatedValue::read(declared, "value")?;
    let (kind, default) = infer_kind(&value)?;
    let mut key = create_key(path, kind, default.clone());
    if let Some(label) = label {
        key.label = label;
    }
    if let Some(help) = help {
        key.help = help.into();
    }
    Ok((key, default))
}

/// A key has the kind of its default.
fn infer_kind(default: &Dynamic) -> DeclarationResult<(KeyKind, KeyValue)> {
    if let Ok(elements) = default.as_array_ref() {
        let element_kind = infer_kind(elements.first().unwrap_or(&Dynamic::ZERO))?.0;
        let values: Vec<KeyValue> =
            elements.iter().map(|element| element_kind.parse_value(&element.to_string())).try_collect()?;
        return Ok((element_kind.list(0..=MAX_KEY_LIST_LEN), KeyValue::list(values)));
    }
    let text = default.as_float().map_or_else(|_| default.to_string(), |decimal| decimal.to_string());
    let kind = match default {
        _ if default.is_int() => KeyKind::Integer(-MAX_KEY_MAGNITUDE..=MAX_KEY_MAGNITUDE),
        _ if default.is_float() => KeyKind::Decimal,
        _ if default.is_bool() => KeyKind::Flag,
        _ if !default.is_string() => return Err("it must be a number, a flag, text or a list of those".into()),
        // `1/6` is a chance, although it parses as dice.
        _ if text.parse::<Roll>().is_ok_and(|roll| roll.fixed().is_none() || !text.contains('/')) => KeyKind::Dice,
        _ if KeyKind::Chance.parse_value(&text).is_ok() => KeyKind::Chance,
        _ => KeyKind::Text,
    };
    kind.parse_value(&text).map(|value| (kind, value))
}
