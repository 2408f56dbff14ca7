//! Every change that the grids make to a file of rule tables. Comments and untouched lines are preserved.

use serde::{Deserialize, Serialize};
use spellodds::Result;
use spellodds::supplement::toml_items::{get_child, get_or_create_child, replace_value};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Key, Table, Value};
use tsify::Tsify;

use super::address::Address;
use super::effect::{Effect, EffectKind};
use super::list::ListEdit;
use super::names::{NameKind, Names, read_field};
use super::paste::{PastedRow, PastedTable};
use super::rename::rename_references;
use crate::files::toml_edits::{get_or_create, parse_document, remove_key, rename_key, stale_target_error};
use crate::files::toml_view::get_elements;

/// The order in which a new field is placed among the existing ones.
const ROOT_FIELDS: [&str; 7] = ["name", "tallies", "keys", "counters", "cast", "tables", "after"];
const TABLE_FIELDS: [&str; 5] = ["requires", "choose", "do", "roll", "rows"];
const INNER_FIELDS: [&str; 15] = [
    "name",
    "value",
    "total",
    "natural",
    "when",
    "label",
    "help",
    "do",
    "each_spell",
    "start",
    "min",
    "max",
    "choices",
    "short_rest",
    "long_rest",
];

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum RuleEdit {
    /// Writes `text` as typed, whether or not it is valid there.
    SetCell {
        address: Address,
        text: String,
    },
    /// Inserts an empty row at `index` of a table's rows or of `[[after]]`.
    InsertRow {
        rows: Address,
        index: usize,
    },
    AddEffect {
        effects: Address,
        effect: Effect,
    },
    SetEffect {
        address: Address,
        effect: Effect,
    },
    /// Removes a row, an effect or a declaration.
    Remove {
        address: Address,
    },
    MoveUp {
        address: Address,
    },
    /// Declares `name`. With `effects`, also appends an effect that uses it to that list.
    Declare {
        kind: NameKind,
        name: String,
        effects: Option<Address>,
    },
    /// Renames a declaration, and every reference to it.
    Rename {
        address: Address,
        name: String,
    },
    /// Inserts the rows of `text` at `index` of `table`, or replaces all of its rows if `index` is `None`.
    Paste {
        table: Address,
        index: Option<usize>,
        text: String,
    },
}

impl RuleEdit {
    /// Returns `text` with this edit applied.
    pub fn apply(&self, text: &str) -> Result<String> {
        let mut document = parse_document(text)?;
        let root = document.as_item_mut();
        match self {
            RuleEdit::SetCell { address, text } => set_cell(root, address, text)?,
            RuleEdit::InsertRow { rows, index } => insert_rows(root, rows, *index, vec![InlineTable::new()])?,
            RuleEdit::AddEffect { effects, effect } => add_effect(root, effects, effect)?,
            RuleEdit::SetEffect { address, effect } => set_effect(root, address, &effect.format_source())?,
            RuleEdit::Remove { address } => remove_item(root, address)?,
            RuleEdit::MoveUp { address } => {
                let (list, index) = address.split_index().ok_or_else(stale_target_error)?;
                ListEdit::MoveUp(index).apply(get_item_mut(root, &list)?)?;
            }
            RuleEdit::Declare { kind, name, effects } => declare_name(root, *kind, name, effects.as_ref())?,
            RuleEdit::Rename { address, name } => rename_declaration(root, address, name)?,
            RuleEdit::Paste { table, index, text } => paste_rows(root, table, *index, text)?,
        }
        Ok(document.to_string())
    }
}

