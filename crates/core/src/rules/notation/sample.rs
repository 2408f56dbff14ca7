//! Rolls an expression die by die, applying each modifier literally.

use smallvec::SmallVec;

use super::ast::{DiceExpression, DicePool};
use super::die::Die;
use super::modifier::DieModifier;

/// A source of single die rolls.
pub trait DieRoller {
    /// Rolls `die` once, and returns the face.
    fn roll_die(&mut self, die: &Die) -> i64;
}

type RolledFaces = SmallVec<i64, 16>;

impl DiceExpression {
    pub fn sample(&self, roller: &mut impl DieRoller) -> i64 {
        self.fold_pools(&mut |pool| {
            let dice_count = pool.count.sample(roller);
            pool.sample_faces(dice_count, roller).into_iter().map(|face| pool.score_face(face)).sum()
        })
    }

    /// Evaluates the arithmetic, with the total of each pool, from left to right, given by `get_total`.
    pub fn fold_pools(&self, get_total: &mut impl FnMut(&DicePool) -> i64) -> i64 {
        match self {
            Self::Constant(value) => *value,
            Self::Pool(pool) => get_total(pool),
            Self::Sum(terms, constant) => terms
                .iter()
                .fold(*constant, |sum, (sign, term)| sum.saturating_add(sign.apply(term.fold_pools(get_total)))),
            Self::Binary(operator, operands) => {
                operator.apply(operands[0].fold_pools(get_total), operands[1].fold_pools(get_total))
            }
            Self::Extremum(extremum, operands) => {
                let totals = operands.iter().map(|operand| operand.fold_pools(get_total));
                totals.reduce(|left, right| extremum.select(left, right)).unwrap_or_default()
            }
        }
    }
}

impl DicePool {
    /// Rolls `count` dice, and returns the faces that are kept, after every modifier.
    pub fn sample_faces(&self, count: i64, roller: &mut impl DieRoller) -> RolledFaces {
        let modifiers: SmallVec<DieModifier, 2> = self.modifiers().collect();
        let mut faces: RolledFaces = (0..count).map(|_| roller.roll_die(&self.die)).collect();
        for index in 0..self.before_selection.len() {
            self.modify_pool(&mut faces, modifiers[index], &modifiers[..index], roller);
        }
        if !self.selections.is_empty() {
            faces.sort_unstable_by(|left, right| right.cmp(left));
            faces = faces[self.kept_ranks(faces.len())].into();
        }
        for index in self.before_selection.len()..modifiers.len() {
            self.modify_pool(&mut faces, modifiers[index], &modifiers[..index], roller);
        }
        faces
    }

    fn modify_pool(
        &self,
        faces: &mut RolledFaces,
        modifier: DieModifier,
        earlier: &[DieModifier],
        roller: &mut impl DieRoller,
    ) {
        let trigger = modifier.trigger_faces(&self.die);
        let mut index = 0;
        while let Some(&face) = faces.get(index) {
            if !modifier.adds_dice() {
                faces[index] = self.modify_die(face, modifier, earlier, roller);
            } else if trigger.is_some_and(|trigger| trigger.contains(face)) {
                faces.push(self.roll_fresh(earlier, roller));
            }
            index += 1;
        }
    }

    /// Rolls a new die and passes it through `modifiers`, none of which adds dice.
    fn roll_fresh(&self, modifiers: &[DieModifier], roller: &mut impl DieRoller) -> i64 {
        let Some((&last, earlier)) = modifiers.split_last() else { return roller.roll_die(&self.die) };
        self.modify_die(self.roll_fresh(earlier, roller), last, earlier, roller)
    }

    /// Returns the value of a die that shows `face` after `modifier`, which adds no dice.
    fn modify_die(
        &self,
        mut face: i64,
        modifier: DieModifier,
        earlier: &[DieModifier],
        roller: &mut impl DieRoller,
    ) -> i64 {
        let Some(trigger) = modifier.trigger_faces(&self.die) else { return modifier.clamp_face(face) };
        let mut compounded = 0;
        while trigger.contains(face) {
            match modifier {
                DieModifier::RerollOnce(_) => return self.roll_fresh(earlier, roller),
                DieModifier::Compound(_) => compounded += face,
                _ => {}
            }
            face = self.roll_fresh(earlier, roller);
        }
        compounded + face
    }
}
