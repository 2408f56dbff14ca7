//! A recursive-descent parser of questions.
//!
//! ```text
//! question    = (quantity "." statistic | "doom.by." cause) ["given" condition]
//!             | condition [("given" | "before") condition]
//! condition   = conjunction {"or" conjunction}
//! conjunction = negation {"and" negation}
//! negation    = "not" negation | "(" condition ")" | quantity [relation integer]
//! quantity    = tally | ("castings" | "days" | "streak") "(" condition ")"
//! ```

use itertools::Itertools;

use super::lexer::{Token, TokenKind, strip_cause_prefix, tokenize};
use super::print::{DERIVATIONS, format_quantity};
use super::{MeasureQuestion, NamedCause};
use crate::engine::{Condition, Derivation, Quantity, Question, Relation, Subject};
use crate::rules::{CauseId, CauseInfo, DOOM, Manual};
use crate::study::measure::{Measure, Statistic};
use crate::{Error, Result};
use spellodds_core::text::{format_thousands, normalize_name, quote_input, suggest_names};

const MAX_TEXT_LEN: usize = 2_000;
/// The maximum nesting of brackets, `not` and derived tallies.
const MAX_DEPTH: usize = 16;
const MAX_COMPARISON_COUNT: usize = 32;
const MAX_BOUND: u32 = 1_000_000_000;

/// A quantity, and the statistic that follows it.
struct Operand {
    quantity: Quantity<Measure>,
    statistic: Option<Statistic>,
}

#[derive(Clone)]
struct QuestionParser<'a> {
    manual: &'a Manual,
    remaining: &'a [Token<'a>],
    depth: usize,
    comparison_count: usize,
}

/// Parses `text`. The statistic of a chance is `AtLeast(1)`.
pub fn parse_question(manual: &Manual, text: &str) -> Result<(MeasureQuestion, Statistic)> {
    let len = text.chars().count();
    if len > MAX_TEXT_LEN {
        let [len, max_len] = [len, MAX_TEXT_LEN].map(|count| format_thousands(count as u64));
        return Err(Error::input(format!(
            "the measure is too large: it has {len} characters, and the limit is {max_len}"
        )));
    }
    let tokens = tokenize(text)?;
    let mut parser = QuestionParser { manual, remaining: &tokens, depth: 0, comparison_count: 0 };
    let (mut question, statistic) = parser.parse_subject()?;
    if parser.consume(TokenKind::Given) {
        question.tree.given = Some(parser.parse_condition()?);
    } else if parser.consume(TokenKind::Before) {
        let Subject::Holds(first) = question.tree.subject else {
            return Err(Error::input("`before` must follow a condition, and not a statistic or a cause")
                .with_advice("write one such as `success >= 3 before exhaustion`"));
        };
        question.tree.subject = Subject::Before(first, parser.parse_condition()?);
    }
    parser.check_end()?;
    check_statistic(&question, statistic)?;
    Ok((question, statistic))
}

fn check_statistic(question: &MeasureQuestion, statistic: Statistic) -> Result<()> {
    if statistic != Statistic::BeforeDoom {
        return Ok(());
    }
    if question.tree.given.is_some() {
        return Err(Error::input("`before_doom` cannot take `given`, since its trials have no fixed end")
            .with_advice("measure the `mean` over the plan"));
    }
    match question.tree.subject {
        Subject::Total(Quantity::Derived(Derivation::Castings, _)) => Ok(()),
        _ => Err(Error::input("`before_doom` counts a tally or `castings(…)`, and not `days(…)` or `streak(…)`")
            .with_advice("measure the `mean` over the plan")),
    }
}

impl<'a> QuestionParser<'a> {
    fn peek(&self) -> Option<TokenKind> {
        self.remaining.first().map(|token| token.kind)
    }

    fn consume(&mut self, kind: TokenKind) -> bool {
        let is_match = self.peek() == Some(kind);
        self.remaining = &self.remaining[usize::from(is_match)..];
        is_match
    }

    /// Consumes consecutive words, since a name may be written with spaces.
    fn consume_words(&mut self) -> String {
        let word_count = self.remaining.iter().take_while(|token| token.kind == TokenKind::Word).count();
        let (words, remaining) = self.remaining.split_at(word_count);
        self.remaining = remaining;
        words.iter().map(|token| token.text).join(" ")
    }

