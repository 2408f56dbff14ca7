//! A validated dice expression, with its PMF and alias tables computed on first use.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use super::ast::{DiceExpression, DiceOperator, DicePool};
use super::budget::OperationBudget;
use super::convolution::ConvolutionCache;
use super::die::Die;
use super::error::NotationError;
use super::parse::{self, LetterX};
use super::pmf::Pmf;
use super::sample::DieRoller;
use crate::alias::IntegerAliasTable;
use crate::rules::numbers::normalize_minus;
use crate::text::quote_input;

const STANDARD_SIDE_COUNTS: [u32; 9] = [2, 3, 4, 6, 8, 10, 12, 20, 100];
/// The maximum number of rolls that one alias table sums.
const MAX_TABLE_ROLL_COUNT: u32 = 32;
/// Above this cost, rolling die by die is cheaper than building an alias table.
const ALIAS_TABLE_BUDGET: u64 = 5_000_000;
const CONVOLUTION_BUDGET: u64 = 150_000_000;

/// A dice expression. It is cheap to clone, and clones share their cached distribution.
///
/// Equality, hashing and `Display` use the canonical notation.
///
/// ```
/// let roll: spellodds_core::rules::Roll = "10 + 1W6".parse().unwrap();
/// assert_eq!((roll.to_string().as_str(), roll.highest()), ("1d6+10", 16));
/// assert_eq!(roll.source(), "10 + 1W6");
///
/// let ability: spellodds_core::rules::Roll = "4d6kh3".parse().unwrap();
/// assert_eq!(ability.in_words(), "4 six-sided dice, keeping the highest 3");
/// assert!((ability.spread().unwrap().mean() - 12.2446).abs() < 1e-4);
/// ```
#[derive(Clone)]
pub struct Roll(Arc<RollData>);

struct RollData {
    expression: DiceExpression,
    canonical: Box<str>,
    /// `None` if the roll was not parsed from text.
    source: Option<Box<str>>,
    pmf: OnceLock<Option<Pmf>>,
    total_table: OnceLock<Option<IntegerAliasTable>>,
    amount_tables: OnceLock<Box<[IntegerAliasTable]>>,
    /// A copy of `amount_tables[1]`, which saves two indirections in the sampling loop.
    single_amount_table: OnceLock<IntegerAliasTable>,
}

impl Roll {
    pub(super) fn new(expression: DiceExpression, source: Option<&str>) -> Self {
        Roll(Arc::new(RollData {
            canonical: format_canonical(&expression).into(),
            expression,
            source: source.map(|text| text.trim().into()),
            pmf: OnceLock::new(),
            total_table: OnceLock::new(),
            amount_tables: OnceLock::new(),
            single_amount_table: OnceLock::new(),
        }))
    }

    pub(super) fn expression(&self) -> &DiceExpression {
        &self.0.expression
    }

    fn parse_with(text: &str, letter_x: LetterX) -> Result<Self, String> {
        let expression = parse::parse_and_validate(text, letter_x).map_err(|error| error.to_string())?;
        Ok(Roll::new(expression, Some(text)))
    }

    /// Parses `text`. The error is a predicate without its subject: `is not dice: …`.
    pub fn parse_notation(text: &str) -> Result<Self, String> {
        Roll::parse_with(text, LetterX::MayExplode)
    }

    /// If `text` is refused as ambiguous or as another tool's notation, returns the message that offers our spellings.
    pub fn explain_ambiguity(text: &str) -> Option<String> {
        let error = parse::parse_and_validate(text, LetterX::MayExplode).err()?;
        let has_rewrites = matches!(&error, NotationError::Nonstandard { rewrites, .. } if !rewrites.is_empty());
        has_rewrites.then(|| format!("{} {error}", quote_input(text)))
    }

    /// Parses a cost as rule books print it, where `x` always multiplies: `1D10x10`. Otherwise the same as `parse`.
    pub fn parse_cost(text: &str) -> Result<Self, String> {
        Roll::parse_with(text, LetterX::Multiplies).map_err(|predicate| format!("{} {predicate}", quote_input(text)))
    }

    /// The sum of `count` dice with `sides` sides each. It is the constant 0 if either is 0.
    pub fn dice(count: u32, sides: u32) -> Self {
        let count = if sides == 0 { 0 } else { count };
        Roll::new(DicePool::new(DiceExpression::Constant(count.into()), Die::Sides(sides)).into(), None)
    }

    /// The text that was parsed, without surrounding whitespace. For a constructed roll, the canonical notation.
    pub fn source(&self) -> &str {
        self.0.source.as_deref().unwrap_or(&self.0.canonical)
    }

