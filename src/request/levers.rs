//! The `levers` request.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::RequestContext;
use super::response::Response;
use super::study_options::StudyOptions;
use super::study_options::find_headline_tally;
use crate::Result;
use crate::engine::Approach;
use crate::report::StudyResult;
use crate::study;

/// The options of `levers`: the effect of a small change to each key.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct LeversRequest {
    /// A scenario file.
    pub file: PathBuf,
    /// What to rank the changes by (success unless given).
    #[cfg_attr(feature = "arguments", arg(long))]
    pub measure: Option<String>,
    /// Overrides, tallies and the method.
    #[cfg_attr(feature = "arguments", command(flatten))]
    #[serde(flatten)]
    pub study: StudyOptions,
}

impl LeversRequest {
    pub(super) fn execute(&self, context: &mut RequestContext) -> Result<Response> {
        let base = context.read_draft(&self.file, &self.study.set)?;
        let manual = &base.system.manual;
        let query = self.study.build_query(
            manual,
            self.measure.as_slice(),
            find_headline_tally(manual),
            find_headline_tally(manual),
        )?;
        let options = context.build_engine_options(&self.study.method_options, Approach::PreferExact);
        Ok(Response::from_result(
            "levers",
            StudyResult::Levers(Box::new(study::LeversResult::new(&base, query, &options)?)),
        ))
    }
}
