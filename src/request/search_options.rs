//! The options that `tune` and `book` share: the keys to search, and the goals.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::rules::Manual;
use crate::study::{Aim, Goal};

/// The keys to search, and the goals.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args))]
#[serde(default)]
pub struct SearchOptions {
    /// A key to search, over its usual values unless others are given; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "KEY[=VALUES]"))]
    pub vary: Vec<String>,
    /// Come closest to this, as in success=65%.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE=X", requires = "vary"))]
    pub target: Option<String>,
    /// In place of a target: make this measure as large as can be, within any limits.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE", requires = "vary", conflicts_with = "target"))]
    pub most: Option<String>,
    /// In place of a target: make this measure as small as can be, within any limits.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE", requires = "vary", conflicts_with_all = ["target", "most"]))]
    pub least: Option<String>,
    /// Keep a measure at or above this; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE=X", requires = "vary"))]
    pub at_least: Vec<String>,
    /// Keep a measure at or below this; repeatable.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "MEASURE=X", requires = "vary"))]
    pub at_most: Vec<String>,
}

impl SearchOptions {
    pub(super) fn parse_goals(&self, manual: &Manual) -> Result<Vec<Goal>> {
        self.iter_goal_inputs().map(|(aim, input)| Goal::new(manual, aim, input)).collect()
    }

    pub(super) fn iter_goal_inputs(&self) -> impl Iterator<Item = (Aim, &str)> {
        let inputs_by_aim = [
            (Aim::Target, self.target.as_slice()),
            (Aim::Most, self.most.as_slice()),
            (Aim::Least, self.least.as_slice()),
            (Aim::AtLeast, &self.at_least),
            (Aim::AtMost, &self.at_most),
        ];
        inputs_by_aim.into_iter().flat_map(|(aim, inputs)| inputs.iter().map(move |input| (aim, input.as_str())))
    }
}
