//! The comparison's headlines, tables and charts do not mislead.

use itertools::Itertools;

use super::{assert_lacks, create_directory};
use crate::support::*;

/// Returns the text of the SVG or HTML file `name`, without its markup.
fn read_text(directory: &TestDirectory, name: &str) -> String {
    directory.read(name).split(['<', '>']).step_by(2).join(" ")
}

#[test]
fn built_in_comparison_leads_with_the_verdict_and_qualifies_each_headline() {
    let directory = TestDirectory::new();
    let report = directory.run_ok("compare --trials 1000");
    let first_screen = report.lines().take(20).join(" ");
    assert!(report.starts_with("Call of Cthulhu is the most dangerous"), "{report}");
    assert_contains(
        &first_screen,
        &[
            "with the most ruin: 8.9%",
            "100% of the ruined had a first Doom caused by a failed push",
            "Flux has the most Doom: 28.4%",
            "bars magic for the day",
        ],
    );
    assert_contains(
        &report,
        &[
            "Call of Cthulhu at 1 to 2 castings a day",
            "Ruin cannot come before day 9 in Flux.",
            "Call of Cthulhu: dire multiplier (22.1% at 1d6, 0.8% at 1).",
            "Ruin if the plan ran 10 days 83.5% – 0.4% (1 in 230) 22.6% –",
            // A Hard roll at POW 70 passes on 35 or less.
            "Success at the first try 72.9% 50.0% 91.7% 35.0% 58.1%",
            "Emergency 33.3% The casting spends the last usable slots",
        ],
    );
    let offsets = ["What each system costs", "Scorecard", "Who is casting", "The simulation, as a check"]
        .map(|title| report.find(title).unwrap());
    assert!(offsets.is_sorted());

    let page = directory.read("output/report.html");
    assert!(page.find("is the most dangerous").unwrap() < page.find("<svg").unwrap());
    let names = std::fs::read_dir(directory.path("output"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let charts = names.filter_map(|name| name.strip_suffix(".svg").map(String::from)).sorted().collect_vec();
    assert_eq!(charts, ["doom", "doom-by-pace", "frontier", "ruin-by-days", "scorecard"]);
    for (chart, finding) in [
        ("ruin-by-days", "The most ruin: Call of Cthulhu at 1 to 3 days; Formula at 4"),
        ("doom-by-pace", "Flux at 3 castings a day"),
        ("frontier", "Within 5% Doom, best play lands the most in Call of Cthulhu"),
        ("scorecard", "Flux has the most success at the first try"),
    ] {
        assert_contains(&read_text(&directory, &format!("output/{chart}.svg")), &[finding]);
    }
    let scorecard_chart = read_text(&directory, "output/scorecard.svg");
    assert_contains(&scorecard_chart, &["35.0%", "42.3%"]);
    assert_lacks(&scorecard_chart, &["Exhaustion", "Doom"]);
}

#[test]
fn verdict_follows_the_plan() {
    let files = "scenarios/compare/formula.toml scenarios/compare/flux.toml";
    let verdict = create_directory().run_ok(&format!("compare {files} --set plan.days=8 --verdict"));
    assert_contains(
        &verdict,
        &["Formula is the most dangerous under this plan, with the most ruin: 68.1%, against 0% for Flux."],
    );
}

#[test]
fn ruin_by_days_matches_the_binomial_distribution() {
    let directory = create_directory();
    directory.run_ok("compare frail.toml --set plan.casts=1 --verdict --out out");
    let rows = parse_csv_rows(&directory.read("out/by-days.csv"));
    let ruin_rows = rows.iter().filter(|row| row["tally"] == "ruin").collect_vec();
    assert_eq!(ruin_rows.len(), 30);
    for row in ruin_rows {
        // At most two failures in n castings: (1 + 2n + 4 C(n, 2)) / 3^n.
        let n = parse_number(row, "days");
        assert_near(parse_number(row, "chance"), 1.0 - (1.0 + 2.0 * n * n) / 3.0_f64.powf(n), 1e-12);
    }
}

#[test]
fn histogram_title_says_what_it_sums() {
    let directory = create_directory();
    directory
        .run_ok("run scenarios/compare/mythos-earth.toml scenarios/compare/emergency.toml --method exact --out out");
    assert_contains(&read_text(&directory, "out/mythos-earth-insanity.svg"), &["Insanity, all of it from learning"]);
    assert_contains(&read_text(&directory, "out/emergency-rounds.svg"), &["rounds, over all 9 castings"]);
    directory.run_ok("run scenarios/compare/mythos-earth.toml --set spell.failure_insanity=1 --method exact --out out");
    assert_contains(&read_text(&directory, "out/mythos-earth-insanity.svg"), &["over learning and 9 castings"]);
}

#[test]
fn run_gives_first_try_and_causes_beside_the_scorecard() {
    let directory = create_directory();
    // Learning fails 2 times in 3, which is a Doom at once. Otherwise the one casting fails as often.
    let keys = "--set caster.insanity_limit=1 --set learn.attempts=1 --set plan.casts=1 --method exact";
    let report = directory.run_ok(&format!("run frail.toml {keys}"));
    assert_contains(&report, &["What causes the first Doom", "66.7% 75.0%", "22.2% 25.0%"]);
    assert_lacks(&directory.run_ok("run frail.toml --set plan.casts=2 --method exact"), &["What causes"]);
    let investigator = directory.run_ok("run scenarios/compare/cthulhu.toml --set plan.days=1 --method exact");
    assert_contains(&investigator, &["Success at the first try 35.0%", "A failed push"]);
}
