//! The call graph, the reads and writes of each variable, and queries about effects.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::runtime::call::CallKind;
use crate::syntax::{CallStyle, FunctionIndex, NodeId, NodeKind, SymbolId, SyntaxTree, format_node};

/// The functions that the host calls, with their parameters.
pub const ENTRY_POINTS: [(&str, &[&str]); 6] = [
    ("keys", &[]),
    ("tallies", &[]),
    ("start", &["s"]),
    ("cast", &["state", "s"]),
    ("short_rest", &["state", "s"]),
    ("long_rest", &["state", "s"]),
];

/// Whether the built-in function `name` only returns a value. A roll counts as pure.
pub fn is_pure_builtin(name: &str) -> bool {
    const PURE_BUILTINS: [&str; 32] = [
        "die",
        "roll",
        "roll_faces",
        "pool",
        "bands",
        "chance",
        "choose",
        "min",
        "max",
        "abs",
        "sign",
        "floor",
        "ceiling",
        "round",
        "to_int",
        "to_float",
        "to_string",
        "to_lower",
        "to_upper",
        "len",
        "is_empty",
        "contains",
        "starts_with",
        "ends_with",
        "index_of",
        "get",
        "range",
        "filter",
        "map",
        "some",
        "all",
        "reduce",
    ];
    PURE_BUILTINS.contains(&name)
}

/// The built-in functions that take a function by its name in quotes.
const FUNCTION_POINTER_CONSUMERS: [&str; 9] =
    ["Fn", "filter", "map", "some", "all", "reduce", "sort", "for_each", "find"];

/// The built-in functions that mutate their first argument.
const MUTATING_BUILTINS: [&str; 15] = [
    "push", "pop", "shift", "insert", "remove", "append", "clear", "set", "sort", "reverse", "pad", "mixin", "retain",
    "drain", "truncate",
];

pub struct SemanticModel {
    pub tree: SyntaxTree,
    callees: FxHashMap<NodeId, FunctionIndex>,
    call_sites: Vec<Vec<NodeId>>,
    /// For each function, the functions that it calls or refers to.
    references: Vec<FxHashSet<FunctionIndex>>,
    /// The functions that are referred to other than by a direct call.
    address_taken: FxHashSet<FunctionIndex>,
    /// For each symbol, the `Variable` nodes that read it.
    reads: Vec<Vec<NodeId>>,
    /// For each symbol, the assignments and calls that mutate it or a part of it.
    writes: Vec<Vec<NodeId>>,
}

impl SemanticModel {
    pub fn new(tree: SyntaxTree) -> Self {
        let mut model = SemanticModel {
            callees: FxHashMap::default(),
            call_sites: vec![Vec::new(); tree.functions.len()],
            references: vec![FxHashSet::default(); tree.functions.len()],
            address_taken: FxHashSet::default(),
            reads: vec![Vec::new(); tree.symbols.len()],
            writes: vec![Vec::new(); tree.symbols.len()],
            tree,
        };
        for node in (0..model.tree.nodes.len()).map(NodeId) {
            model.record_call(node);
            model.record_function_pointer(node);
            model.record_variable_access(node);
        }
        model
    }

    fn record_call(&mut self, node: NodeId) {
        let NodeKind::Call { name, arguments, style } = &self.tree[node].kind else { return };
        let is_method = matches!(style, CallStyle::Method { .. });
        for (index, function) in self.tree.functions.iter().enumerate() {
            if function.name == *name && function.parameters.len() + usize::from(is_method) == arguments.len() {
                self.callees.insert(node, index);
                self.call_sites[index].push(node);
                self.references[self.tree[node].function].insert(index);
            }
        }
    }

