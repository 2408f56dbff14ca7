//! What a request may skip, given the format that its results will be written in.

use std::path::Path;

use super::{BookRequest, Format, LeversRequest, Request, RunRequest, TuneRequest};
use crate::{Error, Result};

impl Request {
    /// Tells the request that its results will be written in `format`, and also to an output directory if
    /// `has_directory`, so that it computes no more than that.
    pub fn set_output_hints(&mut self, format: Format, has_directory: bool) {
        let study = match self {
            Request::Run(run) => {
                run.rows_only = format.is_data_export();
                &mut run.study
            }
            Request::Sweep(sweep) => {
                sweep.spare_rows = !format.has_rows();
                &mut sweep.study
            }
            Request::Compare(RunRequest { study, .. })
            | Request::Tune(TuneRequest { study, .. })
            | Request::Levers(LeversRequest { study, .. })
            | Request::Book(BookRequest { study, .. }) => study,
            Request::Best(best) => {
                best.frontier_only = format == Format::Csv && !has_directory && best.at_most.is_none();
                return;
            }
            _ => return,
        };
        study.rows = has_directory || format.has_rows();
    }
}

/// Returns the format that the extension of `path` stands for, or text if it has none.
pub fn infer_file_format(path: &Path) -> Result<Format> {
    let Some(extension) = path.extension() else { return Ok(Format::Text) };
    Format::from_extension(&extension.to_string_lossy()).ok_or_else(|| {
        Error::input(format!("no format has the extension of {}", path.display())).with_advice(
            "end it in .txt, .csv, .json, .md, .tex, .typ, .xlsx, .tsv or .html, or give --format; for charts, use \
             --out, or --chart in a region",
        )
    })
}
