//! Imports uploaded files and pasted cells. Each is classified by its content or rejected, and none overwrites anything.

use std::io::{Cursor, Read};

use itertools::Itertools;
use spellodds::scenario::{FileKind, decode_text};
use spellodds::study::book::check_spell_list;
use spellodds::{Error, Notice, Result};
use zip::ZipArchive;

use super::app_state::{AppState, View};
use super::documents::{find_unused_name, is_document};
use super::settings::BookSettings;
use crate::files::copy::{IfIdentical, copy_with_dependencies};
use crate::files::file_index::{FileIndex, FileRole};
use crate::files::toml_view::TomlView;
use crate::files::virtual_fs::{EncodedFile, ListContent, VirtualFs, get_file_name, get_stem, normalize_path};
use crate::rule_tables::creation::classify_rule_tables;

const MAX_UPLOAD_MEGABYTES: usize = 20;
const MAX_ARCHIVE_ENTRY_COUNT: usize = 1000;
const PASTED_LIST_NAME: &str = "Pasted spells.tsv";

/// Uploads after classification.
#[derive(Default)]
struct Uploads {
    files: VirtualFs,
    lists: Vec<(String, ListContent)>,
    documents: Vec<(String, ListContent)>,
    notices: Vec<Notice>,
}

impl Uploads {
    fn add_upload(&mut self, upload: &EncodedFile) -> Result<()> {
        let bytes = upload.decode()?;
        if bytes.len() > MAX_UPLOAD_MEGABYTES << 20 {
            return Err(size_error(&upload.name));
        }
        match ZipArchive::new(Cursor::new(&bytes[..])) {
            Ok(archive) if !is_office_document(&archive) => self.add_archive(&upload.name, archive),
            _ => self.add_file(&upload.name, &bytes),
        }
    }

    fn add_archive(&mut self, name: &str, mut archive: ZipArchive<Cursor<&[u8]>>) -> Result<()> {
        let damaged_error = || Error::input(format!("{name} is a damaged or encrypted zip archive"));
        if archive.len() > MAX_ARCHIVE_ENTRY_COUNT {
            return Err(Error::input(format!("{name} is past the limit of {MAX_ARCHIVE_ENTRY_COUNT} files")));
        }
        let mut remaining_len = MAX_UPLOAD_MEGABYTES << 20;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|_| damaged_error())?;
            let path = normalize_path(&entry.mangled_name().map_err(|_| damaged_error())?.to_string_lossy());
            // macOS adds hidden metadata files.
            if entry.is_dir() || get_file_name(&path).starts_with('.') {
                continue;
            }
            let mut bytes = Vec::new();
            entry.take(remaining_len as u64 + 1).read_to_end(&mut bytes).map_err(|_| damaged_error())?;
            remaining_len = remaining_len.checked_sub(bytes.len()).ok_or_else(|| size_error(name))?;
            self.add_file(&path, &bytes).map_err(|error| error.with_context(name))?;
        }
        Ok(())
    }

    fn add_file(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        if is_document(path, bytes) {
            self.documents.push((get_file_name(path).into(), ListContent::new(bytes)));
            return Ok(());
        }
        let mut notices = Vec::new();
        if let Ok(text) = decode_text(bytes, path.as_ref(), &mut notices)
            && let Some(path) = classify_text(path, &text)
        {
            if self.files.get(&path).is_some_and(|existing| existing != text) {
                return Err(
                    Error::input(format!("two of the files are called {path}")).with_advice("open them one at a time")
                );
            }
            self.files.insert(path, text);
            self.notices.extend(notices);
            return Ok(());
        }
        check_spell_list(path, bytes).map_err(|error| {
            Error::input(format!(
                "{path} is no scenario, script, spell list or saved work, and has no live region ({})",
                error.message()
            ))
        })?;
        self.lists.push((get_file_name(path).into(), ListContent::new(bytes)));
        Ok(())
    }
}

fn size_error(name: &str) -> Error {
    Error::input(format!("{name} is past the limit of {MAX_UPLOAD_MEGABYTES} MB"))
}

/// Office Open XML and OpenDocument files are zip archives with a fixed entry.
fn is_office_document(archive: &ZipArchive<Cursor<&[u8]>>) -> bool {
    ["[Content_Types].xml", "mimetype"].iter().any(|name| archive.index_for_name(name).is_some())
}

/// If `text` is a scenario or a script, returns `path` with the matching extension.
///
/// Text that already has such an extension is accepted even if it is invalid, so that it can be corrected on the page.
fn classify_text(path: &str, text: &str) -> Option<String> {
    if text.contains(|character: char| character.is_control() && !character.is_whitespace()) {
        return None;
    }
    if let Some(path) = classify_rule_tables(path, text) {
        return Some(path);
    }
    if FileKind::from_path(path).is_some() {
        return Some(path.into());
    }
    let toml = TomlView::new(text);
    let extension = if ["system", "include", "spell", "caster"].iter().any(|key| toml.contains(key)) {
        ".toml"
    } else if text.lines().any(|line| line.trim_start().starts_with("fn cast(")) {
        ".rhai"
    } else {
        return None;
    };
    Some(format!("{}{extension}", get_stem(path).trim_end_matches(extension)))
}

