//! The intermediate representation that the evaluator runs. It does not depend on a front end.
//!
//! Names are resolved to typed indices, each built-in has fixed operands, and a [`Condition`] is a boolean by
//! construction. Every operation that can raise an error has a [`SourceOffset`]. Operands are evaluated left to right.

use std::sync::OnceLock;

use indexmap::IndexSet;
use spellodds_core::rules::{FaceStatistic, Manual, Roll, Tally};

use crate::runtime::call::{ControlSignal, TallySite, find_tally};
use crate::runtime::coverage::ProbeId;
use crate::runtime::error::SourceOffset;
use crate::runtime::index::NegativeIndexPolicy;
use crate::runtime::number::{
    ArithmeticOperator, ComparisonOperator, ExtremumFunction, Number, RollOperands, RoundingFunction,
};
use crate::runtime::switch::SwitchTable;
use crate::runtime::text::{TextOrigin, TextRef};

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FunctionId(pub usize);

/// The index of a variable in its function's stack frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotId(pub usize);

/// An index into [`Program::field_names`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FieldId(pub usize);

pub struct Program {
    pub functions: Vec<Function>,
    pub field_names: IndexSet<String>,
    /// For each [`FieldId`], its location in the default state layout.
    pub state_slots: Vec<Option<StateSlot>>,
}

#[derive(Clone, Copy)]
pub struct StateSlot {
    pub index: usize,
    pub is_flag: bool,
}

pub struct Function {
    /// The size of the stack frame, which starts with the parameters.
    pub slot_count: usize,
    /// The slot after the parameters, if the function has a receiver.
    pub receiver: Option<SlotId>,
    pub body: StatementBlock,
}

/// A basic block. Its value is that of its last statement.
#[derive(Default)]
pub struct StatementBlock {
    pub probe: Option<ProbeId>,
    pub statements: Vec<Expr>,
}

