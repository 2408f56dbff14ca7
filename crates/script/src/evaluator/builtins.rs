//! Evaluation of the built-in functions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::machine::Evaluator;
use super::value::{EvalResult, RuntimeValue, Unwind};
use crate::ir::{Builtin, Condition, Constant, Expr, Iterable, Message};
use crate::runtime::call::{
    BAND_START_PARAMETER, DICE_COUNT_PARAMETER, DiceRequest, SIDE_COUNT_PARAMETER, TALLY_AMOUNT_PARAMETER, find_tally,
};
use crate::runtime::error::{RuntimeError, SourceOffset};
use crate::runtime::faces::get_face_roll;
use crate::runtime::limits::MAX_TEXT_LEN;
use crate::runtime::number::{ComparisonOperator, Number};
use crate::runtime::text::find_text;

/// An upper bound on the length of a formatted number or flag.
const MAX_SCALAR_TEXT_LEN: usize = 32;

impl<'a> Evaluator<'a, '_> {
    #[inline(never)]
    pub fn call_builtin(&mut self, builtin: &'a Builtin, offset: SourceOffset) -> EvalResult<RuntimeValue<'a>> {
        match builtin {
            Builtin::Die { sides } => {
                let sides = self.evaluate(sides)?;
                let sides = self.convert_to_integer(&sides, SIDE_COUNT_PARAMETER, offset)?;
                self.resolve_scalar(DiceRequest::die(sides), offset).map(RuntimeValue::Integer)
            }
            Builtin::Roll { dice } => self.roll(dice, offset).map(RuntimeValue::Integer),
            Builtin::Tally { name, amount, site } => {
                let name = self.evaluate(name)?;
                let amount = self.evaluate(amount)?;
                let tally = match name {
                    RuntimeValue::Constant(Constant::Text(text)) if let Some(tally) = text.tally => tally,
                    _ => find_tally(self.context.manual, name.as_text().ok_or(Unwind::Unsupported)?.content)
                        .map_err(|error| self.raise(error, offset))?,
                };
                let amount = self.convert_to_integer(&amount, TALLY_AMOUNT_PARAMETER, offset)?;
                self.context.add_to_tally(tally, amount, *site).map_err(|error| self.raise(error, offset))?;
                Ok(RuntimeValue::Unit)
            }
            Builtin::Say(message) => self.evaluate_message(message).map(|()| RuntimeValue::Unit),
            Builtin::Signal(signal) => {
                self.context.raise_signal(*signal);
                Ok(RuntimeValue::Unit)
            }
            Builtin::ExtremumFunction { extremum, left, right } => {
                let left = self.evaluate(left)?.as_number()?;
                let right = self.evaluate(right)?.as_number()?;
                extremum.select(left, right).map(RuntimeValue::from).map_err(|error| self.raise(error, offset))
            }
            _ => self.call_infrequent_builtin(builtin, offset),
        }
    }

    #[inline(never)]
    fn call_infrequent_builtin(&mut self, builtin: &'a Builtin, offset: SourceOffset) -> EvalResult<RuntimeValue<'a>> {
        match builtin {
            Builtin::Pool { count, sides } => {
                let count = self.evaluate(count)?;
                let sides = self.evaluate(sides)?;
                let count = self.convert_to_integer(&count, DICE_COUNT_PARAMETER, offset)?;
                let sides = self.convert_to_integer(&sides, SIDE_COUNT_PARAMETER, offset)?;
                self.resolve_list(DiceRequest::pool(count, sides), offset)
            }
            Builtin::Bands { count, sides, band_starts } => self.roll_bands([count, sides, band_starts], offset),
            Builtin::Chance { chance } => {
                let request = DiceRequest::chance(self.evaluate(chance)?.as_operand()?);
                Ok(RuntimeValue::Flag(self.resolve_scalar(request, offset)? == 1))
            }
            Builtin::Choose { options } => self.choose(options, offset),
            Builtin::ChooseInteger { first, last } => {
                let first = self.evaluate(first)?.as_integer()?;
                let last = self.evaluate(last)?.as_integer()?;
                let choice = self.context.choose_integer(first, last);
                choice.map(RuntimeValue::Integer).map_err(|interrupt| self.raise(interrupt, offset))
            }
            Builtin::ChooseIndex(options) => self.choose_index(options, offset).map(RuntimeValue::Integer),
            Builtin::RollFaces { dice, statistics } => {
                let roll = get_face_roll(self.evaluate(dice)?.as_text().ok_or(Unwind::Unsupported)?, statistics);
                self.resolve_list(roll.map(DiceRequest::Faces), offset)
            }
            Builtin::Cause(label) => {
                let label = self.evaluate(label)?;
                let result = self.context.set_cause(label.as_text().ok_or(Unwind::Unsupported)?.content);
                result.map(|()| RuntimeValue::Unit).map_err(|error| self.raise(error, offset))
            }
            Builtin::Fail(message) => Err(self.raise(message.as_str(), offset)),
            Builtin::Contains { container, element } => {
                self.contains(container, element, offset).map(RuntimeValue::Flag)
            }
            Builtin::Negate(operand) => match self.evaluate(operand)?.as_number()? {
                Number::Integer(integer) => integer.checked_neg().map(RuntimeValue::Integer).ok_or(Unwind::Unsupported),
                number => Ok(RuntimeValue::Decimal(-number.to_f64())),
            },
            Builtin::Abs(operand) => self
                .evaluate(operand)?
                .as_integer()?
                .checked_abs()
                .map(RuntimeValue::Integer)
                .ok_or(Unwind::Unsupported),
            Builtin::Power { base, exponent } => {
                let base = self.evaluate(base)?.as_integer()?;
                let exponent = u32::try_from(self.evaluate(exponent)?.as_integer()?).or(Err(Unwind::Unsupported))?;
                base.checked_pow(exponent).map(RuntimeValue::Integer).ok_or(Unwind::Unsupported)
            }
            Builtin::Round { mode, operand, rejects_integer } => {
                let result = match self.evaluate(operand)?.as_number()? {
                    Number::Integer(_) if *rejects_integer => Err(RuntimeError::RoundedIntegerQuotient),
                    number => mode.round(number),
                };
                result.map(RuntimeValue::Integer).map_err(|error| self.raise(error, offset))
            }
            Builtin::ToDecimal(operand) => Ok(RuntimeValue::Decimal(self.evaluate(operand)?.as_integer()? as f64)),
            Builtin::Length(list) => Ok(RuntimeValue::Integer(self.evaluate(list)?.list_length()? as i64)),
            Builtin::IsEmpty(list) => Ok(RuntimeValue::Flag(self.evaluate(list)?.list_length()? == 0)),
            _ => self.call_builtin(builtin, offset),
        }
    }

    #[inline(always)]
    fn convert_to_integer(
        &mut self,
        value: &RuntimeValue<'a>,
        parameter: &str,
        offset: SourceOffset,
    ) -> EvalResult<i64> {
        match value {
            RuntimeValue::Integer(integer) => Ok(*integer),
            _ => value.as_operand()?.to_integer(parameter).map_err(|error| self.raise(error, offset)),
        }
    }

    #[inline(always)]
    fn resolve_scalar(
        &mut self,
        request: Result<DiceRequest<'_>, RuntimeError>,
        offset: SourceOffset,
    ) -> EvalResult<i64> {
        let request = request.map_err(|error| self.raise(error, offset))?;
        self.context.resolve(&request).map(|results| results[0]).or(Err(Unwind::Cancelled))
    }

    fn resolve_list(
        &mut self,
        request: Result<DiceRequest<'_>, RuntimeError>,
        offset: SourceOffset,
    ) -> EvalResult<RuntimeValue<'a>> {
        let request = request.map_err(|error| self.raise(error, offset))?;
        let results = self.context.resolve(&request).or(Err(Unwind::Cancelled))?;
        Ok(RuntimeValue::List(results.iter().copied().map(RuntimeValue::Integer).collect::<Vec<_>>().into()))
    }

    #[inline]
    fn roll(&mut self, dice: &'a Expr, offset: SourceOffset) -> EvalResult<i64> {
        let roll = match self.evaluate(dice)? {
            RuntimeValue::Integer(integer) => return Ok(integer),
            RuntimeValue::Constant(Constant::Text(text)) if let Some(roll) = text.roll() => Ok(Cow::Borrowed(roll)),
            value => value.as_text().ok_or(Unwind::Unsupported)?.to_roll().map(Cow::Owned),
        };
        self.resolve_scalar(roll.map(DiceRequest::Roll), offset)
    }

    fn roll_bands(
        &mut self,
        [count, sides, band_starts]: [&'a Expr; 3],
        offset: SourceOffset,
    ) -> EvalResult<RuntimeValue<'a>> {
        let count = self.evaluate(count)?;
        let sides = self.evaluate(sides)?;
        let band_starts = self.evaluate(band_starts)?;
        let count = self.convert_to_integer(&count, DICE_COUNT_PARAMETER, offset)?;
        let sides = self.convert_to_integer(&sides, SIDE_COUNT_PARAMETER, offset)?;
        let band_starts: SmallVec<i64, 8> = (0..band_starts.list_length()?)
            .map(|index| self.convert_to_integer(&band_starts.get_element(index)?, BAND_START_PARAMETER, offset))
            .collect::<EvalResult<_>>()?;
        self.resolve_list(DiceRequest::bands(count, sides, &band_starts), offset)
    }

    fn choose(&mut self, options: &'a Expr, offset: SourceOffset) -> EvalResult<RuntimeValue<'a>> {
        let mut options = self.evaluate(options)?.to_elements()?;
        let mut names: Vec<Cow<'_, str>> = Vec::with_capacity(options.len());
        for option in &options {
            names.push(match option.as_text() {
                Some(text) => text.content.into(),
                None => option.as_integer()?.to_string().into(),
            });
        }
        let choice = self.context.choose(names.len(), || names.into_iter().map(Cow::into_owned).collect());
        let index = choice.map_err(|interrupt| self.raise(interrupt, offset))?;
        Ok(options.swap_remove(index))
    }

    fn choose_index(&mut self, options: &'a [(Condition, String)], offset: SourceOffset) -> EvalResult<i64> {
        let mut indices: SmallVec<usize, 8> = SmallVec::new();
        for (index, (condition, _)) in options.iter().enumerate() {
            if self.evaluate_condition(condition)? {
                indices.push(index);
            }
        }
        if indices.is_empty() {
            return Ok(-1);
        }
        let choice =
            self.context.choose(indices.len(), || indices.iter().map(|&index| options[index].1.clone()).collect());
        Ok(indices[choice.map_err(|interrupt| self.raise(interrupt, offset))?] as i64)
    }

    fn contains(&mut self, container: &'a Iterable, element: &'a Expr, offset: SourceOffset) -> EvalResult<bool> {
        let list = match container {
            Iterable::List(list) => self.evaluate(list)?,
            Iterable::Range { start, end, is_inclusive } => {
                let range = self.evaluate_range(start, end, *is_inclusive)?;
                return Ok(range.contains(&self.evaluate(element)?.as_integer()?));
            }
        };
        let element = self.evaluate(element)?;
        if let (RuntimeValue::Constant(Constant::Map(entries)), Some(key)) = (&list, element.as_text()) {
            return Ok(find_text(key.content, entries.iter().map(|entry| &*entry.name)).is_some());
        }
        self.charge_steps(list.list_length()?)?;
        for index in 0..list.list_length()? {
            if self.compare(ComparisonOperator::Equal, &list.get_element(index)?, &element, offset)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn evaluate_message(&mut self, message: &'a Message) -> EvalResult<()> {
        let mut max_length = 0;
        for part in &message.parts {
            let value = self.evaluate(part)?;
            match (value.as_text(), &message.concatenation) {
                (Some(text), _) => max_length += text.content.len() + MAX_SCALAR_TEXT_LEN,
                (None, Some(concatenation)) if value.as_integer().is_err() => {
                    return self.evaluate(concatenation).map(drop);
                }
                (None, _) => max_length += MAX_SCALAR_TEXT_LEN * (1 + value.list_length().unwrap_or(0)),
            }
        }
        if max_length <= MAX_TEXT_LEN { Ok(()) } else { Err(Unwind::Unsupported) }
    }
}
