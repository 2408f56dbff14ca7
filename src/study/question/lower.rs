//! Chooses the cheapest question of the engine that gives a measure's value.

use super::MeasureQuestion;
use crate::engine::{Answer, Condition, Derivation, Estimate, Quantity, Question, QuestionRequest, Relation, Subject};
use crate::rules::{ATTEMPTS, Tally};
use crate::study::measure::Statistic;

const VALUE: Tally = Tally::QUESTION_VALUES[0];
/// A lone comparison with a higher bound is read from a distribution, which is cheaper than a state for each value.
const MAX_COUNTED_BOUND: u32 = 4;

/// How a measure's value is read from the odds of a question's value.
#[derive(Clone, Copy)]
pub enum Reading {
    Statistic(Statistic),
    /// The chance of a value in this inclusive range.
    Between(u64, u64),
}

impl Reading {
    pub fn read(self, answer: &Answer) -> Option<Estimate> {
        match self {
            Reading::Statistic(statistic) => statistic.read(answer, VALUE),
            Reading::Between(low, high) => answer.chance_between(VALUE, low, high),
        }
    }
}

impl MeasureQuestion {
    /// Returns the engine's question. If `statistic` is a chance, its subject is 0 or 1.
    pub(in crate::study) fn to_engine_question(&self, statistic: Statistic) -> Question {
        let Question { subject, given } = self.tree.map(&mut |leaf| leaf.source_tally().unwrap_or(leaf.tally));
        let compare = |quantity, relation, bound: u64| {
            Subject::Holds(Condition::Compare(quantity, relation, bound.try_into().unwrap_or(u32::MAX)))
        };
        let subject = match (subject, statistic) {
            (Subject::Total(quantity), Statistic::AtLeast(bound)) => compare(quantity, Relation::AtLeast, bound),
            (Subject::Total(quantity), Statistic::AtMost(bound)) => compare(quantity, Relation::AtMost, bound),
            (subject, _) => subject,
        };
        Question { subject, given }
    }

    pub(super) fn lower(&self, statistic: Statistic) -> (QuestionRequest, Reading) {
        let Question { subject, given } = self.to_engine_question(statistic);
        let (subject, reading) = match subject {
            // Every cause then has the same question, which is answered once.
            Subject::Cause(cause) => {
                let value = u64::from(cause.code()) + 1;
                (Subject::CauseCode, Reading::Between(value, value))
            }
            Subject::Holds(Condition::Compare(quantity, relation, bound))
                if bound > MAX_COUNTED_BOUND && !matches!(quantity, Quantity::Derived(Derivation::Streak, _)) =>
            {
                (Subject::Total(quantity), convert_comparison(relation, bound.into()))
            }
            Subject::Total(_) => (subject, Reading::Statistic(statistic)),
            _ => (subject, Reading::Statistic(Statistic::AtLeast(1))),
        };
        let needs_distribution = match reading {
            Reading::Statistic(statistic) => statistic.needs_distribution(),
            Reading::Between(..) => true,
        };
        let denominator = (statistic == Statistic::PerCasting).then(|| self.find_denominator());
        (QuestionRequest { question: Question { subject, given }, needs_distribution, denominator }, reading)
    }

    /// Returns the attempts of the subject's spell if it has one, and otherwise all attempts.
    fn find_denominator(&self) -> Tally {
        match &self.tree.subject {
            Subject::Total(Quantity::Tally(leaf)) if leaf.tally != ATTEMPTS => {
                leaf.apply_scope(ATTEMPTS).unwrap_or(ATTEMPTS)
            }
            _ => ATTEMPTS,
        }
    }
}

/// `bound` must be above 0.
fn convert_comparison(relation: Relation, bound: u64) -> Reading {
    match relation {
        Relation::AtLeast => Reading::Statistic(Statistic::AtLeast(bound)),
        Relation::Above => Reading::Statistic(Statistic::AtLeast(bound + 1)),
        Relation::AtMost => Reading::Between(0, bound),
        Relation::Below => Reading::Between(0, bound - 1),
        Relation::Exactly => Reading::Between(bound, bound),
    }
}
