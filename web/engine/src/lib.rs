//! The Rust side of the web page, compiled to WebAssembly. The TypeScript side only lays out what it returns.
//!
//! | module | job | runs in |
//! |---|---|---|
//! | `files` | the in-memory file system, and format-preserving TOML edits | both |
//! | `state` | the application state, its actions, undo, links and saved work | the main thread |
//! | `form` | a file's keys as form fields | a worker |
//! | `rule_tables` | rule tables as grids, their edits, slips and chances | both |
//! | `query` | a view's settings as a `Request`, and its response as a view model or an export | a worker |
//! | `bindings` | the functions that JavaScript calls | both |
//!
//! The TypeScript types are generated from these modules. Only the encodings in `state` are stable.

mod bindings;
mod catalogue;
mod diagnostic;
mod files;
mod form;
mod labels;
mod png_metadata;
mod query;
mod rule_tables;
mod state;
