//! The Markov chain of a system under a plan: every reachable state, and the outcomes of each call of the rules.
//!
//! Between two events a trial is in a *boundary state*. Within an event it moves from *node* to node, and each outcome
//! adds a *reward* to its tallies. An outcome names its edge by index, so nodes that differ only in their successors
//! share one probability mass function (*pmf*).

mod builder;
mod enumerator;
mod expand;
mod explore;
#[cfg(test)]
pub mod fixtures;
mod graph;
mod residual_mass;
mod roll_pmf;
mod size_estimate;
mod toposort;

pub use expand::RulesExpander;
pub use explore::{ChainUsage, ExploreDepth, ExploreOptions, explore_chain};
pub use graph::*;
pub use toposort::sort_nodes;
