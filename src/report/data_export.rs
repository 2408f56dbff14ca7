//! Exports results as a tidy table, in CSV or JSON, at full precision.

use std::io::{self, Write};

use itertools::{Either, Itertools, chain};
use serde_json::{Value as Json, json};
use spellodds_core::text::{append_number, deduplicate_names};

use super::number_format::MAX_REPORTED_VALUE;
use super::scenario_export;
use super::writers::spreadsheet_safe;
use crate::engine::{Answer, Estimate, Odds, TallyOdds};
use crate::rules::{Manual, Tallies};
use crate::scenario::Scenario;
use crate::study::{Measure, QuestionResult, ScenarioResult, StudyQuery};

const STANDARD_COLUMNS: [&str; 18] = [
    "scenario",
    "system",
    "tally",
    "method",
    "trials",
    "chance",
    "chance_low",
    "chance_high",
    "mean",
    "mean_low",
    "mean_high",
    "per_casting",
    "per_casting_low",
    "per_casting_high",
    "sd",
    "p50",
    "p95",
    "max",
];

/// The number of standard columns before `method`.
const IDENTIFIER_COUNT: usize = 3;
/// The columns that follow the standard ones if any question or named measure has a row.
const VALUE_COLUMNS: [&str; 3] = ["value", "value_low", "value_high"];

/// Returns the value, lower bound and upper bound of `estimate`, or nulls if it is missing or too large.
fn serialize_estimate(estimate: Option<Estimate>) -> [Json; 3] {
    match estimate {
        Some(Estimate { value, low, high }) if value <= MAX_REPORTED_VALUE => [value, low, high].map(Json::from),
        _ => [const { Json::Null }; 3],
    }
}

/// Returns the index and name of each measure that has no standard column with an interval, such as `san.at_least.10`.
fn list_extra_measures(question: &StudyQuery) -> impl Iterator<Item = (usize, String)> {
    let measures = question.measures.iter().enumerate().filter(|(_, measure)| measure.has_own_column());
    measures.map(|(index, measure)| (index, measure.to_identifier())).unique_by(|(_, name)| name.clone())
}

/// Returns the column names of the measures of `question` that have no standard column.
pub(super) fn list_extra_columns(question: &StudyQuery) -> Vec<String> {
    let names = list_extra_measures(question).map(|(_, name)| name);
    names.flat_map(|name| ["", "_low", "_high"].map(|suffix| format!("{name}{suffix}"))).collect()
}

/// The rows of one scenario.
pub(super) struct ScenarioRows<'a> {
    pub name: &'a str,
    pub manual: &'a Manual,
    pub odds: &'a Odds,
    pub tallies: Tallies,
    /// The cells that precede the standard columns.
    pub leading_cells: Vec<Json>,
    /// The cells that follow the standard columns.
    pub trailing_cells: Vec<Json>,
    /// Each measure that has columns, with the indices of its cells in `trailing_cells`.
    column_measures: Vec<(Measure, [usize; 3])>,
    /// The name of each measure that has rows of its own, with its result by one method, if it has any.
    measure_rows: Vec<(String, Option<&'a QuestionResult>)>,
}

impl<'a> ScenarioRows<'a> {
    pub fn new(scenario: &'a Scenario, odds: &'a Odds, tallies: Tallies, leading_cells: Vec<Json>) -> Self {
        Self::from_manual(&scenario.name, scenario.manual(), odds, tallies, leading_cells)
    }

    fn from_manual(
        name: &'a str,
        manual: &'a Manual,
        odds: &'a Odds,
        tallies: Tallies,
        leading_cells: Vec<Json>,
    ) -> Self {
        ScenarioRows {
            name,
            manual,
            odds,
            tallies,
            leading_cells,
            trailing_cells: Vec::new(),
            column_measures: Vec::new(),
            measure_rows: Vec::new(),
        }
    }

    /// Adds the measures of `query`: rows for each that has its own, and the cells of [`list_extra_columns`].
    pub fn with_measures(mut self, query: &StudyQuery, case: &'a ScenarioResult) -> Self {
        for (index, _) in list_extra_measures(query) {
            let cell_indices = std::array::from_fn(|offset| self.trailing_cells.len() + offset);
            self.column_measures.push((query.measures[index].clone(), cell_indices));
            self.trailing_cells.extend(serialize_estimate(case.estimates[index]));
        }
        let row_names =
            query.measures.iter().enumerate().filter_map(|(index, measure)| Some((index, measure.row_name()?)));
        for (index, name) in row_names.unique_by(|&(_, name)| name) {
            let results = case.questions.iter().filter(|result| result.measure_index == index);
            self.measure_rows.extend(results.map(Some).pad_using(1, |_| None).map(|result| (name.into(), result)));
        }
        self
    }

