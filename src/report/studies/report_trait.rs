//! The trait through which every study's result is written in each format.

use std::io::{self, Write};

use itertools::Itertools;

use crate::Notice;
use crate::report::chart::Chart;
use crate::report::document::{Block, Document};
use crate::report::{Style, TidyTable, scenario_export, system_reference};
use crate::scenario::Scenario;
use crate::study::list_display_names;

/// A study's result, which can be written in any format.
pub trait Report: Send + Sync {
    /// Builds its tables and prose.
    fn build_document(&self, style: &Style) -> Document;

    /// Builds its data export, with one row for each scenario, tally and method.
    fn build_data_export(&self) -> TidyTable<'_> {
        TidyTable::new(Vec::new(), Vec::new(), [])
    }

    /// Writes the data export as CSV. A report whose rows are not tallies of scenarios overrides this.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.build_data_export().write_csv(out)
    }

    /// Writes the data export as JSON, with the resolved scenarios and the seed.
    fn write_json(&self, seed: u64, out: &mut dyn Write) -> io::Result<()> {
        self.build_data_export().write_json(&self.scenarios(), seed, out)
    }

    /// Returns the name and the content of each CSV file of its output directory.
    fn build_csv_files(&self, command: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
        Ok(vec![build_csv_file(&format!("{command}.csv"), |out| self.write_csv(out))?])
    }

    /// Builds its charts, each with a file stem.
    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)>;

    /// Builds the prefix of those charts that an HTML report puts before its tables.
    fn build_leading_charts(&self, _style: &Style) -> Vec<(String, Chart)> {
        Vec::new()
    }

    /// Returns the scenarios that it was computed from.
    fn scenarios(&self) -> Vec<&Scenario>;

    /// Returns the diagnostics to emit beside the result, in every format.
    fn list_diagnostics(&self) -> Vec<Notice>;

    /// Builds the details that only an HTML report includes.
    fn build_appendix(&self, _style: &Style) -> Vec<Block> {
        Vec::new()
    }

    /// Builds the HTML report: the tables, the charts, the scenarios, their rulings, and the `command` that reproduces it.
    fn build_html_document(&self, style: &Style, command: &str) -> Document {
        let Document { title, mut blocks } = self.build_document(style);
        let leading_charts = self.build_leading_charts(style);
        let other_charts = self.build_charts(style).split_off(leading_charts.len());
        // The prose at the start of a report is its warnings and its verdict, which stay first.
        let prose_count =
            blocks.iter().take_while(|block| matches!(block, Block::Paragraph(_) | Block::List(_))).count();
        blocks.splice(prose_count..prose_count, leading_charts.into_iter().map(|(_, chart)| Block::Chart(chart)));
        if !other_charts.is_empty() {
            blocks.push(Block::Heading("Charts".into()));
            blocks.extend(other_charts.into_iter().map(|(_, chart)| Block::Chart(chart)));
        }
        blocks.extend(self.build_appendix(style));
        blocks.extend(build_assumption_blocks(&self.scenarios()));
        blocks.push(Block::Paragraph(format!("Made with spellodds {}, by this command:", crate::VERSION)));
        blocks.push(Block::Code(command.into()));
        Document { title, blocks }
    }
}

fn build_assumption_blocks(scenarios: &[&Scenario]) -> Vec<Block> {
    let mut blocks = vec![Block::Heading("What was assumed".into())];
    for (scenario, name) in scenarios.iter().zip(list_display_names(scenarios)) {
        blocks.push(Block::Folded(
            format!("The scenario: {name}"),
            vec![Block::Code(scenario_export::serialize_to_toml(scenario))],
        ));
    }
    for manual in scenarios.iter().map(|scenario| scenario.manual()).unique_by(|manual| &manual.name) {
        let rulings = system_reference::build_rulings(manual);
        if !rulings.is_empty() {
            blocks.push(Block::Folded(format!("Rulings in force: {}", manual.title), rulings));
        }
    }
    blocks
}

/// Returns `name` with the bytes that `write` produces.
pub fn build_csv_file(name: &str, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok((name.into(), bytes))
}
