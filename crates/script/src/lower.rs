//! Lowers the syntax tree to the IR. A construct that the evaluator does not implement becomes [`Expr::Unsupported`].

use indexmap::IndexSet;
use spellodds_core::rules::Manual;

use crate::ir::{
    ArithmeticExpr, Assignment, AssignmentTarget, Builtin, ComparisonExpr, Condition, Constant, ConstantEntry, Expr,
    FieldId, FoldKind, ForLoop, Function, FunctionId, GuardedBlock, IfExpr, IndexExpr, Iterable, ListFold,
    ListMutation, Message, Program, SlotId, StateSlot, StatementBlock, Subscript, SwitchExpr, WhileLoop,
};
use crate::runtime::call::ControlSignal;
use crate::runtime::error::SourceOffset;
use crate::runtime::faces::parse_statistic;
use crate::runtime::number::{ArithmeticOperator, ComparisonOperator, ExtremumFunction, Number, RoundingFunction};
use crate::runtime::state::StateField;
use crate::runtime::text::TextRef;
use crate::semantic::{CoverageMap, SemanticModel};
use crate::syntax::{CallStyle, FunctionIndex, Literal, NodeId, NodeKind, SymbolId, SymbolKind, SyntaxTree};

/// Each [`FunctionId`] of the program is the function's index in the syntax tree.
pub fn lower(model: &SemanticModel, coverage: &CoverageMap, manual: &Manual, state_layout: &[StateField]) -> Program {
    let mut lowerer = Lowerer {
        model,
        tree: &model.tree,
        coverage,
        manual,
        field_names: IndexSet::new(),
        scope: Vec::new(),
        slot_count: 0,
    };
    let functions = (0..model.tree.functions.len()).map(|function| lowerer.lower_function(function)).collect();
    let find_slot = |name: &String| {
        let index = state_layout.iter().position(|field| *field.name == **name)?;
        Some(StateSlot { index, is_flag: state_layout[index].is_flag })
    };
    Program {
        functions,
        state_slots: lowerer.field_names.iter().map(find_slot).collect(),
        field_names: lowerer.field_names,
    }
}

struct Lowerer<'a> {
    model: &'a SemanticModel,
    tree: &'a SyntaxTree,
    coverage: &'a CoverageMap,
    manual: &'a Manual,
    field_names: IndexSet<String>,
    /// The variables in scope, indexed by slot.
    scope: Vec<SymbolId>,
    slot_count: usize,
}

