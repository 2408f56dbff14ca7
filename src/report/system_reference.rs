//! The reference document of a system, which `spellodds rules` prints.

use super::document::{Block, Cell, Document, Table};
use super::scenario_export::{MULTIPLE_SPELLS_HELP, get_entry_keys};
use crate::rules::{Key, KeyDefault, Manual};

fn describe_default(key: &Key) -> String {
    match &key.default {
        KeyDefault::Required => "required".into(),
        KeyDefault::Optional => "optional".into(),
        KeyDefault::Constant(value) => value.to_toml(),
        KeyDefault::Derived(description, _) => (*description).into(),
    }
}

fn build_text_table<const N: usize>(
    title: String,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Block {
    let rows = rows.map(|row| row.map(Cell::Text).into()).collect();
    Block::Table(Table { title, header: header.map(String::from).into(), rows, notes: Vec::new() })
}

fn build_key_table<'a>(title: String, keys: impl Iterator<Item = &'a Key>) -> Block {
    let rows = keys
        .map(|key| [key.path.clone(), key.help.to_string(), key.kind.describe_valid_values(), describe_default(key)]);
    build_text_table(title, ["Key", "Meaning", "Allowed", "Default"], rows)
}

/// Returns the sections on rulings, base-game facts and what is not modelled, omitting empty ones.
pub(super) fn build_rulings(manual: &Manual) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (title, items) in [("Rulings", manual.rulings), ("From the base game", manual.base_game)] {
        if !items.is_empty() {
            blocks.extend([Block::Heading(title.into()), Block::List(items.iter().map(|&item| item.into()).collect())]);
        }
    }
    if !manual.not_modelled.is_empty() {
        blocks.extend([Block::Heading("Not modelled".into()), Block::Paragraph(manual.not_modelled.into())]);
    }
    blocks
}

/// Builds the document of a system's keys, tallies and rulings.
pub fn build_reference(manual: &Manual) -> Document {
    let mut blocks = vec![
        Block::Heading(manual.title.clone()),
        Block::Paragraph(manual.summary.into()),
        Block::Code(format!("system = \"{}\"", manual.name)),
        build_key_table("Keys".into(), manual.keys.iter()),
        Block::Paragraph(MULTIPLE_SPELLS_HELP.into()),
    ];
    for key in manual.keys.iter() {
        blocks.extend(
            get_entry_keys(key).map(|keys| build_key_table(format!("Keys of each entry of {}", key.path), keys)),
        );
    }
    let tallies = manual.tallies.iter().map(|info| {
        let fallback = if info.description.is_some() { "as its rules tally it" } else { "not in these rules" };
        [info.name.clone(), info.nonempty_description().unwrap_or(fallback).into()]
    });
    blocks.push(build_text_table("Tallies".into(), ["Tally", "What it counts"], tallies));
    blocks.extend(build_rulings(manual));
    Document { title: manual.title.clone(), blocks }
}
