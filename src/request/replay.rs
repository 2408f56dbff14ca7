//! The `replay` request.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::method_options::{DEFAULT_SEED, MethodOptions};
use super::response::Response;
use crate::engine::Approach;
use crate::scenario::KeyAssignment;
use crate::{Result, report, study};

/// The options of `replay`: a trace of one trial, die by die. The response is plain text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args), group(skip))]
#[serde(default)]
pub struct ReplayRequest {
    /// A scenario file, or a system's file.
    pub file: PathBuf,
    /// Find a trial in which this happens, and print its seed.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "TALLY"))]
    pub until: Option<String>,
    /// Which trial to show, or to start searching from (1 unless given).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "N"))]
    pub seed: Option<u64>,
    /// Change a key, over what the files say; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "KEY=VALUE"))]
    pub set: Vec<KeyAssignment>,
}

impl ReplayRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let scenario = context.read_draft(&self.file, &self.set)?.build()?;
        let method_options = MethodOptions { seed: self.seed.unwrap_or(DEFAULT_SEED), ..MethodOptions::default() };
        let replay = match &self.until {
            Some(tally) => study::ReplayResult::find_trial_with_tally(
                scenario,
                tally,
                &context.build_engine_options(&method_options, Approach::PreferExact),
            )?,
            None => study::ReplayResult::new(scenario, method_options.seed)?,
        };
        Ok(Response::from_text("replay", report::format_replay(&replay)))
    }
}