    fn record_function_pointer(&mut self, node: NodeId) {
        let tree = &self.tree;
        let consumer = tree[node].parent.and_then(|parent| match &tree[parent].kind {
            NodeKind::Call { name, .. } if FUNCTION_POINTER_CONSUMERS.contains(&name.as_str()) => Some(name.as_str()),
            _ => None,
        });
        // `None` is a computed name, which can be that of any function.
        let name = match (&tree[node].kind, consumer) {
            (NodeKind::Variable { name, symbol: None }, _) => Some(name.as_str()),
            (_, Some(_)) if let Some(name) = tree.text_literal(node) => Some(name),
            (_, Some("Fn")) => None,
            _ => return,
        };
        for (index, function) in tree.functions.iter().enumerate() {
            if name.is_none_or(|name| function.name == name) {
                self.address_taken.insert(index);
                self.references[tree[node].function].insert(index);
            }
        }
    }

    fn record_variable_access(&mut self, node: NodeId) {
        if let Some(symbol) = self.tree.variable(node)
            && !self.is_assignment_target(self.tree.enclosing_path(node))
        {
            self.reads[symbol.0].push(node);
        }
        if let Some(symbol) = self.mutated_path(node).and_then(|path| self.tree.root_variable(path)) {
            self.writes[symbol.0].push(node);
        }
    }

    /// The path that `node` assigns to, or passes to a function that mutates it.
    pub fn mutated_path(&self, node: NodeId) -> Option<NodeId> {
        match &self.tree[node].kind {
            NodeKind::Assign { target, .. } => Some(*target),
            NodeKind::Call { name, arguments, style } => {
                let mutates = match self.callee(node) {
                    Some(callee) => {
                        matches!(style, CallStyle::Method { .. }) && self.tree.functions[callee].receiver.is_some()
                    }
                    None => MUTATING_BUILTINS.contains(&name.as_str()),
                };
                if mutates { arguments.first().copied() } else { None }
            }
            _ => None,
        }
    }

    pub fn is_assignment_target(&self, node: NodeId) -> bool {
        matches!(self.tree.parent_kind(node), Some(NodeKind::Assign { target, .. }) if *target == node)
    }

    /// The script's own function that `call` calls.
    pub fn callee(&self, call: NodeId) -> Option<FunctionIndex> {
        self.callees.get(&call).copied()
    }

    /// The name and arguments of `node`, if it calls a built-in function.
    pub fn as_builtin_call(&self, node: NodeId) -> Option<(&str, &[NodeId])> {
        match &self.tree[node].kind {
            NodeKind::Call { name, arguments, .. } if self.callee(node).is_none() => Some((name, arguments)),
            _ => None,
        }
    }

    pub fn is_builtin_call(&self, node: NodeId, names: &[&str]) -> bool {
        self.as_builtin_call(node).is_some_and(|(name, _)| names.contains(&name))
    }

    /// Whether `node` is a range, or a call that gives a list of integers.
    pub fn is_integer_sequence(&self, node: NodeId) -> bool {
        self.is_builtin_call(node, &["pool", "bands", "roll_faces", "range"])
            || matches!(&self.tree[node].kind, NodeKind::Binary { operator, .. } if operator.starts_with(".."))
    }

