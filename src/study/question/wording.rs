//! Puts a question into English. Negations are moved inwards by De Morgan's laws, so that each reads as "no" or "fewer".

use itertools::Itertools;

use super::MeasureQuestion;
use crate::engine::{Condition, Derivation, Quantity, Relation, Subject};
use crate::rules::{ATTEMPTS, SCORECARD};
use crate::study::measure::{Measure, Statistic};
use spellodds_core::text::format_thousands;

impl MeasureQuestion {
    /// Returns a title for a column, with no article.
    pub(in crate::study) fn format_title(&self, statistic: Statistic) -> String {
        let subject = self.describe_subject(statistic);
        match &self.tree.given {
            Some(given) => format!("{subject}, given {}", describe_condition(given)),
            None => subject,
        }
    }

    /// Returns what is computed, and over what.
    pub(in crate::study) fn describe(&self, statistic: Statistic) -> String {
        let subject = self.describe_subject(statistic);
        let computed = match (&self.tree.subject, statistic) {
            (Subject::Cause(_), _) => format!("the chance of a {subject}"),
            (_, Statistic::AtLeast(_) | Statistic::AtMost(_)) => format!("the chance of {subject}"),
            _ => format!("the {subject}"),
        };
        let period = statistic.describe_period();
        match (&self.tree.subject, &self.tree.given) {
            (_, Some(given)) => format!("{computed}, {period}, among the trials with {}", describe_condition(given)),
            (Subject::Before(..), None) => format!("{computed}, {period}; both at once do not count"),
            _ => format!("{computed}, {period}"),
        }
    }

    fn describe_subject(&self, statistic: Statistic) -> String {
        match &self.tree.subject {
            Subject::Holds(condition) => describe_condition(condition),
            Subject::Before(first, second) => {
                [first, second].map(|condition| describe_operand(condition, false, true)).join(" before ")
            }
            Subject::Total(quantity) => describe_statistic(quantity, statistic),
            Subject::Cause(_) | Subject::CauseCode => {
                format!("first Doom caused by {}", self.cause.as_ref().map_or("", |cause| &cause.label))
            }
        }
    }
}

/// Describes a statistic of `quantity`, with no article.
fn describe_statistic(quantity: &Quantity<Measure>, statistic: Statistic) -> String {
    let noun = match quantity {
        Quantity::Tally(leaf) if is_countable(leaf) => format!("number of {}", format_tally_noun(leaf, false)),
        Quantity::Tally(leaf) => leaf.format_scoped_label(),
        Quantity::Derived(Derivation::Streak, inner) => {
            format!("longest run of castings with {}", describe_condition(inner))
        }
        Quantity::Derived(..) => format!("number of {}", format_noun(quantity, false)),
    };
    match (statistic, quantity) {
        (Statistic::AtLeast(bound), _) => describe_comparison(quantity, Relation::AtLeast, bound, false),
        (Statistic::AtMost(bound), _) => describe_comparison(quantity, Relation::AtMost, bound, false),
        (Statistic::PerCasting, Quantity::Derived(Derivation::Castings, _)) => {
            format!("share of {}", format_noun(quantity, false))
        }
        (Statistic::PerCasting, _) => format!("mean {noun}, per casting"),
        (Statistic::Mean, _) => format!("mean {noun}"),
        (Statistic::BeforeDoom, _) => format!("mean {noun}, before the first Doom"),
        (Statistic::P50, _) => format!("median {noun}"),
        (Statistic::P95 | Statistic::Percentile(_), _) => format!("{} of the {noun}", statistic.describe_percentile()),
    }
}

fn describe_condition(condition: &Condition<Measure>) -> String {
    describe_operand(condition, false, false)
}

/// Describes `condition`, or its negation. If `is_nested`, anything that could be misread there is in brackets.
fn describe_operand(condition: &Condition<Measure>, is_negated: bool, is_nested: bool) -> String {
    let text = match condition {
        Condition::Not(operand) => return describe_operand(operand, !is_negated, is_nested),
        Condition::Compare(quantity, relation, bound) => {
            describe_comparison(quantity, *relation, (*bound).into(), is_negated)
        }
        Condition::All(operands) | Condition::Any(operands) => {
            let conjunction = if matches!(condition, Condition::All(_)) == is_negated { " or " } else { " and " };
            operands.iter().map(|operand| describe_operand(operand, is_negated, true)).join(conjunction)
        }
    };
    let is_atomic = matches!(condition, Condition::Compare(Quantity::Tally(_), ..));
    if is_nested && !is_atomic { format!("({text})") } else { text }
}

fn describe_comparison(quantity: &Quantity<Measure>, relation: Relation, bound: u64, is_negated: bool) -> String {
    let (qualifier, count) = match (relation, is_negated) {
        (Relation::AtLeast, false) | (Relation::Below, true) => ("at least", bound),
        (Relation::Above, false) | (Relation::AtMost, true) => ("at least", bound.saturating_add(1)),
        (Relation::AtMost, false) | (Relation::Above, true) => ("at most", bound),
        (Relation::Below, false) | (Relation::AtLeast, true) if bound == 0 => ("fewer than", 0),
        (Relation::Below, false) | (Relation::AtLeast, true) => ("at most", bound - 1),
        (Relation::Exactly, false) => ("exactly", bound),
        (Relation::Exactly, true) => ("anything but", bound),
    };
    let is_amount = matches!(quantity, Quantity::Tally(leaf) if !is_countable(leaf));
    match (qualifier, count) {
        ("at most" | "exactly", 0) => format!("no {}", format_noun(quantity, true)),
        ("at least", 1) if is_amount => format!("any {}", format_noun(quantity, true)),
        (_, 1) if !is_amount => format!("{qualifier} one {}", format_noun(quantity, true)),
        _ => format!("{qualifier} {} {}", format_thousands(count), format_noun(quantity, false)),
    }
}

/// Returns whether the tally's label is a noun that takes a plural. A system's own label is used as it is.
fn is_countable(leaf: &Measure) -> bool {
    leaf.tally == ATTEMPTS || SCORECARD.contains(&leaf.tally)
}

fn format_tally_noun(leaf: &Measure, is_singular: bool) -> String {
    let label = &leaf.label;
    let noun = match leaf.tally {
        ATTEMPTS if is_singular => "attempt".into(),
        _ if is_singular || !SCORECARD.contains(&leaf.tally) => label.clone(),
        _ if label.ends_with('s') || label.ends_with("sh") => format!("{label}es"),
        _ => format!("{label}s"),
    };
    match &leaf.spell {
        Some(scope) => format!("{noun} of {}", scope.label),
        None => noun,
    }
}

fn format_noun(quantity: &Quantity<Measure>, is_singular: bool) -> String {
    let (derivation, inner) = match quantity {
        Quantity::Tally(leaf) => return format_tally_noun(leaf, is_singular),
        Quantity::Derived(derivation, inner) => (derivation, inner),
    };
    let noun = match (derivation, is_singular) {
        (Derivation::Castings, true) => "casting",
        (Derivation::Castings, false) => "castings",
        (Derivation::Days, true) => "day",
        (Derivation::Days, false) => "days",
        (Derivation::Streak, true) => "casting in a row",
        (Derivation::Streak, false) => "castings in a row",
    };
    format!("{noun} with {}", describe_condition(inner))
}
