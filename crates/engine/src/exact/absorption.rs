//! The expected total reward until absorption, in a chain whose cycle of days repeats until the trial ends.

use spellodds_core::rules::Tally;

use super::accumulator::Accumulator;
use super::moments::Moments;
use super::propagate::Propagator;
use crate::chain::{BoundaryId, Chain, ChainEvent, Edge, Stage, Termination};
use crate::limits::{Effort, EngineResult, LimitExceeded};
use crate::options::Options;

/// Up to this number of states at the start of a cycle, their linear system is solved directly.
const MAX_EQUATION_COUNT: usize = 200;
/// With more states, cycles are iterated until at most this probability is unabsorbed.
const ITERATION_TOLERANCE: f64 = 1e-14;

/// A chain that was explored for `learning` followed by `cycle_count` repeats of `cycle`.
pub struct AbsorbingChain<'a> {
    pub chain: &'a Chain,
    pub learning: &'a [ChainEvent],
    pub cycle: &'a [ChainEvent],
    pub cycle_count: usize,
    pub effort: Effort,
    pub options: &'a Options,
}

/// The effect of one cycle, from one state.
struct AbsorptionEquation {
    /// The probability of each state at the start of the next cycle.
    transition_probabilities: Vec<f64>,
    absorption_probability: f64,
    mean_reward: f64,
}

impl AbsorbingChain<'_> {
    /// Returns the mean of `tally`, or `None` unless every trial ends with `absorbing_tally` raised.
    pub fn compute_mean(&self, tally: Tally, absorbing_tally: Tally) -> EngineResult<Option<f64>> {
        let Some(cycle_starts) = self.find_cycle_starts(absorbing_tally)? else { return Ok(None) };
        let is_absorbable = self.find_absorbable_states()?;
        if !cycle_starts.iter().all(|&boundary| is_absorbable[boundary]) {
            return Ok(None);
        }
        let mut propagator = self.propagate_learning(tally)?;
        if cycle_starts.len() <= MAX_EQUATION_COUNT {
            return Ok(Some(solve_equations(self.build_equations(&mut propagator, &cycle_starts)?)));
        }
        while propagator.boundaries.total_mass() > ITERATION_TOLERANCE {
            self.propagate_events(&mut propagator, self.cycle)?;
        }
        Ok(Some(propagator.merge_valid_trials().mean()))
    }

    fn propagate_events(&self, propagator: &mut Propagator<'_, Moments>, events: &[ChainEvent]) -> EngineResult<()> {
        self.options.check_cancelled()?;
        Ok(events.iter().try_for_each(|&event| propagator.propagate_event(event))?)
    }

    fn propagate_learning(&self, tally: Tally) -> EngineResult<Propagator<'_, Moments>> {
        let amounts = self.chain.collect_signed_amounts(tally);
        let event_count = self.cycle.len() * self.cycle_count;
        let mut propagator = Propagator::new(self.chain, &amounts, event_count, self.effort.max_edge_visits() / 2);
        self.propagate_events(&mut propagator, self.learning)?;
        Ok(propagator)
    }

    /// Returns every state in which a cycle can start, or `None` if a trial can end without raising `absorbing_tally`.
    fn find_cycle_starts(&self, absorbing_tally: Tally) -> EngineResult<Option<Vec<BoundaryId>>> {
        let mut propagator = self.propagate_learning(absorbing_tally)?;
        let mut is_start = vec![false; self.chain.boundary_count];
        for _ in 1..self.cycle_count {
            if propagator.terminal(Termination::Completed).min == 0 {
                return Ok(None);
            }
            let mut has_new_start = false;
            for (boundary, _) in propagator.boundaries.iter() {
                has_new_start |= !std::mem::replace(&mut is_start[boundary], true);
            }
            if !has_new_start {
                return Ok(Some((0..is_start.len()).map(BoundaryId::new).filter(|&id| is_start[id]).collect()));
            }
            self.propagate_events(&mut propagator, self.cycle)?;
        }
        Err(LimitExceeded::Length.into())
    }

    /// Returns, for each boundary state, whether a trial that starts a cycle there can end. This is backward
    /// reachability, iterated to a fixed point.
    fn find_absorbable_states(&self) -> EngineResult<Vec<bool>> {
        let mut is_absorbable = vec![false; self.chain.boundary_count];
        let mut cost = 0;
        loop {
            let previous = is_absorbable.clone();
            for stage in self.cycle.iter().rev().map(|&event| self.chain.stage(event)) {
                is_absorbable = self.find_absorbable_entries(stage, &is_absorbable);
                cost += (stage.node_range.len() + is_absorbable.len()) as u64;
            }
            if is_absorbable == previous {
                return Ok(is_absorbable);
            }
            if cost > self.effort.max_edge_visits() {
                return Err(LimitExceeded::Length.into());
            }
        }
    }

    /// Returns which boundary states are absorbable before `stage`, given which are absorbable after it.
    fn find_absorbable_entries(&self, stage: &Stage, is_absorbable_after: &[bool]) -> Vec<bool> {
        let mut is_absorbable = vec![false; stage.node_range.len()];
        let mut needs_sweep = true;
        while std::mem::take(&mut needs_sweep) {
            for node in stage.nodes().rev() {
                let can_end = self.chain.graph.edges_of(node).iter().any(|&edge| match edge {
                    Edge::SameStep(to) | Edge::NextStep(to) => is_absorbable[stage.offset_of(to)],
                    Edge::Boundary(to) => is_absorbable_after[to],
                    Edge::Terminal(termination) => termination == Termination::Completed,
                });
                let has_changed = std::mem::replace(&mut is_absorbable[stage.offset_of(node)], can_end) != can_end;
                needs_sweep |= has_changed && self.chain.has_cycles;
            }
        }
        stage.entries.iter().map(|entry| entry.is_some_and(|node| is_absorbable[stage.offset_of(node)])).collect()
    }

    /// Returns one equation for each of `cycle_starts`, and a last one for the current distribution of `propagator`.
    fn build_equations(
        &self,
        propagator: &mut Propagator<'_, Moments>,
        cycle_starts: &[BoundaryId],
    ) -> EngineResult<Vec<AbsorptionEquation>> {
        let read_equation = |propagator: &mut Propagator<'_, Moments>| AbsorptionEquation {
            transition_probabilities: cycle_starts.iter().map(|id| propagator.boundaries.mass_at(id.index())).collect(),
            absorption_probability: propagator.terminal(Termination::Completed).mass(),
            mean_reward: propagator.merge_valid_trials().mean(),
        };
        let initial_equation = read_equation(propagator);
        let mut equations = Vec::new();
        for &start in cycle_starts {
            propagator.restart_from(start);
            self.propagate_events(propagator, self.cycle)?;
            equations.push(read_equation(propagator));
        }
        equations.push(initial_equation);
        Ok(equations)
    }
}

