//! Lowers rule tables to the IR, with the keys of one spell as constants.
//!
//! Each function takes the registers as its state. Every value is an integer, or text that only a roll receives, so
//! the evaluator supports every operation.

use indexmap::IndexSet;
use spellodds_core::rules::{KeyValue, Manual, Settings};
use spellodds_core::text::append_number;
use spellodds_core::text::deduplicate_names;

use super::cell::Cell;
use super::flow::{Block, Flow, StepId, StepKind};
use super::model::{Action, Effect, Expression, RangeTest, Row, RuleModel};
use super::term::{Operator, TOTAL_INDEX, Term};
use crate::ir::{
    ArithmeticExpr, Assignment, AssignmentTarget, Builtin, ComparisonExpr, Condition, Constant, Expr, FieldId,
    Function, FunctionId, IfExpr, IndexExpr, Program, SlotId, StateSlot, StatementBlock, Subscript,
};
use crate::runtime::call::{ControlSignal, TallySite};
use crate::runtime::error::SourceOffset;
use crate::runtime::index::NegativeIndexPolicy;
use crate::runtime::number::{ComparisonOperator, ExtremumFunction, Number, RollOperands};
use crate::runtime::text::TextRef;

/// The value of a name that `let` has not set.
pub const UNSET: i64 = i64::MIN;
/// The result of a step that runs none of its blocks.
pub const NO_BLOCK: i64 = -1;

// The first two slots of a frame are the evaluator's parameters.
const REGISTERS: SlotId = SlotId(0);
/// The list that the first dice of a table's roll gave.
const FACES: SlotId = SlotId(2);
const HAS_ROLLED: SlotId = SlotId(3);
const CHOSEN_INDEX: SlotId = SlotId(4);
const SLOT_COUNT: usize = 5;

/// The index of each value among the registers: the counters, the names that `let` sets, the roll's values, and the
/// function's result. A counter with `each_spell` has a register for each spell.
#[derive(Clone)]
pub struct RegisterLayout {
    /// For each counter, its first register, and whether it has one for each spell.
    counters: Vec<(usize, bool)>,
    pub spell_count: usize,
    pub first_local: usize,
    pub first_roll_value: usize,
    pub result: usize,
}

impl RegisterLayout {
    pub fn new(model: &RuleModel, spell_count: usize) -> Self {
        let mut counters = Vec::new();
        let mut first_local = 0;
        for counter in &model.counters {
            counters.push((first_local, counter.is_per_spell));
            first_local += if counter.is_per_spell { spell_count } else { 1 };
        }
        let first_roll_value = first_local + model.locals.len();
        RegisterLayout {
            counters,
            spell_count,
            first_local,
            first_roll_value,
            result: first_roll_value + 1 + model.statistics.len(),
        }
    }

    #[inline]
    pub fn locate_counter(&self, counter: usize, spell_index: usize) -> usize {
        let (first, is_per_spell) = self.counters[counter];
        if is_per_spell { first + spell_index } else { first }
    }
}

/// A program, and the cell that each of its [`SourceOffset`]s stands for.
pub struct LoweredProgram {
    pub program: Program,
    pub cells: Vec<Cell>,
}

/// The keys of one spell, and the bounds of each counter under them.
pub struct SpellConstants {
    pub spell_index: usize,
    pub keys: Vec<KeyValue>,
    pub bounds: Vec<[i64; 2]>,
}

impl SpellConstants {
    /// Reads the keys. The bounds are empty until they have been evaluated.
    pub fn new(model: &RuleModel, settings: &Settings) -> Self {
        let keys = model.keys.iter().filter_map(|declaration| settings.get(&declaration.key.path)).collect();
        SpellConstants { spell_index: settings.spell_id().index(), keys, bounds: Vec::new() }
    }
}

pub struct Lowerer<'a> {
    model: &'a RuleModel,
    manual: &'a Manual,
    layout: &'a RegisterLayout,
    pub spell: &'a SpellConstants,
    functions: Vec<Function>,
    cells: Vec<Cell>,
    /// While a table's roll is lowered, the indices of the statistics that its first dice must report.
    captured_values: Vec<usize>,
}

fn create_integer(integer: i64) -> Expr {
    Expr::Constant(Constant::Number(Number::Integer(integer)))
}

fn create_block(statements: Vec<Expr>) -> StatementBlock {
    StatementBlock { probe: None, statements }
}

fn create_if(condition: Condition, then_statements: Vec<Expr>, else_statements: Vec<Expr>) -> Expr {
    let then_branch = create_block(then_statements);
    Expr::If(Box::new(IfExpr { condition, then_branch, else_branch: create_block(else_statements) }))
}

fn create_comparison(left: Expr, operator: ComparisonOperator, right: Expr) -> Condition {
    let roll_operands = RollOperands::default();
    Condition::Compare(ComparisonExpr { operator, left, right, roll_operands, offset: SourceOffset::default() })
}

