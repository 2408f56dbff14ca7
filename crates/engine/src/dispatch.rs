//! Runs the requested methods, and falls back to a slower one when a scenario exceeds a size limit.

use spellodds_core::rules::{Plan, PlanEvent, Tallies};
use spellodds_core::{Control, Error, Notice, Result};

use crate::answer::Answer;
use crate::chain::{Chain, ChainEvent, ChainUsage};
use crate::exact::{self, SolveOptions};
use crate::job::Job;
use crate::limits::{EngineResult, LimitExceeded, split_limit_error};
use crate::model::Model;
use crate::odds::Odds;
use crate::options::{Approach, Method, Options, OutputSelection};
use crate::spell_tally::{add_dependencies, get_base_tally};
use crate::{kernel, sampling};

/// Below this number of edge visits, solving the full chain is faster than exploring a smaller one.
const MIN_EDGE_VISITS_TO_SPLIT: u64 = 200_000;

/// A chain, or the limit that its exploration exceeded.
type ChainOrLimit = std::result::Result<Chain, LimitExceeded>;

/// Tallies that are solved on one chain.
struct TallyGroup<'a> {
    tallies: Tallies,
    /// Their chain, if its exploration has been attempted already.
    chain: Option<&'a ChainOrLimit>,
}

/// Computes the `request`ed odds of `model` under `plan`.
pub fn compute_odds(model: &dyn Model, plan: &Plan, request: OutputSelection, options: &Options) -> Result<Odds> {
    options.check_cancelled()?;
    let mut job = Job::new(model, plan, options);
    let request = OutputSelection { tallies: add_dependencies(request.tallies), ..request };
    let mut odds = Odds { exact: None, sampled: None, exceeded_limit: None, coverage: None };
    match options.approach {
        Approach::Only(Method::Exact) => {
            solve_exact(&mut job, request, None, &mut odds)?;
            if let Some(limit) = odds.exceeded_limit {
                return Err(job.create_limit_error(limit));
            }
        }
        Approach::Only(Method::Simulate) => {
            let chain = build_sampling_chain(&job, request.tallies)?;
            simulate_trials(&job, request.tallies, Some(chain), &mut odds)?;
        }
        Approach::Only(Method::Dice) => simulate_trials(&job, request.tallies, None, &mut odds)?,
        Approach::Both => {
            let chain = build_sampling_chain(&job, request.tallies)?;
            solve_exact(&mut job, request, Some(&chain), &mut odds)?;
            simulate_trials(&job, request.tallies, Some(chain), &mut odds)?;
        }
        Approach::PreferExact => {
            solve_exact(&mut job, request, None, &mut odds)?;
            match odds.exceeded_limit {
                None => options.advance_progress(1.0),
                // The states fit, so the kernel can use them.
                Some(LimitExceeded::Length) => {
                    let chain = build_sampling_chain(&job, request.tallies)?;
                    simulate_trials(&job, request.tallies, Some(chain), &mut odds)?;
                }
                Some(_) => simulate_trials(&job, request.tallies, None, &mut odds)?,
            }
        }
    }
    odds.coverage = job.coverage();
    Ok(odds)
}

/// Computes, in one pass, the exact answer of `plan` truncated to each of `day_counts`. Returns `None` if that exceeds
/// a size limit, and an error unless `day_counts` is ascending and within the plan's days.
pub fn solve_exact_by_days(
    model: &dyn Model,
    plan: &Plan,
    day_counts: &[u32],
    request: OutputSelection,
    options: &Options,
) -> Result<Option<Vec<Answer>>> {
    let job = Job::new(model, plan, options);
    let request = OutputSelection { tallies: add_dependencies(request.tallies), ..request };
    let solve_options = SolveOptions {
        events: &job.events,
        checkpoints: &find_day_ends(&job.events, day_counts)?,
        policy: None,
        effort: job.exact_effort(),
        progress_units: 0.0,
        options,
    };
    let chain = job.build_checked_chain(request.tallies, ChainUsage::SolveOnly);
    let answers = chain.and_then(|chain| exact::solve_chain(&chain, request, solve_options));
    Ok(split_limit_error(answers)?.ok())
}

/// Returns the number of `events` up to the end of each of `day_counts`, excluding that day's long rest.
fn find_day_ends(events: &[ChainEvent], day_counts: &[u32]) -> Result<Vec<usize>> {
    if !day_counts.is_sorted() {
        return Err(Error::input(format!("the day counts must be ascending, but are {day_counts:?}")));
    }
    let mut day_ends: Vec<usize> =
        (0..events.len()).filter(|&index| events[index] == PlanEvent::LongRest.into()).collect();
    day_ends.push(events.len());
    let get_day_end = |&day_count: &u32| {
        let day_end = (day_count as usize).checked_sub(1).and_then(|index| day_ends.get(index).copied());
        day_end.ok_or_else(|| {
            Error::input(format!("a day count must be from 1 to the plan's {}, but is {day_count}", day_ends.len()))
        })
    };
    day_counts.iter().map(get_day_end).collect()
}

fn build_sampling_chain(job: &Job<'_>, tallies: Tallies) -> Result<ChainOrLimit> {
    split_limit_error(job.build_checked_chain(tallies, ChainUsage::General))
}

