//! A file of rule tables, with its names resolved.

use spellodds_core::rules::{FaceStatistic, Key, KeyValue, Tally, TallyInfo};

use super::cell::Cell;
use super::term::{TOTAL_INDEX, Term};
use crate::runtime::call::CallKind;
use crate::runtime::faces::format_statistic;
use crate::runtime::ranges::RangeSet;

/// The index of `[cast]` in [`RuleModel::tables`].
pub const CAST_INDEX: usize = 0;

#[derive(Default)]
pub struct RuleModel {
    pub title: String,
    /// Indexed by [`Tally`]. A tally that no effect adds to has no description.
    pub tallies: Vec<TallyDeclaration>,
    pub keys: Vec<KeyDeclaration>,
    pub counters: Vec<Counter>,
    /// The names that `let` sets.
    pub locals: Vec<String>,
    /// Element `index` is the roll value `index + 1`.
    pub statistics: Vec<FaceStatistic>,
    pub requires: Option<Expression>,
    pub tables: Vec<Table>,
    pub after: Vec<Row>,
}

pub struct TallyDeclaration {
    pub info: TallyInfo,
    /// The label and the help, as written.
    pub annotations: Annotations,
    /// `None` for a scorecard tally.
    pub cell: Option<Cell>,
}

#[derive(Clone, Default)]
pub struct Annotations {
    pub label: Option<String>,
    pub help: Option<String>,
}

pub struct KeyDeclaration {
    pub key: Key,
    pub default: KeyValue,
    pub annotations: Annotations,
    pub cell: Cell,
}

pub struct Counter {
    pub name: String,
    pub label: String,
    pub is_per_spell: bool,
    pub start: Option<Expression>,
    pub min: Option<Expression>,
    pub max: Option<Expression>,
    pub short_rest: Option<Expression>,
    pub long_rest: Option<Expression>,
    pub cell: Cell,
}

pub struct Table {
    /// As written.
    pub name: String,
    pub effects: Vec<Effect>,
    pub roll: Option<Expression>,
    pub rows: Vec<Row>,
    pub is_choice: bool,
    pub cell: Cell,
    /// Where a result that no row matches is reported.
    pub result_cell: Cell,
}

pub struct Row {
    pub total: Option<RangeTest>,
    pub natural: Option<RangeTest>,
    pub when: Option<Expression>,
    pub label: String,
    pub effects: Vec<Effect>,
    pub cell: Cell,
}

/// A row's `total` or `natural`.
pub struct RangeTest {
    /// The index of the tested roll value.
    pub value_index: usize,
    pub ranges: RangeSet,
    pub text: String,
    pub cell: Cell,
}

#[derive(Clone)]
pub struct Expression {
    pub term: Term,
    pub text: String,
    pub cell: Cell,
}

#[derive(Clone)]
pub struct Effect {
    pub action: Action,
    /// The amount or the new value, which is 0 for an action that has none. Its text is that of the whole effect.
    pub operand: Expression,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    AddToTally(Tally),
    SetCounter(usize),
    SetLocal(usize),
    RollTable(usize),
    EndDay,
    EndTrial,
}

impl RuleModel {
    pub fn format_roll_value(&self, index: usize) -> String {
        if index == TOTAL_INDEX { "total".into() } else { format_statistic(&self.statistics[index - 1]) }
    }

    /// Returns, for each table, whether it is one of `roots` or any of them leads to it.
    pub fn find_reachable_tables(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut is_reachable = vec![false; self.tables.len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(table) = pending.pop() {
            if !std::mem::replace(&mut is_reachable[table], true) {
                pending.extend(self.tables[table].iter_callees());
            }
        }
        is_reachable
    }

    /// Returns whether `table` can lead back to itself.
    pub fn is_recursive(&self, table: usize) -> bool {
        self.find_reachable_tables(self.tables[table].iter_callees())[table]
    }

    pub fn iter_rows(&self) -> impl Iterator<Item = &Row> {
        self.tables.iter().flat_map(|table| &table.rows).chain(&self.after)
    }

    pub fn iter_effects(&self) -> impl Iterator<Item = &Effect> {
        self.tables.iter().flat_map(|table| &table.effects).chain(self.iter_rows().flat_map(|row| &row.effects))
    }

    /// Iterates over the expressions that a casting evaluates.
    pub fn iter_casting_expressions(&self) -> impl Iterator<Item = &Expression> {
        (self.requires.iter().chain(self.tables.iter().flat_map(|table| &table.roll)))
            .chain(self.iter_rows().flat_map(|row| &row.when))
            .chain(self.iter_effects().map(|effect| &effect.operand))
    }
}

impl Counter {
    /// Its `start`, `min` and `max`, each with that name.
    pub fn list_constants(&self) -> impl Iterator<Item = (&'static str, &Expression)> {
        let fields = [("start", &self.start), ("min", &self.min), ("max", &self.max)];
        fields.into_iter().filter_map(|(name, expression)| Some((name, expression.as_ref()?)))
    }

    pub fn iter_rests(&self) -> impl Iterator<Item = &Expression> {
        self.short_rest.iter().chain(&self.long_rest)
    }

    pub fn get_rest(&self, kind: CallKind) -> Option<&Expression> {
        if kind == CallKind::ShortRest { self.short_rest.as_ref() } else { self.long_rest.as_ref() }
    }
}

impl Table {
    /// Iterates over the tables that its own `do` or any of its rows rolls on.
    pub fn iter_callees(&self) -> impl Iterator<Item = usize> {
        iter_callees(&self.effects).chain(self.rows.iter().flat_map(|row| iter_callees(&row.effects)))
    }
}

impl Row {
    pub fn iter_range_tests(&self) -> impl Iterator<Item = &RangeTest> {
        self.total.iter().chain(&self.natural)
    }

    /// Formats its tests as written: `10+`, `natural 1`, `10+, when mana > 0`. Empty if it has none.
    pub fn format_condition(&self) -> String {
        let total = self.total.iter().map(|test| test.text.clone());
        let natural = self.natural.iter().map(|test| format!("natural {}", test.text));
        let when = self.when.iter().map(|expression| format!("when {}", expression.text));
        total.chain(natural).chain(when).collect::<Vec<_>>().join(", ")
    }

    /// Its label, or else its number for the zero-based `index`.
    pub fn format_name(&self, index: usize) -> String {
        if self.label.is_empty() { format!("row {}", index + 1) } else { self.label.clone() }
    }
}

/// Iterates over the tables that `effects` roll on.
pub fn iter_callees(effects: &[Effect]) -> impl Iterator<Item = usize> {
    effects.iter().filter_map(|effect| if let Action::RollTable(table) = effect.action { Some(table) } else { None })
}