    fn create_syntax_error(&self, expected: &str) -> Error {
        let found = self.remaining.first().map_or("the end of the measure".into(), |token| quote_input(token.text));
        Error::input(format!("expected {expected}, but found {found}"))
    }

    fn check_end(&self) -> Result<()> {
        match self.peek() {
            None => Ok(()),
            Some(TokenKind::Given | TokenKind::Before) => {
                Err(Error::input("a measure has at most one `given` or `before`")
                    .with_advice("join the conditions with `and` or `or`"))
            }
            Some(TokenKind::Close) => Err(Error::input("a `)` has no matching `(`")),
            Some(_) => Err(self.create_syntax_error("`and`, `or`, `given` or `before`")),
        }
    }

    fn is_at_subject_end(&self) -> bool {
        matches!(self.peek(), None | Some(TokenKind::Given | TokenKind::Before))
    }

    fn parse_subject(&mut self) -> Result<(MeasureQuestion, Statistic)> {
        let create_question = |subject, cause| MeasureQuestion { tree: Question { subject, given: None }, cause };
        let mut lookahead = self.clone();
        if let Some(name) = strip_cause_prefix(&lookahead.consume_words())
            && lookahead.is_at_subject_end()
        {
            let (id, cause) = find_cause(self.manual, name)?;
            *self = lookahead;
            return Ok((create_question(Subject::Cause(id), Some(cause)), Statistic::AtLeast(1)));
        }
        let mut lookahead = self.clone();
        if let Ok(Operand { quantity, statistic: Some(statistic) }) = lookahead.parse_operand()
            && lookahead.is_at_subject_end()
        {
            *self = lookahead;
            return Ok((create_question(Subject::Total(quantity), None), statistic));
        }
        Ok((create_question(Subject::Holds(self.parse_condition()?), None), Statistic::AtLeast(1)))
    }

    fn parse_condition(&mut self) -> Result<Condition<Measure>> {
        self.parse_junction(TokenKind::Or, Condition::Any, Self::parse_conjunction)
    }

    fn parse_conjunction(&mut self) -> Result<Condition<Measure>> {
        self.parse_junction(TokenKind::And, Condition::All, Self::parse_negation)
    }