    /// The total, if no dice are rolled.
    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        self.0.expression.as_constant()
    }

    /// The amount, if no dice are rolled. As in the built-in systems, a total below 0 counts as 0.
    #[inline]
    pub fn fixed(&self) -> Option<u32> {
        self.as_constant().map(|total| total.max(0) as u32)
    }

    /// The highest amount, with a total below 0 counted as 0. It is `u32::MAX` if no upper bound is known.
    pub fn highest(&self) -> u32 {
        self.spread().and_then(Pmf::highest).map_or(u32::MAX, |total| total.max(0) as u32)
    }

    /// Returns whether the outermost operator is a comparison, so that the total is 1 for a pass and 0 for a failure.
    pub fn is_test(&self) -> bool {
        matches!(self.0.expression, DiceExpression::Binary(DiceOperator::Compare(_), _))
    }

    /// Returns whether the source starts with a minus and no total is positive, as books print a loss: `-1d6`.
    pub fn is_written_as_loss(&self) -> bool {
        self.0.source.as_deref().is_some_and(|text| normalize_minus(text).starts_with('-')) && self.highest() == 0
    }

    /// The chance of every total. `None` if computing it exceeds the operation budget.
    #[inline]
    pub fn spread(&self) -> Option<&Pmf> {
        self.0.pmf.get_or_init(|| self.0.expression.evaluate(&mut OperationBudget::default()).ok()).as_ref()
    }

    /// An English description of the expression.
    pub fn in_words(&self) -> String {
        self.0.expression.describe()
    }

    /// Rolls die by die, and returns the total.
    pub fn sample(&self, roller: &mut impl DieRoller) -> i64 {
        self.0.expression.sample(roller)
    }

    /// The roll with its first numbered dice one standard size larger or smaller. A constant changes by 1.
    pub fn step_size(&self, is_upward: bool) -> Option<Self> {
        let mut expression = self.0.expression.clone();
        if let DiceExpression::Constant(value) = &mut expression {
            if *value == 0 && !is_upward {
                return None;
            }
            *value += if is_upward { 1 } else { -1 };
        } else {
            let sides = expression.find_first_sides()?;
            let mut sizes = STANDARD_SIDE_COUNTS.into_iter();
            *sides = if is_upward { sizes.find(|size| size > sides) } else { sizes.rfind(|size| size < sides) }?;
        }
        format_canonical(&expression).parse().ok()
    }

    /// The alias table of the total, which may be below 0. `None` if it would cost more than it saves.
    #[inline]
    pub fn get_total_table(&self) -> Option<&IntegerAliasTable> {
        self.0.total_table.get_or_init(|| Some(IntegerAliasTable::new(self.evaluate_for_table()?.totals()))).as_ref()
    }

    /// The alias tables of the sum of 0, 1, 2, … amounts, as far as the budget allows.
    #[inline]
    pub fn get_amount_tables(&self) -> &[IntegerAliasTable] {
        self.0.amount_tables.get_or_init(|| self.build_amount_tables())
    }

    /// The alias table of one amount, if the amount tables have been built and include it.
    #[inline(always)]
    pub fn get_cached_amount_table(&self) -> Option<&IntegerAliasTable> {
        self.0.single_amount_table.get()
    }

    fn build_amount_tables(&self) -> Box<[IntegerAliasTable]> {
        let mut tables = vec![IntegerAliasTable::new(Pmf::constant(0).totals())];
        if let Some(pmf) = self.evaluate_for_table()
            && let Some(mut powers) = ConvolutionCache::with_budget(&pmf, OperationBudget::new(ALIAS_TABLE_BUDGET))
        {
            tables.extend(
                (1..=MAX_TABLE_ROLL_COUNT)
                    .map_while(|count| Some(IntegerAliasTable::new(powers.compute_power(count)?.totals()))),
            );
        }
        if let Some(single) = tables.get(1) {
            self.0.single_amount_table.get_or_init(|| single.clone());
        }
        tables.into()
    }

    fn evaluate_for_table(&self) -> Option<Pmf> {
        self.0.expression.evaluate(&mut OperationBudget::new(ALIAS_TABLE_BUDGET)).ok()
    }
}

/// Prints products with `x`, unless the parser would reject one of them as a possible explosion.
fn format_canonical(expression: &DiceExpression) -> String {
    let text = expression.to_string();
    if !text.contains('×') {
        return text;
    }
    let ascii_text = text.replace('×', "x");
    if parse::parse_syntax(&ascii_text, LetterX::MayExplode).is_ok() { ascii_text } else { text }
}

impl ConvolutionCache {
    /// Starts an empty cache for `roll`. `None` if its PMF exceeds the operation budget.
    pub fn new(roll: &Roll) -> Option<Self> {
        ConvolutionCache::with_budget(roll.spread()?, OperationBudget::new(CONVOLUTION_BUDGET))
    }
}

impl Default for Roll {
    fn default() -> Self {
        Roll::new(DiceExpression::Constant(0), None)
    }
}

impl FromStr for Roll {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Roll::parse_notation(text).map_err(|predicate| format!("{} {predicate}", quote_input(text)))
    }
}

impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.canonical)
    }
}

impl fmt::Debug for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Roll({self})")
    }
}

impl PartialEq for Roll {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.canonical == other.0.canonical
    }
}

impl Eq for Roll {}

impl Hash for Roll {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.canonical.hash(state);
    }
}
