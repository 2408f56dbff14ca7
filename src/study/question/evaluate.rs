//! Evaluates the questions of a query for one scenario.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::lower::Reading;
use crate::Result;
use crate::engine::{
    self, Answer, Approach, EmptyReason, Estimate, Method, Options, QuestionAnswer, QuestionMember, QuestionRequest,
    TallyOdds,
};
use crate::rules::{ATTEMPTS, DOOM, Tally};
use crate::scenario::Scenario;
use crate::study::measure::{Measure, Statistic};
use spellodds_core::text::pluralize;

/// One measure's figure by one method, which is a row of the data export.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct QuestionResult {
    /// The measure's index in its query.
    pub measure_index: usize,
    /// The method that was used. `None` if none was needed, as when the measure does not apply to the scenario.
    pub method: Option<Method>,
    /// The number of trials, if it was simulated.
    pub trials: Option<u64>,
    /// The figure.
    pub estimate: Option<Estimate>,
    /// If there is no figure, the reason, as a clause.
    pub dash_reason: Option<String>,
}

impl QuestionResult {
    pub(in crate::study) fn not_applicable(measure_index: usize, reason: String) -> Self {
        QuestionResult { measure_index, method: None, trials: None, estimate: None, dash_reason: Some(reason) }
    }
}

/// Returns the results of each of `measures` that is a question and applies to `scenario`, except for
/// `before_doom`. Their spells must be resolved.
pub fn answer_questions(scenario: &Scenario, measures: &[Measure], options: &Options) -> Result<Vec<QuestionResult>> {
    let mut results = Vec::new();
    // Each request is paired with the first measure that makes it.
    let mut requests: Vec<(QuestionRequest, &Measure)> = Vec::new();
    let mut readings = Vec::new();
    for (measure_index, measure) in measures.iter().enumerate() {
        let Some(question) = &measure.question else { continue };
        if measure.statistic != Statistic::BeforeDoom && measure.explain_inapplicable(scenario).is_none() {
            let (request, reading) = question.lower(measure.statistic);
            let request_index = requests.iter().position(|(known, _)| *known == request).unwrap_or(requests.len());
            if request_index == requests.len() {
                requests.push((request, measure));
            }
            readings.push((measure_index, request_index, reading));
        }
    }
    options.add_progress_total(requests.len());
    // A forced exact solution can take gigabytes, so those run sequentially.
    let min_len = if options.approach == Approach::Only(Method::Exact) { usize::MAX } else { 1 };
    let parallel_requests = requests.par_iter().with_min_len(min_len);
    let answers: Vec<Result<_>> =
        parallel_requests.map(|(request, measure)| run_request(scenario, measure, request, options)).collect();
    let answers: Vec<Vec<QuestionAnswer>> = answers.into_iter().try_collect()?;
    for (measure_index, request_index, reading) in readings {
        let measure = &measures[measure_index];
        results
            .extend(answers[request_index].iter().map(|answer| read_result(measure_index, measure, reading, answer)));
    }
    Ok(results)
}

/// Adds to `answer` the odds of those `measures` that are questions of best play, under the scenario's own policy.
pub fn attach_play_values<'a>(
    scenario: &Scenario,
    measures: impl IntoIterator<Item = &'a Measure>,
    answer: &mut Answer,
    options: &Options,
) -> Result<()> {
    for measure in measures {
        let (Some(question), Some(tally)) = (&measure.question, measure.play_tally) else { continue };
        let question = question.to_engine_question(measure.statistic);
        let request = QuestionRequest { question, needs_distribution: false, denominator: None };
        options.add_progress_total(1);
        let Ok(value_answer) = run_request(scenario, measure, &request, options)?.remove(0).odds else { continue };
        answer
            .tallies
            .extend(value_answer.of(Tally::QUESTION_VALUES[0]).map(|odds| TallyOdds { tally, ..odds.clone() }));
        if answer.trials.is_none() {
            answer.method = value_answer.method;
            answer.trials = value_answer.trials;
            answer.seed = value_answer.seed;
        }
    }
    Ok(())
}

fn run_request(
    scenario: &Scenario,
    measure: &Measure,
    request: &QuestionRequest,
    options: &Options,
) -> Result<Vec<QuestionAnswer>> {
    let leaves = measure.list_leaves();
    let casters = if scenario.is_party() { scenario.members() } else { std::slice::from_ref(scenario) };
    let members = casters.iter().map(|caster| create_member(caster, &leaves)).collect_vec();
    engine::answer_question(&members, request, options)
        .map_err(|error| error.with_context(format!("{}: `{}`", scenario.name, measure.input)))
}

/// Matches `leaves` to the tallies of `caster` by name, since the members of a party may use different systems.
fn create_member<'a>(caster: &'a Scenario, leaves: &[Measure]) -> QuestionMember<'a> {
    let mut tally_map = [ATTEMPTS, DOOM, Tally::DOOM_CAUSE].map(|tally| (tally, tally)).to_vec();
    for leaf in leaves {
        let Ok(own_leaf) = leaf.resolve_spell(&caster.settings) else { continue };
        tally_map.extend(leaf.apply_scope(ATTEMPTS).zip(own_leaf.apply_scope(ATTEMPTS)));
        let own_tally = caster.manual().find_tally(&leaf.name).ok().filter(|&tally| caster.tallies().contains(tally));
        tally_map.extend(leaf.source_tally().zip(own_tally.and_then(|tally| own_leaf.apply_scope(tally))));
    }
    QuestionMember { model: &*caster.model, plan: &caster.plan, tally_map }
}

fn read_result(measure_index: usize, measure: &Measure, reading: Reading, answer: &QuestionAnswer) -> QuestionResult {
    let mut estimate = answer.odds.as_ref().ok().and_then(|odds| reading.read(odds));
    if let Some(estimate) = &mut estimate
        && measure.is_share_of_castings()
    {
        estimate.high = estimate.high.min(1.0).max(estimate.value);
    }
    let dash_reason = estimate.is_none().then(|| match answer.odds {
        Ok(_) if measure.statistic == Statistic::PerCasting => "no casting is ever made".into(),
        Ok(_) => "the trials gave too many different values to count".into(),
        Err(EmptyReason::Impossible) => "the condition after `given` is never met".into(),
        Err(EmptyReason::TooRare) => "the condition after `given` is met too rarely to compute".into(),
        Err(EmptyReason::NotSampled) => {
            format!("the condition after `given` was met in none of {}", pluralize(answer.trials.unwrap_or(0), "trial"))
        }
    });
    QuestionResult { measure_index, method: Some(answer.method), trials: answer.trials, estimate, dash_reason }
}
