//! Executes a request, and writes its results to standard output and to files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use spellodds::engine::Progress;
use spellodds::request::{Format, OutputFile, Presentation, Request, Response};
use spellodds::scenario::DiskFiles;
use spellodds::{Error, Result};

use super::manifest::ManagedOutput;
use super::progress::ProgressReporter;
use super::stderr::print_note;
use super::transaction::{resolve_link, to_write_error};
use super::write_back::WriteBack;

pub const DEFAULT_OUTPUT_DIRECTORY: &str = "output";
/// A script's calls nest deeply, and a waiting thread may steal more of them.
const THREAD_STACK_BYTES: usize = 16 << 20;

/// Where results go, and in which format.
pub struct OutputTarget {
    pub format: Format,
    pub presentation: Presentation,
    /// The file that replaces standard output.
    pub file: Option<PathBuf>,
    /// The directory for tables and charts.
    pub directory: Option<PathBuf>,
    /// Where the answer is written besides.
    pub write_back: Option<WriteBack>,
}

/// Calls `operation` in a pool of `thread_count` threads, or of one for each core.
pub fn run_in_thread_pool<T: Send>(
    thread_count: Option<u16>,
    operation: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count.map_or(0, usize::from))
        .stack_size(THREAD_STACK_BYTES)
        .build()
        .map_err(|error| Error::failure(format!("cannot start the threads: {error}")))?;
    pool.install(operation)
}

impl OutputTarget {
    /// Executes `request` on `thread_count` threads, or on all cores, and writes its results.
    pub fn execute(mut self, request: &Request, thread_count: Option<u16>) -> Result<()> {
        self.presentation.command = request.format_command(self.format, &self.presentation);
        run_in_thread_pool(thread_count, || {
            let reporter = Arc::new(ProgressReporter::new());
            let response = request.answer(Arc::new(DiskFiles), Some(reporter.clone()));
            reporter.finish();
            self.write_response(request, response?, &reporter)
        })
    }

    /// Writes text that comes from no request.
    pub fn write_bytes(self, bytes: Vec<u8>) -> Result<()> {
        let Some(name) = self.file else { return write_stdout(&bytes) };
        let mut output = ManagedOutput::new(&[]);
        save_file(OutputFile { name, bytes }, &mut output)?;
        output.commit()
    }

    fn write_response(&self, request: &Request, response: Response, reporter: &ProgressReporter) -> Result<()> {
        let mut output = ManagedOutput::new(&response.input_paths);
        let mut directory_files = match self.directory {
            Some(_) => response.render_output_files(self.format, &self.presentation)?,
            None => Vec::new(),
        };
        let mut stdout_bytes = Vec::new();
        match &self.file {
            Some(path) => save_file(response.render_file(path, self.format, &self.presentation)?, &mut output)?,
            None if self.format == Format::Xlsx => {
                let name = format!("{}.xlsx", response.command);
                directory_files.push(response.render_file(name, self.format, &self.presentation)?);
            }
            None => stdout_bytes = response.render(self.format, &self.presentation)?,
        }

        let write_back_notices = match &self.write_back {
            Some(write_back) => write_back.add_file(request, &response, &mut output)?,
            None => Vec::new(),
        };

        let directory = self.directory.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT_DIRECTORY));
        let file_names = directory_files.iter().map(|file| file.name.display()).join(", ");
        let mut removed_names = Vec::new();
        if !directory_files.is_empty() {
            let producer = match response.command {
                // A workbook alone is not a set of results, so it makes no other file stale.
                _ if self.directory.is_none() => &file_names,
                // These two write the same tables.
                "compare" => "run",
                command => command,
            };
            removed_names = output.replace_file_set(directory, producer, directory_files);
        }
        output.commit()?;

        write_stdout(&stdout_bytes)?;
        response.diagnostics.iter().chain(&write_back_notices).for_each(|notice| reporter.emit_diagnostic(notice));
        if !file_names.is_empty() {
            print_note(&format!("wrote to {}: {file_names}", directory.display()));
        }
        if !removed_names.is_empty() {
            let removed_names = removed_names.join(", ");
            print_note(&format!("removed from {}, as out of date: {removed_names}", directory.display()));
        }
        response.shortfall.map_or(Ok(()), Err)
    }
}

/// Adds the file of `--save` to `output`. A device or pipe is written at once, and a symbolic link is followed.
pub fn save_file(OutputFile { name: path, bytes }: OutputFile, output: &mut ManagedOutput<'_>) -> Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        return fs::write(&path, bytes).map_err(|error| to_write_error(&path, error));
    }
    output.save_file(&resolve_link(&path), bytes)
}

/// Writes to standard output. A closed pipe, as after `head`, is not an error.
pub fn write_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot write the results: {error}")))
        }
        _ => Ok(()),
    }
}
