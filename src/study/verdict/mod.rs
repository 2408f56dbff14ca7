//! The analyses behind a comparison's verdict: which scenario is the most dangerous, and why.

mod assumptions;
mod causes;
mod measure_results;
mod plan_length;
mod reliability;

pub(crate) use assumptions::{AssumptionChange, Sensitivity};
pub(crate) use causes::DoomCauses;
pub(crate) use measure_results::MeasureResults;
pub(crate) use plan_length::{DayCountResult, count_days};
pub(crate) use reliability::Reliability;

pub(crate) use super::comparison::ComparisonScope;

use super::comparison::Comparison;
use crate::Result;
use crate::engine::Options;
use crate::scenario::Scenario;

impl Comparison {
    /// Evaluates only what the verdict quotes. Its report is then the verdict alone.
    pub fn for_verdict(scenarios: Vec<Scenario>, options: &Options) -> Result<Self> {
        let mut comparison =
            Comparison { scope: ComparisonScope::Verdict, ..Self::evaluate_scorecards(scenarios, options)? };
        comparison.add_verdict(options)?;
        Ok(comparison)
    }

    /// Adds every analysis that the verdict quotes. Without them, the verdict only ranks the scenarios.
    pub fn add_verdict(&mut self, options: &Options) -> Result<()> {
        self.add_causes(options)?;
        self.add_ruin_causes(options)?;
        self.add_doom_curves(options)?;
        self.add_doom_by_pace(options)?;
        self.add_plan_lengths(options)?;
        self.add_sensitivities(options)?;
        self.add_reliability(options)
    }
}
