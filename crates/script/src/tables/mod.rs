//! Rule tables: a TOML front end to the IR.
//!
//! `parse` reads a file into the `model`, and `checks` rejects what is wrong whatever the keys are. `flow` cuts the
//! model into steps. `lower` compiles each step to the IR for the keys of one spell, and `rules` schedules the steps.
//! `convert` prints the same steps as a script.

mod cell;
mod checks;
mod compiled;
mod convert;
mod flow;
mod hoist;
mod limits;
mod lower;
mod model;
mod narration;
mod parse;
mod program;
mod rules;
mod stack;
mod term;

pub use cell::{CellSegment, locate_cell};
pub use compiled::{RowId, RowOutline, RuleTables, TableKind, TableOutline};
pub use parse::{BUILT_IN_NAMES, EffectParts, check_name, get_undeclared_name, split_effect};
pub use rules::{TableRules, TableState};
