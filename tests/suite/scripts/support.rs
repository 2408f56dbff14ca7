//! Builds scenarios from scripts.

use std::path::Path;
use std::sync::Arc;

use spellodds::engine::Method;
use spellodds::scenario::{Draft, MemoryFiles, Scenario};

use crate::support::*;

/// Writes `script` to `scripts/magic.rhai`, with a scenario `scripts/magic.toml`.
pub fn create_directory_with(script: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("scripts/magic.rhai", script);
    directory.write("scripts/magic.toml", "system = 'magic.rhai'");
    directory
}

fn read_script(script: &str) -> spellodds::Result<Draft> {
    let files: MemoryFiles = [(Path::new("magic.rhai"), script.as_bytes())].into_iter().collect();
    Draft::read(Arc::new(files), Path::new("magic.rhai"))
}

fn build_with(mut draft: Draft, assignments: &[(&str, &str)]) -> Scenario {
    assignments.iter().for_each(|(key, value)| draft.set(key, value).unwrap());
    draft.build().unwrap()
}

pub fn try_build_script(script: &str) -> spellodds::Result<Scenario> {
    read_script(script)?.build()
}

pub fn build_script_with(script: &str, assignments: &[(&str, &str)]) -> Scenario {
    build_with(read_script(script).unwrap_or_else(|error| panic!("{error}")), assignments)
}

pub fn build_script(script: &str) -> Scenario {
    try_build_script(script).unwrap_or_else(|error| panic!("{error}"))
}

/// Makes `body` the body of `cast`, on line 4.
pub fn wrap_cast(body: &str) -> String {
    format!(
        "fn tallies() {{ [\"success\", \"total\"] }}\nfn start(s) {{ #{{ n: 0, m: 0 }} }}\nfn cast(state, s) {{\n{body}\nstate }}"
    )
}

pub fn load_example(file: &str, assignments: &[(&str, &str)]) -> Scenario {
    load_scenario(&format!("scenarios/{file}"), assignments)
}

/// Loads the scenario of an earlier release's example, whose script is not beside it.
pub fn load_retired_example(file: &str, assignments: &[(&str, &str)]) -> Scenario {
    load_scenario(&format!("tests/data/scripts/retired/{file}"), assignments)
}

fn load_scenario(path: &str, assignments: &[(&str, &str)]) -> Scenario {
    build_with(Draft::load(resolve_project_path(path)).unwrap(), assignments)
}

/// Asserts the mean of a tally by every method.
#[track_caller]
pub fn assert_mean(scenario: &Scenario, name: &str, expected: f64) {
    let exact = solve_tally(scenario, name);
    assert_near(exact.mean.value, expected, 1e-9);
    for (method, trial_count) in [(Method::Simulate, 1_000_000), (Method::Dice, 20_000)] {
        let actual = get_tally_odds(scenario, &compute_answer(scenario, method, trial_count), name).mean.value;
        assert_near(actual, expected, 4.5 * exact.sd / (trial_count as f64).sqrt() + 1e-9);
    }
}