fn create_assignment(slot: SlotId, target: AssignmentTarget, value: Expr) -> Expr {
    Expr::Assign(Box::new(Assignment { slot, target, operator: None, value, offset: SourceOffset::default() }))
}

fn read_register(index: usize) -> Expr {
    Expr::Field(Box::new(Expr::Variable(REGISTERS)), FieldId(index))
}

fn write_register(index: usize, value: Expr) -> Expr {
    create_assignment(REGISTERS, AssignmentTarget::Field(FieldId(index)), value)
}

fn read_face_value(index: usize) -> Expr {
    let policy = NegativeIndexPolicy::Reject;
    let subscript = Subscript { index: create_integer(index as i64), policy, offset: SourceOffset::default() };
    Expr::Index(Box::new(IndexExpr { container: Expr::Variable(FACES), subscript }))
}

impl<'a> Lowerer<'a> {
    pub fn new(
        model: &'a RuleModel,
        manual: &'a Manual,
        layout: &'a RegisterLayout,
        spell: &'a SpellConstants,
    ) -> Self {
        Lowerer { model, manual, layout, spell, functions: Vec::new(), cells: Vec::new(), captured_values: Vec::new() }
    }

    pub fn finish(self) -> LoweredProgram {
        let state_slots = (0..=self.layout.result).map(|index| Some(StateSlot { index, is_flag: false })).collect();
        // Only a field that the state lacks is looked up by name.
        let program = Program { functions: self.functions, field_names: IndexSet::new(), state_slots };
        LoweredProgram { program, cells: self.cells }
    }

    pub fn add_function(&mut self, mut statements: Vec<Expr>) -> FunctionId {
        statements.push(Expr::Variable(REGISTERS));
        self.functions.push(Function { slot_count: SLOT_COUNT, receiver: None, body: create_block(statements) });
        FunctionId(self.functions.len() - 1)
    }

    /// Adds a function whose result is the value of `expression`.
    pub fn add_expression(&mut self, expression: &Expression) -> FunctionId {
        let statement = write_register(self.layout.result, self.lower_expression(expression));
        self.add_function(vec![statement])
    }

    /// Adds a function whose result is the index of the block that `step` runs, or [`NO_BLOCK`].
    pub fn add_step(&mut self, flow: &Flow, step: StepId) -> FunctionId {
        let rows = flow.list_rows(self.model, step);
        let mut statements = vec![write_register(self.layout.result, create_integer(NO_BLOCK))];
        let mut conditions = Vec::new();
        if let StepKind::Resolve(table) = flow.steps[step].kind {
            let table = &self.model.tables[table];
            if let Some(roll) = &table.roll {
                let live_values = flow.compute_values_after_roll(self.model, step);
                statements.extend(self.lower_table_roll(roll, live_values.iter_roll_values()));
            }
            if table.is_choice {
                let options =
                    rows.iter().map(|row| self.lower_row_condition(row)).zip(list_option_names(rows)).collect();
                self.cells.push(table.cell.clone());
                let choice = self.create_builtin(Builtin::ChooseIndex(options));
                statements.push(create_assignment(CHOSEN_INDEX, AssignmentTarget::Variable, choice));
                conditions.extend((0..rows.len() as i64).map(|index| {
                    create_comparison(Expr::Variable(CHOSEN_INDEX), ComparisonOperator::Equal, create_integer(index))
                }));
            }
        }
        if conditions.is_empty() {
            conditions.extend(rows.iter().map(|row| self.lower_row_condition(row)));
        }
        let mut conditions = conditions.into_iter();
        for (index, block) in flow.steps[step].blocks.iter().enumerate() {
            let body = self.lower_block(block, index);
            match conditions.next() {
                Some(condition) => statements.push(create_if(condition, body, Vec::new())),
                None => statements.extend(body),
            }
        }
        self.add_function(statements)
    }

    fn lower_block(&mut self, block: &Block, index: usize) -> Vec<Expr> {
        let mut statements: Vec<Expr> = block.effects.iter().map(|effect| self.lower_effect(effect)).collect();
        statements.push(write_register(self.layout.result, create_integer(index as i64)));
        statements.push(Expr::Return(Box::new(Expr::Variable(REGISTERS))));
        statements
    }

