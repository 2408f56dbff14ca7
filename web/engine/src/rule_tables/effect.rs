//! An effect as its parts, which the page shows as a choice from a list and an amount.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use spellodds::scenario::rule_tables::{EffectParts, split_effect};
use spellodds_core::text::format_heading;
use tsify::Tsify;

use super::names::{NameKind, Names};

const END_EFFECTS: [(&str, &str); 2] = [("end_day", "End the day"), ("end_trial", "End the trial")];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    /// A bare name: a tally or an `end_` effect. With an amount, it adds that to the tally.
    Name,
    Add,
    Subtract,
    Assign,
    Let,
    Roll,
    /// Text that is not split. `amount` holds all of it.
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Effect {
    pub kind: EffectKind,
    pub name: String,
    pub amount: String,
}

/// An entry of the list of effects.
#[derive(Debug, Serialize, Tsify)]
pub struct EffectOption {
    pub group: &'static str,
    pub label: String,
    pub effect: Effect,
}

impl Effect {
    pub fn new(kind: EffectKind, name: &str, amount: &str) -> Self {
        Effect { kind, name: name.into(), amount: amount.into() }
    }

    pub fn parse(text: &str, names: &Names) -> Self {
        match split_effect(text) {
            Some(EffectParts::Name(name)) => Effect::new(EffectKind::Name, name, ""),
            Some(EffectParts::Add(name, amount)) if names.contains(NameKind::Tally, name) => {
                Effect::new(EffectKind::Name, name, amount)
            }
            Some(EffectParts::Add(name, amount)) => Effect::new(EffectKind::Add, name, amount),
            Some(EffectParts::Subtract(name, amount)) => Effect::new(EffectKind::Subtract, name, amount),
            Some(EffectParts::Assign(name, amount)) => Effect::new(EffectKind::Assign, name, amount),
            Some(EffectParts::Let(name, amount)) => Effect::new(EffectKind::Let, name, amount),
            Some(EffectParts::Roll(name)) => Effect::new(EffectKind::Roll, name, ""),
            None => Effect::new(EffectKind::Text, "", text),
        }
    }

    /// Returns the effect as the file has it.
    pub fn format_source(&self) -> String {
        let Effect { kind, name, amount } = self;
        match kind {
            EffectKind::Name if amount.trim().is_empty() => name.clone(),
            EffectKind::Name | EffectKind::Add => format!("{name} += {amount}"),
            EffectKind::Subtract => format!("{name} -= {amount}"),
            EffectKind::Assign => format!("{name} = {amount}"),
            EffectKind::Let => format!("let {name} = {amount}"),
            EffectKind::Roll => format!("roll {name}"),
            EffectKind::Text => amount.clone(),
        }
    }

    /// Returns the words that come before the amount.
    pub fn format_label(&self, names: &Names) -> String {
        let name = &self.name;
        match self.kind {
            EffectKind::Name if let Some((_, label)) = END_EFFECTS.iter().find(|(end, _)| end == name) => {
                (*label).into()
            }
            EffectKind::Name if self.has_amount(names) => format!("Add to {name}"),
            EffectKind::Name => format_heading(name),
            EffectKind::Add => format!("Raise {name} by"),
            EffectKind::Subtract => format!("Lower {name} by"),
            EffectKind::Assign => format!("Set {name} to"),
            EffectKind::Let => format!("Let {name} be"),
            EffectKind::Roll => format!("Roll on {name}"),
            EffectKind::Text => "Do".into(),
        }
    }

    /// Returns whether the page shows an input for the amount. A scorecard tally usually has none.
    pub fn has_amount(&self, names: &Names) -> bool {
        match self.kind {
            EffectKind::Name => {
                !self.amount.is_empty() || names.list(NameKind::Tally).any(|name| name.eq_ignore_ascii_case(&self.name))
            }
            EffectKind::Roll => false,
            _ => true,
        }
    }

    /// Returns whether the effect is a built-in one, or refers to a declared name of the right kind.
    pub fn is_resolved(&self, names: &Names) -> bool {
        match self.kind {
            EffectKind::Name => {
                names.contains(NameKind::Tally, &self.name) || END_EFFECTS.iter().any(|(end, _)| *end == self.name)
            }
            EffectKind::Add | EffectKind::Subtract | EffectKind::Assign => {
                names.contains(NameKind::Counter, &self.name)
            }
            EffectKind::Roll => names.contains(NameKind::Table, &self.name),
            EffectKind::Let => true,
            EffectKind::Text => false,
        }
    }
}

/// Lists every effect that the declared names allow.
pub fn list_effect_options(names: &Names) -> Vec<EffectOption> {
    let mut options = Vec::new();
    let mut add_option = |group, kind, name: &str, amount: &str| {
        let effect = Effect::new(kind, name, amount);
        options.push(EffectOption { group, label: effect.format_label(names), effect });
    };
    for name in Names::SCORECARD_TALLIES.iter().copied().chain(names.list(NameKind::Tally)).unique() {
        add_option("Tallies", EffectKind::Name, name, "");
    }
    for name in names.list(NameKind::Counter) {
        for kind in [EffectKind::Add, EffectKind::Subtract, EffectKind::Assign] {
            add_option("Counters", kind, name, "1");
        }
    }
    for name in names.list(NameKind::Table) {
        add_option("Tables", EffectKind::Roll, name, "");
    }
    for name in names.list(NameKind::Variable) {
        add_option("Working numbers", EffectKind::Let, name, "0");
    }
    for (name, _) in END_EFFECTS {
        add_option("Stopping", EffectKind::Name, name, "");
    }
    options
}
