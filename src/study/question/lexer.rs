//! Splits a question into tokens.

use crate::engine::Relation;
use crate::{Error, Result};
use spellodds_core::text::quote_input;

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    /// A name or a number, which may contain dots.
    Word,
    Not,
    And,
    Or,
    Given,
    Before,
    Open,
    Close,
    Relation(Relation),
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

const KEYWORDS: [(&str, TokenKind); 5] = [
    ("not", TokenKind::Not),
    ("and", TokenKind::And),
    ("or", TokenKind::Or),
    ("given", TokenKind::Given),
    ("before", TokenKind::Before),
];

const RELATIONS: [(&str, Relation); 7] = [
    (">=", Relation::AtLeast),
    (">", Relation::Above),
    ("<=", Relation::AtMost),
    ("<", Relation::Below),
    ("==", Relation::Exactly),
    ("≥", Relation::AtLeast),
    ("≤", Relation::AtMost),
];

fn is_operator(character: char) -> bool {
    "<>=≥≤≠!&|".contains(character)
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || is_operator(character) || "()".contains(character)
}

fn find_keyword(word: &str) -> Option<TokenKind> {
    KEYWORDS.iter().find(|(keyword, _)| word.eq_ignore_ascii_case(keyword)).map(|&(_, kind)| kind)
}

/// Returns the ASCII spelling of `relation`.
pub fn get_relation_symbol(relation: Relation) -> &'static str {
    RELATIONS.iter().find(|&&(_, known)| known == relation).map_or("", |(symbol, _)| symbol)
}

/// If `path` is `doom.by` or `doom.by.CAUSE`, returns the cause's name.
pub fn strip_cause_prefix(path: &str) -> Option<&str> {
    let mut segments = path.splitn(3, '.').map(str::trim);
    let has_prefix = ["doom", "by"]
        .iter()
        .all(|expected| segments.next().is_some_and(|segment| segment.eq_ignore_ascii_case(expected)));
    has_prefix.then(|| segments.next().unwrap_or_default())
}

/// Returns whether `text` has an operator, a bracket, a keyword or a cause.
pub fn has_question_syntax(text: &str) -> bool {
    text.contains(|character: char| is_delimiter(character) && !character.is_whitespace())
        || text.split_whitespace().any(|word| find_keyword(word).is_some())
        || strip_cause_prefix(text).is_some()
}

pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '(' | ')' => 1,
            _ if is_operator(first) => rest.find(|character| !is_operator(character)).unwrap_or(rest.len()),
            _ => rest.find(is_delimiter).unwrap_or(rest.len()),
        };
        let text = &rest[..len];
        let kind = match first {
            '(' => TokenKind::Open,
            ')' => TokenKind::Close,
            _ if is_operator(first) => TokenKind::Relation(parse_relation(text)?),
            _ => find_keyword(text).unwrap_or(TokenKind::Word),
        };
        tokens.push(Token { kind, text });
        rest = rest[len..].trim_start();
    }
    Ok(tokens)
}

fn parse_relation(operator: &str) -> Result<Relation> {
    if let Some(&(_, relation)) = RELATIONS.iter().find(|&&(symbol, _)| symbol == operator) {
        return Ok(relation);
    }
    let advice = match operator {
        "=" => "write `==`",
        "=>" => "write `>=`",
        "=<" => "write `<=`",
        "!=" | "<>" | "≠" => "write `not success == 1`",
        "!" => "write `not`",
        "&" | "&&" => "write `and`",
        "|" | "||" => "write `or`",
        _ => "compare with `>=`, `>`, `<=`, `<` or `==`",
    };
    Err(Error::input(format!("{} is not an operator of a condition", quote_input(operator))).with_advice(advice))
}
