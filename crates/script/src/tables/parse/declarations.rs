//! Reads `tallies`, `[keys]` and `[counters]`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use spellodds_core::Result;
use spellodds_core::rules::{ATTEMPTS, Key, KeyKind, KeyValue, Manual, Tally, TallyInfo};
use spellodds_core::text::{humanize_name, normalize_name, quote_input};

use super::ModelReader;
use super::document::{Entry, Fields, Node, NodeValue, check_count};
use super::scope::{Binding, create_duplicate_error, parse_new_name};
use crate::declarations::{RESERVED_TABLES, annotate_tally, create_key, parse_declared_name};
use crate::runtime::limits::MAX_KEY_MAGNITUDE;
use crate::tables::limits::{MAX_CHOICE_COUNT, MAX_COUNTER_COUNT, MAX_KEY_COUNT};
use crate::tables::model::{Annotations, Counter, KeyDeclaration, TallyDeclaration};
use crate::tables::term::Term;

/// The tables of a scenario that hold no keys of a system, beside [`RESERVED_TABLES`].
const STRUCTURAL_TABLES: [&str; 3] = ["spells", "party", "measures"];
/// The labels of every scenario that rule tables may declare as keys of their own.
const REPLACEABLE_KEYS: [&str; 2] = ["spell.time", "spell.notes"];

impl ModelReader {
    fn read_annotations(&mut self, fields: &Fields<'_>) -> Annotations {
        Annotations { label: self.read_line(fields.get("label")), help: self.read_line(fields.get("help")) }
    }

    pub(super) fn read_tallies(&mut self, list: Option<&Node>) -> Result<()> {
        let shared = TallyInfo::list([None; 5], []).into_iter();
        self.model.tallies =
            shared.map(|info| TallyDeclaration { info, annotations: Annotations::default(), cell: None }).collect();
        let mut declared_names = Vec::new();
        for node in list.map(Node::as_list).unwrap_or_default() {
            let result = self.read_tally(node, &mut declared_names);
            self.errors.record(result);
            let [count, limit] = [self.model.tallies.len(), Tally::MAX_COUNT].map(|len| len - TallyInfo::SHARED.len());
            check_count(count, limit, "tallies beside the scorecard's", &node.cell)?;
        }
        let tallies = self.model.tallies.iter().zip((0..).map(Tally));
        self.scope.tallies = tallies.map(|(declaration, tally)| (declaration.info.name.clone(), tally)).collect();
        Ok(())
    }

    fn read_tally(&mut self, node: &Node, declared_names: &mut Vec<String>) -> Result<()> {
        let mut name_node = node;
        let mut annotations = Annotations::default();
        if node.is_table() {
            let fields = self.read_fields(node, &["name", "label", "help"]);
            name_node = fields.get("name").ok_or_else(|| node.cell.create_error("this tally has no `name`"))?;
            annotations = self.read_annotations(&fields);
        }
        let name = parse_new_name(&name_node.read_line()?, &name_node.cell)?;
        let tallies = &mut self.model.tallies;
        let index = tallies.iter().position(|tally| tally.info.name == name).unwrap_or(tallies.len());
        if declared_names.contains(&name) {
            return Err(create_duplicate_error(&name, "a tally", &name_node.cell));
        } else if index == ATTEMPTS.index() || name == "end_day" || name == "end_trial" {
            return Err(name_node.cell.create_error(format!("`{name}` is a built-in name")));
        } else if index == tallies.len() {
            let cell = Some(node.cell.clone());
            tallies.push(TallyDeclaration {
                info: TallyInfo::new(&name, None),
                annotations: Annotations::default(),
                cell,
            });
        }
        tallies[index].annotations = annotations;
        declared_names.push(name);
        Ok(())
    }

    /// Records that an effect adds to `tally`, which puts it in the rules.
    pub(super) fn mark_tally_used(&mut self, tally: Tally) {
        let TallyDeclaration { info, annotations, .. } = &mut self.model.tallies[tally.index()];
        annotate_tally(info, tally.index(), annotations.label.clone(), annotations.help.clone());
    }

