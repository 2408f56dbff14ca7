//! The names that a file declares, and their resolution.

use indexmap::IndexMap;
use spellodds_core::rules::{FaceStatistic, Roll, Tally};
use spellodds_core::text::{find_closest_match, normalize_name, quote_input};
use spellodds_core::{Error, Result};

use crate::declarations::parse_declared_name;
use crate::tables::cell::Cell;
use crate::tables::limits::MAX_STATISTIC_COUNT;
use crate::tables::term::Term;

/// The names that every expression has, each with a description. A function's name ends with its bracket.
pub const BUILT_IN_NAMES: [(&str, &str); 16] = [
    ("total", "the total of the table's roll"),
    ("natural", "the sum of the roll's first dice"),
    ("highest", "the highest of the roll's first dice"),
    ("lowest", "the lowest of the roll's first dice"),
    ("matches", "the size of the largest set of equal faces"),
    ("count(", "how many of the first dice show these faces: count(4-6)"),
    ("if(", "if(condition, then, otherwise)"),
    ("choose(", "an integer that the player picks: choose(0..3)"),
    ("min(", "the lowest of two or more"),
    ("max(", "the highest of two or more"),
    ("floor(", "rounds down"),
    ("ceil(", "rounds up"),
    ("round(", "rounds to the nearest integer, halves up"),
    ("and", "both conditions hold"),
    ("or", "either condition holds"),
    ("not", "the condition does not hold"),
];

const RESERVED_NAMES: [&str; 5] = ["true", "false", "let", "end_day", "end_trial"];

/// What a name in an expression stands for.
#[derive(Clone)]
pub enum Binding {
    Value(Term),
    /// A key that holds a word, by index, with its choices.
    ChoiceKey(usize, Vec<String>),
    /// A word of a key's choices.
    Word(String),
    /// The last part of the paths of several keys.
    Ambiguous,
}

#[derive(Default)]
pub struct Scope {
    pub bindings: IndexMap<String, Binding>,
    pub tallies: IndexMap<String, Tally>,
    pub tables: IndexMap<String, usize>,
    /// The statistics that have been named so far.
    pub statistics: Vec<FaceStatistic>,
}

/// Normalizes a name that is being declared, and checks that it cannot be read as dice.
pub fn parse_new_name(text: &str, cell: &Cell) -> Result<String> {
    normalize_new_name(text).map_err(|message| cell.create_error(message))
}

fn normalize_new_name(text: &str) -> std::result::Result<String, String> {
    if reads_as_dice(&normalize_name(text)) {
        return Err(format!("{} reads as dice, and so cannot be a name", quote_input(text)));
    }
    parse_declared_name(text)
}

fn check_not_built_in(name: &str) -> std::result::Result<(), String> {
    let is_built_in = RESERVED_NAMES.contains(&name) || BUILT_IN_NAMES.iter().any(|&(built_in, _)| built_in == name);
    if is_built_in { Err(format!("`{name}` is a built-in name")) } else { Ok(()) }
}

/// Checks that `text` can be declared as a name of any kind, unless the file has it already.
pub fn check_name(text: &str) -> std::result::Result<(), String> {
    check_not_built_in(&normalize_new_name(text)?)
}

/// Returns the name that `error` reports as not declared, if it is such an error.
pub fn get_undeclared_name(error: &Error) -> Option<&str> {
    error.message().strip_suffix("` is not declared")?.rsplit('`').next()
}

/// Returns whether `word` is dice, or would be with a comparison after it, as `d6cs` would.
fn reads_as_dice(word: &str) -> bool {
    [word.to_owned(), format!("{word}=1")]
        .iter()
        .any(|text| Roll::parse_notation(text).is_ok_and(|roll| roll.as_constant().is_none()))
}

impl Scope {
    /// Adds a name that expressions can use.
    pub fn bind(&mut self, name: &str, binding: Binding, cell: &Cell) -> Result<()> {
        check_not_built_in(name).map_err(|message| cell.create_error(message).with_advice("choose another name"))?;
        let is_key = |binding: &Binding| {
            matches!(
                binding,
                Binding::Value(Term::Key(_) | Term::DiceKey(_)) | Binding::ChoiceKey(..) | Binding::Ambiguous
            )
        };
        let merged = match (self.bindings.get(name), binding) {
            (None, binding) | (Some(Binding::Word(_)), binding @ Binding::Word(_)) => binding,
            (Some(earlier), binding) if is_key(earlier) && is_key(&binding) && !name.contains('.') => {
                Binding::Ambiguous
            }
            (Some(earlier), _) => {
                let earlier = match earlier {
                    Binding::Word(_) => "a word of a key's `choices`",
                    Binding::Value(Term::Counter(_)) => "a counter",
                    _ => "a key",
                };
                return Err(create_duplicate_error(name, earlier, cell));
            }
        };
        self.bindings.insert(name.into(), merged);
        Ok(())
    }

    /// Returns the index of `statistic` among a roll's values.
    pub fn intern_statistic(&mut self, statistic: FaceStatistic) -> Result<usize> {
        let index = self.statistics.iter().position(|known| *known == statistic).unwrap_or(self.statistics.len());
        if index == MAX_STATISTIC_COUNT {
            return Err(Error::input(format!(
                "the file reads its dice in more than {MAX_STATISTIC_COUNT} ways, such as `natural` and `count(4-6)`, which is the limit"
            )));
        } else if index == self.statistics.len() {
            self.statistics.push(statistic);
        }
        Ok(1 + index)
    }

    /// The error for `name` in an expression, which has no usable binding.
    pub fn explain_unknown_name(&self, name: &str) -> Error {
        let suffix = format!(".{name}");
        if let Some(path) = self.bindings.keys().find(|path| path.ends_with(&suffix)) {
            let error = Error::input(format!("several keys are called `{name}`"));
            return error.with_advice(format!("write its whole path, such as `{path}`"));
        } else if self.tallies.contains_key(name) {
            let error = Error::input(format!("`{name}` is a tally, which an expression cannot read"));
            return error.with_advice("keep the amount in a counter too, under another name");
        }
        let built_ins = BUILT_IN_NAMES.iter().map(|(built_in, _)| built_in.trim_end_matches('('));
        let candidates = self.bindings.keys().map(String::as_str).chain(built_ins);
        create_undeclared_error(name, candidates, "declare it under [keys] or [counters], or set it with `let`")
    }
}

pub fn create_duplicate_error(name: &str, earlier: &str, cell: &Cell) -> Error {
    cell.create_error(format!("`{name}` is declared twice: it is already {earlier}")).with_advice("rename one of them")
}

/// The error for an undeclared `name`, with the nearest of `candidates`, or else `advice`.
pub fn create_undeclared_error<'a>(name: &str, candidates: impl Iterator<Item = &'a str>, advice: &str) -> Error {
    let suggestion = find_closest_match(name, candidates).map(|closest| format!("did you mean `{closest}`?"));
    Error::input(format!("{} is not declared", quote_input(name))).with_advice(suggestion.unwrap_or(advice.into()))
}