/// Moves each top-level file to the path by which another file refers to it. A browser hides an upload's directory.
fn move_to_referenced_paths(files: &mut VirtualFs) {
    loop {
        let index = FileIndex::new(files);
        let references: Vec<String> = files.paths().flat_map(|path| index.get_references(path)).collect();
        let Some(path) =
            references.into_iter().find(|path| !files.contains(path) && files.contains(get_file_name(path)))
        else {
            return;
        };
        let text = files.remove(get_file_name(&path)).unwrap_or_default();
        files.insert(path, text);
    }
}

/// Returns the files that no other file depends on, casters last. In a dependency cycle that is all of them.
fn find_roots(files: &VirtualFs) -> Vec<&str> {
    let index = FileIndex::new(files);
    let dependencies: Vec<&str> = files.paths().flat_map(|path| index.find_closure(path).into_iter().skip(1)).collect();
    let mut roots: Vec<&str> = files.paths().filter(|path| !dependencies.contains(path)).collect();
    if roots.is_empty() {
        roots = files.paths().collect();
    }
    roots.sort_by_key(|path| index.get_role(path) == FileRole::Caster);
    roots
}

impl AppState {
    /// Imports and selects scenarios, casters, scripts, spell lists, and zip archives of these.
    pub fn import_files(&mut self, encoded_files: &[EncodedFile]) -> Result<Vec<Notice>> {
        let mut uploads = Uploads::default();
        encoded_files.iter().try_for_each(|file| uploads.add_upload(file))?;
        let Uploads { mut files, lists, documents, mut notices } = uploads;
        if files.paths().next().is_none() && lists.is_empty() && documents.is_empty() {
            return Err(Error::input("there is no file in it"));
        }
        files.check_size()?;
        move_to_referenced_paths(&mut files);
        let index = FileIndex::new(&files);
        let roots = find_roots(&files);
        let is_caster = |path: &&str| index.get_role(path) == FileRole::Caster;
        let is_whole_book = !lists.is_empty() && !roots.iter().all(is_caster);

        for (name, content) in lists {
            notices.extend(self.import_list(name, content));
        }
        let mut casters = Vec::new();
        for &root in &roots {
            for existing in index.find_missing(root).filter_map(|path| self.files.resolve(&path)) {
                let notice = Notice::note(format!("{root} uses the {existing} that was already here"));
                notices.push(notice.with_advice("to use your own, open the two together"));
            }
            let path = copy_with_dependencies(&files, root, &mut self.files, IfIdentical::Reuse);
            if !is_caster(&root) {
                self.select_file(path);
            } else if self.view == View::Book {
                casters.push(path.clone());
                self.select_file(path);
            } else {
                notices.push(Notice::note(format!("{root} names no system, so it is kept as a caster or an include")));
            }
        }
        if is_whole_book {
            self.book.casters = casters.into_iter().unique().collect();
        }
        for (name, content) in documents {
            notices.extend(self.add_document(&name, content)?);
        }
        Ok(notices)
    }

    /// Adds pasted `text` as a new list.
    pub fn import_cells(&mut self, text: &str) -> Result<Vec<Notice>> {
        check_spell_list(PASTED_LIST_NAME, text.as_bytes())?;
        let name = self.find_unused_list_name(PASTED_LIST_NAME);
        Ok(Vec::from_iter(self.import_list(name, ListContent::new(text.as_bytes()))))
    }

    /// Replaces the content of the current list with `text`.
    pub fn replace_cells(&mut self, text: &str) -> Result<()> {
        check_spell_list(&self.book.list, text.as_bytes())?;
        self.lists.insert(self.book.list.clone(), ListContent::new(text.as_bytes()));
        Ok(())
    }

    /// Adds and selects a list. A different list of the same name is kept under another name.
    pub fn import_list(&mut self, name: String, content: ListContent) -> Option<Notice> {
        self.view = View::Book;
        self.populate_view();
        let previous_book = self.book.clone();
        let replaced = self.lists.insert(name.clone(), content.clone());
        self.select_list(name.clone());
        match replaced {
            Some(replaced) if replaced != content => {
                let extension = &name[get_stem(&name).len()..];
                let earlier_name = self.find_unused_list_name(&format!("{} (earlier){extension}", get_stem(&name)));
                self.lists.insert(earlier_name.clone(), replaced);
                self.inactive_books.push(BookSettings { list: earlier_name.clone(), ..self.book.clone() });
                Some(Notice::note(format!("{name} keeps its settings, and its last version is now {earlier_name}")))
            }
            None if !previous_book.headings.is_empty() || !previous_book.columns.is_empty() => {
                Some(Notice::note(format!("{name} starts with the headings and columns of {}", previous_book.list)))
            }
            _ => None,
        }
    }

    /// Returns `name`, with a number before its extension if a list already has that name.
    pub fn find_unused_list_name(&self, name: &str) -> String {
        find_unused_name(name, |name| self.lists.contains_key(name))
    }
}

/// Returns whether the list called `name` was made by pasting, and so has no file from which it can be opened again.
pub fn is_pasted_list(name: &str) -> bool {
    name.to_lowercase().starts_with("pasted") && name.ends_with(".tsv")
}
