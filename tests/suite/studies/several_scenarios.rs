//! Studies of several scenarios, statistical uncertainty, progress and cancellation.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use serde_json::json;
use spellodds::Notice;
use spellodds::engine::{Method, Progress};
use spellodds::report::StudyResult;
use spellodds::request::{Format, Request, Response, examples};
use spellodds::rules::SUCCESS;

use crate::support::*;

/// Each casting fails 2 times in 3, and the third failure is a Doom.
const THREE_FAILURE_DOOM: &str = "system = 'mythos-earth'\nspell.failure_insanity = 1\ncaster.insanity_limit = 3";

#[derive(Default)]
struct RecordingProgress {
    cancel_after: Option<usize>,
    poll_count: AtomicUsize,
    events: Mutex<Vec<String>>,
}

impl Progress for RecordingProgress {
    fn add_total(&self, _: usize) {}

    fn advance(&self, _: f64) {
        self.events.lock().unwrap().push("advance".into());
    }

    fn emit_diagnostic(&self, notice: &Notice) {
        self.events.lock().unwrap().push(notice.words.clone());
    }

    fn is_cancelled(&self) -> bool {
        self.cancel_after.is_some_and(|cancel_after| self.poll_count.fetch_add(1, Ordering::Relaxed) >= cancel_after)
    }
}

fn answer_request(request: serde_json::Value, progress: &Arc<RecordingProgress>) -> spellodds::Result<Response> {
    serde_json::from_value::<Request>(request).unwrap().answer(Arc::new(examples()), Some(progress.clone()))
}

#[test]
fn json_request_matches_command_output() {
    let request = json!({
        "command": "sweep", "files": ["flux-careful.toml"], "vary": ["caster.level=2,3"], "set": ["plan.days=1"],
        "method": "dice", "trials": "1k", "seed": 7, "rows": true,
    });
    let table = answer_request(request, &Arc::default()).unwrap().render(Format::Csv, &Default::default()).unwrap();
    let command = "sweep scenarios/flux-careful.toml --vary caster.level=2,3 --set plan.days=1 --method dice --trials 1000 --seed 7";
    assert_eq!(
        String::from_utf8(table).unwrap(),
        TestDirectory::with_examples().run_ok(&format!("{command} --format csv"))
    );
}

#[test]
fn every_study_can_be_cancelled() {
    let file = "compare/flux.toml";
    for request in [
        json!({ "command": "run", "files": [file], "trials": 100 }),
        json!({ "command": "compare", "files": [file], "method": "exact" }),
        json!({ "command": "sweep", "files": [file], "vary": ["plan.days=1..3"] }),
        json!({ "command": "tune", "files": [file], "vary": ["plan.casts=1..3"], "least": "doom" }),
        json!({ "command": "levers", "file": file }),
        json!({ "command": "replay", "file": file, "until": "doom" }),
    ] {
        // Count the cancellation polls, and then cancel at the first poll and at the middle one.
        let uncancelled =
            Arc::new(RecordingProgress { cancel_after: Some(usize::MAX), ..RecordingProgress::default() });
        assert!(answer_request(request.clone(), &uncancelled).is_ok(), "{request}");
        for cancel_after in [0, uncancelled.poll_count.load(Ordering::Relaxed) / 2] {
            let stopped = answer_request(
                request.clone(),
                &Arc::new(RecordingProgress { cancel_after: Some(cancel_after), ..RecordingProgress::default() }),
            );
            assert!(stopped.is_err_and(|error| error.is_cancelled()), "{request} at {cancel_after}");
        }
    }
}

#[test]
fn method_fallback_is_reported_once_before_trials_start() {
    let progress = Arc::default();
    let request = json!({
        "command": "sweep", "files": ["cthulhu-sorcerer.toml"], "set": ["plan.days=100000"],
        "vary": ["caster.hp=14,15"], "measures": ["doom"], "trials": 2,
    });
    let response = answer_request(request, &progress).unwrap();
    let events = progress.events.lock().unwrap();
    assert_contains(&events[0], &["too large for an exact answer"]);
    assert_eq!((events.iter().filter(|item| *item != "advance").count(), response.diagnostics.len()), (1, 1));
}

