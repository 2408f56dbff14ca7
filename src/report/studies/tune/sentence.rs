//! States the result of one scenario's search in a sentence.

use itertools::Itertools;

use crate::report::Style;
use crate::report::studies::cells::format_measure_cell;
use crate::study::{Aim, Goal, ScenarioTuning, SearchVerdict, Statistic};
use spellodds_core::text::{format_thousands, join_list, pluralize};

const MAX_NAMED_CELL_COUNT: usize = 4;

impl ScenarioTuning {
    /// Returns the answer in words, followed by any statistical uncertainty.
    pub fn sentence(&self, style: &Style) -> String {
        let mut sentences = vec![self.describe_verdict(style)];
        sentences.extend(self.describe_undecided_limits());
        if self.verdict == SearchVerdict::Met
            && let Some(rival) = self.find_statistical_tie()
        {
            let [best, rival] = [self.best_cell, rival].map(|cell| self.grid.describe_cell(cell));
            sentences.push(format!("Between {best} and {rival} it is too close to tell."));
        }
        sentences.join(" ")
    }

    fn format_value(&self, cell: usize, goal_index: usize, style: &Style) -> String {
        let measure = &self.goals[goal_index].measure;
        let estimate = self.get_estimate(cell, goal_index);
        let cell = if measure.is_rate() {
            style.format_with_odds(estimate, true)
        } else {
            format_measure_cell(measure, estimate, style)
        };
        cell.text().into()
    }

    /// Returns `DC 17: 67.6% success, 4.50 mean damage`.
    fn describe_best_cell(&self, style: &Style) -> String {
        let values = self.goals.iter().enumerate().map(|(goal_index, Goal { measure, .. })| {
            let is_default_rate = measure.is_rate() && measure.statistic == Statistic::PerCasting;
            let name = if is_default_rate || measure.is_question() {
                measure.format_scoped_label()
            } else {
                measure.to_string()
            };
            format!("{} {name}", self.format_value(self.best_cell, goal_index, style))
        });
        format!("{}: {}", self.grid.describe_cell(self.best_cell), values.unique().join(", "))
    }

    fn describe_verdict(&self, style: &Style) -> String {
        let best = self.describe_best_cell(style);
        let ranges = self.grid.axes.iter().map(|axis| {
            format!("{} {} to {}", axis.label(), axis.format_value(0), axis.format_value(axis.values.len() - 1))
        });
        let ranges = join_list(ranges, "and");
        let within_limits = if self.goals.len() > 1 { ", within the limits" } else { "" };
        match (self.verdict, self.objective()) {
            (SearchVerdict::LimitsUnmet, _) if ranges.is_empty() => {
                format!("{best}. That is past a limit, and it has no key to vary.")
            }
            (SearchVerdict::Met | SearchVerdict::TargetUnreachable, _) if ranges.is_empty() => {
                format!("{best}. It has no key to vary.")
            }
            (SearchVerdict::Met, Some(objective)) => {
                let reason = match objective.aim {
                    Aim::Most | Aim::Least => format!("{objective}{within_limits}"),
                    _ => format!("closest to {}", objective.format_amount()),
                };
                let runner_up = self.find_runner_up();
                let runner_up = runner_up
                    .map(|cell| format!("; {}: {}", self.grid.describe_cell(cell), self.format_value(cell, 0, style)));
                format!("{best} ({reason}){}.", runner_up.unwrap_or_default())
            }
            (SearchVerdict::Met, None) => {
                let feasible_count = self.selected_cells.len() as u64;
                let verb = if feasible_count == 1 { "meets" } else { "meet" };
                format!(
                    "{} of {} {verb} every limit.",
                    format_thousands(feasible_count),
                    pluralize(self.grid.cell_count() as u64, "setting")
                )
            }
            (SearchVerdict::TargetUnreachable, Some(target)) => {
                let target = target.format_amount();
                format!("The target of {target} is unreachable with {ranges}{within_limits}. The nearest is {best}.")
            }
            (SearchVerdict::Undecided, _) => format!("No setting is known to meet the limits. The nearest is {best}."),
            _ => format!("The limits are unreachable with {ranges}. The nearest is {best}."),
        }
    }

    fn describe_undecided_limits(&self) -> Option<String> {
        if self.undecided_cells.is_empty() {
            return None;
        }
        let mut settings = self
            .undecided_cells
            .iter()
            .take(MAX_NAMED_CELL_COUNT)
            .map(|&cell| self.grid.describe_cell(cell))
            .join("; ");
        if self.undecided_cells.len() > MAX_NAMED_CELL_COUNT {
            settings +=
                &format!("; {} more", format_thousands((self.undecided_cells.len() - MAX_NAMED_CELL_COUNT) as u64));
        }
        let mut text = format!("Whether the limits are met is too close to tell from the trials at {settings}.");
        if self.goals.iter().any(requires_certainty) {
            text += " No number of trials can show that a thing never happens, or that it always does.";
        }
        Some(text)
    }
}

fn requires_certainty(goal: &Goal) -> bool {
    match goal.aim {
        Aim::AtMost => goal.amount == 0.0,
        Aim::AtLeast => goal.amount == 1.0 && goal.measure.is_rate(),
        _ => false,
    }
}
