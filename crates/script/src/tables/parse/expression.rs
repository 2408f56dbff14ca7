//! Parses an expression by recursive descent, with one function for each level of precedence.
//!
//! A part that has dice and no name is handed whole to the parser of dice notation, so that it has one distribution,
//! and is refused wherever that notation is ambiguous.

use spellodds_core::rules::Roll;
use spellodds_core::text::{quote_input, suggest_names};
use spellodds_core::{Error, Result};

use super::cursor::{Cursor, normalize_expression};
use super::fraction::Fraction;
use super::scope::{Binding, Scope};
use crate::runtime::faces::parse_statistic;
use crate::runtime::number::{ArithmeticOperator, ExtremumFunction};
use crate::tables::limits::{MAX_BRACKET_DEPTH, MAX_OPERAND_COUNT};
use crate::tables::term::{Operator, TOTAL_INDEX, Term};

const FUNCTION_NAMES: [&str; 8] = ["min", "max", "floor", "ceil", "round", "if", "choose", "count"];
const MAX_DIGIT_COUNT: usize = 10;

pub struct ExpressionParser<'a> {
    pub cursor: Cursor<'a>,
    pub scope: &'a mut Scope,
    /// Inside `floor`, `ceil` or `round`, arithmetic is exact. Elsewhere each division and product is rounded down.
    is_inside_rounding: bool,
    depth: usize,
    operand_count: usize,
    /// The number of constructs so far that dice notation lacks.
    pub extension_count: usize,
    pub pool_count: usize,
    /// The pool that was parsed last.
    pub last_pool: Option<ParsedPool>,
}

pub struct ParsedPool {
    pub start: usize,
    pub end: usize,
    /// Its notation with a sample number in place of each expression.
    pub sample: String,
}

/// The parser's progress at the start of a subexpression.
#[derive(Clone, Copy)]
struct Mark {
    offset: usize,
    extension_count: usize,
    pool_count: usize,
}

pub fn parse_expression(text: &str, scope: &mut Scope) -> Result<Term> {
    let normalized = normalize_expression(text);
    let mut parser = ExpressionParser {
        cursor: Cursor { text: &normalized, offset: 0 },
        scope,
        is_inside_rounding: false,
        depth: 0,
        operand_count: 0,
        extension_count: 0,
        pool_count: 0,
        last_pool: None,
    };
    let term = parser.parse_disjunction()?.floor();
    if !parser.cursor.remaining().is_empty() {
        return Err(parser.cursor.report_unexpected("an operator"));
    }
    if parser.extension_count == 0
        && normalized.split_once('-').is_some_and(|(left, _)| left.trim().parse::<u8>().is_ok())
    {
        // The notation refuses `1-6`, which is a range.
        parse_notation(&normalized)?;
    }
    Ok(term)
}

pub fn parse_notation(text: &str) -> Result<Roll> {
    text.replace("==", "=").parse().map_err(Error::input)
}

