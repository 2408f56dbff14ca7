//! Packs the files that a query reads, so that its command finds them all.

use std::io::{self, Cursor, Write};

use spellodds::{Error, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::query_input::QueryInput;
use crate::files::file_index::FileIndex;
use crate::files::virtual_fs::{EncodedFile, get_file_name, get_stem};

/// Returns the only file, or else a zip archive that preserves each file's path.
pub fn bundle_files(input: &QueryInput) -> Result<EncodedFile> {
    let root_paths = input.get_root_paths();
    let text_files = FileIndex::new(&input.files).extract_closure(&root_paths);
    let mut files: Vec<(&str, Vec<u8>)> = text_files.iter().map(|(path, text)| (path, text.into())).collect();
    let mut archive_name = root_paths.first().map_or("", |path| path.as_str());
    if let Some((name, content)) = input.get_list() {
        files.push((name, content.to_bytes()?));
        archive_name = name;
    }
    pack_files(archive_name, &files)
}

/// Returns the only one of `files`, or else a zip archive with the stem of `archive_name`.
pub fn pack_files(archive_name: &str, files: &[(&str, Vec<u8>)]) -> Result<EncodedFile> {
    match files {
        [] => Err(Error::input("this needs no file")),
        [(path, bytes)] => Ok(EncodedFile::new(get_file_name(path), bytes)),
        _ => {
            let archive =
                write_archive(files).map_err(|error| Error::failure(format!("cannot pack the files: {error}")))?;
            Ok(EncodedFile::new(&format!("{}.zip", get_stem(archive_name)), &archive))
        }
    }
}

fn write_archive(files: &[(&str, Vec<u8>)]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        // This normalises the path, so that a name from an untrusted link cannot escape the extraction directory.
        archive.start_file_from_path(path, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
