//! The measures that `run` and `compare` report beside the tallies: those requested, and a scenario's `[measures]`.

use itertools::Itertools;

use crate::Result;
use crate::engine::{Answer, Odds, Options, OutputSelection};
use crate::rules::Tallies;
use crate::scenario::Scenario;
use crate::study::{Measure, QuestionResult, ScenarioResult, Statistic, StudyQuery};

/// One scenario's measures, and their values.
#[derive(Default)]
pub struct MeasureResults {
    pub query: StudyQuery,
    pub result: ScenarioResult,
    /// The key of each measure of `query`, which is the same in every scenario: its text, or its name.
    keys: Vec<String>,
    /// The requested measures that are not in this scenario's rules, as typed.
    pub omitted_inputs: Vec<String>,
}

impl MeasureResults {
    /// Parses `inputs` for each of `scenarios`. A scenario whose rules lack a measure omits it, and it is an error if
    /// all do. With `includes_named`, each also gets its `[measures]`.
    pub fn parse_all(scenarios: &[Scenario], inputs: &[String], includes_named: bool) -> Result<Vec<Self>> {
        let mut all_measures = scenarios.iter().map(|_| MeasureResults::default()).collect_vec();
        for input in inputs.iter().unique() {
            let parsed = scenarios.iter().map(|scenario| parse_measure(scenario, input)).collect_vec();
            if let Some(Err(error)) = parsed.iter().map(Result::as_ref).reduce(|first, next| first.or(next).or(first)) {
                return Err(error.clone());
            }
            for (measures, measure) in all_measures.iter_mut().zip(parsed) {
                match measure {
                    Ok(measure) => measures.extend([(input.clone(), measure)]),
                    Err(_) => measures.omitted_inputs.push(input.clone()),
                }
            }
        }
        if includes_named {
            for (measures, scenario) in all_measures.iter_mut().zip(scenarios) {
                let named = Measure::list_named(scenario.manual())?;
                measures.extend(named.into_iter().filter_map(|measure| Some((measure.row_name()?.into(), measure))));
            }
        }
        Ok(all_measures)
    }

    fn extend(&mut self, keyed_measures: impl IntoIterator<Item = (String, Measure)>) {
        for (key, measure) in keyed_measures {
            if !self.keys.contains(&key) {
                self.keys.push(key);
                self.query.measures.push(measure);
            }
        }
    }

    /// Returns the index and the measure of `key`, if this scenario has it.
    pub fn find(&self, key: &str) -> Option<(usize, &Measure)> {
        let index = self.keys.iter().position(|other| other == key)?;
        Some((index, &self.query.measures[index]))
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// Returns `request` with the distribution of each tally of which a measure is a plain statistic.
    pub fn extend_request(&self, request: OutputSelection) -> OutputSelection {
        let tallies: Tallies = self
            .query
            .measures
            .iter()
            .filter(|measure| is_tally_statistic(measure))
            .map(|measure| measure.tally)
            .collect();
        OutputSelection {
            tallies: request.tallies.union(tallies),
            distributions: request.distributions.union(tallies),
            ..request
        }
    }

    /// Sets `result`. The measures that the scenario's `odds` already answer cost nothing more.
    pub fn evaluate(&mut self, scenario: &Scenario, odds: &Odds, options: &Options) -> Result<()> {
        let measures = &mut self.query.measures;
        let mut estimates = measures
            .iter()
            .map(|measure| if is_tally_statistic(measure) { measure.get_best_estimate(odds) } else { None })
            .collect_vec();
        let pending_indices = estimates.iter().positions(Option::is_none).collect_vec();
        let mut result = ScenarioResult::default();
        if !pending_indices.is_empty() {
            let query =
                StudyQuery::from_measures(pending_indices.iter().map(|&index| measures[index].clone()).collect());
            options.add_progress_total(1);
            let key = ("measures", &scenario.name, &pending_indices);
            result = options.run_job(key, |options| query.evaluate(scenario, options))?;
        }
        for (&index, &estimate) in pending_indices.iter().zip(&result.estimates) {
            estimates[index] = estimate;
        }
        for question in &mut result.questions {
            question.measure_index = pending_indices[question.measure_index];
            // A simulation that only checks an exact value is recorded too, so that a report can state its trials.
            if let QuestionResult { method: Some(method), trials: trials @ Some(_), .. } = *question {
                let seed = Some(options.seed);
                result.odds.sampled.get_or_insert(Answer {
                    method,
                    trials,
                    seed,
                    tallies: Vec::new(),
                    doom_curve: None,
                });
            }
        }
        self.result = ScenarioResult { estimates, ..result };
        for (index, measure) in measures.iter_mut().enumerate() {
            measure.infer_unit(scenario.manual(), odds.answers());
            measure.infer_unit_from_results(scenario.manual(), index, [&self.result]);
        }
        Ok(())
    }
}

/// Returns whether `measure` is read from a tally's odds, and is exported in that tally's row.
fn is_tally_statistic(measure: &Measure) -> bool {
    measure.row_name().is_none() && measure.statistic != Statistic::BeforeDoom
}

fn parse_measure(scenario: &Scenario, input: &str) -> Result<Measure> {
    let measure = Measure::new(scenario.manual(), input)?.resolve_spell(&scenario.settings)?;
    measure.check_in_rules(scenario.manual(), scenario.tallies())?;
    Ok(measure)
}