/// Sets `odds.exact` to the answer for as many tally groups as are within the limits, and records any limit exceeded.
fn solve_exact(
    job: &mut Job<'_>,
    request: OutputSelection,
    full_chain: Option<&ChainOrLimit>,
    odds: &mut Odds,
) -> Result<()> {
    let groups = group_tallies(job, request.tallies, full_chain);
    // Only a required exact answer is slow enough to report progress. Half is exploration, and half is solving.
    job.explore_progress_units = if job.is_exact_only() { 0.5 / groups.len() as f64 } else { 0.0 };
    let solve_options = SolveOptions {
        events: &job.events,
        checkpoints: &[job.events.len()],
        policy: None,
        effort: job.exact_effort().divide_by(groups.len().min(2)),
        progress_units: job.explore_progress_units,
        options: job.options,
    };
    for group in groups {
        match split_limit_error(solve_group(job, group, request, solve_options))? {
            Ok(answer) => merge_answer(&mut odds.exact, answer),
            Err(limit) => {
                odds.exceeded_limit = Some(limit);
                break;
            }
        }
    }
    Ok(())
}

/// Partitions `requested` so that tallies which need no state of their own are solved on a smaller chain without that
/// state. The scorecard then stays exact even if a costly tally exceeds a limit.
fn group_tallies<'a>(job: &Job<'_>, requested: Tallies, full_chain: Option<&'a ChainOrLimit>) -> Vec<TallyGroup<'a>> {
    let costly_in_model = job.model.costly_tallies();
    let costly: Tallies = requested.iter().filter(|&tally| costly_in_model.contains(get_base_tally(tally))).collect();
    let should_split = match full_chain {
        None => !costly.is_empty() && job.plan.casting_count() > 1,
        Some(Ok(chain)) => !costly.is_empty() && chain.count_edge_visits(&job.events) >= MIN_EDGE_VISITS_TO_SPLIT,
        // Rules with any costly state may drop more of it in a solve-only chain.
        Some(Err(_)) => !costly_in_model.is_empty(),
    };
    if !should_split {
        return vec![TallyGroup { tallies: requested, chain: full_chain }];
    }
    let mut groups = vec![TallyGroup { tallies: requested.difference(costly), chain: None }];
    if job.is_exact_only() {
        groups.extend(costly.iter().map(|tally| TallyGroup { tallies: Tallies::default().with(tally), chain: None }));
    } else if !costly.is_empty() {
        groups.push(TallyGroup { tallies: costly, chain: full_chain });
    }
    groups
}

fn solve_group(
    job: &Job<'_>,
    group: TallyGroup<'_>,
    request: OutputSelection,
    solve_options: SolveOptions<'_>,
) -> EngineResult<Answer> {
    let request = OutputSelection { tallies: add_dependencies(group.tallies), ..request };
    let chain = match group.chain {
        Some(Ok(chain)) => chain,
        Some(&Err(limit)) => return Err(limit.into()),
        None => &job.build_checked_chain(request.tallies, ChainUsage::SolveOnly)?,
    };
    Ok(exact::solve_chain(chain, request, solve_options)?.remove(0))
}

/// Adds to `merged` the tallies of `answer` that it lacks.
fn merge_answer(merged: &mut Option<Answer>, mut answer: Answer) {
    let Some(merged) = merged else {
        *merged = Some(answer);
        return;
    };
    answer.tallies.retain(|odds| merged.of(odds.tally).is_none());
    merged.tallies.append(&mut answer.tallies);
    merged.tallies.sort_by_key(|odds| odds.tally);
}

/// Sets `odds.sampled`: by the kernel if `chain` exists and compiles, and otherwise by running the rules directly.
fn simulate_trials(job: &Job<'_>, tallies: Tallies, chain: Option<ChainOrLimit>, odds: &mut Odds) -> Result<()> {
    let compiled = chain.map(|chain| kernel::compile_chain(&chain?, &job.events, tallies));
    let sampler = match compiled {
        Some(Ok(sampler)) => sampler,
        Some(Err(limit)) => {
            odds.exceeded_limit = Some(limit);
            job.model.create_direct_sampler(job.plan, tallies)
        }
        None => job.model.create_direct_sampler(job.plan, tallies),
    };
    if let Some(limit) = odds.exceeded_limit {
        job.options.emit_diagnostic(&describe_fallback(job, limit, sampler.method(), odds.exact.is_some()));
    }
    odds.sampled = Some(sampling::run_simulation(&*sampler, job.plan, tallies, job.options)?);
    Ok(())
}

/// Returns the diagnostic which says that `method` is used because `limit` was exceeded.
pub fn describe_fallback(job: &Job<'_>, limit: LimitExceeded, method: Method, has_exact_answer: bool) -> Notice {
    let cause = match (job.options.approach, has_exact_answer) {
        (Approach::Only(_), _) => "too large for compiled tables",
        (_, true) if limit == LimitExceeded::Tallies => "too large for compiled tables",
        (_, true) => "too large for an exact answer for every tally",
        (_, false) => "too large for an exact answer",
    };
    let fallback = if method == Method::Dice { "simulated die by die, by `dice`" } else { "simulated" };
    let diagnostic = Notice::note(format!("{cause}, so it is {fallback}: {limit}"));
    match job.get_rules_advice(limit) {
        Some(advice) => diagnostic.with_advice(advice),
        None if limit == LimitExceeded::Length => {
            diagnostic.with_advice(Control::Method.advice("ask for `exact` if you can wait"))
        }
        None => diagnostic,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::fixtures::{CAST, LONG_REST};

    #[test]
    fn day_counts_must_be_ascending_and_within_the_plan() {
        let events = [CAST, CAST, LONG_REST, CAST];
        assert_eq!(find_day_ends(&events, &[1, 2]).unwrap(), [2, 4]);
        for invalid in [&[0][..], &[3], &[2, 1]] {
            assert!(find_day_ends(&events, invalid).is_err(), "{invalid:?}");
        }
    }
}