impl ExpressionParser<'_> {
    fn mark(&self) -> Mark {
        let offset = self.cursor.text.len() - self.cursor.remaining().len();
        Mark { offset, extension_count: self.extension_count, pool_count: self.pool_count }
    }

    /// Replaces `value`, which was parsed from `start`, with one roll if it has dice and is plain notation.
    fn collapse_notation(&self, start: Mark, value: Fraction) -> Result<Fraction> {
        if self.is_inside_rounding
            || self.extension_count > start.extension_count
            || self.pool_count == start.pool_count
        {
            return Ok(value);
        }
        let roll = parse_notation(&self.cursor.text[start.offset..self.cursor.offset])?;
        let dice = Term::Apply(Operator::Dice(vec![roll.source().into()]), Vec::new());
        Ok(dice.into())
    }

    /// Parses with `parse_inner` one level deeper, with exact division if `is_exact`.
    pub fn parse_nested<T>(&mut self, is_exact: bool, parse_inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_BRACKET_DEPTH {
            return Err(Error::input(format!(
                "brackets are nested more than {MAX_BRACKET_DEPTH} deep, which is the limit"
            )));
        }
        let was_inside_rounding = std::mem::replace(&mut self.is_inside_rounding, is_exact);
        self.depth += 1;
        let result = parse_inner(self);
        self.depth -= 1;
        self.is_inside_rounding = was_inside_rounding;
        result
    }

    pub fn parse_disjunction(&mut self) -> Result<Fraction> {
        self.parse_connective("or", Operator::Or, |parser| {
            parser.parse_connective("and", Operator::And, Self::parse_negation)
        })
    }

    fn parse_connective(
        &mut self,
        word: &str,
        operator: Operator,
        parse_operand: fn(&mut Self) -> Result<Fraction>,
    ) -> Result<Fraction> {
        let first = parse_operand(self)?;
        if self.cursor.peek_word() != word {
            return Ok(first);
        }
        self.extension_count += 1;
        let mut operands = vec![first.numerator];
        while self.cursor.consume_word(word) {
            operands.push(parse_operand(self)?.numerator);
        }
        Ok(Term::Apply(operator, operands).into())
    }

    fn parse_negation(&mut self) -> Result<Fraction> {
        if !self.cursor.consume_word("not") {
            return self.parse_comparison();
        }
        self.extension_count += 1;
        let operand = self.parse_nested(self.is_inside_rounding, Self::parse_negation)?;
        Ok(Term::Apply(Operator::Not, vec![operand.numerator]).into())
    }

    fn parse_comparison(&mut self) -> Result<Fraction> {
        if let Some(comparison) = self.parse_word_comparison()? {
            return Ok(comparison.into());
        }
        let start = self.mark();
        let left = self.parse_sum()?;
        let pool = self.last_pool.take().filter(|pool| pool.start == start.offset && pool.end == self.cursor.offset);
        let Some((symbol, operator)) = self.cursor.consume_comparator() else { return Ok(left) };
        self.extension_count += usize::from(symbol == "!=");
        let right_start = self.mark();
        let right = self.parse_sum()?;
        if let Some(ParsedPool { sample, .. }) = pool
            && let Term::Integer(threshold) = right.numerator
            && self.extension_count == right_start.extension_count
            && start.extension_count < right_start.extension_count
            && symbol != "!="
        {
            self.check_unambiguous(&format!("{sample}{}{threshold}", symbol.replace("==", "=")))?;
        }
        if self.cursor.remaining().starts_with(['<', '=', '>']) {
            let error = Error::input(format!("{} has two comparisons in a row", quote_input(self.cursor.text)));
            return Err(error.with_advice("join them with `and`, as in `total >= 7 and total <= 9`"));
        }
        let (operands, _) = left.align(right, true)?;
        self.collapse_notation(start, Term::Apply(Operator::Compare(operator), operands.into()).into())
    }

    /// Parses a comparison between a key that holds a word and one of its words, or another such key, if one is next.
    /// Words are ordered as the key lists them.
    fn parse_word_comparison(&mut self) -> Result<Option<Term>> {
        let Some(left) = self.consume_word_operand() else { return Ok(None) };
        let comparator = self.cursor.consume_comparator();
        let right_name = self.cursor.peek_word();
        let sides =
            comparator.zip(self.consume_word_operand()).map(|((_, operator), right)| (operator, [left.clone(), right]));
        let Some((operator, sides)) = sides else {
            return Err(match left {
                Binding::ChoiceKey(_, choices) if comparator.is_some() => report_foreign_word(right_name, &choices),
                _ => report_bare_word(self.cursor.text),
            });
        };
        let mut order: Vec<String> = Vec::new();
        for side in &sides {
            if let Binding::ChoiceKey(_, choices) = side {
                order.extend(choices.iter().filter(|word| !order.contains(word)).cloned().collect::<Vec<_>>());
            }
        }
        let operands = sides.into_iter().map(|side| match side {
            Binding::ChoiceKey(key, _) => Ok(Term::Choice { key, order: order.clone() }),
            Binding::Word(word) if !order.is_empty() => match order.iter().position(|choice| *choice == word) {
                Some(index) => Ok(Term::Integer(index as i64)),
                None => Err(report_foreign_word(&word, &order)),
            },
            _ => Err(report_bare_word(self.cursor.text)),
        });
        self.extension_count += 1;
        self.count_operand()?;
        Ok(Some(Term::Apply(Operator::Compare(operator), operands.collect::<Result<_>>()?)))
    }

    fn consume_word_operand(&mut self) -> Option<Binding> {
        let word = self.cursor.peek_word();
        let binding = self.scope.bindings.get(word)?;
        let is_call =
            FUNCTION_NAMES.contains(&word) && self.cursor.remaining()[word.len()..].trim_start().starts_with('(');
        let is_operand = matches!(binding, Binding::ChoiceKey(..) | Binding::Word(_)) && !is_call;
        (is_operand && self.cursor.consume(word)).then(|| binding.clone())
    }

    pub fn parse_sum(&mut self) -> Result<Fraction> {
        let start = self.mark();
        let mut sum = self.parse_product()?;
        while let Some(sign) = self.cursor.consume_any(&["+", "-"]) {
            let operator = if sign == "+" { ArithmeticOperator::Add } else { ArithmeticOperator::Subtract };
            let ([left, right], denominator) = sum.align(self.parse_product()?, false)?;
            sum = self.collapse_notation(
                start,
                Fraction { numerator: Term::calculate(left, operator, right), denominator },
            )?;
        }
        Ok(sum)
    }

    fn parse_product(&mut self) -> Result<Fraction> {
        let start = self.mark();
        let mut product = self.parse_signed()?;
        let mut factor_count = 1;
        loop {
            let is_implicit = self.cursor.remaining().starts_with('(') && !self.is_after_pool();
            if self.cursor.consume("/") {
                let divisor = self.parse_signed()?;
                if self.is_after_pool() && !self.is_inside_rounding {
                    let error = Error::input(format!(
                        "{} divides by dice, or is a pair of losses",
                        quote_input(self.cursor.text)
                    ));
                    return Err(error.with_advice("to divide by dice, put them in brackets: 1d20/(1d4)"));
                }
                product = self.floor_unless_inside_rounding(product.divide(divisor)?);
            } else if is_implicit || self.cursor.consume("*") || self.consume_letter_x() {
                product = product.multiply(self.parse_signed()?);
            } else {
                break;
            }
            factor_count += 1;
        }
        if factor_count == 1 && !self.is_inside_rounding && !product.is_integer() {
            let numeral = quote_input(&self.cursor.text[start.offset..self.cursor.offset]);
            return Err(Error::input(format!("{numeral} is not an integer; a decimal may only multiply or divide")));
        }
        self.collapse_notation(start, self.floor_unless_inside_rounding(product))
    }

    fn is_after_pool(&self) -> bool {
        self.last_pool.as_ref().is_some_and(|pool| pool.end == self.cursor.offset)
    }

    /// Consumes an `x` that multiplies: one that stands alone, or before a number.
    fn consume_letter_x(&mut self) -> bool {
        let rest = self.cursor.peek_word().strip_prefix('x');
        rest.is_some_and(|rest| rest.chars().next().is_none_or(|next| next.is_ascii_digit()))
            && self.cursor.consume("x")
    }

    fn floor_unless_inside_rounding(&self, value: Fraction) -> Fraction {
        if self.is_inside_rounding { value } else { value.floor().into() }
    }

    fn count_operand(&mut self) -> Result<()> {
        self.operand_count += 1;
        if self.operand_count > MAX_OPERAND_COUNT {
            return Err(Error::input(format!(
                "the expression has more than {MAX_OPERAND_COUNT} operands, which is the limit"
            )));
        }
        Ok(())
    }

    fn parse_signed(&mut self) -> Result<Fraction> {
        self.count_operand()?;
        let signs = std::iter::from_fn(|| self.cursor.consume_any(&["+", "-"]));
        let is_negative = signs.filter(|sign| *sign == "-").count() % 2 == 1;
        let value = self.parse_primary()?;
        self.cursor.skip_labels();
        Ok(if is_negative { value.negate() } else { value })
    }

    /// Parses a name, a call, a number, a bracket or a pool.
    fn parse_primary(&mut self) -> Result<Fraction> {
        let start = self.mark().offset;
        let count = if self.cursor.consume("(") {
            let inner = self.parse_nested(self.is_inside_rounding, Self::parse_disjunction)?;
            self.cursor.expect(")")?;
            inner
        } else if let Some(number) = self.parse_number()? {
            number
        } else if self.is_at_die() {
            return self.parse_pool(None, start).map(Fraction::from);
        } else {
            return self.parse_named();
        };
        if !self.is_at_die() {
            return Ok(count);
        } else if !count.is_integer() {
            return Err(
                Error::input("the number of dice is not an integer").with_advice("write (floor(7/2))d6 or the like")
            );
        }
        self.parse_pool(Some(count.numerator), start).map(Fraction::from)
    }

    fn parse_number(&mut self) -> Result<Option<Fraction>> {
        self.cursor.advance(0);
        let integer_digits = self.cursor.consume_digits();
        let decimals = self.cursor.consume_decimals().trim_end_matches('0');
        let digits = [integer_digits, decimals].concat();
        match digits.parse() {
            Ok(mantissa) if digits.len() <= MAX_DIGIT_COUNT => Ok(Some(Fraction {
                numerator: Term::Integer(mantissa),
                denominator: Term::Integer(10_i64.pow(decimals.len() as u32)),
            })),
            _ if digits.is_empty() => Ok(None),
            _ => Err(Error::input(format!("{} has more than {MAX_DIGIT_COUNT} digits", quote_input(&digits)))),
        }
    }

    fn parse_named(&mut self) -> Result<Fraction> {
        let name = self.cursor.peek_word();
        if name.is_empty() || ["and", "or", "not"].contains(&name) {
            return Err(self.cursor.report_unexpected("a number, a name or dice"));
        }
        self.cursor.advance(name.len());
        if self.cursor.consume("(") {
            return self.parse_call(name);
        }
        self.extension_count += 1;
        let term = match (name, self.scope.bindings.get(name)) {
            (_, Some(Binding::Value(term))) => term.clone(),
            (_, Some(Binding::ChoiceKey(..) | Binding::Word(_))) => return Err(report_bare_word(self.cursor.text)),
            ("true" | "false", _) => Term::Integer((name == "true").into()),
            ("total", _) => Term::RollValue(TOTAL_INDEX),
            _ if let Ok(statistic) = parse_statistic(name) => Term::RollValue(self.scope.intern_statistic(statistic)?),
            _ => return Err(self.scope.explain_unknown_name(name)),
        };
        if self.is_at_die() {
            let error = Error::input(format!("`{name}` stands before dice with no brackets"));
            return Err(error.with_advice(format!("for that many dice, write `({name}){}`", self.cursor.peek_word())));
        }
        Ok(term.into())
    }

    /// Parses the arguments of the function `name`, and its closing bracket.
    fn parse_call(&mut self, name: &str) -> Result<Fraction> {
        let value = match name {
            "floor" => self.parse_nested(true, Self::parse_disjunction)?.floor().into(),
            "ceil" => self.parse_nested(true, Self::parse_disjunction)?.ceil().into(),
            "round" => self.parse_nested(true, Self::parse_disjunction)?.round_half_up().into(),
            "min" => self.parse_extremum(ExtremumFunction::Min)?,
            "max" => self.parse_extremum(ExtremumFunction::Max)?,
            "if" => self.parse_conditional()?,
            "choose" => self.parse_nested(false, Self::parse_choice)?.into(),
            "count" => {
                let ranges =
                    self.cursor.advance(self.cursor.remaining().find(')').unwrap_or(self.cursor.remaining().len()));
                let statistic = parse_statistic(&format!("count({ranges})")).map_err(Error::input)?;
                Term::RollValue(self.scope.intern_statistic(statistic)?).into()
            }
            _ if self.scope.bindings.contains_key(name) => {
                let error = Error::input(format!("`{name}` is not a function"));
                return Err(error.with_advice(format!("to multiply, write `{name} * (…)`")));
            }
            _ => {
                let error = Error::input(format!("{} is not a function", quote_input(name)));
                return Err(error.with_advice(suggest_names(name, &FUNCTION_NAMES)));
            }
        };
        self.extension_count += usize::from(["if", "choose", "count"].contains(&name));
        self.cursor.expect(")").map(|()| value)
    }

    fn parse_argument(&mut self) -> Result<Fraction> {
        self.parse_nested(self.is_inside_rounding, Self::parse_disjunction)
    }

    fn parse_extremum(&mut self, extremum: ExtremumFunction) -> Result<Fraction> {
        let mut result = self.parse_argument()?;
        self.cursor.expect(",")?;
        loop {
            let (operands, denominator) = result.align(self.parse_argument()?, true)?;
            result = Fraction { numerator: Term::Apply(Operator::Extremum(extremum), operands.into()), denominator };
            if !self.cursor.consume(",") {
                return Ok(result);
            }
        }
    }

    fn parse_conditional(&mut self) -> Result<Fraction> {
        let condition = self.parse_argument()?.numerator;
        self.cursor.expect(",")?;
        let then_value = self.parse_argument()?;
        self.cursor.expect(",")?;
        let ([then_term, else_term], denominator) = then_value.align(self.parse_argument()?, false)?;
        Ok(Fraction { numerator: Term::Apply(Operator::If, vec![condition, then_term, else_term]), denominator })
    }

    fn parse_choice(&mut self) -> Result<Term> {
        let first = self.parse_sum()?.numerator;
        self.cursor.expect("..")?;
        Ok(Term::Apply(Operator::Choose, vec![first, self.parse_sum()?.numerator]))
    }
}

fn report_bare_word(text: &str) -> Error {
    Error::input(format!("{} uses a key's word as a number", quote_input(text)))
        .with_advice("compare the key with one of its words, as in `if(school == fire, 2, 0)`")
}

fn report_foreign_word(word: &str, choices: &[String]) -> Error {
    let choices: Vec<&str> = choices.iter().map(String::as_str).collect();
    Error::input(format!("{} is not declared among the key's `choices`", quote_input(word)))
        .with_advice(suggest_names(word, &choices))
}
