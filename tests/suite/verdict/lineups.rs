//! The verdict is true of any line-up.

use super::{THREE_FAILURE_DOOM, assert_lacks, create_directory};
use crate::support::*;

/// One casting in 10 is a Doom: a backfire 3 times in 4. None is ruin before the third Doom.
const SPARK_TABLES: &str = r#"
name = "Spark"
[counters]
scars = {}
[cast]
roll = "d40"
rows = [
  { total = "1-3", label = "Backfire", do = ["doom", "scars += 1"] },
  { total = 4, label = "Blackout", do = ["doom", "scars += 1"] },
  { total = "5+", do = "success" },
]
[[after]]
when = "scars >= 3"
do = "ruin"
"#;

/// `odds` castings in 100 are both a Doom and ruin.
const PACT_TABLES: &str = r#"
name = "Pact"
[keys]
rules.odds = { value = 2, label = "odds of the demon" }
[cast]
roll = "d100"
rows = [{ when = "total <= odds", label = "The demon", do = ["doom", "ruin"] }, { do = "success" }]
"#;

fn format_percentage(probability: f64) -> String {
    format!("{:.1}%", 100.0 * probability)
}

#[test]
fn careful_and_reckless_wizards_are_ranked_without_a_warning() {
    let directory = create_directory();
    let files = "scenarios/flux-careful.toml scenarios/flux-reckless.toml";
    let rows = directory.run_csv(&format!("run {files} --tally doom --method exact"));
    let [careful, reckless] = [0, 1].map(|index| format_percentage(parse_number(&rows[index], "chance")));
    let verdict = directory.run_ok(&format!("compare {files} --verdict"));
    assert!(verdict.starts_with("flux-reckless is the most dangerous"), "{verdict}");
    assert_contains(
        &verdict,
        &[
            &format!("with the most Doom: {reckless}, against {careful} for flux-careful."),
            "Each plays the same castings in its own way.",
        ],
    );
    assert_lacks(&verdict, &["like for like", "A dash", "The order changes", "Cthulhu", "Scorecard"]);
    assert!(!directory.path("output").exists());
}

#[test]
fn equal_scenarios_tie() {
    let verdict = create_directory().run_ok("compare frail.toml frail.toml --verdict");
    // Three or four failures in four castings: 48/81.
    assert_contains(
        &verdict,
        &["frail and frail (2) tie as the most dangerous under this plan, with the most ruin: 59.3% each."],
    );
    assert_lacks(&verdict, &["has the most", "The order changes"]);
}

#[test]
fn difference_within_the_intervals_is_a_tie() {
    let directory = create_directory();
    directory.write("pact.rules.toml", PACT_TABLES);
    directory.write("a.toml", "system = 'pact.rules.toml'\nrules.odds = 50");
    directory.write("b.toml", "system = 'pact.rules.toml'\nrules.odds = 52");
    let command = "compare a.toml b.toml --verdict";
    assert_contains(&directory.run_ok(command), &["b is the most dangerous", "52.0%, against 50.0% for a."]);
    let simulated = directory.run_ok(&format!("{command} --method dice --trials 200"));
    assert_contains(&simulated, &["a and b tie as the most dangerous"]);
}

#[test]
fn one_scenario_is_described_and_not_ranked() {
    let verdict = create_directory().run_ok("compare frail.toml --verdict");
    assert_contains(
        &verdict,
        &[
            "the chances in frail are 59.3% for Doom and 59.3% for ruin.",
            "100% are caused by",
            // FFF is 24/81, and so is a third failure at the fourth casting.
            "half have come by casting 3 of the 4.",
            "Doom in frail is 0% at 1 casting a day",
            // A day with no spell is FFF, which ends the trial. A streak is that, or SFFF.
            "A day with no spell: 29.6% for frail. Three failures in a row: 39.5% for frail.",
        ],
    );
    assert_lacks(&verdict, &["most dangerous", "tie as", "A dash"]);
}

#[test]
fn lineup_without_doom_has_no_winner_and_is_not_called_safe() {
    let directory = create_directory();
    let verdict =
        directory.run_ok("compare scenarios/compare/mythos-earth.toml scenarios/compare/emergency.toml --verdict");
    assert_contains(
        &verdict,
        &["None of these has a Doom or ruin in its rules", "A dash does not mean safe.", "50.0% in Mythos Earth"],
    );
    assert_lacks(&verdict, &["is the most dangerous", "The order changes", "assumption"]);
    let mixed = directory.run_ok("compare scenarios/compare/emergency.toml frail.toml --verdict");
    assert_contains(&mixed, &["Only frail has a Doom or ruin", "no rule for Doom or ruin in Emergency."]);
}

