//! The `exact` method: forward propagation of probability through the chain, one tally at a time.

mod absorption;
mod accumulator;
mod distribution;
mod moments;
mod propagate;
mod solve;
mod truncation;

pub use absorption::AbsorbingChain;
pub use solve::{ConditionalAnswer, SolveOptions, solve_chain, solve_conditional, visit_choices};
pub use truncation::{check_residual_probability, compute_truncated_probability, find_stable_bounds};
