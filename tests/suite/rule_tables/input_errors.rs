//! Each error names its table, row and value, and is located at its cell.

use itertools::Itertools;
use spellodds::Error;
use spellodds::engine::Method;
use spellodds::rules::ErrorList;
use spellodds::scenario::rule_tables::{CellSegment, locate_cell};

use super::support::*;
use crate::support::*;

fn find_error(text: &str) -> Option<Error> {
    try_build_tables(text, "plan.casts = 3").and_then(|scenario| solve_summary(&scenario)).err()
}

fn format_cell(error: &Error) -> String {
    let segments = locate_cell(error).unwrap_or_default().into_iter().map(|segment| match segment {
        CellSegment::Key(key) => key,
        CellSegment::Index(index) => index.to_string(),
    });
    segments.collect_vec().join(".")
}

/// Each case is a file, the path of the cell, and a phrase of the message or its advice.
#[track_caller]
fn assert_errors(cases: &[(&str, &str, &str)]) {
    let mismatches = cases.iter().filter_map(|&(text, cell, phrase)| match find_error(text) {
        Some(error) if error.is_bad_input() && format_cell(&error) == cell && error.format_brief().contains(phrase) => {
            None
        }
        Some(error) => Some(format!(
            "{text}\nexpected {phrase:?} at {cell}, not at {}: {}\n\n",
            format_cell(&error),
            error.format_brief()
        )),
        None => Some(format!("{text}\nexpected {phrase:?}, and there is no error\n\n")),
    });
    let report: String = mismatches.collect();
    assert!(report.is_empty(), "{report}");
}

fn wrap_rows(roll: &str, rows: &str) -> String {
    format!("keys.caster.dc = 4\n[cast]\nrequires = 'dc'\nroll = '{roll}'\nrows = [{rows}]")
}

#[test]
fn result_with_no_row_is_reported() {
    assert_errors(&[
        (&wrap_rows("d20 + dc", "{ total = '1-23' }"), "cast.roll", "`cast` can total 24, and no row has it"),
        (&wrap_rows("d66", "{ total = '11-16' }, { total = '22+' }"), "cast.roll", "can total 21"),
        (&wrap_rows("d6!", "{ total = '1-12' }"), "cast.roll", "can total 13"),
        (&wrap_rows("d6 + dc", "{ natural = '1-5' }"), "cast.roll", "can total 10, and no row has it (with natural 6)"),
        (
            "counters.heat = {}\n[cast]\nchoose = true\nrows = [{ when = 'heat < 2', do = 'heat += 1' }]",
            "cast.rows",
            "no row matches (with heat 2)",
        ),
    ]);
    assert!(find_error(&wrap_rows("d20 + dc", "{ total = '5-24' }")).is_none());
}

#[test]
fn overlapping_and_hidden_rows_are_reported() {
    let hidden = "is never reached";
    assert_errors(&[
        (
            &wrap_rows("d20", "{ total = '10 or less' }, { total = '10+' }"),
            "cast.rows.1.total",
            "`cast`, row 2: `10+` overlaps `10 or less` of row 1: both have 10",
        ),
        (&wrap_rows("d20", "{ natural = 1 }, { natural = '1-20' }"), "cast.rows.1.natural", "both have 1"),
        (&wrap_rows("d20 + dc", "{}, { total = 3 }"), "cast.rows.1.total", "row 1 hides it"),
        (
            &wrap_rows("d20 + dc", "{ total = '9 or less' }, { total = '10+' }, { natural = 1 }"),
            "cast.rows.2.natural",
            "`natural 1` is never reached: rows 1 and 2 hide it",
        ),
        (&wrap_rows("d20", "{ total = '1-9' }, { natural = 1 }, {}"), "cast.rows.1.natural", hidden),
        (&wrap_rows("d20 + 3", "{ total = '1-9' }, { natural = 1 }, {}"), "cast.rows.1.natural", hidden),
        (&wrap_rows("d6", "{ total = '1-6' }, { label = 'Else' }"), "cast.rows.1", hidden),
        (&wrap_rows("d20", "{ when = 'total >= dc' }, { when = 'dc + 5 < total' }, {}"), "cast.rows.1.when", hidden),
        (&wrap_rows("d20 + dc", "{ when = 'dc' }, { when = 'not dc' }, { total = 1 }"), "cast.rows.2.total", hidden),
        (
            &wrap_rows("3d6", "{ when = 'matches >= 2' }, { when = 'matches == 3 and dc' }, {}"),
            "cast.rows.1.when",
            hidden,
        ),
    ]);
    for rows in [
        "{ natural = 1 }, { total = '9 or less' }, { total = '10+' }",
        "{ total = '1-10' }, { total = '11+' }, { natural = 20 }",
        "{ when = 'total >= dc + 5' }, { when = 'total >= dc' }, {}",
        "{ when = 'd2 == 1' }, { when = 'd2 == 1' }, {}",
        "{ when = 'dc > 0' }, { total = 7 }, {}",
    ] {
        assert!(find_error(&wrap_rows("d20 + dc", rows)).is_none(), "{rows}");
    }
    assert!(
        find_error(&format!("{}\nchoose = true", wrap_rows("d6", "{}, { total = '1+' }, { total = 1 }"))).is_none()
    );
}

