//! The `best` request.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::method_options::MethodOptions;
use super::response::Response;
use super::scenario_set::ScenarioSet;
use crate::engine::{Approach, Options};
use crate::report::StudyResult;
use crate::scenario::{Draft, KeyAssignment, Scenario};
use crate::study::{self, BestPlaySolution, ObjectiveInput, PlayObjective, get_display_name};
use crate::{Notice, Result};

/// The options of `best`: the most of a goal that any policy gets for each amount of risk.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct BestRequest {
    /// Scenario files; with none, a comparable caster in each of the five systems.
    #[cfg_attr(feature = "arguments", arg(value_name = "FILE"))]
    pub files: Vec<PathBuf>,
    /// The goal: a tally's .mean or .chance (success.mean unless given).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE"))]
    pub most: Option<String>,
    /// A goal to keep as low as can be, in place of --most.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE", conflicts_with = "most"))]
    pub least: Option<String>,
    /// A tally's .mean or .chance, or `none` (doom.chance unless given; with no Doom, backlash.mean).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE"))]
    pub risk: Option<String>,
    /// The most risk to run, such as 5% (that of the scenario's own play unless given).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "X"))]
    pub at_most: Option<String>,
    /// Skips the selected corner and its threshold policy.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub frontier_only: bool,
    /// Change a key, over what the files say; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "KEY=VALUE"))]
    pub set: Vec<KeyAssignment>,
    /// How the selected corner is simulated.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub method_options: MethodOptions,
}

/// A scenario that has both the goal and the risk.
struct BestPlayInput {
    draft: Draft,
    scenario: Scenario,
    objective: PlayObjective,
}

impl BestRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let inputs = self.load_inputs(context)?;
        let options = context.build_engine_options(&self.method_options, Approach::Both);
        let options = Options { effort: options.effort.divide_by(inputs.len().div_ceil(2)), ..options };
        // One limit cannot serve two measures of risk, so it applies to those that share the first scenario's.
        let limited_risk = inputs[0].objective.risk.clone();
        let mut solutions = Vec::new();
        for BestPlayInput { draft, scenario, objective } in inputs {
            let limit = match &self.at_most {
                Some(input) if objective.risk == limited_risk => Some(objective.parse_limit(&scenario, input)?),
                _ => None,
            };
            solutions.push(BestPlaySolution::new(
                &draft,
                scenario,
                objective,
                (!self.frontier_only).then_some(limit),
                &options,
            )?);
        }
        let study = study::BestPlayResult(solutions);
        let shortfall = study.find_shortfall();
        Ok(Response::from_result("best", StudyResult::Best(study)).with_shortfall(shortfall))
    }

    /// Skips, with a notice, each scenario that lacks the goal or the risk. It is an error if all do.
    fn load_inputs(&self, context: &mut RequestContext) -> Result<Vec<BestPlayInput>> {
        let drafts = ScenarioSet::load(&self.files, &[], &self.set, context)?.drafts;
        let requested = ObjectiveInput { most: self.most.clone(), least: self.least.clone(), risk: self.risk.clone() };
        let mut inputs = Vec::new();
        let mut skipped = Vec::new();
        for draft in drafts {
            let scenario = draft.clone().build()?;
            match PlayObjective::new(&scenario, &requested) {
                Ok(objective) => inputs.push(BestPlayInput { draft, scenario, objective }),
                Err(error) => skipped.push((get_display_name(&scenario), error)),
            }
        }
        if inputs.is_empty() {
            return Err(skipped.remove(0).1);
        }
        for (name, error) in skipped {
            context.emit_notices([&Notice::note(format!("{name} is left out: {}", error.message()))]);
        }
        Ok(inputs)
    }
}
