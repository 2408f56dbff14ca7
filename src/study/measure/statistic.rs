//! The statistics that a measure takes of a tally.

use std::fmt;

use crate::engine::{Answer, Estimate};
use crate::rules::Tally;
use crate::{Error, Result};
use spellodds_core::text::{normalize_name, quote_input, suggest_names};

/// A summary statistic of a tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Statistic {
    /// The probability that the tally is at least this value. `AtLeast(1)` is the tally's `chance`.
    AtLeast(u64),
    /// The probability that the tally is at most this value.
    AtMost(u64),
    /// The mean over the whole plan.
    Mean,
    /// The mean divided by the mean number of attempts.
    PerCasting,
    /// The median.
    P50,
    /// The 95th percentile.
    P95,
    /// Any other percentile, from 1 to 99.
    Percentile(u8),
    /// The mean up to and including the casting that brings the first Doom, with the plan's days repeated
    /// indefinitely. It is infinite if a Doom is not certain.
    BeforeDoom,
}

impl Statistic {
    const NAMES: [&str; 8] =
        ["chance", "mean", "per_casting", "p50", "p1 to p99", "at_least.N", "at_most.N", "before_doom"];

    /// Parses `text`, which follows the tally `tally_name` in a measure.
    pub(in crate::study) fn parse(text: &str, tally_name: &str) -> Result<Self> {
        Self::from_text(text).ok_or_else(|| {
            Error::input(format!("{} is not a measure of `{tally_name}`", quote_input(text)))
                .with_advice(suggest_names(text, &Self::NAMES))
        })
    }

    fn from_text(text: &str) -> Option<Self> {
        if let Some((name, threshold)) = text.split_once('.') {
            let threshold = threshold.trim().parse().ok()?;
            return match normalize_name(name).as_str() {
                "at_least" => Some(Statistic::AtLeast(threshold)),
                "at_most" => Some(Statistic::AtMost(threshold)),
                _ => None,
            };
        }
        match normalize_name(text).as_str() {
            "chance" => Some(Statistic::AtLeast(1)),
            "mean" => Some(Statistic::Mean),
            "per_casting" => Some(Statistic::PerCasting),
            "before_doom" => Some(Statistic::BeforeDoom),
            name => match name.strip_prefix('p')?.parse().ok()? {
                50 => Some(Statistic::P50),
                95 => Some(Statistic::P95),
                level @ 1..=99 => Some(Statistic::Percentile(level)),
                _ => None,
            },
        }
    }

    /// Returns whether it is the probability of a range of values.
    pub fn is_chance(self) -> bool {
        matches!(self, Statistic::AtLeast(_) | Statistic::AtMost(_))
    }

    /// Returns its level in percent, if it is a percentile.
    pub fn percentile_level(self) -> Option<u8> {
        match self {
            Statistic::P50 => Some(50),
            Statistic::P95 => Some(95),
            Statistic::Percentile(level) => Some(level),
            _ => None,
        }
    }

    /// Returns whether its value needs the tally's full distribution.
    pub(in crate::study) fn needs_distribution(self) -> bool {
        !matches!(self, Statistic::AtLeast(1) | Statistic::Mean | Statistic::PerCasting | Statistic::BeforeDoom)
    }

    /// Returns its value for `tally`, if `answer` has the data. [`Statistic::BeforeDoom`] is never in an answer.
    pub(in crate::study) fn read(self, answer: &Answer, tally: Tally) -> Option<Estimate> {
        match self {
            Statistic::AtLeast(threshold) => answer.chance_at_least(tally, threshold),
            Statistic::AtMost(threshold) => answer.chance_between(tally, 0, threshold),
            Statistic::Mean => Some(answer.of(tally)?.mean),
            Statistic::PerCasting => answer.of(tally)?.per_casting,
            _ => answer.percentile(tally, f64::from(self.percentile_level()?) / 100.0),
        }
    }

    /// Returns `5th percentile`.
    pub(in crate::study) fn describe_percentile(self) -> String {
        let level = self.percentile_level().unwrap_or_default();
        let suffix = match level % 10 {
            _ if level / 10 == 1 => "th",
            1 => "st",
            2 => "nd",
            3 => "rd",
            _ => "th",
        };
        format!("{level}{suffix} percentile")
    }

    /// Returns the part of a trial that it covers, as an adverbial phrase.
    pub(in crate::study) fn describe_period(self) -> &'static str {
        if self == Statistic::BeforeDoom { "with the plan's days repeated without end" } else { "over the whole plan" }
    }
}

impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Statistic::AtLeast(1) => f.write_str("chance"),
            Statistic::AtLeast(threshold) => write!(f, "at_least.{threshold}"),
            Statistic::AtMost(threshold) => write!(f, "at_most.{threshold}"),
            Statistic::Mean => f.write_str("mean"),
            Statistic::PerCasting => f.write_str("per_casting"),
            Statistic::P50 => f.write_str("p50"),
            Statistic::P95 => f.write_str("p95"),
            Statistic::Percentile(level) => write!(f, "p{level}"),
            Statistic::BeforeDoom => f.write_str("before_doom"),
        }
    }
}
