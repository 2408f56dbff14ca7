//! A file of rule tables as grids of text cells.

use serde::Serialize;
use toml_edit::{DocumentMut, Item};
use tsify::Tsify;

use super::address::Address;
use super::effect::{Effect, EffectOption, list_effect_options};
use super::names::{NameKind, Names, list_elements, read_field};
use crate::files::toml_view::{format_item, get_child};
use crate::form::select_option::SelectOption;

/// The field, label, placeholder and input of each cell of a declaration.
type FieldSpec = (&'static str, &'static str, &'static str, CellInput);

const KEY_FIELDS: [FieldSpec; 6] = [
    ("value", "Default", "3, 1d6 or true", CellInput::Text),
    ("label", "Label", "", CellInput::Text),
    ("min", "Least", "no limit", CellInput::Text),
    ("max", "Most", "no limit", CellInput::Text),
    ("choices", "Choices", "words, with commas", CellInput::Text),
    ("help", "Help", "", CellInput::Text),
];
const COUNTER_FIELDS: [FieldSpec; 7] = [
    ("start", "Starts at", "0", CellInput::Expression),
    ("long_rest", "After a long rest", "unchanged", CellInput::Expression),
    ("min", "Least", "0", CellInput::Expression),
    ("max", "Most", "no limit", CellInput::Expression),
    ("short_rest", "After a short rest", "unchanged", CellInput::Expression),
    ("label", "Label", "", CellInput::Text),
    ("each_spell", "One for each spell", "", CellInput::Checkbox),
];
const TALLY_FIELDS: [FieldSpec; 2] = [("label", "Label", "", CellInput::Text), ("help", "Help", "", CellInput::Text)];

#[derive(Debug, Serialize, Tsify)]
pub struct RulesView {
    pub name: RuleCell,
    /// `[cast]` is first, even if the file lacks it.
    pub tables: Vec<RuleTableView>,
    pub after: RuleRows,
    pub keys: Vec<DeclarationView>,
    pub counters: Vec<DeclarationView>,
    pub tallies: Vec<DeclarationView>,
    pub effect_options: Vec<EffectOption>,
    pub completions: Vec<SelectOption>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RuleCell {
    pub address: Address,
    pub text: String,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RuleTableView {
    pub address: Address,
    pub name: String,
    /// Only `[cast]` has it.
    pub requires: Option<RuleCell>,
    pub effects: EffectList,
    pub roll: RuleCell,
    pub choose: RuleCell,
    pub rows: RuleRows,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RuleRows {
    pub address: Address,
    pub items: Vec<RuleRow>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct RuleRow {
    pub address: Address,
    pub total: RuleCell,
    pub natural: RuleCell,
    pub when: RuleCell,
    pub label: RuleCell,
    pub effects: EffectList,
}

#[derive(Debug, Serialize, Tsify)]
pub struct EffectList {
    pub address: Address,
    pub items: Vec<EffectView>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct EffectView {
    pub address: Address,
    pub effect: Effect,
    pub label: String,
    pub has_amount: bool,
    pub source: String,
}

#[derive(Debug, Serialize, Tsify)]
pub struct DeclarationView {
    pub address: Address,
    pub name: String,
    /// The most used come first.
    pub fields: Vec<DeclarationField>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct DeclarationField {
    pub label: &'static str,
    pub placeholder: &'static str,
    pub input: CellInput,
    pub cell: RuleCell,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum CellInput {
    Text,
    /// Text with completion of names.
    Expression,
    /// The text is `true` if it is checked.
    Checkbox,
}

impl RulesView {
    /// Returns `None` if `text` is not valid TOML.
    pub fn parse(text: &str) -> Option<Self> {
        let document: DocumentMut = text.parse().ok()?;
        let root = document.as_item();
        let names = Names::read(root);
        let cast_address = Address::from_key("cast");
        let cast_item = get_child(root, "cast").unwrap_or(&Item::None);
        let cast = RuleTableView {
            requires: Some(read_cell(cast_item, &cast_address, "requires")),
            ..read_table(cast_item, &cast_address, "cast", &names)
        };
        let named_tables =
            names.filter(NameKind::Table).map(|table| read_table(table.item, &table.address, &table.name, &names));
        Some(RulesView {
            name: read_cell(root, &Address::default(), "name"),
            tables: [cast].into_iter().chain(named_tables).collect(),
            after: read_rows(root, &Address::default(), "after", &names),
            keys: read_declarations(&names, NameKind::Key, &KEY_FIELDS),
            counters: read_declarations(&names, NameKind::Counter, &COUNTER_FIELDS),
            tallies: read_declarations(&names, NameKind::Tally, &TALLY_FIELDS),
            effect_options: list_effect_options(&names),
            completions: names.list_completions(),
        })
    }
}

fn read_cell(owner: &Item, address: &Address, field: &str) -> RuleCell {
    RuleCell { address: address.join_key(field), text: read_field(owner, address, field) }
}

fn read_table(table: &Item, address: &Address, name: &str, names: &Names) -> RuleTableView {
    RuleTableView {
        address: address.clone(),
        name: name.into(),
        requires: None,
        effects: read_effects(table, address, names),
        roll: read_cell(table, address, "roll"),
        choose: read_cell(table, address, "choose"),
        rows: read_rows(table, address, "rows", names),
    }
}

fn read_rows(owner: &Item, owner_address: &Address, field: &str, names: &Names) -> RuleRows {
    let read_row = |(address, row): (Address, &Item)| RuleRow {
        total: read_cell(row, &address, "total"),
        natural: read_cell(row, &address, "natural"),
        when: read_cell(row, &address, "when"),
        label: read_cell(row, &address, "label"),
        effects: read_effects(row, &address, names),
        address,
    };
    let items = list_elements(owner, owner_address, field).into_iter().map(read_row).collect();
    RuleRows { address: owner_address.join_key(field), items }
}

fn read_effects(owner: &Item, owner_address: &Address, names: &Names) -> EffectList {
    let read_effect = |(address, item): (Address, &Item)| {
        let source = format_item(item);
        let effect = Effect::parse(&source, names);
        EffectView { address, label: effect.format_label(names), has_amount: effect.has_amount(names), effect, source }
    };
    let items = list_elements(owner, owner_address, "do").into_iter().map(read_effect).collect();
    EffectList { address: owner_address.join_key("do"), items }
}

fn read_declarations(names: &Names, kind: NameKind, specs: &[FieldSpec]) -> Vec<DeclarationView> {
    let mut views = Vec::new();
    for declaration in names.filter(kind) {
        let fields = specs.iter().map(|&(field, label, placeholder, input)| {
            let cell = read_cell(declaration.item, &declaration.address, field);
            DeclarationField { label, placeholder, input, cell }
        });
        views.push(DeclarationView {
            address: declaration.address.clone(),
            name: declaration.name.clone(),
            fields: fields.collect(),
        });
    }
    views
}
