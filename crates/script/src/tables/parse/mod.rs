//! Reads a file of rule tables into the model. Every error is collected, and an invalid cell is left out.

mod cursor;
mod declarations;
mod dice;
mod document;
mod effect;
mod expression;
mod fraction;
mod scope;
mod tables;

use std::sync::Arc;

use spellodds_core::rules::ErrorList;
use spellodds_core::{Result, SourceFile};

use super::model::{Expression, RuleModel};
use document::{Fields, Node};
pub use effect::{EffectParts, split_effect};
use scope::Scope;
pub use scope::{BUILT_IN_NAMES, check_name, get_undeclared_name};

struct ModelReader {
    model: RuleModel,
    scope: Scope,
    errors: ErrorList,
}

pub fn parse_model(source: &Arc<SourceFile>) -> Result<RuleModel> {
    let root = document::parse_document(source)?;
    let mut reader = ModelReader { model: RuleModel::default(), scope: Scope::default(), errors: ErrorList::default() };
    let fields = reader.read_fields(&root, &["name", "tallies", "keys", "counters", "cast", "tables", "after"]);
    reader.model.title = reader.read_line(fields.get("name")).unwrap_or_default();
    reader.read_tallies(fields.get("tallies"))?;
    reader.read_keys(fields.get("keys"))?;
    let counters = reader.declare_counters(fields.get("counters"))?;
    let tables = reader.declare_tables(&root, &fields)?;
    let after = fields.get("after").map(Node::as_list).unwrap_or_default();
    reader.declare_locals(&root)?;
    // A declaration that failed would make each use of its name an error too.
    std::mem::take(&mut reader.errors).into_result()?;

    reader.read_counters(&counters);
    reader.read_tables(&tables, after)?;
    reader.model.statistics = reader.scope.statistics;
    reader.errors.into_result().map(|()| reader.model)
}

impl ModelReader {
    /// Reads `node` as a table with these field `names`.
    fn read_fields<'n>(&mut self, node: &'n Node, names: &[&str]) -> Fields<'n> {
        node.read_fields(names, &mut self.errors)
    }

    /// Reads text on one line. `None` if `node` is absent, blank or invalid.
    fn read_line(&mut self, node: Option<&Node>) -> Option<String> {
        self.errors.record(node?.read_line()).filter(|line| !line.is_empty())
    }

    fn read_flag(&mut self, node: Option<&Node>) -> bool {
        node.and_then(|node| self.errors.record(node.read_flag())).unwrap_or(false)
    }

    fn read_expression(&mut self, node: Option<&Node>) -> Option<Expression> {
        let text = self.read_line(node)?;
        let cell = node?.cell.clone();
        let term = expression::parse_expression(&text, &mut self.scope).map_err(|error| cell.locate_error(error));
        Some(Expression { term: self.errors.record(term)?, text, cell })
    }
}
