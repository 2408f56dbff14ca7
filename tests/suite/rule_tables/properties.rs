//! Seeded properties of the expression parser and of the conversion. `PROPTEST_CASES` sets the number of cases.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::support::*;
use crate::notation::parsers;

const TOKENS: [&str; 48] = [
    "tier", "burn", "school", "fire", "heat", "total", "natural", "matches", "count(", "d", "d6", "2d6", "dF", "d{",
    "}", "(", "(", ")", ")", ",", "..", "+", "-", "*", "x", "/", "!", "!!", "kh", "dl", "cs", "rr", "min", "max(",
    "if(", "ceil(", "round(", "choose(", ">=", "==", "!=", " and ", "not ", " ", "0", "3", "1.5", "é[",
];

fn create_config(default_case_count: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(default_case_count, |count| count.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Generates valid expressions of small values.
fn generate_expression(leaves: &'static [&'static str]) -> impl Strategy<Value = String> {
    const FORMS: [&str; 14] = [
        "A + B",
        "A - (B)",
        "(A) * min(2, B)",
        "floor((A) / max(1, B))",
        "(A >= B)",
        "(A and B)",
        "(not A or B)",
        "if(A, B, 1)",
        "if(A < 2, 0, B)",
        "max(A, B)",
        "(ceil((A) / 2) - B)",
        "round((A) * 1.5 + (B) / 3)",
        "(min(2, A))d2 + B",
        "choose(min(3, A)..0) + B",
    ];
    prop::sample::select(leaves).prop_map(String::from).prop_recursive(2, 4, 2, |inner| {
        (prop::sample::select(&FORMS[..]), inner.clone(), inner)
            .prop_map(|(form, left, right)| form.replace('A', &left).replace('B', &right))
    })
}

const ROLL_LEAVES: [&str; 7] = ["tier", "heat", "1", "(2d3)", "d4", "burn", "(school == fire)"];
const ROW_LEAVES: [&str; 9] = ["tier", "heat", "margin", "2", "total", "natural", "matches", "count(2)", "d2"];

proptest! {
    #![proptest_config(create_config(2_000))]

    #[test]
    fn arbitrary_expression_runs_or_is_rejected(tokens in prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..9)) {
        parsers::check_table_expression(&tokens.concat());
    }
}

proptest! {
    #![proptest_config(create_config(60))]

    #[test]
    fn converted_script_has_the_same_odds(
        roll in generate_expression(&ROLL_LEAVES),
        [condition, change, amount, inner_roll] in prop::array::uniform4(generate_expression(&ROW_LEAVES)),
    ) {
        let text = format!(
            "tallies = ['amount']
            keys.spell = {{ tier = 2, burn = '1d2', school = {{ value = 'fire', choices = ['ice', 'fire'] }} }}
            counters.heat = {{ min = -1, max = 'tier + (school == ice)', long_rest = 'heat - burn' }}
            [cast]
            do = 'let margin = -1'
            roll = '{roll}'
            rows = [{{ when = 'd2 == 1 and ({condition})', do = ['roll other', 'heat += {change}'] }}, {{ do = 'amount += {amount}' }}]
            [tables.other]
            roll = '{inner_roll}'
            rows = [{{ when = 'natural + d2 == 2', do = ['doom += total', 'let margin = 1'] }}, {{ do = 'amount += matches' }}]"
        );
        let [tables, script] = build_both(&text, "plan.casts = 2; plan.days = 2");
        assert_same_odds(&script, &tables);
    }
}
