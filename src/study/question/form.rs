//! A question as choices from lists, for an interface with no syntax to learn.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What a [`QuestionForm`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// The chance of a condition.
    Chance,
    /// A statistic of a tally, or of a derived tally.
    Amount,
    /// The chance that the first Doom has a cause.
    Cause,
}

/// How a [`ClauseForm`] compares its tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum ClauseRelation {
    /// It is at least the count.
    AtLeast,
    /// It is at most the count.
    AtMost,
    /// It equals the count.
    Exactly,
    /// It is 0.
    None,
}

/// One comparison.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct ClauseForm {
    /// The tally's name.
    pub tally: String,
    /// The comparison.
    pub relation: ClauseRelation,
    /// The number that it is compared with.
    pub count: u32,
}

/// The operator between the clauses of a [`ConditionForm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Joiner {
    /// All must hold.
    And,
    /// One must hold.
    Or,
}

/// A condition with one operator.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct ConditionForm {
    /// The operator.
    pub joiner: Joiner,
    /// The comparisons.
    pub clauses: Vec<ClauseForm>,
}

/// A derived tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum DerivedForm {
    /// `castings(…)`
    Castings,
    /// `days(…)`
    Days,
    /// `streak(…)`
    Streak,
}

/// A statistic of a tally, or of a derived tally.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct AmountForm {
    /// The tally's name, unless `derived` is given.
    pub tally: String,
    /// The derived tally, whose condition is the question's `subject`.
    pub derived: Option<DerivedForm>,
    /// The statistic, such as `mean` or `at_least.3`.
    pub statistic: String,
}

/// The keyword before a question's second condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum QuestionLink {
    /// `given`
    Given,
    /// `before`, which only a chance can take.
    Before,
}

/// A question's parts. Those that its `kind` and `link` do not use are ignored, so a form keeps them while it is edited.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "page", derive(tsify::Tsify))]
pub struct QuestionForm {
    /// What it asks for.
    pub kind: QuestionKind,
    /// The condition of a chance, or of a derived tally.
    pub subject: ConditionForm,
    /// The amount.
    pub amount: AmountForm,
    /// The cause's name.
    pub cause: String,
    /// The keyword before `other`.
    pub link: Option<QuestionLink>,
    /// The second condition.
    pub other: ConditionForm,
}

impl ClauseForm {
    fn to_text(&self) -> String {
        let ClauseForm { tally, relation, count } = self;
        match relation {
            ClauseRelation::AtLeast if *count == 1 => tally.clone(),
            ClauseRelation::AtLeast => format!("{tally} >= {count}"),
            ClauseRelation::AtMost => format!("{tally} <= {count}"),
            ClauseRelation::Exactly => format!("{tally} == {count}"),
            ClauseRelation::None => format!("not {tally}"),
        }
    }
}

impl ConditionForm {
    fn to_text(&self) -> String {
        self.clauses.iter().map(ClauseForm::to_text).join(if self.joiner == Joiner::And { " and " } else { " or " })
    }
}

impl QuestionForm {
    /// Returns the text of the measure, which [`Measure::new`](crate::study::Measure::new) validates.
    pub fn to_text(&self) -> String {
        let condition = self.subject.to_text();
        let AmountForm { tally, derived, statistic } = &self.amount;
        let subject = match (self.kind, derived) {
            // Alone, a bare tally would be a plain measure.
            (QuestionKind::Chance, _) if self.link.is_none() && !condition.contains(' ') => format!("{condition} >= 1"),
            (QuestionKind::Chance, _) => condition,
            (QuestionKind::Cause, _) => format!("doom.by.{}", self.cause),
            (QuestionKind::Amount, None) => format!("{tally}.{statistic}"),
            (QuestionKind::Amount, Some(DerivedForm::Castings)) => format!("castings({condition}).{statistic}"),
            (QuestionKind::Amount, Some(DerivedForm::Days)) => format!("days({condition}).{statistic}"),
            (QuestionKind::Amount, Some(DerivedForm::Streak)) => format!("streak({condition}).{statistic}"),
        };
        match self.link {
            Some(QuestionLink::Given) => format!("{subject} given {}", self.other.to_text()),
            Some(QuestionLink::Before) => format!("{subject} before {}", self.other.to_text()),
            None => subject,
        }
    }
}
