//! Builds one document: from its bytes and its inputs to the files to write and the list of changes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, izip};
use spellodds_core::text::pluralize;

use super::assets::ChartNamer;
use super::built_document::BuiltDocument;
use super::document_kind::DocumentKind;
use super::evaluation::{RegionQuery, RelativeFiles, evaluate_queries};
use super::layout::{FilledRegion, format_regions};
use super::lock::get_lock_path;
use super::markers::{MarkerError, find_regions, is_marker};
use super::overrides::apply_overrides;
use super::recorder::{BuildRecorder, ComputedRegion};
use super::scanner::find_comments;
use super::source::{DocumentSource, replace_lone_carriage_returns};
use crate::engine::Progress;
use crate::request::OutputFile;
use crate::scenario::{Files, KeyAssignment, read_bytes};
use crate::{Error, Result};

const MAX_DOCUMENT_MEGABYTES: u64 = 10;

/// The options of [`build_document`].
#[derive(Clone, Default)]
pub struct BuildOptions {
    /// Assignments for every region that has the key, over the region's own.
    pub set: Vec<KeyAssignment>,
    /// Whether the result will not be written, so that line numbers are those of the document as it is.
    pub is_check: bool,
    /// Receives progress, and can cancel.
    pub progress: Option<Arc<dyn Progress>>,
}

/// Recomputes every region of the document at `path`. The regions' paths are relative to it. Nothing is written.
///
/// # Errors
///
/// If the document cannot be read or exceeds a limit. If any region fails, the error has a sub-error for each cause,
/// located at that region's marker.
pub fn build_document(files: Arc<dyn Files>, path: &Path, options: &BuildOptions) -> Result<BuiltDocument> {
    let kind = DocumentKind::from_path(path).ok_or_else(|| {
        Error::input(format!("{} is not a document", path.display()))
            .with_advice("build a .md, .html, .typ or .tex file")
    })?;
    let bytes = read_bytes(&*files, path, MAX_DOCUMENT_MEGABYTES)?;
    let source = DocumentSource::decode(path, kind, &bytes)?;
    let directory = path.parent().unwrap_or(Path::new(""));
    let relative_files: Arc<dyn Files> = Arc::new(RelativeFiles { inner: files.clone(), directory: directory.into() });
    let (regions, unused_keys) = compute_regions(&source, path, &relative_files, options)?;

    let (text, new_lines) = splice_regions(&source, &regions)?;
    let lines = if options.is_check {
        regions.iter().map(|computed| source.get_line_number(computed.region.opening.start)).collect()
    } else {
        new_lines
    };
    let input_paths = regions.iter().flat_map(|computed| &computed.result.input_paths).unique();
    let built = BuiltDocument {
        document: OutputFile { name: path.into(), bytes: source.encoded.encode(&text)? },
        lock: None,
        assets: Vec::new(),
        updates: Vec::new(),
        changes: Vec::new(),
        region_count: regions.len(),
        stale_lines: Vec::new(),
        edited_lines: Vec::new(),
        unused_keys,
        notices: Vec::new(),
        input_paths: input_paths.map(|input_path| directory.join(input_path)).collect(),
    };
    let mut recorder = BuildRecorder::new(&*files, &source, directory, built);
    for (computed, line) in regions.into_iter().zip(lines) {
        recorder.add_region(computed, line);
    }
    Ok(recorder.finish(bytes))
}

/// Returns the computed regions, and the keys of `options.set` that none has.
fn compute_regions(
    source: &DocumentSource,
    path: &Path,
    files: &Arc<dyn Files>,
    options: &BuildOptions,
) -> Result<(Vec<ComputedRegion>, Vec<String>)> {
    let mut errors = Vec::new();
    let mut chart_namer = ChartNamer::new(path, source.kind);
    let mut used_indexes = HashSet::new();
    let mut queries = Vec::new();
    for region in find_regions(source, &mut errors)? {
        match RegionQuery::parse(&region.command, source.kind, &mut chart_namer) {
            Ok(mut query) => {
                used_indexes.extend(apply_overrides(&mut query.command.request, &options.set, files));
                queries.push((region, query));
            }
            Err(error) => errors.push((region.opening, error)),
        }
    }

    let results =
        evaluate_queries(&queries.iter().map(|(_, query)| query).collect_vec(), files, options.progress.as_ref());
    let mut regions = Vec::new();
    for ((region, query), result) in queries.into_iter().zip(results) {
        match result {
            Ok(result) => {
                regions.push(ComputedRegion { region, format: query.command.format, result, text: String::new() })
            }
            Err(error) if error.is_cancelled() => return Err(error),
            Err(error) => errors.push((region.opening, error)),
        }
    }

    let filled_regions = regions.iter().map(|ComputedRegion { region, format, result, .. }| FilledRegion {
        region,
        format: *format,
        content: &result.content,
    });
    let texts = format_regions(source, &filled_regions.collect_vec(), &mut errors);
    izip!(&mut regions, texts).for_each(|(computed, text)| computed.text = text);
    check_asset_paths(&regions, path, &**files, &mut errors);
    if !errors.is_empty() {
        return Err(summarize_errors(source, errors));
    }
    let unused_assignments = options.set.iter().enumerate().filter(|(index, _)| !used_indexes.contains(index));
    Ok((regions, unused_assignments.map(|(_, assignment)| assignment.key.clone()).collect()))
}

