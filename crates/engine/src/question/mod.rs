//! Questions about the course of a trial: conditions, `given`, `before`, derived tallies and causes.
//!
//! A question compiles to a [`monitor`]: a deterministic automaton that reads what each step adds to the tallies, and
//! emits the question's value. `exact`, `simulate` and best play run on the [`product`] of the chain and that
//! automaton, which is a chain like any other. `dice` steps the automaton beside the rules.

mod ast;
mod automaton;
mod counters;
mod direct;
mod dispatch;
mod member;
mod monitor;
mod product;

pub use ast::{Condition, Derivation, Quantity, Question, Relation, Subject};
pub use dispatch::{EmptyReason, QuestionAnswer, QuestionRequest, answer_question};
pub(crate) use member::MonitoredPlan;
pub use member::QuestionMember;
pub(crate) use monitor::Monitor;
pub(crate) use product::{ProductChain, build_product};
