//! The objective of best play: a goal to optimize, and a risk to trade against it.

use crate::engine::{Answer, MdpObjective, RewardMetric};
use crate::rules::{BACKLASH, DOOM, SUCCESS, Tallies, Tally};
use crate::scenario::Scenario;
use crate::study::display_name::get_display_name;
use crate::study::goal::{Goal, parse_amount};
use crate::study::measure::{Measure, Statistic};
use crate::{Control, Error, Location, Result};
use spellodds_core::text::{normalize_name, quote_input};

/// The goal and the risk as the user entered them. Each has a default.
#[derive(Clone, Debug, Default)]
pub struct ObjectiveInput {
    /// The measure to maximize.
    pub most: Option<String>,
    /// The measure to minimize. It excludes `most`.
    pub least: Option<String>,
    /// The measure of risk, or `none`.
    pub risk: Option<String>,
}

/// The goal and the risk, resolved for one scenario.
#[derive(Clone, Debug)]
pub struct PlayObjective {
    /// The measure to optimize.
    pub goal: Measure,
    /// Whether the goal is minimized, and not maximized.
    pub is_minimized: bool,
    /// The measure of risk.
    pub risk: Option<Measure>,
}

impl PlayObjective {
    /// Parses `input`. The default goal is the mean of `success`. The default risk is the chance of a Doom, or else
    /// the mean of `backlash`.
    pub fn new(scenario: &Scenario, input: &ObjectiveInput) -> Result<Self> {
        let goal = match (&input.most, &input.least) {
            (Some(_), Some(_)) => return Err(Error::input("best play has one goal: the most or the least, not both")),
            (Some(text), None) => parse_measure(scenario, Control::Most, text)?,
            (None, Some(text)) => parse_measure(scenario, Control::Least, text)?,
            (None, None) => find_measure(scenario, SUCCESS, Statistic::Mean).ok_or_else(|| {
                Error::input(format!("{} has no `success` to aim for", get_display_name(scenario)))
                    .with_advice(Control::Most.advice("name a goal, such as a tally's mean"))
            })?,
        };
        let risk = match &input.risk {
            Some(text) if normalize_name(text) == "none" => None,
            Some(text) => Some(parse_measure(scenario, Control::Risk, text)?),
            None => find_measure(scenario, DOOM, Statistic::AtLeast(1))
                .or_else(|| find_measure(scenario, BACKLASH, Statistic::Mean)),
        };
        let mut objective = PlayObjective { goal, is_minimized: input.least.is_some(), risk };
        let measures = [&mut objective.goal].into_iter().chain(&mut objective.risk);
        for (measure, tally) in measures.filter(|measure| measure.is_question()).zip(Tally::QUESTION_VALUES) {
            measure.play_tally = Some(tally);
        }
        Ok(objective)
    }

    /// Iterates over the goal and any risk.
    pub fn iter_measures(&self) -> impl Iterator<Item = &Measure> {
        [&self.goal].into_iter().chain(&self.risk)
    }

    pub(super) fn to_engine_objective(&self) -> MdpObjective {
        MdpObjective {
            goal: to_stake(&self.goal),
            minimizes_goal: self.is_minimized,
            risk: self.risk.as_ref().map(to_stake),
            questions: self
                .iter_measures()
                .filter_map(|measure| Some(measure.question.as_ref()?.to_engine_question(measure.statistic)))
                .collect(),
        }
    }

    pub(super) fn collect_tallies(&self) -> Tallies {
        self.iter_measures().filter_map(Measure::source_tally).collect()
    }

    /// Returns the goal and the risk in `answer`. A simulated chance is never exactly 0 or 1, since trials cannot show that.
    pub fn get_goal_and_risk(&self, answer: &Answer) -> (f64, f64) {
        let get_value = |measure: &Measure| match measure.get_estimate(answer) {
            Some(estimate) if measure.is_rate() && estimate.width() > 0.0 => {
                clamp_to_open_unit_interval(estimate.value)
            }
            Some(estimate) => estimate.value,
            None => 0.0,
        };
        (get_value(&self.goal), self.risk.as_ref().map_or(0.0, get_value))
    }

