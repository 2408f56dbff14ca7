//! Conditions as unions of boxes. Each axis is a linear combination of opaque terms, so `total >= dc` and
//! `total - 5 >= dc` lie on one axis.
//!
//! Axes are treated as independent. That can only miss that one region covers another, and never claims it wrongly.

use std::collections::BTreeMap;

use crate::runtime::number::{ArithmeticOperator, ComparisonOperator};
use crate::runtime::ranges::RangeSet;
use crate::tables::term::{Operator, Term};

const MAX_BOX_COUNT: usize = 64;

/// From the index of an opaque term to its coefficient.
type Axis = BTreeMap<usize, i64>;

/// The allowed values on each constrained axis.
#[derive(Clone, Default)]
pub struct ConditionBox(BTreeMap<Axis, RangeSet>);

/// A union of boxes.
pub type Region = Vec<ConditionBox>;

impl ConditionBox {
    /// Returns `None` if no point is left.
    fn restrict(mut self, axis: &Axis, values: &RangeSet) -> Option<Self> {
        let values = self.0.get(axis).map_or_else(|| values.clone(), |current| current.intersect(values));
        (!values.is_empty()).then(|| {
            self.0.insert(axis.clone(), values);
            self
        })
    }

    fn intersect(&self, other: &Self) -> Option<Self> {
        other.0.iter().try_fold(self.clone(), |result, (axis, values)| result.restrict(axis, values))
    }

    fn subtract(self, other: &Self) -> Region {
        if self.intersect(other).is_none() {
            return vec![self];
        }
        let mut pieces = Vec::new();
        let mut inside = Some(self);
        for (axis, values) in &other.0 {
            pieces.extend(inside.clone().and_then(|inside| inside.restrict(axis, &values.complement())));
            inside = inside.and_then(|inside| inside.restrict(axis, values));
        }
        pieces
    }
}

/// Each operation returns `None` if the result has too many boxes.
pub fn intersect_regions(left: &Region, right: &Region) -> Option<Region> {
    let boxes = left.iter().flat_map(|left| right.iter().filter_map(|right| left.intersect(right)));
    check_size(boxes.collect())
}

pub fn subtract_region(left: Region, right: &Region) -> Option<Region> {
    right.iter().try_fold(left, |rest, removed| {
        check_size(rest.into_iter().flat_map(|piece| piece.subtract(removed)).collect())
    })
}

fn check_size(region: Region) -> Option<Region> {
    (region.len() <= MAX_BOX_COUNT).then_some(region)
}

#[derive(Default)]
pub struct RegionBuilder {
    opaque_terms: Vec<Term>,
    /// Terms that always equal another, each with that other.
    pub aliases: Vec<(Term, Term)>,
}

impl RegionBuilder {
    /// The region in which `term` is in `values`.
    pub fn build_membership(&mut self, term: &Term, values: &RangeSet) -> Option<Region> {
        let mut axis = Axis::new();
        let mut constant = 0;
        self.add_linear(term, 1, &mut axis, &mut constant)?;
        axis.retain(|_, coefficient| *coefficient != 0);
        let is_negated = axis.values().next().is_some_and(|&first| first < 0);
        let shift_bound = |bound: i64| match bound {
            i64::MIN | i64::MAX => {
                if is_negated {
                    !bound
                } else {
                    bound
                }
            }
            _ if is_negated => constant.saturating_sub(bound),
            _ => bound.saturating_sub(constant),
        };
        let values = RangeSet::new(values.ranges().iter().map(|range| {
            let [start, end] = [*range.start(), *range.end()].map(shift_bound);
            start.min(end)..=start.max(end)
        }));
        if axis.is_empty() {
            let holds = values.ranges().iter().any(|range| range.contains(&0));
            return Some(holds.then(ConditionBox::default).into_iter().collect());
        } else if is_negated {
            axis.values_mut().for_each(|coefficient| *coefficient = coefficient.saturating_neg());
        }
        Some(ConditionBox::default().restrict(&axis, &values).into_iter().collect())
    }

    /// The region in which the deterministic `condition` holds.
    pub fn build_condition(&mut self, condition: &Term) -> Option<Region> {
        let everything = vec![ConditionBox::default()];
        match condition {
            Term::Apply(Operator::Not, operands) => subtract_region(everything, &self.build_condition(&operands[0])?),
            Term::Apply(Operator::And, operands) => operands
                .iter()
                .try_fold(everything, |region, operand| intersect_regions(&region, &self.build_condition(operand)?)),
            Term::Apply(Operator::Or, operands) => {
                let regions: Option<Vec<Region>> =
                    operands.iter().map(|operand| self.build_condition(operand)).collect();
                check_size(regions?.concat())
            }
            Term::Apply(Operator::Compare(operator), operands) => {
                let difference = Term::Apply(Operator::Arithmetic(ArithmeticOperator::Subtract), operands.clone());
                self.build_membership(&difference, &list_differences(*operator))
            }
            _ => self.build_membership(condition, &list_differences(ComparisonOperator::NotEqual)),
        }
    }

    /// Adds `factor * term` to `axis` and `constant`. Returns `None` on overflow.
    fn add_linear(&mut self, term: &Term, factor: i64, axis: &mut Axis, constant: &mut i64) -> Option<()> {
        match term {
            Term::Integer(integer) => *constant = constant.checked_add(factor.checked_mul(*integer)?)?,
            Term::Apply(
                Operator::Arithmetic(operator @ (ArithmeticOperator::Add | ArithmeticOperator::Subtract)),
                operands,
            ) => {
                self.add_linear(&operands[0], factor, axis, constant)?;
                self.add_linear(&operands[1], operator.apply_to_integers(0, factor)?, axis, constant)?;
            }
            Term::Apply(Operator::Arithmetic(ArithmeticOperator::Multiply), operands)
                if let [Term::Integer(scale), other] | [other, Term::Integer(scale)] = &operands[..] =>
            {
                self.add_linear(other, factor.checked_mul(*scale)?, axis, constant)?;
            }
            _ if let Some((_, target)) = self.aliases.iter().find(|(alias, _)| alias == term) => {
                self.add_linear(&target.clone(), factor, axis, constant)?;
            }
            _ => {
                let index = self.opaque_terms.iter().position(|known| known == term).unwrap_or(self.opaque_terms.len());
                if index == self.opaque_terms.len() {
                    self.opaque_terms.push(term.clone());
                }
                let coefficient = axis.entry(index).or_default();
                *coefficient = coefficient.checked_add(factor)?;
            }
        }
        Some(())
    }
}

/// The values of `left - right` for which `left <operator> right` holds.
fn list_differences(operator: ComparisonOperator) -> RangeSet {
    let signs = [i64::MIN..=-1, 0..=0, 1..=i64::MAX];
    RangeSet::new(signs.into_iter().filter(|range| operator.accepts(range.start().cmp(&0))))
}