#[test]
fn simulation_cannot_meet_limit_of_zero_or_certainty() {
    let directory = TestDirectory::new();
    directory.write(
        "sure.toml",
        "system = 'formula'\nspell = { level = 1, dc = 2 }\nrules = { naturals = false, failures = 9 }",
    );
    for limit in ["--at-most failure=0%", "--at-least success=100%", "--at-most failure.mean=0"] {
        let output =
            directory.run(&format!("tune sure.toml --vary spell.dc=2,19 {limit} --method simulate --trials 1000"));
        assert_eq!(output.status, 1, "{limit}");
        assert_contains(
            &output.stdout,
            &["No setting is known to meet", "too close to tell from the trials at DC 2.", "No number of trials"],
        );
    }
}

#[test]
fn simulated_setting_meets_limit_only_by_full_interval() {
    // Success is 59.3% at DC 10, exactly 50% at DC 11, and 40.7% at DC 12.
    let tune = "tune spell.toml --vary spell.dc=10..12 --at-least success=50% --method simulate --trials 4000";
    let directory = TestDirectory::new();
    assert_contains(&directory.run_ok(tune), &["1 of 3 settings meets", "too close to tell from the trials at DC 11."]);
    assert_eq!(directory.run_csv(tune).iter().map(|row| &row["spell.dc"]).join(" "), "10");
    let level =
        directory.run_ok("tune spell.toml --vary spell.dc=10,12 --target success=50% --method simulate --trials 4000");
    assert_contains(&level, &["Between DC 1", "it is too close to tell"]);
}

#[test]
fn racing_search_eliminates_distant_cells_and_keeps_best() {
    let request = json!({
        "command": "tune", "files": ["formula-scholar.toml"], "vary": ["spell.dc=8..24"], "target": "success=65%",
    });
    let exact = answer_request(request.clone(), &Arc::default()).unwrap();
    let mut simulated = request;
    (simulated["method"], simulated["trials"]) = (json!("simulate"), json!(200_000));
    let simulated = answer_request(simulated, &Arc::default()).unwrap();
    let [exact, simulated] = [&exact, &simulated].map(|response| match response.result() {
        Some(StudyResult::Tune(tuning)) => tuning.first(),
        _ => panic!("not a result of `tune`"),
    });
    assert_eq!(simulated.list_best_values(), exact.list_best_values());
    let trials = |cell: usize| simulated.results[cell].as_ref().unwrap().odds.preferred_answer().trials.unwrap();
    assert_eq!([0, simulated.best_cell, 16].map(trials), [2_000, 200_000, 2_000]);
}

#[test]
fn simulated_percentile_interval_has_nominal_coverage() {
    let spell = parse_scenario("system = 'mythos-earth'; spell.failure_insanity = '1d1000'; caster.bonus = -10");
    let insanity = spell.manual().find_tally("insanity").unwrap();
    let covers_true_value = |seed: &u64| {
        let options = spellodds::engine::Options { seed: *seed, ..build_options(Method::Dice, 300) };
        let found = spell.odds(&options).unwrap().preferred_answer().percentile(insanity, 0.95).unwrap();
        assert!(found.width() > 10.0 && found.width() < 120.0, "{found:?}");
        (found.low..=found.high).contains(&950.0)
    };
    assert!((180..=198).contains(&(0..200).filter(covers_true_value).count()));
    assert_eq!(compute_answer(&spell, Method::Dice, 20).percentile(insanity, 0.95).unwrap().high, f64::INFINITY);
    assert_eq!(compute_answer(&spell, Method::Exact, 1).percentile(SUCCESS, 0.5).unwrap().width(), 0.0);

    let directory = TestDirectory::new();
    directory.write("m.toml", "system = 'mythos-earth'\nspell.failure_insanity = '1d1000'\ncaster.bonus = -10");
    let levers = "levers m.toml --measure insanity.p95 --method dice --trials 1000";
    assert_contains(&directory.run_ok(levers), &["Change 95% interval", " to +"]);
    let row = &directory.run_csv(levers).into_iter().find(|row| row["key"] == "plan.days").unwrap();
    assert!(
        parse_number(row, "insanity.p95_low") < parse_number(row, "p95")
            && parse_number(row, "p95") < parse_number(row, "insanity.p95_high")
    );
}

