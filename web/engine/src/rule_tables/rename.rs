//! Finds the cells that refer to a declaration, and rewrites them for a new name.

use itertools::Itertools;
use toml_edit::Item;

use super::address::Address;
use super::effect::{Effect, EffectKind};
use super::names::{
    Declaration, NameKind, Names, get_last_part, is_same_name, list_effect_owners, list_elements, read_field,
};
use crate::files::toml_view::format_item;

const EXPRESSION_FIELDS: [&str; 8] = ["requires", "roll", "when", "start", "min", "max", "short_rest", "long_rest"];

/// Returns the address and the new text of every cell and effect that names `declaration`.
pub fn rename_references(
    root: &Item,
    names: &Names,
    declaration: &Declaration,
    new_name: &str,
) -> Vec<(Address, String)> {
    let mut changes = Vec::new();
    let counters = names.filter(NameKind::Counter).map(|counter| (counter.address.clone(), counter.item));
    for (address, owner) in list_effect_owners(root).into_iter().chain(counters) {
        for field in EXPRESSION_FIELDS {
            let text = read_field(owner, &address, field);
            let new_text = rename_in_expression(&text, declaration, new_name);
            if new_text != text {
                changes.push((address.join_key(field), new_text));
            }
        }
        for (address, item) in list_elements(owner, &address, "do") {
            let effect = Effect::parse(&format_item(item), names);
            let new_effect = rename_in_effect(&effect, declaration, new_name);
            if new_effect != effect {
                changes.push((address, new_effect.format_source()));
            }
        }
    }
    changes
}

fn rename_in_effect(effect: &Effect, declaration: &Declaration, new_name: &str) -> Effect {
    let is_target = is_same_name(&effect.name, &declaration.name)
        && match effect.kind {
            EffectKind::Roll => declaration.kind == NameKind::Table,
            EffectKind::Name => declaration.kind == NameKind::Tally,
            _ => matches!(declaration.kind, NameKind::Counter | NameKind::Variable),
        };
    let name = if is_target { new_name } else { &effect.name };
    Effect::new(effect.kind, name, &rename_in_expression(&effect.amount, declaration, new_name))
}

/// Replaces each name that denotes `declaration`. A key stays as it was written: a whole path, or its last part.
fn rename_in_expression(text: &str, declaration: &Declaration, new_name: &str) -> String {
    if matches!(declaration.kind, NameKind::Table | NameKind::Tally) {
        return text.into();
    }
    let rename_token = |token: String| {
        if !token.starts_with(char::is_alphabetic) {
            token
        } else if is_same_name(&token, get_last_part(&declaration.name)) {
            get_last_part(new_name).to_owned()
        } else if is_same_name(&token, &declaration.name) {
            new_name.to_owned()
        } else {
            token
        }
    };
    // A single dot is part of a key's path, and two are a range.
    let mut operands = text.split("..").map(|operand| {
        let runs = operand.chars().chunk_by(|&character| character.is_alphanumeric() || matches!(character, '_' | '.'));
        runs.into_iter().map(|(_, run)| rename_token(run.collect())).collect::<String>()
    });
    operands.join("..")
}
