//! The syntax tree of a question. Its leaves have the type `T`, so that a caller can keep names beside its tallies.

use serde::{Deserialize, Serialize};
use spellodds_core::rules::{CauseId, Tally};

/// How a quantity is compared with an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    /// `>=`
    AtLeast,
    /// `>`
    Above,
    /// `<=`
    AtMost,
    /// `<`
    Below,
    /// `==`
    Exactly,
}

/// What a derived tally counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Derivation {
    /// The castings that are made, and whose additions meet a condition.
    Castings,
    /// The days that have a planned casting, and whose additions meet a condition.
    Days,
    /// The longest run of the castings that [`Derivation::Castings`] counts.
    Streak,
}

/// A non-negative integer that never decreases during a trial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quantity<T = Tally> {
    /// A tally of the rules.
    Tally(T),
    /// A derived tally.
    Derived(Derivation, Box<Condition<T>>),
}

/// A Boolean combination of comparisons.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition<T = Tally> {
    /// A comparison with an integer.
    Compare(Quantity<T>, Relation, u32),
    /// A negation.
    Not(Box<Condition<T>>),
    /// A conjunction.
    All(Vec<Condition<T>>),
    /// A disjunction.
    Any(Vec<Condition<T>>),
}

/// The random variable that a question is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject<T = Tally> {
    /// 1 if the condition holds of the trial's totals.
    Holds(Condition<T>),
    /// 1 if the first condition comes to hold of the running totals while the second has never held.
    Before(Condition<T>, Condition<T>),
    /// The quantity's total.
    Total(Quantity<T>),
    /// 1 if the first Doom has this cause.
    Cause(CauseId),
    /// 1 plus the [`CauseId::code`] of the first Doom, or 0 with no Doom.
    CauseCode,
}

/// A random variable, over all trials or over those that meet a condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question<T = Tally> {
    /// The random variable.
    pub subject: Subject<T>,
    /// The condition that a trial's totals must meet.
    pub given: Option<Condition<T>>,
}

impl<T> Quantity<T> {
    /// Converts each leaf, from left to right.
    pub fn map<U>(&self, convert: &mut dyn FnMut(&T) -> U) -> Quantity<U> {
        match self {
            Quantity::Tally(tally) => Quantity::Tally(convert(tally)),
            Quantity::Derived(derivation, condition) => Quantity::Derived(*derivation, condition.map(convert).into()),
        }
    }

    /// Returns whether it is, or contains, a derived tally for which `predicate` is true.
    pub fn has_derivation(&self, predicate: fn(Derivation) -> bool) -> bool {
        matches!(self, Quantity::Derived(derivation, inner) if predicate(*derivation) || inner.has_derivation(predicate))
    }
}

impl<T> Condition<T> {
    /// Converts each leaf, from left to right.
    pub fn map<U>(&self, convert: &mut dyn FnMut(&T) -> U) -> Condition<U> {
        match self {
            Condition::Compare(quantity, relation, bound) => {
                Condition::Compare(quantity.map(convert), *relation, *bound)
            }
            Condition::Not(operand) => Condition::Not(operand.map(convert).into()),
            Condition::All(operands) => Condition::All(operands.iter().map(|operand| operand.map(convert)).collect()),
            Condition::Any(operands) => Condition::Any(operands.iter().map(|operand| operand.map(convert)).collect()),
        }
    }

    /// Returns whether it contains a derived tally for which `predicate` is true.
    pub fn has_derivation(&self, predicate: fn(Derivation) -> bool) -> bool {
        match self {
            Condition::Compare(quantity, ..) => quantity.has_derivation(predicate),
            Condition::Not(operand) => operand.has_derivation(predicate),
            Condition::All(operands) | Condition::Any(operands) => {
                operands.iter().any(|operand| operand.has_derivation(predicate))
            }
        }
    }
}

impl<T> Question<T> {
    /// Converts each leaf, from left to right.
    pub fn map<U>(&self, convert: &mut dyn FnMut(&T) -> U) -> Question<U> {
        let subject = match &self.subject {
            Subject::Holds(condition) => Subject::Holds(condition.map(convert)),
            Subject::Before(first, second) => Subject::Before(first.map(convert), second.map(convert)),
            Subject::Total(quantity) => Subject::Total(quantity.map(convert)),
            Subject::Cause(cause) => Subject::Cause(*cause),
            Subject::CauseCode => Subject::CauseCode,
        };
        Question { subject, given: self.given.as_ref().map(|given| given.map(convert)) }
    }

    /// Returns whether its value depends on the order of a trial's events, and not only on the trial's totals.
    pub fn depends_on_order(&self) -> bool {
        let is_subject_ordered = match &self.subject {
            Subject::Holds(condition) => condition.has_derivation(|_| true),
            Subject::Total(quantity) => quantity.has_derivation(|_| true),
            Subject::Before(..) | Subject::Cause(_) | Subject::CauseCode => true,
        };
        is_subject_ordered || self.given.as_ref().is_some_and(|given| given.has_derivation(|_| true))
    }
}
