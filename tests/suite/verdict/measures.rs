//! `--measure` and `[measures]` in `run` and `compare`.

use itertools::Itertools;

use super::{THREE_FAILURE_DOOM, assert_lacks, create_directory};
use crate::support::*;

/// FFF or SFFF.
const STREAK_CHANCE: f64 = 32.0 / 81.0;
const STREAK: &str = "streak(not success).at_least.3";

#[test]
fn run_gives_only_the_requested_measures() {
    let directory = create_directory();
    let command =
        format!("run frail.toml --measure '{STREAK}' --measure insanity.p50 --measure success --trials 20000");
    let report = directory.run_ok(&command);
    assert_contains(
        &report,
        &["Measure Exact Simulated 95% interval", "39.5%", "Median Insanity 3 3", "Success per casting 33.3%"],
    );
    assert_lacks(&report, &["Scorecard", "Doom at least once"]);
    assert_contains(&directory.run_ok(&format!("{command} --tally doom")), &["Doom at least once 59.3%", "39.5%"]);
}

#[test]
fn question_has_a_row_for_each_method() {
    let rows = create_directory().run_csv(&format!("run frail.toml --measure '{STREAK}' --trials 20000"));
    assert_eq!(
        rows.iter().map(|row| format!("{} {}", row["tally"], row["method"])).collect_vec(),
        ["exact", "simulate"].map(|method| format!("{STREAK} {method}"))
    );
    assert_near(parse_number(&rows[0], "value"), STREAK_CHANCE, 1e-12);
    let [low, high] = ["value_low", "value_high"].map(|column| parse_number(&rows[1], column));
    assert!(low < high && (parse_number(&rows[1], "value") - STREAK_CHANCE).abs() < high - low);
}

#[test]
fn plain_measure_is_a_column_with_each_methods_own_value() {
    let rows = create_directory().run_csv("run frail.toml --measure insanity.at_least.3 --trials 1000");
    assert_eq!(rows.iter().map(|row| &row["tally"]).join(" "), "insanity insanity");
    assert_near(parse_number(&rows[0], "insanity.at_least.3"), 48.0 / 81.0, 1e-12);
    assert!(parse_number(&rows[1], "insanity.at_least.3_low") < parse_number(&rows[1], "insanity.at_least.3_high"));
}

#[test]
fn named_measures_are_shown_and_can_be_requested() {
    let directory = create_directory();
    directory.write("named.toml", format!("{THREE_FAILURE_DOOM}plan.casts = 4\n[measures]\nslump = '{STREAK}'"));
    assert_contains(&directory.run_ok("run named.toml --method exact"), &["Scorecard", "Slump 39.5%"]);
    assert_contains(&directory.run_ok("compare named.toml frail.toml --method exact"), &["Slump 39.5% –"]);
    for options in ["", "--measure slump"] {
        let rows = directory.run_csv(&format!("run named.toml --method exact {options}"));
        let row = rows.iter().filter(|row| row["tally"] == "slump").exactly_one().unwrap();
        assert_near(parse_number(row, "value"), STREAK_CHANCE, 1e-12);
    }
}

#[test]
fn compare_adds_a_row_with_a_dash_where_the_rules_lack_the_measure() {
    let directory = create_directory();
    let command = "compare frail.toml scenarios/compare/emergency.toml --method exact";
    // A Doom with a success is a third failure at the fourth casting: 24/81.
    let report = directory.run_ok(&format!("{command} --measure 'success and doom'"));
    assert_contains(&report, &["29.6% –", "the chance of at least one success and"]);
    directory.assert_fails(&format!("{command} --measure 'success and domm'"), &["did you mean `doom`"]);
    directory
        .assert_fails("run scenarios/compare/emergency.toml --measure 'success and doom'", &["not in these rules"]);
}

#[test]
fn impossible_condition_is_a_dash_with_its_reason() {
    let report =
        create_directory().run_ok("run frail.toml --set plan.casts=2 --measure 'success given doom' --method exact");
    assert_contains(&report, &["Doom –", "the condition after `given` is never met"]);
    assert_lacks(&report, &["not in these rules"]);
}