/// Adds an error for each region that would overwrite the document, its lock file, an input or another region's file.
fn check_asset_paths(
    regions: &[ComputedRegion],
    document_path: &Path,
    files: &dyn Files,
    errors: &mut Vec<MarkerError>,
) {
    let document_name = Path::new(document_path.file_name().unwrap_or_default());
    let lock_name = get_lock_path(document_name);
    let input_paths = regions.iter().flat_map(|computed| &computed.result.input_paths).map(PathBuf::as_path);
    let protected_paths = input_paths.chain([document_name, &lock_name]).unique().collect_vec();
    // File systems often ignore letter case.
    let mut bytes_by_name = HashMap::new();
    for computed in regions {
        for OutputFile { name, bytes } in &computed.result.assets {
            let cause = if protected_paths.iter().any(|path| path == name || files.is_same_file(path, name)) {
                "is an input of the build, and would be overwritten"
            } else if *bytes_by_name.entry(name.to_string_lossy().to_lowercase()).or_insert(bytes) != bytes {
                "is also written by an earlier region"
            } else {
                continue;
            };
            let error = Error::input(format!("{} {cause}", name.display())).with_advice("choose another name");
            errors.push((computed.region.opening.clone(), error));
        }
    }
}

fn summarize_errors(source: &DocumentSource, mut errors: Vec<MarkerError>) -> Error {
    errors.sort_by_key(|(span, _)| span.start);
    let message =
        format!("{} has {}, so nothing is written", source.file.name, pluralize(errors.len() as u64, "error"));
    let summary = if errors.iter().any(|(_, error)| error.is_bad_input()) {
        Error::input(message)
    } else {
        Error::failure(message)
    };
    summary.with_sub_errors(errors.iter().flat_map(|(span, error)| source.relocate_error(error, span)).collect())
}

/// Returns the document's new text, and the line of each region in it. Fails if a result would hide or add a marker.
fn splice_regions(source: &DocumentSource, regions: &[ComputedRegion]) -> Result<(String, Vec<usize>)> {
    let mut text = String::new();
    let mut copied_len = 0;
    let mut opening_offsets = Vec::new();
    let mut marker_offsets = Vec::new();
    for ComputedRegion { region, text: content, .. } in regions {
        text.push_str(&source.encoded.text[copied_len..region.content.start]);
        opening_offsets.push(text.len() - region.opening.len());
        marker_offsets.push(text.len() - region.opening.len());
        text.push_str(content);
        marker_offsets.push(text.len());
        copied_len = region.content.end;
    }
    text.push_str(&source.encoded.text[copied_len..]);

    let scanned_text = replace_lone_carriage_returns(&text);
    let markers =
        find_comments(source.kind, &scanned_text).into_iter().filter(|comment| is_marker(&scanned_text, comment));
    let mut comparisons = markers.map(|comment| comment.span.start).zip_longest(marker_offsets);
    if let Some(index) = comparisons.position(|pair| pair.both().is_none_or(|(actual, expected)| actual != expected)) {
        let opening = regions[(index / 2).min(regions.len() - 1)].region.opening.clone();
        let error = Error::input("with its result, this region would no longer be read as one")
            .with_advice("put its markers at the start of their own lines, outside any list or quotation");
        return Err(summarize_errors(source, vec![(opening, error)]));
    }
    let spans = [0].into_iter().chain(opening_offsets).tuple_windows();
    let lines = spans.scan(1, |line, (start, end)| {
        *line += scanned_text[start..end].matches('\n').count();
        Some(*line)
    });
    Ok((text, lines.collect()))
}
