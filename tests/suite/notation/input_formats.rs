//! Parsing of values in the forms that people type, and of arbitrary text.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use spellodds::rules::numbers;

use super::parsers;
use crate::support::*;

#[test]
fn dice_parse_as_books_print_them() {
    for (input, mean) in [
        ("1D6", 3.5),
        ("d%", 50.5),
        ("1d6 – 1", 2.5),
        ("1d4 × 10", 25.0),
        ("10+1D6", 13.5),
        ("2d8+4d6", 23.0),
        ("1W6", 3.5),
        ("1+1d4 x 10", 26.0),
        ("1d4-2", 0.75),
        ("1d4-1d4", 0.625),
        ("7.0", 7.0),
    ] {
        let spell =
            parse_scenario(&format!("system = 'formula'; spell = {{ level = 1, dc = 1, backlash = '{input}' }}"));
        assert_near(solve_tally(&spell, "damage").mean.value, mean, 1e-12);
    }
}

#[test]
fn chances_and_integers_parse_in_common_forms() {
    for input in ["0.05", "0,05", "5%", "5 %", "1/20", "1 in 20", "1 IN 20", "50 in 1,000", "5e-2"] {
        assert_eq!(numbers::chance(input), Ok(0.05), "{input}");
    }
    for input in ["60", "101%", "-1%", "1/0", "0/0", "3/2", "NaN", "inf", "1e999", "", "%"] {
        assert!(numbers::chance(input).is_err(), "{input}");
    }
    assert_eq!(["17", "+17", "17.0", " 17,00 ", "1.7E+01"].map(numbers::parse_integer), [const { Ok(17) }; 5]);
    assert!(["1.75E+01", "1e-999", "1e18"].map(numbers::parse_integer).iter().all(Result::is_err));
    assert_eq!(numbers::parse_integer("−2"), Ok(-2));
    assert!(
        ["17.5", "1,000", "1.000", "9223372036854775808", "nan", "1 7"]
            .map(numbers::parse_integer)
            .iter()
            .all(Result::is_err)
    );
}

const TOKENS: [&str; 44] = [
    "0",
    "1",
    "6",
    "20",
    "1000",
    "99999",
    "9223372036854775807",
    "1e308",
    "d",
    "D",
    "%",
    "x",
    "+",
    "-",
    "–",
    "/",
    " ",
    " in ",
    ".",
    ",",
    "..",
    ":",
    "=",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    " or ",
    "int",
    "diagram",
    " magic points",
    " POW",
    ";",
    "spell.dc=",
    "spell.checks.1.",
    "plan.casts",
    "roll=",
    "success",
    ".at_least.",
    "rules.flux_table",
    "é",
];

proptest! {
    #![proptest_config(Config { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arbitrary_text_parses_consistently_or_is_rejected(tokens in prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..8)) {
        let text = tokens.concat();
        for parser in [parsers::check_dice, parsers::check_chance, parsers::check_ability_check, parsers::check_cost, parsers::check_assignment, parsers::check_variation, parsers::check_goal, parsers::check_measure] {
            parser(&text);
        }
    }
}

#[test]
fn proficiency_applies_in_any_format() {
    let format_scenario = |roll: &str, proficient: &str| {
        let spell = format!("spell = {{ level = 1, dc = 13, checks = ['{roll}'] }}");
        format!("system = 'formula'; rules.naturals = false; {spell}; caster.proficient = {proficient}")
    };
    for (roll, proficient) in [
        ("Int (Arcana)", "'Religion, Arcana'"),
        ("Int (Arcana)", "['Arcana/Religion']"),
        ("Int (Arcana)", "['Intelligence (Arcana)']"),
        ("Int (Arcana)", "'Wis (Religion), Int (Arcana)'"),
        ("Int (Arcana check)", "'Arcana'"),
        ("Int (Arcana - diagram)", "'Arcana'"),
    ] {
        assert_near(
            solve_tally(&parse_scenario(&format_scenario(roll, proficient)), "success").chance.value,
            compute_three_of_five(13, 2),
            1e-14,
        );
    }
    assert_near(
        solve_tally(&parse_scenario(&format_scenario("Cha (Flute)", "'Lute'")), "success").chance.value,
        compute_three_of_five(13, 0),
        1e-14,
    );
    let directory = TestDirectory::new();
    directory.write("typo.toml", format_scenario("Int (Arcana)", "'Arcanna'").replace("; ", "\n"));
    directory.assert_fails("run typo.toml", &["typo.toml:4", "Int (Arcana)", "arcanna"]);
}