pub enum Expr {
    Constant(Constant),
    Variable(SlotId),
    Field(Box<Expr>, FieldId),
    Index(Box<IndexExpr>),
    Arithmetic(Box<ArithmeticExpr>),
    Condition(Box<Condition>),
    Block(StatementBlock),
    If(Box<IfExpr>),
    Switch(Box<SwitchExpr>),
    While(Box<WhileLoop>),
    For(Box<ForLoop>),
    Assign(Box<Assignment>),
    Break(Box<Expr>),
    Continue,
    Return(Box<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// A call that can mutate the variable that is its receiver.
    MethodCall(SlotId, FunctionId, Vec<Expr>),
    Builtin(Box<Builtin>, SourceOffset),
    MutateList(SlotId, Box<ListMutation>),
    FoldList(Box<ListFold>),
    List(Vec<Expr>),
    Map(Vec<(FieldId, Expr)>),
    /// Text interpolation.
    Template(Vec<Expr>),
    /// A construct that has no translation. The front end must run the call by other means.
    Unsupported,
}

impl Expr {
    pub const UNIT: Expr = Expr::Constant(Constant::Unit);
}

pub enum Condition {
    Compare(ComparisonExpr),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// An expression whose value must be a boolean.
    Flag(Expr),
}

pub struct ComparisonExpr {
    pub operator: ComparisonOperator,
    pub left: Expr,
    pub right: Expr,
    pub roll_operands: RollOperands,
    pub offset: SourceOffset,
}

pub struct ArithmeticExpr {
    pub operator: ArithmeticOperator,
    pub left: Expr,
    pub right: Expr,
    pub offset: SourceOffset,
}

pub struct IndexExpr {
    pub container: Expr,
    pub subscript: Subscript,
}

pub struct Subscript {
    pub index: Expr,
    pub policy: NegativeIndexPolicy,
    pub offset: SourceOffset,
}

pub struct IfExpr {
    pub condition: Condition,
    pub then_branch: StatementBlock,
    pub else_branch: StatementBlock,
}

pub struct SwitchExpr {
    pub subject: Expr,
    pub table: SwitchTable,
    pub arms: Vec<GuardedBlock>,
    pub offset: SourceOffset,
}

pub struct GuardedBlock {
    pub guard: Option<Condition>,
    pub body: StatementBlock,
}

pub struct WhileLoop {
    pub condition: Condition,
    pub body: StatementBlock,
}

pub struct ForLoop {
    pub variable: SlotId,
    pub counter: Option<SlotId>,
    pub iterable: Iterable,
    pub body: StatementBlock,
}

pub enum Iterable {
    Range { start: Expr, end: Expr, is_inclusive: bool },
    List(Expr),
}

/// `value` is evaluated before the target's subscript.
pub struct Assignment {
    pub slot: SlotId,
    pub target: AssignmentTarget,
    /// The operator of a compound assignment such as `+=`.
    pub operator: Option<ArithmeticOperator>,
    pub value: Expr,
    pub offset: SourceOffset,
}

pub enum AssignmentTarget {
    Variable,
    Field(FieldId),
    Element(Subscript),
}

pub enum Builtin {
    Die {
        sides: Expr,
    },
    Roll {
        dice: Expr,
    },
    /// A list of the total and of each statistic of the first dice.
    RollFaces {
        dice: Expr,
        statistics: Vec<FaceStatistic>,
    },
    Pool {
        count: Expr,
        sides: Expr,
    },
    Bands {
        count: Expr,
        sides: Expr,
        band_starts: Expr,
    },
    Chance {
        chance: Expr,
    },
    Choose {
        options: Expr,
    },
    /// An integer that the player picks, from `first` to `last`.
    ChooseInteger {
        first: Expr,
        last: Expr,
    },
    /// The index of the named option that the player picks among those whose condition holds, or -1 if none does.
    ChooseIndex(Vec<(Condition, String)>),
    Cause(Expr),
    /// Raises an error with this message.
    Fail(String),
    Tally {
        name: Expr,
        amount: Expr,
        site: TallySite,
    },
    /// Evaluates a message for its dice and errors, and discards it.
    Say(Message),
    Signal(ControlSignal),
    Negate(Expr),
    Abs(Expr),
    Power {
        base: Expr,
        exponent: Expr,
    },
    ExtremumFunction {
        extremum: ExtremumFunction,
        left: Expr,
        right: Expr,
    },
    /// With `rejects_integer`, an integer operand is an error because an integer division may have produced it.
    Round {
        mode: RoundingFunction,
        operand: Expr,
        rejects_integer: bool,
    },
    ToDecimal(Expr),
    Length(Expr),
    IsEmpty(Expr),
    Contains {
        container: Iterable,
        element: Expr,
    },
}

pub struct Message {
    /// Evaluated without being concatenated.
    pub parts: Vec<Expr>,
    /// For a message joined by `+`, the whole expression. It is evaluated if a part is not text or an integer, since
    /// `+` can then fail. It must have no side effects.
    pub concatenation: Option<Expr>,
}

pub enum ListMutation {
    Push(Expr),
    Pop,
    Sort,
    Reverse,
}

/// A higher-order list function with its closure inlined in the caller's frame.
pub struct ListFold {
    pub kind: FoldKind,
    pub list: Expr,
    pub element: SlotId,
    pub body: StatementBlock,
}

pub enum FoldKind {
    Filter,
    Map,
    Any,
    All,
    Reduce { accumulator: SlotId, initial: Expr },
}

/// A literal, or the value of a key.
pub enum Constant {
    Unit,
    Number(Number),
    Flag(bool),
    Text(Box<TextConstant>),
    List(Vec<Constant>),
    Map(Vec<ConstantEntry>),
}

pub struct ConstantEntry {
    /// `None` if the program never names this field.
    pub field: Option<FieldId>,
    pub name: Box<str>,
    pub value: Constant,
}

/// Constant text, with its cached readings as dice and as the name of a tally.
pub struct TextConstant {
    content: Box<str>,
    origin: TextOrigin,
    roll: OnceLock<Option<Roll>>,
    pub tally: Option<Tally>,
}

impl Constant {
    pub fn from_text(text: TextRef<'_>, manual: &Manual) -> Self {
        let tally = find_tally(manual, text.content).ok();
        let constant = TextConstant { content: text.content.into(), origin: text.origin, roll: OnceLock::new(), tally };
        Constant::Text(Box::new(constant))
    }
}

impl TextConstant {
    pub fn as_text(&self) -> TextRef<'_> {
        TextRef { content: &self.content, origin: self.origin }
    }

    #[inline]
    pub fn roll(&self) -> Option<&Roll> {
        self.roll.get_or_init(|| self.content.parse().ok()).as_ref()
    }
}
