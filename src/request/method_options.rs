//! The options that choose a method and size a simulation.

use serde::{Deserialize, Serialize};

use super::option_values::{Precision, TrialCount};
use crate::engine::{Approach, Length, Method, Options};

pub(super) const DEFAULT_SEED: u64 = 1;

/// The method, and the size and seed of a simulation.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::Args), command(next_help_heading = "Method"))]
#[serde(default)]
pub struct MethodOptions {
    /// How to find the odds.
    #[cfg_attr(feature = "arguments", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub method: MethodName,
    /// Trials for each simulation: 5000000, 5e6 or 5M (five million unless given, or fewer where that would be slow).
    #[cfg_attr(feature = "arguments", arg(long, value_name = "N"))]
    pub trials: Option<TrialCount>,
    /// In place of --trials: simulate until no interval of the scorecard is wider than this, such as 0.01%.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "WIDTH", conflicts_with = "trials"))]
    pub precision: Option<Precision>,
    /// The same seed gives the same results.
    #[cfg_attr(feature = "arguments", arg(long, value_name = "N", default_value_t = DEFAULT_SEED))]
    pub seed: u64,
    /// Use no vector instructions that some CPUs lack; it never changes a result.
    #[cfg_attr(feature = "arguments", arg(long, hide_short_help = true))]
    pub portable: bool,
}

/// A method, or the command's own choice of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "arguments", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum MethodName {
    /// Both for run and compare; for the others exact, unless that is too large
    #[default]
    Auto,
    /// Exact where that is quick, and otherwise simulated, whatever the command
    #[cfg_attr(feature = "arguments", value(skip))]
    PreferExact,
    /// Solved, with no sampling error
    Exact,
    /// Trials on the fast kernel
    Simulate,
    /// Trials played die by die
    Dice,
}

impl Default for MethodOptions {
    fn default() -> Self {
        MethodOptions { method: MethodName::Auto, trials: None, precision: None, seed: DEFAULT_SEED, portable: false }
    }
}

impl MethodOptions {
    /// Returns the engine options. `auto` is the approach that the method `auto` selects for this command.
    pub(super) fn to_engine_options(&self, auto: Approach) -> Options {
        let defaults = Options::by(match self.method {
            MethodName::Auto => auto,
            MethodName::PreferExact => Approach::PreferExact,
            MethodName::Exact => Approach::Only(Method::Exact),
            MethodName::Simulate => Approach::Only(Method::Simulate),
            MethodName::Dice => Approach::Only(Method::Dice),
        });
        let length = match (self.precision, self.trials) {
            (Some(Precision(width)), _) => Length::Precision(width),
            (None, Some(TrialCount(trials))) => Length::Trials(trials),
            (None, None) => defaults.length,
        };
        Options { length, seed: self.seed, portable: self.portable, ..defaults }
    }
}
