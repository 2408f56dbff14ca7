//! `tune`: an exhaustive search for the settings that meet some goals. No measure is assumed to be monotonic.

use itertools::Itertools;

use super::budget::{RoundSchedule, StudyBudget};
use super::comparison::Comparison;
use super::curve;
use super::display_name::get_draft_display_name;
use super::goal::{Aim, Goal};
use super::grid_evaluator::GridEvaluator;
use super::progress;
use super::query::{ScenarioResult, StudyQuery};
use super::ranking::{self, Candidate, Ranking, SearchVerdict};
use super::spell_scope::scope_measure;
use super::vary::{Grid, GridAxis};
use crate::engine::{Answer, Effort, Estimate, Options};
use crate::rules::Tallies;
use crate::scenario::{Draft, Scenario};
use crate::{Control, Error, Location, Result};

/// The input of one scenario's search.
pub struct TuningInput<'a> {
    /// A name that is unique within the tune.
    pub name: String,
    /// The scenario to vary.
    pub base: &'a Draft,
    /// The settings. A grid with no axes has a single cell.
    pub grid: Grid,
    /// At most one objective, and any limits.
    pub goals: Vec<Goal>,
    /// The tallies that get export rows for the selected cells.
    pub export_tallies: Tallies,
}

/// The result of `tune`, for one scenario or several.
pub struct Tuning {
    subject: Option<String>,
    /// Never empty.
    parts: Vec<(String, ScenarioTuning)>,
    scorecards: Option<Comparison>,
}

impl Tuning {
    /// Searches every cell for one scenario. The selected cells also get export rows for the tallies in `rows`.
    pub fn new(base: &Draft, grid: Grid, goals: Vec<Goal>, rows: Tallies, options: &Options) -> Result<Self> {
        let part = ScenarioTuning::new(base, grid, goals, rows, options)?;
        Ok(Tuning { subject: None, parts: vec![(base.name(), part)], scorecards: None })
    }

    /// Searches each input, and then computes each one's scorecard at its best setting. `subject` is the scenario's
    /// name, if the inputs are one scenario with different casters.
    pub fn compare_scenarios(subject: Option<String>, inputs: Vec<TuningInput<'_>>, options: &Options) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::input("no scenario has rules for all of the goals"));
        }
        let varied_count = inputs.iter().filter(|input| !input.grid.axes.is_empty()).count();
        let search_options = Options { effort: Effort::divide_by(options.effort, varied_count), ..options.clone() };
        let mut parts = Vec::new();
        let mut tuned_scenarios = Vec::new();
        for TuningInput { name, base, grid, goals, export_tallies: rows } in inputs {
            let part = ScenarioTuning::new(base, grid, goals, rows, &search_options)
                .map_err(|error| error.with_context(&name))?;
            let mut scenario = part.grid.build_scenario(base, part.best_cell)?;
            scenario.settings.set("name", name.as_str().into(), &Location::named(name.as_str()));
            tuned_scenarios.push(Scenario { name: name.clone(), ..scenario });
            parts.push((name, part));
        }
        let scorecards = Comparison::evaluate_scorecards(tuned_scenarios, &progress::suppress_diagnostics(options))?;
        Ok(Tuning { subject, parts, scorecards: Some(scorecards) })
    }

    /// Returns the first scenario's part, which is the only one after [`Tuning::new`].
    pub fn first(&self) -> &ScenarioTuning {
        &self.parts[0].1
    }

    /// Returns each scenario's part, under a unique name.
    pub fn parts(&self) -> &[(String, ScenarioTuning)] {
        &self.parts
    }

    /// Returns the scenario's name, if the parts are one scenario with different casters.
    pub fn subject(&self) -> Option<&str> {
        self.subject.as_deref()
    }

    /// Returns each scenario's scorecard at its best setting, after [`Tuning::compare_scenarios`].
    pub fn scorecards(&self) -> Option<&Comparison> {
        self.scorecards.as_ref()
    }
}

/// One scenario's part of a tune.
pub struct ScenarioTuning {
    /// The settings that were tried.
    pub grid: Grid,
    /// The objective, if there is one, and then the limits.
    pub goals: Vec<Goal>,
    /// By cell, an estimate for each goal. `None` if the cell is not a valid scenario, or lacks an estimate.
    pub results: Vec<Option<ScenarioResult>>,
    /// Whether the goals are met.
    pub verdict: SearchVerdict,
    /// The selected cells: the best one; with no objective, all that meet the limits; or else the nearest miss.
    pub selected_cells: Vec<usize>,
    /// With an objective, the other cells that meet the limits, best first.
    pub runner_up_cells: Vec<usize>,
    /// The cells whose confidence interval contains a limit. They are treated as not meeting it.
    pub undecided_cells: Vec<usize>,
    /// The selected cell that is closest to the first goal. With `success` at least 60%, it is the hardest that will do.
    pub best_cell: usize,
    /// That cell's scenario.
    pub scenario: Scenario,
    /// What was computed for the export rows.
    pub(crate) export_query: StudyQuery,
    /// Each selected cell and its result, with any export rows that were requested.
    pub(crate) export_results: Vec<(usize, ScenarioResult)>,
}

