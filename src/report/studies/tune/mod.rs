//! The report of `tune`.

mod combined;
mod sentence;
mod single;

use itertools::Itertools;

use super::grid_notes::{list_key_columns, list_key_values};
use super::report_trait::Report;
use crate::report::chart::Chart;
use crate::report::data_export::{ScenarioRows, list_extra_columns};
use crate::report::document::Document;
use crate::report::{Style, TidyTable};
use crate::scenario::Scenario;
use crate::study::{ScenarioTuning, SearchVerdict, Tuning};
use crate::{Control, Error, Notice};
use spellodds_core::text::pluralize;

impl Tuning {
    /// Returns the answer in words: `DC 17: 67.6% success (closest to 65%); DC 18: 58.9%.` With several scenarios,
    /// each answer follows its scenario's name.
    pub fn sentence(&self, style: &Style) -> String {
        match self.scorecards() {
            Some(_) => combined::list_answers(self, style).join(" "),
            None => self.first().sentence(style),
        }
    }

    /// Returns an error for the first scenario whose goals are not met. A party's members do not count.
    pub fn find_shortfall(&self) -> Option<Error> {
        let has_party = self.parts().iter().any(|(_, part)| part.scenario.is_party());
        let mut deciding_parts = self.parts().iter().filter(|(_, part)| part.scenario.is_party() == has_party);
        deciding_parts.find_map(|(name, part)| {
            let error = to_shortfall_error(part)?;
            Some(if self.scorecards().is_some() { error.with_context(name) } else { error })
        })
    }
}

fn to_shortfall_error(part: &ScenarioTuning) -> Option<Error> {
    let advice = match part.verdict {
        SearchVerdict::Met => return None,
        // A scenario with no varied key is only there for comparison.
        SearchVerdict::TargetUnreachable if part.grid.axes.is_empty() => return None,
        SearchVerdict::Undecided => {
            Control::Method.advice("loosen the limit, play more trials, or use the exact method").with_value("exact")
        }
        SearchVerdict::TargetUnreachable | SearchVerdict::LimitsUnmet => {
            Control::Vary.advice("widen the range, or vary another key")
        }
    };
    Some(Error::failure(part.sentence(&Style::default())).with_advice(advice))
}

impl Report for Tuning {
    fn build_document(&self, style: &Style) -> Document {
        match self.scorecards() {
            Some(scorecards) => combined::build_document(self, scorecards, style),
            None => single::build_document(self.first(), style),
        }
    }

    fn build_data_export(&self) -> TidyTable<'_> {
        TidyTable::concatenate(self.parts().iter().map(|(_, part)| build_export(part)).collect_vec())
    }

    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        match self.scorecards() {
            Some(scorecards) => combined::build_charts(self, scorecards, style),
            None => vec![("tune".into(), single::build_chart(self.first(), style))],
        }
    }

    fn scenarios(&self) -> Vec<&Scenario> {
        self.parts().iter().map(|(_, part)| &part.scenario).collect()
    }

    fn list_diagnostics(&self) -> Vec<Notice> {
        let mut diagnostics = Vec::new();
        for (name, part) in self.parts() {
            let skipped_count = part.results.iter().filter(|case| case.is_none()).count() as u64;
            if skipped_count > 0 {
                let settings = pluralize(skipped_count, "setting");
                let diagnostic =
                    Notice::note(format!("{settings} passed over, as invalid or with no figure to measure"));
                diagnostics.push(if self.scorecards().is_some() { diagnostic.with_context(name) } else { diagnostic });
            }
        }
        diagnostics
    }
}

fn build_export(part: &ScenarioTuning) -> TidyTable<'_> {
    let query = &part.export_query;
    let rows = part.export_results.iter().map(|(cell, case)| {
        ScenarioRows::from_query_result(&part.scenario, case, query, list_key_values(&part.grid, *cell))
    });
    TidyTable::new(list_key_columns(&part.grid), list_extra_columns(query), rows)
}