    /// Returns how much better `goal` is than `baseline`.
    pub fn compute_gain(&self, goal: f64, baseline: f64) -> f64 {
        if self.is_minimized { baseline - goal } else { goal - baseline }
    }

    /// Parses a limit on the risk: an amount, optionally after the risk's measure and `=`.
    pub fn parse_limit(&self, scenario: &Scenario, text: &str) -> Result<f64> {
        self.parse_limit_text(scenario, text)
            .map_err(|error| error.with_location(&Location::Argument(Control::AtMost, text.into())))
    }

    fn parse_limit_text(&self, scenario: &Scenario, text: &str) -> Result<f64> {
        let Some(risk) = &self.risk else { return Err(Error::input("there is no risk to limit")) };
        let mut amount_text = text;
        if let (measure_text, Some(rest)) = Goal::split(text) {
            let named =
                Measure::new(scenario.manual(), measure_text).and_then(|named| named.resolve_spell(&scenario.settings));
            if named.ok().as_ref() != Some(risk) {
                return Err(Error::input(format!("the risk here is {risk}"))
                    .with_advice(Control::Risk.advice("name another risk")));
            }
            amount_text = rest;
        }
        if !risk.is_rate() && amount_text.contains('%') {
            let chance = risk.with_statistic(Statistic::AtLeast(1));
            let advice = Control::Risk.advice(format!("give a plain number, or measure the risk as {chance}"));
            let error = Error::input(format!("the risk here is {risk}, which is no percentage"));
            return Err(error.with_advice(advice.with_value(chance.to_identifier())));
        }
        parse_amount(risk, amount_text)
    }
}

/// Keeps a probability that is neither impossible nor certain from being displayed as 0% or 100%.
pub(super) fn clamp_to_open_unit_interval(probability: f64) -> f64 {
    probability.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())
}

fn to_stake(measure: &Measure) -> RewardMetric {
    RewardMetric {
        tally: measure.source_tally().unwrap_or(measure.tally),
        is_chance: measure.statistic != Statistic::Mean,
    }
}

fn find_measure(scenario: &Scenario, tally: Tally, statistic: Statistic) -> Option<Measure> {
    scenario.tallies().contains(tally).then(|| Measure::from_tally(scenario.manual(), tally).with_statistic(statistic))
}

fn parse_measure(scenario: &Scenario, control: Control, text: &str) -> Result<Measure> {
    let location = Location::Argument(control, text.into());
    let measure = Measure::new(scenario.manual(), text).and_then(|measure| measure.resolve_spell(&scenario.settings));
    let measure = measure.map_err(|error| error.with_location(&location))?;
    let name = quote_input(&measure.input);
    if measure.question.as_ref().is_some_and(|question| question.tree.given.is_some()) {
        let error =
            Error::input(format!("{name} cannot be optimised: best play takes a mean or a chance, with no `given`"));
        return Err(error.with_location(&location).with_advice("join the two conditions with `and`"));
    }
    let is_threshold = measure.statistic.is_chance();
    if !matches!(measure.statistic, Statistic::Mean | Statistic::AtLeast(1)) && !(is_threshold && measure.is_question())
    {
        let [mean, chance] =
            [Statistic::Mean, Statistic::AtLeast(1)].map(|other| measure.with_statistic(other).to_identifier());
        let name = if measure.row_name().is_some() { name } else { measure.to_string() };
        let error = Error::input(format!("{name} cannot be optimised: best play takes a mean or a chance"));
        return Err(error.with_location(&location).with_advice(format!("choose `{mean}` or `{chance}`")));
    }
    if let Some(tally_name) = measure.find_missing_name(scenario.tallies()) {
        let error = Error::input(format!("`{tally_name}` is not in the rules of {}", get_display_name(scenario)));
        return Err(error
            .with_location(&location)
            .with_advice(Control::Rules.advice("it may need a key that is not given")));
    }
    Ok(measure)
}