    /// Creates the rows of a study's `case`, with trailing cells for the measures that have no standard column.
    pub fn from_query_result(
        scenario: &'a Scenario,
        case: &'a ScenarioResult,
        question: &StudyQuery,
        leading_cells: Vec<Json>,
    ) -> Self {
        Self::from_named_query_result(&scenario.name, scenario.manual(), case, question, leading_cells)
    }

    /// Creates the rows of a `case` whose scenario is no longer stored, from its `name` and `manual`.
    pub fn from_named_query_result(
        name: &'a str,
        manual: &'a Manual,
        case: &'a ScenarioResult,
        question: &StudyQuery,
        leading_cells: Vec<Json>,
    ) -> Self {
        Self::from_manual(name, manual, &case.odds, question.export_tallies, leading_cells)
            .with_measures(question, case)
    }

    /// Iterates over the results by tally, then by method.
    fn results(&self) -> impl Iterator<Item = (&'a Answer, &'a TallyOdds)> {
        self.tallies
            .iter()
            .flat_map(|tally| self.odds.answers().filter_map(move |answer| Some((answer, answer.of(tally)?))))
    }

    /// Iterates over the rows, each with `width` cells between the leading and the trailing ones. A scenario with no
    /// results has one row per tally, with nulls for its statistics.
    fn build_rows(&self, width: usize) -> impl Iterator<Item = impl Iterator<Item = Json>> {
        let tally_rows = if self.odds.answers().next().is_none() {
            Either::Left(self.tallies.iter().map(|tally| (self.manual.tally_name(tally), Vec::new(), None)))
        } else {
            Either::Right(self.results().map(|(answer, odds)| {
                (self.manual.tally_name(odds.tally), serialize_statistics(answer, odds), Some(answer))
            }))
        };
        let measure_rows = self
            .measure_rows
            .iter()
            .map(|(name, result)| (name.as_str(), result.map(serialize_question_result).unwrap_or_default(), None));
        tally_rows.chain(measure_rows).map(move |(tally_name, statistics, answer)| {
            let identifiers = [self.name, &self.manual.name, tally_name].map(Json::from);
            let standard_cells = chain!(identifiers, statistics).pad_using(width, |_| Json::Null);
            chain!(self.leading_cells.iter().cloned(), standard_cells, self.build_trailing_cells(answer))
        })
    }

    /// Returns the trailing cells of a row. A measure's cells come from that row's `answer`, if it has their data.
    fn build_trailing_cells(&self, answer: Option<&Answer>) -> Vec<Json> {
        let mut cells = self.trailing_cells.clone();
        for (measure, indices) in &self.column_measures {
            if let Some(estimate) = answer.and_then(|answer| measure.get_estimate(answer)) {
                indices.iter().zip(serialize_estimate(Some(estimate))).for_each(|(&index, cell)| cells[index] = cell);
            }
        }
        cells
    }
}

/// Returns the cells from `method` to `value_high`.
fn serialize_question_result(result: &QuestionResult) -> Vec<Json> {
    let method_cells = [json!(result.method.map(|method| method.to_string())), json!(result.trials)];
    let standard_cells = method_cells.into_iter().pad_using(STANDARD_COLUMNS.len() - IDENTIFIER_COUNT, |_| Json::Null);
    standard_cells.chain(serialize_estimate(result.estimate)).collect()
}

/// Returns the standard cells from `method` to `max`.
fn serialize_statistics(answer: &Answer, odds: &TallyOdds) -> Vec<Json> {
    let method_cells = [json!(answer.method.to_string()), json!(answer.trials)];
    let estimates = [Some(odds.chance), Some(odds.mean), odds.per_casting].into_iter().flat_map(serialize_estimate);
    let quantiles = [odds.percentiles.map(|[p50, _]| p50), odds.percentiles.map(|[_, p95]| p95), odds.max];
    chain!(method_cells, estimates, [json!(odds.sd)], quantiles.map(Json::from)).collect()
}

/// A tidy table with one row for each scenario, tally or question, and method.
pub struct TidyTable<'a> {
    leading_columns: Vec<String>,
    trailing_columns: Vec<String>,
    scenarios: Vec<ScenarioRows<'a>>,
}

impl<'a> TidyTable<'a> {
    /// A study may add columns before and after the standard ones. A duplicate name gets a numeric suffix.
    pub(super) fn new(
        leading_columns: Vec<String>,
        trailing_columns: Vec<String>,
        scenarios: impl IntoIterator<Item = ScenarioRows<'a>>,
    ) -> Self {
        TidyTable { leading_columns, trailing_columns, scenarios: scenarios.into_iter().collect() }
    }

