//! Evaluation of operators, assignments and control flow.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::machine::Evaluator;
use super::value::{EvalResult, RuntimeValue, Unwind};
use crate::ir::{
    Assignment, AssignmentTarget, ComparisonExpr, Condition, Expr, ForLoop, Iterable, StatementBlock, SwitchExpr,
    WhileLoop,
};
use crate::runtime::error::SourceOffset;
use crate::runtime::number::{ArithmeticOperator, ComparisonOperator};
use crate::runtime::operators::{self, ArithmeticResult, Operand};
use crate::runtime::switch::Pattern;
use crate::runtime::text::TextBuffer;

const STEPS_PER_TEMPLATE_PART: usize = 4;

impl<'a> Evaluator<'a, '_> {
    /// Inlines the leaves, which are the most frequent expressions.
    #[inline(always)]
    pub fn evaluate(&mut self, expr: &'a Expr) -> EvalResult<RuntimeValue<'a>> {
        match expr {
            Expr::Constant(constant) => Ok(constant.into()),
            Expr::Variable(slot) => match self.variable(*slot) {
                &RuntimeValue::Integer(integer) => Ok(RuntimeValue::Integer(integer)),
                value => Ok(value.clone()),
            },
            _ => self.evaluate_frequent(expr),
        }
    }

    #[inline(always)]
    pub fn evaluate_block(&mut self, block: &'a StatementBlock) -> EvalResult<RuntimeValue<'a>> {
        if let Some(probe) = block.probe {
            self.context.probes.mark_reached(probe);
        }
        let Some((last, preceding)) = block.statements.split_last() else { return Ok(RuntimeValue::Unit) };
        for statement in preceding {
            self.evaluate_frequent(statement)?;
        }
        self.evaluate(last)
    }

    fn evaluate_frequent(&mut self, expr: &'a Expr) -> EvalResult<RuntimeValue<'a>> {
        self.step_count += 1;
        match expr {
            Expr::Constant(_) | Expr::Variable(_) => self.evaluate(expr),
            Expr::Field(object, field) => match **object {
                Expr::Variable(slot) => self.variable(slot).get_field(*field, self.program),
                _ => self.evaluate(object)?.get_field(*field, self.program),
            },
            Expr::Arithmetic(arithmetic) => {
                let left = self.evaluate(&arithmetic.left)?;
                let right = self.evaluate(&arithmetic.right)?;
                self.calculate(arithmetic.operator, &left, &right, arithmetic.offset)
            }
            Expr::Condition(condition) => self.evaluate_condition(condition).map(RuntimeValue::Flag),
            Expr::Block(block) => self.evaluate_block(block),
            Expr::If(branches) => {
                let is_true = self.evaluate_condition(&branches.condition)?;
                self.evaluate_block(if is_true { &branches.then_branch } else { &branches.else_branch })
            }
            Expr::Assign(assignment) => self.assign(assignment).map(|()| RuntimeValue::Unit),
            Expr::Builtin(builtin, offset) => self.call_builtin(builtin, *offset),
            Expr::Return(value) => self.unwind_with(value, Unwind::Return),
            Expr::Break(value) => self.unwind_with(value, Unwind::Break),
            Expr::Continue => Err(Unwind::Continue),
            _ => self.evaluate_infrequent(expr),
        }
    }

    /// Not inlined, so that `evaluate_frequent` has a small stack frame.
    #[inline(never)]
    fn evaluate_infrequent(&mut self, expr: &'a Expr) -> EvalResult<RuntimeValue<'a>> {
        match expr {
            Expr::Index(index) => self.evaluate_index(index),
            Expr::Switch(switch) => self.evaluate_switch(switch),
            Expr::While(while_loop) => self.evaluate_while(while_loop),
            Expr::For(for_loop) => self.evaluate_for(for_loop),
            Expr::MutateList(slot, mutation) => self.mutate_list(*slot, mutation),
            Expr::FoldList(fold) => self.fold_list(fold),
            Expr::Call(function, arguments) => {
                let arguments = self.evaluate_arguments(arguments)?;
                self.call_function(*function, arguments)
            }
            Expr::MethodCall(slot, function, arguments) => {
                let arguments = self.evaluate_arguments(arguments)?;
                let receiver = mem::take(self.variable_mut(*slot));
                let result = self.call_function(*function, arguments.into_iter().chain([receiver]));
                *self.variable_mut(*slot) = mem::take(&mut self.receiver);
                result
            }
            Expr::List(elements) => RuntimeValue::new_list(
                elements.iter().map(|element| self.evaluate(element)).collect::<EvalResult<_>>()?,
            ),
            Expr::Map(entries) => {
                let entries = entries.iter().map(|(field, value)| Ok((*field, self.evaluate(value)?)));
                RuntimeValue::new_map(entries.collect::<EvalResult<_>>()?)
            }
            Expr::Template(parts) => {
                self.charge_steps(STEPS_PER_TEMPLATE_PART * parts.len())?;
                let mut buffer = TextBuffer::default();
                for part in parts {
                    self.evaluate(part)?.as_operand()?.append_to(&mut buffer);
                }
                RuntimeValue::new_text(buffer)
            }
            _ => Err(Unwind::Unsupported),
        }
    }

    fn evaluate_arguments(&mut self, arguments: &'a [Expr]) -> EvalResult<SmallVec<RuntimeValue<'a>, 4>> {
        arguments.iter().map(|argument| self.evaluate(argument)).collect()
    }

    fn unwind_with(&mut self, value: &'a Expr, unwind: Unwind) -> EvalResult<RuntimeValue<'a>> {
        self.unwind_value = self.evaluate(value)?;
        Err(unwind)
    }

    pub fn evaluate_condition(&mut self, condition: &'a Condition) -> EvalResult<bool> {
        match condition {
            Condition::Compare(comparison) => {
                self.step_count += 1;
                let left = self.evaluate(&comparison.left)?;
                let right = self.evaluate(&comparison.right)?;
                match (&left, &right) {
                    (RuntimeValue::Integer(left), RuntimeValue::Integer(right)) => {
                        Ok(comparison.operator.accepts(left.cmp(right)))
                    }
                    _ => self.check_and_compare(comparison, &left, &right),
                }
            }
            Condition::All(operands) => self.find_operand(operands, false).map(|is_found| !is_found),
            Condition::Any(operands) => self.find_operand(operands, true),
            Condition::Not(operand) => self.evaluate_condition(operand).map(|is_true| !is_true),
            Condition::Flag(expr) => self.evaluate(expr)?.as_flag(),
        }
    }

    /// Short-circuit evaluation: returns whether any of `operands` has the value `expected`.
    fn find_operand(&mut self, operands: &'a [Condition], expected: bool) -> EvalResult<bool> {
        self.step_count += 1;
        for operand in operands {
            if self.evaluate_condition(operand)? == expected {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn check_and_compare(
        &mut self,
        comparison: &ComparisonExpr,
        left: &RuntimeValue<'a>,
        right: &RuntimeValue<'a>,
    ) -> EvalResult<bool> {
        if let (Ok(left), Ok(right)) = (left.as_number(), right.as_number()) {
            comparison.roll_operands.check(left, right).map_err(|error| self.raise(error, comparison.offset))?;
        }
        self.compare(comparison.operator, left, right, comparison.offset)
    }

    pub fn compare(
        &mut self,
        operator: ComparisonOperator,
        left: &RuntimeValue<'a>,
        right: &RuntimeValue<'a>,
        offset: SourceOffset,
    ) -> EvalResult<bool> {
        match (left, right) {
            (RuntimeValue::Integer(left), RuntimeValue::Integer(right)) => Ok(operator.accepts(left.cmp(right))),
            (RuntimeValue::Flag(left), RuntimeValue::Flag(right)) if operator.is_equality() => {
                Ok(operator.accepts(left.cmp(right)))
            }
            _ => operators::compare(operator, left.as_operand()?, right.as_operand()?)
                .map_err(|error| self.raise(error, offset)),
        }
    }

    #[inline(always)]
    fn calculate(
        &mut self,
        operator: ArithmeticOperator,
        left: &RuntimeValue<'a>,
        right: &RuntimeValue<'a>,
        offset: SourceOffset,
    ) -> EvalResult<RuntimeValue<'a>> {
        if let (&RuntimeValue::Integer(left), &RuntimeValue::Integer(right)) = (left, right)
            && let Some(result) = operator.apply_to_integers(left, right)
        {
            return Ok(RuntimeValue::Integer(result));
        }
        self.calculate_general(operator, left, right, offset)
    }

    #[inline(never)]
    fn calculate_general(
        &mut self,
        operator: ArithmeticOperator,
        left: &RuntimeValue<'a>,
        right: &RuntimeValue<'a>,
        offset: SourceOffset,
    ) -> EvalResult<RuntimeValue<'a>> {
        match operators::calculate(operator, left.as_operand()?, right.as_operand()?) {
            Ok(ArithmeticResult::Number(number)) => Ok(number.into()),
            Ok(ArithmeticResult::Text(text)) => RuntimeValue::new_text(text),
            Err(error) => Err(self.raise(error, offset)),
        }
    }

    #[inline]
    fn assign(&mut self, assignment: &'a Assignment) -> EvalResult<()> {
        let slot = assignment.slot;
        let mut value = self.evaluate(&assignment.value)?;
        match &assignment.target {
            AssignmentTarget::Variable => {
                if let Some(operator) = assignment.operator {
                    let current = mem::take(self.variable_mut(slot));
                    value = self.calculate(operator, &current, &value, assignment.offset)?;
                }
                *self.variable_mut(slot) = value;
            }
            AssignmentTarget::Field(field) => {
                if let Some(operator) = assignment.operator {
                    let current = self.variable(slot).get_field(*field, self.program)?;
                    value = self.calculate(operator, &current, &value, assignment.offset)?;
                }
                let state_slot = self.program.state_slots[field.0];
                match (self.variable_mut(slot), state_slot) {
                    (RuntimeValue::State(values), Some(state_slot)) => {
                        Rc::make_mut(values)[state_slot.index] =
                            if state_slot.is_flag { value.as_flag()?.into() } else { value.as_integer()? };
                    }
                    _ => self.set_map_entry(slot, *field, value)?,
                }
            }
            AssignmentTarget::Element(subscript) => {
                let length = self.variable(slot).list_length()?;
                let index = self.evaluate_subscript(subscript, length)?;
                if let Some(operator) = assignment.operator {
                    let current = self.variable(slot).get_element(index)?;
                    value = self.calculate(operator, &current, &value, assignment.offset)?;
                }
                self.set_list_element(slot, index, value)?;
            }
        }
        Ok(())
    }

    fn evaluate_switch(&mut self, switch: &'a SwitchExpr) -> EvalResult<RuntimeValue<'a>> {
        let value = self.evaluate(&switch.subject)?;
        let subject = value.as_operand()?;
        let word = match subject {
            Operand::Text(text) => switch.table.find_word(text.content),
            Operand::Number(_) => None,
            Operand::Other(..) => return Err(Unwind::Unsupported),
        };
        let mut has_match = false;
        for (pattern, arm_index) in &switch.table.cases {
            let is_match = match (subject, pattern) {
                (Operand::Number(number), _) => pattern.matches_number(number.to_f64()),
                (_, Pattern::Text(text)) => word == Some(text),
                _ => false,
            };
            has_match |= is_match;
            let arm = &switch.arms[*arm_index];
            if is_match && arm.guard.as_ref().map_or(Ok(true), |guard| self.evaluate_condition(guard))? {
                return self.evaluate_block(&arm.body);
            }
        }
        if !has_match {
            switch.table.check_unmatched(subject).map_err(|error| self.raise(error, switch.offset))?;
        }
        match switch.table.default_arm {
            Some(arm_index) => self.evaluate_block(&switch.arms[arm_index].body),
            None => Ok(RuntimeValue::Unit),
        }
    }

    /// Runs one iteration of a loop. Returns the value of a `break`, if there is one.
    #[inline]
    fn run_iteration(&mut self, body: &'a StatementBlock) -> EvalResult<Option<RuntimeValue<'a>>> {
        self.charge_steps(1)?;
        match self.evaluate_block(body) {
            Ok(_) | Err(Unwind::Continue) => Ok(None),
            Err(Unwind::Break) => Ok(Some(mem::take(&mut self.unwind_value))),
            Err(unwind) => Err(unwind),
        }
    }

    fn evaluate_while(&mut self, while_loop: &'a WhileLoop) -> EvalResult<RuntimeValue<'a>> {
        while self.evaluate_condition(&while_loop.condition)? {
            if let Some(value) = self.run_iteration(&while_loop.body)? {
                return Ok(value);
            }
        }
        Ok(RuntimeValue::Unit)
    }

    fn evaluate_for(&mut self, for_loop: &'a ForLoop) -> EvalResult<RuntimeValue<'a>> {
        let mut list = None;
        let range = match &for_loop.iterable {
            Iterable::Range { start, end, is_inclusive } => self.evaluate_range(start, end, *is_inclusive)?,
            Iterable::List(expr) => 0..list.insert(self.evaluate(expr)?).list_length()? as i64,
        };
        for (count, integer) in (0..).zip(range) {
            *self.variable_mut(for_loop.variable) = match &list {
                Some(list) => list.get_element(integer as usize)?,
                None => RuntimeValue::Integer(integer),
            };
            if let Some(counter) = for_loop.counter {
                *self.variable_mut(counter) = RuntimeValue::Integer(count);
            }
            if let Some(value) = self.run_iteration(&for_loop.body)? {
                return Ok(value);
            }
        }
        Ok(RuntimeValue::Unit)
    }

    pub fn evaluate_range(&mut self, start: &'a Expr, end: &'a Expr, is_inclusive: bool) -> EvalResult<Range<i64>> {
        let start = self.evaluate(start)?.as_integer()?;
        let end = self.evaluate(end)?.as_integer()?;
        Ok(start..end.checked_add(is_inclusive.into()).ok_or(Unwind::Unsupported)?)
    }
}