#[test]
fn shared_pass_over_day_counts_matches_separate_runs() {
    let directory = TestDirectory::new();
    directory.write("f.toml", THREE_FAILURE_DOOM);
    let rows = directory
        .run_csv("sweep f.toml --vary plan.days=5,1..4 --vary plan.casts=[1],[2,0] --tally doom --tally insanity");
    assert_eq!(rows.len(), 20);
    for row in &rows {
        let (days, casts, tally) = (&row["plan.days"], &row["plan.casts"], &row["tally"]);
        let separate_run = &directory.run_csv(&format!(
            "run f.toml --set plan.days={days} --set plan.casts={casts} --tally {tally} --method exact"
        ))[0];
        ["chance", "mean", "sd", "p95", "max"]
            .iter()
            .for_each(|item| assert_near(parse_number(row, item), parse_number(separate_run, item), 1e-12));
    }
}

#[test]
fn before_doom_is_a_measure_and_a_row_of_the_scorecard() {
    let directory = TestDirectory::new();
    directory.write("f.toml", THREE_FAILURE_DOOM);
    // Half a success comes before each of the three failures; and with a bonus of 4 there is none.
    let sweep = "sweep f.toml --vary caster.bonus=0,4 --measure success.before_doom";
    let rows = directory.run_csv(sweep);
    assert_near(parse_number(&rows[0], "success.before_doom"), 1.5, 1e-9);
    assert_eq!(rows[1]["success.before_doom"], "");
    assert_contains(&directory.run_ok(sweep), &["+0 1.50", "+4 no end", "Exact."]);
    assert_contains(&directory.run_ok("compare f.toml --method exact"), &["Spells landed before the first Doom 1.50"]);
    assert_contains(
        &directory.run_ok("tune f.toml --vary caster.bonus=0..4 --most success.before_doom"),
        &["Bonus +4: no end"],
    );
    assert_contains(
        &directory.run_ok("tune f.toml --vary caster.bonus=0..4 --target success.before_doom=3"),
        &["Bonus +1: 3.00"],
    );
    assert_contains(
        &directory.run_ok("levers f.toml --set caster.bonus=3 --measure success.before_doom"),
        &["3 4 no end"],
    );
}

#[test]
fn tune_maximizes_or_minimizes_within_limits() {
    let directory = TestDirectory::new();
    let best = |goals: &str| {
        directory.run_csv(&format!("tune spell.toml --vary spell.dc=8..14 {goals}"))[0]["spell.dc"].clone()
    };
    assert_eq!(["--most success", "--least success", "--most checks.mean"].map(best), ["8", "14", "11"]);
    assert_eq!(best("--least success --at-least success=45%"), "11");
    directory.assert_fails("tune spell.toml --vary spell.dc --most success=60%", &["a measure alone"]);
    directory
        .assert_fails("tune spell.toml --vary spell.dc --most success --target success=60%", &["cannot be used with"]);
}

