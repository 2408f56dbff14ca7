//! Reads `[cast]`, `[tables.NAME]` and `[[after]]`.

use itertools::Itertools;
use spellodds_core::rules::FaceStatistic;
use spellodds_core::text::normalize_name;
use spellodds_core::{Control, Result};

use super::ModelReader;
use super::document::{Entry, Fields, Node, NodeValue, check_count};
use super::effect::{EffectParts, parse_effect, split_effect};
use super::scope::{Binding, create_duplicate_error, parse_new_name};
use crate::runtime::ranges::parse_ranges;
use crate::tables::limits::{MAX_EFFECT_COUNT, MAX_LOCAL_COUNT, MAX_ROW_COUNT, MAX_TABLE_COUNT, MAX_TABLE_ROW_COUNT};
use crate::tables::model::{Action, CAST_INDEX, Effect, Expression, RangeTest, Row, Table};
use crate::tables::term::{TOTAL_INDEX, Term};

const TABLE_FIELDS: [&str; 5] = ["roll", "rows", "do", "choose", "requires"];

impl ModelReader {
    /// Binds the name of each table, and returns their entries, with `[cast]` first.
    pub(super) fn declare_tables<'n>(&mut self, root: &Node, fields: &Fields<'n>) -> Result<Vec<&'n Entry>> {
        let Some(cast) = fields.get_entry("cast") else {
            let advice = Control::Starter.advice("start from the sample system, which is called `tables`");
            self.errors.push(root.cell.create_error("the rule tables have no [cast]").with_advice(advice));
            return Ok(Vec::new());
        };
        let mut entries = vec![cast];
        if let Some(section) = fields.get("tables") {
            entries.extend(section.read_entries("[tables.mishap]")?);
            check_count(entries.len(), MAX_TABLE_COUNT, "tables", &section.cell)?;
        }
        for (index, entry) in entries.iter().enumerate() {
            if let Some(name) = self.errors.record(parse_new_name(&entry.key, &entry.key_cell))
                && self.scope.tables.insert(name.clone(), index).is_some()
            {
                self.errors.push(create_duplicate_error(&name, "a table", &entry.key_cell));
            }
        }
        Ok(entries)
    }

    /// Binds each name that a `let` under `node` sets, since any table can read what another has set.
    pub(super) fn declare_locals(&mut self, node: &Node) -> Result<()> {
        let NodeValue::Table(entries) = &node.value else { return Ok(()) };
        for entry in entries {
            let is_effect_list = normalize_name(&entry.key) == "do";
            for child in entry.node.as_list() {
                if is_effect_list
                    && let Ok(text) = child.read_line()
                    && let Some(EffectParts::Let(name, _)) = split_effect(&text)
                {
                    let result = self.declare_local(name, child);
                    self.errors.record(result);
                    check_count(self.model.locals.len(), MAX_LOCAL_COUNT, "names set by `let`", &child.cell)?;
                }
                self.declare_locals(child)?;
            }
        }
        Ok(())
    }

    fn declare_local(&mut self, text: &str, node: &Node) -> Result<()> {
        let name = parse_new_name(text, &node.cell)?;
        if self.scope.tallies.contains_key(&name) {
            return Err(create_duplicate_error(&name, "a tally", &node.cell));
        } else if !self.model.locals.contains(&name) {
            self.scope.bind(&name, Binding::Value(Term::Local(self.model.locals.len())), &node.cell)?;
            self.model.locals.push(name);
        }
        Ok(())
    }

    pub(super) fn read_tables(&mut self, entries: &[&Entry], after: &[Node]) -> Result<()> {
        for (index, entry) in entries.iter().enumerate() {
            let field_names = if index == CAST_INDEX { &TABLE_FIELDS } else { &TABLE_FIELDS[..4] };
            let fields = self.read_fields(&entry.node, field_names);
            if index == CAST_INDEX {
                self.model.requires = self.read_expression(fields.get("requires"));
            }
            let effects = self.read_effects(fields.get("do"));
            let roll = self.read_expression(fields.get("roll"));
            let rows = fields.get("rows").map(Node::as_list).unwrap_or_default();
            let result_cell =
                roll.as_ref().map(|roll| &roll.cell).or(fields.get_entry("rows").map(|rows| &rows.key_cell));
            let table = Table {
                name: entry.key.clone(),
                result_cell: result_cell.unwrap_or(&entry.key_cell).with_context(""),
                effects,
                rows: self.read_rows(rows, &["total", "natural", "when", "label", "do"])?,
                roll,
                is_choice: self.read_flag(fields.get("choose")),
                cell: entry.key_cell.clone(),
            };
            self.model.tables.push(table);
        }
        self.model.after = self.read_rows(after, &["when", "label", "do"])?;
        Ok(())
    }

    fn read_rows(&mut self, nodes: &[Node], field_names: &[&str]) -> Result<Vec<Row>> {
        if let Some(last) = nodes.last() {
            check_count(nodes.len(), MAX_TABLE_ROW_COUNT, "rows in this table", &last.cell)?;
            check_count(self.model.iter_rows().count() + nodes.len(), MAX_ROW_COUNT, "rows in all", &last.cell)?;
        }
        let rows = nodes.iter().map(|node| {
            let fields = self.read_fields(node, field_names);
            Row {
                total: self.read_range_test(fields.get("total"), None),
                natural: self.read_range_test(fields.get("natural"), Some(FaceStatistic::Sum)),
                when: self.read_expression(fields.get("when")),
                label: self.read_line(fields.get("label")).unwrap_or_default(),
                effects: self.read_effects(fields.get("do")),
                cell: node.cell.clone(),
            }
        });
        Ok(rows.collect())
    }

    /// Reads a test of `statistic`, or of the total if that is `None`.
    fn read_range_test(&mut self, node: Option<&Node>, statistic: Option<FaceStatistic>) -> Option<RangeTest> {
        let cell = node?.cell.clone();
        let parts = node?.as_list().iter().filter_map(|part| self.read_line(Some(part)));
        let text = Some(parts.collect_vec().join(", ")).filter(|text| !text.is_empty())?;
        let ranges = self.errors.record(parse_ranges(&text).map_err(|message| cell.create_error(message)))?;
        let value_index = statistic.map_or(Ok(TOTAL_INDEX), |statistic| self.scope.intern_statistic(statistic));
        let value_index = self.errors.record(value_index.map_err(|error| cell.locate_error(error)))?;
        Some(RangeTest { value_index, ranges, text, cell })
    }

    fn read_effects(&mut self, list: Option<&Node>) -> Vec<Effect> {
        let Some(list) = list else { return Vec::new() };
        let count_check = check_count(list.as_list().len(), MAX_EFFECT_COUNT, "effects in this `do`", &list.cell);
        if self.errors.record(count_check).is_none() {
            return Vec::new();
        }
        list.as_list().iter().filter_map(|node| self.read_effect(node)).collect()
    }

    fn read_effect(&mut self, node: &Node) -> Option<Effect> {
        let text = self.read_line(Some(node))?;
        let parsed = parse_effect(&text, &mut self.scope).map_err(|error| node.cell.locate_error(error));
        let (action, term) = self.errors.record(parsed)?;
        if let Action::AddToTally(tally) = action {
            self.mark_tally_used(tally);
        }
        Some(Effect { action, operand: Expression { term, text, cell: node.cell.clone() } })
    }
}
