//! A roll that also reports statistics of the faces of its first dice.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ast::{DiceExpression, DicePool};
use super::die::Die;
use super::face_statistics::{FaceFold, FaceStatistic, FaceValues, JointPmf, compute_joint_pmf};
use super::roll::Roll;
use super::sample::DieRoller;
use crate::rules::Dice;

/// The probability given to the outcomes that are too rare to list. It is negligible, but not 0.
const TAIL_PROBABILITY: f64 = 1e-30;

/// A [`Roll`], and the statistics to report of its leftmost pool.
pub struct FaceRoll {
    roll: Roll,
    statistics: Vec<FaceStatistic>,
    first_pool: Option<FirstPool>,
    /// Every pool, from left to right.
    pools: Vec<Roll>,
}

struct FirstPool {
    pool: DicePool,
    count: Roll,
    single_die: Roll,
    /// Whether every statistic equals the pool's total, so that no face is needed.
    is_total_sufficient: bool,
    /// By number of dice. `None` if the distribution cannot be computed.
    joint_pmfs: Mutex<FxHashMap<usize, Option<Arc<OutcomeTree>>>>,
}

impl FaceRoll {
    /// Prepares `roll` to report `statistics`.
    pub fn new(roll: Roll, statistics: Vec<FaceStatistic>) -> Self {
        let pools = roll.expression().list_pools().into_iter().cloned().collect_vec();
        let first_pool = pools.first().map(|pool| FirstPool {
            count: Roll::new(pool.count.clone(), None),
            single_die: Roll::new(DicePool::new(DiceExpression::Constant(1), pool.die.clone()).into(), None),
            is_total_sufficient: pool.successes.is_none() && statistics.iter().all(|item| *item == FaceStatistic::Sum),
            joint_pmfs: Mutex::default(),
            pool: pool.clone(),
        });
        let pools = pools.into_iter().map(|pool| Roll::new(pool.into(), None)).collect();
        FaceRoll { roll, statistics, first_pool, pools }
    }

    /// Returns the roll of the first pool alone, if there is one and its total is the sum of its faces.
    pub fn get_summed_first_dice(&self) -> Option<&Roll> {
        self.first_pool.as_ref()?.pool.successes.is_none().then(|| &self.pools[0])
    }

    /// The statistics that it reports.
    pub fn statistics(&self) -> &[FaceStatistic] {
        &self.statistics
    }

    /// The length of the result of [`Self::roll`].
    pub fn value_count(&self) -> usize {
        1 + self.statistics.len()
    }

    /// Returns the roll's total, followed by each statistic. An enumerator follows each distinct result of the first
    /// pool once, and not each way that its dice can fall.
    pub fn roll(&self, dice: &mut impl Dice) -> FaceValues {
        let mut values = match &self.first_pool {
            None => FaceFold::new(&self.statistics).values,
            Some(first) if first.is_total_sufficient => {
                std::iter::repeat_n(dice.roll(&self.pools[0]), self.value_count()).collect()
            }
            Some(first) => first.roll_statistics(&self.statistics, dice),
        };
        let mut first_total = Some(values[0]);
        let mut later_pools = self.pools.iter().skip(1);
        values[0] = self.roll.expression().fold_pools(&mut |_| {
            first_total.take().or_else(|| later_pools.next().map(|pool| dice.roll(pool))).unwrap_or_default()
        });
        values
    }
}

impl FirstPool {
    fn roll_statistics(&self, statistics: &[FaceStatistic], dice: &mut impl Dice) -> FaceValues {
        let mut fold = FaceFold::new(statistics);
        let dice_count = self.count.as_constant().unwrap_or_else(|| dice.roll(&self.count));
        if dice_count >= crate::rules::OUT_OF_RANGE_TOTAL {
            dice.truncate_path();
            return fold.values;
        }
        if dice.is_enumerating()
            && let Some(tree) = self.get_outcome_tree(dice_count as usize, statistics)
        {
            return tree.select_outcome(dice).clone();
        }
        let faces = self.pool.sample_faces(dice_count, &mut SingleDieRoller { dice, single_die: &self.single_die });
        for face in faces.into_iter().sorted_unstable().rev() {
            fold.add_dice(&self.pool, statistics, face, 1);
        }
        fold.values
    }

    fn get_outcome_tree(&self, dice_count: usize, statistics: &[FaceStatistic]) -> Option<Arc<OutcomeTree>> {
        let mut cache = self.joint_pmfs.lock().unwrap_or_else(PoisonError::into_inner);
        let build_tree =
            || Some(Arc::new(OutcomeTree::new(compute_joint_pmf(&self.pool, dice_count, statistics).ok()?)));
        cache.entry(dice_count).or_insert_with(build_tree).clone()
    }
}

/// Rolls each die through [`Dice`].
struct SingleDieRoller<'a, D> {
    dice: &'a mut D,
    single_die: &'a Roll,
}

impl<D: Dice> DieRoller for SingleDieRoller<'_, D> {
    fn roll_die(&mut self, _die: &Die) -> i64 {
        self.dice.roll(self.single_die)
    }
}

/// A segment tree over the probabilities of the outcomes, so that one is selected by a logarithmic number of binary
/// chances. Node `index` has the children `2 * index` and `2 * index + 1`.
struct OutcomeTree {
    pmf: JointPmf,
    masses: Vec<f64>,
}

impl OutcomeTree {
    fn new(pmf: JointPmf) -> Self {
        let leaf_count = pmf.outcomes.len();
        let mut masses = vec![0.0; leaf_count];
        masses.extend(pmf.outcomes.iter().map(|&(_, chance)| chance));
        for index in (1..leaf_count).rev() {
            masses[index] = masses[2 * index] + masses[2 * index + 1];
        }
        OutcomeTree { pmf, masses }
    }

    fn select_outcome(&self, dice: &mut impl Dice) -> &FaceValues {
        let outcomes = &self.pmf.outcomes;
        if self.pmf.is_truncated && dice.chance(TAIL_PROBABILITY) {
            dice.truncate_path();
            return &outcomes[0].0;
        }
        let mut index = 1;
        while index < outcomes.len() {
            // The chance of the lighter child is asked for, so that it is never 1 minus a large one.
            let lighter = 2 * index + usize::from(self.masses[2 * index + 1] < self.masses[2 * index]);
            index = lighter ^ usize::from(!dice.chance(self.masses[lighter] / self.masses[index]));
        }
        &outcomes[index - outcomes.len()].0
    }
}
