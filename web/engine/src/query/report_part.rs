//! Selects the part of a response that a query is about.

use spellodds::report::chart::Chart;
use spellodds::report::document::{Block, Document};
use spellodds::report::{StudyResult, distribution};
use spellodds::request::{Format, Presentation, Response};
use spellodds::rules::Tally;
use spellodds::study::ComparisonEntry;

use super::query_input::Query;

/// The dice report has one chart for each `Reading`, in declaration order.
const READING_COUNT: usize = 3;

/// A response, in the style of one format.
#[derive(Clone, Copy)]
pub struct ReportPart<'a> {
    pub query: &'a Query,
    pub response: &'a Response,
    pub format: Format,
    pub presentation: &'a Presentation,
}

/// Returns the format whose style the screen shows.
pub fn get_screen_format(query: &Query) -> Format {
    // A book is shown as it will be printed.
    if matches!(query, Query::Book { .. }) { Format::Markdown } else { Format::Text }
}

impl ReportPart<'_> {
    pub fn build_document(&self) -> Document {
        if !matches!(self.query, Query::Distribution { .. }) {
            return self.response.build_document(self.format, self.presentation);
        }
        let style = self.presentation.to_style(self.format);
        let table = self.find_tally().and_then(|(entry, tally)| distribution::build_table(entry, tally, &style));
        let title = table.as_ref().map(|table| table.title.clone()).unwrap_or_default();
        let block =
            table.map_or_else(|| Block::Paragraph("This distribution is too large to list.".into()), Block::Table);
        style.filter_footnotes(Document { title, blocks: vec![block] })
    }

    pub fn build_charts(&self) -> Vec<(String, Chart)> {
        match self.query {
            // The tiles replace the scorecard's chart, and the distribution is a separate query.
            Query::Odds { .. } => Vec::new(),
            Query::Distribution { tally: name, reading, .. } => {
                let style = self.presentation.to_style(self.format);
                let chart = self
                    .find_tally()
                    .and_then(|(entry, tally)| distribution::build_histogram(entry, tally, *reading, &style));
                Vec::from_iter(chart.map(|chart| (name.clone(), chart)))
            }
            Query::Dice { settings } => {
                let charts = self.response.build_charts(self.format, self.presentation);
                charts.into_iter().skip(settings.reading as usize).step_by(READING_COUNT).collect()
            }
            _ => self.response.build_charts(self.format, self.presentation),
        }
    }

    /// Returns the results of a query about one scenario's odds. Those of a party follow each member's own.
    pub fn get_entry(&self) -> Option<&ComparisonEntry> {
        let StudyResult::Run(comparison) = self.response.result()? else { return None };
        comparison.entries.last()
    }

    fn find_tally(&self) -> Option<(&ComparisonEntry, Tally)> {
        let Query::Distribution { tally, .. } = self.query else { return None };
        let entry = self.get_entry()?;
        Some((entry, entry.scenario.manual().find_tally(tally).ok()?))
    }
}
