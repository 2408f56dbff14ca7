//! Questions: conditions, `given`, `before`, derived tallies, causes and named measures.

mod brute_force;
mod commands;
mod reference;
mod syntax;

use spellodds::engine::{Estimate, Method};
use spellodds::scenario::Scenario;
use spellodds::study::{Measure, ScenarioResult, StudyQuery};

use crate::support::build_options;

fn evaluate_measures(scenario: &Scenario, texts: &[&str], method: Method, trial_count: u64) -> ScenarioResult {
    let measures = texts.iter().map(|text| Measure::new(scenario.manual(), text).unwrap()).collect();
    let result = StudyQuery::from_measures(measures).evaluate(scenario, &build_options(method, trial_count)).unwrap();
    assert!(result.questions.iter().all(|result| result.method.is_none_or(|used| used == method)), "{texts:?}");
    result
}

fn solve_measure(scenario: &Scenario, text: &str) -> Option<f64> {
    evaluate_measures(scenario, &[text], Method::Exact, 1).estimates[0].map(|estimate| estimate.value)
}

/// Returns whether `expected` is within the interval, widened to 2.5 times its reach, or about five standard errors.
fn is_consistent(estimate: Estimate, expected: f64) -> bool {
    let Estimate { value, low, high } = estimate;
    (value - 2.5 * (value - low) - 1e-9..=value + 2.5 * (high - value) + 1e-9).contains(&expected)
}

/// A seeded configuration, whose case count `PROPTEST_CASES` may raise.
fn create_proptest_config(default_case_count: u32) -> proptest::test_runner::Config {
    let case_count = std::env::var("PROPTEST_CASES").ok().and_then(|count| count.parse().ok());
    proptest::test_runner::Config {
        cases: case_count.unwrap_or(default_case_count),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
