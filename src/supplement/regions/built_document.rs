//! The result of a build.

use std::path::PathBuf;

use super::changes::FigureChange;
use crate::request::OutputFile;
use crate::{Location, Notice};

/// A file whose content a build changes.
pub struct FileUpdate {
    /// The new content.
    pub file: OutputFile,
    /// The content that the build read, if the file exists.
    pub previous_bytes: Option<Vec<u8>>,
    /// Whether that content has text that no recorded build wrote, and that the update replaces.
    pub needs_backup: bool,
    /// The region that writes it, if it is a chart or a saved table.
    pub region: Option<Location>,
}

/// The result of a build. Its paths are as the build's file system takes them.
pub struct BuiltDocument {
    /// The document, in its original encoding.
    pub document: OutputFile,
    /// The lock file, unless the document has never had a region.
    pub lock: Option<OutputFile>,
    /// The charts and the saved tables.
    pub assets: Vec<OutputFile>,
    /// Those of the files above that differ from the existing ones.
    pub updates: Vec<FileUpdate>,
    /// The figures that differ from those that were printed, largest first.
    pub changes: Vec<FigureChange>,
    /// The number of regions.
    pub region_count: usize,
    /// The line of each region whose text or file changes.
    pub stale_lines: Vec<usize>,
    /// The line of each region whose replaced text is not what the lock file records, as after an edit by hand.
    pub edited_lines: Vec<usize>,
    /// The keys of the build's assignments that no region has.
    pub unused_keys: Vec<String>,
    /// The regions' notices, each with its first line.
    pub notices: Vec<Notice>,
    /// The files that the regions read.
    pub input_paths: Vec<PathBuf>,
}

impl BuiltDocument {
    /// Returns whether the document, its charts and its saved tables are unchanged.
    pub fn is_up_to_date(&self) -> bool {
        self.stale_lines.is_empty()
    }
}
