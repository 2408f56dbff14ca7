//! The options that say where results go, and in which format.

use std::io;
use std::path::PathBuf;

use clap::Args;
use spellodds::Result;
use spellodds::request::{Format, Presentation, infer_file_format};

use super::output::OutputTarget;

#[derive(Args)]
pub struct SaveOption {
    /// Write to this file, in place of the screen
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(Args)]
pub struct FormatOptions {
    /// How to write the results (as text, or as the extension of --save says, unless given)
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    save: SaveOption,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    #[command(flatten)]
    format: FormatOptions,
    /// Also write CSV tables and charts to this directory
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
}

impl SaveOption {
    /// Returns a target for plain text.
    pub fn into_target(self) -> OutputTarget {
        let mut presentation = Presentation::default();
        if self.save.is_none() {
            presentation.columns = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
        }
        OutputTarget { format: Format::Text, presentation, file: self.save, directory: None, write_back: None }
    }
}

impl FormatOptions {
    pub fn into_target(self) -> Result<OutputTarget> {
        Ok(OutputTarget { format: self.resolve_format()?, ..self.save.into_target() })
    }

    /// Returns `--format`, else the format of the extension of `--save`, else text.
    fn resolve_format(&self) -> Result<Format> {
        match (self.format, &self.save.save) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) => infer_file_format(path),
            (None, None) => Ok(Format::Text),
        }
    }
}

impl OutputOptions {
    pub fn into_target(self) -> Result<OutputTarget> {
        let target = self.format.into_target()?;
        let presentation = Presentation { columns: target.presentation.columns, ..self.presentation };
        Ok(OutputTarget { presentation, directory: self.out, ..target })
    }
}