    /// Stores the total and the statistics among `live_values`. They are stored last, as `roll` may read the caller's.
    fn lower_table_roll(&mut self, roll: &Expression, live_values: impl Iterator<Item = usize>) -> Vec<Expr> {
        self.captured_values = live_values.filter(|&index| index != TOTAL_INDEX).collect();
        let total = write_register(self.layout.first_roll_value + TOTAL_INDEX, self.lower_expression(roll));
        let captured_values = std::mem::take(&mut self.captured_values);
        if captured_values.is_empty() {
            return vec![total];
        }
        let zeros = (0..=captured_values.len()).map(|_| Constant::Number(Number::Integer(0))).collect();
        let mut statements = vec![
            create_assignment(FACES, AssignmentTarget::Variable, Expr::Constant(Constant::List(zeros))),
            create_assignment(HAS_ROLLED, AssignmentTarget::Variable, Expr::Constant(Constant::Flag(false))),
            total,
        ];
        for (list_index, value_index) in (1..).zip(captured_values) {
            statements.push(write_register(self.layout.first_roll_value + value_index, read_face_value(list_index)));
        }
        statements
    }

    fn lower_row_condition(&mut self, row: &Row) -> Condition {
        let mut conditions: Vec<Condition> = row.iter_range_tests().map(|test| self.lower_range_test(test)).collect();
        if let Some(when) = &row.when {
            self.cells.push(when.cell.clone());
            conditions.push(self.lower_condition(&when.term));
        }
        Condition::All(conditions)
    }

    fn lower_range_test(&self, test: &RangeTest) -> Condition {
        let compare = |operator, bound| {
            create_comparison(
                read_register(self.layout.first_roll_value + test.value_index),
                operator,
                create_integer(bound),
            )
        };
        let ranges = test.ranges.ranges().iter().map(|range| {
            let upper = compare(ComparisonOperator::LessOrEqual, *range.end());
            Condition::All(vec![upper, compare(ComparisonOperator::GreaterOrEqual, *range.start())])
        });
        Condition::Any(ranges.collect())
    }

    fn lower_effect(&mut self, effect: &Effect) -> Expr {
        let value = self.lower_expression(&effect.operand);
        match effect.action {
            Action::AddToTally(tally) => {
                let site = TallySite { offset: SourceOffset::default(), counts_skips: true };
                self.create_builtin(Builtin::Tally {
                    name: self.create_text(self.manual.tally_name(tally)),
                    amount: value,
                    site,
                })
            }
            Action::SetCounter(counter) => self.lower_counter_write(counter, value),
            Action::SetLocal(index) => write_register(self.layout.first_local + index, value),
            Action::EndDay => self.create_builtin(Builtin::Signal(ControlSignal::EndDay)),
            Action::EndTrial => self.create_builtin(Builtin::Signal(ControlSignal::EndTrial)),
            // A block has none: the flow makes it a successor.
            Action::RollTable(_) => Expr::UNIT,
        }
    }

    /// Clamps `value` to the bounds of `counter`.
    pub fn clamp_to_bounds(&self, counter: usize, value: Expr) -> Expr {
        let bounds = [ExtremumFunction::Max, ExtremumFunction::Min].into_iter().zip(self.spell.bounds[counter]);
        bounds.fold(value, |left, (extremum, bound)| {
            self.create_builtin(Builtin::ExtremumFunction { extremum, left, right: create_integer(bound) })
        })
    }

    fn lower_counter_write(&self, counter: usize, value: Expr) -> Expr {
        write_register(
            self.layout.locate_counter(counter, self.spell.spell_index),
            self.clamp_to_bounds(counter, value),
        )
    }

    /// Adds a function that evaluates each value, and only then stores each in its register.
    pub fn add_parallel_assignment(&mut self, assignments: Vec<(usize, Expr)>) -> FunctionId {
        let (registers, values): (Vec<usize>, Vec<Expr>) = assignments.into_iter().unzip();
        let mut statements = vec![create_assignment(FACES, AssignmentTarget::Variable, Expr::List(values))];
        statements.extend(
            registers.into_iter().enumerate().map(|(index, register)| write_register(register, read_face_value(index))),
        );
        self.add_function(statements)
    }

    pub fn lower_expression(&mut self, expression: &Expression) -> Expr {
        self.cells.push(expression.cell.clone());
        self.lower_term(&expression.term)
    }

    /// The offset of the cell that is being lowered.
    fn get_offset(&self) -> SourceOffset {
        SourceOffset(self.cells.len().saturating_sub(1) as u32)
    }

    fn create_builtin(&self, builtin: Builtin) -> Expr {
        Expr::Builtin(Box::new(builtin), self.get_offset())
    }

    fn create_text(&self, text: &str) -> Expr {
        Expr::Constant(Constant::from_text(TextRef::plain(text), self.manual))
    }

