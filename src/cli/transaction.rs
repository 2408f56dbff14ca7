//! Writes and removes a set of files as one transaction: all of them change, or none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use spellodds::{Error, Result};
use tempfile::TempPath;

use super::stderr::print_note;

/// Held while temporary files exist, so that Ctrl-C waits until they are renamed or removed.
static COMMIT_LOCK: Mutex<()> = Mutex::new(());
/// Windows' `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const FILE_IN_USE_CODES: [i32; 2] = [32, 33];

/// What happens to a file that already exists at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum ExistingFile {
    Discard,
    BackUp,
    /// It is the user's file, and the new content is an edit of it. It must not be read-only.
    Update,
    /// Like `Update`, and it may be an input.
    UpdateInput,
}

impl ExistingFile {
    fn is_update(self) -> bool {
        matches!(self, ExistingFile::Update | ExistingFile::UpdateInput)
    }
}

struct FileChange {
    path: PathBuf,
    /// `None` removes the file.
    bytes: Option<Vec<u8>>,
    existing: ExistingFile,
}

/// One step of a commit, on behalf of the change to `target`.
struct PendingRename<'a> {
    from: PathBuf,
    to: PathBuf,
    target: &'a Path,
}

#[derive(Default)]
pub struct FileTransaction {
    changes: Vec<FileChange>,
}

impl FileTransaction {
    pub fn write(&mut self, path: PathBuf, bytes: Vec<u8>, existing: ExistingFile) {
        self.changes.push(FileChange { path, bytes: Some(bytes), existing });
    }

    pub fn remove(&mut self, path: PathBuf) {
        self.changes.push(FileChange { path, bytes: None, existing: ExistingFile::Discard });
    }

    /// Returns whether the transaction changes `path`, under any spelling.
    pub fn contains(&self, path: &Path) -> bool {
        let absolute_path = std::path::absolute(path).ok();
        self.changes
            .iter()
            .any(|change| std::path::absolute(&change.path).ok() == absolute_path || is_same_file(&change.path, path))
    }

