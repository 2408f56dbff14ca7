//! The syntax tree of dice notation. Constructors fold constants, so that equivalent inputs share one canonical form.

use std::ops::Range;

use num_integer::div_floor;

use super::die::Die;
use super::modifier::{Comparator, DiceSelection, DieModifier, Extremum, FaceRange};

/// The right operand of [`DiceOperator::MultiplyDecimal`] is a decimal times this.
pub const DECIMAL_SCALE: i64 = 1_000_000;

#[derive(Clone, Debug)]
pub enum DiceExpression {
    Constant(i64),
    Pool(Box<DicePool>),
    /// At least one term that has dice, and a constant.
    Sum(Vec<(TermSign, DiceExpression)>, i64),
    Binary(DiceOperator, Box<[DiceExpression; 2]>),
    /// `max(…)` or `min(…)`.
    Extremum(Extremum, Vec<DiceExpression>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TermSign {
    Plus,
    Minus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoundingMode {
    Floor,
    Ceiling,
    HalfUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiceOperator {
    Multiply,
    /// The right operand is a constant, in units of `1 / DECIMAL_SCALE`.
    MultiplyDecimal(RoundingMode),
    Divide(RoundingMode),
    /// 1 if the comparison holds, and otherwise 0.
    Compare(Comparator),
}

/// Dice of one kind, and the operations on them in the order of these fields.
#[derive(Clone, Debug)]
pub struct DicePool {
    pub count: DiceExpression,
    pub die: Die,
    pub before_selection: Vec<DieModifier>,
    pub selections: Vec<DiceSelection>,
    pub after_selection: Vec<DieModifier>,
    /// `cs`: the faces that score 1. If `None`, each die scores its face.
    pub successes: Option<FaceRange>,
    /// `df`: the faces that score -1. Requires `successes`.
    pub failures: Option<FaceRange>,
}

impl DiceExpression {
    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// Builds a flattened sum.
    pub fn sum(operands: impl IntoIterator<Item = (TermSign, Self)>) -> Self {
        let mut terms = Vec::new();
        let mut constant = 0_i64;
        for (sign, operand) in operands {
            match operand {
                Self::Constant(value) => constant = constant.saturating_add(sign.apply(value)),
                Self::Sum(inner_terms, value) => {
                    terms.extend(inner_terms.into_iter().map(|(inner_sign, term)| (sign.compose(inner_sign), term)));
                    constant = constant.saturating_add(sign.apply(value));
                }
                term => terms.push((sign, term)),
            }
        }
        match terms[..] {
            [] => Self::Constant(constant),
            [(TermSign::Plus, _)] if constant == 0 => terms.remove(0).1,
            _ => Self::Sum(terms, constant),
        }
    }

    /// Builds a product, with any constant factor on the right.
    pub fn product(left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(left.saturating_mul(right)),
            (_, Self::Constant(0)) | (Self::Constant(0), _) => Self::Constant(0),
            (dice, Self::Constant(factor)) | (Self::Constant(factor), dice) => {
                let (dice, inner_factor) = dice.split_constant_factor();
                match inner_factor.saturating_mul(factor) {
                    1 => dice,
                    factor => Self::Binary(DiceOperator::Multiply, Box::new([dice, Self::Constant(factor)])),
                }
            }
            (left, right) => Self::Binary(DiceOperator::Multiply, Box::new([left, right])),
        }
    }

    /// A constant divisor must not be 0.
    pub fn binary(left: Self, operator: DiceOperator, right: Self) -> Self {
        match (left, right) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(operator.apply(left, right)),
            (left, right) => Self::Binary(operator, Box::new([left, right])),
        }
    }

    pub fn extremum(extremum: Extremum, operands: Vec<Self>) -> Self {
        let constants: Option<Vec<i64>> = operands.iter().map(Self::as_constant).collect();
        let folded = constants.and_then(|values| values.into_iter().reduce(|left, right| extremum.select(left, right)));
        folded.map_or(Self::Extremum(extremum, operands), Self::Constant)
    }

    /// Returns an expression and a constant whose product is `self`.
    pub fn split_constant_factor(self) -> (Self, i64) {
        match self {
            Self::Constant(value) => (Self::Constant(1), value),
            Self::Binary(DiceOperator::Multiply, factors) => match *factors {
                [dice, Self::Constant(factor)] => (dice, factor),
                factors => (Self::Binary(DiceOperator::Multiply, Box::new(factors)), 1),
            },
            other => (other, 1),
        }
    }

    /// Lists the pools from left to right, without those that give another's number of dice.
    pub fn list_pools(&self) -> Vec<&DicePool> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Pool(pool) => vec![pool],
            Self::Sum(terms, _) => terms.iter().flat_map(|(_, term)| term.list_pools()).collect(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::list_pools).collect(),
            Self::Extremum(_, operands) => operands.iter().flat_map(Self::list_pools).collect(),
        }
    }

