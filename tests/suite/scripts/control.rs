//! `end_day` and `cause`.

use spellodds::engine::Options;
use spellodds::study::{Measure, StudyQuery};

use super::support::{assert_mean, build_script, build_script_with};
use crate::support::*;

fn wrap_doom_script(body: &str, functions: &str) -> String {
    format!(
        "fn tallies() {{ [\"success\", \"doom\"] }}\nfn start(s) {{ #{{ pass: 0 }} }}\nfn cast(state, s) {{ {body} state }}\n{functions}"
    )
}

#[test]
fn end_day_skips_castings_until_the_long_rest() {
    let plan = [("plan.casts", "3"), ("plan.days", "2")];
    let script = wrap_doom_script("if die(2) == 1 { end_day(); }", "");
    assert_mean(&build_script_with(&script, &plan), "attempts", 2.0 * 1.75);
    let two_calls =
        "state.pass = 1 - state.pass; if state.pass == 1 { end_day(); again(); } else { tally(\"success\"); }";
    assert_mean(&build_script_with(&wrap_doom_script(two_calls, ""), &plan), "success", 2.0);
    let sleepless = wrap_doom_script("", "fn long_rest(state, s) { end_day(); state }");
    assert_mean(&build_script_with(&sleepless, &plan), "attempts", 3.0);
}

#[test]
fn doom_has_the_cause_that_was_given_last() {
    for body in [
        r#"cause("Ice"); cause("Wild fire"); tally("doom"); cause("Ice"); tally("doom");"#,
        r#"tally("doom"); cause("Wild fire");"#,
        r#"let causes = ["Wild fire", "Ice"]; cause(causes[state.pass]); tally("doom");"#,
        r#"state.pass = 1 - state.pass; if state.pass == 1 { cause("Wild fire"); again(); } else { tally("doom"); }"#,
    ] {
        let scenario = build_script(&wrap_doom_script(body, ""));
        let measure = Measure::new(scenario.manual(), "doom.by.wild_fire").unwrap();
        let query = StudyQuery { measures: vec![measure], export_tallies: Default::default() };
        assert_eq!(query.evaluate(&scenario, &Options::default()).unwrap().estimates[0].unwrap().value, 1.0, "{body}");
    }
}

#[test]
fn computed_cause_is_refused() {
    let scenario = build_script(&wrap_doom_script(r#"cause(`Level ${die(2)}`); tally("doom");"#, ""));
    assert_contains(
        &scenario.odds(&Options::default()).unwrap_err().to_string(),
        &["`Level 1` is computed", "magic.rhai:3"],
    );
}
