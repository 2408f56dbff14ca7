//! The `book` request.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use super::search_options::SearchOptions;
use super::study_options::{StudyOptions, find_headline_tally};
use crate::Result;
use crate::engine::Approach;
use crate::rules::Manual;
use crate::scenario::{Draft, Files, Layers};
use crate::study::book::{self, BookCaster, BookColumn, BookOptions, ImportOptions, SpellListPreview, SpellSheet};
use crate::study::{self, Grid, Measure, StudyQuery};

/// The options of `book`: every spell of a list, for every caster.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct BookRequest {
    /// A spell list as CSV, TSV, JSON, xlsx or ods: a row for each spell, a column for each key.
    pub sheet: PathBuf,
    /// The scenario that every spell is merged over.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "FILE"))]
    pub base: PathBuf,
    /// Part of a scenario, merged over the base; repeat for a column each.
    #[cfg_attr(feature = "arguments", arg(long = "caster", value_name = "FILE"))]
    pub casters: Vec<PathBuf>,
    /// The casters are one party, not alternatives: each plays the plan alone, and tallies are summed.
    #[cfg_attr(feature = "arguments", arg(long))]
    pub party: bool,
    /// The worksheets to read, and the key of each heading.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub hints: ImportOptions,
    /// A column of the table: name, a key, a measure, a heading of the sheet, suggested, primary or helpers; repeat for each, in order.
    #[cfg_attr(feature = "arguments", arg(long = "column", value_name = "NAME"))]
    pub columns: Vec<String>,
    /// A figure to show, such as success or damage.mean; repeatable.
    #[cfg_attr(feature = "arguments", arg(long = "measure", value_name = "MEASURE"))]
    pub measures: Vec<String>,
    /// Gives an invalid row a dash and its error, instead of failing the request.
    #[cfg_attr(feature = "arguments", arg(skip))]
    pub keep_invalid_rows: bool,
    /// The keys to search, and the goals.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub search: SearchOptions,
    /// Overrides, tallies and the method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub study: StudyOptions,
}

impl BookRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let casters = self.read_casters(context)?;
        let sheet = SpellSheet::read(&*context.files, &self.sheet, &casters, &self.hints)?;
        context.record_inputs([&self.sheet]);
        // Emitted first, because an unmatched heading is often the cause of the errors that follow.
        context.emit_notices(&sheet.notices);
        let book_options = self.build_book_options(&sheet, &casters[0].draft)?;
        let engine_options = context.build_engine_options(&self.study.method_options, Approach::PreferExact);
        let evaluate = if self.keep_invalid_rows { study::Book::new_keeping_invalid_rows } else { study::Book::new };
        Ok(Response::from_result("book", evaluate(sheet, casters, book_options, &engine_options)?))
    }

    /// Returns the list's worksheets and headings, and the choices that they allow. The list need not be valid.
    pub fn read_preview(&self, files: Arc<dyn Files>) -> Result<SpellListPreview> {
        let mut context = RequestContext::new(files, None, None);
        let casters = self.read_casters(&mut context)?;
        let manual = &casters[0].draft.system.manual;
        let query = self.build_query(manual, &self.measures).or_else(|_| self.build_query(manual, &[]))?;
        let has_search = !self.search.vary.is_empty();
        SpellListPreview::read(&*context.files, &self.sheet, &casters, &self.hints, &query.measures, has_search)
    }

    /// Returns at least one caster.
    fn read_casters(&self, context: &mut RequestContext) -> Result<Vec<BookCaster>> {
        let base = context.read_draft(&self.base, &[])?;
        let layers: Vec<Layers> = self.casters.iter().map(|file| context.read_layers(file)).try_collect()?;
        let read = if self.party { BookCaster::from_party_files } else { BookCaster::from_files };
        let casters = read(&base, &layers)?;
        casters.iter().for_each(|caster| context.record_draft(&caster.draft));
        Ok(casters)
    }

    fn uses_default_measures(&self, measure_inputs: &[String]) -> bool {
        measure_inputs.is_empty() && self.study.tallies.is_empty()
    }

    /// With no measure or tally requested, the measures are the system's defaults for a book.
    fn build_query(&self, manual: &Manual, measure_inputs: &[String]) -> Result<StudyQuery> {
        let mut query =
            self.study.build_query(manual, measure_inputs, find_headline_tally(manual), manual.all_tallies())?;
        let default_measures = manual.spell_list.default_measures;
        if self.uses_default_measures(measure_inputs) && !default_measures.is_empty() {
            query.measures = default_measures.iter().map(|input| Measure::new(manual, input)).try_collect()?;
        }
        query.measures = query.measures.into_iter().unique_by(Measure::to_identifier).collect();
        Ok(query)
    }

    fn build_book_options(&self, sheet: &SpellSheet, base: &Draft) -> Result<BookOptions> {
        let manual = &base.system.manual;
        let mut columns: Vec<BookColumn> =
            self.columns.iter().map(|input| BookColumn::parse(input, sheet, manual)).try_collect()?;
        let measure_columns = columns.iter().filter(|column| matches!(column, BookColumn::Measure(_)));
        let measure_inputs: Vec<String> =
            measure_columns.map(BookColumn::id).chain(self.measures.iter().cloned()).collect();
        let query = self.build_query(manual, &measure_inputs)?;
        // A requested measure gets a column after the requested columns.
        if !columns.is_empty() && !measure_inputs.is_empty() {
            columns.extend(query.measures.iter().cloned().map(BookColumn::Measure));
        }
        Ok(BookOptions {
            assignments: self.study.set.clone(),
            has_default_measures: self.uses_default_measures(&measure_inputs),
            question: query,
            search: self.build_search(sheet, base)?,
            columns: columns.into_iter().unique_by(BookColumn::id).collect(),
        })
    }

    /// Returns `None` if no key is varied.
    fn build_search(&self, sheet: &SpellSheet, base: &Draft) -> Result<Option<book::SuggestionSearch>> {
        if self.search.vary.is_empty() {
            return Ok(None);
        }
        let grid = Grid::new(&base.settings, &self.search.vary)?;
        book::SuggestionSearch::new(grid, self.search.parse_goals(&base.system.manual)?, sheet).map(Some)
    }
}