/// Returns the item at `address`. A missing field is created empty, at its conventional index among its siblings.
fn get_item_mut<'a>(root: &'a mut Item, address: &Address) -> Result<&'a mut Item> {
    let Some((parent_address, field)) = address.split_key() else {
        return get_or_create(root, &address.to_path_segments());
    };
    let is_inline = parent_address
        .split_key()
        .is_some_and(|(grandparent, _)| grandparent.find_item(root).is_some_and(Item::is_value));
    let parent = get_item_mut(root, &parent_address)?;
    if parent.is_none() {
        let mut table = Table::new();
        table.set_implicit(true);
        // A group of keys is written as `spell.tier = 1`.
        table.set_dotted(parent_address.get_section() == "keys" && parent_address.0.len() == 2);
        *parent = if is_inline { InlineTable::new().into() } else { table.into() };
    }
    if get_child(parent, field).is_none() {
        let field_order: &[&str] = match (parent_address.get_section(), parent_address.0.len()) {
            (_, 0) => &ROOT_FIELDS,
            ("cast", 1) | ("tables", 2) => &TABLE_FIELDS,
            ("keys", 1 | 2) | (_, 1) => &[],
            _ => &INNER_FIELDS,
        };
        insert_in_order(parent, field, field_order)?;
    }
    get_or_create_child(parent, field).ok_or_else(stale_target_error)
}

/// Reserves an entry for `field` before the first existing field that follows it in `field_order`.
fn insert_in_order(parent: &mut Item, field: &str, field_order: &[&str]) -> Result<()> {
    let later_fields: Vec<&str> = field_order.iter().copied().skip_while(|name| *name != field).collect();
    let table = parent.as_table_like_mut().ok_or_else(stale_target_error)?;
    let successors = table.iter().skip_while(|(name, _)| !later_fields.contains(name));
    let successors: Vec<(Key, Item)> = successors
        .filter_map(|(name, _)| table.get_key_value(name))
        .map(|(key, item)| (key.clone(), item.clone()))
        .collect();
    successors.iter().for_each(|(key, _)| drop(table.remove(key.get())));
    table.entry(field).or_insert(Item::None);
    for (key, mut item) in successors {
        // A header on the file's first line has no blank line above it.
        if let Some(decor) = item.as_table_mut().map(Table::decor_mut)
            && decor.prefix().is_some_and(|prefix| prefix.as_str() == Some(""))
        {
            decor.set_prefix("\n");
        }
        table.entry_format(&key).or_insert(item);
    }
    if let Some(table) = parent.as_inline_table_mut() {
        table.fmt();
    }
    Ok(())
}

/// Converts a cell's text to a value that reads back as the same text.
fn parse_cell(field: &str, text: &str) -> Value {
    match field {
        "name" | "label" | "help" => text.into(),
        "choices" => text.split(',').map(str::trim).filter(|word| !word.is_empty()).collect(),
        "value" | "choose" | "each_spell" if let Ok(flag) = text.trim().parse::<bool>() => flag.into(),
        _ if let Ok(number) = text.trim().parse::<i64>()
            && (number.to_string() == text.trim() || field == "value") =>
        {
            number.into()
        }
        _ => text.into(),
    }
}

fn set_cell(root: &mut Item, address: &Address, text: &str) -> Result<()> {
    let (owner_address, field) = address.split_key().ok_or_else(stale_target_error)?;
    let shorthand_field = owner_address.get_shorthand_field();
    if text.trim().is_empty() && shorthand_field != Some(field) {
        return clear_cell(root, address);
    }
    let owner = get_item_mut(root, &owner_address)?;
    if let Some(shorthand_field) = shorthand_field
        && let Some(value) = owner.as_value().filter(|value| !value.is_inline_table())
    {
        if field == shorthand_field {
            replace_value(owner, parse_cell(field, text));
            return Ok(());
        }
        let table = InlineTable::from_iter([(shorthand_field, value.clone().decorated(" ", " "))]);
        replace_value(owner, table.into());
    }
    replace_value(get_item_mut(root, address)?, parse_cell(field, text));
    Ok(())
}

