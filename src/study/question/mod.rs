//! Measures that are more than a statistic of one tally: conditions, `given`, `before`, derived tallies and causes.

mod evaluate;
mod form;
mod lexer;
mod lower;
mod parser;
mod print;
mod wording;

use serde::{Deserialize, Serialize};

pub use evaluate::QuestionResult;
pub(super) use evaluate::{answer_questions, attach_play_values};
pub use form::{
    AmountForm, ClauseForm, ClauseRelation, ConditionForm, DerivedForm, Joiner, QuestionForm, QuestionKind,
    QuestionLink,
};
pub(super) use lexer::has_question_syntax;
pub(super) use parser::parse_question;

use super::measure::Measure;
use crate::Result;
use crate::engine::{Quantity, Question, Subject};
use crate::rules::Settings;

/// A parsed question.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct MeasureQuestion {
    /// Each leaf is the bare measure of its tally, which holds that tally's names and spell.
    pub(super) tree: Question<Measure>,
    /// Present if the subject is a cause.
    cause: Option<NamedCause>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct NamedCause {
    name: String,
    label: String,
    /// The bare measure of `doom`.
    doom: Measure,
}

impl MeasureQuestion {
    /// Returns the question about the total of one tally.
    pub(super) fn from_leaf(leaf: Measure) -> Self {
        MeasureQuestion { tree: Question { subject: Subject::Total(Quantity::Tally(leaf)), given: None }, cause: None }
    }

    /// Looks up the spell of each leaf that has one.
    pub(super) fn resolve_spells(&self, settings: &Settings) -> Result<Self> {
        let mut first_error = None;
        let tree = self.tree.map(&mut |leaf| {
            leaf.resolve_spell(settings).unwrap_or_else(|error| {
                first_error.get_or_insert(error);
                leaf.clone()
            })
        });
        first_error.map_or(Ok(MeasureQuestion { tree, cause: self.cause.clone() }), Err)
    }

    /// Returns the bare measure of each tally that it reads, from left to right.
    pub(super) fn list_leaves(&self) -> Vec<Measure> {
        let mut leaves: Vec<Measure> = self.cause.iter().map(|cause| cause.doom.clone()).collect();
        self.tree.map(&mut |leaf| leaves.push(leaf.clone()));
        leaves
    }
}
