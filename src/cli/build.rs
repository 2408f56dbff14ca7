//! `build`: rewrites the regions of documents, and lists what changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use itertools::Itertools;
use spellodds::engine::Progress;
use spellodds::report::document::{Block, Document};
use spellodds::report::writers::{self, Page};
use spellodds::request::Format;
use spellodds::scenario::{DiskFiles, KeyAssignment};
use spellodds::supplement::{
    BuildOptions, BuiltDocument, FileUpdate, build_change_table, build_document, format_change_csv, sort_changes,
};
use spellodds::{Control, Error, Location, Result};
use spellodds_core::text::{join_list, pluralize, quote_input};

use super::output::{run_in_thread_pool, write_stdout};
use super::progress::ProgressReporter;
use super::stderr::{print_error, print_note};
use super::transaction::{ExistingFile, FileTransaction, contains_same_file, get_parent, resolve_link};

/// A notice names at most this many lines.
const MAX_LISTED_LINE_COUNT: usize = 10;

#[derive(Args)]
pub struct BuildArgs {
    /// Markdown, HTML, Typst or LaTeX files that have regions
    #[arg(required = true, value_name = "DOCUMENT")]
    documents: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if anything is out of date
    #[arg(long)]
    check: bool,
    /// Show what changing a key would do, in every region that has it; repeatable, and implies --check
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<KeyAssignment>,
    /// How to list what changed
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: ChangeFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum ChangeFormat {
    #[default]
    Text,
    Csv,
    Markdown,
}

impl BuildArgs {
    pub fn execute(&self, thread_count: Option<u16>) -> Result<()> {
        let is_check = self.check || !self.set.is_empty();
        let reporter = Arc::new(ProgressReporter::new());
        let options = BuildOptions { set: self.set.clone(), is_check, progress: Some(reporter.clone()) };
        let documents = run_in_thread_pool(thread_count, || self.build_documents(&options));
        reporter.finish();
        let documents = documents?;
        self.check_keys_are_used(&documents)?;
        check_output_paths(&documents)?;
        documents.iter().flat_map(|built| &built.notices).for_each(|notice| reporter.emit_diagnostic(notice));
        if !is_check {
            write_updates(&documents)?;
        }
        write_stdout(&self.format_changes(&documents)?)?;
        documents.iter().for_each(|built| self.print_summary(built, is_check));

        let stale_count: usize = documents.iter().map(|built| built.stale_lines.len()).sum();
        let regions = pluralize(stale_count as u64, "region");
        match stale_count {
            1.. if !self.set.is_empty() => Err(Error::failure(format!("{regions} would change; nothing was written"))),
            1.. if is_check => {
                Err(Error::failure(format!("{regions} out of date")).with_advice("build without `--check`"))
            }
            _ => Ok(()),
        }
    }

    /// Builds every document, even after one fails, so that all errors are printed.
    fn build_documents(&self, options: &BuildOptions) -> Result<Vec<BuiltDocument>> {
        let paths = self.documents.iter().unique_by(|path| path.canonicalize().unwrap_or_else(|_| path.to_path_buf()));
        let (documents, mut errors): (Vec<_>, Vec<_>) =
            paths.map(|path| build_document(Arc::new(DiskFiles), path, options)).partition_result();
        let Some(last_error) = errors.pop() else { return Ok(documents) };
        errors.iter().for_each(print_error);
        Err(last_error)
    }

    fn check_keys_are_used(&self, documents: &[BuiltDocument]) -> Result<()> {
        let mut keys = self.set.iter().map(|assignment| &assignment.key);
        match keys.find(|key| documents.iter().all(|built| built.unused_keys.contains(key))) {
            Some(key) => Err(Error::input(format!("no region has the key {}", quote_input(key)))
                .with_location(&Location::Argument(Control::Set, key.as_str().into()))
                .with_advice(Control::Rules.advice("look up its spelling"))),
            None => Ok(()),
        }
    }

