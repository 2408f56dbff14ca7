//! The contract that outside scripts rely on.

use itertools::Itertools;

use crate::support::*;

#[test]
fn the_tidy_table_has_its_columns_and_both_methods() {
    let out = TestDirectory::new().run_ok("run spell.toml --trials 2e4 --format csv");
    assert!(out.starts_with("scenario,system,tally,method,trials,chance,chance_low,chance_high,mean,mean_low,mean_high,per_casting,per_casting_low,per_casting_high,sd,p50,p95,max\n"));
    let rows = parse_csv_rows(&out);
    let [exact, simulated] = rows.iter().filter(|row| row["tally"] == "damage").collect_array().unwrap();
    assert_eq!(
        ["method", "trials", "mean_low", "mean_high", "p50", "p95", "max"].map(|column| exact[column].as_str()),
        ["exact", "", &exact["mean"], &exact["mean"], "2", "4", "4"]
    );
    assert_near(parse_number(exact, "mean"), 2.5, 1e-14);
    assert_eq!(["method", "trials"].map(|column| simulated[column].as_str()), ["simulate", "20000"]);
    assert_near(
        parse_number(simulated, "mean_high") - parse_number(simulated, "mean_low"),
        2.0 * 1.96 * (1.25_f64 / 2e4).sqrt(),
        5e-4,
    );
}

#[test]
fn a_tally_has_a_row_only_where_it_means_something() {
    let directory = TestDirectory::with_examples();
    for (arguments, expected) in [
        (
            "spell.toml",
            "attempts success backlash exhaustion doom ruin failure phases checks damage exhaustion_levels frightened",
        ),
        (
            "scenarios/phipps-water-breathing.toml",
            "attempts success backlash failure insanity rounds learned learn_attempts",
        ),
        ("scenarios/emergency-ritual.toml --tally exhaustion --tally search_rounds", "search_rounds"),
    ] {
        assert_eq!(
            directory.run_csv(&format!("run {arguments} --method exact")).iter().map(|row| &row["tally"]).join(" "),
            expected
        );
    }
    assert!(
        directory
            .run_csv("run spell.toml --set plan.casts=0 --trials 10")
            .iter()
            .all(|row| row["per_casting"].is_empty())
    );
}

#[test]
fn set_applies_to_the_scenarios_that_have_the_key() {
    let rows = TestDirectory::new()
        .run_csv("compare --set plan.days=1 --set plan.casts=1 --set spell.dc=30 --method exact --tally success");
    assert_eq!(rows.iter().map(|row| &row["system"]).join(" "), "formula mythos-earth flux cthulhu emergency");
    assert_eq!((parse_number(&rows[0], "max"), parse_number(&rows[1], "max")), (0.0, 1.0));
}

#[test]
fn json_has_the_version_the_seed_and_the_resolved_scenario() {
    let json: serde_json::Value = serde_json::from_str(
        &TestDirectory::new().run_ok("run spell.toml --seed 9 --trials 1k --tally success --format json"),
    )
    .unwrap();
    assert_eq!((&json["version"], &json["seed"]), (&spellodds::VERSION.into(), &9.into()));
    assert_eq!(json["scenarios"][0]["spell"]["backlash"], "1d4");
    assert_near(json["rows"][0]["chance"].as_f64().unwrap(), compute_three_of_five(13, 0), 1e-14);
    assert_eq!(json["rows"][1]["trials"], 1_000);
}

#[test]
fn every_starting_scenario_runs_and_names_every_key() {
    let directory = TestDirectory::new();
    for system in spellodds::scenario::System::built_in() {
        let starter = directory.run_ok(&format!("new {}", system.manual.name));
        directory.write("new.toml", &starter);
        assert_eq!(directory.run_csv("run new.toml --method exact")[0]["system"], system.manual.name);
        // With every key switched on, it is still a scenario.
        let all: String =
            starter.lines().map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line))).collect();
        let draft = spellodds::scenario::Draft::parse("all.toml", &all).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(draft.settings.explicit_values().count(), system.manual.keys.iter().len());
    }
}

#[test]
fn every_bundled_scenario_runs() {
    let directory = TestDirectory::with_examples();
    let files = spellodds::scenario::bundled::list_examples().into_iter().map(|(path, _)| path.display().to_string());
    let files: Vec<String> = files
        .filter(|path| path.ends_with(".toml") && !path.starts_with("casters") && !path.contains("base"))
        .collect();
    assert!(files.len() >= 24);
    for file in files {
        // The party's states fit the exact solver but not the kernel, which its one note says.
        if file == "formula-party.toml" {
            let output = directory.run(&format!("run scenarios/{file} --trials 1000"));
            assert_eq!((output.status, output.stderr.lines().count()), (0, 1), "{}", output.stderr);
            assert_contains(&output.stderr, &["too large for an exact answer for every tally"]);
            continue;
        }
        let output = directory.run(&format!("run 'scenarios/{file}' --trials 50000"));
        assert_eq!((output.status, output.stderr.as_str()), (0, ""), "{file}");
    }
}

#[test]
fn each_help_ends_with_an_example_that_runs() {
    let directory = TestDirectory::new();
    for command in [
        "",
        "run",
        "compare",
        "sweep",
        "tune",
        "levers",
        "best",
        "replay",
        "dice",
        "book",
        "new",
        "rules",
        "examples",
        "schema",
        "completions",
    ] {
        let help = directory.run_ok(&format!("{command} --help"));
        help.split("Example:\n")
            .nth(1)
            .unwrap()
            .lines()
            .for_each(|line| drop(crate::commands::docs::run_shell_line(&directory, line)));
    }
}

#[test]
fn the_schema_lists_each_key_with_its_range() {
    let schema: serde_json::Value = serde_json::from_str(&TestDirectory::new().run_ok("schema")).unwrap();
    let spell = &schema["allOf"][0]["then"]["properties"]["spell"];
    assert_eq!((&spell["properties"]["level"]["maximum"], &spell["additionalProperties"]), (&9.into(), &false.into()));
    assert_eq!(schema["allOf"].as_array().unwrap().len(), 5);
}

#[test]
fn a_json_request_rejects_a_misspelt_field() {
    let parse = |json: &str| serde_json::from_str::<spellodds::request::Request>(json);
    assert!(parse(r#"{ "command": "tune", "vary": ["spell.dc"], "at_most": ["doom=1%"], "seed": 2 }"#).is_ok());
    let error = parse(r#"{ "command": "tune", "vary": ["spell.dc"], "at_mots": ["doom=1%"] }"#).unwrap_err();
    assert_contains(&error.to_string(), &["unknown field `at_mots`"]);
}