impl ScenarioTuning {
    /// Searches every cell. The selected cells also get export rows for the tallies in `rows`.
    pub fn new(base: &Draft, grid: Grid, mut goals: Vec<Goal>, rows: Tallies, options: &Options) -> Result<Self> {
        goals.sort_by_key(|goal| goal.aim.is_limit());
        check_objective_count(&goals)?;
        for goal in &mut goals {
            goal.measure = scope_measure(&goal.measure, &base.settings, &grid)?;
        }
        let options = &progress::prefix_diagnostics(&get_draft_display_name(base), options);
        let evaluator = GridEvaluator { base, grid: &grid };
        let query = StudyQuery::from_measures(goals.iter().map(|goal| goal.measure.clone()).collect());
        let cases = race_cells(&evaluator, &goals, &query, options)?;
        let Ranking { verdict, selected_cells, runner_up_cells, undecided_cells, best_cell } =
            ranking::rank_candidates(&goals, &collect_candidates(&cases));
        let export_query = StudyQuery { export_tallies: rows, ..query };
        let export_cases = if rows.is_empty() {
            // The search has already computed the row of each question.
            selected_cells.iter().filter_map(|&cell| Some((cell, cases[cell].clone()?))).collect()
        } else {
            evaluate_export_rows(&evaluator, &selected_cells, &cases, &export_query, options)?
        };
        for (goal_index, goal) in goals.iter_mut().enumerate() {
            goal.measure.infer_unit_from_results(&base.system.manual, goal_index, cases.iter().flatten());
        }
        Ok(ScenarioTuning {
            scenario: grid.build_scenario(base, best_cell)?,
            grid,
            goals,
            results: cases,
            verdict,
            selected_cells,
            runner_up_cells,
            undecided_cells,
            best_cell,
            export_query,
            export_results: export_cases,
        })
    }

    /// Returns the goal that ranks the cells, if there are not only limits.
    pub fn objective(&self) -> Option<&Goal> {
        self.goals.first().filter(|goal| !goal.aim.is_limit())
    }

    /// Returns one goal's estimate in a cell.
    pub fn get_estimate(&self, cell: usize, goal_index: usize) -> Option<Estimate> {
        *self.results.get(cell)?.as_ref()?.estimates.get(goal_index)?
    }

    /// Returns the path and the best value of each varied key, as [`Draft::set`] takes them.
    pub fn list_best_values(&self) -> Vec<(String, String)> {
        let values = self.grid.cell_values(self.best_cell);
        values.map(|(axis, value_index)| (axis.key_path.to_string(), axis.values[value_index].to_string())).collect()
    }

    /// Returns every cell's answers, which record the methods that were used.
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.results.iter().flatten().flat_map(|case| case.odds.answers())
    }

    /// Returns the second-best cell. With a target, that is the closest on its other side, if there is one.
    pub(crate) fn find_runner_up(&self) -> Option<usize> {
        let objective = self.objective()?;
        let mut runner_up = *self.runner_up_cells.first()?;
        if objective.aim == Aim::Target {
            let is_above = |cell: usize| self.get_estimate(cell, 0).map(|estimate| estimate.value > objective.amount);
            let opposite = self.runner_up_cells.iter().find(|&&cell| is_above(cell) != is_above(self.best_cell));
            runner_up = opposite.copied().unwrap_or(runner_up);
        }
        // Among cells with the same estimate, the one nearest to the best is the most informative.
        let tied_cells = self
            .runner_up_cells
            .iter()
            .copied()
            .filter(|&cell| self.get_estimate(cell, 0) == self.get_estimate(runner_up, 0));
        tied_cells.min_by_key(|cell| cell.abs_diff(self.best_cell))
    }

    /// Returns a cell whose confidence interval allows it to rank above the best.
    pub(crate) fn find_statistical_tie(&self) -> Option<usize> {
        let objective = self.objective()?;
        let best_loss = objective.compute_loss_interval(self.get_estimate(self.best_cell, 0)?);
        self.runner_up_cells.iter().copied().find(|&cell| {
            let loss = self.get_estimate(cell, 0).map(|estimate| objective.compute_loss_interval(estimate));
            loss.is_some_and(|loss| loss.low < best_loss.high && loss.width() + best_loss.width() > 0.0)
        })
    }

    /// Returns the axes along which no goal's measure changes.
    pub(crate) fn find_constant_axes(&self) -> Vec<&GridAxis> {
        curve::find_constant_axes(&self.grid, |cell| Some(&self.results[cell].as_ref()?.estimates))
    }
}

