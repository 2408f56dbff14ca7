//! How a magic system's spell lists are written: its headings, and parsers for cells in a rule book's own wording.

mod level;

pub use level::{ParsedLevel, SpellLevel};

use super::{KeyKind, Settings};
use crate::Location;
use crate::text::quote_input;

/// Parses a cell and sets the keys that it gives. The error is a message without a location.
pub type CellParser = fn(&str, &mut Settings, &Location) -> Result<ParsedCell, String>;

/// A system's spell list conventions. Headings are compared by their letters and digits only.
#[derive(Clone, Copy, Debug)]
pub struct SpellListFormat {
    /// The columns that have a parser of their own.
    pub parsed_columns: &'static [ParsedColumn],
    /// The columns of a book's table that the rules compute for each spell.
    pub derived_columns: &'static [DerivedColumn],
    /// `(name, aliases)`: other headings for a key or for one of `columns`.
    pub aliases: &'static [(&'static str, &'static [&'static str])],
    /// `(heading, spell key)`: headings that name another table's key, but may mean that key of the spell.
    pub ambiguous_headings: &'static [(&'static str, &'static str)],
    /// `(key, prerequisite)`: a heading without a table name matches `key` only if the scenario gives `prerequisite`.
    pub conditional_keys: &'static [(&'static str, &'static str)],
    /// Parses a cell of the level column.
    pub parse_level: CellParser,
    /// The measures that a book prints by default. Empty for success alone.
    pub default_measures: &'static [&'static str],
    /// Keys that are too long for a column, which a book's footnote gives for each spell that sets them.
    pub footnote_keys: &'static [&'static str],
    /// The remark on a spell that has a caveat which explains a chance of 0%.
    pub impossible_remark: &'static str,
}

impl SpellListFormat {
    /// The conventions of a system whose lists have one column for each key.
    pub const DEFAULT: Self = SpellListFormat {
        parsed_columns: &[],
        derived_columns: &[],
        aliases: &[],
        ambiguous_headings: &[],
        conditional_keys: &[],
        parse_level,
        default_measures: &[],
        footnote_keys: &[],
        impossible_remark: "the spell can never work",
    };
}

/// The key of a spell's level, in a system that has one.
pub const LEVEL_KEY: &str = "spell.level";

/// Returns whether `cell` is blank or consists of dashes.
pub fn is_dash(cell: &str) -> bool {
    cell.chars().all(|character| "-–—−".contains(character))
}

/// Returns whether `cell` is blank, a dash or `n/a`.
pub fn is_not_applicable(cell: &str) -> bool {
    is_dash(cell) || ["n/a", "na", "n.a."].iter().any(|text| cell.eq_ignore_ascii_case(text))
}

/// Returns whether `cell` says that its value is not known, as `?` and `TBD` do.
pub fn is_unknown(cell: &str) -> bool {
    ["?", "??", "???", "tbd", "tba", "unknown", "null"].iter().any(|text| cell.eq_ignore_ascii_case(text))
}

/// A column of a book's table that shows a choice which the rules make for each spell.
#[derive(Clone, Copy, Debug)]
pub struct DerivedColumn {
    /// The names by which it is requested. The first is canonical, and heads its column in exported data.
    pub names: &'static [&'static str],
    /// Its heading, which reads before a cell in a sentence: `led by`.
    pub label: &'static str,
    /// Computes the cell from the valid settings of one spell.
    pub compute: fn(&Settings) -> Option<DerivedCell>,
}

/// One cell of a [`DerivedColumn`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct DerivedCell {
    /// The text to show.
    pub text: String,
    /// Whether there were alternatives, so that a report must state the cell even if its column is not requested.
    pub is_choice: bool,
}

/// A column whose cells are in a rule book's own wording.
#[derive(Clone, Copy, Debug)]
pub struct ParsedColumn {
    /// Its canonical heading, or the path of the key whose cells it parses.
    pub name: &'static str,
    /// Its name in a sentence.
    pub label: &'static str,
    /// The keys that it sets.
    pub keys: &'static [&'static str],
    /// Parses one cell.
    pub parse: CellParser,
}

/// What a table must say about a cell, besides the values that it set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedCell {
    /// How closely the rules model it.
    pub coverage: RulesCoverage,
    /// `(key, text)` for each key whose value alone would mislead, such as `4+` for 4.
    pub display_values: Vec<(&'static str, String)>,
    /// The phrases of the cell that no figure accounts for.
    pub ignored_phrases: Vec<String>,
}

/// How closely the rules model a spell, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub enum RulesCoverage {
    /// Exactly as written.
    #[default]
    Full,
    /// Its level differs by class, and the lowest is used.
    LowestLevel,
    /// A cost is open-ended, and its minimum is used.
    LeastCost,
    /// Not at all, for this reason, such as `cantrip`.
    #[serde(skip)]
    NotCovered(#[serde(skip)] &'static str),
}

impl From<RulesCoverage> for ParsedCell {
    fn from(coverage: RulesCoverage) -> Self {
        ParsedCell { coverage, ..ParsedCell::default() }
    }
}

/// Sets [`LEVEL_KEY`], if the system has it. A cantrip or a 10th-level spell outside its range is not covered.
fn parse_level(cell: &str, settings: &mut Settings, location: &Location) -> Result<ParsedCell, String> {
    let Some((_, key)) = settings.keys().find(LEVEL_KEY) else { return Ok(ParsedCell::default()) };
    let KeyKind::Integer(range) = &key.kind else {
        settings.set(LEVEL_KEY, key.kind.parse_value(cell)?, location);
        return Ok(ParsedCell::default());
    };
    let ParsedLevel { level, is_lowest } = SpellLevel::parse_cell(cell)
        .ok_or_else(|| format!("{} is not a level; write one such as 3, 3rd, Level 3 or Cantrip", quote_input(cell)))?;
    let coverage = match level {
        SpellLevel(number) if range.contains(&number) => {
            settings.set(LEVEL_KEY, number.into(), location);
            if is_lowest { RulesCoverage::LowestLevel } else { RulesCoverage::Full }
        }
        SpellLevel::CANTRIP if is_lowest => RulesCoverage::NotCovered("cantrip for some class"),
        SpellLevel::CANTRIP => RulesCoverage::NotCovered("cantrip"),
        SpellLevel::EPIC => RulesCoverage::NotCovered("level 10"),
        SpellLevel(number) => {
            return Err(format!("level {number} is out of range; give {}", key.kind.describe_valid_values()));
        }
    };
    Ok(coverage.into())
}