#[test]
fn invalid_names_are_reported() {
    assert_errors(&[
        (
            "keys.caster.bonus = 1\n[cast]\nroll = 'd20 + bonsu'",
            "cast.roll",
            "`cast`: `bonsu` is not declared; did you mean `bonus`?",
        ),
        ("[cast]\nrows = [{ do = ['success', 'backlsh'] }]", "cast.rows.0.do.1", "did you mean `backlash`?"),
        ("[cast]\ndo = 'roll mishp'\n[tables.mishap]", "cast.do", "did you mean `mishap`?"),
        ("keys.caster.mana = 1\ncounters.Mana = {}\n[cast]", "counters.Mana", "`mana` is declared twice"),
        ("tallies = ['heat', 'Heat']\n[cast]", "tallies.1", "declared twice"),
        ("counters.doom = {}\n[cast]", "counters.doom", "it is already a tally"),
        ("counters.heat = {}\n[cast]\ndo = 'let heat = 1'", "cast.do", "it is already a counter"),
        ("[cast]\n[tables.cast]", "tables.cast", "declared twice"),
        ("[counters]\nheat = {}\nheat = {}\n[cast]", "", "`heat` is declared twice"),
        ("keys.spell.level = 1\nkeys.caster.level = 1\n[cast]\nroll = 'level'", "cast.roll", "write its whole path"),
        ("keys.spell.d6 = 1\n[cast]", "keys.spell.d6", "`d6` reads as dice"),
        ("counters.dF = {}\n[cast]", "counters.dF", "reads as dice"),
        ("[cast]\ndo = 'let w20kh = 1'", "cast.do", "reads as dice"),
        ("counters.total = {}\n[cast]", "counters.total", "built-in name"),
        ("keys.bonus = 1\n[cast]", "keys.bonus", "write `spell.bonus` or `caster.bonus`"),
        ("keys.plan.days = 1\n[cast]", "keys.plan.days", "a key of every scenario"),
        ("[cast]\nrows = [{ totl = 1 }]", "cast.rows.0.totl", "did you mean `total`?"),
        ("name = 'Empty'", "", "no [cast]"),
    ]);
}

#[test]
fn unused_declarations_are_reported() {
    assert_errors(&[
        ("keys.spell.tier = 1\n[cast]", "keys.spell.tier", "key `spell.tier`: nothing uses it"),
        ("counters.heat = { long_rest = 'heat - 1' }\n[cast]", "counters.heat", "counter `heat`: nothing uses it"),
        ("[cast]\n[tables.mishap]\ndo = 'success'", "tables.mishap", "`mishap`: nothing uses this table"),
        ("tallies = ['damage']\n[cast]", "tallies.0", "no effect adds to the tally `damage`"),
    ]);
}

#[test]
fn values_out_of_context_are_reported() {
    let counter =
        |field: &str| format!("keys.spell.burn = 'd4'\ncounters.heat = {{ {field} }}\n[cast]\ndo = 'heat += burn'");
    assert_errors(&[
        ("[cast]\nrequires = 'd6 > 1'", "cast.requires", "`requires` cannot have dice"),
        (&counter("start = 'd6'"), "counters.heat.start", "`start` cannot have dice"),
        (&counter("min = 'burn'"), "counters.heat.min", "`min` cannot have dice"),
        (&counter("max = 'heat'"), "counters.heat.max", "can read only keys"),
        (&counter("max = -1"), "counters.heat.max", "its `max`, -1, is below its `min`, 0"),
        (&counter("long_rest = 'total'"), "counters.heat.long_rest", "`total` has no value here"),
        ("[cast]\ndo = 'success += total'\nroll = 'd6'", "cast.do", "`total` has no value here"),
        ("[cast]\nrows = [{ natural = 1 }, {}]", "cast.rows.0.natural", "`natural` has no value here"),
        (
            "[cast]\n[[after]]\ndo = 'roll other'\n[tables.other]\nroll = 'd6 + highest'",
            "tables.other.roll",
            "from [[after]]",
        ),
        (
            &wrap_rows("d6", "{ total = 1, do = 'success += x' }, { do = 'let x = 1' }"),
            "cast.rows.0.do",
            "`cast`, row 1: `x` is read before",
        ),
        (
            "counters.seen = {}\n[cast]\nrows = [{ when = 'seen', do = 'success += x' }, { do = ['seen = 1', 'let x = 1'] }]",
            "cast.rows.0.do",
            "`x` is read before",
        ),
    ]);
}

