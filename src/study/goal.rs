//! Goals on measures: a target, a maximum or minimum to seek, or a limit.

use std::fmt;

use super::measure::{Measure, ROUNDING_TOLERANCE};
use crate::engine::Estimate;
use crate::rules::{KeyKind, KeyValue, Manual, SUCCESS, numbers};
use crate::{Control, Error, Location, Result};

/// The kind of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Minimize the distance to an amount.
    Target,
    /// Maximize the measure.
    Most,
    /// Minimize the measure.
    Least,
    /// A lower limit.
    AtLeast,
    /// An upper limit.
    AtMost,
}

impl Aim {
    /// Returns whether it is a constraint. The other aims are objectives, which rank the settings.
    pub fn is_limit(self) -> bool {
        matches!(self, Aim::AtLeast | Aim::AtMost)
    }

    pub(crate) fn control(self) -> Control {
        match self {
            Aim::Target => Control::Target,
            Aim::Most => Control::Most,
            Aim::Least => Control::Least,
            Aim::AtLeast => Control::AtLeast,
            Aim::AtMost => Control::AtMost,
        }
    }
}

/// An objective or a constraint on a measure.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The measure.
    pub measure: Measure,
    /// The kind of goal.
    pub aim: Aim,
    /// The target or the limit. It is 0 for [`Aim::Most`] and [`Aim::Least`].
    pub amount: f64,
}

impl Goal {
    /// Parses `success=65%` or `damage.mean=4.5`; or, for [`Aim::Most`] and [`Aim::Least`], a measure alone.
    pub fn new(manual: &Manual, aim: Aim, text: &str) -> Result<Self> {
        Self::parse(manual, aim, text)
            .map_err(|error| error.with_location(&Location::Argument(aim.control(), text.into())))
    }

    /// Splits `text` into a measure and any amount, at the last `=` unless that is part of a comparison.
    pub fn split(text: &str) -> (&str, Option<&str>) {
        match text.rsplit_once('=') {
            Some((measure, amount)) if !measure.ends_with(['<', '>', '=', '!']) => (measure, Some(amount)),
            _ => (text, None),
        }
    }

    fn parse(manual: &Manual, aim: Aim, text: &str) -> Result<Self> {
        let (measure_text, amount_text) = Self::split(text);
        match (aim, amount_text) {
            (Aim::Most | Aim::Least, None) => Ok(Goal { measure: Measure::new(manual, text)?, aim, amount: 0.0 }),
            (Aim::Most | Aim::Least, Some(_)) => {
                let control = if aim == Aim::Most { Control::AtMost } else { Control::AtLeast };
                Err(Error::input("write a measure alone, such as `success.mean`")
                    .with_advice(control.advice("an amount goes with a limit")))
            }
            (_, None) if text.contains('=') => {
                Err(Error::input("the goal has no amount: its last `=` is part of a comparison")
                    .with_advice("write MEASURE=X, such as success=65% or `success >= 3=50%`"))
            }
            (_, None) => Err(Error::input("write MEASURE=X, such as success=65%")),
            (_, Some(amount_text)) => {
                let measure = Measure::new(manual, measure_text)?;
                let amount = parse_amount(&measure, amount_text)?;
                Ok(Goal { measure, aim, amount })
            }
        }
    }

    /// Formats the amount so that [`Goal::new`] parses it.
    pub fn format_amount(&self) -> String {
        if self.measure.is_rate() { numbers::format_chance(self.amount) } else { self.amount.to_string() }
    }

    /// Returns the loss of `value`, to be minimized: its distance from a target, or its violation of a limit.
    pub fn compute_loss(&self, value: f64) -> f64 {
        let loss = match self.aim {
            Aim::Most => return -value,
            Aim::Least => return value,
            Aim::Target => (value - self.amount).abs(),
            Aim::AtLeast => self.amount - value,
            Aim::AtMost => value - self.amount,
        };
        // Probabilities of exactly 0 and 1 come from reachability, so they get no rounding tolerance.
        let requires_certainty = self.measure.is_rate() && self.amount == 1.0;
        let tolerance = if requires_certainty { 0.0 } else { ROUNDING_TOLERANCE * self.amount };
        if loss > tolerance { loss } else { 0.0 }
    }

    /// Returns the loss of `estimate`, with its minimum and maximum over the estimate's interval.
    pub(crate) fn compute_loss_interval(&self, estimate: Estimate) -> Estimate {
        let loss_at_low = self.compute_loss(estimate.low);
        let loss_at_high = self.compute_loss(estimate.high);
        let contains_target = self.aim == Aim::Target && (estimate.low..=estimate.high).contains(&self.amount);
        Estimate {
            value: self.compute_loss(estimate.value),
            low: if contains_target { 0.0 } else { loss_at_low.min(loss_at_high) },
            high: loss_at_low.max(loss_at_high),
        }
    }
}

/// Parses a non-negative value of `measure`: a chance if it is a rate, and otherwise a decimal.
pub(super) fn parse_amount(measure: &Measure, text: &str) -> Result<f64> {
    let kind = if measure.is_rate() { KeyKind::Chance } else { KeyKind::Decimal };
    match kind.parse_value(text) {
        Ok(KeyValue::Chance(amount) | KeyValue::Decimal(amount)) if amount >= 0.0 => Ok(amount),
        Ok(_) => Err(Error::input(format!("{measure} is never below 0"))),
        Err(reason) => {
            let mut advice = format!("{measure} takes {}", kind.describe_valid_values());
            if measure.is_rate() && measure.row_tally().is_some_and(|tally| tally != SUCCESS) {
                advice += &format!("; for an amount, aim at `{}.mean`", measure.name);
            }
            Err(Error::input(reason).with_advice(advice))
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = match self.aim {
            Aim::Most => return write!(f, "the highest {}", self.measure),
            Aim::Least => return write!(f, "the lowest {}", self.measure),
            Aim::Target => "closest to",
            Aim::AtLeast => "no less than",
            Aim::AtMost => "no more than",
        };
        write!(f, "{} {relation} {}", self.measure, self.format_amount())
    }
}
