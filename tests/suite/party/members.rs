//! `--party` in every kind of system, against the members' own figures.

use itertools::Itertools;
use spellodds::engine::Method;
use spellodds::scenario::{Draft, Scenario};

use crate::support::*;

/// An example of each kind of system, with the keys of two members who differ.
const PARTIES: [(&str, [&str; 2]); 7] = [
    ("compare/formula.toml", ["caster.hp = 9", "caster.int = 10"]),
    ("compare/mythos-earth.toml", ["caster.int = 8", "caster.occultist = true"]),
    ("compare/flux.toml", ["caster.level = 1\ncaster.hp = 4", "caster.dooms = 2"]),
    ("cthulhu-first-casting.toml", ["caster.pow = 40", "caster.pow = 70"]),
    ("compare/emergency.toml", ["caster.slots = 1", "plan.control = 1"]),
    ("strain.toml", ["plan.casts = 2", "plan.casts = 3"]),
    ("tables/roll-to-cast.rules.toml", ["plan.casts = 4", "plan.casts = 2"]),
];

fn create_party_directory(members: [&str; 2]) -> TestDirectory {
    let directory = TestDirectory::with_examples();
    directory.write("ada.toml", members[0]);
    directory.write("bo.toml", members[1]);
    directory
}

const CASTERS: &str = "--caster ada.toml --caster bo.toml";

fn build_flux_party() -> Scenario {
    let members = ["caster.level = 1\ncaster.dooms = 2", "caster.level = 3\ncaster.dooms = 2"]
        .map(|keys| Draft::parse("flux.toml", &format!("system = 'flux'\nplan.casts = 5\n{keys}")).unwrap());
    Draft::from_members("Both", &[("Ada", &members[0]), ("Bo", &members[1])]).unwrap().build().unwrap()
}

#[test]
fn party_figures_are_the_products_and_sums_of_the_members_own() {
    for (file, members) in PARTIES {
        let directory = create_party_directory(members);
        let command = format!("run scenarios/{file} {CASTERS} --method exact --set plan.days=1");
        let member_rows = directory.run_csv(&command);
        let rows = directory.run_csv(&format!("{command} --party"));
        let (party_rows, other_rows): (Vec<CsvRow>, Vec<CsvRow>) =
            rows.into_iter().partition(|row| row["scenario"].ends_with("(Party)"));
        assert_eq!(other_rows, member_rows, "{file}");
        assert_eq!(party_rows.len(), member_rows.iter().map(|row| &row["tally"]).unique().count(), "{file}");
        let get_values = |tally: &str, column: &str| {
            member_rows.iter().filter(|row| row["tally"] == tally).map(|row| parse_number(row, column)).collect_vec()
        };
        for row in &party_rows {
            let tally = &row["tally"];
            let mean: f64 = get_values(tally, "mean").iter().sum();
            let miss_chance: f64 = get_values(tally, "chance").iter().map(|chance| 1.0 - chance).product();
            let variance: f64 = get_values(tally, "sd").iter().map(|sd| sd * sd).sum();
            let attempts: f64 = get_values("attempts", "mean").iter().sum();
            let expected_values = [
                ("chance", 1.0 - miss_chance),
                ("mean", mean),
                ("sd", variance.sqrt()),
                ("per_casting", mean / attempts),
            ];
            for (column, expected) in expected_values {
                assert_near(parse_number(row, column), expected, 1e-11);
            }
            assert_eq!(row["method"], "exact");
        }
    }
}

#[test]
fn two_ruins_have_the_product_of_the_members_chances() {
    let party = build_flux_party();
    let expected: f64 = party.members().iter().map(|member| solve_tally(member, "ruin").chance.value).product();
    let both = compute_answer(&party, Method::Exact, 1).chance_at_least(spellodds::rules::RUIN, 2).unwrap();
    assert!(expected > 0.0);
    assert_near(both.value, expected, 1e-14);
}