/// Returns the expected total reward of the last equation, by Grassmann–Taksar–Heyman state elimination. The
/// probability of leaving a state is a sum, never 1 minus that of staying, so a tiny absorption probability loses no
/// precision.
fn solve_equations(mut equations: Vec<AbsorptionEquation>) -> f64 {
    let state_count = equations.len() - 1;
    for state in 0..state_count {
        let (eliminated, remaining) = equations.split_at_mut(state + 1);
        let pivot = &eliminated[state];
        let pivot_transitions = &pivot.transition_probabilities[state + 1..];
        let exit_probability = pivot.absorption_probability + pivot_transitions.iter().sum::<f64>();
        for row in remaining.iter_mut().filter(|row| row.transition_probabilities[state] > 0.0) {
            let mean_visits = row.transition_probabilities[state] / exit_probability;
            for (probability, onward) in row.transition_probabilities[state + 1..].iter_mut().zip(pivot_transitions) {
                *probability += mean_visits * onward;
            }
            row.absorption_probability += mean_visits * pivot.absorption_probability;
            row.mean_reward += mean_visits * pivot.mean_reward;
        }
    }
    equations[state_count].mean_reward
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elimination_keeps_precision_with_a_tiny_absorption_probability() {
        // Two states alternate, and only the second is absorbed: x0 = 1 + x1 and x1 = 1 + (1 − p) x0, so x0 = 2 / p.
        let rows = [([0.0, 1.0], 0.0, 1.0), ([1.0 - 1e-18, 0.0], 1e-18, 1.0), ([1.0, 0.0], 0.0, 0.0)];
        let equations = rows.map(|(transitions, absorption_probability, mean_reward)| AbsorptionEquation {
            transition_probabilities: transitions.into(),
            absorption_probability,
            mean_reward,
        });
        assert!((solve_equations(equations.into()) / 2e18 - 1.0).abs() < 1e-14);
    }
}