    /// Concatenates the rows of `tables` under the union of their columns.
    pub(super) fn concatenate(tables: Vec<Self>) -> Self {
        let leading_columns = tables.iter().flat_map(|table| &table.leading_columns).unique().cloned().collect_vec();
        let trailing_columns = tables.iter().flat_map(|table| &table.trailing_columns).unique().cloned().collect_vec();
        let mut scenarios = Vec::new();
        for table in tables {
            for mut rows in table.scenarios {
                rows.leading_cells = reindex_cells(&rows.leading_cells, &table.leading_columns, &leading_columns);
                rows.trailing_cells = reindex_cells(&rows.trailing_cells, &table.trailing_columns, &trailing_columns);
                for index in rows.column_measures.iter_mut().flat_map(|(_, indices)| indices) {
                    let name = &table.trailing_columns[*index];
                    *index = trailing_columns.iter().position(|column| column == name).unwrap_or(*index);
                }
                scenarios.push(rows);
            }
        }
        TidyTable { leading_columns, trailing_columns, scenarios }
    }

    fn list_standard_columns(&self) -> Vec<String> {
        let has_measure_rows = self.scenarios.iter().any(|rows| !rows.measure_rows.is_empty());
        let value_columns: &[&str] = if has_measure_rows { &VALUE_COLUMNS } else { &[] };
        STANDARD_COLUMNS.iter().chain(value_columns).map(ToString::to_string).collect()
    }

    fn list_columns(&self) -> Vec<String> {
        let standard_columns = self.list_standard_columns();
        deduplicate_names(
            chain!(&self.leading_columns, &standard_columns, &self.trailing_columns).cloned(),
            append_number,
        )
    }

    fn build_rows(&self) -> impl Iterator<Item = impl Iterator<Item = Json>> {
        let width = self.list_standard_columns().len();
        self.scenarios.iter().flat_map(move |rows| rows.build_rows(width))
    }

    /// Writes the table as CSV.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        write_csv(&self.list_columns(), self.build_rows(), output)
    }

    /// Writes the probability mass function of each result as CSV.
    pub fn write_distributions(&self, output: impl Write) -> io::Result<()> {
        let rows = self.scenarios.iter().flat_map(|scenario| {
            scenario.results().flat_map(move |(answer, odds)| {
                let tally_name = scenario.manual.tally_name(odds.tally);
                let method = answer.method.to_string();
                odds.distribution.iter().flatten().map(move |&(value, probability)| {
                    [json!(scenario.name), json!(tally_name), json!(method), json!(value), json!(probability)]
                })
            })
        });
        write_csv(&["scenario", "tally", "method", "value", "probability"], rows, output)
    }

    /// Writes the table as JSON, one row per line, after the version, `seed` and the resolved `scenarios`.
    pub fn write_json(&self, scenarios: &[&Scenario], seed: u64, mut output: impl Write) -> io::Result<()> {
        let scenarios: Json = scenarios.iter().map(|scenario| scenario_export::serialize_to_json(scenario)).collect();
        let version = json!(crate::VERSION);
        write!(output, "{{\n\"version\": {version},\n\"seed\": {seed},\n\"scenarios\": {scenarios:#},\n\"rows\": [")?;
        let columns = self.list_columns();
        for (index, row) in self.build_rows().enumerate() {
            output.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut output, &columns.iter().cloned().zip(row).collect::<Json>())?;
        }
        output.write_all(b"\n]\n}\n")
    }
}

/// Reorders `cells` from `source_columns` to `target_columns`, with null for a column that the source lacks.
fn reindex_cells(cells: &[Json], source_columns: &[String], target_columns: &[String]) -> Vec<Json> {
    let indices = target_columns.iter().map(|name| source_columns.iter().position(|source| source == name));
    indices.map(|index| index.map_or(Json::Null, |index| cells[index].clone())).collect()
}

/// Writes `rows` under the header `columns`, escaping text that a spreadsheet would evaluate as a formula.
pub(super) fn write_csv(
    columns: &[impl AsRef<str>],
    rows: impl Iterator<Item = impl IntoIterator<Item = Json>>,
    output: impl Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    let header = columns.iter().map(|name| spreadsheet_safe(name.as_ref()).into_owned());
    writer.write_record(header).map_err(convert_csv_error)?;
    let mut buffer = Vec::new();
    for row in rows {
        for cell in row {
            let result = match cell {
                Json::Null => writer.write_field(""),
                Json::String(text) => writer.write_field(spreadsheet_safe(&text).as_bytes()),
                _ => {
                    buffer.clear();
                    serde_json::to_writer(&mut buffer, &cell)?;
                    writer.write_field(buffer.strip_suffix(b".0").unwrap_or(&buffer))
                }
            };
            result.map_err(convert_csv_error)?;
        }
        writer.write_record(None::<&[u8]>).map_err(convert_csv_error)?;
    }
    writer.flush()
}

/// Preserves the I/O error kind, which the csv crate's own conversion discards, so that callers detect a broken pipe.
fn convert_csv_error(error: csv::Error) -> io::Error {
    let kind = if let csv::ErrorKind::Io(source) = error.kind() { source.kind() } else { io::ErrorKind::Other };
    io::Error::new(kind, error)
}
