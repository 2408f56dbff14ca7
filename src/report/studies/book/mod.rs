//! The report of `book`: one row for each spell, with its values and its odds.

mod charts;
mod data_export;
mod derived_columns;
mod footnotes;
mod measure_columns;
mod notices;
mod printed_column;
mod remarks;
mod suggestion_columns;
mod table;
mod value_columns;

use itertools::Itertools;

use crate::Notice;
use crate::report::chart::Chart;
use crate::report::document::{Block, Document};
use crate::report::{Report, Style, TidyTable, footnote};
use crate::scenario::Scenario;
use crate::study::Book;
use crate::study::book::{BookCaster, ListedSpell, SpellResult};

impl Report for Book {
    fn build_document(&self, style: &Style) -> Document {
        Document {
            title: style.resolve_title(&self.title),
            blocks: vec![Block::Table(table::build_table(self, style))],
        }
    }

    fn build_data_export(&self) -> TidyTable<'_> {
        data_export::build_rows(self)
    }

    fn build_charts(&self, style: &Style) -> Vec<(String, Chart)> {
        charts::build_charts(self, style)
    }

    fn scenarios(&self) -> Vec<&Scenario> {
        self.sample_scenarios.iter().collect()
    }

    fn list_diagnostics(&self) -> Vec<Notice> {
        self.sheet.notices.iter().cloned().chain(notices::collect_notices(self)).collect()
    }
}

impl Book {
    fn all_results(&self) -> impl Iterator<Item = &SpellResult> {
        self.results.iter().flatten()
    }

    /// Each caster's result for the spell at `spell_index`.
    fn results_of_spell(&self, spell_index: usize) -> impl Iterator<Item = (&BookCaster, &SpellResult)> + Clone {
        self.casters.iter().zip(self.results.iter().map(move |results| &results[spell_index]))
    }

    /// Every result, ordered by caster and then by spell.
    fn entries(&self) -> impl Iterator<Item = (&BookCaster, &ListedSpell, &SpellResult)> {
        self.casters.iter().zip(&self.results).flat_map(|(caster, results)| {
            self.sheet.spells.iter().zip(results).map(move |(spell, result)| (caster, spell, result))
        })
    }

    /// States how the odds and the suggestions were computed.
    fn describe_method(&self) -> String {
        let searches =
            self.all_results().flat_map(|result| &result.suggestion).flat_map(|suggestion| &suggestion.answers);
        footnote::format_method(self.all_results().flat_map(|result| result.case.odds.answers()).chain(searches))
    }

    /// Returns whether the list gives nothing that tells its spells apart.
    fn are_rows_identical(&self) -> bool {
        let has_own_target = self.intents.iter().any(|intent| intent.target.is_some());
        !has_own_target
            && self.sheet.get_key_paths(self.manual()).is_empty()
            && self.results.iter().all(|results| results.iter().map(|result| &result.case.estimates).all_equal())
    }
}
