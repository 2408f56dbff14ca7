//! Runs trials in parallel batches until the stopping rule is met.
//!
//! A batch's size and draws depend only on the scenario, the seed and its index, and all counts are integers, so no
//! result depends on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use spellodds_core::rules::{Plan, SCORECARD, Tallies, Tally};
use spellodds_core::{Error, Result};

use super::counts::TrialCounts;
use super::intervals::estimate_answer;
use super::rng::SimdRng;
use crate::answer::Answer;
use crate::options::{Length, Method, Options};

/// The minimum number of trials between two checks of the precision.
const MIN_CHECK_INTERVAL: u64 = 10_000;
/// The minimum default trial count, however slow a trial is.
const MIN_DEFAULT_TRIAL_COUNT: u64 = 100;

/// An algorithm that samples trials.
pub trait Sampler: Sync {
    fn method(&self) -> Method;

    /// The number of planned castings in a batch that takes at most a few milliseconds.
    fn castings_per_batch(&self) -> u64;

    /// The number of trials that it runs together. A batch is a multiple of this.
    fn min_batch_len(&self) -> u64;

    fn create_worker(&self) -> Box<dyn SamplerWorker + '_>;
}

/// One thread's working memory and counts.
pub trait SamplerWorker {
    fn run_batch(&mut self, rng: SimdRng, trial_count: usize) -> Result<()>;

    /// Estimates the time of its trials so far on one core, from operation counts and never from a clock.
    fn estimate_nanoseconds(&self) -> u64;

    fn into_counts(self: Box<Self>) -> TrialCounts;
}

struct BatchRunner<'a> {
    sampler: &'a dyn Sampler,
    batch_len: u64,
    planned_castings: u64,
    requested: Tallies,
    options: &'a Options,
}

/// Samples trials until `options.length` is met, and estimates the `requested` tallies.
pub fn run_simulation(sampler: &dyn Sampler, plan: &Plan, requested: Tallies, options: &Options) -> Result<Answer> {
    Ok(run_with_rejection(sampler, plan.casting_count(), requested, options)?.0)
}

/// As [`run_simulation`], for a sampler that may reject trials. Returns the answer among the accepted trials, and the
/// number of all trials.
pub fn run_with_rejection(
    sampler: &dyn Sampler,
    planned_castings: u64,
    requested: Tallies,
    options: &Options,
) -> Result<(Answer, u64)> {
    let batch_len =
        (sampler.castings_per_batch() / planned_castings.max(1)).max(1).next_multiple_of(sampler.min_batch_len());
    let runner = BatchRunner { sampler, batch_len, planned_castings, requested, options };
    let trial_count = match options.length {
        Length::Auto => runner.choose_trial_count()?,
        Length::Trials(0) => return Err(Error::input("the number of trials must be at least 1, but is 0")),
        Length::Trials(trial_count) => trial_count,
        Length::Precision(max_width) if max_width > 0.0 => return runner.run_to_precision(max_width),
        Length::Precision(max_width) => {
            return Err(Error::input(format!("the precision must be above 0, but is {max_width}")));
        }
    };
    Ok((runner.estimate_answer(&runner.run_trials(0..trial_count, 1.0)?), trial_count))
}

impl BatchRunner<'_> {
    fn estimate_answer(&self, counts: &TrialCounts) -> Answer {
        estimate_answer(counts, self.planned_castings, self.sampler.method(), self.options.seed, self.requested)
    }

    /// Returns five million, or the largest round number within the effort, extrapolated from a pilot batch.
    fn choose_trial_count(&self) -> Result<u64> {
        let options = self.options;
        let pilot_len = self.batch_len.min((4 * self.sampler.min_batch_len()).max(256));
        let mut worker = self.sampler.create_worker();
        // The pilot's seed is fixed, so that the trial count is independent of the real trials.
        worker.run_batch(SimdRng::new(0, 0, options.portable), pilot_len as usize)?;
        let budget = options.effort.max_sampling_nanoseconds() * options.trial_effort_fraction;
        let max_count = budget * pilot_len as f64 / worker.estimate_nanoseconds().max(1) as f64;
        let mut round_numbers = (2..=6).rev().flat_map(|power| [5, 3, 2, 1].map(|digit| digit * 10_u64.pow(power)));
        Ok(round_numbers.find(|&count| count as f64 <= max_count).unwrap_or(MIN_DEFAULT_TRIAL_COUNT))
    }

    /// Samples until no interval is wider than `max_width`. The checks are at trial counts that are fixed in advance,
    /// each an eighth above the last.
    fn run_to_precision(&self, max_width: f64) -> Result<(Answer, u64)> {
        let mut counts = TrialCounts::default();
        let mut reported_progress = 0.0;
        let mut projected_count = f64::INFINITY;
        loop {
            let start = counts.trial_count + counts.rejected_count;
            let end = (start + (start / 8).max(MIN_CHECK_INTERVAL)).next_multiple_of(self.batch_len);
            let progress_units = (end as f64 / projected_count).clamp(reported_progress, 1.0) - reported_progress;
            counts.merge(self.run_trials(start..end, progress_units)?);
            reported_progress = (reported_progress + progress_units).min(1.0);
            let answer = self.estimate_answer(&counts);
            let width = find_max_width(&answer);
            if width <= max_width {
                self.options.advance_progress(1.0 - reported_progress);
                return Ok((answer, end));
            }
            projected_count = end as f64 * (width / max_width).powi(2);
        }
    }

    /// Runs `trials`, whose start must be a multiple of the batch length, and reports `progress_units` in all.
    fn run_trials(&self, trials: Range<u64>, progress_units: f64) -> Result<TrialCounts> {
        let options = self.options;
        let batches = trials.start / self.batch_len..trials.end.div_ceil(self.batch_len);
        let batch_count = batches.end - batches.start;
        let next_batch = AtomicU64::new(batches.start);
        let run_worker = |_: u32| -> Result<TrialCounts> {
            let mut worker = self.sampler.create_worker();
            loop {
                let batch = next_batch.fetch_add(1, Ordering::Relaxed);
                if batch >= batches.end {
                    return Ok(worker.into_counts());
                }
                let trial_count = self.batch_len.min(trials.end - batch * self.batch_len);
                let rng = SimdRng::new(options.seed, batch, options.portable);
                if let Err(error) = options.check_cancelled().and_then(|()| worker.run_batch(rng, trial_count as usize))
                {
                    next_batch.store(batches.end, Ordering::Relaxed);
                    return Err(error);
                }
                options.advance_progress(progress_units / batch_count as f64);
            }
        };
        let worker_count = batch_count.min(rayon::current_num_threads() as u64) as u32;
        (0..worker_count).into_par_iter().map(run_worker).try_reduce(TrialCounts::default, |mut merged, counts| {
            merged.merge(counts);
            Ok(merged)
        })
    }
}

/// Returns the widest interval of the scorecard's chances and rates or, with no scorecard tally, of any chance and of
/// a question's rate.
fn find_max_width(answer: &Answer) -> f64 {
    let has_scorecard = answer.tallies.iter().any(|odds| SCORECARD.contains(&odds.tally));
    let mut estimates = Vec::new();
    for odds in &answer.tallies {
        if SCORECARD.contains(&odds.tally) {
            estimates.push(odds.chance);
            estimates.extend(odds.per_casting);
        } else if !has_scorecard {
            estimates.push(odds.chance);
            estimates
                .extend(odds.per_casting.filter(|rate| odds.tally == Tally::QUESTION_VALUES[0] && rate.value <= 1.0));
        }
    }
    estimates.iter().map(|estimate| estimate.width()).fold(0.0, f64::max)
}
