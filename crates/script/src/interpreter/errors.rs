//! Translates Rhai's errors to messages with a location in the script and advice.

use itertools::Itertools;
use rhai::EvalAltResult;
use spellodds_core::Error;
use spellodds_core::rules::Roll;
use spellodds_core::text::{find_closest_match, format_thousands, join_list};

use super::convert::InterpreterAbort;
use super::instrument::SourceMap;
use crate::diagnostics::explain_runtime_error;
use crate::runtime::error::{RuntimeError, SourceOffset};
use crate::runtime::limits::{
    MAX_CALL_DEPTH, MAX_LIST_LEN, MAX_MAP_LEN, MAX_OPERATION_COUNT, MAX_TEXT_LEN, MAX_VARIABLE_COUNT,
};
use crate::runtime::operators::ValueType;
use crate::semantic::{Origin, SemanticModel};
use crate::syntax::NodeKind;

const BUILTIN_NAMES: [&str; 20] = [
    "die",
    "roll",
    "pool",
    "bands",
    "chance",
    "choose",
    "tally",
    "say",
    "again",
    "skip",
    "end_day",
    "end_trial",
    "cause",
    "roll_faces",
    "floor",
    "ceiling",
    "round",
    "min",
    "max",
    "abs",
];

fn get_termination(error: &EvalAltResult) -> Option<InterpreterAbort> {
    let EvalAltResult::ErrorTerminated(payload, _) = error.unwrap_inner() else { return None };
    payload.read_lock::<InterpreterAbort>().map(|termination| *termination)
}

pub fn is_cancellation(error: &EvalAltResult) -> bool {
    get_termination(error) == Some(InterpreterAbort::Cancelled)
}

/// Explains an `error` that ended a call of the entry point `function`.
pub fn explain(mut error: EvalAltResult, function: &str, model: &SemanticModel, source_map: &SourceMap) -> Error {
    let tree = &model.tree;
    let mut position = error.position();
    while let EvalAltResult::ErrorInFunctionCall(_, _, inner, _) = error {
        error = *inner;
        position = error.position().or_else(position);
    }
    let function_offset = tree.find_function(function).map(|index| tree.functions[index].offset).unwrap_or_default();
    let offset = source_map.get_offset(position).unwrap_or(function_offset);
    if let Some(message) = describe_limit(&error, function) {
        return tree.error_at(function_offset, message);
    }
    let runtime_error = match error.clear_position() {
        EvalAltResult::ErrorRuntime(thrown, _) => {
            thrown.clone().try_cast::<RuntimeError>().unwrap_or_else(|| thrown.to_string().into())
        }
        EvalAltResult::ErrorArithmetic(message, _) if message.contains("overflow") => RuntimeError::Overflow,
        EvalAltResult::ErrorArrayBounds(length, index, _) => {
            RuntimeError::IndexOutOfRange { index: *index, length: *length }
        }
        EvalAltResult::ErrorFunctionNotFound(signature, _) => return explain_unknown_call(signature, model, offset),
        EvalAltResult::ErrorPropertyNotFound(name, _) => return explain_unknown_field(name, model, offset),
        EvalAltResult::ErrorVariableNotFound(name, _) => return explain_unknown_variable(name, model, offset),
        EvalAltResult::ErrorMismatchDataType(expected, actual, _) if expected == "bool" => {
            format!("a condition must be true or false, not {}; compare it, as in `n > 0`", describe_type(actual))
                .into()
        }
        EvalAltResult::ErrorFor(_) => "`for` needs a list or a range; to repeat n times write `for i in 0..n`".into(),
        other => other.to_string().into(),
    };
    explain_runtime_error(model, &runtime_error, offset)
}

/// A limit applies to a whole call, so its error is located at the function.
fn describe_limit(error: &EvalAltResult, function: &str) -> Option<String> {
    Some(match error {
        EvalAltResult::ErrorTerminated(..) => format!(
            "one call of `{function}` is past the limit of {} operations; does a loop never end?",
            format_thousands(MAX_OPERATION_COUNT)
        ),
        EvalAltResult::ErrorStackOverflow(_) => format!("function calls are past the limit of {MAX_CALL_DEPTH} deep"),
        EvalAltResult::ErrorTooManyVariables(_) => {
            format!("one call of `{function}` is past the limit of {MAX_VARIABLE_COUNT} variables")
        }
        EvalAltResult::ErrorDataTooLarge(subject, _) => {
            let (subject, limit, unit) = match subject.as_str() {
                name if name.contains("string") => ("text", MAX_TEXT_LEN, "bytes"),
                name if name.contains("map") => ("a table", MAX_MAP_LEN, "entries"),
                _ => ("a list", MAX_LIST_LEN, "entries"),
            };
            format!("{subject} is past the limit of {} {unit}", format_thousands(limit as u64))
        }
        _ => return None,
    })
}

/// Describes a type from the name that Rhai has for it.
fn describe_type(type_name: &str) -> &'static str {
    const TYPE_NAMES: [(&str, ValueType); 10] = [
        ("range", ValueType::Range),
        ("i64", ValueType::Integer),
        ("f64", ValueType::Decimal),
        ("bool", ValueType::Bool),
        ("char", ValueType::Text),
        ("str", ValueType::Text),
        ("array", ValueType::List),
        ("map", ValueType::Map),
        ("()", ValueType::Unit),
        ("Fn", ValueType::Function),
    ];
    let found = TYPE_NAMES.into_iter().find(|(name, _)| type_name.contains(name));
    found.map_or(ValueType::Other, |(_, value_type)| value_type).description()
}

