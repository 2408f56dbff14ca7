//! File access, path normalization and text decoding.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;

use crate::{Error, Location, Notice, Result, SourceFile};

/// The maximum size of a scenario or a script.
const MAX_SOURCE_MEGABYTES: u64 = 1;

/// The file system through which the library reads all its input.
pub trait Files: Send + Sync {
    /// Reads the file at `path`. The result may be truncated to `max_len` bytes.
    fn read(&self, path: &Path, max_len: u64) -> io::Result<Vec<u8>>;

    /// Returns whether both paths refer to the same file.
    fn is_same_file(&self, first: &Path, second: &Path) -> bool;
}

/// The operating system's file system.
pub struct DiskFiles;

impl Files for DiskFiles {
    fn read(&self, path: &Path, max_len: u64) -> io::Result<Vec<u8>> {
        if path.is_dir() {
            return Err(io::Error::other("it is a directory, not a file"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(max_len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        same_file::is_same_file(first, second).unwrap_or(false)
    }
}

/// An in-memory file system, collected from pairs of a path and its contents.
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<String, Vec<u8>>);

impl MemoryFiles {
    fn to_map_key(path: &Path) -> String {
        normalize_path(&path.to_string_lossy())
    }
}

impl<P: AsRef<Path>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        MemoryFiles(files.into_iter().map(|(path, bytes)| (Self::to_map_key(path.as_ref()), bytes.into())).collect())
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path, _max_len: u64) -> io::Result<Vec<u8>> {
        self.0
            .get(&Self::to_map_key(path))
            .cloned()
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    }

    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        Self::to_map_key(first) == Self::to_map_key(second)
    }
}

/// The type of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A `.toml` file: a scenario, or part of one.
    Scenario,
    /// A `.rhai` file: a scripted system.
    Script,
    /// A `.rules.toml` file: a system written as rule tables.
    RuleTables,
}

impl FileKind {
    /// Classifies `path` by its extension, ignoring letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "toml"
                if Path::new(path.file_stem()?)
                    .extension()
                    .is_some_and(|inner| inner.eq_ignore_ascii_case("rules")) =>
            {
                Some(FileKind::RuleTables)
            }
            "toml" => Some(FileKind::Scenario),
            "rhai" => Some(FileKind::Script),
            _ => None,
        }
    }

    /// Returns whether the file at `path` defines a system, as a script or as rule tables.
    pub fn is_system(path: impl AsRef<Path>) -> bool {
        matches!(Self::from_path(path), Some(FileKind::Script | FileKind::RuleTables))
    }

    /// Returns the file name of `path` without its extension: `ember` for `ember.rules.toml`.
    pub fn get_stem(path: impl AsRef<Path>) -> String {
        let stem = Path::new(path.as_ref().file_stem().unwrap_or_default());
        let has_two_extensions = Self::from_path(&path) == Some(FileKind::RuleTables);
        if has_two_extensions { stem.file_stem().unwrap_or_default() } else { stem.as_os_str() }
            .to_string_lossy()
            .into()
    }
}

/// Normalizes `path` lexically, relative to the root of a virtual file system: the segments are joined with `/`, and
/// `.` and `..` are resolved. `\` is a separator, and `..` at the root is ignored.
pub fn normalize_path(path: &str) -> String {
    let mut segments: Vec<&str> = Vec::new();
    for segment in path.trim().split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// Reads the file at `path`, or returns an error if it is larger than `max_megabytes`.
pub(crate) fn read_bytes(files: &dyn Files, path: &Path, max_megabytes: u64) -> Result<Vec<u8>> {
    let max_len = max_megabytes << 20;
    let cause = match files.read(path, max_len + 1) {
        Ok(bytes) if bytes.len() as u64 <= max_len => return Ok(bytes),
        Ok(_) => format!("its size is past the limit of {max_megabytes} MB"),
        Err(error) => error.to_string(),
    };
    Err(Error::input(format!("cannot read {}: {cause}", path.display())))
}

/// Decodes `bytes` in the detected encoding, and converts line endings to `\n`. Adds a notice if the encoding is not
/// Unicode, since its detection is then a heuristic.
pub fn decode_text(bytes: &[u8], path: &Path, notices: &mut Vec<Notice>) -> Result<String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        let error = Error::input("this is not a text file, or is UTF-16 without a byte-order mark");
        return Err(error.with_advice("save it as UTF-8").with_location(&Location::named(path.display().to_string())));
    }
    if encoding.output_encoding() != UTF_8 {
        let notice = Notice::note(format!("it is not Unicode, so its encoding is taken to be {}", encoding.name()));
        notices.push(
            notice.with_context(path.display()).with_advice("if accented letters come out wrong, save it as UTF-8"),
        );
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads and decodes a scenario or a script.
pub(super) fn read_source(files: &dyn Files, path: &Path, notices: &mut Vec<Notice>) -> Result<Arc<SourceFile>> {
    let text = decode_text(&read_bytes(files, path, MAX_SOURCE_MEGABYTES)?, path, notices)?;
    Ok(Arc::new(SourceFile { name: path.display().to_string(), text }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equivalent_paths_normalize_to_one() {
        for path in ["a/b.toml", "./a//b.toml", "a\\b.toml", "/a/c/../b.toml", "../a/b.toml "] {
            assert_eq!(normalize_path(path), "a/b.toml", "{path}");
        }
    }

    #[test]
    fn file_kind_ignores_letter_case() {
        assert_eq!(FileKind::from_path("a.b.Rules.TOML"), Some(FileKind::RuleTables));
        assert_eq!(["x/a.b.rules.toml", "rules.toml"].map(FileKind::get_stem), ["a.b", "rules"]);
        let kinds = ["a.RHAI", "a.rhai.toml", "flux", "a.csv"].map(FileKind::from_path);
        assert_eq!(kinds, [Some(FileKind::Script), Some(FileKind::Scenario), None, None]);
    }
}
