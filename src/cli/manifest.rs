//! The manifest, in each output directory, of the files that spellodds wrote there.
//!
//! A file is replaced or removed without a backup only if it still matches its entry.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use spellodds::request::OutputFile;
use spellodds::{Error, Result};

use super::stderr::print_note;
use super::transaction::{ExistingFile, FileTransaction, contains_same_file, get_parent, resolve_link, to_write_error};

const MANIFEST_NAME: &str = ".spellodds.json";
/// The producer of the files of `--save`, which never go stale.
const SAVE_PRODUCER: &str = "save";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    #[serde(rename = "bytes")]
    byte_count: u64,
    crc32: u32,
}

impl Fingerprint {
    fn new(bytes: &[u8]) -> Self {
        Fingerprint { byte_count: bytes.len() as u64, crc32: crc32fast::hash(bytes) }
    }

    /// Returns whether `path` is a regular file, not a link, with this fingerprint.
    fn matches_file(self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == self.byte_count)
            && fs::read(path).is_ok_and(|bytes| Self::new(&bytes) == self)
    }

    /// Returns whether `path` may be discarded: it has this fingerprint, and the user has not made it read-only.
    fn allows_discard(self, path: &Path) -> bool {
        self.matches_file(path) && path.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
    }
}

#[derive(Serialize, Deserialize)]
struct ManifestEntry {
    #[serde(rename = "by")]
    producer: String,
    #[serde(flatten)]
    fingerprint: Fingerprint,
}

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    files: BTreeMap<String, ManifestEntry>,
    /// An advisory lock on the directory, so that concurrent commands do not lose each other's entries.
    #[serde(skip)]
    _directory_lock: Option<fs::File>,
}

impl Manifest {
    /// A missing or corrupt manifest reads as empty, so every file counts as the user's.
    fn read(directory: &Path, lock: bool) -> Self {
        let directory_lock =
            if lock { fs::File::open(directory).ok().filter(|handle| handle.lock().is_ok()) } else { None };
        let bytes = fs::read(directory.join(MANIFEST_NAME)).unwrap_or_default();
        let mut files = serde_json::from_slice::<Manifest>(&bytes).unwrap_or_default().files;
        // The manifest may come with somebody else's directory, and must not name a path outside it.
        files.retain(|name, _| Path::new(name).file_name() == Some(name.as_ref()) && directory.join(name).exists());
        Manifest { files, _directory_lock: directory_lock }
    }
}

/// A file transaction that consults and updates the manifest of each directory that it writes to.
pub struct ManagedOutput<'a> {
    transaction: FileTransaction,
    manifests: Vec<(PathBuf, Manifest)>,
    input_paths: &'a [PathBuf],
}

impl<'a> ManagedOutput<'a> {
    /// No file of `input_paths` will be overwritten or removed.
    pub fn new(input_paths: &'a [PathBuf]) -> Self {
        ManagedOutput { transaction: FileTransaction::default(), manifests: Vec::new(), input_paths }
    }

    /// Adds one file, which no later command removes.
    pub fn save_file(&mut self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        if path.file_name().is_none() {
            return Err(to_write_error(path, io::ErrorKind::IsADirectory.into()));
        }
        if self.transaction.contains(path) {
            return Err(Error::input(format!("{} is given for two results", path.display())));
        }
        self.add_file(path.into(), SAVE_PRODUCER, bytes);
        Ok(())
    }

    /// Adds the edit of an input that the user asked for. The file stays the user's, so no manifest records it.
    pub fn update_input(&mut self, file: OutputFile) {
        self.transaction.write(resolve_link(&file.name), file.bytes, ExistingFile::UpdateInput);
    }

    /// Adds `files` to `directory`, and removes the unedited files that `producer` wrote there before and does not
    /// write now. Returns the names of those removed. A path that is already in the transaction is skipped.
    pub fn replace_file_set(&mut self, directory: &Path, producer: &str, files: Vec<OutputFile>) -> Vec<String> {
        for OutputFile { name, bytes } in files {
            let path = directory.join(name);
            if !self.transaction.contains(&path) {
                self.add_file(path, producer, bytes);
            }
        }
        let index = self.load_manifest(directory);
        let stale_entries = self.manifests[index].1.files.extract_if(.., |name, entry| {
            let path = directory.join(name);
            entry.producer == producer
                && !self.transaction.contains(&path)
                && !contains_same_file(self.input_paths, &path)
        });
        let mut removed_names = Vec::new();
        for (name, entry) in stale_entries.collect::<Vec<_>>() {
            let path = directory.join(&name);
            if entry.fingerprint.allows_discard(&path) {
                self.transaction.remove(path);
                removed_names.push(name);
            } else {
                let path = path.display();
                print_note(&format!("{path} is from an earlier run, and is kept because it is edited or read-only"));
            }
        }
        removed_names
    }

    /// Writes the files and their manifests, all or none.
    pub fn commit(mut self) -> Result<()> {
        for (directory, manifest) in &self.manifests {
            let path = directory.join(MANIFEST_NAME);
            if !self.transaction.contains(&path) {
                let mut bytes = serde_json::to_vec_pretty(manifest).expect("a manifest has only string keys");
                bytes.push(b'\n');
                self.transaction.write(path, bytes, ExistingFile::Discard);
            }
        }
        self.transaction.commit(self.input_paths)
    }

    fn add_file(&mut self, path: PathBuf, producer: &str, bytes: Vec<u8>) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let fingerprint = Fingerprint::new(&bytes);
        let index = self.load_manifest(get_parent(&path));
        let entry = ManifestEntry { producer: producer.into(), fingerprint };
        let previous_entry = self.manifests[index].1.files.insert(name, entry);
        let is_expendable = fingerprint.matches_file(&path)
            || previous_entry.is_some_and(|entry| entry.fingerprint.allows_discard(&path));
        self.transaction.write(path, bytes, if is_expendable { ExistingFile::Discard } else { ExistingFile::BackUp });
    }

    /// Returns the index in `manifests` of the manifest of `directory`, reading it on first use.
    fn load_manifest(&mut self, directory: &Path) -> usize {
        let resolve = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        if let Some(index) = self.manifests.iter().position(|(loaded, _)| resolve(loaded) == resolve(directory)) {
            return index;
        }
        // Only the first directory is locked, since two commands could take two locks in opposite orders.
        self.manifests.push((directory.into(), Manifest::read(directory, self.manifests.is_empty())));
        self.manifests.len() - 1
    }
}
