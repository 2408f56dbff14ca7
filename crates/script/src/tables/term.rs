//! The expressions of rule tables, with their names resolved. Every value is an integer.

use crate::runtime::number::{ArithmeticOperator, ComparisonOperator, ExtremumFunction};

/// The index of `total` among a roll's values. The statistics of its first dice follow.
pub const TOTAL_INDEX: usize = 0;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Integer(i64),
    /// An integer or a flag, by index into the model's keys.
    Key(usize),
    /// A key that holds dice.
    DiceKey(usize),
    /// The index of a key's word in `order`.
    Choice {
        key: usize,
        order: Vec<String>,
    },
    Counter(usize),
    /// A name that `let` sets.
    Local(usize),
    RollValue(usize),
    Apply(Operator, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    Arithmetic(ArithmeticOperator),
    Extremum(ExtremumFunction),
    Compare(ComparisonOperator),
    Not,
    And,
    Or,
    If,
    Choose,
    /// Dice notation: these pieces of text, with an operand between each two.
    Dice(Vec<String>),
}

/// Which dice of an expression are rolled first.
pub enum FirstDice<'a> {
    None,
    Certain(&'a Term),
    /// It depends on a condition.
    Conditional,
}

impl Term {
    /// Builds an arithmetic operation, and folds constants and factors of 1.
    pub fn calculate(left: Term, operator: ArithmeticOperator, right: Term) -> Term {
        match (left, operator, right) {
            (Term::Integer(left), _, Term::Integer(right))
                if let Some(result) = operator.apply_to_integers(left, right) =>
            {
                Term::Integer(result)
            }
            (term, ArithmeticOperator::Multiply | ArithmeticOperator::Divide, Term::Integer(1))
            | (Term::Integer(1), ArithmeticOperator::Multiply, term) => term,
            (left, _, right) => Term::Apply(Operator::Arithmetic(operator), vec![left, right]),
        }
    }

    pub fn negate(self) -> Term {
        Term::calculate(Term::Integer(0), ArithmeticOperator::Subtract, self)
    }

    /// Returns `max(0, self)`.
    pub fn clamp_to_zero(self) -> Term {
        match self {
            Term::Integer(integer) => Term::Integer(integer.max(0)),
            term => Term::Apply(Operator::Extremum(ExtremumFunction::Max), vec![Term::Integer(0), term]),
        }
    }

    /// Lists this term and its descendants, in preorder.
    pub fn list_subterms(&self) -> Vec<&Term> {
        let mut subterms = Vec::new();
        let mut pending = vec![self];
        while let Some(term) = pending.pop() {
            subterms.push(term);
            if let Term::Apply(_, operands) = term {
                pending.extend(operands.iter().rev());
            }
        }
        subterms
    }

    pub fn is_dice(&self) -> bool {
        matches!(self, Term::DiceKey(_) | Term::Apply(Operator::Dice(_), _))
    }

    /// The notation, if these are dice with no operand.
    pub fn as_fixed_dice(&self) -> Option<&str> {
        match self {
            Term::Apply(Operator::Dice(pieces), operands) if operands.is_empty() => Some(&pieces[0]),
            _ => None,
        }
    }

    pub fn has_dice(&self) -> bool {
        self.list_subterms().into_iter().any(Term::is_dice)
    }

    /// Returns whether every evaluation in one state gives the same value.
    pub fn is_deterministic(&self) -> bool {
        !self.list_subterms().into_iter().any(|term| term.is_dice() || matches!(term, Term::Apply(Operator::Choose, _)))
    }

    pub fn find_first_dice(&self) -> FirstDice<'_> {
        let (operator, operands) = match self {
            _ if self.is_dice() => return FirstDice::Certain(self),
            Term::Apply(operator, operands) => (operator, operands),
            _ => return FirstDice::None,
        };
        match operands.iter().position(Term::has_dice) {
            None => FirstDice::None,
            Some(1..) if matches!(operator, Operator::If | Operator::And | Operator::Or) => FirstDice::Conditional,
            Some(index) => operands[index].find_first_dice(),
        }
    }
}
