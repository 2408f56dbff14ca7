//! Systems that are written as rule tables, and what an editor of their files needs.

pub use spellodds_script::tables::{
    BUILT_IN_NAMES, CellSegment, EffectParts, RuleTables, TableKind, check_name, get_undeclared_name, locate_cell,
    split_effect,
};
pub use spellodds_script::{RangeSet, parse_ranges};
