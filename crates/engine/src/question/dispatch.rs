//! Answers one question by the requested methods, and falls back to a slower one when it exceeds a size limit.

use serde::{Deserialize, Serialize};
use spellodds_core::rules::{ATTEMPTS, Tallies, Tally};
use spellodds_core::{Error, Result};

use super::ast::{Derivation, Quantity, Question, Subject};
use super::direct::MonitoredSampler;
use super::member::{MonitoredPlan, QuestionMember};
use super::monitor::Monitor;
use super::product::{ProductChain, build_product};
use crate::answer::Answer;
use crate::chain::ChainUsage;
use crate::dispatch::describe_fallback;
use crate::exact::{self, ConditionalAnswer, SolveOptions};
use crate::job::Job;
use crate::limits::{EngineResult, LimitExceeded, NEGLIGIBLE_PROBABILITY, split_limit_error};
use crate::options::{Approach, Method, Options, OutputSelection};
use crate::sampling::Sampler;
use crate::{kernel, sampling};

const VALUE: Tally = Tally::QUESTION_VALUES[0];
const MIN_RUN_LIMIT: u32 = 32;

/// A question, and the statistics of it that are needed.
#[derive(Clone, Debug, PartialEq)]
pub struct QuestionRequest {
    /// The question.
    pub question: Question,
    /// Whether the full exact distribution is needed.
    pub needs_distribution: bool,
    /// If the rate per casting is needed, the tally of the attempts that divide it.
    pub denominator: Option<Tally>,
}

/// Why no trial counts towards a question that has a `given` condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EmptyReason {
    /// The condition never holds.
    Impossible,
    /// The condition's probability is within the solver's rounding or truncation error.
    TooRare,
    /// The condition held in none of the simulated trials.
    NotSampled,
}

/// The answer to a question by one method.
#[derive(Clone, Debug)]
pub struct QuestionAnswer {
    /// The method that was used, after any fallback.
    pub method: Method,
    /// The number of trials, whether or not they met the `given` condition. `None` if exact.
    pub trials: Option<u64>,
    /// The odds of the first of [`Tally::QUESTION_VALUES`], among the trials that meet the `given` condition.
    pub odds: std::result::Result<Answer, EmptyReason>,
}

struct QuestionJob<'a> {
    request: &'a QuestionRequest,
    monitor: &'a Monitor,
    members: &'a [QuestionMember<'a>],
    plans: &'a [MonitoredPlan<'a>],
    /// One for each member. They all have the same options.
    jobs: &'a [Job<'a>],
    options: &'a Options,
}

