//! The report of `compare`: the verdict, then scorecards side by side, with what each one assumes.

use std::io;

use itertools::{Itertools, chain};

use super::cells::make_blank_cell;
use super::frontier::{self, FrontierCurve};
use super::naming::format_scenario_note;
use super::report_trait::{Report, build_csv_file};
use super::scorecard::{self, ScorecardRow};
use super::{doom, plans, verdict};
use crate::Notice;
use crate::engine::Estimate;
use crate::report::chart::Chart;
use crate::report::document::{Block, Cell, Document, Table};
use crate::report::footnote::Assumptions;
use crate::report::{Audience, Notes, Style, TidyTable, footnote};
use crate::scenario::Scenario;
use crate::study::{Comparison, ComparisonEntry, ComparisonScope};

/// The chance of Doom at which the title of the chart of frontiers compares best play.
const TITLED_DOOM_LIMIT: f64 = 0.05;

/// A comparison that is reported in columns, one for each scenario.
pub struct SideBySideComparison(pub Comparison);

impl SideBySideComparison {
    /// Builds the sentences that say which scenario is the most dangerous, and why. [`Comparison::add_verdict`] adds
    /// the analyses that they quote. There are none if only some of the scorecard's tallies were requested.
    pub fn build_verdict(&self, style: &Style) -> Vec<Block> {
        verdict::build_blocks(&self.0, style)
    }

    /// Readers get one table that stands alone. A designer gets each cost beside its meaning, the scorecard, the
    /// assumptions, and last the simulation.
    fn build_tables(&self, style: &Style) -> Vec<Table> {
        let comparison = &self.0;
        let mut scorecard = scorecard::build_table(comparison, style.resolve_title("Scorecard"), style);
        if style.audience == Audience::Readers {
            scorecard.notes.extend(self.list_print_notes(style));
            return vec![scorecard];
        }
        let other_tallies = comparison.iter_scorecard_tallies().filter(|tally| !verdict::COST_TALLIES.contains(tally));
        let meanings = other_tallies.filter_map(|tally| scorecard::format_meaning_note(&comparison.entries, tally));
        scorecard.notes.splice(..0, meanings.chain(self.describe_doom_assumptions(style)));
        let tables = [verdict::build_outcome_table(comparison, style), scorecard, self.build_assumption_table(style)];
        tables.into_iter().chain(self.build_simulation_table(style)).collect()
    }

    fn describe_doom_assumptions(&self, style: &Style) -> Option<String> {
        verdict::describe_assumptions(&self.0.entries.iter().collect_vec(), style)
    }

    fn build_frontier_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        let curves = self.0.entries.iter().filter_map(|entry| {
            let frontier = entry.supplements.frontier.as_ref()?;
            Some(FrontierCurve {
                name: entry.display_name.clone(),
                scenario: &entry.scenario,
                frontier,
                selected_corner: None,
            })
        });
        let curves = curves.collect_vec();
        let mut charts = frontier::build_charts(&curves, style);
        if let [(_, chart)] = &mut charts[..]
            && let Some(finding) = frontier::describe_best_curve(&curves, TITLED_DOOM_LIMIT, style)
        {
            chart.title = style.qualify_subtitle(&finding);
        }
        charts
    }

    /// Builds a table of the simulated estimates and their intervals, if anything was simulated.
    fn build_simulation_table(&self, style: &Style) -> Option<Table> {
        let rows = scorecard::build_rows(&self.0, style);
        let outcomes = rows.iter().flat_map(|row| row.outcomes.iter().flatten()).collect_vec();
        let simulated = outcomes.iter().filter(|outcome| outcome.sampled.is_some());
        let answers = simulated.filter_map(|outcome| outcome.odds.sampled.as_ref()).collect_vec();
        if answers.is_empty() {
            return None;
        }
        let mut cells = Vec::new();
        for row in rows.iter().filter(|row| row.is_simulated()) {
            let is_rate = row.is_rate;
            cells.push(format_sampled_row(row, &row.title, |estimate| style.figure(estimate, is_rate)));
            cells
                .push(format_sampled_row(row, "· 95% interval", |estimate| Style::format_interval(estimate, is_rate)));
        }
        let scenarios = self.scenarios();
        let mut notes = Vec::new();
        if plans::describe_shared_plan(&scenarios).is_none() {
            notes.push(plans::describe_plans(&scenarios));
        }
        notes.extend(plans::describe_replaced_plans(&self.0.entries));
        notes.push(footnote::format_method(answers));
        let is_cross_check = outcomes.iter().all(|outcome| outcome.exact.is_some());
        let title = if is_cross_check { "The simulation, as a check" } else { "The simulation" };
        Some(Table { title: title.into(), header: scorecard::build_header(&self.0), rows: cells, notes })
    }

    fn iter_one_entry_per_system(&self) -> impl Iterator<Item = &ComparisonEntry> {
        self.0.entries.iter().unique_by(|entry| &entry.scenario.manual().name)
    }

    fn build_assumption_table(&self, style: &Style) -> Table {
        let mut rows = Vec::new();
        for entry in &self.0.entries {
            let mut name = entry.display_name.clone();
            for sentence in list_assumptions(&entry.scenario, style) {
                rows.push([std::mem::take(&mut name), sentence].map(Cell::Text).into());
            }
        }
        let header = ["Scenario", "Assumed"].map(String::from).into();
        Table { title: "Who is casting what".into(), header, rows, notes: Vec::new() }
    }

    /// Returns the footnotes with which a printed scorecard stands alone.
    fn list_print_notes(&self, style: &Style) -> Vec<String> {
        let mut notes = Vec::from_iter(self.describe_doom_assumptions(style));
        if style.notes == Notes::Full {
            for entry in self.iter_one_entry_per_system() {
                let note = scorecard::format_outcome_note(&self.0, entry);
                notes.extend(note.map(|note| format!("{}. {note}", entry.scenario.manual().title)));
            }
        }
        for entry in &self.0.entries {
            notes.extend(format_scenario_note(&entry.display_name, list_assumptions(&entry.scenario, style)));
        }
        notes
    }
}