#[test]
fn ambiguous_thousands_separator_is_rejected() {
    let directory = TestDirectory::new();
    directory.assert_fails("run spell.toml --set 'caster.lapse=1 in 1.000'", &["thousands"]);
    directory.assert_fails("sweep spell.toml --vary 'caster.lapse=1 in 1,000'", &["thousands"]);
}

#[test]
fn check_with_a_nul_character_does_not_panic() {
    parsers::check_ability_check("str(\0religion)");
}

#[test]
fn number_with_a_parenthetical_is_not_multiplied() {
    let directory = TestDirectory::with_examples();
    directory.write("wards.csv", "Name,Level,DC,Backlash\nWard,2,13,5 (2d4)\n");
    directory.assert_fails("book wards.csv --base scenarios/spellbook-base.toml", &["5, 2d4 or 5 x (2d4)"]);
    directory.write("costs.csv", "Name,Magic points\nWard,10 (5)\nGate,3 (1d6)\n");
    let rows = directory.run_csv("book costs.csv --base scenarios/cthulhu-mastered.toml --set plan.casts=1 --set plan.days=1 --set caster.pow=90 --tally mp");
    assert_eq!(rows.iter().map(|row| parse_number(row, "mean")).collect::<Vec<_>>(), [10.0, 3.0]);
}

#[test]
fn signed_modifier_is_rejected_as_a_score() {
    let directory = TestDirectory::new();
    directory.write("spell.toml", "system = 'formula'\nspell.level = 1\ncaster.bonus = +4\n");
    directory.assert_fails("run spell.toml --set caster.int=+4", &["is a modifier"]);
    directory.write("spell.toml", "system = 'formula'\nspell.level = 1\ncaster.int = +4\n");
    directory.assert_fails("run spell.toml", &["is a modifier"]);
    directory.write("spell.toml", "system = 'mythos-earth'\nspell.failure_harms = true\ncaster.wis = +4\n");
    directory.assert_fails("run spell.toml", &["is a modifier"]);
    // Any other number may have its sign, as it could in version 1.
    let signed = parse_scenario("system = 'formula'; spell = { level = +1, dc = +13, backlash = +3 }; plan.days = +2");
    assert_near(solve_tally(&signed, "attempts").mean.value, 2.0, 1e-12);
}

#[test]
fn skills_joined_by_and_are_each_a_proficiency() {
    let checks = "spell = { level = 1, dc = 15, checks = ['Int (Arcana)', 'Int (Religion)', 'Int (Rites and Lore)'] }";
    for skills in [
        "Arcana and Religion, Rites and Lore",
        "Rites and Lore, Arcana, and Religion",
        "Arcana & Religion; Rites and Lore",
    ] {
        let ward = parse_scenario(&format!(
            "system = 'formula'\n{checks}\nrules.naturals = false\ncaster.proficient = [\"{}\"]",
            skills.replace("; ", "\", \"")
        ));
        assert_near(solve_tally(&ward, "success").chance.value, compute_three_of_five(15, 2), 1e-12);
    }
}

#[test]
fn unused_check_is_reported() {
    let directory = TestDirectory::new();
    directory.write(
        "spell.toml",
        "system = 'formula'\nspell = { level = 1, dc = 12, checks = ['Int', 'Wis', 'Cha', 'Con'] }",
    );
    assert_contains(&directory.run_ok("run spell.toml --method exact"), &["Only the first 3 of the 4 checks"]);
}

#[test]
fn range_with_a_dash_suggests_dots() {
    TestDirectory::with_examples()
        .assert_fails("sweep scenarios/formula-scholar.toml --vary spell.dc=10-20", &["10..20"]);
    TestDirectory::with_examples()
        .assert_fails("sweep scenarios/formula-scholar.toml --vary spell.time=1-2,3-4", &["only a label"]);
}
