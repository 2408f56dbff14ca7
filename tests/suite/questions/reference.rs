//! Questions against the answers of a separate solver, and against values derived by hand.

use itertools::Itertools;
use spellodds::engine::Method;
use spellodds::scenario::{Draft, Scenario};
use spellodds::study::Measure;

use super::{evaluate_measures, is_consistent, solve_measure};
use crate::support::*;

/// Calls `check` with each reference scenario, its measures and their expected values.
fn visit_reference(mut check: impl FnMut(&Scenario, &[&str], &[f64])) {
    let csv = std::fs::read_to_string(resolve_project_path("tests/data/play/questions.csv")).unwrap();
    let rows = parse_csv_rows(&csv);
    assert!(rows.len() > 300);
    for rows in rows.chunk_by(|a, b| a["scenario"] == b["scenario"]) {
        let path = resolve_project_path(&format!("tests/data/play/{}.toml", rows[0]["scenario"]));
        let texts = rows.iter().map(|row| row["measure"].as_str()).collect_vec();
        check(&Scenario::load(path).unwrap(), &texts, &rows.iter().map(|row| parse_number(row, "value")).collect_vec());
    }
}

#[test]
fn exact_matches_the_reference() {
    visit_reference(|scenario, texts, expected_values| {
        let estimates = evaluate_measures(scenario, texts, Method::Exact, 1).estimates;
        for (text, estimate, expected) in itertools::izip!(texts, estimates, expected_values) {
            let is_near = estimate.is_some_and(|estimate| (estimate.value - expected).abs() < 1e-9);
            assert!(is_near, "{}, {text}: {estimate:?} is not {expected}", scenario.name);
        }
    });
}

fn assert_simulation_matches_reference(method: Method) {
    let mut interval_count = 0;
    let mut miss_count = 0;
    visit_reference(|scenario, texts, expected_values| {
        let result = evaluate_measures(scenario, texts, method, 4_000);
        for (index, (text, &expected)) in texts.iter().zip(expected_values).enumerate() {
            let Some(estimate) = result.estimates[index] else {
                assert_contains(result.find_dash_reason(index).unwrap(), &["none of 4,000 trials"]);
                continue;
            };
            assert!(is_consistent(estimate, expected), "{}, {text}: {estimate:?} is not {expected}", scenario.name);
            interval_count += 1;
            miss_count += usize::from(!(estimate.low - 1e-9..=estimate.high + 1e-9).contains(&expected));
        }
    });
    assert!(miss_count * 12 < interval_count, "{miss_count} of {interval_count} intervals miss");
}

#[test]
fn simulate_matches_the_reference() {
    assert_simulation_matches_reference(Method::Simulate);
}

#[test]
fn dice_matches_the_reference() {
    assert_simulation_matches_reference(Method::Dice);
}

#[test]
fn causes_add_up_to_the_chance_of_doom() {
    visit_reference(|scenario, _, _| {
        let causes = Measure::list_causes(scenario.manual());
        let identifiers = causes.iter().map(|(_, measure)| measure.to_identifier()).collect_vec();
        let texts = identifiers.iter().map(String::as_str).collect_vec();
        let estimates = evaluate_measures(scenario, &texts, Method::Exact, 1).estimates;
        let sum: f64 = estimates.iter().flatten().map(|estimate| estimate.value).sum();
        assert_near(sum, solve_measure(scenario, "doom").unwrap_or(0.0), 1e-12);
    });
}

/// Each feat passes two times in three, and the first failure is a Doom.
const FRAGILE_MYTHOS: &str =
    "system = 'mythos-earth'; spell.failure_insanity = 1; caster = { bonus = 2, insanity_limit = 1 }";
/// Each casting succeeds two times in three.
const STEADY_MYTHOS: &str = "system = 'mythos-earth'; spell.failure_harms = true; caster.bonus = 2";

#[test]
fn mythos_earth_distinguishes_learning_from_casting() {
    let scenario = parse_scenario(&format!("{FRAGILE_MYTHOS}; learn.attempts = 1"));
    let learned = solve_measure(&scenario, "learned").unwrap();
    assert!(learned > 0.1 && learned < 0.9);
    assert_near(solve_measure(&scenario, "doom.by.learning").unwrap(), 1.0 - learned, 1e-12);
    assert_near(
        solve_measure(&scenario, "doom.by.casting").unwrap(),
        solve_measure(&scenario, "failure").unwrap(),
        1e-12,
    );
    assert_near(solve_measure(&scenario, "learned before attempts").unwrap(), learned, 1e-12);
}

