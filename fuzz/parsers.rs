//! Fuzzes the parser that `PARSER` names:
//!
//! `PARSER=dice cargo fuzz run --sanitizer none parsers -- -dict=fuzz/words.txt -max_total_time=600`

#![no_main]

#[path = "../tests/suite/notation/parsers.rs"]
mod parsers;

use std::sync::LazyLock;

static PARSER: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("dice") => parsers::check_dice,
    Ok("chances") => parsers::check_chance,
    Ok("checks") => parsers::check_ability_check,
    Ok("costs") => parsers::check_cost,
    Ok("set") => parsers::check_assignment,
    Ok("vary") => parsers::check_variation,
    Ok("target") => parsers::check_goal,
    Ok("measures") => parsers::check_measure,
    Ok("expressions") => parsers::check_table_expression,
    Ok("tables") => parsers::check_rule_tables,
    _ => panic!("set PARSER to dice, chances, checks, costs, set, vary, target, measures, expressions or tables"),
});

libfuzzer_sys::fuzz_target!(|text: &str| PARSER(text));
