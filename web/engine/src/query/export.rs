//! Renders a table, a chart or a whole report as a file.

use serde::{Deserialize, Serialize};
use spellodds::report::chart::{self, Chart};
use spellodds::report::document::{Block, Document, Table};
use spellodds::report::writers::{self, Page};
use spellodds::request::{Format, OutputFile, Presentation, Request, Response};
use spellodds::supplement::format_live_region;
use spellodds::{Error, Result};
use tsify::Tsify;

use super::query_input::QueryInput;
use super::report_part::{ReportPart, get_screen_format};
use super::request_builder::{build_presentation, parse_format};
use crate::files::virtual_fs::EncodedFile;
use crate::state::settings::ExportSettings;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    pub item: ExportItem,
    pub settings: ExportSettings,
    /// Whether the result is wrapped in the markers of a live region, which `settings.format` must have.
    pub is_live: bool,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ExportItem {
    Report,
    /// A table, by its zero-based index among those on screen.
    Table {
        index: usize,
    },
    Chart {
        name: String,
    },
}

/// A field of `ExportSettings` that affects only some exports.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ExportOption {
    Title,
    Decimals,
    Notes,
    Odds,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ExportResult {
    pub file: EncodedFile,
    /// The content, if the format is text.
    pub text: Option<String>,
    /// The command line that prints the whole report in the same style.
    pub command: String,
    pub effective_options: Vec<ExportOption>,
}

impl ExportRequest {
    /// A chart has the style of a Markdown table, which is for the same readers.
    pub fn get_format(&self) -> Result<Format> {
        if self.is_chart() { Ok(Format::Markdown) } else { parse_format(&self.settings.format) }
    }

    fn is_chart(&self) -> bool {
        matches!(self.item, ExportItem::Chart { .. })
    }

    /// A region holds a command, so that of one table gives every table of its report.
    fn format_region(&self, input: &QueryInput, request: &Request, presentation: &Presentation) -> Result<String> {
        let chart_name = if let ExportItem::Chart { name } = &self.item { Some(name.as_str()) } else { None };
        let format = parse_format(&self.settings.format)?;
        format_live_region(input.mount_files()?, request, format, presentation, chart_name)
    }

    pub fn render(&self, input: &QueryInput, request: &Request, response: &Response) -> Result<ExportResult> {
        use ExportOption::*;
        let query = &input.query;
        let format = self.get_format()?;
        let mut presentation = build_presentation(&self.settings, self.is_chart())?;
        presentation.command = request.format_command(format, &presentation);
        if self.is_chart() {
            // The command writes charts only to a directory. The option goes first, since `--` may end the options.
            let prefix = format!("spellodds {}", response.command);
            presentation.command = presentation.command.replacen(&prefix, &format!("{prefix} --out charts"), 1);
        }
        let part = ReportPart { query, response, format, presentation: &presentation };
        let mut name = format!("{}.{}", response.command, format.extension());
        let mut effective_options =
            if format.is_data_export() { Vec::new() } else { vec![Title, Decimals, Notes, Odds] };
        let bytes = match &self.item {
            _ if self.is_live => {
                name = format!("region.{}", parse_format(&self.settings.format)?.extension());
                self.format_region(input, request, &presentation)?.into_bytes()
            }
            ExportItem::Chart { name: chart_name } => {
                let chart = find_chart(part, chart_name)?;
                name = format!("{chart_name}.svg");
                effective_options.retain(|option| match option {
                    Title => true,
                    Decimals => chart.has_value_labels(),
                    Odds => chart.has_value_labels() && chart.percent,
                    Notes => false,
                });
                chart::render_svg(&chart, &presentation.to_chart_style()).map_err(to_failure)?.into_bytes()
            }
            // A data export has no tables, so it holds the whole report.
            ExportItem::Table { index } if !format.is_data_export() => {
                let mut table = find_table(part, *index)?;
                if !self.settings.title.trim().is_empty() {
                    table.title = self.settings.title.trim().into();
                }
                let document = Document { title: table.title.clone(), blocks: vec![Block::Table(table)] };
                writers::write(format, &document, &Page::default()).map_err(to_failure)?
            }
            ExportItem::Table { .. } | ExportItem::Report => response.render(format, &presentation)?,
        };
        let text = if format == Format::Xlsx { None } else { String::from_utf8(bytes.clone()).ok() };
        let bytes = if format == Format::Csv { OutputFile::from_csv(&name, bytes).bytes } else { bytes };
        Ok(ExportResult {
            file: EncodedFile::new(&name, &bytes),
            text,
            command: presentation.command,
            effective_options,
        })
    }
}

fn to_failure(error: std::io::Error) -> Error {
    Error::failure(error.to_string())
}

fn find_chart(part: ReportPart, name: &str) -> Result<Chart> {
    let chart = part.build_charts().into_iter().find(|(chart_name, _)| chart_name == name);
    Ok(chart.ok_or_else(|| Error::failure("that chart is no longer part of the answer"))?.1)
}

/// Returns the table at `screen_index` in the style for readers, whose footnote lets it stand alone.
///
/// That style omits some tables and retitles others. A table is matched by its title, or else by its index if it is
/// the first or none is omitted. With no match, the screen's own table is returned.
fn find_table(part: ReportPart, screen_index: usize) -> Result<Table> {
    let presentation = Presentation { title: None, ..part.presentation.clone() };
    let screen_document =
        ReportPart { format: get_screen_format(part.query), presentation: &presentation, ..part }.build_document();
    let reader_document = ReportPart { format: Format::Markdown, presentation: &presentation, ..part }.build_document();
    let screen_tables: Vec<&Table> = screen_document.tables().collect();
    let reader_tables: Vec<&Table> = reader_document.tables().collect();
    let screen_table =
        screen_tables.get(screen_index).ok_or_else(|| Error::failure("that table is no longer part of the answer"))?;
    let is_title_unique = screen_tables.iter().filter(|table| table.title == screen_table.title).count() == 1;
    let reader_table = match reader_tables.iter().find(|table| table.title == screen_table.title) {
        Some(table) if is_title_unique => Some(table),
        _ if screen_index == 0 || reader_tables.len() == screen_tables.len() => reader_tables.get(screen_index),
        _ => None,
    };
    Ok(Table::clone(reader_table.unwrap_or(screen_table)))
}
