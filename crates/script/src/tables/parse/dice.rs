//! Scans a pool of dice into a template of notation, with an operand for each number that is an expression.
//!
//! Only the extent of the pool is found here. The parser of dice notation gives it its meaning.

use itertools::Itertools;
use spellodds_core::rules::Roll;
use spellodds_core::text::quote_input;
use spellodds_core::{Error, Result};

use super::cursor::is_name_character;
use super::expression::{ExpressionParser, ParsedPool, parse_notation};
use crate::tables::term::{Operator, Term};

/// These stand for a number of dice, and for any other number, that is an expression, while a pool is validated.
const SAMPLE_DICE_COUNT: &str = "2";
const SAMPLE_NUMBER: &str = "10";

struct Template {
    pieces: Vec<String>,
    operands: Vec<Term>,
}

impl Template {
    fn push_text(&mut self, text: &str) {
        self.pieces.last_mut().into_iter().for_each(|piece| piece.push_str(text));
    }

    fn push_term(&mut self, term: Term) {
        if let Term::Integer(integer) = term {
            self.push_text(&integer.to_string());
        } else {
            self.operands.push(term);
            self.pieces.push(String::new());
        }
    }
}

impl ExpressionParser<'_> {
    /// Returns whether the letter of a die is next, and does not start a name.
    pub fn is_at_die(&self) -> bool {
        let word = self.cursor.peek_word();
        let mut lookahead = self.cursor;
        if lookahead.consume_any(&["d", "w"]).is_none() {
            return false;
        }
        let rest = lookahead.remaining();
        if word.len() == 1 {
            return rest.starts_with(|next: char| next.is_ascii_digit() || "%{(".contains(next));
        }
        let is_name = word.contains(['_', '.']) || self.scope.bindings.contains_key(word);
        !is_name && (rest.starts_with(|next: char| next.is_ascii_digit()) || word.starts_with("df"))
    }

    /// Parses the die and the modifiers of a pool of `count` dice, whose text began at the offset `start`.
    pub fn parse_pool(&mut self, count: Option<Term>, start: usize) -> Result<Term> {
        let mut template = Template { pieces: vec![String::new()], operands: Vec::new() };
        if let Some(count) = count {
            // The notation refuses a number of dice that can be below 0, which here is no dice.
            self.extension_count += usize::from(self.cursor.text[start..].starts_with('('));
            template.push_term(count.clamp_to_zero());
        }
        let count_operand_count = template.operands.len();
        self.cursor.advance(1);
        template.push_text("d");
        if let Some(die) = self.cursor.consume_any(&["%", "f"]) {
            template.push_text(die);
        } else if self.cursor.consume("{") {
            template.push_text("{");
            self.scan_faces(&mut template, "}")?;
        } else {
            template.push_term(self.scan_required_number()?);
        }
        while self.scan_modifier(&mut template)? {}

        let sample_numbers = (0..template.operands.len())
            .map(|index| if index < count_operand_count { SAMPLE_DICE_COUNT } else { SAMPLE_NUMBER });
        let sample = template.pieces.iter().map(String::as_str).interleave(sample_numbers).join("");
        // Letters that touch the pool are a product or another tool's modifier, which the notation explains.
        let adjacent = &self.cursor.text[self.cursor.offset..];
        let suffix = &adjacent[..adjacent.len() - adjacent.trim_start_matches(is_name_character).len()];
        let suffixed = [sample.as_str(), if ["x", "and", "or"].contains(&suffix) { "" } else { suffix }].concat();
        if template.operands.is_empty() {
            parse_notation(&suffixed)?;
        } else {
            self.check_unambiguous(&suffixed)?;
        }
        self.cursor.skip_labels();
        self.pool_count += 1;
        self.last_pool = Some(ParsedPool { start, end: self.cursor.offset, sample });
        Ok(Term::Apply(Operator::Dice(template.pieces), template.operands))
    }

    /// Checks `sample`, which is notation with a number in place of each expression. Any other error in it may be due
    /// to those numbers, and is left until the dice are rolled.
    pub fn check_unambiguous(&self, sample: &str) -> Result<()> {
        match Roll::explain_ambiguity(sample) {
            Some(message) => {
                Err(Error::input(format!("{} has dice like these: {message}", quote_input(self.cursor.text))))
            }
            None => Ok(()),
        }
    }

    /// Returns false if no modifier is next.
    fn scan_modifier(&mut self, template: &mut Template) -> Result<bool> {
        if self.cursor.remaining().starts_with("!=") {
            let error =
                Error::input(format!("`!=` after dice in {} could be an explosion", quote_input(self.cursor.text)));
            return Err(
                error.with_advice("write `(d6) != 3` for a test, `(d6!) == 3` to test an explosion, or `d6!(3)`")
            );
        }
        let modifiers = ["!!", "!", "cs", "df", "ro", "rr", "kh", "kl", "k", "dh", "dl", "min", "max"];
        let Some(modifier) = self.cursor.consume_any(&modifiers) else { return Ok(false) };
        template.push_text(modifier);
        match modifier {
            "!!" | "!" if self.cursor.consume("(") => {
                template.push_text("(");
                self.scan_comparator(template);
                self.scan_faces(template, ")")?;
            }
            "!!" | "!" => {}
            "kh" | "kl" | "k" | "dh" | "dl" => {
                self.scan_number()?.into_iter().for_each(|count| template.push_term(count.clamp_to_zero()));
            }
            _ => {
                self.scan_comparator(template);
                let is_negative = self.cursor.consume("-");
                let face = self.scan_required_number()?;
                template.push_term(if is_negative { face.negate() } else { face });
            }
        }
        Ok(true)
    }

    fn scan_comparator(&mut self, template: &mut Template) {
        if let Some((symbol, _)) = self.cursor.consume_comparator() {
            template.push_text(&symbol.replace("==", "="));
        }
    }

    /// Scans faces and ranges of faces, and the `closing` bracket.
    fn scan_faces(&mut self, template: &mut Template, closing: &str) -> Result<()> {
        loop {
            self.extension_count += usize::from(self.cursor.remaining().starts_with('('));
            template.push_term(self.parse_nested(false, Self::parse_sum)?.numerator);
            let Some(separator) = self.cursor.consume_any(&[",", ".."]) else { break };
            template.push_text(separator);
        }
        template.push_text(closing);
        self.cursor.expect(closing)
    }

    /// Scans digits or a bracketed expression, if either is next.
    fn scan_number(&mut self) -> Result<Option<Term>> {
        if self.cursor.consume("(") {
            self.extension_count += 1;
            let term = self.parse_nested(false, Self::parse_disjunction)?.numerator;
            return self.cursor.expect(")").map(|()| Some(term));
        }
        match self.cursor.consume_digits() {
            "" => Ok(None),
            digits => match digits.parse() {
                Ok(integer) => Ok(Some(Term::Integer(integer))),
                Err(_) => Err(Error::input(format!("{} is too large", quote_input(digits)))),
            },
        }
    }

    fn scan_required_number(&mut self) -> Result<Term> {
        self.scan_number()?.ok_or_else(|| {
            let advice = "inside dice, put a name in brackets, as in (pool)d6cs>=(target)";
            self.cursor.report_unexpected("a number").with_advice(advice)
        })
    }
}