/// `signature` has the form `name (i64, bool)`.
fn explain_unknown_call(signature: &str, model: &SemanticModel, offset: SourceOffset) -> Error {
    let (name, types) = signature.split_once(" (").unwrap_or((signature, ")"));
    let types = types.strip_suffix(')').unwrap_or(types).split(", ").filter(|name| !name.is_empty());
    let types = types.map(describe_type).collect_vec();
    let arguments = if types.is_empty() { "no value".into() } else { join_list(&types, "and") };
    let functions = &model.tree.functions;
    let known_names = functions.iter().skip(1).map(|function| function.name.as_str()).chain(BUILTIN_NAMES);
    let advice = match (name, find_closest_match(name, known_names)) {
        _ if let Some(index) = model.tree.find_function(name) => {
            let parameters =
                functions[index].parameters.iter().map(|&parameter| &model.tree[parameter].name).join(", ");
            format!("write `{name}({parameters})`")
        }
        ("min" | "max" | "abs" | "floor" | "ceiling" | "round" | "-" | "**", _) if types.contains(&"text") => {
            "dice must first go through roll()".into()
        }
        ("min" | "max", _) if types.len() != 2 => {
            format!("`{name}` takes two numbers; write `{name}(a, {name}(b, c))`")
        }
        ("|" | "&", _) => "to test for one of several values write `n in [11, 22, 33]`".into(),
        ("clamp", _) => "write `max(low, min(high, n))`".into(),
        ("sum", _) => "write `list.reduce(|sum, n| sum + n, 0)`, or roll a total with roll(\"3d6\")".into(),
        ("count", _) => "write `list.filter(|face| face >= 5).len()`, or count hits with roll(\"6d6cs>=5\")".into(),
        ("die" | "roll", _) if types.len() == 2 => "for several dice write roll(`${count}d${sides}`)".into(),
        ("rand" | "random" | "d", _) => "for a die write `die(20)`, and for a chance write `chance(0.25)`".into(),
        _ if name.parse::<Roll>().is_ok() => format!("write `roll(\"{name}\")`"),
        (_, Some(closest)) if closest != name && name.starts_with(char::is_alphabetic) => {
            format!("did you mean `{closest}`?")
        }
        _ => "check the number and the types of its arguments".into(),
    };
    model.tree.error_at(offset, format!("there is no `{name}` that takes {arguments}")).with_advice(advice)
}

fn explain_unknown_variable(name: &str, model: &SemanticModel, offset: SourceOffset) -> Error {
    let tree = &model.tree;
    let function = tree.nodes.iter().find(|node| node.offset == offset).map(|node| node.function);
    let locals =
        tree.symbols.iter().filter(|symbol| Some(symbol.function) == function).map(|symbol| symbol.name.as_str());
    let start = tree.find_function("start").map(|index| tree.functions[index].body);
    let is_state_field = start.is_some_and(|body| {
        tree.subtree(body)
            .any(|(_, kind)| matches!(kind, NodeKind::Map(entries) if entries.iter().any(|entry| entry.0 == name)))
    });
    let advice = match find_closest_match(name, locals) {
        _ if name.parse::<Roll>().is_ok() => format!("to roll it, write roll(\"{name}\")"),
        Some(closest) if closest == name => format!("declare it before the block that sets it, with `let {name} = 0;`"),
        _ if is_state_field => format!("write `state.{name}`"),
        _ if ["s", "state"].contains(&name) => {
            format!("add `{name}` to this function's parameters, and pass it in each call")
        }
        _ if ["spell", "caster", "rules", "plan", "situation"].contains(&name) => format!("write `s.{name}`"),
        Some(closest) => format!("did you mean `{closest}`?"),
        None => format!(
            "a function sees only its own variables, so write `let {name} = …;` in it, or put constants in `keys`"
        ),
    };
    tree.error_at(offset, format!("`{name}` is not defined here")).with_advice(advice)
}

fn explain_unknown_field(name: &str, model: &SemanticModel, offset: SourceOffset) -> Error {
    let tree = &model.tree;
    let access = tree.iter().find_map(|(node, kind)| match kind {
        NodeKind::Field { object, .. } if tree[node].offset == offset => Some((node, *object)),
        _ => None,
    });
    let Some((access, object)) = access else { return tree.error_at(offset, format!("there is no field `{name}`")) };
    let field_names =
        tree.iter().flat_map(|(_, kind)| if let NodeKind::Map(entries) = kind { &entries[..] } else { &[] });
    let other_names = field_names.map(|(name, _)| name.as_str()).filter(|other| *other != name);
    let origins = model.find_origins(object);
    let declaration = if origins.iter().any(|origin| matches!(origin, Origin::Settings(_))) {
        format!("give it a default in `keys`, and read it with its table, as in `s.spell.{name}`")
    } else if model.is_state(object) {
        format!("give it a first value in `start`, as in `fn start(s) {{ #{{ {name}: 0 }} }}`")
    } else {
        format!("add `{name}: …` to that table")
    };
    let guess = find_closest_match(name, other_names)
        .map(|closest| format!("did you mean `{}.{closest}`? If not, ", model.format(object)));
    tree.error_at(offset, format!("`{}` does not exist", model.format(access)))
        .with_advice(guess.unwrap_or_default() + declaration.as_str())
}
