//! Converts a view's settings to the `Request` that the command line would make, and its response to a view model.
//!
//! A query may take any time, so all of this runs in a worker.

pub mod balance_defaults;
pub mod book_settings;
pub mod bundle;
pub mod chart_view;
pub mod document;
pub mod export;
pub mod query_input;
pub mod question;
mod report_part;
mod request_builder;
mod scorecard;
pub mod service;
mod shard_plan;
#[cfg(test)]
mod tests;
pub mod view_model;
