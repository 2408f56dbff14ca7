//! Questions in each command that takes a measure.

use crate::support::*;

/// Three independent castings, each of which succeeds two times in three and is otherwise a backlash.
const MYTHOS: &str = "system = 'mythos-earth'\nspell.failure_harms = true\ncaster.bonus = 2\nplan.casts = 3\n";

fn create_directory() -> TestDirectory {
    let directory = TestDirectory::with_examples();
    directory.write("mythos.toml", MYTHOS);
    directory.write(
        "named.toml",
        format!("{MYTHOS}[measures]\nslump = 'streak(not success) >= 2'\nlanded = 'success.mean'"),
    );
    directory
}

#[test]
fn question_has_its_own_row_and_a_plain_threshold_has_a_column() {
    let arguments =
        "sweep mythos.toml --vary plan.casts=3 --measure 'success  and not backlash' --measure success.at_most.1";
    let rows = create_directory().run_csv(arguments);
    let [tally_row, question_row] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!((tally_row["tally"].as_str(), tally_row["value"].as_str()), ("success", ""));
    assert_near(parse_number(tally_row, "success.at_most.1"), 7.0 / 27.0, 1e-12);
    assert_eq!(
        ["tally", "method", "chance"].map(|column| &question_row[column]),
        ["success  and not backlash", "exact", ""]
    );
    for column in ["value", "value_low", "value_high"] {
        assert_near(parse_number(question_row, column), 8.0 / 27.0, 1e-12);
    }
}

#[test]
fn simulated_row_counts_every_trial_and_its_interval_only_the_accepted_ones() {
    let directory = create_directory();
    for method in ["simulate", "dice"] {
        let options = format!("--vary plan.casts=3 --method {method} --trials 20k");
        let rows =
            directory.run_csv(&format!("sweep mythos.toml {options} --measure 'backlash == 3 given backlash >= 2'"));
        assert_eq!([&rows[0]["method"], &rows[0]["trials"]], [method, "20000"]);
        // The chance is 1/7, among 7/27 of the trials.
        let expected_width = 2.0 * 1.96 * (6.0 / 49.0 / (20_000.0 * 7.0 / 27.0_f64)).sqrt();
        assert_near(parse_number(&rows[0], "value_high") - parse_number(&rows[0], "value_low"), expected_width, 0.002);
    }
}

#[test]
fn report_says_what_it_computed_and_why_a_figure_is_missing() {
    let output =
        create_directory().run_ok("sweep mythos.toml --vary plan.casts=1,2 --measure 'success given backlash >= 2'");
    let sentence =
        "the chance of at least one success, over the whole plan, among the trials with at least 2 backlashes.";
    assert_contains(&output, &[sentence, "the condition after `given` is never met", "Exact."]);
}

#[test]
fn tally_that_is_not_in_the_rules_is_an_error_alone_and_a_dash_beside_other_scenarios() {
    let directory = create_directory();
    let options = "--vary plan.casts=1,2 --measure 'success and not doom'";
    directory.assert_fails(&format!("sweep mythos.toml {options}"), &["`doom` is not in these rules"]);
    directory.assert_fails(
        "levers scenarios/compare/emergency.toml --measure doom.by.push",
        &["`doom` is not in these rules"],
    );
    let rows = directory.run_csv(&format!("sweep mythos.toml scenarios/compare/flux.toml {options}"));
    assert_eq!(rows.iter().map(|row| row["value"].is_empty()).collect::<Vec<_>>(), [true, true, false, false]);
}

#[test]
fn tune_and_levers_take_a_question() {
    let directory = create_directory();
    let tune = "tune mythos.toml --vary plan.casts=1..5 --target 'success >= 2=75%'";
    assert_contains(&directory.run_ok(tune), &["Castings a day 3: 74.1% chance of at least 2 successes"]);
    assert_near(parse_number(&directory.run_csv(tune)[0], "value"), 20.0 / 27.0, 1e-12);
    let rows = directory.run_csv("levers mythos.toml --measure 'not backlash'");
    let fewer_castings = rows.iter().find(|row| row["key"] == "plan.casts" && row["to"] == "2").unwrap();
    assert_near(parse_number(fewer_castings, "value"), 4.0 / 9.0, 1e-12);
}

#[test]
fn named_measure_works_as_a_measure() {
    let directory = create_directory();
    let sweep = "sweep named.toml --vary plan.casts=3 --measure Slump --measure landed";
    let rows = directory.run_csv(sweep);
    assert_eq!([&rows[0]["tally"], &rows[1]["tally"]], ["slump", "landed"]);
    assert_near(parse_number(&rows[0], "value"), 5.0 / 27.0, 1e-12);
    assert_near(parse_number(&rows[1], "value"), 2.0, 1e-12);
    assert_contains(&directory.run_ok(sweep), &["Slump is the chance of at least 2 castings in a row with no success"]);
    directory.assert_fails("levers named.toml --measure slum", &["did you mean `slump`"]);
    directory.write("shadow.toml", format!("{MYTHOS}[measures]\nsuccess = 'not backlash'"));
    directory.assert_fails("levers shadow.toml --measure success", &["`success` is a tally", "shadow.toml"]);
}

#[test]
fn best_play_stops_casting_once_a_condition_is_met() {
    let directory = create_directory();
    let solve = |options: &str| directory.run_csv(&format!("best mythos.toml {options}"));
    // The best player casts until the first success, and then holds.
    assert_near(parse_number(&solve("--most 'success == 1' --risk none")[0], "goal"), 26.0 / 27.0, 1e-12);
    // Without any risk of two failures in a row, the player must stop at a first failure.
    let corners = solve("--most 'castings(success).mean' --risk 'streak(not success).at_least.2'");
    assert_near(parse_number(&corners[0], "goal"), 2.0 / 3.0 + 4.0 / 9.0 + 8.0 / 27.0, 1e-12);
    assert_near(parse_number(corners.last().unwrap(), "risk"), 5.0 / 27.0, 1e-12);
    let output = directory.run_ok("best mythos.toml --most 'success == 1' --risk none --trials 2k");
    assert_contains(&output, &["96.3%", "own play: 22.2%", "the chance of exactly one success"]);
}

#[test]
fn best_play_refuses_other_questions_by_name() {
    let directory = create_directory();
    for text in ["success given backlash", "castings(success).per_casting", "streak(success).p5"] {
        directory
            .assert_fails(&format!("best mythos.toml --most '{text}'"), &[&format!("`{text}` cannot be optimised")]);
    }
}

#[test]
fn condition_tests_the_sums_of_a_party() {
    let directory = create_directory();
    directory.write("one.toml", "caster.name = 'One'\nplan.casts = 1");
    directory.write("two.toml", "caster.name = 'Two'\nplan.casts = 2");
    let party = "sweep mythos.toml --caster one.toml --caster two.toml --party --vary plan.days=1";
    for (method, tolerance) in [("exact", 1e-12), ("simulate", 0.02), ("dice", 0.02)] {
        let measures = "--measure 'success.mean given backlash' --measure 'success before backlash'";
        let rows = directory.run_csv(&format!("{party} {measures} --method {method} --trials 20k"));
        let [.., conditional, ordered] = &rows[..] else { panic!("{rows:?}") };
        // Of the 19/27 with a backlash, 12/27 have two successes and 6/27 have one.
        assert_near(parse_number(conditional, "value"), 30.0 / 19.0, tolerance);
        assert_eq!(ordered["value"], "");
    }
}
