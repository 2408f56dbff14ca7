//! Prints a request as a region, to be pasted into a document.

use std::path::Path;
use std::sync::Arc;

use super::assets::ChartNamer;
use super::document_kind::DocumentKind;
use super::evaluation::{RegionContent, RegionQuery, evaluate_queries};
use super::layout::{FilledRegion, format_regions};
use super::markers::{CLOSING_KEYWORD, OPENING_KEYWORD, find_regions};
use super::source::DocumentSource;
use crate::request::{Format, Presentation, Request};
use crate::scenario::Files;
use crate::{Error, Result};

/// Stands for the document's name in a chart's path, until the region is built in its document.
const CHART_PREFIX: &str = "chart";

/// Returns both markers of a region for `request`, with its current result between them. `chart` is the name of a chart
/// to link to, in place of the tables.
///
/// # Errors
///
/// If no document can hold `format`, an argument holds a comment delimiter, or the request fails.
pub fn format_live_region(
    files: Arc<dyn Files>,
    request: &Request,
    format: Format,
    presentation: &Presentation,
    chart: Option<&str>,
) -> Result<String> {
    let kind = DocumentKind::from_format(format)
        .ok_or_else(|| Error::input(format!("a .{} file cannot have regions", format.extension())))?;
    let explicit_format = if format == kind.default_format() { Format::default() } else { format };
    let presentation = Presentation { labels_only: false, ..presentation.clone() };
    let command = request.format_command(explicit_format, &presentation);
    let command = match chart {
        // After `--`, an option would be read as an operand.
        Some(name) if command.contains(" -- ") => command.replacen(" -- ", &format!(" --chart {name} -- "), 1),
        Some(name) => format!("{command} --chart {name}"),
        None => command,
    };
    if let Some(delimiter) = kind.find_delimiter(&command) {
        return Err(Error::input(format!("a region's command cannot hold the comment delimiter {delimiter:?}")));
    }
    let arguments = command.trim_start_matches(OPENING_KEYWORD);
    let query = RegionQuery::parse(arguments, kind, &mut ChartNamer::new(Path::new(CHART_PREFIX), kind))?;
    let result = evaluate_queries(&[&query], &files, None).remove(0)?;

    // The region is laid out as it would be in a document of its own.
    let prefix = if matches!(result.content, RegionContent::Inline(_)) { "text " } else { "" };
    let opening = kind.format_comment(&command);
    let closing = kind.format_comment(CLOSING_KEYWORD);
    let text = format!("{prefix}{opening}\n{closing}");
    let source = DocumentSource::decode(Path::new(""), kind, text.as_bytes())?;
    let mut errors = Vec::new();
    let regions = find_regions(&source, &mut errors)?;
    let filled_regions: Vec<_> =
        regions.iter().map(|region| FilledRegion { region, format, content: &result.content }).collect();
    let content = format_regions(&source, &filled_regions, &mut errors).concat();
    match errors.pop() {
        Some((_, error)) => Err(error),
        None if kind == DocumentKind::Latex => Ok(format!("{opening}{content}{closing}\n")),
        None => Ok(format!("{opening}{content}{closing}")),
    }
}