    fn lower_term(&mut self, term: &Term) -> Expr {
        match term {
            Term::Integer(integer) => create_integer(*integer),
            Term::Key(key) => create_integer(match self.spell.keys[*key] {
                KeyValue::Flag(flag) => flag.into(),
                ref value => value.as_integer().unwrap_or_default(),
            }),
            Term::Choice { key, order } => {
                let word = self.spell.keys[*key].to_string();
                create_integer(order.iter().position(|choice| *choice == word).unwrap_or_default() as i64)
            }
            Term::Counter(counter) => read_register(self.layout.locate_counter(*counter, self.spell.spell_index)),
            Term::Local(index) => self.lower_local(*index),
            Term::RollValue(index) => read_register(self.layout.first_roll_value + index),
            Term::DiceKey(key) => self.lower_dice(&[self.spell.keys[*key].to_string()], &[]),
            Term::Apply(operator, operands) => self.lower_application(term, operator, operands),
        }
    }

    fn lower_local(&self, index: usize) -> Expr {
        let register = self.layout.first_local + index;
        let is_unset = create_comparison(read_register(register), ComparisonOperator::Equal, create_integer(UNSET));
        let name = &self.model.locals[index];
        let failure = Builtin::Fail(format!("`{name}` is read before `let {name} = …` has set it in this casting"));
        create_if(is_unset, vec![self.create_builtin(failure)], vec![read_register(register)])
    }

    fn lower_application(&mut self, term: &Term, operator: &Operator, operands: &[Term]) -> Expr {
        match *operator {
            Operator::Arithmetic(operator) => {
                let [left, right] = self.lower_pair(operands);
                Expr::Arithmetic(Box::new(ArithmeticExpr { operator, left, right, offset: self.get_offset() }))
            }
            Operator::Extremum(extremum) => {
                let [left, right] = self.lower_pair(operands);
                self.create_builtin(Builtin::ExtremumFunction { extremum, left, right })
            }
            Operator::Choose => {
                let [first, last] = self.lower_pair(operands);
                self.create_builtin(Builtin::ChooseInteger { first, last })
            }
            Operator::If => {
                let condition = self.lower_condition(&operands[0]);
                let [then_value, else_value] = self.lower_pair(&operands[1..]);
                create_if(condition, vec![then_value], vec![else_value])
            }
            Operator::Dice(ref pieces) => self.lower_dice(pieces, operands),
            Operator::Compare(_) | Operator::Not | Operator::And | Operator::Or => {
                create_if(self.lower_condition(term), vec![create_integer(1)], vec![create_integer(0)])
            }
        }
    }

    fn lower_pair(&mut self, operands: &[Term]) -> [Expr; 2] {
        [0, 1].map(|index| self.lower_term(&operands[index]))
    }

    fn lower_condition(&mut self, term: &Term) -> Condition {
        match term {
            Term::Apply(Operator::Compare(operator), operands) => {
                let [left, right] = self.lower_pair(operands);
                create_comparison(left, *operator, right)
            }
            Term::Apply(Operator::Not, operands) => Condition::Not(Box::new(self.lower_condition(&operands[0]))),
            Term::Apply(Operator::And, operands) => {
                Condition::All(operands.iter().map(|term| self.lower_condition(term)).collect())
            }
            Term::Apply(Operator::Or, operands) => {
                Condition::Any(operands.iter().map(|term| self.lower_condition(term)).collect())
            }
            _ => create_comparison(self.lower_term(term), ComparisonOperator::NotEqual, create_integer(0)),
        }
    }

    /// In a table's roll, the dice that are rolled first also report the captured statistics.
    fn lower_dice(&mut self, pieces: &[String], operands: &[Term]) -> Expr {
        let captured_values = std::mem::take(&mut self.captured_values);
        let dice = self.lower_notation(pieces, operands);
        let mut roll = self.create_builtin(Builtin::Roll { dice });
        if !captured_values.is_empty() {
            let statistics = captured_values.iter().map(|index| self.model.statistics[index - 1].clone()).collect();
            let dice = self.lower_notation(pieces, operands);
            let capture = vec![
                create_assignment(
                    FACES,
                    AssignmentTarget::Variable,
                    self.create_builtin(Builtin::RollFaces { dice, statistics }),
                ),
                create_assignment(HAS_ROLLED, AssignmentTarget::Variable, Expr::Constant(Constant::Flag(true))),
                read_face_value(0),
            ];
            roll = create_if(Condition::Flag(Expr::Variable(HAS_ROLLED)), vec![roll], capture);
        }
        self.captured_values = captured_values;
        roll
    }

    fn lower_notation(&mut self, pieces: &[String], operands: &[Term]) -> Expr {
        if operands.is_empty() {
            return self.create_text(&pieces[0]);
        }
        let mut parts = vec![self.create_text(&pieces[0])];
        for (operand, piece) in operands.iter().zip(&pieces[1..]) {
            parts.extend([self.lower_term(operand), self.create_text(piece)]);
        }
        Expr::Template(parts)
    }
}

/// The distinct names by which a player picks among `rows`.
pub fn list_option_names(rows: &[Row]) -> Vec<String> {
    deduplicate_names(rows.iter().enumerate().map(|(index, row)| row.format_name(index)), append_number)
}
