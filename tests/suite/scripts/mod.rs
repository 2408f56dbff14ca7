//! Systems written as scripts. The lints and the run-time checks are tested in `crates/script`.

mod control;
mod examples;
mod faults;
mod language;
mod operators;
mod support;
