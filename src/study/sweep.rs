//! `sweep`: evaluates one or more scenarios at every setting of some keys.

use itertools::Itertools;
use rayon::prelude::*;

use super::budget::StudyBudget;
use super::curve;
use super::display_name::get_display_name;
use super::evaluation::Evaluation;
use super::grid_evaluator::GridEvaluator;
use super::measure::Measure;
use super::progress;
use super::query::{ScenarioResult, StudyQuery};
use super::spell_scope::scope_measure;
use super::vary::{Grid, GridAxis};
use crate::engine::{Answer, Approach, Options, OutputSelection};
use crate::rules::{SUCCESS, Tallies};
use crate::scenario::{Draft, Scenario};
use crate::{Error, Result};

/// The input of one scenario's part in a sweep.
pub struct SweepInput<'a> {
    /// A name that is unique within the sweep.
    pub name: String,
    /// The scenario to vary.
    pub base: &'a Draft,
    /// The settings. A grid with no axes has a single cell.
    pub grid: Grid,
    /// What to compute for each setting.
    pub query: StudyQuery,
}

/// The result of `sweep`, for one scenario or several.
pub struct SweepResult {
    /// The scenario's name, if the parts are one scenario with different casters.
    pub subject: Option<String>,
    /// Each scenario's part, under a unique name.
    pub parts: Vec<(String, ScenarioSweep)>,
}

/// One scenario's part of a sweep.
pub struct ScenarioSweep {
    /// The settings.
    pub grid: Grid,
    /// What was computed for each setting.
    pub query: StudyQuery,
    /// One result for each cell of the grid.
    pub results: Vec<ScenarioResult>,
    /// The scenarios of the first and the last cell.
    pub endpoint_scenarios: [Scenario; 2],
    /// The cells in which success is 0 because the rules never let the spell work.
    pub impossible_cells: Vec<usize>,
}

/// A point at which a measure changes direction along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reversal {
    pub measure_index: usize,
    pub axis_index: usize,
    /// The cell at the extreme, and the first cell past it.
    pub cells: [usize; 2],
}

impl SweepResult {
    /// Evaluates every cell of each input, under one shared budget. It is an error if a cell is not a valid scenario,
    /// or if a measure applies to none of the inputs.
    pub fn new(subject: Option<String>, mut inputs: Vec<SweepInput<'_>>, options: &Options) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::input("a sweep needs at least one scenario"));
        }
        validate_inputs(&mut inputs, options)?;
        let options =
            StudyBudget::SWEEP.divide_among(options, inputs.iter().map(|input| input.grid.cell_count()).sum());
        let mut parts = Vec::new();
        for SweepInput { name, base, grid, query } in inputs {
            parts.push((name, ScenarioSweep::evaluate(base, grid, query, &options)?));
        }
        unify_units(&mut parts);
        Ok(SweepResult { subject, parts })
    }
}

impl From<ScenarioSweep> for SweepResult {
    fn from(part: ScenarioSweep) -> Self {
        SweepResult { subject: None, parts: vec![(part.endpoint_scenarios[0].name.clone(), part)] }
    }
}

