//! Prints a question in its canonical syntax, which parses to the same tree.

use itertools::Itertools;

use super::MeasureQuestion;
use super::lexer::get_relation_symbol;
use crate::engine::{Condition, Derivation, Quantity, Relation, Subject};
use crate::study::measure::{Measure, Statistic};

pub const DERIVATIONS: [(&str, Derivation); 3] =
    [("castings", Derivation::Castings), ("days", Derivation::Days), ("streak", Derivation::Streak)];

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Not,
}

impl MeasureQuestion {
    pub(in crate::study) fn to_identifier(&self, statistic: Statistic) -> String {
        let subject = match &self.tree.subject {
            // Alone, a bare tally would be a plain measure.
            Subject::Holds(Condition::Compare(quantity @ Quantity::Tally(_), Relation::AtLeast, 1))
                if self.tree.given.is_none() =>
            {
                format!("{} >= 1", format_quantity(quantity))
            }
            Subject::Holds(condition) => format_condition(condition, Precedence::Or),
            Subject::Before(first, second) => {
                [first, second].map(|condition| format_condition(condition, Precedence::Or)).join(" before ")
            }
            Subject::Total(quantity) => format!("{}.{statistic}", format_quantity(quantity)),
            Subject::Cause(_) | Subject::CauseCode => {
                format!("doom.by.{}", self.cause.as_ref().map_or("", |cause| &cause.name))
            }
        };
        match &self.tree.given {
            Some(given) => format!("{subject} given {}", format_condition(given, Precedence::Or)),
            None => subject,
        }
    }
}

pub fn format_quantity(quantity: &Quantity<Measure>) -> String {
    match quantity {
        Quantity::Tally(leaf) => leaf.format_tally_path(),
        Quantity::Derived(derivation, condition) => {
            let name = DERIVATIONS.iter().find(|(_, known)| known == derivation).map_or("", |(name, _)| name);
            format!("{name}({})", format_condition(condition, Precedence::Or))
        }
    }
}

/// Formats `condition`, in brackets if its operator binds less tightly than `min_precedence`.
fn format_condition(condition: &Condition<Measure>, min_precedence: Precedence) -> String {
    let (precedence, text) = match condition {
        Condition::Compare(quantity, Relation::AtLeast, 1) => return format_quantity(quantity),
        Condition::Compare(quantity, relation, bound) => {
            return format!("{} {} {bound}", format_quantity(quantity), get_relation_symbol(*relation));
        }
        Condition::Not(operand) => return format!("not {}", format_condition(operand, Precedence::Not)),
        Condition::All(operands) => {
            (Precedence::And, operands.iter().map(|operand| format_condition(operand, Precedence::Not)).join(" and "))
        }
        Condition::Any(operands) => {
            (Precedence::Or, operands.iter().map(|operand| format_condition(operand, Precedence::And)).join(" or "))
        }
    };
    if precedence < min_precedence { format!("({text})") } else { text }
}