    /// The arguments of a call to a script function, without any receiver.
    pub fn explicit_arguments(&self, call: NodeId) -> &[NodeId] {
        match &self.tree[call].kind {
            NodeKind::Call { arguments, style: CallStyle::Method { .. }, .. } => &arguments[1..],
            NodeKind::Call { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub fn call_sites(&self, function: FunctionIndex) -> &[NodeId] {
        &self.call_sites[function]
    }

    pub fn is_address_taken(&self, function: FunctionIndex) -> bool {
        self.address_taken.contains(&function)
    }

    pub fn reads(&self, symbol: SymbolId) -> &[NodeId] {
        &self.reads[symbol.0]
    }

    pub fn writes(&self, symbol: SymbolId) -> &[NodeId] {
        &self.writes[symbol.0]
    }

    pub fn is_entry_point(&self, function: FunctionIndex) -> bool {
        ENTRY_POINTS.iter().any(|(name, _)| *name == self.tree.functions[function].name)
    }

    /// Whether `function` is `cast` or a rest.
    pub fn is_transition(&self, function: FunctionIndex) -> bool {
        CallKind::ALL.iter().any(|kind| kind.function_name() == self.tree.functions[function].name)
    }

    /// Returns the top level, the functions named `roots`, and every function that they can reach.
    pub fn find_reachable<'n>(&self, roots: impl IntoIterator<Item = &'n str>) -> FxHashSet<FunctionIndex> {
        let mut pending: Vec<_> = roots.into_iter().filter_map(|name| self.tree.find_function(name)).collect();
        pending.push(SyntaxTree::TOP_LEVEL);
        let mut reachable = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if reachable.insert(function) {
                pending.extend(&self.references[function]);
            }
        }
        reachable
    }

    /// Whether the value of `node` is unused. `is_result_unused` says whether that of its function is.
    pub fn is_discarded(&self, node: NodeId, is_result_unused: bool) -> bool {
        let Some(parent) = self.tree[node].parent else { return is_result_unused };
        match &self.tree[parent].kind {
            NodeKind::Block(statements) if statements.last() != Some(&node) => true,
            NodeKind::While { body, .. } | NodeKind::DoWhile { body, .. } | NodeKind::For { body, .. } => *body == node,
            NodeKind::If { condition, .. } if *condition == node => false,
            NodeKind::Switch { arms, .. } if arms.iter().all(|arm| arm.body != node) => false,
            NodeKind::Block(_) | NodeKind::If { .. } | NodeKind::Switch { .. } | NodeKind::Try { .. } => {
                self.is_discarded(parent, is_result_unused)
            }
            _ => false,
        }
    }

    /// Whether evaluating `node` can do more than roll dice and give a value. It errs towards true.
    pub fn has_side_effects(&self, node: NodeId) -> bool {
        let tree = &self.tree;
        let mut visited = FxHashSet::default();
        let mut pending = vec![node];
        while let Some(root) = pending.pop() {
            let is_callee = root != node;
            for (id, kind) in tree.subtree(root) {
                match kind {
                    NodeKind::Assign { target, .. } => {
                        let receiver = tree.functions[tree[id].function].receiver;
                        if !is_callee || tree.root_variable(*target).is_none_or(|symbol| Some(symbol) == receiver) {
                            return true;
                        }
                    }
                    NodeKind::Jump { keyword, .. } if !is_callee || *keyword == "throw" => return true,
                    NodeKind::Variable { symbol: None, .. } => return true,
                    NodeKind::Call { name, .. } => match self.callee(id) {
                        Some(callee) if visited.insert(callee) => pending.push(tree.functions[callee].body),
                        None if !is_pure_builtin(name) => return true,
                        _ => {}
                    },
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether `node` is part of the message of a `say`, or of the label of a `cause`.
    pub fn is_narration(&self, node: NodeId) -> bool {
        self.tree.ancestors(node).any(|ancestor| self.is_builtin_call(ancestor, &["say", "cause"]))
    }

    pub fn is_tally_name(&self, node: NodeId) -> bool {
        let call = self.tree[node].parent.and_then(|parent| self.as_builtin_call(parent));
        matches!(call, Some(("tally", &[name, ..])) if name == node)
            || self.tree.functions[self.tree[node].function].name == "tallies"
    }

    /// Whether `later` follows `earlier` in their function, or a loop encloses both.
    pub fn may_run_after(&self, later: NodeId, earlier: NodeId) -> bool {
        let tree = &self.tree;
        later > earlier || tree.ancestors(earlier).any(|node| tree[node].kind.is_loop() && tree.is_within(later, node))
    }

    /// Prints `node` for a message.
    pub fn format(&self, node: NodeId) -> String {
        format_node(&self.tree, node)
    }

    /// Prints `node` so that it can be an operand of any operator.
    pub fn format_operand(&self, node: NodeId) -> String {
        let code = self.format(node);
        if matches!(self.tree[node].kind, NodeKind::Binary { .. }) { format!("({code})") } else { code }
    }
}
