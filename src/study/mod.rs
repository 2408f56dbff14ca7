//! The analyses of scenarios: comparisons, sweeps, tuning, sensitivity, best play, replays, spellbooks and dice.

mod best;
pub mod book;
mod budget;
mod comparison;
mod curve;
mod default_goals;
mod dice;
mod display_name;
mod evaluation;
mod goal;
mod grid_evaluator;
mod levers;
mod measure;
mod progress;
mod query;
mod question;
mod ranking;
mod replay;
mod rule_tables;
mod spell_scope;
mod supplements;
mod sweep;
mod tune;
mod vary;
mod verdict;

pub use best::{
    BestPlayResult, BestPlaySolution, Frontier, ObjectiveInput, PlayObjective, SelectedPolicy, ThresholdPolicy,
};
pub use book::Book;
pub use comparison::{Comparison, ComparisonEntry};
pub use default_goals::{DefaultSearch, propose_limit, propose_search, propose_target};
pub use dice::{DiceStudy, RollDistribution, TotalChances};
pub use display_name::{get_display_name, get_draft_display_name, list_display_names};
pub use evaluation::Evaluation;
pub use goal::{Aim, Goal};
pub use levers::{Lever, LeversResult};
pub use measure::{Measure, SpellScope, Statistic};
pub use query::{ScenarioResult, StudyQuery};
pub use question::*;
pub use ranking::SearchVerdict;
pub(crate) use replay::ReplayResult;
pub use rule_tables::*;
pub(crate) use sweep::Reversal;
pub use sweep::{ScenarioSweep, SweepInput, SweepResult};
pub use tune::{ScenarioTuning, Tuning, TuningInput};
pub use vary::{Grid, GridAxis};
pub(crate) use verdict::*;
