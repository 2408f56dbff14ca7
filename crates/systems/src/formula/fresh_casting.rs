//! The exact probability that a first casting succeeds, by which a lineup is scored.
//!
//! The rules' own phases are enumerated breadth first, and equal states are merged after each call.

use std::collections::HashMap;

use spellodds_core::Error;
use spellodds_core::rules::{Dice, Keep, Roll, Rules, Tally, Throw, compute_binomial_pmf};

use super::{Formula, FormulaStage, FormulaState};

/// The remaining cost that scoring may use. One unit is one caster in one path, about 10 ns.
pub struct PathBudget(u64);

impl PathBudget {
    /// The cost of a path, apart from its casters.
    const PATH_COST: u64 = 8;

    pub fn new() -> Self {
        PathBudget(200_000_000)
    }

    /// Returns `None` if the budget is exhausted.
    pub fn charge_path(&mut self, caster_count: usize) -> Option<()> {
        self.0 = self.0.checked_sub(Self::PATH_COST + caster_count as u64)?;
        Some(())
    }
}

/// The maximum number of states after one call, which bounds memory.
const MAX_FRONTIER_LEN: usize = 100_000;

impl Formula {
    /// Returns the probability that the current lineup succeeds from the initial state, or `None` if that exceeds
    /// `budget` or [`MAX_FRONTIER_LEN`].
    pub(super) fn compute_fresh_success(&self, budget: &mut PathBudget) -> Option<f64> {
        let mut success_probability = 0.0;
        let mut frontier = vec![(self.start(), 1.0)];
        let mut indices: HashMap<FormulaState, usize> = HashMap::new();
        let mut dice = PathDice::default();
        while !frontier.is_empty() {
            for (state, state_probability) in std::mem::take(&mut frontier) {
                loop {
                    budget.charge_path(self.casters.len())?;
                    let mut successor = state.clone();
                    self.cast(&mut successor, &mut dice);
                    let probability = state_probability * dice.compute_path_probability();
                    if let FormulaStage::Resolution { is_success, .. } = successor.stage {
                        success_probability += if is_success { probability } else { 0.0 };
                    } else if let Some(&index) = indices.get(&successor) {
                        frontier[index].1 += probability;
                    } else if frontier.len() < MAX_FRONTIER_LEN {
                        indices.insert(successor.clone(), frontier.len());
                        frontier.push((successor, probability));
                    } else {
                        return None;
                    }
                    if !dice.advance_path() {
                        break;
                    }
                }
            }
            indices.clear();
        }
        Some(success_probability)
    }
}

/// Dice that enumerate the paths through one call, depth first.
#[derive(Default)]
struct PathDice {
    /// For each roll of the current path, its unvisited results with their probabilities. The last is the current one.
    pending_results: Vec<Vec<(u32, f64)>>,
    roll_index: usize,
}

impl PathDice {
    /// Returns the current path's result of the next roll. `list_results` is called on the roll's first visit.
    fn select_result(&mut self, list_results: impl FnOnce() -> Vec<(u32, f64)>) -> u32 {
        if self.roll_index == self.pending_results.len() {
            let mut results = list_results();
            results.retain(|&(_, probability)| probability > 0.0);
            self.pending_results.push(results);
        }
        self.roll_index += 1;
        self.pending_results[self.roll_index - 1].last().map_or(0, |&(result, _)| result)
    }

    fn compute_path_probability(&self) -> f64 {
        self.pending_results.iter().filter_map(|results| results.last()).map(|(_, probability)| probability).product()
    }

    /// Moves to the next path. Returns false, and is ready for another call, after the last.
    fn advance_path(&mut self) -> bool {
        self.roll_index = 0;
        while self.pending_results.pop_if(|results| results.len() <= 1).is_some() {}
        self.pending_results.last_mut().and_then(Vec::pop).is_some()
    }
}

/// The phases roll only a d20 and lapses. Damage belongs to the resolution, which is never entered.
impl Dice for PathDice {
    fn throw<M: PartialEq>(&mut self, throw: Throw, classify: impl Fn(u32) -> M) -> u32 {
        let Throw::Die(sides, keep) = throw else { unreachable!("a check rolls a d20") };
        self.select_result(|| {
            let mut results: Vec<(u32, f64)> = Vec::with_capacity(4);
            for face in 1..=sides {
                let pair_count = match keep {
                    Keep::Only => sides,
                    Keep::Higher => 2 * face - 1,
                    Keep::Lower => 2 * (sides - face) + 1,
                };
                let probability = f64::from(pair_count) / f64::from(sides * sides);
                match results.last_mut() {
                    Some((previous_face, sum)) if classify(*previous_face) == classify(face) => *sum += probability,
                    _ => results.push((face, probability)),
                }
            }
            results
        })
    }

    fn count_successes(&mut self, trial_count: u32, chance: f64) -> u32 {
        if chance >= 1.0 {
            return trial_count;
        }
        self.select_result(|| (0..).zip(compute_binomial_pmf(trial_count as usize, chance / (1.0 - chance))).collect())
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.select_result(|| vec![(0, 1.0 - chance), (1, chance)]) == 1
    }

    fn is_enumerating(&self) -> bool {
        true
    }

    fn roll(&mut self, _roll: &Roll) -> i64 {
        unreachable!("the phases roll no damage")
    }

    fn roll_up_to(&mut self, _roll: &Roll, _roll_count: u32, _saturation: u32) -> u32 {
        unreachable!("the phases roll no damage")
    }

    fn add(&mut self, _tally: Tally, _amount: u32) {}

    fn get_tally_total(&self, _tally: Tally) -> u64 {
        0
    }

    fn wants(&self, _tally: Tally) -> bool {
        false
    }

    fn fail(&mut self, error: Error) {
        unreachable!("the phases cannot fail: {error}")
    }
}
