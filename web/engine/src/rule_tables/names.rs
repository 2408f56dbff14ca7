//! The names that a file of rule tables declares.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use spellodds::rules::TallyInfo;
use spellodds::scenario::rule_tables::{BUILT_IN_NAMES, EffectParts, check_name, split_effect};
use spellodds::{Error, Result};
use spellodds_core::text::normalize_name;
use toml_edit::Item;
use tsify::Tsify;

use super::address::Address;
use crate::files::toml_view::{format_item, get_child, get_elements};
use crate::form::select_option::SelectOption;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum NameKind {
    Key,
    Counter,
    Tally,
    Table,
    /// The name of a `let`.
    Variable,
}

impl NameKind {
    /// Only `roll` names a table, and only an effect's target names a tally, where it could also be a counter.
    fn shares_namespace(self, other: NameKind) -> bool {
        match (self, other) {
            (NameKind::Table, _) | (_, NameKind::Table) => self == other,
            (NameKind::Tally, other) | (other, NameKind::Tally) => matches!(other, NameKind::Tally | NameKind::Counter),
            _ => true,
        }
    }

    pub fn get_noun(self) -> &'static str {
        match self {
            NameKind::Key => "key",
            NameKind::Counter => "counter",
            NameKind::Tally => "tally",
            NameKind::Table => "table",
            NameKind::Variable => "working number",
        }
    }
}

pub struct Declaration<'a> {
    pub kind: NameKind,
    /// For a key, its whole path.
    pub name: String,
    pub address: Address,
    pub item: &'a Item,
}

pub struct Names<'a> {
    pub declarations: Vec<Declaration<'a>>,
}

/// Returns the part of a key's path after its last dot.
pub fn get_last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub fn is_same_name(left: &str, right: &str) -> bool {
    normalize_name(left) == normalize_name(right)
}

/// Returns the elements of the list `field` of `table`, with their addresses. `address` is that of `table`.
pub fn list_elements<'a>(table: &'a Item, address: &Address, field: &str) -> Vec<(Address, &'a Item)> {
    let list_address = address.join_key(field);
    let elements = get_child(table, field).map(get_elements).unwrap_or_default();
    elements.into_iter().enumerate().map(|(index, item)| (list_address.join_index(index), item)).collect()
}

/// Returns the text of a declaration's `field`, which a bare value may be shorthand for.
pub fn read_field(item: &Item, address: &Address, field: &str) -> String {
    let is_shorthand = !item.is_table_like() && address.get_shorthand_field() == Some(field);
    if is_shorthand { format_item(item) } else { get_child(item, field).map(format_item).unwrap_or_default() }
}

fn list_entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// Returns every table, row and `[[after]]`: the items that may have a `do`.
pub fn list_effect_owners(root: &Item) -> Vec<(Address, &Item)> {
    let cast = get_child(root, "cast").map(|table| (Address::from_key("cast"), table));
    let named = list_entries(get_child(root, "tables"));
    let mut owners = list_elements(root, &Address::default(), "after");
    for (address, table) in
        cast.into_iter().chain(named.map(|(name, table)| (Address::from_key("tables").join_key(name), table)))
    {
        owners.extend(list_elements(table, &address, "rows"));
        owners.push((address, table));
    }
    owners
}

