//! A position in an expression, and the tokens that can be read there. Whitespace between tokens is skipped.

use spellodds_core::Error;
use spellodds_core::text::quote_input;

use crate::runtime::number::ComparisonOperator;

/// Longer symbols come before their prefixes.
const COMPARATORS: [(&str, ComparisonOperator); 7] = [
    (">=", ComparisonOperator::GreaterOrEqual),
    ("<=", ComparisonOperator::LessOrEqual),
    ("==", ComparisonOperator::Equal),
    ("!=", ComparisonOperator::NotEqual),
    (">", ComparisonOperator::Greater),
    ("<", ComparisonOperator::Less),
    ("=", ComparisonOperator::Equal),
];

/// Converts to lower case, with ASCII operators.
pub fn normalize_expression(text: &str) -> String {
    let lowercase = text.to_lowercase().replace(['−', '–', '—'], "-").replace('×', "*").replace('÷', "/");
    lowercase.replace('≥', ">=").replace('≤', "<=").replace('≠', "!=")
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    /// The text from the next token on.
    pub fn remaining(&self) -> &'a str {
        self.text[self.offset..].trim_start()
    }

    /// Consumes whitespace, and then `len` bytes, which it returns.
    pub fn advance(&mut self, len: usize) -> &'a str {
        let remaining = self.remaining();
        self.offset = self.text.len() - remaining.len() + len;
        &remaining[..len]
    }

    pub fn consume(&mut self, token: &str) -> bool {
        self.consume_any(&[token]).is_some()
    }

    /// Consumes the first of `tokens` that is next.
    pub fn consume_any(&mut self, tokens: &[&str]) -> Option<&'a str> {
        let token = tokens.iter().find(|token| self.remaining().starts_with(**token))?;
        Some(self.advance(token.len()))
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.consume(token) { Ok(()) } else { Err(self.report_unexpected(&format!("`{token}`"))) }
    }

    /// The longest run of letters, digits and `_` that is next. A dot before a letter continues it, as in a key's path.
    pub fn peek_word(&self) -> &'a str {
        let remaining = self.remaining();
        let end = remaining.char_indices().find(|&(offset, character)| {
            let continues_path = character == '.' && remaining[offset + 1..].starts_with(char::is_alphabetic);
            !is_name_character(character) && !continues_path
        });
        &remaining[..end.map_or(remaining.len(), |(offset, _)| offset)]
    }

    pub fn consume_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.consume(word)
    }

    /// Consumes a run of digits, which may be empty.
    pub fn consume_digits(&mut self) -> &'a str {
        let digit_count = self.remaining().bytes().take_while(u8::is_ascii_digit).count();
        if digit_count == 0 { "" } else { self.advance(digit_count) }
    }

    /// Consumes a decimal point and the digits after it, if they are next, and returns the digits.
    pub fn consume_decimals(&mut self) -> &'a str {
        match self.text.as_bytes()[self.offset..] {
            [b'.', digit, ..] if digit.is_ascii_digit() => {
                self.advance(1);
                self.consume_digits()
            }
            _ => "",
        }
    }

    pub fn consume_comparator(&mut self) -> Option<(&'static str, ComparisonOperator)> {
        COMPARATORS.into_iter().find(|(symbol, _)| self.consume(symbol))
    }

    /// Consumes any labels, such as `[fire]`.
    pub fn skip_labels(&mut self) {
        while self.remaining().starts_with('[')
            && let Some(end) = self.remaining().find(']')
        {
            self.advance(end + 1);
        }
    }

    pub fn report_unexpected(&self, expected: &str) -> Error {
        let text = quote_input(self.text);
        Error::input(match self.remaining() {
            "" => format!("{text} ends where {expected} is expected"),
            remaining => format!("{text} has {} where {expected} is expected", quote_input(remaining)),
        })
    }
}
