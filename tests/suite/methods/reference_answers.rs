//! The three methods against the answers of an independent exact solver.

use itertools::Itertools;
use spellodds::engine::{Method, TallyOdds};
use spellodds::scenario::Scenario;

use crate::support::*;

const TRIAL_COUNT: u64 = 100_000;

/// Returns five standard errors of a sample mean, plus a margin for rare events.
fn compute_sampling_tolerance(sd: f64) -> f64 {
    (5.0 * sd + 0.03) / (TRIAL_COUNT as f64).sqrt()
}

fn matches_row(odds: &TallyOdds, expected: &CsvRow, method: Method) -> bool {
    let [chance, mean, sd] = ["chance", "mean", "sd"].map(|column| parse_number(expected, column));
    let chance_error = (odds.chance.value - chance).abs();
    let mean_error = (odds.mean.value - mean).abs();
    if method == Method::Exact {
        chance_error <= 1e-9 && mean_error <= 1e-9 * mean && (odds.sd - sd).abs() <= 1e-5 * mean.max(1.0)
    } else {
        chance_error <= compute_sampling_tolerance((chance * (1.0 - chance)).sqrt())
            && mean_error <= compute_sampling_tolerance(sd)
    }
}

/// Checks every method on each scenario in `directory` against its `expected.csv`.
fn assert_directory_matches(directory: &str, scenario_count: usize) {
    let directory = resolve_project_path(directory);
    let expected_rows = parse_csv_rows(&std::fs::read_to_string(directory.join("expected.csv")).unwrap());
    let file_names =
        std::fs::read_dir(&directory).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let names = file_names.filter_map(|file_name| file_name.strip_suffix(".toml").map(String::from)).collect_vec();
    assert_eq!(names.len(), scenario_count);
    assert!(expected_rows.iter().all(|row| names.contains(&row["scenario"])));
    for (name, method) in names.iter().cartesian_product(METHODS) {
        let scenario = Scenario::load(directory.join(format!("{name}.toml"))).unwrap();
        let answer = compute_answer(&scenario, method, TRIAL_COUNT);
        let scenario_rows = expected_rows.iter().filter(|row| row["scenario"] == *name).collect_vec();
        for row in &scenario_rows {
            let odds = get_tally_odds(&scenario, &answer, &row["tally"]);
            assert!(
                matches_row(&odds, row, method),
                "{name} by {method}: {row:?} but {:?} {:?} {}",
                odds.chance,
                odds.mean,
                odds.sd
            );
        }
        // A tally that is always 0 has no row.
        for odds in &answer.tallies {
            let tally_name = scenario.manual().tally_name(odds.tally);
            let has_row = scenario_rows.iter().any(|row| row["tally"] == tally_name);
            // Only the parties' reference answers cover the secondaries' Doom and ruin.
            let is_uncovered = ["secondary_doom", "secondary_ruin"].contains(&tally_name)
                && !expected_rows.iter().any(|row| row["tally"] == tally_name);
            assert!(has_row || is_uncovered || odds.max == Some(0), "{name}: {tally_name} should always be 0");
        }
    }
}

#[test]
fn every_method_matches_the_reference_scenarios() {
    assert_directory_matches("tests/data/reference", 75);
}

#[test]
fn every_method_matches_the_workloads() {
    assert_directory_matches("benches/workloads", 10);
}

#[test]
fn every_method_matches_the_scenarios_with_several_spells_and_caution() {
    assert_directory_matches("tests/data/play", 30);
}

#[test]
fn every_method_matches_the_parties() {
    assert_directory_matches("tests/data/party", 6);
}
