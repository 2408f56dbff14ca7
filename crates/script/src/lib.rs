//! User-written magic systems, as Rhai scripts or as rule tables.
//!
//! A script is parsed to a syntax tree, analyzed into a semantic model, linted, and lowered to the IR. A call runs on
//! the evaluator if that supports it, and otherwise on the Rhai interpreter, behind a call cache. All three make the
//! same dice requests, and give the same result or the same error.
//!
//! Rule tables are a second front end to the IR, in `tables`, and always run on the evaluator.
//!
//! `runtime`, `ir` and `evaluator` do not depend on Rhai or on the syntax tree.

mod declarations;
mod diagnostics;
mod evaluator;
mod exactness;
mod interpreter;
mod ir;
mod lints;
mod lower;
mod rules;
mod runtime;
mod script;
mod semantic;
mod settings;
mod syntax;
pub mod tables;

pub use rules::ScriptRules;
pub use runtime::ranges::{RangeSet, parse_ranges};
pub use runtime::state::ScriptState;
pub use script::Script;
