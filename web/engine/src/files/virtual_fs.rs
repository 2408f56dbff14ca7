//! An in-memory file system of scenarios, casters and scripts, and the spell lists that accompany it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use spellodds::scenario::{self, FileKind, Files, bundled};
use spellodds::{Error, Result};
use tsify::Tsify;

const MAX_FILE_COUNT: usize = 500;
const MAX_TOTAL_MEGABYTES: usize = 8;
/// Prefix of a top-level directory that isolates a scenario and its dependencies from files of the same names.
pub const COPY_DIRECTORY_PREFIX: &str = "copy-";

/// The scenarios, casters and scripts bundled with this release.
pub static EXAMPLES: LazyLock<VirtualFs> = LazyLock::new(|| {
    let files =
        bundled::list_examples().into_iter().map(|(path, bytes)| (normalize_path(&path.to_string_lossy()), bytes));
    let text_files = files.filter(|(path, _)| FileKind::from_path(path).is_some());
    text_files.map(|(path, bytes)| (path, String::from_utf8_lossy(bytes).into_owned())).collect()
});

/// A reference-counted string, so that undo checkpoints share unchanged files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(from = "String", into = "String")]
pub struct SharedText(#[tsify(type = "string")] Arc<str>);

impl From<String> for SharedText {
    fn from(text: String) -> Self {
        SharedText(text.into())
    }
}

impl From<SharedText> for String {
    fn from(text: SharedText) -> Self {
        text.0.to_string()
    }
}

/// The content of a spell list. UTF-8 is stored as text, which compresses better than base 64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum ListContent {
    Text(SharedText),
    Base64(SharedText),
}

impl ListContent {
    pub fn new(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => ListContent::Text(text.to_owned().into()),
            Err(_) => ListContent::Base64(BASE64_STANDARD.encode(bytes).into()),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self {
            ListContent::Text(text) => Ok(text.0.as_bytes().to_vec()),
            ListContent::Base64(text) => {
                BASE64_STANDARD.decode(&*text.0).map_err(|_| Error::input("the spell list is damaged"))
            }
        }
    }

    /// Returns a CRC-32 that changes with the content.
    pub fn compute_checksum(&self) -> u32 {
        let (ListContent::Text(text) | ListContent::Base64(text)) = self;
        crc32fast::hash(text.0.as_bytes())
    }
}

/// An uploaded or downloaded file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct EncodedFile {
    pub name: String,
    pub base64: String,
}

impl EncodedFile {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        EncodedFile { name: name.into(), base64: BASE64_STANDARD.encode(bytes) }
    }

    pub fn decode(&self) -> Result<Vec<u8>> {
        BASE64_STANDARD.decode(&self.base64).map_err(|_| Error::input(format!("{} is damaged", self.name)))
    }
}

/// Text files by normalised path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct VirtualFs(BTreeMap<String, SharedText>);

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for VirtualFs {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        VirtualFs(files.into_iter().map(|(path, text)| (path.into(), text.into().into())).collect())
    }
}

impl VirtualFs {
    pub fn check_size(&self) -> Result<()> {
        let byte_count: usize = self.iter().map(|(_, text)| text.len()).sum();
        if self.0.len() > MAX_FILE_COUNT || byte_count > MAX_TOTAL_MEGABYTES << 20 {
            return Err(Error::input(format!(
                "the files are past the limit of {MAX_FILE_COUNT}, or of {MAX_TOTAL_MEGABYTES} MB in all"
            )));
        }
        Ok(())
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(|text| &*text.0)
    }

    /// Returns the text at `path`, or an empty string if there is no such file.
    pub fn get_text(&self, path: &str) -> &str {
        self.get(path).unwrap_or_default()
    }

    pub fn insert(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.0.insert(path.into(), text.into().into());
    }

