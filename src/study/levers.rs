//! `levers`: a one-at-a-time sensitivity analysis of a scenario's keys.

use rayon::prelude::*;

use super::budget::StudyBudget;
use super::display_name::get_display_name;
use super::evaluation::Evaluation;
use super::measure::ROUNDING_TOLERANCE;
use super::progress;
use super::query::{ScenarioResult, StudyQuery};
use crate::engine::{Answer, Estimate, Options};
use crate::rules::{KeyKind, KeyValue};
use crate::scenario::{Draft, KeyPath, Scenario};
use crate::{Error, Location, Result};

/// One small change to one key, evaluated.
pub struct Lever {
    /// The key.
    pub key_path: KeyPath,
    /// Its value in the scenario.
    pub from: KeyValue,
    /// Its changed value.
    pub to: KeyValue,
    /// Whether the change is a decrease, as opposed to an increase or another choice.
    pub is_decrease: bool,
    /// The result for the changed scenario.
    pub result: ScenarioResult,
    /// The estimate of the ranking measure.
    pub estimate: Estimate,
}

/// The result of `levers`.
pub struct LeversResult {
    /// The baseline scenario.
    pub scenario: Scenario,
    /// What was computed. The first measure ranks the levers.
    pub query: StudyQuery,
    /// The result for the baseline.
    pub baseline_result: ScenarioResult,
    /// The baseline's estimate of the ranking measure.
    pub baseline_estimate: Estimate,
    /// Every valid change, by descending absolute effect.
    pub levers: Vec<Lever>,
}

/// One small change to one key.
struct Perturbation {
    key_path: KeyPath,
    from: KeyValue,
    to: KeyValue,
    is_decrease: bool,
}

impl LeversResult {
    /// Perturbs each key that has a value. A change that makes the scenario invalid is skipped.
    pub fn new(base: &Draft, mut query: StudyQuery, options: &Options) -> Result<Self> {
        let scenario = base.clone().build()?;
        for measure in &mut query.measures {
            *measure = measure.resolve_spell(&scenario.settings)?;
        }
        query.validate_measures(scenario.manual(), scenario.tallies())?;
        let location = Location::named("a nudge");
        let perturbations = list_perturbations(&scenario, &location);
        // The baseline uses the same random numbers as each change, so that a change with no effect shows none.
        let scenario_count = perturbations.len() + 1;
        let options = &progress::prefix_diagnostics(
            &get_display_name(&scenario),
            &StudyBudget::LEVERS.divide_among(options, scenario_count),
        );
        options.add_progress_total(scenario_count);
        let case = Evaluation::Measures(&query).run(&scenario, options)?;
        let Some(&Some(baseline)) = case.estimates.first() else {
            return Err(Error::failure(match case.find_dash_reason(0) {
                Some(reason) => format!("{reason}, so there is no figure to move"),
                None => "no casting is ever made, so there is no figure per casting".into(),
            }));
        };

        let mut levers: Vec<Lever> = perturbations
            .into_par_iter()
            .with_max_len(1)
            .enumerate()
            .filter_map(|(index, perturbation)| {
                perturbation.evaluate(index, base, &query, &location, options).transpose()
            })
            .collect::<Result<_>>()?;
        options.finish_jobs()?;
        // Comparing as `f32` keeps the order of the keys for effects that differ only by rounding.
        let get_magnitude = |lever: &Lever| subtract(lever.estimate.value, baseline.value).abs() as f32;
        levers.sort_by(|a, b| get_magnitude(b).total_cmp(&get_magnitude(a)));
        query.measures[0].infer_unit_from_results(scenario.manual(), 0, iter_results(&levers, &case));
        Ok(LeversResult { scenario, query, baseline_result: case, baseline_estimate: baseline, levers })
    }

    /// Returns the change in the measure, with its minimum and maximum over the two estimates' intervals.
    pub fn compute_effect(&self, lever: &Lever) -> Estimate {
        Estimate {
            value: subtract(lever.estimate.value, self.baseline_estimate.value),
            low: subtract(lever.estimate.low, self.baseline_estimate.high),
            high: subtract(lever.estimate.high, self.baseline_estimate.low),
        }
    }

    /// Returns whether the interval of the lever's effect excludes 0.
    pub fn is_significant(&self, lever: &Lever) -> bool {
        let effect = self.compute_effect(lever);
        effect.low > 0.0 || effect.high < 0.0
    }

    /// Returns the answers of every lever and of the baseline, which record the methods that were used.
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        iter_results(&self.levers, &self.baseline_result).flat_map(|case| case.odds.answers())
    }
}

fn iter_results<'a>(levers: &'a [Lever], baseline: &'a ScenarioResult) -> impl Iterator<Item = &'a ScenarioResult> {
    levers.iter().map(|lever| &lever.result).chain([baseline])
}