    /// Applies the changes. It is an error if one is to a file of `input_paths`.
    pub fn commit(self, input_paths: &[PathBuf]) -> Result<()> {
        for FileChange { path, existing, .. } in &self.changes {
            if existing.is_update() && path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(Error::failure(format!("cannot write {}: it is read-only", path.display())));
            }
            if *existing != ExistingFile::UpdateInput && contains_same_file(input_paths, path) {
                return Err(Error::input(format!("{} is an input, and would be overwritten", path.display()))
                    .with_advice("choose another directory with --out, or another file with --save or --save-list"));
            }
            if path.is_dir() {
                return Err(to_write_error(path, io::ErrorKind::IsADirectory.into()));
            }
        }
        // Without the handler, Ctrl-C could at worst leave a temporary file.
        ctrlc::set_handler(|| {
            let _guard = COMMIT_LOCK.lock();
            std::process::exit(130);
        })
        .ok();
        let _guard = COMMIT_LOCK.lock();
        for (path, backup_path) in self.commit_with(&|from, to| fs::rename(from, to))? {
            print_note(&format!(
                "{} was yours or had been edited, so it is kept as {}",
                path.display(),
                backup_path.display()
            ));
        }
        Ok(())
    }

    /// Stages every new file, and then renames files into position, rolling back if `rename` fails. An existing file
    /// is deleted only after every rename has succeeded. Returns each path that was backed up, with its backup.
    fn commit_with(&self, rename: &dyn Fn(&Path, &Path) -> io::Result<()>) -> Result<Vec<(&Path, PathBuf)>> {
        let mut renames = Vec::new();
        // Each is deleted when it is dropped.
        let mut temporary_paths = Vec::new();
        let mut backups = Vec::new();
        for FileChange { path, bytes, existing } in &self.changes {
            if path.symlink_metadata().is_ok() {
                let to = match existing {
                    ExistingFile::BackUp => backups.push_mut((path.as_path(), find_backup_path(path))).1.clone(),
                    _ => temporary_paths.push_mut(stage_file(path, &[])?).to_path_buf(),
                };
                renames.push(PendingRename { from: path.clone(), to, target: path });
            }
            if let Some(bytes) = bytes {
                let from = temporary_paths.push_mut(stage_file(path, bytes)?).to_path_buf();
                // The user's file is not deleted until its replacement would survive a power failure.
                if existing.is_update() {
                    let file = fs::File::options().write(true).open(&from);
                    file.and_then(|file| file.sync_all()).map_err(|error| to_write_error(path, error))?;
                }
                renames.push(PendingRename { from, to: path.clone(), target: path });
            }
        }
        for (index, pending) in renames.iter().enumerate() {
            let Err(error) = rename(&pending.from, &pending.to) else { continue };
            for completed in renames[..index].iter().rev() {
                if rename(&completed.to, &completed.from).is_err() {
                    // An existing file that cannot be restored must survive under its temporary name.
                    temporary_paths.iter_mut().for_each(|path| path.disable_cleanup(true));
                }
            }
            return Err(to_write_error(pending.target, error));
        }
        Ok(backups)
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    // The comparison opens both files, and opening a pipe would block.
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

pub fn contains_same_file(paths: &[PathBuf], path: &Path) -> bool {
    paths.iter().any(|other| is_same_file(path, other))
}

/// Returns the target of `path` if it is a symbolic link, which a rename would replace.
pub fn resolve_link(path: &Path) -> PathBuf {
    if path.is_symlink() { path.canonicalize().unwrap_or_else(|_| path.into()) } else { path.into() }
}

/// Returns the directory of `path`, which is `.` for a bare file name.
pub fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

pub fn to_write_error(path: &Path, error: io::Error) -> Error {
    if cfg!(windows) && error.raw_os_error().is_some_and(|code| FILE_IN_USE_CODES.contains(&code)) {
        return Error::failure(format!("cannot write {}: it is open in another program", path.display()))
            .with_advice("close it, in Excel or wherever it is open, and try again; no file was changed");
    }
    Error::failure(format!("cannot write {}: {error}", path.display()))
}

/// Returns the first unused of `book.backup.csv`, `book.backup-2.csv` and so on. The extension is kept.
fn find_backup_path(path: &Path) -> PathBuf {
    (1_u64..)
        .map(|number| if number == 1 { "backup".into() } else { format!("backup-{number}") })
        .map(|infix| path.with_extension(infix).with_added_extension(path.extension().unwrap_or_default()))
        .find(|candidate| candidate.symlink_metadata().is_err())
        .expect("a directory has finitely many files")
}

/// Writes `bytes` to a temporary file in the directory of `path`.
fn stage_file(path: &Path, bytes: &[u8]) -> Result<TempPath> {
    let write_temporary = || -> io::Result<TempPath> {
        let directory = get_parent(path);
        fs::create_dir_all(directory)?;
        // `create_new` gives the default permissions; tempfile's own are 0600.
        let mut file =
            tempfile::Builder::new().prefix(".spellodds-").make_in(directory, |path| fs::File::create_new(path))?;
        // The replacement is as private as the existing file, and writable by its owner.
        #[cfg(unix)]
        if let Ok(metadata) = path.metadata() {
            use std::os::unix::fs::PermissionsExt;
            file.as_file().set_permissions(fs::Permissions::from_mode(metadata.permissions().mode() | 0o200)).ok();
        }
        file.as_file_mut().write_all(bytes)?;
        Ok(file.into_temp_path())
    };
    write_temporary().map_err(|error| to_write_error(path, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locked_file_rolls_back_every_change() {
        let names = ["a.csv", "b.csv", "stale.png", "z.csv"];
        for locked_name in names {
            let directory = tempfile::tempdir().unwrap();
            let resolve = |name: &str| directory.path().join(name);
            names.iter().for_each(|name| fs::write(resolve(name), name).unwrap());
            let mut transaction = FileTransaction::default();
            transaction.write(resolve("a.csv"), b"new".into(), ExistingFile::Discard);
            transaction.write(resolve("b.csv"), b"new".into(), ExistingFile::BackUp);
            transaction.write(resolve("c.csv"), b"new".into(), ExistingFile::Discard);
            transaction.remove(resolve("stale.png"));
            transaction.write(resolve("z.csv"), b"new".into(), ExistingFile::Discard);
            let rename = |from: &Path, to: &Path| {
                if from == resolve(locked_name) {
                    return Err(io::Error::from_raw_os_error(FILE_IN_USE_CODES[0]));
                }
                fs::rename(from, to)
            };
            let error = transaction.commit_with(&rename).unwrap_err().to_string();
            assert!(error.contains(locked_name) && error.contains("close it") == cfg!(windows), "{error}");
            assert_eq!(fs::read_dir(directory.path()).unwrap().count(), names.len());
            names.iter().for_each(|name| assert_eq!(fs::read_to_string(resolve(name)).unwrap(), *name));
        }
    }
}
