//! The interface between the studies and the engine's methods.
//!
//! Every study gets each scenario's odds from [`Evaluation::run`], which depends only on its arguments, so that
//! scenarios can be evaluated in any order and on any thread. [`evaluate_day_counts`] is its batched form for plans
//! that differ only in length.

use super::measure::{Measure, Statistic};
use super::query::{ScenarioResult, StudyQuery};
use super::question::{QuestionResult, answer_questions};
use crate::engine::{
    self, Answer, Approach, BeforeDoom, Estimate, LimitExceeded, Method, Odds, Options, OutputSelection,
};
use crate::rules::{DOOM, Tally};
use crate::scenario::Scenario;
use crate::{Control, Error, Notice, Result};

/// One unit of a study's work.
#[derive(Clone, Copy, Debug)]
pub enum Evaluation<'a> {
    /// One estimate for each measure of the query. Distributions are dropped.
    Measures(&'a StudyQuery),
    /// The odds of these tallies, with any requested distributions.
    Odds(OutputSelection),
    /// The same, by the exact method alone. The odds are empty if that exceeds the options' effort.
    ExactOdds(OutputSelection),
    /// One estimate: a tally's mean before the first Doom. The odds record only the method.
    BeforeDoom(Tally),
}

impl Evaluation<'_> {
    /// Evaluates one scenario.
    pub fn run(self, scenario: &Scenario, options: &Options) -> Result<ScenarioResult> {
        let mut case = ScenarioResult::default();
        match self {
            Evaluation::Measures(query) => return evaluate_measures(query, scenario, options),
            Evaluation::Odds(request) => case.odds = scenario.compute_odds(request, options)?,
            Evaluation::ExactOdds(request) => {
                let solved = scenario.solve_by_days(&[scenario.settings.whole("plan.days")], request, options)?;
                case.odds = solved.and_then(|mut odds| odds.pop()).unwrap_or_default();
            }
            Evaluation::BeforeDoom(tally) => {
                let result = convert_before_doom(0, scenario.compute_before_doom(tally, options)?, options);
                record_method(&mut case.odds, &result, options);
                case.estimates = vec![result.estimate];
            }
        }
        Ok(case)
    }
}

impl StudyQuery {
    /// Runs [`Evaluation::Measures`] for this query.
    pub fn evaluate(&self, scenario: &Scenario, options: &Options) -> Result<ScenarioResult> {
        Evaluation::Measures(self).run(scenario, options)
    }
}

fn evaluate_measures(query: &StudyQuery, scenario: &Scenario, options: &Options) -> Result<ScenarioResult> {
    if query.measures.iter().any(|measure| measure.source_tally().is_none()) {
        let measures = query.measures.iter().map(|measure| measure.resolve_spell(&scenario.settings));
        let resolved = StudyQuery { measures: measures.collect::<Result<_>>()?, export_tallies: query.export_tallies };
        return extract_case(&resolved, scenario, compute_odds(&resolved, scenario, options)?, options);
    }
    extract_case(query, scenario, compute_odds(query, scenario, options)?, options)
}

/// Falls back to simulation if the exact method gave the moments, but not a distribution that a measure needs.
fn compute_odds(query: &StudyQuery, scenario: &Scenario, options: &Options) -> Result<Odds> {
    let request = query.to_engine_request();
    if request.tallies.is_empty() && query.has_questions() {
        options.advance_progress(1.0);
        return Ok(Odds::default());
    }
    let mut odds = scenario.compute_odds(request, options)?;
    if !query.is_answered_by(&odds) && options.approach == Approach::PreferExact && odds.sampled.is_none() {
        let limit = LimitExceeded::Distribution;
        options.emit_diagnostic(&Notice::note(format!("too large for an exact answer, so it is simulated: {limit}")));
        options.add_progress_total(1);
        let simulation_options = Options { approach: Approach::Only(Method::Simulate), ..options.clone() };
        odds.sampled = scenario.compute_odds(request, &simulation_options)?.sampled;
        odds.exceeded_limit = Some(limit);
    }
    if !query.is_answered_by(&odds) {
        let advice = Control::Method.advice("measure a mean or a chance instead, or let it be simulated");
        let error = Error::failure(format!("{}: {}", scenario.name, LimitExceeded::Distribution));
        return Err(error.with_advice(advice.with_value("simulate")));
    }
    Ok(odds)
}

/// Solves `longest` once, and reads off the exact result for each of `day_counts`, which must be in ascending order.
/// `build_scenario` returns the scenario for an index into them. Returns `None` if the pass exceeds the effort.
pub(super) fn evaluate_day_counts(
    query: &StudyQuery,
    longest: &Scenario,
    day_counts: &[u32],
    build_scenario: impl Fn(usize) -> Result<Scenario>,
    pass_options: &Options,
    options: &Options,
) -> Result<Option<Vec<ScenarioResult>>> {
    let Some(solved) = longest.solve_by_days(day_counts, query.to_engine_request(), pass_options)? else {
        return Ok(None);
    };
    if !solved.iter().all(|odds| query.is_answered_by(odds)) {
        return Ok(None);
    }
    let mut cases = Vec::with_capacity(solved.len());
    for (index, odds) in solved.into_iter().enumerate() {
        options.advance_progress(1.0);
        cases.push(extract_case(query, &build_scenario(index)?, odds, options)?);
    }
    Ok(Some(cases))
}

