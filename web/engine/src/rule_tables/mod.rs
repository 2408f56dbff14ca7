//! The editor of rule tables. The file's text is its only state: [`view`] reads it as grids, and [`edit`] rewrites it.
//!
//! Both work on any valid TOML, whatever slips it has, and run on the main thread. [`check`] runs in a worker.

mod address;
pub mod check;
pub mod creation;
pub mod edit;
mod effect;
mod list;
mod names;
pub mod paste;
mod rename;
#[cfg(test)]
mod tests;
pub mod view;
