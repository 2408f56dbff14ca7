//! The `dice` request.

use serde::{Deserialize, Serialize};

use super::response::Response;
use crate::Result;
use crate::study::DiceStudy;

/// The options of `dice`: the distributions of dice expressions.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args), group(skip))]
#[serde(default)]
pub struct DiceOddsRequest {
    /// Dice such as 2d6+1 or 4d6kh3; put quotes round any with a space, a bracket or one of < > ! *
    #[cfg_attr(feature = "arguments", arg(required = true, value_name = "EXPRESSION"))]
    pub expressions: Vec<String>,
}

impl DiceOddsRequest {
    pub(super) fn execute(&self) -> Result<Response> {
        Ok(Response::from_result("dice", DiceStudy::new(&self.expressions)?))
    }
}
