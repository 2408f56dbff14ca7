//! The columns of one worksheet, each with its role.

use super::column_role::{ColumnRole, MatchRank};
use crate::Error;

/// One column of a worksheet.
pub struct HeaderColumn {
    /// The heading, made unique within the worksheet. A blank heading is replaced by the column's letters.
    pub name: String,
    /// Whether the worksheet has no heading for it.
    pub is_unnamed: bool,
    /// Whether it holds values from deep inside another column's JSON object. Such a column is not exported.
    pub is_nested: bool,
    pub role: ColumnRole,
    pub rank: MatchRank,
    pub ambiguity: Option<Ambiguity>,
    /// Whether the user must choose its role.
    pub is_unresolved: bool,
}

/// Why a column may not have the role that its author meant.
pub enum Ambiguity {
    /// It is carried, but its heading is a near miss of the role with this id.
    NearMiss(String),
    /// It is carried, because its cells do not parse as this role.
    UnparsedCells(ColumnRole),
    /// It is carried, because every caster's file gives this key.
    GivenByCasters(String),
    /// It sets another table's key, and not this key of the spell.
    NotSpellKey(&'static str),
}

impl HeaderColumn {
    pub fn is_carried(&self) -> bool {
        matches!(self.role, ColumnRole::Carried)
    }

    /// Makes the column affect no figure.
    pub fn demote(&mut self, ambiguity: Option<Ambiguity>) {
        self.role = ColumnRole::Carried;
        self.ambiguity = ambiguity;
    }
}

/// The columns of one worksheet.
#[derive(Default)]
pub struct Header {
    /// Empty if the file is a single grid.
    pub worksheet_name: String,
    /// `None` if the columns are named by their letters.
    pub row_number: Option<usize>,
    /// Whether a row of the worksheet aggregates the others.
    pub has_total_row: bool,
    pub columns: Vec<HeaderColumn>,
    /// What the user must resolve before the worksheet can be evaluated.
    pub error: Option<Error>,
}

impl Header {
    /// Returns the indexes of the columns whose role is the same variant as `role`.
    pub fn find_all<'a>(&'a self, role: &'a ColumnRole) -> impl Iterator<Item = usize> + 'a {
        self.columns.iter().enumerate().filter(|(_, column)| column.role.is_same_variant(role)).map(|(index, _)| index)
    }

    /// Returns the first of [`Header::find_all`].
    pub fn find(&self, role: &ColumnRole) -> Option<usize> {
        self.find_all(role).next()
    }
}
