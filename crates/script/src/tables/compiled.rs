//! A file of rule tables that has passed its checks.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use spellodds_core::rules::{DOOM, Gauge, Manual};
use spellodds_core::text::{format_heading, normalize_name};
use spellodds_core::{Result, SourceFile};

use super::flow::{Flow, StepId, StepKind};
use super::model::{Action, CAST_INDEX, Counter, Effect, Row, RuleModel};
use super::term::Term;
use super::{checks, convert, parse};
use crate::declarations::{SEARCH_RADIUS, select_main_cost};
use crate::runtime::cause::list_causes;
use crate::runtime::limits::MAX_KEY_MAGNITUDE;
use crate::script::Script;

/// A magic system that is written as rule tables.
pub struct RuleTables {
    pub(super) model: RuleModel,
    pub(super) flow: Flow,
    manual: Manual,
}

/// Identifies a row of a table, or an entry of `[[after]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowId {
    pub(super) step: StepId,
    pub(super) index: usize,
}

/// The part of the file that a table comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// `[cast]`.
    Cast,
    /// `[tables.NAME]`.
    Named,
    /// The entries of `[[after]]`, as the rows of one table.
    After,
}

/// A table as it is written, for a report.
#[derive(Clone, Debug)]
pub struct TableOutline {
    /// The part of the file that it comes from.
    pub kind: TableKind,
    /// Its name.
    pub name: String,
    /// Its `roll`.
    pub roll: Option<String>,
    /// Its own effects, separated by commas.
    pub effects: String,
    /// Whether the player picks among its rows.
    pub is_choice: bool,
    /// Whether one casting can resolve it more than once.
    pub can_repeat: bool,
    /// Its rows, in order.
    pub rows: Vec<RowOutline>,
}

/// A row as it is written, for a report.
#[derive(Clone, Debug)]
pub struct RowOutline {
    /// Its identifier.
    pub id: RowId,
    /// Its `total`, `natural` and `when`. Empty if it matches anything.
    pub condition: String,
    /// Its label, which may be empty.
    pub label: String,
    /// Its effects, separated by commas.
    pub effects: String,
}

impl RuleTables {
    /// Reads and checks `source`. `name` is the scenario's `system`. The error lists every invalid cell.
    pub fn new(name: &str, source: Arc<SourceFile>) -> Result<Arc<Self>> {
        let model = parse::parse_model(&source)?;
        checks::check_model(&model)?;
        Ok(Arc::new(RuleTables { flow: Flow::new(&model), manual: build_manual(name, &model), model }))
    }

    /// Its keys, tallies and gauges.
    pub fn manual(&self) -> &Manual {
        &self.manual
    }

    /// Lists the tables in file order, with `[cast]` first and any `[[after]]` last.
    pub fn list_tables(&self) -> Vec<TableOutline> {
        let tables = self.model.tables.iter().enumerate().map(|(step, table)| TableOutline {
            kind: if step == CAST_INDEX { TableKind::Cast } else { TableKind::Named },
            name: table.name.clone(),
            roll: table.roll.as_ref().map(|roll| roll.text.clone()),
            effects: format_effects(&table.effects),
            is_choice: table.is_choice,
            can_repeat: self.flow.steps[step].can_repeat,
            rows: table.rows.iter().enumerate().map(|(index, row)| outline_row(RowId { step, index }, row)).collect(),
        });
        let after_steps = self.flow.steps.iter().positions(|step| matches!(step.kind, StepKind::After(_)));
        let rows = after_steps.zip(&self.model.after).map(|(step, row)| outline_row(RowId { step, index: 0 }, row));
        let after = TableOutline {
            kind: TableKind::After,
            name: "after".into(),
            roll: None,
            effects: String::new(),
            is_choice: false,
            can_repeat: false,
            rows: rows.collect(),
        };
        tables.chain((!after.rows.is_empty()).then_some(after)).collect()
    }

    /// Prints a script that gives the same odds. Fails if that script would exceed a limit of scripts.
    pub fn to_script(&self) -> Result<String> {
        let text = convert::print_script(&self.model, &self.flow, &self.manual);
        let source = Arc::new(SourceFile { name: "the converted script".into(), text: text.clone() });
        Script::new("converted.rhai", source)
            .map(|_| text)
            .map_err(|error| error.with_context("these tables cannot be converted to a script"))
    }
}

fn format_effects(effects: &[Effect]) -> String {
    effects.iter().map(|effect| &effect.operand.text).join(", ")
}

fn outline_row(id: RowId, row: &Row) -> RowOutline {
    let effects = format_effects(&row.effects);
    RowOutline { id, condition: row.format_condition(), label: row.label.clone(), effects }
}

fn build_manual(name: &str, model: &RuleModel) -> Manual {
    let tallies = model.tallies.iter().map(|declaration| declaration.info.clone()).collect_vec();
    let keys = model.keys.iter().map(|declaration| declaration.key.clone()).collect();
    let gauges = model.counters.iter().map(|counter| create_gauge(counter, model)).collect();
    let stem = Path::new(name).file_prefix().unwrap_or_default().to_string_lossy();
    let adds_doom = |effect: &Effect| effect.action == Action::AddToTally(DOOM);
    let labels = model.iter_rows().filter(|row| row.effects.iter().any(adds_doom)).map(|row| row.label.as_str());
    let manual = Manual {
        title: if model.title.is_empty() { format_heading(&normalize_name(&stem)) } else { model.title.clone() },
        summary: "A system written as rule tables.",
        main_cost: select_main_cost(&tallies),
        ..Manual::new(name, keys, tallies, gauges)
    };
    manual.with_causes(list_causes(labels))
}

/// A search tries the bounds up to the counter's `max` or `start`, where that is a number or a key's default.
fn create_gauge(counter: &Counter, model: &RuleModel) -> Gauge {
    let highest = counter.max.as_ref().or(counter.start.as_ref()).and_then(|expression| match expression.term {
        Term::Integer(integer) => Some(integer),
        Term::Key(key) => model.keys[key].default.as_integer(),
        _ => None,
    });
    let gauge = Gauge::new(&counter.name, &counter.label, 0..=highest.unwrap_or(0).max(SEARCH_RADIUS));
    Gauge { range: -MAX_KEY_MAGNITUDE..=MAX_KEY_MAGNITUDE, ..gauge }
}