/// Removes a field. If it has a comment, which would be removed with it, it is set to a value that means "absent".
fn clear_cell(root: &mut Item, address: &Address) -> Result<()> {
    let (owner_address, field) = address.split_key().ok_or_else(stale_target_error)?;
    let Some(item) = address.find_item(root) else { return Ok(()) };
    let owner = owner_address.find_item(root).and_then(Item::as_table_like);
    let key_prefix = owner.and_then(|table| table.key(field)?.leaf_decor().prefix());
    let value_suffix = item.as_value().and_then(|value| value.decor().suffix());
    if key_prefix.into_iter().chain(value_suffix).any(|raw| raw.as_str().is_some_and(|text| text.contains('#'))) {
        let absent_value = match field {
            "choose" | "each_spell" => false.into(),
            "do" | "choices" => Array::new().into(),
            _ => "".into(),
        };
        replace_value(get_item_mut(root, address)?, absent_value);
    } else {
        remove_key(get_item_mut(root, &owner_address)?, field);
    }
    Ok(())
}

fn insert_rows(root: &mut Item, address: &Address, index: usize, rows: Vec<InlineTable>) -> Result<()> {
    let list = get_item_mut(root, address)?;
    if list.is_none() && address.get_section() == "after" {
        *list = ArrayOfTables::new().into();
    }
    ListEdit::Insert(index, rows.into_iter().map(Value::from).collect()).apply(list)
}

fn add_effect(root: &mut Item, address: &Address, effect: &Effect) -> Result<()> {
    let list = get_item_mut(root, address)?;
    if list.is_none() {
        replace_value(list, effect.format_source().into());
        return Ok(());
    }
    ListEdit::Insert(usize::MAX, vec![effect.format_source().into()]).apply(list)
}

fn set_effect(root: &mut Item, address: &Address, source: &str) -> Result<()> {
    let (list_address, index) = address.split_index().ok_or_else(stale_target_error)?;
    let is_bare = index == 0 && list_address.find_item(root).is_some_and(|list| !list.is_array());
    replace_value(get_item_mut(root, if is_bare { &list_address } else { address })?, source.into());
    Ok(())
}

fn remove_item(root: &mut Item, address: &Address) -> Result<()> {
    if let Some((list_address, index)) = address.split_index() {
        let list = get_item_mut(root, &list_address)?;
        ListEdit::Remove(index).apply(list)?;
        if list.as_array().is_some_and(Array::is_empty) && list_address.split_key().is_some_and(|(_, key)| key == "do")
        {
            clear_cell(root, &list_address)?;
        }
        return Ok(());
    }
    let (parent_address, name) = address.split_key().ok_or_else(stale_target_error)?;
    remove_key(get_item_mut(root, &parent_address)?, name);
    Ok(())
}

fn get_key_address(key_path: &str) -> Address {
    key_path.split('.').fold(Address::from_key("keys"), |address, part| address.join_key(part))
}

fn declare_name(root: &mut Item, kind: NameKind, input: &str, effects: Option<&Address>) -> Result<()> {
    let name = Names::read(root).check_new_name(kind, input, None)?;
    let effect = match kind {
        NameKind::Key => {
            replace_value(get_item_mut(root, &get_key_address(&name))?, 1.into());
            return Ok(());
        }
        NameKind::Counter => {
            let counter = get_item_mut(root, &Address::from_key("counters").join_key(&name))?;
            replace_value(counter, InlineTable::new().into());
            Effect::new(EffectKind::Add, &name, "1")
        }
        NameKind::Tally => {
            let tallies = get_item_mut(root, &Address::from_key("tallies"))?;
            if tallies.is_array_of_tables() {
                let table = InlineTable::from_iter([("name", name.as_str())]);
                ListEdit::Insert(usize::MAX, vec![table.into()]).apply(tallies)?;
            } else {
                ListEdit::Insert(usize::MAX, vec![name.as_str().into()]).apply(tallies)?;
            }
            Effect::new(EffectKind::Name, &name, "")
        }
        NameKind::Table => {
            let rows = Address::from_key("tables").join_key(&name).join_key("rows");
            insert_rows(root, &rows, 0, vec![InlineTable::new()])?;
            Effect::new(EffectKind::Roll, &name, "")
        }
        NameKind::Variable => Effect::new(EffectKind::Let, &name, "0"),
    };
    effects.map_or(Ok(()), |effects| add_effect(root, effects, &effect))
}