#[test]
fn castings_before_doom_are_geometric() {
    let scenario = parse_scenario(FRAGILE_MYTHOS);
    assert_near(solve_measure(&scenario, "castings(success).before_doom").unwrap(), 2.0, 1e-12);
    assert_near(solve_measure(&scenario, "castings(not success).before_doom").unwrap(), 1.0, 1e-12);
    for method in [Method::Simulate, Method::Dice] {
        let result = evaluate_measures(&scenario, &["castings(success).before_doom"], method, 2_000);
        assert!(is_consistent(result.estimates[0].unwrap(), 2.0), "{method}");
    }
}

/// Returns the probability that `trial_count` Bernoulli trials of `chance` have no run of `run_len` hits.
fn compute_no_run_chance(trial_count: usize, run_len: usize, chance: f64) -> f64 {
    // The probability of each length of the current run, with no full run so far.
    let mut runs = vec![1.0];
    for _ in 0..trial_count {
        let broken = (1.0 - chance) * runs.iter().sum::<f64>();
        runs = std::iter::once(broken).chain(runs.iter().map(|mass| mass * chance)).take(run_len).collect();
    }
    runs.iter().sum()
}

#[test]
fn streak_over_a_year_matches_a_recurrence() {
    let scenario = parse_scenario(&format!("{STEADY_MYTHOS}; plan.casts = 3; plan.days = 365"));
    let expected = compute_no_run_chance(3 * 365, 7, 1.0 / 3.0);
    assert_near(solve_measure(&scenario, "streak(not success).at_most.6").unwrap(), expected, 1e-12);
}

#[test]
fn condition_of_negligible_probability_still_gives_a_figure_until_it_underflows() {
    let build = |day_count: u32| parse_scenario(&format!("{FRAGILE_MYTHOS}; plan.days = {day_count}"));
    assert_near(solve_measure(&build(365), "success.mean given not doom").unwrap(), 365.0, 1e-9);
    let result = evaluate_measures(&build(2_000), &["success.mean given not doom"], Method::Exact, 1);
    assert_eq!(result.estimates, [None]);
    assert_contains(result.find_dash_reason(0).unwrap(), &["too rarely"]);
}

#[test]
fn condition_can_test_one_spell() {
    let scenario = parse_scenario(&format!("{STEADY_MYTHOS}; plan.days = 2; [spells.ward]; [spells.gate]"));
    let both_wards_and_no_gate = "spells.ward.success == 2 and not spells.gate.success";
    assert_near(solve_measure(&scenario, both_wards_and_no_gate).unwrap(), 4.0 / 81.0, 1e-12);
    // With three of four castings a success, each is one three times in four.
    assert_near(solve_measure(&scenario, "spells.gate.success.per_casting given success == 3").unwrap(), 0.75, 1e-12);
}

#[test]
fn always_true_condition_changes_no_statistic_of_any_example() {
    for name in ["strain", "wild-die", "push-your-luck", "flux-reckless", "cthulhu-three-spells", "formula-research"] {
        let mut draft = Draft::load(resolve_project_path(&format!("scenarios/{name}.toml"))).unwrap();
        draft.set("plan.days", "1").unwrap();
        let scenario = draft.build().unwrap();
        for statistic in ["mean", "per_casting", "p20", "at_most.1", "at_least.6"] {
            let expected = solve_measure(&scenario, &format!("success.{statistic}")).unwrap();
            let text = format!("success.{statistic} given success or not success");
            assert_near(solve_measure(&scenario, &text).unwrap(), expected, 1e-10);
        }
    }
}

#[test]
fn mean_streak_of_a_long_plan_is_the_sum_of_its_tail_probabilities() {
    // Runs of successes are long enough that a truncation at 32 or 48 would not be negligible.
    let scenario = parse_scenario(&format!("{STEADY_MYTHOS}; plan.casts = 200"));
    let expected: f64 = (1..=200).map(|run_len| 1.0 - compute_no_run_chance(200, run_len, 2.0 / 3.0)).sum();
    assert_near(solve_measure(&scenario, "streak(success).mean").unwrap(), expected, 1e-11);
}
