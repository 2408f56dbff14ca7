//! The command line. Results go to standard output or to files, and all else to standard error.

mod build;
mod commands;
mod control_names;
mod examples;
mod manifest;
mod output;
mod output_options;
mod progress;
mod stderr;
mod transaction;
mod write_back;

use std::process::ExitCode;

use clap::Parser;

pub fn main() -> ExitCode {
    match commands::Cli::parse().execute() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            stderr::print_error(&error);
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}