    pub(super) fn read_keys(&mut self, section: Option<&Node>) -> Result<()> {
        let Some(section) = section else { return Ok(()) };
        let shared_keys = Manual::merge_keys([], &[]);
        for table in section.read_entries("[keys]")? {
            let NodeValue::Table(entries) = &table.node.value else {
                let error = table.key_cell.create_error(format!("the key {} has no table", quote_input(&table.key)));
                self.errors
                    .push(error.with_advice(format!("write `spell.{0}` or `caster.{0}`", normalize_name(&table.key))));
                continue;
            };
            for entry in entries {
                check_count(self.model.keys.len() + 1, MAX_KEY_COUNT, "keys", &entry.key_cell)?;
                let result = parse_key_path(table, entry).and_then(|path| match shared_keys.find(&path) {
                    Some(_) if !REPLACEABLE_KEYS.contains(&path.as_str()) => {
                        Err(create_duplicate_error(&path, "a key of every scenario", &entry.key_cell))
                    }
                    _ => self.read_key(&path, entry),
                });
                self.errors.record(result);
            }
        }
        Ok(())
    }

    fn read_key(&mut self, path: &str, entry: &Entry) -> Result<()> {
        let mut annotations = Annotations::default();
        let (mut key, default) = if entry.node.is_table() {
            let fields = self.read_fields(&entry.node, &["value", "label", "help", "min", "max", "choices"]);
            annotations = self.read_annotations(&fields);
            let value = fields.get("value").ok_or_else(|| entry.key_cell.create_error("it has no `value`"))?;
            declare_key(path, value, read_restricted_kind(value, &fields)?)?
        } else {
            declare_key(path, &entry.node, infer_kind(&entry.node)?)?
        };
        key.label = annotations.label.clone().unwrap_or(key.label);
        key.help = annotations.help.clone().unwrap_or("One of the rule tables' own keys".into()).into();

        let index = self.model.keys.len();
        let words = key.kind.keywords().into_iter().map(String::from).collect_vec();
        let binding = match key.kind {
            KeyKind::Dice => Binding::Value(Term::DiceKey(index)),
            KeyKind::Keyword(_) => Binding::ChoiceKey(index, words.clone()),
            _ => Binding::Value(Term::Key(index)),
        };
        for name in [path, key.split_path().1] {
            self.scope.bind(name, binding.clone(), &entry.key_cell)?;
        }
        for word in words {
            self.scope.bind(&word, Binding::Word(word.clone()), &entry.key_cell)?;
        }
        self.model.keys.push(KeyDeclaration { key, default, annotations, cell: entry.key_cell.clone() });
        Ok(())
    }

    /// Binds the name of each counter, and returns the names with their entries.
    pub(super) fn declare_counters<'n>(&mut self, section: Option<&'n Node>) -> Result<Vec<(String, &'n Entry)>> {
        let Some(section) = section else { return Ok(Vec::new()) };
        let entries = section.read_entries("[counters]")?;
        check_count(entries.len(), MAX_COUNTER_COUNT, "counters", &section.cell)?;
        let mut counters = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let name = parse_new_name(&entry.key, &entry.key_cell).and_then(|name| {
                if self.scope.tallies.contains_key(&name) {
                    return Err(create_duplicate_error(&name, "a tally", &entry.key_cell));
                }
                let bound_paths = [format!("plan.min_{name}"), format!("plan.max_{name}")];
                if let Some(path) = bound_paths.iter().find(|path| self.scope.bindings.contains_key(*path)) {
                    return Err(create_duplicate_error(path, "a key, and is this counter's bound", &entry.key_cell));
                }
                self.scope.bind(&name, Binding::Value(Term::Counter(index)), &entry.key_cell).map(|()| name)
            });
            counters.extend(self.errors.record(name).map(|name| (name, entry)));
        }
        Ok(counters)
    }

    pub(super) fn read_counters(&mut self, counters: &[(String, &Entry)]) {
        for (name, entry) in counters {
            let fields = self
                .read_fields(&entry.node, &["start", "min", "max", "short_rest", "long_rest", "each_spell", "label"]);
            let counter = Counter {
                name: name.clone(),
                label: self.read_line(fields.get("label")).unwrap_or_else(|| humanize_name(name)),
                is_per_spell: self.read_flag(fields.get("each_spell")),
                start: self.read_expression(fields.get("start")),
                min: self.read_expression(fields.get("min")),
                max: self.read_expression(fields.get("max")),
                short_rest: self.read_expression(fields.get("short_rest")),
                long_rest: self.read_expression(fields.get("long_rest")),
                cell: entry.key_cell.clone(),
            };
            self.model.counters.push(counter);
        }
    }
}