    fn parse_junction(
        &mut self,
        keyword: TokenKind,
        join: fn(Vec<Condition<Measure>>) -> Condition<Measure>,
        parse_operand: fn(&mut Self) -> Result<Condition<Measure>>,
    ) -> Result<Condition<Measure>> {
        let mut operands = vec![parse_operand(self)?];
        while self.consume(keyword) {
            operands.push(parse_operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn parse_nested(&mut self, parse: fn(&mut Self) -> Result<Condition<Measure>>) -> Result<Condition<Measure>> {
        if self.depth == MAX_DEPTH {
            return Err(Error::input(format!(
                "the condition is too deep: brackets, `not` and derived tallies may nest to a limit of {MAX_DEPTH} levels"
            )));
        }
        self.depth += 1;
        let condition = parse(self)?;
        self.depth -= 1;
        Ok(condition)
    }

    /// Parses a condition and the `)` that closes it.
    fn parse_bracketed(&mut self) -> Result<Condition<Measure>> {
        let condition = self.parse_nested(Self::parse_condition)?;
        match self.peek() {
            Some(TokenKind::Given | TokenKind::Before) => {
                Err(Error::input(format!("{} cannot be inside brackets", quote_input(self.remaining[0].text)))
                    .with_advice("it applies to the whole measure, as in `doom given backlash and not success`"))
            }
            _ if self.consume(TokenKind::Close) => Ok(condition),
            _ => Err(self.create_syntax_error("`)`")),
        }
    }

    fn parse_negation(&mut self) -> Result<Condition<Measure>> {
        if self.consume(TokenKind::Not) {
            return Ok(Condition::Not(self.parse_nested(Self::parse_negation)?.into()));
        }
        if self.consume(TokenKind::Open) {
            return self.parse_bracketed();
        }
        self.parse_comparison()
    }

    fn parse_comparison(&mut self) -> Result<Condition<Measure>> {
        self.comparison_count += 1;
        if self.comparison_count > MAX_COMPARISON_COUNT {
            return Err(Error::input(format!(
                "the condition is too large: a measure has a limit of {MAX_COMPARISON_COUNT} comparisons"
            )));
        }
        let Operand { quantity, statistic } = self.parse_operand()?;
        if let Some(statistic) = statistic {
            let name = format_quantity(&quantity);
            let message = format!(
                "{} is a statistic of all trials, but a condition tests one",
                quote_input(&format!("{name}.{statistic}"))
            );
            return Err(Error::input(message).with_advice(format!("compare the tally itself, as in `{name} >= 2`")));
        }
        let Some(TokenKind::Relation(relation)) = self.peek() else {
            return Ok(Condition::Compare(quantity, Relation::AtLeast, 1));
        };
        self.remaining = &self.remaining[1..];
        Ok(Condition::Compare(quantity, relation, self.parse_bound()?))
    }

    fn parse_bound(&mut self) -> Result<u32> {
        let digits = self.remaining.first().map_or("", |token| token.text);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.create_syntax_error("a whole number of 0 or more to compare with"));
        }
        self.remaining = &self.remaining[1..];
        digits.parse().ok().filter(|&bound| bound <= MAX_BOUND).ok_or_else(|| {
            let limit = format_thousands(MAX_BOUND.into());
            Error::input(format!("the number {} is too large: the limit is {limit}", quote_input(digits)))
        })
    }

    fn parse_operand(&mut self) -> Result<Operand> {
        let path = self.consume_words();
        if path.is_empty() {
            return Err(self.create_syntax_error("a tally"));
        }
        if self.consume(TokenKind::Open) {
            return self.parse_derived(&path);
        }
        if strip_cause_prefix(&path).is_some() {
            return Err(Error::input(format!("{} cannot be part of a condition", quote_input(&path)))
                .with_advice("measure a cause alone, or with `given`, as in `doom.by.CAUSE given doom`"));
        }
        let measure = Measure::parse_plain(self.manual, &path)?;
        let statistic = (!measure.is_bare).then_some(measure.statistic);
        Ok(Operand { quantity: Quantity::Tally(measure), statistic })
    }

    /// Parses the rest of the derived tally `name`, after its `(`.
    fn parse_derived(&mut self, name: &str) -> Result<Operand> {
        let Some(&(name, derivation)) = DERIVATIONS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) else {
            return Err(Error::input(format!("{} is not a derived tally", quote_input(name)))
                .with_advice(suggest_names(name, &DERIVATIONS.map(|(name, _)| name))));
        };
        let condition = self.parse_bracketed()?;
        if derivation != Derivation::Days && condition.has_derivation(|inner| inner == Derivation::Days) {
            return Err(Error::input(format!(
                "`days(…)` cannot be inside `{name}(…)`, which tests one casting at a time"
            )));
        }
        let quantity = Quantity::Derived(derivation, condition.into());
        if !self.remaining.first().is_some_and(|token| token.text.starts_with('.')) {
            return Ok(Operand { quantity, statistic: None });
        }
        let statistic = Statistic::parse(&self.consume_words()[1..], &format_quantity(&quantity))?;
        Ok(Operand { quantity, statistic: Some(statistic) })
    }
}

/// Finds the cause called `name`. An inexact match, which ignores repeated and outer underscores, must be unique.
fn find_cause(manual: &Manual, name: &str) -> Result<(CauseId, NamedCause)> {
    let other = Measure::describe_other_cause();
    let causes = (0..).map(CauseId).zip(manual.causes()).chain([(CauseId::OTHER, &other)]).collect_vec();
    let derived_name = CauseInfo::derive_name(name);
    let exact = causes.iter().find(|(_, cause)| cause.name == derived_name);
    let similar = causes.iter().filter(|(_, cause)| normalize_name(&cause.name) == normalize_name(&derived_name));
    let doom = Measure::from_tally(manual, DOOM);
    if let Some(&(id, cause)) = exact.or(similar.exactly_one().ok()) {
        return Ok((id, NamedCause { name: cause.name.clone(), label: cause.label.clone(), doom }));
    }
    doom.check_in_rules(manual, manual.all_tallies())?;
    let causes = Measure::list_cause_infos(manual);
    let names = causes.iter().map(|cause| cause.name.as_str()).collect_vec();
    Err(Error::input(format!("{} has no cause of Doom {}", manual.name, quote_input(name)))
        .with_advice(suggest_names(name, &names)))
}
