//! Systems written as rule tables.

mod commands;
mod input_errors;
mod language;
mod properties;
mod reference_answers;
mod support;
