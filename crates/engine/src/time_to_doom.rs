//! The mean of a tally up to the first Doom, if the plan's days repeated indefinitely.

use serde::{Deserialize, Serialize};
use spellodds_core::Result;
use spellodds_core::rules::{ATTEMPTS, Plan, PlanEvent, Tallies, Tally};

use crate::chain::ChainUsage;
use crate::dispatch::compute_odds;
use crate::exact::AbsorbingChain;
use crate::job::Job;
use crate::limits::{EngineResult, split_limit_error};
use crate::model::Model;
use crate::options::{Approach, Length, Method, Options, OutputSelection};
use crate::question::{
    Condition, Monitor, MonitoredPlan, ProductChain, Quantity, Question, QuestionMember, QuestionRequest, Relation,
    answer_question, build_product,
};
use crate::spell_tally::add_dependencies;
use crate::statistics::Estimate;

/// The number of events that stands for an infinite plan. The exact solver needs only enough to reach every state.
const HORIZON_EVENT_COUNT: usize = 20_000;
/// The trials of a pilot run, which tests whether a Doom always comes within the horizon.
const PILOT_TRIAL_COUNT: u64 = 100;
/// The tally that becomes 1 at the first Doom.
const FIRST_DOOM: Tally = Tally::FIRST_HITS[0];

/// The mean of a tally up to and including the casting that brings the first Doom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BeforeDoom {
    /// The mean, and the number of trials if it was simulated.
    Mean(Estimate, Option<u64>),
    /// With positive probability, no Doom ever comes.
    Unbounded,
    /// The chain is too large to solve, and some simulated trials outlasted the horizon.
    Unknown,
}

/// What is counted up to the first Doom.
#[derive(Clone, Copy)]
enum Counted<'a> {
    Tally(Tally),
    Question(&'a Question),
}

/// Computes the mean of `tally` up to the first Doom, with the days of `plan` repeated indefinitely.
pub fn compute_before_doom(model: &dyn Model, plan: &Plan, tally: Tally, options: &Options) -> Result<BeforeDoom> {
    compute_mean(model, plan, Counted::Tally(tally), options)
}

/// As [`compute_before_doom`], for a `question` that counts castings and has no `given` condition.
pub fn compute_question_before_doom(
    model: &dyn Model,
    plan: &Plan,
    question: &Question,
    options: &Options,
) -> Result<BeforeDoom> {
    compute_mean(model, plan, Counted::Question(question), options)
}

fn compute_mean(model: &dyn Model, plan: &Plan, counted: Counted<'_>, options: &Options) -> Result<BeforeDoom> {
    let plan = plan.repeat_until_doom(HORIZON_EVENT_COUNT);
    let job = Job::new(model, &plan, options);
    let method = match (split_limit_error(solve_mean(&job, counted))?, options.approach) {
        (Ok(None), _) => return Ok(BeforeDoom::Unbounded),
        (Ok(Some(_)), Approach::Only(method @ (Method::Simulate | Method::Dice))) => method,
        (Ok(Some(mean)), _) if mean.is_finite() => return Ok(BeforeDoom::Mean(Estimate::exactly(mean), None)),
        (Ok(Some(_)), _) => return Ok(BeforeDoom::Unknown),
        (Err(limit), Approach::Only(Method::Exact)) => return Err(job.create_limit_error(limit)),
        (Err(_), _) => Method::Dice,
    };
    match simulate_mean(&job, counted, Method::Dice, Length::Trials(PILOT_TRIAL_COUNT))? {
        BeforeDoom::Mean(..) => simulate_mean(&job, counted, method, options.length),
        unknown => Ok(unknown),
    }
}

/// Returns the exact mean, or `None` if a trial may never reach a Doom.
fn solve_mean(job: &Job<'_>, counted: Counted<'_>) -> EngineResult<Option<f64>> {
    let (ProductChain { chain, events }, tally) = match counted {
        Counted::Tally(tally) => {
            let requested: Tallies = [tally, FIRST_DOOM].into_iter().collect();
            let requested = if tally.is_internal() { add_dependencies(requested) } else { requested };
            let chain = job.build_checked_chain(requested, ChainUsage::SolveOnly)?;
            (ProductChain { chain, events: job.events.clone() }, tally)
        }
        Counted::Question(question) => {
            let monitor = Monitor::new(std::slice::from_ref(question), vec![(FIRST_DOOM, FIRST_DOOM)]);
            let plan = MonitoredPlan::new(job.plan, &monitor, Some);
            let chain = job.build_checked_chain(plan.collect_requested(), ChainUsage::SolveOnly)?;
            (
                build_product(&monitor, &[plan], &[chain], None, job.exact_effort(), job.options)?,
                Tally::QUESTION_VALUES[0],
            )
        }
    };
    let (learning, days) = events.split_at(PlanEvent::split_learning(&job.plan.list_events()).0.len());
    let cycle_len = job.plan.cycle_len();
    let absorbing_chain = AbsorbingChain {
        chain: &chain,
        learning,
        cycle: &days[..cycle_len],
        cycle_count: days.len() / cycle_len,
        effort: job.exact_effort(),
        options: job.options,
    };
    absorbing_chain.compute_mean(tally, FIRST_DOOM)
}

fn simulate_mean(job: &Job<'_>, counted: Counted<'_>, method: Method, length: Length) -> Result<BeforeDoom> {
    job.options.add_progress_total(1);
    let options = Options { approach: Approach::Only(method), length, ..job.options.clone() };
    let tally = match counted {
        Counted::Tally(tally) => tally,
        Counted::Question(question) => return simulate_question(job, question, &options),
    };
    let odds = compute_odds(
        job.model,
        job.plan,
        OutputSelection::summary([tally, FIRST_DOOM].into_iter().collect()),
        &options,
    )?;
    let answer = odds.preferred_answer();
    Ok(match (answer.of(tally), answer.of(FIRST_DOOM)) {
        (Some(measured), Some(first_doom)) if first_doom.min > 0 => BeforeDoom::Mean(measured.mean, answer.trials),
        _ => BeforeDoom::Unknown,
    })
}

/// Rejects the trials that have no Doom, so that the mean is known only if none is rejected.
fn simulate_question(job: &Job<'_>, question: &Question, options: &Options) -> Result<BeforeDoom> {
    let given = Some(Condition::Compare(Quantity::Tally(FIRST_DOOM), Relation::AtLeast, 1));
    let question = Question { given, ..question.clone() };
    let mut tally_map = vec![(ATTEMPTS, ATTEMPTS)];
    question.map(&mut |&tally| tally_map.push((tally, tally)));
    let member = QuestionMember { model: job.model, plan: job.plan, tally_map };
    let request = QuestionRequest { question, needs_distribution: false, denominator: None };
    let answer = answer_question(&[member], &request, options)?.remove(0);
    let complete = answer.odds.ok().filter(|accepted| accepted.trials == answer.trials);
    let mean = complete.and_then(|accepted| Some(accepted.of(Tally::QUESTION_VALUES[0])?.mean));
    Ok(mean.map_or(BeforeDoom::Unknown, |mean| BeforeDoom::Mean(mean, answer.trials)))
}
