//! The checks that need no scenario. Each adds every error that it finds.

mod context;
mod hidden_rows;
mod loops;
mod ranges;
mod region;
mod unused;

use spellodds_core::Result;
use spellodds_core::rules::ErrorList;

use super::model::RuleModel;
pub use loops::explain_endless_loop;

pub fn check_model(model: &RuleModel) -> Result<()> {
    let mut errors = ErrorList::default();
    context::check(model, &mut errors);
    for table in &model.tables {
        ranges::check_gaps(table, &mut errors);
        if !table.is_choice && !ranges::check_overlaps(table, &mut errors) {
            hidden_rows::check(model, table, &mut errors);
        }
    }
    loops::check(model, &mut errors);
    unused::check(model, &mut errors);
    errors.into_result()
}
