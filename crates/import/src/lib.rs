//! Decodes the files that hold spell lists into rows of text cells: CSV, TSV, Markdown tables, JSON, xlsx and ods.
//!
//! [`read_worksheets`] detects the format from the content. This crate knows no magic system, so it assigns no meaning
//! to a column.

mod delimited;
mod format;
pub mod heading;
mod json;
pub mod limits;
mod markup;
mod quote_scanner;
mod recognition;
pub mod rewrite;
#[cfg(feature = "workbooks")]
mod workbook;
mod worksheet;

pub use format::{ReadOptions, read_worksheets};
pub use markup::strip_markup;
pub use recognition::{check_resembles_spell_list, count_common_headings};
pub use worksheet::{Row, SkipReason, SkippedRow, Worksheet, format_column_letters};