impl<'a> Names<'a> {
    /// The tallies that need no declaration, and that an effect can add to.
    pub const SCORECARD_TALLIES: &'static [&'static str] = TallyInfo::SHARED.split_at(1).1;

    pub fn read(root: &'a Item) -> Self {
        let mut names = Names { declarations: Vec::new() };
        for (group, item) in list_entries(get_child(root, "keys")) {
            let address = Address::from_key("keys").join_key(group);
            let is_group = ["spell", "caster"].contains(&group) || get_child(item, "value").is_none();
            if is_group && item.is_table_like() {
                for (name, item) in list_entries(Some(item)) {
                    names.add(NameKind::Key, format!("{group}.{name}"), address.join_key(name), item);
                }
            } else {
                names.add(NameKind::Key, group.into(), address, item);
            }
        }
        for (kind, section) in [(NameKind::Counter, "counters"), (NameKind::Table, "tables")] {
            for (name, item) in list_entries(get_child(root, section)) {
                names.add(kind, name.into(), Address::from_key(section).join_key(name), item);
            }
        }
        for (address, item) in list_elements(root, &Address::default(), "tallies") {
            names.add(NameKind::Tally, read_field(item, &address, "name"), address, item);
        }
        for (address, owner) in list_effect_owners(root) {
            for (address, item) in list_elements(owner, &address, "do") {
                if let Some(EffectParts::Let(name, _)) = item.as_str().and_then(split_effect) {
                    names.add(NameKind::Variable, name.into(), address, item);
                }
            }
        }
        names
    }

    fn add(&mut self, kind: NameKind, name: String, address: Address, item: &'a Item) {
        self.declarations.push(Declaration { kind, name, address, item });
    }

    pub fn filter(&self, kind: NameKind) -> impl Iterator<Item = &Declaration<'a>> {
        self.declarations.iter().filter(move |declaration| declaration.kind == kind)
    }

    pub fn list(&self, kind: NameKind) -> impl Iterator<Item = &str> {
        self.filter(kind).map(|declaration| declaration.name.as_str()).unique()
    }

    pub fn find(&self, address: &Address) -> Option<&Declaration<'a>> {
        self.declarations.iter().find(|declaration| declaration.address == *address)
    }

    pub fn contains(&self, kind: NameKind, name: &str) -> bool {
        let built_in = if kind == NameKind::Tally { Self::SCORECARD_TALLIES } else { &[] };
        let declared = self.filter(kind).map(|declaration| declaration.name.as_str());
        built_in.iter().copied().chain(declared).any(|declared| is_same_name(declared, name))
    }

    /// Converts `input` to a name, and returns an error if that is invalid or taken by anything but `renamed`.
    pub fn check_new_name(&self, kind: NameKind, input: &str, renamed: Option<&Address>) -> Result<String> {
        let name = input.split('.').map(normalize_name).join(".");
        let last_part = if kind == NameKind::Key { get_last_part(&name) } else { &name };
        if last_part.is_empty() {
            return Err(Error::input(format!("a {} needs a name", kind.get_noun())));
        }
        check_name(last_part).map_err(Error::input)?;
        if kind == NameKind::Key && name.split('.').filter(|part| !part.is_empty()).count() != 2 {
            return Err(Error::input(format!("`{name}` is not a key path with two parts"))
                .with_advice(format!("write `spell.{last_part}` or `caster.{last_part}`")));
        }
        let conflict = self.declarations.iter().find(|other| {
            Some(&other.address) != renamed
                && kind.shares_namespace(other.kind)
                && is_same_name(get_last_part(&other.name), last_part)
        });
        if let Some(other) = conflict {
            return Err(Error::input(format!("there is already a {} `{}`", other.kind.get_noun(), other.name)));
        }
        let reserved = match kind {
            NameKind::Table => &["cast"],
            NameKind::Tally | NameKind::Counter => &TallyInfo::SHARED[..],
            NameKind::Key | NameKind::Variable => &[],
        };
        if reserved.iter().any(|reserved| is_same_name(reserved, last_part)) {
            return Err(Error::input(format!("every system already has `{last_part}`")));
        }
        Ok(name)
    }

    /// Lists the names that an expression can use.
    pub fn list_completions(&self) -> Vec<SelectOption> {
        let mut completions = Vec::new();
        for key in self.filter(NameKind::Key) {
            let last_part = get_last_part(&key.name);
            let is_ambiguous = self.list(NameKind::Key).filter(|name| get_last_part(name) == last_part).count() > 1;
            let name = if is_ambiguous { &key.name } else { last_part };
            let label = read_field(key.item, &key.address, "label");
            completions.push(SelectOption::new(name, name, if label.is_empty() { &key.name } else { &label }));
            for (_, choice) in list_elements(key.item, &key.address, "choices") {
                let word = format_item(choice);
                completions.push(SelectOption::new(&word, &word, format!("a choice of {name}")));
            }
        }
        for kind in [NameKind::Counter, NameKind::Variable] {
            completions.extend(self.list(kind).map(|name| SelectOption::new(name, name, kind.get_noun())));
        }
        completions.extend(BUILT_IN_NAMES.map(|(name, help)| SelectOption::new(name, name, help)));
        completions
    }
}