#[test]
fn several_scenarios_are_swept_and_tuned_together() {
    let directory = TestDirectory::new();
    directory.write("f.toml", THREE_FAILURE_DOOM);
    let rows = directory
        .run_csv("sweep spell.toml f.toml --vary spell.dc=10,11 --measure success --measure insanity.at_least.2");
    let found = rows.iter().map(|row| format!("{} {} {}", row["scenario"], row["spell.dc"], row["tally"])).join("; ");
    assert_eq!(found, "spell 10 success; spell 11 success; f  success; f  insanity");
    assert_eq!([&rows[0], &rows[3]].map(|row| row["insanity.at_least.2"].as_str()), ["", "0"]);
    directory.assert_fails("sweep spell.toml f.toml --vary spell.dk=1,2", &["did you mean `spell.dc`"]);
    directory.assert_fails("sweep spell.toml f.toml --vary spell.dc=1,2 --measure resisted", &["not in these rules"]);

    let tune = "tune spell.toml f.toml --vary spell.dc --vary spell.check_modifier --target success=50%";
    assert_contains(&directory.run_ok(tune), &["spell. DC 11: 50.0% success", "Success per casting 50.0% 50.0%"]);
    let rows = directory.run_csv(tune);
    assert_eq!([&rows[0]["spell.dc"], &rows[1]["spell.dc"], &rows[1]["spell.check_modifier"]], ["11", "", "1"]);
    assert_eq!(directory.run("tune spell.toml f.toml --vary caster.bonus=0,1 --target success=99%").status, 1);

    directory.run_ok("sweep --vary plan.casts=1,2 --set plan.days=1 --measure success --out out");
    assert_contains(
        &directory.read("out/sweep.svg"),
        &["Formula", "Mythos Earth", "Flux", "Call of Cthulhu", "Emergency"],
    );
}

#[test]
fn caster_option_evaluates_each_caster() {
    let directory = TestDirectory::new();
    directory.write("weak.toml", "caster.bonus = 1");
    directory.write("strong.toml", "name = 'Archmage'\ncaster.bonus = 6");
    directory.write("empty.toml", "");
    assert_contains(
        &directory.run("run spell.toml --caster empty.toml --method exact").stderr,
        &["`empty` changes nothing"],
    );
    let casters = "spell.toml --caster weak.toml --caster strong.toml";
    for command in ["run --method exact", "sweep --vary spell.dc=13"] {
        let rows = directory.run_csv(&format!("{command} {casters} --tally success"));
        assert_eq!(rows.iter().map(|row| &row["scenario"]).join("; "), "spell (weak); spell (Archmage)");
        rows.iter()
            .zip([1, 6])
            .for_each(|(row, bonus)| assert_near(parse_number(row, "chance"), compute_three_of_five(13, bonus), 1e-14));
    }
    let rows = directory.run_csv(&format!("tune {casters} --vary spell.dc --target success=50%"));
    assert_eq!(rows.iter().map(|row| &row["spell.dc"]).join(" "), "12 17");
    assert_contains(
        &directory.run_ok(&format!("sweep {casters} --vary spell.dc=12 --set caster.bonus=1")),
        &["DC weak Archmage", "12 50.0% 50.0%"],
    );
}

#[test]
fn compare_shows_exact_values_first_and_warns_of_different_plans() {
    let directory = TestDirectory::with_examples();
    directory.write("f.toml", THREE_FAILURE_DOOM);
    let out = directory.run_ok("compare scenarios/compare/cthulhu.toml f.toml --trials 1000");
    let (scorecard, simulation) = out.split_once("The simulation, as a check").unwrap();
    assert_contains(
        scorecard,
        &["Success per casting 100% 33.3%", "Backlash in the first casting 42.3% 66.7%", "The plans differ"],
    );
    // A simulation cannot show certainty, so an inequality in the rows of success would be a simulated value.
    assert!(scorecard.lines().filter(|line| line.starts_with("Success")).all(|line| !line.contains(">99")));
    assert_contains(simulation, &["95% interval", "The plans differ"]);
    for chart in ["scorecard", "doom", "doom-by-pace", "ruin-by-days", "frontier"] {
        assert_contains(&directory.read(&format!("output/{chart}.svg")), &["The plans differ"]);
    }
    let page = directory.read("output/report.html");
    let opening = &page[page.find("<body").unwrap()..page.find("What was assumed").unwrap()];
    assert!(opening.find("<svg") < opening.find("<table") && !opening.contains('`'));
    // Three failures in three castings, and three or four in four.
    let paces = parse_csv_rows(&directory.read("output/doom-by-pace.csv"));
    let separate_run = paces.iter().filter(|row| row["scenario"] == "f").map(|row| parse_number(row, "chance"));
    separate_run
        .zip([0.0, 0.0, 8.0 / 27.0, 48.0 / 81.0])
        .for_each(|(found, expected)| assert_near(found, expected, 1e-14));
}

