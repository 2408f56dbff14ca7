//! Prints rule tables as a Rhai script that gives the same odds.
//!
//! Each table becomes a function. A table that can loop is not called but scheduled, and runs in a call of `cast` of
//! its own through `again()`, since only then does the engine merge the paths of a loop.

mod declarations;
mod expression;
mod helpers;
mod steps;
mod writer;

use std::collections::BTreeSet;

use spellodds_core::rules::Manual;

use super::flow::Flow;
use super::model::RuleModel;
use helpers::Helper;
use writer::CodeWriter;

struct ScriptPrinter<'a> {
    model: &'a RuleModel,
    flow: &'a Flow,
    manual: &'a Manual,
    code: CodeWriter,
    helpers: BTreeSet<Helper>,
    /// The code of the table of the current spell's keys.
    spell_table: &'static str,
    /// While a table's roll is printed, how its first dice report their statistics.
    capture: Option<expression::Capture>,
}

pub fn print_script(model: &RuleModel, flow: &Flow, manual: &Manual) -> String {
    let mut printer = ScriptPrinter {
        model,
        flow,
        manual,
        code: CodeWriter::default(),
        helpers: BTreeSet::new(),
        spell_table: "s.spell",
        capture: None,
    };
    printer.code.write(format!("// {}, converted from rule tables.", manual.title));
    printer.print_keys();
    printer.print_tallies();
    printer.print_start();
    printer.print_cast();
    printer.print_steps();
    printer.print_rests();
    printer.print_helpers();
    printer.code.finish()
}