fn rename_declaration(root: &mut Item, address: &Address, input: &str) -> Result<()> {
    let names = Names::read(root);
    let declaration = names.find(address).ok_or_else(stale_target_error)?;
    let kind = declaration.kind;
    let new_name = names.check_new_name(kind, input, Some(address))?;
    let item = declaration.item.clone();
    for (address, text) in rename_references(root, &names, declaration, &new_name) {
        if address.split_index().is_some() {
            set_effect(root, &address, &text)?
        } else {
            set_cell(root, &address, &text)?
        }
    }
    let Some((parent_address, old_key)) = address.split_key() else {
        return if kind == NameKind::Tally { set_cell(root, &address.join_key("name"), &new_name) } else { Ok(()) };
    };
    let new_address =
        if kind == NameKind::Key { get_key_address(&new_name) } else { parent_address.join_key(&new_name) };
    match new_address.split_key() {
        Some((new_parent, new_key)) if new_parent == parent_address => {
            rename_key(get_item_mut(root, &parent_address)?, old_key, new_key)
        }
        _ => move_key(root, address, &new_address, item),
    }
}

/// Moves a key to another group, with the comment above it.
fn move_key(root: &mut Item, old_address: &Address, new_address: &Address, item: Item) -> Result<()> {
    let (old_parent, old_key) = old_address.split_key().ok_or_else(stale_target_error)?;
    let (new_parent, new_key) = new_address.split_key().ok_or_else(stale_target_error)?;
    let decor = old_parent.find_item(root).and_then(|group| Some(group.as_table()?.key(old_key)?.leaf_decor().clone()));
    remove_item(root, old_address)?;
    let value = item.into_value().map_err(|_| stale_target_error())?;
    *get_item_mut(root, new_address)? = value.into();
    let group = get_item_mut(root, &new_parent)?;
    if let Some(table) = group.as_inline_table_mut() {
        table.fmt();
    } else if let Some(decor) = decor
        && let Some(mut key) = group.as_table_mut().and_then(|table| table.key_mut(new_key))
    {
        *key.leaf_decor_mut() = decor;
    }
    Ok(())
}

fn paste_rows(root: &mut Item, table: &Address, index: Option<usize>, text: &str) -> Result<()> {
    let pasted = PastedTable::parse(text, &Names::read(root))?;
    let has_roll = table.find_item(root).is_some_and(|item| !read_field(item, table, "roll").trim().is_empty());
    if let Some(roll) = &pasted.roll
        && !has_roll
    {
        set_cell(root, &table.join_key("roll"), roll)?;
    }
    let rows = table.join_key("rows");
    let list = rows.find_item(root).map(get_elements).unwrap_or_default();
    // An empty row at `index` is the one that was added to paste into.
    let removed = match index {
        Some(index) if list.get(index).and_then(|row| row.as_table_like()).is_some_and(|row| row.is_empty()) => {
            index..index + 1
        }
        Some(index) => index..index,
        None => 0..list.len(),
    };
    insert_rows(root, &rows, removed.end, pasted.rows.iter().map(build_row).collect())?;
    removed.rev().try_for_each(|index| remove_item(root, &rows.join_index(index)))
}

fn build_row(row: &PastedRow) -> InlineTable {
    let cells = [("total", &row.total), ("natural", &row.natural), ("when", &row.when), ("label", &row.label)];
    let filled_cells = cells.into_iter().filter(|(_, text)| !text.is_empty());
    let mut table: InlineTable = filled_cells.map(|(field, text)| (field, parse_cell(field, text))).collect();
    match &row.effects[..] {
        [] => None,
        [effect] => table.insert("do", effect.into()),
        effects => table.insert("do", effects.iter().collect()),
    };
    table
}
