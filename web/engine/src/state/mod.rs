//! The application state, the actions that change it, its encodings, and the session that stores it.
//!
//! Nothing here runs a script or computes odds, so all of it is fast enough for the browser's main thread.

pub mod action;
pub mod app_state;
pub mod codec;
mod dictionary;
mod documents;
mod import;
pub mod link;
mod migration;
mod parties;
pub mod saved_work;
mod selection;
pub mod session;
pub mod settings;
pub mod snapshot;
pub mod templates;
#[cfg(test)]
mod tests;
pub mod work_file;
