//! The spell list conventions of formula casting, with parsers for printed checks and acolytes.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex_lite::Regex;
use spellodds_core::Location;
use spellodds_core::rules::spell_list::{
    DerivedCell, DerivedColumn, ParsedCell, ParsedColumn, SpellListFormat, is_not_applicable,
};
use spellodds_core::rules::{KeyKind, KeyValue, Settings};
use spellodds_core::text::{join_list, quote_input};

use super::Formula;

const CHECKS_KEY: &str = "spell.checks";
const MIN_KEY: &str = "spell.min_secondary";
const MAX_KEY: &str = "spell.max_secondary";
const BONUS_KEY: &str = "spell.secondary_bonus";
/// The value of `spell.max_secondary` for a spell that sets no limit.
pub const UNLIMITED_SECONDARY_COUNT: i64 = 10_000;

pub static SPELL_LIST: SpellListFormat = SpellListFormat {
    parsed_columns: &[
        ParsedColumn { name: "check1", label: "first check", keys: &[CHECKS_KEY], parse: parse_check::<1> },
        ParsedColumn { name: "check2", label: "second check", keys: &[CHECKS_KEY], parse: parse_check::<2> },
        ParsedColumn { name: "check3", label: "third check", keys: &[CHECKS_KEY], parse: parse_check::<3> },
        ParsedColumn {
            name: "acolytes", label: "acolytes, as 4–12", keys: &[MIN_KEY, MAX_KEY], parse: parse_acolytes
        },
        ParsedColumn {
            name: "acolyte_bonus",
            label: "acolytes’ bonus, as +1 with 6",
            keys: &[BONUS_KEY],
            parse: parse_acolyte_bonus,
        },
    ],
    derived_columns: &[
        DerivedColumn { names: &["primary", "plan.primary", "lead"], label: "led by", compute: compute_primary_cell },
        DerivedColumn { names: &["helpers"], label: "helped by", compute: compute_helpers_cell },
    ],
    conditional_keys: &[("plan.primary", "secondary")],
    aliases: &[
        ("spell.dc", &["casting dc", "formula dc", "check dc", "base dc", "ritual dc", "difficulty class"]),
        ("spell.dc", &["difficulty", "target number", "tn"]),
        (CHECKS_KEY, &["check", "ability checks", "formula checks", "skill checks", "skill check"]),
        ("check1", &["first check", "1st check"]),
        ("check2", &["second check", "2nd check"]),
        ("check3", &["third check", "3rd check"]),
        ("acolytes", &["secondaries", "secondary casters", "sc"]),
        (MIN_KEY, &["min secondaries", "min acolytes", "minimum secondaries", "minimum acolytes"]),
        (MAX_KEY, &["max secondaries", "max acolytes", "maximum secondaries", "maximum acolytes"]),
        ("spell.backlash", &["backlash damage"]),
    ],
    footnote_keys: &[MIN_KEY, MAX_KEY, BONUS_KEY],
    impossible_remark: "a check cannot be passed",
    ..SpellListFormat::DEFAULT
};

fn compute_primary_cell(settings: &Settings) -> Option<DerivedCell> {
    let text = Formula::new(settings).ok()?.casters.swap_remove(0).name;
    Some(DerivedCell { text, is_choice: settings.is_set("plan.primary") })
}

/// Names the selected secondaries. There is no cell if none is selected.
fn compute_helpers_cell(settings: &Settings) -> Option<DerivedCell> {
    if settings.list("secondary").is_empty() {
        return None;
    }
    let formula = Formula::new(settings).ok()?;
    let text = join_list(formula.iter_secondary_names(true), "and");
    let is_choice = formula.iter_secondary_names(false).next().is_some();
    (!text.is_empty()).then_some(DerivedCell { text, is_choice })
}

/// Replaces the 1-based entry `NUMBER` of `spell.checks`.
fn parse_check<const NUMBER: usize>(
    cell: &str,
    settings: &mut Settings,
    location: &Location,
) -> Result<ParsedCell, String> {
    if is_not_applicable(cell) {
        return Ok(ParsedCell::default());
    }
    let mut checks = settings.tables(CHECKS_KEY);
    let last_check = checks[checks.len() - 1].clone();
    let mut check = Settings::new(last_check.keys(), location.clone());
    check.set("roll", get_kind(&last_check, "roll").parse_value(cell)?, location);
    // A short list repeats its last entry. Expanding it first keeps the base's check for a blank cell.
    let column_count = settings.whole::<usize>("rules.successes").min(3);
    checks.resize(checks.len().max(column_count).max(NUMBER), last_check);
    checks[NUMBER - 1] = Arc::new(check);
    settings.set(CHECKS_KEY, KeyValue::list(checks.into_iter().map(KeyValue::Table)), location);
    Ok(ParsedCell::default())
}

/// Parses `4–12`, `4 to 12`, `up to 9`, `4+`, `4 or more`, `4` or `none` as the bounds on secondary casters.
fn parse_acolytes(cell: &str, settings: &mut Settings, location: &Location) -> Result<ParsedCell, String> {
    let text = cell.to_lowercase().replace("up to", "0-").replace("to", "-").replace(['–', '—', '−'], "-");
    let unbounded = UNLIMITED_SECONDARY_COUNT.to_string();
    let (min, max) = if is_none(cell) {
        ("0", "0")
    } else if let Some(min) = text.strip_suffix('+').or(text.strip_suffix("or more")) {
        (min, unbounded.as_str())
    } else {
        text.split_once('-').unwrap_or((&text, &text))
    };
    for (path, number) in [(MIN_KEY, min), (MAX_KEY, max)] {
        let value = get_kind(settings, path).parse_value(number).map_err(|_| {
            format!("{} is not a number of acolytes; write one such as 4, 4 to 12 or none", quote_input(cell))
        })?;
        settings.set(path, value, location);
    }
    Ok(ParsedCell::default())
}

/// Parses `+1 with 6, +2 with 9` as the threshold table of the bonus from secondary casters.
fn parse_acolyte_bonus(cell: &str, settings: &mut Settings, location: &Location) -> Result<ParsedCell, String> {
    let steps: Option<Vec<(i64, i64)>> =
        if is_none(cell) { Some(Vec::new()) } else { cell.split([',', ';']).map(parse_bonus_step).collect() };
    let steps = steps
        .filter(|steps| steps.iter().map(|(threshold, _)| threshold).all_unique())
        .ok_or_else(|| format!("{} is not a bonus such as `+1 with 6, +2 with 9`", quote_input(cell)))?;
    settings.set(BONUS_KEY, KeyValue::threshold_table(steps.into_iter().sorted()), location);
    Ok(ParsedCell::default())
}

/// Parses `+1 with 6 acolytes` as `(6, 1)`.
fn parse_bonus_step(text: &str) -> Option<(i64, i64)> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*([+-]?\d{1,3}) (?:with|at|from) (\d{1,4})[a-z .]*$").expect("the pattern is valid")
    });
    let (_, [bonus, threshold]) = PATTERN.captures(text)?.extract();
    threshold.parse().ok().zip(bonus.parse().ok())
}

fn is_none(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("none") || is_not_applicable(cell)
}

fn get_kind<'a>(settings: &'a Settings, path: &str) -> &'a KeyKind {
    &settings.keys().find(path).expect("the manual declares the key").1.kind
}
