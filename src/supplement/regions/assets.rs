//! The files that regions write beside their document: charts, and saved tables.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use spellodds_core::text::{quote_input, suggest_names};

use super::command::RegionCommand;
use super::document_kind::DocumentKind;
use crate::report::chart::{self, Chart};
use crate::report::writers::fragment::ImageLink;
use crate::request::{Format, Response};
use crate::{Error, Result};

/// Returns `path` with `/` as its separator. Fails unless it names a visible file under the document's directory.
pub fn normalize_output_path(path: &str) -> Result<String> {
    let outside_error = || {
        Error::input(format!("{} is outside the document's directory", quote_input(path)))
            .with_advice("a region writes only beside its document, or in a subdirectory")
    };
    if path.starts_with(['/', '\\', '~']) || path.contains(':') {
        return Err(outside_error());
    }
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment.trim() {
            "" | "." => {}
            ".." => _ = segments.pop().ok_or_else(outside_error)?,
            _ => segments.push(segment),
        }
    }
    if segments.is_empty() || segments.iter().any(|segment| segment.starts_with('.')) {
        return Err(Error::input(format!("{} is not the name of a visible file", quote_input(path))));
    }
    Ok(segments.join("/"))
}

/// Chooses the file of each region's chart.
pub struct ChartNamer {
    prefix: String,
    extension: &'static str,
    counts_by_name: HashMap<String, usize>,
}

impl ChartNamer {
    pub fn new(document_path: &Path, kind: DocumentKind) -> Self {
        let file_name = document_path.file_name().unwrap_or_default().to_string_lossy();
        let prefix = file_name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join("-");
        // pdfLaTeX cannot place an SVG, and a PNG needs no font.
        let extension = if matches!(kind, DocumentKind::Typst | DocumentKind::Latex) { "png" } else { "svg" };
        ChartNamer { prefix, extension, counts_by_name: HashMap::new() }
    }

    /// Returns `name` if it is that of an image file. Otherwise the path starts with the document's name, and is
    /// numbered, so that no two regions share it.
    pub fn assign_path(&mut self, name: &str) -> Result<String> {
        let path = normalize_output_path(name)?;
        if let Some(invalid) = path.chars().find(|&c| !c.is_alphanumeric() && !"-_./".contains(c)) {
            return Err(Error::input(format!("a chart's name cannot have {invalid:?}"))
                .with_advice("use letters, digits and hyphens"));
        }
        if is_image_path(&path) {
            return Ok(path);
        }
        let count = self.counts_by_name.entry(path.clone()).or_default();
        *count += 1;
        let suffix = if *count > 1 { format!("-{count}") } else { String::new() };
        Ok(format!("{}-{path}{suffix}.{}", self.prefix, self.extension))
    }
}

fn is_image_path(path: &str) -> bool {
    path.ends_with(".svg") || path.ends_with(".png")
}

/// Returns the chart of `response` that `name` selects. An image file's name selects by its stem, or the only chart.
pub fn select_chart(response: &Response, command: &RegionCommand, name: &str) -> Result<Chart> {
    let mut charts = response.build_charts(Format::Markdown, &command.presentation);
    let stem =
        if is_image_path(name) { Path::new(name).file_stem().and_then(|stem| stem.to_str()) } else { Some(name) };
    match charts.iter().position(|(chart_name, _)| Some(chart_name.as_str()) == stem) {
        Some(index) => Ok(charts.swap_remove(index).1),
        None if charts.len() == 1 && is_image_path(name) => Ok(charts.swap_remove(0).1),
        None if charts.is_empty() => Err(Error::input(format!("`{}` has no chart", response.command))),
        None => {
            let names = charts.iter().map(|(chart_name, _)| chart_name.as_str()).collect_vec();
            Err(Error::input(format!("`{}` has no chart {}", response.command, quote_input(name)))
                .with_advice(suggest_names(name, &names)))
        }
    }
}

/// Returns the link to `chart` at `path`, and the file's content. That is `None` for a PNG without the `png` feature.
pub fn render_chart_file(chart: &Chart, command: &RegionCommand, path: &str) -> Result<(ImageLink, Option<Vec<u8>>)> {
    let to_error = |error| Error::failure(format!("cannot draw {path}: {error}"));
    let style = command.presentation.to_chart_style();
    let svg = chart::render_svg(chart, &style).map_err(to_error)?;
    let height_mm = parse_height_mm(&svg).unwrap_or(style.width_mm);
    let link = ImageLink { path: path.into(), description: chart.title.clone(), width_mm: style.width_mm, height_mm };
    if path.ends_with(".svg") {
        return Ok((link, Some(svg.into_bytes())));
    }
    cfg_select! {
        feature = "png" => Ok((link, Some(chart::render_png(&svg).map_err(to_error)?))),
        _ => Ok((link, None)),
    }
}

fn parse_height_mm(svg: &str) -> Option<f64> {
    svg.split_once(" height=\"")?.1.split_once("mm")?.0.parse().ok()
}
