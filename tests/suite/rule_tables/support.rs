//! Builds scenarios from rule tables, and from the scripts that they convert to.

use std::sync::Arc;

use spellodds::engine::{Approach, Method, Options, OutputSelection};
use spellodds::scenario::{Draft, MemoryFiles, Scenario};

use crate::support::*;

/// `settings` is the rest of the scenario, with `;` for a new line.
fn try_build_system(name: &str, text: &str, settings: &str) -> spellodds::Result<Scenario> {
    let scenario = format!("system = '{name}'\n{}", settings.replace("; ", "\n"));
    let files: MemoryFiles = [(name, text), ("test.toml", &scenario)].into_iter().collect();
    Draft::read(Arc::new(files), "test.toml".as_ref())?.build()
}

pub fn try_build_tables(text: &str, settings: &str) -> spellodds::Result<Scenario> {
    try_build_system("magic.rules.toml", text, settings)
}

#[track_caller]
pub fn build_tables(text: &str, settings: &str) -> Scenario {
    try_build_tables(text, settings).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn build_script(text: &str, settings: &str) -> Scenario {
    try_build_system("magic.rhai", text, settings).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Returns the scenario of the tables, and the same scenario of their script.
#[track_caller]
pub fn build_both(text: &str, settings: &str) -> [Scenario; 2] {
    let tables = build_tables(text, settings);
    let script = tables.system.rule_tables().unwrap().to_script().unwrap_or_else(|error| panic!("{error}\n{text}"));
    [tables, build_script(&script, settings)]
}

pub fn read_project_file(path: &str) -> String {
    std::fs::read_to_string(resolve_project_path(path)).unwrap()
}

/// Returns the name, and the exact chance, mean and standard deviation, of each tally.
pub fn solve_summary(scenario: &Scenario) -> spellodds::Result<Vec<(String, [f64; 3])>> {
    let options = Options::by(Approach::Only(Method::Exact));
    let odds = scenario.compute_odds(OutputSelection::summary(scenario.tallies()), &options)?;
    let tallies = odds.preferred_answer().tallies.iter();
    let name = |tally| scenario.manual().tally_name(tally).to_owned();
    Ok(tallies.map(|odds| (name(odds.tally), [odds.chance.value, odds.mean.value, odds.sd])).collect())
}

/// Asserts that each tally of `actual` has the odds that it has in `expected`.
#[track_caller]
pub fn assert_same_odds(actual: &Scenario, expected: &Scenario) {
    let expected = solve_summary(expected).unwrap();
    for (name, values) in solve_summary(actual).unwrap() {
        let (_, expected) = expected.iter().find(|(other, _)| *other == name).unwrap_or_else(|| panic!("no {name}"));
        let is_same = values.iter().zip(expected).all(|(left, right)| (left - right).abs() < 1e-7 * right.max(1.0));
        assert!(is_same, "{name}: {values:?} is not {expected:?}");
    }
}

/// Asserts the exact mean of each tally, by the tables and by their script.
#[track_caller]
pub fn assert_means(text: &str, settings: &str, expected_means: &[(&str, f64)]) {
    for scenario in build_both(text, settings) {
        let summary = solve_summary(&scenario).unwrap_or_else(|error| panic!("{error}"));
        for (name, expected) in expected_means {
            let mean = summary.iter().find(|(other, _)| other == name).unwrap().1[1];
            let system = &scenario.manual().name;
            assert!((mean - expected).abs() < 1e-9, "{name} is {mean} and not {expected} in {system}:\n{text}");
        }
    }
}
