//! Prints terms as Rhai, which has booleans where rule tables have 1 and 0.

use itertools::Itertools;
use spellodds_core::rules::KeyKind;

use super::ScriptPrinter;
use super::helpers::Helper;
use super::writer::{format_field, quote_text};
use crate::runtime::number::{ArithmeticOperator, ExtremumFunction};
use crate::tables::model::RangeTest;
use crate::tables::term::{Operator, TOTAL_INDEX, Term};

pub struct Capture {
    /// The list of the statistics' names.
    pub names: String,
    /// Whether the first dice have already been rolled into `faces`. If not, which are first is found at run time.
    pub is_hoisted: bool,
}

/// How tightly code binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    Any,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Atom,
}

fn bracket(code: String, precedence: Precedence, required: Precedence) -> String {
    if precedence < required { format!("({code})") } else { code }
}

impl ScriptPrinter<'_> {
    /// The name of the variable that holds a roll's value.
    pub(super) fn name_roll_value(&self, index: usize) -> String {
        let name = self.model.format_roll_value(index);
        if index != TOTAL_INDEX && name.starts_with("count") { format!("count_{index}") } else { name }
    }

    pub(super) fn format_local(&self, index: usize) -> String {
        format_field("state", &format!("__let_{}", self.model.locals[index]))
    }

    fn format_key(&self, key: usize) -> String {
        let (table, name) = self.model.keys[key].key.split_path();
        format_field(&if table == "spell" { self.spell_table.into() } else { format_field("s", table) }, name)
    }

    fn is_condition(&self, term: &Term) -> bool {
        match term {
            Term::Key(key) => matches!(self.model.keys[*key].key.kind, KeyKind::Flag),
            Term::Apply(operator, _) => {
                matches!(operator, Operator::Compare(_) | Operator::Not | Operator::And | Operator::Or)
            }
            _ => false,
        }
    }

    /// Prints `term` as an integer, in brackets if it binds more loosely than `required`.
    pub(super) fn format_integer(&mut self, term: &Term, required: Precedence) -> String {
        if self.is_condition(term) {
            let code = format!("if {} {{ 1 }} else {{ 0 }}", self.format_condition(term, Precedence::Any));
            return bracket(code, Precedence::Any, required);
        }
        match term {
            Term::Integer(integer @ ..0) => bracket(integer.to_string(), Precedence::Sum, required),
            Term::Integer(integer) => integer.to_string(),
            Term::Key(key) => self.format_key(*key),
            Term::Choice { key, order } => {
                self.helpers.insert(Helper::FindChoice);
                format!(
                    "find_choice({}, [{}])",
                    self.format_key(*key),
                    order.iter().map(|word| quote_text(word)).join(", ")
                )
            }
            Term::Counter(counter) => format_field("state", &self.model.counters[*counter].name),
            Term::Local(index) => self.format_local(*index),
            Term::RollValue(index) => self.name_roll_value(*index),
            Term::Apply(Operator::Arithmetic(operator), operands) => {
                self.format_arithmetic(*operator, operands, required)
            }
            Term::Apply(Operator::Extremum(extremum), operands) => {
                self.format_call(if *extremum == ExtremumFunction::Min { "min" } else { "max" }, operands)
            }
            Term::Apply(Operator::Choose, operands) => {
                self.helpers.insert(Helper::ChooseBetween);
                self.format_call("choose_between", operands)
            }
            Term::Apply(Operator::If, operands) => {
                let condition = self.format_condition(&operands[0], Precedence::Or);
                let [then_code, else_code] = [1, 2].map(|index| self.format_integer(&operands[index], Precedence::Any));
                bracket(format!("if {condition} {{ {then_code} }} else {{ {else_code} }}"), Precedence::Any, required)
            }
            dice => self.format_roll(dice, required),
        }
    }

    fn format_call(&mut self, function: &str, operands: &[Term]) -> String {
        format!(
            "{function}({})",
            operands.iter().map(|operand| self.format_integer(operand, Precedence::Any)).join(", ")
        )
    }

    fn format_arithmetic(&mut self, operator: ArithmeticOperator, operands: &[Term], required: Precedence) -> String {
        let is_sum = matches!(operator, ArithmeticOperator::Add | ArithmeticOperator::Subtract);
        let precedence = if is_sum { Precedence::Sum } else { Precedence::Product };
        let right_precedence = if is_sum { Precedence::Product } else { Precedence::Atom };
        let is_percentage = operator == ArithmeticOperator::Multiply && operands.contains(&Term::Integer(100));
        let [left, right] =
            [(&operands[0], precedence), (&operands[1], right_precedence)].map(|(operand, required)| match operand {
                // A script must say that it means to round down before it multiplies by 100.
                Term::Apply(Operator::Arithmetic(ArithmeticOperator::Divide), _) if is_percentage => {
                    self.format_call("floor", std::slice::from_ref(operand))
                }
                _ => self.format_integer(operand, required),
            });
        bracket(format!("{left} {} {right}", operator.symbol()), precedence, required)
    }

    pub(super) fn format_condition(&mut self, term: &Term, required: Precedence) -> String {
        let (code, precedence) = match term {
            Term::Key(key) if self.is_condition(term) => return self.format_key(*key),
            Term::Apply(Operator::Not, operands) if self.is_condition(&operands[0]) => {
                return format!("!{}", self.format_condition(&operands[0], Precedence::Atom));
            }
            Term::Apply(Operator::Not, operands) => {
                (format!("{} == 0", self.format_integer(&operands[0], Precedence::Sum)), Precedence::Comparison)
            }
            Term::Apply(Operator::And, operands) => {
                (operands.iter().map(|term| self.format_condition(term, Precedence::And)).join(" && "), Precedence::And)
            }
            Term::Apply(Operator::Or, operands) => {
                (operands.iter().map(|term| self.format_condition(term, Precedence::Or)).join(" || "), Precedence::Or)
            }
            Term::Apply(Operator::Compare(operator), operands) => {
                let [left, right] = [0, 1].map(|index| self.format_integer(&operands[index], Precedence::Sum));
                (format!("{left} {} {right}", operator.symbol()), Precedence::Comparison)
            }
            _ => (format!("{} != 0", self.format_integer(term, Precedence::Sum)), Precedence::Comparison),
        };
        bracket(code, precedence, required)
    }

    pub(super) fn format_range_test(&self, test: &RangeTest, required: Precedence) -> String {
        let name = self.name_roll_value(test.value_index);
        let mut alternatives = test.ranges.ranges().iter().map(|range| match range.clone().into_inner() {
            (i64::MIN, i64::MAX) => "true".into(),
            (i64::MIN, end) => format!("{name} <= {end}"),
            (start, i64::MAX) => format!("{name} >= {start}"),
            (start, end) if start == end => format!("{name} == {start}"),
            (start, end) => format!("{name} >= {start} && {name} <= {end}"),
        });
        let precedence = if alternatives.len() > 1 { Precedence::Or } else { Precedence::And };
        bracket(alternatives.join(" || "), precedence, required)
    }

    fn format_roll(&mut self, dice: &Term, required: Precedence) -> String {
        match self.capture.take() {
            None => format!("roll({})", self.format_notation(dice)),
            Some(Capture { is_hoisted: true, .. }) => "faces[0]".into(),
            Some(capture) => {
                let notation = self.format_notation(dice);
                let code = format!(
                    "if has_rolled {{ roll({notation}) }} else {{ faces = roll_faces({notation}, {}); has_rolled = true; faces[0] }}",
                    capture.names
                );
                self.capture = Some(capture);
                bracket(code, Precedence::Any, required)
            }
        }
    }

    /// Prints the argument of `roll` for `dice`.
    pub(super) fn format_notation(&mut self, dice: &Term) -> String {
        match dice {
            Term::DiceKey(key) => self.format_key(*key),
            Term::Apply(Operator::Dice(pieces), operands) if !operands.is_empty() => {
                let operands =
                    operands.iter().map(|operand| format!("${{{}}}", self.format_integer(operand, Precedence::Any)));
                format!("`{}`", pieces.iter().cloned().interleave(operands).join(""))
            }
            _ => quote_text(dice.as_fixed_dice().unwrap_or_default()),
        }
    }
}
