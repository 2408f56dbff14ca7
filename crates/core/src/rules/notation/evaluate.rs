//! Computes the PMF of an expression bottom-up, without enumerating rolls.

use std::ops::Range;

use smallvec::SmallVec;

use super::ast::{DiceExpression, DiceOperator, DicePool, TermSign};
use super::budget::{Budgeted, OperationBudget};
use super::die::Die;
use super::modifier::{DieModifier, Extremum, FaceRange};
use super::order_statistics::{ScoredFace, intersect_ranks, sum_kept_dice};
use super::pmf::{Pmf, PmfAccumulator, TRUNCATION_TOLERANCE, UNBOUNDED, compute_binomial_pmf};

impl DiceExpression {
    pub fn evaluate(&self, budget: &mut OperationBudget) -> Budgeted<Pmf> {
        match self {
            Self::Constant(value) => Ok(Pmf::constant(*value)),
            Self::Pool(pool) => PoolEvaluator::new(pool).evaluate(budget),
            Self::Sum(terms, constant) => terms.iter().try_fold(Pmf::constant(*constant), |sum, (sign, term)| {
                let term = term.evaluate(budget)?;
                let signed_term = if *sign == TermSign::Plus { term } else { term.negate() };
                Ok(sum.convolve(&signed_term, budget)?.truncate_upper_tail())
            }),
            Self::Binary(operator, operands) => {
                let left = operands[0].evaluate(budget)?;
                let right = operands[1].evaluate(budget)?;
                match operator {
                    DiceOperator::Compare(comparator) => left.compare(*comparator, &right, budget),
                    _ => left.combine(&right, |left, right| operator.apply(left, right), budget),
                }
            }
            Self::Extremum(extremum, operands) => {
                // min(a, b) = -max(-a, -b).
                let orient = |pmf: Pmf| if *extremum == Extremum::Highest { pmf } else { pmf.negate() };
                let mut maximum = orient(operands[0].evaluate(budget)?);
                for operand in &operands[1..] {
                    maximum = maximum.maximum(&orient(operand.evaluate(budget)?), budget)?;
                }
                Ok(orient(maximum))
            }
        }
    }
}

/// Applies `modifier` to one `die` whose value is distributed as `current`, where a new roll is distributed as `fresh`.
/// Returns the PMF of the sum of `score` over that die and any dice that it adds.
pub fn apply_modifier(
    modifier: DieModifier,
    die: &Die,
    current: &Pmf,
    fresh: &Pmf,
    score: impl Fn(i64) -> i64,
    budget: &mut OperationBudget,
) -> Budgeted<Pmf> {
    let Some(trigger) = modifier.trigger_faces(die) else {
        return current.map(|face| score(modifier.clamp_face(face)), budget);
    };
    let is_final = |face: i64| !trigger.contains(face);
    let mut result = PmfAccumulator::default();
    if current.chance_that(is_final) > 0.0 {
        result.add_shifted(&current.filter(is_final, 1.0, budget)?.map(&score, budget)?, 0, 1.0, budget)?;
    }
    let trigger_chance = current.chance_that(|face| trigger.contains(face));
    if trigger_chance > 0.0 {
        let last_roll = match modifier {
            DieModifier::RerollOnce(_) => fresh.map(&score, budget)?,
            _ => fresh.condition(is_final, budget)?.map(&score, budget)?,
        };
        if modifier.is_explosion() {
            let exploded_rolls = sum_exploded_rolls(trigger, current, fresh, &score, budget)?;
            result.add_convolution(&last_roll, &exploded_rolls, trigger_chance, budget)?;
        } else {
            result.add_shifted(&last_roll, 0, trigger_chance, budget)?;
        }
    }
    Ok(result.finish())
}

