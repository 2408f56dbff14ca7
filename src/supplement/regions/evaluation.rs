//! Answers the regions' requests in parallel, each distinct request once.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use spellodds_core::text::quote_input;

use super::assets::{ChartNamer, normalize_output_path, render_chart_file, select_chart};
use super::command::RegionCommand;
use super::document_kind::DocumentKind;
use super::figures::PrintedFigures;
use crate::engine::Progress;
use crate::report::document::Document;
use crate::report::writers::fragment::ImageLink;
use crate::report::{StudyResult, Style};
use crate::request::{Format, OutputFile, Response};
use crate::scenario::Files;
use crate::study::Tuning;
use crate::{Error, Notice, Result};

/// The style of every region: for readers, whatever the document's format.
const READER_FORMAT: Format = Format::Markdown;

/// A parsed region, ready to be answered.
pub struct RegionQuery {
    pub command: RegionCommand,
    /// The file of its chart, relative to the document.
    pub chart_path: Option<String>,
}

impl RegionQuery {
    /// Parses the arguments after `spellodds`, in a document of `kind`.
    pub fn parse(arguments: &str, kind: DocumentKind, chart_namer: &mut ChartNamer) -> Result<Self> {
        let command = RegionCommand::parse(arguments, kind)?;
        let chart_path = command.chart.as_deref().map(|name| chart_namer.assign_path(name)).transpose()?;
        Ok(RegionQuery { command, chart_path })
    }
}

/// What goes between a region's markers.
pub enum RegionContent {
    Inline(InlineValue),
    Blocks(Document),
    Image(ImageLink),
    /// The results are in a saved file.
    Empty,
}

/// A bare value, and the labels that it has in a list of changes.
pub struct InlineValue {
    pub row: String,
    pub column: String,
    pub text: String,
}

pub struct RegionResult {
    pub content: RegionContent,
    pub figures: PrintedFigures,
    /// Named relative to the document.
    pub assets: Vec<OutputFile>,
    pub notices: Vec<Notice>,
    /// Relative to the document.
    pub input_paths: Vec<PathBuf>,
}

/// Returns the result of each of `queries`, in order.
pub fn evaluate_queries(
    queries: &[&RegionQuery],
    files: &Arc<dyn Files>,
    progress: Option<&Arc<dyn Progress>>,
) -> Vec<Result<RegionResult>> {
    let mut indexes_by_request: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (index, query) in queries.iter().enumerate() {
        indexes_by_request.entry(format!("{:?}", query.command.request)).or_default().push(index);
    }
    let groups: Vec<Vec<usize>> = indexes_by_request.into_values().collect();
    let progress = progress.map(|inner| Arc::new(SilentProgress(inner.clone())) as Arc<dyn Progress>);
    let evaluate_group = |indexes: &Vec<usize>| -> Vec<(usize, Result<RegionResult>)> {
        let response = queries[indexes[0]].command.request.answer(files.clone(), progress.clone());
        let results = indexes.iter().map(|&index| match &response {
            Ok(response) => (index, present_response(response, queries[index])),
            Err(error) => (index, Err(error.clone())),
        });
        results.collect()
    };
    let mut results: Vec<_> = groups.par_iter().flat_map_iter(evaluate_group).collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn present_response(response: &Response, RegionQuery { command, chart_path }: &RegionQuery) -> Result<RegionResult> {
    if let Some(shortfall) = &response.shortfall {
        return Err(shortfall.clone());
    }
    let mut result = RegionResult {
        content: RegionContent::Empty,
        figures: PrintedFigures::default(),
        assets: Vec::new(),
        notices: response.diagnostics.clone(),
        input_paths: response.input_paths.clone(),
    };
    if let Some((path, format)) = &command.save {
        let path = normalize_output_path(&path.to_string_lossy())?;
        result.assets.push(response.render_file(path, *format, &command.presentation)?);
        result.figures.add_document(&response.build_document(*format, &command.presentation));
    }
    if let Some((name, path)) = command.chart.as_ref().zip(chart_path.as_ref()) {
        let chart = select_chart(response, command, name)?;
        let (link, bytes) = render_chart_file(&chart, command, path)?;
        match bytes {
            Some(bytes) => result.assets.push(OutputFile { name: path.into(), bytes }),
            None => result.notices.push(
                Notice::warning(format!("{path} is not redrawn, since this build of spellodds cannot write PNG"))
                    .with_advice("end the chart's name in .svg, or build on the command line"),
            ),
        }
        result.figures.add_chart(&chart);
        result.content = RegionContent::Image(link);
    }
    if !command.allows_inline() {
        return Ok(result);
    }
    if let Some(value) = find_inline_value(response, command) {
        if value.text == Style::default().figure(None, false).text() {
            return Err(Error::input(format!("{} has no figure for {}", value.row, quote_input(&value.column)))
                .with_advice("run the command by itself to see why"));
        }
        result.figures.add_value(&value.row, &value.column, &value.text);
        result.content = RegionContent::Inline(value);
    } else {
        let document = response.build_document(READER_FORMAT, &command.presentation);
        result.figures.add_document(&document);
        result.content = RegionContent::Blocks(document);
    }
    Ok(result)
}

fn find_inline_value(response: &Response, command: &RegionCommand) -> Option<InlineValue> {
    match response.result()? {
        StudyResult::Run(comparison) if command.is_inline_measure() => {
            let (column, cell) = comparison.format_single_measure(&command.presentation.to_style(READER_FORMAT))?;
            Some(InlineValue { row: comparison.entries.last()?.display_name.clone(), column, text: cell.text().into() })
        }
        StudyResult::Tune(tuning) => find_tuned_value(tuning),
        _ => None,
    }
}

/// The value of one key is bare. Those of several have their labels.
fn find_tuned_value(tuning: &Tuning) -> Option<InlineValue> {
    let [(name, part)] = tuning.parts() else { return None };
    let [cell] = part.selected_cells[..] else { return None };
    let (column, text) = match &part.grid.cell_values(cell).collect::<Vec<_>>()[..] {
        [] => return None,
        [(axis, value_index)] => (axis.label(), axis.format_value(*value_index)),
        _ => ("Setting".into(), part.grid.describe_cell(cell)),
    };
    Some(InlineValue { row: name.clone(), column, text })
}

/// Forwards progress and cancellation. Notices are returned with each region instead, so that they can name its line.
struct SilentProgress(Arc<dyn Progress>);

impl Progress for SilentProgress {
    fn add_total(&self, unit_count: usize) {
        self.0.add_total(unit_count);
    }

    fn advance(&self, units: f64) {
        self.0.advance(units);
    }

    fn emit_diagnostic(&self, _notice: &Notice) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// A file system whose paths are relative to one directory of another.
pub struct RelativeFiles {
    pub inner: Arc<dyn Files>,
    pub directory: PathBuf,
}

impl Files for RelativeFiles {
    fn read(&self, path: &Path, max_len: u64) -> io::Result<Vec<u8>> {
        self.inner.read(&self.directory.join(path), max_len)
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        self.inner.is_same_file(&self.directory.join(first), &self.directory.join(second))
    }
}
