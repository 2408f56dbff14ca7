//! The settings of each view. Text fields hold raw input, and an empty string selects the default.
//!
//! These are stored in links and saved work, so any change to their JSON needs a new format version and a migration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use spellodds::report::distribution::Reading;
use tsify::Tsify;

/// What is shown under a scorecard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct DetailSettings {
    /// The tally whose distribution is shown.
    pub tally: String,
    pub reading: Reading,
    /// The tally that must be non-zero in the replayed trial.
    pub until: String,
    /// The zero-based index of the replayed trial, counted from the seed.
    pub replay: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct BalanceSettings {
    pub job: BalanceJob,
    pub axes: Vec<AxisInput>,
    pub measure: String,
    pub target: String,
    pub limits: Vec<LimitInput>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum BalanceJob {
    #[default]
    Tune,
    Sweep,
    Levers,
}

/// A key to vary, and its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct AxisInput {
    pub key: String,
    pub values: String,
}

impl AxisInput {
    /// Formats it as `--vary` takes it.
    pub fn to_argument(&self) -> String {
        match self.values.trim() {
            "" => self.key.clone(),
            values => format!("{}={values}", self.key),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct LimitInput {
    pub measure: String,
    /// Whether `amount` is a lower bound.
    pub lower: bool,
    pub amount: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct BestPlaySettings {
    pub goal: String,
    /// Whether `goal` is minimised.
    pub least: bool,
    pub risk: String,
    pub at_most: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct CompareSettings {
    pub files: Vec<String>,
    /// A `[plan]` table as TOML, which overrides that of each file.
    pub plan: String,
    /// Further measures to show, as text.
    pub measures: Vec<String>,
}

/// The settings for one spell list under one base.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct BookSettings {
    /// A key of `AppState::lists`.
    pub list: String,
    pub base: String,
    pub casters: Vec<String>,
    /// Whether `casters` are one party, and not alternatives.
    pub is_party: bool,
    /// The worksheets to read.
    pub sheets: Vec<String>,
    /// Maps a heading of the list to the key that it holds.
    pub headings: BTreeMap<String, String>,
    pub columns: Vec<String>,
    /// The key for which a value is suggested, so that `measure` is closest to `target`.
    pub suggest: String,
    pub measure: String,
    pub target: String,
    pub export: ExportSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct DiceSettings {
    pub expressions: Vec<String>,
    pub reading: Reading,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct SimulationSettings {
    pub trials: String,
    pub seed: String,
    pub method: MethodChoice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum MethodChoice {
    #[default]
    Auto,
    Exact,
    Simulate,
}

/// How one table, chart or report is exported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct ExportSettings {
    pub format: String,
    pub title: String,
    pub decimals: Option<u8>,
    /// Whether chances are written as "1 in N".
    pub odds: bool,
    pub notes: String,
    pub width: String,
    pub greyscale: bool,
}