    fn format_changes(&self, documents: &[BuiltDocument]) -> Result<Vec<u8>> {
        let mut changes = documents.iter().flat_map(|built| built.changes.iter().cloned()).collect_vec();
        sort_changes(&mut changes);
        let format = match self.format {
            ChangeFormat::Csv => return format_change_csv(&changes),
            _ if changes.is_empty() => return Ok(Vec::new()),
            ChangeFormat::Text => Format::Text,
            ChangeFormat::Markdown => Format::Markdown,
        };
        let document = Document { blocks: vec![Block::Table(build_change_table(&changes))], ..Document::default() };
        let terminal_width = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
        writers::write(format, &document, &Page { terminal_width, ..Page::default() })
            .map_err(|error| Error::failure(format!("cannot write the changes: {error}")))
    }

    fn print_summary(&self, built: &BuiltDocument, is_check: bool) {
        let name = built.document.name.display();
        let regions = pluralize(built.region_count as u64, "region");
        if !built.edited_lines.is_empty() {
            let lines = format_lines(&built.edited_lines);
            print_note(&format!("{name}: no build wrote the text at {lines}, so it counts as edited by hand"));
        }
        if !built.is_up_to_date() {
            let outcome = if is_check { "would change" } else { "changed" };
            let lines = format_lines(&built.stale_lines);
            print_note(&format!("{name}: {} of {regions} {outcome}, at {lines}", built.stale_lines.len()));
        } else if built.region_count > 0 {
            print_note(&format!("{name}: nothing to change in {regions}"));
        }
    }
}

fn format_lines(lines: &[usize]) -> String {
    let lines = lines.iter().dedup().collect_vec();
    let mut items = lines.iter().take(MAX_LISTED_LINE_COUNT).map(ToString::to_string).collect_vec();
    if lines.len() > items.len() {
        items.push(format!("{} more", lines.len() - items.len()));
    }
    format!("{} {}", if lines.len() == 1 { "line" } else { "lines" }, join_list(items, "and"))
}

/// Fails if a symbolic link takes a region's file out of its document's directory, or if that file belongs to another
/// of `documents`.
fn check_output_paths(documents: &[BuiltDocument]) -> Result<()> {
    let document_paths = documents.iter().map(|built| built.document.name.clone());
    let lock_paths = documents.iter().flat_map(|built| &built.lock).map(|lock| lock.name.clone());
    let protected_paths = document_paths.chain(lock_paths).collect_vec();
    let assets_by_path =
        documents.iter().flat_map(|built| &built.assets).into_group_map_by(|asset| resolve_path(&asset.name));
    for built in documents {
        let directory = resolve_path(get_parent(&built.document.name));
        for FileUpdate { file, region, .. } in &built.updates {
            let Some(region) = region else { continue };
            let path = resolve_path(&file.name);
            let cause = if !path.starts_with(&directory) {
                "is outside the document's directory, through a symbolic link"
            } else if contains_same_file(&protected_paths, &path)
                || assets_by_path[&path].iter().any(|asset| asset.bytes != file.bytes)
            {
                "also belongs to another document"
            } else {
                continue;
            };
            return Err(Error::input(format!("{} {cause}", file.name.display())).with_location(region));
        }
    }
    Ok(())
}

/// Returns `path` with its longest existing prefix canonicalized.
fn resolve_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved =
        path.ancestors().find_map(|prefix| Some(prefix.canonicalize().ok()?.join(path.strip_prefix(prefix).ok()?)));
    resolved.map_or(path, |resolved| resolved.components().collect())
}

/// Writes every update, or none. Fails if a file was saved during the build, or is read-only.
fn write_updates(documents: &[BuiltDocument]) -> Result<()> {
    let mut transaction = FileTransaction::default();
    for built in documents {
        for FileUpdate { file, previous_bytes, needs_backup, .. } in &built.updates {
            // Only the document itself may be a link to a file elsewhere.
            let path = if file.name == built.document.name { resolve_link(&file.name) } else { file.name.clone() };
            if previous_bytes.is_some() && fs::read(&path).ok() != *previous_bytes {
                return Err(Error::failure(format!(
                    "{} was changed during the build, so nothing is written",
                    path.display()
                ))
                .with_advice("build again"));
            }
            if !transaction.contains(&path) {
                let existing = if *needs_backup { ExistingFile::BackUp } else { ExistingFile::Update };
                transaction.write(path, file.bytes.clone(), existing);
            }
        }
    }
    transaction.commit(&documents.iter().flat_map(|built| built.input_paths.iter().cloned()).collect_vec())
}