/// `goals` must have the objectives first.
fn check_objective_count(goals: &[Goal]) -> Result<()> {
    match goals {
        [] => Err(Error::input("there is nothing to aim for")
            .with_advice(Control::Target.advice("give a target, or a limit").with_value("success=65%"))),
        [first, second, ..] if !second.aim.is_limit() => {
            Err(Error::input(format!("a search cannot aim at both {first} and {second}"))
                .with_advice(Control::AtMost.advice("make one of them a limit")))
        }
        _ => Ok(()),
    }
}

/// Evaluates every valid cell, and then re-evaluates with more trials the simulated cells that could still be best.
fn race_cells(
    evaluator: &GridEvaluator<'_>,
    goals: &[Goal],
    query: &StudyQuery,
    options: &Options,
) -> Result<Vec<Option<ScenarioResult>>> {
    let validated = evaluator.validate_cells(options)?;
    let mut active_cells = validated.iter().positions(Result::is_ok).collect_vec();
    if active_cells.is_empty()
        && let Some(Err(error)) = validated.first()
    {
        return Err(error.clone());
    }
    let tallies = validated.into_iter().flatten().fold(Tallies::default(), Tallies::union);
    query.validate_measures(&evaluator.base.system.manual, tallies)?;

    let mut cases: Vec<Option<ScenarioResult>> = vec![None; evaluator.grid.cell_count()];
    let mut dash_reason = None;
    let mut schedule = RoundSchedule::new(options);
    while let Some(round_options) = schedule.next_round(active_cells.len()) {
        for (&cell, case) in active_cells.iter().zip(evaluator.evaluate_cells(&active_cells, query, &round_options)?) {
            let first_reason = (0..goals.len()).find_map(|goal_index| case.find_dash_reason(goal_index));
            dash_reason = dash_reason.or(first_reason.map(String::from));
            let is_complete =
                case.estimates.iter().all(|estimate| estimate.is_some_and(|value| value != Estimate::UNKNOWN));
            cases[cell] = is_complete.then_some(case);
        }
        active_cells = ranking::find_contenders(goals, &collect_candidates(&cases));
        active_cells.retain(|&cell| cases[cell].as_ref().is_some_and(|case| case.odds.sampled.is_some()));
    }
    if cases.iter().all(Option::is_none) {
        let reason = dash_reason.as_deref().unwrap_or("no casting is ever made, or the first Doom is too far off");
        return Err(Error::failure(format!("none of these settings has a figure to measure: {reason}")));
    }
    Ok(cases)
}

/// Evaluates `selected_cells` for their export rows. A simulation from the search that already has every tally is
/// reused, so that the rows agree with the verdict.
fn evaluate_export_rows(
    evaluator: &GridEvaluator<'_>,
    selected_cells: &[usize],
    search_cases: &[Option<ScenarioResult>],
    query: &StudyQuery,
    options: &Options,
) -> Result<Vec<(usize, ScenarioResult)>> {
    let mut export_cases = Vec::new();
    let mut missing_cells = Vec::new();
    for &cell in selected_cells {
        if let Some(case) = &search_cases[cell]
            && let Some(sampled) = &case.odds.sampled
            && query.export_tallies.iter().all(|tally| sampled.of(tally).is_some())
        {
            export_cases.push((cell, case.clone()));
        } else {
            missing_cells.push(cell);
        }
    }
    let options = StudyBudget::SELECTED_ROWS.divide_among(options, missing_cells.len());
    let new_cases = evaluator.evaluate_cells(&missing_cells, query, &options)?;
    export_cases.extend(missing_cells.into_iter().zip(new_cases));
    export_cases.sort_by_key(|&(cell, _)| cell);
    Ok(export_cases)
}

fn collect_candidates(cases: &[Option<ScenarioResult>]) -> Vec<Candidate> {
    let evaluated = cases.iter().enumerate().filter_map(|(cell, case)| Some((cell, case.as_ref()?)));
    evaluated
        .map(|(cell, case)| Candidate { cell, estimates: case.estimates.iter().flatten().copied().collect() })
        .collect()
}
