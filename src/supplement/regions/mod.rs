//! The build of a document's regions.
//!
//! `scanner` finds the comments, `markers` pairs them into regions, `command` parses each one's request, `evaluation`
//! answers it, and `layout` splices the results into the text. `recorder` compares their `figures` with the `lock` file's.

mod assets;
mod build;
mod built_document;
mod changes;
mod command;
mod document_kind;
mod evaluation;
mod figures;
mod layout;
mod live_region;
mod lock;
mod markers;
mod overrides;
mod recorder;
mod scanner;
mod source;

pub use build::{BuildOptions, build_document};
pub use built_document::{BuiltDocument, FileUpdate};
pub use changes::{FigureChange, build_change_table, format_change_csv, sort_changes};
pub use document_kind::DocumentKind;
pub use live_region::format_live_region;
pub use lock::get_lock_path;
