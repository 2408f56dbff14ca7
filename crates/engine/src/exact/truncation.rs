//! What can be concluded from a chain in which some paths were truncated.

use spellodds_core::rules::{Tallies, Tally};

use super::accumulator::Accumulator;
use super::moments::Moments;
use super::propagate::Propagator;
use crate::chain::{Chain, ChainEvent, StableBounds, Termination};
use crate::limits::{Effort, EngineResult, LimitExceeded, MAX_TRUNCATED_PROBABILITY, NEGLIGIBLE_PROBABILITY};

/// Returns an error unless the trials that fail or are truncated have negligible probability.
pub fn check_residual_probability(chain: &Chain, events: &[ChainEvent], effort: Effort) -> EngineResult<()> {
    if compute_truncated_probability(chain, events, effort)? > MAX_TRUNCATED_PROBABILITY {
        return Err(LimitExceeded::Paths.into());
    }
    Ok(())
}

/// Returns the probability that a trial is truncated, or the rules' error unless a failure has negligible probability.
pub fn compute_truncated_probability(chain: &Chain, events: &[ChainEvent], effort: Effort) -> EngineResult<f64> {
    if chain.is_complete() {
        return Ok(0.0);
    }
    let mut propagator = Propagator::<Moments>::without_rewards(chain, events.len(), effort.max_edge_visits());
    for &event in events {
        propagator.propagate_event(event)?;
        if let Some(error) = &chain.failure
            && propagator.terminal(Termination::Failed).mass() > NEGLIGIBLE_PROBABILITY
        {
            return Err(error.clone().into());
        }
    }
    Ok(propagator.terminal(Termination::Truncated).mass())
}

/// Finds the bounds of `tallies` that do not depend on how far loops are followed, by comparing their ranges in `chain`
/// with those in `probe`, which is the same chain explored to another depth.
///
/// More iterations of a reroll loop add no outcome, so both bounds are stable. A loop that counts its iterations moves
/// the maximum of each tally that reads the count.
pub fn find_stable_bounds(chain: &Chain, probe: &Chain, events: &[ChainEvent], tallies: Tallies) -> StableBounds {
    let max_cost = Effort::default().divide_by(4 * tallies.iter().count()).max_edge_visits();
    // A path that the rules could not finish hides the growth of any tally that varies.
    let has_hidden_outcomes = probe.has_unknown_outcomes || probe.failure.is_some();
    let mut stable = StableBounds::default();
    for tally in tallies.iter() {
        let Some(range) = compute_range(chain, events, tally, max_cost) else { continue };
        let Some(probe_range) = compute_range(probe, events, tally, max_cost) else { continue };
        if range.min == probe_range.min {
            stable.min = stable.min.with(tally);
        }
        let may_grow = probe.unbounded_tallies.contains(tally) || has_hidden_outcomes && range.min != range.max;
        if range.max == probe_range.max && !may_grow {
            stable.max = stable.max.with(tally);
        }
    }
    stable
}

/// Returns the moments of `tally` over the valid trials, or `None` if there are none or the cost exceeds `max_cost`.
fn compute_range(chain: &Chain, events: &[ChainEvent], tally: Tally, max_cost: u64) -> Option<Moments> {
    if !chain.raises_tally(tally) {
        return Some(Moments::initial());
    }
    let mut propagator =
        Propagator::<Moments>::new(chain, &chain.collect_signed_amounts(tally), events.len(), max_cost);
    events.iter().try_for_each(|&event| propagator.propagate_event(event)).ok()?;
    Some(propagator.merge_valid_trials()).filter(|moments| !moments.is_empty())
}

#[cfg(test)]
mod tests {
    use spellodds_core::rules::{BACKLASH, DOOM, RUIN, SUCCESS};

    use super::*;
    use crate::chain::fixtures::*;

    /// Creates a loop that is truncated after `depth` iterations. It always succeeds, adds its iteration count to
    /// backlash, and brings ruin after 6 or more iterations.
    fn create_counting_loop(depth: i32) -> Chain {
        let create_outcome = |count: i32| {
            let mut reward = vec![(SUCCESS, 1), (BACKLASH, count as u64)];
            reward.extend((count >= 6).then_some((RUIN, 1)));
            (0.5_f64.powi(count), reward, COMPLETED)
        };
        let outcomes = (1..=depth).map(create_outcome).chain([(0.5_f64.powi(depth), vec![], TRUNCATED)]);
        create_casting_chain(vec![outcomes.collect()])
    }

    #[test]
    fn bound_is_stable_unless_a_deeper_exploration_moves_it() {
        let tallies = [SUCCESS, BACKLASH, DOOM, RUIN].into_iter().collect();
        let stable = find_stable_bounds(&create_counting_loop(4), &create_counting_loop(8), &[CAST], tallies);
        assert_eq!(stable, StableBounds { min: tallies, max: [SUCCESS, DOOM].into_iter().collect() });
    }

    #[test]
    fn truncated_probability_must_be_negligible() {
        assert!(check_residual_probability(&create_counting_loop(29), &[CAST], Effort::default()).is_err());
        assert!(check_residual_probability(&create_counting_loop(30), &[CAST], Effort::default()).is_ok());
    }
}
