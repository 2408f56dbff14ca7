//! Rule tables against a separate solver, the built-in systems, and published systems worked out by formula.

use spellodds::engine::Method;
use spellodds::scenario::bundled::STARTING_POINTS;

use super::support::*;
use crate::support::*;

/// Reads the rule tables `{directory}/{name}.rules.toml`, and the lines of the scenario at `path` but its `system`.
fn read_example(directory: &str, name: &str, path: &str) -> [String; 2] {
    let scenario = read_project_file(path);
    let settings: Vec<&str> =
        scenario.lines().filter(|line| !line.starts_with(['#']) && !line.starts_with("system")).collect();
    [read_project_file(&format!("{directory}/{name}.rules.toml")), settings.join("\n")]
}

fn assert_matches_reference(name: &str) {
    let [text, settings] = read_example("tests/data/tables", name, &format!("tests/data/tables/{name}.toml"));
    let mut rows = parse_csv_rows(&read_project_file("tests/data/tables/expected.csv"));
    rows.retain(|row| row["scenario"] == name);
    let [tables, script] = build_both(&text, &settings);
    for scenario in [&tables, &script] {
        let summary = solve_summary(scenario).unwrap();
        assert_eq!(summary.len(), rows.len());
        for (row, (tally, [chance, mean, sd])) in rows.iter().zip(summary) {
            assert_eq!(row["tally"], tally);
            assert_near(chance, parse_number(row, "chance"), 1e-10);
            assert_near(mean, parse_number(row, "mean"), 1e-8);
            assert_near(sd, parse_number(row, "sd"), 1e-6);
        }
    }
    for (method, trial_count) in [(Method::Simulate, 100_000), (Method::Dice, 3_000)] {
        let answer = compute_answer(&tables, method, trial_count);
        for row in &rows {
            let tolerance = 4.5 * parse_number(row, "sd") / (trial_count as f64).sqrt() + 1e-9;
            assert_near(
                get_tally_odds(&tables, &answer, &row["tally"]).mean.value,
                parse_number(row, "mean"),
                tolerance,
            );
        }
    }
}

#[test]
fn ember_matches_reference() {
    assert_matches_reference("ember");
}

#[test]
fn magic_dice_match_reference() {
    assert_matches_reference("magic-dice");
}

#[test]
fn spell_check_matches_reference() {
    assert_matches_reference("spell-check");
}

#[test]
fn channelling_matches_reference() {
    assert_matches_reference("channelling");
}

fn read_fixture(name: &str) -> String {
    read_project_file(&format!("tests/data/rule_tables/{name}.rules.toml"))
}

#[test]
fn mythos_earth_tables_match_built_in_system() {
    for keys in [
        "spell.failure_harms = true; spell.rounds = 30; caster.int = 15; caster.lore = 11",
        "spell.failure_insanity = '1d4-1'; spell.check_modifier = -1; spell.save_modifier = 2; caster.occultist = true",
    ] {
        let settings = format!(
            "{keys}; caster.insanity_limit = 6; situation.target_save_needs = 14; plan.casts = 3; plan.days = 2"
        );
        let built_in = parse_scenario(&format!("system = 'mythos-earth'; {settings}"));
        let tables = build_tables(&read_fixture("mythos-earth"), &settings);
        let mut shared = solve_summary(&tables).unwrap();
        let expected = solve_summary(&built_in).unwrap();
        // The built-in system leaves out a tally whose rule is not in play.
        shared.retain(|(name, values)| values[0] > 0.0 || expected.iter().any(|(other, _)| other == name));
        assert_eq!(shared.len(), expected.len());
        for (name, values) in shared {
            let (_, expected) = expected.iter().find(|(other, _)| *other == name).unwrap();
            values.iter().zip(expected).for_each(|(&actual, &expected)| assert_near(actual, expected, 1e-7));
        }
    }
}

#[test]
fn flux_tables_match_built_in_system() {
    let table = "rules.flux_table = { 1 = 'calm', 2 = 'forget', 4 = 'mishap', 8 = 'animate', 9 = 'doom' }";
    for plan in [
        "plan.casts = 6; plan.days = 10",
        "plan.casts = 8; plan.days = 2; plan.short_rest_every = 2; plan.max_flux = 4",
    ] {
        let settings = format!("caster.level = 2; caster.hp = 7; {plan}");
        let built_in = parse_scenario(&format!("system = 'flux'; {table}; {settings}"));
        assert_same_odds(&build_tables(&read_fixture("flux"), &settings), &built_in);
    }
}

#[test]
fn starting_points_are_exact_use_the_kernel_and_convert() {
    for point in STARTING_POINTS {
        let [text, settings] = read_example("scenarios/tables", point.name, &format!("scenarios/{}.toml", point.name));
        let [tables, script] = build_both(&text, &settings);
        assert_same_odds(&script, &tables);
        assert_eq!(compute_answer(&tables, Method::Simulate, 1_000).method, Method::Simulate);
        let summary = solve_summary(&tables).unwrap();
        assert!(summary.iter().all(|(_, [chance, ..])| *chance > 0.0), "{}: {summary:?}", point.name);
    }
}

#[test]
fn wild_die_matches_formula() {
    // The d8 reaches 4 in 5 of 8, and the d6 in 3 of 6. Each raise is another 4.
    let tail = |sides: i32, total: i32| {
        f64::from(sides).powi(-((total - 1) / sides)) * f64::from(sides - (total - 1) % sides) / f64::from(sides)
    };
    let either = |total: i32| 1.0 - (1.0 - tail(8, total)) * (1.0 - tail(6, total));
    let raises = (2..60).map(|step| either(4 * step)).sum();
    assert_means(
        &read_fixture("wild-die"),
        "",
        &[("success", 13.0 / 16.0), ("backlash", 1.0 / 48.0), ("raises", raises)],
    );
}

#[test]
fn stress_die_matches_formula() {
    // The die must reach 8: as 8 or 9, as a doubled 4 to 10, or after a second 1 with any face.
    let without_fatigue = 0.2 + 0.1 * (0.7 + 0.1);
    let botch = 0.1 * (1.0 - 0.81);
    let expected = [("success", 1.0 - botch), ("exhaustion", 1.0 - botch - without_fatigue), ("doom", 0.001)];
    assert_means(&read_fixture("stress-die"), "", &expected);
}

#[test]
fn ten_again_matches_formula() {
    // One die of Paradox has no hit, one hit, or more, which leaves two dice, one die, or the chance die.
    let [none, one] = [0.7, 0.2 + 0.1 * 0.7];
    let more = 1.0 - none - one;
    let expected = [("success", none * 0.51 + one * 0.3 + more * 0.1), ("doom", more * 0.1), ("backlash", 0.3)];
    assert_means(&read_fixture("ten-again"), "", &expected);
    assert_means(&read_fixture("ten-again"), "situation.witnesses = 'Few'", &[("backlash", 0.51)]);
}
