//! The `sweep` request.

use std::path::PathBuf;

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use super::scenario_set::ScenarioSet;
use super::study_options::StudyOptions;
use super::study_options::find_headline_tally;
use crate::engine::{Approach, Method, Options};
use crate::report::StudyResult;
use crate::rules::{SCORECARD, Tallies};
use crate::study::{self, Grid, Measure, StudyQuery, SweepInput, SweepResult, get_draft_display_name};
use crate::{Control, Notice, Result};

/// The options of `sweep`: the odds at every combination of the varied keys.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct SweepRequest {
    /// Scenario files; with none, a comparable caster in each of the five systems.
    #[cfg_attr(feature = "arguments", arg(value_name = "FILE"))]
    pub files: Vec<PathBuf>,
    /// Part of a scenario, merged over each file; repeat to compare casters.
    #[cfg_attr(feature = "arguments", arg(long = "caster", value_name = "FILE"))]
    pub casters: Vec<PathBuf>,
    /// The casters are one party, not alternatives: each plays the plan alone, and tallies are summed.
    #[cfg_attr(feature = "arguments", arg(long))]
    pub party: bool,
    /// A key and its values: 10..25 (both ends), 0..30:5, a,b,c, or lists such as `[3],[3,3]`.
    #[cfg_attr(feature = "arguments", arg(long, required = true, value_name = "KEY=VALUES"))]
    pub vary: Vec<String>,
    /// A figure to show, such as success, damage.mean or "doom given backlash"; repeatable.
    #[cfg_attr(feature = "arguments", arg(long = "measure", value_name = "MEASURE"))]
    pub measures: Vec<String>,
    /// Lets the data export keep to the charted tallies, where solving all of them would be slow.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub spare_rows: bool,
    /// Overrides, tallies and the method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub study: StudyOptions,
}

impl SweepRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let scenarios =
            ScenarioSet::load(&self.files, &self.casters, &self.study.set, context)?.with_party(self.party)?;
        let grids = Grid::for_drafts(&scenarios.drafts, &self.vary)?;
        let queries = if self.uses_default_measures() {
            self.build_default_queries(&scenarios, &grids)?
        } else {
            self.build_explicit_queries(&scenarios)?
        };
        let parts = izip!(scenarios.names, &scenarios.drafts, grids, queries);
        let mut inputs: Vec<SweepInput<'_>> =
            parts.map(|(name, base, grid, query)| SweepInput { name, base, grid, query }).collect();
        let options = context.build_engine_options(&self.study.method_options, Approach::PreferExact);
        let is_exact = matches!(options.approach, Approach::PreferExact | Approach::Only(Method::Exact));
        if self.spare_rows && self.study.rows && is_exact && self.uses_default_measures() {
            for input in &mut inputs {
                drop_costly_rows(input, &options, context)?;
            }
        }
        Ok(Response::from_result("sweep", StudyResult::Sweep(SweepResult::new(scenarios.subject, inputs, &options)?)))
    }

    fn uses_default_measures(&self) -> bool {
        self.measures.is_empty() && self.study.tallies.is_empty()
    }

    /// Along one key, the default measures are the scorecard. With more keys or several casters, success alone is.
    fn build_default_queries(&self, scenarios: &ScenarioSet, grids: &[Grid]) -> Result<Vec<StudyQuery>> {
        let has_one_dimension = grids.iter().all(|grid| grid.axes.len() <= 1) && scenarios.subject.is_none();
        let mut queries = Vec::new();
        for (draft, grid) in scenarios.drafts.iter().zip(grids) {
            let manual = &draft.system.manual;
            let scorecard = grid.build_scenario(draft, 0)?.tallies().intersection(SCORECARD.into_iter().collect());
            let tallies =
                if has_one_dimension && !scorecard.is_empty() { scorecard } else { find_headline_tally(manual) };
            queries.push(self.study.build_query(manual, &[], tallies, manual.all_tallies())?);
        }
        Ok(queries)
    }

    /// Gives each scenario those of the requested measures and tallies that its system has.
    fn build_explicit_queries(&self, scenarios: &ScenarioSet) -> Result<Vec<StudyQuery>> {
        let measures_by_draft =
            scenarios.filter_known_names(&self.measures, |manual, input| Measure::new(manual, input).map(drop))?;
        let tallies_by_draft =
            scenarios.filter_known_names(&self.study.tallies, |manual, input| manual.find_tally(input).map(drop))?;
        let mut queries = Vec::new();
        for (draft, measures, tallies) in izip!(&scenarios.drafts, measures_by_draft, tallies_by_draft) {
            let study_options = StudyOptions { tallies, ..self.study.clone() };
            let mut query =
                study_options.build_query(&draft.system.manual, &measures, Tallies::default(), Tallies::default())?;
            // If its system has none of the requested measures, no others are substituted.
            if measures.is_empty() && !self.measures.is_empty() {
                query.measures.clear();
            }
            queries.push(query);
        }
        Ok(queries)
    }
}

/// Restricts the export rows to the displayed tallies, if solving all of them would be slow.
fn drop_costly_rows(input: &mut SweepInput<'_>, options: &Options, context: &mut RequestContext) -> Result<()> {
    if study::ScenarioSweep::can_solve_rows_quickly(input.base, &input.grid, input.query.export_tallies, options)? {
        return Ok(());
    }
    input.query.export_tallies = input.query.measures.iter().filter_map(Measure::row_tally).collect();
    let diagnostic = Notice::note("to save time, the CSV file has only the tallies that are shown")
        .with_context(get_draft_display_name(input.base))
        .with_advice(Control::Tally.advice("name any others that you want"));
    context.emit_notices([&diagnostic]);
    Ok(())
}
