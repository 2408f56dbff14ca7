//! Exact division for decimals and for the argument of `floor`, `ceil` or `round`, rewritten as integer arithmetic.

use spellodds_core::{Error, Result};

use crate::runtime::number::ArithmeticOperator::{Add, Divide, Multiply};
use crate::tables::limits::MAX_OPERAND_COUNT;
use crate::tables::term::Term;

pub struct Fraction {
    pub numerator: Term,
    pub denominator: Term,
}

impl From<Term> for Fraction {
    fn from(numerator: Term) -> Self {
        Fraction { numerator, denominator: Term::Integer(1) }
    }
}

impl Fraction {
    pub fn is_integer(&self) -> bool {
        self.denominator == Term::Integer(1)
    }

    pub fn multiply(self, other: Self) -> Self {
        Fraction {
            numerator: Term::calculate(self.numerator, Multiply, other.numerator),
            denominator: Term::calculate(self.denominator, Multiply, other.denominator),
        }
    }

    pub fn divide(self, divisor: Self) -> Result<Self> {
        if divisor.numerator == Term::Integer(0) {
            return Err(Error::input("this divides by 0"));
        }
        Ok(self.multiply(Fraction { numerator: divisor.denominator, denominator: divisor.numerator }))
    }

    pub fn negate(self) -> Self {
        Fraction { numerator: self.numerator.negate(), ..self }
    }

    pub fn floor(self) -> Term {
        Term::calculate(self.numerator, Divide, self.denominator)
    }

    pub fn ceil(self) -> Term {
        if self.is_integer() { self.numerator } else { self.negate().floor().negate() }
    }

    /// `floor(x + 1/2)` equals `floor((floor(2x) + 1) / 2)`, which evaluates the denominator once.
    pub fn round_half_up(self) -> Term {
        let doubled = self.multiply(Term::Integer(2).into()).floor();
        Term::calculate(Term::calculate(doubled, Add, Term::Integer(1)), Divide, Term::Integer(2))
    }

    /// Returns both numerators over a common denominator, and that denominator. With `preserves_order`, it is positive.
    pub fn align(self, other: Self, preserves_order: bool) -> Result<([Term; 2], Term)> {
        let left = self.prepare_to_align(preserves_order)?;
        let right = other.prepare_to_align(preserves_order)?;
        if left.denominator == right.denominator {
            return Ok(([left.numerator, right.numerator], left.denominator));
        }
        let numerators = [
            Term::calculate(left.numerator, Multiply, right.denominator.clone()),
            Term::calculate(right.numerator, Multiply, left.denominator.clone()),
        ];
        Ok((numerators, Term::calculate(left.denominator, Multiply, right.denominator)))
    }

    /// Checks that the denominator can be evaluated twice. With `must_be_positive`, squares one of unknown sign.
    fn prepare_to_align(self, must_be_positive: bool) -> Result<Self> {
        if !self.denominator.is_deterministic() || self.denominator.list_subterms().len() > MAX_OPERAND_COUNT {
            return Err(Error::input("this division must be rounded on its own, as in ceil(20 / (1d4)) + 1"));
        } else if !must_be_positive || matches!(self.denominator, Term::Integer(1..)) {
            return Ok(self);
        }
        let unit = Fraction { numerator: self.denominator.clone(), denominator: self.denominator.clone() };
        Ok(self.multiply(unit))
    }
}
