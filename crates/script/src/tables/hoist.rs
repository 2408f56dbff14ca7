//! Moves effects ahead of a recursive roll where that cannot change the odds.
//!
//! In `["roll surge", "damage += 2"]`, the addition would wait on the stack during the roll. Stacks that mix several
//! kinds of waiting step are exponentially many, and moving the addition makes the roll a tail call.

use itertools::Itertools;
use spellodds_core::rules::DOOM;

use super::model::{Action, Effect, RuleModel};
use super::term::{Operator, Term};

pub struct EffectHoister {
    /// For each table, whether effects may move ahead of a roll on it.
    is_passable: Vec<bool>,
}

impl EffectHoister {
    /// Nothing moves in rules that have a choice, since the player would learn a result before choosing.
    pub fn new(model: &RuleModel) -> Self {
        let mut terms = model.iter_casting_expressions().flat_map(|expression| expression.term.list_subterms());
        let has_choice = model.tables.iter().any(|table| table.is_choice)
            || terms.any(|term| matches!(term, Term::Apply(Operator::Choose, _)));
        EffectHoister {
            is_passable: (0..model.tables.len()).map(|table| !has_choice && model.is_recursive(table)).collect(),
        }
    }

    pub fn reorder(&self, effects: &[Effect]) -> Vec<Effect> {
        let is_passable =
            |effect: &Effect| matches!(effect.action, Action::RollTable(table) if self.is_passable[table]);
        let (head, tail) = effects.split_at(effects.iter().position(is_passable).unwrap_or(effects.len()));
        let tail = tail.iter().sorted_by_key(|effect| !commutes_with_any(effect));
        head.iter().chain(tail).cloned().collect()
    }
}

/// The order of Dooms decides their cause, so they stay.
fn commutes_with_any(effect: &Effect) -> bool {
    match effect.action {
        Action::EndDay | Action::EndTrial => true,
        Action::AddToTally(tally) => {
            let subterms = effect.operand.term.list_subterms();
            tally != DOOM && !subterms.iter().any(|term| matches!(term, Term::Counter(_) | Term::Local(_)))
        }
        Action::SetCounter(_) | Action::SetLocal(_) | Action::RollTable(_) => false,
    }
}