fn format_sampled_row(
    row: &ScorecardRow<'_>,
    title: &str,
    format_cell: impl Fn(Option<Estimate>) -> Cell,
) -> Vec<Cell> {
    let cells = row.outcomes.iter().map(|outcome| match outcome {
        Some(outcome) if outcome.sampled.is_none() => make_blank_cell(),
        Some(outcome) => format_cell(outcome.sampled),
        None => format_cell(None),
    });
    [Cell::Text(title.into())].into_iter().chain(cells).collect()
}

/// Returns a scenario's assumptions and caveats, without advice. The scorecard states the plan, so that is repeated
/// only if the scenario gives a plan key that is specific to its system.
fn list_assumptions(scenario: &Scenario, style: &Style) -> Vec<String> {
    let assumptions = Assumptions {
        manual: scenario.manual(),
        settings: &scenario.settings,
        plan: Some(&scenario.plan),
        omitted_paths: &[],
    };
    let has_system_plan_keys =
        scenario.settings.explicit_values().any(|(key, _)| key.split_path().0 == "plan" && !key.is_shared);
    let topics = assumptions
        .build_sections(style.notes)
        .into_iter()
        .filter(|topic| topic.table != "plan" || has_system_plan_keys);
    let reader_style = Style { audience: Audience::Readers, ..style.clone() };
    topics
        .map(|topic| topic.format_sentence())
        .chain(footnote::format_caveats(scenario.caveats(), &reader_style))
        .collect()
}

impl Report for SideBySideComparison {
    fn build_document(&self, style: &Style) -> Document {
        let warnings = self.0.entries.iter().filter_map(scorecard::format_disagreement_warning);
        let mut blocks = warnings.map(Block::Paragraph).collect_vec();
        blocks.extend(self.build_verdict(style));
        if self.0.scope == ComparisonScope::Verdict {
            return Document { title: style.resolve_title("The verdict"), blocks };
        }
        blocks.extend(self.build_tables(style).into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table));
        Document { title: style.resolve_title("Magic, side by side"), blocks }
    }

    fn build_data_export(&self) -> TidyTable<'_> {
        self.0.build_data_export()
    }

    fn build_csv_files(&self, command: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
        let mut files = self.0.build_csv_files(command)?;
        files.push(build_csv_file("doom.csv", |out| doom::write_curve_csv(&self.0, out))?);
        files.push(build_csv_file("doom-by-pace.csv", |out| doom::write_pace_csv(&self.0, out))?);
        files.push(build_csv_file("by-days.csv", |out| verdict::write_length_csv(&self.0, out))?);
        Ok(files)
    }

    fn build_leading_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        chain!(verdict::build_length_chart(&self.0, style), verdict::build_pace_chart(&self.0, style)).collect()
    }

    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        let mut charts = self.build_leading_charts(style);
        if self.0.scope != ComparisonScope::Verdict {
            charts.extend(doom::build_curve_chart(&self.0, style));
            charts.extend(scorecard::build_comparable_chart(&self.0, style));
            charts.extend(self.build_frontier_charts(style));
        }
        charts
    }

    fn scenarios(&self) -> Vec<&Scenario> {
        self.0.scenarios()
    }

    fn list_diagnostics(&self) -> Vec<Notice> {
        self.0.list_diagnostics()
    }

    fn build_appendix(&self, style: &Style) -> Vec<Block> {
        if self.0.scope == ComparisonScope::Verdict { Vec::new() } else { self.0.build_appendix(style) }
    }
}
