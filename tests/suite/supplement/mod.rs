//! `build`, `tune --apply` and `book --save-list`.

mod changes;
mod files;
mod fixtures;
mod marker_errors;
mod pages;
mod properties;
mod regions;
mod spell_lists;
mod tuning;