#[test]
fn loop_that_cannot_end_is_reported() {
    assert_errors(&[
        (
            "[cast]\ndo = 'roll a'\n[tables.a]\nrows = [{ do = 'roll b' }]\n[tables.b]\ndo = 'roll a'",
            "tables.b.do",
            "`b`: this loop cannot end",
        ),
        (
            &wrap_rows("d6", "{ total = '1-6', do = 'roll cast' }, { total = 7 }"),
            "cast.rows.0.do",
            "this loop cannot end",
        ),
        (
            &wrap_rows("d6", "{ when = 'total > dc + 2' }, { do = 'roll cast' }"),
            "cast.rows.1.do",
            "no way out of `cast` comes up",
        ),
    ]);
}

#[test]
fn sampled_loop_that_does_not_end_is_reported_at_its_row() {
    for (row, phrase) in
        [("'roll cast'", "more than 20,000 times"), ("['roll cast', 'roll cast']", "more than 1,000 rolls are waiting")]
    {
        let scenario = build_tables(&wrap_rows("d6", &format!("{{ when = 'total > dc + 2' }}, {{ do = {row} }}")), "");
        let error = scenario.odds(&build_options(Method::Dice, 1)).unwrap_err();
        assert_eq!(format_cell(&error), "cast.rows.1");
        assert_contains(error.message(), &[phrase]);
    }
}

#[test]
fn invalid_expressions_and_effects_are_reported() {
    let cases = [
        ("success += 5d6>=5", "can be read in"),
        ("success += (dc)d6 >= 5", "can be read in"),
        ("success += (dc)d6r1", "can be read in"),
        ("success += dc + 1d6x6", "can be read in"),
        ("success += (dc)d10!>=9", "can be read in"),
        ("success += d(dc)!>=3", "can be read in"),
        ("success += 3d6cs>(dc)", "can be read in"),
        ("success += 1-6", "range"),
        ("success += dc / 1d6", "divides by dice"),
        ("success += dc d6", "write `(dc)d6`"),
        ("success += 3d6cs>=dc", "put a name in brackets"),
        ("success += 1 < dc < 3", "two comparisons"),
        ("success += (dc + 1", "ends where `)` is expected"),
        ("success += mx(1, 2)", "did you mean `max`?"),
        ("success += d(dc - 4)", "at least 1 side"),
        ("success += 1 / (dc - 4)", "divides by 0"),
        ("success += backlash", "is a tally"),
        ("success -= 1", "can only be added to"),
        ("dc += 1", "an effect cannot change"),
        ("success, backlash", "write a list"),
        ("attempts", "counted automatically"),
    ];
    for (effect, phrase) in cases {
        assert_errors(&[(&wrap_rows("d6", &format!("{{ do = '{effect}' }}")), "cast.rows.0.do", phrase)]);
    }
    let school = "keys.spell.school = { value = 'fire', choices = ['fire', 'ice'] }\n[cast]\nrequires";
    assert_errors(&[
        (&format!("{school} = 'school == fier'"), "cast.requires", "did you mean `fire`?"),
        (&format!("{school} = 'school + 1'"), "cast.requires", "uses a key's word as a number"),
        ("keys.spell.school = 'fire'\n[cast]", "keys.spell.school", "a word from its `choices`"),
        ("keys.spell.tier = { value = 9, max = 5 }\n[cast]", "keys.spell.tier.value", "9 is out of range"),
        (&wrap_rows("d6", "{ total = '6-1' }"), "cast.rows.0.total", "write the lower number first"),
        (&wrap_rows("d6", "{ total = 1-6 }"), "", "put ranges, dice and words in quotes"),
    ]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let counters = (0..33).map(|index| format!("heat{index} = {{}}")).join("\n");
    let tables = (0..100).map(|index| format!("[tables.t{index}]")).join("\n");
    assert_errors(&[
        (&wrap_rows("d6", &"{},".repeat(501)), "cast.rows.500", "501 rows in this table; the limit is 500"),
        (&format!("[cast]\n[counters]\n{counters}"), "counters", "the limit is 32"),
        (&format!("[cast]\n[tables]\n{tables}"), "tables", "the limit is 100"),
        (&wrap_rows(&format!("{}dc{}", "(".repeat(21), ")".repeat(21)), ""), "cast.roll", "more than 20 deep"),
        (&wrap_rows(&["dc"; 101].join("+"), ""), "cast.roll", "more than 100 operands"),
        (&wrap_rows(&"-".repeat(1_001), ""), "cast.roll", "the limit is 1,000"),
    ]);
}

#[test]
fn every_invalid_cell_is_listed() {
    let error = find_error(&wrap_rows("d6 +", "{ total = 'x' }, { do = 'sucess' }")).unwrap();
    let cells = ErrorList::from(error).into_vec().iter().map(format_cell).collect_vec();
    assert_eq!(cells, ["cast.roll", "cast.rows.0.total", "cast.rows.1.do"]);
}
