//! Parses one effect of a `do`.

use spellodds_core::rules::ATTEMPTS;
use spellodds_core::text::{normalize_name, quote_input};
use spellodds_core::{Error, Result};

use super::expression::parse_expression;
use super::scope::{Binding, Scope, create_undeclared_error};
use crate::runtime::number::ArithmeticOperator;
use crate::tables::model::Action;
use crate::tables::term::Term;

const EXAMPLES: &str =
    r#"write "success", "damage += 2d6", "mana -= cost", "let margin = total - dc" or "roll mishap""#;

/// The syntax of an effect. Names and expressions are as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectParts<'a> {
    /// A tally, `end_day` or `end_trial`.
    Name(&'a str),
    /// `roll TABLE`.
    Roll(&'a str),
    /// `let NAME = EXPRESSION`.
    Let(&'a str, &'a str),
    /// `NAME += EXPRESSION`.
    Add(&'a str, &'a str),
    /// `NAME -= EXPRESSION`.
    Subtract(&'a str, &'a str),
    /// `NAME = EXPRESSION`.
    Assign(&'a str, &'a str),
}

/// Splits an effect into its parts, without resolving names. `None` if it has none of the forms.
pub fn split_effect(text: &str) -> Option<EffectParts<'_>> {
    let Some((target, value)) = text.split_once('=') else {
        return match strip_keyword(text, "roll") {
            Some(table) => trim_name(table).map(EffectParts::Roll),
            None => trim_name(text).map(EffectParts::Name),
        };
    };
    let target = target.trim();
    let value = value.trim();
    Some(if value.starts_with('=') {
        return None;
    } else if let Some(name) = target.strip_suffix('+') {
        EffectParts::Add(trim_name(name)?, value)
    } else if let Some(name) = target.strip_suffix(['-', '−', '–']) {
        EffectParts::Subtract(trim_name(name)?, value)
    } else if let Some(name) = strip_keyword(target, "let") {
        EffectParts::Let(trim_name(name)?, value)
    } else {
        EffectParts::Assign(trim_name(target)?, value)
    })
}

fn strip_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (first_word, rest) = text.trim().split_once(char::is_whitespace)?;
    first_word.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// Returns `text` trimmed, if it can be a name or a key's path.
fn trim_name(text: &str) -> Option<&str> {
    let name = text.trim();
    let is_name = name.chars().all(|character| character.is_alphanumeric() || "_-. ".contains(character));
    (is_name && name.ends_with(|last: char| last.is_alphanumeric() || last == '_')).then_some(name)
}

/// Returns the action, and its amount or new value.
pub fn parse_effect(text: &str, scope: &mut Scope) -> Result<(Action, Term)> {
    let Some(parts) = split_effect(text) else {
        let advice = if text.contains([',', ';']) { r#"write a list: ["success", "mana -= 1"]"# } else { EXAMPLES };
        return Err(Error::input(format!("{} is not an effect", quote_input(text))).with_advice(advice));
    };
    let (name, operator, value) = match parts {
        EffectParts::Name(name) => return parse_bare_name(&normalize_name(name), scope),
        EffectParts::Roll(name) => {
            let tables = scope.tables.keys().map(String::as_str);
            let advice = "`roll` takes the name of a table; declare it as [tables.NAME]";
            let table =
                scope.tables.get(&normalize_name(name)).ok_or_else(|| create_undeclared_error(name, tables, advice))?;
            return Ok((Action::RollTable(*table), Term::Integer(0)));
        }
        EffectParts::Add(name, value) => (normalize_name(name), Some(ArithmeticOperator::Add), value),
        EffectParts::Subtract(name, value) => (normalize_name(name), Some(ArithmeticOperator::Subtract), value),
        EffectParts::Let(name, value) | EffectParts::Assign(name, value) => (normalize_name(name), None, value),
    };
    if operator.is_none() && text.split_once('=').is_some_and(|(_, rest)| is_transposed_operator(rest)) {
        let error = Error::input(format!("{} could be an assignment or a change", quote_input(text)));
        return Err(error.with_advice(format!("write `{name} = {value}`, or put the sign before the `=`")));
    }
    let action = resolve_target(&name, scope)?;
    let value = parse_expression(value, scope)?;
    let current = match action {
        Action::SetCounter(index) => Term::Counter(index),
        Action::SetLocal(index) => Term::Local(index),
        _ if operator == Some(ArithmeticOperator::Add) => return Ok((action, value.clamp_to_zero())),
        _ => {
            let error = Error::input(format!("`{name}` is a tally, which can only be added to"));
            return Err(error.with_advice(format!("write `{name} += …`, or declare it as a counter")));
        }
    };
    Ok(match operator {
        Some(operator) => (action, Term::calculate(current, operator, value)),
        None => (action, value),
    })
}

/// Returns whether the text after `=` makes it `=+` or `=- `.
fn is_transposed_operator(rest: &str) -> bool {
    rest.starts_with('+') || rest.starts_with("- ")
}

fn parse_bare_name(name: &str, scope: &Scope) -> Result<(Action, Term)> {
    let action = match name {
        "end_day" => Action::EndDay,
        "end_trial" => Action::EndTrial,
        _ => resolve_target(name, scope)?,
    };
    if let Action::SetCounter(_) | Action::SetLocal(_) = action {
        let error = Error::input(format!("`{name}` is not a tally, so it needs a value"));
        return Err(error.with_advice(format!("write `{name} += 1` or `{name} = 1`")));
    }
    Ok((action, Term::Integer(1)))
}

fn resolve_target(name: &str, scope: &Scope) -> Result<Action> {
    match (scope.tallies.get(name), scope.bindings.get(name)) {
        (Some(&ATTEMPTS), _) => {
            Err(Error::input("`attempts` is counted automatically").with_advice("remove this effect"))
        }
        (Some(&tally), _) => Ok(Action::AddToTally(tally)),
        (_, Some(&Binding::Value(Term::Counter(index)))) => Ok(Action::SetCounter(index)),
        (_, Some(&Binding::Value(Term::Local(index)))) => Ok(Action::SetLocal(index)),
        _ if scope.tables.contains_key(name) => {
            Err(Error::input(format!("`{name}` is a table")).with_advice(format!("write `roll {name}`")))
        }
        (_, Some(_)) => Err(Error::input(format!("`{name}` belongs to a key, which an effect cannot change"))
            .with_advice("declare a counter whose `start` is that key, and change the counter")),
        (None, None) => {
            let variables = scope.bindings.iter().filter_map(|(name, binding)| {
                matches!(binding, Binding::Value(Term::Counter(_) | Term::Local(_))).then_some(name)
            });
            let candidates = scope.tallies.keys().chain(variables).map(String::as_str).chain(["end_day", "end_trial"]);
            Err(create_undeclared_error(name, candidates, "add it to `tallies`, or declare it under [counters]"))
        }
    }
}
