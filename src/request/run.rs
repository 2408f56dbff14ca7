//! `run` and `compare`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use super::scenario_set::ScenarioSet;
use super::study_options::StudyOptions;
use crate::engine::{Approach, Options};
use crate::report::{SideBySideComparison, StudyResult};
use crate::scenario::{Draft, Scenario};
use crate::study::Comparison;
use crate::{Control, Error, Result};

/// The options of `run` and `compare`: every tally of each scenario.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct RunRequest {
    /// Scenario files; with none, a comparable caster in each of the five systems.
    #[cfg_attr(feature = "arguments", arg(value_name = "FILE"))]
    pub files: Vec<PathBuf>,
    /// Part of a scenario, merged over each file; repeat to compare casters.
    #[cfg_attr(feature = "arguments", arg(long = "caster", value_name = "FILE"))]
    pub casters: Vec<PathBuf>,
    /// The casters are one party, not alternatives: each plays the plan alone, and tallies are summed.
    #[cfg_attr(feature = "arguments", arg(long))]
    pub party: bool,
    /// A figure to give, such as 'doom given backlash'; repeatable. `run` then gives no others but those of --tally.
    #[cfg_attr(feature = "arguments", arg(long = "measure", value_name = "MEASURE"))]
    pub measures: Vec<String>,
    /// Give only the verdict: which is the most dangerous, and why.
    #[cfg_attr(feature = "arguments", arg(long))]
    pub verdict: bool,
    /// Skips the slow parts of `compare`: spells before the first Doom, best play, and the verdict's analyses but causes.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub brief: bool,
    /// Skips the analyses that only a document shows, because only the data export will be written.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub rows_only: bool,
    /// Overrides, tallies and the method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub study: StudyOptions,
}

impl RunRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        if self.verdict {
            return Err(
                Error::input("`run` gives no verdict").with_advice("use `compare`, which takes one scenario too")
            );
        }
        let options = context.build_engine_options(&self.study.method_options, Approach::Both);
        let scenarios = build_scenarios(self.load_scenarios(context)?.drafts)?;
        let is_measures_only = !self.measures.is_empty() && self.study.tallies.is_empty();
        let mut comparison = if is_measures_only {
            Comparison::from_measures(scenarios, &self.measures, &options)?
        } else {
            Comparison::with_measures(scenarios, &self.study.tallies, &self.measures, &options)?
        };
        if !self.rows_only {
            comparison.add_learning(&options)?;
        }
        if !self.rows_only && !is_measures_only {
            comparison.add_first_castings(&options)?;
            comparison.add_causes(&options)?;
        }
        if !self.rows_only && comparison.has_full_scorecard() {
            comparison.add_row_chances(&options)?;
        }
        options.finish_jobs()?;
        Ok(Response::from_result("run", StudyResult::Run(comparison)))
    }

    pub(super) fn execute_comparison(&self, context: &mut RequestContext) -> Result<Response> {
        if self.verdict && !(self.measures.is_empty() && self.study.tallies.is_empty()) {
            let control = if self.measures.is_empty() { Control::Tally } else { Control::Measure };
            let advice = control.advice("leave out the tallies and measures, or ask for the whole comparison");
            return Err(Error::input("the verdict alone shows no other tally or measure").with_advice(advice));
        }
        let approach = if self.verdict { Approach::PreferExact } else { Approach::Both };
        let options = context.build_engine_options(&self.study.method_options, approach);
        let ScenarioSet { drafts, explicit_plans, .. } = self.load_scenarios(context)?;
        let scenarios = build_scenarios(drafts)?;
        let mut comparison = if self.verdict {
            Comparison::for_verdict(scenarios, &options)?
        } else {
            self.compare_scenarios(scenarios, &options)?
        };
        comparison.mark_replaced_plans(explicit_plans);
        options.finish_jobs()?;
        Ok(Response::from_result("compare", StudyResult::Compare(SideBySideComparison(comparison))).with_html_report())
    }

    fn load_scenarios(&self, context: &mut RequestContext) -> Result<ScenarioSet> {
        ScenarioSet::load(&self.files, &self.casters, &self.study.set, context)?.with_party(self.party)
    }

    fn compare_scenarios(&self, scenarios: Vec<Scenario>, options: &Options) -> Result<Comparison> {
        let mut comparison = Comparison::with_measures(scenarios, &self.study.tallies, &self.measures, options)?;
        if !self.rows_only {
            comparison.add_first_castings(options)?;
        }
        if self.brief {
            comparison.add_causes(options)?;
            comparison.add_ruin_causes(options)?;
            return Ok(comparison);
        }
        comparison.add_spells_before_doom(options)?;
        comparison.add_frontiers(options)?;
        comparison.add_verdict(options)?;
        Ok(comparison)
    }
}

fn build_scenarios(drafts: Vec<Draft>) -> Result<Vec<Scenario>> {
    drafts.into_iter().map(Draft::build).collect()
}
