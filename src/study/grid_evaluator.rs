//! Evaluates the cells of a grid in parallel. Cells that differ only in `plan.days` share one exact pass.

use itertools::Itertools;
use rayon::prelude::*;

use super::evaluation::{Evaluation, evaluate_day_counts};
use super::query::{ScenarioResult, StudyQuery};
use super::vary::Grid;
use crate::Result;
use crate::engine::{Approach, Effort, Method, Options};
use crate::rules::{SystemKind, Tallies};
use crate::scenario::Draft;

/// A base scenario, and the grid of settings to apply to it.
pub struct GridEvaluator<'a> {
    pub base: &'a Draft,
    pub grid: &'a Grid,
}

/// Cells that differ only in `plan.days`, as `(day_count, cell)` in ascending order.
type DayGroup = Vec<(u32, usize)>;

impl GridEvaluator<'_> {
    /// Returns each cell's tallies, or its validation error. This finds input errors before any long computation.
    pub fn validate_cells(&self, options: &Options) -> Result<Vec<Result<Tallies>>> {
        let cells = (0..self.grid.cell_count()).into_par_iter();
        cells
            .map(|cell| options.check_cancelled().map(|()| Ok(self.grid.build_scenario(self.base, cell)?.tallies())))
            .collect()
    }

    /// Evaluates `cells`, which must be valid. All simulations use common random numbers, which reduces the variance
    /// of the differences between cells.
    pub fn evaluate_cells(
        &self,
        cells: &[usize],
        query: &StudyQuery,
        options: &Options,
    ) -> Result<Vec<ScenarioResult>> {
        options.add_progress_total(cells.len());
        // A question's value is known only at the end of its own plan.
        let groups = if query.has_questions() { Vec::new() } else { self.group_by_days(cells, options) };
        let solved_groups: Vec<Vec<(usize, ScenarioResult)>> =
            groups.into_par_iter().map(|group| self.solve_day_group(&group, query, options)).collect::<Result<_>>()?;
        let mut solved: Vec<Option<ScenarioResult>> = vec![None; self.grid.cell_count()];
        for (cell, case) in solved_groups.into_iter().flatten() {
            solved[cell] = Some(case);
        }
        let jobs: Vec<(usize, Option<ScenarioResult>)> =
            cells.iter().map(|&cell| (cell, solved[cell].take())).collect();
        // One cell for each task: the cost of a cell varies widely along an axis, so chunks would be unbalanced.
        let scenario_name = self.base.name();
        let evaluate_cell = |(cell, solved_case): (usize, Option<ScenarioResult>)| match solved_case {
            Some(case) => Ok(case),
            None => options.run_job(("cell", &scenario_name, cell), |options| {
                Evaluation::Measures(query).run(&self.grid.build_scenario(self.base, cell)?, options)
            }),
        };
        let cases = jobs.into_par_iter().with_max_len(1).map(evaluate_cell).collect::<Result<_>>()?;
        options.finish_jobs()?;
        Ok(cases)
    }

    fn group_by_days(&self, cells: &[usize], options: &Options) -> Vec<DayGroup> {
        let is_exact = matches!(options.approach, Approach::PreferExact | Approach::Only(Method::Exact));
        // Other systems can read `plan.days`, and then a short plan is not a prefix of a long one.
        if !is_exact || self.base.system.manual.kind != SystemKind::BuiltIn {
            return Vec::new();
        }
        let Some(axis_index) = self.grid.axes.iter().position(|axis| axis.key_path.root_path() == "plan.days") else {
            return Vec::new();
        };
        let values = &self.grid.axes[axis_index].values;
        let stride = self.grid.stride(axis_index);
        let keyed_cells = cells.iter().filter_map(|&cell| {
            let value_index = cell / stride % values.len();
            let first_cell = cell - value_index * stride;
            Some((first_cell, (values[value_index].as_integer()? as u32, cell)))
        });
        let chunks = keyed_cells.sorted().chunk_by(|&(first_cell, _)| first_cell);
        let groups = chunks.into_iter().map(|(_, chunk)| chunk.map(|(_, entry)| entry).collect_vec());
        groups.filter(|group| group.len() > 1).collect()
    }

    /// Solves the group in one pass over its longest plan. If that is too large, it retries with the shorter half.
    fn solve_day_group(
        &self,
        group: &[(u32, usize)],
        query: &StudyQuery,
        options: &Options,
    ) -> Result<Vec<(usize, ScenarioResult)>> {
        // The pass gets half the combined effort of its cells, up to twice the default.
        let cell_effort = options.effort.0;
        let effort = Effort((cell_effort * group.len() as f64 / 2.0).clamp(cell_effort, cell_effort.max(2.0)));
        let pass_options = Options { effort, ..options.clone() };
        let (day_counts, cells): (Vec<u32>, Vec<usize>) = group.iter().copied().unzip();
        let build_scenario = |index: usize| self.grid.build_scenario(self.base, cells[index]);
        let longest = build_scenario(cells.len() - 1)?;
        match evaluate_day_counts(query, &longest, &day_counts, build_scenario, &pass_options, options)? {
            Some(cases) => Ok(cells.into_iter().zip(cases).collect()),
            None if group.len() > 3 => self.solve_day_group(&group[..group.len() / 2], query, options),
            None => Ok(Vec::new()),
        }
    }
}