#[test]
fn each_spell_is_reported_and_round_trips_through_html() {
    let directory = TestDirectory::new();
    let spells = "[spells.ward]\ncheck_modifier = 1\n[spells.\"Ægir's gate\"]\n[plan]\norder = ['ward', 'ward', \"Ægir's gate\"]";
    directory.write("s.toml", format!("system = 'mythos-earth'\nspell.failure_insanity = 1\n{spells}"));
    let out = directory.run_ok("run s.toml --method exact");
    assert_contains(&out, &["ward attempts 2.00", "ward successes 1.00", "gate attempts 1.00", "gate successes 0.33"]);
    assert!(directory.run_csv("run s.toml --method exact").iter().all(|row| !row["tally"].contains("ward")));
    let json: serde_json::Value =
        serde_json::from_str(&directory.run_ok("run s.toml --method exact --format json")).unwrap();
    let ward = &json["scenarios"][0]["spells"]["ward"];
    assert_eq!((&ward["check_modifier"], &ward["failure_insanity"]), (&json!(1), &json!("1")));

    let page = directory.run_ok("run s.toml --method exact --format html");
    let resolved = &page[page.find("system = ").unwrap()..];
    directory
        .write("again/s.toml", html_escape::decode_html_entities(&resolved[..resolved.find('<').unwrap()]).as_bytes());
    assert_eq!(directory.run_ok("run again/s.toml --method exact"), out);
}

#[test]
fn output_directory_has_every_tally_unless_too_costly() {
    let directory = TestDirectory::with_examples();
    let tallies = || {
        parse_csv_rows(&directory.read("out/sweep.csv")).into_iter().map(|row| row["tally"].clone()).unique().join(" ")
    };
    directory.run_ok("sweep spell.toml --vary spell.dc=10,11 --out out");
    assert_eq!(
        directory.read("out/sweep.csv"),
        directory.run_ok("sweep spell.toml --vary spell.dc=10,11 --format csv")
    );
    let output =
        directory.run("sweep scenarios/compare/cthulhu.toml --set plan.days=30 --vary caster.pow=60,70 --out out");
    assert_contains(&output.stderr, &["only the tallies that are shown"]);
    assert_eq!(tallies(), "success backlash exhaustion doom ruin");
}

#[test]
fn script_that_reads_day_count_gets_no_shared_pass() {
    let directory = TestDirectory::new();
    directory
        .write("vow.rhai", "fn tallies() { [\"toll\"] }\nfn cast(state, s) { tally(\"toll\", s.plan.days); state }");
    let rows = directory.run_csv("sweep vow.rhai --vary plan.days=1..3 --tally toll");
    assert_eq!(rows.iter().map(|row| &row["mean"]).join(" "), "1 4 9");
}

#[test]
fn forced_exact_method_reports_progress() {
    #[derive(Default)]
    struct ProgressTotals {
        expected: AtomicUsize,
        done: Mutex<Vec<f64>>,
    }
    impl Progress for ProgressTotals {
        fn add_total(&self, scenarios: usize) {
            self.expected.fetch_add(scenarios, Ordering::Relaxed);
        }

        fn advance(&self, share: f64) {
            self.done.lock().unwrap().push(share);
        }
    }
    let totals = Arc::new(ProgressTotals::default());
    let request = json!({ "command": "run", "files": ["compare/cthulhu.toml"], "method": "exact" });
    serde_json::from_value::<Request>(request).unwrap().answer(Arc::new(examples()), Some(totals.clone())).unwrap();
    let done = totals.done.lock().unwrap();
    assert_near(done.iter().sum(), totals.expected.load(Ordering::Relaxed) as f64, 1e-9);
    // The plan advances in small increments. The supplementary first casting advances in a single one.
    assert_near(done.iter().filter(|&&share| share < 0.1).sum(), 1.0, 1e-9);
}