/// The PMF of the total score of the rolls that explode, given that the first does: a compound geometric sum.
fn sum_exploded_rolls(
    trigger: FaceRange,
    current: &Pmf,
    fresh: &Pmf,
    score: impl Fn(i64) -> i64,
    budget: &mut OperationBudget,
) -> Budgeted<Pmf> {
    let later_counts = count_explosions(trigger, fresh, budget)?;
    let later_roll = fresh.condition(|face| trigger.contains(face), budget)?.map(&score, budget)?;
    // The support of `current` is within that of `fresh`, so the first roll has the same constant score.
    if let Some(roll_score) = later_roll.as_constant() {
        return later_counts.map(|later_count| (1 + later_count) * roll_score, budget);
    }
    let first_roll = current.condition(|face| trigger.contains(face), budget)?.map(&score, budget)?;
    Ok(later_roll.compound_sum(&later_counts, budget)?.convolve(&first_roll, budget)?.truncate_upper_tail())
}

/// The geometric PMF of the number of consecutive rolls of `fresh` that fall in `trigger`.
pub fn count_explosions(trigger: FaceRange, fresh: &Pmf, budget: &mut OperationBudget) -> Budgeted<Pmf> {
    let explosion_chance = fresh.chance_that(|face| trigger.contains(face));
    let stop_chance = fresh.chance_that(|face| !trigger.contains(face));
    let zero = Pmf::constant(0);
    let mut counts = PmfAccumulator::default();
    let mut tail_mass = 1.0;
    for count in 0.. {
        counts.add_shifted(&zero, count, tail_mass * stop_chance, budget)?;
        tail_mass *= explosion_chance;
        if tail_mass < TRUNCATION_TOLERANCE {
            break;
        }
    }
    Ok(counts.finish().extend_support((explosion_chance > 0.0).then_some(UNBOUNDED)))
}

/// A pool whose modifiers are cut after `!`. Only clamps can follow that. They are monotonic, so they commute with
/// keeping and dropping, and are applied when a die is scored.
struct PoolEvaluator<'a> {
    pool: &'a DicePool,
    before_selection: &'a [DieModifier],
    after_selection: &'a [DieModifier],
    final_clamps: SmallVec<DieModifier, 2>,
}

/// The faces of one die in descending order, partitioned by the range that explodes with `!`. Each die of the pool
/// gives a run of `exploding` dice and then one that is `above` or `below`, all independent. A sorted pool is
/// therefore three independent sorted groups. Without `!`, all faces are `below`.
struct FacePartition {
    above: Vec<ScoredFace>,
    exploding: Vec<ScoredFace>,
    below: Vec<ScoredFace>,
    /// The length of one run of `exploding` dice.
    run_lengths: Pmf,
}

impl<'a> PoolEvaluator<'a> {
    fn new(pool: &'a DicePool) -> Self {
        let cut_index = pool.modifiers().position(DieModifier::adds_dice).map_or(usize::MAX, |index| index + 1);
        let before_len = cut_index.min(pool.before_selection.len());
        let after_len = (cut_index - before_len).min(pool.after_selection.len());
        PoolEvaluator {
            pool,
            before_selection: &pool.before_selection[..before_len],
            after_selection: &pool.after_selection[..after_len],
            final_clamps: pool.modifiers().skip(cut_index).collect(),
        }
    }

    fn evaluate(&self, budget: &mut OperationBudget) -> Budgeted<Pmf> {
        let counts = self.pool.count.evaluate(budget)?;
        let unmodified = Pmf::from_die(&self.pool.die, budget)?;
        if !self.pool.selections.is_empty() {
            return self.evaluate_with_selection(unmodified, &counts, budget);
        }
        let die_score = match self.before_selection.split_last() {
            Some((&last, earlier)) if last.adds_dice() => {
                let fresh = self.apply_modifiers(unmodified, earlier, budget)?;
                apply_modifier(last, &self.pool.die, &fresh, &fresh, |face| self.score_face(face), budget)?
            }
            _ => self.score_pmf(self.apply_modifiers(unmodified, self.before_selection, budget)?, budget)?,
        };
        die_score.compound_sum(&counts, budget)
    }

    fn score_face(&self, face: i64) -> i64 {
        self.pool.score_face(self.final_clamps.iter().fold(face, |face, clamp| clamp.clamp_face(face)))
    }

    /// Scores a die that has not passed through `!`, and so has no final clamps.
    fn score_pmf(&self, faces: Pmf, budget: &mut OperationBudget) -> Budgeted<Pmf> {
        if self.pool.successes.is_some() { faces.map(|face| self.score_face(face), budget) } else { Ok(faces) }
    }

