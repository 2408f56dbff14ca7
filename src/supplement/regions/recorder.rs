//! Compares a build's results with the document, its files and its lock file as they were.

use std::collections::HashSet;
use std::path::Path;

use super::built_document::{BuiltDocument, FileUpdate};
use super::changes::{FigureChange, compare_figures, sort_changes};
use super::evaluation::{RegionContent, RegionResult};
use super::figures::{FigureKey, PrintedFigures};
use super::lock::{LockFile, LockedRegion, compute_file_checksum, compute_text_checksum, get_lock_path};
use super::markers::Region;
use super::scanner::CommentContext;
use super::source::{DocumentSource, replace_lone_carriage_returns};
use crate::Notice;
use crate::report::writers::fragment::{read_tables, unescape_text};
use crate::request::{Format, OutputFile};
use crate::scenario::{Files, read_bytes};

/// The limit on a lock file, and on an existing chart or saved table that is compared with its new content.
const MAX_OUTPUT_MEGABYTES: u64 = 100;

/// A region with its result, and its new text.
pub struct ComputedRegion {
    pub region: Region,
    pub format: Format,
    pub result: RegionResult,
    pub text: String,
}

pub struct BuildRecorder<'a> {
    files: &'a dyn Files,
    source: &'a DocumentSource,
    directory: &'a Path,
    old_lock_bytes: Option<Vec<u8>>,
    /// `None` if there is no lock file, or it is not valid.
    old_lock: Option<LockFile>,
    new_lock: LockFile,
    seen_notices: HashSet<Notice>,
    built: BuiltDocument,
}

impl<'a> BuildRecorder<'a> {
    pub fn new(files: &'a dyn Files, source: &'a DocumentSource, directory: &'a Path, built: BuiltDocument) -> Self {
        let old_lock_bytes = read_bytes(files, &get_lock_path(&built.document.name), MAX_OUTPUT_MEGABYTES).ok();
        let old_lock = old_lock_bytes.as_deref().and_then(LockFile::parse);
        let new_lock = LockFile::default();
        BuildRecorder {
            files,
            source,
            directory,
            old_lock_bytes,
            old_lock,
            new_lock,
            seen_notices: HashSet::new(),
            built,
        }
    }

    pub fn add_region(&mut self, computed: ComputedRegion, line: usize) {
        let name = &self.source.file.name;
        let old_text = &self.source.encoded.text[computed.region.content.clone()];
        let locked = self.old_lock.as_ref().and_then(|lock| lock.find_region(&computed.region.command, old_text));
        let mut is_stale = old_text != computed.text;
        let is_blank = old_text.chars().all(|c| c.is_whitespace() || c == '>');
        if !is_blank && locked.is_none() && compute_text_checksum(old_text) != compute_text_checksum(&computed.text) {
            self.built.edited_lines.push(line);
        }
        let differences = list_differences(&computed, old_text, locked);

        let ComputedRegion { region, result, text, .. } = computed;
        for asset in result.assets {
            is_stale |= self.add_asset(asset, &region);
        }
        if is_stale {
            self.built.stale_lines.push(line);
            let changes = differences.into_iter().map(|((row, column), old, new)| FigureChange {
                document: name.clone(),
                line,
                row,
                column,
                old,
                new,
            });
            self.built.changes.extend(changes);
        }
        let new_notices = result.notices.into_iter().filter(|notice| self.seen_notices.insert(notice.clone()));
        self.built.notices.extend(new_notices.map(|notice| notice.with_context(format_args!("{name}:{line}"))));
        let crc32 = compute_text_checksum(&text);
        self.new_lock.regions.push(LockedRegion { command: region.command, crc32, figures: result.figures });
    }

    /// Returns whether the existing file differs from `asset`.
    fn add_asset(&mut self, asset: OutputFile, region: &Region) -> bool {
        let name = asset.name.to_string_lossy().into_owned();
        let file = OutputFile { name: self.directory.join(&asset.name), bytes: asset.bytes };
        let previous_bytes = read_bytes(self.files, &file.name, MAX_OUTPUT_MEGABYTES).ok();
        let previous_checksum = previous_bytes.as_deref().map(compute_file_checksum);
        let checksum = compute_file_checksum(&file.bytes);
        let is_stale = previous_checksum != Some(checksum);
        let locked_checksum = self.old_lock.as_ref().and_then(|lock| lock.files.get(&name).copied());
        if self.new_lock.files.insert(name, checksum).is_none() {
            self.built.assets.push(file.clone());
            if is_stale {
                let needs_backup = previous_checksum.is_none() || previous_checksum != locked_checksum;
                let region = Some(self.source.locate(&region.opening));
                self.built.updates.push(FileUpdate { file, previous_bytes, needs_backup, region });
            }
        }
        is_stale
    }

    pub fn finish(self, document_bytes: Vec<u8>) -> BuiltDocument {
        let mut built = self.built;
        sort_changes(&mut built.changes);
        if built.document.bytes != document_bytes {
            let needs_backup = !built.edited_lines.is_empty();
            let previous_bytes = Some(document_bytes);
            built.updates.push(FileUpdate { file: built.document.clone(), previous_bytes, needs_backup, region: None });
        }
        if built.region_count == 0 {
            built.notices.push(Notice::note(format!("{} has no regions", self.source.file.name)));
            if self.old_lock_bytes.is_none() {
                return built;
            }
        }
        let file = OutputFile { name: get_lock_path(&built.document.name), bytes: self.new_lock.to_bytes() };
        let is_invalid = self.old_lock_bytes.is_some() && self.old_lock.is_none();
        if is_invalid {
            built
                .notices
                .push(Notice::note(format!("{} is not a valid lock file, so it is ignored", file.name.display())));
        }
        if self.old_lock.is_none_or(|old_lock| old_lock.to_bytes() != file.bytes) {
            let previous_bytes = self.old_lock_bytes;
            built.updates.push(FileUpdate {
                file: file.clone(),
                previous_bytes,
                needs_backup: is_invalid,
                region: None,
            });
        }
        built.lock = Some(file);
        built
    }
}

/// Compares a region's new figures with those that it printed: as `locked` records them, or else as `old_text` reads.
/// A region that printed nothing has no differences.
fn list_differences(
    computed: &ComputedRegion,
    old_text: &str,
    locked: Option<&LockedRegion>,
) -> Vec<(FigureKey, String, String)> {
    let format = computed.format;
    match (&computed.result.content, locked) {
        (RegionContent::Inline(value), _) => {
            let mut old_value = unescape_text(format, old_text);
            if computed.region.context == CommentContext::Code {
                old_value = old_value.trim_matches(['[', ']']).into();
            }
            if old_value.is_empty() || old_value == value.text {
                return Vec::new();
            }
            vec![((value.row.clone(), value.column.clone()), old_value, value.text.clone())]
        }
        (_, Some(locked)) => compare_figures(&locked.figures, &computed.result.figures),
        (_, None) => match read_tables(format, &replace_lone_carriage_returns(old_text)) {
            old_tables if old_tables.is_empty() => Vec::new(),
            old_tables => {
                let new_tables = read_tables(format, &replace_lone_carriage_returns(&computed.text));
                compare_figures(&PrintedFigures::from_tables(&old_tables), &PrintedFigures::from_tables(&new_tables))
            }
        },
    }
}