fn extract_case(query: &StudyQuery, scenario: &Scenario, mut odds: Odds, options: &Options) -> Result<ScenarioResult> {
    if options.approach != Approach::Both {
        keep_one_answer_per_tally(query, &mut odds);
    }
    let mut results = answer_questions(scenario, &query.measures, options)?;
    for (measure_index, measure) in query.measures.iter().enumerate() {
        if let Some(reason) = measure.explain_inapplicable(scenario) {
            results.push(QuestionResult::not_applicable(measure_index, reason));
        } else if measure.statistic == Statistic::BeforeDoom {
            results.push(convert_before_doom(measure_index, compute_before_doom(scenario, measure, options)?, options));
        } else if !measure.is_question() {
            results.extend(read_plain_results(measure_index, measure, &odds));
        }
    }
    let mut case = ScenarioResult { odds, estimates: vec![None; query.measures.len()], questions: Vec::new() };
    case.odds.drop_distributions();
    // The sort is stable, so each measure's exact result stays first.
    results.sort_by_key(|result| result.measure_index);
    for measure_results in results.chunk_by(|a, b| a.measure_index == b.measure_index) {
        let best = &measure_results[0];
        let measure = &query.measures[best.measure_index];
        case.estimates[best.measure_index] = best.estimate;
        record_method(&mut case.odds, best, options);
        if measure.row_name().is_some() {
            case.questions.extend_from_slice(measure_results);
        }
    }
    Ok(case)
}

/// Returns the value of a plain `measure` in each answer that has it.
fn read_plain_results(measure_index: usize, measure: &Measure, odds: &Odds) -> Vec<QuestionResult> {
    let read_result = |answer: &Answer| {
        let estimate = Some(measure.get_estimate(answer)?);
        Some(QuestionResult {
            measure_index,
            method: Some(answer.method),
            trials: answer.trials,
            estimate,
            dash_reason: None,
        })
    };
    let mut results: Vec<QuestionResult> = odds.answers().filter_map(read_result).collect();
    if results.is_empty() {
        results.push(QuestionResult::not_applicable(measure_index, "no casting is ever made".into()));
    }
    results
}

/// Records the method of `result` in `odds`, as an answer with no tallies, so that a report states it.
fn record_method(odds: &mut Odds, result: &QuestionResult, options: &Options) {
    let QuestionResult { method: Some(method), trials, .. } = *result else { return };
    let answer = Answer { method, trials, seed: trials.map(|_| options.seed), tallies: Vec::new(), doom_curve: None };
    let slot = if trials.is_some() { &mut odds.sampled } else { &mut odds.exact };
    slot.get_or_insert(answer);
}

fn compute_before_doom(scenario: &Scenario, measure: &Measure, options: &Options) -> Result<BeforeDoom> {
    match &measure.question {
        Some(_) if !scenario.tallies().contains(DOOM) => Ok(BeforeDoom::Unbounded),
        Some(question) => {
            let question = question.to_engine_question(measure.statistic);
            engine::compute_question_before_doom(&*scenario.model, &scenario.plan, &question, options)
                .map_err(|error| error.with_context(&scenario.name))
        }
        None => scenario.compute_before_doom(measure.source_tally().unwrap_or(measure.tally), options),
    }
}

/// Keeps each tally's exact odds if they suffice for the query, and otherwise its simulated odds.
fn keep_one_answer_per_tally(query: &StudyQuery, odds: &mut Odds) {
    let (Some(exact), Some(sampled)) = (&mut odds.exact, &mut odds.sampled) else { return };
    let distribution_tallies = query.collect_distribution_tallies();
    exact.tallies.retain(|odds| odds.distribution.is_some() || !distribution_tallies.contains(odds.tally));
    sampled.tallies.retain(|odds| exact.of(odds.tally).is_none());
    let requested_tallies = query.to_engine_request().tallies;
    if !exact.tallies.iter().any(|odds| requested_tallies.contains(odds.tally)) {
        odds.exact = None;
    }
}

fn convert_before_doom(measure_index: usize, before_doom: BeforeDoom, options: &Options) -> QuestionResult {
    let uses_kernel = options.approach == Approach::Only(Method::Simulate);
    let (estimate, method, trials) = match before_doom {
        BeforeDoom::Mean(mean, None) => (mean, Some(Method::Exact), None),
        BeforeDoom::Mean(mean, trials) => {
            (mean, Some(if uses_kernel { Method::Simulate } else { Method::Dice }), trials)
        }
        // Reachability decides this, whichever method was requested.
        BeforeDoom::Unbounded => (Estimate::exactly(f64::INFINITY), None, None),
        BeforeDoom::Unknown => {
            let message = "the first Doom is too far off to solve or to simulate, so that figure is not given";
            options.emit_diagnostic(&Notice::note(message));
            (Estimate::UNKNOWN, None, None)
        }
    };
    QuestionResult { measure_index, method, trials, estimate: Some(estimate), dash_reason: None }
}