    pub fn remove(&mut self, path: &str) -> Option<String> {
        self.0.remove(path).map(String::from)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(path, text)| (path.as_str(), &*text.0))
    }

    /// Resolves `path` to a stored path. Falls back to its file name, because a browser hides an upload's directory.
    pub fn resolve(&self, path: &str) -> Option<&str> {
        let path = normalize_path(path);
        let entry = self.0.get_key_value(&path).or_else(|| self.0.get_key_value(get_file_name(&path)));
        entry.map(|(path, _)| path.as_str())
    }

    /// Returns a read-only view for the library.
    pub fn mount(&self) -> Arc<dyn Files> {
        Arc::new(MountedFs { files: self.clone(), list: None })
    }

    /// Returns a read-only view for the library that also holds the spell list `name`.
    pub fn mount_with_list(&self, name: &str, content: &ListContent) -> Result<Arc<dyn Files>> {
        Ok(Arc::new(MountedFs { files: self.clone(), list: Some((name.into(), content.to_bytes()?)) }))
    }
}

struct MountedFs {
    files: VirtualFs,
    list: Option<(String, Vec<u8>)>,
}

impl Files for MountedFs {
    fn read(&self, path: &Path, _max_len: u64) -> io::Result<Vec<u8>> {
        let path = path.to_string_lossy();
        match (&self.list, self.files.resolve(&path)) {
            (Some((name, bytes)), _) if *name == path => Ok(bytes.clone()),
            (_, Some(path)) => Ok(self.files.get_text(path).into()),
            _ => Err(io::Error::new(io::ErrorKind::NotFound, "it has not been opened here; open it too, under Files")),
        }
    }

    fn is_same_file(&self, left: &Path, right: &Path) -> bool {
        let [left, right] = [left, right].map(|path| self.files.resolve(&path.to_string_lossy()));
        left.is_some() && left == right
    }
}

pub fn is_toml(path: &str) -> bool {
    FileKind::from_path(path) == Some(FileKind::Scenario)
}

pub fn is_script(path: &str) -> bool {
    FileKind::from_path(path) == Some(FileKind::Script)
}

pub fn is_rule_tables(path: &str) -> bool {
    FileKind::from_path(path) == Some(FileKind::RuleTables)
}

/// Returns whether `path` is a script or a file of rule tables.
pub fn is_system(path: &str) -> bool {
    FileKind::is_system(path)
}

pub fn get_directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

pub fn get_file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn get_stem(path: &str) -> &str {
    split_extension(get_file_name(path)).0
}

/// Splits `path` before its extension, which keeps its dot and may be empty. `.rules.toml` is one extension.
pub fn split_extension(path: &str) -> (&str, &str) {
    let dot_count = if is_rule_tables(path) { 2 } else { 1 };
    let name = get_file_name(path);
    let extension_len = name.rmatch_indices('.').nth(dot_count - 1).map_or(0, |(index, _)| name.len() - index);
    path.split_at(path.len() - extension_len)
}

/// Splits `path` into its copy directory, with the trailing slash, and the remainder. The first may be empty.
pub fn split_copy_directory(path: &str) -> (&str, &str) {
    match path.find('/') {
        Some(index) if path.starts_with(COPY_DIRECTORY_PREFIX) => path.split_at(index + 1),
        _ => ("", path),
    }
}

/// Joins the components of `path` with `/` and resolves `.` and `..`. A copy directory acts as a root.
pub fn normalize_path(path: &str) -> String {
    let (root, relative_path) = split_copy_directory(path.trim());
    format!("{root}{}", scenario::normalize_path(relative_path))
}

/// Converts a title to a file stem: `St. Elmo's Fire` becomes `st-elmos-fire`.
pub fn slugify(title: &str) -> String {
    let title = title.replace(['\'', '’'], "").to_lowercase();
    let words: Vec<&str> =
        title.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "untitled".into() } else { words.join("-").chars().take(60).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parent_components_never_leave_the_root_or_a_copy_directory() {
        assert_eq!(normalize_path("a\\b/../c/./d.toml"), "a/c/d.toml");
        assert_eq!(normalize_path("../../d.toml"), "d.toml");
        assert_eq!(normalize_path("copy-2/a/../../d.toml"), "copy-2/d.toml");
    }

    #[test]
    fn size_limits_hold_at_their_stated_values() {
        let with_count = |count: usize| (0..count).map(|index| (index.to_string(), "")).collect::<VirtualFs>();
        assert!(with_count(500).check_size().is_ok() && with_count(501).check_size().is_err());
        let with_len = |len: usize| VirtualFs::from_iter([("a", " ".repeat(len))]);
        assert!(with_len(8 << 20).check_size().is_ok() && with_len((8 << 20) + 1).check_size().is_err());
    }
}