/// Validates every cell and every measure, and resolves the measures' spells.
fn validate_inputs(inputs: &mut [SweepInput<'_>], options: &Options) -> Result<()> {
    let mut known_tally_names: Vec<&str> = Vec::new();
    for &SweepInput { base, ref grid, .. } in &*inputs {
        let cell_tallies = GridEvaluator { base, grid }.validate_cells(options)?;
        let tallies = cell_tallies.into_iter().fold_ok(Tallies::default(), Tallies::union)?;
        known_tally_names.extend(tallies.iter().map(|tally| base.system.manual.tally_name(tally)));
    }
    let bases = inputs.iter().map(|input| input.base).collect_vec();
    for SweepInput { base, grid, query, .. } in inputs {
        let mut scoped_measures: Vec<Measure> = Vec::new();
        for measure in &query.measures {
            match scope_measure(measure, &base.settings, grid) {
                Ok(scoped) => scoped_measures.push(scoped),
                Err(_) if bases.iter().any(|other| measure.resolve_spell(&other.settings).is_ok()) => {}
                Err(error) => return Err(error),
            }
        }
        query.measures = scoped_measures;
        let manual = &base.system.manual;
        let known_tallies = known_tally_names.iter().filter_map(|name| manual.find_tally(name).ok());
        query.validate_measures(manual, known_tallies.collect())?;
    }
    Ok(())
}

/// The parts share tables and charts, so a measure that is an amount in one is displayed as an amount in all.
fn unify_units(parts: &mut [(String, ScenarioSweep)]) {
    let measures = parts.iter().flat_map(|(_, part)| &part.query.measures);
    let amounts = measures.filter(|measure| measure.is_amount).cloned().collect_vec();
    for measure in parts.iter_mut().flat_map(|(_, part)| &mut part.query.measures) {
        measure.is_amount = amounts.contains(measure);
    }
}

impl ScenarioSweep {
    /// Evaluates every cell for one scenario. It is an error if a cell is not a valid scenario.
    pub fn new(base: &Draft, grid: Grid, query: StudyQuery, options: &Options) -> Result<Self> {
        let input = SweepInput { name: base.name(), base, grid, query };
        Ok(SweepResult::new(None, vec![input], options)?.parts.remove(0).1)
    }

    fn evaluate(base: &Draft, grid: Grid, mut query: StudyQuery, options: &Options) -> Result<Self> {
        let ends = [grid.build_scenario(base, 0)?, grid.build_scenario(base, grid.cell_count() - 1)?];
        let options = progress::prefix_diagnostics(&get_display_name(&ends[0]), options);
        let cells = (0..grid.cell_count()).collect_vec();
        let cases = GridEvaluator { base, grid: &grid }.evaluate_cells(&cells, &query, &options)?;
        for (measure_index, measure) in query.measures.iter_mut().enumerate() {
            measure.infer_unit_from_results(&base.system.manual, measure_index, &cases);
        }
        let hopeless = find_impossible_cells(base, &grid, &query, &cases);
        Ok(ScenarioSweep { grid, query, results: cases, endpoint_scenarios: ends, impossible_cells: hopeless })
    }

    /// Returns whether export rows for `tallies` can be solved exactly, on a small budget, in the first and last cell.
    pub(crate) fn can_solve_rows_quickly(
        base: &Draft,
        grid: &Grid,
        tallies: Tallies,
        options: &Options,
    ) -> Result<bool> {
        let options = Options {
            approach: Approach::PreferExact,
            ..StudyBudget::OPTIONAL_ROWS.divide_among(options, grid.cell_count())
        };
        for cell in [grid.cell_count() - 1, 0].into_iter().dedup() {
            // The sweep itself reports an invalid cell.
            let Ok(scenario) = grid.build_scenario(base, cell) else { continue };
            let case = Evaluation::ExactOdds(OutputSelection::with_distributions(tallies)).run(&scenario, &options)?;
            let Some(exact) = case.odds.exact else { return Ok(false) };
            let mut bounded_tallies =
                exact.tallies.iter().filter(|odds| tallies.contains(odds.tally) && odds.max.is_some());
            if bounded_tallies.any(|odds| odds.percentiles.is_none()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns every cell's answers, which record the methods that were used.
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.results.iter().flat_map(|case| case.odds.answers())
    }

    /// Returns the first reversal of each measure along each numeric axis.
    pub(crate) fn find_reversals(&self) -> Vec<Reversal> {
        let system_kind = self.endpoint_scenarios[0].manual().kind;
        let pairs = (0..self.query.measures.len()).cartesian_product(0..self.grid.axes.len());
        pairs
            .filter_map(|(measure_index, axis_index)| {
                let get_estimate = |cell: usize| self.results[cell].estimates[measure_index];
                let cells = curve::find_axis_reversal(&self.grid, axis_index, system_kind, get_estimate)?;
                Some(Reversal { measure_index, axis_index, cells })
            })
            .collect()
    }

    /// Returns the axes along which no measure changes.
    pub(crate) fn find_constant_axes(&self) -> Vec<&GridAxis> {
        curve::find_constant_axes(&self.grid, |cell| Some(&self.results[cell].estimates))
    }
}

fn find_impossible_cells(base: &Draft, grid: &Grid, query: &StudyQuery, cases: &[ScenarioResult]) -> Vec<usize> {
    let Some(success_index) = query.measures.iter().position(|measure| measure.is_statistic_of(SUCCESS)) else {
        return Vec::new();
    };
    (0..grid.cell_count())
        .into_par_iter()
        .filter(|&cell| cases[cell].estimates[success_index].is_some_and(|success| success.value == 0.0))
        .filter(|&cell| {
            let scenario = grid.build_scenario(base, cell);
            scenario.is_ok_and(|scenario| scenario.caveats().iter().any(|caveat| caveat.explains_zero))
        })
        .collect()
}
