//! The semantics that the evaluator and the Rhai interpreter share, so that both give the same result or error.

pub mod call;
pub mod call_cache;
pub mod cause;
pub mod coverage;
pub mod error;
pub mod faces;
pub mod index;
pub mod limits;
pub mod number;
pub mod operators;
pub mod ranges;
pub mod state;
pub mod switch;
pub mod text;