fn parse_key_path(table: &Entry, entry: &Entry) -> Result<String> {
    let table_name = parse_declared_name(&table.key).map_err(|message| table.key_cell.create_error(message))?;
    if RESERVED_TABLES.iter().chain(&STRUCTURAL_TABLES).contains(&table_name.as_str()) {
        let error = entry.key_cell.create_error(format!("`{table_name}` is reserved by the scenario"));
        return Err(error.with_advice("put the key under `spell`, `caster`, `situation` or `rules`"));
    } else if normalize_name(&entry.key) == "value" && !Manual::TABLES.contains(&table_name.as_str()) {
        let error = table.key_cell.create_error(format!("the key `{table_name}` has no table"));
        return Err(error.with_advice(format!("write `spell.{table_name}` or `caster.{table_name}`")));
    }
    Ok(format!("{table_name}.{}", parse_new_name(&entry.key, &entry.key_cell)?))
}

fn declare_key(path: &str, value: &Node, kind: KeyKind) -> Result<(Key, KeyValue)> {
    let default = kind.parse_value(&value.read_line()?).map_err(|message| {
        value.cell.create_error(message).with_advice(match kind {
            KeyKind::Dice => "a key is an integer, a flag, dice, or a word from its `choices`".into(),
            _ => format!("give {}", kind.describe_valid_values()),
        })
    })?;
    Ok((create_key(path, kind, default.clone()), default))
}

fn infer_kind(value: &Node) -> Result<KeyKind> {
    match value.value {
        NodeValue::Number(_) => Ok(KeyKind::Integer(-MAX_KEY_MAGNITUDE..=MAX_KEY_MAGNITUDE)),
        NodeValue::Flag(_) => Ok(KeyKind::Flag),
        _ => value.read_line().map(|_| KeyKind::Dice),
    }
}

/// Returns the kind of a key with the default `value`, under the `min`, `max` or `choices` of `fields`.
fn read_restricted_kind(value: &Node, fields: &Fields<'_>) -> Result<KeyKind> {
    let kind = match fields.get("choices") {
        Some(choices) => read_choices(choices)?,
        None => infer_kind(value)?,
    };
    let [min, max] = [fields.get("min"), fields.get("max")];
    let Some(bound) = min.or(max) else { return Ok(kind) };
    let KeyKind::Integer(range) = kind else {
        return Err(bound.cell.create_error("`min` and `max` apply only to a key that is an integer"));
    };
    let min = min.map_or(Ok(*range.start()), Node::read_integer)?.max(*range.start());
    let max = max.map_or(Ok(*range.end()), Node::read_integer)?.min(*range.end());
    if min > max {
        return Err(bound.cell.create_error(format!("its `min`, {min}, is above its `max`, {max}")));
    }
    Ok(KeyKind::Integer(min..=max))
}

fn read_choices(choices: &Node) -> Result<KeyKind> {
    check_count(choices.as_list().len(), MAX_CHOICE_COUNT, "choices", &choices.cell)?;
    let mut words = Vec::new();
    for node in choices.as_list() {
        let word = parse_new_name(&node.read_line()?, &node.cell)?;
        if words.contains(&word) {
            return Err(create_duplicate_error(&word, "one of these choices", &node.cell));
        }
        words.push(word);
    }
    if words.is_empty() {
        return Err(choices.cell.create_error("`choices` is empty"));
    }
    Ok(KeyKind::Keyword(intern_words(&words)))
}

/// [`KeyKind::Keyword`] holds static text. Each distinct list is leaked once, however often its file is read.
fn intern_words(words: &[String]) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeSet<&'static [&'static str]>> = Mutex::new(BTreeSet::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(list) = lists.iter().find(|list| list.iter().eq(words)) {
        return list;
    }
    let list = &*words.iter().map(|word| &*word.clone().leak()).collect_vec().leak();
    lists.insert(list);
    list
}