/// Returns `value - baseline`, or 0 if they are equal up to rounding.
fn subtract(value: f64, baseline: f64) -> f64 {
    let is_equal =
        value == baseline || baseline.is_finite() && (value - baseline).abs() <= ROUNDING_TOLERANCE * baseline;
    if is_equal { 0.0 } else { value - baseline }
}

impl Perturbation {
    /// Returns `None` if the changed scenario is invalid, or has no estimate of the ranking measure.
    fn evaluate(
        self,
        index: usize,
        base: &Draft,
        query: &StudyQuery,
        location: &Location,
        options: &Options,
    ) -> Result<Option<Lever>> {
        let Perturbation { key_path: address, from, to, is_decrease } = self;
        let mut draft = base.clone();
        let scenario = address.assign(&mut draft.settings, to.clone(), location).and_then(|()| draft.build());
        match options.run_job(("lever", index), |options| Evaluation::Measures(query).run(&scenario?, options)) {
            Ok(case) => Ok(case.estimates.first().copied().flatten().map(|figure| Lever {
                key_path: address,
                from,
                to,
                is_decrease,
                result: case,
                estimate: figure,
            })),
            // A script may reject a value only when it runs.
            Err(error) if error.is_bad_input() => {
                options.advance_progress(1.0);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn list_perturbations(scenario: &Scenario, location: &Location) -> Vec<Perturbation> {
    let mut perturbations = Vec::new();
    for (address, from) in KeyPath::list_scalars(&scenario.settings) {
        // Replacing a word in a table of results is a different rule, and not a small change.
        if matches!(address.key().kind, KeyKind::Keyword(_)) && address.is_element() {
            continue;
        }
        for (text, is_decrease) in list_neighbors(&address.key().kind, &from) {
            if let Ok(to) = address.parse_value(&text, location) {
                perturbations.push(Perturbation { key_path: address.clone(), from: from.clone(), to, is_decrease });
            }
        }
    }
    perturbations
}

/// Returns the neighboring values as text, each with whether it is a decrease.
pub(super) fn list_neighbors(kind: &KeyKind, value: &KeyValue) -> Vec<(String, bool)> {
    match (kind, value) {
        (KeyKind::List(entry_kind, _), KeyValue::List(entries)) => {
            entries.iter().flat_map(|entry| list_neighbors(entry_kind, entry)).collect()
        }
        (_, KeyValue::Integer(number)) => vec![((number - 1).to_string(), true), ((number + 1).to_string(), false)],
        (_, KeyValue::Dice(roll)) => {
            let resized =
                [false, true].into_iter().filter_map(|is_increase| Some((roll.step_size(is_increase)?, !is_increase)));
            let changed = resized.filter(|(neighbor, _)| neighbor != roll);
            changed.map(|(neighbor, is_decrease)| (neighbor.to_string(), is_decrease)).collect()
        }
        (_, KeyValue::Chance(chance)) => list_decimal_neighbors((chance * 1e3).round() / 1e3, 0.01),
        (_, KeyValue::Decimal(0.0)) => list_decimal_neighbors(0.0, 0.1),
        (_, KeyValue::Decimal(number)) => list_decimal_neighbors(*number, number.abs() / 10.0),
        (_, KeyValue::Flag(flag)) => vec![((!flag).to_string(), false)],
        (_, KeyValue::Text(current)) => {
            kind.keywords().into_iter().filter(|word| *word != &**current).map(|word| (word.into(), false)).collect()
        }
        _ => Vec::new(),
    }
}

fn list_decimal_neighbors(number: f64, step: f64) -> Vec<(String, bool)> {
    let format_rounded = |neighbor: f64| ((neighbor * 1e12).round() / 1e12).to_string();
    vec![(format_rounded(number - step), true), (format_rounded(number + step), false)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_neighbor_texts(kind: KeyKind, text: &str) -> Vec<String> {
        list_neighbors(&kind, &kind.parse_value(text).unwrap()).into_iter().map(|(text, _)| text).collect()
    }

    #[test]
    fn step_size_depends_on_kind() {
        assert_eq!(list_neighbor_texts(KeyKind::Integer(0..=9), "4"), ["3", "5"]);
        assert_eq!(list_neighbor_texts(KeyKind::Dice, "2d6"), ["2d4", "2d8"]);
        assert_eq!(list_neighbor_texts(KeyKind::Chance, "1 in 3"), ["0.323", "0.343"]);
        assert_eq!(list_neighbor_texts(KeyKind::Decimal, "-2"), ["-2.2", "-1.8"]);
        assert_eq!(list_neighbor_texts(KeyKind::Decimal, "0"), ["-0.1", "0.1"]);
        assert_eq!(list_neighbor_texts(KeyKind::Keyword(&["wait", "rest", "flee"]), "rest"), ["wait", "flee"]);
    }
}
