//! The value columns of `run`'s tables, which depend on the audience and on the methods that ran.

use crate::engine::{Answer, Estimate, Odds};
use crate::report::document::Cell;
use crate::report::studies::cells::{format_percentile_cell, make_blank_cell};
use crate::report::studies::scorecard::OutcomeEstimates;
use crate::report::{Audience, Style};
use crate::study::Measure;

#[derive(Clone, Copy, PartialEq)]
enum ValueColumn {
    /// The exact value if there is one, and otherwise the simulated value.
    Best,
    Exact,
    Simulated,
    Interval,
}

pub struct ValueColumns<'a> {
    columns: Vec<ValueColumn>,
    style: &'a Style,
}

impl<'a> ValueColumns<'a> {
    /// A designer gets the exact value and the simulation side by side. Readers get only the better of the two.
    pub fn new(odds: &Odds, style: &'a Style) -> Self {
        let is_best_sampled = odds.answers().next().is_some() && odds.preferred_answer().trials.is_some();
        Self::from_methods(odds.exact.is_some(), odds.sampled.is_some(), is_best_sampled, style)
    }

    /// As [`ValueColumns::new`], for values that do not come from one [`Odds`].
    pub fn from_outcomes(outcomes: &[&OutcomeEstimates<'_>], style: &'a Style) -> Self {
        let has_exact = outcomes.iter().any(|outcome| outcome.exact.is_some());
        let has_sampled = outcomes.iter().any(|outcome| outcome.sampled.is_some());
        let is_best_sampled = outcomes.iter().any(|outcome| outcome.exact.is_none());
        // A table of dashes still needs a column.
        Self::from_methods(has_exact || !has_sampled, has_sampled, is_best_sampled, style)
    }

    fn from_methods(has_exact: bool, has_sampled: bool, is_best_sampled: bool, style: &'a Style) -> Self {
        let mut columns = Vec::new();
        if style.audience == Audience::Designer {
            if has_exact {
                columns.push(ValueColumn::Exact);
            }
            if has_sampled {
                columns.extend([ValueColumn::Simulated, ValueColumn::Interval]);
            }
        } else {
            columns.push(ValueColumn::Best);
            if is_best_sampled {
                columns.push(ValueColumn::Interval);
            }
        }
        ValueColumns { columns, style }
    }

    /// Returns the titles `leading`, then those of the value columns, and then `trailing`. `best_title` is the title
    /// of the readers' single value column.
    pub fn build_header(&self, leading: &[&str], best_title: &str, trailing: &[&str]) -> Vec<String> {
        let titles = self.columns.iter().map(|column| match column {
            ValueColumn::Best => best_title,
            ValueColumn::Exact => "Exact",
            ValueColumn::Simulated => "Simulated",
            ValueColumn::Interval => "95% interval",
        });
        leading.iter().copied().chain(titles).chain(trailing.iter().copied()).map(String::from).collect()
    }

    /// Formats one value in each column. A cell is blank if only the other method has the value.
    pub fn format_cells(
        &self,
        odds: &Odds,
        is_rate: bool,
        get_estimate: impl Fn(&Answer) -> Option<Estimate>,
    ) -> Vec<Cell> {
        let [exact, sampled] = [&odds.exact, &odds.sampled].map(|answer| answer.as_ref().and_then(&get_estimate));
        self.format_estimates(exact, sampled, is_rate)
    }

    /// Formats a measure's `outcome` in each column. A percentile is an integer, and its cell includes its interval.
    pub fn format_outcome(&self, measure: &Measure, outcome: Option<&OutcomeEstimates<'_>>) -> Vec<Cell> {
        let Some(outcome) = outcome else { return self.format_estimates(None, None, false) };
        if !measure.is_percentile() {
            return self.format_estimates(outcome.exact, outcome.sampled, measure.is_rate());
        }
        let estimates = self.columns.iter().map(|column| match column {
            ValueColumn::Best => outcome.best_estimate(),
            ValueColumn::Exact => outcome.exact,
            ValueColumn::Simulated => outcome.sampled,
            ValueColumn::Interval => None,
        });
        estimates.map(|estimate| estimate.map_or_else(make_blank_cell, format_percentile_cell)).collect()
    }

    /// Formats one value in each column, or a dash if neither method has it.
    pub fn format_estimates(&self, exact: Option<Estimate>, sampled: Option<Estimate>, is_rate: bool) -> Vec<Cell> {
        let style = self.style;
        let best = exact.or(sampled);
        let has_exact_column = self.columns.contains(&ValueColumn::Exact);
        let shows_sampled = style.audience == Audience::Designer || exact.is_none();
        let cells = self.columns.iter().map(|column| match column {
            _ if best.is_none() => style.figure(None, is_rate),
            _ if self.columns.len() == 1 => style.format_with_odds(best, is_rate),
            ValueColumn::Best => style.format_with_odds(best, is_rate),
            ValueColumn::Exact if exact.is_some() => style.format_with_odds(exact, is_rate),
            ValueColumn::Simulated if !has_exact_column || exact.is_none() => style.format_with_odds(best, is_rate),
            ValueColumn::Simulated if sampled.is_some() => style.figure(sampled, is_rate),
            ValueColumn::Interval if sampled.is_some() && shows_sampled => Style::format_interval(sampled, is_rate),
            ValueColumn::Interval if !has_exact_column => Cell::Numeric("exact".into(), None),
            _ => make_blank_cell(),
        });
        cells.collect()
    }
}
