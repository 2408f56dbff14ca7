//! The report of `run`: every tally of each scenario, one scenario after another.

mod columns;
mod measure_tables;
mod section;

use std::io;

use itertools::Itertools;

use super::party::build_party_tables;
use super::report_trait::{Report, build_csv_file};
use super::{distribution, scorecard};
use crate::Notice;
use crate::report::chart::Chart;
use crate::report::data_export::{ScenarioRows, list_extra_columns};
use crate::report::document::{Block, Document};
use crate::report::{Style, TidyTable};
use crate::scenario::Scenario;
use crate::study::{Comparison, ComparisonEntry, ComparisonScope};
use section::RunSection;

impl Report for Comparison {
    fn build_document(&self, style: &Style) -> Document {
        let mut blocks =
            if self.scope == ComparisonScope::Measures { Vec::new() } else { build_party_tables(self, style) };
        blocks.extend(self.entries.iter().flat_map(|entry| RunSection::new(self, entry, style).build_blocks()));
        Document { title: style.resolve_title(self.entries.iter().map(|entry| &entry.display_name).join(", ")), blocks }
    }

    fn build_data_export(&self) -> TidyTable<'_> {
        let tables = self.entries.iter().map(|ComparisonEntry { scenario, odds, tallies, measures, .. }| {
            let rows = ScenarioRows::new(scenario, odds, *tallies, Vec::new());
            let rows = rows.with_measures(&measures.query, &measures.result);
            TidyTable::new(Vec::new(), list_extra_columns(&measures.query), [rows])
        });
        TidyTable::concatenate(tables.collect())
    }

    fn build_csv_files(&self, _command: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
        let export = self.build_data_export();
        Ok(vec![
            build_csv_file("summary.csv", |out| export.write_csv(out))?,
            build_csv_file("distributions.csv", |out| export.write_distributions(out))?,
        ])
    }

    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        let cost_charts = self.entries.iter().filter_map(|entry| distribution::build_main_cost_chart(entry, style));
        scorecard::build_comparable_chart(self, style).into_iter().chain(cost_charts).collect()
    }

    fn scenarios(&self) -> Vec<&Scenario> {
        scorecard::list_scenarios(self)
    }

    fn list_diagnostics(&self) -> Vec<Notice> {
        let warnings = self.entries.iter().filter_map(scorecard::format_disagreement_warning).map(Notice::warning);
        let computed_names = self
            .entries
            .iter()
            .flat_map(|entry| entry.tallies.iter().map(|tally| entry.scenario.manual().tally_name(tally)));
        let computed_names = computed_names.collect_vec();
        let missing_names = self.requested_tally_names.iter().filter(|name| !computed_names.contains(&name.as_str()));
        warnings.chain(missing_names.map(|name| Notice::note(format!("`{name}` is not in these rules")))).collect()
    }

    fn build_appendix(&self, style: &Style) -> Vec<Block> {
        let blocks = self.entries.iter().map(|entry| distribution::build_table_block(entry, style));
        [Block::Heading("Each tally in full".into())].into_iter().chain(blocks).collect()
    }
}