#[test]
fn simulated_intervals_cover_the_exact_figures_at_about_their_stated_rate() {
    let party = build_flux_party();
    let exact = solve_tally(&party, "backlash");
    for method in [Method::Simulate, Method::Dice] {
        let mut covered_counts = [0; 3];
        for seed in 0..100 {
            let odds = party.odds(&spellodds::engine::Options { seed, ..build_options(method, 1_000) }).unwrap();
            let answer = odds.sampled.unwrap();
            assert_eq!((answer.method, answer.seed), (method, Some(seed)));
            let sampled = get_tally_odds(&party, &answer, "backlash");
            let pairs = [
                (sampled.chance, exact.chance),
                (sampled.mean, exact.mean),
                (sampled.per_casting.unwrap(), exact.per_casting.unwrap()),
            ];
            for (count, (interval, expected)) in covered_counts.iter_mut().zip(pairs) {
                *count += usize::from((interval.low..=interval.high).contains(&expected.value));
            }
        }
        assert!(covered_counts.iter().all(|&count| count >= 87), "{method}: {covered_counts:?}");
    }
}

#[test]
fn sweep_varies_every_member_and_conditions_test_the_sums() {
    let directory = create_party_directory(["caster.bonus = 2", "caster.bonus = 5"]);
    let rows = directory.run_csv(&format!(
        "sweep spell.toml {CASTERS} --party --vary spell.dc=12..14 --measure success.at_least.2 --measure 'success == 1'"
    ));
    for dc in 12..=14 {
        let [ada, bo] = [2, 5].map(|bonus| compute_three_of_five(dc, bonus));
        let find_row = |tally: &str| {
            let is_match = |row: &&CsvRow| {
                row["scenario"].contains("Party") && row["spell.dc"] == dc.to_string() && row["tally"] == tally
            };
            rows.iter().find(is_match).unwrap()
        };
        assert_near(parse_number(find_row("success"), "success.at_least.2"), ada * bo, 1e-12);
        assert_near(parse_number(find_row("success == 1"), "value"), ada * (1.0 - bo) + bo * (1.0 - ada), 1e-12);
    }
}

#[test]
fn sweep_of_days_matches_a_run_of_each_length() {
    let directory = create_party_directory(PARTIES[2].1);
    let arguments = format!("scenarios/compare/flux.toml {CASTERS} --party --tally doom --method exact");
    let swept = directory.run_csv(&format!("sweep {arguments} --vary plan.days=1..2"));
    for days in ["1", "2"] {
        let expected = directory.run_csv(&format!("run {arguments} --set plan.days={days}")).pop().unwrap();
        let row = swept.iter().rfind(|row| row["plan.days"] == days).unwrap();
        assert_near(parse_number(row, "chance"), parse_number(&expected, "chance"), 1e-12);
    }
}

#[test]
fn tune_meets_a_goal_that_no_member_can_meet_alone() {
    let directory = create_party_directory(["caster.bonus = 2", "caster.bonus = 5"]);
    let rows = directory
        .run_csv(&format!("tune spell.toml {CASTERS} --party --vary spell.dc=5..20 --target success.at_least.2=50%"));
    let get_loss = |dc: i64| (compute_three_of_five(dc, 2) * compute_three_of_five(dc, 5) - 0.5).abs();
    let expected = (5..=20).min_by(|&a, &b| get_loss(a).total_cmp(&get_loss(b))).unwrap();
    assert_eq!(rows.iter().find(|row| row["scenario"].contains("Party")).unwrap()["spell.dc"], expected.to_string());
}

#[test]
fn reports_show_each_member_beside_the_party_with_their_own_keys() {
    let directory = create_party_directory(["caster.level = 1", "caster.level = 4\nplan.max_flux = 1"]);
    for command in ["run", "compare"] {
        let report = directory.run_ok(&format!(
            "{command} scenarios/compare/flux.toml {CASTERS} --party --method exact --format markdown"
        ));
        assert_contains(
            &report,
            &["ada", "bo", "Party", "level 1", "level 4", "each playing the plan alone", "Plan of bo:"],
        );
    }
}

#[test]
fn each_scenario_has_its_own_party() {
    let directory = create_party_directory(["caster.name = 'Ada'", "caster.name = 'Bo'"]);
    let rows =
        directory.run_csv(&format!("compare {CASTERS} --party --tally success --method exact --set plan.days=1"));
    let names = rows.iter().map(|row| row["scenario"].as_str()).collect_vec();
    assert_eq!((names.len(), &names[..3]), (15, &["Formula (Ada)", "Formula (Bo)", "Formula (Party)"][..]));
    assert!(names.iter().skip(2).step_by(3).all(|name| name.ends_with("(Party)")), "{names:?}");
}
