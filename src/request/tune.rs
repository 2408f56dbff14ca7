//! The `tune` request.

use std::path::PathBuf;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use super::scenario_set::ScenarioSet;
use super::search_options::SearchOptions;
use super::study_options::StudyOptions;
use crate::engine::Approach;
use crate::report::StudyResult;
use crate::rules::Tallies;
use crate::study::{Aim, Goal, Grid, Tuning, TuningInput};
use crate::{Notice, Result};

/// The options of `tune`: the values of the varied keys that meet the goals.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct TuneRequest {
    /// Scenario files; with none, a comparable caster in each of the five systems.
    #[cfg_attr(feature = "arguments", arg(value_name = "FILE"))]
    pub files: Vec<PathBuf>,
    /// Part of a scenario, merged over each file; repeat to compare casters.
    #[cfg_attr(feature = "arguments", arg(long = "caster", value_name = "FILE"))]
    pub casters: Vec<PathBuf>,
    /// The casters are one party, not alternatives: each plays the plan alone, and tallies are summed.
    #[cfg_attr(feature = "arguments", arg(long))]
    pub party: bool,
    /// The keys to search, and the goals.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub search: SearchOptions,
    /// Overrides, tallies and the method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub study: StudyOptions,
}

impl TuneRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let scenarios =
            ScenarioSet::load(&self.files, &self.casters, &self.study.set, context)?.with_party(self.party)?;
        let mut grids = Grid::for_drafts(&scenarios.drafts, &self.search.vary)?;
        let options = context.build_engine_options(&self.study.method_options, Approach::PreferExact);
        let tuning = if let [base] = &scenarios.drafts[..] {
            let goals = self.search.parse_goals(&base.system.manual)?;
            let rows = self.select_export_tallies(self.study.parse_tallies(&base.system.manual)?, &goals);
            Tuning::new(base, grids.remove(0), goals, rows, &options)?
        } else {
            let inputs = self.build_inputs(&scenarios, grids, context)?;
            Tuning::compare_scenarios(scenarios.subject.clone(), inputs, &options)?
        };
        let shortfall = tuning.find_shortfall();
        Ok(Response::from_result("tune", StudyResult::Tune(tuning)).with_shortfall(shortfall))
    }

    fn select_export_tallies(&self, requested: Tallies, goals: &[Goal]) -> Tallies {
        if !self.study.rows {
            return Tallies::default();
        }
        requested.iter().chain(goals.iter().filter_map(|goal| goal.measure.row_tally())).collect()
    }

    /// A tally that a scenario's rules lack is always 0 there, so an upper limit on it is met. Any other goal on it
    /// excludes the scenario, as does having no goal left.
    fn build_inputs<'a>(
        &self,
        scenarios: &'a ScenarioSet,
        grids: Vec<Grid>,
        context: &mut RequestContext,
    ) -> Result<Vec<TuningInput<'a>>> {
        let goal_inputs = self.search.iter_goal_inputs().collect_vec();
        let parsed_goals: Vec<Vec<Option<Goal>>> = goal_inputs
            .iter()
            .map(|&(aim, text)| scenarios.parse_for_each(|manual| Goal::new(manual, aim, text)))
            .try_collect()?;
        let tallies_by_draft =
            scenarios.filter_known_names(&self.study.tallies, |manual, name| manual.find_tally(name).map(drop))?;
        let mut inputs = Vec::new();
        for (index, base, name, grid, tallies) in
            izip!(0.., &scenarios.drafts, &scenarios.names, grids, tallies_by_draft)
        {
            let available_tallies = grid.collect_tallies(base)?;
            let mut goals = Vec::new();
            let mut missing_goals = Vec::new();
            for (goals_by_draft, &goal_input) in parsed_goals.iter().zip(&goal_inputs) {
                match &goals_by_draft[index] {
                    Some(goal) if goal.measure.is_in_rules(available_tallies) => goals.push(goal.clone()),
                    _ => missing_goals.push(goal_input),
                }
            }
            if let Some((_, text)) = missing_goals.iter().find(|&&(aim, _)| aim != Aim::AtMost || goals.is_empty()) {
                context.emit_notices([&describe_missing_goal(text, "the scenario is left out").with_context(name)]);
                continue;
            }
            for (_, text) in missing_goals {
                context.emit_notices([&describe_missing_goal(text, "that limit is met").with_context(name)]);
            }
            let requested = StudyOptions { tallies, ..StudyOptions::default() }.parse_tallies(&base.system.manual)?;
            let rows = self.select_export_tallies(requested, &goals);
            inputs.push(TuningInput { name: name.clone(), base, grid, goals, export_tallies: rows });
        }
        Ok(inputs)
    }
}

fn describe_missing_goal(goal_text: &str, consequence: &str) -> Notice {
    let measure = Goal::split(goal_text).0.trim();
    Notice::note(format!("`{measure}` is not in these rules, so {consequence}"))
}