    fn apply_modifiers(&self, faces: Pmf, modifiers: &[DieModifier], budget: &mut OperationBudget) -> Budgeted<Pmf> {
        modifiers.iter().try_fold(faces, |faces, &modifier| {
            apply_modifier(modifier, &self.pool.die, &faces, &faces, |face| face, budget)
        })
    }

    fn evaluate_with_selection(&self, unmodified: Pmf, counts: &Pmf, budget: &mut OperationBudget) -> Budgeted<Pmf> {
        let (faces, partition) = match self.before_selection.split_last() {
            Some((&last, earlier))
                if let Some(trigger) = last.trigger_faces(&self.pool.die)
                    && last.adds_dice() =>
            {
                let faces = self.apply_modifiers(unmodified, earlier, budget)?;
                let partition = self.partition_exploding_faces(&faces, trigger, budget)?;
                (faces, partition)
            }
            _ => {
                let faces = self.apply_modifiers(unmodified, self.before_selection, budget)?;
                let below = self.score_kept_faces(&faces, budget)?;
                let run_lengths = Pmf::constant(0);
                (faces, FacePartition { above: Vec::new(), exploding: Vec::new(), below, run_lengths })
            }
        };

        let mut total = PmfAccumulator::default();
        for (count, chance) in counts.totals() {
            total.add_shifted(&self.sum_partitioned_pool(&partition, count as usize, budget)?, 0, chance, budget)?;
        }
        let mut total = total.finish();

        let [max_stored_kept, max_kept] =
            [counts.last(), counts.bounds()[1]].map(|count| self.pool.kept_ranks(count as usize).len());
        if max_kept > max_stored_kept {
            total = total.extend_support(list_repeated_bounds(partition.above.iter().chain(&partition.below)));
        }
        if max_stored_kept > 0 {
            total = total.extend_support(self.list_truncated_face_bounds(&faces));
        }
        Ok(total)
    }

    fn partition_exploding_faces(
        &self,
        faces: &Pmf,
        trigger: FaceRange,
        budget: &mut OperationBudget,
    ) -> Budgeted<FacePartition> {
        let score = |(face, weight)| ScoredFace { weight, score: Pmf::constant(self.score_face(face)) };
        let final_faces = faces.condition(|face| !trigger.contains(face), budget)?;
        Ok(FacePartition {
            above: final_faces.totals().rev().filter(|&(face, _)| face > trigger.max).map(score).collect(),
            exploding: faces.totals().rev().filter(|&(face, _)| trigger.contains(face)).map(score).collect(),
            below: final_faces.totals().rev().filter(|&(face, _)| face < trigger.min).map(score).collect(),
            run_lengths: count_explosions(trigger, faces, budget)?,
        })
    }

    /// Scores each of `faces` in descending order, through the modifiers that follow the selection.
    fn score_kept_faces(&self, faces: &Pmf, budget: &mut OperationBudget) -> Budgeted<Vec<ScoredFace>> {
        // Element `index` is the PMF of a new roll that modifier `index` makes.
        let mut fresh_rolls = vec![faces.clone()];
        for index in 1..self.after_selection.len() {
            let previous = fresh_rolls[index - 1].clone();
            fresh_rolls.push(self.apply_modifiers(previous, &self.after_selection[index - 1..index], budget)?);
        }
        let scored_faces = faces
            .totals()
            .rev()
            .map(|(face, weight)| Ok(ScoredFace { weight, score: self.score_kept_face(face, &fresh_rolls, budget)? }));
        scored_faces.collect()
    }

    fn score_kept_face(&self, face: i64, fresh_rolls: &[Pmf], budget: &mut OperationBudget) -> Budgeted<Pmf> {
        let mut current = Pmf::constant(face);
        for (&modifier, fresh) in self.after_selection.iter().zip(fresh_rolls) {
            if modifier.adds_dice() {
                return apply_modifier(modifier, &self.pool.die, &current, fresh, |face| self.score_face(face), budget);
            }
            current = apply_modifier(modifier, &self.pool.die, &current, fresh, |face| face, budget)?;
        }
        self.score_pmf(current, budget)
    }