impl Lowerer<'_> {
    fn lower_function(&mut self, index: FunctionIndex) -> Function {
        let function = &self.tree.functions[index];
        self.scope.clear();
        self.slot_count = 0;
        function.parameters.iter().for_each(|&parameter| _ = self.allocate_slot(parameter));
        let receiver = function.receiver.map(|receiver| self.allocate_slot(receiver));
        let is_supported = self.is_top_level_inert()
            && function.receiver_type.is_none()
            && !(receiver.is_some() && self.model.is_entry_point(index));
        let body = if is_supported {
            self.lower_block(function.body)
        } else {
            StatementBlock { probe: None, statements: vec![Expr::Unsupported] }
        };
        Function { slot_count: self.slot_count, receiver, body }
    }

    /// Rhai runs the top-level statements before every call. Returns whether that has no effect.
    fn is_top_level_inert(&self) -> bool {
        let body = self.tree.functions[SyntaxTree::TOP_LEVEL].body;
        self.tree.subtree(body).all(|(_, kind)| {
            matches!(
                kind,
                NodeKind::Block(_) | NodeKind::Let { .. } | NodeKind::Literal(_) | NodeKind::List(_) | NodeKind::Map(_)
            )
        })
    }

    fn allocate_slot(&mut self, symbol: SymbolId) -> SlotId {
        self.scope.push(symbol);
        self.slot_count = self.slot_count.max(self.scope.len());
        SlotId(self.scope.len() - 1)
    }

    fn find_slot(&self, variable: NodeId) -> Option<SlotId> {
        let symbol = self.tree.variable(variable)?;
        self.scope.iter().position(|&candidate| candidate == symbol).map(SlotId)
    }

    fn find_mutable_slot(&self, variable: NodeId) -> Option<SlotId> {
        let slot = self.find_slot(variable)?;
        let is_immutable =
            matches!(self.tree[self.scope[slot.0]].kind, SymbolKind::Constant | SymbolKind::ClosureParameter);
        (!is_immutable).then_some(slot)
    }

    fn with_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer_length = self.scope.len();
        let lowered = lower(self);
        self.scope.truncate(outer_length);
        lowered
    }

    fn intern_field(&mut self, name: &str) -> FieldId {
        FieldId(self.field_names.insert_full(name.into()).0)
    }

    fn lower_block(&mut self, block: NodeId) -> StatementBlock {
        let statements = self.tree.statements(block);
        let lowered: Vec<Expr> =
            self.with_scope(|lowerer| statements.iter().map(|&statement| lowerer.lower_expr(statement)).collect());
        // Each probe after the first starts a nested block, which holds the remaining statements.
        let mut reversed = Vec::new();
        let mut result = StatementBlock::default();
        for (index, (&statement, expr)) in statements.iter().zip(lowered).enumerate().rev() {
            reversed.push(expr);
            let probe = self.coverage.probe_before(statement);
            if probe.is_some() || index == 0 {
                result = StatementBlock { probe, statements: reversed.drain(..).rev().collect() };
                if index > 0 {
                    reversed.push(Expr::Block(std::mem::take(&mut result)));
                }
            }
        }
        result
    }

    fn lower_expr(&mut self, node: NodeId) -> Expr {
        self.try_lower_expr(node).unwrap_or(Expr::Unsupported)
    }

    /// Rhai reads a variable operand late, so an operand that mutates an outer variable is left to it.
    fn lower_operand(&mut self, node: NodeId) -> Expr {
        if self.mutates_outer_variable(node) { Expr::Unsupported } else { self.lower_expr(node) }
    }

    /// Builds `operand * 1.0`.
    fn lower_as_decimal(&mut self, operand: NodeId, offset: SourceOffset) -> Expr {
        Expr::Arithmetic(Box::new(ArithmeticExpr {
            operator: ArithmeticOperator::Multiply,
            left: self.lower_operand(operand),
            right: Expr::Constant(Constant::Number(Number::Decimal(1.0))),
            offset,
        }))
    }

    fn lower_operands(&mut self, nodes: &[NodeId]) -> Vec<Expr> {
        nodes.iter().map(|&node| self.lower_operand(node)).collect()
    }

    fn mutates_outer_variable(&self, root: NodeId) -> bool {
        let mutated_paths = self.tree.subtree(root).filter_map(|(node, _)| self.model.mutated_path(node));
        mutated_paths.filter_map(|path| self.tree.root_variable(path)).any(|symbol| self.scope.contains(&symbol))
    }

    fn lower_constant(&mut self, node: NodeId) -> Option<Constant> {
        Some(match &self.tree[node].kind {
            NodeKind::Literal(Literal::Unit) => Constant::Unit,
            NodeKind::Literal(Literal::Bool(flag)) => Constant::Flag(*flag),
            NodeKind::Literal(Literal::Integer(integer)) => Constant::Number(Number::Integer(*integer)),
            NodeKind::Literal(Literal::Decimal(decimal)) => Constant::Number(Number::Decimal(*decimal)),
            NodeKind::Literal(Literal::Text(text)) => Constant::from_text(TextRef::plain(text), self.manual),
            NodeKind::List(elements) => {
                Constant::List(elements.iter().map(|&element| self.lower_constant(element)).collect::<Option<_>>()?)
            }
            NodeKind::Map(entries) => {
                let mut lowered = Vec::new();
                for (name, value) in entries {
                    let value = self.lower_constant(*value)?;
                    lowered.push(ConstantEntry {
                        field: Some(self.intern_field(name)),
                        name: name.as_str().into(),
                        value,
                    });
                }
                // Rhai's maps are sorted, which decides between keys that differ only in letter case.
                lowered.sort_by(|left, right| left.name.cmp(&right.name));
                Constant::Map(lowered)
            }
            _ => return None,
        })
    }

    fn try_lower_expr(&mut self, node: NodeId) -> Option<Expr> {
        if let Some(constant) = self.lower_constant(node) {
            return Some(Expr::Constant(constant));
        }
        if let Some(condition) = self.lower_boolean_operator(node) {
            return Some(Expr::Condition(Box::new(condition)));
        }
        let offset = self.tree[node].offset;
        Some(match &self.tree[node].kind {
            NodeKind::Variable { .. } => Expr::Variable(self.find_slot(node)?),
            NodeKind::Template(parts) => Expr::Template(self.lower_operands(parts)),
            NodeKind::List(elements) => Expr::List(self.lower_operands(elements)),
            NodeKind::Map(entries) => Expr::Map(
                entries.iter().map(|(name, value)| (self.intern_field(name), self.lower_operand(*value))).collect(),
            ),
            NodeKind::Field { object, name, is_optional: false } => {
                Expr::Field(Box::new(self.lower_operand(*object)), self.intern_field(name))
            }
            NodeKind::Index { object, index, is_optional: false } => Expr::Index(Box::new(IndexExpr {
                container: self.lower_operand(*object),
                subscript: self.lower_subscript(node, *index),
            })),
            NodeKind::Call { name, arguments, style } => self.lower_call(node, name, arguments, *style)?,
            NodeKind::Unary { operator, operand } if operator == "-" => {
                Expr::Builtin(Box::new(Builtin::Negate(self.lower_operand(*operand))), offset)
            }
            NodeKind::Binary { operator, left, right } if operator == "**" => {
                let power = Builtin::Power { base: self.lower_operand(*left), exponent: self.lower_operand(*right) };
                Expr::Builtin(Box::new(power), offset)
            }
            NodeKind::Binary { operator, left, right } => Expr::Arithmetic(Box::new(ArithmeticExpr {
                operator: ArithmeticOperator::from_symbol(operator)?,
                left: if self.model.is_decimal_division(node) {
                    self.lower_as_decimal(*left, offset)
                } else {
                    self.lower_operand(*left)
                },
                right: self.lower_operand(*right),
                offset,
            })),
            NodeKind::Let { symbol, value } => {
                let value = self.lower_expr(*value);
                let slot = self.allocate_slot(*symbol);
                Expr::Assign(Box::new(Assignment {
                    slot,
                    target: AssignmentTarget::Variable,
                    operator: None,
                    value,
                    offset,
                }))
            }
            NodeKind::Assign { target, operator, value, .. } => {
                self.lower_assignment(node, *target, *operator, *value)?
            }
            _ => self.lower_control_flow(node)?,
        })
    }

    fn lower_control_flow(&mut self, node: NodeId) -> Option<Expr> {
        Some(match &self.tree[node].kind {
            NodeKind::Block(_) => Expr::Block(self.lower_block(node)),
            NodeKind::If { condition, then_branch, else_branch } => Expr::If(Box::new(IfExpr {
                condition: self.lower_condition(*condition),
                then_branch: self.lower_block(*then_branch),
                else_branch: else_branch.map(|branch| self.lower_block(branch)).unwrap_or_default(),
            })),
            NodeKind::Switch { subject, table, arms } => {
                let subject = self.lower_expr(*subject);
                let arms = arms.iter().map(|arm| GuardedBlock {
                    guard: arm.guard.map(|guard| self.lower_condition(guard)),
                    body: self.lower_block(arm.body),
                });
                let arms = arms.collect();
                Expr::Switch(Box::new(SwitchExpr {
                    subject,
                    table: table.clone(),
                    arms,
                    offset: self.tree[node].offset,
                }))
            }
            NodeKind::While { condition, body } => Expr::While(Box::new(WhileLoop {
                condition: self.lower_condition(*condition),
                body: self.lower_block(*body),
            })),
            NodeKind::DoWhile { body, condition, is_until } => self.lower_do_while(*body, *condition, *is_until),
            NodeKind::For { variable, counter, iterable, body } => {
                let iterable = self.lower_iterable(*iterable);
                Expr::For(Box::new(self.with_scope(|lowerer| ForLoop {
                    counter: counter.map(|counter| lowerer.allocate_slot(counter)),
                    variable: lowerer.allocate_slot(*variable),
                    iterable,
                    body: lowerer.lower_block(*body),
                })))
            }
            NodeKind::Jump { keyword, value } => {
                let value = Box::new(value.map_or(Expr::UNIT, |value| self.lower_expr(value)));
                match *keyword {
                    "break" => Expr::Break(value),
                    "continue" => Expr::Continue,
                    "return" => Expr::Return(value),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Builds `loop { body; if exit_condition { break } }`. As in Rhai, a `continue` skips the condition.
    fn lower_do_while(&mut self, body: NodeId, condition: NodeId, is_until: bool) -> Expr {
        let body = Expr::Block(self.lower_block(body));
        let condition = self.lower_condition(condition);
        let exit = IfExpr {
            condition: if is_until { condition } else { Condition::Not(Box::new(condition)) },
            then_branch: StatementBlock { probe: None, statements: vec![Expr::Break(Box::new(Expr::UNIT))] },
            else_branch: StatementBlock::default(),
        };
        Expr::While(Box::new(WhileLoop {
            condition: Condition::Flag(Expr::Constant(Constant::Flag(true))),
            body: StatementBlock { probe: None, statements: vec![body, Expr::If(Box::new(exit))] },
        }))
    }

    fn lower_condition(&mut self, node: NodeId) -> Condition {
        self.lower_boolean_operator(node).unwrap_or_else(|| Condition::Flag(self.lower_expr(node)))
    }

    fn lower_boolean_operator(&mut self, node: NodeId) -> Option<Condition> {
        Some(match &self.tree[node].kind {
            NodeKind::Binary { operator, left, right } => Condition::Compare(ComparisonExpr {
                operator: ComparisonOperator::from_symbol(operator)?,
                left: self.lower_operand(*left),
                right: self.lower_operand(*right),
                roll_operands: self.model.find_roll_operands(*left, *right),
                offset: self.tree[node].offset,
            }),
            NodeKind::ShortCircuit { operator: operator @ ("&&" | "||"), operands } => {
                let operands = operands.iter().map(|&operand| self.lower_condition(operand)).collect();
                if *operator == "&&" { Condition::All(operands) } else { Condition::Any(operands) }
            }
            NodeKind::Unary { operator, operand } if operator == "!" => {
                Condition::Not(Box::new(self.lower_condition(*operand)))
            }
            _ => return None,
        })
    }

    fn lower_iterable(&mut self, node: NodeId) -> Iterable {
        let (start, end, is_inclusive) = match &self.tree[node].kind {
            NodeKind::Binary { operator, left, right } if operator.starts_with("..") => {
                (*left, *right, operator == "..=")
            }
            _ if let Some(("range", &[start, end])) = self.model.as_builtin_call(node) => (start, end, false),
            _ => return Iterable::List(self.lower_operand(node)),
        };
        Iterable::Range { start: self.lower_operand(start), end: self.lower_operand(end), is_inclusive }
    }

    fn lower_subscript(&mut self, access: NodeId, index: NodeId) -> Subscript {
        Subscript {
            index: self.lower_operand(index),
            policy: self.model.get_index_policy(index),
            offset: self.tree[access].offset,
        }
    }

    fn lower_assignment(
        &mut self,
        node: NodeId,
        target: NodeId,
        operator: Option<&str>,
        value: NodeId,
    ) -> Option<Expr> {
        let slot = self.find_mutable_slot(self.tree.accessed_object(target).unwrap_or(target))?;
        let operator = match operator {
            Some(symbol) => Some(ArithmeticOperator::from_symbol(symbol)?),
            None => None,
        };
        let target = match &self.tree[target].kind {
            NodeKind::Variable { .. } => AssignmentTarget::Variable,
            NodeKind::Field { name, is_optional: false, .. } => AssignmentTarget::Field(self.intern_field(name)),
            NodeKind::Index { index, is_optional: false, .. } => {
                AssignmentTarget::Element(self.lower_subscript(target, *index))
            }
            _ => return None,
        };
        let value = self.lower_expr(value);
        Some(Expr::Assign(Box::new(Assignment { slot, target, operator, value, offset: self.tree[node].offset })))
    }

    fn lower_call(&mut self, node: NodeId, name: &str, arguments: &[NodeId], style: CallStyle) -> Option<Expr> {
        let is_method = match style {
            CallStyle::Function | CallStyle::InOperator => false,
            CallStyle::Method { is_optional: false } => true,
            CallStyle::Method { is_optional: true } | CallStyle::CallerScope => return None,
        };
        let overload_count = self.tree.functions.iter().filter(|function| function.name == name).count();
        if let Some(callee) = self.model.callee(node) {
            let has_typed_overload =
                self.tree.functions.iter().any(|function| function.name == name && function.receiver_type.is_some());
            if has_typed_overload || is_method != self.tree.functions[callee].receiver.is_some() {
                return None;
            }
            let explicit_arguments = self.lower_operands(self.model.explicit_arguments(node));
            return Some(if is_method {
                Expr::MethodCall(self.find_mutable_slot(arguments[0])?, FunctionId(callee), explicit_arguments)
            } else {
                Expr::Call(FunctionId(callee), explicit_arguments)
            });
        }
        if is_method && overload_count > 0 {
            return None;
        }
        let mutation = match (name, arguments) {
            ("filter" | "map" | "some" | "all" | "reduce", _) => return self.lower_fold(name, arguments),
            ("push", &[_, element]) => ListMutation::Push(self.lower_operand(element)),
            ("pop", [_]) => ListMutation::Pop,
            ("sort", [_]) => ListMutation::Sort,
            ("reverse", [_]) => ListMutation::Reverse,
            _ => {
                return Some(Expr::Builtin(
                    Box::new(self.lower_builtin(node, name, arguments)?),
                    self.tree[node].offset,
                ));
            }
        };
        Some(Expr::MutateList(self.find_mutable_slot(arguments[0])?, Box::new(mutation)))
    }

    fn lower_fold(&mut self, name: &str, arguments: &[NodeId]) -> Option<Expr> {
        let &[list, closure, ref initial @ ..] = arguments else { return None };
        let NodeKind::Closure { parameters, body } = &self.tree[closure].kind else { return None };
        let is_receiver =
            |node| self.tree.variable(node).is_some_and(|symbol| self.tree[symbol].kind == SymbolKind::Receiver);
        if self.mutates_outer_variable(closure) || self.tree.subtree(closure).any(|(node, _)| is_receiver(node)) {
            return None;
        }
        let list = self.lower_operand(list);
        let mut initial = self.lower_operands(initial);
        self.with_scope(|lowerer| {
            let kind = match (name, &parameters[..], initial.len()) {
                ("filter", [_], 0) => FoldKind::Filter,
                ("map", [_], 0) => FoldKind::Map,
                ("some", [_], 0) => FoldKind::Any,
                ("all", [_], 0) => FoldKind::All,
                ("reduce", &[accumulator, _], 1) => {
                    FoldKind::Reduce { accumulator: lowerer.allocate_slot(accumulator), initial: initial.pop()? }
                }
                _ => return None,
            };
            let element = lowerer.allocate_slot(*parameters.last()?);
            Some(Expr::FoldList(Box::new(ListFold { kind, list, element, body: lowerer.lower_block(*body) })))
        })
    }

    fn lower_builtin(&mut self, node: NodeId, name: &str, arguments: &[NodeId]) -> Option<Builtin> {
        Some(match (name, arguments) {
            ("die", &[sides]) => Builtin::Die { sides: self.lower_operand(sides) },
            ("roll", &[dice]) => Builtin::Roll { dice: self.lower_operand(dice) },
            ("pool", &[count, sides]) => {
                Builtin::Pool { count: self.lower_operand(count), sides: self.lower_operand(sides) }
            }
            ("bands", &[count, sides, band_starts]) => Builtin::Bands {
                count: self.lower_operand(count),
                sides: self.lower_operand(sides),
                band_starts: self.lower_operand(band_starts),
            },
            ("roll_faces", &[dice, names]) => {
                let NodeKind::List(names) = &self.tree[names].kind else { return None };
                let statistics = names.iter().map(|&name| parse_statistic(self.tree.text_literal(name)?).ok());
                Builtin::RollFaces { statistics: statistics.collect::<Option<_>>()?, dice: self.lower_operand(dice) }
            }
            ("cause", &[label]) => Builtin::Cause(self.lower_operand(label)),
            ("chance", &[chance]) => Builtin::Chance { chance: self.lower_operand(chance) },
            ("choose", &[options]) => Builtin::Choose { options: self.lower_operand(options) },
            ("tally", &[name] | &[name, _]) => Builtin::Tally {
                name: self.lower_operand(name),
                amount: match arguments.get(1) {
                    Some(&amount) => self.lower_operand(amount),
                    None => Expr::Constant(Constant::Number(Number::Integer(1))),
                },
                site: self.model.get_tally_site(node),
            },
            ("say", &[message]) => Builtin::Say(self.lower_message(message)),
            (_, []) => Builtin::Signal(ControlSignal::ALL.into_iter().find(|signal| signal.function_name() == name)?),
            ("min" | "max", &[left, right]) => Builtin::ExtremumFunction {
                extremum: if name == "min" { ExtremumFunction::Min } else { ExtremumFunction::Max },
                left: self.lower_operand(left),
                right: self.lower_operand(right),
            },
            ("abs", &[operand]) => Builtin::Abs(self.lower_operand(operand)),
            ("to_float", &[operand]) => Builtin::ToDecimal(self.lower_operand(operand)),
            ("len", &[list]) => Builtin::Length(self.lower_operand(list)),
            ("is_empty", &[list]) => Builtin::IsEmpty(self.lower_operand(list)),
            ("contains", &[container, element]) => {
                Builtin::Contains { container: self.lower_iterable(container), element: self.lower_operand(element) }
            }
            (_, &[operand]) => {
                let mode = RoundingFunction::from_function_name(name)?;
                let rejects_integer = self.model.rejects_integer_operand(mode, operand);
                Builtin::Round { mode, operand: self.lower_operand(operand), rejects_integer }
            }
            _ => return None,
        })
    }

    /// Only a replay reads a message, so its parts are evaluated without being concatenated.
    fn lower_message(&mut self, message: NodeId) -> Message {
        if let NodeKind::Template(parts) = &self.tree[message].kind {
            return Message { parts: self.lower_operands(parts), concatenation: None };
        }
        let mut terms = Vec::new();
        let mut leftmost = message;
        while let NodeKind::Binary { operator, left, right } = &self.tree[leftmost].kind
            && operator == "+"
        {
            terms.push(*right);
            leftmost = *left;
        }
        let has_call = self.tree.subtree(message).any(|(_, kind)| matches!(kind, NodeKind::Call { .. }));
        if has_call || terms.is_empty() || self.tree.text_literal(leftmost).is_none() {
            return Message { parts: vec![self.lower_operand(message)], concatenation: None };
        }
        terms.push(leftmost);
        terms.reverse();
        Message { parts: self.lower_operands(&terms), concatenation: Some(self.lower_operand(message)) }
    }
}