/// Answers `request` for the sums of the tallies of `members`. Returns one answer for each method that ran, the exact
/// one first. With several members, the question must not [depend on order](Question::depends_on_order).
pub fn answer_question(
    members: &[QuestionMember<'_>],
    request: &QuestionRequest,
    options: &Options,
) -> Result<Vec<QuestionAnswer>> {
    if members.is_empty() || members.len() > 1 && request.question.depends_on_order() {
        return Err(Error::input(format!("the question needs one caster, but has {}", members.len())));
    }
    options.check_cancelled()?;
    let denominator = request.denominator.map(|tally| (tally, ATTEMPTS));
    let monitor = Monitor::new(std::slice::from_ref(&request.question), denominator.into_iter().collect());
    let plans: Vec<_> = members.iter().map(|member| MonitoredPlan::from_member(member, &monitor)).collect();
    let jobs: Vec<_> = members.iter().map(|member| Job::new(member.model, member.plan, options)).collect();
    QuestionJob { request, monitor: &monitor, members, plans: &plans, jobs: &jobs, options }.run_methods()
}

impl QuestionJob<'_> {
    fn run_methods(&self) -> Result<Vec<QuestionAnswer>> {
        let approach = self.options.approach;
        if let Approach::Only(method @ (Method::Simulate | Method::Dice)) = approach {
            return Ok(vec![self.simulate_trials(method, None)?]);
        }
        match split_limit_error(self.solve_exact())? {
            Ok(exact) if approach == Approach::Both => Ok(vec![exact, self.simulate_trials(Method::Simulate, None)?]),
            Ok(exact) => {
                self.options.advance_progress(1.0);
                Ok(vec![exact])
            }
            Err(limit) if approach == Approach::Only(Method::Exact) => Err(self.jobs[0].create_limit_error(limit)),
            // The states fit, so the kernel can use them.
            Err(limit @ (LimitExceeded::Length | LimitExceeded::Distribution)) => {
                Ok(vec![self.simulate_trials(Method::Simulate, Some(limit))?])
            }
            Err(limit) => Ok(vec![self.simulate_trials(Method::Dice, Some(limit))?]),
        }
    }

    fn build_product(&self, usage: ChainUsage) -> EngineResult<ProductChain> {
        let members = self.jobs.iter().zip(self.plans);
        let chains = members.map(|(job, plan)| job.build_checked_chain(plan.collect_requested(), usage));
        let chains = chains.collect::<EngineResult<Vec<_>>>()?;
        let effort = self.jobs[0].exact_effort();
        for max_run in self.list_run_limits() {
            let product = build_product(self.monitor, self.plans, &chains, Some(max_run), effort, self.options)?;
            if exact::compute_truncated_probability(&product.chain, &product.events, effort)? < NEGLIGIBLE_PROBABILITY {
                return Ok(product);
            }
        }
        build_product(self.monitor, self.plans, &chains, None, effort, self.options)
    }

    /// Returns the lengths, ascending, at which to try truncating a streak. The total of a streak needs a state for each
    /// pair of current and longest run, which is quadratic in the plan's length, yet long runs are usually negligible.
    fn list_run_limits(&self) -> Vec<u32> {
        let Question { subject: Subject::Total(Quantity::Derived(Derivation::Streak, _)), given: None } =
            self.request.question
        else {
            return Vec::new();
        };
        let casting_count = self.members[0].plan.casting_count();
        let limits = std::iter::successors(Some(MIN_RUN_LIMIT), |limit| Some(limit + limit / 2));
        limits.take_while(|&limit| 2 * u64::from(limit) <= casting_count).collect()
    }

    fn solve_exact(&self) -> EngineResult<QuestionAnswer> {
        let ProductChain { chain, events } = self.build_product(ChainUsage::SolveOnly)?;
        let selection = OutputSelection {
            distributions: Tallies::default().with_if(self.request.needs_distribution, &[VALUE]),
            ..OutputSelection::summary([ATTEMPTS, VALUE].into_iter().collect())
        };
        let settings = SolveOptions {
            events: &events,
            checkpoints: &[events.len()],
            policy: None,
            effort: self.jobs[0].exact_effort(),
            progress_units: 0.0,
            options: self.options,
        };
        let odds = match exact::solve_conditional(&chain, selection, settings)? {
            ConditionalAnswer::Solved(answer) => Ok(answer),
            ConditionalAnswer::Impossible => Err(EmptyReason::Impossible),
            ConditionalAnswer::TooRare => Err(EmptyReason::TooRare),
        };
        let value_odds = odds.as_ref().ok().and_then(|answer| answer.of(VALUE));
        if self.request.needs_distribution && value_odds.is_some_and(|odds| odds.distribution.is_none()) {
            return Err(LimitExceeded::Distribution.into());
        }
        Ok(QuestionAnswer { method: Method::Exact, trials: None, odds })
    }

    fn compile_kernel(&self) -> EngineResult<Box<dyn Sampler>> {
        let ProductChain { chain, events } = self.build_product(ChainUsage::General)?;
        Ok(kernel::compile_chain(&chain, &events, [ATTEMPTS, VALUE, Tally::REJECTED].into_iter().collect())?)
    }

    /// Simulates by `method`, or by `dice` if the kernel's tables are too large. `exact_limit` is the limit that ruled
    /// out an exact answer, if one was sought.
    fn simulate_trials(&self, method: Method, exact_limit: Option<LimitExceeded>) -> Result<QuestionAnswer> {
        let compiled = if method == Method::Simulate { Some(split_limit_error(self.compile_kernel())?) } else { None };
        let kernel_limit = compiled.as_ref().and_then(|compiled| compiled.as_ref().err().copied());
        let sampler: Box<dyn Sampler> = match compiled {
            Some(Ok(sampler)) => sampler,
            _ => Box::new(MonitoredSampler::new(self.monitor, self.members, self.plans)),
        };
        // Beside an exact answer, the choice of simulator is not worth a diagnostic.
        let is_kernel_required = self.options.approach == Approach::Only(Method::Simulate);
        if let Some(limit) = exact_limit.or(if is_kernel_required { kernel_limit } else { None }) {
            self.options.emit_diagnostic(&describe_fallback(&self.jobs[0], limit, sampler.method(), false));
        }
        let planned_castings = self.members.iter().map(|member| member.plan.casting_count()).sum();
        let requested = [ATTEMPTS, VALUE].into_iter().collect();
        let (answer, trial_count) = sampling::run_with_rejection(&*sampler, planned_castings, requested, self.options)?;
        let odds = if answer.tallies.is_empty() { Err(EmptyReason::NotSampled) } else { Ok(answer) };
        Ok(QuestionAnswer { method: sampler.method(), trials: Some(trial_count), odds })
    }
}