    /// Returns ±[`UNBOUNDED`] for each truncated tail of `faces` that scores differently from the last stored face.
    fn list_truncated_face_bounds(&self, faces: &Pmf) -> impl Iterator<Item = i64> {
        let score = |face: i64| {
            self.score_face(self.after_selection.iter().fold(face, |face, modifier| modifier.clamp_face(face)))
        };
        let tails = faces.bounds().into_iter().zip([faces.first(), faces.last()]);
        let directions = tails.map(move |(bound, stored)| (score(bound) - score(stored)).signum());
        directions.filter(|&direction| direction != 0).map(|direction| direction * UNBOUNDED)
    }

    /// The PMF of the kept total of `dice_count` dice and the dice that they add, as a mixture over the group sizes.
    fn sum_partitioned_pool(
        &self,
        partition: &FacePartition,
        dice_count: usize,
        budget: &mut OperationBudget,
    ) -> Budgeted<Pmf> {
        let exploded_counts = partition.run_lengths.compound_sum(&Pmf::constant(dice_count as i64), budget)?;
        let mut total = PmfAccumulator::default();
        let mut is_kept_count_unbounded = false;
        for (above_count, above_chance) in partition.list_above_counts(dice_count) {
            let below_count = dice_count - above_count;
            let split_ranks = |exploded_count: i64| -> [Range<usize>; 3] {
                let exploded_count = exploded_count as usize;
                let ranks = self.pool.kept_ranks(dice_count + exploded_count);
                [(0, above_count), (above_count, exploded_count), (above_count + exploded_count, below_count)]
                    .map(|(offset, len)| intersect_ranks(&ranks, offset, len))
            };
            // The kept ranks of the final dice are usually the same for consecutive values of `exploded_count`.
            let mut cached_ranks = [0..0, 0..0];
            let mut final_sum = Pmf::constant(0);
            for (exploded_count, chance) in exploded_counts.totals() {
                let [above_ranks, exploded_ranks, below_ranks] = split_ranks(exploded_count);
                if [&above_ranks, &below_ranks] != cached_ranks.each_ref() {
                    cached_ranks = [above_ranks.clone(), below_ranks.clone()];
                    final_sum = sum_kept_dice(&partition.below, below_count, below_ranks, budget)?;
                    if !above_ranks.is_empty() {
                        let above_sum = sum_kept_dice(&partition.above, above_count, above_ranks, budget)?;
                        final_sum = final_sum.convolve(&above_sum, budget)?;
                    }
                }
                let exploded_sum =
                    sum_kept_dice(&partition.exploding, exploded_count as usize, exploded_ranks, budget)?;
                total.add_convolution(&final_sum, &exploded_sum, chance * above_chance, budget)?;
            }
            let [_, max_ranks, _] = split_ranks(exploded_counts.bounds()[1]);
            let [_, max_stored_ranks, _] = split_ranks(exploded_counts.last());
            is_kept_count_unbounded |= max_ranks.len() > max_stored_ranks.len();
        }
        let total = total.finish();
        Ok(if is_kept_count_unbounded {
            total.extend_support(list_repeated_bounds(&partition.exploding))
        } else {
            total
        })
    }
}

impl FacePartition {
    /// The binomial PMF of how many of `dice_count` final dice show a face of `above`.
    fn list_above_counts(&self, dice_count: usize) -> Vec<(usize, f64)> {
        if self.above.is_empty() {
            return vec![(0, 1.0)];
        } else if self.below.is_empty() {
            return vec![(dice_count, 1.0)];
        }
        let [above, below] = [&self.above, &self.below].map(|faces| faces.iter().map(|face| face.weight).sum::<f64>());
        compute_binomial_pmf(dice_count, above / below).into_iter().enumerate().collect()
    }
}

/// Returns ±[`UNBOUNDED`] for each direction in which an unbounded number of dice with these faces can move a total.
fn list_repeated_bounds<'a>(faces: impl IntoIterator<Item = &'a ScoredFace>) -> impl Iterator<Item = i64> {
    let scores = faces.into_iter().flat_map(|face| face.score.bounds());
    scores.filter(|&score| score != 0).map(|score| score.signum() * UNBOUNDED)
}
