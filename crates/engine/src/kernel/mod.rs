//! The `simulate` method: compiles the chain into lookup tables, and runs blocks of trials through them with SIMD.
//!
//! A trial is a [`state_id`] and a few words of packed tallies. Each step takes a fresh draw, which selects an outcome,
//! and the outcome adds to those words and gives the next state. `docs/kernel.md` has a diagram. Each module uses only
//! those before it:
//!
//! | compilation | |
//! |---|---|
//! | [`packed_rows`], [`bounds`], [`packing`] | the upper bound of each tally, and so its bit field |
//! | [`fuse`] | the chain with one node for each step |
//! | [`schedule`] | the plan, with its deterministic events folded away |
//! | [`alias_table`], [`profile`], [`lookup_table`] | sampling any step, and the hot steps faster |
//! | [`state_id`], [`layout`], [`tables`] | the compiled tables |
//!
//! | execution | |
//! |---|---|
//! | [`block`] | the trials that advance together |
//! | [`simd_step`], [`scalar_step`] | one step of a full block, or of a list of trials |
//! | [`histogram`] | counting finished trials |
//! | [`cost_model`], [`executor`] | running a block through the plan, and its estimated time |
//! | [`single_step`] | a fast path for a plan of one step |

mod alias_table;
mod block;
mod bounds;
mod cost_model;
mod executor;
mod fuse;
mod histogram;
mod layout;
mod lookup_table;
mod packed_rows;
mod packing;
mod profile;
mod scalar_step;
mod schedule;
mod simd_step;
mod single_step;
mod state_id;
mod tables;
#[cfg(test)]
mod tests;

use spellodds_core::rules::Tallies;

use self::executor::KernelSampler;
use self::fuse::FusedChain;
use self::lookup_table::BytePrice;
use self::packing::TallyPacking;
use self::schedule::EventSchedule;
use self::single_step::SingleStepSampler;
use self::tables::KernelTables;
use crate::chain::{Chain, ChainEvent};
use crate::limits::LimitExceeded;
use crate::sampling::Sampler;

/// Compiles `chain`, which must have been explored for the `requested` tallies.
pub fn compile_chain(
    chain: &Chain,
    events: &[ChainEvent],
    requested: Tallies,
) -> Result<Box<dyn Sampler>, LimitExceeded> {
    let packing = TallyPacking::new(chain, events, requested).ok_or(LimitExceeded::Tallies)?;
    let fused = FusedChain::new(chain, &packing);
    let schedule = EventSchedule::new(&fused, events);
    Ok(match single_step::find_only_step(&fused, &schedule) {
        Some(step) => Box::new(SingleStepSampler::new(fused, step, packing)),
        None => Box::new(KernelSampler::new(KernelTables::new(fused, &schedule, BytePrice::DEFAULT), packing)),
    })
}