#[test]
fn plan_too_short_for_any_doom_is_a_tie_at_zero() {
    let verdict = create_directory()
        .run_ok("compare frail.toml scenarios/compare/flux.toml --verdict --set plan.casts=1 --set plan.days=2");
    assert_contains(
        &verdict,
        &["no Doom or ruin can come in frail and Flux", "Ruin cannot come before day 3 in frail."],
    );
}

#[test]
fn rule_tables_get_a_verdict_from_their_own_labels() {
    let directory = create_directory();
    directory.write("spark.rules.toml", SPARK_TABLES);
    directory.write("pact.rules.toml", PACT_TABLES);
    let verdict = directory.run_ok("compare spark.rules.toml pact.rules.toml --verdict --set plan.days=2");
    // Spark's ruin within n days is P(Binomial(n, 0.1) >= 3), and Pact's is 1 - 0.98^n.
    let spark_ruin = |n: i32| {
        let count = f64::from(n);
        1.0 - 0.9_f64.powi(n) - count * 0.1 * 0.9_f64.powi(n - 1) - count * (count - 1.0) * 0.005 * 0.9_f64.powi(n - 2)
    };
    let crossing = (3..30).find(|&n| spark_ruin(n) > 1.0 - 0.98_f64.powi(n)).unwrap();
    assert_contains(
        &verdict,
        &[
            "pact is the most dangerous under this plan, with the most ruin: 4.0%, against 0% for spark.",
            "100% are caused by “The demon”",
            "spark has the most Doom: 19.0%, against 4.0% for pact.",
            "75.0% are caused by “Backfire”",
            &format!("pact at 1 to {} days", crossing - 1),
            &format!("spark at {crossing} to 30 days"),
            "Ruin cannot come before day 3 in spark.",
            // 1 - 0.99^2 is further from 1 - 0.98^2 than 1 - 0.97^2 is.
            "pact: odds of the demon (4.0% at 2, 2.0% at 1).",
        ],
    );
}

#[test]
fn missing_ruin_is_not_ranked_as_no_ruin() {
    let directory = create_directory();
    directory.write("pact.rules.toml", PACT_TABLES);
    directory.write("storm.rules.toml", "[cast]\nroll = 'd2'\nrows = [{ total = 1, do = 'doom' }, { do = 'success' }]");
    let verdict = directory.run_ok("compare pact.rules.toml storm.rules.toml --verdict");
    assert_contains(
        &verdict,
        &["storm is the most dangerous under this plan, with the most Doom: 50.0%", "no rule for ruin in storm."],
    );
}

#[test]
fn party_is_not_ranked_against_its_members() {
    let directory = create_directory();
    directory.write("weak.toml", "caster.bonus = 0");
    directory.write("strong.toml", "caster.bonus = 1");
    let verdict = directory.run_ok("compare frail.toml --caster weak.toml --caster strong.toml --party --verdict");
    // The members' chances are 48/81 and 5/16.
    let anybody = format_percentage(1.0 - (33.0 / 81.0) * (11.0 / 16.0));
    assert_contains(&verdict, &["frail (weak) is the most dangerous", &format!("in the party are {anybody} for Doom")]);
}

#[test]
fn plans_are_unlike_only_if_the_schedule_and_the_scenario_both_differ() {
    let directory = create_directory();
    directory.write("slow.toml", format!("{THREE_FAILURE_DOOM}plan.casts = 3"));
    directory.write("other.toml", format!("{THREE_FAILURE_DOOM}plan.casts = 3\ncaster.bonus = 1"));
    let same_caster = directory.run_ok("compare frail.toml slow.toml --verdict");
    assert_contains(&same_caster, &["The plan is all that differs."]);
    assert_lacks(&same_caster, &["like for like"]);
    assert_contains(
        &directory.run_ok("compare frail.toml other.toml --verdict"),
        &["plans that are not like for like"],
    );
}

#[test]
fn script_that_reads_day_count_is_evaluated_at_each_length() {
    let directory = TestDirectory::new();
    let script = "fn tallies() { [\"ruin\"] }\nfn cast(state, s) { if s.plan.days == 10 { tally(\"ruin\"); } state }";
    directory.write("vow.rhai", script);
    directory.run_ok("compare vow.rhai --verdict --out out");
    let rows = parse_csv_rows(&directory.read("out/by-days.csv"));
    let ruinous: Vec<&str> = rows.iter().filter(|row| row["chance"] == "1").map(|row| row["days"].as_str()).collect();
    assert_eq!((ruinous, rows.len()), (vec!["10"], 7));
}

#[test]
fn verdict_is_refused_where_it_cannot_be_given() {
    let directory = create_directory();
    directory.assert_fails("run frail.toml --verdict", &["use `compare`"]);
    directory.assert_fails("compare frail.toml --verdict --tally doom", &["no other tally or measure"]);
}
