//! Statistics of the faces of one pool, and their joint distribution by dynamic programming over the faces.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::ast::DicePool;
use super::budget::{Budgeted, OperationBudget, PmfTooLarge};
use super::evaluate::{apply_modifier, count_explosions};
use super::order_statistics::intersect_ranks;
use super::pmf::{Pmf, compute_binomial_pmf};

/// The budget of one joint distribution, and the cost of one transition of its dynamic program.
const JOINT_BUDGET: u64 = 400_000_000;
const TRANSITION_COST: usize = 40;

/// A function of the faces of a pool after every modifier but `cs` and `df`. It is 0 for an empty pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FaceStatistic {
    /// The sum of the faces.
    Sum,
    /// The highest face.
    Highest,
    /// The lowest face.
    Lowest,
    /// The size of the largest set of equal faces.
    Matches,
    /// The number of faces in any of these ranges.
    Count(Vec<RangeInclusive<i64>>),
}

/// A pool's total, followed by the value of each requested statistic.
pub type FaceValues = SmallVec<i64, 4>;

/// The statistics of the dice folded so far, in descending order of face.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FaceFold {
    pub values: FaceValues,
    has_dice: bool,
    /// The last face and the number of dice that show it. Tracked only for [`FaceStatistic::Matches`].
    run: (i64, i64),
}

impl FaceFold {
    pub fn new(statistics: &[FaceStatistic]) -> Self {
        FaceFold { values: (0..=statistics.len()).map(|_| 0).collect(), has_dice: false, run: (0, 0) }
    }

    /// Adds `dice_count` dice that show `face`, which must not exceed any earlier face.
    pub fn add_dice(&mut self, pool: &DicePool, statistics: &[FaceStatistic], face: i64, dice_count: i64) {
        if dice_count == 0 {
            return;
        }
        self.values[0] += dice_count * pool.score_face(face);
        for (value, statistic) in self.values[1..].iter_mut().zip(statistics) {
            match statistic {
                FaceStatistic::Sum => *value += dice_count * face,
                FaceStatistic::Highest if self.has_dice => {}
                FaceStatistic::Highest | FaceStatistic::Lowest => *value = face,
                FaceStatistic::Matches => {
                    self.run = (face, dice_count + if self.run.0 == face { self.run.1 } else { 0 });
                    *value = self.run.1.max(*value);
                }
                FaceStatistic::Count(ranges) => {
                    *value += dice_count * i64::from(ranges.iter().any(|range| range.contains(&face)));
                }
            }
        }
        self.has_dice = true;
    }
}

/// The joint distribution of a pool's total and statistics.
pub struct JointPmf {
    /// In ascending order, each with its probability.
    pub outcomes: Vec<(FaceValues, f64)>,
    /// Whether an explosion has outcomes that are too rare to list.
    pub is_truncated: bool,
}

type WeightMap<K> = IndexMap<K, f64, FxBuildHasher>;

/// A face before the clamps that follow `!` or a selection.
struct WeightedFace {
    clamped: i64,
    /// 1 if the face adds a die with `!`, and otherwise 0.
    group: usize,
    chance: f64,
}

/// Computes the joint distribution for `dice_count` dice of `pool`. Fails if it exceeds the budget, or if dice are
/// rolled again after a selection.
///
/// The dice are `dice_count` that end a run of explosions and a negative binomial number that explode. Given that
/// number, each group is multinomial, and so is a chain of binomials over its faces.
pub fn compute_joint_pmf(pool: &DicePool, dice_count: usize, statistics: &[FaceStatistic]) -> Budgeted<JointPmf> {
    if pool.after_selection.iter().any(|modifier| modifier.trigger_faces(&pool.die).is_some()) {
        return Err(PmfTooLarge);
    }
    let budget = &mut OperationBudget::new(JOINT_BUDGET);
    let mut die_pmf = Pmf::from_die(&pool.die, budget)?;
    let mut modifiers = pool.modifiers().peekable();
    for modifier in modifiers.peeking_take_while(|modifier| !modifier.adds_dice()) {
        die_pmf = apply_modifier(modifier, &pool.die, &die_pmf, &die_pmf, |face| face, budget)?;
    }
    let trigger = modifiers.next().and_then(|explosion| explosion.trigger_faces(&pool.die));
    let clamps = modifiers.collect_vec();
    let faces = die_pmf.totals().rev().map(|(face, chance)| WeightedFace {
        clamped: clamps.iter().fold(face, |face, clamp| clamp.clamp_face(face)),
        group: trigger.is_some_and(|trigger| trigger.contains(face)).into(),
        chance,
    });
    let faces = faces.collect_vec();
    let exploded_counts = match trigger {
        Some(trigger) => {
            count_explosions(trigger, &die_pmf, budget)?.compound_sum(&Pmf::constant(dice_count as i64), budget)?
        }
        None => Pmf::constant(0),
    };

    let mut outcomes: WeightMap<FaceValues> = WeightMap::default();
    for (exploded_count, count_chance) in exploded_counts.totals() {
        for ((_, fold), chance) in fold_faces(pool, &faces, [dice_count, exploded_count as usize], statistics, budget)?
        {
            *outcomes.entry(fold.values).or_default() += count_chance * chance;
        }
    }
    outcomes.retain(|_, chance| *chance > 0.0);
    outcomes.sort_unstable_keys();
    let is_truncated = [die_pmf.lowest(), die_pmf.highest(), exploded_counts.highest()].contains(&None);
    Ok(JointPmf { outcomes: outcomes.into_iter().collect(), is_truncated })
}

/// Distributes `group_sizes` dice over `faces`. A state is the number of dice left in each group, and the fold.
fn fold_faces(
    pool: &DicePool,
    faces: &[WeightedFace],
    group_sizes: [usize; 2],
    statistics: &[FaceStatistic],
    budget: &mut OperationBudget,
) -> Budgeted<WeightMap<([usize; 2], FaceFold)>> {
    let pool_size = group_sizes[0] + group_sizes[1];
    let kept_ranks = pool.kept_ranks(pool_size);
    let mut states = WeightMap::from_iter([((group_sizes, FaceFold::new(statistics)), 1.0)]);
    for (index, face) in faces.iter().enumerate() {
        let lower_faces = faces[index + 1..].iter().filter(|lower| lower.group == face.group);
        let lower_chance: f64 = lower_faces.map(|lower| lower.chance).sum();
        for ((remaining, fold), state_chance) in std::mem::take(&mut states) {
            let available = remaining[face.group];
            let counts = if lower_chance > 0.0 {
                compute_binomial_pmf(available, face.chance / lower_chance).into_iter().enumerate().collect_vec()
            } else {
                vec![(available, 1.0)]
            };
            budget.charge(counts.len(), TRANSITION_COST)?;
            for (count, chance) in counts {
                let kept_count = intersect_ranks(&kept_ranks, pool_size - remaining[0] - remaining[1], count).len();
                let mut successor = (remaining, fold.clone());
                successor.0[face.group] -= count;
                successor.1.add_dice(pool, statistics, face.clamped, kept_count as i64);
                *states.entry(successor).or_default() += state_chance * chance;
            }
        }
    }
    Ok(states)
}