    /// Finds the side count of the leftmost pool of [`Die::Sides`].
    pub fn find_first_sides(&mut self) -> Option<&mut u32> {
        match self {
            Self::Constant(_) => None,
            Self::Pool(pool) => match &mut pool.die {
                Die::Sides(sides) => Some(sides),
                _ => None,
            },
            Self::Sum(terms, _) => terms.iter_mut().find_map(|(_, term)| term.find_first_sides()),
            Self::Binary(_, operands) => operands.iter_mut().find_map(Self::find_first_sides),
            Self::Extremum(_, operands) => operands.iter_mut().find_map(Self::find_first_sides),
        }
    }
}

impl From<DicePool> for DiceExpression {
    fn from(pool: DicePool) -> Self {
        if pool.count.as_constant() == Some(0) { Self::Constant(0) } else { Self::Pool(Box::new(pool)) }
    }
}

impl TermSign {
    #[inline]
    pub fn apply(self, value: i64) -> i64 {
        if self == TermSign::Plus { value } else { value.saturating_neg() }
    }

    pub fn compose(self, other: Self) -> Self {
        if self == other { TermSign::Plus } else { TermSign::Minus }
    }
}

impl RoundingMode {
    /// `divisor` must not be 0.
    #[inline]
    fn divide(self, dividend: i64, divisor: i64) -> i64 {
        // Exploding dice may saturate, and `i64::MIN / -1` overflows.
        let dividend = dividend.max(-i64::MAX);
        match self {
            RoundingMode::Floor => div_floor(dividend, divisor),
            RoundingMode::Ceiling => -div_floor(-dividend, divisor),
            RoundingMode::HalfUp => {
                div_floor(dividend.saturating_mul(2).saturating_add(divisor), divisor.saturating_mul(2))
            }
        }
    }
}

impl DiceOperator {
    /// The parser and the limits guarantee that a divisor is not 0.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            DiceOperator::Multiply => left.saturating_mul(right),
            DiceOperator::MultiplyDecimal(rounding) => rounding.divide(left.saturating_mul(right), DECIMAL_SCALE),
            DiceOperator::Divide(rounding) => rounding.divide(left, right),
            DiceOperator::Compare(comparator) => comparator.accepts(left.cmp(&right)).into(),
        }
    }
}

impl DicePool {
    pub fn new(count: DiceExpression, die: Die) -> Self {
        DicePool {
            count,
            die,
            before_selection: Vec::new(),
            selections: Vec::new(),
            after_selection: Vec::new(),
            successes: None,
            failures: None,
        }
    }

    /// All modifiers, in the order of application.
    #[inline]
    pub fn modifiers(&self) -> impl Iterator<Item = DieModifier> {
        self.before_selection.iter().chain(&self.after_selection).copied()
    }

    /// The indices of the kept dice among `dice_count` dice sorted in descending order.
    #[inline]
    pub fn kept_ranks(&self, dice_count: usize) -> Range<usize> {
        self.selections.iter().fold(0..dice_count, |ranks, selection| selection.narrow(ranks))
    }

    /// What a kept die that ends on `face` adds to the total.
    #[inline]
    pub fn score_face(&self, face: i64) -> i64 {
        let Some(successes) = self.successes else { return face };
        i64::from(successes.contains(face)) - i64::from(self.failures.is_some_and(|faces| faces.contains(face)))
    }

    /// Returns whether `POOL>=threshold` may be meant to count dice, as it does in Roll20.
    pub fn is_comparison_ambiguous(&self, threshold: i64) -> bool {
        let max_count = match self.count.as_constant() {
            Some(count) if !self.modifiers().any(DieModifier::adds_dice) => count as usize,
            _ => usize::MAX,
        };
        self.successes.is_none() && self.kept_ranks(max_count).len() > 1 && self.die.has_face(threshold)
    }

    /// Returns whether `cs` applies to a single d20, where Roll20 uses it to mark a critical hit.
    pub fn resembles_critical_mark(&self) -> bool {
        self.die == Die::Sides(20)
            && self.successes.is_some()
            && self.failures.is_none()
            && self.count.as_constant().is_some_and(|count| self.kept_ranks(count as usize).len() == 1)
    }
}
