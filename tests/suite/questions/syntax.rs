//! Parsing, printing and wording of questions.

use proptest::prelude::*;
use spellodds::rules::Manual;
use spellodds::scenario::System;
use spellodds::study::{Aim, Goal, Measure, QuestionForm};

use super::create_proptest_config;
use crate::support::*;

fn get_manual() -> &'static Manual {
    &System::built_in().iter().find(|system| system.manual.name == "cthulhu").unwrap().manual
}

#[track_caller]
fn parse_measure(text: &str) -> Measure {
    Measure::new(get_manual(), text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[track_caller]
fn assert_refused(text: &str, phrases: &[&str]) {
    let error = Measure::new(get_manual(), text).unwrap_err();
    assert!(error.is_bad_input());
    assert_contains(&error.format_brief(), phrases);
}

#[test]
fn spelling_and_redundant_brackets_do_not_change_a_measure() {
    for (text, expected) in [
        ("(not success and doom) or ruin", "not success and doom or ruin"),
        ("not (success and (doom or ruin))", "not (success and (doom or ruin))"),
        (" First Try≥2 AND NOT Doom ", "first_try >= 2 and not doom"),
        ("(success)", "success >= 1"),
        ("Streak( not success ) . at least . 3", "streak(not success).at_least.3"),
        ("Doom.By.Push given doom>=1", "doom.by.push given doom"),
        ("spells.fire and ice.success", "spells.fire_and_ice.success.per_casting"),
        ("spells.a.success and spells.b.success", "spells.a.success and spells.b.success"),
    ] {
        assert_eq!(parse_measure(text).to_identifier(), expected);
    }
}

#[test]
fn each_kind_of_measure_is_described_in_a_sentence() {
    for (text, expected) in [
        ("success and not backlash", "the chance of at least one success and no backlash, over the whole plan"),
        ("not (success >= 3 or san)", "the chance of at most 2 successes and no Sanity lost, over the whole plan"),
        ("damage.mean given not doom", "the mean damage, over the whole plan, among the trials with no Doom"),
        (
            "success >= 3 before exhaustion",
            "the chance of at least 3 successes before at least one exhaustion, over the whole plan; both at once do not count",
        ),
        ("castings(success).per_casting", "the share of castings with at least one success, over the whole plan"),
        ("days(not success).mean", "the mean number of days with no success, over the whole plan"),
        (
            "streak(not success) > 2 and doom",
            "the chance of (at least 3 castings in a row with no success) and at least one Doom, over the whole plan",
        ),
        ("doom.by.push", "the chance of a first Doom caused by a failed push, over the whole plan"),
        ("success.p2", "the 2nd percentile of the number of successes, over the whole plan"),
        ("success.at_most.1", "the chance of at most one success, over the whole plan"),
    ] {
        assert_eq!(parse_measure(text).describe(), expected);
    }
}

#[test]
fn each_syntax_error_names_its_cause() {
    assert_refused("success and not backlsh", &["no tally `backlsh`", "did you mean `backlash`?"]);
    assert_refused("success = 3", &["`=` is not an operator", "write `==`"]);
    assert_refused("success && doom", &["write `and`"]);
    assert_refused("success >= 1.5", &["a whole number", "`1.5`"]);
    assert_refused("success >= -1", &["0 or more"]);
    assert_refused("success and", &["expected a tally, but found the end"]);
    assert_refused("(success or doom", &["expected `)`"]);
    assert_refused("success)", &["no matching `(`"]);
    assert_refused("success given doom before ruin", &["at most one `given` or `before`"]);
    assert_refused("castings(success given doom)", &["`given` cannot be inside brackets"]);
    assert_refused("success.mean before doom", &["`before` must follow a condition"]);
    assert_refused("success.mean >= 2", &["`success.mean` is a statistic", "`success >= 2`"]);
    assert_refused("streek(success)", &["did you mean `streak`?"]);
    assert_refused("streak(days(success))", &["`days(…)` cannot be inside `streak(…)`"]);
    assert_refused("doom.by.chain", &["no cause of Doom `chain`", "push, san, pow or hp"]);
    assert_refused("doom.by.push and success", &["cannot be part of a condition"]);
    assert_refused("success.before_doom given backlash", &["cannot take `given`"]);
    assert_refused("days(success).before_doom", &["`castings(…)`"]);
    for percentile in ["p0", "p100"] {
        assert_refused(&format!("success.{percentile}"), &["p1 to p99"]);
    }
}

#[test]
fn each_limit_is_inclusive() {
    let nest = |depth: usize| format!("{}success{}", "(".repeat(depth), ")".repeat(depth));
    parse_measure(&nest(16));
    assert_refused(&nest(17), &["too deep", "16"]);
    assert_refused(&format!("{}success", "not ".repeat(17)), &["too deep"]);
    parse_measure(&["doom"; 32].join(" or "));
    assert_refused(&["doom"; 33].join(" or "), &["too large", "32 comparisons"]);
    parse_measure("success >= 1000000000");
    assert_refused("success >= 1000000001", &["too large", "1,000,000,000"]);
    parse_measure(&format!("{:2000}", "not doom"));
    assert_refused(&"(".repeat(100_000), &["too large", "2,000"]);
}

#[test]
fn goal_is_split_at_the_last_equals_sign_outside_a_comparison() {
    let parse_goal = |aim: Aim, text: &str| Goal::new(get_manual(), aim, text);
    let goal = parse_goal(Aim::Target, "success == 3 or doom >= 1=50%").unwrap();
    assert_eq!((goal.measure.to_identifier().as_str(), goal.amount), ("success == 3 or doom", 0.5));
    assert!(parse_goal(Aim::Most, "success >= 3").unwrap().measure.is_question());
    for text in ["success >= 3", "success==3"] {
        assert_contains(parse_goal(Aim::Target, text).unwrap_err().message(), &["part of a comparison"]);
    }
}

#[test]
fn form_gives_the_text_of_its_question() {
    let condition = |relation: &str| serde_json::json!({ "joiner": "and", "clauses": [{ "tally": "success", "relation": relation, "count": 1 }] });
    for (kind, link, expected) in [
        ("chance", None, "success >= 1"),
        ("chance", Some("before"), "success before not success"),
        ("amount", None, "days(success).mean"),
        ("cause", Some("given"), "doom.by.push given not success"),
    ] {
        let form: QuestionForm = serde_json::from_value(serde_json::json!({
            "kind": kind, "subject": condition("at_least"), "cause": "push", "link": link, "other": condition("none"),
            "amount": { "tally": "damage", "derived": "days", "statistic": "mean" },
        }))
        .unwrap();
        assert_eq!(parse_measure(&form.to_text()).to_identifier(), expected);
    }
}

const FRAGMENTS: &[&str] = &[
    "success",
    "doom",
    "first try",
    "spells.gate.",
    "doom.by.",
    "push",
    " and ",
    " or ",
    "not ",
    " given ",
    " before ",
    "(",
    ")",
    "castings(",
    "days(",
    "streak(",
    ">=",
    "<",
    "==",
    "=",
    "3",
    "0",
    "99999999999",
    ".mean",
    ".p7",
    ".at_most.",
    ".before_doom",
    ".",
    " ",
    "é",
    "≥",
    " and not doom",
    "success)",
    " >= 2",
];

proptest! {
    #![proptest_config(create_proptest_config(3_000))]

    #[test]
    fn any_text_is_refused_or_round_trips(fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..9)) {
        match Measure::new(get_manual(), &fragments.concat()) {
            Ok(measure) => {
                let reparsed = parse_measure(&measure.to_identifier());
                prop_assert_eq!(reparsed.to_identifier(), measure.to_identifier());
                prop_assert_eq!(reparsed.is_question(), measure.is_question());
                prop_assert!(measure.describe().starts_with("the "));
            }
            Err(error) => prop_assert!(error.is_bad_input()),
        }
    }
}
