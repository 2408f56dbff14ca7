//! The exact solver, the two simulators and the best-play solver, all derived from a system's `Rules`.
//!
//! `dice` runs the rules with random dice. The other methods first explore the rules into a Markov chain with rewards,
//! which `exact` solves and `simulate` compiles into lookup tables. Best play adds choice nodes to that chain, and
//! solves the resulting Markov decision process.

mod answer;
mod chain;
mod dispatch;
mod exact;
mod id;
mod job;
mod job_exchange;
mod kernel;
mod limits;
mod mdp;
mod model;
mod odds;
mod options;
mod progress;
mod question;
mod sampling;
mod sharding;
mod spell_tally;
mod statistics;
mod time_to_doom;
mod transition;

pub use answer::{Answer, TallyOdds};
pub use dispatch::{compute_odds, solve_exact_by_days};
pub use job_exchange::JobExchange;
pub use limits::{Effort, LimitExceeded, NEGLIGIBLE_PROBABILITY};
pub use mdp::{Decision, FrontierCorner, MdpObjective, OptimalPolicy, RewardMetric, ScenarioMdp};
pub use model::{Model, RulesModel};
pub use odds::Odds;
pub use options::{Approach, Length, Method, Options, OutputSelection, Progress};
pub use question::{
    Condition, Derivation, EmptyReason, Quantity, Question, QuestionAnswer, QuestionMember, QuestionRequest, Relation,
    Subject, answer_question,
};
pub use sampling::{Trace, TraceEntry, differ_significantly};
pub use statistics::{Estimate, wilson};
pub use time_to_doom::{BeforeDoom, compute_before_doom, compute_question_before_doom};
